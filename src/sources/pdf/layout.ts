import { countOccurrences, findMaxBy, groupAdjacent } from "../../text/counts.ts";
import { formatUnreadableMarker } from "../../text/markers.ts";
import { escapeMarkdown } from "../../text/markup.ts";
import { normalizeText } from "../decode-text.ts";
import { UNREADABLE_FORMULA } from "./fonts.ts";
import { computeBounds, createBandIndex } from "./geometry.ts";
import { buildLine, type Line, MIN_CELL_GAP } from "./line.ts";
import { removeHeadersAndFooters, removeLineNumbers } from "./margins.ts";
import { createLineJoiner, formatParagraphs } from "./markdown.ts";
import { groupParagraphs } from "./paragraphs.ts";
import { findDominant, findDominantSize, groupRows, type Page, type Run } from "./run.ts";

const MAX_COLUMN_DEPTH = 3;
const MAX_GUTTER_CANDIDATES = 6;
/** In ems. Anything narrower is taken for a column of a table, which is read across. */
const MIN_COLUMN_WIDTH_EMS = 9;

const LEADER = /(?:[.·・…．] ?){5} ?(?:\d{1,4}|[ivx]{1,6})$/;
const CONTENTS = /^(?:(?:table of )?contents|目 ?次)$/i;
/** Kana, or emphasis marks. */
const RUBY = /^[ぁ-ヿ﹅﹆•●◦ ]+$/;
const MAX_RUBY_SCALE = 0.62;
const RELATION = /[=<>≤≥≈]/;
/** Letters that are a word of prose, not a product of variables or the name of a function. */
const PROSE_WORD = /(?<![\\{\p{L}])(?!(?:sin|cos|tan|log|exp|lim|max|min|det|arg|sup|inf|mod)\b)\p{Ll}{3}|\p{Lo}{2}/u;

/** Converts positioned text to Markdown in reading order, with the footnotes at the end. */
export function analyzeLayout(numberedPages: Page[]): { markdown: string; title?: string; date?: string } {
  const pages = removeLineNumbers(numberedPages);
  const runs = pages.flatMap((page) => page.runs);
  const proportionalRuns = runs.filter((run) => !run.isMonospace);
  // Listings can outweigh the prose, in a smaller size.
  const bodyRuns = proportionalRuns.length > runs.length / 3 ? proportionalRuns : runs;
  const body = { size: findDominantSize(bodyRuns), font: findDominant(bodyRuns, (run) => run.font) ?? "" };
  const columns = removeHeadersAndFooters(pages, body.size).flatMap((pageRuns, page) =>
    splitColumns(removeFootnoteMarks(removeRuby(pageRuns, body.size), body.size)).map((column) => ({
      page,
      ...splitFootnotes(mergeFormulaLines(removeContents(groupRows(column).map(buildLine))), body.size),
    })),
  );
  const joinLines = createLineJoiner(columns.flatMap((column) => column.lines.map((line) => line.text)));
  const { markdown, title, date } = formatParagraphs(groupParagraphs(columns, body), body, joinLines);
  const footnotes = columns
    .flatMap((column) => column.footnotes)
    .map(
      (footnote) => `- ${escapeMarkdown(joinLines(footnote.map(({ text }) => text)).replace(/^\d{1,3}[.)]? /, ""))}`,
    );
  const heading = /[ぁ-ん]/.test(markdown) ? "脚注" : "Footnotes";
  const footnoteSection = footnotes.length > 0 ? `\n\n## ${heading}\n\n${footnotes.join("\n")}` : "";
  return {
    markdown: normalizeText(markdown + footnoteSection)
      .replace(/\uFFFC(?: ?\uFFFC)*/g, formatUnreadableMarker("equation"))
      .replace(/\uFFFD(?: ?\uFFFD)*/g, formatUnreadableMarker("text")),
    title: title?.replace(/[\uFFFC\uFFFD]/g, "").trim(),
    date,
  };
}

/** A page's runs in reading order, as groups of one column each. The order in which they were drawn is ignored. */
function splitColumns(runs: Run[], depth = 0): Run[][] {
  if (runs.length === 0) return [];
  const rows = groupRows(runs);
  const candidates = (depth < MAX_COLUMN_DEPTH ? findGutters(rows) : []).map((gutter) =>
    splitBands(rows, gutter, depth),
  );
  const countColumnRuns = (bands: Run[][][]): number => bands.filter((band) => band.length > 1).flat(2).length;
  const best = findMaxBy(candidates, countColumnRuns);
  if (!best || countColumnRuns(best) === 0) return [runs];
  return best.flat().flatMap((part) => splitColumns(part, depth + 1));
}

/** Just left of where lines most often start, away from the edges. */
function findGutters(rows: Run[][]): number[] {
  const { left, right } = computeBounds(rows.flat());
  const isCandidate = (run: Run, index: number, row: Run[]): boolean => {
    const share = (run.left - left) / (right - left);
    return share > 0.2 && share < 0.8 && run.left - (row[index - 1]?.right ?? 0) > 0.7 * run.size;
  };
  return [...countOccurrences(rows.flatMap((row) => row.filter(isCandidate).map((run) => Math.round(run.left) - 2)))]
    .toSorted((a, b) => b[1] - a[1])
    .slice(0, MAX_GUTTER_CANDIDATES)
    .map(([gutter]) => gutter);
}

/** From top to bottom: one part where text crosses the gutter, and two where columns are on both sides of it. */
function splitBands(rows: Run[][], gutter: number, depth: number): Run[][][] {
  const crossesGutter = (row: Run[]): boolean =>
    row.some((run) => run.left < gutter && run.right > gutter - 0.3 * run.size);
  const bands = groupAdjacent(rows, (row, above) => crossesGutter(row) === crossesGutter(above)).map((group) => {
    const runs = group.flat();
    const sides = [runs.filter((run) => run.left < gutter), runs.filter((run) => run.left >= gutter)];
    return !crossesGutter(runs) && areColumns(sides, depth) ? sides : [runs];
  });
  return groupAdjacent(bands, (band, above) => band.length === 1 && above.length === 1).map((group) =>
    group.length === 1 ? group[0] : [group.flat(2)],
  );
}

/** A wide space in a line or two is not a gutter. In a narrow column, justified lines have many. */
function areColumns(sides: Run[][], depth: number): boolean {
  const [left = 0, right = 0] = sides.map(countProseLines);
  return left >= (depth > 0 ? 5 : 2) && right >= (left >= 6 ? 1 : 2);
}

/** The number of rows with a long run of words; 0 unless they are a large enough fraction of all rows. */
function countProseLines(runs: Run[]): number {
  const rows = groupRows(runs);
  const proseCount = rows.filter(hasLongCell).length;
  return proseCount >= rows.length * 0.4 ? proseCount : 0;
}

function hasLongCell(row: Run[]): boolean {
  const size = findDominantSize(row);
  let [left, right, hasLetter] = [0, -Infinity, false];
  for (const run of row) {
    if (run.left - right > MIN_CELL_GAP * size) [left, hasLetter] = [run.left, false];
    right = Math.max(right, run.right);
    hasLetter ||= /\p{L}/u.test(run.text);
    if (hasLetter && right - left > MIN_COLUMN_WIDTH_EMS * size) return true;
  }
  return false;
}

/** Ruby is kana that is small for the body text, or for the heading directly under it. */
function removeRuby(runs: Run[], bodySize: number): Run[] {
  const findRuns = createBandIndex(runs, ({ y }) => [y, y]);
  const hasBase = (ruby: Run): boolean =>
    findRuns(ruby.y + ruby.size, ruby.y + 3 * ruby.size).some(
      (base) =>
        ruby.size < MAX_RUBY_SCALE * base.size &&
        base.y - ruby.y > 0.7 * base.size &&
        base.y - ruby.y < 1.3 * base.size &&
        base.left < ruby.right &&
        base.right > ruby.left,
    );
  const isSmallKana = ({ size, text }: Run): boolean => size < MAX_RUBY_SCALE * bodySize && /[ぁ-ヿ]/.test(text);
  return runs.filter((run) => !(RUBY.test(run.text) && (isSmallKana(run) || hasBase(run))));
}

/** Removes a raised number that is the page's only reference to a footnote, even where it looks like a power. */
function removeFootnoteMarks(runs: Run[], bodySize: number): Run[] {
  const isSmall = ({ size }: Run): boolean => size < 0.93 * bodySize;
  const lastBodyY = runs.reduce((max, run) => (isSmall(run) ? max : Math.max(max, run.y)), -Infinity);
  const footnoteNumbers = groupRows(runs.filter(({ y }) => y > lastBodyY + bodySize / 2)).flatMap(
    (row) => /^\d{1,3}(?=[.)]? ?[\p{Lu}\p{Lo}])/u.exec(row.map(({ text }) => text).join(" ")) ?? [],
  );
  const candidates = new Map<string, Run[]>(footnoteNumbers.map((number) => [number, []]));
  for (const run of runs) if (isSmall(run) && run.y < lastBodyY) candidates.get(run.text)?.push(run);
  const findRuns = createBandIndex(runs, ({ y }) => [y, y]);
  const isRaised = (mark: Run): boolean =>
    findRuns(mark.y, mark.y + bodySize).some(
      ({ y, size, right }) =>
        y - mark.y > 0.15 * size && y - mark.y < 0.55 * size && Math.abs(mark.left - right) < 0.15 * size,
    );
  const marks = new Set(
    [...candidates.values()]
      .filter(({ length }) => length === 1)
      .flat()
      .filter(isRaised),
  );
  // A mark's width goes to the run before it, so that it leaves no gap.
  return runs.flatMap((run, index) => {
    const next = runs[index + 1];
    if (marks.has(run)) return [];
    return next && marks.has(next) && Math.abs(next.left - run.right) < run.size ? { ...run, right: next.right } : run;
  });
}

