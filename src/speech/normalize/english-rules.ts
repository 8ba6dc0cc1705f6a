import { getUnitName, matchUnit } from "../../text/units.ts";
import type { SpeechRule } from "../spoken-text.ts";
import {
  convertRomanNumeral,
  spellDigits,
  spellNumber,
  spellOrdinal,
  spellTwoDigits,
  spellYear,
} from "./english-numbers.ts";

const MONTHS = "January February March April May June July August September October November December".split(" ");
const MONTH = `(?:${MONTHS.join("|")})`;
const NUMBER = String.raw`(?<![\d.])(?:\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d+)(?:\.\d+)?`;
const ROMAN_NUMERAL = String.raw`(?=[IVXL])(?:XL|L?X{0,3})(?:IX|IV|V?I{0,3})\b(?<=[IVXL])(?!')`;
const NUMBERED_NOUNS =
  "War|Chapter|Part|Title|Section|Article|Phase|Stage|Type|Class|Level|Act|Volume|Book|Annex|Appendix|Table|Bowl";
const REGNAL_NAMES = "Henry|Edward|George|Charles|James|William|Richard|Elizabeth|Louis|Napoleon|Paul|Pius|Leo|Peter";

/** The singular and plural of the unit, and of its hundredth. */
const CURRENCIES: Record<string, string[]> = {
  $: ["dollar", "dollars", "cent", "cents"],
  "€": ["euro", "euros", "cent", "cents"],
  "£": ["pound", "pounds", "penny", "pence"],
  "¥": ["yen", "yen"],
  "₹": ["rupee", "rupees"],
  "₩": ["won", "won"],
};
const UNIT_NAMES: Record<string, string> = { lb: "pound", lbs: "pounds", ft: "feet", inch: "inches" };
const TITLES: Record<string, string> = { Dr: "Doctor", Mr: "Mister", Mrs: "Missus", Ms: "Miz", Prof: "Professor" };
const REFERENCE_NAMES: Record<string, string> = {
  no: "number",
  nos: "numbers",
  fig: "figure",
  vol: "volume",
  p: "page",
  pp: "pages",
  ch: "chapter",
  sec: "section",
  eq: "equation",
};
/** Respellings of terms that the letter-to-sound rules misread. */
const RESPELLINGS = new Map(
  Object.entries({
    async: "eh sink",
    enum: "ee numb",
    enums: "ee numbs",
    github: "git hub",
    isize: "eye size",
    json: "Jason",
    println: "print line",
    regex: "redge ex",
    stderr: "standard error",
    stdin: "standard in",
    stdout: "standard out",
    usize: "you size",
    vs: "versus",
    etc: "et cetera",
  }),
);
const SYMBOL_NAMES: Record<string, string> = {
  "&": "and",
  "+": "plus",
  "=": "equals",
  "==": "equals",
  "%": "percent",
  "@": "at",
  "°": "degrees",
  "×": "times",
  "−": "minus",
  "/": "slash",
  "\\": "backslash",
};

const compilePattern = (source: string): RegExp => new RegExp(source, "g");

function spellMoney([, symbol = "", amount = "", scale = ""]: RegExpExecArray): string {
  const [singular, plural, centSingular, centPlural] = CURRENCIES[symbol] ?? [];
  const [, whole = amount, cents = "00"] = (centPlural && !scale && /^(.+)\.(\d\d)$/.exec(amount)) || [];
  const wholeWords = `${spellNumber(whole)}${scale} ${whole === "1" && !scale ? singular : plural}`;
  const centWords = `${spellNumber(String(Number(cents)))} ${cents === "01" ? centSingular : centPlural}`;
  if (cents === "00") return wholeWords;
  return whole === "0" ? centWords : `${wholeWords} and ${centWords}`;
}

function spellTime([, hours = "", minutes = "", seconds, meridiem]: RegExpExecArray): string {
  const fullHour = meridiem ? "" : Number(hours) > 12 ? " hundred" : " o'clock";
  const time = spellNumber(String(Number(hours))) + (minutes === "00" ? fullHour : ` ${spellTwoDigits(minutes)}`);
  return seconds ? `${time} and ${Number(seconds)} seconds` : time;
}

