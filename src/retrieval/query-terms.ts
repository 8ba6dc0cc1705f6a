import type { Source } from "../sources/source.ts";
import { QUESTION_FRAMING } from "../text/sentence-patterns.ts";
import { extractTerms } from "../text/terms.ts";

const ROOT_LETTERS = 6;
const MAX_FILE_NAME_LENGTH = 255;
const NAME = /(?:(?<!^|[.?!] )\b[A-Z]\w+|\b[A-Z]{2}\w*)(?: [A-Z]\w+)*/g;

/** The distinct terms of `question`, without its interrogative phrasing. */
export function extractQueryTerms(question: string): string[] {
  const subject = extractTerms(question.replace(QUESTION_FRAMING, " "));
  return [...new Set(subject.length > 0 ? subject : extractTerms(question))];
}

/** The terms of each name in `question`: a run of capitalised words, other than a sentence's first word. */
export function extractQueryNames(question: string): string[][] {
  const names = question.replace(QUESTION_FRAMING, ",").match(NAME) ?? [];
  return names.map(extractTerms).filter((name) => name.length > 0);
}

/** The names of a source, which apply to all its passages: its title, the title's initials and its file name. */
export function getSourceNames({ title, origin }: Pick<Source, "title" | "origin">): string {
  const initials = title.replace(/^(?:The|An?) /, "").match(/\b[A-Z](?=[a-z])/g) ?? [];
  const file = /[^/]*(?=\.[a-z]{2,4}$)/i.exec(origin.slice(-MAX_FILE_NAME_LENGTH))?.[0] ?? "";
  const titleTerms = new Set(extractTerms(title));
  const others = `${initials.length > 2 ? initials.join("") : ""} ${file}`.split(/[\s._-]+/);
  return [
    title,
    ...new Set(
      others.filter((word) => /\p{L}/u.test(word) && !extractTerms(word).every((term) => titleTerms.has(term))),
    ),
  ].join(" ");
}

/** The prefix that `term` shares with related words, as "invent" does with "invention". */
export function getTermRoot(term: string): string {
  return /^[a-z]/.test(term) ? term.slice(0, ROOT_LETTERS) : term;
}
