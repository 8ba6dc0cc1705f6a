import type { Diagnosis } from "./diagnosis.ts";

/** What a server accepts. Each starts at the most capable value, and is downgraded when a request is rejected. */
export interface Capabilities {
  /** `langchain` is a chat model that the user constructed. */
  api: "completions" | "responses" | "langchain";
  format: "json_schema" | "json_object" | "plain";
  tokenField: "max_tokens" | "max_completion_tokens";
  streamOptions: boolean;
  /** The model's output limit, which may be far below its context window. */
  maxOutputTokens?: number;
  /** Accepts its own reasoning and signatures in the history. */
  providerMessages: boolean;
  /** Accepts tool calls without its own reasoning or signatures in the history. */
  foreignSteps: boolean;
}

export const DEFAULT_CAPABILITIES: Capabilities = {
  api: "completions",
  format: "json_schema",
  tokenField: "max_tokens",
  streamOptions: true,
  providerMessages: true,
  foreignSteps: true,
};

interface RejectedRequest {
  hasSchema: boolean;
  /** For each tool step in the history, whether its provider message was sent. */
  replayedSteps: boolean[];
  /** The downgrades that it already had. */
  tried: Partial<Capabilities>;
}

interface Downgrade {
  change: Partial<Capabilities>;
  /** The error identified the missing capability. A guess is not persisted, since the rejection may be transient. */
  isPersistent: boolean;
}

const RESPONSES_REQUIRED = /v1\/responses|responses api|not a chat model|chatCompletion operation does not work/i;
const FORMAT_ERROR = /response.format|json_(schema|object)|text\.format/i;
const SCHEMA_ERROR = /invalid.(json.)?schema|grammar/i;
const STRUCTURED_OUTPUT_ERROR = /json|pars(e|ing)|structured.?output/i;
const REASONING_FIELD = /signature|reasoning|thinking|encrypted/i;
const MISSING_FIELD = /missing|must be passed back|expected `?thinking/i;
const UNKNOWN_FIELD = /unsupported|not permitted|unrecognized|unknown (field|name|parameter)/i;

/** The change to try after `diagnosis`: the one that the error identifies, or else the next that is not yet in `tried`. */
export function downgradeCapabilities(
  capabilities: Capabilities,
  { kind, detail, status, maxOutputTokens }: Diagnosis,
  { hasSchema, replayedSteps, tried }: RejectedRequest,
): Downgrade | undefined {
  const { api, format, tokenField } = capabilities;
  const isCompletions = api === "completions";
  if (isCompletions && (kind === "rejected" || kind === "unknownModel") && RESPONSES_REQUIRED.test(detail))
    return { change: { api: "responses" }, isPersistent: true };
  const canDowngradeFormat = hasSchema && format !== "plain";
  // A LangChain model rejects a schema, or fails to parse the reply, with an error that has no HTTP status.
  if (api === "langchain" && canDowngradeFormat && kind === "unavailable" && status === undefined)
    return { change: { format: "plain" }, isPersistent: STRUCTURED_OUTPUT_ERROR.test(detail) };
  if (kind !== "rejected") return undefined;
  if (maxOutputTokens && !tried.maxOutputTokens && api !== "langchain")
    return { change: { maxOutputTokens }, isPersistent: true };

  const namesReasoning = REASONING_FIELD.test(detail);
  const candidates: (Downgrade & { isApplicable: boolean })[] = [
    {
      change: { foreignSteps: false },
      isApplicable: replayedSteps.includes(false) && capabilities.foreignSteps,
      isPersistent: namesReasoning && MISSING_FIELD.test(detail),
    },
    {
      change: { providerMessages: false },
      isApplicable: replayedSteps.includes(true),
      isPersistent: namesReasoning && UNKNOWN_FIELD.test(detail),
    },
    {
      change: { format: format === "json_schema" && api !== "langchain" ? "json_object" : "plain" },
      isApplicable: canDowngradeFormat,
      isPersistent: FORMAT_ERROR.test(detail) && !SCHEMA_ERROR.test(detail),
    },
    {
      change: { streamOptions: false },
      isApplicable: isCompletions && capabilities.streamOptions,
      isPersistent: /stream_options|include_usage/.test(detail),
    },
    {
      change: { tokenField: tokenField === "max_tokens" ? "max_completion_tokens" : "max_tokens" },
      isApplicable: isCompletions && !tried.tokenField,
      isPersistent: /max_(completion_)?tokens/.test(detail),
    },
  ];
  const applicable = candidates.filter(({ isApplicable }) => isApplicable);
  return applicable.findLast(({ isPersistent }) => isPersistent) ?? applicable[0];
}
