import { readFile, stat } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { unescape } from "node:querystring";
import { fileURLToPath } from "node:url";
import type { Download } from "../access/download.ts";
import { type Grant, resolveGrantedPath } from "../access/grant.ts";
import { redactUrl } from "../access/redact-url.ts";
import { CallsheetError } from "../messages/callsheet-error.ts";
import { sourceMessages } from "../messages/sources.ts";
import type { LoadedDocument } from "./format.ts";

/** The limit for any source. A format may have a lower one. */
export const MAX_MEGABYTES = 200;

export interface LoadOptions {
  /** Rejects a redirect to another host before any request is sent to it. */
  sameHost?: boolean;
  signal?: AbortSignal;
  /** Default: `MAX_MEGABYTES`. */
  maxMegabytes?: number;
}

/** Loads the bytes of a path or URL, subject to the grant and the size limit. */
export async function loadDocument(
  reference: string,
  grant: Grant,
  options: LoadOptions = {},
): Promise<LoadedDocument> {
  const { maxMegabytes = MAX_MEGABYTES, sameHost, signal } = options;
  signal?.throwIfAborted();
  if (!isUrl(reference)) return loadFile(reference, grant, maxMegabytes);
  const { downloadGrantedUrl } = await import("../access/download.ts");
  return toLoadedDocument(await downloadGrantedUrl(reference, { grant, maxMegabytes, sameHost, signal }), reference);
}

export function isUrl(reference: string): boolean {
  return /^(?!file:)[a-z][a-z\d+.-]+:\/\//i.test(reference);
}

/** Resolves a path or a `file:` URL to an absolute path within the grant. */
export async function resolveReferencePath(reference: string, grant: Grant): Promise<string> {
  return resolveGrantedPath(/^file:\/\//i.test(reference) ? fileURLToPath(reference) : reference, grant);
}

/** Converts a download to the input of a format's parser. */
export function toLoadedDocument({ bytes, contentType, url }: Download, address: string): LoadedDocument {
  const { pathname, hostname } = new URL(url);
  return {
    bytes,
    url,
    base: url,
    name: redactUrl(address),
    fileName: unescape(basename(pathname)) || hostname,
    mediaType: /^[^;,\s]+/.exec(contentType)?.[0].toLowerCase(),
    charset: /charset="?([\w-]+)/i.exec(contentType)?.[1],
  };
}

async function loadFile(name: string, grant: Grant, maxMegabytes: number): Promise<LoadedDocument> {
  try {
    const path = await resolveReferencePath(name, grant);
    const stats = await stat(path);
    if (stats.isDirectory()) throw new CallsheetError("source", sourceMessages.isDirectory(name));
    // Reading a device or a pipe may never finish.
    if (!stats.isFile()) throw new CallsheetError("source", sourceMessages.notAFile(name));
    if (stats.size > maxMegabytes * 1e6)
      throw new CallsheetError("source", sourceMessages.tooLarge(name, maxMegabytes));
    return { bytes: await readFile(path), name, fileName: basename(path), url: null, base: dirname(path) };
  } catch (cause) {
    if (cause instanceof CallsheetError || !(cause instanceof Error && "code" in cause)) throw cause;
    const isMissing = cause.code === "ENOENT" || cause.code === "ENOTDIR";
    const message = isMissing ? sourceMessages.missing(name) : sourceMessages.openFailed(name, String(cause.code));
    throw new CallsheetError("source", message, { cause });
  }
}
