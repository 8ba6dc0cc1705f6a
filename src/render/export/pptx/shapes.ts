import type { PathElement, Rect, ShapeElement, VectorElement } from "../../../scenes/elements.ts";
import { measureText } from "../../../scenes/text-layout.ts";
import { THEME_DESIGNS } from "../../../scenes/theme-rules.ts";
import {
  formatFill,
  formatIdentity,
  formatParagraph,
  formatPicture,
  formatTextBody,
  formatTextShape,
  type SlideContext,
  type TextFrame,
  toEmu,
} from "./drawing-ml.ts";
import { findConnectionSite, formatConnectorGeometry, formatPathGeometry, formatShapeGeometry } from "./geometry.ts";
import { isInsideRect, type StillElement, type StillText } from "./still-elements.ts";

/** A single line with less spare width than this does not wrap, since a substituted font may be wider. */
const MIN_WRAPPING_SLACK = 1.15;
/** The pixels of the PNG fallback of an icon or formula, for each pixel of the stage. */
const VECTOR_SCALE = 2;
const ART_SIZE = 1080;
const MAX_LABEL_INSET = 16;

/** The paragraphs of `element`. Its line breaks are kept only if they are not the result of wrapping. */
export function formatParagraphs(context: SlideContext, element: StillText): string[] {
  const { text, lines } = element;
  const runs = lines.flat();
  if (text === undefined) return lines.map((line) => formatParagraph(context, line, element));
  const isUniform = runs.every(({ color, marker }) => color === runs[0]?.color && !marker === !runs[0]?.marker);
  if (isUniform) return [formatParagraph(context, [{ ...runs[0], text }], element)];
  // Each run regains the space that a line break replaced.
  let offset = 0;
  const joinedRuns = runs.map((run) => {
    const space = text[offset] === " " && !run.text.startsWith(" ") ? " " : "";
    offset += space.length + run.text.length;
    return { ...run, text: space + run.text };
  });
  return [formatParagraph(context, joinedRuns, element)];
}

function getTextFrame(element: StillText): TextFrame {
  const { lines, box, tag, align } = element;
  const text = lines.flat().map((run) => run.text);
  const isTight = lines.length === 1 && MIN_WRAPPING_SLACK * measureText(text.join(""), element) > box.width;
  if (isTitle(element)) return { shrinks: true, anchor: tag === "h1" ? "b" : "t" };
  return {
    wraps: tag !== "pre" && !isTight,
    anchor: lines.length === 1 || align === "center" ? "ctr" : "t",
  };
}

function formatStyle(
  context: SlideContext,
  element: (ShapeElement | PathElement) & StillElement,
  lineEnd = "",
): string {
  const { fill, stroke, strokeWidth = 3, dashed, opacity } = element;
  const dash = dashed ? '<a:prstDash val="dash"/>' : "";
  const line = `${formatFill(context, stroke, opacity)}${dash}<a:round/>${lineEnd}`;
  return `${formatFill(context, fill, opacity)}<a:ln w="${toEmu(strokeWidth)}" cap="rnd">${line}</a:ln>`;
}

function createSvgUrl({ width, height }: Pick<Rect, "width" | "height">, viewBox: string, content: string): string {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${Math.ceil(width)}" height="${Math.ceil(height)}" viewBox="${viewBox}">${content}</svg>`;
  return `data:image/svg+xml;base64,${Buffer.from(svg).toString("base64")}`;
}

/** The data URL of an SVG image of `element`. */
export function createVectorUrl({ palette }: SlideContext, element: VectorElement & StillElement): string {
  const { box, viewBox, svg, color, opacity } = element;
  const content = `<g opacity="${opacity}" fill="currentColor" stroke-linejoin="round" stroke-linecap="round">${svg}</g>`;
  const size = { width: VECTOR_SCALE * box.width, height: VECTOR_SCALE * box.height };
  return createSvgUrl(size, viewBox, content.replaceAll("currentColor", palette[color]));
}

/** The theme's artwork, cropped to the aspect ratio of `box`. */
function createArtUrl({ theme, palette }: SlideContext, box: Rect): string {
  const scale = ART_SIZE / Math.max(box.width, box.height);
  const [width, height] = [scale * box.width, scale * box.height];
  const viewBox = `${(ART_SIZE - width) / 2} ${(ART_SIZE - height) / 2} ${width} ${height}`;
  return createSvgUrl(box, viewBox, THEME_DESIGNS[theme.base ?? "light"].drawArt(palette));
}

