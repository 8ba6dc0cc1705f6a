import type { DraftBeat } from "../../project/draft.ts";
import { countOccurrences } from "../../text/counts.ts";
import { joinSentences } from "../../text/language-tags.ts";
import { parseQuantities } from "../../text/quantities.ts";
import { splitSentences } from "../../text/sentences.ts";
import { extractTerms } from "../../text/terms.ts";
import { POLAR_FUNCTION_WORD } from "../../verification/patterns.ts";
import { areOpposite, countNegations } from "../../verification/rules/polarity.ts";
import { isFactualStatement } from "../../verification/sentences.ts";

/** A sentence may repeat another when this share of all their content words is common to both. */
const MIN_SIMILARITY = 0.7;
const MIN_TERM_COUNT = 3;

interface SeenSentence {
  text: string;
  terms: string[];
  termSet: Set<string>;
}

/** `extractTerms` omits these as stop words. */
function listPolarWords(text: string): string {
  return text.toLowerCase().match(POLAR_FUNCTION_WORD)?.sort().join() ?? "";
}

function listQuantities(text: string): string[] {
  return parseQuantities(text).map(({ value, currency, unit, qualifier }) => [value, currency, unit, qualifier].join());
}

/** Whether `sentence` has a word where `earlier` has another between the same neighbours, as an antonym would be. */
function replacesWord(sentence: SeenSentence, earlier: SeenSentence): boolean {
  const listSlots = ({ terms }: SeenSentence, other: SeenSentence): string[] =>
    terms.flatMap((term, index) => {
      if (other.termSet.has(term)) return [];
      const isShared = (neighbor: string): boolean => other.termSet.has(neighbor);
      return `${terms.slice(0, index).findLast(isShared)} ${terms.slice(index).find(isShared)}`;
    });
  const earlierSlots = listSlots(earlier, sentence);
  return listSlots(sentence, earlier).some((slot) => earlierSlots.includes(slot));
}

/** Whether two words of `earlier` are swapped: "A beat B" and "B beat A", "from 5 to 9" and "from 9 to 5". */
function swapsWords({ terms }: SeenSentence, earlier: SeenSentence): boolean {
  const movedCount = terms.filter((term, index) => term !== earlier.terms[index]).length;
  return (
    terms.length === earlier.terms.length &&
    movedCount > 0 &&
    movedCount < terms.length &&
    terms.every((term) => earlier.termSet.has(term))
  );
}

/** Similar words are not enough: a negation, a number, or one replaced or swapped word can make the opposite point. */
function hasSameMeaning(sentence: SeenSentence, earlier: SeenSentence): boolean {
  const earlierQuantities = listQuantities(earlier.text);
  return (
    countNegations(sentence.text) === countNegations(earlier.text) &&
    listPolarWords(sentence.text) === listPolarWords(earlier.text) &&
    listQuantities(sentence.text).every((quantity) => earlierQuantities.includes(quantity)) &&
    !areOpposite(sentence.text, earlier.text) &&
    !replacesWord(sentence, earlier) &&
    !swapsWords(sentence, earlier)
  );
}

/** Returns a filter that drops from beats every point that it has seen before, and beats that then say nothing new. */
export function createRepeatFilter(lang: string): (beats: DraftBeat[]) => DraftBeat[] {
  const seenTexts = new Set<string>();
  const sentencesByTerm = new Map<string, SeenSentence[]>();

  function isNew(text: string): boolean {
    const terms = extractTerms(text);
    const termSet = new Set(terms);
    const sentence = { text, terms, termSet };
    if (seenTexts.has(text)) return termSet.size < MIN_TERM_COUNT && !isFactualStatement(text);
    seenTexts.add(text);
    if (termSet.size < MIN_TERM_COUNT) return true;

    const sharedCounts = countOccurrences([...termSet].flatMap((term) => sentencesByTerm.get(term) ?? []));
    for (const [earlier, sharedCount] of sharedCounts) {
      const similarity = sharedCount / (termSet.size + earlier.termSet.size - sharedCount);
      if (similarity >= MIN_SIMILARITY && hasSameMeaning(sentence, earlier)) return false;
    }
    for (const term of termSet) if (!sentencesByTerm.get(term)?.push(sentence)) sentencesByTerm.set(term, [sentence]);
    return true;
  }

  return (beats) =>
    beats.flatMap((beat) => {
      const all = splitSentences(beat.text);
      const retained = all.filter(isNew);
      if (retained.length === all.length) return beat;
      return retained.length > 0 ? { ...beat, text: joinSentences(lang, retained) } : [];
    });
}
