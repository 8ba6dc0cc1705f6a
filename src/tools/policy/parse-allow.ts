import { CallsheetError } from "../../messages/callsheet-error.ts";
import { toolMessages } from "../../messages/tools.ts";
import { type PolicyRule, policyRuleSchema } from "../../settings/policy-rule.ts";

/** The rule field that the text after the colon sets. For any other effect or tool, it is `path`. */
const SCOPE_FIELDS = new Map([
  ["execute", "command"],
  ["execute_command", "command"],
  ["network", "host"],
  ["web_fetch", "host"],
  ["add_reference", "host"],
]);

/**
 * Parses a pre-approval: an effect or a tool, optionally followed by a colon and a command prefix, a glob or a host.
 */
export function parseAllowRule(spec: string): PolicyRule {
  const [, name = "", scope] = /^([\w*.-]+)(?::(.*))?$/s.exec(spec.trim()) ?? [];
  const { data } = policyRuleSchema.safeParse({
    [policyRuleSchema.shape.effect.safeParse(name).success ? "effect" : "tool"]: name,
    ...(scope === undefined ? {} : { [SCOPE_FIELDS.get(name) ?? "path"]: scope }),
    decision: "allow",
    approval: true,
  });
  if (!data) throw new CallsheetError("usage", toolMessages.badAllow(spec));
  return data;
}
