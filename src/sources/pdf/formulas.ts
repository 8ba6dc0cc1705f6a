import { findMaxBy } from "../../text/counts.ts";
import { UNREADABLE_FORMULA } from "./fonts.ts";
import {
  type Box,
  computeBounds,
  createGlyphIndex,
  DESCENT,
  getBaseline,
  getCenterX,
  getCenterY,
  getWidth,
  type Glyph,
  type Layer,
  replaceGlyphs,
} from "./geometry.ts";

/** In ems: the height of a fraction bar above the baseline of its line. */
const AXIS_HEIGHT = 0.27;
/** In points: how far from a bar its operands are looked for. */
const SEARCH_DISTANCE = 40;
const MAX_BAR_WIDTH = 350;
const TEX_ESCAPES: Record<string, string> = {
  "−": "-",
  "×": "\\times ",
  "·": "\\cdot ",
  "±": "\\pm ",
  "\\": "\\backslash ",
};

type FindGlyphs = (box: Box) => Glyph[];
interface Formula {
  parts: Glyph[];
  tex: string;
  baseline: number;
  size: number;
}

/**
 * Replaces the glyphs of each stacked fraction and radical with one glyph on the baseline of its line: `1/2` for a
 * fraction of integers, TeX for others, and the placeholder of an unreadable formula when an operand has several lines.
 */
export function mergeFormulas({ glyphs, rules }: Layer): Glyph[] {
  const findOriginals = createGlyphIndex(glyphs);
  // A merged glyph takes the position of its first part in the index and in the drawing order.
  const replacements = new Map<Glyph, Glyph[]>();
  const anchors = new Map<Glyph, Glyph>();
  const findGlyphs: FindGlyphs = (box) => replaceGlyphs(findOriginals(box), replacements);
  // Inner bars are shorter than the bars that contain them.
  const bars = rules.filter((rule) => getWidth(rule) < MAX_BAR_WIDTH).toSorted((a, b) => getWidth(a) - getWidth(b));
  for (const bar of bars) {
    const formula = parseRadical(bar, findGlyphs) ?? parseFraction(bar, findGlyphs);
    const [first] = formula?.parts ?? [];
    if (!formula || !first) continue;
    const { parts, tex, baseline, size } = formula;
    const { left, right } = computeBounds([bar, ...parts]);
    const simpleFraction = /^\\frac\{(\d+)\}\{(\d+)\}$/.exec(tex)?.slice(1).join("/");
    const text = tex.includes(UNREADABLE_FORMULA) ? UNREADABLE_FORMULA : (simpleFraction ?? `$${tex}$`);
    const bottom = baseline + DESCENT * size;
    const merged = { ...first, left, right, top: bottom - size, bottom, size, text, tex };
    const anchor = anchors.get(first) ?? first;
    for (const part of parts) replacements.set(anchors.get(part) ?? part, []);
    replacements.set(anchor, [merged]);
    anchors.set(merged, anchor);
  }
  return replaceGlyphs(glyphs, replacements);
}

/** The glyphs of the line next to `bar`, above it (`side` −1) or below it (`side` 1), with their scripts. */
function findOperand(bar: Box, side: 1 | -1, findGlyphs: FindGlyphs): Glyph[] {
  const y = getCenterY(bar);
  const getDistance = (glyph: Glyph): number => side * (getCenterY(glyph) - y);
  const area = side < 0 ? { top: y - SEARCH_DISTANCE, bottom: y } : { top: y, bottom: y + SEARCH_DISTANCE };
  const candidates = findGlyphs({ ...bar, ...area });
  const nearby = candidates.filter((glyph) => getDistance(glyph) < (glyph.tex ? 2 : 1.25) * glyph.size);
  const size = Math.max(...nearby.map((glyph) => glyph.size));
  const mainDistance = Math.min(...nearby.filter((glyph) => glyph.size > 0.85 * size).map(getDistance));
  return candidates
    .filter((glyph) => getDistance(glyph) < mainDistance + 0.55 * size)
    .toSorted((a, b) => a.left - b.left);
}

function parseRadical(bar: Box, findGlyphs: FindGlyphs): Formula | undefined {
  const y = getCenterY(bar);
  const sign = findGlyphs({ left: bar.left - 15, right: bar.left, top: y - 15, bottom: y + 25 }).find(
    ({ text, right, size }) => text === "√" && Math.abs(right - bar.left) < 0.2 * size,
  );
  const radicand = sign ? findOperand(bar, 1, findGlyphs) : [];
  const main = findMainGlyph(radicand);
  if (!sign || !main) return undefined;
  const degree = findGlyphs({ ...sign, top: y - 0.3 * main.size, bottom: getCenterY(main) }).filter(
    ({ size }) => size < 0.75 * main.size,
  );
  const tex = `\\sqrt${degree.length > 0 ? `[${formatTex(degree)}]` : ""}{${formatTex(radicand)}}`;
  return { parts: [...radicand, ...degree, sign], tex, baseline: getBaseline(main), size: main.size };
}

