// Classifies what is on a page that has figure captions: captions, body text, labels and graphics.

import { groupAdjacent } from "../../text/counts.ts";
import {
  type Box,
  computeBounds,
  containsCenter,
  DESCENT,
  getCenterX,
  getCenterY,
  getHeight,
  getWidth,
  type Glyph,
  overlapsHorizontally,
} from "./geometry.ts";
import { buildLine } from "./line.ts";
import type { Shape } from "./operators.ts";
import { buildRuns, findDominant, type Run } from "./run.ts";

const FIGURE_WORD = String.raw`Fig(?:ure|\.)|FIG(?:URE|\.)|Exhibit|Chart|図表?`;
const NUMBER = String.raw` ?[A-Z]?[\d０-９]+(?:[-.–‐－][\d０-９]+){0,3}`;
/** A sentence that begins with a figure's name continues in lower case, or with a particle. */
const LABEL_END = String.raw`(?: ?[:.：．|—–](?!\d)|$| (?=[\p{Lu}\d(（])| ?(?=[\p{sc=Han}\p{sc=Katakana}「]))`;
export const FIGURE_LABEL = new RegExp(`^(?:${FIGURE_WORD})${NUMBER}${LABEL_END}`, "u");
const TABLE_LABEL = new RegExp(`^(?:Table|TABLE|Listing|Algorithm|表)(?:${NUMBER}| [IVX]+)${LABEL_END}`, "u");
const POSSIBLE_LABEL = new RegExp(`(?:${FIGURE_WORD})[A-Z]?[\\d０-９]`);
const PANEL_LABEL = /^[(（][a-h][)）]/;

/** A page beyond these limits is not searched, which keeps the time linear. */
const [MAX_LINE_COUNT, MAX_CAPTION_COUNT, MAX_FRAME_COUNT] = [3000, 24, 200];
const MAX_CAPTION_LINE_COUNT = 60;
/** The share of the page height, at each end, that holds running heads and banners. */
const MARGIN = 0.07;
/** In ems. */
const [MIN_PROSE_WIDTH, MAX_LEADING] = [13, 1.9];

type TextLine = Box & Pick<Run, "text" | "size" | "font" | "y" | "isBold">;
export type Caption = Box & { lines: [TextLine, ...TextLine[]]; isFigure: boolean };

/** The contents of a page, classified. */
export interface PageItems {
  captions: Caption[];
  /** Lines of body text. No figure extends across them, or across a caption. */
  prose: Box[];
  /** The remaining text, which may belong to a figure. */
  labels: (Box & Pick<TextLine, "text" | "size"> & { isBold?: boolean })[];
  graphics: Shape[];
  pageBox: Box;
  /** Where the page may be divided into two columns. */
  gutter?: number;
}

/** Lines in drawing order, in which those of two columns are not adjacent. */
function buildTextLines(glyphs: Glyph[]): TextLine[] {
  const isSameLine = (run: Run, previous: Run): boolean => {
    const size = Math.max(run.size, previous.size);
    return Math.abs(run.y - previous.y) < 0.6 * size && Math.abs(run.left - previous.right) < 1.6 * size;
  };
  return groupAdjacent(buildRuns(glyphs), isSameLine).map((runs) => {
    const { text, left, right, y, size, font, isBold } = buildLine(runs);
    return { text, left, right, y, size, font, isBold, top: y - (1 - DESCENT) * size, bottom: y + 2 * DESCENT * size };
  });
}

/** Whether `line` can follow `above` in a paragraph. */
function isNextLine(line: TextLine, above: TextLine): boolean {
  const leading = (line.y - above.y) / line.size;
  return (
    leading > 0.5 &&
    leading < MAX_LEADING &&
    Math.abs(line.size / above.size - 1) < 0.08 &&
    overlapsHorizontally(line, above)
  );
}

