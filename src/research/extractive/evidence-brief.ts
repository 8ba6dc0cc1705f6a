import { extractQueryTerms, getSourceNames } from "../../retrieval/query-terms.ts";
import { scoreSentences } from "../../retrieval/score-sentences.ts";
import { groupByKey } from "../../text/counts.ts";
import { extractTerms } from "../../text/terms.ts";
import { splitStatements } from "../../verification/sentences.ts";
import { formatQuoteText, quoteToPlainText, splitQuoteSentences } from "../findings/quotes.ts";
import type { Finding, ReportClaim, ReportDraft, ResearchFindings } from "../findings/schema.ts";
import { countWords, MAX_SUMMARY_WORDS } from "../report/markdown-text.ts";

/** The weight of a sentence is e to the power of this times its passage's confidence, relative to the best passage. */
const CONFIDENCE_EXPONENT = 2.5;
/** The weight of a sentence from a source of grade E. */
const WEAK_SOURCE_WEIGHT = 0.3;
const MIN_TERMS = 6;

interface Sentence {
  finding: Finding;
  /** Its index in the quotation. */
  index: number;
  text: string;
  /** For a list item, the text that introduces the list. */
  lead: string;
}

/** The quoted sentences that are likeliest to answer the question, up to `MAX_SUMMARY_WORDS`. */
function selectSummarySentences(research: ResearchFindings): ReportClaim[] {
  const selected: Sentence[] = [];
  let availableWords = MAX_SUMMARY_WORDS;
  for (const sentence of rankQuotedSentences(research)) {
    const wordCount = countWords(sentence.text);
    if (wordCount > availableWords || selected.some(({ text }) => text === sentence.text)) continue;
    selected.push(sentence);
    availableWords -= wordCount;
  }
  return [...groupByKey(selected.map((sentence) => [sentence.finding, sentence]))].flatMap(([finding, sentences]) =>
    joinAdjacentSentences(sentences, quoteToPlainText(finding.quote)).map((text) => ({ text, findings: [finding.id] })),
  );
}

function rankQuotedSentences({ question, findings, sources }: ResearchFindings): Sentence[] {
  const titles = new Map(sources.map((source) => [source.id, getSourceNames(source)]));
  const weakSources = new Set(sources.filter(({ rating }) => rating.grade === "E").map(({ id }) => id));
  const maxConfidence = findings.reduce((max, { confidence }) => Math.max(max, confidence), Number.MIN_VALUE);
  const scores = scoreSentences(
    findings.map(splitFindingSentences),
    ({ finding: { source, heading = "", confidence }, index, lead, text }) => ({
      text: `${lead} ${text}`,
      title: titles.get(source) ?? "",
      heading,
      opensPassage: index === 0,
      weight:
        Math.exp((CONFIDENCE_EXPONENT * confidence) / maxConfidence) *
        (weakSources.has(source) ? WEAK_SOURCE_WEIGHT : 1),
    }),
    question,
  );
  const queryTerms = extractQueryTerms(question);
  // A fragment such as "Read on!" would fit any remaining word budget.
  const isFragment = ({ lead, text }: Sentence): boolean =>
    extractTerms(text).length < MIN_TERMS && !extractTerms(`${lead} ${text}`).some((term) => queryTerms.includes(term));
  return [...scores]
    .sort(([, one], [, other]) => other - one)
    .flatMap(([sentence], rank) => (rank > 0 && isFragment(sentence) ? [] : sentence));
}

function splitFindingSentences(finding: Finding): Sentence[] {
  const introduction = /^[^\n]*[:：](?=\n\n)/.exec(finding.quote)?.[0] ?? "";
  const [firstItemIndex, lead] = [splitStatements(introduction).length, quoteToPlainText(introduction)];
  return splitQuoteSentences(finding)
    .flatMap(splitLongSentence)
    .map((text, index) => ({ finding, index, text, lead: index < firstItemIndex ? "" : lead }))
    .filter(({ text }) => countWords(text) > 0);
}

/** Splits a sentence longer than `MAX_SUMMARY_WORDS`, as in a transcript, into chunks. */
function splitLongSentence(sentence: string): string[] {
  if (countWords(sentence) <= MAX_SUMMARY_WORDS) return [sentence];
  return (sentence.match(/.{1,170}(?:[\s、]|$)|.{1,170}/gu) ?? []).map((piece) => piece.trim());
}

/** The `sentences` of one quotation in order, with adjacent ones joined as in `quoteText`. */
function joinAdjacentSentences(sentences: Sentence[], quoteText: string): string[] {
  const runs: string[] = [];
  for (const { index, text } of sentences.toSorted((one, other) => one.index - other.index)) {
    const isAdjacent = sentences.some((each) => each.index === index - 1);
    const joined =
      isAdjacent && [" ", ""].map((gap) => runs.at(-1) + gap + text).find((run) => quoteText.includes(run));
    if (joined) runs.splice(-1, 1, joined);
    else runs.push(text);
  }
  return runs;
}

/** Builds the evidence brief: quotations under their sources' titles and headings, best first. No text is generated. */
export function buildEvidenceBrief(research: ResearchFindings): ReportDraft {
  const findings = research.findings.toSorted((one, other) => other.confidence - one.confidence);
  const findingsBySource = groupByKey(findings.map((finding) => [finding.source, finding]));
  const entries = [...findingsBySource.values()].flat().map((finding): [string, ReportClaim[]] => {
    const sourceTitle = research.sources.find(({ id }) => id === finding.source)?.title;
    const title = [...new Set([sourceTitle, finding.heading])].filter(Boolean).join(" › ");
    return [title, [{ text: formatQuoteText(finding), findings: [finding.id] }]];
  });
  return {
    summary: selectSummarySentences({ ...research, findings }),
    sections: Array.from(groupByKey(entries), ([title, paragraphs]) => ({ title, paragraphs })),
    unverified: [],
    openQuestions: [],
  };
}
