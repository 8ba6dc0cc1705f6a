// Determines which glyphs are visible, and applies strike-outs and checkboxes, from annotations or drawn lines.

import { findMaxBy } from "../../text/counts.ts";
import { areColorsAlike } from "../visibility.ts";
import {
  type Box,
  computeBounds,
  containsCenter,
  createBandIndex,
  createGlyphIndex,
  getBaseline,
  getCenterY,
  getHeight,
  getWidth,
  type Glyph,
  type Layer,
  type Matrix,
  replaceGlyphs,
  transformRectangle,
} from "./geometry.ts";
import type { Drawing, PaintedGlyph, Shape } from "./operators.ts";

/** The properties of a pdf.js annotation that are used here. */
export interface Annotation {
  id: string;
  subtype?: string;
  rect: number[];
  quadPoints?: Float32Array | null;
  inReplyTo?: string | null;
  contentsObj?: { str: string };
  checkBox?: boolean;
  radioButton?: boolean;
  fieldValue?: unknown;
  exportValue?: unknown;
  buttonValue?: unknown;
}

const MIN_CHECKBOX_SIZE = 5;
const MAX_CHECKBOX_SIZE = 20;
/** In ems: the distance from a checkbox to its label. */
const MAX_LABEL_DISTANCE = 3;

const MIN_FONT_SIZE = 1;
/** Anything thinner is a rule, not a background. */
const MIN_BACKGROUND_SIZE = 3;
const MAX_BAND_SIZE = 200;

/** Applies StrikeOut annotations to `glyphs`, and inserts a glyph for each checkbox: a form field or a drawn square. */
export function applyMarkup(glyphs: Glyph[], shapes: Shape[], annotations: Annotation[], matrix: Matrix): Glyph[] {
  const findGlyphs = createGlyphIndex(glyphs);
  const replacements = new Map<Glyph, Glyph[]>();
  const getBox = ([x0 = 0, y0 = 0, x1 = 0, y1 = 0]: number[]): Box => transformRectangle(matrix, x0, y0, x1, y1);

  // Acrobat's "replace text" is a StrikeOut grouped with a Caret that holds the new text.
  const carets = new Map(annotations.filter(({ subtype }) => subtype === "Caret").map((caret) => [caret.id, caret]));
  for (const strikeOut of annotations.filter(({ subtype }) => subtype === "StrikeOut")) {
    const struckGlyphs = listRectangles(strikeOut).flatMap((rectangle) => findGlyphs(getBox(rectangle)));
    for (const glyph of struckGlyphs) replacements.set(glyph, [eraseText(glyph)]);
    const text = carets.get(strikeOut.inReplyTo ?? "")?.contentsObj?.str.trim();
    const [first] = struckGlyphs;
    if (text && first) replacements.set(first, [{ ...first, text }]);
  }

  const fields = annotations
    .filter(({ checkBox, radioButton }) => checkBox || radioButton)
    .map(({ rect, fieldValue, exportValue, buttonValue }) => ({
      ...getBox(rect),
      isChecked: Boolean(fieldValue) && fieldValue !== "Off" && fieldValue === (exportValue ?? buttonValue),
    }));
  const labels = new Set<Glyph>();
  for (const [index, box] of [...fields, ...findDrawnCheckboxes(shapes)].entries()) {
    const isField = index < fields.length;
    const side = getHeight(box);
    const innerGlyphs = findGlyphs(box);
    const innerText = innerGlyphs.map(({ text }) => text).join("");
    const labelArea = { ...box, left: box.right, right: box.right + MAX_LABEL_DISTANCE * side };
    const nextGlyph = findMaxBy(findGlyphs(labelArea), ({ left }) => -left);
    const label = nextGlyph ?? findMaxBy(isField ? findGlyphs({ ...box, left: -Infinity }) : [], ({ left }) => left);
    if (!label || (nextGlyph && labels.has(label))) continue;
    const fitsLabel = side > 0.6 * label.size && side < 1.5 * label.size && /[\p{L}\d]/u.test(label.text);
    if (!isField && !(fitsLabel && /^[xX×✓✔✕✗✘レ]?$/.test(innerText))) continue;
    labels.add(label);
    for (const glyph of innerGlyphs) replacements.set(glyph, []);
    const text = box.isChecked || (!isField && innerText !== "") ? "☑" : "☐";
    // Placed against its label, so that the gap between them is not taken for the border of a table cell.
    const left = nextGlyph ? label.left - label.size : label.right + 0.3 * label.size;
    const checkbox = { ...label, left, right: left + 0.7 * label.size, text, followsSpace: true };
    replacements.set(label, nextGlyph ? [checkbox, label] : [label, checkbox]);
  }
  return replaceGlyphs(glyphs, replacements);
}

/** A struck glyph keeps its box, so that it leaves no gap that looks like a table cell or the end of a paragraph. */
function eraseText(glyph: Glyph): Glyph {
  return { ...glyph, text: "" };
}

/** The rectangle of each line that `annotation` marks. */
function listRectangles({ quadPoints, rect }: Annotation): number[][] {
  if (!quadPoints) return [rect];
  return Array.from({ length: quadPoints.length / 8 }, (_, index) =>
    [0, 1, 6, 7].map((offset) => quadPoints[8 * index + offset] ?? 0),
  );
}

