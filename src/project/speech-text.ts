import { estimateTokens } from "../models/tokens.ts";
import { getPrimaryTag } from "../text/language-tags.ts";
import type { Beat, Project } from "./schema.ts";

/** Maps written forms to spoken forms. Plain JSON. */
export type Pronunciations = Record<string, string>;

/** A letter or digit of a script that puts spaces between words. */
const SPACED_SCRIPT_CHARACTER =
  /(?![\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{scx=Thai}])[\p{L}\p{M}\p{N}]/u;

/** Input limits of one speech request: OpenAI's endpoint, its gpt-4o-mini-tts model, and Google Cloud Text-to-Speech. */
export const MAX_NARRATION_LENGTH = 4096;
const MAX_TOKENS = 2000;
const MAX_BYTES = 5000;

/** Split points in order of preference: after a sentence, after a clause or word, between any two characters. */
const BREAKS = [/^.*(?:[.!?]["”’)]?\s|[。！？][」』）]?)/s, /^.*[\s、，]/s, /^.*[^\ud800-\udbff]/s];

/** The pronunciations for the language of `beat`. */
export function getPronunciations(
  project: Pick<Project, "lang" | "pronunciations">,
  beat?: Pick<Beat, "lang">,
): Pronunciations {
  return project.pronunciations[getPrimaryTag(beat?.lang ?? project.lang)] ?? {};
}

/** The occurrences of written forms in `text`: longest match first, and whole words only in spaced scripts. */
export function findPronunciations(
  text: string,
  pronunciations: Pronunciations,
): { start: number; end: number; spoken: string }[] {
  const present = Object.entries(pronunciations)
    .filter(([written]) => written !== "" && text.includes(written))
    .sort(([a], [b]) => b.length - a.length);
  const isInsideWord = (index: number): boolean =>
    SPACED_SCRIPT_CHARACTER.test(text.charAt(index - 1)) && SPACED_SCRIPT_CHARACTER.test(text.charAt(index));
  const matches = [];
  for (let start = 0; start < text.length;) {
    const entry = present.find(
      ([word]) => text.startsWith(word, start) && !isInsideWord(start) && !isInsideWord(start + word.length),
    );
    if (entry) matches.push({ start, end: start + entry[0].length, spoken: entry[1] });
    start += entry?.[0].length ?? 1;
  }
  return matches;
}

/** Replaces written forms by spoken forms in one pass. */
export function applyPronunciations(text: string, pronunciations: Pronunciations): string {
  const matches = findPronunciations(text, pronunciations);
  const parts = matches.map(({ start, spoken }, index) => text.slice(matches[index - 1]?.end ?? 0, start) + spoken);
  return parts.join("") + text.slice(matches.at(-1)?.end ?? 0);
}

/** Splits `text` into one or more parts that each fit one speech request after `pronunciations` are applied. */
export function splitNarration(
  text: string,
  pronunciations: Pronunciations = {},
  limit = MAX_NARRATION_LENGTH,
): string[] {
  const parts: string[] = [];
  let rest = text.trim();
  while (rest.length > limit) {
    const window = rest.slice(0, limit);
    const part = BREAKS.map((pattern) => pattern.exec(window)?.[0]).find(Boolean) ?? window;
    parts.push(part.trimEnd());
    rest = rest.slice(part.length).trimStart();
  }
  return [...parts, rest].flatMap((part) =>
    exceedsSpeechLimit(applyPronunciations(part, pronunciations)) && limit > 1
      ? splitNarration(part, pronunciations, limit / 2)
      : part,
  );
}

function exceedsSpeechLimit(text: string): boolean {
  return text.length > MAX_NARRATION_LENGTH || estimateTokens(text) > MAX_TOKENS || Buffer.byteLength(text) > MAX_BYTES;
}
