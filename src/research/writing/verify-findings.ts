import { findingMessages, reportWritingMessages as messages } from "../../messages/findings.ts";
import { detectLanguage } from "../../text/detect-language.ts";
import { resolveMessageLanguage } from "../../text/localized.ts";
import { createEvidence, createTextDocument } from "../../verification/evidence.ts";
import { normalizeText } from "../../verification/facts/parse-facts.ts";
import { isCopiedFromQuotes, verifyCitation, verifyClaims } from "../../verification/verify-claims.ts";
import { quoteToPlainText } from "../findings/quotes.ts";
import type { Citation, Finding, Rating, ResearchFindings } from "../findings/schema.ts";

/** `copied` needs no judge and `plausible` does. An `invented` claim must not be printed; the others may be listed. */
export type RuleVerdict = "copied" | "plausible" | "invented" | "uncited" | "unrelated" | "negated";

/** Rule-based checks of model-generated text. */
interface Verifier {
  /** Whether the quotation is in its source. */
  isInSource: (citation: Citation) => boolean;
  classifyClaim(claim: string, citations: Citation[]): RuleVerdict;
  /** Whether every figure, name and URL in `text` is in `quoted` (default: all quotations) or in the user's text. */
  isSafe(text: string, quoted?: string[]): boolean;
  /** Masks each figure, name or URL in `text` that occurs in no source and not in `trustedTexts`. */
  maskUnsupported(text: string, trustedTexts?: string[]): string;
}

/** `texts` maps source ids to their text; `userText` is what the user wrote. */
export function createVerifier(
  { sources, findings }: ResearchFindings,
  texts: Map<string, string | undefined>,
  userText: string,
): Verifier {
  const labels = new Map(
    sources.map((each) => [each.id, [each.title, each.author, each.date, each.origin, each.url].join("\n")]),
  );
  const titles = new Map(sources.map(({ id, title }) => [id, title]));
  const isInSource = ({ source, quote }: Citation): boolean => texts.get(source)?.includes(quote) ?? false;
  const backgroundTexts = [userText, ...labels.values(), ...texts.values()].filter((text) => text !== undefined);
  const allQuoted = findings.filter(isInSource).map(({ quote }) => quoteToPlainText(quote));

  const isInBackground = (phrase: string): boolean =>
    backgroundTexts.some((backgroundText) => backgroundText.toLowerCase().includes(phrase.toLowerCase()));

  /** The facts of `text` that `quotes` lack. A name or a URL may occur anywhere in the sources. */
  function findMissingFacts(text: string, quotes: string[]): string[] {
    const textLang = detectLanguage(text);
    const lang = sources.some((source) => source.lang === textLang) ? textLang : null;
    const evidence = createEvidence([{ ...createTextDocument(quotes), lang: lang ?? "und" }]);
    return verifyClaims([text], evidence, { lang, background: backgroundTexts, isStrict: true })
      .flat()
      .flatMap((issue) => (issue.code === "missing" ? issue.text : []));
  }

  function classifyClaim(claim: string, citations: Citation[]): RuleVerdict {
    // Without a citation, even a figure that occurs in some source may be misattributed.
    if (citations.length === 0) return findMissingFacts(claim, []).length === 0 ? "uncited" : "invented";
    const quotes = citations.map(({ source, quote }) => {
      return { quote, text: texts.get(source) ?? null, title: titles.get(source) };
    });
    if (isCopiedFromQuotes(claim, quotes)) return "copied";
    const background = [userText, ...new Set(citations.flatMap(({ source }) => labels.get(source) ?? []))];
    const codes = verifyCitation({ claim, quotes }, background).map(({ code }) => code);
    if (codes.length === 0) return "plausible";
    if (codes.some((code) => !["negated", "reversed", "unassertable", "unrelated"].includes(code))) return "invented";
    return codes.includes("negated") || codes.includes("reversed") ? "negated" : "unrelated";
  }

  const maskUnsupported = (text: string, trustedTexts: string[] = []): string =>
    findMissingFacts(text, trustedTexts)
      .filter((phrase) => !isInBackground(phrase))
      .reduce((rest, phrase) => normalizeText(rest).replaceAll(phrase, "…"), text);
  const isSafe = (text: string, quoted = allQuoted): boolean =>
    findMissingFacts(text, [userText, ...titles.values(), ...quoted]).length === 0;
  return { isInSource, classifyClaim, isSafe, maskUnsupported };
}

