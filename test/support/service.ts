import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";

const BIN = join(import.meta.dirname, "../../dist/cli/callsheet.js");

/** `callsheet serve` or `callsheet worker` as a process, once its log says that it is ready. */
export async function startService(args: string[], variables: Record<string, string>) {
  const child = spawn(process.execPath, [BIN, ...args, "--log-level", "debug"], {
    env: { ...process.env, LC_ALL: "C.UTF-8", ...variables },
  });
  const exited = once(child, "close").then(([code]): number | null => code);
  const log: Record<string, any>[] = [];
  let printed = "";
  for (const output of [child.stdout, child.stderr]) output.on("data", (data) => (printed += data));
  const ready = await new Promise<Record<string, any>>((resolve, reject) => {
    createInterface(child.stderr).on("line", (line) => {
      if (!line.startsWith("{")) return;
      log.push(JSON.parse(line));
      if (log.at(-1)!.msg === "ready") resolve(log.at(-1)!);
    });
    void exited.then(() => reject(new Error(`callsheet ${args.join(" ")} ended: ${printed}`)));
  });
  return {
    url: String(ready.url),
    log,
    /** Both outputs, as they came. */
    getOutput: () => printed,
    signal: (signal: NodeJS.Signals) => child.kill(signal),
    /** Gives the exit code. */
    end: (signal: NodeJS.Signals = "SIGKILL") => (child.kill(signal), exited),
  };
}
