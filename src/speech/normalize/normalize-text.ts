import { diffArrays } from "diff";
import { findPronunciations, type Pronunciations } from "../../project/speech-text.ts";
import type { Language } from "../../text/localized.ts";
import { speakSymbols } from "../../text/normalize-for-speech.ts";
import {
  applyReplacements,
  applyRules,
  createSpokenText,
  type Replacement,
  type SpeechRule,
  type SpokenText,
} from "../spoken-text.ts";
import { ENGLISH_RULES } from "./english-rules.ts";
import { JAPANESE_RULES } from "./japanese-rules.ts";

const CHARACTER_RULES: SpeechRule[] = [
  [/[\u00ad\u200b\u2060\p{Variation_Selector}]|(?<!\p{L}\p{M}?)\u200d|(?![©®™])\p{Extended_Pictographic}/gu, ""],
  [/[\s\p{Cc}]{2,}|(?! )[\s\p{Cc}]/gu, " "],
  // Full-width letters and digits, half-width katakana, ligatures, Roman numerals and enclosed forms.
  [
    /[０-９Ａ-Ｚａ-ｚ＄％＆＋＝＠／￥ﬀ-ﬆⅠ-Ⅻ①-⑳₀-₉㌀-㏿]|(?<=[０-９])[，．：](?=[０-９])|[ｦ-ﾟ]+|\p{L}\p{Mn}+/gu,
    ([characters]) => characters.normalize("NFKC"),
  ],
  [/[¼-¾⅓-⅞]/g, ([fraction]) => ` ${fraction.normalize("NFKC").replace("⁄", "/")}`],
  [/[‘’ʼ]/g, "'"],
  [/[‐‑]/g, "-"],
  [/\bhttps?:\/\/(?:www\.)?/g, ""],
  // The brackets of type arguments are not comparisons.
  [/(?<=\b[A-Z]\w{0,40})<(?=[\w&, ]{1,40}>)|(?<=\b[A-Z]\w{0,40}<[\w&, ]{1,40})>/g, " "],
];
const LANGUAGE_RULES: Record<Language, SpeechRule[]> = { en: ENGLISH_RULES, ja: JAPANESE_RULES };
/** Bounds the time of one diff, which is quadratic in the number of changes. */
const SYMBOL_WINDOW = /.{1,1000}(?:[.!?] |[。！？]|$)|.{1,1000}/gsu;
const DIFF_TOKEN = /[A-Za-z]+|\d+(?:[.,]\d+)*|./gsu;

/**
 * Converts `written` to the text that a voice of `language`, a primary tag, reads. Notation is spelled out only in
 * English and Japanese.
 */
export function normalizeText(written: string, language: string, pronunciations: Pronunciations): SpokenText {
  const pronounced = applyReplacements(createSpokenText(written), findPronunciations(written, pronunciations));
  const plain = applyRules(pronounced, CHARACTER_RULES);
  if (language !== "en" && language !== "ja") return plain;
  // The writers have already done this to their narration, but not to text that a user edited.
  const symbols = Array.from(plain.text.matchAll(SYMBOL_WINDOW), ({ 0: text, index }) =>
    findReplacements(text, speakSymbols(text, language), index),
  );
  return applyRules(applyReplacements(plain, symbols.flat()), [...LANGUAGE_RULES[language], [/ {2,}/g, " "]]);
}

/** The replacements that turn `before`, which starts at `offset`, into `after`. */
function findReplacements(before: string, after: string, offset: number): Replacement[] {
  if (before === after) return [];
  const replacements: Replacement[] = [];
  let position = offset;
  for (const { value, added, removed } of diffArrays(before.match(DIFF_TOKEN) ?? [], after.match(DIFF_TOKEN) ?? [])) {
    const [text, start] = [value.join(""), position];
    if (!added) position += text.length;
    if (added || removed) replacements.push({ start, end: position, spoken: added ? text : "" });
  }
  return replacements;
}
