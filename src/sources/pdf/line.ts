import { UNSPACED, UNSPACED_CHARACTER } from "../../text/markup.ts";
import { formatSuperscript } from "../superscript.ts";
import { UNREADABLE_FORMULA } from "./fonts.ts";
import { computeBounds } from "./geometry.ts";
import { findDominant, findDominantSize, type Run } from "./run.ts";

type Cell = Pick<Run, "text" | "left" | "right">;

/** A row of runs as text. Its size and font are those of most of it. */
export interface Line extends Run {
  /** Its parts between wide gaps. */
  cells: Cell[];
  fonts: string[];
  largestSize: number;
  opensWithNoteMark: boolean;
  /** Whether it is a formula displayed on a line of its own. */
  isFormula?: boolean;
}

/** Consecutive runs at one height: 1 for a superscript, −1 for a subscript. */
type Span = Cell & Pick<Run, "size" | "font" | "isMath"> & { level: number };

const JAPANESE_GAP = new RegExp(` (?<=${UNSPACED} )(?=${UNSPACED})`, "gu");
const EMPHASIS_DOT = / ?[˙﹅]/g;
/** TeX draws an accent and then its letter. */
const LOOSE_ACCENT = /[´¨˜¸][A-Za-zı]/g;
const MATH_LETTER = /[ℎ\u{1D400}-\u{1D7FF}]/gu;
const NOTE_MARK = /^(?:[*∗†‡§※]{0,3}\d{0,3}\)?[,–]? ?){1,4}$/;
/** A number, or a variable of one letter, at the end of the text. */
const SUBSCRIPT_BASE = /(?<![\p{sc=Latin}\d.$])(?:\d+|[\p{sc=Latin}\p{sc=Greek}])$/u;
/** A glyph with no Unicode value that opens a line as a word of its own is a bullet. */
const BULLET = /^(?:[•●○◦▪■‣・∙·]\s*|[–*\uFFFD-]\s+)/;
/** In ems: the gap that separates cells. */
export const MIN_CELL_GAP = 1.2;
/** Characters of context that the patterns need. */
const CONTEXT_LENGTH = 30;

export function buildLine(row: Run[]): Line {
  const size = findDominantSize(row);
  const largest = row.reduce((max, run) => Math.max(max, run.size), 0);
  // In a short formula, the scripts can have more characters than their base.
  const baseSize = row.some((run) => run.isMath) && largest < 1.6 * size ? largest : size;
  const baseRuns = row.filter((run) => run.size === baseSize);
  const y = findDominant(baseRuns, (run) => run.y) ?? 0;
  const spans = mergeScripts(row, baseSize, y);
  const { left, right } = computeBounds(row);
  const cells: Cell[] = [];
  const textSpans: Span[] = [];
  for (const [index, span] of spans.entries()) {
    const [cell, previous, next] = [cells.at(-1), spans[index - 1], spans[index + 1]];
    const gap = cell ? (span.left - cell.right) / baseSize : Infinity;
    const isNumerator = span.level > 0 && /^\d+$/.test(span.text) && /^[/⁄∕](?:\d|$)/.test(next?.text ?? "");
    if (span.level > 0 && !cell && !isNumerator && NOTE_MARK.test(span.text))
      cells.push({ text: "", left: span.left, right: span.right });
    else if (!cell || (gap > MIN_CELL_GAP && !/^[•☐☑☒□]$/.test(cell.text))) {
      // A lone sign set apart before the words, in another font, is a bullet whatever character it maps to.
      const isBullet =
        !cell &&
        /^[^\p{L}\p{N}\p{Sc}☐☑☒□✗✘−▲△\uFFFC]$/u.test(span.text) &&
        (next?.left ?? 0) - span.right > size &&
        next?.font !== span.font;
      cells.push({ text: isBullet ? "•" : span.text, left: span.left, right: span.right });
    } else {
      const isSpaced = gap > (UNSPACED_CHARACTER.test(cell.text.slice(-1) + span.text.charAt(0)) ? 0.6 : 0.15);
      const isFraction = isNumerator || (span.isMath && /^\d+\/\d+$/.test(span.text));
      // The integer of a mixed number must not run into its numerator.
      const separator = isSpaced || (isFraction && /\d/.test(cell.text.slice(-1))) ? " " : "";
      if (span.level === 0 || isNumerator) cell.text += separator + span.text;
      else {
        const tail = cell.text.slice(-CONTEXT_LENGTH);
        const after = next ? (next.left - span.right > 0.15 * size ? " " : "") + next.text : "";
        cell.text = cell.text.slice(0, -tail.length) + appendScript(tail, separator, span, after, previous);
      }
    }
    if (span.level <= 0) textSpans.push(span);
    const current = cells.at(-1);
    if (current) current.right = Math.max(current.right, span.right);
  }
  for (const cell of cells) cell.text = normalizeCellText(cell.text);
  return {
    text: cells
      .map(({ text }) => text)
      .join(" ")
      .trim()
      .replace(BULLET, "• ")
      .replace(/^(?:• )?([☐☑☒□]) ?/, (_, box: string) => `• ${box.replace("□", "☐")} `)
      .replace(/^\d{1,2}\.(?=[ぁ-鿿])(?![にのはとや])/, "$& "),
    left,
    right,
    y,
    size: baseSize,
    font: findDominant(row, (run) => run.font) ?? "",
    isMonospace: row.every((run) => run.isMonospace),
    isBold: findDominant(row, (run) => run.isBold) ?? false,
    isMath: row.some((run) => run.isMath),
    figures: row.flatMap((run) => run.figures ?? []),
    cells,
    fonts: textSpans.filter((run) => /\p{L}/u.test(run.text)).map((run) => run.font),
    largestSize: textSpans.reduce((max, run) => (/[\p{Lu}\d]/u.test(run.text) ? Math.max(max, run.size) : max), size),
    opensWithNoteMark: (spans[0]?.level ?? 0) > 0,
  };
}

