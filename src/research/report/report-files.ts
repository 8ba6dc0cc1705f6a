import { readFile, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Grant, resolveGrantedPath } from "../../access/grant.ts";
import { CallsheetError } from "../../messages/callsheet-error.ts";
import { reportMessages as messages } from "../../messages/report.ts";
import { recoverFileSet } from "../../output/file-set.ts";
import type { Source } from "../../sources/source.ts";
import type { DocumentRepository } from "../../store/documents.ts";
import { toSingleLine } from "../../verification/sentences.ts";
import { type ResearchFindings, researchFindingsSchema, type SourceMetadata } from "../findings/schema.ts";

const MAX_ERROR_CHARACTERS = 200;
const MAX_MEGABYTES = 20;
/** The files of a research report. The README is last: its rename commits a change to them. */
export const REPORT_FILES = [
  "findings.json",
  "sources.md",
  "open_questions.md",
  "inquiry.md",
  "executive_summary.md",
  "README.md",
] as const;

const editedFindingsSchema = researchFindingsSchema.superRefine(({ question, lang, sources, findings }, context) => {
  const addIssue = (message: string, ...path: (string | number)[]): void =>
    context.addIssue({ code: "custom", message, path });
  if (!question.trim()) addIssue("empty", "question");
  if (!/^[a-z]{2,3}(?:-[a-z\d]{2,8})*$/i.test(lang)) addIssue("not a language code", "lang");
  if (findings.length === 0) addIssue("empty", "findings");
  for (const [name, items] of Object.entries({ sources, findings })) {
    const seen = new Set<string>();
    for (const [index, { id }] of items.entries())
      if (seen.size === seen.add(id).size) addIssue("used twice", name, index, "id");
  }
  const sourceIds = new Set(sources.map(({ id }) => id));
  for (const [index, finding] of findings.entries())
    for (const { source } of [finding, ...finding.alsoIn])
      if (!sourceIds.has(source)) addIssue(`no source has the id "${source}"`, "findings", index);
});

/** Parses a possibly edited `findings.json`. Ids of deleted findings are removed from conflicts and entities. */
export function parseFindings(text: string, name: string): ResearchFindings {
  const createParseError = (detail: string): CallsheetError =>
    new CallsheetError("source", messages.brokenFindings(name, toSingleLine(detail.slice(0, MAX_ERROR_CHARACTERS))));
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw createParseError(error instanceof Error ? error.message : "");
  }
  const { data, error } = editedFindingsSchema.safeParse(json);
  if (error)
    throw createParseError([error.issues[0]?.path.join("."), error.issues[0]?.message].filter(Boolean).join(": "));

  const ids = new Set(data.findings.map(({ id }) => id));
  const filterByFindingCount = <Item extends { findings: string[] }>(minCount: number, items: Item[]): Item[] =>
    items
      .map((item) => ({ ...item, findings: item.findings.filter((id) => ids.has(id)) }))
      .filter(({ findings }) => findings.length >= minCount);
  return {
    ...data,
    entities: filterByFindingCount(1, data.entities),
    conflicts: filterByFindingCount(2, data.conflicts),
  };
}

export type ReportFiles = Record<(typeof REPORT_FILES)[number], string>;

export function getReportPaths(directory: string): string[] {
  return REPORT_FILES.map((name) => join(directory, name));
}

/** One file of a report, within the grant. */
export async function readReportFile(
  file: string,
  grant: Grant,
): Promise<{ path: string; bytes: Buffer; text: string }> {
  const path = await resolveGrantedPath(file, grant);
  await recoverFileSet(getReportPaths(dirname(path)));
  const stats = await stat(path).catch(() => null);
  if (stats && stats.size > MAX_MEGABYTES * 1e6)
    throw new CallsheetError("source", messages.tooLarge(file, MAX_MEGABYTES));
  const bytes = stats?.isFile() ? await readFile(path).catch(() => null) : null;
  if (!bytes) throw new CallsheetError("source", messages.unreadable(file));
  return { path, bytes, text: new TextDecoder().decode(bytes) };
}

export interface SourceLookupOptions {
  documents: DocumentRepository;
  /** User-supplied replacements for the sources that are not in the store. */
  against?: Source[];
  /** Whether to fetch a missing source from its URL, if that is public. Default: false. */
  fetches?: boolean;
  signal?: AbortSignal;
}

/** Looks up a source in the store, then in `against` (where several may match), then on the web. */
export async function findSource(
  { title, origin, url, document }: Pick<SourceMetadata, "title" | "origin" | "url" | "document">,
  { documents, against = [], fetches = false, signal }: SourceLookupOptions,
): Promise<Source[]> {
  const stored = await documents.get<Source | null>(document).catch(catchMissingSource);
  // An edited file may pair one page's URL with another's text, or reference a document that is not a source.
  if (stored?.passages && stored.url === url) return [stored];

  const sameOrigin = against.filter((provided) => (url ? provided.url === url : provided.origin === origin));
  const provided = sameOrigin.length > 0 ? sameOrigin : against.filter((each) => each.title === title);
  if (provided.length > 0 || !fetches || !url || !/^https?:\/\//i.test(url)) return provided;

  const { readSource } = await import("../../sources/read-source.ts");
  // The URL comes from a file, not the user: a directory grant allows only public hosts.
  const fetched = await readSource(url, { grant: { folder: "." }, signal }).catch(catchMissingSource);
  return fetched ? [fetched] : [];
}

function catchMissingSource(error: unknown): null {
  if (error instanceof CallsheetError) return null;
  throw error;
}
