// Markers that source parsers write into their Markdown, and that generation and verification respect.

import { CODE_SPAN } from "./markup.ts";

const UNREADABLE = /\[unreadable: ([^[\]\n]{1,40})\]/g;
/** A parser may have escaped the brackets. A box in a code span or in `name[ ]` is code. */
const UNCHECKED_BOX = /(?<![\w`\]])\\?\[ \\?\](?![`(])/;

/**
 * TeX between `$$` (group 1) or `$` (group 2). Inline TeX touches both of its delimiters, and one that touches a word
 * or opens with a digit needs TeX syntax or no prose inside, so that prices and shell variables do not match.
 * Neither do words between two price ratings such as `$$`. The first dollar sign precedes every lookaround, so that the
 * engine skips other text quickly.
 */
export const MATH = new RegExp(
  String.raw`\$(?<![\\$]\$)(?:` +
    String.raw`\$(?![^$\\^_{=<>+]{0,1000}(?: \p{L}{2,20} |[、。,] ?\p{L}{2}|\p{sc=Hiragana})[^$\\^_{=<>+]{0,1000}\$)([^$]{1,4000})\$\$(?!\$(?!\S))|` +
    String.raw`(?!\d[\d.,]{0,20}[kmbKMB]?,? \p{Ll}{2,20} )(?:(?=[^$\n]{0,1000}[\\^{])|(?<!\w\$)(?!\d[^$\n]{0,1000}(?:\p{L}{2}|\p{Lo}))(?![^$\n]{1,1000}\$\w))` +
    String.raw`(?![\s$])([^$\n]{1,1000})(?<![\s\\]| (?:US|HK|NZ|AU|CA|NT))\$(?!\d|\{[A-Za-z_]{2}))`,
  "gu",
);

/** Inline text that is not Markdown. */
export const CODE_OR_MATH = new RegExp(`${CODE_SPAN.source}|${MATH.source}`, "gu");

/** The placeholder for a meaningful element that cannot be parsed. `kind` is an English noun, such as `equation`. */
export function formatUnreadableMarker(kind: string): string {
  return `[unreadable: ${kind.replace(/[[\]\n]/g, "").slice(0, 40)}]`;
}

/** The kind of each unreadable element in `markdown`, in order. */
export function listUnreadableKinds(markdown: string): string[] {
  return Array.from(markdown.matchAll(UNREADABLE), ([, kind = ""]) => kind);
}

/**
 * Whether `quote` may be stated as a fact: it has no unreadable element and no unchecked box. With `context`, the
 * passage that holds the quote, a box also governs the rest of its line and the items nested under it.
 */
export function isAssertable(quote: string, context = quote): boolean {
  if (!quote.includes("[") && !context.includes("[")) return true;
  if (quote.search(UNREADABLE) >= 0 || UNCHECKED_BOX.test(quote)) return false;
  const index = UNCHECKED_BOX.test(context) ? context.indexOf(quote) : -1;
  if (index < 0) return true;
  let innerIndent = Infinity;
  for (const line of context.slice(0, index).split("\n").toReversed()) {
    const indent = line.length - line.trimStart().length;
    if (indent >= innerIndent) continue;
    if (UNCHECKED_BOX.test(line)) return false;
    if (line.includes("[x] ")) return true;
    innerIndent = indent;
  }
  return true;
}