/** Small outlined squares. One with another shape inside is checked; one filled with a color is a chart's legend key. */
function findDrawnCheckboxes(shapes: Shape[]): (Box & { isChecked: boolean })[] {
  const smallShapes = shapes.filter((shape) => Math.max(getWidth(shape), getHeight(shape)) <= MAX_CHECKBOX_SIZE);
  const findShapes = createBandIndex(smallShapes, ({ top, bottom }) => [top, bottom], 100);
  return smallShapes.flatMap((square) => {
    const [width, height] = [getWidth(square), getHeight(square)];
    if (square.kind !== "stroke" || width < MIN_CHECKBOX_SIZE || Math.abs(width - height) > 0.1 * width) return [];
    const neighbors = findShapes(getCenterY(square));
    const marks = neighbors.filter((shape) => shape.color !== "#ffffff" && containsCenter(square, shape));
    const isColored = marks.some(({ kind, left, right }) => kind !== "stroke" && right - left > 0.9 * width);
    return isColored || marks.length === 0 ? [] : [{ ...square, isChecked: marks.length > 1 }];
  });
}

/** Erases the text that a rule runs through. A rule that extends well beyond the text is a grid line. */
export function eraseStruckText({ glyphs, rules }: Layer): Glyph[] {
  const findGlyphs = createGlyphIndex(glyphs);
  const struckGlyphs = new Set<Glyph>();
  for (const rule of rules) {
    const y = getCenterY(rule);
    const crossed = findGlyphs({ ...rule, top: y - 12, bottom: y + 12 }).filter((glyph) => {
      const height = (getBaseline(glyph) - y) / glyph.size;
      return height > 0.15 && height < 0.52 && getHeight(rule) < 0.2 * glyph.size;
    });
    const { left, right } = computeBounds(crossed);
    const maxOverhang = 1.2 * (crossed[0]?.size ?? 0);
    const [width, textWidth] = [getWidth(rule), right - left];
    if (left - rule.left < maxOverhang && rule.right - right < maxOverhang && width > 0.7 * textWidth)
      for (const glyph of crossed) struckGlyphs.add(glyph);
  }
  return struckGlyphs.size === 0 ? glyphs : glyphs.map((glyph) => (struckGlyphs.has(glyph) ? eraseText(glyph) : glyph));
}

/**
 * The glyphs that a reader of the page sees: not unpainted, microscopic, in the color of their background, or under
 * an opaque rectangle. The OCR layer of a scan is unpainted too, but is retained: it lies on a picture and is most of the
 * page's text.
 */
export function selectVisibleGlyphs({ glyphs, shapes }: Drawing, pageBox: Box): Glyph[] {
  const paper: Shape = { ...pageBox, kind: "fill", color: "#ffffff", isRectangle: true, lineWidth: 0, index: -1 };
  const backgrounds = shapes.flatMap((shape) => {
    if (shape.kind !== "stroke")
      return Math.min(getWidth(shape), getHeight(shape)) < MIN_BACKGROUND_SIZE ? [] : [shape];
    const { left, right, top, bottom, lineWidth } = shape;
    const margin = lineWidth / 2;
    if (lineWidth < MIN_BACKGROUND_SIZE) return [];
    return [{ ...shape, left: left - margin, right: right + margin, top: top - margin, bottom: bottom + margin }];
  });
  // Most pages are black text on blank paper.
  const isBlackOnWhite = ({ color, size }: PaintedGlyph): boolean => color === "#000000" && size >= MIN_FONT_SIZE;
  if (backgrounds.length === 0 && glyphs.every(isBlackOnWhite)) return glyphs;
  // In a band with too many shapes the index finds nothing, not even `paper`, and the glyph counts as visible.
  const findShapes = createBandIndex([paper, ...backgrounds], ({ top, bottom }) => [top, bottom], MAX_BAND_SIZE);
  const isOpaque = ({ color, isRectangle }: Shape): boolean => color !== null && isRectangle;

  function isVisible(glyph: PaintedGlyph): boolean {
    if (glyph.color === "none" || glyph.size < MIN_FONT_SIZE) return false;
    const topShape = findShapes(getCenterY(glyph)).findLast(
      (shape) => (shape.index < glyph.shapeCount || isOpaque(shape)) && containsCenter(shape, glyph),
    );
    if (!topShape || !isOpaque(topShape)) return true;
    if (topShape.index >= glyph.shapeCount) return getHeight(topShape) < 0.6 * getHeight(glyph);
    return !areColorsAlike(glyph.color, topShape.color);
  }

  const visibleGlyphs = glyphs.filter(isVisible);
  const isOnPicture = (glyph: Glyph): boolean =>
    findShapes(getCenterY(glyph)).some((shape) => !isOpaque(shape) && containsCenter(shape, glyph));
  const isScan = glyphs.filter((glyph) => glyph.color === "none" && isOnPicture(glyph)).length > visibleGlyphs.length;
  return isScan ? glyphs.filter((glyph) => glyph.color === "none" || isVisible(glyph)) : visibleGlyphs;
}
