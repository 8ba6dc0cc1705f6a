import { extname } from "node:path";
import { formatMarkdownTable } from "../../tables/markdown.ts";
import { groupByKey } from "../../text/counts.ts";
import { formatUnreadableMarker } from "../../text/markers.ts";
import { escapeMarkdown } from "../../text/markup.ts";
import type { PictureCollector } from "../embedded-pictures.ts";
import type { TableBudget } from "../format.ts";
import { findAll, getChild, type XmlElement } from "../xml.ts";
import { formatListItem, readDrawingParagraph, readDrawingText } from "./blocks.ts";
import { escapeInlineText } from "./inline-text.ts";
import type { OfficePackage, Relation } from "./package.ts";
import { formatOfficeNumber } from "./parse-xlsx.ts";

const MAX_DIAGRAM_DEPTH = 8;
/** Graphics that have no readable content, by element name. */
const UNREADABLE_KINDS = new Map([
  ...["contentPart", "ink"].map((name) => [name, "ink"] as const),
  ...["OLEObject", "oleObj", "objectEmbed", "objectLink"].map((name) => [name, "embedded object"] as const),
  ...["videoFile", "movie"].map((name) => [name, "video"] as const),
  ["control", "form control"],
]);

/** The pictures, charts and diagrams that one part refers to, by relation id. */
export interface GraphicParts {
  pictureAddresses: Map<string, string>;
  /** Markdown blocks. Each is removed when it is used, so a repeated reference cannot multiply the text. */
  blocks: Map<string, string[]>;
}

export async function loadGraphicParts(
  office: OfficePackage,
  relations: Relation[],
  { add }: PictureCollector,
): Promise<GraphicParts> {
  const parts: GraphicParts = { pictureAddresses: new Map(), blocks: new Map() };
  for (const { id, type, path } of relations) {
    if (type === "chart") parts.blocks.set(id, formatChart(await office.readXml(path), office.chargeTableBudget));
    if (type === "diagramData") parts.blocks.set(id, formatDiagram(await office.readXml(path)));
    const bytes = type === "image" && (await office.readPicture(path));
    const address = bytes && add(extname(path).slice(1), bytes);
    if (address) parts.pictureAddresses.set(id, address);
  }
  return parts;
}

/** The marker kind of an embedded object, legacy equation, control, video or ink; undefined for any other `graphic`. */
export function getUnreadableKind(graphic: XmlElement): string | undefined {
  const [object = graphic] = findGraphicElements(graphic, ...UNREADABLE_KINDS.keys());
  const programId = object.attributes.ProgID ?? object.attributes.progId ?? "";
  return /^(?:Equation|MathType)/i.test(programId) ? "equation" : UNREADABLE_KINDS.get(object.name);
}

/** Like `findAll`, without the content of text boxes, whose paragraphs are read on their own. */
function findGraphicElements(graphic: XmlElement, ...names: string[]): XmlElement[] {
  return findAll(graphic, "txbxContent", ...names).filter(({ name }) => name !== "txbxContent");
}

/** The pictures, charts, SmartArt and WordArt in `graphic`. A picture's label is `caption` or its alternative text. */
export function formatGraphic(graphic: XmlElement, parts: GraphicParts, caption?: string): string[] {
  const { descr, alt } = findAll(graphic, "docPr", "cNvPr", "shape")[0]?.attributes ?? {};
  const description = (descr ?? alt ?? "").replace(/^.*\.\w{3,4}$/, "");
  const label = (caption ?? description).replace(/[\s[\]\\]+/g, " ").trim();
  const elements = findGraphicElements(graphic, "blip", "imagedata", "chart", "relIds", "textpath");
  const blocks = elements.flatMap(({ name, attributes }) => {
    if (name === "textpath") return escapeMarkdown(attributes.string ?? "");
    const id = attributes["r:embed"] ?? attributes["r:id"] ?? attributes["r:dm"] ?? "";
    const address = parts.pictureAddresses.get(id);
    if (name === "blip" || name === "imagedata")
      return address ? `![${label}](${address})` : formatUnreadableMarker("picture");
    const content = parts.blocks.get(id);
    parts.blocks.delete(id);
    return content ?? formatUnreadableMarker(name === "chart" ? "chart" : "diagram");
  });
  const [data] = findGraphicElements(graphic, "graphicData");
  const isKnownType = !data || data.children.some(({ name }) => /^(?:pic|wsp|wgp|wpc|relIds)$/.test(name));
  return blocks.length > 0 || isKnownType ? blocks : [formatUnreadableMarker("drawing")];
}

