import { createHash } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import { extname, resolve } from "node:path";
import { type Grant, resolveGrantedPath } from "../access/grant.ts";
import { CallsheetError } from "../messages/callsheet-error.ts";
import { styleMessages } from "../messages/style.ts";
import type { Presentation } from "./script.ts";

const MAX_IMAGE_MEGABYTES = 2;
const MAX_FONT_MEGABYTES = 5;
const MAX_FILE_MEGABYTES = 20;
/** By the first four bytes of the file. */
const FONT_FORMATS = new Map([
  ["wOF2", "woff2"],
  ["wOFF", "woff"],
  ["OTTO", "otf"],
  ["\0\x01\0\0", "ttf"],
  ["true", "ttf"],
]);
export const IMAGE_TYPES: Record<string, string> = {
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".webp": "image/webp",
  ".gif": "image/gif",
  ".svg": "image/svg+xml",
};
const MEDIA_EXTENSIONS = [".mp3", ".m4a", ".wav", ".ogg", ".flac", ".mp4", ".mov", ...Object.keys(IMAGE_TYPES)];

/** Reads a style file or an asset that it references, up to `megabytes` in size. */
export async function readStylePart(path: string, grant: Grant, megabytes = MAX_FILE_MEGABYTES): Promise<Buffer> {
  const throwUnreadable = (cause?: unknown): never => {
    throw new CallsheetError("style", styleMessages.unreadable(path), { cause });
  };
  const granted = await resolveGrantedPath(path, grant);
  const stats = await stat(granted).catch(throwUnreadable);
  if (!stats.isFile()) throwUnreadable();
  if (stats.size > megabytes * 1e6) throw new CallsheetError("style", styleMessages.tooLarge(path, megabytes));
  return readFile(granted).catch(throwUnreadable);
}

export async function readImageAsDataUrl(path: string, grant: Grant): Promise<string> {
  const type = IMAGE_TYPES[extname(path).toLowerCase()];
  if (!type) throw new CallsheetError("style", styleMessages.wrongKind(path, Object.keys(IMAGE_TYPES)));
  return `data:${type};base64,${(await readStylePart(path, grant, MAX_IMAGE_MEGABYTES)).toString("base64")}`;
}

export async function readFontAsDataUrl(path: string, grant: Grant): Promise<string> {
  const bytes = await readStylePart(path, grant, MAX_FONT_MEGABYTES);
  const format = FONT_FORMATS.get(bytes.toString("latin1", 0, 4));
  if (!format) throw new CallsheetError("style", styleMessages.wrongKind(path, [".woff2", ".woff", ".otf", ".ttf"]));
  return `data:font/${format};base64,${bytes.toString("base64")}`;
}

/**
 * Mutates `presentation` so that it no longer depends on `directory`. Backgrounds and logos are embedded. mulmocast
 * reads music and reference images only from files, so those are returned under content-hash names.
 */
export async function detachAssets(
  presentation: Presentation,
  directory: string,
  grant: Grant,
): Promise<Record<string, string>> {
  const branding = presentation.slideParams?.branding;
  for (const image of [presentation.imageParams?.backgroundImage, branding?.logo, branding?.backgroundImage]) {
    if (typeof image !== "object" || image?.source.kind !== "path") continue;
    image.source = { kind: "base64", data: await readImageAsDataUrl(resolve(directory, image.source.path), grant) };
  }

  const files: Record<string, string> = {};
  for (const source of collectPathSources(presentation)) {
    const extension = extname(source.path).toLowerCase();
    if (!MEDIA_EXTENSIONS.includes(extension))
      throw new CallsheetError("style", styleMessages.wrongKind(source.path, MEDIA_EXTENSIONS));
    const bytes = await readStylePart(resolve(directory, source.path), grant);
    source.path = buildAssetName(bytes, extension);
    files[source.path] = bytes.toString("base64");
  }
  return files;
}

/** An asset file name derived from the hash of `bytes`, so that scripts can share a directory. */
export function buildAssetName(bytes: Uint8Array, extension: string): string {
  return `asset-${createHash("sha256").update(bytes).digest("hex").slice(0, 12)}${extension}`;
}

/** Recursively collects the media sources of kind `path` in `value`. */
export function collectPathSources(value: unknown): { path: string }[] {
  if (typeof value !== "object" || value === null) return [];
  return isPathSource(value) ? [value] : Object.values(value).flatMap(collectPathSources);
}

function isPathSource(value: object): value is { path: string } {
  return "kind" in value && value.kind === "path" && "path" in value && typeof value.path === "string";
}
