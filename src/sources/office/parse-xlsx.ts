import { format, getFormatDateInfo, isDateFormat } from "numfmt";
import { tableMessages } from "../../messages/tables.ts";
import { classifyCell, normalizeCell } from "../../tables/cells.ts";
import { findGridTables } from "../../tables/grid.ts";
import { truncateLine } from "../../text/truncate.ts";
import { checkLimit } from "../format.ts";
import { formatSuperscript } from "../superscript.ts";
import type { Workbook } from "../workbook.ts";
import { findAll, getChild, isTrue, parseFlag, type XmlElement } from "../xml.ts";
import { findRelationPath, type OfficePackage } from "./package.ts";

/** A script quotes values as Excel displays them. A calculation needs them as stored, without rounding. */
type ValueMode = "displayed" | "stored";

interface CellStyle {
  numberFormat?: string;
  isStruck?: boolean;
  isCheckbox?: boolean;
}

/** A shared or inline string without its struck runs. */
interface RichText {
  text: string;
  /** What remains in a cell whose font is struck: the runs that have a font of their own. */
  textInStruckCell: string;
}

const ISO_DATE = "yyyy-mm-dd";
/** The formats that a file names only by id. Their dates follow the user's locale, so ISO replaces them. */
const BUILT_IN_FORMATS: Record<string, string> = Object.fromEntries(
  Object.entries({
    "0": [1],
    "0.00": [2],
    "#,##0": [3, 5, 6, 37, 38, 41, 42],
    "#,##0.00": [4, 7, 8, 39, 40, 43, 44],
    "0%": [9],
    "0.00%": [10],
    "0.00E+00": [11, 48],
    "# ?/?": [12],
    "# ??/??": [13],
    [ISO_DATE]: [14, 15, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58],
    "d-mmm": [16, 35, 53, 56],
    "yyyy-mm": [17, 34, 52, 55],
    "h:mm AM/PM": [18],
    "h:mm:ss AM/PM": [19],
    "h:mm": [20, 32],
    "h:mm:ss": [21, 33],
    [`${ISO_DATE} h:mm`]: [22],
    "mm:ss": [45, 47],
    "[h]:mm:ss": [46],
  }).flatMap(([pattern, ids]) => ids.map((id) => [id, pattern])),
);

const DAYS_FROM_1900_TO_1904 = 1462;

/** A worksheet row that has content. A struck cell is an empty string. */
interface SheetRow {
  cells: string[];
  isHidden: boolean;
}

type ColumnRange = [first: number, last: number];

