import { CsvError, type Options, parse } from "csv-parse/sync";
import { CallsheetError } from "../messages/callsheet-error.ts";
import { sourceMessages } from "../messages/sources.ts";
import { findGridTables } from "../tables/grid.ts";
import { countOccurrences, findMaxBy } from "../text/counts.ts";
import { decodeText, normalizeText } from "./decode-text.ts";
import { checkLimit, type LoadedDocument } from "./format.ts";
import type { Workbook } from "./workbook.ts";

const SEPARATORS = ["\t", ";", ",", "|"];
const SAMPLE_CHARACTERS = 20_000;
/** The code fence around a table that was copied from a chat. */
const CODE_FENCE = /^```\w*\n|\n```\s*$/g;
const LENIENT_OPTIONS: Options = { relax_column_count: true, relax_quotes: true, ltrim: true };

/** Parses a CSV or TSV file as one unnamed sheet, with every value as it was written. */
export function parseCsv(loaded: LoadedDocument, encoding?: string): Workbook {
  const content = normalizeText(decodeText(loaded, encoding)).replace(CODE_FENCE, "");
  // Excel's separator declaration.
  const [hint = "", declaredSeparator] = /^"?sep=(.)"?\n/i.exec(content) ?? [];
  const text = content.slice(hint.length);
  let [width, height] = [0, 0];
  const countCells = (row: string[]): string[] => {
    width = Math.max(width, row.length);
    checkLimit(loaded.name, "cells", width * ++height);
    return row;
  };
  try {
    const delimiter = declaredSeparator ?? detectSeparator(text);
    const grid = parse(text, { ...LENIENT_OPTIONS, delimiter, on_record: countCells });
    return { sheets: [{ name: null, tables: findGridTables(grid) }], notes: [] };
  } catch (cause) {
    if (!(cause instanceof CsvError)) throw cause;
    throw new CallsheetError("source", sourceMessages.unclosedQuote(loaded.name), { cause });
  }
}

/**
 * The separator that splits the most rows into the same number of cells. The comma loses a tie, since numbers contain
 * commas.
 */
function detectSeparator(text: string): string {
  const countAlignedRows = (delimiter: string): number => {
    const rows = parse(text.slice(0, SAMPLE_CHARACTERS), {
      ...LENIENT_OPTIONS,
      delimiter,
      skip_records_with_error: true,
    });
    return Math.max(0, ...countOccurrences(rows.map(({ length }) => length).filter((width) => width > 1)).values());
  };
  return findMaxBy(SEPARATORS, countAlignedRows) ?? ",";
}
