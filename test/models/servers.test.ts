import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { RunnableLambda } from "@langchain/core/runnables";
import { FakeListChatModel } from "@langchain/core/utils/testing";
import { END, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { expect, onTestFinished, test, vi } from "vitest";
import { createModelClient } from "../../src/models/create-model-client.ts";
import { createTokenBudget } from "../../src/models/token-budget.ts";
import { startHttpServer } from "../support/http-server.ts";
import { fault, type ModelRequest } from "../support/model-server.ts";
import { skipDelays } from "../support/timing.ts";
import {
  captureError,
  createMockClient,
  createSettings,
  OBJECT_REQUEST,
  TEXT_REQUEST,
  VALID_REPLY,
} from "./mock-client.ts";

const createClient = (overrides = {}) => createModelClient({ settings: createSettings(overrides) });

test("nothing configured is no model, a key alone is OpenAI, and a name alone is an error", () => {
  expect(createClient()).toBeNull();
  expect(createClient({ apiKey: "k" })).toMatchObject({ name: "gpt-5.4-mini", contextTokens: 128_000 });
  expect(createClient({ baseUrl: "https://api.openai.com/v1/" })).toMatchObject({ contextTokens: 128_000 });
  expect(() => createClient({ model: "qwen" })).toThrow(/OPENAI_API_KEY.*OPENAI_BASE_URL/);
});

test("a base URL alone uses the first listed model through Chat Completions, whatever OPENAI_API_BASE says", async () => {
  const other = await createMockClient([VALID_REPLY]);
  vi.stubEnv("OPENAI_API_BASE", other.url);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { url, requests } = await createMockClient({ reply: () => VALID_REPLY, models: ["gpt-5.2-pro", "second"] });
  const models = createClient({ baseUrl: `${url}/` })!;
  expect(await models.generateObject(OBJECT_REQUEST)).toEqual(VALID_REPLY);
  expect([models.name, requests[0]!.body.model, other.requests.length]).toEqual(["gpt-5.2-pro", "gpt-5.2-pro", 0]);
});

test("a stream with no roles and no usage is read", async () => {
  const origin = await startHttpServer((_, response) => {
    const choices = [{ delta: { content: "High " } }, { delta: { content: "tide" }, finish_reason: "stop" }];
    response.end(choices.map((choice) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`).join(""));
  });
  const tokenBudget = createTokenBudget();
  expect(await createClient({ baseUrl: origin, model: "m" })!.generateText({ ...TEXT_REQUEST, tokenBudget })).toBe(
    "High tide",
  );
  expect(tokenBudget.usage).toMatchObject({ calls: 1, outputTokens: 3 });
});

test.each<[string, (body: any) => unknown, string, number]>([
  [
    "json_schema",
    (body) => body.response_format?.type === "json_schema",
    "This response_format type is unavailable",
    2,
  ],
  ["any response_format", (body) => body.response_format, "Unknown field response_format", 3],
  ["stream_options", (body) => body.stream_options, "Unknown field stream_options in JSON", 2],
  ["max_tokens", (body) => body.max_tokens, "Use 'max_completion_tokens' instead.", 2],
])("a server that refuses %s is asked without it from then on", async (_, isRejected, message, attemptCount) => {
  const { models, requests } = await createMockClient({
    reply: ({ body }) => (isRejected(body) ? fault.status(400, message) : VALID_REPLY),
  });
  expect([
    await models.generateObject(OBJECT_REQUEST),
    await models.generateObject(OBJECT_REQUEST),
    requests.length,
  ]).toEqual([VALID_REPLY, VALID_REPLY, attemptCount + 1]);
});

test("a request refused in every form fails, and changes no capability", async () => {
  const reply = ({ prompt }: ModelRequest) => (prompt === "bad" ? fault.status(400, "No.") : VALID_REPLY);
  const { models, requests } = await createMockClient({ reply });
  await expect(models.generateObject({ ...OBJECT_REQUEST, prompt: "bad" })).rejects.toMatchObject({
    cause: { kind: "rejected" },
    message: expect.stringContaining("400 No."),
  });
  await models.generateObject(OBJECT_REQUEST);
  expect(requests.at(-1)!.schemaName).toBe("outline");
});

test.each([
  ["a 429", fault.status(429)],
  ["a 503", fault.status(503)],
  ["a connection dropped at once", fault.drop()],
  ["a connection dropped later", fault.drop('{"title":"Ti"}')],
  ["a stream that just stops", fault.unfinished('{"title":"Ti"}')],
  ["silence", fault.stall()],
  ["a stall", fault.stall('{"ti')],
])("a call survives %s", async (_, first) => {
  skipDelays();
  const { models, requests } = await createMockClient([VALID_REPLY, first, VALID_REPLY], {
    firstTokenSeconds: 1,
    stallSeconds: 0.4,
  });
  await models.generateObject(OBJECT_REQUEST);
  expect(await models.generateObject(OBJECT_REQUEST)).toEqual(VALID_REPLY);
  expect(requests.length).toBeGreaterThanOrEqual(3);
});

test("Retry-After is obeyed", async () => {
  const { models } = await createMockClient([
    fault.status(429, "Slow down", { headers: { "retry-after": "7" } }),
    VALID_REPLY,
  ]);
  const getDelaysMs = skipDelays();
  await models.generateObject(OBJECT_REQUEST);
  expect(getDelaysMs()).toContain(7000);
});

test.each([
  [fault.status(401, "Incorrect API key:\nhunter2-secret"), "invalidKey"],
  [fault.status(404, "No model for hunter2-secret"), "unknownModel"],
  [fault.status(429, "Pay up", { code: "insufficient_quota" }), "quota"],
  [fault.status(429, "Tomorrow", { headers: { "retry-after": "86400" } }), "rateLimit"],
  [fault.status(400, "The maximum context length is 2048"), "promptTooLong"],
  [fault.filtered("hunter2-secret"), "filtered"],
])("a permanent error fails without a retry, in one line with no key: %#", async (reply, kind) => {
  const { models, requests } = await createMockClient([reply], { apiKey: "hunter2-secret" });
  const error = await captureError(models.generateObject(OBJECT_REQUEST));
  expect(error).toMatchObject({ code: "model", cause: { kind } });
  expect(error.message).not.toContain("\n");
  expect(inspect(error, { depth: null })).not.toContain("hunter2");
  expect(requests).toHaveLength(1);
});

test("a server that is down is named, with or without a model's name", async () => {
  const { models, close, url } = await createMockClient([VALID_REPLY]);
  await close();
  skipDelays();
  for (const client of [models, createClient({ baseUrl: url })!]) {
    await expect(client.generateObject(OBJECT_REQUEST)).rejects.toMatchObject({
      cause: { kind: "unreachable" },
      message: expect.stringContaining(url),
    });
  }
});

test("waiting in a one-slot server's queue is not a stall", { tags: "slow" }, async () => {
  const server = { reply: () => VALID_REPLY, slots: 1, tokensPerSecond: 20 };
  const { models, requests } = await createMockClient(server, { firstTokenSeconds: 1.5, stallSeconds: 1.5 });
  await Promise.all(Array.from({ length: 12 }, () => models.generateObject(OBJECT_REQUEST)));
  expect(requests).toHaveLength(12);
});

test("an abort ends streaming, waiting and queued calls, and closes their connections", async () => {
  const busy = fault.status(429, "Wait", { headers: { "retry-after": "60" } });
  const { models, requests } = await createMockClient([fault.stall("{"), fault.stall(), busy], { concurrency: 3 });
  const pause = new AbortController();
  const calls = Array.from({ length: 20 }, () =>
    captureError(models.generateObject({ ...OBJECT_REQUEST, signal: pause.signal })),
  );
  await expect.poll(() => requests).toHaveLength(3);
  await sleep(50);
  pause.abort(new Error("paused"));
  expect(new Set(await Promise.all(calls))).toEqual(new Set([pause.signal.reason]));
  await expect.poll(() => requests[0]!.cancelled && requests[1]!.cancelled).toBe(true);
  expect(requests).toHaveLength(3);
});

test("a LangChain chat model whose structured output fails works through the prompt", async () => {
  const model = new FakeListChatModel({ responses: ["No.", "Still no.", `Here: ${JSON.stringify(VALID_REPLY)}`] });
  const tokenBudget = createTokenBudget();
  expect(
    await createModelClient({ settings: createSettings(), model })!.generateObject({ ...OBJECT_REQUEST, tokenBudget }),
  ).toEqual(VALID_REPLY);
  expect(tokenBudget.usage.calls).toBe(2);
});

test("no inner call enters a graph's message stream, where a reply would then stand twice", async () => {
  const { models, requests } = await createMockClient([VALID_REPLY, "High tide"]);
  const graph = new StateGraph(MessagesAnnotation)
    .addNode(
      "talk",
      async () => (await models.generateObject(OBJECT_REQUEST), await models.generateText(TEXT_REQUEST), {}),
    )
    .addEdge(START, "talk")
    .addEdge("talk", END)
    .compile();
  let streamed = "";
  for await (const [chunk] of await graph.stream({ messages: [] }, { streamMode: "messages" })) streamed += chunk.text;
  expect([streamed, requests.length]).toEqual(["", 2]);
});

test("LangChain callbacks receive a streamed reply whole, in a number of chunks that is independent of its length", async () => {
  const text = Array.from({ length: 60 }, (_, index) => `word${index}`).join(" ");
  const { models } = await createMockClient({ reply: () => text, tokensPerSecond: 1000 });
  const onText = vi.fn();
  const events = [];
  const step = RunnableLambda.from(() => models.generateText({ ...TEXT_REQUEST, maxOutputTokens: 1000, onText }));
  for await (const event of step.streamEvents(null, { version: "v2" })) events.push(event);
  expect(onText.mock.calls.join("")).toBe(text);
  expect(events.filter(({ event }) => event === "on_chat_model_stream").length).toBeLessThanOrEqual(2);
  expect(events.find(({ event }) => event === "on_chat_model_end")?.data.output).toMatchObject({
    content: text,
    usage_metadata: { output_tokens: expect.any(Number) },
  });
});
