import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { createCallsheet } from "../../graphs/index.ts";
import { storeMessages } from "../../src/messages/store.ts";
import { openStore } from "../../src/runtime/open-store.ts";
import { createLeaseRepository } from "../../src/store/leases.ts";
import type { TaskRecord } from "../../src/store/task-records.ts";
import { ARTICLE, createTestAgent } from "../support/agent.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

function openTestStore(home = createTempDirectory()) {
  const store = openStore(home);
  onTestFinished(() => store.database.close());
  return store;
}
const runConcurrently = <Result>(count: number, operation: (index: number) => Promise<Result>) =>
  Promise.all(Array.from({ length: count }, (_, index) => operation(index)));
const createRange = (count: number) => Array.from({ length: count }, (_, index) => index + 1);
const generateRandomText = (length: number) =>
  Buffer.from(crypto.getRandomValues(new Uint8Array(length))).toString("base64url");

test("any text comes back as it was, and half a character harms nothing", async () => {
  const { keyValues, documents } = openTestStore();
  const text = fc.string({ unit: fc.constantFrom("\0", "\uffff", "0", "1", "?", "'", "\\", "$1", "語", "😀") });
  await fc.assert(
    fc.asyncProperty(text, text, async (name, value) => {
      await keyValues.set(name, value);
      expect(await keyValues.get(name)).toBe(value);
    }),
    { seed: 1, numRuns: 60 },
  );
  await keyValues.set("half", "a\ud83db");
  expect(await keyValues.get("half")).toMatch(/^a\ufffd+b$/);
  expect(await documents.get(await documents.put("task", "\0\ud83d"))).toBe("\0\ud83d");
});

test("a message with NUL and half a character is kept in the thread", async () => {
  const agent = createTestAgent();
  await agent.sendAll("make a script", "a\0b\ud83d");
  const { values } = await agent.createGraph().getState(agent.getConfig("chat"));
  expect(values.messages.map(({ content }: any) => content)).toContain("a\0b\ud83d");
});

test("counts and times are numbers, text sorts by its bytes, and a quoted ? is no placeholder", async () => {
  const { database, preferences, events } = openTestStore();
  await preferences.setDefaults({ b: 1, B: 1, _a: 1, a: 1, é: 1, z: 1 });
  expect(Object.keys(await preferences.getDefaults())).toEqual(["B", "_a", "a", "b", "z", "é"]);
  const sql = `SELECT COUNT(*) AS count, ${database.now} AS now, '?' AS mark FROM preferences WHERE name <> ?`;
  expect(await database.query(sql, "a")).toEqual([{ count: 5, now: expect.closeTo(Date.now(), -5), mark: "?" }]);
  expect(await events.listAfter("t", Number.MAX_SAFE_INTEGER, 1)).toEqual([]);
});

test("very long addresses and words can be looked up", async () => {
  const { sourceCache, documents, transcripts } = openTestStore();
  const [key, term] = [`https://example.com/${generateRandomText(9000)}`, generateRandomText(9000)];
  const stored = { stamp: "1", document: await documents.put("task", "page"), details: {} };
  const entry = { ...stored, key, body: '"page"' };
  await sourceCache.add("task", [entry, entry]);
  expect(await sourceCache.get("task", [key])).toEqual(new Map([[key, stored]]));
  await transcripts.indexTerms("t", [[term, 3]]);
  expect(await transcripts.findByTerm("t", term, 5)).toEqual([3]);
});

test("a reader that follows events while many are appended at once skips none", async () => {
  const { events } = openTestStore();
  const appended = runConcurrently(60, (index) => events.append("t", { index }));
  const seen: number[] = [];
  while (seen.at(-1) !== 60) seen.push(...(await events.listAfter("t", seen.at(-1) ?? 0, 100)).map(({ id }) => id));
  await appended;
  expect(seen).toEqual(createRange(60));
});

test("turns, steps and tasks that are numbered at once all get a number", async () => {
  const { transcripts, taskLog: log, tasks } = openTestStore();
  await runConcurrently(20, () => transcripts.startTurn("t", "hello", ""));
  expect((await transcripts.listByThread("t")).map(({ number }) => number)).toEqual(createRange(20));
  await runConcurrently(20, () => log.add("task", { type: "work" } as any));
  expect(await log.listByTask("task")).toHaveLength(20);
  expect(new Set(await runConcurrently(20, () => tasks.allocateNumber()))).toEqual(new Set(createRange(20)));
});

test("submissions that arrive at once keep to both limits", async () => {
  const { submissions } = openTestStore();
  const add = (thread: string) =>
    submissions.add(crypto.randomUUID(), thread, { input: {} }, { perThread: 4, inAll: 9 });
  expect((await runConcurrently(20, () => add("t"))).filter(Boolean)).toHaveLength(4);
  expect((await runConcurrently(20, (index) => add(`t${index}`))).filter(Boolean)).toHaveLength(5);
});

