import { parseNumerals } from "../../text/numerals.ts";
import { formatMath } from "../../text/tex.ts";
import { SCRIPT_SELF_REFERENCE, SPEECH_VERB } from "../patterns.ts";
import { isSameFact } from "./compare-facts.ts";
import type { DateFact, Fact, FactGroup, NumberFact, QuotationFact, Span } from "./fact.ts";
import { createNameMatcher, isProperName, normalizeForComparison, parseNameCandidates } from "./names.ts";
import { parseNumbers } from "./numbers.ts";

const MONTH_ABBREVIATIONS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const MONTH = String.raw`(?<month>January|February|March|April|May|June|July|August|September|October|November|December|(?:${MONTH_ABBREVIATIONS.join("|")}|Sept)\b(?:\.(?= \d))?)(?![a-z])`;
const DAY = String.raw`(?<day>[0-3]?\d(?:st|nd|rd|th)?|(?:twenty-|thirty-)?(?:first|second|third|[a-z]{3,9}(?<=[rfxnh]|ie)th))\b(?![.,]\d)`;
const YEAR = String.raw`(?:(?:(?: ?,)? (?:of )?|-)(?<year>\d{4})\b)?`;
const DIGIT = "[\\d〇一二三四五六七八九十]";
/** Where two matches overlap, the earlier pattern wins. */
const DATE_PATTERNS = [
  /\b(?<year>\d{4})[-/.](?<month>[01]?\d)[-/.](?<day>[0-3]?\d)(?!\d)/g,
  /\b(?<month>0?\d|1[0-2])\/(?<day>[0-3]?\d)\/(?<year>\d{4})\b/g,
  /\b(?<day>[0-3]?\d)[/.](?<month>[01]?\d)[/.](?<year>\d{4})\b/g,
  new RegExp(
    String.raw`(?:(?<year>${DIGIT}{4}) ?年の? ?)?(?<!${DIGIT})(?<month>${DIGIT}{1,2}) ?月(?: ?(?<day>${DIGIT}{1,3}) ?日)?`,
    "g",
  ),
  new RegExp(String.raw`\b${DAY}(?: (?:of )?|-)${MONTH}${YEAR}`, "gi"),
  new RegExp(String.raw`\b${MONTH}(?: (?:the )?${DAY})?${YEAR}`, "gi"),
];
/** Most table cells have none of these, and need no further matching. */
const DATE_HINT = new RegExp(String.raw`\d[-/.]\d|月|${MONTH_ABBREVIATIONS.join("|")}`, "i");
/** Also a range of years, as in "2011-12", so its digits remain numbers. */
const YEAR_MONTH = /\b(?<year>(?:19|20)\d\d)[-/](?<month>0?[1-9]|1[0-2])(?![-/.]?\d)/g;

const QUOTED_TEXT = /“([^“”]{1,600})”|"([^"\n]{1,600})"|「([^「」]{1,300})」/g;

function createDate({ 0: text, index: start, groups = {} }: RegExpExecArray, isAmbiguous: boolean): DateFact {
  const parseField = (field = ""): number | null => parseNumerals(field)[0]?.value ?? null;
  const month =
    parseField(groups.month) ?? MONTH_ABBREVIATIONS.indexOf(groups.month?.slice(0, 3).toLowerCase() ?? "") + 1;
  const [day, year] = [parseField(groups.day), parseField(groups.year)];
  return { kind: "date", text, start, end: start + text.length, isAmbiguous, month, day, year };
}

/** The dates of `text` that include a month. A year alone is a number. */
function parseDates(text: string): DateFact[] {
  if (!DATE_HINT.test(text)) return [];
  const isCovered = new Uint8Array(text.length);
  const dates = DATE_PATTERNS.flatMap((pattern) =>
    Array.from(text.matchAll(pattern)).flatMap((match) => {
      const { 0: matchedText, index: start } = match;
      if (isCovered.subarray(start, start + matchedText.length).includes(1)) return [];
      isCovered.fill(1, start, start + matchedText.length);
      const isMidSentence = /[a-z] $/.test(text.slice(Math.max(0, start - 2), start));
      // "may" and "March" are also verbs, and "Jan" is also a name.
      const isAmbiguous =
        /^[a-z]/.test(match.groups?.month ?? "") ||
        (/^(?:May|March)$/.test(matchedText) ? !isMidSentence : /^(?:[a-z]{3}|Sept)$/i.test(matchedText));
      return createDate(match, isAmbiguous);
    }),
  );
  return [...dates, ...Array.from(text.matchAll(YEAR_MONTH), (match) => createDate(match, true))];
}

/** The form in which facts are parsed: formulas as displayed, in NFKC, which alone turns 6½ into 61⁄2 and 10³ into 103. */
export function normalizeText(text: string): string {
  return formatMath(text)
    .replace(/(?<=\d)(?=[¼-¾⅐-⅞])/g, " ")
    .replace(/(?<=[A-Za-z\d)])(?=[⁻⁺]?[²³¹⁰⁴-⁹])/g, "^")
    .normalize("NFKC");
}

