import { readdirSync } from "node:fs";
import { Command } from "@langchain/langgraph";
import { expect, onTestFinished, test } from "vitest";
import { createClient, openStore } from "../../graphs/runtime.ts";
import { connect } from "../mcp/connect.ts";
import { startTestServer } from "../server/test-server.ts";
import { createTestAgent, startMockModel } from "../support/agent.ts";
import { createCli } from "../support/cli.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { createWritingModel } from "../support/writing-model.ts";

const RUN = { instruction: "Write the files", type: "code" } as const;

async function startLibraryTask() {
  const model = await startMockModel({ reply: createWritingModel(3) });
  const directory = createTempDirectory();
  const agent = createTestAgent({ ...model.options, grant: { folder: directory }, contextTokens: 32_000 });
  const graph = agent.createGraph();
  await graph.invoke({ run: RUN }, agent.getConfig("t"));
  return { graph, config: agent.getConfig("t"), directory, model };
}

test.each([
  ["a message", () => ({ input: "ok" })],
  ["a choice", () => ({ input: "once" })],
  ["a resume", () => new Command({ resume: true })],
  ["a review form", () => new Command({ resume: { decisions: [{ type: "approve" }] } })],
])("%s that is sent twice at once approves one call", async (_, buildInput) => {
  const { graph, config, directory } = await startLibraryTask();
  const [, second] = await Promise.all([1, 2].map(() => graph.invoke(buildInput() as never, config)));
  expect(readdirSync(directory)).toEqual(["1.txt"]);
  expect(second!.kernel.question).toMatchObject({
    text: expect.stringContaining("2.txt"),
    problem: expect.any(String),
  });
  await graph.invoke(buildInput() as never, config);
  expect(readdirSync(directory)).toEqual(["1.txt", "2.txt"]);
});

test("an answer that is sent twice does not approve the call that was held behind its question", async () => {
  const { graph, config, directory } = await startLibraryTask();
  await graph.invoke({ input: "/discard" }, config);
  const [, second] = await Promise.all(["no", "yes"].map((input) => graph.invoke({ input }, config)));
  expect([readdirSync(directory), second!.kernel.question?.text]).toEqual([[], expect.stringContaining("1.txt")]);
});

test("with no question on screen nothing approves, and an instruction still reaches the model", async () => {
  const { graph, config, directory, model } = await startLibraryTask();
  const unseen = { configurable: { ...config.configurable, shown_question: null } };
  for (const input of [
    "ok",
    "はい",
    "1",
    "always",
    "for this task",
    "/approve",
    { intent: "instruction", text: "once" },
  ])
    await graph.invoke({ input }, unseen);
  expect(readdirSync(directory)).toEqual([]);
  await graph.invoke({ input: "call it notes.txt" }, unseen);
  expect(JSON.stringify(model.requests.at(-1)!.body)).toContain("call it notes.txt");
});

test(
  "a message over HTTP or the queue approves only the question that its sender could see",
  { tags: "slow" },
  async () => {
    const model = await startMockModel({ reply: createWritingModel(4) });
    const dir = createTempDirectory();
    const { threadPath, id, home, run, get, readToEnd } = await startTestServer({
      ...model.options,
      dir,
      contextTokens: 32_000,
    });
    await run(`${threadPath}/run`, RUN);
    const { id: firstQuestion } = (await get(threadPath)).question;
    await run(`${threadPath}/messages`, { text: "ok", question: null });
    expect(readdirSync(dir)).toEqual([]);
    for (const _attempt of [1, 2]) await run(`${threadPath}/messages`, { text: "ok", question: firstQuestion });
    expect(readdirSync(dir)).toEqual(["1.txt"]);

    const client = await createClient({ store: openStore(home) });
    onTestFinished(() => client.close());
    const submissions = await Promise.all([1, 2].map(() => client.submit(id, { input: { input: { text: "ok" } } })));
    for (const submission of submissions) await readToEnd({ thread: id, submission });
    expect(readdirSync(dir)).toEqual(["1.txt", "2.txt"]);
    await run(`${threadPath}/messages`, { text: "ok" });
    expect(readdirSync(dir)).toEqual(["1.txt", "2.txt", "3.txt"]);
  },
);

test("an MCP client cannot approve a plan that changed after it was read", { tags: "slow" }, async () => {
  const command = createCli();
  const { call } = await connect(command);
  const { task } = await call("start_research", {
    question: "When was the lighthouse built?",
    sources: [{ text: "The lighthouse was built in 1854 from granite." }],
    web: false,
  });
  const { thread } = (await openStore(command.home).tasks.find(task))!;
  await createTestAgent({ home: command.home }).send("focus on granite", thread);

  expect(await call("steer_research", { task, action: "approve" })).toEqual({
    error: expect.stringContaining("read_research"),
  });
  expect(await call("read_research", { task })).toMatchObject({ asked: expect.stringContaining("granite") });
  expect(await call("steer_research", { task, action: "approve" })).toMatchObject({ state: "completed" });
});