function findCaptions(lines: TextLine[]): Caption[] {
  const isLabel = ({ text }: TextLine): boolean => FIGURE_LABEL.test(text) || TABLE_LABEL.test(text);
  return lines.flatMap((first, index): Caption[] => {
    const above = lines[index - 1];
    // A reference to a figure may wrap to the start of a line.
    const isInParagraph =
      above &&
      isNextLine(first, above) &&
      getWidth(above) > MIN_PROSE_WIDTH * above.size &&
      first.y - above.y < 1.5 * first.size;
    if (!isLabel(first) || isInParagraph) return [];
    const captionLines: Caption["lines"] = [first];
    for (const line of lines.slice(index + 1, index + MAX_CAPTION_LINE_COUNT)) {
      const last = captionLines.at(-1)!;
      const isBesideLabel =
        last === first && first.text.length < 14 && Math.abs(line.y - first.y) < 2 && line.left > first.right;
      const isWrapped =
        isNextLine(line, last) && line.y - last.y < 1.55 * line.size && getWidth(last) >= 0.8 * getWidth(line);
      if (isLabel(line) || !(isBesideLabel || isWrapped)) break;
      captionLines.push(line);
    }
    return [{ ...computeBounds(captionLines), lines: captionLines, isFigure: FIGURE_LABEL.test(first.text) }];
  });
}

function classifyItems(
  lines: TextLine[],
  captions: Caption[],
  rotatedGlyphs: Glyph[],
  shapes: Shape[],
  pageBox: Box,
): PageItems {
  const isInBody = (box: Box): boolean => Math.abs(getCenterY(box) / pageBox.bottom - 0.5) < 0.5 - MARGIN;
  // A background or a banner reaches the edge of the page.
  const reachesEdge = ({ top, bottom }: Box): boolean =>
    Math.min(top, pageBox.bottom - bottom) < (MARGIN / 3) * pageBox.bottom;
  const graphics = shapes.filter((shape) => shape.color !== "#ffffff" && isInBody(shape) && !reachesEdge(shape));
  const frames = graphics.filter((shape) => getWidth(shape) > 80 && getHeight(shape) > 12).slice(0, MAX_FRAME_COUNT);
  const captionLines = new Set(captions.flatMap((caption) => caption.lines));
  const minSize = 0.85 * Math.min(...captions.map((caption) => caption.lines[0].size));
  const isWide = (line: TextLine): boolean =>
    getWidth(line) > MIN_PROSE_WIDTH * line.size &&
    line.size >= minSize &&
    !frames.some((frame) => containsCenter(frame, line) && !captions.some((caption) => containsCenter(frame, caption)));
  const wideLines = new Set(lines.filter(isWide));
  const bodyFont = findDominant([...wideLines], ({ font }) => font);
  const paragraphs = groupAdjacent(
    lines.filter((line) => !captionLines.has(line)),
    isNextLine,
  );
  const isProse = (paragraph: TextLine[]): boolean => {
    const wide = paragraph.filter((line) => wideLines.has(line));
    return !PANEL_LABEL.test(paragraph[0]!.text) && (wide.length > 2 || wide.some(({ font }) => font === bodyFont));
  };
  return {
    captions,
    prose: paragraphs.filter(isProse).flat(),
    labels: [
      ...paragraphs
        .filter((paragraph) => !isProse(paragraph))
        .map((paragraph) => ({
          ...paragraph[0]!,
          ...computeBounds(paragraph),
          text: paragraph.map(({ text }) => text).join(""),
        })),
      ...rotatedGlyphs,
    ].filter(isInBody),
    graphics,
    pageBox,
    gutter: getCenterX(pageBox),
  };
}

/** Null if the page has no figure caption, or cannot be searched. */
export function listPageItems(glyphs: Glyph[], shapes: Shape[], pageBox: Box): PageItems | null {
  if (shapes.length === 0 || !POSSIBLE_LABEL.test(glyphs.map(({ text }) => text).join(""))) return null;
  const isUpright = ({ angle, font }: Glyph): boolean => angle === 0 && !font.isVertical;
  const lines = buildTextLines(glyphs.filter(isUpright));
  const captions = lines.length > MAX_LINE_COUNT ? [] : findCaptions(lines);
  const rotatedGlyphs = glyphs.filter((glyph) => !isUpright(glyph));
  // The body of a vertical page would be taken for labels.
  const isVertical = rotatedGlyphs.length > glyphs.length / 2 && rotatedGlyphs.some(({ font }) => font.isVertical);
  if (!captions.some(({ isFigure }) => isFigure) || captions.length > MAX_CAPTION_COUNT || isVertical) return null;

  return classifyItems(lines, captions, rotatedGlyphs, shapes, pageBox);
}
