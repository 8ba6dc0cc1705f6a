import { normalizeText } from "../decode-text.ts";
import type { ExtractedDocument, LoadedDocument } from "../format.ts";
import { formatWorkbook } from "../workbook.ts";
import { readOfficePackage } from "./package.ts";
import { parseDocx } from "./parse-docx.ts";
import { parsePptx } from "./parse-pptx.ts";
import { parseXlsx } from "./parse-xlsx.ts";

/** Parses a Word, PowerPoint or Excel file, detecting the type from its content. */
export async function parseOffice(loaded: LoadedDocument): Promise<ExtractedDocument> {
  const extracted = await readOfficePackage(loaded, async (office, mainPath) => {
    if (mainPath.startsWith("xl/")) return formatWorkbook(await parseXlsx(office, mainPath, "displayed"));
    return mainPath.startsWith("ppt/") ? parsePptx(office, mainPath) : parseDocx(office, mainPath);
  });
  return { ...extracted, markdown: normalizeText(extracted.markdown) };
}
