import {
  type Color,
  insetRect,
  type Rect,
  type SceneElement,
  type ShapeElement,
  type TextElement,
} from "../../elements.ts";
import { measureText } from "../../text-layout.ts";
import {
  clampNumber,
  createLabel,
  createPointRect,
  fitLine,
  getMaxWidth,
  hasOverlap,
  selectLabels,
  TICK_STYLE,
} from "./labels.ts";
import { getNumberLocale, isExtremeValue, type Plot } from "./plot.ts";

/** The height below a plot that one line of labels needs. */
export const AXIS_HEIGHT = 52;
const AXIS_GAP = 16;
const MIN_LABEL_GAP = 28;
const ROUND_STEPS = [1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000];
const DATE = /^(\d{4})[-/年](\d\d?)(?:[-/月](\d\d?)日?|月)?$/;

export type Range = [low: number, high: number];

export function computeRange(values: number[]): Range {
  const [low, high] = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 0];
  return low < high ? [low, high] : [Math.min(low, 0), Math.max(high, 0) || (low < 0 ? 0 : 1)];
}

/** Maps `[low, high]` to `[start, end]`. The operands are halved, since their difference may overflow. */
export function createScale([low, high]: Range, start: number, end: number): (value: number) => number {
  return (value) => start + (end - start) * clampNumber((value / 2 - low / 2) / (high / 2 - low / 2) || 0, 0, 1);
}

interface Ticks {
  range: Range;
  ticks: { value: number; text: string }[];
}

/** Round values that span `values`. The range extends to zero if they come near it. */
export function computeTicks(values: number[], { lang, attachUnit }: Pick<Plot, "lang" | "attachUnit">): Ticks {
  const [min, max] = computeRange(values);
  const [low, high] = [min > 0 && min < max / 3 ? 0 : min, max];
  const roughStep = high / 5 - low / 5;
  const power = 10 ** Math.floor(Math.log10(roughStep));
  const step = power * ([1, 2, 2.5, 5].find((factor) => factor * power >= roughStep) ?? 10);
  const first = Math.floor(low / step);
  const count = Math.ceil(high / step) - first + 1;
  const rounded = Array.from({ length: count >= 2 && count <= 8 ? count : 0 }, (_, index) =>
    Number(((first + index) * step).toPrecision(14)),
  );
  const isValid = rounded.length > 0 && rounded.every(Number.isFinite) && new Set(rounded).size === rounded.length;
  const tickValues = isValid ? rounded : [low, high];
  const formatter = new Intl.NumberFormat(getNumberLocale(lang), {
    maximumSignificantDigits: 12,
    signDisplay: "negative",
    useGrouping: low < 1500 || high > 2100,
    notation: tickValues.some(isExtremeValue) ? "scientific" : step >= 1e4 ? "compact" : "standard",
  });
  const ticks = tickValues.map((value) => ({ value, text: attachUnit(formatter.format(value)) }));
  return { range: [tickValues[0]!, tickValues.at(-1)!], ticks };
}

/** A horizontal or vertical line along `box`, whose width or height is 0. */
export function createRule({ x, y, width, height }: Rect, fill: Color): ShapeElement {
  const box = width > 0 ? { x, y: Math.round(y) - 1, width, height: 2 } : { x: Math.round(x) - 1, y, width: 2, height };
  return { kind: "shape", shape: "rect", box, fill };
}

/** `elements` with a gap in each grid line and axis where it would strike through a label. */
export function interruptGridLines(elements: SceneElement[]): SceneElement[] {
  const labelBoxes = elements.flatMap(({ className, box }) => (className === "value" ? insetRect(box, -6, 2) : []));
  return elements.flatMap((element): SceneElement[] => {
    if (element.kind !== "shape" || element.shape !== "rect") return [element];
    const { box } = element;
    const [axis, length] = box.width > box.height ? (["x", "width"] as const) : (["y", "height"] as const);
    const gaps = labelBoxes.filter((label) => hasOverlap(label, box)).sort((a, b) => a[axis] - b[axis]);
    const starts = [box[axis], ...gaps.map((gap) => gap[axis] + gap[length])];
    const ends = [...gaps.map((gap) => gap[axis]), box[axis] + box[length]];
    return starts.flatMap((start, index) =>
      ends[index]! > start ? { ...element, box: { ...box, [axis]: start, [length]: ends[index]! - start } } : [],
    );
  });
}

