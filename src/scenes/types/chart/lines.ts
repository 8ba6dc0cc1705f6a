import { insetRect, type Rect, type SceneElement, type TextElement } from "../../elements.ts";
import { createTextElement, fitTexts, MIN_TEXT_SIZE, type TextBlock } from "../../text-layout.ts";
import {
  AXIS_HEIGHT,
  computeLabelCoordinates,
  computeRange,
  computeTicks,
  createScale,
  layOutBottomLabels,
  layOutValueAxis,
  thinLabels,
} from "./axes.ts";
import { layOutWithKey } from "./key.ts";
import {
  computeAdjacentRect,
  createLabel,
  createPointRect,
  fitLine,
  getMaxWidth,
  selectLabels,
  separateVertically,
  type Side,
  VALUE_STYLE,
} from "./labels.ts";
import { createDot } from "./marks.ts";
import {
  formatLabelPart,
  listFadeReactions,
  listNotableIndexes,
  listValues,
  type Plot,
  type PlotLayout,
  type Series,
} from "./plot.ts";

const HEADROOM = 48;
const SIDE_PADDING = 28;
const END_GAP = 16;
const DOT_RADIUS = 9;
const MAX_DOTTED_COUNT = 16;
const MAX_LABELLED_COUNT = 8;
/** Labels appear when the line has almost been drawn. */
const LABEL_DELAY_SECONDS = 0.4;
const UPPER_SIDES: Side[] = ["top", "top-left", "top-right"];
const LOWER_SIDES: Side[] = ["bottom", "bottom-right", "bottom-left"];

interface Point {
  index: number;
  x: number;
  y: number;
}

/** Divides `points` at the gaps of their series. */
function splitAtGaps(points: Point[]): Point[][] {
  const runs: Point[][] = [];
  for (const point of points) {
    const run = runs.at(-1);
    if (run?.at(-1)?.index === point.index - 1) run.push(point);
    else runs.push([point]);
  }
  return runs;
}

/** Whether the polyline `run`, whose points go from left to right, passes through `box`. */
function crossesRect(run: Point[], { x, y, width, height }: Rect): boolean {
  return run.some((to, index) => {
    const from = run[index - 1] ?? to;
    if (to.x < x || from.x > x + width) return false;
    const slope = to.x > from.x ? (to.y - from.y) / (to.x - from.x) : 0;
    const [entryY, exitY] = [from.y + slope * Math.max(0, x - from.x), to.y - slope * Math.max(0, to.x - x - width)];
    return Math.max(entryY, exitY) >= y && Math.min(entryY, exitY) <= y + height;
  });
}

const formatPoints = (run: Point[]): string => run.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join(" ");

/** The line of `series` with its dots, above a tint down to `baseline` if there is one. */
function createLine(plot: Plot, series: Series, runs: Point[][], frame: Rect, baseline?: number): SceneElement {
  const points = runs.flat();
  const notableIndexes = listNotableIndexes(series.values).slice(0, plot.series.length > 1 ? 1 : undefined);
  const dots = points
    .filter(({ index }) => points.length * plot.series.length <= MAX_DOTTED_COUNT || notableIndexes.includes(index))
    .map(({ index, x, y }) => createDot(index, x, y, DOT_RADIUS).path);
  const box = insetRect(frame, 0, -DOT_RADIUS);
  const line = runs.map((run) => `M${formatPoints(run)}h0`).join("");
  const tint = runs.map((run) => `M${run[0]!.x} ${baseline} ${formatPoints(run)}V${baseline}z`).join("");
  const children: SceneElement[] = [
    { kind: "path", box, path: line, stroke: series.color, strokeWidth: points.length > 200 ? 4 : 7 },
    { kind: "path", box, path: dots.join(""), fill: series.color },
  ];
  if (baseline !== undefined)
    children.unshift({ kind: "path", box, path: tint, fill: series.color, pose: { opacity: 0.1 } });
  return {
    kind: "group",
    box,
    children,
    parts: [series.part],
    entrance: "wipe",
    reactions: listFadeReactions(plot, series),
  };
}

/** For each of `series`, its name and last value at the end of its line; null for what does not fit there. */
function fitEndLabels(plot: Plot, series: Series[], area: Rect): Record<"names" | "values", TextBlock[] | null> {
  const fitAll = (texts: string[], size: number, maxLineCount: number): TextBlock[] | null => {
    const style = { ...VALUE_STYLE, size, minSize: MIN_TEXT_SIZE, maxLineCount };
    const blocks = fitTexts(texts, { width: 0.22 * area.width, height: Infinity }, style);
    const isWhole = blocks.every(({ lines }, index) => texts[index] && lines.join(" ") === texts[index]);
    return isWhole && series.every(({ values }) => values.at(-1) !== null) ? blocks : null;
  };
  const size = series.length > 3 ? MIN_TEXT_SIZE : 32;
  return {
    names:
      series.length > 1
        ? fitAll(
            series.map(({ name }) => name),
            size,
            series.length > 3 ? 1 : 2,
          )
        : null,
    values: fitAll(
      series.map(({ values }) => plot.formatValue(values.at(-1) ?? 0)),
      series.length > 1 ? size : 40,
      1,
    ),
  };
}

