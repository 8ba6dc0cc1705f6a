import { formatMarkdownTable } from "../../tables/markdown.ts";
import type { TableBudget } from "../format.ts";
import { decodeSymbolFont } from "../symbol-fonts.ts";
import { findAll, getChild, getValue, isTrue, parseFlag, type XmlElement } from "../xml.ts";
import { escapeInlineText, readInlineText, type RunFormat } from "./inline-text.ts";

const MAX_COLUMN_SPAN = 63;
const LIST_ITEM = /^(?:-|\d+\.) /;
/** A noncharacter that stands for a hollow square bullet until `joinBlocks` has seen the rest of its list. */
const SQUARE_BULLET = "\uFDD5";
const BULLET_STATES: [RegExp, string][] = [
  [/^[☑☒✅✓✔]/u, "[x] "],
  [/^[☐✗✘❌]/u, "[ ] "],
  [/^[□❏❑❒◻]/u, SQUARE_BULLET],
];
/** The hollow squares in the bullet galleries of Word and PowerPoint: Wingdings `p` and `q`. */
const GALLERY_SQUARE = /^[pq\uF070\uF071]$/;

const MAX_LIST_LEVEL = 8;

/** An item's number, or its bullet character and that character's font. */
export interface ListMarker {
  number?: number;
  bullet?: string;
  font?: string;
}

/** The text of a table cell, unescaped, and whether all of it is bold. */
export interface CellContent {
  text: string;
  isBold: boolean;
}

export function parseListLevel(value: string | undefined): number {
  return Math.min(Math.abs(Math.trunc(Number(value))) || 0, MAX_LIST_LEVEL);
}

/** Joins the paragraphs of one cell. */
export function joinParagraphs(paragraphs: CellContent[]): CellContent {
  const visible = paragraphs.filter(({ text }) => text.trim() !== "");
  return { text: visible.map(({ text }) => text).join("\n"), isBold: visible.every(({ isBold }) => isBold) };
}

/** A Word or PowerPoint table. A cell that spans rows is repeated in each, so that every row reads alone. */
export function formatTable(
  table: XmlElement,
  readCell: (cell: XmlElement) => CellContent,
  chargeBudget: TableBudget,
): string {
  const visibleRows = findAll(table, "tr").filter((row) => !getChild(row, "trPr", "del"));
  const rows: string[][] = [];
  const boldRows: boolean[] = [];
  let columnCount = 0;
  const parseSpan = (value = "0"): number => Math.min(Number(value), MAX_COLUMN_SPAN);
  for (const row of visibleRows) {
    const cells = Array.from({ length: parseSpan(getValue(row, "trPr", "gridBefore")) }, () => "");
    let isBold = true;
    for (const cell of findAll(row, "tc")) {
      const merge = getChild(cell, "tcPr", "vMerge");
      const continuesMerge =
        isTrue(cell.attributes.vMerge) ||
        (merge && merge.attributes.val !== "restart") ||
        getChild(cell, "tcPr", "cellMerge")?.attributes.vMerge === "cont";
      if (continuesMerge) cells.push(rows.at(-1)?.[cells.length] ?? "");
      else if (isTrue(cell.attributes.hMerge) || getChild(cell, "tcPr", "cellDel")) cells.push("");
      else {
        const content = readCell(cell);
        isBold &&= content.isBold;
        cells.push(escapeInlineText(content.text));
      }
      for (let count = parseSpan(getValue(cell, "tcPr", "gridSpan")); count > 1; count--) cells.push("");
    }
    const widenedCount = Math.max(columnCount, cells.length);
    chargeBudget(widenedCount + (widenedCount - columnCount) * rows.length, cells.join("").length);
    columnCount = widenedCount;
    rows.push(cells);
    boldRows.push(isBold);
  }
  // The `firstRow` switch of a table style is on by default, so it is no evidence of a header.
  const hasHeader = parseFlag(getChild(visibleRows[0], "trPr", "tblHeader")) || (boldRows[0] && boldRows[1] === false);
  return columnCount === 0 ? "" : formatMarkdownTable(rows, hasHeader ? "yes" : "unknown");
}

/** A list item with unescaped `text`. A bullet that is a box, a check mark or a cross becomes a checkbox. */
export function formatListItem(
  text: string,
  level: number,
  { number, bullet = "", font = "" }: ListMarker = {},
): string {
  const glyph = font === "Wingdings" && GALLERY_SQUARE.test(bullet) ? "□" : decodeSymbolFont(bullet, font);
  const checkbox = BULLET_STATES.find(([pattern]) => pattern.test(glyph))?.[1] ?? "";
  return `${"    ".repeat(level)}${number === undefined ? "-" : `${number}.`} ${checkbox}${escapeInlineText(text)}`;
}

