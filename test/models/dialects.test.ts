import { expect, test, vi } from "vitest";
import { z } from "zod";
import { createModelClient } from "../../src/models/create-model-client.ts";
import { buildReplyFormat } from "../../src/models/reply-format.ts";
import { createTokenBudget } from "../../src/models/token-budget.ts";
import { startHttpServer } from "../support/http-server.ts";
import { fault } from "../support/model-server.ts";
import { createMockClient, createSettings, OBJECT_REQUEST, TEXT_REQUEST, VALID_REPLY } from "./mock-client.ts";

const formatFrame = (delta: object, finish_reason?: string) =>
  `data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`;

/** A client of a server that always sends `frames`. */
async function connectToStream(...frames: string[]) {
  const requests: unknown[] = [];
  const baseUrl = await startHttpServer((request, response) => {
    if (request.method === "POST") requests.push(request.url);
    response.end(frames.join(""));
  });
  return { models: createModelClient({ settings: createSettings({ baseUrl, model: "m" }) })!, requests };
}

test.each([
  [["Bad request"]],
  [["Bad request", "Bad request", "Bad request", "Bad request"]],
  [["We could not parse the JSON body of your request."]],
  [["Invalid schema for response_format 'outline': too many enum values"]],
  [["Bad request", "'response_format.type' must be 'json_schema' or 'text'"]],
])("a rejection that names no missing capability downgrades no later call: %j", async (rejections) => {
  const { models, requests } = await createMockClient([
    ...rejections.map((message) => fault.status(400, message)),
    VALID_REPLY,
  ]);
  expect([await models.generateObject(OBJECT_REQUEST), await models.generateObject(OBJECT_REQUEST)]).toEqual([
    VALID_REPLY,
    VALID_REPLY,
  ]);
  expect(requests.at(-1)!.body).toEqual(requests[0]!.body);
});

test("a model's limit on a reply is respected", async () => {
  const tooLarge = fault.status(
    400,
    "max_tokens is too large: 2148. This model supports at most 512 completion tokens",
  );
  const { models, requests } = await createMockClient({
    reply: ({ body }) => (body.max_tokens <= 512 ? VALID_REPLY : tooLarge),
  });
  expect([await models.generateObject(OBJECT_REQUEST), await models.generateObject(OBJECT_REQUEST)]).toEqual([
    VALID_REPLY,
    VALID_REPLY,
  ]);
  expect(requests.map(({ body }) => body.max_tokens)).toEqual([2148, 512, 512]);
});

test("a request larger than the tokens-per-minute limit is not retried", async () => {
  const { models, requests } = await createMockClient([
    fault.status(429, "Request too large for m on tokens per min (TPM)"),
  ]);
  await expect(models.generateObject(OBJECT_REQUEST)).rejects.toMatchObject({ cause: { kind: "promptTooLong" } });
  expect(requests).toHaveLength(1);
});

const overflow = JSON.stringify({ code: 400, message: "the request exceeds the available context size" });

test.each([
  ["an error chunk", [`data: {"error":${overflow}}\n\n`], "promptTooLong"],
  ["an error field", [`error: ${overflow}\n\n`, "data: [DONE]\n\n"], "promptTooLong"],
  ["an error event", [`event: error\ndata: ${overflow}\n\n`], "promptTooLong"],
  [
    "an error event in plain text",
    ["event: error\ndata: the request exceeds the available context size\n\n"],
    "promptTooLong",
  ],
  [
    "a refusal",
    [formatFrame({ refusal: "" }), formatFrame({ refusal: "I cannot." }), formatFrame({}, "stop")],
    "filtered",
  ],
])("%s inside a stream fails at once with its reason", async (_, frames, kind) => {
  const { models, requests } = await connectToStream(...frames);
  await expect(models.generateObject(OBJECT_REQUEST)).rejects.toMatchObject({ cause: { kind } });
  expect(requests).toHaveLength(1);
});

test("empty frames are skipped, and reasoning under either name is counted once", async () => {
  const reasoningText = "think ".repeat(50);
  const counts = [];
  const deltas = [
    { reasoning_content: reasoningText },
    { reasoning: reasoningText },
    { reasoning: reasoningText, reasoning_content: reasoningText },
  ];
  for (const delta of deltas) {
    const { models } = await connectToStream(
      "data:\n\n",
      ": ping\n\n",
      formatFrame(delta),
      formatFrame({ content: "Ebb" }, "stop"),
    );
    const tokenBudget = createTokenBudget();
    expect(await models.generateText({ ...TEXT_REQUEST, tokenBudget })).toBe("Ebb");
    counts.push(tokenBudget.usage.outputTokens);
  }
  expect(new Set(counts).size).toBe(1);
});

