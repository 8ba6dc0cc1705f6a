import { stripVTControlCharacters } from "node:util";
import { toolMessages } from "../../messages/tools.ts";
import { computeHash } from "../../store/documents.ts";
import type { Localized } from "../../text/localized.ts";
import type { ToolCall, ToolResult } from "../tool.ts";

/** The truncation point of long output shifts with volatile text, so only its start and end are compared. */
const END_CHARACTERS = 2000;
const MIN_REPETITIONS = 3;
const MAX_CYCLE_LENGTH = 6;
const MAX_WARNED_CYCLES = 8;

/** A repeated failure gets a warning after this many steps or calls. After that, twice either number stops the task. */
const FAILURE_LIMITS = { steps: 12, calls: 48 };
const MAX_TRACKED_FAILURES = 4;

const VOLATILE_TEXT = new RegExp(
  [
    /\b(?:\d{4}-\d\d-\d\d[T _])?\d{1,2}[:_]\d\d[:_]\d\d(?:[.,_]\d{1,9})?Z?/, // a time of day
    /\b1\d{9}(?:\d{3})?\b/, // Unix time
    /\b(?:\d{1,4}m ?)?\d{1,9}(?:\.\d{1,12})? ?(?:[nµum]?s|secs?|(?:milli)?seconds?)\b/,
    /\d{1,9}(?:\.\d{1,12})? ?(?:ミリ)?秒/,
    /\b(?:duration|elapsed|took|time|pid|seed|request[-_ ]?id)(?:_?ms)?"?[:= ]{1,3}"?\d[\w.:-]{0,40}/,
    /\(node:\d{1,9}\)/,
    /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/,
    /\b0x[\da-f]{6,16}\b/,
    /\/tmp\/[\w.-]{1,80}/,
    /\b(?:localhost|127\.0\.0\.1):\d{5}\b/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gi",
);
/** A changing countdown indicates progress, so it is not masked. */
const COUNTDOWN = /\b(?:eta|remaining)\b|\ds(?:econds)? left\b|残り/i;

/** Masks the parts of `text` that differ between identical runs: durations, timestamps and temporary names. */
export function maskVolatileText(text: string): string {
  const lines = stripVTControlCharacters(text)
    .split("\n")
    .map((line) => (COUNTDOWN.test(line) ? line : line.replace(VOLATILE_TEXT, "#")));
  return lines.join("\n");
}

function getComparableText({ text, isTruncated }: ToolResult): string {
  const masked = maskVolatileText(text);
  return isTruncated ? masked.slice(0, END_CHARACTERS) + masked.slice(-END_CHARACTERS) : masked;
}

/** One error of one tool, counted since that tool last succeeded. */
interface FailureCount {
  tool: string;
  /** A hash of the error text without the call's arguments. */
  error: string;
  /** A hash of the latest call's arguments. */
  input: string;
  steps: number;
  calls: number;
  isNudged?: boolean;
}

/** Stored with every step, so it contains only hashes and counts. */
export interface LoopHistory {
  /** Hashes of the latest steps. */
  steps: string[];
  /** Hashes of the cycles that the model was warned about. */
  nudged: string[];
  failures?: FailureCount[];
}
export const EMPTY_LOOP_HISTORY: LoopHistory = { steps: [], nudged: [] };

/** The warning is for the model; `stopReason` is for the user. */
type LoopVerdict = { history: LoopHistory; warning?: string; stopReason?: Localized };

/** Adds one step, a reply's calls with their results, to `history`, and checks it for both kinds of loop. */
export function detectLoop(history: LoopHistory, calls: ToolCall[], results: ToolResult[]): LoopVerdict {
  const verdict = detectCycle(history, calls, results);
  const failures = countFailures(history.failures ?? [], calls, results);
  if (failures.length === 0) return verdict;
  verdict.history.failures = failures;
  for (const failure of failures) {
    // Only a failure that recurred in this step can cause a warning or a stop.
    if (history.failures?.some(({ error, calls: count }) => error === failure.error && count === failure.calls))
      continue;
    const progress = Math.max(failure.steps / FAILURE_LIMITS.steps, failure.calls / FAILURE_LIMITS.calls);
    if (failure.isNudged && progress >= 2)
      verdict.stopReason ??= toolMessages.repeatedFailure(failure.tool, failure.calls);
    else if (!failure.isNudged && progress >= 1 && !verdict.warning) {
      failure.isNudged = true;
      verdict.warning = `${failure.tool} has failed with the same error on ${failure.calls} calls with different arguments. Find the cause or use another tool, or finish and say what is in the way. If it keeps failing, the task will be stopped.`;
    }
  }
  return verdict;
}

/** Ordered by last occurrence. Repeating the same arguments is not counted: a test may be rerun after each edit. */
function countFailures(previous: FailureCount[], calls: ToolCall[], results: ToolResult[]): FailureCount[] {
  const counts = new Map(previous.map((failure) => [failure.error, { ...failure }]));
  const succeededTools = new Set<string>();
  const countedErrors = new Set<string>();
  for (const [index, call] of calls.entries()) {
    const result = results[index];
    if (result?.state !== "error" && !result?.reportsFailure) {
      if (result?.state === "success") succeededTools.add(call.name);
      continue;
    }
    const error = hashParts([call.name, removeArguments(getComparableText(result), call.input)]);
    const input = hashParts([JSON.stringify(call.input ?? null, sortKeys)]);
    const count = counts.get(error) ?? { tool: call.name, error, input: "", steps: 0, calls: 0 };
    if (count.input === input) continue;
    counts.delete(error);
    const steps = count.steps + Number(!countedErrors.has(error));
    counts.set(error, { ...count, input, steps, calls: count.calls + 1 });
    countedErrors.add(error);
  }
  return [...counts.values()].filter(({ tool }) => !succeededTools.has(tool)).slice(-MAX_TRACKED_FAILURES);
}

/** Errors quote their arguments, so every word that occurs in `input` is removed from `text`. */
function removeArguments(text: string, input: unknown): string {
  const splitWords = (value: string): string[] => value.match(/[\p{L}\p{N}]+/gu) ?? [];
  const argumentWords = new Set(splitWords(JSON.stringify(input ?? null).replace(/\\[nrt]/g, " ")));
  return splitWords(text)
    .filter((word) => !argumentWords.has(word))
    .join(" ");
}

/**
 * A step or a short cycle of steps that has repeated three times with the same results gets a warning. If it repeats
 * again, or recurs later, the task is stopped.
 */
function detectCycle(
  { steps: previousSteps, nudged }: LoopHistory,
  calls: ToolCall[],
  results: ToolResult[],
): LoopVerdict {
  const pairs = calls.map(({ name, input }, index) =>
    JSON.stringify([name, input, results[index]?.state, results[index] && getComparableText(results[index])], sortKeys),
  );
  const steps = [...previousSteps, hashParts(pairs)].slice(-(MIN_REPETITIONS + 1) * MAX_CYCLE_LENGTH);
  const history = { steps, nudged };
  for (let length = 1; length <= MAX_CYCLE_LENGTH; length++) {
    const lastBreak = steps.findLastIndex(
      (step, index) => index + length < steps.length && step !== steps[index + length],
    );
    const rounds = (steps.length - lastBreak - 1) / length;
    if (rounds < MIN_REPETITIONS) continue;
    // A partial repetition may be the start of a different sequence.
    if (!Number.isInteger(rounds)) return { history };
    const cycle = hashParts(steps.slice(-length));
    const tools = [...new Set(calls.map(({ name }) => name))].join(", ");
    if (nudged.includes(cycle)) return { history, stopReason: toolMessages.looping(tools, length) };
    const description = length === 1 ? `called ${tools} in the same way` : `gone through the same ${length} steps`;
    const warning = `You have ${description} ${MIN_REPETITIONS} times, with the same results. Try something different, or finish and say what is in the way. If you repeat it, the task will be stopped.`;
    return { history: { steps, nudged: [...nudged, cycle].slice(-MAX_WARNED_CYCLES) }, warning };
  }
  return { history };
}

function hashParts(parts: string[]): string {
  return computeHash(parts.toSorted().join("\n")).slice(0, 10);
}

function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1)));
}
