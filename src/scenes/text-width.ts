import advanceWidths from "./advance-widths.json" with { type: "json" };
import type { TextStyle } from "./elements.ts";

export const FULL_WIDTH = /[\u1100-\u11ff\u2e80-\ud7ff\uf900-\ufaff\uff00-\uff60\p{Extended_Pictographic}]/u;

type TableName = keyof typeof advanceWidths;
const tables = new Map<TableName, Map<string, number>>();

/** Widths in em by character. The JSON file lists the characters of each width, in hundredths of an em. */
function loadTable(name: TableName): Map<string, number> {
  const table =
    tables.get(name) ??
    new Map(
      Object.entries(advanceWidths[name]).flatMap(([width, characters]) =>
        Array.from(characters, (character) => [character, Number(width) / 100] as const),
      ),
    );
  tables.set(name, table);
  return table;
}

/** The width in em of a character that a Japanese or a system font draws. */
function estimateWidth(character: string): number {
  if (/[\p{Mn}\p{Me}\p{Cf}]/u.test(character)) return character === "\ufe0f" ? 0.6 : 0;
  if (/[\p{Extended_Pictographic}\p{Emoji_Presentation}]/u.test(character)) return 1.3;
  if (/[\uff61-\uff9f]/.test(character)) return 0.55;
  return /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Thai}]/u.test(character) ? 0.75 : 1;
}

/** An upper bound of the width of `text`, in any bundled font of the role `font`. */
export function measureText(text: string, { font, size, bold }: Omit<TextStyle, "leading">): number {
  const table = loadTable(font === "code" ? "code" : bold ? "bold" : "regular");
  let ems = 0;
  for (const character of text) ems += table.get(character) ?? estimateWidth(character);
  return ems * size;
}
