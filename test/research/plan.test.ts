import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Research } from "../../graphs/index.ts";
import { researchMessages } from "../../src/messages/research.ts";
import { getPhaseTokenLimit } from "../../src/research/budget.ts";
import { parseDepth, parseResearchRequest } from "../../src/intents/research.ts";
import { RESEARCH_PHASES } from "../../src/research/task-data.ts";
import { ARTICLE, createTestAgent, startMockModel } from "../support/agent.ts";
import type { ModelRequest } from "../support/model-server.ts";
import { researchModel } from "../support/research-model.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const QUESTION = "When did the Alder Bridge open?";
const NOTES = { "alder.md": "# Alder Bridge\n\nThe Alder Bridge opened in 1932. It is made of steel.\n" };

async function setUpResearch(reply: (request: ModelRequest) => object | undefined = () => undefined) {
  const model = await startMockModel({ reply: (request) => reply(request) ?? researchModel(request) });
  const agent = createTestAgent({ ...model.options, outputFolder: createTempDirectory() });
  const notes = join(createTempDirectory(NOTES), "alder.md");
  return {
    ...agent,
    notes,
    listRequests: (name: string) => model.requests.filter(({ schemaName }) => schemaName === name),
    requests: model.requests,
    research: (overrides: Research = {}) =>
      agent
        .createGraph()
        .invoke({ research: { question: QUESTION, sources: [notes], ...overrides } }, agent.getConfig("chat")),
  };
}

test.each([
  ["research the history of tea", "the history of tea"],
  ["Could you please research why CO2 rose in 2015?", "why CO2 rose in 2015?"],
  ["Do some deep research on Rust's borrow checker", "Rust's borrow checker"],
  ["/research Who built the Alder Bridge?", "Who built the Alder Bridge?"],
  ["look into heat pumps", "heat pumps"],
  ["お茶の歴史について調べて", "お茶の歴史"],
  ["コンテナ輸送を調査してください", "コンテナ輸送"],
  ["リサーチ: 橋の歴史", "橋の歴史"],
  ["research", ""],
  ["調査して", ""],
  ["Research shows that tea is good", null],
  ["make a video about my research on tea", null],
  ["調査結果の動画を作って", null],
])("%j asks to research %j", (text, question) => expect(parseResearchRequest(text)).toBe(question));

test("a depth is parsed only from a depth instruction", () => {
  const messages = ["make it quick", "comprehensive", "do a quick research on tea", "cover quick breads", "徹底的に"];
  expect(messages.map(parseDepth)).toEqual(["quick", "comprehensive", "quick", undefined, "comprehensive"]);
});

test("the budget is split 5/10/40/15/20/7/3, and a phase gets what earlier ones left", () => {
  const limits = RESEARCH_PHASES.map((phase) => getPhaseTokenLimit(phase, 500_000, { phase: "refine", spent: 0 }));
  expect(limits).toEqual([25_000, 75_000, 275_000, 350_000, 450_000, 485_000, 500_000]);
});

test("a second pass divides the remaining tokens, and no phase limit exceeds the budget", () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 1e7 }),
      fc.nat(1e7),
      fc.constantFrom(...RESEARCH_PHASES),
      (budget, spent, from) => {
        const limits = RESEARCH_PHASES.slice(RESEARCH_PHASES.indexOf(from)).map((each) =>
          getPhaseTokenLimit(each, budget, { phase: from, spent }),
        );
        expect(limits.at(-1)).toBe(budget);
        expect(limits).toEqual(limits.toSorted((one, other) => one - other));
        expect(limits[0]).toBeGreaterThanOrEqual(Math.min(spent, budget));
      },
    ),
    { seed: 7 },
  );
});

test("the plan shows its cost and waits; an edit plans again, and approval gives the report", async () => {
  const { research, send, listRequests, requests } = await setUpResearch();
  const planned = await research();
  expect(planned.kernel.question?.text).toMatch(/1\. When did[^]*\b5\b.*\b3\b[^]*500,000/);
  expect(listRequests("research_plan")[0]!.prompt).toContain("opened in 1932");
  expect(requests).toHaveLength(2);

  expect((await send("make it quick")).question).toMatch(/\b3\b.*\b2\b.*\(quick\)/);
  await send("Cover what it is made of");
  expect(listRequests("research_plan").at(-1)!.prompt).toContain("- Cover what it is made of");
  const { response, task } = await send("ok");
  expect([task?.status, existsSync(response.research!.report!)]).toEqual(["completed", true]);
});

