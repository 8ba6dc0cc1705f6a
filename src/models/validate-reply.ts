import { z } from "zod";
import { getLocalizedMessage } from "../messages/callsheet-error.ts";
import type { StructuredCall } from "./model-client.ts";

const MAX_CANDIDATE_COUNT = 32;

/** The bracketed substrings of `text`, in order. Code fences, prose and brackets in strings are ignored. */
export function findJsonCandidates(text: string): string[] {
  const candidates: string[] = [];
  const openingBracket = /[{[]/g;
  for (let attemptCount = 0; attemptCount < MAX_CANDIDATE_COUNT; attemptCount++) {
    const start = openingBracket.exec(text)?.index;
    if (start === undefined) break;
    const end = findValueEnd(text, start);
    candidates.push(text.slice(start, end));
    if (end !== undefined) openingBracket.lastIndex = end;
  }
  return candidates.length > 0 ? candidates : [text];
}

function findValueEnd(text: string, start: number): number | undefined {
  let depth = 0;
  let isInString = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (character === '"') isInString = !isInString;
    else if (isInString) index += character === "\\" ? 1 : 0;
    else if (character === "{" || character === "[") depth++;
    else if ((character === "}" || character === "]") && --depth === 0) return index + 1;
  }
  return undefined;
}

/**
 * A valid value, or its issues as messages for the model. `json` is the value before the schema's transforms, so that
 * it can be stored and validated again.
 */
export type ValidationResult<Value> = { value: Value; json: unknown } | { issues: string[] };

type Validator<Value> = Pick<StructuredCall<Value>, "schema" | "check">;

export function validateJson<Value>(json: unknown, { schema, check }: Validator<Value>): ValidationResult<Value> {
  const result = schema.safeParse(json);
  if (!result.success)
    return {
      issues: result.error.issues.map(({ path, message }) => `${z.core.toDotPath(path) || "reply"}: ${message}`),
    };
  const issues = check?.(result.data) ?? [];
  return issues.length > 0 ? { issues } : { value: result.data, json };
}

/** The first valid JSON value in `reply`; otherwise the issues of the longest candidate, the most likely answer. */
export function validateReply<Value>(reply: string, call: Validator<Value>): ValidationResult<Value> {
  let longest = { length: -1, issues: [""] };
  for (const candidate of findJsonCandidates(reply)) {
    const parsed = parseJson(candidate);
    const result = "value" in parsed ? validateJson(parsed.value, call) : parsed;
    if ("value" in result) return result;
    if (candidate.length > longest.length) longest = { length: candidate.length, issues: result.issues };
  }
  return { issues: longest.issues };
}

export function parseJson(text: string): { value: unknown } | { issues: string[] } {
  try {
    return { value: JSON.parse(text) };
  } catch (error) {
    return { issues: [`The reply is not valid JSON: ${getLocalizedMessage(error).en}`] };
  }
}
