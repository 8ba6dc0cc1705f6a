import { franc } from "franc-min";

const SAMPLE_CHARACTER_COUNT = 600;
/** Below this many letters, trigram counts cannot distinguish languages of the Latin script. */
const MIN_RELIABLE_LATIN_LETTERS = 80;
const MIN_RELIABLE_WORDS = 10;
const MIN_DIACRITIC_SHARE = 0.015;
/** Below this many kanji, Japanese may well have no kana. */
const MIN_RELIABLE_KANJI = 30;
/** Words that are common in English and absent from related languages. */
const ENGLISH_WORDS = /\b(?:the|and|with|that|this|from|it|you|please|about|should|which)\b/gi;
const COMMON_LATIN = "eng spa por fra deu ita nld swe pol ces hun ron tur vie ind tgl swh".split(" ");

/** The BCP 47 primary tag of a text, or null when it has no words: a URL, a path, digits, an id. */
export function detectLanguage(text: string): string | null {
  const prose = extractProse(sampleText(text));
  const countMatches = (pattern: RegExp): number => prose.match(pattern)?.length ?? 0;
  const letters = countMatches(/\p{L}/gu);
  const latin = countMatches(/\p{sc=Latin}/gu);
  const kana = countMatches(/[\p{sc=Hiragana}\p{sc=Katakana}]/gu);
  const kanji = countMatches(/\p{sc=Han}/gu);
  const other = letters - latin - kana - kanji;
  const english = countMatches(ENGLISH_WORDS);

  if (letters === latin && latin < 2) return null;
  if (other > kana + kanji && other * 2 > latin)
    return toLanguageTag(franc(prose.replace(/\p{sc=Latin}/gu, ""), { minLength: 1 }));
  // Japanese text often contains Latin words but is identified by its particles; English text only quotes Japanese.
  const particles = countMatches(/[をにではがのてと]/g);
  if (kana + kanji > 0 && ((kana + kanji) * 2 >= latin || (particles > english && (kana + kanji) * 12 >= latin))) {
    return kanji >= MIN_RELIABLE_KANJI && kana * 20 < kanji ? "zh" : "ja";
  }
  // Names and codes in table cells do not indicate a language, unless diacritics are frequent.
  const hasDiacritics = latin - countMatches(/[a-z]/gi) > latin * MIN_DIACRITIC_SHARE;
  const phrases = hasDiacritics ? prose : removeShortCells(prose);
  const phraseWords = phrases.match(/\p{L}+/gu) ?? [];
  const isReliable =
    phraseWords.join("").length >= MIN_RELIABLE_LATIN_LETTERS && new Set(phraseWords).size >= MIN_RELIABLE_WORDS;
  if (!isReliable || english * 150 > latin) return "en";
  return toLanguageTag(franc(phrases, { only: COMMON_LATIN })) ?? "en";
}

/** Removes each cell of a pipe table that has fewer than three lower-case words. */
function removeShortCells(text: string): string {
  return text.replace(/\|[^|\n]*/g, (cell) => ((cell.match(/ \p{Ll}/gu)?.length ?? 0) < 3 ? " " : cell));
}

/**
 * Whether `text` is plausibly in the language `tag`. A few foreign words may be names, and within one writing script
 * only a long English text is detected as a mismatch.
 */
export function isWrittenIn(tag: string, text: string): boolean {
  const [expected, detected] = [new Intl.Locale(tag).language, detectLanguage(text)];
  if (detected === null || detected === expected || (expected === "zh" && detected === "ja" && !/[ぁ-ん]/.test(text)))
    return true;
  const getWritingScript = (language: string): string | undefined => new Intl.Locale(language).maximize().script;
  if (getWritingScript(detected) === getWritingScript(expected))
    return detected !== "en" || text.length < 1.5 * MIN_RELIABLE_LATIN_LETTERS;
  return getWritingScript(detected) === "Latn" && (text.match(/\b[a-z]{2,}/g)?.length ?? 0) < 3;
}

/** Samples the start, middle and end of `text`, so that a preface or licence does not determine the result. */
function sampleText(text: string): string {
  if (text.length <= SAMPLE_CHARACTER_COUNT * 5) return text;
  return [0.5, 0.3, 0.7, 0.1, 0.9]
    .map((fraction) => Math.floor((text.length - SAMPLE_CHARACTER_COUNT) * fraction))
    .map((start) => text.slice(start, start + SAMPLE_CHARACTER_COUNT))
    .join(" ");
}

function extractProse(text: string): string {
  return text
    .replace(/https?:\/\/[!-~]+|`[^`\n]*`/g, " ")
    .replace(
      /(?<![^\s"'「『、。])[^\s"'「『、。]{1,200}\.(?:md|markdown|txt|html?|pdf|docx|pptx|csv|xlsx|json)\b/gi,
      " ",
    )
    .replace(/(?<!\S)(?:~|\.{1,2})?\/\S+/g, " ")
    .replace(/[!-~]+/g, (token) => (/[\d/\\_@]|\w\.\w/.test(token) ? " " : token));
}

function toLanguageTag(iso639Part3: string): string | null {
  return iso639Part3 === "und" ? null : new Intl.Locale(iso639Part3).language;
}
