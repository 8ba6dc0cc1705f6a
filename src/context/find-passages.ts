import { createSearchIndex, type SearchIndex } from "../retrieval/bm25.ts";
import type { Passage, Source } from "../sources/source.ts";
import type { DocumentRepository } from "../store/documents.ts";
import { DEFAULT_SOURCE_PRIORITY, type TaskSource } from "../tasks/task-source.ts";

const MAX_CACHED_INDEX_COUNT = 8;
/** Priority 10 counts about twice as much as 5, and 1 a fifth as much. */
const getPriorityWeight = ({ priority }: TaskSource): number => priority / DEFAULT_SOURCE_PRIORITY;

export interface PassageMatch {
  source: TaskSource;
  passage: Passage;
}

export type FindPassages = (sources: TaskSource[], query: string, limit: number) => Promise<PassageMatch[]>;

/** `rank` is the passage's index in its source. */
type IndexEntry = { sourceIndex: number; rank: number; passage: Passage };

/** Searches a task's sources by relevance and priority. The indexes of the latest tasks are cached. */
export function createPassageFinder(documents: DocumentRepository): FindPassages {
  const cache = new Map<string, { entries: IndexEntry[]; index: SearchIndex<IndexEntry> }>();

  return async (sources, query, limit) => {
    const key = sources.map(({ document }) => document).join();
    let cached = cache.get(key);
    if (!cached) {
      const loadedSources = await Promise.all(sources.map(({ document }) => documents.get<Source>(document)));
      const entries = loadedSources.flatMap(({ passages }, sourceIndex) =>
        passages.map((passage, rank) => ({ sourceIndex, rank, passage })),
      );
      const index = createSearchIndex(entries, ({ passage }) => `${passage.headings.at(-1) ?? ""}\n${passage.text}`);
      cached = { entries, index };
    }
    cache.delete(key);
    cache.set(key, cached);
    for (const staleKey of [...cache.keys()].slice(0, -MAX_CACHED_INDEX_COUNT)) cache.delete(staleKey);

    let hits: { item: IndexEntry; score: number }[] = cached.index.search(query);
    // A query such as "what is it about?" has no search terms; each source's leading passages answer it best.
    if (hits.length === 0) hits = cached.entries.filter(({ rank }) => rank < 2).map((item) => ({ item, score: 1 }));
    return hits
      .flatMap(({ item: { sourceIndex, passage }, score }) => {
        const source = sources[sourceIndex];
        return source ? { source, passage, score: score * getPriorityWeight(source) } : [];
      })
      .sort((one, other) => other.score - one.score)
      .slice(0, limit);
  };
}
