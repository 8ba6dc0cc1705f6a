import type { WordTiming } from "../scenes/timeline.ts";

/** Text as a voice reads it, with a map from the written text that it was derived from. */
export interface SpokenText {
  text: string;
  /** For each offset of the written text, including its length, the corresponding offset in `text`. Nondecreasing. */
  offsets: number[];
}

/** The range from `start` to `end` is read as `spoken`. */
export interface Replacement {
  start: number;
  end: number;
  spoken: string;
}

/** Each match of the global pattern is replaced by the string, or by what the function returns. */
export type SpeechRule = [RegExp, string | ((match: RegExpExecArray) => string)];

const ALPHANUMERIC = /[\p{L}\p{N}]/u;
const wordSegmenter = new Intl.Segmenter("en", { granularity: "word" });

export function createSpokenText(written: string): SpokenText {
  return { text: written, offsets: Array.from({ length: written.length + 1 }, (_, offset) => offset) };
}

/** Applies `replacements`, which are ordered and disjoint. The letters and digits of a range share its spoken form. */
export function applyReplacements({ text, offsets }: SpokenText, replacements: Replacement[]): SpokenText {
  if (replacements.length === 0) return { text, offsets };
  const newOffsets: number[] = [];
  let result = "";
  for (const { start, end, spoken } of [...replacements, { start: text.length, end: text.length, spoken: "" }]) {
    const unchanged = text.slice(newOffsets.length, start);
    for (let index = 0; index < unchanged.length; index++) newOffsets.push(result.length + index);
    result += unchanged;
    const weights = Array.from({ length: end - start }, (_, index) => ALPHANUMERIC.test(text.charAt(start + index)));
    const totalWeight = weights.filter(Boolean).length || 1;
    let elapsedWeight = 0;
    for (const isCounted of weights) {
      newOffsets.push(result.length + Math.round((spoken.length * elapsedWeight) / totalWeight));
      if (isCounted) elapsedWeight++;
    }
    result += spoken;
  }
  return { text: result, offsets: offsets.map((offset) => newOffsets[offset] ?? result.length) };
}

/** Applies each of `rules` in order, to the result of the one before. */
export function applyRules(input: SpokenText, rules: SpeechRule[]): SpokenText {
  return rules.reduce((current, [pattern, replacement]) => {
    const replacements = Array.from(current.text.matchAll(pattern), (match) => ({
      start: match.index,
      end: match.index + match[0].length,
      spoken: typeof replacement === "string" ? replacement : replacement(match),
    }));
    return applyReplacements(current, replacements);
  }, input);
}

/** The timing of each word of `written`, given the timings of the words of its spoken text. */
export function mapWordTimings(written: string, { offsets }: SpokenText, spokenWords: WordTiming[]): WordTiming[] {
  let wordIndex = 0;
  // Offsets are requested in ascending order. Between two spoken words, a start belongs to the later one.
  const getTime = (spokenOffset: number, edge: "start" | "end"): number => {
    const isPast = ({ offset, length }: WordTiming): boolean => offset + length <= spokenOffset;
    for (let word = spokenWords[wordIndex]; word && isPast(word); word = spokenWords[wordIndex]) wordIndex++;
    const word = spokenWords[wordIndex];
    if (!word || (edge === "end" && spokenOffset <= word.offset)) return spokenWords[wordIndex - 1]?.end ?? 0;
    return word.start + ((word.end - word.start) * Math.max(0, spokenOffset - word.offset)) / word.length;
  };
  const roundTime = (seconds: number): number => Math.round(seconds * 1000) / 1000;
  return Array.from(wordSegmenter.segment(written))
    .filter(({ isWordLike }) => isWordLike)
    .map(({ index: offset, segment: { length } }) => {
      const start = getTime(offsets[offset] ?? 0, "start");
      const end = Math.max(start, getTime(offsets[offset + length] ?? 0, "end"));
      return { offset, length, start: roundTime(start), end: roundTime(end) };
    });
}
