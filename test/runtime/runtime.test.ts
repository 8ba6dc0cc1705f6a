import { once } from "node:events";
import { MemorySaver } from "@langchain/langgraph";
import { expect, onTestFinished, test } from "vitest";
import { createRuntime, openStore, type Runtime, type RuntimeOptions } from "../../graphs/runtime.ts";
import { openCafe } from "../kernel/cafe.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

async function openRuntime(options: Partial<RuntimeOptions> = {}) {
  const runtime = await createRuntime({
    graph: openCafe(),
    ...options,
    store: options.store ?? openStore(createTempDirectory()),
  });
  onTestFinished(() => runtime.close());
  return runtime;
}

async function readUntilEnd(runtime: Runtime, submission: string, after = 0) {
  const events = [];
  for await (const event of runtime.events("t", { after })) {
    events.push(event);
    if (event.type === "end" && event.submission === submission) break;
  }
  return events;
}

const createInput = (runtime: Runtime, text: string) => runtime.submit("t", { input: { input: text }, said: text });
const filterEndEvents = (events: Awaited<ReturnType<typeof readUntilEnd>>) =>
  events.flatMap((event) => (event.type === "end" ? [[event.status, event.text]] : []));
const runUntilAborted: RuntimeOptions["jobs"] = {
  async endless(_, { signal }) {
    if (!signal.aborted) await once(signal, "abort");
    throw signal.reason;
  },
};

test("messages sent at once run in order on any kernel graph, and replay has no gap or repeat", async () => {
  const runtime = await openRuntime();
  await createInput(runtime, "hello");
  await createInput(runtime, "tea");
  const last = await createInput(runtime, "2");
  const events = await readUntilEnd(runtime, last);
  expect(filterEndEvents(events).map(([status]) => status)).toEqual(["waiting", "waiting", "done"]);
  expect(filterEndEvents(events)[2]).toEqual(["done", "That is 6."]);
  expect(events.map(({ id }) => id)).toEqual(events.map((_, index) => index + 1));
  expect(await readUntilEnd(runtime, last, 7)).toEqual(events.slice(7));
  expect(
    Object.keys(events.find(({ type }) => type === "decision")!)
      .sort()
      .join(),
  ).toBe("at,id,kind,node,reason,type");
});

test("a message that could not be logged when it was accepted is logged before its run", { tags: "slow" }, async () => {
  const store = openStore(createTempDirectory());
  let failures = 1;
  const appendOnce: typeof store.events.appendOnce = (...args) =>
    failures-- > 0 ? Promise.reject(new Error("The disk is full")) : store.events.appendOnce(...args);
  const runtime = await openRuntime({
    store: { ...store, events: { ...store.events, appendOnce } },
    onError: () => {},
  });
  const events = await readUntilEnd(runtime, await createInput(runtime, "hello"));
  expect(events.filter(({ type }) => type === "message")).toMatchObject([{ id: 1, text: "hello" }]);
});

test("at its end event a thread is waiting on its question", async () => {
  const runtime = await openRuntime();
  await readUntilEnd(runtime, await createInput(runtime, "hello"));
  expect(await runtime.status("t")).toMatchObject({ state: "waiting", question: { text: "Which drink?" } });
  expect(await runtime.pause("t")).toBe(false);
});

test("a run that throws ends as failed, and the next one runs", async () => {
  let calls = 0;
  const runtime = await openRuntime({
    graph: openCafe({ beforeRun: () => (calls++ ? undefined : Promise.reject(new Error("No power"))) }),
  });
  await createInput(runtime, "hours?");
  const events = await readUntilEnd(runtime, await createInput(runtime, "hours?"));
  expect(filterEndEvents(events)).toEqual([
    ["failed", ""],
    ["done", "Nine to five."],
  ]);
  expect(events).toContainEqual(expect.objectContaining({ type: "error", message: "No power" }));
});

test("the queue is bounded, and what waits at a stop runs once after the restart", async () => {
  const shared = {
    store: openStore(createTempDirectory()),
    graph: openCafe({ checkpointer: new MemorySaver() }),
    jobs: runUntilAborted,
  };
  const first = await openRuntime({ ...shared, most: { perThread: 2, inAll: 9 } });
  await first.submit("t", { job: "endless", input: {} });
  const queued = await createInput(first, "hours?");
  await expect(createInput(first, "hours?")).rejects.toMatchObject({ code: "busy" });
  for await (const { type } of first.events("t")) if (type === "start") break;
  await first.close();
  expect(filterEndEvents(await readUntilEnd(await openRuntime(shared), queued))).toEqual([
    ["stopped", ""],
    ["done", "Nine to five."],
  ]);
});

test("pieces of text are joined, and a reader that stalls holds up nobody", async () => {
  const runtime = await openRuntime({
    jobs: {
      async chatter(_, { emit }) {
        for (let done = 0; done < 500; done++) {
          for (const text of "abc") emit({ type: "text", text });
          emit({ type: "progress", task: "", text: "", done });
        }
        return "";
      },
    },
  });
  const stalled = runtime.events("t");
  const first = stalled.next();
  const events = await readUntilEnd(runtime, await runtime.submit("t", { job: "chatter", input: {} }));
  expect(events.flatMap((event) => (event.type === "text" ? event.text : []))).toEqual(Array(500).fill("abc"));
  expect([(await first).value.id, (await stalled.next()).value.id]).toEqual([1, 2]);
  await stalled.return(null);
});
