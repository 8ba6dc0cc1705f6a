import { memoize } from "../../text/counts.ts";
import { decodeSymbolFont } from "../symbol-fonts.ts";
import type { Font } from "./geometry.ts";

/** Placeholders of one character each, which become unreadable markers once the layout is known. */
export const UNREADABLE_SYMBOL = "\uFFFD";
export const UNREADABLE_FORMULA = "\uFFFC";

/** The properties of a pdf.js font that are used here. A font that failed to load has none. */
export interface FontData {
  name?: string;
  fallbackName?: string;
  bold?: boolean;
  vertical?: boolean;
  isType3Font?: boolean;
  fontMatrix?: number[];
  bbox?: number[];
  defaultVMetrics?: number[];
}

export interface LoadedFont extends Font {
  /** Converts glyph widths to text space. */
  widthScale: number;
  /** The em in text space: 1, except in a Type 3 font with units of its own. */
  emScale: number;
  /** The text of a glyph: `""` for a format character, `" "` for a space. */
  decodeGlyph: (unicode: string) => string;
}

const MATH_FONT = /^(?:CM(?:MI|B?SY|EX)|MS[AB]M|MT(?:MI|SY|EX)|r?[tp]x(?:mi|sy|ex))|Math/i;
/** TeX's fonts of large operators and delimiters, whose codes map to arbitrary letters. */
const EXTENSION_FONT = /^(?:CMEX|MTEX|[tp]xex|LMMathExtension|MT-?Extra)/i;
const SYMBOL_FONT = /^(?:Symbol(?=$|MT|[-,])|Webdings|Wingdings)(?:[ -]?([23]))?/i;
/** Large operators, and pieces of tall brackets. */
const TWO_DIMENSIONAL = /[∏-∑∫-∳⋀-⋃⎛-⎳\uF8E5-\uF8FE]/;
/** Ligatures, radicals that fonts give for the identical kanji, and presentation forms. */
const COMPATIBILITY_FORM = /[\u2126\u2E80-\u2FDF\uFB00-\uFDFF\uFE10-\uFE19\uFE30-\uFE48\uFE70-\uFEFC]/g;
/** Pairs of a character and its equivalent, where NFKC gives none or a half-width one. */
const EQUIVALENTS =
  "⻄西⻑長⻘青⻝食⻤鬼⻨麦⻩黄⻫斉⻭歯⻯竜⻲亀⺠民⻁虎⻣骨︐，︓：︔；︕！︖？︙…︰‥︱―︵（︶）︷｛︸｝﹇［﹈］";
/** Adobe's private-use codes of old-style digits and small capitals are U+F700 plus the ASCII code. */
const ADOBE_VARIANT = /[\uF721-\uF77A]/g;
/** TeX's bitmap fonts have no Unicode table. These are the codes of the OT1 and T1 encodings outside ASCII. */
const OT1_CODES = { 11: "ff", 12: "fi", 14: "ffi", 15: "ffl" };
const T1_CODES = { 16: "“", 17: "”", 21: "–", 22: "—", 27: "ff", 28: "fi", 29: "fl", 30: "ffi", 31: "ffl" };
const TEX_CODES: Record<number, string> = { ...OT1_CODES, ...T1_CODES };

export function createFont(id: string, data: FontData): LoadedFont {
  const name = (data.name ?? "").replace(/^[A-Z]{6}\+/, "");
  const { fontMatrix: [widthScale = 0.001, , , heightScale = 0.001] = [], bbox: [, bottom = 0, , top = 0] = [] } = data;
  const glyphHeight = data.isType3Font ? Math.abs((top - bottom) * heightScale) : 0;
  return {
    id,
    name,
    isBold: data.bold === true || /bold|black|heavy|demi|-medi$|^(?:CM|SF)BX|-W[6-9]/i.test(name),
    isMonospace: data.fallbackName === "monospace",
    isMath: MATH_FONT.test(name),
    isVertical: data.vertical === true,
    widthScale,
    emScale: glyphHeight > 4 || (glyphHeight > 0 && glyphHeight < 0.2) ? glyphHeight : 1,
    decodeGlyph: memoize((unicode: string) => decodeGlyph(unicode, name, data.isType3Font === true)),
  };
}

function decodeGlyph(unicode: string, fontName: string, isType3: boolean): string {
  const texText = isType3 ? TEX_CODES[unicode.charCodeAt(0)] : undefined;
  if (texText) return texText;
  if (EXTENSION_FONT.test(fontName)) return /[p-t√]/.test(unicode) ? "√" : UNREADABLE_FORMULA;
  if (/^\s+$/.test(unicode)) return " ";
  if (/^(?!\u00AD)\p{Cf}+$/u.test(unicode)) return "";
  const text = decodeSymbolCode(unicode, fontName);
  if (TWO_DIMENSIONAL.test(text)) return UNREADABLE_FORMULA;
  return (
    text
      // Word maps each letter of an equation to two copies of its character.
      .replace(/^([\u{1D400}-\u{1D7FF}])\1$/u, "$1")
      .replace(ADOBE_VARIANT, (variant) => String.fromCharCode(variant.charCodeAt(0) - 0xf700))
      .replace(COMPATIBILITY_FORM, (form) =>
        EQUIVALENTS.includes(form) ? EQUIVALENTS.charAt(EQUIVALENTS.indexOf(form) + 1) : form.normalize("NFKC"),
      )
      .replace(/[\p{Cc}\p{Co}\p{Cn}]/gu, UNREADABLE_SYMBOL)
  );
}

/** Decodes the raw code of a symbol font. Symbol has no Latin letters, so a letter in it is a code too. */
function decodeSymbolCode(unicode: string, fontName: string): string {
  const [match, variant] = SYMBOL_FONT.exec(fontName) ?? [];
  if (!match) return unicode;
  const family = match.replace(/[ -]?[23]$/, "");
  const isCode = (/^s/i.test(family) ? /^[A-Za-z\uF020-\uF0FF]$/ : /^[!-\u00FF\uF020-\uF0FF]$/).test(unicode);
  if (!isCode) return unicode;
  // The shadowed square at code 0x71 is a stock bullet of PowerPoint.
  if (/^wingdings$/i.test(match) && /[q\uF071]/.test(unicode)) return "•";
  const text = decodeSymbolFont(unicode, variant ? `${family} ${variant}` : family);
  return text.length > 2 ? UNREADABLE_SYMBOL : text;
}
