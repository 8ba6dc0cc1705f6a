import { expect, test } from "vitest";
import type { Command } from "../../graphs/service/commands.ts";
import { runCommand } from "../../graphs/service/run-command.ts";
import { openService, type ServiceOptions } from "../../graphs/service/service.ts";
import { discardTask, getTask, listTasks, pauseTask } from "../../graphs/service/tasks.ts";
import { loggedEventSchema, type TaskEvent } from "../../src/events/events.ts";
import { ARTICLE } from "../support/agent.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const START_WITH_REVIEW: Command = { type: "start", request: { make: { sources: [ARTICLE], review: true } } };

function createTestService(options: ServiceOptions = {}) {
  const service = openService({ home: createTempDirectory(), ...options });
  const events: TaskEvent[] = [];
  const run = (command: Command) => runCommand(service, "thread", command, { onEvent: (event) => events.push(event) });
  return { service, events, run };
}

/** A thread in which mulmo-001 is stopped and mulmo-002 awaits the review of its outline. */
async function startTwoTasks() {
  const context = createTestService();
  await context.run(START_WITH_REVIEW);
  await context.run({ type: "stop" });
  await context.run(START_WITH_REVIEW);
  return { ...context, currentTask: (await getTask(context.service, "mulmo-002")).task };
}

test("each command has a typed outcome, and every event matches the event schema", async () => {
  const { run, events } = createTestService();
  const review = await run(START_WITH_REVIEW);
  expect(review).toMatchObject({ type: "reply", task: { id: "mulmo-001" }, question: { node: "intervention" } });

  const outcome = await run({ type: "answer", question: review.question!.id, answer: "approve" });
  if (outcome.type !== "script") return expect.unreachable(outcome.type);
  const file = outcome.result.script;
  expect(await run({ type: "revise", file, instruction: "delete beat 2" })).toMatchObject({
    type: "revision",
    isUndo: false,
  });
  expect(await run({ type: "undo", file })).toMatchObject({ type: "revision", isUndo: true });
  expect(await run({ type: "undo", file })).toMatchObject({ type: "failed", error: { code: "script" } });

  const artifacts = events.filter((event) => event.type === "artifact");
  expect(artifacts.map(({ name }) => name)).toEqual(expect.arrayContaining(["outline", "script", "result"]));
  for (const event of artifacts) expect(loggedEventSchema.parse({ ...event, at: 0 })).toMatchObject(event);
  expect(loggedEventSchema.safeParse({ ...artifacts[0], name: "script", at: 0 }).success).toBe(false);
});

test.each(["message", "instruct"] as const)(
  "a %s for a stopped task is retained by it, and changes no other",
  async (type) => {
    const { service, run, currentTask } = await startTwoTasks();
    expect((await run({ type, text: "skip 2", task: "mulmo-001" })).task).toEqual(currentTask);
    expect((await getTask(service, "mulmo-001")).task.pause?.said).toEqual([{ question: null, text: "skip 2" }]);
  },
);

test("an instruction for a task that was stopped at its review is applied before the review is asked again", async () => {
  const { run } = createTestService();
  const listSectionIds = ({ question }: any): string[] => question.details.sections.map(({ id }: any) => id);
  const ids = listSectionIds(await run(START_WITH_REVIEW));
  await run({ type: "stop" });
  await run({ type: "message", text: "skip 1", task: "mulmo-001" });
  expect(listSectionIds(await run({ type: "resume", task: "mulmo-001" }))).toEqual(ids.slice(1));
});

test("input for a stopped task changes no other while a discard awaits confirmation", async () => {
  const { service, run, currentTask } = await startTwoTasks();
  await run({ type: "message", text: "discard mulmo-001" });
  expect((await run({ type: "message", text: "stop", task: "mulmo-1" })).task).toEqual(currentTask);
  await run({ type: "message", text: "discard mulmo-001" });
  await run({ type: "instruct", text: "skip 2", task: "mulmo-1" });
  expect((await getTask(service, "mulmo-001")).task.pause?.said).toEqual([{ question: null, text: "skip 2" }]);
});

test("a chat command without an id applies to the task that its sender saw", async () => {
  const { run } = await startTwoTasks();
  expect((await run({ type: "message", text: "continue", task: "mulmo-001" })).task?.id).toBe("mulmo-001");
});

test.each<Command>([
  { type: "stop", task: "mulmo-001" },
  { type: "message", text: "approve", task: "mulmo-001" },
  { type: "message", text: "skip 2", task: "mulmo-009" },
])("%j is a conflict while another task is current", async (command) => {
  const { run, currentTask } = await startTwoTasks();
  expect(await run(command)).toMatchObject({ type: "failed", error: { code: "conflict" }, task: currentTask });
});

test("a script starts from the result of a completed task, and of no other", async () => {
  const { run } = createTestService();
  const research = { question: "How did the shipping container change trade?", sources: [ARTICLE], yes: true };
  expect((await run({ type: "start", request: { research } })).type).toBe("research");
  const { task, question } = await run({ type: "start_from_result", task: "research-001" });
  expect(task).toMatchObject({ id: "mulmo-002", data: { sources: [{ id: "s1" }] } });
  expect(question?.node).toBe("collecting");
  expect(await run({ type: "start_from_result", task: "mulmo-002" })).toMatchObject({
    error: { code: "state" },
    task: { id: "mulmo-002" },
  });
});

test("a reply takes its next action from the front end", async () => {
  const { run } = createTestService({ formatNextAction: (action) => ({ en: JSON.stringify(action), ja: "" }) });
  await run(START_WITH_REVIEW);
  expect((await run({ type: "stop" })).text).toContain('{"type":"resume","task":"mulmo-001"}');
});

test("tasks are found by any spelling of their id, and an impossible operation has a code", async () => {
  const { service } = await startTwoTasks();
  await expect(pauseTask(service, "mulmo-002")).rejects.toMatchObject({ code: "state" });
  await discardTask(service, "MULMO-1");
  await expect(getTask(service, "mulmo-001")).rejects.toMatchObject({ code: "unknown" });
  expect((await listTasks(service)).map(({ task }) => task.id)).toEqual(["mulmo-002"]);
});
