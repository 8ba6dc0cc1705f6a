import { codePoint } from "dingbat-to-unicode";
import { formatUnreadableMarker } from "../text/markers.ts";

const SYMBOL_FONT = /^(?:symbol|webdings|wingdings(?: [23])?|mt extra|zapf ?dingbats|monotype sorts|marlett)$/i;
/** Single-byte codes, and their aliases at U+F000 plus the code. */
const GLYPH_CODE = /[!-\u00FF\uF020-\uF0FF]/g;
/** Common characters for glyphs whose exact Unicode equivalents few fonts and voices have. */
const COMMON_EQUIVALENTS = Object.entries({
  µ: "μ",
  "☐": "🞏🞐🞎❑❒□🗆",
  "☑": "🗹",
  "☒": "🗷🗵⮽⌧",
  "✓": "🗸",
  "✗": "🗶🗴",
  "←": "🡨🡸⇦",
  "→": "🡪🡺⇨",
  "↑": "🡩🡹⇧",
  "↓": "🡫🡻⇩",
});

/**
 * Converts `text` set in `fontName` to Unicode: in Symbol, `m` is µ and `-` is −. A glyph with no known equivalent
 * becomes an unreadable marker. Text in any other font is returned unchanged.
 */
export function decodeSymbolFont(text: string, fontName: string): string {
  if (!SYMBOL_FONT.test(fontName)) return text;
  return text.replace(GLYPH_CODE, (character) => {
    const glyph = codePoint(fontName, character.charCodeAt(0) & 0xff)?.string;
    if (glyph === undefined) return formatUnreadableMarker("symbol");
    return COMMON_EQUIVALENTS.find(([, glyphs]) => glyphs.includes(glyph))?.[0] ?? glyph;
  });
}

/** The character with `code` in `fontName`. */
export function decodeSymbol(code: number, fontName: string): string {
  if (!(code >= 0x20 && code <= 0x10ffff)) return formatUnreadableMarker("symbol");
  return decodeSymbolFont(String.fromCodePoint(code), fontName);
}
