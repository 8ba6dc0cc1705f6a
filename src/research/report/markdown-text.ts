import { redactUrl } from "../../access/redact-url.ts";
import { sumValues } from "../../text/counts.ts";
import { UNSPACED_CHARACTER } from "../../text/markup.ts";
import { toPlainText } from "../../text/plain-text.ts";
import { toSingleLine } from "../../verification/sentences.ts";
import type { SourceMetadata } from "../findings/schema.ts";

const MARKUP = /[\\`*[\]<|~]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|&(?=#?\w{1,40};)/gu;
/** The characters that make Markdown autolink a bare URL or email address. */
const AUTOLINK_TRIGGER = /:(?=\/\/)|(?<=www)\.|(?<=\S)@/gi;
const BLOCK_MARKER = /^[#>+=-]|(?<=^\d{1,9})[.)](?= |$)/;
/** Markdown would drop these, or a terminal interpret them. */
const NON_PRINTABLE = /^\s|\s$|[\p{Cc}\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu;
const LINKED_LABEL = /^\[((?:\\.|[^\]\\])*)\]\((https?:\/\/[^\s()]+)\)/;
const GRADE_SUFFIX = /(?:, grade |、評価 )([^,、]{1,3})[,、][^,、]*$/;

/** Escapes untrusted `line` so that Markdown renders exactly that text. `unescapeMarkdown` is the inverse. */
export function escapeMarkdownLine(line: string): string {
  return line
    .replace(MARKUP, "\\$&")
    .replace(AUTOLINK_TRIGGER, "\\$&")
    .replace(BLOCK_MARKER, "\\$&")
    .replace(NON_PRINTABLE, (character) => `&#${character.charCodeAt(0)};`);
}

/** Collapses untrusted `text` to one line and escapes it for Markdown. */
export function escapeMarkdown(text: string): string {
  return escapeMarkdownLine(toSingleLine(text));
}

export function unescapeMarkdown(markdown: string): string {
  return markdown.replace(/\\([!-/:-@[-`{-~])|&#(\d{1,5});/g, (_, escaped?: string, code?: string) => {
    return escaped ?? String.fromCharCode(Number(code));
  });
}

/** Converts a Markdown `quote` to plain text for a report, preserving line breaks. */
export function formatDisplayQuote(quote: string): string {
  const displayText = quote
    .split("\n")
    .map((line) => toPlainText(line.startsWith("|") ? line.replace(/^\||\|$/g, "").replace(/(?<!\\)\|/g, "·") : line))
    .join("\n");
  return /^(?:```|~~~)/.test(quote) || !displayText.trim() ? quote : displayText.trim();
}

type SourceLabel = Pick<SourceMetadata, "title" | "origin" | "url">;

/** A source in Markdown: its title as a link, or with the name of its file. */
export function formatSourceLabel({ title, origin, url }: SourceLabel): string {
  if (!url || !/^https?:\/\//i.test(url) || !URL.canParse(url))
    return `${escapeMarkdown(title || origin)} (${escapeMarkdown(origin)})`;
  const target = redactUrl(url).replace(/[\s()<>\\|`]/g, (each) => `%${each.charCodeAt(0).toString(16).toUpperCase()}`);
  return `[${escapeMarkdown(title || origin)}](${target})`;
}

/** Parses the source and grade from the first line of a reference. */
export function parseSourceLabel(line: string): SourceLabel & { grade: string | undefined } {
  const grade = GRADE_SUFFIX.exec(line)?.[1];
  const [, linked, url] = LINKED_LABEL.exec(line) ?? [];
  if (url) return { title: unescapeMarkdown(linked ?? ""), origin: url, url, grade };
  const label = unescapeMarkdown(line.replace(GRADE_SUFFIX, ""));
  const [, title = label, origin = label] = /^(.{0,1000}) \(((?:[^()]|\([^()]*\)){1,300})\)$/.exec(label) ?? [];
  return { title, origin, url: null, grade };
}

/** The limit for the whole of `executive_summary.md`. */
export const MAX_SUMMARY_FILE_WORDS = 150;
/** The limit for the summary's sentences, excluding the heading, citation markers and last line. */
export const MAX_SUMMARY_WORDS = 138;

const segmenter = new Intl.Segmenter("ja", { granularity: "word" });

/** Words as `wc -w` counts them, and by dictionary where a script has no spaces. */
export function countWords(text: string): number {
  const countRunWords = (run: string): number =>
    UNSPACED_CHARACTER.test(run) ? [...segmenter.segment(run)].filter(({ isWordLike }) => isWordLike).length : 1;
  return sumValues((text.match(/\S{1,1000}/g) ?? []).map(countRunWords));
}
