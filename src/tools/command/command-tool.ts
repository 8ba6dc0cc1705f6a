import { once } from "node:events";
import { realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import type { Readable } from "node:stream";
import { z } from "zod";
import { commandMessages } from "../../messages/tools.ts";
import { createTempDirectory } from "../../store/temp-directory.ts";
import { type BuiltInToolContext, defineTool, type Tool } from "../tool.ts";
import { spawnManagedProcess } from "./managed-process.ts";
import { buildSandboxPolicy } from "./sandbox-policy.ts";
import { findSandbox, type Sandbox } from "./sandbox.ts";

/** Whitespace, an operator, or a word fragment that contains no shell expansion or substitution. */
const TOKEN = /([ \t]+)|(&&|\|\||[;|])|[\p{L}\p{M}\p{N}_@%+=:,./*?^~-]+|'[^'\p{C}]*'|"[^"$`\\\p{C}]*"/guy;
const PROGRAM = /^[\p{L}\p{M}\p{N}_@+./-]+$/u;
/** Shell grammar, and built-ins that evaluate their arguments or change what a later command means. */
const SHELL_KEYWORDS = new Set(
  `if then elif else fi for while until do done case esac in select function time coproc
   eval exec . source trap alias export declare typeset local readonly set unset read let hash`.split(/\s+/),
);
const DESCRIPTION = `Runs a ${process.platform === "win32" ? "cmd.exe" : "POSIX shell"} line in the working folder and gives its output (stdout and stderr together) and exit code.
There is no network and no stdin. Only the folder and $TMPDIR can be written, and .git is read-only. The user's rules may hide files and .git, or make files read-only. Nothing keeps running afterwards.
Prefer plain commands, joined by && or | if need be: redirections, variables and substitutions need a new approval each time.`;

const INHERITED_VARIABLES =
  /^(?:PATH|HOME|USER|LOGNAME|LANG|LC_[A-Z]+|TZ|JAVA_HOME|GOROOT|VIRTUAL_ENV|PYENV_ROOT|SYSTEMROOT|COMSPEC|PATHEXT|USERPROFILE|(?:LOCAL)?APPDATA)$/i;

/** Runs `line` in the granted directory and streams its output. Returns a line that says how it ended. */
async function runCommand(
  line: string,
  { folder, signal, rules = [], ...context }: BuiltInToolContext,
  sandbox: Sandbox | null,
  home: string,
): Promise<string> {
  const tempDirectory = await realpath(await createTempDirectory(tmpdir()));
  try {
    const inherited = Object.entries(process.env).filter(([name]) => INHERITED_VARIABLES.test(name));
    const tempVariables = { TMPDIR: tempDirectory, TEMP: tempDirectory, TMP: tempDirectory };
    const env = { ...Object.fromEntries(inherited), ...tempVariables, TERM: "dumb", NO_COLOR: "1", CI: "1" };
    // One pipe for both streams preserves their order.
    const script = process.platform === "win32" ? line : `exec 2>&1; ${line}`;
    const argv = sandbox
      ? [...sandbox.buildPrefix(await buildSandboxPolicy(folder, home, rules), tempDirectory), "/bin/sh", "-c", script]
      : [script];
    signal.throwIfAborted();

    const { child, end } = spawnManagedProcess(argv, { cwd: folder, env, shell: !sandbox });
    const killProcess = (): void => {
      end();
      for (const output of [child.stdout, child.stderr]) output.destroy();
    };
    let hasOutput = false;
    const forwardOutput = async (output: Readable): Promise<void> => {
      for await (const text of output.setEncoding("utf8")) {
        hasOutput ||= /\S/.test(text);
        await context.stream(text);
      }
    };
    signal.addEventListener("abort", killProcess);
    child.stdin.destroy();
    const closed = once(child, "close");
    try {
      await Promise.all([closed, forwardOutput(child.stdout), forwardOutput(child.stderr)]);
      // Without output, a nonzero exit code is often an answer, as from `grep`.
      if (child.exitCode && hasOutput) context.reportFailure?.();
      return child.exitCode === null ? `[ended by ${child.signalCode}]` : `[exit code ${child.exitCode}]`;
    } finally {
      signal.removeEventListener("abort", killProcess);
      killProcess();
      await closed;
      signal.throwIfAborted();
    }
  } finally {
    // A command may leave files that cannot be removed; its result is still valid.
    await rm(tempDirectory, { recursive: true, force: true }).catch(() => {});
  }
}

/** The simple commands joined by `&&`, `||`, `;` and `|` in `line`. Null if it contains any other syntax. */
export function parseSimpleCommands(line: string): string[] | null {
  const commands: string[][] = [];
  const words: string[] = [];
  let [word, parsedLength] = ["", 0];
  const terminatedLine = `${line};`;
  for (const [token, blanks, operator] of terminatedLine.matchAll(TOKEN)) {
    parsedLength += token.length;
    if (!blanks && !operator) word += token;
    else if (word) {
      words.push(word);
      word = "";
    }
    if (operator) commands.push(words.splice(0));
  }
  const isSimple = commands.every(([program = ""]) => PROGRAM.test(program) && !SHELL_KEYWORDS.has(program));
  return isSimple && parsedLength === terminatedLine.length ? commands.map((command) => command.join(" ")) : null;
}

/** `execute_command`. `home` is Callsheet's own directory, which commands cannot read. */
export function createCommandTool({ home }: { home: string }): Tool<{ command: string }> {
  let cachedSandbox: Promise<Sandbox | null> | undefined;
  const getSandbox = (): Promise<Sandbox | null> => (cachedSandbox ??= findSandbox());
  return defineTool({
    name: "execute_command",
    description: DESCRIPTION,
    input: z.object({ command: z.string().trim().min(1).max(20_000) }),
    effect: "execute",
    timeoutSeconds: 600,
    async subjects({ command }) {
      const commands = parseSimpleCommands(command);
      if (!(await getSandbox())) return { commands: commands ?? [command], alwaysAsk: commandMessages.noSandbox };
      return commands ? { commands } : { commands: [command], alwaysAsk: commandMessages.notSimple };
    },
    // The suffix changes the fingerprint, so an approval given with a sandbox is invalid without one.
    preview: async ({ command }) => ((await getSandbox()) ? command : `${command}\n\n# No sandbox`),
    run: async ({ command }, context) => runCommand(command, context, await getSandbox(), home),
  });
}
