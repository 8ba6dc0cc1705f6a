import { FakeListChatModel } from "@langchain/core/utils/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { CallsheetError, createCallsheet, defineTool } from "../../graphs/index.ts";
import { createRuntime, openStore, type Report, type Runtime, type RuntimeOptions } from "../../graphs/runtime.ts";
import { COMMAND_PRIORITY, describeFinding, validateContracts } from "../../src/kernel/index.ts";
import { cafe, hours, openCafe, pay } from "../kernel/cafe.ts";
import { ARTICLE, createTestAgent, startMockModel } from "../support/agent.ts";
import { callTools } from "../support/model-server.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { createWritingModel } from "../support/writing-model.ts";

async function startRuntime(options: Partial<RuntimeOptions>) {
  const runtime = await createRuntime({ graph: openCafe(), store: openStore(createTempDirectory()), ...options });
  onTestFinished(() => runtime.close());
  /** Submits `work` to the thread `t`, and returns its id when it has ended. */
  async function run(work: Parameters<Runtime["submit"]>[1]) {
    const submission = await runtime.submit("t", work);
    for await (const event of runtime.events("t")) if (event.type === "end" && event.submission === submission) break;
    return submission;
  }
  return { runtime, run };
}

test("an invalid option throws a CallsheetError with a code", () => {
  const create = () => createCallsheet({ home: createTempDirectory(), concurrency: 0 });
  expect(create).toThrow(CallsheetError);
  expect(create).toThrow(expect.objectContaining({ code: "settings" }));
});

test("the option language applies until the user has written something", async () => {
  const { make, send } = createTestAgent({ language: "ja" });
  const japanese = /\p{sc=Hiragana}/u;
  expect((await make({ sources: ["missing.md"] })).error).toEqual({
    node: expect.any(String),
    code: "source",
    message: expect.stringMatching(japanese),
  });
  expect((await send("What time is it?")).reply).not.toMatch(japanese);
});

test("CALLSHEET_MAX_TOKENS is the budget of every task", async () => {
  vi.stubEnv("CALLSHEET_MAX_TOKENS", "10");
  const { options, requests } = await startMockModel();
  expect([(await createTestAgent(options).make({ sources: [ARTICLE] })).status, requests]).toEqual(["over_budget", []]);
});

test("a LangChain model's numCtx is its context window", async () => {
  const getStatus = async (numCtx: number) => {
    const model = Object.assign(new FakeListChatModel({ responses: ["Hello."] }), { numCtx });
    return (await createTestAgent({ model }).send("Hello there")).response.status;
  };
  expect([await getStatus(8192), await getStatus(16)]).toEqual(["done", "failed"]);
});

test.each([true, false])(
  "a tool with restoresSecrets: %s receives a placeholder only if true",
  async (restoresSecrets) => {
    const run = vi.fn(async () => "Stored.");
    const input = z.object({ text: z.string() });
    const tool = defineTool({
      name: "store",
      description: "Stores text.",
      input,
      effect: "write",
      restoresSecrets,
      run,
    });
    const { options } = await startMockModel({
      reply({ index, body }) {
        if (index === 0) return callTools(["read_file", { path: "a.txt" }]);
        return index === 1 ? callTools(["store", { text: body.messages.at(-1).content }]) : "Done.";
      },
    });
    const directory = createTempDirectory({ "a.txt": `token = "ghp_${"a1B2c3D4e".repeat(4)}"\n` });
    const { createGraph, getConfig } = createTestAgent({ ...options, tools: [tool], contextTokens: 32_000 });
    const task = { instruction: "Store the file", type: "code" as const, dir: directory, allow: ["store"] };
    expect((await createGraph().invoke({ run: task }, getConfig("t"))).response.status).toBe("done");
    expect(run).toHaveBeenCalledTimes(Number(restoresSecrets));
  },
);

test("onReport receives a submission's start and end, and its nodes see its id and what prepare returned", async () => {
  const reports: Report[] = [];
  const afterTurn = vi.fn();
  const finish = vi.fn();
  const { run } = await startRuntime({
    graph: openCafe({ afterTurn }),
    onReport: (report) => reports.push(report),
    prepare: async () => ({ configurable: { table: 7 }, finish }),
  });
  const submission = await run({ input: { input: "hours?" } });
  await expect
    .poll(() => reports)
    .toMatchObject([
      { step: "started", thread: "t", submission },
      { step: "ended", submission, status: "done", milliseconds: expect.any(Number) },
    ]);
  expect(afterTurn.mock.calls).toMatchObject([
    [{ response: { text: "Nine to five." } }, { configurable: { input_id: submission, table: 7 } }],
  ]);
  await expect.poll(() => finish).toHaveBeenCalledOnce();
});

test("work approves only the question that shownQuestion names", async () => {
  const { options } = await startMockModel({ reply: createWritingModel(1) });
  const { home, createGraph } = createTestAgent({ ...options, grant: { folder: createTempDirectory() } });
  const { runtime, run } = await startRuntime({ graph: createGraph(), store: openStore(home) });
  await run({ input: { run: { instruction: "Write a file", type: "code" } } });
  const getQuestionId = async () => (await runtime.status("t")).question?.id;
  await run({ input: { input: "once" }, shownQuestion: null });
  expect(await getQuestionId()).toBeDefined();
  await run({ input: { input: "once" }, shownQuestion: await getQuestionId() });
  expect(await getQuestionId()).toBeUndefined();
});

test("describeFinding gives a finding's severity, rule and message", () => {
  const [finding] = validateContracts({ agent: cafe, contracts: [pay.contract, pay.contract] });
  for (const part of ["error", "duplicate-name", finding!.message]) expect(describeFinding(finding!)).toContain(part);
});

test("a trigger of COMMAND_PRIORITY takes a turn from a pending question", async () => {
  const [graph, config] = [openCafe(), { configurable: { thread_id: "t" } }];
  expect(hours.contract.triggers[0]!.priority).toBe(COMMAND_PRIORITY);
  expect((await graph.invoke({ input: "hello" }, config)).kernel.question).not.toBeNull();
  expect((await graph.invoke({ input: "hours?" }, config)).response.text).toBe("Nine to five.");
});
