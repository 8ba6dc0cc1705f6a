import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import type { ResolvedPath } from "../policy/resolve-path.ts";

export const MAX_FILE_MEGABYTES = 10;
export const BYTE_ORDER_MARK = "\uFEFF";

/** Returns null if `read` throws: a file may be missing or unreadable. */
export function tryRead<Value>(read: () => Value): Value | null {
  try {
    return read();
  } catch {
    return null;
  }
}

/** A file's exact text, with any byte-order mark, or null if it is missing. Throws unless it is UTF-8 text. */
export async function readText({ path, name }: Pick<ResolvedPath, "path" | "name">): Promise<string | null> {
  const stats = await stat(path).catch((error: NodeJS.ErrnoException) =>
    error.code === "ENOENT" ? null : Promise.reject(error),
  );
  if (!stats) return null;
  if (!stats.isFile())
    throw new Error(`${name} is not a file.${stats.isDirectory() ? " Use list_files for a folder." : ""}`);
  if (stats.size > MAX_FILE_MEGABYTES * 1e6)
    throw new Error(`${name} is larger than ${MAX_FILE_MEGABYTES} MB, the most that the file tools take.`);
  const bytes = await readFile(path);
  if (!isText(bytes)) throw new Error(`${name} is binary, or text that is not UTF-8.`);
  return bytes.toString();
}

/** For scanning many files: returns null wherever `readText` throws. */
export function tryReadTextSync(path: string): string | null {
  return tryRead(() => {
    const stats = statSync(path);
    const bytes = stats.isFile() && stats.size <= MAX_FILE_MEGABYTES * 1e6 && readFileSync(path);
    return bytes && isText(bytes) ? bytes.toString() : null;
  });
}

function isText(bytes: Buffer): boolean {
  return !bytes.includes(0) && isUtf8(bytes);
}

export function stripByteOrderMark(text: string): string {
  return text.startsWith(BYTE_ORDER_MARK) ? text.slice(1) : text;
}

export function splitLines(text: string): string[] {
  const lines = stripByteOrderMark(text).split(/\r?\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}
