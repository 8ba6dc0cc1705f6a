import { chmod, chown, lstat, mkdir, realpath, rename, rm, rmdir, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { createTempDirectory } from "../store/temp-directory.ts";

/** Beside the target, because a rename cannot cross file systems. It exists only while it has entries. */
export const STAGING_DIRECTORY_NAME = ".callsheet-drafts";

/** Replaces `path` with all of `content`, or fails and leaves it unchanged. Its mode and owner are preserved. */
export async function writeFileAtomic(
  path: string,
  content: string | Uint8Array | AsyncIterable<Uint8Array>,
  { mode }: { mode?: number } = {},
): Promise<void> {
  const target = await resolveLinks(path);
  let directory: string | undefined;
  try {
    directory = await createStagingEntry(dirname(target), createTempDirectory);
    const stagedPath = join(directory, "draft");
    await stageFile(stagedPath, target, content, mode);
    await rename(stagedPath, target);
  } catch (error) {
    throw setErrorPath(error, path);
  } finally {
    await removeStagingEntry(dirname(target), directory);
  }
}

/** Writes `content` durably to `stagedPath`, with the owner and mode of `target` if that exists. */
export async function stageFile(
  stagedPath: string,
  target: string,
  content: string | Uint8Array | AsyncIterable<Uint8Array>,
  mode?: number,
): Promise<void> {
  const targetStats = await stat(target).catch(() => undefined);
  await writeFile(stagedPath, content, { flush: true });
  // Only root may change an owner, and some file systems have neither owners nor modes.
  if (targetStats) await chown(stagedPath, targetStats.uid, targetStats.gid).catch(() => {});
  const finalMode = mode ?? targetStats?.mode;
  if (finalMode !== undefined)
    await chmod(stagedPath, finalMode).catch(ignoreErrorCodes("EPERM", "EINVAL", "ENOSYS", "ENOTSUP"));
}

/** Calls `createEntry` with the staging directory of `parent`, and returns the path that it created there. */
export async function createStagingEntry(
  parent: string,
  createEntry: (stagingDirectory: string) => Promise<string>,
): Promise<string> {
  const stagingDirectory = join(parent, STAGING_DIRECTORY_NAME);
  // Another writer removes the staging directory whenever it is empty.
  for (;;) {
    await mkdir(stagingDirectory).catch(ignoreErrorCodes("EEXIST"));
    // A symbolic link here could lead out of the granted directory.
    const stats = await lstat(stagingDirectory).catch(ignoreErrorCodes("ENOENT"));
    if (stats && !stats.isDirectory()) throw new Error(`${STAGING_DIRECTORY_NAME} is not a directory`);
    const entry = await createEntry(stagingDirectory).catch(ignoreErrorCodes("ENOENT"));
    if (entry) return entry;
  }
}

/** Removes `entry`, and then the staging directory of `parent` if it is empty. */
export async function removeStagingEntry(parent: string, entry: string | undefined): Promise<void> {
  if (entry) await rm(entry, { recursive: true, force: true });
  await rmdir(join(parent, STAGING_DIRECTORY_NAME)).catch(() => {});
}

/** The real path of an existing file; otherwise `path`. */
export function resolveLinks(path: string): Promise<string> {
  return realpath(path).catch(() => path);
}

/** Makes a system error name the user's file at `path` instead of a staging file. */
export function setErrorPath(error: unknown, path: string): unknown {
  if (!(error instanceof Error && "syscall" in error)) return error;
  const namesUserFile = "path" in error && !String(error.path).includes(STAGING_DIRECTORY_NAME);
  return namesUserFile ? error : Object.assign(error, { path });
}

/** A rejection handler that returns null for the given error codes and rethrows any other error. */
export function ignoreErrorCodes(...codes: string[]): (error: NodeJS.ErrnoException) => null {
  return (error) => {
    if (codes.includes(error.code ?? "")) return null;
    throw error;
  };
}
