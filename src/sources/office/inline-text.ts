import { formatUnreadableMarker, MATH } from "../../text/markers.ts";
import { escapeMarkdown, transformOutsideMatches } from "../../text/markup.ts";
import { formatSuperscript } from "../superscript.ts";
import { decodeSymbol, decodeSymbolFont } from "../symbol-fonts.ts";
import { findAll, getChild, parseFlag, type XmlElement } from "../xml.ts";
import { convertMath, formatEquation } from "./equations.ts";

/** The effective formatting of a run, after inheritance. */
export interface RunFormat {
  /** Hidden or struck. */
  isHidden?: boolean;
  isBold?: boolean;
  position?: "superscript" | "subscript";
  font?: string;
  /** The font of the characters from U+F020 to U+F0FF. Default: `font`. */
  symbolFont?: string;
}

interface InlineContext {
  getRunFormat: (run: XmlElement) => RunFormat;
  /** Receives each visible drawing or object, and returns the kind of marker that it leaves inside a sentence. */
  addGraphic?: (graphic: XmlElement) => string | undefined;
}

interface Span extends RunFormat {
  text: string;
  /** An equation or a marker, which must not touch a word, a digit or a parenthesis. */
  isMarkup?: boolean;
  /** A picture's marker, which is needed only where a sentence continues after it. */
  isPicture?: boolean;
}

/** Deleted content, field instructions, ruby annotations, and references to notes and comments. */
const SKIPPED_ELEMENTS = new Set(
  (
    "del moveFrom delText instrText delInstrText fldChar fldData rt softHyphen lastRenderedPageBreak proofErr " +
    "permStart permEnd bookmarkStart bookmarkEnd footnoteReference endnoteReference commentReference footnoteRef " +
    "endnoteRef annotationRef separator continuationSeparator pgNum extLst"
  ).split(" "),
);
const CONTAINER_ELEMENTS = new Set(
  "p r fld hyperlink fldSimple ins moveTo smartTag customXml sdt sdtContent dir bdo ruby rubyBase m".split(" "),
);
const CHARACTERS = new Map(Object.entries({ br: "\n", cr: "\n", tab: " ", ptab: " ", noBreakHyphen: "-" }));
const GRAPHIC_ELEMENTS = new Set(["drawing", "pict", "object", "contentPart"]);
/** What authors type for an unchecked box: a hollow square before a choice, or a cross before an item. */
const TYPED_UNCHECKED_BOX = /(?<=^|[\s:：(（、])[□❑❏](?![□❑❏])|^[✗✘❌](?= ?\p{L})/gmu;
const CONTEXT_LENGTH = 40;

/** Whether `element` holds no visible content, at any level of a document. */
export function isSkipped({ name }: XmlElement): boolean {
  return SKIPPED_ELEMENTS.has(name) || /Pr$|Range(?:Start|End)$/.test(name);
}

/** Whether `element` is a content control that shows its prompt because nobody has filled it in. */
export function isUnfilledControl(element: XmlElement): boolean {
  return parseFlag(getChild(element, "sdtPr", "showingPlcHdr")) === true;
}

/** The marker for an element that no reader handles, and so may carry meaning. */
function formatUnknownElement({ name }: XmlElement): string {
  return formatUnreadableMarker(name === "altChunk" || name === "subDoc" ? "embedded document" : `${name} element`);
}

/** The visible text of a WordprocessingML or DrawingML paragraph, unescaped, with equations as TeX. */
export function readInlineText(paragraph: XmlElement, context: InlineContext): { text: string; isBold: boolean } {
  const spans = collectSpans(paragraph, context);
  return { text: joinSpans(spans), isBold: spans.every(({ text, isBold }) => isBold || text.trim() === "") };
}

/** Escapes the result of `readInlineText` for Markdown, leaving its equations and markers intact. */
export function escapeInlineText(text: string): string {
  return transformOutsideMatches(text, MATH, escapeMarkdown).replace(
    /(?<=^|<br>)\\(?=\[unreadable: [^\]]{1,40}\](?!:))/g,
    "",
  );
}

