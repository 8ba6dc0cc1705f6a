import { type Rect, uniteRects } from "../../elements.ts";
import { escapeHtml } from "../../html-text.ts";
import { measureText } from "../../text-layout.ts";
import { convertTexToSvg } from "./mathjax.ts";

/** The lengths of a typeset formula are in thousandths of an em. */
export const UNITS_PER_EM = 1000;

/** An identifier, number, operator, text or rule of a formula. */
export interface MathToken {
  /** Equal for the same symbol at any position and size. Empty for a rule. */
  key: string;
  box: Rect;
  /** Markup that is rebuilt from geometry alone, painted in `currentColor`. */
  svg: string;
}

export interface TypesetFormula {
  tokens: MathToken[];
  /** The bounding box of the ink. */
  box: Rect;
}

/** A scaling followed by a translation. MathJax uses no other transforms for the enabled packages. */
type Transform = [scaleX: number, scaleY: number, x: number, y: number];

const TOKEN_NODE = /^(?:mi|mn|mo|ms|mtext)$/;
const NUMBER = /-?(?:\d*\.)?\d+(?:e-?\d+)?/g;
const RULE_THICKNESS = 60;
/** Bounds the size of a scene's markup, at about 1 KB a token. */
const MAX_TOKEN_COUNT = 400;

const parseNumbers = (text: string | null): number[] => (text?.match(NUMBER) ?? []).map(Number);
const readNumbers = (node: Element, names: string): number[] =>
  names.split(" ").map((name) => parseNumbers(node.getAttribute(name))[0] ?? 0);
const formatTransform = ([scaleX, scaleY, x, y]: Transform): string =>
  `transform='matrix(${[scaleX, 0, 0, scaleY, x, y].map((value) => Number(value.toFixed(3))).join(" ")})'`;

function applyTransformOf(node: Element, outer: Transform): Transform {
  let [scaleX, scaleY, x, y] = outer;
  for (const [, name, values] of (node.getAttribute("transform") ?? "").matchAll(/(translate|scale)\(([^)]*)/g)) {
    const [first = 0, second] = parseNumbers(values ?? "");
    if (name === "scale") [scaleX, scaleY] = [scaleX * first, scaleY * (second ?? first)];
    else [x, y] = [x + scaleX * first, y + scaleY * (second ?? 0)];
  }
  return [scaleX, scaleY, x, y];
}

/** The bounding box of the points in `coordinates`, which alternate between x and y. */
function measurePoints(coordinates: number[], [scaleX, scaleY, x, y]: Transform): Rect {
  const points: Rect[] = [];
  for (let index = 1; index < coordinates.length; index += 2)
    points.push({ x: x + scaleX * coordinates[index - 1]!, y: y + scaleY * coordinates[index]!, width: 0, height: 0 });
  return uniteRects(points);
}

