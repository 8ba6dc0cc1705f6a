import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { vi } from "vitest";
import { createTempDirectory } from "./temp-directory.ts";

export const BIN = join(import.meta.dirname, "../../dist/cli/callsheet.js");

/** Node and the libraries read any other variable once, so it takes effect only in a new process. */
const SETTING_VARIABLE = /^(?:CALLSHEET|OPENAI)_/;

let isRunningInProcess = false;

/** Runs the command line's source with this process's directory, environment and standard streams replaced. */
async function runInProcess(args: string[], input: string, directory: string, env: NodeJS.ProcessEnv) {
  const original = { directory: process.cwd(), env: process.env, argv: process.argv };
  const output = { stdout: "", stderr: "" };
  const stdin = new PassThrough().end(input);
  const spies = [
    vi.spyOn(process, "stdin", "get").mockReturnValue(stdin as unknown as typeof process.stdin),
    ...(["stdout", "stderr"] as const).map((name) =>
      vi.spyOn(process[name], "write").mockImplementation((chunk) => ((output[name] += String(chunk)), true)),
    ),
  ];
  isRunningInProcess = true;
  process.chdir(directory);
  Object.assign(process, { env: { ...env }, argv: [process.execPath, BIN, ...args] });
  try {
    await (await import("../../apps/cli/program.ts")).runCli(args);
    return { ...output, code: Number(process.exitCode ?? 0) };
  } finally {
    Object.assign(process, { env: original.env, argv: original.argv, exitCode: undefined });
    process.chdir(original.directory);
    isRunningInProcess = false;
    for (const spy of spies) spy.mockRestore();
  }
}

/** The command line in a new working directory that holds `files`, with a new home directory. */
export function createCli(
  files: Parameters<typeof createTempDirectory>[0] = {},
  variables: Record<string, string> = {},
) {
  const directory = createTempDirectory(files);
  const home = createTempDirectory();
  const coverage = { NODE_V8_COVERAGE: process.env.COMMAND_LINE_COVERAGE ?? "" };
  const env = { ...process.env, ...coverage, LC_ALL: "C.UTF-8", CALLSHEET_HOME: home, ...variables };

  /** Starts the built command line. */
  const start = (args: string[]) => spawn(process.execPath, [BIN, ...args], { cwd: directory, env });

  /** Runs the built command line to its end. */
  async function runProcess(args: string[], input = "") {
    const child = start(args);
    child.stdin.on("error", () => {}).end(input);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    return { stdout, stderr, code };
  }

  /** Like `runProcess`. With TEST_CLI=source, as in the quick suite, it saves the process's startup time if it can. */
  function run(args: string[], input = "") {
    const canRunInProcess =
      process.env.TEST_CLI === "source" &&
      !isRunningInProcess &&
      Object.keys(variables).every((name) => SETTING_VARIABLE.test(name));
    return canRunInProcess ? runInProcess(args, input, directory, env) : runProcess(args, input);
  }

  return { directory, home, env, start, run, runProcess };
}
