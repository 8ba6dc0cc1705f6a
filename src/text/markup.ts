// Patterns for inline Markdown. Each is bounded or stops at its own opening delimiter, so matching is linear.

/** A character of a script that puts no spaces between words. */
export const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u3000-\u303Fー・\uFF00-\uFFEF]`;
export const UNSPACED_CHARACTER = new RegExp(UNSPACED, "u");

export const CODE_SPAN = /(?<![`\\])(`{1,4})(?!`)((?:[^\n]|\n(?!\n)){1,1000}?)(?<!`)\1(?!`)/g;
const FENCED_CODE = /^[ \t>]{0,20}(?<fence>`{3,}(?=[^`\n]*$)|~{3,})[^]*?(?:\n[ \t>]{0,20}\k<fence>|(?![^]))/;
/** A code span or a fenced block, in a whole document. */
export const CODE = new RegExp(`${CODE_SPAN.source.replace("(`{1,4})", "(`{1,2})")}|${FENCED_CODE.source}`, "gm");

const LABEL = String.raw`((?:\\.|[^[\]\\]|\[[^[\]]{0,200}\]){0,1000})`;
const TARGET = String.raw`\(((?:\\.|[^()\\\n]|\([^()\n]{0,200}\))*)\)`;
/** Captures the label and the target. */
export const IMAGE = new RegExp(String.raw`!\[${LABEL}\]${TARGET}`, "g");
export const LINK = new RegExp(String.raw`(?<!\\)\[${LABEL}\]${TARGET}`, "g");
export const FOOTNOTE_MARK = /\[\^[^[\]\s]{1,40}\]/g;

/** Only real elements, in one letter case, so that `List<String>` and `Promise<Table>` are not taken for tags. */
const ELEMENTS =
  "a abbr article aside b big blockquote br center cite code dd del details div dl dt em figcaption figure font footer " +
  "h[1-6] header hr i img ins kbd li main mark nav ol p picture pre q rb ruby s samp section small source span strike " +
  "strong sub summary sup table tbody td tfoot th thead time tr tt u ul var video wbr";
export const HTML_TAG = new RegExp(
  String.raw`(?<!\\)</?(?:${ELEMENTS.replaceAll(" ", "|")}|BR|Listing)(?:\s+[\w:-]+\s*=(?:"[^"]{0,2000}"|[^<>"]){0,2000}|\s+(?:open|controls))?\s*/?>`,
  "g",
);

export const LIST_MARKER = /^[ \t]*(?:[-*+]|\d{1,3}[.)])[ \t]+(?:\[[ xX]\] )?/;
/** The markup at the start of a line: blockquote markers, a list marker, a heading's hashes. */
export const LINE_MARKERS = /^[ \t]*(?:>(?![=\d])[ \t]*)*(?:(?:[-*+]|\d{1,3}[.)])[ \t]+(?:\[[ xX]\] )?|#{1,6}[ \t]+)?/;

/** Escapes plain `text` as one line of Markdown, only where it would be parsed as markup. */
export function escapeMarkdown(text: string): string {
  return text
    .replace(/\s+/g, (whitespace) => (whitespace.includes("\n") ? "\n" : whitespace))
    .trim()
    .replace(/\\(?=[!-/:-@[-`{-~]|$)|`|~(?=~)|(?<=\])\(|(?<=\[)\^|(?<=<)!(?=--)|<(?=[a-z/])/gm, "\\$&")
    .replace(/^(?:#{1,6}(?= )|[>[]|~~~|[-*+](?= )|[-=_*]{3,}$)/gm, "\\$&")
    .replace(/(?<=^\d{4,9})[.)] /gm, "\\$&")
    .replaceAll("\n", "<br>");
}

/** Applies `transform` to `text` with the matches of `pattern` masked, then replaces each mask by `restore(match)`. */
export function transformOutsideMatches(
  text: string,
  pattern: RegExp,
  transform: (maskedText: string) => string,
  restore: (match: string) => string = (match) => match,
): string {
  const maskedSpans: string[] = [];
  // Unicode reserves these two noncharacters for a program's own use.
  const maskedText = text
    .replace(/[\uFDD0\uFDD1]/g, "")
    .replace(pattern, (match) => `\uFDD0${maskedSpans.push(restore(match)) - 1}\uFDD1`);
  return transform(maskedText).replace(/\uFDD0(\d+)\uFDD1/g, (_, index: string) => maskedSpans[Number(index)] ?? "");
}

// Guards against input on which the Markdown lexer is superlinear. Every caller of the lexer applies both first.

/** The lexer recurses once for each marker, and for each step of a list's indentation. */
const DEEP_NESTING =
  /^[ \t]{0,3}(?:>[ \t]{0,4}|[-*+][ \t]{1,4}|\d{1,9}[.)][ \t]{1,4}){20}|^[ \t>]{80,}(?=[-*+>]|\d+[.)] )/gm;
const MARKERS = /(?:[ \t>]|[-*+](?=[ \t])|\d{1,9}[.)](?=[ \t])){0,1000}/y;

/** Replaces each excessively nested marker sequence in `markdown` by a single blockquote marker. */
export function flattenDeepNesting(markdown: string): string {
  let [output, end] = ["", 0];
  for (const { index } of markdown.matchAll(DEEP_NESTING)) {
    output += `${markdown.slice(end, index)}> `;
    // Matched in chunks, since one match of millions of markers would overflow the stack.
    for (MARKERS.lastIndex = index; MARKERS.exec(markdown)?.[0];);
    end = MARKERS.lastIndex;
  }
  return output + markdown.slice(end);
}

/** At least as many cells as the tables in some Markdown have, once each row is padded to its header's width. */
export function countTableCells(markdown: string): number {
  let [cellCount, width] = [0, 0];
  let previousLine = "";
  for (const line of markdown.includes("|") ? markdown.split("\n") : []) {
    if (/^ *$/.test(line)) width = 0;
    else if (line.includes("|") && /^[\s>|:-]+$/.test(line)) width = Math.max(width, line.match(/-+/g)?.length ?? 0);
    // The delimiter row is counted for the header above it, unless that is the empty header of a headerless table.
    if (!/^\|[ |]*$/.test(previousLine) || !/^\| --- [-| ]*$/.test(line)) cellCount += width;
    previousLine = line;
  }
  return cellCount;
}
