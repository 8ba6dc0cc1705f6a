import { Parser } from "htmlparser2";
import { CODE } from "../text/markup.ts";

/** Code in Markdown, which is skipped; an `svg` tag; or a tag that embeds an SVG file. */
const TOKEN = new RegExp(
  [
    CODE.source,
    String.raw`<(?<slash>/?)svg(?:\s[^<>]{0,4000})?(?<!/)>`,
    String.raw`<(?:object|embed)\s[^<>]{0,500}?(?:data|src)="(?<path>[^"<>]{1,500}\.svg)"[^<>]{0,500}>`,
  ].join("|"),
  "gim",
);
const XML_NAME = /^(?:(?:xlink|xml):)?[a-z][\w.-]*$/i;
const SHAPE = /^(?:path|rect|circle|ellipse|line|polyline|polygon)$/;
/** A drawing with fewer shapes and no text is an icon. */
const MIN_SHAPE_COUNT = 8;
const MIN_WIDTH_PIXELS = 200;
const MAX_SVG_LENGTH = 2e6;
/** The parser's time is quadratic in the depth. */
const MAX_DEPTH = 100;
const NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"';

const escapeXml = (text: string): string =>
  text.replace(/[^\P{Cc}\t\n]|[\uFFFE\uFFFF]/gu, "").replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** Whether the attributes of an `svg` element mark it as an icon, a logo, a formula or hidden. */
function isDecoration({
  width = "",
  style = "",
  class: className = "",
  ...attributes
}: Record<string, string>): boolean {
  const isSmall = /e[mx]$/.test(width) || Number(width.replace(/px$/, "") || NaN) < MIN_WIDTH_PIXELS;
  const isHidden = attributes["aria-hidden"] === "true" || "hidden" in attributes || /display: ?none/.test(style);
  return isSmall || isHidden || /icon|logo/i.test(className);
}

/**
 * Converts an `svg` element of an HTML page to a well-formed file without scripts. Null for a decoration, and for a
 * drawing whose colours are in the page's style sheet.
 */
function convertToSvgFile(html: string): { xml: string; label: string } | null {
  const [chunks, openNames, names]: [string[], string[], Set<string>] = [[], [], new Set()];
  let [root, title, shapeCount, unstyledCount, skippedDepth] = [{} as Record<string, string>, "", 0, 0, 0];
  const parser: Parser = new Parser(
    {
      onopentag(name, attributes) {
        if (openNames.length + skippedDepth >= MAX_DEPTH) parser.pause();
        if (skippedDepth > 0 || name.toLowerCase() === "script" || !XML_NAME.test(name)) {
          skippedDepth++;
          return;
        }
        const isRoot = chunks.length === 0;
        if (isRoot) root = attributes;
        if (SHAPE.test(name)) shapeCount++;
        if (SHAPE.test(name) && attributes.class && !(attributes.fill ?? attributes.stroke ?? attributes.style))
          unstyledCount++;
        const formatted = Object.entries(attributes)
          .filter(
            ([key, value]) => XML_NAME.test(key) && !/^(?:on|xmlns$)/i.test(key) && !(isRoot && value.endsWith("%")),
          )
          .map(([key, value]) => ` ${key.replace("viewbox", "viewBox")}="${escapeXml(value)}"`);
        const isHtml = openNames.at(-1) === "foreignObject";
        const namespaces = isRoot ? ` ${NAMESPACES}` : isHtml ? ' xmlns="http://www.w3.org/1999/xhtml"' : "";
        chunks.push(`<${name}${namespaces}${formatted.join("")}>`);
        openNames.push(name);
        names.add(name);
      },
      ontext(text) {
        if (skippedDepth === 0) chunks.push(escapeXml(text));
        if (openNames.length === 2 && openNames[1] === "title") title += text;
      },
      onclosetag() {
        if (skippedDepth > 0) skippedDepth--;
        else chunks.push(`</${openNames.pop()}>`);
      },
    },
    { lowerCaseTags: false, lowerCaseAttributeNames: false, recognizeSelfClosing: true },
  );
  parser.end(html);
  const isDrawing =
    shapeCount >= MIN_SHAPE_COUNT || (shapeCount > 0 && (names.has("text") || names.has("foreignObject")));
  const needsPageStyles = !names.has("style") && (unstyledCount > shapeCount / 4 || /var\(--[\w-]{1,80}\)/.test(html));
  const isComplete = openNames.length === 0;
  if (!isComplete || !isDrawing || needsPageStyles || isDecoration(root)) return null;
  return { xml: chunks.join(""), label: (root["aria-label"] ?? title).replace(/\s+/g, " ").trim() };
}

/** Replaces each drawing of `html` that is an `svg`, `object` or `embed` element by an `img` element. */
export function replaceSvgElements(html: string, add: (type: string, bytes: Buffer) => string | null): string {
  const chunks: string[] = [];
  let [copiedLength, start, depth] = [0, 0, 0];
  const appendImage = (label: string, address: string, end: number): void => {
    chunks.push(html.slice(copiedLength, start), `<img alt="${escapeXml(label)}" src="${address}">`);
    copiedLength = end;
  };
  for (const { 0: token, groups: { slash, path } = {}, index } of html.matchAll(TOKEN)) {
    const end = index + token.length;
    if (depth === 0) start = index;
    if (depth === 0 && path) appendImage("", path, end);
    if (slash === undefined || (slash && depth === 0)) continue;
    depth += slash ? -1 : 1;
    const file = depth === 0 && end - start <= MAX_SVG_LENGTH ? convertToSvgFile(html.slice(start, end)) : null;
    const address = file && add("svg+xml", Buffer.from(file.xml));
    if (address) appendImage(file.label, address, end);
  }
  return chunks.join("") + html.slice(copiedLength);
}
