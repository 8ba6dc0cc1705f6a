import { SCALE_NAMES } from "../text/numerals.ts";
import { parseQuantity } from "../text/quantities.ts";
import { classifyCell, isMissingValue, isValueCell, normalizeCell, parseNumber, YEAR } from "./cells.ts";

/** A currency, scale or unit that is stated once for a whole column. */
export interface HeadingUnit {
  /** As written: "$M". */
  text: string;
  /** With `suffix`, what surrounds each number of the column: "$" and " million". */
  prefix: string;
  suffix: string;
}

const MAX_UNIT_LENGTH = 40;
const JAPANESE_UNIT = /^(?:十|百|千)?[万億兆]?(?:円|ドル|ユーロ|人|名|件|個|台|社|戸|世帯|トン|t|kg|km|%)?$/;
const CURRENCY = /(?:\b[A-Z]{1,2})?\p{Sc}|\b[A-Z]{3}\b/u;
const BRACKETED_SUFFIX = /^(.*?) ?[([]([^()[\]]+)[)\]]$/;
const PLAIN_SUFFIX = /^(.+?)(?:, | in )(.+)$|^(.+) (%|\p{Sc}\S{0,4})$/u;
const UNIT_DECLARATION =
  /^[([]?(?:単位 ?[:は]? ?|units? ?: ?|(?:(?:all )?(?:figures|amounts|values) (?:are )?)?in )([^()[\]]+?)[)\]]?[.。]?$/i;

