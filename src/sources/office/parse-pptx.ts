import { formatUnreadableMarker } from "../../text/markers.ts";
import { createPictureCollector } from "../embedded-pictures.ts";
import type { ExtractedDocument, TableBudget } from "../format.ts";
import { findAll, getChild } from "../xml.ts";
import { formatTable, joinBlocks, joinParagraphs, readDrawingParagraph, readDrawingText } from "./blocks.ts";
import { formatGraphic, getUnreadableKind, type GraphicParts, loadGraphicParts } from "./graphics.ts";
import { escapeInlineText } from "./inline-text.ts";
import { findRelationPath, type OfficePackage } from "./package.ts";
import {
  createTemplateLoader,
  getPlaceholderType,
  type LayoutBox,
  listVisibleShapes,
  orderBoxes,
  type SlideShape,
} from "./slide-layout.ts";

const MAX_LABEL_LENGTH = 50;
const SENTENCE_OR_MARKER = /[.。]$|[☐☑☒[]/;

interface SlideBox extends LayoutBox {
  shape: SlideShape;
  /** Unescaped; empty for a table or a graphic. */
  text: string;
  /** Markdown. */
  blocks: string[];
}

/** A deck in the order it is shown: each slide's title as a heading, its content by position, then the notes. */
export async function parsePptx(office: OfficePackage, mainPath: string): Promise<ExtractedDocument> {
  const slidePaths = new Map((await office.readRelations(mainPath)).map(({ id, path }) => [id, path]));
  const presentation = await office.readXml(mainPath);
  const [slideSize] = findAll(presentation, "sldSz");
  const loadTemplate = createTemplateLoader(office);
  const embedded = createPictureCollector();
  const slides: string[][] = [];
  for (const { attributes } of findAll(findAll(presentation, "sldIdLst")[0], "sldId")) {
    const path = slidePaths.get(attributes["r:id"] ?? "") ?? "";
    const slide = getChild(await office.readXml(path), "sld");
    if (!slide || /^(?:0|false)$/.test(slide.attributes.show ?? "")) continue;
    const relations = await office.readRelations(path);
    const graphicParts = await loadGraphicParts(office, relations, embedded);
    const boxes = listVisibleShapes(slide, await loadTemplate(findRelationPath(relations, "slideLayout")), slideSize)
      .map((shape) => readShape(shape, graphicParts, office.chargeTableBudget))
      .filter(({ blocks }) => blocks.some(Boolean));
    const notes = findAll(await office.readXml(findRelationPath(relations, "notesSlide")), "sp")
      .filter((shape) => getPlaceholderType(shape) === "body")
      .flatMap((shape) => findAll(shape, "p").map((paragraph) => readDrawingParagraph(paragraph).markdown));
    slides.push(formatSlide(boxes, notes, slides.length === 0));
  }
  return { markdown: joinBlocks(slides.flat()), pictures: embedded.pictures };
}

function readShape(shape: SlideShape, graphicParts: GraphicParts, chargeBudget: TableBudget): SlideBox {
  const { element, bounds = { x: 0, y: 0, width: 0, height: 0 }, listStyles, placeholderType } = shape;
  const box = { ...bounds, shape, text: "", isLabel: false, prominence: 0 };
  if (element.name !== "sp") {
    const [table] = findAll(element, "tbl");
    if (table) return { ...box, blocks: [formatTable(table, readDrawingText, chargeBudget)] };
    const kind = getUnreadableKind(element);
    return { ...box, blocks: kind ? [formatUnreadableMarker(kind)] : formatGraphic(element, graphicParts) };
  }
  const paragraphs = findAll(element, "p")
    .filter((paragraph) => getChild(paragraph, "r") || getChild(paragraph, "fld")?.attributes.type !== "slidenum")
    .map((paragraph) => readDrawingParagraph(paragraph, listStyles, placeholderType === "body"))
    .filter(({ text }) => text !== "");
  const { text, isBold } = joinParagraphs(paragraphs);
  const blocks = paragraphs.map(({ markdown }) => markdown);
  const isLabel = blocks.length === 1 && text.length <= MAX_LABEL_LENGTH && !SENTENCE_OR_MARKER.test(blocks.join(""));
  return { ...box, text, blocks, isLabel, prominence: (paragraphs[0]?.fontSize ?? 0) + (isBold ? 1 : 0) };
}

function formatSlide(boxes: SlideBox[], notes: string[], isFirstSlide: boolean): string[] {
  const title = findTitle(boxes);
  const isCover = isFirstSlide && title?.shape.placeholderType === "ctrTitle";
  const titleHeading = title ? `${isCover ? "#" : "##"} ${escapeInlineText(title.text)}` : "";
  const content = boxes.filter((box) => box !== title);
  // Pictures lie under and between text, where they would close the gaps that separate columns.
  const isPositioned = ({ shape }: SlideBox): boolean =>
    shape.bounds !== undefined && shape.element.name !== "pic" && shape.element.name !== "contentPart";

  const blocks = [[titleHeading]];
  let isUnderSubheading = false;
  function addBlocks(groupBlocks: string[], subheading?: string): void {
    if (!groupBlocks.some(Boolean)) return;
    if (subheading) blocks.push([`### ${escapeInlineText(subheading)}`]);
    // Content that follows the columns belongs to the slide and not to the last column.
    else if (isUnderSubheading) blocks.push([titleHeading]);
    isUnderSubheading = subheading !== undefined;
    blocks.push(groupBlocks);
  }
  const listBlocks = (group: SlideBox[]): string[] => group.flatMap((box) => box.blocks);
  for (const { boxes: group, hasHeading } of orderBoxes(content.filter(isPositioned))) {
    const label = group[0]?.text ?? "";
    // A figure above its caption is content, which a heading would take out of the passages.
    const isSubheading = hasHeading && title && !isCover && /^(?:\d{1,2}[.)] )?\p{L}[^%\p{Sc}]*$/u.test(label);
    if (isSubheading) addBlocks(listBlocks(group.slice(1)), label);
    else addBlocks(listBlocks(group));
  }
  addBlocks(listBlocks(content.filter((box) => !isPositioned(box))));
  addBlocks(notes);
  return blocks.flat();
}

/** The title placeholder, or else a label above all other text and larger than it. */
function findTitle(boxes: SlideBox[]): SlideBox | undefined {
  const placeholder = boxes.find(({ shape }) => /^(?:title|ctrTitle)$/.test(shape.placeholderType));
  if (placeholder) return placeholder;
  const [first, ...rest] = boxes.filter(({ shape }) => shape.element.name !== "pic").toSorted((a, b) => a.y - b.y);
  const isTitle = first?.isLabel && /^\p{L}/u.test(first.text) && rest.length > 0;
  return isTitle && rest.every((box) => box.prominence < first.prominence && box.y > first.y) ? first : undefined;
}
