import { type Stats, statSync } from "node:fs";
import { basename, dirname, resolve, sep } from "node:path";
import type { Grant } from "../../access/grant.ts";
import { CallsheetError } from "../../messages/callsheet-error.ts";
import { corpusMessages as messages } from "../../messages/retrieval.ts";
import { sourceMessages } from "../../messages/sources.ts";
import { MAX_TEXT_MEGABYTES } from "../../sources/format.ts";
import { listDocuments } from "../../sources/list-documents.ts";
import { isUrl, resolveReferencePath } from "../../sources/load-document.ts";
import { readSource } from "../../sources/read-source.ts";
import type { Source } from "../../sources/source.ts";
import { computeHash } from "../../store/documents.ts";
import type { SourceCacheEntry } from "../../store/source-cache.ts";
import type { Store } from "../../store/store.ts";
import type { TaskSource } from "../../tasks/task-source.ts";
import { sumValues } from "../../text/counts.ts";
import type { Localized } from "../../text/localized.ts";
import type { FetchedSource, Searcher } from "../searcher.ts";
import { buildDocumentIndex, type CorpusEntry, createCorpusSearcher } from "./document-index.ts";

const MAX_DOCUMENTS = 50_000;
const MAX_ENTRIES = 500_000;
const TEXT_FILE_PATTERN = /\.(?:md|markdown|mdx|txt|text|csv|tsv)$/i;
const MAX_MILLION_CHARACTERS = 300;
const IDLE_TIMEOUT_MS = 120_000;
/** Increment it when reading or indexing changes, to invalidate cached files. */
const READER_VERSION = 4;
/** Files are stored in batches, since the store's cost is mostly per statement. A crash loses one batch at most. */
const BATCH_LIMITS = { files: 200, characters: 4_000_000 };
const PROGRESS_INTERVAL_MS = 2000;

/** Failures are cached too, so that a scanned book is not retried in every round. */
type CachedFile = SourceCacheEntry<{ digest: string; readOn: string; notes?: Localized[] } | { failure: Localized }>;

interface CorpusReadOptions {
  store: Store;
  task: string;
  grant: Grant;
  signal?: AbortSignal;
  /** The encoding of text files that are not valid UTF-8. */
  encoding?: string;
  /** Receives progress messages during a long read. */
  reportProgress?: (message: Localized) => Promise<void>;
}

export function getCurrentDate(): string {
  return new Date().toISOString().slice(0, 10);
}

/**
 * Yields the current version of each file from `cache` (the task's cache, which this updates), else from the store,
 * else from disk. `paths` must be within the grant.
 */
async function* readFiles(
  paths: string[],
  cache: Map<string, CachedFile>,
  reader: CorpusReadOptions,
): AsyncIterable<CachedFile> {
  const { store, task, signal, encoding = "", reportProgress } = reader;
  const uncachedPaths = paths.filter((path) => !cache.has(path));
  for (const [path, cached] of await store.sourceCache.get<CachedFile["details"]>(task, uncachedPaths))
    cache.set(path, cached);

  const batch: (CachedFile & { key: string; body: string })[] = [];
  let lastProgressTime = performance.now();
  async function flushBatch(): Promise<void> {
    const entries = batch.splice(0);
    await store.sourceCache.add(task, entries);
    for (const { key, stamp, document, details } of entries) cache.set(key, { stamp, document, details });
  }
  try {
    for (const [done, path] of paths.entries()) {
      signal?.throwIfAborted();
      const [stamp, cached] = [computeFileStamp(path), cache.get(path)];
      if (cached && [stamp, `${stamp},${encoding}`].includes(cached.stamp)) {
        yield cached;
        continue;
      }
      if (performance.now() - lastProgressTime >= PROGRESS_INTERVAL_MS) {
        lastProgressTime = performance.now();
        await reportProgress?.(messages.reading(done, paths.length));
      }
      const { value, ...read } = await readFile(path, stamp, reader);
      const body = JSON.stringify(value);
      const file = { ...read, document: computeHash(body) };
      batch.push({ ...file, key: path, body });
      const characters = batch.reduce((sum, each) => sum + each.body.length, 0);
      if (batch.length >= BATCH_LIMITS.files || characters >= BATCH_LIMITS.characters) await flushBatch();
      yield file;
    }
  } finally {
    await flushBatch();
  }
}

