import { computeBounds, getWidth } from "./geometry.ts";
import type { Line } from "./line.ts";
import { findDominant } from "./run.ts";

export interface Paragraph {
  kind: "text" | "table" | "code";
  lines: PositionedLine[];
}

/** The size and font of most of the text. */
export type BodyStyle = Pick<Line, "size" | "font">;

interface Column {
  page: number;
  lines: Line[];
}

/** A line with measurements relative to its column. Distances are in ems. */
interface PositionedLine extends Line {
  page: number;
  /** From the line above; null at the top of a column. */
  lineSpacing: number | null;
  indent: number;
  /** Left unused at its end. */
  trailingEms: number;
}

export const CAPTION = /^(?:Fig(?:ure|\.)|Table|[図表]) ?\d+[.:： ]/i;
export const SECTION_NUMBER = /^\d{1,2}(?:\.\d{1,2}){0,3}\.? /;
const NUMBERED = /^(?:\d{1,3}[.)]|\((?:\d{1,2}|[a-z]|[ivx]{1,4})\)|\[\d{1,3}\]) /;
const SENTENCE_END = /[.!?:。！？．：][」』）)"'”’]{0,2}$/;

/** Lines gathered into paragraphs, across columns and pages, and around the captions and tables that interrupt them. */
export function groupParagraphs(columns: Column[], body: BodyStyle): Paragraph[] {
  const lines = columns.flatMap(positionLines);
  const wrapped = lines.filter(
    (line, index) =>
      line.size === body.size &&
      lines[index - 1]?.size === body.size &&
      line.lineSpacing &&
      !SENTENCE_END.test(lines[index - 1]?.text ?? ""),
  );
  const leading = findDominant(wrapped, ({ lineSpacing }) => Math.round((lineSpacing ?? 0) * 10) / 10) ?? 1.3;
  const isMonospaceDocument = findDominant(lines, (line) => line.isMonospace);
  const inTable = findTableLines(lines);

  function isContinuation({ lines: above }: Paragraph, line: PositionedLine): boolean {
    const last = above.at(-1) ?? line;
    const isEnded = SENTENCE_END.test(last.text);
    const isLarge = line.size > body.size * 1.15;
    if (line.figures?.length) return false;
    // A displayed formula is part of the sentence around it, which must not be stated without it.
    if (line.isFormula) return !/[.。．]$/.test(last.text) && last.size < body.size * 1.1;
    if (last.isFormula) return /^[\p{Ll}ぁ-ん]/u.test(line.text);
    if (Math.abs(line.size - last.size) > 0.06 * line.size || line.text.startsWith("• ")) return false;
    // An introduction or a quotation can have more leading than the body.
    const isRunOn = !isEnded && last.trailingEms < 6 && /^\p{Ll}{2}/u.test(line.text) && line.font === last.font;
    if (line.lineSpacing !== null && line.lineSpacing > leading * (isRunOn ? 1.6 : 1.25)) return false;
    if (isLarge) return line.lineSpacing !== null && !SECTION_NUMBER.test(line.text);
    // Had the line been wrapped, the next word would have fitted on it.
    const nextWord = ((/^[!-~]*/.exec(line.text)?.[0].length ?? 0) + 3) * 0.6;
    const isShort = last.trailingEms > nextWord;
    if (NUMBERED.test(line.text) && (isEnded || isShort || NUMBERED.test(above[0]?.text ?? ""))) return false;
    const isHalfFull = last.trailingEms * last.size < getWidth(last);
    if (!isEnded && isHalfFull && /^\p{Ll}/u.test(line.text) && last.fonts.some((font) => line.fonts.includes(font)))
      return true;
    if (CAPTION.test(line.text) && line.lineSpacing === null) return false;
    if (isShort) return false;
    const hasHangingIndent = above.length === 1 && (NUMBERED.test(last.text) || last.text.startsWith("• "));
    const previousIndent = above.length === 1 && line.lineSpacing === null ? 0 : last.indent;
    return !isEnded || hasHangingIndent || line.indent - previousIndent < 0.6;
  }

  const paragraphs: Paragraph[] = [];
  let currentParagraph: Paragraph | undefined;
  for (const line of lines) {
    const kind = inTable.has(line) ? "table" : line.isMonospace && !isMonospaceDocument ? "code" : "text";
    const canExtend = (paragraph: Paragraph): boolean =>
      paragraph.kind === kind &&
      (kind === "text" ? isContinuation(paragraph, line) : kind === "code" || areAligned(paragraph.lines.at(-1), line));
    if (!currentParagraph || !canExtend(currentParagraph)) {
      const before = paragraphs.slice(-4).findLast((paragraph) => !isFloat(paragraph, body.size));
      const isResumed =
        kind === "text" &&
        before !== currentParagraph &&
        before?.kind === "text" &&
        !SENTENCE_END.test(before.lines.at(-1)?.text ?? "") &&
        line.size === body.size &&
        isContinuation(before, { ...line, lineSpacing: null });
      currentParagraph = isResumed ? before : { kind, lines: [] };
      if (!isResumed) paragraphs.push(currentParagraph);
    }
    currentParagraph.lines.push(line);
  }
  return paragraphs;
}

function isFloat({ kind, lines: [first] }: Paragraph, bodySize: number): boolean {
  return (
    kind === "table" ||
    (first !== undefined &&
      (CAPTION.test(first.text) || Boolean(first.figures?.length) || first.size < bodySize * 0.93))
  );
}

function positionLines({ page, lines }: Column): PositionedLine[] {
  const column = computeBounds(lines);
  return lines.map((line, index) => {
    // A quotation or an abstract has a right margin of its own, which shows in lines that end together.
    const isFlush =
      getWidth(line) > 15 * line.size &&
      !SENTENCE_END.test(line.text) &&
      [lines[index - 1], lines[index + 1]].some((other) => other && Math.abs(other.right - line.right) < 1);
    const above = lines[index - 1];
    const indent = (line.left - column.left) / line.size;
    const trailingEms = isFlush ? 0 : (column.right - line.right) / line.size;
    return { ...line, page, lineSpacing: above ? (line.y - above.y) / line.size : null, indent, trailingEms };
  });
}

/** The lines that form three or more rows with vertically aligned cells. */
function findTableLines(lines: Line[]): Set<Line> {
  return new Set(
    lines.flatMap((line, index) =>
      areAligned(lines[index - 1], line) && areAligned(line, lines[index + 1]) ? lines.slice(index - 1, index + 2) : [],
    ),
  );
}

function areAligned(above: Line | undefined, below: Line | undefined): boolean {
  if (!above || !below || above.cells.length < 2 || above.cells.length !== below.cells.length) return false;
  if (above.cells.length === 2 && (NUMBERED.test(above.text) || above.text.startsWith("• "))) return false;
  return above.cells.every(
    ({ left, right }, index) =>
      right < (below.cells[index + 1]?.left ?? Infinity) && left > (below.cells[index - 1]?.right ?? -Infinity),
  );
}
