import { formatUnreadableMarker } from "../../text/markers.ts";
import { createPictureCollector } from "../embedded-pictures.ts";
import type { ExtractedDocument } from "../format.ts";
import { findAll, getChild, isTrue, type XmlElement } from "../xml.ts";
import { type CellContent, formatListItem, formatTable, joinBlocks, joinParagraphs } from "./blocks.ts";
import { formatGraphic, getUnreadableKind, loadGraphicParts } from "./graphics.ts";
import { escapeInlineText, isSkipped, isUnfilledControl, readInlineText } from "./inline-text.ts";
import { findRelationPath, type OfficePackage } from "./package.ts";
import { resolveFields } from "./word-fields.ts";
import { createListCounter, createWordStyles } from "./word-styles.ts";

const MAX_BOLD_HEADING_LENGTH = 80;
const BLOCK_CONTAINERS = /^(?:document|body|sdt|sdtContent|customXml|ins|moveTo|tr|tc|txbxContent)$/;

/** A paragraph or a table, with the drawings and objects that are anchored in it. */
interface WordBlock extends CellContent {
  element: XmlElement;
  graphics: XmlElement[];
}

/** A Word document as it reads with its tracked changes accepted, without headers, comments or footnotes. */
export async function parseDocx(office: OfficePackage, mainPath: string): Promise<ExtractedDocument> {
  const relations = await office.readRelations(mainPath);
  const document = await office.readXml(mainPath);
  resolveFields(document);
  let isPageBlank = !hasBackdrop(document);
  for (const { type, path } of relations)
    if (type === "header") isPageBlank &&= !hasBackdrop(await office.readXml(path));
  const styles = createWordStyles(await office.readXml(findRelationPath(relations, "styles")), document, isPageBlank);
  const countListItem = createListCounter(await office.readXml(findRelationPath(relations, "numbering")));
  const embedded = createPictureCollector();
  const graphicParts = await loadGraphicParts(office, relations, embedded);

  function readParagraph(element: XmlElement, graphics: XmlElement[]): CellContent {
    return readInlineText(element, {
      getRunFormat: (run) => styles.getRunFormat(run, element),
      addGraphic: (graphic) => {
        if (isTrue(findAll(graphic, "docPr")[0]?.attributes.hidden)) return undefined;
        const kind = getUnreadableKind(graphic);
        const vmlShape = getChild(graphic, "shape");
        const isFloating =
          kind === "ink" || getChild(graphic, "anchor") || vmlShape?.attributes.style?.includes("position:absolute");
        if (kind && !isFloating) return kind;
        graphics.push(graphic);
        const picture = getChild(graphic, "inline", "graphic", "graphicData", "pic") ?? getChild(vmlShape, "imagedata");
        return picture && !isFloating ? "picture" : undefined;
      },
    });
  }

  function readBlocks(container: XmlElement): WordBlock[] {
    return listBlockElements(container).flatMap((element): WordBlock[] => {
      const graphics: XmlElement[] = [];
      const readCell = (cell: XmlElement): CellContent =>
        joinParagraphs(listBlockElements(cell, true).map((paragraph) => readParagraph(paragraph, graphics)));
      const { text, isBold } =
        element.name === "tbl"
          ? { text: formatTable(element, readCell, office.chargeTableBudget), isBold: false }
          : readParagraph(element, graphics);
      const textBoxes = graphics.flatMap((graphic) => findAll(graphic, "txbxContent"));
      return [{ element, text: text.trim(), isBold, graphics }, ...textBoxes.flatMap(readBlocks)];
    });
  }

  function getHeadingLevel({ element }: WordBlock): number {
    const namedLevel = /^heading (\d)$/.exec(styles.getStyleName(element))?.[1];
    const level = Number(namedLevel ?? Number(styles.getParagraphProperty(element, "outlineLvl") ?? 9) + 1);
    return level > 0 && level < 10 ? level : 0;
  }

  const blocks = readBlocks(document);
  const title = blocks.find(({ element, text }) => text !== "" && styles.getStyleName(element) === "title");
  const hasHeadings = blocks.some((block) => block.text !== "" && getHeadingLevel(block) > 0);

  function formatBlock(block: WordBlock): string {
    const { element, text } = block;
    if (element.name === "tbl") return text;
    const styleName = styles.getStyleName(element);
    if (text === "" || block === title || styleName.startsWith("toc ")) return "";
    const headingLevel = getHeadingLevel(block);
    if (headingLevel > 0) return `${"#".repeat(Math.min(headingLevel + (title ? 1 : 0), 6))} ${escapeInlineText(text)}`;
    if (styleName.endsWith("quote")) return `> ${escapeInlineText(text)}`;
    const listId = styles.getParagraphProperty(element, "numPr", "numId") ?? "0";
    if (listId !== "0") {
      const item = countListItem(listId, styles.getParagraphProperty(element, "numPr", "ilvl"));
      return formatListItem(text, item.level || Number(/^list \w+ ([2-5])$/.exec(styleName)?.[1] ?? 1) - 1, item);
    }
    // Without styles, authors mark a heading by making a short line bold.
    const isHeading =
      !hasHeadings && block.isBold && text.length <= MAX_BOLD_HEADING_LENGTH && !/[.。!:：]$|[☐☑☒]/.test(text);
    return (isHeading ? "## " : "") + escapeInlineText(text).replace(/^[・•●] ?/, "- ");
  }

  const markdown = blocks.flatMap((block, index) => {
    const next = blocks[index + 1];
    const caption = styles.getStyleName(next?.element) === "caption" ? next?.text : undefined;
    const graphics = block.graphics.flatMap((graphic) => {
      const kind = getUnreadableKind(graphic);
      return kind ? formatUnreadableMarker(kind) : formatGraphic(graphic, graphicParts, caption);
    });
    return [formatBlock(block), ...graphics];
  });
  return { markdown: joinBlocks(markdown), title: title?.text, pictures: embedded.pictures };
}