/** The token for a leaf of MathJax's SVG. Only geometry and escaped text are copied from it. */
function convertLeaf(node: Element, transform: Transform): MathToken | undefined {
  const createToken = (key: string, coordinates: number[], tag: string, rest: string): MathToken => ({
    key,
    box: measurePoints(coordinates, transform),
    svg: `<${tag} ${formatTransform(transform)} ${rest}`,
  });
  const [x = 0, y = 0, width = 0, height = 0] = readNumbers(node, "x y width height");
  const corners = [x, y, x + width, y + height];
  const outline = `fill='none' stroke='currentColor' stroke-width='${RULE_THICKNESS}'`;
  switch (node.localName) {
    case "path": {
      // The font's outlines use only commands whose arguments are absolute points.
      const path = (node.getAttribute("d") ?? "").replace(/[^\w .-]/g, "");
      const [key, coordinates] = [node.getAttribute("data-c") ?? "", parseNumbers(path)];
      if (coordinates.length < 2) return undefined;
      return createToken(key, coordinates, "path", `fill='currentColor' d='${path}'/>`);
    }
    case "rect": {
      const paint = node.getAttribute("fill") === "none" ? outline : "fill='currentColor'";
      return createToken("", corners, "path", `${paint} d='M${x} ${y}h${width}v${height}h${-width}Z'/>`);
    }
    case "line": {
      const ends = readNumbers(node, "x1 y1 x2 y2");
      return createToken("", ends, "path", `${outline} d='M${ends.join(" ")}'/>`);
    }
    case "text": {
      const text = node.textContent ?? "";
      const advance = measureText(text, { font: "body", size: UNITS_PER_EM });
      // Japanese glyphs fill their em square, and would look too large beside TeX's letters.
      const attributes = `x='${advance / 2}' text-anchor='middle' font-size='920' class='font-body' fill='currentColor'`;
      return createToken(text, [0, -840, advance, 140], "text", `${attributes}>${escapeHtml(text)}</text>`);
    }
    case "svg": {
      // The extender of a stretched delimiter: an elongated glyph, clipped to a viewport.
      const content = [...node.children].flatMap((child) => collectTokens(child, [1, 1, 0, 0])).map(({ svg }) => svg);
      const viewBox = parseNumbers(node.getAttribute("viewBox")).join(" ");
      const viewport = `x='${x}' y='${y}' width='${width}' height='${height}' viewBox='${viewBox}'`;
      return createToken("", corners, "g", `><svg ${viewport} style='overflow:hidden'>${content.join("")}</svg></g>`);
    }
    default:
      return undefined;
  }
}

function collectTokens(node: Element, outer: Transform): MathToken[] {
  const transform = applyTransformOf(node, outer);
  if (node.localName !== "g") return [convertLeaf(node, transform) ?? []].flat();
  const tokens = [...node.children].flatMap((child) => collectTokens(child, transform));
  if (tokens.length < 2 || !TOKEN_NODE.test(node.getAttribute("data-mml-node") ?? "")) return tokens;
  const [key, svg] = [tokens.map((token) => token.key).join(" "), tokens.map((token) => token.svg).join("")];
  return [{ key, svg, box: uniteRects(tokens.map(({ box }) => box)) }];
}

/** Typesets `tex`, in lines of at most `width` em where it can be broken. Undefined if it is invalid or blank. */
export function typesetTex(tex: string, width = 1000): TypesetFormula | undefined {
  const root = convertTexToSvg(tex, width)?.firstElementChild;
  const tokens = root ? collectTokens(root, [1, 1, 0, 0]) : [];
  if (tokens.length === 0 || tokens.length > MAX_TOKEN_COUNT) return undefined;
  const box = uniteRects(tokens.map((token) => token.box));
  return box.width > 0 && box.height > 0 ? { tokens, box } : undefined;
}

/**
 * The occurrences of each of `terms` in `formula`, as runs of its tokens. Symbols are compared, not TeX, so spacing and
 * braces do not matter. Longer terms match first: `y` does not match inside the term `\hat{y}` if it occurs elsewhere.
 */
export function locateTerms(formula: TypesetFormula, terms: (TypesetFormula | undefined)[]): MathToken[][][] {
  const claimed = new Set<MathToken>();
  const occurrences: MathToken[][][] = [];
  const longestFirst = terms
    .map((term, index) => ({ index, keys: term?.tokens.map(({ key }) => key) ?? [] }))
    .sort((a, b) => b.keys.length - a.keys.length);
  for (const { index, keys } of longestFirst) {
    const runs: MathToken[][] = [];
    for (let start = 0; keys.length > 0 && start < formula.tokens.length; start++) {
      if (!keys.every((key, offset) => formula.tokens[start + offset]?.key === key)) continue;
      runs.push(formula.tokens.slice(start, start + keys.length));
      start += keys.length - 1;
    }
    const unclaimed = runs.filter((run) => !run.some((token) => claimed.has(token)));
    occurrences[index] = unclaimed.length > 0 ? unclaimed : runs;
    for (const token of runs.flat()) claimed.add(token);
  }
  return occurrences;
}
