import { strToU8, zipSync } from "fflate";

type Cell = string | number | Date | { formula: string; value?: number } | null;

/** An XLSX file laid out as Excel saves one: shared strings, dates as day numbers, and no element for an empty row. */
export function createWorkbook(sheets: Record<string, Cell[][]>): Uint8Array {
  const strings: string[] = [];
  function cellXml(cell: Cell, index: string): string {
    if (cell === null) return "";
    if (typeof cell === "string") return `<c r="${index}" t="s"><v>${strings.push(cell) - 1}</v></c>`;
    if (typeof cell === "number") return `<c r="${index}" s="2"><v>${cell}</v></c>`;
    if (cell instanceof Date) return `<c r="${index}" s="1"><v>${cell.getTime() / 86_400_000 + 25_569}</v></c>`;
    return `<c r="${index}"><f>${cell.formula}</f><v>${cell.value ?? ""}</v></c>`;
  }
  const rowXml = (row: Cell[], index: number): string =>
    row.length === 0
      ? ""
      : `<row r="${index + 1}">${row.map((cell, column) => cellXml(cell, String.fromCodePoint(65 + column) + (index + 1))).join("")}</row>`;
  const formatRelationships = (...pairs: string[][]): string =>
    `<Relationships>${pairs.map(([type, target], index) => `<Relationship Id="r${index}" Type="x/${type}" Target="${target}"/>`).join("")}</Relationships>`;
  const names = Object.keys(sheets);
  const parts = {
    "_rels/.rels": formatRelationships(["officeDocument", "xl/workbook.xml"]),
    "xl/_rels/workbook.xml.rels": formatRelationships(
      ...names.map((_, index) => ["worksheet", `${index}.xml`]),
      ["styles", "styles.xml"],
      ["sharedStrings", "strings.xml"],
    ),
    "xl/workbook.xml": `<workbook><sheets>${names.map((name, index) => `<sheet name="${name}" r:id="r${index}"/>`).join("")}</sheets></workbook>`,
    "xl/styles.xml": '<styleSheet><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="3"/></cellXfs></styleSheet>',
    ...Object.fromEntries(
      Object.values(sheets).map((rows, index) => [
        `xl/${index}.xml`,
        `<worksheet><sheetData>${rows.map(rowXml).join("")}</sheetData></worksheet>`,
      ]),
    ),
    "xl/strings.xml": `<sst>${strings.map((text) => `<si><t>${text}</t></si>`).join("")}</sst>`,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
}
