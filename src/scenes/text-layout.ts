import type { Color, Rect, TextElement, TextStyle } from "./elements.ts";
import { MAX_TEXT_LENGTH, normalizeSlideText } from "./html-text.ts";
import { analyzeText, findBreaks, joinGraphemes, takePrefix } from "./line-breaking.ts";
import { measureText } from "./text-width.ts";

export { FULL_WIDTH, measureText } from "./text-width.ts";

/** The smallest font size, except for credits. */
export const MIN_TEXT_SIZE = 28;

/** A `lineCost` at which `findBreaks` saves a line at the expense of a Japanese phrase, but not of a word. */
const COMPACT_LINE_COST = 2.5;

/** Breaks `text` into balanced lines of at most `width`. */
export function breakLines(text: string, width: number, style: TextStyle): string[] {
  return text ? findBreaks(analyzeText(text, style), width / style.size).lines.map(joinGraphemes) : [""];
}

/** Text that is broken into lines and measured. `fits` is false if it was truncated. */
export interface TextBlock extends TextStyle {
  lines: string[];
  /** The text before line breaking. */
  text?: string;
  width: number;
  height: number;
  fits: boolean;
  /** Whether a line ends inside a word that is wider than the box. */
  splitsWord?: boolean;
}

interface FitOptions extends TextStyle {
  /** Default: `size`. */
  minSize?: number;
  maxLineCount?: number;
  /** Fills the first lines and leaves a shorter last one, as in a paragraph. Default: lines of similar length. */
  fillsLines?: boolean;
}

/** Fits each of `texts` into `width` and `height`, at the largest size up to `size` that suits them all. */
export function fitTexts(
  texts: string[],
  { width, height }: Pick<Rect, "width" | "height">,
  { minSize, maxLineCount = Infinity, fillsLines, ...maxStyle }: FitOptions,
): TextBlock[] {
  const analyzed = texts.map((text) => analyzeText(normalizeSlideText(text), maxStyle));
  const lastLineWeight = fillsLines ? 0.22 : undefined;
  const getLineLimit = (size: number): number =>
    Math.min(maxLineCount, Math.floor(height / (size * maxStyle.leading) + 1e-6));
  const suitsAll = (size: number): boolean =>
    analyzed.every((graphemes) => {
      if (size * graphemes.reduce((sum, one) => sum + one.width, 0) > 1.1 * width * getLineLimit(size)) return false;
      const { lines, splitsWord } = findBreaks(graphemes, width / size, { lastLineWeight });
      return lines.length <= getLineLimit(size) && !splitsWord;
    });
  const smallestSize = minSize ?? maxStyle.size;
  let { size } = maxStyle;
  while (size > smallestSize && !suitsAll(size)) size = Math.max(smallestSize, size - 2 * Math.ceil(size / 80));

  const style = { ...maxStyle, size };
  const lineLimit = Math.max(1, getLineLimit(size));
  return analyzed.map((graphemes, index) => {
    const balanced = findBreaks(graphemes, width / size, { lastLineWeight });
    const { lines: broken, splitsWord } =
      balanced.lines.length > lineLimit
        ? findBreaks(graphemes, width / size, { lineCost: COMPACT_LINE_COST })
        : balanced;
    const fits = broken.length <= lineLimit;
    const lines = graphemes.length > 0 ? broken.slice(0, lineLimit).map(joinGraphemes) : [""];
    if (!fits) {
      const prefix = takePrefix(broken.slice(lineLimit - 1).flat(), (width - measureText("…", style)) / size);
      lines[lineLimit - 1] = `${joinGraphemes(prefix).replace(/[,.:;、。…]$/, "")}…`;
    }
    const blockWidth = Math.max(...lines.map((line) => measureText(line, style)));
    const text = joinGraphemes(graphemes);
    const isComplete = fits && !(texts[index]!.length > MAX_TEXT_LENGTH && text.endsWith("…"));
    return {
      ...style,
      lines,
      text: isComplete ? text : undefined,
      width: blockWidth,
      height: lines.length * size * style.leading,
      fits: isComplete,
      splitsWord,
    };
  });
}

export function fitText(text: string, box: Pick<Rect, "width" | "height">, options: FitOptions): TextBlock {
  return fitTexts([text], box, options)[0]!;
}

/** Positions `block` in `box`. By default it is at the top left. */
export function createTextElement(
  { lines, text, height, font, size, leading, bold }: TextBlock,
  box: Rect,
  { verticalAlign, ...options }: Partial<TextElement> & { color: Color; verticalAlign?: "center" | "bottom" },
): TextElement {
  const y = box.y + (verticalAlign ? (box.height - height) / (verticalAlign === "center" ? 2 : 1) : 0);
  const runs = lines.map((line) => [{ text: line }]);
  return { kind: "text", box: { ...box, y, height }, lines: runs, text, font, size, leading, bold, ...options };
}
