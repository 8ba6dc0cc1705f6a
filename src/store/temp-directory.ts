import { lstat, mkdtemp, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { computeHash } from "./documents.ts";
import { getPidNamespaceId, isProcessRunning } from "./pid-namespace.ts";

const TEMP_DIRECTORY_NAME = /^callsheet-([\w-]{8})\.(\d+)\.\w{6}$/;
/** A process on another machine cannot be probed, so its directory expires by age. */
const MAX_AGE_MS = 24 * 60 * 60_000;

/** Creates a private directory in `parent`, which the caller must remove. Also removes those left by dead processes. */
export async function createTempDirectory(parent: string): Promise<string> {
  const ownHost = computeHash(getPidNamespaceId(true)).slice(0, 8);
  async function removeAbandonedDirectory(name: string): Promise<void> {
    const [, host, pid] = TEMP_DIRECTORY_NAME.exec(name) ?? [];
    if (!host) return;
    const { uid, mtimeMs } = await lstat(join(parent, name));
    const isAbandoned = host === ownHost ? !isProcessRunning(Number(pid)) : Date.now() - mtimeMs > MAX_AGE_MS;
    if (isAbandoned && uid === (process.getuid?.() ?? uid)) await rm(join(parent, name), { recursive: true });
  }
  await Promise.allSettled((await readdir(parent)).map(removeAbandonedDirectory));
  return mkdtemp(join(parent, `callsheet-${ownHost}.${process.pid}.`));
}