/** Removes the entries of a table of contents: those with leaders, and their neighbors that end in a page number. */
function removeContents(lines: Line[]): Line[] {
  const hasLeader = ({ text }: Line): boolean => LEADER.test(text.slice(-30));
  if (!lines.some(hasLeader)) return lines;
  const isEntry = ({ cells }: Line): boolean => cells.length > 1 && /^\d+$/.test(cells.at(-1)?.text ?? "");
  return lines.filter((line) => !hasLeader(line) && !isEntry(line) && !CONTENTS.test(line.text));
}

/**
 * A sum with limits, a matrix or a system of cases falls into several rows, which mean nothing when read in order.
 * Each such group becomes one line that holds only the placeholder of an unreadable formula.
 */
function mergeFormulaLines(lines: Line[]): Line[] {
  const isFragment = (line: Line): boolean =>
    !PROSE_WORD.test(line.text) || (line.text.includes(UNREADABLE_FORMULA) && line.text.split(PROSE_WORD).length < 4);
  const isAdjacent = (line: Line, above: Line): boolean =>
    isFragment(above) && isFragment(line) && line.y - above.y < 2 * Math.max(line.size, above.size);
  return groupAdjacent(lines, isAdjacent).flatMap((group) => {
    const isUnreadable = group.some(
      (line, index) =>
        (line.text.includes(UNREADABLE_FORMULA) && isFragment(line)) ||
        (line.isMath && line.y - (group[index - 1]?.y ?? -Infinity) < 0.85 * line.size),
    );
    const main = findMaxBy(group, ({ size }) => size);
    if (!main || !isUnreadable)
      return group.map((line) => ({ ...line, isFormula: line.isMath && isFragment(line) && RELATION.test(line.text) }));
    const { left, right } = computeBounds(group);
    const cell = { left, right, text: UNREADABLE_FORMULA };
    return { ...main, ...cell, cells: [cell], isFormula: true, opensWithNoteMark: false };
  });
}

/** Footnotes are the small lines that end a column, from the first that opens with a mark. */
function splitFootnotes(lines: Line[], bodySize: number): { lines: Line[]; footnotes: Line[][] } {
  const isFootnoteStart = (line: Line): boolean =>
    line.opensWithNoteMark || (line.cells.length < 3 && /^(?:\d{1,3}[.)]? ?[\p{Lu}\p{Lo}]|[*∗†‡※])/u.test(line.text));
  const lastLarge = lines.findLastIndex(({ size }) => size > bodySize * 0.93);
  const start = lastLarge < 0 ? -1 : lines.findIndex((line, index) => index > lastLarge && isFootnoteStart(line));
  if (start < 0) return { lines, footnotes: [] };
  const footnotes = groupAdjacent(lines.slice(start), (line) => !isFootnoteStart(line));
  return { lines: lines.slice(0, start), footnotes };
}
