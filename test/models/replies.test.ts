import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { removeReasoning } from "../../src/models/reasoning-filter.ts";
import { getRawReply } from "../../src/models/step-error.ts";
import { validateReply } from "../../src/models/validate-reply.ts";
import { fault, streamInTwoParts } from "../support/model-server.ts";
import { createLatch } from "../support/timing.ts";
import {
  captureError,
  createMemoryCache,
  createMockClient,
  OBJECT_REQUEST,
  TEXT_REQUEST,
  VALID_REPLY,
} from "./mock-client.ts";

const json = JSON.stringify(VALID_REPLY);

test("the schema is sent in OpenAI's strict form, and its shape is in the prompt", async () => {
  const slide = z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("a"), pattern: z.string().regex(/^x/).max(9000) }),
    z.object({ kind: z.literal("b"), count: z.int().nullable().describe("how many") }),
  ]);
  const reply = { slides: [{ kind: "b", count: null }] };
  const { models, requests } = await createMockClient([reply]);
  expect(await models.generateObject({ ...OBJECT_REQUEST, schema: z.object({ slides: z.array(slide) }) })).toEqual(
    reply,
  );
  const { schema, schemaName, body, system } = requests[0]!;
  expect([schemaName, body.response_format.json_schema.strict]).toEqual(["outline", true]);
  expect(JSON.stringify(schema)).not.toMatch(/oneOf|\$schema|maxLength|\^x/);
  expect(schema.properties.slides.items.anyOf[0]).toMatchObject({
    properties: { pattern: { type: "string" } },
    required: ["kind", "pattern"],
    additionalProperties: false,
  });
  expect(system).toContain(
    '{"slides":[{"kind":"a","pattern":string/*maxLength 9000; pattern ^x*/}|{"kind":"b","count":integer|null/*how many*/},...]}',
  );
});

test.each([
  ["a fence", `\`\`\`json\n${json}\n\`\`\``],
  ["prose with brackets", `Sure [1], here {it is: ${json} Enjoy {that}!`],
  ["reasoning with a draft", `<think>{"title":"Draft"}</think>${json}`],
  ["reasoning that the template opened", `Maybe {"title":"Draft"}\n</think>\n${json}`],
  ["reasoning in its own field", fault.reasoning('{"title":"Draft"}', json)],
  ["endless whitespace after it", fault.whitespace(json)],
])("JSON is read at the first try through %s", async (_, reply) => {
  const { models, requests } = await createMockClient([reply]);
  expect(await models.generateObject(OBJECT_REQUEST)).toEqual(VALID_REPLY);
  expect(requests).toHaveLength(1);
});

test("whatever a JSON string holds comes through unchanged", () => {
  const piece = fc.constantFrom("```json\n", "\n</think>", "<think>", '"', "\\", "}", "{", "]", "潮", " ");
  fc.assert(
    fc.property(fc.string({ unit: piece }), (title) => {
      const reply = `Here:\n\`\`\`json\n${JSON.stringify({ title }, null, 2)}\n\`\`\``;
      expect(validateReply(removeReasoning(reply), OBJECT_REQUEST)).toMatchObject({ value: { title } });
    }),
    { seed: 1 },
  );
});

test("a repair shows the model its reply and what was wrong", async () => {
  const { models, requests } = await createMockClient([{ title: 7 }, { title: "tides" }, "", VALID_REPLY]);
  const check = ({ title }: typeof VALID_REPLY) => (title === "Tides" ? [] : ["Capitalise the title."]);
  expect(await models.generateObject({ ...OBJECT_REQUEST, check })).toEqual(VALID_REPLY);
  expect(requests[1]!.prompt).toMatch(/\{"title":7\}[^]*title: .*expected string/);
  expect(requests[2]!.prompt).toContain("Capitalise the title.");
  expect(requests[3]!.prompt).toContain("empty");
});

test("a reply that never fits fails after four tries, naming the step and keeping the reply", async () => {
  const { models, requests, stored } = await createMockClient(["I cannot\ndo that."]);
  const error = await captureError(
    models.generateObject({ ...OBJECT_REQUEST, responseCache: { store: createMemoryCache(stored), key: 1 } }),
  );
  expect(error.message).toMatch(/^.*"outline".*\b4\b.*$/);
  expect([getRawReply(error), requests.length, stored.size]).toEqual(["I cannot\ndo that.", 4, 0]);
});

test("a cut-off reply is discarded even if it parses, and the next gets a higher output limit", async () => {
  const { models, requests } = await createMockClient([fault.truncated('{"title":"Ti"}'), VALID_REPLY]);
  expect(await models.generateObject(OBJECT_REQUEST)).toEqual(VALID_REPLY);
  expect(requests.map(({ body }) => body.max_tokens)).toEqual([2148, 4296]);
});

test("endless whitespace ends the call early", async () => {
  // The first reply never ends, so only the whitespace can end the call before the test's timeout.
  const { models, requests } = await createMockClient([fault.stall(`{"title":${" \n".repeat(500)}`), VALID_REPLY], {
    stallSeconds: 600,
  });
  expect(await models.generateObject(OBJECT_REQUEST)).toEqual(VALID_REPLY);
  await expect.poll(() => requests[0]!.cancelled).toBe(true);
});

test("a prompt that exceeds the context window is rejected before it is sent, and a repair stays inside the window", async () => {
  const { models, requests } = await createMockClient([{ title: ["word ".repeat(200)] }, VALID_REPLY], {
    contextTokens: 500,
  });
  await expect(models.generateObject({ ...OBJECT_REQUEST, prompt: "潮".repeat(500) })).rejects.toThrow(
    /CALLSHEET_CONTEXT_TOKENS/,
  );
  expect(requests).toHaveLength(0);
  await models.generateObject({ ...OBJECT_REQUEST, prompt: "word ".repeat(80) });
  expect(requests[1]!.prompt).toContain("expected string");
  for (const { inputTokens, body } of requests) expect(inputTokens + body.max_tokens).toBeLessThanOrEqual(500);
});

test.each([
  ["reasoning", [], "<think>Hm, <b>.</think>\n\n", "The tide is in."],
  ["a stream that just stops", [fault.unfinished("The tide")], "", "The tide is in."],
  ["a retry that differs", [fault.truncated("The sea")], "", "The sea\n\nThe tide is in."],
])("prose arrives complete and in chunks despite %s", async (_, failures, prefix, expected) => {
  // The reply's end is sent only after its start was passed on, so a client that buffers would time out.
  const started = createLatch();
  const reply = streamInTwoParts(
    `${prefix}The tide is`,
    started.opened.then(() => " in."),
  );
  const { models } = await createMockClient([...failures, reply]);
  let streamed = "";
  const onText = (chunk: string) => {
    streamed += chunk;
    if (streamed.includes("The tide")) started.open();
  };
  expect(await models.generateText({ ...TEXT_REQUEST, onText })).toBe("The tide is in.");
  expect(streamed).toBe(expected);
});

test("a cached reply costs nothing, unless it is no longer valid", async () => {
  const { models, requests } = await createMockClient([VALID_REPLY, { title: "Waves" }]);
  const stored = {
    ...OBJECT_REQUEST,
    schema: OBJECT_REQUEST.schema.transform(({ title }) => title),
    responseCache: { store: createMemoryCache(), key: ["task", 1] },
  };
  expect([await models.generateObject(stored), await models.generateObject(stored), requests.length]).toEqual([
    "Tides",
    "Tides",
    1,
  ]);
  expect(await models.generateObject({ ...stored, check: (title) => (title === "Tides" ? ["Taken."] : []) })).toBe(
    "Waves",
  );
});
