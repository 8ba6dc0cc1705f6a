import { decodeHTMLStrict } from "entities/decode";
import { CODE_OR_MATH } from "./markers.ts";
import { CODE_SPAN, FOOTNOTE_MARK, HTML_TAG, IMAGE, LINE_MARKERS, LINK, transformOutsideMatches } from "./markup.ts";

const LITERAL = new RegExp(String.raw`${CODE_OR_MATH.source}|\\[!-/:-@[-\x60{-~]`, "gu");

// Looser than CommonMark beside Japanese punctuation, and stricter inside words and arithmetic.
const EMPHASES = [
  /(?<![\d*])\*\*\*(?=[^\s*])([^*\n]+)(?<=\S)\*\*\*/g,
  /(?<!\d)\*\*(?=[^\s*])((?:[^*\n]|\*(?!\*))+)(?<=\S)\*\*/g,
  /(?<![A-Za-z\d*])\*(?=[^\s*])([^*\n]+)(?<=[^\s/])\*(?![\d*])/g,
  /(?<!\w)__(?![a-z\d]+__)(?=\S)([^_\n]+)(?<=\S)__(?!\w)/g,
  /(?<!\w)_(?=[^\s_])((?:[^_\n]|(?<=[A-Za-z\d])_(?=[A-Za-z\d]))+)(?<=\S)_(?!\w)/g,
  /(?<![\w=])==(?=\p{L})([^=\n]+)(?<=\S)==(?![\w=])/gu,
];

/** Fast path: most table cells and sentences contain none of these characters. */
const MARKUP_HINT = /[\\`*_~=[<&\n\t\u00A0\uFDD0\uFDD1]| {2}|^(?:[ >#+-]|\d{1,3}[.)] )/;

/** Converts inline Markdown or one block to displayed text. Code, TeX and escaped characters are preserved. */
export function toPlainText(markdown: string): string {
  if (!MARKUP_HINT.test(markdown)) return markdown.trim();
  const fenced = /^(?:`{3,}|~~~)[^\n`]*\n/.exec(markdown);
  if (fenced) return markdown.slice(fenced[0].length).replace(/(?:^|\n)(?:`{3,}|~{3,})\s*$/, "");
  return transformOutsideMatches(markdown, LITERAL, stripMarkup, unwrapLiteral).trim();
}

function unwrapLiteral(match: string): string {
  if (match.startsWith("\\")) return match.slice(1);
  if (match.startsWith("$")) return match;
  return match.replace(CODE_SPAN, "$2").replace(/^ (.+) $/, "$1");
}

function stripMarkup(markdown: string): string {
  const unlinked = markdown
    .split("\n")
    .map((line) => line.replace(LINE_MARKERS, ""))
    .join("\n")
    .replace(/~~(?=\S)[^~\n]+~~/g, "")
    .replace(IMAGE, "")
    .replace(FOOTNOTE_MARK, "")
    .replace(LINK, "$1")
    .replace(/<((?:https?:\/\/|mailto:)[^\s<>]+)>/g, "$1")
    .replace(/<br ?\/?>/gi, " ")
    .replace(HTML_TAG, "");
  const unemphasized = EMPHASES.reduce((text, emphasis) => text.replace(emphasis, "$1"), unlinked);
  return decodeHTMLStrict(unemphasized).replace(/[ \t\u00A0]+/g, " ");
}
