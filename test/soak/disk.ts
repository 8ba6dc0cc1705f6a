import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, statfsSync } from "node:fs";
import type { ProcessGroup } from "./processes.ts";

const SIZE = "512m";

const runProgram = async (program: string, ...args: string[]) =>
  (await once(spawn(program, args, { stdio: "ignore" }), "close"))[0] === 0;

/** A small tmpfs to fill. Where none may be mounted, a limit on the size of the children's files stands in for it. */
export async function createDisk(directory: string, mayMount: boolean) {
  mkdirSync(directory);
  const isMounted = mayMount && (await runProgram("mount", "-t", "tmpfs", "-o", `size=${SIZE}`, "tmpfs", directory));
  const resize = (size: number | string) => runProgram("mount", "-o", `remount,size=${size}`, directory);
  const setFileSizeLimit = ({ live }: ProcessGroup, bytes: number | "unlimited") =>
    Promise.all([...live].map(({ child }) => runProgram("prlimit", `--pid=${child.pid}`, `--fsize=${bytes}:`)));
  return {
    directory,
    isMounted,
    /** Shrinks it to what it holds. A few spare bytes let a write begin and not finish. */
    async fill(children: ProcessGroup, spareBytes: number) {
      if (!isMounted) return setFileSizeLimit(children, spareBytes);
      // It is refused when more has been written meanwhile.
      for (let tries = 0; tries < 50; tries++) {
        const { blocks, bfree, bsize } = statfsSync(directory);
        if (await resize((blocks - bfree) * bsize + spareBytes + tries * bsize)) return true;
      }
      throw new Error("The disk could not be filled.");
    },
    free: (children: ProcessGroup) => (isMounted ? resize(SIZE) : setFileSizeLimit(children, "unlimited")),
    close: async () => isMounted && runProgram("umount", "--lazy", directory),
  };
}