/** The title of a chart and its data: a row for each category and a column for each series. */
function formatChart(part: XmlElement, chargeBudget: TableBudget): string[] {
  const [chart] = findAll(part, "chart");
  // Series that the author filtered out are stored in an extension list.
  const series = findAll(part, "ser", "extLst").filter(({ name }) => name === "ser");
  const rows = new Map<string, string[]>();
  for (const [seriesIndex, each] of series.entries()) {
    const labels = readPoints(
      getChild(each, "cat") ?? getChild(each, "xVal") ?? getChild(series[0], "cat"),
      chargeBudget,
    );
    const isScatter = getChild(each, "xVal") !== undefined;
    for (const [index, value] of readPoints(getChild(each, "val") ?? getChild(each, "yVal"), chargeBudget)) {
      const label = labels.get(index) ?? String(index + 1);
      // The series of a scatter chart have x values of their own.
      const key = isScatter ? `${index} ${label}` : String(index);
      if (!rows.has(key)) chargeBudget(series.length + 1);
      const row = rows.get(key) ?? [label];
      row[seriesIndex + 1] = value;
      rows.set(key, row);
    }
  }
  if (rows.size === 0) return [formatUnreadableMarker("chart")];
  const readText = (element: XmlElement | undefined): string =>
    findAll(element, "p", "v")
      .map((child) => (child.name === "v" ? child.text : readDrawingParagraph(child).text))
      .join(" ");
  const header = ["", ...series.map((each) => escapeInlineText(readText(getChild(each, "tx"))))];
  const titles = [getChild(chart, "title"), ...findAll(chart, "valAx").map((axis) => getChild(axis, "title"))];
  const caption = titles
    .map((title) => readText(getChild(title, "tx")).trim())
    .filter(Boolean)
    .join(": ");
  return [escapeInlineText(caption), formatMarkdownTable([header, ...rows.values()], "yes")];
}

/** The displayed values of a series by point index. With several category levels, a label names the outer ones too. */
function readPoints(data: XmlElement | undefined, chargeBudget: TableBudget): Map<number, string> {
  const [numbers] = findAll(data, "numCache", "numLit");
  const pattern = getChild(numbers, "formatCode")?.text;
  const levels = findAll(data, "lvl");
  const [points = new Map<number, string>(), ...outerLevels] = (levels.length > 0 ? levels : [data]).map((level) => {
    const entries = findAll(level, "pt").map((point): [number, string] => {
      const value = getChild(point, "v")?.text ?? "";
      chargeBudget(0, value.length + 1);
      const text = numbers ? formatOfficeNumber(value, point.attributes.formatCode ?? pattern) : value;
      return [Number(point.attributes.idx), escapeMarkdown(text)];
    });
    return new Map(entries);
  });
  for (const level of outerLevels) {
    let outerLabel = "";
    for (const [index, label] of points) {
      outerLabel = level.get(index) ?? outerLabel;
      chargeBudget(1, outerLabel.length);
      points.set(index, `${outerLabel} ${label}`.trim());
    }
  }
  return points;
}

/** SmartArt as a nested list. The connections give the order and hierarchy; points are stored in order of creation. */
function formatDiagram(part: XmlElement): string[] {
  const points = new Map(findAll(part, "pt").map((point) => [point.attributes.modelId, point]));
  const connections = findAll(part, "cxn")
    .map(({ attributes }) => attributes)
    .filter(({ type = "parOf" }) => type === "parOf")
    .sort((a, b) => Number(a.srcOrd) - Number(b.srcOrd));
  const childIds = groupByKey(connections.map(({ srcId, destId }) => [srcId, destId]));
  const items: string[] = [];
  function visitPoint(id: string | undefined, depth: number): void {
    const point = points.get(id);
    if (!point) return;
    points.delete(id);
    const { text } = readDrawingText(point);
    if (text !== "") items.push(formatListItem(text, Math.max(depth - 1, 0)));
    if (depth < MAX_DIAGRAM_DEPTH) for (const childId of childIds.get(id) ?? []) visitPoint(childId, depth + 1);
  }
  for (const [id, point] of points) if (point.attributes.type === "doc") visitPoint(id, 0);
  for (const id of points.keys()) visitPoint(id, 1);
  return items;
}
