import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { startHttpServer } from "../support/http-server.ts";

interface ProviderRequest {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: any;
  /** The status of the response. */
  status?: number;
}
/** `events` are streamed as SSE, and `json` is sent whole. Undefined is a 404. */
export type ProviderResponse = { events: object[] } | { status?: number; json: unknown } | undefined;
export type Provider = (request: ProviderRequest) => ProviderResponse;

/** Serves `provider` on loopback until the test ends. */
export async function startProvider(provider: Provider) {
  const requests: ProviderRequest[] = [];
  async function respond(incoming: IncomingMessage, response: ServerResponse) {
    const { method = "", url = "", headers } = incoming;
    const request: ProviderRequest = { method, url, headers, body: JSON.parse((await text(incoming)) || "null") };
    requests.push(request);
    const result = provider(request) ?? createError(404, "Not found");
    request.status = "events" in result ? 200 : (result.status ?? 200);
    response.writeHead(request.status, {
      "content-type": "events" in result ? "text/event-stream" : "application/json",
    });
    response.end(
      "events" in result
        ? result.events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("")
        : JSON.stringify(result.json),
    );
  }
  const origin = await startHttpServer((incoming, response) => void respond(incoming, response));
  const getPosts = () => requests.filter(({ method }) => method === "POST");
  return {
    origin,
    baseUrl: `${origin}/v1`,
    requests,
    getPosts,
    getStatuses: () => getPosts().map(({ status }) => status),
  };
}

export function createError(status: number, message: string, fields: object = {}) {
  return { status, json: { error: { message, ...fields } } };
}

/** A Chat Completions stream of `deltas`. */
export function createStream(deltas: object[], finishReason = "stop", usage?: object) {
  const choices = [...deltas.map((delta) => ({ delta })), { delta: {}, finish_reason: finishReason }];
  return { events: [...choices.map((choice) => ({ choices: [{ index: 0, ...choice }] })), { choices: [], usage }] };
}

export const STEP_COUNT = 3;
export const FINAL_ANSWER = "Counted.";

/** Each fixture calls `count` until it has seen `STEP_COUNT` results, in any form, so a lost step would be repeated. */
function getStepIndex(body: object): number {
  return new Set(JSON.stringify(body).match(/result-\d+/g)).size;
}

function createCall(id: string, step: number, fields: object = {}) {
  return {
    index: 0,
    id,
    type: "function",
    function: { name: "count", arguments: JSON.stringify({ step }) },
    ...fields,
  };
}

interface CompletionsRules {
  /** The error message for an assistant message that the service rejects. `step` is that of its first tool call. */
  validate: (message: any, step: number | undefined) => string | false | undefined;
  getDeltas: (step: number) => object[];
  /** The fields of an assistant message that the service knows besides the standard ones. */
  knownFields: string[];
}

function createCompletionsProvider({ validate, getDeltas, knownFields }: CompletionsRules): Provider {
  return ({ url, body }) => {
    if (url !== "/v1/chat/completions") return undefined;
    const callIds: string[] = [];
    for (const message of body.messages) {
      if (message.role === "tool" && !callIds.includes(message.tool_call_id))
        return createError(400, "Unknown tool_call_id");
      if (message.role !== "assistant") continue;
      const calls: any[] = message.tool_calls ?? [];
      callIds.push(...calls.map(({ id }) => id));
      const standardFields = ["role", "content", "tool_calls", "id", "type", "function"];
      const unknownField = [message, ...calls]
        .flatMap(Object.keys)
        .find((key) => ![...standardFields, ...knownFields].includes(key));
      const error = unknownField
        ? `property '${unknownField}' is unsupported`
        : validate(message, calls[0] && JSON.parse(calls[0].function.arguments).step);
      if (error) return createError(400, error);
    }
    const step = getStepIndex(body);
    return step < STEP_COUNT ? createStream(getDeltas(step), "tool_calls") : createStream([{ content: FINAL_ANSWER }]);
  };
}

export const gemini = createCompletionsProvider({
  knownFields: ["extra_content"],
  // Gemini sends a complete call in one delta, without an index.
  getDeltas: (step) => [
    {
      role: "assistant",
      tool_calls: [
        createCall("", step, {
          index: undefined,
          extra_content: { google: { thought_signature: `signature-${step}` } },
        }),
      ],
    },
  ],
  validate({ tool_calls: calls }, step) {
    const signature = calls?.[0].extra_content?.google.thought_signature;
    if (calls && !signature) return "Function call is missing a thought_signature in functionCall parts.";
    return calls && signature !== `signature-${step}` && "Corrupted thought signature.";
  },
});

export const deepSeek = createCompletionsProvider({
  knownFields: ["reasoning_content"],
  getDeltas: (step) => [
    { role: "assistant", content: null, reasoning_content: "Next is " },
    { content: null, reasoning_content: `${step}.` },
    { reasoning_content: null, tool_calls: [createCall(`call_00_${step}`, step)] },
  ],
  validate: (message, step) =>
    message.reasoning_content !== `Next is ${step}.` &&
    "The `reasoning_content` in the thinking mode must be passed back to the API.",
});

const createReasoningDetails = (step: number | undefined) => [
  {
    type: "reasoning.text",
    index: 0,
    format: "anthropic-claude-v1",
    text: `Next is ${step}.`,
    signature: `signature-${step}`,
  },
  { type: "reasoning.encrypted", index: 0, id: `toolu_${step}`, data: "first" },
  { type: "reasoning.encrypted", index: 0, id: `toolu_${step}`, data: "second" },
];

