import { type PathElement, type Rect, uniteRects } from "../../elements.ts";
import { createPointRect } from "./labels.ts";
import { formatLabelPart, listFadeReactions, type Plot, type Series } from "./plot.ts";

const MAX_SEPARATE_MARK_COUNT = 40;
const STAGGER_SECONDS = 0.3;

/** The shape of the value number `index` of a series. */
export interface Mark {
  index: number;
  path: string;
  box: Rect;
}

export function createDot(index: number, x: number, y: number, radius: number): Mark {
  const path = `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0z`;
  return { index, path, box: createPointRect(x, y, radius) };
}

/** Seconds until the entrance of the label number `index`. A part with a `show` cue of its own enters at once. */
export function computeStagger({ labels, shownParts }: Plot, index: number): number {
  return shownParts.has(formatLabelPart(index)) ? 0 : Math.min(0.06, STAGGER_SECONDS / labels.length) * index;
}

/** The elements of `marks`. If there are many, those that no cue names share one path, which bounds the page's size. */
export function createMarkElements(plot: Plot, series: Series, marks: Mark[]): PathElement[] {
  const isSeparate = ({ index }: Mark): boolean =>
    marks.length <= MAX_SEPARATE_MARK_COUNT || plot.cuedParts.has(formatLabelPart(index));
  const merged = marks.filter((mark) => !isSeparate(mark));
  const path = merged.map((mark) => mark.path).join("");
  const mergedMarks = path ? [{ index: -1, path, box: uniteRects(merged.map(({ box }) => box)) }] : [];
  return [...mergedMarks, ...marks.filter(isSeparate)].map(({ index, ...shape }) => ({
    kind: "path",
    ...shape,
    fill: series.color,
    parts: [series.part, ...(index < 0 ? [] : [formatLabelPart(index)])],
    delay: marks.length <= MAX_SEPARATE_MARK_COUNT ? computeStagger(plot, index) : 0,
    reactions: listFadeReactions(plot, series, index),
  }));
}
