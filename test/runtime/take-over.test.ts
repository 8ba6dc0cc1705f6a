import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { MemorySaver } from "@langchain/langgraph";
import { expect, onTestFinished, test } from "vitest";
import { createCallsheet } from "../../graphs/index.ts";
import { type Client, createClient, createRuntime, openStore, type RuntimeOptions } from "../../graphs/runtime.ts";
import { discardTask } from "../../src/store/task-list.ts";
import { openCafe } from "../kernel/cafe.ts";
import { ARTICLE, startMockModel } from "../support/agent.ts";
import { fault } from "../support/model-server.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { createLatch } from "../support/timing.ts";

const LIMITS = { perThread: 9, inAll: 9 };

/** Saves nothing of a thread from its nth write on, until the thread is read again: what a death there leaves. */
class DyingSaver extends MemorySaver {
  readonly writesLeft = new Map<string, number>();
  readonly died = new Set<string>();

  #write(config: any) {
    const thread = config.configurable.thread_id;
    const left = this.writesLeft.get(thread) ?? Infinity;
    this.writesLeft.set(thread, left - 1);
    if (left === 0) this.died.add(thread);
    if (left <= 0) throw Object.assign(new Error("database or disk is full"), { code: "SQLITE_FULL" });
  }
  override async put(...args: Parameters<MemorySaver["put"]>) {
    this.#write(args[0]);
    return super.put(...args);
  }
  override async putWrites(...args: Parameters<MemorySaver["putWrites"]>) {
    this.#write(args[0]);
    return super.putWrites(...args);
  }
  override getTuple(config: any) {
    const thread = config.configurable.thread_id;
    if (this.writesLeft.get(thread)! < 0) this.writesLeft.delete(thread);
    return super.getTuple(config);
  }
}

async function openRuntime(options: RuntimeOptions) {
  const runtime = await createRuntime({ onError() {}, ...options });
  onTestFinished(() => runtime.close());
  return runtime;
}

async function readUntilEnd(client: Client, thread: string, submission: string) {
  const events = [];
  for await (const event of client.events(thread)) {
    events.push(event);
    if (event.type === "end" && event.submission === submission) break;
  }
  return events;
}

test(
  "wherever a run is cut off, a script is made once, revised once, and each reply arrives",
  { tags: "slow" },
  async () => {
    const [home, saver] = [createTempDirectory(), new DyingSaver()];
    const store = openStore(home);
    const runtime = await openRuntime({ store, graph: createCallsheet({ home, checkpointer: saver }) });
    const crashIndexes = Array.from({ length: 30 }, (_, crashIndex) => crashIndex);

    await Promise.all(
      crashIndexes.map(async (crashIndex) => {
        const [thread, directory] = [`t${crashIndex}`, createTempDirectory()];
        const run = async (input: object) => {
          saver.writesLeft.set(thread, crashIndex);
          return (await readUntilEnd(runtime, thread, await runtime.submit(thread, { input }))).at(-1);
        };
        const makeResult = await run({ make: { sources: [ARTICLE], beats: 5, output: `${directory}/` } });
        expect(makeResult, thread).toMatchObject({ status: "done", text: expect.stringContaining(directory) });
        const revised = await run({ input: "delete beat 2" });
        expect(revised, thread).toMatchObject({ status: "done", text: expect.stringContaining(directory) });
        expect(await run({ input: "what time is it?" }), thread).toMatchObject({
          text: expect.stringMatching(/\d:\d/),
        });

        const [script, ...others] = readdirSync(directory).filter((name) => !name.includes("citations"));
        expect(others).toEqual([]);
        expect(JSON.parse(readFileSync(join(directory, script!), "utf8")).beats).toHaveLength(4);
        const turns = await store.transcripts.listByThread(thread);
        expect(turns.map(({ user }) => user)).toEqual(["(make)", "delete beat 2", "what time is it?"]);
        expect(turns.map(({ reply }) => reply)).not.toContain("");
      }),
    );
    expect((await store.tasks.list()).map(({ task }) => task.status)).toEqual(crashIndexes.map(() => "completed"));
    // The last index is past the last write, so that every write has been tried.
    expect([saver.died.has("t20"), saver.died.has(`t${crashIndexes.at(-1)}`)]).toEqual([true, false]);
  },
);

test("a submission whose process crashed is run by the next, and fails after five crashes", async () => {
  const store = openStore(createTempDirectory());
  for (const crashCount of [4, 5]) {
    await store.submissions.add(`s${crashCount}`, `t${crashCount}`, { input: { input: "hours?" } }, LIMITS);
    await store.submissions.start(`s${crashCount}`, "", crashCount);
  }
  const runtime = await openRuntime({ store, graph: openCafe() });
  const done = await readUntilEnd(runtime, "t4", "s4");
  expect([done[0], done.at(-1)]).toMatchObject([{ type: "start", again: true }, { text: "Nine to five." }]);
  expect(await readUntilEnd(runtime, "t5", "s5")).toMatchObject([
    { type: "error", message: expect.stringContaining("died 5 times") },
    { type: "state", state: "idle" },
    { type: "end", status: "failed" },
  ]);
});

