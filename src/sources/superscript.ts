import { formatUnreadableMarker } from "../text/markers.ts";

/** Characters of context that the patterns need on each side. */
const CONTEXT_LENGTH = 24;

const EXPONENT = /^[-−–+]?(?:\d+(?:[./]\d+)?|\d*\p{L})(?: ?[-−–+] ?(?:\d+|\p{L}))*$/u;
const NOTE_MARK =
  /^[[(（※*]?(?:注 ?)?(?:\d{1,3}|[a-z]|[ivx]{2,4}|[*†‡§¶※]{1,3})(?:[,、–-] ?(?:\d{1,3}|[a-z*†‡§¶]))*[\])）]?$/;
/** One digit, a usual radix, or a one-letter variable. Any other number with a raised digit, such as a year, is cited. */
const BASE = /(?<![\p{sc=Latin}\d.,'’$£€¥])(?:\d|10|16|256|1000|1024|[b-zB-HJ-Z\p{sc=Greek}])$/u;
const UNIT = /(?<![A-Za-z])(?:[kcdmµμn]?m|ft|yd|mi|s|sec|Hz|sin|cos|tan|mc)$|\d ?in$/;
const OPERATOR_BEFORE =
  /[=+×÷·−^] ?(?:\d+(?:\.\d+)?|\p{sc=Latin}{1,2})$|\([^()]*[-+−/×][^()a-z]*[a-z]?\)$|\(\d+\.\d+\)$/u;
const OPERATOR_AFTER = /^ ?[=+×÷·−≈]|^ equals /;
/** After a number, "is 144" states the value of a power. */
const VALUE_AFTER = /^(?: is(?: about)? | ?は ?約?)\d/;
/** These letters are also words or labels, so only a square makes them variables, as in the statistic I². */
const SQUARED_LETTER = /(?<![\p{L}\d])[aAIÅ]$/u;
/** A square of a short number, and a growth factor such as 1.05 to any power, are as likely as a footnote mark. */
const AMBIGUOUS_POWER = /(?<![\d,.$£€¥])(?:\d{2,3}\^2|[01]\.\d+\^\d+)$/;

const RAISED_GLYPHS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺";
const SCRIPT = new RegExp(
  String.raw`<sup>(\d{1,4})</sup>[/⁄]<sub>(\d{1,4})</sub>|(?<=\d)<sub>(\d{1,3})</sub>|<sup(?: [^<>]{0,200})?>([^<>]{1,200})</sup>|[${RAISED_GLYPHS}]+`,
  "g",
);

/**
 * The text that stands for the superscript `raised` between `before` and `after`, in every format: `^6` for a power,
 * nothing for a footnote mark, an unreadable marker where it could be either, a degree sign or cents where they are
 * typed so, and otherwise the text itself, as in 1st or an isotope's mass number.
 */
export function formatSuperscript(raised: string, before: string, after = ""): string {
  const text = raised.trim();
  const base = before.slice(-CONTEXT_LENGTH);
  if (/^[-−–]?\d/.test(text) && /(?:^|[\s(])$/.test(base) && /^\p{Lu}\p{Ll}?(?!\p{L})/u.test(after)) return text;
  if (/^[o0º]$/.test(text) && /\d ?$/.test(base) && (text === "o" || /^ ?[CF]\b/.test(after))) return "°";
  if (text === "o" && /\b[Nn]$/.test(base)) return text;
  if (/^\d\d$/.test(text) && /[$£€]\d{1,4}$/.test(base)) return `.${text}`;
  const isOperand = /[\p{L}\d)]$/u.test(base) && (OPERATOR_BEFORE.test(base) || OPERATOR_AFTER.test(after));
  const isEvaluated = /(?<![\d,.])\d{1,3}(?:\.\d+)?$/.test(base) && VALUE_AFTER.test(after);
  const isSquare = text === "2" && SQUARED_LETTER.test(base);
  const isPower =
    EXPONENT.test(text) &&
    (isOperand ||
      isEvaluated ||
      isSquare ||
      BASE.test(base) ||
      /^[-−–]\d/.test(text) ||
      (/^[2-4]$/.test(text) && UNIT.test(base)));
  if (isPower) return /^[-−–]?(?:\d+|\p{L})$/u.test(text) ? `^${text.replace("–", "−")}` : `^(${text})`;
  if (AMBIGUOUS_POWER.test(`${base}^${text}`)) return formatUnreadableMarker("power or footnote mark");
  return NOTE_MARK.test(text) ? "" : raised;
}

/** Resolves the `<sup>` and `<sub>` elements and the superscript characters of inline Markdown. */
export function resolveScripts(markdown: string): string {
  return markdown.replace(
    SCRIPT,
    (match: string, numerator?: string, denominator?: string, radix?: string, element?: string, index = 0) => {
      const before = markdown.slice(Math.max(0, index - CONTEXT_LENGTH), index).replace(/<[^<>]*>|[*_]/g, "");
      const after = markdown.slice(index + match.length, index + match.length + CONTEXT_LENGTH);
      if (numerator) return `${/\d$/.test(before) ? " " : ""}${numerator}/${denominator}`;
      if (radix) return radix.replace(/\d/g, (digit) => String.fromCharCode(0x2080 + Number(digit)));
      if (element)
        return /\]\([^()]*#/.test(element) ? "" : formatSuperscript(element.replace(/[\\*_](?=.)/g, ""), before, after);
      const isFraction = /^[/⁄][₀-₉]/.test(after);
      return isFraction || formatSuperscript(match.normalize("NFKC"), before, after) !== "" ? match : "";
    },
  );
}
