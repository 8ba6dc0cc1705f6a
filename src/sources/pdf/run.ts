import { findMaxBy } from "../../text/counts.ts";
import { getBaseline, type Glyph } from "./geometry.ts";

/** Text in one font on one baseline, in points from the top left corner of a page that reads left to right. */
export interface Run {
  text: string;
  left: number;
  right: number;
  y: number;
  size: number;
  font: string;
  isMonospace: boolean;
  isBold: boolean;
  isMath: boolean;
  /** The figures whose captions start here. */
  figures?: { address: string; captionLines: string[] }[];
}

/** A page's text in one writing mode. */
export interface Page {
  index: number;
  height: number;
  isVertical: boolean;
  runs: Run[];
}

/** In ems. A wider gap between glyphs is a space. */
const MAX_KERNING = 0.102;
/** In ems. A wider gap ends the run. */
const MAX_SPACE_WIDTH = 0.6;
const RIGHT_TO_LEFT = /[\u0590-\u08FF]/;
/** A left-to-right word or number within right-to-left text, or any other character. */
const BIDI_UNIT = /[\p{sc=Latin}\p{Nd}]+(?:[ .,:/-][\p{sc=Latin}\p{Nd}]+)*|./gu;

/** Joins glyphs that are drawn one after another on one baseline. */
export function buildRuns(glyphs: Glyph[]): Run[] {
  const runs: Run[] = [];
  let previous: Glyph | undefined;
  for (const glyph of glyphs) {
    const { text, left, right, size, font } = glyph;
    const run = runs.at(-1);
    const y = getBaseline(glyph);
    const gap = (left - (run?.right ?? 0)) / size;
    const isSameStyle = previous?.font === font && previous.size === size && !previous.tex && !glyph.tex;
    if (run && isSameStyle && Math.abs(y - run.y) < 0.1 * size && gap > -0.2 && gap <= MAX_SPACE_WIDTH) {
      run.text += gap > MAX_KERNING || (glyph.followsSpace && gap > 0.03) ? ` ${text}` : text;
      run.right = Math.max(run.right, right);
    } else if (run && /^\p{Mn}/u.test(text)) run.text += text;
    else {
      const { id, isMonospace, isBold, isMath } = font;
      runs.push({ text, left, right, y, size, font: id, isMonospace, isBold, isMath: isMath || Boolean(glyph.tex) });
    }
    previous = glyph;
  }
  for (const run of runs) {
    run.isMonospace &&= /^[ -~]*$/.test(run.text);
    if (RIGHT_TO_LEFT.test(run.text)) run.text = run.text.match(BIDI_UNIT)?.toReversed().join("") ?? "";
  }
  return runs;
}

/** The value that covers the most text. */
export function findDominant<Item extends { text: string }, Value>(
  items: Item[],
  getValue: (item: Item) => Value,
): Value | undefined {
  if (items.length <= 1) return items[0] && getValue(items[0]);
  const weights = new Map<Value, number>();
  for (const item of items) {
    const value = getValue(item);
    weights.set(value, (weights.get(value) ?? 0) + item.text.length);
  }
  return findMaxBy(weights, ([, weight]) => weight)?.[0];
}

export function findDominantSize(items: Pick<Run, "text" | "size">[]): number {
  return findDominant(items, ({ size }) => size) ?? 0;
}

export function countCharacters(items: Pick<Run, "text">[]): number {
  return items.reduce((count, { text }) => count + text.length, 0);
}

/** Groups `runs` by line, superscripts and subscripts included, top to bottom and left to right. */
export function groupRows(runs: Run[]): Run[][] {
  const rows: { anchor: Run; runs: Run[] }[] = [];
  for (const run of runs.toSorted((a, b) => a.y - b.y)) {
    const row = rows.at(-1);
    if (row && run.y - row.anchor.y < 0.55 * Math.max(run.size, row.anchor.size)) {
      row.runs.push(run);
      if (run.size > row.anchor.size) row.anchor = run;
    } else rows.push({ anchor: run, runs: [run] });
  }
  return rows.map((row) => row.runs.toSorted((a, b) => a.left - b.left));
}
