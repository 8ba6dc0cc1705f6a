import { extractTerms } from "../text/terms.ts";
import { getMeasure } from "./facts/compare-facts.ts";
import type { DateFact, NumberFact, Span } from "./facts/fact.ts";
import { isProperName } from "./facts/names.ts";
import { getNotationSpan, listNumbers, normalizeText, parseFacts } from "./facts/parse-facts.ts";
import { LEXICAL_NEGATION, UNIQUE_EVENT } from "./patterns.ts";
import { findNegations } from "./rules/polarity.ts";

/** The attribution of a claim, which is not part of its content. */
const ATTRIBUTION =
  /\b[Aa]ccording to [^,.]{1,80}[,.]?|^(?:[^,]{0,80}? )?(?:sa(?:ys?|id)|report(?:s|ed)|found|finds|show(?:s|ed)?|estimate[sd]?|claim(?:s|ed)?|conclude[sd]|states?|stated|confirm(?:s|ed)?) that\b|^[^、。]{1,40}(?:によると|によれば|の調査では|の報告では)、?/g;

/** Stop words that change the meaning of a claim. */
const QUALIFIER =
  /\b(?:before|after|since|until|more|less|fewer|most|least|all|some|few|many|always|often|only|may|might|could|should|must|will|would|if|unless|up|down|above|below|against|each|per|another|other|(?:a|this|last|next) (?:hour|day|week|month|year))\b|毎[時日週月年]|[昨今来]年|以前|以降|かもしれ|一部|すべて|だけ|のみ|場合|予定/gi;

const CLAUSE_BREAK = /,(?!\d{3})|[;:()、—]| (?:and|but|which|while|whereas|making|although|because) /g;
/** A prefix that makes the next number an identifier: type 2, Apollo 11. */
const NUMBER_LABEL =
  /(?:\b(?:type|version|phase|stage|grade|class|level|model|chapter|section|article|figure|table|line|route|aged?|no\.) (?:\d+[.-])?|第)$/i;

