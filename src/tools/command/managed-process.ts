import {
  type ChildProcess,
  type ChildProcessWithoutNullStreams,
  spawn,
  type SpawnOptionsWithoutStdio,
} from "node:child_process";
import crossSpawn from "cross-spawn";

/** Kills a running process and its descendants on Windows, which has no process groups to signal. */
export function killProcessTree({ pid, exitCode }: ChildProcess): void {
  if (pid === undefined || exitCode !== null) return;
  // An absolute path, since Windows searches the working directory first.
  const taskkill = `${process.env.SYSTEMROOT}\\System32\\taskkill.exe`;
  spawn(taskkill, ["/pid", String(pid), "/t", "/f"], { stdio: "ignore", windowsHide: true }).on("error", () => {});
}

interface ManagedProcess {
  child: ChildProcessWithoutNullStreams;
  /** Kills the program and its process group. That also happens when the program or this process exits. */
  end: () => void;
}

/** Spawns a program in its own session, detached from the user's terminal. It cannot outlive this process. */
export function spawnManagedProcess(
  [program = "", ...args]: string[],
  options: SpawnOptionsWithoutStdio,
): ManagedProcess {
  const hasGroups = process.platform !== "win32";
  // On Windows, commands such as `npx` are .cmd files, which Node's `spawn` neither finds nor starts.
  const spawnProcess: typeof spawn = hasGroups ? spawn : crossSpawn.spawn;
  const child = spawnProcess(program, args, { ...options, detached: hasGroups, windowsHide: true });
  if (child.pid === undefined) return { child, end: () => {} };
  if (!hasGroups) return { child, end: () => killProcessTree(child) };

  // The OS closes this pipe however this process exits, even on a signal that cannot be handled.
  const watcher = spawn("/bin/sh", ["-c", `read _; kill -s KILL -- -${child.pid}`], {
    detached: true,
    env: {},
    stdio: ["pipe", "ignore", "ignore"],
  });
  watcher.on("error", () => child.kill("SIGKILL")).unref();
  const end = (): void => void watcher.stdin.destroy();
  child.once("exit", end);
  return { child, end };
}
