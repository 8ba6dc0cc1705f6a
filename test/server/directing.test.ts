import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import type { ServerOptions } from "../../apps/server/start-server.ts";
import { ARTICLE, createTestAgent, startMockModel } from "../support/agent.ts";
import { fault } from "../support/model-server.ts";
import { createInterpretationReply, scriptModel } from "../support/script-model.ts";
import { createLatch } from "../support/timing.ts";
import { startTestServer } from "./test-server.ts";

const MAKE = { sources: [{ text: readFileSync(ARTICLE, "utf8") }], beats: 5, speakers: ["Ann"] };
const AMBIGUOUS = { confidence: 0.3, question: "Which part?", reason: "It is unclear.", answers: ["The start"] };

/** A model whose first call never ends, and whose director asks back once. */
function startStallingModel() {
  let directions = 0;
  return startMockModel({
    reply(request) {
      if (request.index === 0) return fault.stall();
      return request.schemaName === "direction"
        ? createInterpretationReply(directions++ ? {} : AMBIGUOUS)
        : scriptModel(request);
    },
  });
}

async function startInModelCall(settings: ServerOptions = {}) {
  const model = await startStallingModel();
  const options = { ...model.options, ...settings };
  const server = await startTestServer(options);
  await server.send("POST", `${server.threadPath}/make`, MAKE);
  await expect.poll(() => model.requests).toHaveLength(1);
  return { ...server, model, restart: (more = {}) => startTestServer({ ...options, ...more, home: server.home }) };
}

test("an unclear instruction pauses the task and asks back, and its answer finishes the script", async () => {
  const { run, get, send, threadPath } = await startInModelCall();
  expect((await get(threadPath)).state).toBe("running");
  expect((await send("POST", `${threadPath}/resume`)).status).toBe(409);
  await run(`${threadPath}/instructions`, { text: "do the thing" });
  const { state, question } = await get(threadPath);
  expect(state).toBe("query_back");
  const events = await run(`${threadPath}/answers`, { question: question.id, text: "The start" });
  expect(events.flatMap((event) => (event.type === "state" ? event.state : [])).join(" ")).toBe(
    "running paused processing query_back processing resuming running idle",
  );
  expect((await get(threadPath)).task.status).toBe("completed");
  expect((await get(`${threadPath}/log`)).map(({ type }: { type: string }) => type)).toContain("interpretation");
});

test("a stopped task is suspended, and resumes", async () => {
  const { run, get, threadPath } = await startInModelCall();
  expect((await run(`${threadPath}/stop`)).at(-1)).toMatchObject({ status: "stopped" });
  expect([await get(threadPath), await get("/tasks")]).toMatchObject([
    { state: "idle", task: null },
    [{ status: "suspended" }],
  ]);
  expect((await run(`${threadPath}/resume`)).at(-1)).toMatchObject({ status: "done" });
});

test("on SQLite, closing pauses the work and ends the streams, and the next server goes on with it", async () => {
  vi.stubEnv("CALLSHEET_DATABASE_URL", "");
  const { close, readUntil, id, threadPath, restart } = await startInModelCall();
  const subscribed = createLatch();
  const streamed = readUntil(id, () => (subscribed.open(), false));
  await subscribed.opened;
  await close();
  expect((await streamed).slice(-2)).toMatchObject([{ state: "paused" }, { type: "end" }]);
  const { get, run } = await restart();
  expect((await get(threadPath)).state).toBe("paused");
  const events = await run(`${threadPath}/resume`);
  expect(events.at(-1)).toMatchObject({ id: events.length, status: "done" });
});

test("a paused task resumes by itself when that is on", async () => {
  const { send, readUntil, id, threadPath } = await startInModelCall({ autoResume: true, autoResumeSeconds: 0.05 });
  await send("POST", `${threadPath}/pause`);
  const events = await readUntil(id, (event) => event.type === "end" && event.status === "done");
  expect(events).toContainEqual(expect.objectContaining({ type: "state", state: "paused" }));
  expect(events).toContainEqual(expect.objectContaining({ type: "resume" }));
});

test("a question back does not resume by itself, and is suspended when idle, also after a restart", async () => {
  const { run, get, threadPath, close, restart } = await startInModelCall({
    autoResume: true,
    autoResumeSeconds: 0.05,
  });
  await run(`${threadPath}/instructions`, { text: "do the thing" });
  await sleep(200);
  expect((await get(threadPath)).state).toBe("query_back");
  await close();
  const next = await restart({ idleSeconds: 0.1 });
  await expect.poll(async () => (await next.get(threadPath)).state).toBe("idle");
  expect(await next.get("/tasks")).toMatchObject([{ status: "suspended" }]);
});

test("a run made outside the server is seen, and can be paused", async () => {
  const model = await startStallingModel();
  const { get, send, home, id, threadPath } = await startTestServer(model.options);
  const makeResult = createTestAgent({ ...model.options, home }).make(MAKE, id);
  await expect.poll(() => model.requests).toHaveLength(1);
  expect((await get(threadPath)).state).toBe("running");
  expect((await send("POST", `${threadPath}/pause`)).status).toBe(202);
  await makeResult;
  expect((await get(threadPath)).state).toBe("paused");
});
