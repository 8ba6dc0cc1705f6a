/** The phrasings of one intent. Terms are words or short phrases, separated by `|` or a line break. */
interface KeywordRule {
  /** Any one of these terms matches. */
  keys: string;
  /** Alternatively, one term from each side of a pair matches, in any order. */
  pairs?: [string, string][];
  /** The other terms allowed in the message. Any other word, including a negation, prevents a match. */
  filler: string[];
}

const MAX_TERM_TOKENS = 10;

/** Latin words and single other characters, since Japanese has no spaces. Punctuation is dropped. */
function tokenizeText(text: string): string[] {
  return text.replaceAll("'", "").match(/[a-z]+|[^\s,.!?:;、。…-]/gu) ?? [];
}

function parseTerms(list: string): Set<string> {
  return new Set(list.split(/[|\n]/).map((term) => tokenizeText(term).join(" ")));
}

/** For each token of `text`, the n-grams that start at it, shortest first. */
export function buildNgrams(text: string): string[][] {
  return tokenizeText(text).map((_, start, tokens) =>
    tokens.slice(start, start + MAX_TERM_TOKENS).map((__, offset) => tokens.slice(start, start + offset + 1).join(" ")),
  );
}

function isCoveredBy(ngrams: string[][], vocabulary: Set<string>[]): boolean {
  const coveredLengths = new Set([0]);
  for (const start of coveredLengths)
    ngrams[start]?.forEach((ngram, offset) => {
      if (vocabulary.some((terms) => terms.has(ngram))) coveredLengths.add(start + offset + 1);
    });
  return coveredLengths.has(ngrams.length);
}

/** Creates a predicate that is true if a message contains the keywords and otherwise only `filler`. */
export function createKeywordMatcher({ keys, pairs = [], filler }: KeywordRule): (ngrams: string[][]) => boolean {
  const [keyTerms, allowed] = [parseTerms(keys), parseTerms(filler.join("|"))];
  const alternatives = [[keyTerms], ...pairs.map((pair) => pair.map(parseTerms))];
  return (ngrams) =>
    alternatives.some(
      (requiredTerms) =>
        isCoveredBy(ngrams, [...requiredTerms, keyTerms, allowed]) &&
        requiredTerms.every((terms) => ngrams.some((starting) => starting.some((ngram) => terms.has(ngram)))),
    );
}
