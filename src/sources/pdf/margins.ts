import { countOccurrences, groupAdjacent } from "../../text/counts.ts";
import { computeBounds } from "./geometry.ts";
import { buildLine, type Line } from "./line.ts";
import { groupRows, type Page, type Run } from "./run.ts";

const INTEGER = /^\d{1,5}$/;
/** In ems. A shorter line could be a table cell. */
const MIN_PROSE_WIDTH = 14;
const MAX_COLUMNS_PER_PAGE = 6;
const MIN_RULED_LINE_COUNT = 20;
/** In points. */
const MAX_NUMBER_WIDTH = 100;

/** The share of a page's height, at each end, in which running text is looked for. */
const MARGIN = 0.17;
const PAGE_NUMBER =
  /^[-–—(\s]*(?:page |p\. ?)?(?:\d{1,4}|[ivx]{1,6})(?: ?(?:\/|of) ?\d{1,4})?(?: ?(?:ページ|頁))?[-–—)\s]*$/i;

/** Integers that are aligned in a strip of their own and increase by a constant step. */
interface NumberColumn {
  numbers: Run[];
  step: number;
  left: number;
  right: number;
}

/**
 * Removes the line numbers of a manuscript, in either margin or between columns. A table's row numbers and a list's
 * item numbers are aligned too, but sentences do not run on from one of them to the next. Once a page shows that,
 * numbers at the same position are removed from all pages.
 */
export function removeLineNumbers(pages: Page[]): Page[] {
  const columnsByPage = pages.map(({ runs }) => findNumberColumns(runs));
  const positions = new Set<number>();
  for (const [index, columns] of columnsByPage.entries()) {
    if (columns.length === 0) continue;
    const lines = groupRows(pages[index]?.runs.filter(({ text }) => !INTEGER.test(text)) ?? []).map(buildLine);
    for (const { left, right } of columns.filter((column) => isLineNumbering(column, lines)))
      for (let x = Math.max(0, Math.floor(left)); x <= Math.min(right, left + MAX_NUMBER_WIDTH); x++) positions.add(x);
  }
  if (positions.size === 0) return pages;
  return pages.map((page, index) => {
    const columns = columnsByPage[index]?.filter(({ left, right }) => positions.has(Math.round((left + right) / 2)));
    const lineNumbers = new Set(columns?.flatMap(({ numbers }) => numbers));
    return { ...page, runs: page.runs.filter((run) => !lineNumbers.has(run)) };
  });
}

function findNumberColumns(runs: Run[]): NumberColumn[] {
  const integers = runs.filter(({ text }) => INTEGER.test(text)).toSorted((a, b) => a.left - b.left);
  return groupAdjacent(integers, (run, _previous, [first]) => run.left < first.right)
    .toSorted((a, b) => b.length - a.length)
    .slice(0, MAX_COLUMNS_PER_PAGE)
    .flatMap((strip) => {
      const sorted = strip.toSorted((a, b) => a.y - b.y);
      const getStep = (index: number): number => Number(sorted[index]?.text) - Number(sorted[index - 1]?.text);
      const step = sorted.length > 1 ? getStep(sorted.length >> 1) : 5;
      // A page number can be in the same strip.
      const numbers = sorted.filter(
        (_, index) => sorted.length === 1 || getStep(index) === step || getStep(index + 1) === step,
      );
      const { left, right } = computeBounds(numbers);
      const [top, bottom] = [numbers[0]?.y ?? 0, numbers.at(-1)?.y ?? 0];
      const members = new Set(sorted);
      const overlapCount = runs.filter(
        (run) =>
          run.y > top - 2 && run.y < bottom + 2 && run.left < right + 2 && run.right > left - 2 && !members.has(run),
      ).length;
      const isRegular = step >= 1 && step <= 10 && numbers.every(({ text }) => Number(text) % step === 0);
      return isRegular && overlapCount <= numbers.length / 10 ? [{ numbers, step, left, right }] : [];
    });
}

function isLineNumbering({ numbers, step }: NumberColumn, lines: Line[]): boolean {
  const [first, last] = [numbers[0], numbers.at(-1)];
  if (!first || !last) return false;

  const countLinesTo = ({ y, size }: Run): number => lines.filter((line) => line.y < y + size / 2).length;
  // Unnumbered lines between the numbers make up the step. A single number has to count the lines above it.
  if (numbers.length === 1)
    return Math.abs(countLinesTo(first) - Number(first.text)) <= 1 && hasRunOnLines(lines, numbers);
  const spannedLineCount = countLinesTo(last) - countLinesTo(first);
  const fillsSteps = spannedLineCount >= 0.6 * step * (numbers.length - 1);
  if (step > 1) return fillsSteps && (numbers.length > 2 || hasRunOnLines(lines, numbers, 0));
  // Ruled paper, as for a transcript, numbers its blank lines too.
  const hasBlankLines = numbers.length >= MIN_RULED_LINE_COUNT && spannedLineCount <= numbers.length - 4;
  return hasBlankLines || (numbers.length > 2 && hasRunOnLines(lines, numbers));
}

