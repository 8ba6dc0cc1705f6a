import { constants } from "node:fs";
import { access, lstat, readFile, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { getSystemErrorMap } from "node:util";
import { toPortableName } from "../access/file-names.ts";
import { CallsheetError, getLocalizedMessage } from "../messages/callsheet-error.ts";
import { scriptMessages } from "../messages/script.ts";
import { describeSystemError } from "../messages/system-errors.ts";
import { ignoreErrorCodes, setErrorPath } from "./atomic-write.ts";

export function pathExists(path: string): Promise<boolean> {
  return lstat(path).then(
    () => true,
    () => false,
  );
}

export async function isDirectory(path: string): Promise<boolean> {
  return (await stat(path).catch(() => null))?.isDirectory() ?? false;
}

/** Whether `output` ends in a separator, or its resolved `path` is a directory. */
export async function isDirectoryTarget(output: string, path: string): Promise<boolean> {
  return /[/\\]$/.test(output) || isDirectory(path);
}

/** Throws unless `directory` can be written or created. */
export async function assertWritable(directory: string): Promise<void> {
  return (await pathExists(directory)) ? access(directory, constants.W_OK) : assertWritable(dirname(directory));
}

/** Null if the file does not exist. */
export function readFileOrNull(path: string): Promise<Buffer | null> {
  return readFile(path).catch(ignoreErrorCodes("ENOENT"));
}

/** A short, portable file name without extension, from the first words of `title`. */
export function buildFileStem(title: string, fallback: string): string {
  const words = title
    .normalize("NFKC")
    .toLowerCase()
    .replace(/['’]/g, "")
    .match(/[\p{L}\p{N}\p{M}]+/gu) ?? [fallback];
  return toPortableName(Array.from(words.slice(0, 8).join("-")).slice(0, 48).join("").replace(/-$/, ""));
}

/** Runs `operation`, and converts a file system error into an `output` error that names `path`. */
export async function wrapFileErrors<Result>(path: string, operation: () => Promise<Result>): Promise<Result> {
  try {
    return await operation();
  } catch (error) {
    // A database error keeps its code, by which the runtime recognises an outage.
    if (error instanceof CallsheetError || (error instanceof Error && error.name === "SqliteError")) throw error;
    const { errno = 0 }: Partial<NodeJS.ErrnoException> = error instanceof Error ? error : {};
    const detail = getSystemErrorMap().get(errno)?.[1] ?? getLocalizedMessage(error).en;
    const message = describeSystemError(setErrorPath(error, path)) ?? scriptMessages.cannotWrite(path, detail);
    throw new CallsheetError("output", message, { cause: error });
  }
}
