import { MulmoScriptMethods, mulmoScriptSchema } from "mulmocast/browser";
import { z } from "zod";
import { schemaMessages } from "../../messages/script-check.ts";
import type { Localized } from "../../text/localized.ts";
import { createFindings, type Finding } from "./finding.ts";

/** A script as mulmocast reads it: migrated, with every default. */
export type ParsedScript = z.output<typeof mulmoScriptSchema>;
export type ParsedBeat = ParsedScript["beats"][number];

type Issue = z.core.$ZodIssue;

/** Returns a parsed copy of `json`, or null and the schema findings. */
export function parseScript(json: unknown): { script: ParsedScript | null; findings: Finding[] } {
  if (getValueAtPath(json, ["beats"]) === undefined && getValueAtPath(json, ["$mulmocast"]) === undefined)
    return { script: null, findings: createFindings(null, [["schema", schemaMessages.notAScript]]) };
  try {
    return { script: MulmoScriptMethods.validate(structuredClone(json)), findings: [] };
  } catch (error) {
    // mulmocast's migration throws other errors for a severely malformed script.
    const issues = error instanceof z.ZodError ? error.issues : mulmoScriptSchema.safeParse(json).error?.issues;
    if (!issues) throw error;
    const findings = issues.flatMap(narrowUnionIssue).flatMap((issue) => {
      const [top, index] = issue.path;
      const beat = top === "beats" && typeof index === "number" ? index : null;
      const field = issue.path.slice(beat === null ? 0 : 2).join(".");
      return createFindings(beat, [["schema", describeSchemaIssue(issue, field, getValueAtPath(json, issue.path))]]);
    });
    return { script: null, findings };
  }
}

/** A union reports issues for every alternative. Returns only those of the most likely intended alternative. */
function narrowUnionIssue(issue: Issue): Issue[] {
  if (issue.code !== "invalid_union" || issue.errors.length === 0) return [issue];
  const wrongTypes = issue.errors.map((issues) =>
    issues.find((one) => one.code === "invalid_value" && one.path.join() === "type"),
  );
  const candidates = issue.errors.filter((_, index) => !wrongTypes[index]);
  if (candidates.length === 0) {
    const values = wrongTypes.flatMap((one) => (one?.code === "invalid_value" ? one.values : []));
    return [{ code: "invalid_value", values, path: [...issue.path, "type"], message: issue.message }];
  }
  const intendedIssues = candidates.find((issues) => issues.every((one) => one.path.length > 0)) ?? candidates[0] ?? [];
  return intendedIssues.flatMap((one) => narrowUnionIssue({ ...one, path: [...issue.path, ...one.path] }));
}

function describeSchemaIssue(issue: Issue, field: string, value: unknown): Localized {
  const name = field || "beats[]";
  if (issue.code === "unrecognized_keys")
    return schemaMessages.unknownKeys(issue.keys.map((key) => (field ? `${field}.${key}` : key)));
  if (issue.code === "invalid_value") return schemaMessages.oneOf(name, issue.values.map(String));
  if (value === undefined) return schemaMessages.missing(name);
  if (issue.code === "invalid_type") return schemaMessages.wrongType(name, issue.expected);
  if (issue.code === "too_small" && issue.origin !== "number") return schemaMessages.empty(name);
  return schemaMessages.other(name, issue.message);
}

function getValueAtPath(value: unknown, path: PropertyKey[]): unknown {
  return path.reduce((inner, key) => (inner instanceof Object ? Reflect.get(inner, key) : undefined), value);
}
