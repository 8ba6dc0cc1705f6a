import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import type { CallsheetOptions } from "../../graphs/index.ts";
import { createTestAgent, startMockModel } from "../support/agent.ts";
import { callTools, type ModelRequest } from "../support/model-server.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const counter = { name: "counter", description: "Counts.", prompt: "You count.", result: z.object({ count: z.int() }) };
const getStepIndex = ({ body }: ModelRequest): number =>
  body.messages.filter(({ role }: any) => role === "assistant").length;
const listToolNames = ({ body }: ModelRequest): string[] => body.tools.map((tool: any) => tool.function.name);

/** The main agent calls a subagent once for each request, and answers with what came back. */
async function runDelegation(
  name: string,
  goals: string[],
  reply: (request: ModelRequest) => string | object,
  overrides: CallsheetOptions = {},
) {
  const { options, requests } = await startMockModel({
    reply(request) {
      if (listToolNames(request).includes("complete_task")) return reply(request);
      if (getStepIndex(request) === 0)
        return callTools(...goals.map((each): [string, object] => [name, { request: each }]));
      return request.body.messages.flatMap(({ role, content }: any) => (role === "tool" ? content : [])).join("\n");
    },
  });
  const directory = createTempDirectory({ "a.txt": "apples" });
  const { createGraph, getConfig } = createTestAgent({ ...options, subagents: [counter], ...overrides });
  const { response } = await createGraph().invoke(
    { run: { instruction: "Main goal", dir: directory, allow: ["write"] } },
    getConfig("a"),
  );
  return {
    response,
    directory,
    subagentRequests: requests.filter((request) => listToolNames(request).includes("complete_task")),
  };
}

test("subagents run at once, each in its own context, and their tokens count for the task", async () => {
  const waiting: (() => void)[] = [];
  const { response, subagentRequests } = await runDelegation("counter", ["1", "2", "3"], async ({ prompt }) => {
    await new Promise<void>((resolve) => waiting.push(resolve) === 3 && waiting.forEach((each) => each()));
    return callTools(["complete_task", { count: Number(prompt) }]);
  });
  expect(response.outcome).toMatchObject({ answer: '{"count":1}\n{"count":2}\n{"count":3}', usage: { calls: 5 } });
  expect(subagentRequests.some(({ prompt }) => prompt.includes("Main goal"))).toBe(false);
});

test("a subagent cannot write, even where its task may, and a bad result goes back to it", async () => {
  const replies = [
    callTools(["write_file", { path: "b.txt", content: "b" }], ["read_file", { path: "a.txt" }]),
    "There is one.",
    callTools(["complete_task", { count: "one" }]),
    callTools(["complete_task", { count: 1 }]),
  ];
  const { response, subagentRequests, directory } = await runDelegation(
    "counter",
    ["Count"],
    (request) => replies[getStepIndex(request)]!,
  );
  expect(response.text).toBe('{"count":1}');
  expect(existsSync(join(directory, "b.txt"))).toBe(false);
  expect(subagentRequests.at(-1)!.prompt).toMatch(/write_file[^]*apples[^]*complete_task[^]*expected number/);
});

test("a subagent that spends its steps or its tokens costs one error", async () => {
  const calculateForever = (request: ModelRequest) => callTools(["calculate", { expression: `${request.index}` }]);
  const steps = await runDelegation("counter", ["Count"], calculateForever, {
    subagents: [{ ...counter, maxSteps: 3 }],
  });
  expect(steps.response.text).toMatch(/^Error: counter\b.*\b3\b/);
  expect(listToolNames(steps.subagentRequests[2]!)).toEqual(["complete_task"]);
  const tokens = await runDelegation("counter", ["Count"], calculateForever, {
    subagents: [{ ...counter, maxTokens: 50 }],
  });
  expect(tokens.response).toMatchObject({ status: "done", text: expect.stringContaining("budget") });
});

test("a subagent in the home directory has the tools and the result that its file names", async () => {
  const result = { type: "object", properties: { word: { type: "string" } }, required: ["word"] };
  const home = createTempDirectory({
    "agents/finder.json": JSON.stringify({
      description: "Finds.",
      prompt: "Find.",
      tools: ["read_file", "write_file"],
      result,
    }),
  });
  const { response, subagentRequests } = await runDelegation(
    "finder",
    ["Find"],
    (request) => callTools(["complete_task", getStepIndex(request) ? { word: "apples" } : {}]),
    { home },
  );
  expect(response.text).toBe('{"word":"apples"}');
  expect(listToolNames(subagentRequests[0]!)).toEqual(["complete_task", "read_file"]);

  const broken = await runDelegation("finder", [], () => "", {
    home: createTempDirectory({ "agents/finder.json": "{}" }),
  });
  expect(broken.response.error).toMatchObject({
    code: "settings",
    message: expect.stringMatching(/finder\.json.*description/),
  });
});

test("the code reviewer needs no setting up", async () => {
  const review = { summary: "Sound.", findings: [] };
  const { response, subagentRequests } = await runDelegation("code_reviewer", ["Review"], () =>
    callTools(["complete_task", review]),
  );
  expect(response.text).toBe(JSON.stringify(review));
  expect(listToolNames(subagentRequests[0]!)).toContain("show_changes");
});
