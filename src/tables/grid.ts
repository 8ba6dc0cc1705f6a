import { classifyCell, isValueCell, normalizeCell, YEAR } from "./cells.ts";
import { classifyFirstRow, mergeHeaderRows } from "./header.ts";

/** A table found in a grid of cells. Every row is as wide as the header. */
export interface GridTable {
  /** The lines above the table: a title, units, a source. */
  linesAbove: string[];
  /** Every heading is empty if the table has no header. */
  header: string[];
  rows: string[][];
  /** The lines below the table, after a blank row. */
  linesBelow: string[];
}

type Grid = string[][];

const LOOKAHEAD_ROW_COUNT = 20;
/** A placeholder for a missing number in a record. */
const STATUS_WORD =
  /^(?:off|sick|absent|closed|pending|unknown|cancell?ed|sold out|free|DN[FS]|休み?|欠席|休業|未定)$/i;

const countFilled = (row: string[] = []): number => row.reduce((count, cell) => count + (cell ? 1 : 0), 0);
const computeMaxFilled = (grid: Grid): number => grid.reduce((max, row) => Math.max(max, countFilled(row)), 0);
/** A number that is not a year, and therefore no heading. */
const isAmount = (cell = ""): boolean => classifyCell(normalizeCell(cell)) === "number" && !YEAR.test(cell.slice(0, 4));

function listFilledColumns(grid: Grid): number[] {
  const indexes = new Set<number>();
  for (const row of grid) for (const [index, cell] of row.entries()) if (cell) indexes.add(index);
  return [...indexes].sort((a, b) => a - b);
}

/** The rows from `start` to the next blank row, up to a bound. */
function readBlock(grid: Grid, start: number): Grid {
  const rows = grid.slice(start, start + LOOKAHEAD_ROW_COUNT);
  const blankIndex = rows.findIndex((row) => countFilled(row) === 0);
  return blankIndex < 0 ? rows : rows.slice(0, blankIndex);
}

/** Whether `block` opens with the header of a new table, given the `previous` table's first rows. */
function startsNewTable(previous: Grid, block: Grid, hasGap: boolean, hasTitle: boolean): boolean {
  const [header = [], firstRecord] = block;
  const lastRecord = previous.at(-1) ?? [];
  if (!firstRecord || previous.length < 2 || header.some(isAmount)) return false;
  // A header that is repeated without a title of its own marks a page break.
  if (previous.slice(0, 2).some((row) => row.join() === header.join()))
    return hasGap && hasTitle && !hasAmounts(previous.slice(0, 1));
  // A lower-case word below a capitalized heading is a remark such as "closed".
  const isRemark = (cell: string, index: number): boolean =>
    /^\p{Ll}/u.test(cell) && /^\p{Lu}/u.test(previous[0]?.[index] ?? "");
  if (/^\p{Lu}/u.test(header[0] ?? "") && header.some(isRemark)) return hasGap && hasTitle;
  const words = header.filter(
    (cell, index) => isAmount(lastRecord[index]) && classifyCell(normalizeCell(cell)) === "text",
  );
  if (!hasGap) {
    const isRecord = new Set(words).size < Math.max(words.length, 2) || words.some((word) => STATUS_WORD.test(word));
    return !isRecord && classifyFirstRow(block) === "yes";
  }
  // A few rows of "name, value" above a wider table describe that table.
  const previousWidth = computeMaxFilled(previous);
  if (previousWidth === 2 && countFilled(header) > 2 && classifyFirstRow(previous) !== "yes") return false;
  if (classifyFirstRow(block) === "yes")
    return header.every((cell, index) => cell || index === 0 || !firstRecord[index]);
  return !header.some((cell) => isValueCell(cell)) && (words.length > 0 || countFilled(header) > previousWidth);
}

function hasAmounts(grid: Grid): boolean {
  return grid.some((row) => row.some(isAmount));
}

/** Splits `grid` above each further table and its title lines. */
function splitVertically(grid: Grid): Grid[] {
  const starts = [0];
  let previous: Grid = [];
  let gapIndex: number | null = null;
  let hasTitle = false;
  for (const [index, row] of grid.entries()) {
    const filledCount = countFilled(row);
    if (filledCount === 0 && !hasTitle) gapIndex = index;
    if (filledCount === 1 && gapIndex !== null) hasTitle = true;
    if (filledCount < 2) continue;
    // Without a gap, only a row with no digit is worth the lookahead.
    const isCandidate =
      gapIndex !== null || (filledCount > 2 && !/\d/.test(row.join("")) && hasAmounts(previous.slice(-1)));
    if (isCandidate && startsNewTable(previous, readBlock(grid, index), gapIndex !== null, hasTitle)) {
      starts.push(gapIndex ?? index);
      previous = [];
    }
    previous[Math.min(previous.length, LOOKAHEAD_ROW_COUNT)] = row;
    [gapIndex, hasTitle] = [null, false];
  }
  return starts.map((start, index) => grid.slice(start, starts[index + 1]));
}

