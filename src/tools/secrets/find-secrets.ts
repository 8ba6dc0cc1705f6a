import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types";

export type Span = [start: number, end: number];

/** A file could turn off scanning with a comment; the others need a file name, or are replaced by `findPrivateKeys`. */
const EXCLUDED_RULE = /-rule-(?:filter-comments|gcp|privatekey)$/;
const SECRET_NAME = "(?:secret|token|passw(?:or)?d|(?:api|access|account|secret|private)[_-]?key)";
const QUOTE = "(?:\\\\?[\"'`])";
/** From the end of a name to its value: `": `, `"] = `, `: string = `, ` := ` or ` => `. */
const ASSIGNMENT = String.raw`${QUOTE}?\]?(?:: ?&?[a-z]{3,6})?[ \t]{0,40}(?::=|=>|[:=])[ \t]{0,40}`;
/** A leading `$` or `%` is a variable reference. */
const QUOTED_VALUE = String.raw`${QUOTE}(?![$%])([\w.~+/=!@#$%^&*()-]{16,512})(?=${QUOTE})`;
const UNQUOTED_VALUE = String.raw`([\w+/=-]{16,512})(?=$|[\s&]|${QUOTE})`;
/** Before other punctuation an unquoted value may be an identifier, which rarely has three groups of digits. */
const RANDOM_VALUE = String.raw`(?=(?:[a-z_.+/=-]{0,40}\d{1,40}(?!\d)){3})([\w.+/=-]{16,512})(?![\w.+/=(-])`;
/** Patterns that the preset lacks. The secret is the last group, or else the whole match, and must contain a digit. */
const EXTRA_PATTERNS = [
  /\b(?:sk-|tvly-|xai-|AIza|GOCSPX-|ya29\.|1\/\/0)[\w-]{28,}/g,
  /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g,
  /(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}/g,
  /\bBearer ([\w.~+/=-]{20,})/g,
  /\bAuthorization\W{1,8}Basic ([\w+/=]{12,})/gi,
  new RegExp(`${SECRET_NAME}${ASSIGNMENT}(?:${QUOTED_VALUE}|${UNQUOTED_VALUE})`, "gi"),
  new RegExp(`${SECRET_NAME}(?:${ASSIGNMENT}|>)${RANDOM_VALUE}`, "gi"),
  // Any `*_KEY` constant, unless its value has separators, as cache keys and object paths do.
  new RegExp(String.raw`_KEY${ASSIGNMENT}${QUOTE}?([A-Za-z\d]{24,512})(?![\w./(-])`, "g"),
];
const URL_PASSWORD = /^[\w+:]+:\/\/[^:/]+:([^@]+)@/d;
const PRIVATE_KEY_HEADER = /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY/g;
const PRIVATE_KEY_LINE = /(?<!\\)(?:[A-Za-z\d+/=]{40,}|[A-Za-z\d+/=]{1,39}(?=(?:\s|\\[rn]){0,80}-----END ))/g;
const MAX_PRIVATE_KEY_CHARACTERS = 10_000;
/**
 * Every secret has a run of this many word characters and hyphens, or a match of `SECRET_MARKER` in or before it.
 * A new pattern, here or in the preset, that matches shorter runs needs a marker.
 */
const MIN_TOKEN_CHARACTERS = 20;
const SECRET_MARKER = /secret|token|passw|key|bearer|basic|:\/\/|eyJ|xox|xapp|(?:ghs|glc|ops)_/i;
const IS_TOKEN_CHARACTER = Array.from({ length: 128 }, (_, code) => /[\w-]/.test(String.fromCharCode(code)));

/** The spans of `text` that look like keys, tokens or passwords, sorted by start. They may overlap. */
export function findSecrets(text: string): Span[] {
  // This prefilter costs a small fraction of the 50 patterns that it skips.
  if (!hasLongToken(text) && !SECRET_MARKER.test(text)) return [];
  return [...findByPreset(text), ...findByExtraPatterns(text), ...findPrivateKeys(text)].sort(([a], [b]) => a - b);
}

/** The index of a private key that has no END line yet, or -1. */
export function findUnterminatedKey(text: string): number {
  if (!text.includes("-----BEGIN ")) return -1;
  const start = [...text.matchAll(PRIVATE_KEY_HEADER)].at(-1)?.index;
  if (start === undefined || text.length - start > MAX_PRIVATE_KEY_CHARACTERS) return -1;
  return text.includes("-----END ", start) ? -1 : start;
}

/** Reads each window backwards and restarts after its last separator, which skips most characters. */
function hasLongToken(text: string): boolean {
  for (let start = 0; start + MIN_TOKEN_CHARACTERS <= text.length;) {
    let index = start + MIN_TOKEN_CHARACTERS - 1;
    while (index >= start && IS_TOKEN_CHARACTER[text.charCodeAt(index)]) index--;
    if (index < start) return true;
    start = index + 1;
  }
  return false;
}

/** Runs the rules without @secretlint/core, which is asynchronous and keeps a performance mark for every call. */
function findByPreset(text: string): Span[] {
  const spans: Span[] = [];
  const context: SecretLintRuleContext = {
    sharedOptions: {},
    createTranslator: () => (messageId, data) => ({ message: "", messageId: String(messageId), data }),
    ignore() {},
    report({ range: [rangeStart, rangeEnd], message }) {
      // Some rules report a range that starts at the variable's name; their message contains the value.
      const value = Object.values(message.data ?? {}).find((each): each is string => typeof each === "string");
      const start = value ? text.indexOf(value, rangeStart) : -1;
      if (!value || start < 0) return void spans.push([rangeStart, rangeEnd]);
      const [from, to] = URL_PASSWORD.exec(value)?.indices?.[1] ?? [0, value.length];
      spans.push([start + from, start + to]);
    },
  };
  const source = { content: text, filePath: "output.txt", ext: ".txt", contentType: "text" } as SecretLintSourceCode;
  for (const rule of rules) if (!EXCLUDED_RULE.test(rule.meta.id)) void rule.create(context, {}).file?.(source);
  return spans;
}

function findByExtraPatterns(text: string): Span[] {
  return EXTRA_PATTERNS.flatMap((pattern) =>
    [...text.matchAll(pattern)].flatMap((match): Span[] => {
      const value = match.findLast(Boolean) ?? "";
      const end = match.index + match[0].length;
      return /\d/.test(value) ? [[end - value.length, end]] : [];
    }),
  );
}

/** One span for each line of a PEM body, which preserves line numbers. Truncated keys are included. */
function findPrivateKeys(text: string): Span[] {
  const starts = [...text.matchAll(PRIVATE_KEY_HEADER)].map(({ index }) => index);
  return starts.flatMap((start, index) => {
    const block = text.slice(start, Math.min(start + MAX_PRIVATE_KEY_CHARACTERS, starts[index + 1] ?? Infinity));
    const footerIndex = block.indexOf("-----END ");
    const body = footerIndex < 0 ? block : block.slice(0, footerIndex + "-----END ".length);
    return [...body.matchAll(PRIVATE_KEY_LINE)].map((line): Span => [
      start + line.index,
      start + line.index + line[0].length,
    ]);
  });
}