/** Formats a stored `value` as Office displays it under `numberFormat`. `epochDays` is added to a date. */
export function formatOfficeNumber(value: string, numberFormat = "General", epochDays = 0): string {
  const number = Number(value);
  if (value === "" || Number.isNaN(number)) return value;
  // A long number keeps its digits, where a narrow column would round it.
  if (numberFormat === "General") return String(Number(number.toPrecision(15)));
  // A duration, such as `[h]:mm`, has no epoch.
  const offsetDays = epochDays && getFormatDateInfo(numberFormat).type.startsWith("date") ? epochDays : 0;
  const text = format(numberFormat, number + offsetDays, { throws: false, invalid: value });
  // A format such as "0;[Red]0" shows the sign by color alone.
  const hasLostSign = number < 0 && /[1-9]/.test(text) && !/[-−–▲△▼▽↓(]/.test(text);
  return hasLostSign ? `-${text.trim()}` : text;
}

/** Whether the font or run properties `font` have strikethrough. */
function hasStrike(font: XmlElement | undefined): boolean {
  return parseFlag(getChild(font, "strike")) ?? false;
}

function adaptNumberFormat(numberFormat: string, mode: ValueMode): string {
  const codes = numberFormat.replace(/"[^"]*"|\\.|\[[^[\]]*\]|general/gi, "");
  // `numfmt` cannot format the year of a Japanese era.
  const hasEra = codes.includes("ge");
  if (mode === "displayed") return hasEra ? ISO_DATE : numberFormat;
  if (hasEra || isDateFormat(numberFormat))
    return hasEra || /[yd]/i.test(codes) ? `${ISO_DATE} hh:mm:ss` : numberFormat;
  // Zero padding marks an identifier, and ";;;" hides the value.
  return /^(?:00[-\\0]*|;;;?)$/.test(numberFormat) ? numberFormat : "General";
}

/** The cell styles of `styleSheet`, indexed by a cell's `s` attribute. */
function parseCellStyles(styleSheet: XmlElement, mode: ValueMode): CellStyle[] {
  const listEntries = (section: string, name: string): XmlElement[] => findAll(findAll(styleSheet, section)[0], name);
  const customFormats = new Map(
    listEntries("numFmts", "numFmt").map(({ attributes }) => [attributes.numFmtId, attributes.formatCode]),
  );
  const fonts = listEntries("fonts", "font");
  return listEntries("cellXfs", "xf").map((style) => {
    const { numFmtId = "0", fontId = "0" } = style.attributes;
    return {
      numberFormat: adaptNumberFormat(customFormats.get(numFmtId) ?? BUILT_IN_FORMATS[numFmtId] ?? "General", mode),
      isStruck: hasStrike(fonts[Number(fontId)]),
      isCheckbox: mode === "displayed" && findAll(style, "xfComplement").length > 0,
    };
  });
}

/** Parses an `si` or `is` element. Phonetic runs are omitted, and a superscript is a power or a footnote mark. */
function parseRichText(element: XmlElement | undefined): RichText {
  const runs = (element?.children ?? [])
    .filter((child) => child.name === "t" || (child.name === "r" && !hasStrike(getChild(child, "rPr"))))
    .map((child) => ({ font: getChild(child, "rPr"), text: (getChild(child, "t") ?? child).text }));
  const richText = { text: "", textInStruckCell: "" };
  for (const [index, { font, text }] of runs.entries()) {
    const isSuperscript = getChild(font, "vertAlign")?.attributes.val === "superscript";
    const runText = isSuperscript ? formatSuperscript(text, runs[index - 1]?.text ?? "", runs[index + 1]?.text) : text;
    richText.text += runText;
    if (font) richText.textInStruckCell += runText;
  }
  return richText;
}

/** The zero-based column index of a reference such as `AB12`. */
function parseColumnIndex(reference = ""): number | undefined {
  const letters = /^[A-Z]{1,3}/.exec(reference)?.[0];
  if (letters === undefined) return undefined;
  return letters.split("").reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1;
}

/** Repeats a merged cell in each row of `range`, so that every row reads alone. Returns the characters added. */
function fillMergedRange(rows: Map<number, SheetRow>, range = ""): number {
  const [top = 0, bottom = 0] = range.match(/\d+/g)?.map(Number) ?? [];
  const columnIndex = parseColumnIndex(range) ?? 0;
  const text = rows.get(top)?.cells[columnIndex] ?? "";
  let addedCount = 0;
  for (let rowNumber = top + 1; text !== "" && rowNumber <= bottom; rowNumber++) {
    const cells = rows.get(rowNumber)?.cells;
    if (!cells || cells[columnIndex] !== undefined) break;
    cells[columnIndex] = text;
    addedCount += text.length;
  }
  return addedCount;
}

/** Removes hidden and struck rows and hidden columns without leaving a gap, since a gap can separate two tables. */
function buildVisibleGrid(
  rows: Map<number, SheetRow>,
  hiddenRanges: ColumnRange[],
  width: number,
): { grid: string[][]; hiddenRowCount: number; hiddenColumnCount: number } {
  const isHiddenColumn = new Uint8Array(width);
  for (const [first, last] of hiddenRanges) isHiddenColumn.fill(1, first - 1, last);
  const omittedColumns = new Set<number>();
  const grid: string[][] = [];
  let [hiddenRowCount, previousNumber] = [0, 0];
  for (const [rowNumber, { cells, isHidden }] of rows) {
    if (rowNumber > previousNumber + 1) grid.push([]);
    previousNumber = rowNumber;
    const visibleCells = Array.from(cells).filter((cell, index) => {
      if (cell && isHiddenColumn[index]) omittedColumns.add(index);
      return !isHiddenColumn[index];
    });
    if (isHidden) hiddenRowCount++;
    else if (cells.some(Boolean)) grid.push(visibleCells);
  }
  return { grid, hiddenRowCount, hiddenColumnCount: omittedColumns.size };
}

/** Reads what a user sees of the workbook at `mainPath`: no hidden sheet, row or column, and no struck text. */
export async function parseXlsx(office: OfficePackage, mainPath: string, mode: ValueMode): Promise<Workbook> {
  const relations = await office.readRelations(mainPath);
  const sheetPaths = new Map(relations.map(({ id, path }) => [id, path]));
  const root = await office.readXml(mainPath);
  const sharedStrings: RichText[] = [];
  await office.readXml(
    findRelationPath(relations, "sharedStrings"),
    (element) => element.name === "si" && sharedStrings.push(parseRichText(element)) > 0,
  );
  const styles = parseCellStyles(await office.readXml(findRelationPath(relations, "styles")), mode);
  const epochDays = isTrue(findAll(root, "workbookPr")[0]?.attributes.date1904) ? DAYS_FROM_1900_TO_1904 : 0;
  const workbook: Required<Workbook> = { sheets: [], notes: [], textNumbers: new Set() };
  let [cellCount, uncalculatedCount] = [0, 0];

  const noteOmission = (kind: "sheet" | "column" | "row" | "struckCell", count: number, sheet: string): void => {
    if (count > 0) workbook.notes.push(tableMessages.hiddenContent(kind, count, sheet));
  };

  /** Returns null if all of `cell` is struck. */
  function readCell(cell: XmlElement): string | null {
    const { t: type = "n", s: styleIndex = "0" } = cell.attributes;
    const style = styles[Number(styleIndex)] ?? {};
    const value = getChild(cell, "v")?.text ?? "";
    if (value !== "" && type !== "s") {
      if (style.isStruck) return null;
      if (type !== "b") return type === "n" ? formatOfficeNumber(value, style.numberFormat, epochDays) : value;
      return style.isCheckbox ? `[${isTrue(value) ? "x" : " "}]` : String(isTrue(value)).toUpperCase();
    }
    // A formula of type "str" may evaluate to an empty string.
    if (value === "" && type !== "str" && getChild(cell, "f")) uncalculatedCount++;
    const richText = value === "" ? parseRichText(getChild(cell, "is")) : sharedStrings[Number(value)];
    const text = (style.isStruck ? richText?.textInStruckCell : richText?.text) ?? "";
    if (text.length < 60 && /\d[.,]\d/.test(text) && classifyCell(normalizeCell(text)) === "number")
      workbook.textNumbers.add(normalizeCell(text));
    return text === "" && richText?.text ? null : text.replace(/_x000[AD]_/g, "\n");
  }

  async function readSheet(name: string, path: string | undefined): Promise<void> {
    const rows = new Map<number, SheetRow>();
    const hiddenRanges: ColumnRange[] = [];
    let [width, height, rowNumber, struckCount] = [0, 0, 0, 0];
    await office.readXml(path, ({ name: tag, attributes, children }) => {
      if (tag === "mergeCell") office.chargeTableBudget(0, fillMergedRange(rows, attributes.ref));
      const isHidden = isTrue(attributes.hidden) || Number(attributes.width ?? attributes.ht) === 0;
      if (tag === "col" && isHidden) hiddenRanges.push([Number(attributes.min), Number(attributes.max)]);
      if (tag !== "row") return false;
      rowNumber = Number(attributes.r ?? rowNumber + 1);
      const cells: string[] = [];
      let columnIndex = -1;
      for (const cell of children) {
        columnIndex = parseColumnIndex(cell.attributes.r) ?? columnIndex + 1;
        const text = readCell(cell);
        if (text !== "") cells[columnIndex] = text ?? "";
        if (text === null) struckCount++;
        // One long string can be shared by every cell.
        office.chargeTableBudget(0, text?.length);
      }
      if (cells.length === 0) return true;
      height += rowNumber === 1 || rows.has(rowNumber - 1) ? 1 : 2;
      width = Math.max(width, cells.length);
      rows.set(rowNumber, { cells, isHidden });
      checkLimit(office.name, "cells", cellCount + height * width);
      return true;
    });
    cellCount += height * width;
    const { grid, hiddenRowCount, hiddenColumnCount } = buildVisibleGrid(rows, hiddenRanges, width);
    noteOmission("column", hiddenColumnCount, truncateLine(name, 40));
    noteOmission("row", hiddenRowCount, truncateLine(name, 40));
    noteOmission("struckCell", struckCount, truncateLine(name, 40));
    const tables = findGridTables(grid);
    if (tables.length > 0) workbook.sheets.push({ name, tables });
  }

  const hiddenSheetNames: string[] = [];
  for (const { attributes } of findAll(root, "sheet")) {
    const { name = "", state = "", id = "" } = attributes;
    if (/hidden/i.test(state)) hiddenSheetNames.push(name);
    else await readSheet(name, sheetPaths.get(attributes["r:id"] ?? id));
  }
  noteOmission("sheet", hiddenSheetNames.length, truncateLine(hiddenSheetNames.join(", "), 80));
  if (uncalculatedCount > 0) workbook.notes.unshift(tableMessages.uncalculated(uncalculatedCount));
  return workbook;
}