/** Grid lines across `area` with their labels at its left. `frame` is the remainder of `area`. */
export function layOutValueAxis(
  { range, ticks }: Ticks,
  area: Rect,
): { elements: SceneElement[]; frame: Rect; getY: (value: number) => number } {
  const blocks = ticks.map(({ text }) => fitLine(text, TICK_STYLE, area.width / 2));
  const labelWidth = getMaxWidth(blocks) + AXIS_GAP;
  const frame = { ...area, x: area.x + labelWidth, width: area.width - labelWidth };
  const getY = createScale(range, area.y + area.height, area.y);
  const elements = ticks.flatMap(({ value }, index) => [
    createRule({ ...frame, y: getY(value), height: 0 }, value === 0 ? "muted" : "rule"),
    createLabel(blocks[index]!, createPointRect(frame.x, getY(value)), "left", {
      color: "muted",
      className: "tick",
      gap: AXIS_GAP,
    }),
  ]);
  return { elements, frame, getY };
}

/** Labels below `frame` at the given positions, without those that would touch an earlier one. */
export function layOutBottomLabels(labels: { text: string; x: number }[], frame: Rect, area: Rect): SceneElement[] {
  const y = frame.y + frame.height;
  const candidates = labels.map(({ text, x }): [TextElement] => [
    createLabel(fitLine(text, TICK_STYLE, area.width / 3), createPointRect(x, y), "bottom", {
      color: "muted",
      className: "tick",
      gap: 17,
    }),
  ]);
  const selected = selectLabels(candidates, { ...area, y, height: AXIS_HEIGHT }, MIN_LABEL_GAP / 2);
  const marks = candidates.flatMap(([{ lines }], index) =>
    selected.some((label) => label.lines === lines)
      ? createRule({ x: labels[index]!.x, y, width: 0, height: 10 }, "muted")
      : [],
  );
  return [...marks, ...selected.toSorted((a, b) => a.box.x - b.box.x)];
}

function parseOrdinal(label: string): number {
  const [, year, month, day = 1] = DATE.exec(label) ?? [];
  return year ? Date.UTC(Number(year), Number(month) - 1, Number(day)) : Number(label.replace(/年度?$/, "") || NaN);
}

/** The coordinates of `labels` on their axis: their values if they are increasing numbers or dates, else their indexes. */
export function computeLabelCoordinates(labels: string[]): number[] {
  const ordinals = labels.map(parseOrdinal);
  const isIncreasing = ordinals.every((one, index) => Number.isFinite(one) && one > (ordinals[index - 1] ?? -Infinity));
  return isIncreasing ? ordinals : [...labels.keys()];
}

/** Thins ordered `labels` at the positions `xs` to a regular subset: round numbers, the starts of years, or every nth. */
export function thinLabels(labels: string[], xs: number[]): { text: string; x: number }[] {
  const all = labels.map((text, index) => ({ text, x: xs[index]! }));
  const hasRoom = (subset: typeof all): boolean =>
    subset.every(({ text, x }, index) => {
      const previous = subset[index - 1];
      const gap = subset === all ? MIN_LABEL_GAP : 2 * MIN_LABEL_GAP;
      return !previous || x - previous.x >= measureText(previous.text + text, TICK_STYLE) / 2 + gap;
    });
  if (hasRoom(all)) return all;

  const years = labels.map((label) => DATE.exec(label)?.[1]);
  const yearStarts = all.flatMap(({ text, x }, index) => {
    const year = years[index];
    const isStart = index > 0 ? year !== years[index - 1] : /^\d{4}\D0?1(?:\D0?\d\D?|\D)?$/.test(text);
    return year && isStart ? { text: year, x } : [];
  });
  const numbered = yearStarts.length >= 3 ? yearStarts : all;
  const span = xs.at(-1)! - xs[0]!;
  for (const step of ROUND_STEPS) {
    const subset = numbered.filter(({ text }) => parseOrdinal(text) % step === 0);
    if (subset.length >= 2 && subset.at(-1)!.x - subset[0]!.x >= span / 2 && hasRoom(subset)) return subset;
  }
  for (let step = 2; ; step = Math.ceil(step * 1.1)) {
    const subset = numbered.filter((_, index) => index % step === 0);
    if (hasRoom(subset)) return subset;
  }
}