/** Gives each run its level, and joins the runs of one script, such as the sign and the digits of an exponent. */
function mergeScripts(row: Run[], size: number, baseline: number): Span[] {
  const spans: Span[] = [];
  for (const [index, run] of row.entries()) {
    const previous = row[index - 1];
    // Some programs make bold type by printing twice.
    if (previous?.text === run.text && Math.hypot(run.left - previous.left, run.y - previous.y) < 0.1 * size) continue;
    const rise = run.size < 0.9 * size ? (baseline - run.y) / size : 0;
    const level = rise > 0.15 ? 1 : rise < -0.08 ? -1 : 0;
    const text = run.text.replace(JAPANESE_GAP, "").replace(MATH_LETTER, (letter) => letter.normalize("NFKC"));
    // A superscript and a subscript of one base alternate when sorted by position.
    const script =
      level === 0 ? undefined : spans.slice(spans.at(-1)?.level ? -2 : -1).findLast((span) => span.level === level);
    if (script && run.left - script.right < 0.25 * size) {
      script.text += text;
      script.right = run.right;
    } else
      spans.push({ text, level, left: run.left, right: run.right, size: run.size, font: run.font, isMath: run.isMath });
  }
  return spans;
}

/** Appends the superscript or subscript `script` to `before`, the end of the text so far. */
function appendScript(before: string, separator: string, script: Span, after: string, previous?: Span): string {
  const { text, level } = script;
  const isStacked = previous?.level === -level && script.left < (previous.left + previous.right) / 2;
  if (isStacked && before.endsWith("}$")) return `${before.slice(0, -1)}${level > 0 ? "^" : "_"}{${text}}$`;
  const isPlainTex = /^[^{}$%#&_\\\uFFFC\uFFFD]+$/.test(text);
  const power = /(?<![A-Za-z\d])([A-Za-z\p{sc=Greek}\d]+)\^\(?([^\s()]+)\)?$/u.exec(before);
  if (isStacked && power && isPlainTex) return `${before.slice(0, power.index)}$${power[1]}_{${text}}^{${power[2]}}$`;
  // Stacked digits with no base or bar: a binomial coefficient, or a fraction whose bar is not a rule.
  if (isStacked && /^\d+$/.test(text + previous.text)) return before + UNREADABLE_FORMULA;
  if (level > 0) {
    if (/^[◦∘○]$/.test(text)) return `${before}°`;
    // A raised letter that overlaps its base is part of a logo, as in LaTeX.
    if (previous && /^[A-Z]$/.test(text) && script.left < previous.right - 0.25 * previous.size) return before + text;
    const superscript = formatSuperscript(text.replaceAll("∗", "*"), before + separator, after);
    if (superscript.startsWith("^")) return before + superscript;
    const isExponent =
      superscript !== "" && separator === "" && (script.isMath || previous?.isMath) && /[\p{L}\d]/u.test(text);
    if (isExponent) return `${before}^(${text})`;
    return superscript === "" || (NOTE_MARK.test(text) && separator === "") ? before : before + separator + superscript;
  }
  // A chemical formula such as H2O reads well without markup; a variable's index and a number's radix do not.
  const base = separator === "" && isPlainTex ? SUBSCRIPT_BASE.exec(before)?.[0] : undefined;
  const isIndex =
    base !== undefined && (previous?.isMath || !/^[A-Z]\d/.test(base + text)) && !/^\d+\p{Lu}/u.test(base + text);
  return isIndex ? `${before.slice(0, -base.length)}$${base}_{${text}}$` : before + separator + text;
}

function normalizeCellText(text: string): string {
  return text
    .replace(/ +/g, " ")
    .replace(/(?<=\d)[⁄∕](?=\d)/g, "/")
    .replace(EMPHASIS_DOT, "")
    .replace(/“ (?=[ぁ-鿿])/g, "“")
    .replace(LOOSE_ACCENT, ([accent = "", letter = ""]) => letter.replace("ı", "i") + accent.normalize("NFKD").trim())
    .trim();
}