test("content that is not a string gives its text, and nothing is printed", async () => {
  const printed = vi.spyOn(console, "log");
  const thinking = { type: "thinking", thinking: [{ type: "text", text: "Hmm." }] };
  const contents = [[thinking], [{ type: "text", text: "Ebb" }, null], { text: " at " }, 5, {}, true];
  const { models } = await connectToStream(
    ...contents.map((content) => formatFrame({ content })),
    formatFrame({ content: [] }, "stop"),
  );
  expect([await models.generateText(TEXT_REQUEST), printed.mock.calls]).toEqual(["Ebb at 5", []]);
});

test("a tool call in a stream with no role is parsed", async () => {
  const tool_calls = [{ index: 0, id: "a", function: { name: "look", arguments: "{}" } }];
  const { models } = await connectToStream(formatFrame({ tool_calls }, "tool_calls"));
  const tools = [{ name: "look", description: "Looks.", input: z.object({}) }];
  expect((await models.generateToolCalls({ ...TEXT_REQUEST, messages: [], tools })).calls).toEqual([
    { name: "look", input: {} },
  ]);
});

test("[DONE] ends the reply, and the client closes a connection that stays open", async () => {
  let isClosed = false;
  const baseUrl = await startHttpServer((request, response) => {
    if (request.method !== "POST") return void response.end();
    response.on("close", () => (isClosed = true));
    response.write(`${formatFrame({ content: "Ebb" }, "stop")}data: [DONE]\n\ndata: ignored\n\n`);
  });
  const models = createModelClient({ settings: createSettings({ baseUrl, model: "m" }) })!;
  expect(await models.generateText(TEXT_REQUEST)).toBe("Ebb");
  await expect.poll(() => isClosed).toBe(true);
});

test.each(["", "\n"])("a last event that ends in %j instead of a blank line is read", async (ending) => {
  const lastFrame = formatFrame({ content: " tide" }, "stop").trimEnd() + ending;
  const { models, requests } = await connectToStream(formatFrame({ content: "Ebb" }), lastFrame);
  expect([await models.generateText(TEXT_REQUEST), requests.length]).toEqual(["Ebb tide", 1]);
});

test("a truncated event after the finish reason is ignored", async () => {
  const { models } = await connectToStream(formatFrame({ content: "Ebb" }, "stop"), 'data: {"usage":{"prompt');
  expect(await models.generateText(TEXT_REQUEST)).toBe("Ebb");
});

test.each<[string, [name: string | undefined, args: string][], [name: string, input: object][]]>([
  [
    "different tools",
    [
      ["look", ""],
      ["find", '{"a":2}'],
    ],
    [
      ["look", {}],
      ["find", { a: 2 }],
    ],
  ],
  [
    "one tool twice",
    [
      ["look", '{"a":1}'],
      ["look", '{"a":2}'],
    ],
    [
      ["look", { a: 1 }],
      ["look", { a: 2 }],
    ],
  ],
  [
    "one tool twice, in fragments",
    [
      ["look", '{"a":1}'],
      ["look", ""],
      [undefined, '{"a"'],
      [undefined, ":2}"],
    ],
    [
      ["look", { a: 1 }],
      ["look", { a: 2 }],
    ],
  ],
  [
    "a name in every fragment",
    [
      ["look", '{"a":"}'],
      ["look", '{"}'],
      ["look", ""],
    ],
    [["look", { a: "}{" }]],
  ],
])("tool calls with no id that share index 0 are separated: %s", async (_, fragments, expected) => {
  const { models } = await connectToStream(
    ...fragments.map(([name, args]) =>
      formatFrame({ tool_calls: [{ index: 0, function: { name, arguments: args } }] }),
    ),
    formatFrame({}, "tool_calls"),
  );
  const tools = ["look", "find"].map((name) => ({ name, description: "Reads.", input: z.looseObject({}) }));
  const { calls } = await models.generateToolCalls({ ...TEXT_REQUEST, messages: [], tools });
  expect(calls.map(({ name, input }) => [name, input])).toEqual(expected);
});

test("an embedding model is not chosen from the list", async () => {
  const { url } = await createMockClient({ reply: () => VALID_REPLY, models: ["nomic-embed-text:latest", "qwen3:8b"] });
  const models = createModelClient({ settings: createSettings({ baseUrl: url }) })!;
  await models.generateObject(OBJECT_REQUEST);
  expect(models.name).toBe("qwen3:8b");
});

test.each([
  [500, 4, true],
  [501, 4, false],
  [250, 70, true],
  [251, 70, false],
])("two uses of an enum with %i values of %i characters are strict: %s", (length, width, strict) => {
  const id = z.enum(Array.from({ length }, (_, index) => String(index).padStart(width, "p")));
  expect(buildReplyFormat("outline", z.object({ from: id, to: id })).jsonSchema?.strict).toBe(strict);
});