const SIGNAL_TEXTS = Object.values(findingMessages.signals).flatMap(({ en, ja }) => [en, ja]);

/** Drops a remark that has an unsupported fact. Without the field, `reason` may hold generated text, and is masked. */
function verifyRating(rating: Rating, verifier: Verifier): Rating {
  const { reason, remark } = rating;
  if (remark === undefined) return { ...rating, reason: verifier.maskUnsupported(reason, SIGNAL_TEXTS) };
  return remark === null || verifier.maskUnsupported(remark) === remark ? rating : { ...rating, remark: null };
}

/**
 * Returns findings that are safe to publish: every quotation is in its source, and generated text has no unsupported
 * fact. Also returns a mapping from each subtopic to its verified title.
 */
export function filterVerifiedFindings(
  research: ResearchFindings,
  verifier: Verifier,
): { research: ResearchFindings; getSubtopicTitle: (subtopic: string) => string } {
  const language = resolveMessageLanguage(research.lang);
  // A subtopic with no findings is not a section heading: it only records what was searched for.
  const headings = [...new Set(research.findings.map(({ subtopic }) => subtopic))];
  const titles = new Map(
    headings.map((title, index) => [title, verifier.isSafe(title) ? title : messages.untitled(index + 1)[language]]),
  );
  const getSubtopicTitle = (subtopic: string): string => titles.get(subtopic) ?? subtopic;

  const isQuoteInSource = (finding: Finding): boolean =>
    verifier.isInSource(finding) && (!finding.header || verifier.isInSource({ ...finding, quote: finding.header }));
  const reworded = new Set<string>();
  const findings = research.findings.filter(isQuoteInSource).map((finding): Finding => {
    const alsoIn = finding.alsoIn.filter(verifier.isInSource);
    const verified = { ...finding, alsoIn, subtopic: getSubtopicTitle(finding.subtopic) };
    if (["copied", "plausible"].includes(verifier.classifyClaim(finding.claim, [finding]))) return verified;
    reworded.add(finding.id);
    return { ...verified, claim: quoteToPlainText(finding.quote) };
  });
  const byId = new Map(findings.map((finding) => [finding.id, finding]));

  // Entities and conflicts were derived from the claims, so they may repeat a claim's unsupported facts.
  const entities = research.entities.flatMap((entity) => {
    const mentionsEntity = ({ id, claim }: Finding): boolean =>
      !reworded.has(id) || normalizeText(claim).includes(entity.name);
    const mentions = entity.findings.flatMap((id) => byId.get(id) ?? []).filter(mentionsEntity);
    return mentions.length > 0 ? { ...entity, findings: mentions.map(({ id }) => id) } : [];
  });
  const conflicts = research.conflicts.flatMap(({ about, findings: ids }) => {
    const sides = ids.flatMap((id) => byId.get(id) ?? []);
    if (sides.length < 2) return [];
    const evidenceTexts = sides.flatMap(({ claim, quote }) => [claim, quoteToPlainText(quote)]);
    const isVerified =
      sides.length === ids.length && !ids.some((id) => reworded.has(id)) && verifier.isSafe(about, evidenceTexts);
    return { about: isVerified ? about : messages.disagreement[language], findings: sides.map(({ id }) => id) };
  });

  const sources = research.sources.map((source) => ({ ...source, rating: verifyRating(source.rating, verifier) }));
  const lines = research.lines.map((node) => {
    const [subtopic, query] = [getSubtopicTitle(node.subtopic), getSubtopicTitle(node.query)];
    const needsMask = (node.round > 0 || subtopic !== node.subtopic) && query === node.query;
    return { ...node, subtopic, query: needsMask ? verifier.maskUnsupported(query) : query };
  });
  const subtopics = research.subtopics.map(getSubtopicTitle);
  return { research: { ...research, subtopics, lines, sources, findings, entities, conflicts }, getSubtopicTitle };
}
