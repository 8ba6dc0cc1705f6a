import type { TextStyle } from "./elements.ts";
import { measureText } from "./text-width.ts";

/** The cost of a break by its position. A line costs 1, plus the square of the fraction of it that is empty. */
const PENALTIES = {
  clause: -0.08,
  space: 0,
  phrase: 0,
  afterFunctionWord: 0.06,
  afterHyphen: 0.15,
  beforeUnit: 0.3,
  /** Added before the last of several words. */
  orphan: 0.3,
  insidePhrase: 0.7,
  insideIdentifier: 1.5,
  insideJapaneseWord: 3,
  insideWord: 10,
  prohibited: 30,
};
/** Keeps the time linear for text without width. */
const MAX_LINE_GRAPHEME_COUNT = 400;
/** Absorbs rounding errors, so that text fits its own measured width. */
const EPSILON = 1e-6;

const GRAPHEME = /\p{RI}{2}|[^](?:[\p{M}\p{Emoji_Modifier}\uff9e\uff9f\u{e0020}-\u{e007f}]|\u200d[^]?)*/gu;
const UNSPACED = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\uff00-\uff60]/u;
/** Bounded, since the time of `Intl.Segmenter` is quadratic in the length of its input. */
const UNSPACED_RUN = new RegExp(`${UNSPACED.source}{1,200}`, "gu");
const HIRAGANA = /\p{sc=Hiragana}/u;
/** Kinsoku: the characters that must not start a line, and those that must not end one. */
const NO_LINE_START =
  /[、。，．・：；？！‼）］｝〕〉》」』】〙〗’”ー〜～々ゝゞヽヾぁぃぅぇぉっゃゅょゎァィゥェォッャュョヮヵヶ…‥％℃,.:;?!%)\]}]/;