function spellFraction([match, numerator = "", denominator = ""]: RegExpExecArray): string {
  if (Number(numerator) >= Number(denominator)) return match;
  const name = { 2: "half", 4: "quarter" }[denominator] ?? spellOrdinal(denominator);
  return `${numerator} ${name}${numerator === "1" ? "" : "s"}`;
}

function spellUnit({ 0: match, 1: separator, 2: symbol = "", index, input }: RegExpExecArray): string {
  const unit = matchUnit(symbol);
  // An attached "s" is a plural and an attached "K" a multiplier, more often than a unit.
  if (unit?.length !== symbol.length || /^[sK]$/.test(match) || /^[a-z]{4,}$/.test(symbol)) return match;
  const isSingular =
    separator === "-" || /(?:(?<![\d.,])1|\b[Aa]n? [\d.,]+)$/.test(input.slice(Math.max(0, index - 16), index));
  const name = getUnitName(unit.symbol, !isSingular).en;
  return ` ${UNIT_NAMES[name] ?? name}`;
}

const ABBREVIATION_RULES: SpeechRule[] = [
  [/\b(Dr|Mrs?|Ms|Prof)\.(?= [A-Z])/g, ([match, title = ""]) => TITLES[title] ?? match],
  [/(?<![A-Z\d]\w{1,20} )\bSt\.(?= [A-Z])/g, "Saint"],
  // "No." before anything but a number is a sentence.
  [/\b(nos?|fig|vol|pp?|ch|sec|eq)\. ?(?=\d)/gi, ([, name = ""]) => `${REFERENCE_NAMES[name.toLowerCase()]} `],
  [
    /\b(Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b\.?(?= \d)/g,
    ([match, prefix = ""]) => MONTHS.find((month) => month.startsWith(prefix)) ?? match,
  ],
  [/(?<=\bvs)\.|(?<=\b(?:etc|et al|Inc|Ltd|Corp|Jr))\.(?= [a-z(]|[,;:])/g, ""],
  [/(?<=\d) ?([ap])(?:m\b|\.m\b(?:\.(?= [a-z]|[,;:]))?)/gi, ([, letter = ""]) => ` ${letter.toUpperCase()}M`],
  // The last period of "U.S." stays only where it may end the sentence.
  [
    /\b(?:[A-Z]\.){1,5}[A-Z]\b(?:\.(?!$| (?:The|This|That|It|In|They|We|But)\b))?/g,
    ([match]) => match.replaceAll(".", "").split("").join("-"),
  ],
  [/(?<=\b[A-Z][a-z]{1,20} [A-HJ-Z])\.(?= [A-Z][a-z])(?! (?:The|This|That|It|In|They|We|But)\b)/g, ""],
  [
    compilePattern(String.raw`(?<=\b(?:${REGNAL_NAMES}) )(?!I [a-z]|X\b)${ROMAN_NUMERAL}`),
    ([numeral]) => `the ${spellOrdinal(convertRomanNumeral(numeral))}`,
  ],
  [
    compilePattern(String.raw`(?<=\b(?:${NUMBERED_NOUNS}) )${ROMAN_NUMERAL}|\b(?:II|III|VII|VIII|XII|XIII)\b`),
    ([numeral]) => convertRomanNumeral(numeral),
  ],
];

const NUMBER_RULES: SpeechRule[] = [
  [/(?<=\b[A-Z]{1,2})(?=\$\d)/g, " "],
  [compilePattern(String.raw`(${NUMBER}) ?([$€£¥₹₩])(?!\d)`), ([, amount, symbol]) => `${symbol}${amount}`],
  [/(?<=\d)¢/g, " cents"],
  [
    /(?<=\b[\d.]{1,20})e([-+]?)(?=\d{1,3}\b)/g,
    ([, sign]) => ` times ten to the power of ${sign === "-" ? "minus " : ""}`,
  ],
  [/\b(?:1080|1440|2160)(?=p\b)/g, ([height]) => `${spellYear(height)} `],
  [
    /\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)\b/g,
    ([, year, month, day]) => `${MONTHS[Number(month) - 1]} ${Number(day)}, ${year}`,
  ],
  [compilePattern(String.raw`(?<=\b${MONTH} )(?:[12]?\d|3[01])\b(?![.,:]\d)`), ([day]) => spellOrdinal(day)],
  [/(?<![\d:])([01]?\d|2[0-4]):([0-5]\d)(?::([0-5]\d))?(?![\d:]\d?)(?=( [AP]M\b)?)/g, spellTime],
  [/(?<=\d):(?=\d)/g, " to "],
  [/(?<![\w.-])\d{3}-(?:\d{3}-)?\d{4}(?<!00)(?![\w-])/g, ([number]) => number.split("-").map(spellDigits).join(", ")],
  [/(?<=(?<![\w.-])[\d,.]{1,20})[-–](?=[$€£]?\d[\d,.]{0,20}(?![\d-]))/g, " to "],
  [compilePattern(String.raw`([$€£¥₹₩]) ?(${NUMBER})( (?:thousand|[mb]illion|trillion)\b)?`), spellMoney],
  [/\bv(?=\d+\.\d)/g, "version "],
  [
    /(?<![\d.])\d+(?:\.\d+){2,}|(?<=\b(?:[Vv]ersion|Python|Node|Rust|Ruby|Go|Linux) )\d+\.\d+/g,
    ([version]) => version.split(".").map(spellNumber).join(" point "),
  ],
  [/(?<![\w/.])(\d)\/([2-9]|10)(?![\w/]|\.\d)/g, spellFraction],
  [/(?<![\d,])(\d{1,3}(?:,\d{3}){1,4}|\d+)(?:st|nd|rd|th)\b/g, ([, numeral = ""]) => spellOrdinal(numeral)],
  [/(?<=(?<![A-Za-z]\d{0,20})\d)([ -]?)([A-Za-zµ]{1,4}(?:\/[a-z]{1,5})?)(?![\w'])/g, spellUnit],
  [
    /'?\b(\d\d)?(\d0)'?s\b/g,
    ([, century, decade = ""]) =>
      `${century ? spellYear(century + decade) : spellNumber(decade)}s`.replace(/ys$/, "ies"),
  ],
  // Four digits before a plural noun are a count, unless a preposition of time precedes them.
  [
    /(?<=\b(?:[Ii]n|[Ss]ince|[Bb]y|[Uu]ntil|[Tt]he) )(?:1[1-9]|20)\d\d\b(?![.,]\d)|(?<![\d.,])(?:1[1-9]|20)\d\d(?![.,]?\d| (?!was |has )[a-z]{2,20}[^su\W]s\b| people)/g,
    (match) => padWords(match, spellYear(match[0])),
  ],
  [/(?<![\w.)])\.(?=\d)/g, "0."],
  [compilePattern(NUMBER), (match) => padWords(match, spellNumber(match[0]))],
  [/\d+/g, (match) => padWords(match, spellNumber(match[0]))],
];

const IDENTIFIER_RULES: SpeechRule[] = [
  [/\b[A-Za-z]{2,7}\b/g, ([word]) => RESPELLINGS.get(word.toLowerCase()) ?? word],
  [/(?<=\w)\.(?=[A-Za-z])|(?<=^| )\.(?=[A-Za-z])/g, " dot "],
  [/(?<=\b[A-Z]{2,8})s\b/g, "'s"],
  [/(?<=[a-z])(?<!\bMa?c)(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g, " "],
  [/(?<![\w&])&(?=[A-Za-z])/g, "ampersand "],
  [/(?<=\band)\/(?=or\b)|(?<=\b[A-Z]{1,5})\/(?=[A-Z]{1,5}\b)|::|\(\)|(?<=\w)!(?=\()/g, " "],
  [/==|[&+=%@°×−/\\]/g, ([symbol]) => ` ${SYMBOL_NAMES[symbol]} `],
  // The letter, as in "plan A", would be read as the article.
  [/(?<=[a-z] |\b[A-Z]-)A\b(?!')|\bA(?=-[A-Z]\b| (?:and|or|is|to)\b)/g, "eh"],
  [/ [-–]{1,2} |--/g, " — "],
  [/[_*`#|{}[\]<>^~]/g, " "],
];

/** Separates `words` from letters that touch `match`, as in "s1". */
function padWords(match: RegExpExecArray, words: string): string {
  const getPadding = (index: number): string => (/[A-Za-z]/.test(match.input.charAt(index)) ? " " : "");
  return getPadding(match.index - 1) + words + getPadding(match.index + match[0].length);
}

/** After these rules, English text has no digits, and its punctuation marks are all pauses. */
export const ENGLISH_RULES: SpeechRule[] = [...ABBREVIATION_RULES, ...NUMBER_RULES, ...IDENTIFIER_RULES];
