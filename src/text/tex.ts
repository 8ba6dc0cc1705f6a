import type { Localized } from "./localized.ts";
import { MATH } from "./markers.ts";

interface MathSymbol extends Localized {
  kind: "operator" | "symbol";
  display: string;
}

/** The tokens, of which the first is displayed, then the English and Japanese speech. */
type SymbolRow = [tokens: string, en: string, ja: string];

const OPERATORS: SymbolRow[] = [
  ["+", "plus", "プラス"],
  ["− -", "minus", "マイナス"],
  ["± \\pm", "plus or minus", "プラスマイナス"],
  ["× * · ⋅ \\times \\cdot \\ast", "times", "かける"],
  ["÷ \\div", "divided by", "わる"],
  ["/", "divided by", "わる"],
  ["=", "equals", "イコール"],
  ["≠ \\ne \\neq", "is not equal to", "ノットイコール"],
  ["≈ \\approx \\simeq", "is approximately", "ニアリーイコール"],
  ["< \\lt", "less than", "小なり"],
  ["> \\gt", "greater than", "大なり"],
  ["≤ ≦ \\le \\leq \\leqq \\leqslant", "less than or equal to", "小なりイコール"],
  ["≥ ≧ \\ge \\geq \\geqq \\geqslant", "greater than or equal to", "大なりイコール"],
  ["∝ \\propto", "is proportional to", "比例"],
  ["∈ \\in", "in", "属する"],
  [",", ",", ","],
];

const GREEK_LETTERS =
  "α alpha アルファ,β beta ベータ,γ gamma ガンマ,δ delta デルタ,ε epsilon イプシロン,ζ zeta ゼータ,η eta イータ,θ theta シータ," +
  "ι iota イオタ,κ kappa カッパ,λ lambda ラムダ,μ mu ミュー,ν nu ニュー,ξ xi クシー,π pi パイ,ρ rho ロー,σ sigma シグマ," +
  "τ tau タウ,υ upsilon ウプシロン,φ phi ファイ,χ chi カイ,ψ psi プサイ,ω omega オメガ";

const OPERANDS: SymbolRow[] = [
  ...GREEK_LETTERS.split(",").flatMap((row): SymbolRow[] => {
    const [letter = "", en = "", ja = ""] = row.split(" ");
    const lowercase = `${letter} \\${en} \\var${en}${en === "mu" ? " µ" : ""}`;
    const uppercase = `${letter.toUpperCase()} \\${en.charAt(0).toUpperCase()}${en.slice(1)}`;
    return [lowercase, uppercase].map((tokens) => [tokens, en, ja]);
  }),
  ["∞ \\infty", "infinity", "無限大"],
  ["… \\dots \\ldots \\cdots", "and so on", "てんてんてん"],
  ["sin \\sin", "sine", "サイン"],
  ["cos \\cos", "cosine", "コサイン"],
  ["tan \\tan", "tangent", "タンジェント"],
  ["log \\log", "log", "ログ"],
  ["ln \\ln", "natural log", "自然対数"],
];

/** By character or TeX control word. */
export const MATH_SYMBOLS = new Map(
  [...OPERATORS, ...OPERANDS].flatMap((row) => {
    const [tokens, en, ja] = [row[0].split(" "), row[1], row[2]];
    const symbol: MathSymbol = {
      kind: OPERATORS.includes(row) ? "operator" : "symbol",
      display: tokens[0] ?? "",
      en,
      ja,
    };
    return tokens.map((token) => [token, symbol]);
  }),
);

/** The spoken forms of a formula's structures. Each argument is already spoken. */
export const formulaSpeech = {
  group: ({ en, ja }: Localized): Localized => ({
    en: `open parenthesis ${en} close parenthesis`,
    ja: `かっこ${ja}かっことじ`,
  }),
  fraction: (numerator: Localized, denominator: Localized): Localized => ({
    en: `${numerator.en} divided by ${denominator.en}`,
    ja: `${denominator.ja}分の${numerator.ja}`,
  }),
  power: ({ en, ja }: Localized): Localized => ({
    en: en === "2" ? "squared" : en === "3" ? "cubed" : `to the power of ${en}`,
    ja: `の${ja}乗`,
  }),
  subscript: ({ en, ja }: Localized): Localized => ({ en: `sub ${en}`, ja: ja.replace(/^[A-Za-z]/, " $&") }),
  root: ({ en, ja }: Localized, degree: 2 | 3): Localized =>
    degree === 2
      ? { en: `the square root of ${en}`, ja: `ルート${ja}` }
      : { en: `the cube root of ${en}`, ja: `3乗根${ja}` },
  argument: ({ en, ja }: Localized): Localized => ({ en: `of ${en}`, ja: ` ${ja}` }),
  mixedNumber: { en: "and", ja: "と" },
};