/**
 * Joins Markdown blocks. An item is indented at most one level past the previous one, or it would be parsed as code.
 * A hollow square is a stock decorative bullet, so it is an unchecked box only in a list that has a checked item.
 */
export function joinBlocks(blocks: string[]): string {
  const groups: string[][] = [];
  let maxIndent = 0;
  for (const block of blocks.filter(Boolean)) {
    if (block.startsWith("[unreadable: ") && block === groups.at(-1)?.[0]) continue;
    const text = block.trimStart();
    const isItem = LIST_ITEM.test(text);
    if (!isItem || maxIndent === 0) groups.push([]);
    const indent = Math.min(block.length - text.length, maxIndent);
    groups.at(-1)?.push(" ".repeat(indent) + text);
    maxIndent = isItem ? indent + 4 : 0;
  }
  return groups
    .map((group) => group.join("\n\n"))
    .map((text) => text.replaceAll(SQUARE_BULLET, text.includes("- [x] ") ? "[ ] " : ""))
    .join("\n\n");
}

/** The DrawingML paragraphs in a table cell or a diagram node. */
export function readDrawingText(element: XmlElement): CellContent {
  return joinParagraphs(findAll(element, "p").map((paragraph) => readDrawingParagraph(paragraph)));
}

interface DrawingParagraph extends CellContent {
  /** A list item if the paragraph has a bullet or a number. */
  markdown: string;
  /** Of its first run, in hundredths of a point. */
  fontSize: number;
}

/**
 * Reads a DrawingML paragraph. `listStyles` hold the formatting that it inherits, nearest first: the shape's, the
 * layout's, the master's. `isBulleted` applies when none of them sets a bullet.
 */
export function readDrawingParagraph(
  paragraph: XmlElement,
  listStyles: (XmlElement | undefined)[] = [],
  isBulleted = false,
): DrawingParagraph {
  const ownProperties = getChild(paragraph, "pPr");
  const level = parseListLevel(ownProperties?.attributes.lvl);
  const inherited = listStyles.flatMap((style) => getChild(style, `lvl${level + 1}pPr`) ?? []);
  const runDefaults = inherited.flatMap((properties) => getChild(properties, "defRPr") ?? []);
  // A math run has its OMML properties first.
  const listRunProperties = (run: XmlElement | undefined): XmlElement[] => [
    ...(run?.children.filter(({ name }) => name === "rPr") ?? []),
    ...runDefaults,
  ];
  const getAttribute = (chain: XmlElement[], name: string): string | undefined =>
    chain.find(({ attributes }) => name in attributes)?.attributes[name];
  const findChild = (chain: XmlElement[], pattern: RegExp): XmlElement | undefined =>
    chain.flatMap(({ children }) => children).find(({ name }) => pattern.test(name));

  function getRunFormat(run: XmlElement): RunFormat {
    const chain = listRunProperties(run);
    const baseline = Number.parseFloat(getAttribute(chain, "baseline") ?? "0");
    return {
      isHidden: (getAttribute(chain, "strike") ?? "noStrike") !== "noStrike",
      isBold: isTrue(getAttribute(chain, "b")),
      position: baseline > 0 ? "superscript" : baseline < 0 ? "subscript" : undefined,
      font: findChild(chain, /^latin$/)?.attributes.typeface,
      symbolFont: findChild(chain, /^sym$/)?.attributes.typeface,
    };
  }

  const content = readInlineText(paragraph, { getRunFormat });
  const text = content.text.trim();
  const chain = ownProperties ? [ownProperties, ...inherited] : inherited;
  const bullet = findChild(chain, /^bu(?:None|AutoNum|Char|Blip)$/);
  const font = findChild(chain, /^buFont/)?.attributes.typeface;
  const number = bullet?.name === "buAutoNum" ? Number(bullet.attributes.startAt ?? 1) : undefined;
  const isItem = text !== "" && (bullet ? bullet.name !== "buNone" : isBulleted);
  const marker = { number, bullet: bullet?.attributes.char, font };
  const markdown = isItem ? formatListItem(text, level, marker) : escapeInlineText(text);
  const fontSize = Number(getAttribute(listRunProperties(getChild(paragraph, "r")), "sz") ?? 1800);
  return { text, markdown, isBold: content.isBold, fontSize };
}
