import { findMaxBy } from "../text/counts.ts";
import { toPlainText } from "../text/plain-text.ts";
import { locateParts, splitSentences } from "../text/sentences.ts";
import { extractTerms } from "../text/terms.ts";
import { SMALL_TALK } from "./facts/lexicon.ts";
import { parseNumbers } from "./facts/numbers.ts";
import { createParsedText, isCheckable, listNumbers, normalizeText, parseFacts } from "./facts/parse-facts.ts";

/** Text on one line, without terminal control or bidirectional formatting characters. */
export function toSingleLine(text: string): string {
  return text.replace(/[\s\p{Cc}\u202A-\u202E\u2066-\u2069]+/gu, " ").trim();
}

/** Splits plain text into sentences. Text that only resembles Markdown, as in "> 50% agreed", is preserved. */
export function splitClaimSentences(text: string): string[] {
  const line = toSingleLine(text);
  const spans = locateParts(line, splitSentences(line));
  return spans
    .map(({ end }, index) => line.slice(spans[index - 1]?.end, end).trim())
    .filter((sentence) => /[\p{L}\p{N}]/u.test(sentence));
}

/** A conversational sentence with more content words than this is treated as a claim. */
const MAX_TERMS = 9;

/** False for a greeting, a transition, a goodbye, or a question with no figure in it. */
export function isFactualStatement(sentence: string): boolean {
  const text = sentence.normalize("NFKC").replaceAll("’", "'").trim();
  if (/^did you know\b|(?:ご存[じ知]|知ってい?ま[すし])/i.test(text)) return true;
  // A quoted title claims nothing, but a sentence that is all quotation does.
  const unquoted = text.replace(/“[^“”]{1,200}”|「[^「」]{1,200}」/g, "");
  const statement = /\p{L}/u.test(unquoted) ? unquoted : text;
  const numbers = listNumbers(parseNumbers(statement));
  if (numbers.some(({ values: [value = 0], form }) => value > 10 || form !== "plain")) return true;
  if (/(?:\?|(?:です|ます|でしょう|の)か。?)["”」]?$/.test(text)) return false;
  const count = extractTerms(statement).length;
  return count > 0 && !(count <= MAX_TERMS && SMALL_TALK.some((pattern) => pattern.test(text)));
}

/** A passage that shares a smaller fraction of a text's terms cannot be narrowed by them. */
const MIN_TERM_OVERLAP = 0.2;

/** Splits Markdown into sentences and table rows, each an exact substring. Code is not split. */
export function splitStatements(markdown: string): string[] {
  if (/^(?:```|~~~)/.test(markdown)) return [markdown];
  return markdown.startsWith("|")
    ? markdown.split("\n").filter((row) => /[^\s|:-]/.test(row))
    : splitSentences(markdown);
}

/**
 * Selects, in order, the sentences or table rows of a Markdown passage that support a text and contain its numbers and
 * names. Returns the whole passage if term overlap is inconclusive, as across languages. `byWordsAlone` is much faster,
 * and may miss a sentence that only spells a number differently.
 */
export function findSupportingQuotes(text: string, passage: string, { byWordsAlone = false } = {}): string[] {
  const claimTerms = new Set(extractTerms(text));
  const facts = byWordsAlone ? [] : parseFacts(normalizeText(text)).filter(isCheckable);
  const candidates = splitStatements(passage).map((quote) => {
    const evidence = facts.length > 0 ? createParsedText(toPlainText(quote)) : null;
    const shared = [...new Set(extractTerms(evidence?.text ?? quote))].filter((term) => claimTerms.has(term));
    return { quote, shared, supportedFacts: facts.filter((fact) => evidence?.supports(fact)) };
  });
  if (new Set(candidates.flatMap(({ shared }) => shared)).size <= MIN_TERM_OVERLAP * claimTerms.size) return [passage];

  const covered = new Set<unknown>();
  const selected = new Set<(typeof candidates)[number]>();
  const countUncovered = (items: unknown[]): number => items.filter((item) => !covered.has(item)).length;
  const computeGain = ({ shared, supportedFacts }: (typeof candidates)[number]): number =>
    countUncovered(shared) + 2 * countUncovered(supportedFacts);
  for (;;) {
    const best = findMaxBy(candidates, computeGain);
    if (!best || computeGain(best) < (selected.size > 0 ? 2 : 1)) break;
    selected.add(best);
    for (const item of [...best.shared, ...best.supportedFacts]) covered.add(item);
  }
  return candidates.filter((candidate) => selected.has(candidate)).map(({ quote }) => quote);
}
