import { readlink, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { CallsheetError } from "../messages/callsheet-error.ts";
import { accessMessages } from "../messages/sources.ts";
import { isSensitivePath } from "./file-names.ts";

/**
 * What a path or URL may access: `folder` (the base of relative paths), the directories in `others` and the public web;
 * or `anywhere`, for one that the local user typed.
 */
export type Grant = { folder: string; others?: string[] } | "anywhere";

const MAX_SYMLINK_COUNT = 40;

/**
 * The absolute form of `path`, which need not exist. Under a directory `grant`, throws for a path outside it, a hidden
 * file or a sensitive file.
 */
export async function resolveGrantedPath(path: string, grant: Grant): Promise<string> {
  const expanded = path.replace(/^~(?=$|[\\/])/, () => homedir());
  if (grant === "anywhere") return resolve(expanded);

  const roots = [grant.folder, ...(grant.others ?? [])];
  const directories = await Promise.all(roots.map((root) => followLinks(resolve(root))));
  const target = await followLinks(resolve(grant.folder, expanded));
  const relativePaths = directories
    .map((directory) => relative(directory, target))
    .filter((relativePath) => relativePath.split(sep)[0] !== ".." && !isAbsolute(relativePath));
  if (relativePaths.length === 0) throw new CallsheetError("access", accessMessages.outside(path));
  const isSecret = (name: string): boolean => name.startsWith(".") || isSensitivePath(name);
  if (relativePaths.every((relativePath) => relativePath.split(sep).some(isSecret)))
    throw new CallsheetError("access", accessMessages.secret(path));
  return target;
}

/** Like `realpath`, but the last components of `path`, or of a link target in it, need not exist. */
async function followLinks(path: string, linkCount = 0): Promise<string> {
  const realPath = await realpath(path).catch(() => null);
  if (realPath !== null || dirname(path) === path) return realPath ?? path;
  if (linkCount > MAX_SYMLINK_COUNT) throw new CallsheetError("access", accessMessages.outside(basename(path)));
  const parent = await followLinks(dirname(path), linkCount);
  const entryPath = join(parent, basename(path));
  const link = await readlink(entryPath).catch(() => null);
  return link === null ? entryPath : followLinks(resolve(parent, link), linkCount + 1);
}
