import { z } from "zod";
import type { RequestedToolCall, ToolDefinition, ToolUseReply } from "./model-client.ts";
import { findJsonCandidates, parseJson } from "./validate-reply.ts";

/** A streamed tool call. `args` is unparsed text, and may be incomplete. */
export interface RawToolCall {
  index?: number | string;
  id?: string;
  name: string;
  args: string;
  providerFields?: Record<string, unknown>;
}

export interface ToolFormat {
  type: "function";
  function: { name: string; description: string; parameters: Record<string, unknown> };
}

const TOOL_CALL_MARKUP = /<\/?tool_call>|<\|python_tag\|>|\[TOOL_CALLS\]|```(?:json|tool_call)?\s*```/g;
const namedCallSchema = z.object({
  name: z.string(),
  arguments: z.unknown().optional(),
  parameters: z.unknown().optional(),
});
const inlineCallSchema = z.union([
  z.object({ function: namedCallSchema }).transform((call) => call.function),
  namedCallSchema,
]);
const parameterSchemaCache = new WeakMap<z.ZodType, Record<string, unknown>>();

/** Converts a tool to OpenAI's format, which every LangChain model also accepts. */
export function buildToolFormat({ name, description, input }: ToolDefinition): ToolFormat {
  let parameters = parameterSchemaCache.get(input);
  if (!parameters) parameterSchemaCache.set(input, (parameters = toPortableSchema(input)));
  return { type: "function", function: { name, description, parameters } };
}

/**
 * One tool schema with a root combinator, or an array without `items`, makes OpenAI, Anthropic and Gemini reject the
 * whole request. Arguments are still validated against `input`.
 */
function toPortableSchema(input: z.ZodType): Record<string, unknown> {
  const { oneOf, anyOf, allOf, not, ...schema } = z.toJSONSchema(input, { io: "input", unrepresentable: "any" });
  delete schema.$schema;
  if (oneOf ?? anyOf ?? allOf ?? not) {
    const constraints = `The arguments must also match: ${JSON.stringify({ oneOf, anyOf, allOf, not })}`;
    schema.description = [schema.description, constraints].filter(Boolean).join("\n");
    const branches = [oneOf, anyOf, allOf].flatMap((list) => list ?? []);
    schema.properties = Object.assign({}, ...branches.map((branch) => Object(branch).properties), schema.properties);
  }
  return JSON.parse(JSON.stringify({ type: "object", properties: {}, ...schema }), (_key, value) =>
    value?.type === "array" && !value.items ? { ...value, items: {} } : value,
  );
}

/** Appends streamed `fragments` to the calls that they continue, or as new calls. */
export function appendCallFragments(calls: RawToolCall[], fragments: Partial<RawToolCall>[]): void {
  for (const { index, id, name, args, providerFields } of fragments) {
    let call = calls.findLast((candidate) => candidate.index === index);
    // Some servers give every call the same index, or none.
    if (!call || (name && (index === undefined || (id && id !== call.id))))
      calls.push((call = { index, name: "", args: "" }));
    else if (!call.id && startsAnotherCall(call, name, args))
      calls.push((call = { index, name: name || call.name, args: "" }));
    call.id ||= id || undefined;
    call.name ||= name ?? "";
    call.args += args ?? "";
    call.providerFields = { ...call.providerFields, ...providerFields };
  }
}

/** A repeated `name` alone does not separate calls that have no id, since some servers send it in every fragment. */
function startsAnotherCall(call: RawToolCall, name: string | undefined, args: string | undefined): boolean {
  if (name && call.name && name !== call.name) return true;
  return /^\s*\{/.test(args ?? "") && call.args.trimEnd().endsWith("}") && "value" in parseJson(call.args);
}

/**
 * Parses a reply's text and tool calls. Small models write calls as JSON in `answer`; those that name one of `tools`
 * are used.
 */
export function parseToolUseReply(answer: string, raw: RawToolCall[], tools: ToolDefinition[]): ToolUseReply {
  if (raw.length > 0) return { text: answer, calls: raw.map(({ name, args }) => parseToolCall(name, args)) };
  let text = answer;
  const calls = findJsonCandidates(answer).flatMap((candidate) => {
    const parsed = parseJson(candidate);
    const inlineCalls = z.array(inlineCallSchema).safeParse("value" in parsed && [parsed.value].flat()).data ?? [];
    if (inlineCalls.length === 0 || !inlineCalls.every((call) => tools.some(({ name }) => name === call.name)))
      return [];
    text = text.replace(candidate, "");
    return inlineCalls.map((call) => parseToolCall(call.name, call.arguments ?? call.parameters ?? {}));
  });
  return { text: calls.length > 0 ? text.replace(TOOL_CALL_MARKUP, "").trim() : answer, calls };
}

function parseToolCall(name: string, args: unknown): RequestedToolCall {
  const parsed = typeof args === "string" ? parseJson(args.trim() || "{}") : { value: args };
  if ("value" in parsed) return { name, input: parsed.value };
  return { name, input: {}, fault: "The arguments are not valid JSON. Make the call again with one JSON object." };
}