const NO_LINE_END = /[（［｛〔〈《「『【〘〖‘“￥＄([{$£€¥]/;
const FUNCTION_WORD = /(?:^| )(?:a|an|the|its|our|your|their|of|to|in|on|at|by|for|and|or) $/i;
/** A capitalized word, such as a month, or a qualifier. */
const NUMBER_PREFIX = /\b(?:\p{Lu}\p{L}*|over|under|about|nearly|than) $/u;
const AUXILIARY = /^(?:ない|なかっ|ます|まし|ません|です|でし|れる|られ|たい)/;

/** A grapheme, with its width in em and the cost of a break before it. */
interface Grapheme {
  text: string;
  width: number;
  penalty: number;
}

let wordSegmenter: Intl.Segmenter | undefined;

/** Splits `text` into measured graphemes. The result is independent of the font size. */
export function analyzeText(text: string, style: Pick<TextStyle, "font" | "bold">): Grapheme[] {
  const wordsByOffset = new Map<number, string>();
  for (const run of text.matchAll(UNSPACED_RUN)) {
    wordSegmenter ??= new Intl.Segmenter("ja", { granularity: "word" });
    for (const { index, segment } of wordSegmenter.segment(run[0])) wordsByOffset.set(run.index + index, segment);
  }
  const unitStyle = { font: style.font, bold: style.bold, size: 1 };
  const orphanOffset = text.split(" ", 4).length > 3 ? text.lastIndexOf(" ") + 1 : -1;
  return Array.from(text.matchAll(GRAPHEME), ({ 0: grapheme, index }) => ({
    text: grapheme,
    width: measureText(grapheme, unitStyle),
    penalty:
      getPenalty(text.slice(Math.max(0, index - 11), index), grapheme, wordsByOffset.get(index)) +
      (index === orphanOffset ? PENALTIES.orphan : 0),
  }));
}

/** The cost of a break between `before` and `next`. `word` is the Japanese word that starts at `next`, if any. */
function getPenalty(before: string, next: string, word: string | undefined): number {
  const previous = Array.from(before).at(-1) ?? "";
  if (next === " ") return previous === " " ? PENALTIES.prohibited : Infinity;
  if (previous === " ") {
    if (/\d, $/.test(before) && /\d/.test(next)) return PENALTIES.beforeUnit;
    if (/[,.:;?!—、。] $/.test(before)) return PENALTIES.clause;
    if (/\d $/.test(before) || /[–—%:;?!]/.test(next) || HIRAGANA.test(next)) return PENALTIES.beforeUnit;
    if (/\d/.test(next) && NUMBER_PREFIX.test(before)) return PENALTIES.beforeUnit;
    return FUNCTION_WORD.test(before) ? PENALTIES.afterFunctionWord : PENALTIES.space;
  }
  if (NO_LINE_START.test(next) || NO_LINE_END.test(previous)) return PENALTIES.prohibited;
  if (!UNSPACED.test(previous) && !UNSPACED.test(next)) {
    if (/\p{L}{2}[-–—]$/u.test(before)) return PENALTIES.afterHyphen;
    return /[/_\\&=-]/.test(previous) ? PENALTIES.insideIdentifier : PENALTIES.insideWord;
  }
  if (/[、。，．：；？！　]/.test(previous)) return PENALTIES.clause;
  if (NO_LINE_END.test(next) || previous === "・") return PENALTIES.phrase;
  if (/[\d０-９]/.test(previous) || (word === undefined && UNSPACED.test(next))) return PENALTIES.insideJapaneseWord;
  // A phrase is a content word with the particles and inflections after it, which are in hiragana.
  if (!HIRAGANA.test(next))
    return HIRAGANA.test(previous) && !/[おご]/.test(previous) ? PENALTIES.phrase : PENALTIES.insidePhrase;
  if (previous === "を" || (/[はがにでとも]/.test(previous) && (word?.length ?? 0) > 2)) return PENALTIES.afterHyphen;
  return word && word.length > 1 && !AUXILIARY.test(word) ? 2 * PENALTIES.insidePhrase : PENALTIES.insideJapaneseWord;
}

interface BrokenText {
  lines: Grapheme[][];
  /** Whether a line ends inside a word. */
  splitsWord: boolean;
}

/**
 * Chooses the breaks of least total cost for lines of `maxWidth` em. A higher `lineCost` gives fewer lines, and a lower
 * `lastLineWeight` a shorter last line.
 */
export function findBreaks(
  graphemes: Grapheme[],
  maxWidth: number,
  { lineCost = 1, lastLineWeight = 0.7 } = {},
): BrokenText {
  const offsets = [0];
  for (const { width } of graphemes) offsets.push(offsets.at(-1)! + width);
  const costs = [0];
  const starts = [0];
  for (let end = 1; end <= graphemes.length; end++) {
    const penalty = graphemes[end]?.penalty ?? 0;
    const right = offsets[graphemes[end - 1]?.text === " " ? end - 1 : end]!;
    const weight = end === graphemes.length ? lastLineWeight : 1;
    costs[end] = Infinity;
    for (let start = end - 1; start >= Math.max(0, end - MAX_LINE_GRAPHEME_COUNT) && penalty < Infinity; start--) {
      const emptyFraction = 1 - (right - offsets[start]!) / maxWidth;
      // A single grapheme that exceeds `maxWidth` still gets a line.
      if (emptyFraction < -EPSILON && costs[end]! < Infinity) break;
      const cost = costs[start]! + lineCost + penalty + weight * Math.min(1, emptyFraction ** 2);
      if (cost < costs[end]!) [costs[end], starts[end]] = [cost, start];
    }
  }
  const lines: Grapheme[][] = [];
  for (let end = graphemes.length; end > 0; end = starts[end]!) lines.push(graphemes.slice(starts[end], end));
  lines.reverse();
  return { lines, splitsWord: lines.slice(1).some(([first]) => first!.penalty >= PENALTIES.insideIdentifier) };
}

export const joinGraphemes = (graphemes: Grapheme[]): string =>
  graphemes
    .map(({ text }) => text)
    .join("")
    .trimEnd();

/** The longest prefix of `graphemes` that fits `maxWidth` em, ending at a word if that loses little. */
export function takePrefix(graphemes: Grapheme[], maxWidth: number): Grapheme[] {
  let width = 0;
  const overflowIndex = graphemes.findIndex((grapheme) => (width += grapheme.width) > maxWidth);
  if (overflowIndex < 0) return graphemes;
  const wordIndex = graphemes.slice(0, overflowIndex + 1).findLastIndex(({ penalty }) => penalty < 1);
  return graphemes.slice(0, wordIndex > 0.7 * overflowIndex ? wordIndex : overflowIndex);
}
