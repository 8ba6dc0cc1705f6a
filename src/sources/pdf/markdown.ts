import { formatMarkdownTable } from "../../tables/markdown.ts";
import { findMaxBy } from "../../text/counts.ts";
import { escapeMarkdown, UNSPACED_CHARACTER } from "../../text/markup.ts";
import { splitSentences } from "../../text/sentences.ts";
import { UNREADABLE_FORMULA } from "./fonts.ts";
import { type BodyStyle, CAPTION, type Paragraph, SECTION_NUMBER } from "./paragraphs.ts";

const MAX_BYLINE_BLOCKS = 5;
const MAX_BYLINE_LENGTH = 120;
const MONTH = String.raw`(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?`;
const DATE = new RegExp(
  String.raw`^(?:(?:\d\d? )?${MONTH} (?:\d\d?, )?\d{4}|\d{4}-\d\d-\d\d|(?:\d{4}|(?:明治|大正|昭和|平成|令和)(?:\d\d?|元))年\d\d?月(?:\d\d?日)?)$`,
);

const WORD = /\p{L}+(?:[-‐]\p{L}+)*/gu;
/** Parts of English compounds that seldom open or close a solid word. */
const COMPOUND_PREFIX =
  /^(?:self|well|half|cross|high|low|long|short|two|three|five|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|third|large|small|open|full|real|so)$/;
const COMPOUND_SUFFIX =
  /^(?:based|known|term|scale|free|related|specific|driven|level|owned|friendly|oriented|year|old|effective|and|of|to|the)$/;

const MAX_HEADING_LENGTH = 160;
const MAX_BODY_SIZE_HEADING_LENGTH = 90;

type TextParagraph = Paragraph & { text: string };

/** Lines under a title that are not headings, regardless of font size: authors, a subtitle, the date. */
function findByline(blocks: TextParagraph[], title: TextParagraph): { byline: TextParagraph[]; dated?: TextParagraph } {
  const [top] = title.lines;
  const followingBlocks = blocks.slice(blocks.indexOf(title) + 1).slice(0, MAX_BYLINE_BLOCKS);
  const byline: TextParagraph[] = [];
  for (const [index, block] of followingBlocks.entries()) {
    const [line] = block.lines;
    if (!top || line?.page !== top.page || block.kind !== "text" || block.text.length > MAX_BYLINE_LENGTH) break;
    if (DATE.test(block.text)) return { byline: followingBlocks.slice(0, index), dated: block };
    const offset = Math.abs(line.left + line.right - top.left - top.right);
    const isCentered = offset < (Math.abs(line.left - top.left) < 1 ? 2 : 2 * line.size);
    const headsProse =
      (followingBlocks[index + 1]?.text.length ?? 0) > MAX_BYLINE_LENGTH || SECTION_NUMBER.test(block.text);
    if (isCentered && !headsProse && byline.length === index) byline.push(block);
  }
  return { byline };
}

/**
 * Returns a function that joins a document's wrapped lines. A line-final hyphen is retained or removed according to the
 * word's spelling elsewhere in the document, or else according to whether both halves are words.
 */
export function createLineJoiner(allLines: string[]): (lines: string[]) => string {
  // The halves of a hyphenated word are not words.
  const listWords = (line: string, index: number): string[] =>
    (line.toLowerCase().replaceAll("‐", "-").match(WORD) ?? []).slice(
      isHyphenated(allLines[index - 1] ?? "") ? 1 : 0,
      isHyphenated(line) ? -1 : undefined,
    );
  const words = new Set(allLines.flatMap(listWords));

  function shouldKeepHyphen(line: string, next: string): boolean {
    const head = line.slice(-60).match(WORD)?.at(-1)?.toLowerCase() ?? "";
    const tail = /^\p{L}+/u.exec(next)?.[0].toLowerCase() ?? "";
    const hasSpelling = (word: string): boolean =>
      [word, `${word}s`, word.replace(/s$/, "")].some((each) => words.has(each));
    if (line.endsWith("\u00AD") || hasSpelling(head.slice(head.lastIndexOf("-") + 1) + tail)) return false;
    if (hasSpelling(`${head}-${tail}`) || head.length === 1 || tail === "") return true;
    if (/^\p{Lu}/u.test(next)) return !/\p{Lu}{2}.$/u.test(line.slice(-3)) || !/^\p{Lu}{2}/u.test(next);
    // A typesetter that has two kinds of hyphen uses this one for breaks of its own.
    if (line.endsWith("‐")) return false;
    const areWords = [head, tail].every((half) => half.length > 3 && words.has(half));
    return areWords || head.includes("-") || COMPOUND_PREFIX.test(head) || COMPOUND_SUFFIX.test(tail);
  }

  function formatLineEnd(line: string, next: string | undefined): string {
    if (next === undefined) return line;
    if (isHyphenated(line))
      return shouldKeepHyphen(line, next) ? line + (/^(?:and|or) /.test(next) ? " " : "") : line.slice(0, -1);
    const isSeamless = UNSPACED_CHARACTER.test(line.slice(-1) + next.charAt(0)) || /\S[-–—/]$/.test(line.slice(-2));
    return isSeamless ? line : `${line} `;
  }

  return (lines) =>
    lines
      .filter(Boolean)
      .map((line, index, all) => formatLineEnd(line, all[index + 1]))
      .join("");
}