export const openRouter = createCompletionsProvider({
  knownFields: ["reasoning", "reasoning_details"],
  getDeltas(step) {
    const block = { type: "reasoning.text", index: 0, format: "anthropic-claude-v1" };
    return [
      { reasoning: "Next is ", reasoning_details: [{ ...block, text: "Next is ", signature: "" }] },
      { reasoning: `${step}.`, reasoning_details: [{ ...block, text: `${step}.` }] },
      { reasoning: null, reasoning_details: [{ ...block, signature: `signature-${step}` }] },
      { reasoning_details: createReasoningDetails(step).slice(1) },
      { reasoning_details: [], tool_calls: [createCall(`toolu_${step}`, step)] },
    ];
  },
  validate({ reasoning_details: details, tool_calls: calls }, step) {
    if (!details) return "messages.1.content.0.type: Expected `thinking` or `redacted_thinking`, but found `tool_use`.";
    const isIntact =
      JSON.stringify(details) === JSON.stringify(createReasoningDetails(step)) && calls[0].id === `toolu_${step}`;
    return !isIntact && "messages.1.content.0: Invalid `signature` in `thinking` block";
  },
});

export const groq = createCompletionsProvider({
  knownFields: ["reasoning"],
  getDeltas: (step) => [
    { reasoning: "Counting.", channel: "analysis" },
    { tool_calls: [createCall(`fc_${step}`, step)] },
  ],
  validate: () => undefined,
});

/** Sends `reasoning_content` but rejects it as input, as DeepSeek's first reasoning model did. */
export const outputOnlyReasoning = createCompletionsProvider({
  knownFields: [],
  getDeltas: (step) => [{ reasoning_content: "Counting." }, { tool_calls: [createCall(`call_${step}`, step)] }],
  validate: () => undefined,
});

const createThinkingPart = (value: string) => ({ type: "thinking", thinking: [{ type: "text", text: value }] });
const mistralCompletions = createCompletionsProvider({
  knownFields: [],
  getDeltas: (step) => [
    { role: "assistant", content: "" },
    { content: [createThinkingPart("Next is ")] },
    { content: [createThinkingPart(`${step}.`)] },
    { content: "Count" },
    { content: "ing.", tool_calls: [createCall(`abcdefgh${step}`, step)] },
  ],
  validate: ({ tool_calls: calls = [] }) =>
    calls.some(({ id }: any) => !/^[a-z\d]{9}$/i.test(id)) && "Tool call id must be a-z, A-Z, 0-9, with a length of 9.",
});

/** Adds Mistral's rule about the order of roles to `provider`. */
export function enforceMistralOrder(provider: Provider): Provider {
  return (request) =>
    /tool,user/.test(request.body?.messages.map(({ role }: any) => role).join())
      ? { status: 400, json: { object: "error", message: "Unexpected role 'user' after role 'tool'" } }
      : provider(request);
}
export const mistral = enforceMistralOrder(mistralCompletions);

/** A Responses API stream whose final `output` is `items`. */
export function createResponseStream(items: any[], fields: object = {}) {
  const usage = { input_tokens: 10, output_tokens: 50, total_tokens: 60 };
  const response = { id: "resp_1", object: "response", status: "completed", output: items, usage, ...fields };
  const itemEvents = items.flatMap((item, index) => {
    const position = { output_index: index, item_id: item.id, content_index: 0 };
    const isCall = item.type === "function_call";
    const type = isCall ? "response.function_call_arguments.delta" : "response.output_text.delta";
    const fragments: string[] = (isCall ? item.arguments : item.content?.[0].text)?.match(/.{1,4}/g) ?? [];
    return [
      { type: "response.output_item.added", ...position, item: isCall ? { ...item, arguments: "" } : item },
      ...fragments.map((delta) => ({ type, ...position, delta })),
      { type: "response.output_item.done", ...position, item },
    ];
  });
  const created = { type: "response.created", response: { id: response.id } };
  return { events: [created, ...itemEvents, { type: `response.${response.status}`, response }] };
}

export function createOutputMessage(value: string) {
  const content = [{ type: "output_text", text: value, annotations: [] }];
  return { type: "message", id: "msg_1", role: "assistant", status: "completed", content };
}

/** An OpenAI reasoning model, which takes tools only through the Responses API. */
export const openAIReasoning: Provider = ({ url, body }) => {
  if (url.includes("/chat/completions"))
    return createError(
      400,
      "Function tools with reasoning_effort are not supported in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
    );
  if (!url.endsWith("/v1/responses")) return undefined;
  for (const [index, item] of body.input.entries()) {
    const previous = body.input[index - 1];
    if (item.type === "function_call" && item.id && previous.id !== item.id.replace("fc_", "rs_"))
      return createError(
        400,
        `Item '${item.id}' of type 'function_call' was provided without its required 'reasoning' item.`,
      );
    if (item.type === "reasoning" && body.store === false && item.encrypted_content !== `encrypted-${item.id}`)
      return createError(
        404,
        `Item with id '${item.id}' not found. Items are not persisted when \`store\` is set to false.`,
      );
    if (
      item.type === "function_call_output" &&
      !body.input.some((call: any) => call.type === "function_call" && call.call_id === item.call_id)
    )
      return createError(400, `No tool call found for function call output with call_id ${item.call_id}.`);
  }
  const step = getStepIndex(body);
  if (step === STEP_COUNT) return createResponseStream([createOutputMessage(FINAL_ANSWER)]);
  const encrypted = body.include?.includes("reasoning.encrypted_content") && {
    encrypted_content: `encrypted-rs_${step}`,
  };
  return createResponseStream([
    { type: "reasoning", id: `rs_${step}`, summary: [], ...encrypted },
    {
      type: "function_call",
      id: `fc_${step}`,
      call_id: `call_${step}`,
      name: "count",
      arguments: JSON.stringify({ step }),
    },
  ]);
};
