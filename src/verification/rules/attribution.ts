import { detectLanguage } from "../../text/detect-language.ts";
import { isProperName, normalizeForComparison, parseNameCandidates } from "../facts/names.ts";
import { normalizeText } from "../facts/parse-facts.ts";
import type { FactIssue } from "../issue.ts";
import { ADDRESS, ORGANIZATION_NAME, ORGANIZATION_WORD, QUOTED_CLAUSE, QUOTED_WORDS } from "../patterns.ts";

/** Shorter text in quotation marks is a term, not someone's words. */
const MIN_QUOTATION = { wordCount: 2, japaneseLength: 6 };
const JAPANESE = /[ぁ-ヺ\p{sc=Han}]/u;

function createIssue(kind: FactIssue["kind"], text: string): FactIssue {
  return { code: "missing", kind, text, expected: null };
}

/** The URLs, domains and DOIs of `text` that none of `getSourceTexts()` has. */
export function findAddressIssues(text: string, getSourceTexts: () => string[]): FactIssue[] {
  return Array.from(text.matchAll(ADDRESS), ([address]) => address.replace(/[.,;:!?/]{1,4}$/, ""))
    .filter((address) => !getSourceTexts().some((sourceText) => hasAddress(sourceText, address)))
    .map((address) => createIssue("address", address));
}

/** A prefix of a longer path is another page, but any page names its domain. */
function hasAddress(sourceText: string, address: string): boolean {
  const isDomain = !address.replace(/^https?:\/\//i, "").includes("/");
  const suffixes = sourceText.toLowerCase().split(address.toLowerCase()).slice(1);
  return suffixes.some((suffix) => isDomain || !/^[/.]?[\w-]/.test(suffix));
}

/** Quoted words, however few, that `quotedText` lacks, and organizations that it and `backgroundTexts` lack. */
export function findAttributionIssues(text: string, quotedText: string, backgroundTexts: string[]): FactIssue[] {
  const isKnown = (name: string): boolean =>
    hasOrganization(quotedText, name, true) || backgroundTexts.some((each) => hasOrganization(each, name, false));
  return [
    ...listQuotations(text).flatMap((words) =>
      hasQuotation(quotedText, words) ? [] : createIssue("quotation", words),
    ),
    ...listOrganizations(text).flatMap((name) => (isKnown(name) ? [] : createIssue("name", name))),
  ];
}

function listQuotations(text: string): string[] {
  const quotations = [QUOTED_WORDS, QUOTED_CLAUSE]
    .flatMap((pattern) => text.match(pattern) ?? [])
    .map((match) => match.slice(1, -1));
  // Double marks nest, and only the preceding character shows whether a straight one opens or closes.
  const openIndexes: number[] = [];
  for (const { 0: mark, index } of text.matchAll(/["“”]/g)) {
    const lastOpen = openIndexes.at(-1);
    const isOpening = mark === '"' && (lastOpen === index - 1 || /[\s([]/.test(text.charAt(index - 1)));
    if (lastOpen === undefined || mark === "“" || isOpening) openIndexes.push(index);
    else quotations.push(text.slice((openIndexes.pop() ?? 0) + 1, index));
  }
  return quotations.filter((words) =>
    JAPANESE.test(words)
      ? words.length >= MIN_QUOTATION.japaneseLength
      : words.trim().split(" ").length >= MIN_QUOTATION.wordCount,
  );
}

/** Whole words in the same order. An ellipsis may skip some; words in square brackets must match too. */
function hasQuotation(sourceText: string, quotation: string): boolean {
  const sourceWords = joinWords(sourceText);
  let index = 0;
  return quotation
    .split("...")
    .every((part) => (index = sourceWords.indexOf(joinWords(part).trim() && joinWords(part), index)) >= 0);
}

/** A word such as "Review" or "Group" is no name by itself, nor after the first word of a sentence. */
function listOrganizations(text: string): string[] {
  const leadingWords =
    /^(?:(?:The|An?|In|At|By|For|From|But|Both|While|When|This|That|Its|Literature|Peer|Systematic) )+/;
  return Array.from(text.matchAll(ORGANIZATION_NAME), ([name]) => name.replace(leadingWords, "")).filter(
    (name) => name.includes(" ") || JAPANESE.test(name),
  );
}

/** Matches the full name, since an invented one consists of common words. A translated name needs some original. */
function hasOrganization(sourceText: string, name: string, allowsTranslation: boolean): boolean {
  const sourceWords = joinWords(sourceText);
  if (sourceWords.includes(joinWords(name).trimEnd())) return true;
  if (allowsTranslation && JAPANESE.test(name) !== (detectLanguage(sourceText) === "ja"))
    return ORGANIZATION_WORD.test(name)
      ? ORGANIZATION_WORD.test(sourceText) || /\b[A-Z]{3,}\b/.test(sourceText)
      : parseNameCandidates(normalizeText(sourceText)).some(isProperName);
  // A run of kanji may start with a word that is not part of the name: 当時東京大学.
  if (JAPANESE.test(name))
    return /^(?:当時|現在|同年|昨年|一方|[年月日])/.test(name) && sourceWords.includes(joinWords(name.slice(2)));
  const initials = parseNameCandidates(name)[0]?.initials ?? "";
  return initials.length > 2 && new RegExp(`\\b${initials.toUpperCase()}\\b`).test(sourceText);
}

/** With a space around every word, and around each character of a script that has no spaces. */
function joinWords(text: string): string {
  const words = normalizeForComparison(normalizeText(text)).match(/[\p{sc=Latin}\d]+|[\p{L}\p{N}]/gu) ?? [];
  return ` ${words.join(" ")} `;
}