/**
 * The visible paragraphs and tables in `container`. Any other content, such as a bare equation or an unknown element,
 * counts as a paragraph. With `flattenTables`, and for a table that is a one-cell frame, a table gives its paragraphs.
 */
function listBlockElements(container: XmlElement, flattenTables = false): XmlElement[] {
  const blocks: XmlElement[] = [];
  let pendingContent: XmlElement[] = [];

  function addParagraph(paragraph: XmlElement): void {
    const properties = getChild(paragraph, "pPr");
    // The text continues in the next paragraph when the paragraph mark was deleted, or after a drop cap.
    const continuesInNext =
      getChild(properties, "rPr", "del") ??
      getChild(properties, "rPr", "moveFrom") ??
      /^(?:drop|margin)$/.test(getChild(properties, "framePr")?.attributes.dropCap ?? "");
    if (continuesInNext) pendingContent.push(paragraph);
    else if (pendingContent.length > 0) flushPendingContent(paragraph);
    else if (paragraph.children.length > 0) blocks.push(paragraph);
  }

  function flushPendingContent(last = pendingContent.pop()): void {
    const properties = getChild(last, "pPr");
    if (last) blocks.push({ ...last, children: [...(properties ? [properties] : []), ...pendingContent, last] });
    pendingContent = [];
  }

  function visitElement(element: XmlElement): void {
    const { name, children } = element;
    const isTableMarkup = name === "tblGrid" || name === "tblPrEx" || name === "background";
    if (name === "p") return addParagraph(element);
    if (isSkipped(element) || isTableMarkup || isUnfilledControl(element) || getChild(element, "trPr", "del")) return;
    if (name === "tbl") flushPendingContent();
    if (name === "tbl" && !flattenTables && findAll(element, "tc").length !== 1) blocks.push(element);
    else if (BLOCK_CONTAINERS.test(name) || findAll(element, "p", "tbl").length > 0) children.forEach(visitElement);
    else blocks.push(element);
  }

  container.children.forEach(visitElement);
  flushPendingContent();
  return blocks;
}

/** Whether `part` has a page color, or a drawing behind its text. */
function hasBackdrop(part: XmlElement): boolean {
  return findAll(part, "background", "anchor", "rect", "shape").some(
    ({ attributes: { color = "FFFFFF", behindDoc, style = "" } }) =>
      color.toUpperCase() !== "FFFFFF" || isTrue(behindDoc) || style.includes("z-index:-"),
  );
}
