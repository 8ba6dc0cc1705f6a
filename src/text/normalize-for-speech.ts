import { getPrimaryTag } from "./language-tags.ts";
import type { Language, Localized } from "./localized.ts";
import { isAssertable } from "./markers.ts";
import { SCALE_NAMES } from "./numerals.ts";
import { normalizeWidth, type ParsedQuantity, parseQuantities } from "./quantities.ts";
import { splitSentences } from "./sentences.ts";
import { formatMath, formulaSpeech, hasUnsupportedMath, MATH_SYMBOLS } from "./tex.ts";
import { getUnitName } from "./units.ts";

const SIGN_WORDS = {
  "-": { en: "minus ", ja: "マイナス" },
  "+": { en: "plus ", ja: "プラス" },
  "±": { en: "plus or minus ", ja: "プラスマイナス" },
} satisfies Record<string, Localized>;

const RANGE_WORD: Localized = { en: " to ", ja: "から" };
const JAPANESE_CURRENCY_NAMES: Record<string, string> = { $: "ドル", "€": "ユーロ", "£": "ポンド", "¥": "円" };

const NUMBER_START = String.raw`[-−+▲△]?\p{Sc}?\.?\d`;
const BOUND = String.raw`([-−]?[\d.]{1,20}|[a-z])`;
const BOUNDS = `${BOUND}, ?${BOUND}`;
const INTERVAL_CONTEXT = String.raw`(?<=(?:\b(?:range|interval|in|on|within)|区間|範囲は?) ?)`;
/** A digit or a one-letter variable makes ">" a comparison. */
const LEFT_OPERAND = String.raw`(?<=[\d%)]|(?<![A-Za-z])[A-Za-z\p{sc=Greek}])`;
const RIGHT_OPERAND = String.raw`(?=${NUMBER_START}|[A-Za-z\p{sc=Greek}](?![A-Za-z]))`;
const compilePattern = (source: string): RegExp => new RegExp(source, "gu");