test("of the threads that claim one task at once, one gets it", async () => {
  const { tasks } = openTestStore();
  const record = { task: { id: "a", status: "active" }, thread: "first", running: false, idleAt: null } as TaskRecord;
  await tasks.save(record);
  const claimResults = await runConcurrently(10, (index) => tasks.claim({ ...record, thread: `t${index}` }, "first"));
  expect(claimResults.filter(Boolean)).toHaveLength(1);
  expect((await tasks.find("a"))?.thread).toBe(`t${claimResults.indexOf(true)}`);
});

test("a document outlives a removal while another task takes hold of it, and not its last holder", async () => {
  const { documents, removal, database } = openTestStore();
  for (let round = 0; round < 25; round++) {
    await documents.put("old", round);
    const [, id] = await Promise.all([
      removal.deleteTaskData("old"),
      sleep(round).then(() => documents.put("new", round)),
    ]);
    expect(await documents.get(id)).toBe(round);
    await documents.addReference("old", id);
    await Promise.all([removal.deleteTaskData("old"), removal.deleteTaskData("new")]);
    expect(await database.query("SELECT id FROM documents")).toEqual([]);
  }
});

test("of those who find a lease run out, one takes it over, and knows that it did", async () => {
  const { database } = openTestStore();
  await database.query("INSERT INTO leases (thread, holder, host, pid, expires) VALUES ('t', 'x', 'elsewhere', 1, 1)");
  const acquiredLeases = await runConcurrently(8, () =>
    createLeaseRepository(database)
      .acquire("t", { timeoutMs: 0 })
      .catch(() => null),
  );
  expect(acquiredLeases.flatMap((lease) => lease?.isTakeover ?? [])).toEqual([true]);
  await acquiredLeases.find(Boolean)?.release();
});

test.runIf(process.platform === "linux")("a container with the same host name is not judged by our pids", async () => {
  const { database, leases } = openTestStore();
  const lease = await leases.acquire("t");
  await database.query("UPDATE leases SET pid = 999999999, host = REPLACE(host, 'pid:[', 'pid:[1')");
  expect(await leases.isHeld("t")).toBe(true);
  await lease.release();
});

test("a holder learns that its lease was taken over", async () => {
  const { database } = openTestStore();
  const { lost } = await createLeaseRepository(database, 2000).acquire("t");
  await database.query("UPDATE leases SET holder = 'another'");
  await expect.poll(() => lost.reason?.message).toBe(storeMessages.leaseLost("t").en);
});

test("pruning leaves the latest checkpoints whole, and deleting a thread leaves nothing of it", async () => {
  const agent = createTestAgent({ keepCheckpoints: 3 });
  await agent.sendAll("make a script", ARTICLE, "status", "that's all");
  const tasks = [];
  for await (const { values } of agent.createGraph().getStateHistory(agent.getConfig("chat")))
    tasks.push(values.task?.id);
  expect(tasks).toEqual(["mulmo-001", "mulmo-001", "mulmo-001"]);

  const { database, removal } = openTestStore(agent.home);
  const count = async (table: string) => (await database.query(`SELECT 1 FROM ${table}`)).length;
  if (database.kind === "postgres") {
    const used =
      "(SELECT DISTINCT key, value FROM checkpoints, jsonb_each_text(checkpoint -> 'channel_versions')) used";
    expect(await count("checkpoint_blobs")).toBe(await count(used));
  }
  expect((await agent.send("approve")).response.status).toBe("done");
  await removal.deleteThread("chat");
  const saverTables = database.kind === "postgres" ? ["checkpoint_blobs", "checkpoint_writes"] : ["writes"];
  for (const table of [...saverTables, "checkpoints", "documents", "tasks", "turns"])
    expect(await count(table)).toBe(0);
});

test("a graph with a checkpointer of its own needs none of ours", async () => {
  const { MemorySaver } = await import("@langchain/langgraph");
  const graph = createCallsheet({ home: createTempDirectory(), checkpointer: new MemorySaver() });
  const { response } = await graph.invoke({ input: "help" }, { configurable: { thread_id: "t" } });
  expect(response.text).toContain("script");
});

test("a listener hears its own topic until it leaves", async () => {
  const { database } = openTestStore();
  const received: (string | undefined)[] = [];
  const unsubscribe = database.listen("ours", (message) => received.push(message));
  await expect.poll(() => database.notify("ours", "語\0").then(() => received)).toContain("語\0");
  await database.notify("theirs", "other");
  unsubscribe();
  await database.notify("ours", "late");
  expect(received.filter((message) => message && message !== "語\0")).toEqual([]);
});
