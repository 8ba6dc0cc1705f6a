import { estimatePassageTokens } from "../../context/build-prompt.ts";
import { getLocalizedMessage } from "../../messages/callsheet-error.ts";
import { gatherMessages as messages } from "../../messages/research.ts";
import { estimateTokens, truncateToTokens } from "../../models/tokens.ts";
import { createSearchIndex, searchItems } from "../../retrieval/bm25.ts";
import type { FetchedSource, SearchHit } from "../../retrieval/searcher.ts";
import { sumValues } from "../../text/counts.ts";
import type { ResearchContext } from "../context.ts";
import type { PromptPassage } from "../findings/quotes.ts";
import type { QueryNode, ResearchTree } from "../findings/schema.ts";
import { canFollowLinks, type SearchScope } from "../search-scope.ts";
import type { NewFinding } from "./research-tree.ts";

const MAX_SEARCH_HITS = 10;
const MAX_NEW_SOURCES = 4;
/** The top hits are included even if already read: they are cached, and may contain passages not yet used. */
const TOP_HIT_COUNT = 2;
const MAX_CANDIDATE_LINKS = 4;
const LABEL_TOKENS = 30;
/** Passages taken from a source that shares no term with the query, such as one in another language. */
const LEAD_PASSAGE_COUNT = 2;
/** Score multiplier for each further passage of a source, so that one long source does not fill the prompt. */
const DECAY = 0.7;

/** State that persists between rounds, in addition to the research tree. */
export interface GatherState {
  /** Incremented when a round finds nothing, which invalidates that round's cache entries. */
  attempt: number;
  /** The references that have been read. */
  read: string[];
  /** A whole round showed that the model does not call tools. */
  lacksTools: boolean;
}

/** What the researchers of one round share. */
export interface RoundContext extends ResearchContext {
  scope: SearchScope;
  tree: ResearchTree;
  state: GatherState;
}

/** A search hit, or a link on a fetched page. The stored key `place` is the searcher's name, or null for a link. */
export interface CandidateLink {
  place: string | null;
  reference: string;
  label: string;
}

export interface RetrievalCounts {
  /** The references that were read. */
  read: string[];
  hits: number;
  failures: string[];
}

/** The fetched sources and the unread hits. Failures are recorded, not thrown. */
export type FetchResult = RetrievalCounts & { fetchedSources: FetchedSource[]; unread: CandidateLink[] };

/** What one search or fetch shows to a researcher. A passage's `source` is the id of its document. */
export interface RetrievalResult extends RetrievalCounts {
  /** The id of the tool call; empty for the initial search. */
  call: string;
  sources: NewFinding["source"][];
  passages: PromptPassage[];
  /** The links that the researcher may read next. */
  offers: CandidateLink[];
}

/** Queries all searchers concurrently and fetches the best new hits, replacing failed fetches with the next hits. */
export async function fetchSearchResults(
  round: RoundContext,
  { query, role }: Pick<QueryNode, "query" | "role">,
  readReferences: string[] = [],
): Promise<FetchResult & { isSearched: boolean }> {
  const { scope, tree, state, signal, localize } = round;
  // `limit` grows with `attempt`, so that a retry bypasses the cached results of the previous attempt.
  const options = { limit: MAX_SEARCH_HITS + state.attempt, scholarly: role === "scholarly" };
  const failures: string[] = [];
  const searches = scope.searchers.map(async (searcher) => {
    const hits = await searcher.search(query, options).catch((error) => {
      signal.throwIfAborted();
      failures.push(localize(messages.searchFailed(query, getLocalizedMessage(error))));
      return [];
    });
    const ordered = role === "cross-checking" ? sortIndependentFirst(hits, tree) : hits;
    return ordered.map(({ reference, title, snippet }, rank) => {
      return { rank, link: { place: searcher.name, reference, label: `${title}: ${snippet}` } };
    });
  });
  const interleaved = (await Promise.all(searches)).flat().sort((one, other) => one.rank - other.rank);
  const links = [...new Map(interleaved.map(({ link }) => [link.reference, link])).values()];

  const alreadyRead = new Set([...state.read, ...readReferences]);
  const unread = links.filter(({ reference }) => !alreadyRead.has(reference));
  const best = new Set([...links.slice(0, TOP_HIT_COUNT), ...unread.splice(0, MAX_NEW_SOURCES)]);
  const first = await fetchLinks(round, [...best]);
  const second = await fetchLinks(round, unread.splice(0, first.failures.length));
  return {
    fetchedSources: [...first.fetchedSources, ...second.fetchedSources],
    read: [...first.read, ...second.read],
    unread,
    hits: links.length,
    failures: [...failures, ...first.failures, ...second.failures],
    isSearched: failures.length < searches.length,
  };
}

/** One hit from each site that `tree` does not cite yet, then the rest. */
function sortIndependentFirst(hits: SearchHit[], { sources }: ResearchTree): SearchHit[] {
  const getHostname = (address: string): string => (URL.canParse(address) && new URL(address).hostname) || address;
  const sites = new Set(sources.flatMap(({ url }) => (url ? getHostname(url) : [])));
  const independent = hits.filter(({ reference }) => sites.size < sites.add(getHostname(reference)).size);
  return [...new Set([...independent, ...hits])];
}

