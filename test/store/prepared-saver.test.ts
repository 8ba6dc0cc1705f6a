import { AIMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { emptyCheckpoint } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openSqlite } from "../../src/store/sqlite/open-sqlite.ts";
import { PreparedSaver } from "../../src/store/sqlite/prepared-saver.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

function createSavers() {
  const database = openSqlite(createTempDirectory());
  return { prepared: new PreparedSaver(database), stock: new SqliteSaver(database.connection) };
}

async function roundTrip(writer: SqliteSaver, reader: SqliteSaver, value: unknown) {
  const thread = { configurable: { thread_id: crypto.randomUUID() } };
  const checkpoint = { ...emptyCheckpoint(), channel_values: { value, untracked: undefined } };
  const config = await writer.put(thread, checkpoint, { source: "loop", step: 1, parents: {} });
  await writer.putWrites(config, [["value", value]], "a");
  await writer.putWrites(config, [["value", "repeated, and so ignored"]], "a");
  await writer.putWrites(config, [["__interrupt__", "replaced"]], "a");
  await reader.putWrites(config, [["__interrupt__", value]], "a");
  const saved = await reader.getTuple(thread);
  return [saved?.checkpoint.channel_values, saved?.metadata, saved?.pendingWrites];
}

async function expectSameRoundTrip({ prepared, stock }: ReturnType<typeof createSavers>, value: unknown) {
  const expected = await roundTrip(stock, stock, value);
  expect(await roundTrip(prepared, stock, value)).toEqual(expected);
  expect(await roundTrip(stock, prepared, value)).toEqual(expected);
  expect(await roundTrip(prepared, prepared, value)).toEqual(expected);
}

test("any JSON comes back as from SqliteSaver, whichever of the two wrote it", async () => {
  const both = createSavers();
  await fc.assert(
    fc.asyncProperty(fc.jsonValue({ maxDepth: 4 }), (value) => expectSameRoundTrip(both, value)),
    { seed: 1, numRuns: 40 },
  );
});

test.each<[string, unknown]>([
  ["messages", [new HumanMessage({ id: "1", content: "こんにちは" }), new AIMessage({ id: "2", content: "Hello" })]],
  ["content blocks", [new HumanMessage({ content: [{ type: "text", text: "Hi" }] })]],
  ["tool calls", [new AIMessage({ content: "", tool_calls: [{ id: "c", name: "add", args: { one: 1 } }] })]],
  ["other messages", [new HumanMessage("Hi"), new ToolMessage({ content: "2", tool_call_id: "c" })]],
  ["data that looks like a message", [new HumanMessage({ content: "", additional_kwargs: { lc: 1, type: "secret" } })]],
  ["values beyond JSON", { set: new Set([1]), list: [undefined], bytes: new Uint8Array([1]) }],
])("%s come back as from SqliteSaver", (_, value) => expectSameRoundTrip(createSavers(), value));

test("a message that is given its id after a write has it in the checkpoint", async () => {
  const { prepared } = createSavers();
  const message = new AIMessage("Hello");
  await roundTrip(prepared, prepared, [message]);
  message.id = message.lc_kwargs.id = "late";
  expect((await roundTrip(prepared, prepared, [message]))[0]).toMatchObject({ value: [{ id: "late" }] });
});