/** For each shape that contains one text and nothing else, that text. */
function findShapeLabels(elements: StillElement[], title: StillElement | undefined): Map<StillElement, StillText> {
  const labels = new Map<StillElement, StillText>();
  for (const [index, shape] of elements.entries()) {
    if (shape.kind !== "shape") continue;
    const [label, ...others] = elements.slice(index + 1).filter(({ box }) => isInsideRect(box, shape.box));
    if (label?.kind === "text" && label !== title && others.length === 0 && ![...labels.values()].includes(label))
      labels.set(shape, label);
  }
  return labels;
}

/** Converts `elements` to native shapes. The first heading fills the title placeholder. */
export async function formatShapes(
  context: SlideContext,
  elements: StillElement[],
  imageUrl?: string,
): Promise<string[]> {
  const title = elements.find(isTitle);
  const labels = findShapeLabels(elements, title);
  const labelElements = new Set<StillElement>(labels.values());
  const ids = new Map(elements.map((element) => [element, context.createId()]));
  const rules = THEME_DESIGNS[context.theme.base ?? "light"].rules.join();
  const cardRadius = Number(/--radius:(\d+)/.exec(rules)?.[1] ?? 0);

  const formatConnection = (tag: string, point: Pick<Rect, "x" | "y">): string => {
    for (const [element, id] of ids) {
      const site = element.kind === "shape" ? findConnectionSite(element, point) : -1;
      if (site >= 0) return `<a:${tag} id="${id}" idx="${site}"/>`;
    }
    return "";
  };

  async function formatElement(element: StillElement, id: number): Promise<string> {
    const { box } = element;
    const formatShape = (properties: string, textBody = ""): string =>
      `<p:sp><p:nvSpPr>${formatIdentity(id, "Shape")}<p:cNvSpPr/><p:nvPr/></p:nvSpPr><p:spPr>${properties}</p:spPr>${textBody}</p:sp>`;
    switch (element.kind) {
      case "text": {
        const textBody = formatTextBody(formatParagraphs(context, element), getTextFrame(element));
        return formatTextShape(context, element === title ? "Title" : "Text", box, textBody);
      }
      case "shape": {
        if (element.className === "cover-art") return formatPicture(context, { url: createArtUrl(context, box), box });
        const label = labels.get(element);
        const { x, y, width, height } = label?.box ?? box;
        // A rounded rectangle has insets of its own.
        const radius =
          element.shape === "rect"
            ? 0
            : Math.min(element.shape === "card" ? cardRadius : Infinity, box.width / 2, box.height / 2);
        const distances = [x - box.x, y - box.y, box.x + box.width - x - width, box.y + box.height - y - height];
        // A centred label may use the shape's whole width, since a substituted font may be wider.
        if (label?.align === "center" && Math.abs(distances[0]! - distances[2]!) < 1)
          distances[0] = distances[2] = Math.min(distances[0]!, MAX_LABEL_INSET);
        const insets = distances.map((distance) => Math.max(0, distance - radius * (1 - Math.SQRT1_2)));
        const frame: TextFrame | undefined =
          element.shape === "ellipse" ? { wraps: false, anchor: "ctr" } : label && { ...getTextFrame(label), insets };
        const textBody = label && formatTextBody(formatParagraphs(context, label), frame);
        return formatShape(formatShapeGeometry(element, cardRadius) + formatStyle(context, element), textBody);
      }
      case "path": {
        const { route } = element;
        if (!route) return formatShape(formatPathGeometry(element) + formatStyle(context, element));
        const style = formatStyle(context, element, '<a:tailEnd type="triangle" w="lg" len="lg"/>');
        const geometry = formatConnectorGeometry(route);
        if (!geometry)
          return formatShape(
            formatPathGeometry({ ...element, path: `M${route.map(({ x, y }) => `${x} ${y}`).join("L")}` }) + style,
          );
        const connections = formatConnection("stCxn", route[0]!) + formatConnection("endCxn", route.at(-1)!);
        return `<p:cxnSp><p:nvCxnSpPr>${formatIdentity(id, "Connector")}<p:cNvCxnSpPr>${connections}</p:cNvCxnSpPr><p:nvPr/></p:nvCxnSpPr><p:spPr>${geometry}${style}</p:spPr></p:cxnSp>`;
      }
      case "vector":
        return formatPicture(context, { url: createVectorUrl(context, element), box, label: element.label });
      case "image":
        return imageUrl ? formatPicture(context, { url: imageUrl, box, label: element.label }) : "";
    }
  }

  const shapes: string[] = [];
  // An arrowhead is a property of its connector.
  for (const [element, id] of ids)
    if (!labelElements.has(element) && element.className !== "arrowhead") shapes.push(await formatElement(element, id));
  return shapes;
}

export function isTitle(element: { kind: string; tag?: string }): boolean {
  return element.kind === "text" && (element.tag === "h1" || element.tag === "h2");
}
