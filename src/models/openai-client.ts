import { type ChatOpenAICallOptions, ChatOpenAICompletions, ChatOpenAIResponses } from "@langchain/openai";
import { NO_STREAM_TAG, readMessageChunks, toLangChainMessage } from "./connect-chat-model.ts";
import type { Connection, ServerAddress, StreamRequest } from "./connection.ts";
import { createEventStreamer } from "./event-stream.ts";
import type { Message, ProviderMessage } from "./messages.ts";
import { readCompletion } from "./read-completion.ts";

/**
 * Sends requests through @langchain/openai, using only its public options. `ChatOpenAI` is not used because it selects
 * the API by model name, and a local server may serve any name without implementing the Responses API.
 */
export function createOpenAIClient(address: ServerAddress, model: string | undefined): Connection["stream"] {
  const streamEvents = createEventStreamer();
  // The real key is only in `address.headers`, so it is in no serialized model. The placeholder prevents an env lookup.
  const baseFields = { model, apiKey: "none", maxRetries: 0 };
  const defaultParams = new ChatOpenAICompletions(baseFields).invocationParams();

  /**
   * The library's `fetch`. It omits the SDK's headers, which may hold credentials from the environment. `relayEvents`
   * converts the server's events to those that the library receives. Every failure is thrown from the response body,
   * so that neither library rewrites or retries it.
   */
  function createFetch<Event>(
    { stepId, messages, signal }: StreamRequest,
    relayEvents: (batches: AsyncIterable<Event[]>) => AsyncIterable<object>,
  ): typeof fetch {
    return async (url, init = {}) => {
      const headers = {
        ...address.headers,
        "content-type": "application/json",
        "user-agent": new Headers(init.headers).get("user-agent") ?? undefined,
        "x-callsheet-step": stepId?.replaceAll(/[^ -~]/g, "_"),
      };
      const body = addProviderFields(typeof init.body === "string" ? init.body : "", messages);
      return toEventResponse(
        relayEvents(streamEvents(url instanceof Request ? url.url : String(url), { headers, body, signal })),
      );
    };
  }

  async function streamResponse(request: StreamRequest): ReturnType<Connection["stream"]> {
    // Azure serves the Responses API per resource, not per deployment.
    const baseURL = address.baseUrl.replace(/\/openai\/deployments\/[^/]+$/, "/openai/v1");
    const defaultQuery = baseURL === address.baseUrl ? address.query : undefined;
    const fetch = createFetch<object>(request, async function* (batches) {
      for await (const events of batches) yield* events;
    });
    const chat = new ChatOpenAIResponses({
      ...baseFields,
      maxTokens: request.outputTokens,
      // Sends `store: false`, so reasoning is replayed from its encrypted form.
      zdrEnabled: true,
      configuration: { baseURL, defaultQuery, fetch, logLevel: "off" },
    });
    const chunks = await chat.stream(request.messages.map(toLangChainMessage), {
      ...buildCallOptions(request),
      // This API defaults to strict tools, which makes every optional argument required.
      strict: false,
      include: ["reasoning.encrypted_content"],
    });
    return readMessageChunks(chunks, request);
  }

  /**
   * The library drops provider fields, and its cost per chunk saturates a server with many streams. So the stream is
   * read here, and the library receives the whole reply as one event, for its callbacks and traces.
   */
  async function streamCompletion(request: StreamRequest): ReturnType<Connection["stream"]> {
    const { messages, outputTokens, capabilities } = request;
    let fields: ProviderMessage["fields"] = {};
    const fetch = createFetch<object>(request, async function* (batches) {
      const { event, providerFields } = await readCompletion(batches, request);
      fields = providerFields;
      yield event;
    });
    const { tokenField, streamOptions } = capabilities;
    const chat = new ChatOpenAICompletions({
      ...baseFields,
      // The library selects the field for `maxTokens` by model name; the other field goes through `modelKwargs`.
      ...(tokenField in defaultParams ? { maxTokens: outputTokens } : { modelKwargs: { [tokenField]: outputTokens } }),
      streamUsage: streamOptions,
      configuration: { baseURL: address.baseUrl, defaultQuery: address.query, fetch, logLevel: "off" },
    });
    const chunks = await chat.stream(messages.map(toLangChainMessage), buildCallOptions(request));
    await chunks.pipeTo(new WritableStream());
    return fields;
  }

  return (request) => (request.capabilities.api === "responses" ? streamResponse : streamCompletion)(request);
}

function buildCallOptions({
  jsonSchema,
  tools,
  signal,
  capabilities: { format },
}: StreamRequest): ChatOpenAICallOptions {
  const options = { tags: [NO_STREAM_TAG], signal, tools };
  if (!jsonSchema || format === "plain") return options;
  return {
    ...options,
    response_format: format === "json_object" ? { type: format } : { type: format, json_schema: jsonSchema },
  };
}

function toEventResponse(events: AsyncIterable<object>): Response {
  const iterator = events[Symbol.asyncIterator]();
  const body = new ReadableStream({
    async pull(controller) {
      const { done, value } = await iterator.next();
      if (done) controller.close();
      else controller.enqueue(Buffer.from(`data: ${JSON.stringify(value)}\n\n`));
    },
    cancel: () => void iterator.return?.(),
  });
  return new Response(body);
}

/** The library omits non-OpenAI fields from Chat Completions. It converts `messages` one to one, so indexes match. */
function addProviderFields(body: string, messages: Message[]): string {
  const providerMessages = messages.map((message) =>
    message.role === "assistant" ? message.providerMessage : undefined,
  );
  const hasExtraFields = providerMessages.some(
    (message) =>
      message?.api === "completions" &&
      Object.keys(Object.assign({}, message.fields, ...message.calls)).some((key) => key !== "id"),
  );
  if (!hasExtraFields) return body;
  const params: { messages: { tool_calls?: object[] }[] } = JSON.parse(body);
  params.messages = params.messages.map((message, index) => {
    const { fields, calls = [] } = providerMessages[index] ?? {};
    const toolCalls = message.tool_calls?.map((call, callIndex) => ({ ...calls[callIndex], ...call }));
    return { ...message, ...fields, tool_calls: toolCalls };
  });
  return JSON.stringify(params);
}
