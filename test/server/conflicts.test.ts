import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ARTICLE, createTestAgent, startMockModel } from "../support/agent.ts";
import { fault } from "../support/model-server.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { startTestServer } from "./test-server.ts";

const MAKE = { sources: [{ text: readFileSync(ARTICLE, "utf8") }], beats: 5 };
const TASK = "/tasks/mulmo-001";
const CONFLICT = { status: 409, json: { error: { code: "conflict" } } };

async function startWithScript() {
  const server = await startTestServer();
  await server.run(`${server.threadPath}/make`, MAKE);
  const { revision, project } = await server.get(`${TASK}/project`);
  return { ...server, revision, beatIds: project.beats.map(({ id }: { id: string }) => id) as string[] };
}

test("operations apply together or not at all, as one revision", async () => {
  const { send, get, revision, beatIds } = await startWithScript();
  const update = { type: "update_beat", beat: beatIds[1], text: "New narration." };
  const postOperations = (...operations: object[]) => send("POST", `${TASK}/operations`, { revision, operations });

  expect(await postOperations(update, { type: "delete_beat", beat: "none" })).toMatchObject({
    status: 400,
    json: { error: { code: "usage" } },
  });
  expect((await postOperations({ type: "burn_beat" })).status).toBe(400);
  expect((await send("POST", `${TASK}/operations`, { operations: [update] })).status).toBe(400);
  expect(await get(`${TASK}/storyboard`)).toMatchObject({ revision, canUndo: false });

  const { json: change } = await postOperations(update, { type: "set_title", title: "1. Containers" });
  const edited = await get(`${TASK}/project`);
  expect(edited).toMatchObject({ revision: change.revision, project: { title: "1. Containers" } });
  expect([edited.project.beats[1].text, change.changed]).toEqual([update.text, expect.arrayContaining([update.beat])]);
  expect((await send("POST", `${TASK}/undo`, { revision: change.revision })).json.revision).toBe(revision);
});

test("of simultaneous edits of one revision, exactly one applies", async () => {
  const { send, get, revision, beatIds } = await startWithScript();
  const texts = ["One.", "Two.", "Three.", "Four."];
  const responses = await Promise.all(
    texts.map((text) =>
      send("POST", `${TASK}/operations`, { revision, operations: [{ type: "update_beat", beat: beatIds[1], text }] }),
    ),
  );
  expect(responses.map(({ status }) => status).sort((left, right) => left - right)).toEqual([200, 409, 409, 409]);
  expect((await get(`${TASK}/project`)).project.beats[1].text).toBe(
    texts[responses.findIndex(({ status }) => status === 200)],
  );
});

test("a stale revision is a conflict for operations, undo, revise and a chat message", async () => {
  const { send, get, threadPath, revision, beatIds } = await startWithScript();
  const { json: change } = await send("PATCH", `${TASK}/beats/${beatIds[1]}`, { text: "From another client." });
  for (const [path, body] of [
    [`${TASK}/operations`, { operations: [{ type: "delete_beat", beat: beatIds[1] }] }],
    [`${TASK}/undo`, {}],
    [`${TASK}/revise`, { instruction: "delete beat 2" }],
    [`${threadPath}/messages`, { text: "delete beat 2", task: "mulmo-001" }],
  ] as const)
    expect(await send("POST", path, { ...body, revision }), path).toMatchObject(CONFLICT);
  expect((await get(`${TASK}/project`)).revision).toBe(change.revision);
});

test.each(["revise", "messages"])("a revision that goes stale while %s is queued is a conflict", async (route) => {
  const { make, home } = createTestAgent();
  await make(MAKE, "thread");
  const model = await startMockModel({ reply: () => fault.stall() });
  const { send, get, readToEnd } = await startTestServer({ ...model.options, home });
  const { revision, project } = await get(`${TASK}/project`);
  await send("POST", "/threads/thread/messages", { text: "What is the capital of France?" });
  await expect.poll(() => model.requests).toHaveLength(1);

  const text = "delete beat 2";
  const { json: accepted } = await (route === "revise"
    ? send("POST", `${TASK}/revise`, { instruction: text, revision })
    : send("POST", "/threads/thread/messages", { text, revision, task: "mulmo-001" }));
  const { json: change } = await send("PATCH", `${TASK}/beats/${project.beats[1].id}`, { position: 2 });
  await send("POST", "/threads/thread/pause");
  expect(await readToEnd(accepted)).toContainEqual(expect.objectContaining({ type: "error", code: "conflict" }));
  expect((await get(`${TASK}/project`)).revision).toBe(change.revision);
});

