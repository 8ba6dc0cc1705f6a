import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { CallsheetError } from "../messages/callsheet-error.ts";
import { formatInstallHint, type RenderDependency, renderMessages } from "../messages/render.ts";
import { killProcessTree } from "../tools/command/managed-process.ts";

const CHROMIUM_NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"];
const CHROMIUM_PATHS = [
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/opt/google/chrome/chrome",
  "/snap/bin/chromium",
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
  "C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe",
];
const KILL_TIMEOUT_MS = 500;
const MAX_OUTPUT_LENGTH = 200_000;
/** The variables that programs need to find their libraries, fonts and proxy. No API key is included. */
const INHERITED_VARIABLE =
  /^(?:PATH|PATHEXT|HOME|USERPROFILE|SYSTEMROOT|(?:LOCAL)?APPDATA|LANG|LC_\w+|XDG_\w+|FONTCONFIG_\w+|LD_LIBRARY_PATH|(?:HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS)$/i;

/** Chromium refuses to start its sandbox as root. */
export const isRoot = process.getuid?.() === 0;

export function findExecutable(name: string): string | undefined {
  const file = process.platform === "win32" ? `${name}.exe` : name;
  const directories = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return directories.map((directory) => join(directory, file)).find(existsSync);
}

export function findChromium(): string | undefined {
  const configuredPath = process.env.PUPPETEER_EXECUTABLE_PATH;
  return (
    configuredPath
      ? [configuredPath]
      : [...CHROMIUM_NAMES.flatMap((name) => findExecutable(name) ?? []), ...CHROMIUM_PATHS]
  ).find(existsSync);
}

export function findFfmpeg(): string | undefined {
  return findExecutable("ffprobe") && findExecutable("ffmpeg");
}

/** Returns `found`, or throws an error with installation instructions for `dependency`. */
export function requireDependency<Value>(dependency: RenderDependency, found: Value | undefined): Value {
  if (found === undefined)
    throw new CallsheetError(
      "settings",
      renderMessages.missing(dependency, formatInstallHint(dependency, process.platform)),
    );
  return found;
}

interface RunProgramOptions {
  /** The program's name in error messages. */
  name: string;
  /** The working directory, which is also the temporary directory. */
  directory: string;
  signal?: AbortSignal;
  /** An iterable is read only as fast as the program consumes it. */
  input?: string | Iterable<Uint8Array>;
  env?: Record<string, string>;
  /** Values to redact from error messages. */
  secrets?: string[];
}

export function buildProgramEnvironment(directory: string): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED_VARIABLE.test(name));
  return { ...Object.fromEntries(inherited), TMPDIR: directory, TEMP: directory, TMP: directory };
}

/** Runs `program` to completion and returns the tail of its output. An abort kills it and its descendants. */
export async function runProgram(program: string, args: string[], options: RunProgramOptions): Promise<string> {
  const { name, directory, signal, input = "", env, secrets = [] } = options;
  signal?.throwIfAborted();
  const detached = process.platform !== "win32";
  const child = spawn(program, args, {
    cwd: directory,
    env: { ...buildProgramEnvironment(directory), ...env },
    detached,
    windowsHide: true,
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (text: string) => (output = (output + text).slice(-MAX_OUTPUT_LENGTH)));
  let inputError: unknown;
  Readable.from(input, { objectMode: false })
    .on("error", (error) => {
      inputError = error;
      child.stdin.destroy();
    })
    .pipe(child.stdin.on("error", () => {}));

  const killProcessGroup = (signalName: NodeJS.Signals): void => {
    if (!detached) return killProcessTree(child);
    try {
      if (child.pid) process.kill(-child.pid, signalName);
    } catch {
      // The process group has already exited.
    }
  };
  let timer: NodeJS.Timeout | undefined;
  // Browsers run in their own process groups; on SIGINT, Puppeteer kills them.
  const handleAbort = (): void => {
    killProcessGroup("SIGINT");
    timer = setTimeout(() => killProcessGroup("SIGKILL"), KILL_TIMEOUT_MS);
  };
  signal?.addEventListener("abort", handleAbort, { once: true });
  child.on("error", (error) => (output += `\n${String(error)}`));
  const code = await new Promise((resolve) => child.on("close", resolve));
  signal?.removeEventListener("abort", handleAbort);
  clearTimeout(timer);
  if (inputError) throw inputError;
  if (code === 0 && !signal?.aborted) return output;

  killProcessGroup("SIGKILL");
  signal?.throwIfAborted();
  const redactedOutput = secrets.reduce((text, secret) => text.replaceAll(secret, "…"), output);
  throw new CallsheetError("output", renderMessages.failed(name, extractFailureReason(redactedOutput)));
}

/** The last error line of `output`, or else its last line. */
export function extractFailureReason(output: string): string {
  const lines = stripVTControlCharacters(output)
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const reason = lines.findLast((line) => /^\w*error\b.{0,30}:/i.test(line)) ?? lines.at(-1) ?? "";
  return reason.replace(/^\w*error: /i, "").slice(0, 300);
}
