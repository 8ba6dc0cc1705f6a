import { Defuddle, type DefuddleOptions } from "defuddle/node";
import { Parser } from "htmlparser2";
import { parseHTML } from "linkedom";
import { MathMLToLaTeX } from "mathml-to-latex";
import { CallsheetError } from "../../messages/callsheet-error.ts";
import { sourceMessages } from "../../messages/sources.ts";
import { formatUnreadableMarker } from "../../text/markers.ts";
import { CODE, transformOutsideMatches } from "../../text/markup.ts";
import { normalizeText } from "../decode-text.ts";
import type { ExtractedDocument } from "../format.ts";

/** Several times the size of the longest encyclopedia articles. */
const MAX_ELEMENTS = 100_000;
const MAX_DEPTH = 200;

/** These hold a second rendering of their MathML. */
const MATH_WRAPPER = ".katex, .mwe-math-element, mjx-container, .MathJax";
const FORMULA_PLACEHOLDER = /\uFDD5(\d+)\uFDD6/g;
const INLINE = "a, b, strong, i, em, mark, abbr, ruby, rb";
/** Markdown has no link around blocks, so its brackets would stay in the text. */
const BLOCK_LINK_BRACKET = /(?<=^[ \t]{0,20}(?:- )?)(?:\[$|\]\(\S+(?: "[^"\n]*")?\)\[?)/gm;

/** Parses `html` for `convertToMarkdown`. `name` is for error messages. */
export function parseDocument(html: string, name: string): Document {
  checkHtmlSize(html, name);
  // Defuddle removes joiners, which Persian, Indic scripts and emoji need. Noncharacters replace them meanwhile.
  const document = buildDocument(
    html
      .replace(/\u200C|&zwnj;|&#8204;|&#x200c;/gi, "\uFDD2")
      .replace(/\u200D|&zwj;|&#8205;|&#x200d;/gi, "\uFDD3")
      // Its search for "5 min read" is quadratic in a run of digits, so another noncharacter splits a long run.
      .replace(/\d{200}/g, "$&\uFDD4"),
  );
  // Defuddle cannot copy the element that a typo such as `<td<>` creates; it logs a stack trace and returns raw HTML.
  for (const element of document.querySelectorAll("*"))
    if (!/^[a-z][\w.-]*(?::[a-z][\w.-]*)?$/i.test(element.localName)) element.replaceWith(...element.childNodes);
  return document;
}

/** The content of `document` as Markdown, with the metadata that Defuddle finds. Nothing is fetched. */
export async function convertToMarkdown(document: Document, options: DefuddleOptions): Promise<ExtractedDocument> {
  const formulas = extractFormulas(document);
  for (const figure of document.querySelectorAll("figure, .thumb")) {
    const caption = getText(figure.querySelector("figcaption, .thumbcaption"));
    if (caption) figure.querySelector("img")?.setAttribute("alt", caption);
  }
  for (const link of document.querySelectorAll("a"))
    if (link.querySelector("img") && getText(link) === "") link.replaceWith(...link.childNodes);
  joinInlineText(document);
  const page = await Defuddle(document, options.url, { ...options, markdown: true, useAsync: false });
  const markdown = transformOutsideMatches(restoreJoiners(normalizeText(page.content)), CODE, (text) =>
    // Struck text is already removed, so tildes are literal.
    text.replace(BLOCK_LINK_BRACKET, "").replace(/(?<!\\)~(?=~)/g, "\\~"),
  );
  return {
    markdown: markdown.replace(FORMULA_PLACEHOLDER, (_, index: string) => formulas[Number(index)] ?? ""),
    title: restoreJoiners(page.title),
    author: restoreJoiners(page.author),
    date: page.published,
  };
}

/** Replaces `element` by a `tagName` element with the same children. */
export function renameElement(element: Element, tagName: string): void {
  const replacement = element.ownerDocument.createElement(tagName);
  replacement.append(...element.childNodes);
  element.replaceWith(replacement);
}

/** The text of `node` on one line. */
export function getText(node: Node | null): string {
  return restoreJoiners(node?.textContent?.trim().replace(/\s+/g, " "));
}

/**
 * Replaces each MathML formula with a placeholder, and returns the formulas as TeX. Defuddle would take several times
 * as long, drop a formula that it cannot convert, and take any `alttext` for TeX.
 */
function extractFormulas(document: Document): string[] {
  return Array.from(document.querySelectorAll("math"), (math, index) => {
    const delimiter = math.getAttribute("display") === "block" ? "$$" : "$";
    const tex = convertToTex(math).replace(/\s+/g, " ").replace(/\\?\$/g, "\\textdollar ").trim();
    (math.closest(MATH_WRAPPER) ?? math).replaceWith(`\uFDD5${index}\uFDD6`);
    return tex ? `${delimiter}${tex}${delimiter}` : formatUnreadableMarker("equation");
  });
}

function convertToTex(math: Element): string {
  try {
    const annotation = getText(math.querySelector('annotation[encoding="application/x-tex"]'));
    return annotation || MathMLToLaTeX.convert(math.outerHTML);
  } catch {
    return "";
  }
}

function restoreJoiners(text = ""): string {
  return text.replaceAll("\uFDD2", "\u200C").replaceAll("\uFDD3", "\u200D").replaceAll("\uFDD4", "");
}

/** Rejects an oversized page before parsing: the cost of content extraction grows with element count and depth. */
function checkHtmlSize(html: string, name: string): void {
  let [elementCount, depth] = [0, 0];
  new Parser({
    onopentagname() {
      if (++elementCount > MAX_ELEMENTS || ++depth > MAX_DEPTH)
        throw new CallsheetError("source", sourceMessages.tooManyElements(name, MAX_ELEMENTS, MAX_DEPTH));
    },
    onclosetag() {
      depth--;
    },
  }).end(html);
}

/** linkedom does not supply the elements that HTML lets a page omit. */
function buildDocument(html: string): Document {
  if (/<body[\s>]/i.test(html)) return parseHTML(/<html[\s>]/i.test(html) ? html : `<html>${html}</html>`).document;
  const content = html.replace(/<\/?(?:!doctype|html|head)\b[^<>]*>/gi, "");
  const { document } = parseHTML(`<html><head></head><body>${content}</body></html>`);
  document.head.append(...document.querySelectorAll("body > title, body > meta"));
  return document;
}

/** Defuddle puts spaces around inline elements, which breaks `non-<a>free</a>` and all Japanese. */
function joinInlineText(document: Document): void {
  const getOwnText = (node: Node | null): string => (node?.nodeName === "#text" ? (node.textContent ?? "") : "");
  for (const element of document.querySelectorAll(INLINE)) {
    const touchesText =
      /[^\s([]/.test(getOwnText(element.previousSibling).slice(-1)) ||
      /^[^\s,.!?:;)\]]/.test(getOwnText(element.nextSibling));
    const isPlain =
      !element.querySelector("img, code, sup, sub, math, p, div") &&
      !/^#(?:fn|footnote|_?ftn|_?edn)/.test(element.getAttribute("href") ?? "");
    if (touchesText && isPlain) element.replaceWith(document.createTextNode(element.textContent));
  }
  document.body.normalize();
}