/** Part of a formula as linear Unicode text (`display`) and as speech in each language. */
interface Expression extends Localized {
  display: string;
  /** A "power" may be a root. A "product" has several factors, and a "sum" has an operator at its top level. */
  kind: "number" | "symbol" | "operator" | "power" | "fraction" | "product" | "sum";
}

const TEXT_COMMAND = String.raw`\\(?:text(?:rm|it|bf)?|mathrm|operatorname|mbox) ?\{([^{}\\^_]*)\}`;
const TOKEN = new RegExp(String.raw`${TEXT_COMMAND}|\\[a-zA-Z]+|\\.|\d+(?:,\d{3}(?!\d))*(?:\.\d+)?|\S`, "gu");
/** Spacing, sizing and font commands, which do not change the meaning. */
const LAYOUT =
  /\\(?:left|right|[bB]igg?[lr]?|displaystyle|textstyle|q?quad|math(?:rm|it|bf)(?= ?\{[^{}]*[\\^_])|math(?:it|bf))(?![a-zA-Z])|\\[,;:! ]|~/g;
const SCRIPT_CHARACTERS = "0123456789+−n";
const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ";
const SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉₊₋ₙ";
/** A listener cannot follow a longer formula. The limit also bounds the recursion depth. */
const MAX_TOKENS = 60;
const MAX_GROUPS = 3;

class UnsupportedTexError extends Error {}

function createLiteral(text: string, kind: Expression["kind"]): Expression {
  return { display: text, en: text, ja: text, kind };
}

function addParentheses(inner: Expression): Expression {
  return { ...formulaSpeech.group(inner), display: `(${inner.display})`, kind: "symbol" };
}

/** Parenthesizes an operand whose extent the linear form would leave ambiguous. */
function groupOperand(operand: Expression): Expression {
  return ["number", "symbol", "power"].includes(operand.kind) ? operand : addParentheses(operand);
}

/** Stacked powers and roots need parentheses too: (x²)³, √(x²). */
function groupBase(base: Expression): Expression {
  return base.kind === "power" ? addParentheses(base) : groupOperand(base);
}

function formatScript({ display, kind }: Expression, alphabet: string, mark: string): string {
  const characters = Array.from(display, (character) => alphabet[SCRIPT_CHARACTERS.indexOf(character)]);
  if (characters.every(Boolean)) return characters.join("");
  return kind === "symbol" ? mark + display : `${mark}(${display})`;
}

function appendPostfix(base: Expression, display: string, speech: Localized): Expression {
  return { display: base.display + display, en: `${base.en} ${speech.en}`, ja: base.ja + speech.ja, kind: "symbol" };
}

function createFraction(numerator: Expression, denominator: Expression): Expression {
  // A derivative is not a quotient.
  if (numerator.display.startsWith("d") && /^d./.test(denominator.display)) throw new UnsupportedTexError();
  const [top, bottom] = [groupOperand(numerator), groupOperand(denominator)];
  const display = `${top.display}/${bottom.display}`;
  const { en, ja } = formulaSpeech.fraction(top, bottom);
  return { display, en: /^\d+\/\d+$/.test(display) ? display : en, ja, kind: "fraction" };
}

function joinTerms(terms: Expression[]): Expression {
  const [first] = terms;
  if (!first) throw new UnsupportedTexError();
  if (terms.length === 1) return first;
  const isOperator = (index: number): boolean => (terms[index]?.kind ?? "operator") === "operator";
  const joined = createLiteral("", terms.some(({ kind }) => kind === "operator") ? "sum" : "product");
  for (const [index, term] of terms.entries()) {
    const previous = terms[index - 1];
    const isNumericFraction = term.kind === "fraction" && /^\d+\/\d+$/.test(term.display);
    const isMixedNumber = isNumericFraction && previous?.kind === "number";
    const isFactor =
      !isOperator(index - 1) ||
      previous?.display === "/" ||
      (!isOperator(index + 1) && !terms[index + 1]?.display.startsWith(" "));
    // Beside another factor, "1/2x" would read as 1/(2x).
    const part = term.kind === "fraction" && isFactor && !isMixedNumber ? addParentheses(term) : term;
    const speech = isNumericFraction ? term : part;
    const isBinary = term.kind === "operator" && term.display !== "/" && !isOperator(index - 1);
    const isSpaced = isMixedNumber || /^[a-z]{2}/.test(part.display) || /[a-z]{2}$/.test(previous?.display ?? "");
    // After a letter, parentheses may hold the argument of a function, so no operator is spoken.
    const isImplicitProduct = part.display.startsWith("(")
      ? previous?.kind === "number"
      : !isOperator(index - 1) && /^\d/.test(part.display);
    const times = isImplicitProduct ? MATH_SYMBOLS.get("×") : undefined;
    const conjunction = isMixedNumber ? formulaSpeech.mixedNumber : times;
    if (part.display === ",") joined.display += ", ";
    else if (isBinary) joined.display += ` ${part.display} `;
    else joined.display += (isSpaced && !isOperator(index - 1) ? " " : "") + part.display;
    joined.en += ` ${conjunction?.en ?? ""} ${speech.en}`;
    joined.ja +=
      (conjunction?.ja ?? (/[A-Za-z]$/.test(joined.ja) && /^[A-Za-z]/.test(speech.ja) ? " " : "")) + speech.ja;
  }
  const collapseSpaces = (text: string): string => text.replace(/ +/g, " ").replaceAll(" ,", ",").trim();
  return { ...joined, display: collapseSpaces(joined.display), en: collapseSpaces(joined.en) };
}

/** A recursive-descent parser that consumes `tokens` from the front, up to and including `closer`. */
function parseSequence(tokens: string[], closer?: string): Expression {
  const terms: Expression[] = [];
  while (tokens[0] !== closer) terms.push(parsePostfixes(tokens, parseAtom(tokens)));
  tokens.shift();
  return joinTerms(terms);
}

/** An argument without braces is one character: `\frac12`, `x^23`. */
function parseArgument(tokens: string[]): Expression {
  const [token = ""] = tokens;
  if (/^\d\d/.test(token)) tokens.splice(0, 1, token.charAt(0), token.slice(1));
  return parseAtom(tokens);
}

function parsePostfixes(tokens: string[], atom: Expression): Expression {
  let base = atom;
  for (;;) {
    const [token] = tokens;
    const isCall = token === "(" && /^(?:[fghOP]|sin|cos|tan|log|ln)$/.test(base.display);
    if (token !== "^" && token !== "_" && !isCall) return base;
    // A script on an operator or a function name is not a power: sin^{-1} is the inverse.
    if (!isCall && (base.kind === "operator" || /^(?:sin|cos|tan|log|ln)$/.test(base.display)))
      throw new UnsupportedTexError();
    tokens.shift();
    const operand = isCall ? parseSequence(tokens, ")") : parseArgument(tokens);
    const isSigned = /^[−+][\d.a-z]+$/.test(operand.display);
    const speech = isSigned ? operand : groupOperand(operand);
    if (isCall) base = appendPostfix(base, `(${operand.display})`, formulaSpeech.argument(speech));
    // As a superscript, a sign is a charge, T is a transpose, "th" is an ordinal and "(n)" is an index.
    else if (operand.kind === "operator" || (token === "^" && /^(?:T|st|nd|rd|th|\(\w+\))$/.test(operand.display)))
      throw new UnsupportedTexError();
    else if (token === "_") {
      const subscript = formulaSpeech.subscript(operand.kind === "product" ? operand : speech);
      base = appendPostfix(base, formatScript(operand, SUBSCRIPTS, "_"), subscript);
    } else {
      const exponent = formatScript({ ...operand, display: operand.display.replaceAll(" ", "") }, SUPERSCRIPTS, "^");
      base = { ...appendPostfix(groupBase(base), exponent, formulaSpeech.power(speech)), kind: "power" };
    }
  }
}

function parseAtom(tokens: string[]): Expression {
  const token = tokens.shift() ?? "";
  if (token === "{") return parseSequence(tokens, "}");
  if (token === "(") return addParentheses(parseSequence(tokens, ")"));
  if (/^\\[dt]?frac$/.test(token)) return createFraction(parseArgument(tokens), parseArgument(tokens));
  if (token === "\\sqrt") {
    const degree = tokens[0] === "[" ? parseSequence(tokens.splice(0, 3).slice(1), "]").display : "2";
    if (degree !== "2" && degree !== "3") throw new UnsupportedTexError();
    const radicand = groupBase(parseArgument(tokens));
    const speech = formulaSpeech.root(radicand, degree === "2" ? 2 : 3);
    // As with a fraction, a following factor must not read as part of the radicand.
    const isBeforeFactor = /^[\w\\(]/.test(tokens[0] ?? "") && MATH_SYMBOLS.get(tokens[0] ?? "")?.kind !== "operator";
    return {
      ...speech,
      display: (degree === "2" ? "√" : "∛") + radicand.display,
      kind: isBeforeFactor ? "fraction" : "power",
    };
  }
  const symbol = MATH_SYMBOLS.get(token);
  if (symbol) return symbol;
  if (/^\d/.test(token)) return createLiteral(token, "number");
  if (/^(?:\\?%|[\p{L}°])$/u.test(token)) return createLiteral(token.slice(-1), "symbol");
  const text = /^\\[a-z]+ ?\{(.+)\}$/.exec(token)?.[1];
  if (text === undefined) throw new UnsupportedTexError();
  return { ...createLiteral(text.trim(), "symbol"), display: text };
}

/** Null for TeX outside the supported subset: arithmetic, fractions, scripts, roots, Greek letters and relations. */
function parseTex(tex: string): Expression | null {
  const source = tex
    .replace(/\^(?:\\circ|\{\\circ\})|\\degree/g, "°")
    .replace(/° ?(?:\\(?:text|mathrm))?\{?([CF])\}?/g, String.raw`\text{ °$1}`)
    .replace(/\\mu ?\\(?:text|mathrm)\{/g, String.raw`\text{ µ`)
    .replace(/(?<=\\(?:text|mathrm)\{[^{}\\]{1,20})\^([23])(?=\})/g, (_, power: string) => (power === "2" ? "²" : "³"))
    .replaceAll("{,}", ",")
    .replace(LAYOUT, " ")
    .replace(/[.,]\s*$/, "");
  const tokens = Array.from(source.matchAll(TOKEN), ([token]) => token);
  if (tokens.length > MAX_TOKENS) return null;
  try {
    const formula = parseSequence(tokens);
    return formula.en.split("open parenthesis").length - 1 > MAX_GROUPS ? null : formula;
  } catch (error) {
    if (error instanceof UnsupportedTexError) return null;
    throw error;
  }
}

/** Replaces each supported formula in `text` by its display form (`1/2`, `x²`) or its speech. Other TeX stays verbatim. */
export function formatMath(text: string, form: "display" | keyof Localized = "display"): string {
  if (!text.includes("$")) return text;
  return text.replace(MATH, (match, block: string | undefined, inline: string | undefined, index: number) => {
    const tex = block ?? inline ?? "";
    const formatted = parseTex(tex)?.[form].trim();
    if (formatted === undefined) return match;
    // A mixed number may have its whole part outside the formula: 1$\frac{1}{2}$.
    const separator = /\d/.test(text.charAt(index - 1)) && /^\d/.test(formatted) ? " " : "";
    return separator + formatted.replace(/ ([%°])/g, "$1") + (/[.,](?=\s*$)/.exec(tex)?.[0] ?? "");
  });
}

/** Whether `text` contains a formula that `formatMath` cannot convert. */
export function hasUnsupportedMath(text: string): boolean {
  return text.includes("$") && formatMath(text).search(MATH) >= 0;
}
