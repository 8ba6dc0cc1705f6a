import { createReadStream, renameSync, rmSync } from "node:fs";
import { copyFile, link, lstat, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { computeStreamHash } from "../store/documents.ts";
import { getContentHash } from "../store/output-records.ts";
import { ignoreErrorCodes, resolveLinks, setErrorPath, stageFile, writeFileAtomic } from "./atomic-write.ts";
import { isLockLive, listLockDirectories, runWithFileLock } from "./file-lock.ts";
import { pathExists, readFileOrNull } from "./paths.ts";

const JOURNAL_NAME = "journal.json";

/** Bytes, or a file that has them and is copied as a stream. */
export type FileContent = Buffer | { path: string; hash: string };

/** One changed file. The journal holds no path, so a journal from an untrusted directory cannot name a target. */
interface JournalEntry {
  /** Index into the set's paths. */
  index: number;
  /** Hash of the new content; null for a deletion. */
  hash: string | null;
  /** Inode of the staged file, which the rename preserves. */
  inode: number;
}

/**
 * Files that change together. Their renames follow each other at once, and the last one commits the change. If a
 * process dies before that, the next reader or writer restores the other files from the journal.
 */
export interface LockedFileSet {
  paths: readonly string[];
  /** Replaces every file or none. `contents` is in the order of `paths`; null deletes a file. */
  write(contents: readonly (FileContent | null)[]): Promise<void>;
}

/** Runs `operation` with exclusive access to the files at `paths`. The last path identifies the set. */
export async function runWithFileSet<Result>(
  paths: readonly string[],
  operation: (fileSet: LockedFileSet) => Promise<Result>,
): Promise<Result> {
  return runWithFileLock(await resolveLockPath(paths), async (lock) => {
    for (const directory of lock.revokedDirectories) {
      await rollBackChanges(paths, directory);
      await rm(directory, { recursive: true, force: true });
    }
    const write: LockedFileSet["write"] = async (contents) => {
      try {
        await commitChanges(paths, contents, lock.directory);
      } catch (error) {
        await rollBackChanges(paths, lock.directory).catch(() => lock.retain());
        throw error;
      }
    };
    return operation({ paths, write });
  }).catch((error: unknown) => Promise.reject(setErrorPath(error, paths.at(-1) ?? "")));
}

/** Waits for a commit in progress, or rolls back an interrupted one. Writes nothing when there is neither. */
export async function recoverFileSet(paths: readonly string[]): Promise<void> {
  for (const directory of await listLockDirectories(await resolveLockPath(paths))) {
    if (await pathExists(join(directory, JOURNAL_NAME))) return runWithFileSet(paths, async () => {});
    // Without a journal the files are consistent, and removing the dead lock is optional.
    if (!(await isLockLive(directory)) && (await pathExists(directory)))
      await runWithFileSet(paths, async () => {}).catch(() => {});
  }
}

/** Calls `read` until the files at `paths` were one committed version for the whole call. */
export async function readFileSet<Result>(paths: readonly string[], read: () => Promise<Result>): Promise<Result> {
  const loadVersion = async (): Promise<string> => {
    const allStats = await Promise.all(paths.map((path) => stat(path).catch(() => null)));
    return allStats.map((stats) => `${stats?.ino} ${stats?.mtimeMs}`).join();
  };
  for (;;) {
    const version = await loadVersion();
    await recoverFileSet(paths);
    const result = await read();
    if (version === (await loadVersion())) return result;
  }
}

export function hashContent(content: FileContent | null): string | null {
  return content && getContentHash(content);
}

export function hashFile(path: string): Promise<string> {
  return computeStreamHash(createReadStream(path));
}

/** Null if the file does not exist. */
export function hashFileOrNull(path: string): Promise<string | null> {
  return hashFile(path).catch(ignoreErrorCodes("ENOENT"));
}

function resolveLockPath(paths: readonly string[]): Promise<string> {
  return resolveLinks(paths.at(-1) ?? "");
}

async function commitChanges(
  paths: readonly string[],
  contents: readonly (FileContent | null)[],
  directory: string,
): Promise<void> {
  const changes = [];
  for (const [index, path] of paths.entries()) {
    const [content = null, currentHash] = [contents[index], await hashFileOrNull(path)];
    const hash = hashContent(content);
    if (hash === currentHash) continue;
    const target = await resolveLinks(path);
    const [stagedPath, backupPath] = [join(directory, `${index}.new`), join(directory, `${index}.old`)];
    // Some file systems have no hard links.
    if (currentHash) await link(target, backupPath).catch(() => copyFile(target, backupPath));
    await stageFile(
      stagedPath,
      target,
      content && !Buffer.isBuffer(content) ? createReadStream(content.path) : (content ?? ""),
    );
    changes.push({ target, stagedPath, entry: { index, hash, inode: (await stat(stagedPath)).ino } });
  }
  const journal: JournalEntry[] = changes.map(({ entry }) => entry);
  await writeFile(join(directory, JOURNAL_NAME), JSON.stringify(journal), { flush: true });

  // Synchronous, to keep the interval between the first and the last rename as short as possible.
  for (const { target, stagedPath, entry } of changes) {
    if (entry.hash === null) for (const path of [target, stagedPath]) rmSync(path);
    else if (!renameOnSameDevice(stagedPath, target)) await writeFileAtomic(target, createReadStream(stagedPath));
  }
}

/** Restores the files of an uncommitted change, except those that were edited since. It is safe to repeat. */
async function rollBackChanges(paths: readonly string[], directory: string): Promise<void> {
  const journal = await readJournal(directory, paths.length);
  const hasNewContent = async ({ index, hash }: JournalEntry): Promise<boolean> =>
    (await hashFileOrNull(paths[index] ?? "")) === hash;
  const last = journal.pop();
  if (!last || !(await pathExists(join(directory, `${last.index}.new`))) || (await hasNewContent(last))) return;

  for (const entry of journal) {
    if (!(await hasNewContent(entry))) continue;
    const path = paths[entry.index] ?? "";
    // A symbolic link is followed only to the file that this change put there.
    const isLink = (await lstat(path).catch(ignoreErrorCodes("ENOENT")))?.isSymbolicLink();
    if (isLink && (await stat(path).catch(() => null))?.ino !== entry.inode) continue;
    const [target, backupPath] = [await resolveLinks(path), join(directory, `${entry.index}.old`)];
    const backupStats = await lstat(backupPath).catch(ignoreErrorCodes("ENOENT"));
    if (!backupStats) await rm(target, { force: true });
    else if (backupStats.isFile() && !renameOnSameDevice(backupPath, target))
      await writeFileAtomic(target, createReadStream(backupPath));
  }
}

/** Empty if the journal is missing or incomplete, in which case no file has been replaced. */
async function readJournal(directory: string, fileCount: number): Promise<JournalEntry[]> {
  const content = await readFileOrNull(join(directory, JOURNAL_NAME));
  try {
    const entries: JournalEntry[] = JSON.parse(String(content));
    return entries.filter(({ index }) => Number.isInteger(index) && index >= 0 && index < fileCount);
  } catch {
    return [];
  }
}

/** False if `target` is on another file system, as it can be behind a symbolic link. */
function renameOnSameDevice(source: string, target: string): boolean {
  try {
    renameSync(source, target);
    return true;
  } catch (error) {
    if (Reflect.get(Object(error), "code") === "EXDEV") return false;
    throw error;
  }
}
