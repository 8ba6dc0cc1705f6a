import { memoize } from "./counts.ts";

/** The English name of `lang`, for use in prompts. */
export function getLanguageName(lang: string): string {
  return new Intl.DisplayNames("en", { type: "language" }).of(lang) ?? lang;
}

/** Cached, since it is called for each sentence and `Intl.Locale` is slow to construct. */
export const getPrimaryTag = memoize((lang: string) => new Intl.Locale(lang).language, 100);

/** Whether a language is written without spaces between its words. */
export function isUnspaced(lang: string): boolean {
  return ["ja", "zh"].includes(getPrimaryTag(lang));
}

export function joinSentences(lang: string, sentences: string[]): string {
  return sentences.join(isUnspaced(lang) ? "" : " ");
}
