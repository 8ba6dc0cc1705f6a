import { matchItems, type TermMatch } from "../../retrieval/bm25.ts";
import { extractQueryNames, extractQueryTerms, getSourceNames, getTermRoot } from "../../retrieval/query-terms.ts";
import type { FetchedSource } from "../../retrieval/searcher.ts";
import { isTextPassage, type Passage, type Source } from "../../sources/source.ts";
import { countOccurrences, sumValues } from "../../text/counts.ts";
import { detectLanguage } from "../../text/detect-language.ts";
import { isAssertable } from "../../text/markers.ts";
import { splitAssertable } from "../../text/sentences.ts";
import { extractTerms } from "../../text/terms.ts";
import { splitStatements } from "../../verification/sentences.ts";
import { formatQuoteText, splitQuoteSentences } from "../findings/quotes.ts";
import type { Finding } from "../findings/schema.ts";

const MAX_LABEL_CHARACTERS = 80;
/** Each penalty multiplies a passage's score by this. */
const PENALTY_FACTOR = 0.5;
const MIN_FREQUENT_MENTIONS = 5;
const MAX_CANDIDATES = 30;
const MAX_PASSAGES = 6;
/** The share of a passage's score that comes from its best sentence, which rewards term proximity. */
const SENTENCE_WEIGHT = 0.4;
/** The boost for a passage whose heading equals the query. */
const HEADING_BOOST = 0.6;
/** The boost for a source's first passage when the query is only the source's name. */
const LEAD_PASSAGE_BOOST = 1;
const MIN_SCORE = 0.3;
/** The matched term weight required when the source has none of the query's names, which may be misspelt. */
const MIN_NAMELESS_WEIGHT = 0.65;
/** A passage that matches this many query terms is always relevant. */
const SUFFICIENT_TERM_COUNT = 6;
/** A top passage is relevant if its source contains this share of the query terms. */
const SUFFICIENT_COVERAGE = 0.75;
/** A passage is relevant if it matches this share of the query's term weight. */
const SUFFICIENT_WEIGHT = 0.5;
/** Minimum ratio to the best passage's score and matched weight: for prose of the same source, and for all others. */
const MIN_SCORE_RATIO = { sameSource: 0.4, other: 0.8 };

/** How a source relates to the query. */
interface SourceFeatures {
  fetchedSource: FetchedSource;
  /** Its title, the title's initials and its file name. */
  title: string;
  isInTitle: (term: string) => boolean;
  /** The number of the query's names that it contains. */
  nameCount: number;
  /** Its title contains a query term. */
  isOnTopic: boolean;
  /** Every name in the query is in its title, or is frequent in its text. */
  isAboutNames: boolean;
  /** The share of the query's terms that it contains. */
  coverage: number;
}

/** A passage, or one table row. */
interface QuotablePassage extends SourceFeatures, Pick<Finding, "quote" | "header"> {
  /** The nearest preceding heading, or the title. */
  heading: string;
  /** The source's title and every heading above it. */
  context: string;
  boost: number;
  /** A caption or an isolated line, which names a subject but states nothing. */
  isLabel: boolean;
}

type RankedPassage = QuotablePassage & TermMatch;

/**
 * The passages that best match `query`, best first; empty unless at least one is relevant. `quote` is an exact
 * substring of its source, and `confidence` measures the match, not truth.
 */
