import { readFile, stat } from "node:fs/promises";
import { type Grant, resolveGrantedPath } from "../access/grant.ts";
import { CallsheetError } from "../messages/callsheet-error.ts";
import { scriptFileMessages } from "../messages/script-check.ts";
import { sourceMessages } from "../messages/sources.ts";
import { recoverFileSet } from "../output/file-set.ts";
import { getScriptPaths, listParts } from "../output/script-files.ts";
import { checkJsonDepth } from "./script.ts";

/** Large enough for embedded images. */
const MAX_MEGABYTES = 100;

/** Returns a script file's absolute path, its text including any byte-order mark, and its unvalidated JSON. */
export async function readScript(name: string, grant: Grant): Promise<{ path: string; text: string; script: unknown }> {
  const path = await resolveGrantedPath(name, grant);
  const throwUnreadable = (cause: NodeJS.ErrnoException): never => {
    const message =
      cause.code === "ENOENT" ? sourceMessages.missing(name) : sourceMessages.openFailed(name, cause.code ?? "");
    throw new CallsheetError("script", message, { cause });
  };
  // A rollback never changes the script itself, so this read does not depend on its success.
  await recoverFileSet(listParts(getScriptPaths(path))).catch(() => {});
  const stats = await stat(path).catch(throwUnreadable);
  if (!stats.isFile()) throw new CallsheetError("script", scriptFileMessages.notAFile(name));
  if (stats.size > MAX_MEGABYTES * 1e6)
    throw new CallsheetError("script", sourceMessages.tooLarge(name, MAX_MEGABYTES));

  const text = decodeUtf8(await readFile(path).catch(throwUnreadable), name);
  const script = parseScriptJson(text.replace(/^\uFEFF/, ""), name);
  checkJsonDepth(script, name, "script");
  return { path, text, script };
}

function parseScriptJson(json: string, name: string): unknown {
  try {
    return JSON.parse(json);
  } catch (cause) {
    throw new CallsheetError("script", scriptFileMessages.notJson(name, findSyntaxErrorLine(json)), { cause });
  }
}

function decodeUtf8(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch (cause) {
    throw new CallsheetError("script", scriptFileMessages.notUtf8(name), { cause });
  }
}

/** JSON.parse reports no position for an unexpected token, so this binary-searches for the shortest invalid prefix. */
function findSyntaxErrorLine(json: string): number {
  const hasSyntaxError = (prefix: string): boolean => {
    try {
      JSON.parse(prefix);
      return false;
    } catch (error) {
      const position = /at position (\d+)/.exec(String(error))?.[1];
      return position ? Number(position) < prefix.length : !String(error).includes("end of JSON input");
    }
  };
  let [validLength, invalidLength] = [0, json.trimEnd().length];
  while (invalidLength - validLength > 1) {
    const middle = Math.floor((validLength + invalidLength) / 2);
    if (hasSyntaxError(json.slice(0, middle))) invalidLength = middle;
    else validLength = middle;
  }
  return json.slice(0, validLength).split("\n").length;
}
