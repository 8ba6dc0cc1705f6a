import { groupByKey, sumValues } from "../text/counts.ts";
import { extractTerms } from "../text/terms.ts";
import { getTermRoot } from "./query-terms.ts";

const BM25_K1 = 1.2;
const BM25_B = 0.75;
/** The count of a word that shares only its root with a query term. */
const SAME_ROOT_COUNT = 0.5;
/** In a few texts on one subject, a term that occurs in all of them still needs a weight. */
const MIN_TERM_WEIGHT = 0.5;

/** A query term's weight, and its count in each text that contains it, by the text's id. */
interface PostingList {
  weight: number;
  counts: Map<number, number>;
}

/** The inverse document frequency of a term that occurs in `documentFrequency` of `documentCount` texts. */
export function computeIdf(documentFrequency: number, documentCount: number): number {
  return Math.log((documentCount + 1) / (documentFrequency + 0.5));
}

/** The BM25 score of the text `id`. A term adds exactly its weight when its count and `relativeLength` are both 1. */
export function computeBm25(postingLists: PostingList[], id: number, relativeLength: number): number {
  const saturation = BM25_K1 * (1 - BM25_B + BM25_B * relativeLength);
  let score = 0;
  for (const { weight, counts } of postingLists) {
    const count = counts.get(id);
    if (count) score += weight * ((count * (BM25_K1 + 1)) / (count + saturation));
  }
  return score;
}

export interface SearchIndex<Item> {
  /**
   * The items that share a term with `query`, best first. With `maxCandidates`, only that many are scored, those with
   * the rarest terms first, so the cost does not depend on the item count. By default neither is limited.
   */
  search(query: string, limit?: number, maxCandidates?: number): { item: Item; index: number; score: number }[];
  /** Near 0 when every item contains `term`. */
  getIdf(term: string): number;
}

/** Builds an inverted index over the content words of `items`, in any language. */
export function createSearchIndex<Item>(items: Item[], getText: (item: Item) => string): SearchIndex<Item> {
  const postings = new Map<string, Map<number, number>>();
  const entries = items.map((item, index) => {
    const terms = extractTerms(getText(item));
    for (const term of terms) {
      const counts = postings.get(term) ?? new Map<number, number>();
      postings.set(term, counts.set(index, (counts.get(index) ?? 0) + 1));
    }
    return { item, length: terms.length };
  });
  const averageLength = sumValues(entries.map(({ length }) => length)) / items.length;
  const getIdf = (term: string): number => computeIdf(postings.get(term)?.size ?? 0, items.length);

  return {
    getIdf,
    search(query, limit = Infinity, maxCandidates = Infinity) {
      const postingLists = [...new Set(extractTerms(query))].flatMap((term) => {
        const counts = postings.get(term);
        return counts ? { weight: getIdf(term), counts } : [];
      });
      const hits = new Map<number, { item: Item; index: number; score: number }>();
      for (const { counts } of postingLists.toSorted((one, other) => other.weight - one.weight)) {
        for (const index of counts.keys()) {
          if (hits.size >= maxCandidates) break;
          const entry = entries[index];
          if (!entry || hits.has(index)) continue;
          const score = computeBm25(postingLists, index, entry.length / averageLength);
          hits.set(index, { item: entry.item, index, score });
        }
      }
      return [...hits.values()]
        .sort((one, other) => other.score - one.score || one.index - other.index)
        .slice(0, limit);
    },
  };
}

/** The `items` that share a term with `query`, best first. For several queries, use `createSearchIndex`. */
export function searchItems<Item>(items: Item[], getText: (item: Item) => string, query: string): Item[] {
  const hits = createSearchIndex(items, getText).search(query);
  return hits.map(({ item }) => item);
}

export interface TermMatch {
  /** BM25, where 1 is every term once in a text of the average length. */
  score: number;
  /** The query terms that the text matches, exactly or by root, each with its share of the total weight. */
  matchedTerms: Map<string, number>;
}

/** Adds to each item its match with `queryTerms`, on a scale that is independent of their count. */
export function matchItems<Item>(
  items: Item[],
  getText: (item: Item) => string,
  queryTerms: string[],
): (Item & TermMatch)[] {
  const postingLists = queryTerms.map((term) => ({ term, counts: new Map<number, number>(), weight: 0 }));
  const listsByRoot = groupByKey(postingLists.map((postingList) => [getTermRoot(postingList.term), postingList]));
  const lengths = items.map((item, index) => {
    const words = extractTerms(getText(item));
    for (const word of words) {
      for (const { term, counts } of listsByRoot.get(getTermRoot(word)) ?? [])
        counts.set(index, (counts.get(index) ?? 0) + (term === word ? 1 : SAME_ROOT_COUNT));
    }
    return words.length;
  });
  const computeWeight = ({ counts }: PostingList): number =>
    MIN_TERM_WEIGHT + computeIdf(counts.size || 1, items.length);
  const totalWeight = sumValues(postingLists.map(computeWeight));
  for (const postingList of postingLists) postingList.weight = computeWeight(postingList) / totalWeight;

  const averageLength = sumValues(lengths) / items.length;
  return items.map((item, index) => {
    const matches = postingLists.filter(({ counts }) => counts.has(index));
    // A short text gains only half of BM25's length advantage: it is less likely to contain an answer.
    const score = computeBm25(matches, index, (1 + (lengths[index] ?? 0) / averageLength) / 2);
    return { ...item, score, matchedTerms: new Map(matches.map(({ term, weight }) => [term, weight])) };
  });
}