test("an operation reads no file beside the script", async () => {
  const directory = createTempDirectory({ "style.json": "{}" });
  const { make, home } = createTestAgent();
  await make({ ...MAKE, output: join(directory, "script.json") });
  const { send, get } = await startTestServer({ home });
  const { revision } = await get(`${TASK}/project`);
  const setStyle = (style: string) =>
    send("POST", `${TASK}/operations`, { revision, operations: [{ type: "set_style", style }] });
  expect((await setStyle(join(directory, "style.json"))).status).toBe(403);
  expect((await setStyle("dark")).status).toBe(200);
});

test("a beat without an id is edited by its number, or by the storyboard's projectId", async () => {
  const directory = createTempDirectory();
  const { make, home } = createTestAgent();
  const output = join(directory, "script.json");
  await make({ ...MAKE, output });
  const script = JSON.parse(readFileSync(output, "utf8"));
  script.beats.push({ text: "Added by hand." });
  writeFileSync(output, JSON.stringify(script));

  const { send, get } = await startTestServer({ home });
  const { json } = await send("PATCH", `${TASK}/beats/6`, { text: "Edited." });
  const beat = (await get(`${TASK}/storyboard`)).beats[5];
  expect(beat).toMatchObject({ id: "6", text: "Edited." });
  await send("POST", `${TASK}/operations`, {
    revision: json.revision,
    operations: [{ type: "delete_beat", beat: beat.projectId }],
  });
  expect((await get(`${TASK}/script`)).beats).toHaveLength(5);
});

test("an outline is edited by operations, and a stale edit is a conflict", async () => {
  const { send, run, get, threadPath } = await startTestServer();
  await run(`${threadPath}/make`, { ...MAKE, review: true });
  const { id, details } = (await get(threadPath)).question;
  const operations = [{ type: "update_section", section: details.sections[0].id, heading: "3.5 billion boxes" }];
  await run(`${threadPath}/answers`, { question: id, revision: details.revision, operations });

  const { question } = await get(threadPath);
  expect(question.details.sections[0]).toMatchObject({ id: details.sections[0].id, heading: "3.5 billion boxes" });
  const staleEdit = { question: question.id, revision: details.revision, operations };
  expect(await send("POST", `${threadPath}/answers`, staleEdit)).toMatchObject(CONFLICT);
});

/** Starts a thread with the stopped task mulmo-001, and then task mulmo-002. */
async function startWithStoppedTask(secondMake: object) {
  const server = await startTestServer();
  await server.run(`${server.threadPath}/make`, { ...MAKE, review: true });
  await server.run(`${server.threadPath}/stop`);
  await server.run(`${server.threadPath}/make`, { ...MAKE, ...secondMake });
  return server;
}

test("text for a stopped task does not revise the thread's finished script", async () => {
  const { run, get, threadPath } = await startWithStoppedTask({});
  const { revision } = await get("/tasks/mulmo-002/project");
  for (const route of ["messages", "instructions"])
    await run(`${threadPath}/${route}`, { text: "delete beat 2", task: "mulmo-001" });
  expect((await get("/tasks/mulmo-002/project")).revision).toBe(revision);
});

test("input for a stopped task neither answers, edits nor stops the task under review", async () => {
  const { send, readToEnd, get, threadPath } = await startWithStoppedTask({ review: true });
  const { question } = await get(threadPath);
  for (const [route, body] of [
    ["messages", { text: "skip 2" }],
    ["messages", { text: question.choices[0], question: question.id }],
    ["instructions", { text: "skip 2" }],
    ["answers", { text: question.choices[0], question: question.id }],
    ["stop", {}],
  ] as const) {
    const { status, json } = await send("POST", `${threadPath}/${route}`, { ...body, task: "mulmo-001" });
    if (status === 202) await readToEnd(json);
    else expect({ status, json }, route).toMatchObject(CONFLICT);
    expect(await get(threadPath), route).toMatchObject({ state: "waiting", question: { details: question.details } });
  }
});

test("an instruction goes to the stopped task that it names, not to the one that was stopped last", async () => {
  const { run, get, threadPath } = await startWithStoppedTask({ review: true });
  await run(`${threadPath}/stop`);
  await run(`${threadPath}/instructions`, { text: "skip 2", task: "mulmo-001" });
  async function resumeAndListInstructions(task: string) {
    await run(`${threadPath}/resume`, { task });
    return (await get(`/tasks/${task}/log`)).flatMap(({ instruction }: any) => instruction?.text ?? []);
  }
  expect(await resumeAndListInstructions("mulmo-002")).toEqual([]);
  expect(await resumeAndListInstructions("mulmo-001")).toEqual(["skip 2"]);
});