test("an unclear question is asked about once, and never with `yes`", async () => {
  const replyWithQuestion = (request: ModelRequest) =>
    request.schemaName === "refined" ? { question: QUESTION, ask: "Which Alder Bridge?" } : undefined;
  const { research, send, listRequests } = await setUpResearch(replyWithQuestion);
  expect((await research()).kernel.question?.text).toBe("Which Alder Bridge?");
  expect((await send("The steel one")).question).toContain(researchMessages.planTitle(QUESTION).en);
  expect(listRequests("refined")[1]!.prompt).toContain("Which Alder Bridge?\nThe steel one");

  const unattended = await setUpResearch(replyWithQuestion);
  expect((await unattended.research({ yes: true })).response.research?.report).toMatch(/README\.md$/);
});

test.each([
  ["refine", 1, QUESTION],
  ["plan", 2, "Cost: 5 researchers"],
] as const)(
  "until %s stops there, and resuming goes on with nothing asked twice",
  async (until, calls, expectedSummary) => {
    const { research, send, listRequests, requests } = await setUpResearch();
    const { response, task } = await research({ until, yes: true });
    expect(response.research).toMatchObject({ report: null, summary: expect.stringContaining(expectedSummary) });
    expect([task?.status, requests.length]).toEqual(["suspended", calls]);
    expect((await send(`resume ${task?.id}`)).task?.status).toBe("completed");
    expect([listRequests("refined").length, listRequests("research_plan").length]).toEqual([1, 1]);
  },
);

test("in chat it asks for what is missing, and its report becomes a script", async () => {
  const { send } = createTestAgent({ outputFolder: createTempDirectory() });
  expect((await send("research")).question).toBe(researchMessages.askQuestion.en);
  expect((await send("What did the first container ship carry?")).question).toContain(researchMessages.askWhere.en);
  expect((await send(ARTICLE)).question).toContain(researchMessages.planFree.en);
  expect((await send("sources")).reply).toBe("Searched: article.en.md");
  expect((await send("ok")).task?.status).toBe("completed");
  const { task } = await send("now make that a one-minute video");
  expect(task).toMatchObject({ kind: "mulmo", data: { sources: [{ origin: "research-001" }] } });
});

test("a message can name the question and the files at once", async () => {
  const { send, notes } = await setUpResearch();
  expect((await send(`research when the Alder Bridge opened, using ${notes}`)).task?.data).toMatchObject({
    question: "when the Alder Bridge opened",
    references: [notes],
  });
});

test("a program that names no source gets a usage error", async () => {
  const { research } = await setUpResearch();
  expect((await research({ sources: [] })).response.error).toMatchObject({
    code: "usage",
    message: expect.stringContaining("--from"),
  });
});

test("with no model, the plan adds a subtopic and removes it again", async () => {
  const { sendAll, send } = createTestAgent({ outputFolder: createTempDirectory() });
  const added = await sendAll(`research container ships from ${ARTICLE}`, "focus on the dock workers");
  expect(added.question).toMatch(/2\. (?:the )?dock workers/);
  expect((await send("skip the dock workers")).question).not.toContain("dock workers");
});

test("the first call, too, is within the budget that was asked for", async () => {
  const { research, requests } = await setUpResearch();
  const { response } = await research({ maxTokens: 1, yes: true });
  expect([requests.length, existsSync(response.research!.report!)]).toEqual([0, true]);
});

test("with no model, a subtopic is skipped by its number, but never the only one", async () => {
  const { sendAll, send } = createTestAgent({ outputFolder: createTempDirectory() });
  await sendAll(`research container ships from ${ARTICLE}`, "focus on cranes", "focus on standards");
  expect((await send("skip 2")).question).toContain("1. container ships\n2. standards\n\n");
  expect((await sendAll("skip 1", "skip 1")).question).toContain("1. standards\n\n");
});

test("the planner sees the user's numbers, and is not asked to make a change twice", async () => {
  const { research, sendAll, listRequests } = await setUpResearch();
  await research();
  await sendAll("skip 2", "make it quick");
  const [, skipping, shortening] = listRequests("research_plan").map(({ prompt }) => prompt);
  expect(skipping).toMatch(/so far:\n1\. When did[^]*above all else:\n- skip 2/);
  expect(shortening).toMatch(/do not apply them again:\n- skip 2$/);
});

test("a Japanese plan names the user's documents in Japanese", async () => {
  const { send } = createTestAgent({ outputFolder: createTempDirectory() });
  expect((await send(`${ARTICLE} をもとにコンテナ船について調べて`)).question).toContain("検索先: 手元の資料。");
});
