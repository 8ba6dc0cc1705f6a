import { readFile, stat } from "node:fs/promises";
import { extname, join, relative, resolve, sep } from "node:path";
import type { Make } from "../../../contracts/script.ts";
import { normalizeFileName } from "../../../src/access/file-names.ts";
import { resolveGrantedPath } from "../../../src/access/grant.ts";
import { CallsheetError } from "../../../src/messages/callsheet-error.ts";
import { batchMessages as messages } from "../../../src/messages/cli.ts";
import { loadPronunciations } from "../../../src/mulmo/load-pronunciations.ts";
import { loadStyle } from "../../../src/mulmo/style.ts";
import { assertWritable, isDirectory, pathExists, wrapFileErrors } from "../../../src/output/paths.ts";
import { listDocuments } from "../../../src/sources/list-documents.ts";
import { computeHash } from "../../../src/store/documents.ts";
import type { Store } from "../../../src/store/store.ts";
import type { Localized } from "../../../src/text/localized.ts";

const MAX_DOCUMENTS = 50_000;
const MAX_ENTRIES = 500_000;
/** Matches the `render` outputs whose format could be read as a source document. */
const RENDERED_FILE_PATTERN = /\.(?:pdf|html|pptx|chapters\.txt)$/i;
const MAX_RENDERED_BYTES = 200e6;

/** Options shared by all documents of one batch. Paths are absolute, so that workers can resolve them. */
export interface Batch {
  inputDirectory: string;
  outputDirectory: string;
  make: Make;
  /** Paths of the style and pronunciation files in the options. */
  files: string[];
  /** Hash of every option that affects a script's content. */
  fingerprint: string;
}

/** Resolves and validates the options, and throws on an error that would fail every document. */
export async function prepareBatch(directory: string, { output = ".", ...options }: Make): Promise<Batch> {
  const [inputDirectory, outputDirectory] = [await resolveRealPath(directory), await resolveRealPath(output)];
  if (!(await isDirectory(inputDirectory))) throw new CallsheetError("source", messages.notADirectory(directory));
  if ((await pathExists(outputDirectory)) ? !(await isDirectory(outputDirectory)) : /\.json$/i.test(output))
    throw new CallsheetError("usage", messages.outputIsFile(output));
  await wrapFileErrors(output, () => assertWritable(outputDirectory));

  const style = options.style?.match(/[./\\]/) && (await resolveRealPath(options.style));
  const readings = options.readings && (await resolveRealPath(options.readings));
  const { force: _force, maxTokens: _maxTokens, ...contentOptions } = options;
  const loadedFiles = {
    ...(style && { style: await loadStyle(style, { grant: "anywhere" }) }),
    ...(readings && { readings: await loadPronunciations(readings, "anywhere") }),
  };
  return {
    inputDirectory,
    outputDirectory,
    make: { ...options, ...(style && { style }), ...(readings && { readings }) },
    files: [style, readings].flatMap((file) => file || []),
    fingerprint: computeHash(JSON.stringify({ ...contentOptions, ...loadedFiles })),
  };
}

/** Resolves symbolic links in `path`, as a worker does. The path need not exist. */
async function resolveRealPath(path: string): Promise<string> {
  const directory = resolve(await resolveGrantedPath(path, "anywhere"));
  return resolveGrantedPath(directory, { folder: directory });
}

/** The inputs last requested for a script. It is saved before the run starts; `thread` records the progress. */
interface BatchManifestEntry {
  document: string;
  /** Hash of the document's content and the options. */
  fingerprint: string;
  thread: string;
}

const getManifestKey = (script: string): string => `each ${computeHash(script)}`;

export async function loadManifestEntry({ keyValues }: Store, script: string): Promise<BatchManifestEntry | undefined> {
  const stored = await keyValues.get(getManifestKey(script));
  return stored === undefined ? undefined : JSON.parse(stored);
}

export function saveManifestEntry({ keyValues }: Store, script: string, entry: BatchManifestEntry): Promise<void> {
  return keyValues.set(getManifestKey(script), JSON.stringify(entry));
}

export interface BatchItem {
  document: string;
  script: string;
}

/** Lists the documents in `batch.inputDirectory`, each with a unique script path at the same relative path under `batch.outputDirectory`. */
export async function listBatchItems(
  store: Store,
  batch: Batch,
): Promise<{ items: BatchItem[]; skipped: Localized[] }> {
  const { inputDirectory, outputDirectory, files } = batch;
  const isExcluded = (relativePath: string): boolean => join(inputDirectory, relativePath) === store.database.home;
  const limits = { maxDocuments: MAX_DOCUMENTS, maxEntries: MAX_ENTRIES, isExcluded };
  const { paths, skipped } = await listDocuments(inputDirectory, { grant: "anywhere" }, limits);
  const documents: string[] = [];
  for (const path of paths) if (!files.includes(path) && !(await isRenderedFile(store, path))) documents.push(path);

  const stemCounts = new Map<string, number>();
  for (const stem of documents.map((path) => normalizePath(removeExtension(path))))
    stemCounts.set(stem, (stemCounts.get(stem) ?? 0) + 1);
  const assignedPaths = new Set<string>();
  const findOwnerDocument = async (script: string): Promise<string | undefined> =>
    (await loadManifestEntry(store, script))?.document;

  /** The path is stable when other documents are added or removed, and never collides with another document's. */
  async function assignScriptPath(document: string): Promise<string> {
    const mirroredPath = join(outputDirectory, relative(inputDirectory, document));
    const [shortName, longName] = [`${removeExtension(mirroredPath)}.json`, `${mirroredPath}.json`];
    for (const script of [shortName, longName]) if ((await findOwnerDocument(script)) === document) return script;
    const isUnambiguous =
      stemCounts.get(normalizePath(removeExtension(document))) === 1 && !/\.citations\.json$/i.test(shortName);
    for (let count = isUnambiguous ? 0 : 1; ; count++) {
      const script = [shortName, longName][count] ?? `${mirroredPath}-${count}.json`;
      if (assignedPaths.has(normalizePath(script))) continue;
      const owner = await findOwnerDocument(script);
      if (owner === undefined || owner === document || !(await pathExists(owner))) return script;
    }
  }

  const items: BatchItem[] = [];
  for (const document of documents) {
    const script = await assignScriptPath(document);
    assignedPaths.add(normalizePath(script));
    items.push({ document, script });
  }
  return { items, skipped };
}

function removeExtension(path: string): string {
  return path.slice(0, path.length - extname(path).length);
}

function normalizePath(path: string): string {
  return path.split(sep).map(normalizeFileName).join(sep);
}

async function isRenderedFile({ files }: Store, path: string): Promise<boolean> {
  if (!RENDERED_FILE_PATTERN.test(path)) return false;
  const stats = await stat(path).catch(() => null);
  const content = stats?.isFile() && stats.size <= MAX_RENDERED_BYTES && (await readFile(path).catch(() => null));
  return Boolean(content && (await files.findAuthor(path, content)) !== undefined);
}
