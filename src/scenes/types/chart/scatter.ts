import { insetRect, type Rect, type SceneElement } from "../../elements.ts";
import { AXIS_HEIGHT, computeTicks, createRule, createScale, layOutBottomLabels, layOutValueAxis } from "./axes.ts";
import { layOutWithKey } from "./key.ts";
import {
  createLabel,
  createPointRect,
  fitLine,
  hasOverlap,
  LABEL_STYLE,
  selectLabels,
  type Side,
  TICK_STYLE,
} from "./labels.ts";
import { computeStagger, createDot, createMarkElements } from "./marks.ts";
import { formatLabelPart, listNotableIndexes, listValues, type Plot, type PlotLayout, type Series } from "./plot.ts";

const HEADROOM = 32;
const AXIS_NAME_HEIGHT = 48;
const MAX_LABELLED_COUNT = 30;
const LABEL_SIDES: Side[] = ["right", "left", "top", "bottom", "top-right", "bottom-right", "top-left", "bottom-left"];

/** A dot for each label at its value of `xSeries` and of each series of `plot`. The unit is that of the y axis. */
export function layOutScatter(plot: Plot, xSeries: Series, outerArea: Rect): PlotLayout {
  const { labels, series } = plot;
  return layOutWithKey(plot, series, outerArea, (area) => {
    const inner = { ...area, y: area.y + HEADROOM, height: area.height - HEADROOM - AXIS_HEIGHT - AXIS_NAME_HEIGHT };
    const { elements, frame, getY } = layOutValueAxis(computeTicks(listValues(series), plot), inner);
    const xTicks = computeTicks(listValues([xSeries]), { ...plot, attachUnit: (digits) => digits.replace(/^-/, "−") });
    const getX = createScale(xTicks.range, frame.x + 16, frame.x + frame.width - 16);
    const radius = labels.length > 200 ? 6 : labels.length > MAX_LABELLED_COUNT ? 9 : 14;
    const getDotBox = (index: number, { values }: Series): Rect =>
      createPointRect(getX(xSeries.values[index] ?? 0), getY(values[index] ?? 0), radius);
    const dots = series.map(({ values }) =>
      values.flatMap((value, index) => {
        const x = xSeries.values[index] ?? null;
        return value === null || x === null ? [] : createDot(index, getX(x), getY(value), radius);
      }),
    );

    const notableIndexes = [series[0]!, xSeries].flatMap(({ values }) => listNotableIndexes(values).slice(1, 3));
    const candidates = dots[0]!
      .filter(({ index }) => labels[index] && (labels.length <= MAX_LABELLED_COUNT || notableIndexes.includes(index)))
      .map(({ index, box }) => {
        const block = fitLine(labels[index]!, labels.length > 12 ? TICK_STYLE : LABEL_STYLE, frame.width / 2);
        const options = { parts: [formatLabelPart(index)], delay: computeStagger(plot, index) };
        return LABEL_SIDES.map((side) =>
          createLabel(block, box, side, { color: "text", className: "value", entrance: "fade", ...options }),
        );
      });
    const pointLabels = selectLabels(candidates, { ...frame, y: area.y, height: frame.height + HEADROOM }, 10, (box) =>
      dots.some((marks) => marks.some((dot) => hasOverlap(insetRect(box, 1), dot.box))),
    );
    const corner = createPointRect(area.x + area.width, area.y + area.height);
    const dotElements = series
      .flatMap((one, index) => createMarkElements(plot, one, dots[index]!))
      .map((dot): SceneElement => ({ ...dot, entrance: dot.box.width > 3 * radius ? "fade" : "pop" }));
    return {
      elements: [
        ...xTicks.ticks.map(({ value }) => createRule({ ...frame, x: getX(value), width: 0 }, "rule")),
        ...elements,
        ...layOutBottomLabels(
          xTicks.ticks.map(({ value, text }) => ({ text, x: getX(value) })),
          frame,
          area,
        ),
        ...(xSeries.name
          ? [createLabel(fitLine(xSeries.name, LABEL_STYLE, area.width), corner, "top-left", { color: "muted" })]
          : []),
        ...dotElements,
        ...pointLabels,
      ],
      fits: true,
      getAnchor: (index, one) => ({
        box: getDotBox(index, one),
        sides: ["top", "right", "left", "bottom"],
        isLabelled: false,
        isPoint: true,
      }),
    };
  });
}
