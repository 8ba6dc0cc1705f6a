import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import type { ServerOptions } from "../../apps/server/start-server.ts";
import { startTestServer } from "../server/test-server.ts";
import { ARTICLE, startMockModel } from "../support/agent.ts";
import { fault, type ModelRequest } from "../support/model-server.ts";
import { parseUserAnswer } from "../support/prompt-parsers.ts";
import { createInterpretationReply, scriptModel } from "../support/script-model.ts";

const INSTRUCTIONS = ["be cheerful", "use plain words"];

/** A script task in its first model call, which never ends. The director repeats each instruction, or asks about "hmm". */
async function startTask(settings: ServerOptions = {}) {
  const state = { isDown: false };
  const interpret = ({ prompt }: ModelRequest) =>
    prompt.includes("hmm") && !parseUserAnswer({ prompt })
      ? createInterpretationReply({
          confidence: 0.1,
          question: "Which part?",
          reason: "It is unclear.",
          answers: ["The start"],
        })
      : createInterpretationReply({
          type: "mood",
          instruction: INSTRUCTIONS.findLast((text) => prompt.includes(text)) ?? "Start again.",
        });
  const { options, requests } = await startMockModel({
    reply(request) {
      if (request.index === 0) return fault.stall();
      if (state.isDown) return fault.status(401);
      return request.schemaName === "direction" ? interpret(request) : scriptModel(request);
    },
  });
  const server = await startTestServer({ ...options, ...settings });
  await server.send("POST", `${server.threadPath}/make`, {
    sources: [{ text: readFileSync(ARTICLE, "utf8") }],
    beats: 4,
    speakers: ["Ann"],
  });
  await expect.poll(() => requests.length).toBe(1);
  const listApplied = async () =>
    (await server.get(`${server.threadPath}/log`)).flatMap((step: any) =>
      step.type === "interpretation" ? step.instruction.text : [],
    );
  const getLastPrompt = () => requests.findLast(({ schemaName }) => schemaName === "section")?.prompt;
  const restart = () => startTestServer({ ...options, ...settings, home: server.home });
  return { ...server, restart, state, listApplied, getLastPrompt };
}

test("a task suspended for idleness asks its open question again when resumed, and finishes", async () => {
  const { threadPath, ...first } = await startTask({ idleSeconds: 600 });
  await first.run(`${threadPath}/instructions`, { text: "hmm" });
  await first.close();
  const { now } = Date;
  vi.spyOn(Date, "now").mockImplementation(() => now() + 601_000);
  const { run, get } = await first.restart();
  await expect.poll(async () => (await get(threadPath)).state).toBe("idle");
  await run(`${threadPath}/resume`);
  // Gives a timer that wrongly counts from the first pause the chance to fire.
  await new Promise((resolve) => setTimeout(resolve, 100));
  const { state, question } = await get(threadPath);
  expect(state).toBe("query_back");
  expect((await run(`${threadPath}/answers`, { question: question.id, text: "The start" })).at(-1)).toMatchObject({
    status: "done",
  });
});

test.each([[[]], [["stop"]]])(
  "instructions sent while the model is down are applied once each, in order: %j",
  async (routes) => {
    const { run, threadPath, state, listApplied, getLastPrompt } = await startTask();
    state.isDown = true;
    await run(`${threadPath}/instructions`, { text: "be cheerful" });
    await run(`${threadPath}/instructions`, { text: "be cheerful" });
    await run(`${threadPath}/messages`, { text: "use plain words" });
    for (const route of routes) await run(`${threadPath}/${route}`);
    state.isDown = false;
    expect((await run(`${threadPath}/resume`)).at(-1)).toMatchObject({ status: "done" });
    expect(await listApplied()).toEqual(["be cheerful", "use plain words"]);
    expect(getLastPrompt()).toMatch(/be cheerful.*use plain words/s);
  },
);

test("an instruction to a task that the outage suspended is applied when it resumes", async () => {
  const { run, send, get, threadPath, state, getLastPrompt } = await startTask();
  state.isDown = true;
  await send("POST", `${threadPath}/pause`);
  await expect.poll(async () => (await get(threadPath)).state).toBe("paused");
  expect((await run(`${threadPath}/resume`)).at(-1)).toMatchObject({ status: "failed" });
  await run(`${threadPath}/instructions`, { text: "be cheerful" });
  state.isDown = false;
  expect((await run(`${threadPath}/resume`)).at(-1)).toMatchObject({ status: "done" });
  expect(getLastPrompt()).toContain("be cheerful");
});

test("a retained instruction can be withdrawn", async () => {
  const { run, threadPath, state, listApplied } = await startTask();
  state.isDown = true;
  await run(`${threadPath}/instructions`, { text: "be cheerful" });
  await run(`${threadPath}/messages`, { text: "cancel" });
  state.isDown = false;
  expect((await run(`${threadPath}/resume`)).at(-1)).toMatchObject({ status: "done" });
  expect(await listApplied()).toEqual([]);
});
