import { type Numeral, parseNumerals } from "./numerals.ts";
import { matchUnit } from "./units.ts";

interface Span {
  start: number;
  end: number;
}

/** A number with its notation. The span and `text` cover sign, currency, numeral, scale and unit. */
export interface ParsedQuantity extends Span {
  text: string;
  numeral: Numeral;
  sign: "-" | "+" | "±" | null;
  /** Signed and scaled: −3,500,000 for "−$3.5M". */
  value: number;
  scale: number;
  /** The currency's symbol, whether it is written as a symbol, an ISO code or a word. */
  currency: string | null;
  /** The canonical symbol of a known unit: "µg", "%", "km/h". */
  unit: string | null;
  /** Where the unit is written; null if there is none or it is inherited from the other end of a range. */
  unitSpan: Span | null;
  qualifier: "about" | "over" | "under" | null;
  /** The span with its qualifier and, in a range, both ends. Splitting inside it changes the meaning. */
  phrase: Span;
}

const CONTEXT_LENGTH = 40;
const JAPANESE_LETTER = /[\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Han}]/u;

const CURRENCY_NAMES = Object.entries({
  $: "USD|CAD|AUD|(?:US )?dollars?|米?ドル",
  "€": "EUR|euros?|ユーロ",
  "£": "GBP|(?:pounds? )?sterling|英ポンド",
  "¥": "JPY|yen|円",
  "₹": "INR|rupees?|ルピー",
  "₩": "KRW|ウォン",
  CNY: "CNY|RMB|yuan|人民元|元(?!\\p{sc=Han})",
  CHF: "CHF|Swiss francs?",
  PLN: "PLN|zł",
  CZK: "CZK|Kč",
  BRL: "BRL",
  kr: "SEK|NOK|DKK|kr",
}).map(([symbol, names]) => ({ symbol, pattern: new RegExp(`^(?:${names})(?![A-Za-zァ-ヶ])`, "u") }));
const CURRENCY_PREFIX =
  /(?:(?:\b[A-Z]{1,2})?(\p{Sc})|\b(USD|CAD|AUD|EUR|GBP|JPY|INR|KRW|CNY|RMB|CHF|PLN|CZK|BRL|SEK|NOK|DKK|kr)) ?$/u;