export function selectBestPassages(
  query: string,
  fetchedSources: FetchedSource[],
): (Pick<Finding, "quote" | "header" | "heading" | "confidence"> & { fetchedSource: FetchedSource })[] {
  const [queryTerms, names, language] = [extractQueryTerms(query), extractQueryNames(query), detectLanguage(query)];
  const sources = fetchedSources.map((fetchedSource) => extractSourceFeatures(fetchedSource, queryTerms, names));
  const maxNameCount = Math.max(...sources.map(({ nameCount }) => nameCount));
  const titleTerms = names.filter((name) => sources.some(({ isInTitle }) => name.every(isInTitle))).flat();
  const hasQueryLanguage = fetchedSources.some(({ source }) => source.lang === language);
  // A source is penalised only for lacking what another source has: a name in `query`, or the language of `query`.
  const countPenalties = ({ fetchedSource, isOnTopic, nameCount, matchedTerms, isLabel }: RankedPassage): number => {
    const lacksTitleTerms = titleTerms.length > 0 && !titleTerms.some((term) => matchedTerms.has(term));
    const isForeign = hasQueryLanguage && fetchedSource.source.lang !== language;
    return (
      (isOnTopic ? 0 : maxNameCount - nameCount + 2 * Number(lacksTitleTerms)) + Number(isForeign) + Number(isLabel)
    );
  };

  const passages = sources.flatMap((source) => listQuotablePassages(source, queryTerms));
  const ranked = rankPassages(passages, queryTerms, (passage) => PENALTY_FACTOR ** countPenalties(passage));
  const selected = ranked.filter((passage) => isCloseToBest(passage, ranked[0] ?? passage)).slice(0, MAX_PASSAGES);
  const lacksNames = ({ isOnTopic, nameCount }: RankedPassage): boolean =>
    names.length > 0 && (isOnTopic ? maxNameCount : nameCount) === 0;
  if (!selected.some((passage) => isRelevant(passage, queryTerms, lacksNames(passage)))) return [];
  return selected.map(({ fetchedSource, quote, header, heading, score }) => {
    return { fetchedSource, quote, header, heading, confidence: Math.round(100 * Math.tanh(score)) / 100 };
  });
}

function extractSourceFeatures(fetchedSource: FetchedSource, queryTerms: string[], names: string[][]): SourceFeatures {
  const title = getSourceNames(fetchedSource.source);
  const titleRoots = new Set(extractTerms(title).map(getTermRoot));
  const rootCounts = countOccurrences(extractTerms(fetchedSource.source.text).map(getTermRoot));
  const isInTitle = (term: string): boolean => titleRoots.has(getTermRoot(term));
  const hasTerm = (term: string, minCount = 1): boolean =>
    isInTitle(term) || (rootCounts.get(getTermRoot(term)) ?? 0) >= minCount;
  return {
    fetchedSource,
    title,
    isInTitle,
    // A name is often shortened to its last word.
    nameCount: names.filter((name) => hasTerm(name.at(-1) ?? "")).length,
    isOnTopic: queryTerms.some(isInTitle),
    isAboutNames: names.length > 0 && names.flat().every((term) => hasTerm(term, MIN_FREQUENT_MENTIONS)),
    coverage: queryTerms.filter((term) => hasTerm(term)).length / queryTerms.length,
  };
}

/** The passages that a brief may quote: no code, pictures, unchecked items or unreadable sentences. */
function listQuotablePassages(features: SourceFeatures, queryTerms: string[]): QuotablePassage[] {
  const { source } = features.fetchedSource;
  const titleTerms = extractTerms(features.title);
  const otherTerms = queryTerms.filter((term) => !titleTerms.includes(term));
  const leadBoost = LEAD_PASSAGE_BOOST * (1 - otherTerms.length / queryTerms.length) ** 3;
  const sectionLengths = new Map<string, number>();
  const passages = joinListsToIntroductions(source).filter(isTextPassage);
  return passages.flatMap(({ kind, headings, text }, index) => {
    const [heading, context] = [headings.at(-1) ?? source.title, [features.title, ...headings].join("\n")];
    const ordinal = (sectionLengths.get(context) ?? 0) + 1;
    sectionLengths.set(context, ordinal);
    // A heading that matches the query boosts its passages, most of all the first.
    const headingTerms = new Set(extractTerms(heading));
    const sharedCount = otherTerms.filter((term) => headingTerms.has(term)).length;
    const similarity = sharedCount && sharedCount ** 2 / (otherTerms.length * headingTerms.size);
    const boost = leadBoost / (1 + index / 2) + (HEADING_BOOST * similarity * (1 + 1 / ordinal)) / 2;
    const isLabel = kind === "prose" && text.length < MAX_LABEL_CHARACTERS && !/[.!?。！？．]\W{0,3}$/.test(text);
    const fields = { ...features, heading, context, boost, isLabel };
    if (kind !== "table") return splitAssertable(text).map((quote) => ({ ...fields, quote }));
    const [first = "", ...rows] = text.split("\n");
    const [header] = splitStatements(first);
    return rows.flatMap(splitStatements).flatMap((quote) => (isAssertable(quote) ? { ...fields, quote, header } : []));
  });
}

