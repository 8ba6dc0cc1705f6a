import {
  convertEraYear,
  DATE_ORDERS,
  type DateOrder,
  isMissingValue,
  normalizeCell,
  parseDate,
  parseMonthName,
  YEAR,
} from "./cells.ts";
import type { Column, NumberColumn } from "./columns.ts";
import { formatCell, isRecordRole, type Table } from "./table.ts";

const YEAR_PART = /(?<!\d)(?:1[5-9]|2[01])\d\d(?!\d)(?:[-–/]\d\d(?:\d\d)?$|年度?)?|(?<=FY ?|')\d\d(?!\d)/i;
const WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/** Subdivisions of a year: the pattern that captures the ordinal, and how many a year has. */
const SUBDIVISIONS: [RegExp, number][] = [
  [/^(?:Q([1-4])|([1-4])Q|第([1-4])四半期)$/i, 4],
  [/^(?:H([12])|([12])H)$/i, 2],
  [/^(?:M(\d\d)|(\d\d?)月)$/, 12],
  [/^(?:W|week ?|第)(\d\d?)週?$/i, 53],
];

/** Labels under these headings are not times, though a person may be called April. */
const PERSON_HEADING = /^(?:(?:first |given )?name|student|employee|player|氏名|名前)$/i;
/** Labels under these headings name different quantities, which cannot be compared with each other. */
const QUANTITY_HEADING = /^(?:metric|kpi|parameter|property|setting|statistic|指標)s?$/i;
const MIN_VALUE_COUNT = 3;
const MAX_LABEL_LENGTH = 60;
const IDENTIFIER_HEADING =
  /^(?:#|no\.?|index|pos\.?|position|place|day|week|quarter)$|(?:\b|_)(?:id|code|rank|version|zip|phone|year|month|date)$|番号|順位|コード|^(?:年度?|月|日)$/i;

/** A position in a repeating cycle, such as month 3 of 12. */
interface CyclePosition {
  position: number;
  cycleLength: number;
}

function parseCyclePosition(label: string): CyclePosition | null {
  const name = label.replace(/\.$/, "").toLowerCase();
  const month = parseMonthName(name);
  if (month > 0) return { position: month, cycleLength: 12 };
  const weekday = WEEKDAYS.findIndex(
    (day, index) => (name.length > 2 && day.startsWith(name)) || name.replace(/曜日?$/, "") === "月火水木金土日"[index],
  );
  if (weekday >= 0) return { position: weekday, cycleLength: 7 };
  for (const [pattern, cycleLength] of SUBDIVISIONS) {
    const ordinal = pattern.exec(label)?.slice(1).join("");
    if (ordinal) return { position: Number(ordinal), cycleLength };
  }
  return null;
}

/** A sort key for a `label` that names its year: a date, "2024", "FY24", "2023/24", "Q1 2024", "Mar-24", "令和5年度". */
function computeTimeKey(label: string, dateOrder: DateOrder): string | null {
  const date = parseDate(label, dateOrder);
  if (date) return date;
  // Excel's default format for a month is "Mar-24".
  const text = convertEraYear(label)
    .replace(/[*†‡]$/, "")
    .replace(/^([a-z]{3})-(?=\d\d$)/i, "$1 '");
  const year = YEAR_PART.exec(text)?.[0];
  if (!year) return null;
  const digits = /^\d+/.exec(year)?.[0] ?? "";
  const fullYear = digits.length === 4 ? digits : (Number(digits) < 50 ? "20" : "19") + digits;
  const remainder = text
    .replace(year, "")
    .replace(/FY|期$|^[-/' ]+|[-/' ]+$/gi, "")
    .trim();
  if (/^s?$/.test(remainder)) return fullYear;
  const position = parseCyclePosition(remainder)?.position ?? /^\d\d?$/.exec(remainder)?.[0];
  if (position === undefined) return null;
  // A Japanese fiscal year runs from April to March.
  const fiscalOffset = year.endsWith("年度") && /^[1-3]月/.test(remainder) ? 12 : 0;
  return `${fullYear}-${String(Number(position) + fiscalOffset).padStart(2, "0")}`;
}

/** Whether `label` names a year or a part of one. */
export function isTimeLabel(label: string): boolean {
  const text = normalizeCell(label);
  return computeTimeKey(text, "dmy") !== null || parseCyclePosition(text) !== null;
}

/** Labels without a year wrap around, as April to March does, so only their direction can be found. */
function orderCyclicLabels(labels: string[]): number[] | null {
  const positions = labels.map(parseCyclePosition);
  const cycleLength = positions[0]?.cycleLength ?? 0;
  if (!positions.every((item): item is CyclePosition => item?.cycleLength === cycleLength)) return null;
  const measureSpan = (direction: number): number =>
    positions.reduce((span, { position }, index) => {
      const step = direction * (position - (positions[index - 1]?.position ?? position));
      return span + ((step + cycleLength) % cycleLength);
    }, 0);
  const [forwardSpan, backwardSpan] = [measureSpan(1), measureSpan(-1)];
  if (Math.min(forwardSpan, backwardSpan) >= cycleLength) return null;
  return forwardSpan <= backwardSpan ? [...labels.keys()] : [...labels.keys()].reverse();
}

/** Whether `indexes` is the original order or its reverse. */
function isMonotonicOrder(indexes: number[]): boolean {
  return indexes.every((value, index) => index === 0 || Math.abs(value - (indexes[index - 1] ?? 0)) === 1);
}

/**
 * The indexes of distinct `labels` from earliest to latest, or null unless all are times of a known order. Where day
 * and month can be swapped, the reading under which the rows are already sorted wins.
 */
export function computeTimeOrder(labels: string[]): number[] | null {
  const texts = labels.map(normalizeCell);
  const hasNumericDates = texts.some((text) => /^\d\d?[-/.] ?\d\d?[-/.]/.test(text));
  const orders = (hasNumericDates ? DATE_ORDERS : DATE_ORDERS.slice(0, 1)).flatMap((dateOrder) => {
    const keys: string[] = [];
    for (const text of texts) {
      const key = computeTimeKey(text, dateOrder);
      if (key === null) return [];
      keys.push(key);
    }
    if (new Set(keys).size < keys.length) return [];
    return [[...keys.keys()].sort((a, b) => ((keys[a] ?? "") < (keys[b] ?? "") ? -1 : 1))];
  });
  if (orders.length === 0) return orderCyclicLabels(texts);
  const candidates = orders.some(isMonotonicOrder) ? orders.filter(isMonotonicOrder) : orders;
  return new Set(candidates.map(String)).size === 1 ? (candidates[0] ?? null) : null;
}

/** A column whose numbers can be compared with each other. */
export interface Measure {
  columnIndex: number;
  /** The heading without its unit. */
  name: string;
  /** The currency, scale and unit of `values`, for display. */
  unit: string;
  /** One for each label; null is a gap. */
  values: (number | null)[];
}

/** The records of a table as labeled values, without totals. A time series runs forward. */
export interface Series {
  labelColumnIndex: number;
  rowIndexes: number[];
  labels: string[];
  isTimeSeries: boolean;
  measures: Measure[];
}

/** Whether `heading` names numbers that identify or order things and measure nothing. */
export function isIdentifierHeading(heading: string): boolean {
  const isRelativeToPeriod = /(?:\b|_)(?:per|a|to|last|this|prior)[ _-](?:year|month|date)$/i.test(heading);
  return IDENTIFIER_HEADING.test(heading) && !isRelativeToPeriod;
}

/**
 * Whether it is ambiguous whether "1.200" in `column` is a fraction or a thousand. "1,200" counts as a thousand unless the
 * table or its source has decimal commas.
 */
export function hasAmbiguousPoint({ ambiguity }: Column): boolean {
  return ambiguity?.kind === "decimalMark" && ambiguity.example.includes(".");
}

function buildMeasure(table: Table, column: NumberColumn, columnIndex: number, rowIndexes: number[]): Measure | null {
  const { heading, name, headingUnit, units } = column;
  if (units.length > 1 || hasAmbiguousPoint(column) || isIdentifierHeading(heading)) return null;
  const quantities = rowIndexes.map((index) => column.quantities[index] ?? null);
  const hasUnparsedCell = rowIndexes.some(
    (index) => !column.quantities[index] && !isMissingValue(normalizeCell(table.rows[index]?.[columnIndex] ?? "")),
  );
  const present = quantities.filter((quantity) => quantity !== null);
  if (hasUnparsedCell || present.length < Math.max(MIN_VALUE_COUNT, rowIndexes.length / 2)) return null;
  if (!headingUnit && present.every(({ text }) => YEAR.test(text) && text >= "1800")) return null;
  // A possible total would win every comparison.
  const maxValue = present.reduce((max, { value }) => Math.max(max, value), -Infinity);
  if (rowIndexes.some((index) => table.roles[index] === "uncertain" && column.quantities[index]?.value === maxValue))
    return null;

  const scale = new Set(present.map((quantity) => quantity.scale)).size === 1 ? (present[0]?.scale ?? 1) : 1;
  const affix = present.find((quantity) => quantity.affix && quantity.scale === scale)?.affix ?? units[0] ?? "";
  const unit = headingUnit ? `${headingUnit.text.includes(affix) ? "" : affix} ${headingUnit.text}`.trim() : affix;
  const values = quantities.map((quantity) => quantity && Number((quantity.value / scale).toPrecision(15)));
  return { columnIndex, name, unit, values };
}

/** The first column that names each record once. Row numbers and ids yield to a name beside them. */
function findLabelColumn({ columns, rows }: Table, rowIndexes: number[]): number | undefined {
  let fallbackIndex: number | undefined;
  let hasGroups = false;
  for (const [columnIndex, column] of columns.entries()) {
    const cells = rowIndexes.map((index) => rows[index]?.[columnIndex] ?? "");
    const distinctCount = new Set(cells).size;
    const isKey = distinctCount === cells.length && !cells.includes("");
    const isTime = column.type === "date" || (isKey && cells.every(isTimeLabel));
    const isName =
      column.type === "text" && (columnIndex === 0 || cells.every(({ length }) => length <= MAX_LABEL_LENGTH));
    // After a grouping column, times belong to several series.
    if (isKey && (isTime ? !hasGroups : isName)) return columnIndex;
    // Numbers label the rows only as an axis: unsorted, they are one more measure.
    const isAxis =
      column.type !== "number" ||
      isIdentifierHeading(column.heading) ||
      isSorted(rowIndexes.map((index) => column.quantities[index]?.value ?? null));
    if (isKey && isAxis && columnIndex === 0) fallbackIndex = 0;
    const isRowNumber =
      isIdentifierHeading(column.heading) || cells.every((cell, index) => Number(cell) === Number(cells[0]) + index);
    const isMeasure = column.type === "number" && !isRowNumber && (columnIndex > 0 || columns[1]?.type === "number");
    if (fallbackIndex === 0 && isMeasure) break;
    hasGroups ||= column.type === "text" && distinctCount > 1 && !isKey;
  }
  return fallbackIndex;
}

function isSorted(values: (number | null)[]): boolean {
  const isMonotonic = (direction: number): boolean =>
    values.every((value, index) => direction * ((value ?? 0) - (values[index - 1] ?? value ?? 0)) >= 0);
  return isMonotonic(1) || isMonotonic(-1);
}

/** Returns null unless one column of `table` names each record and another measures it. */
export function buildSeries(table: Table): Series | null {
  // A row with nothing but its first cell heads a group.
  const recordIndexes = [...table.rows.keys()].filter(
    (index) => isRecordRole(table.roles[index]) && (table.rows[index]?.findLastIndex(Boolean) ?? 0) > 0,
  );
  const labelColumnIndex = findLabelColumn(table, recordIndexes);
  if (labelColumnIndex === undefined) return null;
  const labelColumn = table.columns[labelColumnIndex];
  const labelHeading = labelColumn?.heading ?? "";
  if (QUANTITY_HEADING.test(labelHeading)) return null;
  const getLabel = (index: number): string =>
    labelColumn?.type === "date"
      ? formatCell(table, index, labelColumnIndex)
      : (table.rows[index]?.[labelColumnIndex] ?? "");
  const hasHeader = table.columns.some(({ heading }) => heading !== "");
  const measures = table.columns.flatMap((column, index) => {
    if (column.type !== "number" || index === labelColumnIndex || (hasHeader && column.heading === "")) return [];
    return buildMeasure(table, column, index, recordIndexes) ?? [];
  });
  if (!measures[0]) return null;

  const labels = recordIndexes.map(getLabel);
  const timeOrder = PERSON_HEADING.test(labelHeading) && !/\d/.test(labels.join()) ? null : computeTimeOrder(labels);
  // Years sorted by their values are a ranking, which omits the years between them.
  const isTimeSeries = timeOrder !== null && (isMonotonicOrder(timeOrder) || !isSorted(measures[0].values));
  const reorderItems = <Item>(items: Item[]): Item[] =>
    isTimeSeries ? timeOrder.flatMap((index) => items.slice(index, index + 1)) : items;
  return {
    labelColumnIndex,
    rowIndexes: reorderItems(recordIndexes),
    labels: reorderItems(labels),
    isTimeSeries,
    measures: measures.map((measure) => ({ ...measure, values: reorderItems(measure.values) })),
  };
}
