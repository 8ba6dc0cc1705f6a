import { execFileSync } from "node:child_process";
import { expect, onTestFinished } from "vitest";
import { BIN, type createCli } from "../support/cli.ts";

/** A shell in a tmux server of its own, where `callsheet` is the built command line. */
export function openTerminal({ directory, env }: ReturnType<typeof createCli>, command = "callsheet chat") {
  const socket = `callsheet-${crypto.randomUUID()}`;
  const tmux = (args: string[], input?: string) =>
    execFileSync("tmux", ["-u", "-L", socket, "-f", "/dev/null", ...args], {
      cwd: directory,
      env: { ...env, PS1: "$ " },
      input,
      encoding: "utf8",
    });
  tmux(["new-session", "-d", "-x", "80", "-y", "30", "bash --norc --noprofile +o history"]);
  onTestFinished(() => void tmux(["kill-server"]));

  const press = (...keys: string[]) => void tmux(["send-keys", ...keys]);
  const type = (text: string) => press("-l", text);
  const send = (text: string) => type(`${text}\r`);
  /** With the scrollback. */
  const screen = (...flags: string[]) => tmux(["capture-pane", "-p", "-S", "-", ...flags]).trimEnd();
  send(`callsheet() { '${process.execPath}' '${BIN}' "$@"; echo "exit $?"; }; clear; ${command}`);
  return {
    press,
    type,
    send,
    screen,
    shows: (pattern: RegExp | string) => expect.poll(screen).toMatch(pattern),
    paste: (text: string, { marked = true } = {}) => {
      tmux(["load-buffer", "-"], text);
      tmux(["paste-buffer", ...(marked ? ["-p"] : [])]);
    },
    resize: (columns: number) => void tmux(["resize-window", "-x", String(columns)]),
    column: () => Number(tmux(["display-message", "-p", "#{cursor_x}"])),
  };
}