/** Lines over a value axis. Several are named at their ends if the names are short, and otherwise in a legend. */
export function layOutLines(plot: Plot, outerArea: Rect): PlotLayout {
  const { labels } = plot;
  const series = plot.series.filter((one) => listValues([one]).length > 0);
  const ends = fitEndLabels(plot, series, outerArea);
  const endBlocks = series.map((_, index) => [ends.names, ends.values].flatMap((blocks) => blocks?.[index] ?? []));
  const endWidth = getMaxWidth(endBlocks.flat());

  return layOutWithKey(plot, ends.names ? [] : plot.series, outerArea, (area) => {
    const ticks = computeTicks(listValues(series), plot);
    const width = area.width - (endWidth && endWidth + END_GAP);
    const inner = { ...area, y: area.y + HEADROOM, width, height: area.height - HEADROOM - AXIS_HEIGHT };
    const { elements, frame, getY } = layOutValueAxis(ticks, inner);
    const coordinates = computeLabelCoordinates(labels);
    const right = frame.x + frame.width;
    const getX = createScale(
      computeRange(coordinates),
      frame.x + SIDE_PADDING,
      right - (endWidth ? DOT_RADIUS : SIDE_PADDING),
    );
    const xs = labels.length > 1 ? coordinates.map(getX) : [frame.x + frame.width / 2];
    const getDotBox = (index: number, { values }: Series): Rect =>
      createPointRect(xs[index]!, getY(values[index] ?? 0), DOT_RADIUS);
    const runs = series.map(({ values }) =>
      splitAtGaps(values.flatMap((value, index) => (value === null ? [] : { index, x: xs[index]!, y: getY(value) }))),
    );
    const baseline = series.length === 1 && ticks.range[0] === 0 ? getY(0) : undefined;
    const entrance = { entrance: "fade", delay: LABEL_DELAY_SECONDS } as const;

    const endBoxes = series.map((one, index) => {
      const height = endBlocks[index]!.reduce((sum, block) => sum + block.height, 0);
      return computeAdjacentRect(
        { width: endWidth, height },
        { ...getDotBox(labels.length - 1, one), x: right, width: 0 },
        "right",
        END_GAP,
      );
    });
    const endLabels = separateVertically(endBoxes, area.y, frame.y + frame.height + 12, 6).flatMap((box, index) =>
      endBlocks[index]!.map((block, position) => {
        const { color, part } = series[index]!;
        const isValue = block === ends.values?.[index];
        const options = {
          color,
          ...entrance,
          ...(isValue ? { className: "value", parts: [part, formatLabelPart(labels.length - 1)] } : { parts: [part] }),
        };
        return position > 0
          ? createTextElement({ ...block, bold: false }, box, { ...options, verticalAlign: "bottom" })
          : createTextElement(block, box, options);
      }),
    );
    const valueCandidates = series.flatMap((one) => {
      const { values } = one;
      const notableIndexes = listNotableIndexes(values).slice(0, series.length > 1 ? 1 : undefined);
      const otherIndexes = series.length === 1 && labels.length <= MAX_LABELLED_COUNT ? values.keys() : [];
      return [...new Set([...notableIndexes, ...otherIndexes])].map((index): TextElement[] => {
        const value = values[index] ?? null;
        if (value === null || (ends.values && index === labels.length - 1)) return [];
        const isTrough = value < (values[index - 1] ?? Infinity) && value < (values[index + 1] ?? -Infinity);
        const block = fitLine(plot.formatValue(value), VALUE_STYLE, frame.width);
        const options = {
          color: one.color,
          className: "value",
          gap: 6,
          parts: [one.part, formatLabelPart(index)],
          ...entrance,
        };
        return (isTrough ? [...LOWER_SIDES, ...UPPER_SIDES] : [...UPPER_SIDES, ...LOWER_SIDES]).map((side) =>
          createLabel(block, getDotBox(index, one), side, options),
        );
      });
    });
    const valueBounds = {
      ...frame,
      y: area.y,

      height: frame.height + HEADROOM,
    };
    const valueLabels = selectLabels(valueCandidates, valueBounds, 8, (box) =>
      runs.flat().some((run) => crossesRect(run, insetRect(box, -4))),
    );
    return {
      elements: [
        ...elements,
        ...layOutBottomLabels(thinLabels(labels, xs), frame, area),
        ...series.map((one, index) => createLine(plot, one, runs[index]!, frame, baseline)),
        ...endLabels,
        ...valueLabels,
      ],
      fits: true,
      getAnchor: (index, one) => ({
        box: getDotBox(index, one),
        sides: ["top", "left", "right", "bottom"],
        isLabelled: false,
        isPoint: true,
      }),
    };
  });
}
