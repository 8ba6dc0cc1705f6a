import { parseDocument } from "yaml";
import { sourceNoteMessages } from "../messages/sources.ts";
import { memoize } from "../text/counts.ts";
import { CODE, transformOutsideMatches } from "../text/markup.ts";
import { normalizeText } from "./decode-text.ts";
import type { ExtractedDocument } from "./format.ts";
import { getAttribute, isHidden, isStruck } from "./visibility.ts";

const PARAGRAPH_CHARACTER = String.raw`(?:[^~\n]|~(?!~)|\n(?![ \t]*\n))`;
const COMMENT_BODY = String.raw`%%(?!\{)(?:[^%]|%(?!%)){1,4000}`;
/**
 * Strikethrough, CriticMarkup's deletions and comments, and Obsidian's and MDX's comments. A single tilde is text, since
 * it also means "about" or a range.
 */
const DELETED_TEXT = new RegExp(
  [
    String.raw`\{~~[^~]{1,2000}~>(?<replacement>[^~]{0,2000})~~\}`,
    String.raw`\{\+\+(?<insertion>[^{}]{1,2000})\+\+\}`,
    String.raw`\{(?:--[^{}]{1,2000}--|>>[^{}]{1,2000}<<|/\*[^{}]{1,2000}\*/)\}`,
    String.raw`(?<![\\~])~~(?=[^\s~])${PARAGRAPH_CHARACTER}{1,4000}(?<![\s\\])~~(?!~)`,
    // Inside a sentence, `%%` is also an operator, a format specifier or a Jupyter command.
    String.raw`(?=%%)(?<=^[ \t]{0,20}|[.!?。] )${COMMENT_BODY}%%(?!\S)`,
    String.raw`(?=%%\S)(?<=\s)${COMMENT_BODY}(?<!\s)%%(?!\S)`,
    String.raw`%%(?<=\s%%)(?:[^%\n]|%(?!%)){1,4000}%%[ \t]{0,20}$`,
  ].join("|"),
  "gmu",
);
const TAG = /(?<!\\)<(\/?)([a-z][a-z\d]{0,11})(\s[^<>]{0,2000})?>/gi;
/** Those of mdBook, MkDocs, Jekyll, VitePress and Obsidian. One group holds the target. */
const INCLUDE =
  /\{\{ ?#(?:include|rustdoc_include|playground) ([^{}\n]{1,500})\}\}|^--8<-- "?([^"\n]{1,500})"?$|\{%-? include(?:_relative)? ([^%\n]{1,500})%\}|^<<< (@?\.{0,2}\/\S{1,500})$|!\[\[([^[\]\n]{1,500})\]\]/gm;
const TITLE_DIRECTIVE = /\{\{ ?#title [^{}\n]*\}\}/g;
const DISPLAY_MATH =
  /^[ \t]{0,8}(?:\$\$|\\{1,2}\[)[ \t]*\n((?:[^$\n]{1,1000}\n){1,50}?)[ \t]*(?:\$\$|\\{1,2}\])[ \t]*$/gm;
/** MathJax's delimiters, which are escaped parentheses unless TeX stands between them. */
const INLINE_MATH = /\\{1,2}\((?=[^\n()]{0,200}(?:\\[a-z]|[\^_=]))((?:[^\\\n$]|\\(?!\\?[()])){1,500}?)\\{1,2}\)/g;
/** Converters escape parentheses too. Without a TeX command, words or an escaped underscore mean prose. */
const ESCAPED_PROSE = /^(?!.*\\[a-z]).*(?:[a-z]{2} [a-z]{2}|\\_|(?<![a-z])[a-z]{4})/i;

const FRONT_MATTER =
  /^\n*(---|\+\+\+)[ \t]*\n((?:#.*\n)*(?:[\p{L}_][\p{L}\w -]{0,40}[:=][^]*?\n)?)(?:\1|\.\.\.)[ \t]*(?:\n|$)/u;

/**
 * Resolves the syntax that Markdown's dialects add: removes struck and hidden text, writes TeX on one line between
 * dollar signs, and removes include directives with a note.
 */
function resolveExtensions(markdown: string): Pick<ExtractedDocument, "markdown" | "notes"> {
  const resolved = transformOutsideMatches(markdown, CODE, (text) =>
    removeDeletedElements(text)
      .replace(DELETED_TEXT, "$<replacement>$<insertion>")
      // Markdown would take "more than" for a quotation.
      .replace(/^>(?==? ?\d+(?:[.,]\d+)?(?:%| ?[a-zµ]))(?! )/gm, "\\>")
      .replace(DISPLAY_MATH, (_, tex: string) => `$$${tex.replace(/\s+/g, " ").trim()}$$`)
      .replace(INLINE_MATH, (match, tex: string) => (ESCAPED_PROSE.test(tex) ? match : `$${tex.trim()}$`)),
  );
  const targets: string[] = [];
  // mdBook expands a directive inside a listing too.
  const withoutIncludes = resolved.replace(TITLE_DIRECTIVE, "").replace(INCLUDE, (match: string, ...groups) => {
    const index: number = groups.at(-2);
    if (resolved[index - 1] === "`" || resolved[index - 1] === "\\") return match;
    targets.push(String(groups.find(Boolean)).trim());
    return "";
  });
  const fileName = targets[0]?.replace(/.*[/\\]/, "");
  const notes = fileName === undefined ? [] : [sourceNoteMessages.includesNotLoaded(targets.length, fileName)];
  return { markdown: withoutIncludes, notes };
}

function isDeletedTag(name: string, attributes: string): boolean {
  const [style, className, hidden] = ["style", "class", "hidden"].map((key) => getAttribute(attributes, key));
  const isFlagged = /\shidden(?![\w=-])/i.test(attributes.replace(/"[^"]*"|'[^']*'/g, ""));
  return isStruck(name, style, className) || isHidden(style, isFlagged ? "" : hidden);
}

/**
 * Whether prose mentions two `name` tags instead of applying them to `content`. Tags that stand apart from it are
 * mentioned if they lie in different paragraphs, or are `<s>`, which is also the sentence token of language models.
 */
function isMentionedPair(name: string, content: string): boolean {
  if (/^(?:[ ./…]{0,5}| (?:and|or) |[とや])$/.test(content)) return true;
  const standsApart = /^(?:[ ,.)、」]|" )/.test(content) && /(?:[ (、「]| ")$/.test(content.slice(-2));
  return standsApart && (name === "s" || content.slice(0, 2000).includes("\n\n"));
}

/** Removes struck and hidden HTML elements, which may span paragraphs. One that is never closed is left. */
function removeDeletedElements(markdown: string): string {
  const getOpenTags = memoize((_name: string): { index: number; end: number; isDeleted: boolean }[] => []);
  const deletedSpans: { start: number; end: number }[] = [];
  for (const { 0: tag, 1: slash, 2: tagName = "", 3: attributes = "", index } of markdown.matchAll(TAG)) {
    const name = tagName.toLowerCase();
    if (!slash) getOpenTags(name).push({ index, end: index + tag.length, isDeleted: isDeletedTag(name, attributes) });
    const openTag = slash ? getOpenTags(name).pop() : undefined;
    if (!openTag?.isDeleted) continue;
    const isBare = openTag.end - openTag.index === tag.length - 1;
    if (isBare && isMentionedPair(name, markdown.slice(openTag.end, index))) continue;
    while ((deletedSpans.at(-1)?.end ?? 0) > openTag.index)
      openTag.index = Math.min(openTag.index, deletedSpans.pop()?.start ?? 0);
    deletedSpans.push({ start: openTag.index, end: index + tag.length });
  }
  const starts = [0, ...deletedSpans.map(({ end }) => end)];
  return starts.map((start, spanIndex) => markdown.slice(start, deletedSpans[spanIndex]?.start)).join("");
}

/** Markdown with Unix line ends, and the title, author and date of its YAML or TOML front matter. */
export function parseMarkdown(text: string): ExtractedDocument {
  const markdown = normalizeText(text);
  const [frontMatter, fence, body = ""] = FRONT_MATTER.exec(markdown) ?? [];
  const content = resolveExtensions(markdown.slice(frontMatter?.length));
  if (frontMatter === undefined) return content;

  const yaml = fence === "+++" ? body.replace(/^(\w+) *= */gm, "$1: ") : body;
  // Each field is parsed separately, so that a syntax error in one does not discard the others.
  const readField = (key: string): string | undefined => {
    const value = new RegExp(`^(?:${key}):(.*(?:\\n[ \\t-].*){0,50})`, "im").exec(yaml)?.[1]?.slice(0, 2000);
    if (value === undefined) return undefined;
    const document = parseDocument(`value:${value}`, { schema: "failsafe", logLevel: "silent" });
    const isLiteral = document.errors.length > 0 || /^ *\*/.test(value);
    return (isLiteral ? value : stringifyField(document.toJS())).trim() || undefined;
  };
  return { ...content, title: readField("title"), author: readField("authors?"), date: readField("date|pubDate") };
}

function stringifyField(value: unknown): string {
  if (typeof value !== "object" || value === null) return typeof value === "string" ? value : "";
  return "name" in value ? stringifyField(value.name) : Object.values(value).map(stringifyField).join(", ");
}
