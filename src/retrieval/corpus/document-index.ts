import { CallsheetError } from "../../messages/callsheet-error.ts";
import { corpusMessages as messages } from "../../messages/retrieval.ts";
import type { Source } from "../../sources/source.ts";
import type { DocumentRepository } from "../../store/documents.ts";
import { toPlainText } from "../../text/plain-text.ts";
import { extractTerms } from "../../text/terms.ts";
import { computeBm25, computeIdf } from "../bm25.ts";
import { extractQueryTerms, getSourceNames, getTermRoot } from "../query-terms.ts";
import type { FetchedSource, Searcher, SearchHit } from "../searcher.ts";

/** The weight of the terms matched anywhere in a document, added to the score of its best passage. */
const DOCUMENT_MATCH_WEIGHT = 0.3;
const PARAGRAPH_CHARACTERS = 400;
/** Avoids favouring single lines, which are seldom answers. */
const MIN_RELATIVE_LENGTH = 0.5;
const SNIPPET_CHARACTERS = 400;

/**
 * Builds the search index of `source`: a line of terms per passage, with a space on both sides of every term.
 * A linear scan is fast enough and, unlike an inverted index, needs no construction at process start.
 */
export function buildDocumentIndex(source: Source): string {
  const title = getSourceNames(source);
  const lines = source.passages.map(({ headings, text }) =>
    extractTerms([title, ...headings, toPlainText(text)].join("\n")),
  );
  return lines.map((line) => ` ${line.join(" ")} \n`).join("");
}

/** The documents that share a term with `query`, ranked by BM25, each with the index of its best passage. */
function searchDocumentIndexes(
  documentIndexes: string[],
  query: string,
  limit: number,
): { index: number; passage: number }[] {
  const lookups = extractQueryTerms(query).map((term) => {
    const exact = lookUpPrefix(`${term} `, documentIndexes);
    return exact.isFound || getTermRoot(term) === term ? exact : lookUpPrefix(getTermRoot(term), documentIndexes);
  });
  const matches = documentIndexes.map((text, index) => {
    const postingLists = lookups
      .filter(({ firstOffsets }) => firstOffsets[index] !== -1)
      .map(({ prefix, weight, firstOffsets }) => ({ weight, counts: countByLine(text, prefix, firstOffsets[index]) }));
    // A passage's id is the offset of its line.
    const best = { index, text, start: 0, score: 0 };
    for (const { counts } of postingLists) {
      for (const start of counts.keys()) {
        const relativeLength = (text.indexOf("\n", start) - start) / PARAGRAPH_CHARACTERS;
        const score = computeBm25(postingLists, start, Math.max(MIN_RELATIVE_LENGTH, relativeLength));
        if (score > best.score) [best.start, best.score] = [start, score];
      }
    }
    for (const { weight } of postingLists) best.score += DOCUMENT_MATCH_WEIGHT * weight;
    return best;
  });
  return matches
    .filter(({ score }) => score > 0)
    .sort((one, other) => other.score - one.score)
    .slice(0, limit)
    .map(({ index, text, start }) => ({ index, passage: text.slice(0, start).split("\n").length - 1 }));
}

/** `prefix` is a term with a trailing space, or a root. `firstOffsets` has -1 for each index that lacks it. */
function lookUpPrefix(
  prefix: string,
  documentIndexes: string[],
): { prefix: string; firstOffsets: number[]; isFound: boolean; weight: number } {
  const firstOffsets = documentIndexes.map((text) => findNextOffset(text, prefix, 0));
  const frequency = firstOffsets.filter((offset) => offset >= 0).length;
  return { prefix, firstOffsets, isFound: frequency > 0, weight: computeIdf(frequency, documentIndexes.length) };
}

/** The count of `prefix` in each line from `firstOffset` on, by the line's offset. */
function countByLine(documentIndex: string, prefix: string, firstOffset = -1): Map<number, number> {
  const counts = new Map<number, number>();
  for (let offset = firstOffset; offset >= 0;) {
    const [start, end] = [documentIndex.lastIndexOf("\n", offset) + 1, documentIndex.indexOf("\n", offset)];
    let count = 0;
    for (; offset >= 0 && offset < end; offset = findNextOffset(documentIndex, prefix, offset + 1)) count++;
    counts.set(start, count);
  }
  return counts;
}

/** Including the leading space in the search string would stop `indexOf` at every word. */
function findNextOffset(documentIndex: string, prefix: string, from: number): number {
  let offset = documentIndex.indexOf(prefix, from);
  while (offset >= 0 && documentIndex[offset - 1] !== " ") offset = documentIndex.indexOf(prefix, offset + 1);
  return offset;
}

/** A corpus document. Its text is loaded from the store only when a search matches it. */
export type CorpusEntry = Omit<FetchedSource, "source"> & { digest: string };

/** A hit's `reference` is a document id, so it reveals no path and can read only documents in `entries`. */
export function createCorpusSearcher(entries: CorpusEntry[], documents: DocumentRepository): Searcher {
  const documentIndexes = entries.map(({ digest }) => digest);
  return {
    name: messages.name.en,
    async search(query, { limit }) {
      const hits: SearchHit[] = [];
      for (const { index, passage } of searchDocumentIndexes(documentIndexes, query, limit)) {
        const reference = entries[index]?.document ?? "";
        const { title, passages } = await documents.get<Source>(reference);
        const snippet = toPlainText(passages[passage]?.text ?? "").slice(0, SNIPPET_CHARACTERS);
        hits.push({ reference, title, snippet });
      }
      return hits;
    },
    async read(reference) {
      const entry = entries.find(({ document }) => document === reference);
      if (!entry) throw new CallsheetError("source", messages.unknown);
      const { document, readOn, links } = entry;
      return { source: await documents.get<Source>(document), document, readOn, links };
    },
  };
}
