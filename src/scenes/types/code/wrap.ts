import type { TextRun } from "../../elements.ts";
import { FULL_WIDTH, measureText } from "../../text-layout.ts";

/** A visual line: the code points from `start` to `end` of a row, after `indent` spaces. */
export interface LineRange {
  start: number;
  end: number;
  indent: number;
}

const TAB_SIZE = 4;
const HANGING_INDENT = 4;

const measureEms = (text: string): number => measureText(text, { font: "code", size: 1 });
const isFullWidth = (character: string): boolean => FULL_WIDTH.test(character) && measureEms(character) === 1;

/** The width of a column of the monospaced font, in em. */
export const getColumnWidth = (): number => measureEms("0");

export function measureColumns(text: string): number {
  let columnCount = 0;
  for (const character of text) columnCount += isFullWidth(character) ? 2 : measureEms(character) / getColumnWidth();
  return columnCount;
}

/** `line` with its tabs expanded, and without the control characters that would break or reorder it. */
export function normalizeLine(line: string): string {
  let column = 0;
  return line.trimEnd().replace(/\t|[^\t]+/g, (piece) => {
    const text =
      piece === "\t"
        ? " ".repeat(TAB_SIZE - (Math.round(column) % TAB_SIZE))
        : piece.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, " ");
    column += measureColumns(text);
    return text;
  });
}

/** Returns a function that wraps `line` at a number of columns, at a token boundary if one is near. */
export function createLineWrapper(line: string): (columnCount: number) => LineRange[] {
  const characters = Array.from(line);
  const widths = characters.map(measureColumns);
  const ownIndent = line.length - line.trimStart().length;
  /** How good a break before the character at `index` is; 0 inside a token. */
  const rateBreak = (index: number): number => {
    const [before = "", after = ""] = [characters[index - 1], characters[index]];
    if (/[ 、。」）]/.test(after)) return 0;
    if (before === " ")
      return characters[index - 2] === "," || /^(?:\/\/|# )/.test(after + characters[index + 1]) ? 3 : 2;
    return /[([{,、。]/.test(before) || after === "." || isFullWidth(after) ? 1 : 0;
  };

  return (columnCount) => {
    const ranges: LineRange[] = [];
    for (let start = 0; start < characters.length || ranges.length === 0; start = ranges.at(-1)!.end) {
      const indent = start === 0 ? 0 : Math.min(ownIndent + HANGING_INDENT, Math.floor(columnCount / 2));
      let end = start;
      for (let used = indent; end < characters.length && (used += widths[end]!) <= columnCount + 1e-6;) end++;
      // Spaces at a break take no room.
      while (characters[end] === " ") end++;
      if (end < characters.length) {
        const limit = end;
        for (let index = limit - 1; index > (start + limit) / 2; index--)
          if (rateBreak(index) > rateBreak(end)) end = index;
      }
      ranges.push({ start, end: Math.max(end, start + 1), indent });
    }
    return ranges;
  };
}

/** The part of `runs` in `range`, with full-width characters in runs of their own. */
export function sliceRuns(runs: TextRun[], { start, end, indent }: LineRange): TextRun[] {
  const sliced: TextRun[] = indent > 0 ? [{ text: " ".repeat(indent) }] : [];
  const characters = runs.flatMap(({ text, color }) => Array.from(text, (character) => ({ character, color })));
  const visible = characters.slice(start, end);
  while (visible.at(-1)?.character === " ") visible.pop();
  for (const { character, color } of visible) {
    const fullWidth = isFullWidth(character) || undefined;
    const last = sliced.at(-1);
    if (last && last.color === color && last.fullWidth === fullWidth) last.text += character;
    else sliced.push({ text: character, color, fullWidth });
  }
  return sliced;
}
