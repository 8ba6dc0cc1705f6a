import { classifyCell, DECIMAL_MARKS, isMissingValue, normalizeCell, parseNumber } from "./cells.ts";
import { type Column, type Conventions, inferColumns } from "./columns.ts";
import { mergeHeaderRows } from "./header.ts";

const TOTAL_WORD =
  "(?:grand |sub[- ]?)?totals?|sum|summe|(?:ins)?gesamt(?:summe)?|totale|totaal|[合小総] ?計|総合計|総 ?数|総額|計";
const AVERAGE_WORD = "averages?|avg\\.?|mean|median|平均値?|中央値";
/** A label that says only that its row or column aggregates the others. */
export const AGGREGATE_LABEL = new RegExp(`^(?:${TOTAL_WORD}|${AVERAGE_WORD}) ?:?$`, "i");
const TOTAL_LABEL = new RegExp(`^(?:${TOTAL_WORD}) ?:?$`, "i");
const QUALIFIED_TOTAL_LABEL = new RegExp(`^(?:${TOTAL_WORD})[ :(,]| (?:${TOTAL_WORD}):?$|(?:[合小総]計|集計)$`, "i");
/** Names the whole that the other rows are parts of. "All Saints" does not. */
const COLLECTIVE_LABEL = /^(?:[Aa]ll(?: \p{Ll}.*)?|[Oo]verall|World|[Cc]ombined|全[国体社店]|世界全?体?)$/u;
/** A total of unrounded values differs a little from the sum of the displayed ones. */
const RELATIVE_TOLERANCE = 0.011;
const MIN_UNLABELED_ADDENDS = 4;

