import { countOccurrences } from "../../text/counts.ts";

interface RelatedPair<Item> {
  /** The earlier of the two items. */
  one: Item;
  other: Item;
  /** The share of the smaller word set that is in both sets. */
  overlap: number;
}

const RARE_WORD_COUNT = 6;
const NEIGHBOURS_PER_WORD = 24;
const MAX_PAIRS_PER_ITEM = 12;

/**
 * The pairs of `items` whose words overlap by at least `minOverlap`. Each item is compared with a bounded number of
 * earlier items, those that share its rarest words, so time is linear however similar the items are.
 */
export function findRelatedPairs<Item>(
  items: Item[],
  getWords: (item: Item) => Set<string>,
  minOverlap: number,
  mayPair: (one: Item, other: Item) => boolean = () => true,
): RelatedPair<Item>[] {
  const entries = items.map((item) => ({ item, words: getWords(item) }));
  const counts = countOccurrences(entries.flatMap(({ words }) => [...words]));
  const getCount = (word: string): number => counts.get(word) ?? 0;
  const postings = new Map<string, typeof entries>();
  return entries.flatMap((entry) => {
    const indexedWords = [...entry.words].filter((word) => postings.has(word));
    const rarest = indexedWords.sort((one, other) => getCount(one) - getCount(other)).slice(0, RARE_WORD_COUNT);
    const candidates = new Set(rarest.flatMap((word) => postings.get(word)?.slice(-NEIGHBOURS_PER_WORD) ?? []));
    for (const word of entry.words) if (!postings.get(word)?.push(entry)) postings.set(word, [entry]);
    return [...candidates]
      .filter(({ item }) => mayPair(item, entry.item))
      .map(({ item, words }) => {
        const shared = indexedWords.filter((word) => words.has(word)).length;
        return { one: item, other: entry.item, shared, overlap: shared / Math.min(words.size, entry.words.size) };
      })
      .filter(({ overlap }) => overlap >= minOverlap)
      .sort((one, other) => other.overlap - one.overlap || other.shared - one.shared)
      .slice(0, MAX_PAIRS_PER_ITEM);
  });
}
