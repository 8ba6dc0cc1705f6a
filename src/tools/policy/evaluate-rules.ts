import picomatch from "picomatch";
import type { PolicyRule } from "../../settings/policy-rule.ts";
import type { Effect } from "../tool.ts";

/** The unit of authorization: a call, with at most one of its paths and one of its simple commands. */
export interface PolicyAction {
  tool: string;
  effect: Effect;
  input: unknown;
  path?: string;
  command?: string;
  host?: string;
}

type Matcher = (text: string) => boolean;

/** A rule with a matcher for each pattern that it has. */
interface CompiledRule extends Record<"tool" | "host" | "command" | "path", Matcher | null> {
  rule: PolicyRule;
  argumentMatchers: [name: string, matches: Matcher][];
}

const compiledRules = new WeakMap<PolicyRule[], CompiledRule[]>();

/** The strictest matching rule, else the default. An approval overrides "ask", never "deny". */
export function evaluateRules(
  action: PolicyAction,
  rules: PolicyRule[],
): { decision: PolicyRule["decision"]; rule?: PolicyRule } {
  const compiled = compiledRules.get(rules) ?? rules.toSorted((a, b) => getRank(a) - getRank(b)).map(compileRule);
  compiledRules.set(rules, compiled);
  const normalizedPath = action.path?.normalize();
  const rule = compiled.find((candidate) => matchesAction(candidate, action, normalizedPath))?.rule;
  return { decision: rule?.decision ?? (action.effect === "read" ? "allow" : "ask"), rule };
}

/** Of the rules that match, the one with the lowest rank decides. */
function getRank({ decision, approval }: PolicyRule): number {
  return { deny: 0, ask: 2, allow: approval ? 1 : 3 }[decision];
}

function matchesAction(compiled: CompiledRule, action: PolicyAction, normalizedPath?: string): boolean {
  const { rule, tool, host, command, path, argumentMatchers } = compiled;
  return (
    matchesField(path, rule.decision === "allow" ? action.path : normalizedPath) &&
    matchesField(command, action.command) &&
    matchesField(host, action.host) &&
    matchesField(tool, action.tool) &&
    (!rule.effect || rule.effect === action.effect) &&
    argumentMatchers.every(([name, matches]) => matchesField(matches, formatArgument(action.input, name)))
  );
}

function matchesField(matches: Matcher | null, text: string | undefined): boolean {
  return matches === null || (text !== undefined && matches(text));
}

function formatArgument(input: unknown, name: string): string | undefined {
  const value: unknown = typeof input === "object" && input !== null ? Reflect.get(input, name) : undefined;
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Whether `read_file` could read `path`, relative to the granted directory, without approval. */
export function canReadWithoutApproval(path: string, rules: PolicyRule[]): boolean {
  return evaluateRules({ tool: "read_file", effect: "read", input: { path }, path }, rules).decision === "allow";
}

function compileRule(rule: PolicyRule): CompiledRule {
  const { tool, argument = {}, path, command, host, decision } = rule;
  return {
    rule,
    tool: tool ? compileWildcard(tool) : null,
    host: host ? compileWildcard(host.toLowerCase()) : null,
    command: command ? compileCommandPrefix(command) : null,
    path: path ? compileGlob(path, decision !== "allow") : null,
    argumentMatchers: Object.entries(argument).map(([name, pattern]) => [name, compileWildcard(pattern)]),
  };
}

/** A directory's glob covers its contents. A restrictive one ignores case and Unicode normalization, as macOS does. */
function compileGlob(glob: string, isRestrictive: boolean): Matcher {
  const base = (isRestrictive ? glob.normalize() : glob).replace(/\/$/, "");
  if (base === ".") return () => true;
  const sources = [base, `${base}/**`].map((each) => picomatch.makeRe(each, { dot: true, nonegate: true }).source);
  const expression = new RegExp(sources.join("|"), isRestrictive ? "is" : "s");
  // A match contains every literal of a glob whose only wildcard is `*`. Testing that first is several times faster.
  const literals = /^[\w*./-]+$/.test(base) ? (base.toLowerCase().match(/[\w-]+/g) ?? []) : [];
  return (name) => {
    const lowerCaseName = name.toLowerCase();
    return literals.every((literal) => lowerCaseName.includes(literal)) && expression.test(name);
  };
}

function compileCommandPrefix(prefix: string): Matcher {
  const tokens = prefix.split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const expression = new RegExp(`^\\s*${tokens.join("\\s+")}(?:\\s|$)`);
  return (command) => expression.test(command);
}

/** Avoids a regular expression, which would backtrack on a long argument. */
function compileWildcard(pattern: string): Matcher {
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop();
  if (last === undefined) return (text) => text === pattern;
  return (text) => {
    if (!text.startsWith(first) || !text.endsWith(last)) return false;
    let end = first.length;
    for (const piece of middle) {
      const start = text.indexOf(piece, end);
      if (start < 0) return false;
      end = start + piece.length;
    }
    return end <= text.length - last.length;
  };
}