/** Whether `grid` is a complete table: a column of distinct labels, then amounts. */
function isLabeledTable(grid: Grid): boolean {
  const rows = grid.filter((row) => countFilled(row) > 1).slice(0, LOOKAHEAD_ROW_COUNT);
  const [labelIndex = 0] = listFilledColumns(rows);
  const labels = rows.slice(1).map((row) => row[labelIndex] ?? "");
  const hasLabels = labels.every((label) => label && !isAmount(label)) && new Set(labels).size === labels.length;
  return hasLabels && hasAmounts(rows.slice(1)) && classifyFirstRow(rows) === "yes";
}

/** Splits `grid` at each blank column that has a table of its own on both sides. Other blank columns are spacing. */
function splitHorizontally(grid: Grid): Grid[] {
  const filledColumns = listFilledColumns(grid);
  const blockStarts = filledColumns.filter((column, index) => filledColumns[index - 1] !== column - 1);
  if (blockStarts.length < 2) return [grid];
  const sliceColumns = (start: number, end?: number): Grid => grid.map((row) => row.slice(start, end));
  const starts = blockStarts.filter((start, index) => isLabeledTable(sliceColumns(start, blockStarts[index + 1])));
  return starts.length < 2 ? [grid] : starts.map((start, index) => sliceColumns(index && start, starts[index + 1]));
}

/** The index of the header row, or of the first record: the first row that is about as wide as the table. */
function findFirstRow(grid: Grid, counts: number[], width: number): number {
  // The corner above a column of labels is often empty.
  const isFull = (index: number): boolean =>
    counts[index] === width ||
    (counts[index] === width - 1 && grid[index]?.[0] === "" && Boolean(grid[index + 1]?.[0]));
  // After a blank row, a full row without amounts is the header, and rows such as "Year, 2026" above it are captions.
  const fullIndex = counts.findIndex((_, index) => isFull(index));
  if (counts[fullIndex - 1] === 0 && counts[fullIndex + 1] && !grid[fullIndex]?.some(isAmount)) return fullIndex;
  const wideIndex = counts.findIndex(
    (count, index) =>
      count > 0 && (count > width / 2 || isFull(index) || (count > 1 && (counts[index + 1] ?? 0) >= count)),
  );
  // A header has at most two rows, so words scattered over several rows above a full header are captions.
  const isBelowCaptions =
    fullIndex - wideIndex > 1 &&
    !hasAmounts(grid.slice(wideIndex, fullIndex)) &&
    classifyFirstRow(readBlock(grid, fullIndex)) === "yes";
  if (!isBelowCaptions) return wideIndex;
  const headings = grid[fullIndex]?.filter(Boolean) ?? [];
  return new Set(headings).size < headings.length ? fullIndex - 1 : fullIndex;
}

function extractTable(grid: Grid): GridTable {
  const counts = grid.map(countFilled);
  const width = computeMaxFilled(grid);
  const start = findFirstRow(grid, counts, width);
  const lastRecordIndex = counts.findLastIndex((count) => count >= Math.min(width, 2));
  const gapIndex = counts.indexOf(0, Math.max(lastRecordIndex, start + 1));
  const end = gapIndex > start + 1 ? gapIndex : grid.length;

  const filledRows = grid.slice(start, end).filter((row) => row.some(Boolean));
  const columnIndexes = listFilledColumns(filledRows);
  const cells = filledRows.map((row) => columnIndexes.map((index) => row[index] ?? ""));
  const [header = [], ...rows] = classifyFirstRow(cells) === "no" ? [columnIndexes.map(() => ""), ...cells] : cells;
  const mergedHeader = mergeHeaderRows(header, rows);
  const headerKeys = new Set([header, ...(mergedHeader ? rows.slice(0, 1) : [])].map((row) => row.join("\t")));
  const joinLines = (part: Grid): string[] => part.map((row) => row.filter(Boolean).join(" ")).filter(Boolean);
  return {
    linesAbove: joinLines(grid.slice(0, start)),
    header: mergedHeader ?? header,
    rows: mergedHeader ? rows.filter((row) => !headerKeys.has(row.join("\t"))) : rows,
    linesBelow: joinLines(grid.slice(end)),
  };
}

/** Finds the tables of a sheet, top to bottom and then left to right, without their empty rows and columns. */
export function findGridTables(cells: (string | undefined)[][]): GridTable[] {
  const grid = cells.map((row) => Array.from(row, (cell = "") => cell.trim()));
  if (computeMaxFilled(grid) === 0) return [];
  return splitHorizontally(grid).flatMap(splitVertically).flatMap(splitHorizontally).map(extractTable);
}