function collectSpans(root: XmlElement, context: InlineContext): Span[] {
  const spans: Span[] = [];

  function addText(text: string, format: RunFormat): void {
    const previous = spans.at(-1);
    // Word splits runs anywhere, also inside an exponent.
    if (format.position && previous?.position === format.position) previous.text += text;
    else if (text !== "") spans.push({ text, isBold: format.isBold, position: format.position });
  }
  const addMarkup = (text: string, isPicture = false): void => void spans.push({ text, isMarkup: true, isPicture });
  const readText = (element: XmlElement): string => joinSpans(collectSpans(element, context));

  function visitElement(element: XmlElement, inheritedFormat: RunFormat): void {
    const { name, attributes, children } = element;
    const format = name === "r" || name === "fld" ? context.getRunFormat(element) : inheritedFormat;
    // A custom note mark is the text of the run that holds the reference.
    if (format.isHidden || isSkipped(element) || children.some((child) => child.attributes.customMarkFollows)) return;
    const checkbox = getChild(element, "sdtPr", "checkbox");
    if (name === "t") addText(decodeRunText(element.text, format), format);
    else if (CHARACTERS.has(name)) addText(CHARACTERS.get(name) ?? "", name === "noBreakHyphen" ? format : {});
    else if (name === "sym" || name === "symEx")
      addText(decodeSymbol(Number.parseInt(attributes.char ?? "", 16), attributes.font ?? ""), format);
    else if (name === "fieldValue" && /^[$[]/.test(element.text)) addMarkup(element.text);
    else if (name === "fieldValue") addText(element.text, format);
    else if (name === "oMath") addMarkup(formatEquation(convertMath(element, readText)));
    else if (name === "oMathPara")
      for (const math of findAll(element, "oMath")) addMarkup(formatEquation(convertMath(math, readText), true));
    else if (GRAPHIC_ELEMENTS.has(name)) {
      const kind = context.addGraphic?.(element);
      if (kind) addMarkup(formatUnreadableMarker(kind), kind === "picture");
    } else if (checkbox || isUnfilledControl(element)) {
      if (readText(getChild(element, "sdtContent") ?? { ...element, children: [] }) === "") return;
      if (checkbox) addText(parseFlag(getChild(checkbox, "checked")) ? "☒" : "☐", {});
      else addMarkup(formatUnreadableMarker("empty form field"));
    } else if (children.length > 0 || CONTAINER_ELEMENTS.has(name))
      for (const child of children) visitElement(child, format);
    else addMarkup(formatUnknownElement(element));
  }

  visitElement(root, {});
  return spans;
}

function decodeRunText(text: string, { font = "", symbolFont = font }: RunFormat): string {
  return text.replace(/[\uF020-\uF0FF]+|[^\uF020-\uF0FF]+/g, (part) =>
    decodeSymbolFont(part, /^[\uF020-\uF0FF]/.test(part) ? symbolFont : font),
  );
}

function joinSpans(spans: Span[]): string {
  const parts: string[] = [];
  let before = "";
  let previous: Span | undefined;
  for (const [index, span] of spans.entries()) {
    const [next, afterNext] = [spans[index + 1], spans[index + 2]];
    const after = (next?.text ?? "") + (afterNext?.text ?? "");
    let { text } = span;
    if (span.isPicture && (/(?:^|[.:!?。：！？\n])\s*$/.test(before) || next?.isPicture || after.trim() === ""))
      continue;
    if (span.isMarkup && previous?.isMarkup && previous.text === text && text.startsWith("[")) continue;
    if (span.position === "superscript") text = formatRaisedText(text, before, after, afterNext?.position);
    if (span.position === "subscript") text = formatSubscript(text, before);
    if (span.isMarkup ? /[\w$\\]$/.test(before) : previous?.isMarkup && /^[\w$(]/.test(text)) text = ` ${text}`;
    parts.push(text);
    before = (before + text).slice(-CONTEXT_LENGTH);
    previous = span;
  }
  // A private-use character has meaning only in its own font.
  const text = parts.join("").replace(/[\uE000-\uF8FF]+/g, `${formatUnreadableMarker("symbol")} `);
  return text.replace(TYPED_UNCHECKED_BOX, "☐");
}

function formatRaisedText(text: string, before: string, after: string, positionAfterNext: Span["position"]): string {
  const isNumerator =
    /^\d+$/.test(text) && /^[/⁄]\d/.test(after) && (positionAfterNext === "subscript" || after[0] === "⁄");
  if (isNumerator) return /\d$/.test(before) ? ` ${text}` : text;
  const formatted = formatSuperscript(text, before, after);
  return formatted !== text && /\s$/.test(text) ? `${formatted} ` : formatted;
}

/** A count in a formula stays attached (H2O); any other subscript must not merge with its base (V_max, 101_2). */
function formatSubscript(text: string, before: string): string {
  const isCount = /^[\d\s.,;:)]/.test(text) && !(/\d$/.test(before) && /^\d/.test(text));
  return isCount || !/[\p{L}\d)]$/u.test(before) ? text : `_${text}`;
}