export async function fetchLinks(round: RoundContext, links: CandidateLink[]): Promise<FetchResult> {
  const { scope, signal, localize } = round;
  const outcomes = await Promise.allSettled(
    links.map(async ({ place, reference }) => {
      const readSource = scope.searchers.find(({ name }) => name === place)?.read ?? scope.follow;
      return { reference, fetched: await readSource(reference) };
    }),
  );
  signal.throwIfAborted();
  const result: FetchResult = { fetchedSources: [], read: [], unread: [], hits: 0, failures: [] };
  for (const outcome of outcomes) {
    if (outcome.status === "rejected") result.failures.push(localize(getLocalizedMessage(outcome.reason)));
    else {
      result.read.push(outcome.value.reference);
      result.fetchedSources.push(outcome.value.fetched);
    }
  }
  return result;
}

export function getSourceMetadata({ source, document, readOn }: FetchedSource): NewFinding["source"] {
  const { title, origin, url, author, date, lang } = source;
  return { title, origin, url, author, date, lang, readOn, document };
}

/** Selects the best passages that fit in `tokens` and the links to read next, except those that `history` has. */
export function buildRetrievalResult(
  round: RoundContext,
  { fetchedSources, unread, read, hits, failures }: FetchResult,
  { call, query, tokens, history }: { call: string; query: string; tokens: number; history: RetrievalResult[] },
): RetrievalResult {
  const earlierReferences = history.flatMap((each) => [...each.read, ...each.offers.map(({ reference }) => reference)]);
  const knownReferences = new Set([...read, ...earlierReferences]);
  const offers = [unread, canFollowLinks(round) ? rankLinks(fetchedSources, query) : []]
    .flatMap((links) => links.filter(({ reference }) => !knownReferences.has(reference)).slice(0, MAX_CANDIDATE_LINKS))
    .map((link) => ({ ...link, label: truncateToTokens(link.label.replace(/\s+/g, " "), LABEL_TOKENS) }));
  const unseen = fetchedSources.map((fetched) => listUnseenPassages(fetched, history, round.tree));
  const passages = fitPassagesToBudget(rankPassages(unseen, query), tokens);
  return { call, read, hits, failures, sources: fetchedSources.map(getSourceMetadata), passages, offers };
}

/** The passages of `source` of which at most half is already in `history` or quoted in `tree`. */
function listUnseenPassages(
  { source, document }: FetchedSource,
  history: RetrievalResult[],
  tree: ResearchTree,
): PromptPassage[] {
  const id = tree.sources.find((each) => each.document === document)?.id;
  const seen = [
    ...tree.findings.flatMap((finding) => (finding.source === id ? finding.quote : [])),
    ...history.flatMap(({ passages }) => passages).flatMap((each) => (each.source === document ? each.text : [])),
  ];
  const isSeen = (text: string): boolean =>
    sumValues(seen.map((part) => (text.includes(part) ? part.length : 0))) > text.length / 2;
  return source.passages
    .filter(({ kind, text }) => kind !== "image" && !isSeen(text))
    .map(({ headings, text }) => ({ source: document, heading: [source.title, ...headings].join(" / "), text }));
}

function rankPassages(passagesBySource: PromptPassage[][], query: string): PromptPassage[] {
  const hits = createSearchIndex(passagesBySource.flat(), ({ heading, text }) => `${heading}\n${text}`).search(query);
  const hitCounts = new Map<string, number>();
  for (const hit of hits) {
    const hitCount = hitCounts.get(hit.item.source) ?? 0;
    hitCounts.set(hit.item.source, hitCount + 1);
    hit.score *= DECAY ** hitCount;
  }
  const leadPassages = passagesBySource.flatMap((passages) => passages.slice(0, LEAD_PASSAGE_COUNT));
  return [
    ...hits.sort((one, other) => other.score - one.score).map(({ item }) => item),
    ...leadPassages.filter(({ source }) => !hitCounts.has(source)),
  ];
}

/** Only the first passage is ever truncated, and it remains an exact substring of its source. */
function fitPassagesToBudget(passages: PromptPassage[], tokens: number): PromptPassage[] {
  let remainingTokens = tokens;
  return passages.flatMap((passage, index) => {
    const cost = estimatePassageTokens(passage) + estimateTokens(passage.heading);
    if (cost > remainingTokens && index > 0) return [];
    remainingTokens -= cost;
    if (remainingTokens >= 0) return passage;
    return { ...passage, text: truncateToTokens(passage.text, tokens).replace(/…$/, "") };
  });
}

function rankLinks(fetchedSources: FetchedSource[], query: string): CandidateLink[] {
  const links = new Map(fetchedSources.flatMap((each) => each.links).map((link) => [link.url, link]));
  const matches = searchItems([...links.values()], ({ label, url }) => `${label} ${url}`, query);
  return matches.map(({ url, label }) => ({ place: null, reference: url, label: label || url }));
}
