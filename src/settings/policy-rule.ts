import { z } from "zod";
import { CallsheetError } from "../messages/callsheet-error.ts";
import { toolMessages } from "../messages/tools.ts";

const textSchema = z.string().trim().min(1);

/** A rule matches a call if all of its fields match. In `tool`, `argument` and `host`, `*` matches any text. */
export const policyRuleSchema = z.strictObject({
  tool: textSchema.optional(),
  effect: z.enum(["read", "write", "execute", "network"]).optional(),
  argument: z.record(z.string(), z.string()).optional(),
  /** A glob, relative to the granted directory. */
  path: textSchema
    .refine((glob) => !/^(?:[/~]|\.\.\/|[A-Za-z]:[\\/])/.test(glob), "must be relative to the folder")
    // A backslash is a glob escape, so a `deny` rule with Windows separators would match nothing.
    .refine((glob) => !/(?<!\\)\\(?:[\p{L}\p{N}]|\*\*|$)/u.test(glob), "must have / between folders, on any system")
    .optional(),
  /** The leading words of a simple shell command. */
  command: textSchema.optional(),
  host: textSchema.optional(),
  decision: z.enum(["allow", "ask", "deny"]),
  /** Marks an `allow` that the user gave as an approval, so that it also overrides `ask` rules. */
  approval: z.literal(true).optional(),
});

export type PolicyRule = z.infer<typeof policyRuleSchema>;

/** Parses the `policy` entry of the config `file`. An invalid rule throws, since it may be meant as a denial. */
export function parsePolicy(entry: unknown, file: string): PolicyRule[] {
  const { data, error } = z.array(policyRuleSchema).safeParse(entry);
  if (data) return data;
  const { path = [], message = "" } = error.issues[0] ?? {};
  throw new CallsheetError("settings", toolMessages.badPolicy(z.core.toDotPath(["policy", ...path]), file, message));
}