/** Undefined on an error, which reading the file reports. For thousands of files, `statSync` takes a tenth of the time. */
function tryStat(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** `ctimeMs` detects permission changes, and edits that restored `mtimeMs`. */
function computeFileStamp(path: string): string {
  const { size, mtimeMs, ctimeMs } = tryStat(path) ?? {};
  return [READER_VERSION, size, mtimeMs, ctimeMs].join();
}

/**
 * Reads a file as UTF-8, then in `reader.encoding`, which would corrupt the UTF-8 files in a directory of mixed
 * encodings. A result that depends on the encoding has it in its stamp.
 */
async function readFile(
  path: string,
  stamp: string,
  { grant, signal, encoding = "" }: CorpusReadOptions,
): Promise<Omit<CachedFile, "document"> & { value: Source | Localized }> {
  let resultStamp = stamp;
  try {
    const source = await readSource(path, { grant, signal }).catch((error: unknown) => {
      resultStamp = `${stamp},${encoding}`;
      if (!encoding || !(error instanceof CallsheetError)) throw error;
      return readSource(path, { grant, signal, encoding });
    });
    const value = { ...source, base: null, pictures: {} };
    const details = { digest: buildDocumentIndex(value), readOn: getCurrentDate(), notes: value.notes };
    return { stamp: resultStamp, value, details };
  } catch (error) {
    signal?.throwIfAborted();
    if (!(error instanceof CallsheetError) || (encoding && error.code === "usage")) throw error;
    // A system error, such as an unmounted drive, may clear while the file is unchanged.
    const isTransient = error.cause instanceof Error && "syscall" in error.cause;
    return {
      stamp: isTransient ? "" : resultStamp,
      value: error.localizedMessage,
      details: { failure: error.localizedMessage },
    };
  }
}

interface CorpusFiles {
  isDirectory: boolean;
  /** Absolute, and within the grant. */
  paths: string[];
  skipped: Localized[];
  /** Rewrites the paths in a message relative to the reference's parent directory, for use in a report. */
  relativize: (message: Localized) => Localized;
}

/** The file that `reference` names, or the documents in that directory, excluding Callsheet's own reports. */
export async function listCorpusFiles(reference: string, grant: Grant): Promise<CorpusFiles> {
  const path = await resolveReferencePath(reference, grant);
  const parentPrefix = resolve(path, "..") + sep;
  const relativize: CorpusFiles["relativize"] = ({ en, ja }) => ({
    en: en.replaceAll(parentPrefix, ""),
    ja: ja.replaceAll(parentPrefix, ""),
  });
  if (!tryStat(path)?.isDirectory()) return { isDirectory: false, paths: [path], skipped: [], relativize };
  const bounds = { maxDocuments: MAX_DOCUMENTS, maxEntries: MAX_ENTRIES, isExcluded: isReportDirectory };
  return { isDirectory: true, relativize, ...(await listDocuments(path, { grant }, bounds)) };
}

/** The total size of the plain-text files, excluding those that will be skipped as too large. */
function countTextBytes(listings: CorpusFiles[]): number {
  const textPaths = new Set(listings.flatMap(({ paths }) => paths.filter((path) => TEXT_FILE_PATTERN.test(path))));
  const sizes = Array.from(textPaths, (path) => tryStat(path)?.size ?? 0);
  return sumValues(sizes.filter((size) => size <= MAX_TEXT_MEGABYTES * 1e6));
}

function isReportDirectory(directory: string, names: Set<string>): boolean {
  return (
    names.has("findings.json") && (names.has("executive_summary.md") || basename(dirname(directory)) === "RESEARCH")
  );
}

/** The latest task's loaded documents, so that its next phase or round only checks for changes. */
interface CorpusCache {
  task: string;
  files: Map<string, CachedFile>;
  /** The indexes of web pages and pasted text, by document id. */
  indexes: Map<string, string>;
  timer: NodeJS.Timeout;
}
const corpusCaches = new WeakMap<Store, CorpusCache>();

/**
 * Creates a searcher over `references` (files, directories and URLs) and `sources`; null when there are none.
 * An unreadable reference throws. An unreadable file in a directory is skipped, with a message that has no local path;
 * `skipped` also has the notes of files that were read only in part.
 */
export async function openLocalCorpus(
  { references, sources }: { references: string[]; sources: TaskSource[] },
  reader: CorpusReadOptions & { readUrl: (url: string) => Promise<FetchedSource> },
  maxMillionCharacters = MAX_MILLION_CHARACTERS,
): Promise<{ searcher: Searcher | null; skipped: Localized[] }> {
  const { store, task, grant } = reader;
  const { files, indexes } = getCorpusCache(store, task);
  const entries = new Map<string, CorpusEntry>();
  const skipped: Localized[] = [];
  let characters = 0;
  const createSizeError = (): CallsheetError =>
    new CallsheetError("source", messages.tooMuchText(maxMillionCharacters));

  function addEntry(entry: CorpusEntry): void {
    if (!entries.has(entry.document)) characters += entry.digest.length;
    if (characters > maxMillionCharacters * 1e6) throw createSizeError();
    entries.set(entry.document, entry);
  }

  async function addStoredDocument(entry: Omit<CorpusEntry, "digest">): Promise<void> {
    const digest = indexes.get(entry.document) ?? buildDocumentIndex(await store.documents.get<Source>(entry.document));
    indexes.set(entry.document, digest);
    addEntry({ ...entry, digest });
  }

  async function addFiles(
    reference: string,
    { isDirectory, paths, relativize, skipped: failures }: CorpusFiles,
  ): Promise<void> {
    let isEmpty = true;
    for await (const { document, details } of readFiles(paths, files, reader)) {
      if ("digest" in details) {
        const { notes = [], ...entry } = details;
        addEntry({ document, links: [], ...entry });
        skipped.push(...notes);
        isEmpty = false;
      } else if (isDirectory) failures.push(details.failure);
      else throw new CallsheetError("source", details.failure);
    }
    const [none, [reason]] = [sourceMessages.emptyDirectory(reference), failures];
    if (isEmpty)
      throw new CallsheetError("source", reason ? { en: `${none.en} ${reason.en}`, ja: none.ja + reason.ja } : none);
    for (const failure of failures) skipped.push(relativize(failure));
  }

  const filesByReference = new Map<string, CorpusFiles>();
  for (const reference of references.filter((each) => !isUrl(each)))
    filesByReference.set(reference, await listCorpusFiles(reference, grant));
  // Checking file sizes first rejects an oversized corpus without minutes of reading.
  if (countTextBytes([...filesByReference.values()]) > maxMillionCharacters * 1e6) throw createSizeError();

  for (const { document } of sources) await addStoredDocument({ document, readOn: getCurrentDate(), links: [] });
  for (const [reference, listing] of filesByReference) await addFiles(reference, listing);
  const pages = await Promise.all(references.filter(isUrl).map((url) => reader.readUrl(url)));
  for (const { document, readOn, links } of pages) await addStoredDocument({ document, readOn, links });
  return { searcher: entries.size > 0 ? createCorpusSearcher([...entries.values()], store.documents) : null, skipped };
}

function getCorpusCache(store: Store, task: string): CorpusCache {
  const last = corpusCaches.get(store);
  clearTimeout(last?.timer);
  const timer = setTimeout(() => corpusCaches.delete(store), IDLE_TIMEOUT_MS).unref();
  const loaded = last?.task === task ? { ...last, timer } : { task, files: new Map(), indexes: new Map(), timer };
  corpusCaches.set(store, loaded);
  return loaded;
}
