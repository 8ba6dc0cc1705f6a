import { decodeHTML } from "entities/decode";
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { HeaderSignal } from "../tables/header.ts";
import { formatMarkdownTable } from "../tables/markdown.ts";
import { groupAdjacent } from "../text/counts.ts";
import { formatUnreadableMarker } from "../text/markers.ts";
import { CODE, CODE_SPAN, countTableCells, flattenDeepNesting, IMAGE } from "../text/markup.ts";
import { toPlainText } from "../text/plain-text.ts";
import { cleanInline } from "./clean-inline.ts";
import { normalizeText } from "./decode-text.ts";
import { createTableBudget, type TableBudget } from "./format.ts";
import type { Passage } from "./source.ts";

const MAX_SPAN = 50;

/** Code comes first, because a comment inside it is content. */
const CODE_OR_COMMENT = new RegExp(String.raw`${CODE.source}|(?:^[ \t]{0,20})?<!--[^]*?(?:-->|(?![^]))`, "gm");
/** A picture between the words of one sentence stands for a word, a symbol or a formula, unless a noun names it. */
const INLINE_IMAGE = new RegExp(
  String.raw`(?<=[\p{L}\p{N}] ?)${IMAGE.source}(?! (?:icon|button|menu|tab|logo)s?\b)(?= ?[\p{Ll}\p{sc=Hiragana},.、。])`,
  "gu",
);
const CHECKBOX = /^\[[ x]\] /;
/** Anything longer is a paragraph that was underlined or marked by mistake, and every passage under it would carry it. */
const MAX_HEADING_LENGTH = 500;
const MAX_GAP_LENGTH = 1000;
const FOOTNOTE = /^\[\^[^\]\s]{1,40}\]:.*(?:\n {2,}\S.*)*/gm;

/** The cells of an HTML table, row by row. A cell that spans rows is repeated in each, so that every row reads alone. */
function parseHtmlTable(html: string, chargeBudget: TableBudget): string[][] {
  const rows = html.split(/<tr\b[^<>]*>/i).slice(1);
  const grid = rows.map((): string[] => []);
  let maxWidth = 0;
  for (const [rowIndex, row] of rows.entries()) {
    let column = 0;
    for (const cell of row.split(/<t[dh]\b/i).slice(1)) {
      const tag = cell.slice(0, cell.indexOf(">") + 1);
      const getSpan = (name: string): number =>
        Math.min(Number(new RegExp(`${name}=["']?([1-9]\\d*)`).exec(tag)?.[1] ?? 1), MAX_SPAN);
      const text = cell
        .slice(tag.length)
        .replace(/<\/li>\s*<li\b[^<>]*>/g, ", ")
        .replace(/<\/(?:p|div)>/g, " ");
      const width = getSpan("colspan");
      while (grid[rowIndex]?.[column] !== undefined) column++;
      const spanned = grid.slice(rowIndex, rowIndex + getSpan("rowspan"));
      chargeBudget(Math.max(0, column + width - maxWidth) * rows.length, text.length * spanned.length);
      maxWidth = Math.max(maxWidth, column + width);
      for (const cells of spanned) {
        for (let offset = 0; offset < width; offset++) cells[column + offset] = offset === 0 ? text : "";
      }
    }
  }
  return grid.map((cells) => Array.from(cells, (cell) => cell ?? ""));
}

/** A block of HTML inside Markdown, with its headings, items and paragraphs as Markdown. Inline tags remain. */
function convertHtmlBlock(html: string): string {
  return html
    .replace(/<(script|style|iframe|svg)\b[^]*?(?:<\/\1>|$)/gi, "")
    .replace(
      /<img\b([^<>]{0,2000}>\s{0,100}<figcaption[^<>]*>([^]{0,1000}?)<\/figcaption>)/g,
      (_, rest: string, caption: string) =>
        `<img alt="${caption.replace(/<[^<>]*>|"/g, "").replace(/\s+/g, " ")}"${rest}`,
    )
    .replace(/^[ \t]+/gm, "")
    .replace(/<h([1-6])\b[^<>]*>\s*/g, (_, level: string) => `\n\n${"#".repeat(Number(level))} `)
    .replace(/<li\b[^<>]*>\s*/g, "\n- ")
    .replace(/<\/?(?:p|div|h[1-6]|ul|ol|summary|figcaption|blockquote)\b[^<>]*>/g, "\n\n");
}

