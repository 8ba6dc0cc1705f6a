import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

/**
 * Identifies this process's PID namespace. Containers may share a hostname and PIDs, but not both a boot id and a
 * namespace. Where those are unavailable, the hostname alone is sufficient only if `isSingleHost`.
 */
export function getPidNamespaceId(isSingleHost: boolean): string {
  try {
    const bootId = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
    return `${hostname()} ${bootId} ${readlinkSync("/proc/self/ns/pid")}`;
  } catch {
    return isSingleHost ? hostname() : `${hostname()} ${crypto.randomUUID()}`;
  }
}

export function isProcessRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return error instanceof Error && "code" in error && error.code === "EPERM";
  }
}
