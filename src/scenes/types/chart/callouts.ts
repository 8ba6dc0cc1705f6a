import { insetRect, type Reaction, type Rect, type SceneElement, uniteRects } from "../../elements.ts";
import { createTextElement, type TextBlock } from "../../text-layout.ts";
import {
  clampNumber,
  computeAdjacentRect,
  fitLine,
  getMaxWidth,
  hasOverlap,
  moveRectInside,
  type Side,
  TICK_STYLE,
  VALUE_STYLE,
} from "./labels.ts";
import { type Anchor, formatLabelPart, type Plot, type PlotLayout, type Series } from "./plot.ts";

const PADDING = { horizontal: 22, vertical: 10 };
const POINTER_LENGTH = 12;
const GAP = POINTER_LENGTH + 6;
const MAX_WIDTH = 560;
const MAX_UNIT_LENGTH = 8;
const MAX_CALLOUTS_PER_CUE = 4;

/** The lines of the callout for the label number `index`: the label, then the value of each of `series`. */
function fitCalloutLines(
  plot: Plot,
  index: number,
  series: Series[],
  { isLabelled, valueSize = 40 }: Anchor,
): TextBlock[] {
  const { labels, unitName, formatValue } = plot;
  const unit = unitName.length > MAX_UNIT_LENGTH ? "" : unitName.replace(/^(?=[!-ɏ])/, " ");
  const valueLines = series.map(({ name, values }) => {
    const value = formatValue(values[index] ?? 0) + unit;
    if (series.length === 1) return fitLine(value, { ...VALUE_STYLE, size: valueSize + 4 }, MAX_WIDTH + 200);
    return fitLine(
      `${fitLine(name, VALUE_STYLE, MAX_WIDTH / 1.5).lines.join("")}: ${value}`,
      VALUE_STYLE,
      MAX_WIDTH + 200,
    );
  });
  const heading = [
    isLabelled ? "" : labels[index],
    series.length === 1 && plot.series.length > 1 ? series[0]!.name : "",
  ];
  const text = heading.filter(Boolean).join(" · ");
  return [...(text ? [fitLine(text, TICK_STYLE, MAX_WIDTH)] : []), ...valueLines];
}

/** A triangle on the edge of `box` that faces `anchor`. */
function createPointer(box: Rect, anchor: Rect, side: Side): SceneElement {
  const { x, y, width, height } = box;
  const centerX = clampNumber(anchor.x + anchor.width / 2, x + 30, x + width - 30);
  const centerY = clampNumber(
    anchor.y + anchor.height / 2,
    y + Math.min(30, height / 2),
    y + height - Math.min(30, height / 2),
  );
  const [length, sign] = [POINTER_LENGTH + 4, side === "top" || side === "left" ? 1 : -1];
  const path =
    side === "top" || side === "bottom"
      ? `M${centerX - length} ${sign > 0 ? y + height - 4 : y + 4}l${length} ${sign * length} ${length} ${-sign * length}z`
      : `M${sign > 0 ? x + width - 4 : x + 4} ${centerY - length}l${sign * length} ${length} ${-sign * length} ${length}z`;
  return { kind: "path", box: insetRect(box, -POINTER_LENGTH), path, fill: "text" };
}

/** Adds a callout for each value that a `highlight` cue names. It hides the labels that it covers or repeats. */
export function addCallouts(plot: Plot, { elements, getAnchor }: PlotLayout, area: Rect): SceneElement[] {
  if (!getAnchor) return elements;
  const bounds = insetRect(area, -40, -30);
  const hidingReactions = new Map<SceneElement, Reaction[]>();
  const callouts = plot.focuses.flatMap(({ cue, indexes, series: namedSeries }) => {
    const boxes: Rect[] = [];
    return indexes.slice(0, MAX_CALLOUTS_PER_CUE).flatMap((index): SceneElement[] => {
      const series = (namedSeries.length > 0 ? namedSeries : plot.series)
        .filter(({ values }) => values[index] !== null)
        .sort((a, b) => b.values[index]! - a.values[index]!);
      const anchors = series.map((one) => getAnchor(index, one));
      if (!anchors[0]) return [];
      const { sides, isPoint, valueSize = Infinity } = anchors[0];
      // A group of bars that show their values stands out once the others fade.
      if (series.length > 1 && valueSize < Infinity) return [];
      const verticalPadding = valueSize < 36 ? 3 : PADDING.vertical;
      const anchor = uniteRects(anchors.map(({ box }) => box));
      const lines = fitCalloutLines(plot, index, series, anchors[0]);
      const size = {
        width: getMaxWidth(lines) + 2 * PADDING.horizontal,
        height: lines.reduce((height, line) => height + line.height, 2 * verticalPadding),
      };
      const candidates = sides
        .map((side) => ({ side, box: moveRectInside(computeAdjacentRect(size, anchor, side, GAP), bounds) }))
        .filter(({ box }) => !boxes.some((other) => hasOverlap(insetRect(box, -8), other)));
      const adjacent = candidates.find(({ box }) => !hasOverlap(box, insetRect(anchor, -POINTER_LENGTH)));
      const box = (adjacent ?? candidates[0])?.box;
      if (!box) return [];
      boxes.push(box);

      const calledParts = [formatLabelPart(index), ...series.map(({ part }) => part)];
      for (const element of elements) {
        const isRepeated = element.className === "value" && element.parts?.every((part) => calledParts.includes(part));
        if (element.kind === "text" && (isRepeated || hasOverlap(box, insetRect(element.box, -4, 0.2 * element.size))))
          hidingReactions.set(element, [...(hidingReactions.get(element) ?? []), { cue, pose: { opacity: 0 } }]);
      }
      let y = box.y + verticalPadding;
      const children: SceneElement[] = [
        ...(isPoint ? anchors : []).map(({ box: dot }, position): SceneElement => {
          const fill = series[position]!.color;
          return {
            kind: "shape",
            shape: "ellipse",
            box: insetRect(dot, -6),
            fill,
            stroke: "background",
            strokeWidth: 4,
          };
        }),
        { kind: "shape", shape: "card", box, fill: "text" },
        ...(adjacent ? [createPointer(box, anchor, adjacent.side)] : []),
        ...lines.map((line) => {
          const lineBox = { ...insetRect(box, PADDING.horizontal), y: (y += line.height) - line.height };
          return createTextElement(line, lineBox, {
            color: "background",
            align: series.length > 1 ? "left" : "center",
          });
        }),
      ];
      const groupBox = uniteRects([insetRect(box, -POINTER_LENGTH), ...(isPoint ? [insetRect(anchor, -6)] : [])]);
      return [
        { kind: "group", box: groupBox, children, pose: { opacity: 0 }, reactions: [{ cue, pose: { opacity: 1 } }] },
      ];
    });
  });
  return [
    ...elements.map((element) => ({ ...element, reactions: hidingReactions.get(element) ?? element.reactions })),
    ...callouts,
  ];
}
