import { memoize } from "../text/counts.ts";
import { parseQuantity } from "../text/quantities.ts";

export type DateOrder = "dmy" | "mdy" | "ymd";
export const DATE_ORDERS: DateOrder[] = ["dmy", "mdy", "ymd"];

const MAX_DATE_LENGTH = 60;
const MONTHS = "january february march april may june july august september october november december".split(" ");
const YEAR_BEFORE_ERA: Record<string, number> = { 令和: 2018, 平成: 1988, 昭和: 1925, R: 2018, H: 1988, S: 1925 };
const ERA = /^(令和|平成|昭和|[RHS](?=\d\d?(?:\.\d\d?\.|年))) ?(\d\d?|元)/;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? | ?\([月火水木金土日]\)/i;
const TIME = /(?:T|,? )(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)? ?([ap]m)? ?(Z|UTC|[-+]\d\d:?\d\d)?$/i;
const YEAR_FIRST = /^(\d{4})(?:[-/.]|年 ?)(\d\d?)(?:[-/.]|月 ?)(\d\d?)日?$|^(\d{4})(?:[-/](\d\d)|年 ?(\d\d?)月)$/;
/** With dots and a two-digit year it must be zero-padded, or it could be a version number. */
const ORDER_DEPENDENT = /^(?:\d\d?[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d|\d\d?[-/.] ?\d\d?[-/.] ?\d{4})$/;
const WITH_MONTH_NAME =
  /^(?:(\d\d?)(?:st|nd|rd|th|\.)?[- /]?)?([a-z]{3,9})\.?(?:[- /](\d\d?)(?!\d)(?:st|nd|rd|th)?)?,?[- /]?(\d{4}|\d\d)$/i;

export type DecimalMark = "." | ",";
export const DECIMAL_MARKS: DecimalMark[] = [".", ","];

const MAX_NUMBER_LENGTH = 60;
const MAX_CACHED_NOTATIONS = 1000;
const CELL_PARTS = /^(\D*?)([.,]?\d(?:[\d.,'’ ]*\d)?(?:\.$|e[-+]?\d{1,3})?)(\D*(?:\^?[23])?)$/i;
/** Groups have three digits, or two as in India. */
const DIGITS: Record<DecimalMark, RegExp> = {
  ".": /^(\d*|[1-9]\d{0,2}(?:[, '’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d*))?(e[-+]?\d{1,3})?$/i,
  ",": /^(\d*|[1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,(\d+))?(e[-+]?\d{1,3})?$/i,
};
/** A unit that `parseQuantity` does not know: "12 pcs", "30人". "12A" is a code, and "3月" and "2024年" are dates. */
const COUNTER = /(?: \p{Ll}{2,16}|(?![年月日])[\p{sc=Han}ァ-ヶー]{1,6}?|[x×])$/u;
/** Distinguishes the currencies that share a symbol. */
const CURRENCY_COUNTRY = /\b(?!US)[A-Z]{1,2}(?=\p{Sc})|CAD|AUD|SEK|NOK|DKK/u;

export const YEAR = /^(?:1[5-9]|2[01])\d\d$/;
const MISSING_VALUE =
  /^(?:[-−–—―.…?]*|#?n\/a|n\.?a\.?|null|nan|none|nil|tb[ad]|\\N|#(?:DIV\/0!|VALUE!|REF!|NUM!|NULL!|NAME\?)|なし|該当なし|不明|\p{Sc} ?-)$/iu;

const padTwoDigits = (part: string | number): string => String(part).padStart(2, "0");

/** The month from 1 to 12 that an English `name` or its abbreviation denotes, or 0. */
export function parseMonthName(name: string): number {
  return name.length < 3 ? 0 : MONTHS.findIndex((month) => month.startsWith(name.toLowerCase())) + 1;
}

/** Rewrites a leading Japanese era year as a Gregorian year. */
export function convertEraYear(text: string): string {
  return text.replace(ERA, (_, era: string, year: string) => String((YEAR_BEFORE_ERA[era] ?? 0) + (Number(year) || 1)));
}

/** Parses a normalized `cell` into ISO text. `dateOrder` applies only where the cell does not show its order. */
export function parseDate(cell: string, dateOrder: DateOrder): string | null {
  if (cell.length > MAX_DATE_LENGTH) return null;
  const text = convertEraYear(cell.replace(WEEKDAY, ""));
  const time = TIME.exec(text);
  const [yearDigits, month, day] = splitDate(text.slice(0, time?.index), dateOrder);
  if (!yearDigits || !month) return null;
  // Excel's rule for two-digit years.
  const year = Number(yearDigits) + (yearDigits.length === 4 ? 0 : Number(yearDigits) < 30 ? 2000 : 1900);
  const date = `${year}-${padTwoDigits(month)}-${padTwoDigits(day ?? 1)}`;
  if (new Date(date).getUTCDate() !== Number(day ?? 1) || year < 1000 || year > 2999) return null;
  return day === undefined ? date.slice(0, 7) : date + (time ? formatTime(time) : "");
}

/** Returns year, month and day. */
function splitDate(text: string, dateOrder: DateOrder): (string | undefined)[] {
  const yearFirst = YEAR_FIRST.exec(text);
  if (yearFirst) return yearFirst.slice(1).filter(Boolean);
  if (ORDER_DEPENDENT.test(text)) {
    const parts = text.split(/\D+/);
    const [year, month, day] = ["y", "m", "d"].map((part) => parts[dateOrder.indexOf(part)] ?? "");
    return year?.length === 1 || day?.length === 4 ? [] : [year, month, day];
  }
  const [, dayBefore, name = "", dayAfter, year = ""] = WITH_MONTH_NAME.exec(text) ?? [];
  const month = parseMonthName(name);
  const day = dayBefore ?? dayAfter;
  // In "Mar 24" the number could be a day or a year.
  return month > 0 && (day || year.length === 4) ? [year, String(month), day] : [];
}

/** Midnight is omitted, since spreadsheets append it to plain dates. */
function formatTime([, hours, minutes, seconds = "00", fraction = "", meridiem, zone = ""]: RegExpExecArray): string {
  const hour = meridiem ? (Number(hours) % 12) + (/p/i.test(meridiem) ? 12 : 0) : Number(hours);
  const offset = /\d/.test(zone) ? `${zone.slice(0, 3)}:${zone.slice(-2)}` : "";
  const time = ` ${padTwoDigits(hour)}:${minutes}:${seconds}${Number(fraction) > 0 ? fraction : ""}${offset}`;
  return time === " 00:00:00" ? "" : time;
}

/** Converts spreadsheet serial `values` to ISO dates if `heading` names a date and all lie between 1982 and 2064. */
export function convertSerialDates(heading: string, values: (number | null)[]): (string | null)[] | null {
  const isDateHeading = /(?:^|(?<!to)[ _])date$|^date[ _]|^datum$|日付$|年月日$/i.test(heading);
  if (!isDateHeading || !values.every((value) => value === null || (value > 30_000 && value < 60_000))) return null;
  return values.map((days) => {
    if (days === null) return null;
    const timestamp = new Date(Date.UTC(1899, 11, 30) + Math.round(days * 86_400) * 1000);
    return parseDate(timestamp.toISOString(), "ymd");
  });
}

/** The number in a table cell. */
export interface CellQuantity {
  /** Signed and scaled: −3,500,000 for "($3.5M)", and 12 for "12%". */
  value: number;
  /** The currency or unit in canonical form, or an empty string. */
  unit: string;
  /** The multiplier that `affix` names. */
  scale: number;
  /** The currency, scale and unit as written: "$M", "万円". */
  affix: string;
  isApproximate: boolean;
  /** The cell with a decimal point, commas between digit groups and a leading sign. */
  text: string;
}

/** What the text around the digits means. */
interface Notation extends Pick<CellQuantity, "unit" | "scale" | "affix" | "isApproximate"> {
  isNegative: boolean;
}

/** Parses `template`, a cell whose digits are "10". A column repeats a few templates, so the result is cached. */
const parseNotation = memoize((template: string): Notation | null => {
  const unqualified = template.replace(/^(?:約|~|≈|about |approx\. ?)/i, "");
  const knownQuantity = parseQuantity(unqualified);
  // The scale belongs to the quantity: the counter of "10万人" is "人".
  const counter = knownQuantity ? "" : (COUNTER.exec(unqualified)?.[0].replace(/^[百千万億兆]+/, "") ?? "");
  const quantity = knownQuantity ?? parseQuantity(unqualified.slice(0, unqualified.length - counter.length));
  const currency = quantity?.currency && (CURRENCY_COUNTRY.exec(template)?.[0] ?? "") + quantity.currency;
  if (!quantity) return null;
  return {
    unit: currency ?? quantity.unit ?? counter.trim(),
    scale: quantity.scale,
    affix: unqualified
      .replace(/^(\D*?)10/, (_, prefix: string) => prefix.replace(/[-+−–▲△▼▽]|マイナス/, ""))
      .replace(/[()]/g, "")
      .trim(),
    isApproximate: unqualified !== template,
    isNegative: quantity.sign === "-",
  };
}, MAX_CACHED_NOTATIONS);

/** Parses a normalized `cell` whose decimal mark is `decimalMark`. Returns null unless all of it is one number. */
export function parseNumber(cell: string, decimalMark: DecimalMark): CellQuantity | null {
  if (cell.length > MAX_NUMBER_LENGTH) return null;
  // Accounting parentheses and a sign after the number or after a currency code become a leading sign.
  const signed = cell
    .replace(/^\(([^()]+)\)$|^([^-−]+)[-−]$|^(\p{Sc} ?)\(([^()]+)\)/u, "−$1$2$3$4")
    .replace(/^([A-Z]{3}) ?[-−]/, "−$1 ");
  const [, prefix = "", digits, suffix = ""] = CELL_PARTS.exec(signed) ?? [];
  if (digits === undefined) return parseCompoundNumber(signed);
  const [isMatch, whole = "", fraction = "", exponent = ""] = DIGITS[decimalMark].exec(digits) ?? [];
  const notation = isMatch ? parseNotation(`${prefix}10${suffix}`) : null;
  if (!notation) return null;
  const { unit, scale, affix, isApproximate, isNegative } = notation;
  const amount = Number(`${whole.replace(/\D/g, "")}.${fraction}${exponent}`);
  const magnitude = scale === 1 ? amount : Number((amount * scale).toPrecision(15));
  if (!Number.isFinite(magnitude)) return null;
  const text = `${prefix}${whole.replace(/\D/g, ",") || "0"}${fraction && `.${fraction}`}${exponent}${suffix}`;
  return { value: isNegative ? 0 - magnitude : magnitude, unit, scale, affix, isApproximate, text };
}

/** Parses a number with several Japanese multipliers, such as "1億2000万円". */
function parseCompoundNumber(cell: string): CellQuantity | null {
  const [, numeral, suffix = ""] = /^(\D*(?:[\d,]+[千万億兆]+)+[\d,]*)(\D*)$/.exec(cell) ?? [];
  const quantity = numeral ? parseQuantity(numeral) : null;
  const notation = quantity && parseNotation(`10${suffix}`);
  if (!notation) return null;
  const unit = quantity.currency ?? notation.unit;
  return { value: quantity.value, unit, scale: 1, affix: suffix || unit, isApproximate: false, text: cell };
}

type CellType = "missing" | "number" | "date" | "text";

/** Removes full-width forms, special spaces, invisible characters and the wrappers that make Excel keep text. */
export function normalizeCell(cell: string): string {
  // NFKC alone would turn 10⁶ into 106.
  const compatible = /[^ -~]/.test(cell) && cell.replace(/[⁻⁰¹²³⁴-⁹]+/g, "^$&").normalize("NFKC");
  const text = compatible ? compatible.replace(/\p{Cf}/gu, "") : cell;
  return text.trim().replace(/^="(.*)"$|^'(?=[-\d])/, "$1");
}

export function isMissingValue(normalizedCell: string): boolean {
  return MISSING_VALUE.test(normalizedCell);
}

/** The type of a cell on its own, under any decimal mark and date order. */
export function classifyCell(normalizedCell: string): CellType {
  if (/^-?\d{1,20}(?:\.\d{1,20})?$/.test(normalizedCell)) return "number";
  if (isMissingValue(normalizedCell)) return "missing";
  if (!/\d/.test(normalizedCell)) return "text";
  if (DECIMAL_MARKS.some((mark) => parseNumber(normalizedCell, mark))) return "number";
  return DATE_ORDERS.some((order) => parseDate(normalizedCell, order)) ? "date" : "text";
}

/** Whether a raw `cell` is a number or a date. */
export function isValueCell(cell = ""): boolean {
  return /^(?:number|date)$/.test(classifyCell(normalizeCell(cell)));
}
