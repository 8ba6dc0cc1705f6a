import type PptxGenJS from "pptxgenjs";
import type { Rect } from "../../../scenes/elements.ts";
import { listSceneClaims } from "../../../scenes/scene.ts";
import { measureText } from "../../../scenes/text-layout.ts";
import type { ChartScene } from "../../../scenes/types/chart.ts";
import { formatMeasure } from "../../../scenes/types/chart/key.ts";
import { createPlot, listValues, type Plot, type Series } from "../../../scenes/types/chart/plot.ts";
import { computeWhole } from "../../../scenes/types/chart/share.ts";
import { defineMessage, resolveMessageLanguage } from "../../../text/localized.ts";
import { truncateText } from "../../../text/truncate.ts";
import { PIXELS_PER_INCH, sanitizeText } from "./drawing-ml.ts";
import type { DeckStyle } from "./slide-master.ts";

type Slide = ReturnType<InstanceType<typeof PptxGenJS.default>["addSlide"]>;
type ChartOptions = Parameters<Slide["addChart"]>[2];

const FONT_POINTS = 16;
const THEME_FONT = "+mn-lt";
const SERIES_SLOTS = [1, 2, 3, 4, 5, 6].map((number) => `accent${number}`);
/** A chart with more values has a value axis instead of a label for each. */
const MAX_LABELLED_COUNT = 14;
const MAX_ALT_TEXT_LENGTH = 1000;
const REST_LABEL = defineMessage("Other", "その他");

/** An Excel number format with the unit's symbol, and as many decimals as `values` have. */
function createNumberFormat(values: number[], attachUnit: Plot["attachUnit"] = (digits) => digits): string {
  const decimalCount = values.reduce((count, value) => Math.max(count, `${value}`.split(".")[1]?.length ?? 0), 0);
  const mayBeYears = values.every((value) => Number.isInteger(value) && value >= 1500 && value <= 2100);
  const digits = decimalCount > 4 || mayBeYears ? "General" : `#,##${(0).toFixed(decimalCount)}`;
  return attachUnit("0").replace(/[^0]+/g, '"$&"').replace("0", digits);
}