/** A heading's text, or a block as clean Markdown. */
export type Block = { kind: "heading"; level: number; text: string } | { kind: Passage["kind"]; text: string };

/** The blocks of any Markdown, each paragraph and list item on one line. */
export function parseBlocks(markdown: string, name: string): Block[] {
  const chargeBudget = createTableBudget(name);
  const lexer = new Lexer();
  // Only blocks are lexed: inline lexing is most of the cost, and CommonMark misreads emphasis in Japanese.
  function lexBlocks(text: string): Token[] {
    chargeBudget(countTableCells(text));
    return lexer.blockTokens(flattenDeepNesting(collapseLongGaps(text)), []);
  }
  const cleanInlineText = (text: string): string =>
    cleanInline(text, (label) => Object.hasOwn(lexer.tokens.links, label.toLowerCase()));
  const cleanCells = (row: Tokens.TableCell[]): string[] => row.map((cell) => cleanInlineText(cell.text));

  function convertTokens(tokens: Token[], insideHtml = false): Block[] {
    return tokens.filter(isBuiltIn).flatMap((token): Block[] => {
      switch (token.type) {
        case "heading":
          return buildHeading(token.depth, cleanInlineText(token.text.replace(/\{#[\w-]+\}$/, "")));
        case "paragraph":
        case "text":
          return buildParagraph(cleanInlineText(token.text));
        case "code":
          return buildCodeBlock(token.text, token.lang);
        case "table":
          return buildTableBlock([token.header, ...token.rows].map(cleanCells), "yes");
        case "list":
          return convertList(token);
        case "blockquote":
          return buildQuote(convertTokens(token.tokens));
        case "html":
          return insideHtml ? buildParagraph(cleanInlineText(token.text)) : convertHtml(token.text);
        default:
          return [];
      }
    });
  }

  function convertHtml(html: string): Block[] {
    if (/^\s*<pre\b/.test(html)) return buildCodeBlock(normalizeText(decodeHTML(html.replace(/<[^<>]*>/g, ""))));
    if (!/<tr\b/i.test(html)) return convertTokens(lexBlocks(convertHtmlBlock(html)), true);
    const caption = /<caption[^<>]*>([^]{0,1000}?)<\/caption>/.exec(html)?.[1] ?? "";
    const rows = parseHtmlTable(html, chargeBudget).map((row) => row.map(cleanInlineText));
    const hasHeaderCells = !/<td\b/i.test(html.split(/<tr\b/i, 2)[1] ?? "") || /<thead\b/i.test(html);
    return [...buildParagraph(cleanInlineText(caption)), ...buildTableBlock(rows, hasHeaderCells ? "yes" : "unknown")];
  }

  /** Code, tables and pictures inside an item interrupt the list, and are blocks of their own. */
  function convertList(list: Tokens.List): Block[] {
    const blocks: Block[] = [];
    for (const [index, item] of list.items.entries()) {
      // Non-consecutive numbers are preserved; Markdown would renumber them.
      const marker = list.ordered ? `${Math.max(Number(list.start) + index, Number.parseInt(item.raw, 10))}. ` : "- ";
      const checkbox = item.task ? `[${item.checked ? "x" : " "}] ` : "";
      let isOpen = false;
      for (const block of convertTokens(item.tokens)) {
        const last = blocks.at(-1);
        const isText = block.kind === "prose" || block.kind === "heading";
        const text = isText
          ? marker + (CHECKBOX.test(block.text) ? "" : checkbox) + block.text
          : block.text.replace(/^/gm, " ".repeat(marker.length));
        if (!isText && block.kind !== "list") blocks.push(block);
        else if (last?.kind !== "list") blocks.push(isText ? { kind: "list", text } : block);
        else last.text += isText && isOpen ? ` ${block.text}` : `\n${text}`;
        isOpen = isText;
      }
    }
    return blocks;
  }

  return groupCheckboxes(convertTokens(lexBlocks(removeCommentsAndFootnotes(markdown))));
}

/** Paragraphs that open with a checkbox are the items of a checklist. */
function groupCheckboxes(blocks: Block[]): Block[] {
  const isItem = ({ kind, text }: Block): boolean => kind === "prose" && CHECKBOX.test(text);
  const formatItems = ({ text }: Block): string => `- ${text.replace(/ (?=\[[ x]\] )/g, "\n- ")}`;
  return groupAdjacent(blocks, (block, previous) => isItem(block) && isItem(previous)).map((group) =>
    isItem(group[0]) ? { kind: "list", text: group.map(formatItems).join("\n") } : group[0],
  );
}

function isBuiltIn(token: Token): token is MarkedToken {
  return token.type !== "checkbox";
}

/** Without comments and footnotes. A line that held only comments leaves no gap. */
function removeCommentsAndFootnotes(markdown: string): string {
  return markdown
    .replace(CODE_OR_COMMENT, (match) => (/^[ \t]*<!--/.test(match) && match.endsWith("-->") ? "\uFDD0" : match))
    .replace(/^\uFDD0+[ \t]*\n|\uFDD0/gm, "")
    .replace(FOOTNOTE, "");
}

/** The lexer takes a run of blank lines in one match, and millions of them would overflow the stack. */
function collapseLongGaps(markdown: string): string {
  return markdown.replace(/\n[ \t\n]+/g, (gap) => {
    const end = gap.lastIndexOf("\n");
    return end > MAX_GAP_LENGTH ? `\n${gap.slice(end)}` : gap;
  });
}

function buildHeading(level: number, markdown: string): Block[] {
  const text = markdown.replace(IMAGE, "").trim();
  if (text.length > MAX_HEADING_LENGTH) return buildParagraph(text);
  return text === "" ? [] : [{ kind: "heading", level, text }];
}

function buildParagraph(markdown: string): Block[] {
  const isInCode = markdown.includes("![") && !markdown.replace(CODE_SPAN, "").includes("![");
  const images = isInCode ? [] : (markdown.match(IMAGE) ?? []);
  const text = images.length > 0 ? removeImages(markdown) : markdown;
  const prose: Block[] = /[\p{L}\p{N}]/u.test(text) ? [{ kind: "prose", text }] : [];
  return [...images.map((image): Block => ({ kind: "image", text: image })), ...prose];
}

/** The alternative text of a formula's picture is its TeX. */
function removeImages(markdown: string): string {
  return markdown
    .replace(INLINE_IMAGE, (_, alt: string) =>
      /\\[a-z]{2}|\^|^\$/.test(alt) ? `$${alt.replace(/^\$+|\$+$/g, "").trim()}$` : formatUnreadableMarker("picture"),
    )
    .replace(IMAGE, "")
    .replace(/ +/g, " ")
    .trim();
}

function buildCodeBlock(code: string, info = ""): Block[] {
  if (code.trim() === "") return [];
  const fence = "`".repeat((code.match(/`{3,}/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), 3));
  const language = /^[\w+#-]*/.exec(info)?.[0];
  return [{ kind: "code", text: `${fence}${language}\n${code.replace(/^\n+/, "").trimEnd()}\n${fence}` }];
}

function buildTableBlock(cells: string[][], headerSignal: HeaderSignal): Block[] {
  const rows = cells.map((row) => row.map((cell) => cell.replace(IMAGE, "").trim()));
  const [header = [], ...body] = rows.filter((row, index) => index === 0 || row.some((cell) => cell !== ""));
  if (body.length === 0) return buildParagraph(header.join(" ").trim());
  return [{ kind: "table", text: formatMarkdownTable([header, ...body], headerSignal) }];
}

/** A blockquote that contains a heading, or starts as a note or warning, is the author's own aside and is unwrapped. */
function buildQuote(blocks: Block[]): Block[] {
  const [first, ...rest] = blocks;
  const alert = /^\\?\[![\w-]+\\?\][+-]? ?/;
  if (first && alert.test(first.text)) return [...buildParagraph(first.text.replace(alert, "")), ...rest];
  const isNote = /^(?:Note|Tip|Warning|注釈?|注意)[:：]/.test(toPlainText(first?.text ?? ""));
  if (isNote || blocks.some((block) => block.kind === "heading")) return blocks;
  return blocks.map((block) => (block.kind === "prose" ? { kind: "quote", text: `> ${block.text}` } : block));
}
