import { readSourceTable, type SourceTable } from "../sources/source-table.ts";
import { formatMarkdownTable } from "../tables/markdown.ts";
import { buildSeries, hasAmbiguousPoint, type Series } from "../tables/series.ts";
import { formatCell, isRecordRole } from "../tables/table.ts";
import { findPassageIndex, type NumberedPassage, type ScriptSpec } from "./script-spec.ts";

/** A table with at most this many records is read row by row. */
export const MAX_UNSUMMARIZED_ROWS = 4;
/** The most rows on one slide, and so in one beat's narration. */
export const MAX_TABLE_ROWS = 7;

/** A whole table of the sources of a `ScriptSpec`. */
export interface SpecTable extends SourceTable<NumberedPassage> {
  series: Series | null;
  recordCount: number;
  /** The indexes of each passage's rows, in time order for a time series. */
  rowsByPassage: Map<NumberedPassage, number[]>;
}

const specTableCache = new WeakMap<SourceTable, SpecTable>();

/** The table that `passage` is a part of. */
export function readSpecTable(passage: NumberedPassage, { passages, sources }: ScriptSpec): SpecTable {
  const source = sources.find(({ id }) => id === passage.source) ?? { title: "", lang: "en", passages: [] };
  const index = findPassageIndex(passage, passages);
  const sourceTable = index < 0 ? readSourceTable([passage], 0, source) : readSourceTable(passages, index, source);
  const cached = specTableCache.get(sourceTable);
  if (cached) return cached;

  const { table, rowPassages } = sourceTable;
  const series = buildSeries(table);
  const rowsByPassage = new Map<NumberedPassage, number[]>(rowPassages.map((part) => [part, []]));
  for (const rowIndex of new Set([...(series?.isTimeSeries ? series.rowIndexes : []), ...table.rows.keys()]))
    rowsByPassage.get(rowPassages[rowIndex] ?? passage)?.push(rowIndex);
  const specTable = { ...sourceTable, series, recordCount: table.roles.filter(isRecordRole).length, rowsByPassage };
  specTableCache.set(sourceTable, specTable);
  return specTable;
}

/**
 * A table passage as a model sees it: numbers in one notation with their units, time running forward, totals marked,
 * and a line for each comparison that the rows do not support.
 */
export function formatTableForPrompt(passage: NumberedPassage, spec: ScriptSpec): string {
  const { table, recordCount, rowsByPassage } = readSpecTable(passage, spec);
  const { columns, roles } = table;
  const header = columns.map((column) => (column.type === "number" ? column.name : column.heading));
  const rowIndexes = (rowsByPassage.get(passage) ?? [...rowsByPassage.values()].flat()).filter(
    (index) => roles[index] !== "header",
  );
  const rows = rowIndexes.map((rowIndex) => columns.map((_, columnIndex) => formatCell(table, rowIndex, columnIndex)));
  const totalLabels = rows.flatMap(([label], index) =>
    roles[rowIndexes[index] ?? -1] === "total" ? `"${label}"` : [],
  );
  const hints = [
    !header.some(Boolean) && "The table has no header: every row is data.",
    totalLabels.length > 0 &&
      `These rows aggregate other rows, so never rank or chart them as items: ${[...new Set(totalLabels)].join(", ")}.`,
    rowsByPassage.size > 1 && `This is part of a table of ${recordCount} rows, so call no value its highest or lowest.`,
    ...columns
      .filter(hasAmbiguousPoint)
      .map(({ heading }) => `In "${heading}" the point may be a thousands separator, so do not compare its numbers.`),
  ];
  return [...hints.filter(Boolean), formatMarkdownTable([header, ...rows], "yes")].join("\n");
}
