import { splitSentences } from "../text/sentences.ts";

const wordSegmenter = new Intl.Segmenter("ja", { granularity: "word" });
/** Punctuation and particles stay with the word before them. */
const NO_BREAK_BEFORE = /^(?:[\s.,;:!?%)\]”’、。，！？」』）ー]|\p{sc=Hiragana})/u;

/** Splits `text` into sentences, and each into even chunks of at most `limit`, after a comma or else between words. */
export function splitIntoChunks(text: string, limit: number): string[] {
  return splitSentences(text.replace(/\s+/g, " ")).flatMap((sentence) => wrapText(sentence, limit));
}

export function wrapText(text: string, limit: number): string[] {
  const parts: string[] = [];
  let rest = text;
  while (rest.length > limit) {
    const targetLength = rest.length / Math.ceil(rest.length / limit);
    const computeBreakCost = (position: number): number =>
      Math.abs(position - targetLength) +
      (NO_BREAK_BEFORE.test(rest.charAt(position)) ? limit : 0) +
      (/[!-~]{2}/.test(rest.slice(position - 1, position + 1)) ? limit : 0) -
      (/(?:[,;:] |、)$/.test(rest.slice(0, position)) ? limit / 3 : 0);
    const breaks = Array.from(wordSegmenter.segment(rest.slice(0, limit + 1)), ({ index }) => index).filter(Boolean);
    const position = breaks.toSorted((a, b) => computeBreakCost(a) - computeBreakCost(b))[0] ?? limit;
    parts.push(rest.slice(0, position).trim());
    rest = rest.slice(position).trim();
  }
  return [...parts, rest];
}
