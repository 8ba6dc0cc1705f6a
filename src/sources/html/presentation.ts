import { classifyFirstRow } from "../../tables/header.ts";
import { formatSuperscript } from "../superscript.ts";
import { decodeSymbolFont } from "../symbol-fonts.ts";
import { isHidden, isStruck } from "../visibility.ts";
import { getText, renameElement } from "./document.ts";

/** A hidden element with more text than this, and with most of the page's, is one that a script reveals. */
const MIN_REVEALED_CHARACTERS = 500;
const HEADER_SAMPLE_ROWS = 50;
const NOTES =
  '[role="doc-noteref"], [role="doc-pagebreak"], [role="doc-footnote"], span.sidenote, span.marginnote, rt, rp';
const CHECKBOX = 'input[type="checkbox"], [role="checkbox"], .checkbox-on, .checkbox-off';
const CHECKED = '[checked], [aria-checked="true"], .checkbox-on';
const BLOCK = "li, p, td, th, dd, div, body";

/**
 * Rewrites whatever carries meaning through its appearance, which conversion to Markdown would lose: struck and hidden
 * text, symbol fonts, superscripts, fractions, checkboxes, glyphs given as images, and tables without a header.
 * `externalCss` applies besides the document's own `<style>` elements.
 */
export function resolvePresentation(document: Document, externalCss = ""): void {
  for (const element of document.querySelectorAll(NOTES)) element.remove();
  resolveStyles(document, externalCss);
  resolveSuperscripts(document);
  resolveCheckboxes(document);
  resolveGlyphImages(document);
  for (const table of document.querySelectorAll("table")) addEmptyHeader(table);
}

function resolveStyles(document: Document, externalCss: string): void {
  const styleSheets = Array.from(document.querySelectorAll("style"), (sheet) => sheet.textContent);
  const classStyles = parseClassStyles([externalCss, ...styleSheets].join("\n"));
  let pageLength: number | undefined;
  const isRevealed = (element: Element, length = getText(element).length): boolean =>
    length > MIN_REVEALED_CHARACTERS && length * 2 > (pageLength ??= getVisibleLength(document.body));

  for (const element of document.body.querySelectorAll("del, s, strike, [style], [class], [hidden], [face]")) {
    const className = element.getAttribute("class") ?? "";
    const declarations = className.split(/\s+/).map((name) => classStyles.get(name));
    const style = [...declarations, element.getAttribute("style")].filter(Boolean).join(";");
    // MathML is often hidden behind a picture of the same formula.
    const isConcealed = isHidden(style, element.getAttribute("hidden")) && !element.querySelector("math");
    if (isStruck(element.localName, style, className) || (isConcealed && !isRevealed(element))) {
      element.remove();
      continue;
    }
    const font = element.getAttribute("face") ?? /(?:^|;)\s*font-family\s*:\s*["']?([^;,"']+)/i.exec(style)?.[1];
    if (font && element.childElementCount === 0) {
      const text = decodeSymbolFont(element.textContent, font.trim());
      if (text !== element.textContent) element.replaceWith(text);
    }
    if (element.localName === "span" && /vertical-align\s*:\s*super/i.test(style)) renameElement(element, "sup");
  }
}

function getVisibleLength(body: Element): number {
  const code = Array.from(body.querySelectorAll("script, style"), (element) => getText(element).length);
  return code.reduce((length, codeLength) => length - codeLength, getText(body).length);
}

/**
 * The declarations of each class that only one rule mentions, unconditionally. A class that several rules mention may
 * be overridden, as that of a tab or a menu is, and is ignored.
 */
function parseClassStyles(css: string): Map<string, string> {
  const styles = new Map<string, string>();
  const selectors: string[] = [];
  let start = 0;
  const source = css.replace(/\/\*[^]*?(?:\*\/|$)/g, "");
  for (const { 0: brace, index } of source.matchAll(/[{}]/g)) {
    const text = source.slice(start, index);
    start = index + 1;
    if (brace === "{") selectors.push(text.slice(text.lastIndexOf(";") + 1));
    else
      for (const selector of selectors.pop()?.split(",") ?? [])
        for (const [, name = ""] of selector.matchAll(/\.([\w-]+)/g)) {
          const isSole = !styles.has(name) && selectors.length === 0 && /^\w*\.[\w-]+$/.test(selector.trim());
          styles.set(name, isSole ? text : "");
        }
  }
  return styles;
}

/** Powers and fractions become text here, since Defuddle may take a raised number for a footnote. */
function resolveSuperscripts(document: Document): void {
  for (const fraction of document.querySelectorAll(".frac, .sfrac")) {
    const [numerator, denominator] = [getText(fraction.querySelector(".num")), getText(fraction.querySelector(".den"))];
    const whole = /^[-−]?\d+(?=\+)/.exec(getText(fraction))?.[0];
    if (numerator && denominator) fraction.replaceWith(`${whole ? `${whole} ` : ""}${numerator}/${denominator}`);
  }
  for (const element of document.querySelectorAll("sup")) {
    if (element.querySelector("a") || element.closest("a, pre, code")) continue;
    const [before, after] = [element.previousSibling?.textContent ?? "", element.nextSibling?.textContent ?? ""];
    const text = formatSuperscript(element.textContent, before, after);
    if (text.startsWith("^") && !/^[/⁄]$/.test(after)) element.replaceWith(text);
  }
}

/** A checkbox counts where it opens a block or stands in its label. Elsewhere it toggles a menu or a margin note. */
function resolveCheckboxes(document: Document): void {
  for (const checkbox of document.querySelectorAll(CHECKBOX)) {
    const label = checkbox.closest("label");
    const isFirst = !checkbox.previousElementSibling && getText(checkbox.previousSibling) === "";
    const isToggle = /toggle|trigger|menu|drawer|sidebar/i.test(`${checkbox.className} ${checkbox.id}`);
    if (isToggle || !(label || (isFirst && checkbox.parentElement?.matches(BLOCK)) || checkbox.closest("li"))) continue;
    const caption = label ?? checkbox.nextElementSibling;
    checkbox.replaceWith(checkbox.matches(CHECKED) ? "☑ " : "☐ ", ...checkbox.childNodes);
    if (caption?.localName === "label") caption.replaceWith(...caption.childNodes);
  }
}

function resolveGlyphImages(document: Document): void {
  for (const image of document.querySelectorAll("img[alt][class]")) {
    const alt = image.getAttribute("alt")?.trim() ?? "";
    if (/emoji|gaiji/.test(image.className) && Array.from(alt).length <= 2) image.replaceWith(alt);
  }
}

/** Markdown makes the first row a header, so a table whose first row is a record gets an empty one above it. */
function addEmptyHeader(table: Element): void {
  const rows = Array.from(table.querySelectorAll("tr")).slice(0, HEADER_SAMPLE_ROWS);
  const [firstRow] = rows;
  if (!firstRow || rows.length < 2 || firstRow.childElementCount < 2 || table.querySelector("thead, table")) return;
  const isEmphasized = (cell: Element): boolean =>
    cell.localName === "th" || getText(cell) === getText(cell.querySelector("b, strong"));
  if (Array.from(firstRow.children).every(isEmphasized)) return;
  const hasRowLabels = rows.every((row) => row.firstElementChild?.localName === "th" && row.childElementCount === 2);
  if (!hasRowLabels && classifyFirstRow(rows.map((row) => Array.from(row.children, getText))) !== "no") return;
  const header = table.ownerDocument.createElement("tr");
  header.innerHTML = "<th></th>".repeat(firstRow.childElementCount);
  firstRow.before(header);
}
