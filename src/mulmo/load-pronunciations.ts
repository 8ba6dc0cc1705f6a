import { z } from "zod";
import type { Grant } from "../access/grant.ts";
import { CallsheetError } from "../messages/callsheet-error.ts";
import { pronunciationMessages } from "../messages/style.ts";
import type { Pronunciations } from "../project/speech-text.ts";
import { decodeText } from "../sources/decode-text.ts";
import { loadDocument } from "../sources/load-document.ts";

const MAX_ENTRY_COUNT = 5000;
const MAX_MEGABYTES = 2;
const MAX_TERM_LENGTH = 200;
const termSchema = z.string().trim().min(1).max(MAX_TERM_LENGTH);
/** In order of precedence: a comma is the separator only if no other one matches. */
const SEPARATORS = [/\t/, /\s(?:=>?|->)\s/, /=>?|＝|→/, /,\s|[，、]/, /,/];

/** Reads a JSON object, or lines of `written = spoken`; a tab or a comma separates too, and `#` starts a comment line. */
export async function loadPronunciations(path: string, grant: Grant): Promise<Pronunciations> {
  const text = decodeText(await loadDocument(path, grant, { maxMegabytes: MAX_MEGABYTES }));
  const entries = /^\s*[{[]/.test(text) ? parseJsonEntries(text, path) : parseLineEntries(text, path);
  if (entries.length > MAX_ENTRY_COUNT)
    throw new CallsheetError("style", pronunciationMessages.tooMany(path, MAX_ENTRY_COUNT));
  return Object.fromEntries(entries);
}

function parseJsonEntries(text: string, path: string): [string, string][] {
  try {
    return Object.entries(z.record(termSchema, termSchema).parse(JSON.parse(text)));
  } catch (cause) {
    const key = cause instanceof z.ZodError ? cause.issues[0]?.path[0] : undefined;
    const message =
      key === undefined
        ? pronunciationMessages.notJson(path)
        : pronunciationMessages.badEntry(path, String(key), MAX_TERM_LENGTH);
    throw new CallsheetError("style", message, { cause });
  }
}

function parseLineEntries(text: string, path: string): [string, string][] {
  return text.split(/\r\n?|\n/).flatMap((raw, index): [string, string][] => {
    const line = raw.trim();
    if (line === "" || /^(?:#|\/\/)/.test(line)) return [];
    const found = SEPARATORS.map((separator) => separator.exec(line)).find(Boolean);
    const sides = found ? [line.slice(0, found.index), line.slice(found.index + found[0].length)] : [];
    const { data } = z
      .tuple([termSchema, termSchema])
      .safeParse(sides.map((part) => part.trim().replace(/^"(.*)"$/, "$1")));
    if (!data)
      throw new CallsheetError(
        "style",
        pronunciationMessages.badLine(path, index + 1, line.slice(0, 40), MAX_TERM_LENGTH),
      );
    return [data];
  });
}