/** An underline or a table border also has text on both sides, but is not as tight, centered and aligned with a line. */
function parseFraction(bar: Box, findGlyphs: FindGlyphs): Formula | undefined {
  const numerator = findOperand(bar, -1, findGlyphs);
  const upper = findMainGlyph(numerator);
  if (!upper) return undefined;
  const isCentered = (operand: Glyph[]): boolean =>
    Math.abs(getCenterX(computeBounds(operand)) - getCenterX(bar)) < 0.2 * upper.size;
  const denominator = isCentered(numerator) ? findOperand(bar, 1, findGlyphs) : [];
  const lower = findMainGlyph(denominator);
  if (!lower || !isCentered(denominator)) return undefined;
  const parts = [...numerator, ...denominator];
  const bounds = computeBounds(parts);
  if (Math.abs(getWidth(bar) - getWidth(bounds)) > 0.7 * upper.size) return undefined;

  const y = getCenterY(bar);
  const getDistance = ({ left, right }: Box): number => Math.max(left - bar.right, bar.left - right) / upper.size;
  const outsiders = findGlyphs({ ...bounds, left: -Infinity, right: Infinity })
    .filter((glyph) => getDistance(glyph) > -0.1)
    .toSorted((a, b) => getDistance(a) - getDistance(b));
  const neighbor = outsiders.find(
    (glyph) => glyph.size > 0.95 * upper.size && Math.abs((getBaseline(glyph) - y) / glyph.size - AXIS_HEIGHT) < 0.12,
  );
  const rowMate = outsiders.find((glyph) =>
    [upper, lower].some((main) => Math.abs(getBaseline(glyph) - getBaseline(main)) < 0.1 * main.size),
  );
  const rowDistance = rowMate ? getDistance(rowMate) : Infinity;
  const isShort = numerator.length + denominator.length <= 6;
  const isFraction = neighbor
    ? getDistance(neighbor) < Math.min(rowDistance, isShort && upper.size < 0.9 * neighbor.size ? Infinity : 1)
    : !rowMate && y - getBaseline(upper) > 0.2 * upper.size && (isShort || parts.some(({ font }) => font.isMath));
  if (!isFraction) return undefined;
  const size = neighbor?.size ?? upper.size;
  const tex = `\\frac{${formatTex(numerator)}}{${formatTex(denominator)}}`;
  return { parts, tex, size, baseline: neighbor ? getBaseline(neighbor) : y + AXIS_HEIGHT * size };
}

function findMainGlyph(glyphs: Glyph[]): Glyph | undefined {
  return findMaxBy(glyphs, ({ size }) => size);
}

/** One line of `glyphs` as TeX, with one level of superscripts and subscripts. */
function formatTex(glyphs: Glyph[]): string {
  const main = findMainGlyph(glyphs);
  const atoms: { base: string; upper: string; lower: string }[] = [];
  for (const [index, glyph] of glyphs.entries()) {
    if (!main) break;
    const rise = (getBaseline(main) - getBaseline(glyph)) / main.size;
    const hasGap = glyph.left - (glyphs[index - 1]?.right ?? Infinity) > 0.15 * main.size;
    const text = glyph.tex ?? TEX_ESCAPES[glyph.text] ?? glyph.text.normalize("NFKC").replace(/[{}$%#&_]/g, "\\$&");
    const atom = atoms.at(-1);
    if (Math.abs(rise) < 0.1) atoms.push({ base: hasGap ? ` ${text}` : text, upper: "", lower: "" });
    else if (!atom || glyph.size > 0.9 * main.size || glyph.size < 0.55 * main.size) return UNREADABLE_FORMULA;
    else atom[rise > 0 ? "upper" : "lower"] += text;
  }
  return atoms
    .map(({ base, upper, lower }) => base + (lower && `_{${lower}}`) + (upper && `^{${upper}}`))
    .join("")
    .replace(/ +/g, " ")
    .replace(/(?<!\\[a-z]*)\b[A-Za-z]{4,}(?: [A-Za-z]{2,})*|\p{Lo}+/gu, "\\text{$&}")
    .trim();
}