/** The numbers, dates, quotations and name candidates of a text that `normalizeText` returned, in order. */
export function parseFacts(normalizedText: string): Fact[] {
  // Both replacements keep every index. Narration speaks the parts of an identifier as words.
  const text = normalizedText.replace(SCRIPT_SELF_REFERENCE, (match) => " ".repeat(match.length)).replaceAll("_", " ");
  const dates = parseDates(text);
  const isInDate = new Uint8Array(text.length);
  for (const { start, end, isAmbiguous, text: dateText } of dates)
    if (!isAmbiguous || !/\d/.test(dateText)) isInDate.fill(1, start, end);
  const numbers = parseNumbers(text);
  // A unit or currency code is no name: "5 MB", "20 degrees Celsius".
  const isInNotation = new Uint8Array(text.length);
  for (const { start, end } of numbers.map(getNotationSpan)) isInNotation.fill(1, start, end);
  return [
    ...dates,
    ...numbers.map((number) =>
      isInDate[number.start] && number.form !== "year" ? { ...number, isAmbiguous: true, unit: null } : number,
    ),
    ...parseNameCandidates(text).filter(({ start }) => !isInDate[start] && !isInNotation[start]),
    ...parseQuotations(text),
  ].sort((first, second) => first.start - second.start);
}

/** The numbers among `facts` that need evidence in a claim. */
export function listNumbers(facts: Fact[]): NumberFact[] {
  return facts.filter((fact) => fact.kind === "number").filter(({ isAmbiguous }) => !isAmbiguous);
}

export function getSignedValue({ sign, values: [value = 0] }: NumberFact): number {
  return sign === "-" ? -value : value;
}

/** The span of a number with its sign, currency and unit. */
export function getNotationSpan({ start, notation, text }: NumberFact): Span {
  const notationStart = start - notation.indexOf(text);
  return { start: notationStart, end: notationStart + notation.length };
}

/** Quotation marks also set off terms, so a short quotation counts only next to a verb of speech. */
function parseQuotations(text: string): QuotationFact[] {
  return Array.from(text.matchAll(QUOTED_TEXT), ({ 0: match, index: start }) => {
    const end = start + match.length;
    const wordCount = match.startsWith("「") ? match.length / 4 : match.split(" ").length;
    const isSpeech = SPEECH_VERB.test(text.slice(Math.max(0, start - 40), end + 30));
    // Marks around an entire unattributed sentence do not claim that the wording is the source's.
    const isEntireSentence = start === 0 && end >= text.length - 1 && match.startsWith('"');
    const isAmbiguous = isEntireSentence || wordCount < (isSpeech ? 3 : 7);
    return { kind: "quotation", text: match.slice(1, -1), start, end, isAmbiguous };
  });
}

/** Whether a claim that contains `fact` needs evidence for it. */
export function isCheckable(fact: Fact): boolean {
  return fact.kind === "name" ? isProperName(fact) : !fact.isAmbiguous;
}

/** Joins the words of each name; every other fact is a group of one. By default, only adjacent words are joined. */
export function groupFacts(
  text: string,
  facts: Fact[],
  isSameName: (gap: string, group: FactGroup) => boolean = (gap) => /^[ ・-]$/.test(gap),
): FactGroup[] {
  const groups: FactGroup[] = [];
  for (const fact of facts) {
    const last = groups.at(-1);
    if (fact.kind === "name" && last?.facts[0].kind === "name" && isSameName(text.slice(last.end, fact.start), last)) {
      last.facts.push(fact);
      last.end = fact.end;
    } else groups.push({ start: fact.start, end: fact.end, facts: [fact] });
  }
  return groups;
}

/** A plain text whose facts are parsed once, on first use. */
export interface ParsedText {
  /** As `normalizeText` returns it. */
  text: string;
  getFacts: () => Fact[];
  supports: (fact: Fact) => boolean;
}

/** Returns a function that calls `compute` once, on first use. */
export function computeOnce<Value>(compute: () => Value): () => Value {
  let cache: { value: Value } | undefined;
  return () => (cache ??= { value: compute() }).value;
}

export function createParsedText(plainText: string, parse: (text: string) => Fact[] = parseFacts): ParsedText {
  const text = normalizeText(plainText);
  const getFacts = computeOnce(() => parse(text));
  const getNameMatcher = computeOnce(() => createNameMatcher(text));
  const supports = (fact: Fact): boolean => {
    if (fact.kind === "name") return getNameMatcher()(fact);
    if (fact.kind !== "quotation") return getFacts().some((mention) => isSameFact(fact, mention));
    const letters = extractLetters(text);
    return fact.text.split(/\.{3}|\[[^[\]]*\]/).every((part) => letters.includes(extractLetters(part)));
  };
  return { text, getFacts, supports };
}

function extractLetters(text: string): string {
  return normalizeForComparison(text).replace(/[^\p{L}\p{N}]/gu, "");
}