function isHyphenated(line: string): boolean {
  return /\p{L}[-‐\u00AD]$/u.test(line.slice(-2));
}

/** Paragraphs as Markdown. The largest type at the top of the first page is the title; other large type is headings. */
export function formatParagraphs(
  paragraphs: Paragraph[],
  body: BodyStyle,
  joinLines: (lines: string[]) => string,
): { markdown: string; title?: string; date?: string } {
  const blocks = paragraphs.map((paragraph) => {
    const text = joinLines(paragraph.lines.map((line) => line.text));
    return { ...paragraph, text, rank: computeHeadingRank(paragraph, text, body) };
  });
  const firstBlocks = blocks.slice(0, 6).filter(({ lines }) => lines[0]?.page === blocks[0]?.lines[0]?.page);
  const largest = findMaxBy(firstBlocks, ({ rank }) => rank);
  const hasPeers = blocks.some((block) => block !== largest && block.rank >= (largest?.rank ?? 0));
  const title = largest && largest.rank > body.size && !hasPeers ? largest : undefined;
  const { byline = [], dated } = title ? findByline(blocks, title) : {};
  const content = blocks.filter((block) => block !== title && block !== dated);
  const headingRanks = content.filter((block) => !byline.includes(block)).map(({ rank }) => rank);
  const ranks = [...new Set(headingRanks)].toSorted((a, b) => b - a);

  const markdown = content.map((block) => {
    const { kind, lines, text, rank } = block;
    if (text.trim().length <= 1 && text !== UNREADABLE_FORMULA) return "";
    if (byline.includes(block)) return escapeMarkdown(lines.map((line) => line.text).join(" "));
    if (kind === "table") {
      const rows = lines
        .filter((line) => line.text !== "")
        .map(({ cells }) => cells.map((cell) => escapeMarkdown(cell.text)));
      return formatMarkdownTable(rows, lines[0]?.isBold && !lines[1]?.isBold ? "yes" : "unknown");
    }
    if (kind === "code") return `~~~~\n${lines.map((line) => line.text).join("\n")}\n~~~~`;
    // A section's number indicates its depth more reliably than its font.
    const depth = /^\d+(?:\.\d+)+/.exec(text)?.[0].split(".").length ?? ranks.indexOf(rank) + 1;
    if (rank > 0) return `${"#".repeat(Math.min(depth + 1, 6))} ${escapeMarkdown(text)}`;
    return escapeMarkdown(text).replace(/^• /, "- ");
  });
  const images = content.map(({ lines }) =>
    lines.flatMap(({ figures = [] }) =>
      figures.map(({ address, captionLines }) => {
        const [sentence = ""] = splitSentences(joinLines(captionLines));
        return `![${escapeMarkdown(sentence.replace(/[[\]\uFFFC\uFFFD]/g, ""))}](${address})`;
      }),
    ),
  );
  return {
    markdown: markdown.flatMap((block, index) => [...images[index]!, block]).join("\n\n"),
    title: title?.text,
    date: dated?.text,
  };
}

/** Above zero for a heading, and higher for a more important one. */
function computeHeadingRank({ kind, lines }: Paragraph, text: string, body: BodyStyle): number {
  const [first] = lines;
  if (!first || kind !== "text" || first.isFormula || text.length > MAX_HEADING_LENGTH || CAPTION.test(text)) return 0;
  if (first.figures?.length) return 0;
  if (!/\p{L}{2}/u.test(text) || /^•|[。,、;]$/.test(text)) return 0;
  const isCapitals = text === text.toUpperCase();
  if (first.largestSize > body.size * 1.1 && (first.size > body.size * 1.1 || isCapitals))
    return Math.round(first.largestSize * 2) / 2 + (isCapitals && /^[ -~]+$/.test(text) ? 0.25 : 0);
  if ((first.lineSpacing ?? Infinity) <= 1.5) return 0;
  if (first.size > body.size * 1.05 && first.font !== body.font && !text.endsWith(".")) return first.size;
  // At body size, a heading is identified only by a distinct font and the space above it.
  const isDistinct =
    first.largestSize >= body.size * 0.97 &&
    lines.every(({ fonts }) => !fonts.includes(body.font)) &&
    text.length <= MAX_BODY_SIZE_HEADING_LENGTH &&
    (/^[\p{Lu}\p{Lo}]/u.test(text) || SECTION_NUMBER.test(text)) &&
    !/[.:：]$|[=@]/.test(text);
  return isDistinct ? 1 : 0;
}