test("a submission with an outcome gets its last event once, and is not run again", async () => {
  const store = openStore(createTempDirectory());
  for (const id of ["logged", "unlogged"]) {
    await store.submissions.add(id, "t", { input: { input: "hours?" } }, LIMITS);
    await store.submissions.setOutcome(id, JSON.stringify({ status: "done", text: id }));
  }
  await store.events.append("t", { type: "end", submission: "logged", status: "done", text: "logged" });
  const events = await readUntilEnd(await openRuntime({ store, graph: openCafe() }), "t", "unlogged");
  expect(events).toMatchObject([{ text: "logged" }, { type: "state" }, { text: "unlogged" }]);
});

test("a runtime runs no more threads than its concurrency, and a client runs none", async () => {
  const store = openStore(createTempDirectory());
  const client = await createClient({ store });
  onTestFinished(() => client.close());
  const threads = ["a", "b", "c", "d", "e"];
  const ids = await Promise.all(threads.map((thread) => client.submit(thread, { job: "count", input: {} })));
  let [now, maxCount] = [0, 0];
  const isFull = createLatch();
  const count = async () => {
    maxCount = Math.max(maxCount, ++now);
    if (now === 2) isFull.open();
    await isFull.opened;
    await new Promise((resolve) => setTimeout(resolve, 50));
    return String(now--);
  };
  await openRuntime({ store, graph: openCafe(), concurrency: 2, jobs: { count } });
  await Promise.all(threads.map((thread, index) => readUntilEnd(client, thread, ids[index]!)));
  expect(maxCount).toBe(2);
});

test(
  "a full runtime takes over a dead one's threads, up to twice its concurrency, and no other work",
  { tags: "slow" },
  async () => {
    const store = openStore(createTempDirectory());
    const startedInputs: object[] = [];
    let finish = () => {};
    const finished = new Promise<string>((resolve) => (finish = () => resolve("")));
    const work = (input: object) => (startedInputs.push(input), finished);
    const runtime = await openRuntime({ store, graph: openCafe(), concurrency: 1, jobs: { work } });
    await runtime.submit("own", { job: "work", input: { own: true } });
    await expect.poll(() => startedInputs).toHaveLength(1);
    await runtime.submit("new", { job: "work", input: { own: true } });
    for (const thread of ["a", "b"]) {
      await store.database.query(
        "INSERT INTO leases (thread, holder, host, pid, expires) VALUES (?, 'dead', 'elsewhere', 1, 1)",
        `queue:${thread}`,
      );
      await store.submissions.add(thread, thread, { job: "work", input: { orphan: true } }, LIMITS);
    }
    await expect.poll(() => startedInputs.length).toBeGreaterThan(1);
    await new Promise((resolve) => setTimeout(resolve, 200));
    expect(startedInputs).toEqual([{ own: true }, { orphan: true }]);
    finish();
    await expect.poll(() => store.submissions.listThreads("")).toEqual([]);
    expect(startedInputs).toHaveLength(4);
  },
);

test("a run that outlasts a drain is handed over, and a pause applies to a queued submission", async () => {
  const shared = { store: openStore(createTempDirectory()), graph: openCafe() };
  const runUntilAborted = (_: object, { signal }: { signal: AbortSignal }) =>
    new Promise<string>((_done, fail) => (signal.aborted ? fail() : signal.addEventListener("abort", fail)));
  const first = await openRuntime({ ...shared, concurrency: 1, jobs: { work: runUntilAborted } });
  const id = await first.submit("t", { job: "work", input: {} });
  for await (const { type } of first.events("t")) if (type === "start") break;
  const waiting = await first.submit("u", { job: "endless", input: {} });
  expect(await first.pause("u")).toBe(true);
  await first.close({ drainSeconds: 0.05 });
  expect(await shared.store.submissions.listByThread("t")).toMatchObject([{ id, attempts: 0 }]);

  const second = await openRuntime({ ...shared, jobs: { work: async () => "Done.", endless: runUntilAborted } });
  expect((await readUntilEnd(second, "t", id)).filter(({ type }) => type === "end")).toMatchObject([{ text: "Done." }]);
  expect((await readUntilEnd(second, "u", waiting)).at(-1)).toMatchObject({ status: "stopped" });
});

test("a task that is discarded between a hand-over and the takeover stays discarded", async () => {
  const [home, model] = [createTempDirectory(), await startMockModel({ reply: () => fault.stall() })];
  const shared = { store: openStore(home), graph: createCallsheet({ home, ...model.options }) };
  const first = await openRuntime(shared);
  const id = await first.submit("t", { input: { make: { sources: [ARTICLE] } } });
  await expect.poll(() => model.requests).toHaveLength(1);
  await first.close({ drainSeconds: 0 });
  expect(await discardTask(shared.store, (await shared.store.tasks.find("mulmo-001"))!, null)).toBe(true);
  const events = await readUntilEnd(await openRuntime(shared), "t", id);
  expect(events.slice(-2)).toMatchObject([{ state: "idle" }, { status: "done" }]);
  expect([await shared.store.tasks.list(), model.requests.length]).toEqual([[], 1]);
});
