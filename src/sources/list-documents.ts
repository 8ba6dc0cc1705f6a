import { readdir, realpath } from "node:fs/promises";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { isSensitivePath } from "../access/file-names.ts";
import { resolveGrantedPath } from "../access/grant.ts";
import { CallsheetError } from "../messages/callsheet-error.ts";
import { accessMessages, sourceMessages } from "../messages/sources.ts";
import type { Localized } from "../text/localized.ts";
import { findFormatByExtension, type ReadOptions } from "./formats.ts";
import { resolveReferencePath } from "./load-document.ts";

/** `~$` is the prefix of Office lock files. */
const IGNORED = /^(?:\.|~\$|node_modules$|__MACOSX$)|\.citations\.json$/;

interface ListingLimits {
  maxDocuments?: number;
  /** Counts files and directories of any kind. */
  maxEntries?: number;
  /** Whether to skip a subdirectory, given its relative path and the names of its entries. */
  isExcluded?: (relativePath: string, names: Set<string>) => boolean;
}

/** Lists the document paths under a directory in natural order, with the reason for each skipped file. */
export async function listDocuments(
  reference: string,
  { grant, formats }: ReadOptions,
  { maxDocuments = 500, maxEntries = 20_000, isExcluded }: ListingLimits = {},
): Promise<{ paths: string[]; skipped: Localized[] }> {
  const directory = await resolveReferencePath(reference, grant);
  const realDirectory = await realpath(directory).catch(() => directory);
  const displayPath = /^file:\/\//i.test(reference) ? fileURLToPath(reference) : reference;
  const collator = new Intl.Collator("en", { numeric: true });
  const paths: string[] = [];
  const skipped: Localized[] = [];
  const seen = new Set<string>();
  let visitedCount = 0;

  async function visitDirectory(relativePath: string): Promise<void> {
    const entries = await readdir(join(directory, relativePath), { withFileTypes: true }).catch(({ code }) => {
      skipped.push(sourceMessages.openFailed(join(displayPath, relativePath), String(code)));
      return [];
    });
    const names = new Set(entries.map(({ name }) => name));
    if (relativePath !== "" && isExcluded?.(relativePath, names)) return;
    for (const entry of entries.toSorted((a, b) => collator.compare(a.name, b.name))) {
      const isOutput = /\.json$/i.test(entry.name) && names.has(`${entry.name.slice(0, -5)}.citations.json`);
      const path = join(relativePath, entry.name);
      if (IGNORED.test(entry.name) || isOutput) continue;
      // A symlink to a directory is not followed: its target is either outside the tree or visited anyway.
      if (entry.isDirectory()) await visitDirectory(path);
      else if (findFormatByExtension(entry.name, formats)) await addDocument(path, entry.isSymbolicLink());
      if (++visitedCount > maxEntries || paths.length > maxDocuments)
        throw new CallsheetError("source", sourceMessages.tooManyFiles(reference, maxDocuments, maxEntries));
    }
  }

  async function addDocument(path: string, isLink: boolean): Promise<void> {
    // No ancestor directory is a symlink, so only a symlink or a secret file name requires a file system check.
    const isUnrestricted = !isLink && !path.split(sep).some(isSensitivePath);
    const target = isUnrestricted
      ? join(realDirectory, path)
      : await resolveGrantedPath(join(directory, path), { folder: directory }).catch(() => null);
    const name = join(displayPath, path);
    if (target === null) skipped.push(isLink ? sourceMessages.linkOutside(name) : accessMessages.secret(name));
    else if (!seen.has(target)) {
      seen.add(target);
      paths.push(name);
    }
  }

  await visitDirectory("");
  return { paths, skipped };
}