/** The passages, with each list joined to its introduction, since neither is informative alone. */
function joinListsToIntroductions({ passages, text }: Source): Passage[] {
  const joined: Passage[] = [];
  let end = 0;
  for (const passage of passages) {
    const last = joined.at(-1);
    const start = text.indexOf(passage.text, end);
    const followsIntroduction = last?.kind === "prose" && /[:：]$/.test(last.text) && text.slice(end, start) === "\n\n";
    end = start + passage.text.length;
    if (followsIntroduction && passage.kind === "list")
      joined.splice(-1, 1, { ...passage, text: `${last.text}\n\n${passage.text}` });
    else joined.push(passage);
  }
  return joined;
}

/** Scores the best passages by their own match and by that of their best sentence. */
function rankPassages(
  passages: QuotablePassage[],
  queryTerms: string[],
  getFactor: (passage: RankedPassage) => number,
): RankedPassage[] {
  const compareByScore = (one: TermMatch, other: TermMatch): number => other.score - one.score;
  const candidates = matchItems(passages, (passage) => `${passage.context}\n${formatQuoteText(passage)}`, queryTerms)
    .filter(({ score }) => score > 0)
    .map((passage) => ({ ...passage, score: (passage.score + passage.boost) * getFactor(passage) }))
    .sort(compareByScore)
    .slice(0, MAX_CANDIDATES);
  const sentences = candidates.flatMap((passage) => splitQuoteSentences(passage).map((text) => ({ passage, text })));
  const rankedSentences = matchItems(sentences, ({ text }) => text, queryTerms).sort(compareByScore);
  for (const passage of candidates) {
    const sentenceScore = (rankedSentences.find((each) => each.passage === passage)?.score ?? 0) * getFactor(passage);
    passage.score = (1 - SENTENCE_WEIGHT) * passage.score + SENTENCE_WEIGHT * sentenceScore;
  }
  return candidates.sort(compareByScore);
}

function sumMatchedWeight({ matchedTerms }: TermMatch): number {
  return sumValues([...matchedTerms.values()]);
}

function isCloseToBest(passage: RankedPassage, best: RankedPassage): boolean {
  const isSameSource = passage.fetchedSource === best.fetchedSource && !passage.header;
  const minRatio = isSameSource ? MIN_SCORE_RATIO.sameSource : MIN_SCORE_RATIO.other;
  return passage.score >= minRatio * best.score && sumMatchedWeight(passage) >= minRatio * sumMatchedWeight(best);
}

/** One matched term is insufficient, unless it is most of the query, or half of it and in the passage's headings. */
function isRelevant(passage: RankedPassage, queryTerms: string[], lacksNames: boolean): boolean {
  const { score, context, isOnTopic, isAboutNames, coverage } = passage;
  const [termCount, weight] = [passage.matchedTerms.size, sumMatchedWeight(passage)];
  if (termCount >= Math.min(SUFFICIENT_TERM_COUNT, queryTerms.length)) return true;
  if (lacksNames) return termCount > 1 && weight >= MIN_NAMELESS_WEIGHT;
  if (isAboutNames || (isOnTopic && termCount > 2) || (termCount > 1 && score >= MIN_SCORE)) return true;
  if (coverage >= SUFFICIENT_COVERAGE || weight >= SUFFICIENT_WEIGHT) return true;
  const contextRoots = extractTerms(context).map(getTermRoot);
  return 2 * queryTerms.filter((term) => contextRoots.includes(getTermRoot(term))).length >= queryTerms.length;
}
