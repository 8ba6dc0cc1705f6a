import type { Rect } from "../../elements.ts";
import { MIN_TEXT_SIZE } from "../../text-layout.ts";
import type { Row } from "./rows.ts";
import { createLineWrapper, getColumnWidth, type LineRange, measureColumns, normalizeLine } from "./wrap.ts";

export interface WrappedRow extends Row {
  ranges: LineRange[];
}

/** The rows that a card shows, and their metrics. */
export interface Listing {
  rows: WrappedRow[];
  size: number;
  lineHeight: number;
  numberSize: number;
  /** The widths of the columns before the code: line numbers, then the signs of a diff. */
  numberWidth: number;
  signWidth: number;
  /** 0 if the rows need its room. */
  headerHeight: number;
  /** The number of visual lines that the card can hold. */
  capacity: number;
  /** The width of the card. */
  width: number;
  isDiff: boolean;
  fits: boolean;
}

export const CARD_PADDING = { horizontal: 28, vertical: 22 };
const HEADER_HEIGHT = 60;
const MIN_CARD_WIDTH = 800;
const MAX_NARROW_SHARE = 0.8;
/** More than any card shows, so that longer input is never measured. */
const MAX_ROW_COUNT = 120;
const MAX_CHARACTER_COUNT = 6000;

export const countLines = (rows: WrappedRow[]): number => rows.reduce((sum, { ranges }) => sum + ranges.length, 0);

/** Fits `allRows` into a card of at most `area`, at the size that best balances large text against wrapped lines. */
export function fitListing(allRows: Row[], area: Rect, firstNumber: number): Listing {
  let remainingLength = MAX_CHARACTER_COUNT;
  const rows = allRows.slice(0, MAX_ROW_COUNT).flatMap((row) => {
    if (remainingLength <= 0) return [];
    const text = normalizeLine(row.text.slice(0, remainingLength));
    remainingLength -= row.text.length;
    return { ...row, text, wrap: createLineWrapper(text) };
  });
  const isComplete = rows.length === allRows.length && remainingLength >= 0;
  const digitCount = String(firstNumber + Math.max(0, rows.length - 1)).length;
  const maxColumnCount = Math.max(0, ...rows.map(({ text }) => measureColumns(text)));
  const isDiff = rows.some(({ change }) => change);

  const createListing = (size: number, headerHeight: number): Listing => {
    const columnWidth = size * getColumnWidth();
    const numberSize = Math.max(MIN_TEXT_SIZE, Math.min(44, Math.round(0.75 * size)));
    const numberWidth = digitCount * numberSize * getColumnWidth();
    const signWidth = columnWidth * (isDiff ? 2.5 : 1.25);
    const codeWidth = area.width - 2 * CARD_PADDING.horizontal - numberWidth - signWidth;
    const wrapped = rows.map(({ wrap, ...row }) => ({ ...row, ranges: wrap(codeWidth / columnWidth) }));
    const lineHeight = Math.round(size * (headerHeight ? 1.5 : 1.36));
    const capacity = Math.floor((area.height - headerHeight - 2 * CARD_PADDING.vertical) / lineHeight);
    const fits = isComplete && countLines(wrapped) <= capacity;
    const neededWidth = area.width - codeWidth + (maxColumnCount + 1) * columnWidth;
    // A card that is only a little narrower than the heading would look misaligned.
    const width = neededWidth > MAX_NARROW_SHARE * area.width ? area.width : Math.max(MIN_CARD_WIDTH, neededWidth);
    return {
      width,
      isDiff,
      rows: wrapped,
      size,
      lineHeight,
      numberSize,
      numberWidth,
      signWidth,
      headerHeight,
      capacity,
      fits,
    };
  };

  const densest = createListing(MIN_TEXT_SIZE, 0);
  if (!densest.fits) return { ...densest, rows: truncateRows(densest) };
  const maxSize = Math.max(60, 88 - 8 * rows.length);
  let [best, bestScore] = [densest, 0];
  for (let size = MIN_TEXT_SIZE; size <= maxSize; size += 2)
    for (const listing of [createListing(size, HEADER_HEIGHT), createListing(size, 0)]) {
      const wrapShare = (countLines(listing.rows) - rows.length) / Math.min(6, rows.length || 1);
      const score = (size * (listing.headerHeight ? 1.3 : 1)) / (1 + 2.5 * wrapShare);
      if (listing.fits && score > bestScore) [best, bestScore] = [listing, score];
    }
  return best;
}

/** The rows that fit in `capacity` lines, the last of which is left for an ellipsis. */
function truncateRows({ rows, capacity }: Listing): WrappedRow[] {
  let remainingCount = capacity - 1;
  return rows.flatMap((row) => {
    const ranges = row.ranges.slice(0, remainingCount);
    remainingCount -= ranges.length;
    return ranges.length > 0
      ? { ...row, text: Array.from(row.text).slice(0, ranges.at(-1)?.end).join(""), ranges }
      : [];
  });
}
