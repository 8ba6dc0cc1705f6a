import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { BIN } from "../support/cli.ts";

export type ProcessGroup = ReturnType<typeof createProcessGroup>;

export interface ChildHandle {
  name: string;
  child: ChildProcess;
  stdout: string;
  /** The exit code, or null after a signal. */
  ended: Promise<number | null>;
}

/** The product's processes in one run. No other process is ever signalled. */
export function createProcessGroup(env: NodeJS.ProcessEnv, cwd: string, logFile: string) {
  const live = new Set<ChildHandle>();
  const supervisors: Promise<void>[] = [];
  /** Servers and workers that ended though nobody killed them. */
  const exits: string[] = [];
  let isOver = false;
  const log = (text: string) => appendFileSync(logFile, `${new Date().toISOString()} ${text.trimEnd()}\n`);
  const killAll = () => live.forEach(({ child }) => child.kill("SIGKILL"));
  process.on("exit", killAll);

  function start(...args: string[]): ChildHandle {
    const child = spawn(process.execPath, [BIN, ...args], { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
    const ended = once(child, "close").then(([code]) => (live.delete(started), code));
    const started: ChildHandle = { name: args[0]!, child, stdout: "", ended };
    child.stdout.setEncoding("utf8").on("data", (text) => (started.stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => log(`${args[0]} ${child.pid}: ${text}`));
    live.add(started);
    return started;
  }

  return {
    live,
    exits,
    log,
    start,
    /** Starts it again whenever it ends, as a supervisor would. */
    supervise(...args: string[]) {
      const restartLoop = async () => {
        while (!isOver) {
          const { ended, child } = start(...args);
          const code = await ended;
          if (child.killed) continue;
          exits.push(args[0]!);
          log(`${args[0]} ${child.pid} exited with ${code}`);
        }
      };
      supervisors.push(restartLoop());
    },
    /** Of the servers that have printed their link. */
    ports: () =>
      [...live].flatMap(({ name, stdout }) => (name === "serve" && Number(/:(\d+)\//.exec(stdout)?.[1])) || []),
    async restartAll() {
      const ends = [...live].map(({ ended }) => ended);
      killAll();
      await Promise.all(ends);
    },
    async close() {
      isOver = true;
      killAll();
      await Promise.all([...supervisors, ...[...live].map(({ ended }) => ended)]);
    },
  };
}