/** Adds `scene` to `slide` as a native chart in `area`, with its data in an embedded workbook. */
export function addChart(slide: Slide, { palette, stage }: DeckStyle, scene: ChartScene, area: Rect): void {
  const plot = createPlot(scene, stage.lang);
  // pptxgenjs omits empty labels and numeric zeros from the workbook.
  const labels = plot.labels.map((label) => sanitizeText(label) || " ");
  const toChartData = ({ name, values }: Pick<Series, "name" | "values">, categories = labels): object => ({
    name: sanitizeText(name),
    labels: categories,
    values: values.map((value) => `${value ?? ""}`),
  });
  const isScatter = scene.kind === "scatter" && plot.series.length > 1;
  const series = isScatter ? plot.series.slice(1) : plot.series;
  const [first] = series as [Series];
  const values = listValues(series);
  const numberFormat = createNumberFormat(values, plot.attachUnit);
  const measure = sanitizeText(formatMeasure(series.length === 1 ? first.name : "", plot));
  const isLabelled = values.length <= MAX_LABELLED_COUNT;
  const fontOptions = [
    "catAxisLabel",
    "valAxisLabel",
    "catAxisTitle",
    "valAxisTitle",
    "dataLabel",
    "legend",
    "title",
  ].flatMap((part) => [
    [`${part}FontFace`, THEME_FONT],
    [`${part}FontSize`, FONT_POINTS],
    [`${part}Color`, part === "dataLabel" ? "tx1" : "tx2"],
  ]);
  const rule = palette.rule.slice(1);
  const options: ChartOptions = {
    ...Object.fromEntries(fontOptions),
    x: area.x / PIXELS_PER_INCH,
    y: area.y / PIXELS_PER_INCH,
    w: area.width / PIXELS_PER_INCH,
    h: area.height / PIXELS_PER_INCH,
    altText: sanitizeText(truncateText([plot.title, ...listSceneClaims(scene)].join("; "), MAX_ALT_TEXT_LENGTH)),
    chartArea: { roundedCorners: false },
    chartColors: SERIES_SLOTS.slice(0, series.length),

    showLegend: series.length > 1,
    legendPos: "b",
    dataLabelFormatCode: numberFormat,
    valAxisLabelFormatCode: createNumberFormat([0.123_45], plot.attachUnit),
    valAxisLineShow: false,
    valGridLine: { color: rule, size: 0.75 },
    catGridLine: { style: "none" },
    catAxisLineColor: rule,
    catAxisLabelPos: "low",
    displayBlanksAs: "gap",
  };
  // The measure labels the value axis, if the chart has one.
  const axisTitle = { showValAxisTitle: measure !== "", valAxisTitle: measure };
  const chartTitle = { showTitle: measure !== "", title: measure };
  const data = plot.series.map((one) => toChartData(one));

  const whole = scene.kind === "share" ? computeWhole(plot) : undefined;
  if (whole) {
    // Percentages of a larger whole leave the rest of the ring neutral.
    const rest = Number((whole - values.reduce((sum, value) => sum + value, 0)).toFixed(6));
    const ring =
      rest > 0
        ? toChartData({ ...first, values: [...first.values, rest] }, [
            ...labels,
            REST_LABEL[resolveMessageLanguage(stage.lang)],
          ])
        : toChartData(first);
    slide.addChart("doughnut", [ring], {
      ...options,
      ...chartTitle,
      chartColors: [...SERIES_SLOTS.slice(0, labels.length), "tx2"],
      holeSize: 55,
      dataBorder: { pt: 2, color: palette.background.slice(1) },
      dataLabelColor: "bg1",
      dataLabelFontBold: true,
      showValue: true,
      showPercent: false,
      showLegend: true,
    });
  } else if (isScatter) {
    const xName = sanitizeText(plot.series[0]?.name ?? "");
    slide.addChart("scatter", data, {
      ...options,
      ...axisTitle,
      lineSize: 0,
      lineDataSymbolSize: isLabelled ? 12 : 7,
      showLabel: isLabelled,
      dataLabelFormatScatter: "custom",
      dataLabelPosition: "t",
      showCatAxisTitle: xName !== "",
      catAxisTitle: xName,
    });
  } else if (scene.kind === "line") {
    const lineDataSymbol = labels.length <= 2 * MAX_LABELLED_COUNT ? "circle" : "none";
    const showValue = isLabelled && series.length === 1;
    slide.addChart("line", data, {
      ...options,
      ...axisTitle,
      lineSize: 3,
      lineDataSymbol,
      showValue,
      dataLabelPosition: "t",
    });
  } else {
    const getLabelWidth = (label: string): number => measureText(label, { font: "body", size: 2 * FONT_POINTS });
    const isHorizontal =
      labels.length <= MAX_LABELLED_COUNT && labels.some((label) => getLabelWidth(label) > area.width / labels.length);
    slide.addChart("bar", data, {
      ...options,
      ...(isHorizontal && { barDir: "bar", catAxisOrientation: "maxMin" }),
      ...(isLabelled
        ? { ...chartTitle, showValue: true, valAxisHidden: true, valGridLine: { style: "none" } }
        : axisTitle),
      ...(values.every((value) => value >= 0) && { valAxisMinVal: 0 }),
      barGapWidthPct: 55,
    } as ChartOptions);
  }
}

/** Corrects the chart `xml` of pptxgenjs: a gap is not a value, and text without a style gets that of the labels. */
export function repairChart(xml: string): string {
  const textStyle = `<a:defRPr sz="${FONT_POINTS * 100}"><a:solidFill><a:schemeClr val="tx1"/></a:solidFill></a:defRPr>`;
  return xml
    .replace(/<c:pt idx="\d+"><c:v><\/c:v><\/c:pt>/g, "")
    .replace("<c:lineChart>", '$&<c:grouping val="standard"/>')
    .replaceAll("<a:defRPr/>", textStyle);
}
