import { MATH } from "./markers.ts";
import { CODE_SPAN } from "./markup.ts";
import { parseQuantities } from "./quantities.ts";

/** Lengths are in Latin characters, about 15 to a second of speech. A Chinese or Japanese character counts as three. */
const MIN_SEGMENT_LENGTH = 45;
const TARGET_SEGMENT_LENGTH = 130;
const MAX_SEGMENT_LENGTH = 260;
const WINDOW_LENGTH = 400;
const QUANTITY_CONTEXT_LENGTH = 24;
/** A text that ends in a full stop is one sentence unless it exceeds this length with hardly any commas. */
const MAX_SENTENCE_LENGTH = 600;
const MAX_CLAUSE_LENGTH = 200;

const IDEOGRAPH = /[\p{sc=Han}\p{scx=Hiragana}\p{scx=Katakana}]/gu;
/** Spans that are never split. */
const ATOMIC_SPAN = new RegExp(String.raw`${CODE_SPAN.source}|\[[^[\]]{1,60}\]|\([^()]{1,60}\)|「[^「」]{1,60}」`, "g");
/** A word that needs the next one, such as an article, a negation or a conjunction. */
const AFTER_OPEN_WORD = String.raw`(?<!\b(?:an?|the|of|to|in|on|at|by|for|with|from|and|or|but|so|if|when|unless|because|that|which|what|how|why|where|than|as|not|no|never|\w+n['’]t|is|are|was|were|be|has|have|had|do|does|did|can|will|would|i|we|you|they|he|she|think|said|says|know|mean|my|our|your|their|its|very|then|now|hence|though|although|while|during|into|about|between|under|over|after|before|such|each|any|these|those|may|must|should|could))`;
/** A word that restricts or completes what precedes it. */
const BEFORE_DEPENDENT_WORD = String.raw`(?!(?:if|unless|except|only|until|when|but|because|that|which|who|than|of|to|not|or|without|per)\b)`;
const SUBJECT = String.raw`(?:i|we|you|he|she|they|it|this|there|the|let['’]s)\b`;

/** Boundaries from the most to the least likely end of a sentence. A segment ends where the match ends. */
const BOUNDARIES = [
  String.raw`(?:です|ます|でした|ました|ません(?:でした)?|ましょう|でしょう|ください|である|だった)(?:よね|[ねよ])?(?:\s|(?![がかしとねよらっ、]|けど|けれ|の[でに]|でした|なら))|${AFTER_OPEN_WORD} (?=(?:so|now|okay|ok|anyway|next|and then|and so) ${SUBJECT}|(?:The|This|We|It|They|There|You) )`,
  String.raw`(?<=[たるだい])\s|${AFTER_OPEN_WORD} (?=and ${SUBJECT}|(?:i|we|he|she|they|there (?:is|are|was|were)|it(?:['’]s| is| was)|this (?:is|was))\b)`,
  String.raw`[;；、，](?!\d)|, ${BEFORE_DEPENDENT_WORD}|(?<=[っしい]た|[すいあれな]る|ない)(?=[こそ][のれ]|また|そして|しかし)`,
  String.raw`${AFTER_OPEN_WORD} (?=the |and )|(?<=ので|のに|けど|けれども?|ながら|[すた]が|[すただ]から|[っしい]て)(?=[\p{sc=Han}ァ-ヶ])`,
  String.raw`${AFTER_OPEN_WORD}\s${BEFORE_DEPENDENT_WORD}|(?<=[ぁ-ん])(?<![をがはのにな])(?=[\p{sc=Han}ァ-ヶ])`,
  String.raw`\s|(?<=[ぁ-ん])(?=[\p{sc=Han}ァ-ヶ])`,
].map((source) => new RegExp(source, "gu"));

/** A long segment that ends a sentence is preferred to a short one that ends inside a sentence. */
const BOUNDARY_SEARCHES = [
  ...[MAX_SEGMENT_LENGTH - MIN_SEGMENT_LENGTH, WINDOW_LENGTH - MIN_SEGMENT_LENGTH].flatMap((maxLength) =>
    BOUNDARIES.slice(0, 2).map((boundary) => [boundary, maxLength] as const),
  ),
  ...BOUNDARIES.slice(2).map((boundary) => [boundary, MAX_SEGMENT_LENGTH - MIN_SEGMENT_LENGTH] as const),
];

function measureLength(text: string): number {
  return text.length + 2 * (text.length - text.replace(IDEOGRAPH, "").length);
}

/** A text of the same length in which formulas, code and brackets contain no boundary. */
function maskAtomicSpans(text: string): string {
  const maskSpan = (span: string): string => "x".repeat(span.length);
  return text.replace(MATH, maskSpan).replace(ATOMIC_SPAN, maskSpan);
}

function isInsideQuantity(text: string, index: number): boolean {
  const offset = Math.min(index, QUANTITY_CONTEXT_LENGTH);
  const context = text.slice(index - offset, index + QUANTITY_CONTEXT_LENGTH);
  return parseQuantities(context).some(({ phrase }) => phrase.start < offset && offset < phrase.end);
}

/** The length of the first segment of `window`, where `scale` converts a length in Latin characters to an index. */
function findSegmentEnd(window: string, scale: number): number {
  const getDistance = (index: number): number => Math.abs(index - TARGET_SEGMENT_LENGTH * scale);
  for (const [boundary, maxLength] of BOUNDARY_SEARCHES) {
    const best = Array.from(window.matchAll(boundary), (match) => match.index + match[0].length)
      .filter((index) => index >= MIN_SEGMENT_LENGTH * scale && index <= maxLength * scale)
      .sort((left, right) => getDistance(left) - getDistance(right))
      .find((index) => !isInsideQuantity(window, index));
    if (best) return best;
  }
  const end = Math.ceil(TARGET_SEGMENT_LENGTH * scale);
  return /[\udc00-\udfff]/.test(window.charAt(end)) ? end + 1 : end;
}

/**
 * Splits text that has no sentence punctuation, such as a transcript, into exact substrings of about a sentence's
 * length. A real sentence is returned whole, however long.
 */
export function splitRunOn(sentence: string): string[] {
  const length = measureLength(sentence);
  if (length <= MAX_SEGMENT_LENGTH) return [sentence];
  const isPunctuated = length <= MAX_SENTENCE_LENGTH || length / sentence.split(/[,;、，]/).length <= MAX_CLAUSE_LENGTH;
  if (isPunctuated && /[.!?:。！？．：।؟]\W{0,4}$/.test(sentence.slice(-5)) && length <= 4 * MAX_SENTENCE_LENGTH)
    return [sentence];
  const masked = maskAtomicSpans(sentence);
  const segments: string[] = [];
  for (let start = 0; start < sentence.length;) {
    const sample = sentence.slice(start, start + WINDOW_LENGTH);
    const scale = sample.length / measureLength(sample);
    const isLast = measureLength(sample) <= MAX_SEGMENT_LENGTH;
    const end = isLast
      ? sentence.length
      : start + findSegmentEnd(masked.slice(start, start + Math.ceil(WINDOW_LENGTH * scale)), scale);
    segments.push(sentence.slice(start, end).trim());
    start = end;
  }
  return segments.filter((segment) => segment !== "");
}
