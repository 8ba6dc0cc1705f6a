import { CODE, LIST_MARKER, transformOutsideMatches } from "../text/markup.ts";
import { isByline } from "./build-source.ts";
import { normalizeText } from "./decode-text.ts";
import type { ExtractedDocument } from "./format.ts";
import { parseMarkdown } from "./parse-markdown.ts";

const LEGEND = /^((?:.+\n){1,6})\n*-{20,}\n+[【《]テキスト中に現れる記号について[】》][^]*?\n-{20,}\n/;
const NOTE = /［＃(?:[^［］\n]|［[^［］\n]*］)*］/g;
const KANA_RUBY = /(?<=[\p{L}〕※])《[\p{sc=Hiragana}\p{sc=Katakana}ー・／″＼ ]+》/gu;
const MARKED_RUBY = /｜([^｜《\n]{1,50})《[^《》\n]*》/g;
/** A character that Shift_JIS lacks, described in a note by its code point. */
const RARE_CHARACTER = /※［＃[^［］\n]{0,200}?U\+([\dA-F]{4,5})[^［］\n]{0,200}］/g;

/** In columns. A wider line is an unwrapped paragraph. */
const MAX_WRAP_COLUMNS = 130;
const MAX_HEADING_COLUMNS = 70;

const MARKDOWN_BLOCK = /^(?:#{1,6} \S|```)/m;
const SENTENCE_END = /[.!?。！？…][」』）)"'”’]{0,2}$|」$/;
const UNDERLINE = /^(?:={3,}|-{3,})$/;
const MARKED_HEADING = /^(?:[■◆□◇▼]\s*(.+)|【(.+)】)$/;
/** A line after a blank one, and tildes below it. Markdown would read them as the opening of a code block. */
const TILDE_UNDERLINE = /(?<=^|\n\r?\n)([^\s~][^\r\n]{0,69})\r?\n(~{4,80})(?=\r?\n)/g;
/** One such line alone is a heading. */
const BOX_LINES = /(?:^[ \t\u3000]*[□■☐☑☒].*(?:\n|$)){2,1000}/gm;

/** Aozora Bunko texts start with a title, author and legend, contain ruby and notes, and end with a colophon. */
function parseAozora(text: string): ExtractedDocument {
  const [head = "", names] = LEGEND.exec(text) ?? [];
  const isAozora = head !== "" || text.includes("［＃") || (text.includes("\n底本：") && text.includes("青空文庫"));
  const body = isAozora ? text.slice(head.length).replace(/\n(?:底本：|［＃本文終わり］)[^]*/, "") : text;
  const markdown = body
    .split("\n")
    .map((line) => (/[大中小]見出し］/.test(line) ? `\n■${line.replace(NOTE, "").trim()}\n` : line))
    .join("\n")
    .replace(RARE_CHARACTER, (_, code: string) => normalizeText(String.fromCodePoint(Number.parseInt(code, 16))))
    // Any other is replaced by its reading.
    .replace(/※［＃[^［］\n]*］《([^《》\n]*)》/g, "$1")
    .replace(NOTE, "")
    .replace(MARKED_RUBY, "$1")
    .replace(isAozora ? /《[^《》\n]*》|｜/g : KANA_RUBY, "");
  const lines = names?.trim().split("\n");
  return lines ? { title: lines[0], author: lines.slice(1).at(-1), markdown } : { markdown };
}

/** Converts plain text to Markdown, detecting conventional headings, lists and paragraphs. */
export function parseText(text: string): ExtractedDocument {
  const source = text.replace(TILDE_UNDERLINE, replaceTildes);
  // Plain text has no strikethrough. There, `<s>` is a token or a placeholder.
  const extracted = parseMarkdown(MARKDOWN_BLOCK.test(source) ? source : escapeStrikeTags(source));
  if (MARKDOWN_BLOCK.test(extracted.markdown)) return extracted;
  const { markdown, ...metadata } = { ...extracted, ...parseAozora(extracted.markdown) };
  const chunks = markdown
    .replace(BOX_LINES, formatChecklist)
    .replace(/^([ \t]*)[・•●◦‣▪][ \t\u3000]*/gm, "$1- ")
    .split(/\n[ \t\u3000\n]*\n/)
    .map((chunk) => chunk.split("\n").filter((line) => line.trim() !== ""))
    .filter((lines) => lines.length > 0);
  const marked = chunks.map((lines, index) =>
    formatChunk(lines, {
      isFirst: index === 0 && !metadata.title,
      // A short line that ends the text or follows a colon is not a heading.
      mayHead: index < chunks.length - 1 && !/[:：]$/.test(chunks[index - 1]?.at(-1)?.trimEnd() ?? ""),
    }),
  );
  return { ...metadata, markdown: marked.join("\n\n") };
}

function escapeStrikeTags(text: string): string {
  return transformOutsideMatches(text, CODE, (prose) => prose.replace(/(?<!\\)<\/?s>/g, "\\$&"));
}

/** An underline is about as long as its heading, which a code fence seldom is. */
function replaceTildes(match: string, heading: string, tildes: string): string {
  return tildes.length >= heading.length - 1 ? `${heading}\n----` : match;
}

/** Among lines that open with a square, an empty one is an unchecked box and a filled one a checked box. */
function formatChecklist(lines: string): string {
  if (!/[□☐]/.test(lines)) return lines;
  return lines.replace(/^[ \t\u3000]*([□■☐☑☒])[ \t\u3000]*/gm, (_, box: string) =>
    /[□☐]/.test(box) ? "- [ ] " : "- [x] ",
  );
}

/** Converts the lines between two blank lines to Markdown. */
function formatChunk(lines: string[], { isFirst, mayHead }: { isFirst: boolean; mayHead: boolean }): string {
  const maxWidth = lines.reduce((width, line) => Math.max(width, measureWidth(line)), 0);
  const marked: string[] = [];
  let opensParagraph = true;
  for (const [index, raw] of lines.entries()) {
    const line = raw.trim();
    const next = lines[index + 1];
    if (UNDERLINE.test(line)) continue;
    // Had the line been wrapped, more would have fitted on it.
    const endsEarly = measureWidth(raw) < maxWidth * 0.6 || maxWidth > MAX_WRAP_COLUMNS;
    const isItem = LIST_MARKER.test(raw);
    const nextIsNew = next !== undefined && /^[^a-z \t]/.test(next) && !(isItem && LIST_MARKER.test(next));
    const standsAlone =
      next === undefined ? mayHead && index === 0 : (endsEarly && nextIsNew) || (isFirst && isByline(next));
    if (isFirst && isByline(line)) {
      marked.push(`\n${line}\n`);
      continue;
    }
    const isUnderlined = next !== undefined && UNDERLINE.test(next.trim());
    if (isUnderlined || MARKED_HEADING.test(line) || (opensParagraph && standsAlone && isHeadingLike(line))) {
      marked.push(`\n${isFirst && marked.length === 0 ? "#" : "##"} ${line.replace(MARKED_HEADING, "$1$2")}\n`);
      opensParagraph = true;
      continue;
    }
    opensParagraph = SENTENCE_END.test(line) && (endsEarly || /^[\u3000\t]/.test(next ?? ""));
    const isEnded = isItem ? endsEarly && nextIsNew : opensParagraph;
    marked.push((isItem ? raw : line) + (isEnded ? "\n" : ""));
  }
  return marked.join("\n");
}

function isHeadingLike(line: string): boolean {
  const endsLikeProse = /[.!。！,、;:：」"”]$/.test(line) && !/^[A-Z][A-Z\d .]+$/.test(line);
  return (
    measureWidth(line) <= MAX_HEADING_COLUMNS &&
    /\p{L}/u.test(line) &&
    !endsLikeProse &&
    !/^(?:[-*+>|―—<]|https?:|By )/.test(line)
  );
}

function measureWidth(line: string): number {
  return line.length + (line.match(/[\u3000-\u9FFF\uFF00-\uFF60]/g)?.length ?? 0);
}