/** Notation that a voice would skip or misread, applied in order before quantities are spoken. */
const NOTATION_WORDS: [RegExp, Localized][] = [
  [compilePattern(String.raw`${INTERVAL_CONTEXT}\[${BOUNDS}\]`), { en: "$1 to $2", ja: "$1から$2" }],
  [compilePattern(String.raw`\[${BOUNDS}\)`), { en: "$1 up to but excluding $2", ja: "$1以上$2未満" }],
  [compilePattern(String.raw`\(${BOUNDS}\]`), { en: "above $1 up to $2", ja: "$1超$2以下" }],
  [/ & /g, { en: " and ", ja: "と" }],
  [/ ?(?:→|⇒| [-=]> ) ?/g, RANGE_WORD],
  [/(?<=\b(?:about|around|roughly|approximately|approx\.) |約|およそ)[~≈] ?/gi, { en: "", ja: "" }],
  [/\bapprox\.(?= )/g, { en: "approximately", ja: "約" }],
  [/(?<=\d) ?[×*] ?(?=[-−]?\d)/g, { en: " times ", ja: "かける" }],
  [/(?<=\d)×/g, { en: " times", ja: "倍" }],
  [/(?<![\w&])#(?=\d+\b)/g, { en: "number ", ja: "ナンバー" }],
  [/(?<=\b[A-G])#/g, { en: " sharp", ja: "シャープ" }],
  [/§ ?(?=\d)/g, { en: "section ", ja: "セクション" }],
  [/\be\.g\.,?/g, { en: "for example,", ja: "たとえば" }],
  [/\bi\.e\.,?/g, { en: "that is,", ja: "つまり" }],
];

/** The symbols that remain after quantities are spoken, applied in order. */
const SYMBOL_WORDS: [RegExp, Localized][] = [
  [
    /(?<=[\dA-Za-z\p{sc=Han}]) ?[〜～] ?(?=[\dA-Z\p{sc=Han}]|です|[。、]|$)|(?<=\p{sc=Han})~(?=\p{sc=Han})/gu,
    RANGE_WORD,
  ],
  [compilePattern(String.raw`${LEFT_OPERAND} ?[≈≒] ?`), { en: " is approximately ", ja: "ニアリーイコール" }],
  [/[~≈≒∼] ?(?=\p{Sc}?\d|minus |マイナス)/gu, { en: "about ", ja: "約" }],
  [/ ?(?:<=|[≤≦⩽]) ?/g, { en: " less than or equal to ", ja: "小なりイコール" }],
  [/ ?(?:>=|[≥≧⩾]) ?/g, { en: " greater than or equal to ", ja: "大なりイコール" }],
  [/ ?(?:!=(?!=)|≠) ?/g, { en: " is not equal to ", ja: "ノットイコール" }],
  [
    compilePattern(
      String.raw` < |＜(?![^＜＞]{1,40}＞)|<(?= ?(?:${NUMBER_START}|minus |マイナス))|${LEFT_OPERAND}<${RIGHT_OPERAND}(?!\w>)`,
    ),
    { en: " less than ", ja: "小なり" },
  ],
  [
    compilePattern(
      String.raw`(?<!<\w{1,40})(?<!＜[^＜＞]{1,40})(?:${LEFT_OPERAND} ?[>＞] ?${RIGHT_OPERAND}|[>＞] ?(?=${NUMBER_START}|minus |マイナス)` +
        String.raw`| > (?=[a-z])| ?[>＞] ?(?=[^、。>＞]{1,12}?(?:の場合|のとき|なら|であれば|とな|が成|の関係)))`,
    ),
    { en: " more than ", ja: "大なり" },
  ],
  // Any other ">" between words separates the steps of a menu path.
  [
    / [>›»] |(?<!＜[^＜＞]{1,40})(?<=[ぁ-ヿ\p{sc=Han}」]) ?[>＞›] ?(?=[ぁ-ヿ\p{sc=Han}「])/gu,
    { en: ", then ", ja: "、" },
  ],
  [/ ?± ?/g, { en: " plus or minus ", ja: "プラスマイナス" }],
  [/ ?÷ ?/g, { en: " divided by ", ja: "わる" }],
  [/(?<=[\d)]) ?− ?(?=[\d(])|(?<=\b[a-z]) − |−(?=[a-z]\b)/g, { en: " minus ", ja: "マイナス" }],
  [/ = /g, { en: " equals ", ja: "イコール" }],
  [/√(?=[\da-z])/g, { en: " the square root of ", ja: "ルート" }],
];

/** Markup that is not spoken. Every repeat that can fail is bounded, so time is linear. */
const SILENT_MARKUP: [RegExp, string][] = [
  [/```[^`]{0,4000}```/g, " "],
  [/^ {0,8}(?:#{1,6}|[-*+•>]) /gm, ""],
  [/\s{2,}|[^\S ]/g, " "],
  [/!?\[([^[\]]{0,300})\]\([^()\s]{0,2000}\)/g, "$1"],
  [
    /<\/?(?:a|b|i|p|u|br|em|div|span|code|strong|su[bp]|speak|break|script|iframe|img)(?: [\w-]{1,40}=[^<>]{0,300})? ?\/?>/gi,
    "",
  ],
  [/ ?\(p\d{1,5}(?:, ?p\d{1,5}){0,9}\)/g, ""],
  // A URL is spoken as its host name, so that the sentence around it stays grammatical.
  [/ ?[(（<]https?:\/\/[^\s()（）<>]{1,2000}[)）>]/g, ""],
  [/https?:\/\/(?:[^\s/@]{1,200}@)?(?:www\.)?([\w.-]*\w)(?:[!-~]*[\w/=#])?/g, "$1"],
];
const MARKS = /[*_`#|{}[\]\\†‡•※]|\p{Extended_Pictographic}|\u200d|\ufe0f/gu;
/** Beside a digit these are notation, which is left to the voice in a language that has no symbol words. */
const NOTATION_MARKS = /[\^~<>](?! ?[-−]?\p{Sc}?\d)/gu;
/** A cross negates its item, and would be silent. */
const CROSS_MARK = /[❌❎✗✘🚫⛔☐⬜]/u;

const BRACKETED_MARK =
  / ?[[［【](\^\w{1,20}|(?:p|note |注 ?)?\d{1,3}(?:[,–-] ?p?\d{1,3}){0,9}|[a-zX]|[a-z ]{1,20} needed|要出典)[\]］】]/g;
/** Words after which bracketed numbers are a value that the sentence needs. */
const VALUE_CONTEXT =
  /(?:\b(?:range|interval|array|list|vector|set|tuple|shape|sequence|values?|in|on|within|of|to|from|into|is|are|be|was|and|or|as|equals|returns|gives|yields|becomes|contains)|[=∈]|区間|範囲|配列|リスト|ベクトル|[はがをと])$/i;
/** Product names and resolutions that parse as a scaled number. */
const SCALE_LOOKALIKE = /^(?:[2458]k|401k|3M|\d+K)$/;
const POWER = /(?<=[\p{L}\d)])(?:\^(?:([-−]?(?:\d+(?:\.\d+)?|[a-z]\b))|\(([^()]{1,40})\))|([⁻⁺]?[⁰¹²³⁴-⁹ⁿ]+))/gu;
const GREEK_LETTER = /(?<!\p{sc=Greek})[Α-ω∞](?!\p{sc=Greek})/gu;

/** Fast path: no rule of `speakSymbols` changes a text without a match. Update it with the rules. */
const SYMBOL_HINT = /[^A-Za-z ,.;:?'"‘’“”—ぁ-ヶー々一-鿿、。「」]|e\.g\.|i\.e\.|approx\./;

/** Whether `sentence` keeps its meaning when spoken: it has no marker, cross or formula that speech would lose. */
export function isSpeakable(sentence: string): boolean {
  return isAssertable(sentence) && !CROSS_MARK.test(sentence) && !hasUnsupportedMath(sentence);
}

/** Removes citation marks and checked boxes. Intervals and arrays, such as `[0, 1]`, stay. */
export function removeReferenceMarks(text: string): string {
  return text.replace(BRACKETED_MARK, (match, content: string, index: number) => {
    const numbers = /^[\d, ]+$/.test(content) ? content.split(",").map(Number) : [];
    // Reference numbers start at 1 and do not repeat.
    const isValue =
      numbers.includes(0) ||
      new Set(numbers).size < numbers.length ||
      (numbers.length > 1 && (index === 0 || VALUE_CONTEXT.test(text.slice(Math.max(0, index - 12), index))));
    return isValue ? match : "";
  });
}

/** Spells out an abbreviated multiplier: "$3.5M" is "$3.5 million", and in Japanese "350万ドル". */
function speakScale(figureText: string, quantity: ParsedQuantity, following: string, language: Language): string {
  const { currency, scale, value, text } = quantity;
  const abbreviation = /(?<=\d) ?(?:[kmbt]|mm|[mbt]n)\b/i.exec(figureText)?.[0];
  const isCount = !SCALE_LOOKALIKE.test(text) && /^ (?:[a-z]+ )?(?:[a-z]+s|people)\b|^[人件回個台]/.test(following);
  if (!abbreviation || scale === 1 || !(currency || isCount || abbreviation.endsWith("n"))) return figureText;
  if (language === "en") return figureText.replace(/(?<=\d) ?[a-z]{1,2}\b/i, ` ${SCALE_NAMES[scale]}`);
  const format = new Intl.NumberFormat("ja", { notation: "compact", maximumSignificantDigits: 15 });
  return format.format(Math.abs(value)) + (currency ? (JAPANESE_CURRENCY_NAMES[currency] ?? currency) : "");
}

function speakQuantity(text: string, quantity: ParsedQuantity, language: Language): string {
  const { start, end, numeral, sign, unit, unitSpan } = quantity;
  let prefix = text.slice(start, numeral.start);
  let suffix = text.slice(numeral.end, end);
  if (unit && unitSpan && /[^\w %％ぁ-ヿ\p{sc=Han}-]/u.test(text.slice(unitSpan.start, unitSpan.end))) {
    const isAttributive = suffix.startsWith("-") || /\ban? $/i.test(text.slice(Math.max(0, start - 4), start));
    const name = getUnitName(unit, numeral.value !== 1 && !isAttributive)[language];
    const gap = text.slice(numeral.end, unitSpan.start).trim();
    suffix = (language === "en" && gap !== "-" ? `${gap} ${name}` : gap + name) + text.slice(unitSpan.end, end);
  }
  const unsigned = normalizeWidth(prefix).replace(/(?:\+\/[-−]|[-+−–‐‑±▲△▼▽(]) ?/g, "");
  const signWord = sign && unsigned.length < prefix.length ? SIGN_WORDS[sign][language] : "";
  if (signWord) [prefix, suffix] = [unsigned, suffix.replace(/[)）]/, "")];
  const digits = text.slice(numeral.start, numeral.end).replace(/^\./, "0.");
  const spoken = signWord + speakScale(prefix + digits + suffix, quantity, text.slice(end, end + 30), language);
  const isAttached = language === "en" && /[a-z]$/.test(spoken) && /[A-Z]/.test(text.charAt(end));
  return isAttached ? `${spoken} ` : spoken;
}

/** Replaces the signs, range dashes, abbreviated multipliers and unit symbols that a voice may skip by words. */
function speakQuantities(text: string, language: Language): string {
  let spoken = "";
  let previous: ParsedQuantity | undefined;
  for (const quantity of parseQuantities(text)) {
    const gap = text.slice(previous?.end ?? 0, quantity.start);
    // A hyphen also joins the parts of dates, scores and identifiers, which have no unit.
    const isMeasuredRange =
      previous?.phrase === quantity.phrase &&
      previous.value < quantity.value &&
      (quantity.unit ?? quantity.currency) !== null;
    const isRange = previous && (/^(?: ?[~〜～] ?|–| – )$/.test(gap) || (isMeasuredRange && /^ ?[-−－] ?$/.test(gap)));
    // "In 2019 ~40 people" has an approximation, not a range.
    spoken += (isRange && gap !== " ~" ? RANGE_WORD[language] : gap) + speakQuantity(text, quantity, language);
    previous = quantity;
  }
  return spoken + text.slice(previous?.end ?? 0);
}

function speakPowers(text: string, language: Language): string {
  return text.replace(POWER, (match: string, simple?: string, compound?: string, raised?: string, index = 0) => {
    const context = text.slice(Math.max(0, index - 24), index + match.length);
    const isUnit =
      /\d ?[\p{L}/]{1,8}(?:\^[23]|[²³])$/u.test(context) &&
      parseQuantities(context).at(-1)?.unitSpan?.end === context.length;
    const exponent = formatMath(`$$${simple ?? raised?.normalize("NFKC") ?? `(${compound})`}$$`, language);
    if (isUnit || exponent.includes("$")) return match;
    return (language === "en" ? " " : "") + formulaSpeech.power({ en: exponent, ja: exponent })[language];
  });
}

/** Replaces signs, ranges, powers, unit symbols, Greek letters and operators by words. */
export function speakSymbols(text: string, language: Language): string {
  if (!SYMBOL_HINT.test(text)) return text;
  const applyRules = (input: string, rules: [RegExp, Localized][]): string =>
    rules.reduce((result, [pattern, words]) => result.replace(pattern, words[language]), input);
  const spoken = speakQuantities(speakPowers(applyRules(text, NOTATION_WORDS), language), language);
  const pad = (index: number): string => (language === "en" && /[A-Za-z\d]/.test(spoken.charAt(index)) ? " " : "");
  const speakLetter = (letter: string, index: number): string =>
    pad(index - 1) + (MATH_SYMBOLS.get(letter)?.[language] ?? letter) + pad(index + 1);
  return applyRules(spoken.replace(GREEK_LETTER, speakLetter), SYMBOL_WORDS);
}

/** Null for a language that has no symbol words. Japanese scripts may contain English sentences. */
function selectSpeechLanguage(text: string, lang: string): Language | null {
  if (/[\p{sc=Hiragana}\p{sc=Katakana}]/u.test(text)) return "ja";
  if (getPrimaryTag(lang) === "ja") return /\p{sc=Han}/u.test(text) ? "ja" : "en";
  return getPrimaryTag(lang) === "en" ? "en" : null;
}

/**
 * Narration normalized for speech: no markup, URLs or citation marks, and symbols as words. A sentence that is not
 * speakable is removed whole. `lang` is the script's language tag; by default English and Japanese are detected.
 */
export function normalizeForSpeech(plain: string, lang = "ja"): string {
  const language = selectSpeechLanguage(plain, lang);
  let text = isSpeakable(plain)
    ? plain
    : splitSentences(plain)
        .filter((sentence) => isSpeakable(sentence) && isAssertable(sentence, plain))
        .join(" ");
  text = formatMath(text, language ?? "display");
  for (const [pattern, replacement] of SILENT_MARKUP) text = text.replace(pattern, replacement);
  text = removeReferenceMarks(text);
  return (language ? speakSymbols(text, language) : text)
    .replace(/(?<=\w)(?:_|::|\||\[(?=\d)|<(?!\d))(?=\w)/g, " ")
    .replace(MARKS, "")
    .replace(language ? /[\^~<>]/g : NOTATION_MARKS, "")
    .replace(/ {2,}/g, " ")
    .replace(/ (?=[.,;!?](?: |$))/g, "")
    .trim();
}