const REMARK =
  /^(?:[#*※]|```|注|出典|資料|(?:source|notes?|generated|exported|printed|end of|page \d)\b|\(?\d+ (?:rows|records)\b)|: /i;

/** "uncertain" has the label of a total but not its value: a company may be called Total. */
type TotalRole = "record" | "total" | "uncertain";

function findLabel(row: string[], pattern: RegExp): string | undefined {
  return row.find((cell) => cell.length <= 60 && pattern.test(cell));
}

/** The indexes in `labels` of the rows whose value in some column is the sum of an adjacent group or of all records. */
function findSummingRows(rows: string[][], labels: Map<number, string>): Set<number> {
  const indexes = [...labels.keys()].sort((a, b) => a - b);
  const summingRows = new Set<number>();
  for (const columnIndex of rows[0]?.keys() ?? []) {
    for (const mark of DECIMAL_MARKS) {
      if (summingRows.size === labels.size) return summingRows;
      const values = rows.map((row) => parseNumber(row[columnIndex] ?? "", mark)?.value ?? 0);
      const prefixSums = [0];
      for (const [index, value] of values.entries())
        prefixSums.push((prefixSums[index] ?? 0) + (labels.has(index) ? 0 : value));
      for (const [position, index] of indexes.entries()) {
        const value = values[index] ?? 0;
        const isSum = (start: number, end: number): boolean =>
          Math.abs((prefixSums[end] ?? 0) - (prefixSums[start] ?? 0) - value) < Math.abs(value) * RELATIVE_TOLERANCE &&
          // A row that equals its one neighbour proves nothing, unless it has a blank cell.
          (end - start > 2 || Boolean(rows[index]?.includes("")));
        const [previous, next] = [indexes[position - 1] ?? -1, indexes[position + 1] ?? rows.length];
        if (isSum(previous, index) || isSum(index, next) || isSum(-1, rows.length)) summingRows.add(index);
      }
    }
  }
  return summingRows;
}

/**
 * Whether row `rowIndex` is a total under a name of its own, such as a country above its states. Chance must be ruled
 * out: it is the exact sum in every numeric column that it dominates, with at least three significant digits.
 */
function isExactSum(rows: string[][], rowIndex: number): boolean {
  const row = rows[rowIndex] ?? [];
  if (rows.length <= MIN_UNLABELED_ADDENDS || classifyCell(row[0] ?? "") !== "text" || /\d/.test(row[0] ?? ""))
    return false;
  const outcomes = row.flatMap((cell, columnIndex) => {
    const mark = DECIMAL_MARKS.find((candidate) => parseNumber(cell, candidate));
    if (!mark) return [];
    const values = rows.map((other) => parseNumber(other[columnIndex] ?? "", mark)?.value ?? 0);
    const [value = 0] = values.splice(rowIndex, 1);
    if (values.some((other) => other >= value)) return [];
    const isSum = Math.abs(values.reduce((sum, other) => sum + other, 0) - value) < value * 1e-9;
    const isDistinctive = /[1-9]\d+[1-9]/.test(String(value).replace(".", ""));
    return isSum && !isDistinctive ? [] : isSum && values.filter(Boolean).length >= MIN_UNLABELED_ADDENDS;
  });
  return outcomes.length > 0 && outcomes.every(Boolean);
}

/** Whether the last row has only numbers, where all other rows have a label. */
function isUnlabeledLastRow(rows: string[][]): boolean {
  return (
    rows.length > 2 &&
    rows.every(([label], index) => (index === rows.length - 1) === (label === "")) &&
    Boolean(rows.at(-1)?.every((cell) => isMissingValue(cell) || classifyCell(cell) === "number"))
  );
}

/** Whether row `rowIndex` holds the mean or the median of the rows above it in some column. */
function isAverageRow(rows: string[][], rowIndex: number): boolean {
  return (rows[rowIndex] ?? []).some((cell, columnIndex) =>
    DECIMAL_MARKS.some((mark) => {
      const average = parseNumber(cell, mark)?.value;
      if (average === undefined) return false;
      const values = rows.slice(0, rowIndex).flatMap((row) => parseNumber(row[columnIndex] ?? "", mark)?.value ?? []);
      values.sort((a, b) => a - b);
      const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
      const median = ((values[values.length >> 1] ?? NaN) + (values[(values.length - 1) >> 1] ?? NaN)) / 2;
      const tolerance = Math.max(Math.abs(average) * RELATIVE_TOLERANCE, Number.isInteger(average) ? 0.5 : 0.05);
      return [mean, median].some((expected) => Math.abs(expected - average) <= tolerance);
    }),
  );
}

/** The index at which the closing rows such as "Total" and "Average" begin. A label that recurs is a category. */
function findFooterStart(rows: string[][]): number {
  const labels = rows.map((row) => findLabel(row, TOTAL_LABEL) ?? findLabel(row.slice(0, 1), AGGREGATE_LABEL));
  let start = rows.length;
  while (start > 1 && labels[start - 1] && labels.indexOf(labels[start - 1]) === start - 1) start--;
  // "Average" is also a grade, and one line in a table of statistics.
  const hasTotal = labels.slice(start).some((label = "") => TOTAL_LABEL.test(label));
  return hasTotal || isAverageRow(rows, start) ? start : rows.length;
}

/** Finds the normalized `rows` that aggregate others. A label alone is enough only at the bottom of the table. */
function classifyTotalRows(rows: string[][]): TotalRole[] {
  const footerStart = findFooterStart(rows);
  const labels = new Map<number, string>();
  for (const [index, row] of rows.entries()) {
    const isEdge = index === 0 || index === footerStart - 1;
    const label =
      findLabel(row, TOTAL_LABEL) ??
      findLabel(row, QUALIFIED_TOTAL_LABEL) ??
      (isEdge ? findLabel(row.slice(0, 1), COLLECTIVE_LABEL) : undefined);
    if (label !== undefined || index >= footerStart) labels.set(index, label ?? row[0] ?? "");
  }
  if (isUnlabeledLastRow(rows)) labels.set(rows.length - 1, "");
  const summingRows = findSummingRows(rows, labels);
  // Rows with one label share a role, or a filter on that label would find only some of them.
  const unprovenLabels = new Set([...labels].flatMap(([index, label]) => (summingRows.has(index) ? [] : label)));
  return rows.map((_, index) => {
    const label = labels.get(index);
    if (label === undefined) {
      const isEdge = index === 0 || index === rows.length - 1;
      return labels.size === 0 && isEdge && isExactSum(rows, index) ? "total" : "record";
    }
    if (index >= footerStart || !unprovenLabels.has(label)) return "total";
    return label === "" ? "record" : "uncertain";
  });
}

/** "header" repeats or continues the header; "caption" is a remark in the first cell of an otherwise empty row. */
export type RowRole = TotalRole | "header" | "caption";

/** The table model of scripts, charts and data tasks. `roles` and each column's values are indexed like `rows`. */
export interface Table {
  /** A table without a header has empty headings. */
  columns: Column[];
  /** Plain text, as given. */
  rows: string[][];
  roles: RowRole[];
}

const computeRowKey = (row: string[]): string => row.join("\t").trim().toLowerCase();

/** Whether a row with this `role` is data. An uncertain row is retained, since dropping a record is the worse error. */
export function isRecordRole(role: RowRole | undefined): boolean {
  return role === "record" || role === "uncertain";
}

/**
 * Classifies plain-text `rows` and types the columns, in linear time. `titles` are the lines above the table, which a
 * paginated export repeats among its rows.
 */
export function buildTable(
  header: string[],
  rows: string[][],
  conventions: Conventions = {},
  titles: string[] = [],
): Table {
  const mergedHeader = mergeHeaderRows(header, rows);
  const headerKeys = new Set([header, ...(mergedHeader ? rows.slice(0, 1) : [])].map(computeRowKey));
  const titleKeys = new Set(titles.map((title) => computeRowKey([title])));
  const roles = rows.map((row, index): RowRole => {
    // A row of units may hold only dashes.
    if (index === 0 && row[0] === "" && row.length > 1 && row.every((cell) => /^[-–—]?$/.test(cell))) return "header";
    if (headerKeys.has(computeRowKey(row))) return "header";
    const isSingleCell = row.length > 1 && row.findLastIndex(Boolean) === 0;
    return isSingleCell && (REMARK.test(row[0] ?? "") || titleKeys.has(computeRowKey(row))) ? "caption" : "record";
  });
  const normalizedRows = rows.map((row) => row.map(normalizeCell));
  const bodyIndexes = [...rows.keys()].filter((index) => roles[index] === "record");
  const totalRoles = classifyTotalRows(bodyIndexes.map((index) => normalizedRows[index] ?? []));
  for (const [position, index] of bodyIndexes.entries()) roles[index] = totalRoles[position] ?? "record";
  const columns = inferColumns(mergedHeader ?? header, normalizedRows, roles.map(isRecordRole), conventions);
  return { columns, rows, roles };
}

/**
 * A cell as English and Japanese write it, with the unit of its heading: "−$1,200.5 million" for "(1.200,5)" under
 * "Profit ($M)". A date in digits becomes ISO. An ambiguous number or date keeps its digits.
 */
export function formatCell({ columns, rows }: Table, rowIndex: number, columnIndex: number): string {
  const column = columns[columnIndex];
  const cell = rows[rowIndex]?.[columnIndex] ?? "";
  if (column?.type === "date") return (!column.ambiguity && !/\p{L}/u.test(cell) && column.dates[rowIndex]) || cell;
  const quantity = column?.type === "number" && column.quantities[rowIndex];
  if (!quantity) return cell;
  const { prefix = "", suffix = "" } = column.headingUnit ?? {};
  return quantity.text.replace(/\d/, (digit) => (quantity.affix ? "" : prefix) + digit) + suffix;
}
