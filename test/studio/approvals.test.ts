import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Client } from "@langchain/langgraph-sdk";
import { beforeAll, expect, test } from "vitest";
import { callTools, startModelServer, type ModelServer } from "../support/model-server.ts";
import { startStudio } from "./start-studio.ts";

let client: Client;
let model: ModelServer;
let directory: string;
let moves: (string | object)[] = [];

beforeAll(async () => {
  directory = realpathSync(mkdtempSync(join(tmpdir(), "callsheet-")));
  model = await startModelServer({ reply: ({ body }) => (body.tools ? (moves.shift() ?? "Done.") : "act") });
  const studio = await startStudio({ ...model.env, CALLSHEET_STUDIO_DIR: directory });
  ({ client } = studio);
  return async () => {
    studio.stop();
    await model.close();
    rmSync(directory, { recursive: true });
  };
});

const write = (path: string) => callTools(["write_file", { path, content: "hello\n" }]);
const chat = (text: string) => ({ input: { messages: [{ type: "human", content: [{ type: "text", text }] }] } });
const buildResumeInput = (decision: object) => ({ command: { resume: { decisions: [decision] } } });
const start = { input: { run: { instruction: "Add a greeting" } } };

async function startThread(...planned: typeof moves) {
  moves = planned;
  const { thread_id } = await client.threads.create();
  return {
    run: (payload: object): Promise<any> => client.runs.wait(thread_id, "callsheet", payload),
    asked: async (): Promise<any> => (await client.threads.getState(thread_id)).tasks[0]?.interrupts[0]?.value,
  };
}

test("an approval is an interrupt that shows the diff or command, and its answer runs the call", async () => {
  const command = "cat a.txt >> copy.txt";
  const { run, asked } = await startThread(write("a.txt"), callTools(["execute_command", { command }]));
  await run(start);
  expect(await asked()).toMatchObject({
    node: "act",
    text: expect.stringContaining("+hello"),
    choices: ["once", "no", "for this task", "always"],
    action_requests: [{ description: expect.stringContaining("+hello") }],
  });
  expect(existsSync(join(directory, "a.txt"))).toBe(false);

  await run({ command: { resume: "once" } });
  expect([(await asked()).text, existsSync(join(directory, "copy.txt"))]).toEqual([
    expect.stringContaining(command),
    false,
  ]);
  const { response, messages } = await run(buildResumeInput({ type: "approve" }));
  expect([response.status, await asked()]).toEqual(["done", undefined]);
  expect(readFileSync(join(directory, "copy.txt"), "utf8")).toBe("hello\n");
  expect(messages.at(-1).content).toContain("+hello");
});

test("in chat, a plan is reviewed, and one answer can hold for the task", async () => {
  const { run, asked } = await startThread("1. Write two files", write("b.txt"), write("c.txt"));
  await run(chat("/code add two greetings"));
  expect((await asked()).text).toContain("1. Write two files");
  await run(buildResumeInput({ type: "approve" }));
  const { response } = await run(chat("for this task"));
  expect(response.outcome.files).toEqual([join(directory, "b.txt"), join(directory, "c.txt")]);
});

test.each([
  ["no", { command: { resume: "no" } }, "rejected this call"],
  ["a form's rejection", buildResumeInput({ type: "reject" }), "rejected this call"],
  ["a form's reason", buildResumeInput({ type: "reject", message: "wrong name" }), "They said: wrong name"],
  [
    "a form's edit",
    buildResumeInput({ type: "edit", edited_action: { name: "act", args: { instead: "use e.txt" } } }),
    "use e.txt",
  ],
])("%s refuses the call, and the model is told", async (_, answer, expected) => {
  const { run } = await startThread(write("d.txt"));
  await run(start);
  expect((await run(answer)).response.status).toBe("done");
  expect(model.requests.at(-1)?.body.messages.at(-1).content).toContain(expected);
  expect(existsSync(join(directory, "d.txt"))).toBe(false);
});

test("the model's own calls stay out of the streamed chat", async () => {
  moves = [callTools(["calculate", { expression: "6 * 7" }]), write("f.txt")];
  const chunks = [];
  const { thread_id } = await client.threads.create();
  for await (const chunk of client.runs.stream(thread_id, "callsheet", {
    ...start,
    streamMode: ["messages-tuple", "updates"],
  }))
    chunks.push(chunk);
  expect(JSON.stringify(chunks.filter(({ event }) => event === "messages"))).not.toContain("6 * 7");
  expect(JSON.stringify(chunks.findLast(({ event }) => event === "updates"))).toMatch(/__interrupt__.*f\.txt/);
});