/** A single-letter identifier, which term extraction would drop: vitamin C, section 5(a). */
const LETTER_LABEL = /(?<![\w°'’.])[B-HJ-Z](?![\w.])|(?<=[a-z] )(?:A|[B-HJ-Z](?=\.$))(?!\w)|(?<=\d\()[a-z](?=\))/g;
const RANGE = /^(?:%? ?[-–~〜] ?|%? to |%? and |.{0,2}から)\W?$/;
const BOUND = /\b(?:more|less|fewer) than\b|\bat (?:least|most)\b|\bup to\b|\bper cent\b/gi;

/** Terms that are ignored when two claims are compared. */
const FILLERS = new Set(
  extractTerms(`approximately roughly nearly estimated estimate total actually really fact officially finally originally
  currently today reportedly exactly precisely altogether overall stand measure reach contain hold number amount percent
  cent significantly indeed record known said take took come came get got year 合計 実際 正式 現在 推定 約 達 及 含 年 月 日 頃`),
);
/** Groups of synonyms. The first of each is the canonical form. */
const SYNONYMS =
  `founded established created founding formed, built constructed construction build erected, completed finished completion,
  began started begin begun commenced, opened inaugurated opening, killed died deaths dead death, people persons residents inhabitants,
  employees staff workers employs employed, reduces lowers cuts decreases reduction fell dropped declined,
  increases raises rose grew boosts, tall high height, long length, deep depth, weighs weight, cost price,
  設立 創業 創立 創設, 完成 竣工, 死亡 死者 死去, 従業 社員`.split(",");
const CANONICAL_TERMS = new Map(
  SYNONYMS.flatMap((group) => extractTerms(group).map((term, _, [canonical = term]) => [term, canonical] as const)),
);

export interface Figure {
  fact: NumberFact | DateFact;
  /** `time`, `share`, a currency, a unit, or the thing counted. Only figures of one dimension can be compared. */
  dimension: string;
  /** The upper bound, if the figure starts a range. */
  upperBound: number | null;
  /** `by`, `to` or `from`, when one comes before it. */
  relation: string;
  /** Whether a date is in its clause or starts the sentence. */
  isDated: boolean;
  /** The words of its clause and of the sentence's subject. */
  topicWords: Set<string>;
}

/** A claim in a canonical form for comparison. */
export interface NormalizedClaim {
  text: string;
  /** Content words in order, without figures, and with one spelling for synonyms. */
  words: Set<string>;
  /** The subset of `words` that are names, or numbers used as names. */
  names: Set<string>;
  figures: Figure[];
  negationCount: number;
  qualifiers: string;
}

export function extractContentWords(text: string): string[] {
  return extractTerms(text.replace(LETTER_LABEL, " letter$&x ")).flatMap((term) =>
    FILLERS.has(term) ? [] : (CANONICAL_TERMS.get(term) ?? term),
  );
}

/** The keys for finding similar claims. Figures are included, since they discriminate among similarly worded claims. */
export function getSimilarityKeys({ words, figures }: NormalizedClaim): Set<string> {
  return new Set([...words, ...figures.map(({ fact }) => String(fact.kind === "date" ? fact.year : fact.values[0]))]);
}

export function normalizeClaim(claim: string): NormalizedClaim {
  const text = normalizeText(claim).replace(ATTRIBUTION, "").trim();
  const facts = parseFacts(text);
  const names = facts.filter((fact) => fact.kind === "name" && isProperName(fact));
  const dates = facts.filter((fact) => fact.kind === "date").filter(({ isAmbiguous }) => !isAmbiguous);
  const numbers = listNumbers(facts);
  const isLabel = ({ start, form, text: numeral }: NumberFact): boolean =>
    form === "plain" &&
    (names.some(({ end }) => end === start - 1) ||
      /(?:st|nd|rd|th)$/.test(numeral) ||
      NUMBER_LABEL.test(text.slice(Math.max(0, start - 12), start)));
  const isInDate = (fact: Span): boolean => dates.some(({ start, end }) => start <= fact.start && fact.end <= end);
  const amounts = numbers.filter((fact) => !isLabel(fact) && !isInDate(fact));
  const figureFacts = [...dates, ...amounts].sort((one, other) => one.start - other.start);

  const negations = [...findNegations(text), ...text.matchAll(LEXICAL_NEGATION)];
  const negationSpans = negations.map(({ 0: word, index }) => ({ start: index, end: index + word.length }));
  const maskedText = [...dates, ...amounts.map(getNotationSpan), ...negationSpans].reduce(
    (masked, { start, end }) => masked.slice(0, start) + " ".repeat(end - start) + masked.slice(end),
    text,
  );
  const words = extractContentWords(maskedText);
  const labelWords = [...names, ...numbers.filter(isLabel)].flatMap((fact) => extractContentWords(fact.text));
  return {
    text,
    words: new Set(words),
    names: new Set([...labelWords, ...words.filter((word) => /^letter.x$/.test(word))]),
    figures: buildFigures(text, maskedText, figureFacts),
    negationCount: negations.length,
    qualifiers: [...new Set(maskedText.replace(BOUND, "").toLowerCase().match(QUALIFIER))].sort().join(),
  };
}

/** `maskedText` is `text` with spaces in place of its figures and negations. */
function buildFigures(text: string, maskedText: string, facts: Figure["fact"][]): Figure[] {
  const breaks = [0, ...Array.from(maskedText.matchAll(CLAUSE_BREAK), ({ index }) => index)];
  const clauses = breaks.map((start, index) => {
    return { start, words: extractContentWords(maskedText.slice(start, breaks[index + 1])) };
  });
  const subject = clauses.find(({ words }) => words.length > 0);
  const findClause = (fact: Span): typeof subject => clauses.findLast(({ start }) => start <= fact.start);
  const datedClauses = new Set(facts.filter((fact) => getDimension(fact, text) === "time").map(findClause));

  const figures: Figure[] = [];
  for (const fact of facts) {
    const [last, clause, dimension] = [figures.at(-1), findClause(fact), getDimension(fact, text)];
    const isRangeEnd = last?.fact.kind === "number" && RANGE.test(text.slice(last.fact.end, fact.start));
    const isTime = dimension === "time";
    if (isRangeEnd && fact.kind === "number" && last.upperBound === null && isTime === (last.dimension === "time")) {
      Object.assign(last, { dimension, upperBound: fact.values[0] });
      continue;
    }
    // Text after the date of an event is detail: "founded in 1998 by two students".
    const event = maskedText.slice(clause?.start, fact.start);
    const clauseWords = isTime && UNIQUE_EVENT.test(event) ? extractContentWords(event) : (clause?.words ?? []);
    // A leading "In 2020, …" applies to the whole sentence.
    const sharedClauses =
      clauseWords.length === 0 ? clauses : clauses.filter((each) => each === subject && each !== clause);
    const topicWords = new Set([...sharedClauses.flatMap(({ words }) => words), ...clauseWords]);
    const prefix = text.slice(Math.max(0, fact.start - 20), fact.start);
    const relation = /\b(by|to|from) (?:\w+ )?\W?$/.exec(prefix)?.[1] ?? "";
    const isDated = [clause, subject, clauses[0]].some((each) => datedClauses.has(each));
    figures.push({ fact, dimension, upperBound: null, relation, isDated, topicWords });
  }
  return figures;
}

function getDimension(fact: Figure["fact"], text: string): string {
  if (fact.kind === "date" || fact.form === "decade" || fact.form === "century") return "time";
  if (fact.form === "percent" || fact.form === "fraction") return "share";
  // A number such as 1200 is a year, unless it counts something.
  const isCount = /^ (?:people\b|[a-z]+[^sa ]s\b)|^[^年\P{sc=Han}]/u.test(text.slice(fact.end, fact.end + 24));
  const followsIn = /\b(?:in|since|until) $/i.test(text.slice(Math.max(0, fact.start - 7), fact.start));
  if (fact.form === "year" && (followsIn || !isCount)) return "time";
  const measure = getMeasure(fact) ?? extractContentWords(fact.nextWord)[0] ?? (fact.nextWord === "月" ? "月" : "");
  return fact.perUnit ? `${measure}/${fact.perUnit}` : measure;
}
