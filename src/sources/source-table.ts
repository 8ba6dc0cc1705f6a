import { tableMessages } from "../messages/tables.ts";
import type { DecimalMark } from "../tables/cells.ts";
import { parseUnitDeclaration, RECENT_YEAR, splitHeading } from "../tables/header.ts";
import { parseMarkdownTable } from "../tables/markdown.ts";
import { hasAmbiguousPoint, isIdentifierHeading, isTimeLabel } from "../tables/series.ts";
import { buildTable, type Table } from "../tables/table.ts";
import type { Localized } from "../text/localized.ts";
import { toPlainText } from "../text/plain-text.ts";
import { truncateLine } from "../text/truncate.ts";
import type { Passage, Source } from "./source.ts";

/** A passage, with the id of its source where those of several sources share a list. */
type ListedPassage = Passage & { source?: string };

/** A whole table of a source, which may span several passages. The arrays are indexed like `table.rows`. */
export interface SourceTable<P extends ListedPassage = Passage> {
  table: Table;
  /** The Markdown of the header, and of each row, for citations. */
  headerLine: string;
  lines: string[];
  rowPassages: P[];
}

type TableSource = Pick<Source, "title" | "lang" | "passages" | "decimalMark">;

const MAX_NOTE_COUNT = 5;
const MAX_CAPTION_LENGTH = 160;
const DECIMAL_FRACTION = /(?<![\d.,])(?:0\.\d+|\d+\.\d\d?(?= ?%))|\p{Sc}\d+\.\d\d?(?!\d)/u;
/** Captures the first label and the first two integers of a table that has two columns and no header. */
const TWO_HEADERLESS_ROWS = /^\|  \|  \|\n.*\n\| ([^|]{1,60}) \| (\d+) \|\n[^\n]* \| (\d+) \|/;

const tableCache = new WeakMap<ListedPassage, SourceTable<ListedPassage>>();
const decimalMarkCache = new WeakMap<TableSource, { decimalMark?: DecimalMark }>();

const getHeaderLine = ({ text }: Passage): string => text.slice(0, text.indexOf("\n"));

function isSameSection(passage: ListedPassage, other: ListedPassage | undefined): other is ListedPassage {
  return other !== undefined && other.source === passage.source && other.headings.at(-1) === passage.headings.at(-1);
}

/** The decimal mark that the format states, or that the language or the prose of `source` uses. */
function inferDecimalMark(source: TableSource): DecimalMark | undefined {
  if (source.decimalMark) return source.decimalMark;
  const prose = source.passages.filter(({ kind }) => kind === "prose");
  // A language that was detected from cells alone is too weak a basis.
  if (prose.length > 0 && (0.5).toLocaleString(source.lang).includes(",")) return ",";
  return prose.some(({ text }) => DECIMAL_FRACTION.test(text)) ? "." : undefined;
}

/**
 * Gives the columns without a unit the one that `captions` declare. A unit at the end of a title, as in
 * "Sales ($M)", counts only where it cannot be meant for another column.
 */
function applyCaptionUnit({ columns }: Table, captions: string[], title: string): void {
  const measures = columns
    .filter((column) => column.type === "number")
    .filter(({ heading }) => !isIdentifierHeading(heading));
  const isOneQuantity = measures.length === 1 || measures.every(({ heading }) => isTimeLabel(heading));
  const unit =
    captions.map(parseUnitDeclaration).find(Boolean) ??
    (isOneQuantity ? [captions[0] ?? "", title].map((text) => splitHeading(text).unit).find(Boolean) : null);
  for (const column of measures) {
    const hasOwnUnit = /[%％率数比(（]/.test(column.heading) || column.quantities.some((quantity) => quantity?.affix);
    if (unit && !hasOwnUnit) column.headingUnit ??= unit;
  }
}

/** The typed table that `passages[index]` is a part of. It is built once, for all its passages. */
export function readSourceTable<P extends ListedPassage>(
  passages: P[],
  index: number,
  source: TableSource,
): SourceTable<P> {
  const passage = passages[index];
  if (passage?.kind !== "table") throw new RangeError(`passages[${index}] is not a table`);
  // An entry is only ever built from the list that holds its key.
  const cached = tableCache.get(passage) as SourceTable<P> | undefined;
  if (cached) return cached;

  const headerLine = getHeaderLine(passage);
  const isPart = (other: P | undefined): boolean =>
    isSameSection(passage, other) && other.kind === "table" && getHeaderLine(other) === headerLine;
  let [start, end] = [index, index + 1];
  while (isPart(passages[start - 1])) start--;
  while (isPart(passages[end])) end++;
  const parts = passages.slice(start, end);
  const linesByPart = parts.map(({ text }) => text.split("\n").slice(2));
  const rows = parts.flatMap(({ text }) => parseMarkdownTable(text).rows.map((row) => row.map(toPlainText)));

  const conventions = decimalMarkCache.get(source) ?? { decimalMark: inferDecimalMark(source) };
  decimalMarkCache.set(source, conventions);
  const table = buildTable(parseMarkdownTable(headerLine).header.map(toPlainText), rows, conventions, [source.title]);
  // A caption between two tables belongs to the second.
  const neighbors = [passages[start - 1], passages[end + 1]?.kind === "table" ? undefined : passages[end]];
  const captions = neighbors.map((other) =>
    isSameSection(passage, other) && other.kind === "prose" && other.text.length <= MAX_CAPTION_LENGTH
      ? toPlainText(other.text)
      : "",
  );
  applyCaptionUnit(table, captions, passage.headings.at(-1) ?? source.title);

  const rowPassages = parts.flatMap((part, partIndex) => linesByPart[partIndex]?.map(() => part) ?? []);
  const sourceTable = { table, headerLine, lines: linesByPart.flat(), rowPassages };
  for (const part of parts) tableCache.set(part, sourceTable);
  return sourceTable;
}

/** A note for each column of `source` whose decimal mark is ambiguous, and each first record that may be a header. */
export function collectTableNotes(source: TableSource): Localized[] {
  // Uses copies, so that the typed tables of a source that is only extracted are not cached.
  const passages = source.passages.map((passage) => ({ ...passage }));
  const tables = passages.flatMap(({ kind, text }, index) =>
    kind === "table" && source.decimalMark === undefined && /(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?![\d.,])/.test(text)
      ? readSourceTable(passages, index, source).table
      : [],
  );
  const markNotes = [...new Set(tables)]
    .flatMap(({ columns }) => columns.filter(hasAmbiguousPoint).flatMap(({ ambiguity }) => ambiguity ?? []))
    .map(({ column, example }) => tableMessages.ambiguousDecimalMark(truncateLine(column, 60), example));
  const headerNotes = passages.flatMap(({ text }, index) => {
    const [, label = "", year = "", below = ""] = TWO_HEADERLESS_ROWS.exec(text) ?? [];
    const isAmbiguous = passages[index - 1]?.kind !== "table" && RECENT_YEAR.test(year) && !RECENT_YEAR.test(below);
    return isAmbiguous ? tableMessages.ambiguousHeader(label, year) : [];
  });
  return [...markNotes, ...headerNotes].slice(0, MAX_NOTE_COUNT);
}
