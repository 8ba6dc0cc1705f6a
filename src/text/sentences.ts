import { groupAdjacent } from "./counts.ts";
import { isAssertable, MATH } from "./markers.ts";
import { CODE_SPAN, FOOTNOTE_MARK, IMAGE, LINE_MARKERS, LINK } from "./markup.ts";
import { splitRunOn } from "./run-on.ts";

const segmenter = new Intl.Segmenter("en", { granularity: "sentence" });
/** The segmenter copies its whole input for each segment, so long text is processed in windows. */
const WINDOW_CHARACTERS = 4000;
const RUN_ON_TAIL_CHARACTERS = 400;

const BLOCK_BREAK = /\n(?:(?=[ \t]*(?:\r?\n|[>|]|[-*+] |\d{1,3}[.)] |#{1,6} ))|(?<=^#{1,6} .{1,200}\n))/m;
const NON_FINAL_ABBREVIATION =
  /\b(?:Mrs?|Ms|Messrs|Mme|Drs?|Prof|Rev|Hon|St|Mt|Gen|Col|Capt|Maj|Adm|Cpl|Pvt|Cmdr|Lt|Sgt|Gov|Sen|Rep|vs?|cf|viz|approx|[eE]\.g|[iI]\.e)\./g;
const ABBREVIATION_BEFORE_NUMBER =
  /\b(?:nos?|figs?|vols?|pp?|ch|sec|eq|art|ca?|al|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\.(?= ?[([]?\d)/gi;
/** Initials and similar abbreviations end a sentence only before a common sentence-initial word. */
const AMBIGUOUS_ABBREVIATION =
  /(?=\p{Lu}|[ap]\.)(?<![\p{L}\d°'’])(?:(?:\p{Lu}\.){1,6}|(?:Ph\.D|[ap]\.m|Inc|Ltd|Co|Corp|Jr|Sr|Bros)\.)(?! (?:The|This|That|These|Those|There|Then|They|It|Its|In|If|He|She|We|You|But|And|However|When|What|After|An?|As|I)[ ,])/gu;
/** A reference such as `[7]` stays with the sentence before it. */
const NUMBERED_MARK = /\[(?<=[.!?。！？\]]\[)\d[\d, –-]{0,20}\](?!\()/g;
/** Spans that contain no sentence boundary. */
const ENCLOSED = /「[^「」]{0,400}」|『[^『』]{0,400}』|（[^（）]{0,400}）/g;
const EMPHASIZED = /(?<![\w*])(\*{1,3}|_{1,2})(?=[^\s*_])([^*_]{1,400})(?<=\S)\1(?![A-Za-z\d])/g;

/** Splits `markdown` into sentences, each an exact substring, without list or blockquote markers. */
export function splitSentences(markdown: string): string[] {
  return markdown.split(BLOCK_BREAK).flatMap((block) => splitBlockSentences(block.trim().replace(LINE_MARKERS, "")));
}

/** The maximal exact substrings of `markdown` that consist of assertable sentences. */
export function splitAssertable(markdown: string): string[] {
  if (isAssertable(markdown)) return [markdown];
  const spans = locateParts(markdown, splitSentences(markdown)).map((span) => ({
    ...span,
    isAssertable: isAssertable(markdown.slice(span.start, span.end), markdown),
  }));
  return groupAdjacent(spans, (span, previous) => span.isAssertable === previous.isAssertable)
    .filter(([first]) => first.isAssertable)
    .map((group) => markdown.slice(group[0].start, group.at(-1)?.end));
}

/** The position of each of `parts`, which are substrings of `text` in order. */
export function locateParts(text: string, parts: string[]): { start: number; end: number }[] {
  let end = 0;
  return parts.map((part) => {
    const start = text.indexOf(part, end);
    end = start + part.length;
    return { start, end };
  });
}

function splitBlockSentences(block: string): string[] {
  const masked = maskFalseBoundaries(block);
  const blockSentences: string[] = [];
  for (let start = 0; start < block.length;) {
    const end = start + WINDOW_CHARACTERS;
    const lengths = Array.from(segmenter.segment(masked.slice(start, end)), ({ segment }) => segment.length);
    if (end < block.length && lengths.length > 1) lengths.pop();
    else if (end < block.length) {
      // The window has no sentence boundary. Its own end may be inside a word or a quantity.
      const lastSegment = splitRunOn(block.slice(end - RUN_ON_TAIL_CHARACTERS, end)).at(-1) ?? "";
      lengths[0] = block.slice(start, end).lastIndexOf(lastSegment);
    }
    for (const length of lengths) {
      blockSentences.push(block.slice(start, start + length).trim());
      start += length;
    }
  }
  return blockSentences.filter((sentence) => sentence !== "");
}

/** Masks the punctuation in `block` that does not end a sentence. The length is unchanged. */
function maskFalseBoundaries(block: string): string {
  const maskTerminators = (match: string): string => match.replace(/[.!?。！？．]/g, "x");
  const maskAsLetters = (match: string): string => "X".repeat(match.length);
  const maskAsClosers = (match: string): string => ")".repeat(match.length);
  return block
    .replace(/[\r\n]/g, " ")
    .replace(CODE_SPAN, maskAsLetters)
    .replace(MATH, (match) => maskAsLetters(match).replace(/XXX$/, match.endsWith(".$$") ? ".))" : "XXX"))
    .replace(IMAGE, maskAsLetters)
    .replace(FOOTNOTE_MARK, maskAsClosers)
    .replace(NUMBERED_MARK, maskAsClosers)
    .replace(LINK, (match, label: string) => `(${maskTerminators(label)}`.padEnd(match.length, ")"))
    .replace(NON_FINAL_ABBREVIATION, maskTerminators)
    .replace(ABBREVIATION_BEFORE_NUMBER, maskTerminators)
    .replace(AMBIGUOUS_ABBREVIATION, maskTerminators)
    .replace(/https?:\/\/[!-~]*[\w/]|\w[.?!](?=\w)|\.(?<![^\s(/]\.)(?=\w)/g, maskTerminators)
    .replace(ENCLOSED, (match: string, index: number, text: string) =>
      /^[「『]/.test(match) && /^[「『\s]/.test(text.charAt(index + match.length))
        ? maskTerminators(match.slice(0, -2)) + match.slice(-2)
        : maskTerminators(match),
    )
    .replace(
      EMPHASIZED,
      (_, marks: string, inside: string) =>
        maskAsLetters(marks) + maskTerminators(inside.slice(0, -1)) + inside.slice(-1) + maskAsClosers(marks),
    )
    .replace(/[!?](?=["'”’)]{0,2} [a-z])/g, "x")
    .replace(/[「『（(["“](?<=[。！？].)/g, "X");
}
