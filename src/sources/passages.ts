import { groupAdjacent } from "../text/counts.ts";
import { LIST_MARKER } from "../text/markup.ts";
import { toPlainText } from "../text/plain-text.ts";
import { splitRunOn } from "../text/run-on.ts";
import { locateParts, splitSentences } from "../text/sentences.ts";
import type { Passage } from "./source.ts";

const MAX_PASSAGE_CHARACTERS = 900;
const MAX_TABLE_CHARACTERS = 2400;

/** A list's items, nested ones included, each an exact substring of the passage without its marker. */
export function extractListItems(passage: Pick<Passage, "text">): string[] {
  return passage.text
    .split("\n")
    .filter((line) => LIST_MARKER.test(line))
    .map((line) => line.replace(LIST_MARKER, "").trim());
}

/** The code between a code passage's fences. */
export function extractCode(passage: Pick<Passage, "text">): string {
  return toPlainText(passage.text);
}

/** Splits a block into exact substrings of a citable size. Code, images and tables are not split. */
export function splitBlock({ kind, text }: Pick<Passage, "kind" | "text">): string[] {
  if (text.length <= MAX_PASSAGE_CHARACTERS) return [text];
  const splitItem = (item: string): string[] => (item.length > MAX_PASSAGE_CHARACTERS ? item.split("\n") : [item]);
  if (kind === "list") return packParts(text, text.split(/\n(?! )/).flatMap(splitItem));
  if (kind === "prose" || kind === "quote") return packParts(text, splitSentences(text).flatMap(splitRunOn));
  return [text];
}

/** Splits a long table into several, each with a copy of the header so that it is self-contained. */
export function splitTable(table: string): string[] {
  const [header, delimiterRow, ...rows] = table.split("\n");
  // A long header is repeated less often, so that the output size stays linear in the input.
  const maxLength = Math.max(MAX_TABLE_CHARACTERS, 2 * (header?.length ?? 0));
  return packParts(rows.join("\n"), rows, maxLength).map((part) => `${header}\n${delimiterRow}\n${part}`);
}

/** Joins adjacent `parts` of `text` up to a maximum length. */
function packParts(text: string, parts: string[], maxLength = MAX_PASSAGE_CHARACTERS): string[] {
  const groups = groupAdjacent(
    locateParts(text, parts),
    ({ end }, _previous, [first]) => end - first.start <= maxLength,
  );
  return groups.map((spans) => text.slice(spans[0].start, spans.at(-1)?.end));
}