/** A hyphen or dash is a sign only at the start of a token: not in "5-10", "COVID-19" or "--5". */
const SIGN_PATTERNS = [
  ["±", /(?:±|\+\/[-−]|\bplus or minus|プラスマイナス) ?$/i],
  [
    "-",
    /(?:(?<![^\s([{=:,~〜^<>≤≥≈"“「、。\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Han}])(?<![図表式真料])[-–‐‑]|(?<![\p{N})A-Za-zα-ω] ?)− ?|(?<= )−)$/u,
  ],
  // After an operand, "minus" is a subtraction. A year is not an operand.
  [
    "-",
    /(?:(?<!(?:(?<!\d{3})[\d%]|(?<!\S)[b-z]|squared|cubed|close parenthesis) )\bminus |\bnegative |(?<![\d乗]|\b[a-z]|かっことじ)マイナス ?|氷点下|零下|[▼▽] ?)$/i,
  ],
  ["+", /(?:(?<![\w+)])\+|(?<!\d)プラス)$/],
] as const;

const QUALIFIERS = [
  [
    "under",
    /(?:\b(?:(?:no|not) more than|at most|a maximum of) (?:an? )?|[<≤≦] ?|<= ?|最大で?|最高で?)$/i,
    /^(?: \w+)? or (?:less|fewer|below)\b/,
  ],
  [
    "over",
    /(?:\b(?:(?:no|not) (?:less|fewer) than|a minimum of) (?:an? )?|(?<![-=])[>≥≧] ?|>= ?|最低で?|少なくとも)$/i,
    /^(?: \w+)? or (?:more|above|greater)\b/,
  ],
  [
    "over",
    /\b(?:over|above|(?:more|greater) than(?: or equal to)?|at least|upwards of|exceed\w*|beyond) (?:an? )?$/i,
    /^(?:\+(?!\d)|[^\s\dぁ-ん、。]{0,5}?(?:以上|超|あまり|余り?|強(?!\p{sc=Han})|を上回|を超え))/u,
  ],
  [
    "under",
    /\b(?:under|below|(?:less|fewer) than(?: or equal to)?|nearly|almost|up to|within|shy of|approaching) (?:an? )?$/i,
    /^[^\s\dぁ-ん、。]{0,5}?(?:以下|未満|近[くい]|弱|足らず|以内|を下回)/,
  ],
  [
    "about",
    /(?:\b(?:about|around|roughly|approximately|approx\.|circa|some|close to|near|estimated) (?:an? )?|(?:(?<![\d%] ?)~|[≈≒]|(?<![契予条節要集制規婚解])約|およそ|ほぼ|ざっと|だいたい) ?)$/i,
    /^(?:[^\s\dぁ-ん、。]{0,5}?(?:ほど|程度|前後|[くぐ]らい|ごろ|頃)|(?: \w+)? or so\b)/,
  ],
] as const;

/** Maps full-width ASCII forms and special spaces to ASCII. Every index stays valid. */
export function normalizeWidth(text: string): string {
  return text.replace(/[！-～￠￡￥￦\u3000\u00a0\u2009\u202f]/g, (character) => character.normalize("NFKC"));
}

function matchCurrencyName(text: string): { symbol: string; length: number } | null {
  for (const { symbol, pattern } of CURRENCY_NAMES) {
    const name = pattern.exec(text)?.[0];
    if (name) return { symbol, length: name.length };
  }
  const symbol = /^\p{Sc}(?! ?\d)/u.exec(text)?.[0];
  return symbol ? { symbol, length: 1 } : null;
}

/** Extends a span over one piece of notation at a time, for a single numeral. */
function parseNotation(text: string, numeral: Numeral, minStart: number, triangleSign: "-" | "+"): ParsedQuantity {
  let { start, end, value, scale } = numeral;
  const getPrefix = (): string => text.slice(Math.max(0, start - CONTEXT_LENGTH), start);
  const getSuffix = (): string => text.slice(end, end + CONTEXT_LENGTH);
  const consumePrefix = (pattern: RegExp): RegExpExecArray | null => {
    // No prefix fits between adjacent numbers, as in a table row.
    if (start - minStart < 2 && /^[ ,]?$/.test(text.slice(minStart, start))) return null;
    const match = pattern.exec(getPrefix());
    if (!match || start - match[0].length < minStart) return null;
    start -= match[0].length;
    return match;
  };
  const consumeSign = (): ParsedQuantity["sign"] => {
    // Directly after another quantity, a dash joins a range: "5%-10%", "3万-5万".
    if (minStart > 0 && start - 1 === minStart && /[-–−]$/.test(getPrefix())) return null;
    // Before a date or a board square, a triangle marks a caption or a shogi move.
    if (!/^[年月日一二三四五六七八九]/.test(getSuffix()) && consumePrefix(/[▲△] ?$/)) return triangleSign;
    return SIGN_PATTERNS.find(([, pattern]) => consumePrefix(pattern))?.[0] ?? null;
  };

  let sign: ParsedQuantity["sign"] = null;
  // Accounting notation inside the currency or unit: "$(1.2) million", "(12)%".
  const isParenthesized = getPrefix().endsWith("(") && getSuffix().startsWith(")");
  if (isParenthesized && /\p{Sc} ?\(\)|\(\) ?%/u.test(getPrefix() + getSuffix())) {
    [sign, start, end] = ["-", start - 1, end + 1];
    const multiplier = /^ ?[a-z]+/i.exec(getSuffix())?.[0] ?? "";
    const [scaled] = parseNumerals(`$1${multiplier}`);
    if (scaled && scaled.scale > 1) [scale, value, end] = [scaled.scale, value * scaled.scale, end + multiplier.length];
  }
  sign ??= consumePrefix(/(?<=\p{Sc})[-−]$/u) ? "-" : consumeSign();
  const prefix = consumePrefix(CURRENCY_PREFIX);
  let currency = prefix && (prefix[1] ?? matchCurrencyName(prefix[2] ?? "")?.symbol ?? null);
  if (prefix) sign ??= consumeSign();

  const gap = /^[ -]?/.exec(getSuffix())?.[0] ?? "";
  const suffix = getSuffix().slice(gap.length);
  const currencyName = matchCurrencyName(suffix);
  // A plural is not a unit: "the 1990s".
  const unit = currency || numeral.ordinal || (/^s\b/.test(getSuffix()) && value % 10 === 0) ? null : matchUnit(suffix);
  currency ??= currencyName?.symbol ?? null;
  const unitSpan = unit && { start: end + gap.length, end: end + gap.length + unit.length };
  const length = (currencyName ?? unit)?.length;
  if (length) end += gap.length + length;

  // Parentheses are an aside ("the fee ($50)") unless they stand where the sentence needs its value.
  const isAmount = currency !== null || unit?.symbol === "%";
  if (!sign && isAmount && getSuffix().startsWith(")") && consumePrefix(/(?<=\b(?:was|were|is|are|of|to|from|at) )\($/))
    [sign, end] = ["-", end + 1];

  const span = { start, end };
  const qualifier = QUALIFIERS.find(([, leading, trailing]) => {
    const qualifierLength = trailing.exec(text.slice(span.end, span.end + CONTEXT_LENGTH))?.[0].length ?? 0;
    end += qualifierLength;
    return consumePrefix(leading) !== null || qualifierLength > 0;
  });
  return {
    ...span,
    text: "",
    numeral,
    sign,
    value: sign === "-" ? -value : value,
    scale,
    currency,
    unit: unit?.symbol ?? null,
    unitSpan,
    qualifier: qualifier?.[0] ?? null,
    phrase: { start, end },
  };
}

/** If `low` and `high` are the ends of a range, shares the notation that is written only once. */
function joinRange(text: string, low: ParsedQuantity, high: ParsedQuantity): void {
  const gap = text.slice(low.end, Math.min(high.start, low.end + CONTEXT_LENGTH));
  const opener = /\bbetween $/i.exec(text.slice(Math.max(0, low.start - 8), low.start));
  if (!/^(?: ?[-–−~〜] ?| to | or |から)$/.test(gap) && !(opener && gap === " and ")) return;
  const isBare = low.unit === null && low.scale === 1;
  // A part of a date is no end of a range, nor is a label inside a change: "from 5 kg in week 3 to 9 kg".
  const prefix = text.slice(Math.max(0, low.start - CONTEXT_LENGTH), low.start);
  const isDatePart = /\d[-/]$/.test(prefix) || /^[-/]\d/.test(text.slice(high.end, high.end + 2));
  if (isBare && (isDatePart || (gap === " to " && /\bfrom \S*\d(?:(?! to |\bfrom ).)*$/.test(prefix)))) return;
  // "in 2019 to 5 million" and "from 900 to 2 million" do not share the multiplier.
  if (isBare && /^(?:1[5-9]|20)\d\d$/.test(low.text) && !/^\d{2,4}$/.test(high.text)) return;
  if (isBare && high.scale > 1 && low.numeral.value * high.scale < high.numeral.value * (gap === " to " ? 10 : 1)) {
    low.scale = high.scale;
    low.value = Number((low.value * high.scale).toPrecision(15));
  }
  if (low.currency === null) low.unit ??= high.unit;
  if (low.unit === null) low.currency ??= high.currency;
  if (high.unit === null) high.currency ??= low.currency;
  low.phrase.start -= opener?.[0].length ?? 0;
  low.phrase.end = high.phrase.end;
  high.phrase = low.phrase;
}

/** Every quantity in English or Japanese `text`, in order, one for each numeral. Spans index `text` as given. */
export function parseQuantities(text: string): ParsedQuantity[] {
  const normalized = normalizeWidth(text);
  // ▲ is a minus sign in Japanese accounts, and an up arrow in English prose or beside ▼.
  const isArrow = /[▼▽]/.test(text) || (!JAPANESE_LETTER.test(text) && /[a-z]{3}/.test(text));
  const quantities: ParsedQuantity[] = [];
  for (const numeral of parseNumerals(normalized)) {
    const previous = quantities.at(-1);
    // Part of the previous unit: "m^2", "parts per million".
    if (previous && numeral.start < previous.end) continue;
    const quantity = parseNotation(normalized, numeral, previous?.end ?? 0, isArrow ? "+" : "-");
    quantity.text = text.slice(quantity.start, quantity.end);
    if (previous) joinRange(normalized, previous, quantity);
    quantities.push(quantity);
  }
  return quantities;
}

/** The quantity that is all of `text`, such as a table cell, or null. Here "(120)" is −120. */
export function parseQuantity(text: string): ParsedQuantity | null {
  const [quantity, ...others] = parseQuantities(text);
  if (!quantity || others.length > 0) return null;
  const remainder = normalizeWidth(`${text.slice(0, quantity.start)}#${text.slice(quantity.end)}`).replaceAll(" ", "");
  if (remainder === "#") return quantity;
  if (remainder !== "(#)" || quantity.sign !== null) return null;
  const span = { start: 0, end: text.length };
  return { ...quantity, ...span, text, sign: "-", value: -quantity.value, phrase: span };
}