/** Whether more than `minShare` of the lines beside `numbers` continue a sentence from the line above. */
function hasRunOnLines(lines: Line[], numbers: Run[], minShare = 0.3): boolean {
  let [numberIndex, numberedCount, runOnCount] = [0, 0, 0];
  for (const [index, line] of lines.entries()) {
    while ((numbers[numberIndex]?.y ?? Infinity) < line.y - line.size / 2) numberIndex++;
    if ((numbers[numberIndex]?.y ?? Infinity) > line.y + line.size / 2) continue;
    numberedCount++;
    const above = lines[index - 1];
    const isProse = above?.cells.every(({ left, right }) => right - left > MIN_PROSE_WIDTH * above.size);
    if (!above || !isProse || /[.!?。！？．]$/.test(above.text)) continue;
    // Japanese has no letter case: there, the line above is full, and the line itself is full or ends a sentence.
    const isFull =
      above.right > line.right - line.size && (line.right > above.right - line.size || line.text.includes("。"));
    if (/^\p{Ll}/u.test(line.text) || (/^\p{Lo}/u.test(line.text) && isFull)) runOnCount++;
  }
  return runOnCount > minShare * numberedCount;
}

/** Each page's runs without its running headers, footers and page number. */
export function removeHeadersAndFooters(pages: Page[], bodySize: number): Run[][] {
  const marked = removeSideHeads(pages, bodySize).map(({ runs, height, index: pageIndex }) => {
    const rows = groupRows(runs);
    const edges = new Map([
      ...findMarginRows(rows, ({ y }) => y < height * MARGIN),
      ...findMarginRows(rows.toReversed(), ({ y }) => y > height * (1 - MARGIN)),
    ]);
    return rows.map((row) => {
      const line = edges.get(row);
      return { row, text: line?.text ?? "", keys: line ? computeRepeatKeys(line, pageIndex, bodySize) : [] };
    });
  });
  const counts = countOccurrences(marked.flat().flatMap(({ keys }) => keys));
  const minRepeatCount = pages.length > 5 ? 3 : 2;
  const isHeaderOrFooter = (keys: string[], text: string): boolean =>
    keys.some((key) => (counts.get(key) ?? 0) >= minRepeatCount || PAGE_NUMBER.test(text));
  return marked.map((rows) => rows.flatMap(({ row, text, keys }) => (isHeaderOrFooter(keys, text) ? [] : row)));
}

/** A vertical page can have its running head above or below the text, where it shares rows with the body. */
function removeSideHeads(pages: Page[], bodySize: number): Page[] {
  const getKey = ({ text, left }: Run): string => `${Math.round(left / 4)} ${text}`;
  const candidates = pages.map(({ runs, isVertical }) => {
    if (!isVertical) return new Set<Run>();
    const { left, right } = computeBounds(runs.filter(({ size }) => size >= bodySize));
    return new Set(runs.filter((run) => Number.isFinite(left) && (run.right < left || run.left > right + bodySize)));
  });
  const counts = countOccurrences(candidates.flatMap((runs) => [...new Set([...runs].map(getKey))]));
  const isRepeated = (run: Run): boolean => (counts.get(getKey(run)) ?? 0) > 1 || PAGE_NUMBER.test(run.text);
  return pages.map((page, index) => ({
    ...page,
    runs: page.runs.filter((run) => !(candidates[index]?.has(run) && isRepeated(run))),
  }));
}

/** The first few rows with their lines, if they lie in the margin and a gap separates them from the rest. */
function findMarginRows(rows: Run[][], isInMargin: (line: Line) => boolean): [Run[], Line][] {
  const entries = rows.slice(0, 4).map((row): [Run[], Line] => [row, buildLine(row)]);
  const isBeforeGap = ([, line]: [Run[], Line], index: number): boolean =>
    isInMargin(line) && Math.abs((entries[index + 1]?.[1].y ?? Infinity) - line.y) > 1.7 * line.size;
  return entries.slice(0, entries.slice(0, 3).findLastIndex(isBeforeGap) + 1);
}

/**
 * The keys that identify a running header or footer across pages: its text, or a number at a fixed position that
 * increases with the page number.
 */
function computeRepeatKeys({ text, y, size }: Line, page: number, bodySize: number): string[] {
  const verticalPosition = Math.round(y / 4);
  if (size > bodySize * 1.15) return [`${verticalPosition} ${size} ${text}`];
  const counters = Array.from(text.slice(0, 200).matchAll(/\d+/g)).flatMap(({ 0: digits, index }) => {
    const rest = text.slice(0, index) + text.slice(index + digits.length);
    const isAtEnd = index === 0 || index + digits.length === text.length;
    const step = `${verticalPosition} ${Number(digits) - page}`;
    return [`${step} ${rest}`, ...(isAtEnd && !/[.。]$/.test(text) ? [step] : [])];
  });
  return [...new Set([text, ...counters])];
}
