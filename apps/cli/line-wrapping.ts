import stringWidth from "string-width";
import { stripControlCharacters } from "./terminal.ts";

const DEFAULT_COLUMN_COUNT = 80;
/** More UTF-16 code units than any row can display. */
const MAX_ROW_LENGTH = 2000;

let graphemeSegmenter: Intl.Segmenter | undefined;

/** Excludes the last column, since terminals disagree on the cursor position once it is filled. */
export function getAvailableColumns({ columns }: { columns: number }): number {
  return Math.max(4, (columns || DEFAULT_COLUMN_COUNT) - 1);
}

/** Returns the longest prefix of `line` that fits in `availableColumns`. */
export function getFirstRow(line: string, availableColumns: number): string {
  const prefix = line.slice(0, MAX_ROW_LENGTH);
  let width = 0;
  for (const { segment, index } of (graphemeSegmenter ??= new Intl.Segmenter()).segment(prefix)) {
    width += stringWidth(segment);
    if (width > availableColumns && index > 0) return prefix.slice(0, index);
  }
  return prefix;
}

export function wrapText(text: string, availableColumns: number): string[] {
  return text.split("\n").flatMap((line) => {
    const rows = [];
    do {
      const row = getFirstRow(line, availableColumns);
      rows.push(row);
      line = line.slice(row.length);
    } while (line);
    return rows;
  });
}

/** Converts `text` to a single line, truncated to the width of `terminal`. */
export function truncateToRow(text: string, terminal: { columns: number }): string {
  const line = stripControlCharacters(text.slice(0, MAX_ROW_LENGTH)).replace(/[\n\t]/g, " ");
  const availableColumns = getAvailableColumns(terminal);
  return stringWidth(line) > availableColumns ? `${getFirstRow(line, availableColumns - 1)}…` : line;
}
