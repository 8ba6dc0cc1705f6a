import { createHash, randomBytes } from "node:crypto";
import { lstat, mkdtemp, readdir, rename, utimes } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CallsheetError } from "../messages/callsheet-error.ts";
import { outputMessages } from "../messages/store.ts";
import { getPidNamespaceId, isProcessRunning } from "../store/pid-namespace.ts";
import { createStagingEntry, ignoreErrorCodes, removeStagingEntry, STAGING_DIRECTORY_NAME } from "./atomic-write.ts";

const HEARTBEAT_INTERVAL_MS = 4000;
/** A holder on another machine cannot be probed, so its lock expires after this long without a heartbeat. */
const EXPIRY_MS = 20_000;
const ACQUIRE_TIMEOUT_MS = 120_000;
const MAX_BACKOFF_MS = 50;
/** File key, then host and process id. A revoked lock has process id 0. */
const LOCK_NAME = /^lock\.(\w{12})\.(\w{12})\.(\d+)\.\w+$/;

/** The tail of this process's queue for each file, so that its callers get the lock in order of arrival. */
const queues = new Map<string, Promise<unknown>>();

interface FileLock {
  /** Private to the holder. It is renamed when the lock is revoked, so a stalled holder's later writes fail. */
  directory: string;
  /** The directories of earlier holders that died. The holder removes each after it has recovered from it. */
  revokedDirectories: string[];
  /** Leaves `directory` to the next holder as a revoked one, instead of removing it on release. */
  retain(): void;
}

/**
 * Runs `operation` while no other caller, in any process and with any home, holds the lock of the file at `path`.
 * Each contender creates a directory beside the file and holds the lock if it then finds no other live one. No lock is
 * ever broken and re-created, so two processes that find a dead holder at once cannot both win.
 */
export function runWithFileLock<Result>(path: string, operation: (lock: FileLock) => Promise<Result>): Promise<Result> {
  const result = (queues.get(path) ?? Promise.resolve()).then(() => acquireAndRun(path, operation));
  const tail = result.catch(() => {}).finally(() => queues.get(path) === tail && queues.delete(path));
  queues.set(path, tail);
  return result;
}

/** The lock directories of the file at `path`, live or not. */
export async function listLockDirectories(path: string): Promise<string[]> {
  const stagingDirectory = join(dirname(path), STAGING_DIRECTORY_NAME);
  if (!(await lstat(stagingDirectory).catch(() => null))?.isDirectory()) return [];
  const entries = await readdir(stagingDirectory, { withFileTypes: true }).catch(ignoreErrorCodes("ENOENT"));
  const key = computeFileKey(path);
  return (entries ?? [])
    .filter((entry) => entry.isDirectory() && LOCK_NAME.exec(entry.name)?.[1] === key)
    .map(({ name }) => join(stagingDirectory, name));
}

async function acquireAndRun<Result>(path: string, operation: (lock: FileLock) => Promise<Result>): Promise<Result> {
  const prefix = `lock.${computeFileKey(path)}.${computeHostKey()}`;
  const revokeLock = async (directory: string): Promise<string[]> => {
    const revoked = join(dirname(directory), `${prefix}.0.${randomBytes(6).toString("hex")}`);
    return (await rename(directory, revoked).then(() => [revoked], ignoreErrorCodes("ENOENT"))) ?? [];
  };

  for (const deadline = Date.now() + ACQUIRE_TIMEOUT_MS; Date.now() < deadline;) {
    let directory: string | undefined;
    let heartbeat: NodeJS.Timeout | undefined;
    let isRetained = false;
    try {
      const ownDirectory = await createStagingEntry(dirname(path), (parent) =>
        mkdtemp(join(parent, `${prefix}.${process.pid}.`)),
      );
      directory = ownDirectory;
      const others = (await listLockDirectories(path)).filter((other) => other !== ownDirectory);
      if (!(await Promise.all(others.map(isLockLive))).includes(true)) {
        heartbeat = setInterval(
          () => void utimes(ownDirectory, new Date(), new Date()).catch(() => {}),
          HEARTBEAT_INTERVAL_MS,
        );
        const revokedDirectories = (await Promise.all(others.map(revokeLock))).flat();
        return await operation({ directory, revokedDirectories, retain: () => void (isRetained = true) });
      }
    } finally {
      clearInterval(heartbeat);
      if (directory && isRetained) await revokeLock(directory);
      else await removeStagingEntry(dirname(path), directory);
    }
    await sleep(Math.random() * MAX_BACKOFF_MS);
  }
  throw new CallsheetError("busy", outputMessages.locked(path));
}

/** Whether the process that created the lock `directory` may still be using it. */
export async function isLockLive(directory: string): Promise<boolean> {
  const [, , host, pid] = LOCK_NAME.exec(basename(directory)) ?? [];
  if (pid === "0" || (host === computeHostKey() && !isProcessRunning(Number(pid)))) return false;
  const stats = await lstat(directory).catch(ignoreErrorCodes("ENOENT"));
  // One that has just vanished may have been renamed, so the caller must list again.
  return !stats || Math.abs(Date.now() - stats.mtimeMs) < EXPIRY_MS;
}

/** Names that a case-insensitive file system treats as one file share a key. */
function computeFileKey(path: string): string {
  return computeDigest(basename(path).normalize("NFC").toLowerCase());
}

function computeHostKey(): string {
  return computeDigest(getPidNamespaceId(true));
}

function computeDigest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 12);
}