const SAMPLE_ROW_COUNT = 50;
const UNIT_ROW_LABEL = /^(?:[([]|units?\b|einheit|単位)/i;
export const RECENT_YEAR = /^(?:199|20[0-4])\d$/;
/** Nouns that head a column of labels. */
const LABEL_HEADING =
  /(?:^|[ _/])(?:name|item|label|type|kind|category|categorie|group|class|segment|sector|industry|region|area|zone|country|countrie|nation|state|province|county|district|city|citie|town|location|site|store|shop|branch|office|department|division|team|company|brand|product|model|service|channel|source|account|customer|project|school|subject|age|gender|month|quarter|week|day|period|year|metric|measure|indicator|description)(?:e?s)?$|(?:名|別|項目|区分|分類|種類|地域|地区|国|都道府県|都市|店舗|部門|部署|会社|商品|製品|品目|科目|年度?|月)$/i;

/** What a document's markup, or its cells, say about whether the first row of a table is a header. */
export type HeaderSignal = "yes" | "no" | "unknown";

/**
 * Compares the first of `rows` with those below it. It is a header when a cell is a word or a year above numbers or
 * dates, and a record when it has a number or a date like the rest of its column.
 */
export function classifyFirstRow(rows: string[][]): HeaderSignal {
  const [firstRow = [], ...body] = rows.slice(0, SAMPLE_ROW_COUNT).map((row) => row.map(normalizeCell));
  const hasEmptyCorner = firstRow[0] === "" && body.length > 0 && body.every(([label]) => label);
  if (hasEmptyCorner) return "yes";
  const years: { cell: string; column: string[] }[] = [];
  const values: string[] = [];
  for (const [columnIndex, cell] of firstRow.entries()) {
    const column = body.map((row) => row[columnIndex] ?? "").filter((value) => !isMissingValue(value));
    if (isMissingValue(cell) || column.filter((value) => isValueCell(value)).length <= column.length / 2) continue;
    if (column.filter((value) => matchesType(cell, value)).length < column.length / 2) return "yes";
    // The first column holds labels, so a year there is not a heading.
    if (columnIndex > 0 && YEAR.test(cell) && !column.every((value) => YEAR.test(value))) years.push({ cell, column });
    else values.push(cell);
  }
  const [year] = years;
  if (year && years.length === 1 && isAmount(year.cell, year.column, firstRow[0])) values.push(year.cell);
  if (values.length === 0) return years.length > 0 ? "yes" : "unknown";
  return isAxis(values) ? "unknown" : "no";
}

/** Parses normalized `text` that is only a unit: "$M", "in millions of dollars", "£000", "kg", "百万円". */
function parseUnit(text: string): HeadingUnit | null {
  if (text === "" || text.length > MAX_UNIT_LENGTH) return null;
  const unitText = text.replace(/^(?:in |単位 ?:? ?)/i, "");
  if (unitText && JAPANESE_UNIT.test(unitText) && /[^a-z]/.test(unitText))
    return { text: unitText, prefix: "", suffix: unitText };
  const currency = CURRENCY.exec(unitText)?.[0] ?? "";
  const isCurrency = Boolean(currency && parseQuantity(`${currency} 10`)?.currency);
  const words = (isCurrency ? unitText.replace(currency, "") : unitText)
    .replace(/['’]?000s?\b/, " thousand")
    .replace(/\b(thousand|[mb]illion|trillion)s?(?: of)?\b/i, (_, scale: string) => scale.toLowerCase())
    .replace(/^[ ,]+|[ ,]+$/g, "")
    .replace(/ +/g, " ");
  if (isCurrency) {
    // Beside a currency, "m" and "k" are multipliers.
    const quantity = parseQuantity(`$10${words.length > 2 ? " " : ""}${words}`);
    if (!quantity) return null;
    const scaleName = SCALE_NAMES[quantity.scale]?.replace(/^/, " ") ?? "";
    return /\p{Sc}/u.test(currency)
      ? { text: unitText, prefix: currency, suffix: scaleName }
      : { text: unitText, prefix: "", suffix: `${scaleName} ${currency}` };
  }
  return words && parseQuantity(`10 ${words}`) ? { text: unitText, prefix: "", suffix: ` ${words}` } : null;
}

/** Splits a `heading` such as "Revenue ($M)" into its name and unit. Without a unit, the name is the heading. */
export function splitHeading(heading: string): { name: string; unit: HeadingUnit | null } {
  const text = heading.length > 5 * MAX_UNIT_LENGTH ? "" : normalizeCell(heading);
  const [name = "", unitText = ""] = (BRACKETED_SUFFIX.exec(text) ?? PLAIN_SUFFIX.exec(text) ?? [])
    .slice(1)
    .filter((group) => group !== undefined);
  // "Visitor(s)" is a plural, and "Price (min)" is a minimum as often as a duration.
  const unit = /\S\(s\)$|\(min\)$/.test(text) ? null : parseUnit(unitText);
  return { name: unit ? name : heading, unit };
}

/** Parses a `caption` that only declares the unit of a table: "単位：百万円", "(in $ millions)". */
export function parseUnitDeclaration(caption: string): HeadingUnit | null {
  const text = caption.length > 2 * MAX_UNIT_LENGTH ? "" : normalizeCell(caption);
  return parseUnit(UNIT_DECLARATION.exec(text)?.[1] ?? /^\((.+)\)$/.exec(text)?.[1] ?? "");
}

/** A bare number matches a number in any unit, since a currency is often written in the first row only. */
function matchesType(cell: string, other: string): boolean {
  const [unit, otherUnit] = [cell, other].map((text) => parseNumber(text, ".")?.unit);
  return classifyCell(cell) === classifyCell(other) && (!unit || !otherUnit || unit === otherUnit);
}

/**
 * Whether the only `year` of a first row is an amount: it is not recent, or its `column` has plain integers of about
 * its size and `label` does not name a column.
 */
function isAmount(year: string, column: string[], label = ""): boolean {
  if (!RECENT_YEAR.test(year)) return true;
  const isSimilar = column.every((cell) => /^\d+$/.test(cell)) && column.some((cell) => /^\d{3,4}$/.test(cell));
  return isSimilar && !LABEL_HEADING.test(label);
}

/** Whether `cells` rise in equal steps, as sizes, doses or percentiles above their columns do. */
function isAxis(cells: string[]): boolean {
  const numbers = cells.map((cell) => parseNumber(cell, ".")?.value ?? NaN);
  const [first = NaN, second = NaN] = numbers;
  const step = second - first;
  if (numbers.length < 3) return step === 1 && first <= 1;
  return step > 0 && numbers.every((number, index) => Math.abs(number - first - index * step) < step * 1e-9);
}

/**
 * The headings of a two-row header, or null if the first of `rows` is not part of `header`. That row holds either
 * units, or the names of the columns that `header` groups.
 */
export function mergeHeaderRows(header: string[], [secondRow = [], firstRecord = []]: string[][]): string[] | null {
  if (!header.some(Boolean) || !firstRecord.some((cell) => isValueCell(cell))) return null;
  const names = secondRow.map(normalizeCell).map((cell) => (isMissingValue(cell) ? "" : cell));
  // A row with a label of its own, above other labels, is a record whose values happen to be words.
  const hasOwnLabel = names[0] && secondRow[0] !== header[0] && !UNIT_ROW_LABEL.test(names[0]) && !parseUnit(names[0]);
  if (hasOwnLabel && header[0] && header[1] && !isValueCell(firstRecord[0])) return null;
  const hasGroups = header.slice(1).includes("") && names.every((name, index) => name || header[index]);
  // A label spanning both rows is repeated or blank, which distinguishes years in a header from years in a record.
  const isLabelSpanned = names[0] === "" || secondRow[0] === header[0];
  if (names.some((name) => isValueCell(name) && !(hasGroups && isLabelSpanned && YEAR.test(name)))) return null;
  // Without gaps in the first row, one word above numbers could be a remark in a record, so two are required.
  const valueNames = new Set(names.filter((name, index) => name && isValueCell(firstRecord[index])));
  const isUnit = (name: string): boolean => /^[([].{1,20}[)\]]$/.test(name) || parseUnit(name) !== null;
  const hasUnits = [...valueNames].some(isUnit);
  if (hasGroups ? valueNames.size > 0 : valueNames.size > 1 && !hasUnits) {
    let group = "";
    return names.map((name, index) => [...new Set([(group = header[index] || group), name])].join(" ").trim());
  }
  if (!hasUnits) return null;
  return header.map((heading, index) => {
    const name = secondRow[index] === heading ? "" : (names[index] ?? "");
    return `${heading} ${parseUnit(name) ? `(${name})` : name}`.trim();
  });
}
