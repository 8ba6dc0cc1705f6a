import { groupAdjacent } from "../../text/counts.ts";
import { UNSPACED_CHARACTER } from "../../text/markup.ts";
import {
  type Box,
  computeBounds,
  containsCenter,
  getCenterX,
  getCenterY,
  getWidth,
  type Glyph,
  type Layer,
  type Matrix,
  transformRectangle,
} from "./geometry.ts";
import { findDominant, findDominantSize } from "./run.ts";

/** A layer whose text runs left to right, with the height of the page in that orientation. */
interface OrientedLayer extends Layer {
  height: number;
  isVertical: boolean;
}

/** In ems: the widest horizontal group, such as a year, that is set upright in a vertical line. */
const MAX_UPRIGHT_WIDTH = 2.3;
/** The characters in a vertical line that prove vertical writing, on a page that is mostly horizontal. */
const MIN_LINE_LENGTH = 8;
/** The share of the page height, at each end, that holds the running head and page number of a vertical page. */
const MARGIN = 0.13;

/**
 * Separates a page's horizontal and vertical writing, the main one first, and rotates each to run left to right, so
 * that one layout analysis reads both. Text at any other angle, such as a stamp, is left out.
 */
export function splitWritingModes(layer: Layer, pageBox: Box): OrientedLayer[] {
  const hasRotation = layer.glyphs.some((glyph) => glyph.angle !== 0);
  const straightGlyphs = hasRotation ? layer.glyphs.filter((glyph) => glyph.angle % 90 === 0) : [];
  const angle = findDominant(straightGlyphs, (glyph) => glyph.angle) ?? 0;
  const { glyphs, rules, page } = rotateLayer(layer, pageBox, angle);
  const upright = glyphs.filter((glyph) => glyph.angle === 0);
  const cjkCount = upright.filter(({ text }) => text >= "\u3000" && UNSPACED_CHARACTER.test(text)).length;
  const candidates = cjkCount > 0 ? glyphs.filter((glyph) => glyph.angle === 0 || glyph.angle === 90) : [];
  const groups = groupAdjacent(candidates, isRightOf);
  const cells = groups.map(mergeUprightGroup);
  const chains = groupAdjacent(
    cells.filter((cell) => cell !== undefined),
    isBelow,
  );
  const lines = chains.map((line) => line.filter(({ text }) => UNSPACED_CHARACTER.test(text)));
  const isVerticalPage = lines.filter((line) => line.length > 2).flat().length > cjkCount / 2;
  const provenLines = lines.filter((line) => line.length >= (isVerticalPage ? 3 : MIN_LINE_LENGTH));
  if (provenLines.length === 0) return [{ glyphs: upright, rules, height: page.bottom, isVertical: false }];

  const bounds = computeBounds(provenLines.flat());
  const [marginTop, marginBottom] = [MARGIN * page.bottom, (1 - MARGIN) * page.bottom];
  const area = isVerticalPage
    ? { ...page, top: Math.min(bounds.top, marginTop), bottom: Math.max(bounds.bottom, marginBottom) }
    : bounds;
  const bodySize = findDominantSize(provenLines.flat());
  const chainedCells = new Set(chains.filter((chain) => chain.length > 1).flat());
  const [vertical, horizontal]: [Glyph[], Glyph[]] = [[], []];
  for (const [index, group] of groups.entries()) {
    const cell = cells[index];
    if (cell && (containsCenter(area, cell) || (isVerticalPage && chainedCells.has(cell)))) vertical.push(cell);
    else
      for (const glyph of group)
        if (glyph.angle === 0 && !(isVerticalPage && glyph.size <= bodySize && !containsCenter(area, glyph)))
          horizontal.push(glyph);
  }
  const rotated = rotateLayer({ glyphs: vertical, rules }, page, 90);
  const layers = [
    { glyphs: rotated.glyphs, rules: rotated.rules, height: rotated.page.bottom, isVertical: true },
    { glyphs: horizontal, rules, height: page.bottom, isVertical: false },
  ];
  const isHorizontalFirst = !isVerticalPage || computeBounds(horizontal).bottom < bounds.top;
  return (isHorizontalFirst ? layers.toReversed() : layers).filter((each) => each.glyphs.length > 0);
}

/** Rotates `layer` counterclockwise by `angle`, a multiple of 90 degrees. */
function rotateLayer({ glyphs, rules }: Layer, page: Box, angle: number): Layer & { page: Box } {
  if (angle === 0) return { glyphs, rules, page };
  const { right: width, bottom: height } = page;
  const matrix: Matrix =
    angle === 90 ? [0, -1, 1, 0, 0, width] : angle === 180 ? [-1, 0, 0, -1, width, height] : [0, 1, -1, 0, height, 0];
  const rotateBox = ({ left, top, right, bottom }: Box): Box => transformRectangle(matrix, left, top, right, bottom);
  return {
    glyphs: glyphs.map((glyph) => ({ ...glyph, ...rotateBox(glyph), angle: (glyph.angle - angle + 360) % 360 })),
    rules: rules.map(rotateBox),
    page: rotateBox(page),
  };
}

/** Whether the upright `glyph` continues `previous` from left to right. */
function isRightOf(glyph: Glyph, previous: Glyph): boolean {
  return (
    previous.angle === 0 &&
    glyph.angle === 0 &&
    !glyph.font.isVertical &&
    Math.abs(glyph.size - previous.size) < 0.2 * glyph.size &&
    Math.abs(glyph.bottom - previous.bottom) < 0.2 * glyph.size &&
    glyph.left > previous.left &&
    glyph.left - previous.right < 0.6 * glyph.size
  );
}

/** `group` as one character of a vertical line, if it can be one: a single glyph, or a few digits side by side. */
function mergeUprightGroup(group: Glyph[]): Glyph | undefined {
  const [first] = group;
  if (!first || group.length === 1) return first;
  const bounds = computeBounds(group);
  const text = group.map((glyph) => glyph.text).join("");
  const isNarrow = getWidth(bounds) < MAX_UPRIGHT_WIDTH * first.size;
  return isNarrow && !/\p{Lo}/u.test(text) ? { ...first, ...bounds, text } : undefined;
}

/** Whether `cell` continues `previous` from top to bottom. */
function isBelow(cell: Glyph, previous: Glyph): boolean {
  const isAligned = Math.abs(getCenterX(cell) - getCenterX(previous)) < 0.4 * cell.size;
  return isAligned && getCenterY(cell) > getCenterY(previous) && cell.top - previous.bottom < 0.35 * cell.size;
}
