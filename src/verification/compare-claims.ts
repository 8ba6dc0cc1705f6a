import { isSameFact } from "./facts/compare-facts.ts";
import { extractContentWords, type Figure, type NormalizedClaim } from "./normalize-claim.ts";
import { ANAPHORA, UNIQUE_EVENT } from "./patterns.ts";

/** A claim with such a quantifier and its negation can both be true. */
const PARTIAL_QUANTIFIER = /\b(?:some|few|many|often|may|might|could)\b|一部|かもしれ|場合/;
/** Two sources may each refer to a different study. */
const INDEFINITE_STUDY = /\b(?:an?|one) (?:\w+ )?(?:survey|study|trial|poll|sample|group) of $/i;
/** A phrase that narrows a claim to part of its subject. */
const RESTRICTIVE_PHRASE = /\b(?:in|among|for|per|with|at|during|on|from|of|when|by)\b(?: [\p{L}'’-]+){1,3}/giu;

export type Contradiction = { kind: "negation" } | { kind: "number" | "date"; figures: [Figure, Figure] };

/** The relative tolerance of an approximate number, such as "about 100". */
const APPROXIMATION_TOLERANCE = 0.1;
const MIN_SHARED_WORDS = 2;
/** From this many words, one word may differ between duplicates. */
const MIN_WORDS_FOR_TOLERANCE = 5;

/** The contradiction between two claims, or null if the rules cannot establish one. */
export function findContradiction(one: NormalizedClaim, other: NormalizedClaim): Contradiction | null {
  if (one.qualifiers !== other.qualifiers || [one, other].some(({ text }) => ANAPHORA.test(text) || text.endsWith("?")))
    return null;
  const [firstUnmatched, secondUnmatched] = [listUnmatchedFigures(one, other), listUnmatchedFigures(other, one)];
  const agreedCount = one.figures.length - firstUnmatched.length;
  const hasSameSubject = (oneTopic: Set<string>, otherTopic: Set<string>, sharedUnitCount = 0): boolean => {
    const [extra, missing] = [subtractWords(oneTopic, other.words), subtractWords(otherTopic, one.words)];
    const sharedCount = Math.min(oneTopic.size - extra.length, otherTopic.size - missing.length);
    return (
      sharedCount + agreedCount + sharedUnitCount >= MIN_SHARED_WORDS &&
      extra.length + missing.length <= 1 &&
      !hasRestrictiveModifier(one, extra) &&
      !hasRestrictiveModifier(other, missing) &&
      haveSameOrder(one.names, other.names)
    );
  };
  if (one.negationCount !== other.negationCount) {
    const isSimpleNegation =
      one.negationCount + other.negationCount === 1 &&
      firstUnmatched.length + secondUnmatched.length === 0 &&
      !PARTIAL_QUANTIFIER.test(one.qualifiers);
    const hasSameWords = one.words.size === other.words.size && hasSameSubject(one.words, other.words);
    return isSimpleNegation && hasSameWords ? { kind: "negation" } : null;
  }
  // "Not in 1990" and "not in 1991" agree, and so do claims about two different things that are named.
  if (one.negationCount > 0 || haveDifferentNames(one, other)) return null;

  const conflictingPairs = firstUnmatched.flatMap((figure) =>
    secondUnmatched
      .filter(({ dimension }) => dimension === figure.dimension)
      .map((counterpart): [Figure, Figure] => [figure, counterpart]),
  );
  // When two figures differ, one is the condition of the other: another year, another dose.
  const [figures] = conflictingPairs;
  if (!figures || conflictingPairs.length > 1) return null;
  const [figure, counterpart] = figures;
  if (INDEFINITE_STUDY.test(one.text.slice(0, figure.fact.start))) return null;
  const unitCount = figure.fact.kind === "number" && figure.fact.unit && figure.dimension !== "share" ? 1 : 0;
  if (figure.relation !== counterpart.relation) return null;
  if (!hasSameSubject(figure.topicWords, counterpart.topicWords, unitCount)) return null;
  const happensOnce = UNIQUE_EVENT.test(one.text) && UNIQUE_EVENT.test(other.text);
  if (figure.dimension === "time") return happensOnce ? { kind: "date", figures } : null;
  const isOneDated =
    (figure.isDated || counterpart.isDated) &&
    [...firstUnmatched, ...secondUnmatched].some(({ dimension }) => dimension === "time");
  return isOneDated && !happensOnce ? null : { kind: "number", figures };
}

/** Whether the claims agree in figures, negations and names, so that they may be one fact in other words. */
export function mayBeDuplicate(one: NormalizedClaim, other: NormalizedClaim): boolean {
  const isSameFigures = serializeFigures(one).sort().join(" ") === serializeFigures(other).sort().join(" ");
  return (
    one.words.size > 0 && one.negationCount === other.negationCount && isSameFigures && !haveDifferentNames(one, other)
  );
}

/** Whether the claims state one fact in nearly the same words. */
export function isNearDuplicate(one: NormalizedClaim, other: NormalizedClaim): boolean {
  const [extra, missing] = [subtractWords(one.words, other.words), subtractWords(other.words, one.words)];
  const serializeAmounts = ({ figures }: NormalizedClaim): string =>
    figures.flatMap(({ dimension, fact }) => (dimension !== "time" && "values" in fact ? fact.values[0] : [])).join();
  return (
    mayBeDuplicate(one, other) &&
    one.qualifiers === other.qualifiers &&
    extra.length + missing.length <= (one.words.size >= MIN_WORDS_FOR_TOLERANCE ? 1 : 0) &&
    !hasRestrictiveModifier(one, extra) &&
    !hasRestrictiveModifier(other, missing) &&
    haveSameOrder(one.words, other.words) &&
    serializeAmounts(one) === serializeAmounts(other) &&
    one.figures.every(({ relation }, index) => relation === other.figures[index]?.relation)
  );
}

/** Every number with its sign, dimension and bound, including numbers used as identifiers. */
function serializeFigures({ figures, words }: NormalizedClaim): string[] {
  const serialized = figures.map(({ fact, dimension, upperBound }) => {
    if (fact.kind === "date") return [fact.year, fact.month, fact.day].join("-");
    return [fact.sign === "-", fact.values[0], upperBound, dimension, fact.qualifier?.replace("about", "")].join();
  });
  return [...serialized, ...[...words].filter((word) => /\d/.test(word))];
}

function haveDifferentNames(one: NormalizedClaim, other: NormalizedClaim): boolean {
  return subtractWords(one.names, other.words).length > 0 && subtractWords(other.names, one.words).length > 0;
}

function subtractWords(words: Set<string>, others: Set<string>): string[] {
  return [...words].filter((word) => !others.has(word));
}

/** "A bought B" is not "B bought A". */
function haveSameOrder(one: Set<string>, other: Set<string>): boolean {
  const joinSharedWords = (words: Set<string>, others: Set<string>): string =>
    [...words].filter((word) => others.has(word)).join();
  return joinSharedWords(one, other) === joinSharedWords(other, one);
}

/** Whether one of `candidates` restricts the subject of the claim: green tea, in Europe, among children. */
function hasRestrictiveModifier({ text, names, words }: NormalizedClaim, candidates: string[]): boolean {
  return candidates.some((word) => {
    if (names.has(word)) return true;
    if (!/^[a-z]/.test(word)) return [...words].at(-1) !== word;
    const tokens = text.split(" ").map((token) => (/\d/.test(token) ? [] : extractContentWords(token)));
    const modifies = tokens.some(
      (terms, index) => terms.includes(word) && (terms.length > 1 || tokens[index + 1]?.length),
    );
    return modifies || extractContentWords(text.match(RESTRICTIVE_PHRASE)?.join(" ") ?? "").includes(word);
  });
}

function listUnmatchedFigures(one: NormalizedClaim, other: NormalizedClaim): Figure[] {
  return one.figures.filter((figure) => !other.figures.some((counterpart) => canAgree(figure, counterpart)));
}

function canAgree(one: Figure, other: Figure): boolean {
  if (one.dimension !== other.dimension) return false;
  if (isSameFact(one.fact, other.fact) || isSameFact(other.fact, one.fact)) return true;
  if (one.fact.kind === "date" && other.fact.kind === "date") return false;
  const [[low, high], [otherLow, otherHigh]] = [getFigureRange(one), getFigureRange(other)];
  return low <= otherHigh && otherLow <= high;
}

function getFigureRange({ fact, dimension, upperBound }: Figure): [number, number] {
  if (fact.kind === "date") return [fact.year ?? -Infinity, fact.year ?? Infinity];
  const [value = 0] = fact.values;
  if (upperBound !== null) return [Math.min(value, upperBound), Math.max(upperBound, ...fact.values)];
  if (fact.form === "century") return [100 * (value - 1), 100 * value];
  if (fact.form === "decade") return [value, value + 9];
  if (fact.qualifier === "over") return [value, Infinity];
  if (fact.qualifier === "under") return [-Infinity, value];
  if (!fact.qualifier) return [value, value];
  const tolerance = dimension === "time" ? 5 : APPROXIMATION_TOLERANCE * value;
  return [value - tolerance, value + tolerance];
}
