import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import type { CallsheetOptions } from "../../graphs/index.ts";
import type { ResearchFindings } from "../../src/research/findings/schema.ts";
import { openStore } from "../../src/runtime/open-store.ts";
import { createTestAgent, startMockModel } from "../support/agent.ts";
import { type LoopbackOptions, type Page, startLoopbackWeb } from "../support/loopback-web.ts";
import type { ModelRequest } from "../support/model-server.ts";
import { researchModel } from "../support/research-model.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

export const QUESTION = "What is known about the Varn bridge?";
export const [COST, TRAFFIC, DRY] = ["construction cost million", "daily traffic vehicles", "penguin colonies"];

const buildArticle = (title: string, author: string, ...paragraphs: string[]) =>
  `<html><head><title>${title}</title><meta name="author" content="${author}"><meta property="article:published_time" content="2021-03-04"></head>
<body><article><h1>${title}</h1>${paragraphs.map((text) => `<p>${text}</p>`).join("\n")}</article></body></html>`;

/** The audit and the gazette disagree on the cost, and the forum is a weak source. Nothing is about penguins. */
export const PAGES: Record<string, Page> = {
  "/audit": buildArticle(
    "Audit of the Varn bridge",
    "Ida Holm",
    "The construction cost of the Varn bridge was 48 million euros.",
    'Auditors went through every invoice. See the <a href="/annex">annex on construction steel</a>.',
  ),
  "/gazette": buildArticle(
    "A bridge at last",
    "Per Lund",
    "The construction cost of the Varn bridge was 73 million euros.",
  ),
  "/counts": buildArticle(
    "Counting on the crossing",
    "Eva Berg",
    "Ferry operators lost custom when daily traffic reached 9,000 vehicles.",
  ),
  "/ferries": buildArticle("The last boat", "Jon Dahl", "Ferry operators closed their last route in 2019."),
  "/forum/thread-7":
    "# SHOCKING truth!!!\n\nYou won't believe what they don't want you to know!!!\n\nMy cousin says ghosts scare daily traffic and vehicles away.",
  "/annex": (_request, response) =>
    response
      .writeHead(200, { "content-type": "text/markdown" })
      .end("# Annex\n\nSteel made up a third of the construction cost."),
};

const PLAN = {
  lines: [
    { subtopic: "Cost", query: COST, role: "scholarly" },
    { subtopic: "Traffic", query: TRAFFIC, role: "general" },
    { subtopic: "Wildlife", query: DRY, role: "cross-checking" },
  ],
};

interface Scenario extends LoopbackOptions {
  pages?: Record<string, Page>;
  /** Where it gives nothing, the faithful model answers. */
  reply?: (request: ModelRequest) => string | object | undefined;
  settings?: CallsheetOptions;
}

/** The loopback web, a model that plans three lines on it, and an agent that knows both. */
export async function setUpBridgeResearch({ pages = PAGES, reply, settings, ...webOptions }: Scenario = {}) {
  const web = await startLoopbackWeb(pages, webOptions);
  onTestFinished(web.close);
  const model = await startMockModel({
    reply: (request) => reply?.(request) ?? (request.schemaName === "research_plan" ? PLAN : researchModel(request)),
  });
  const agent = createTestAgent({ ...model.options, ...web.options, ...settings });
  const output = join(createTempDirectory(), "report");
  const invoke = async (input: object) => (await agent.createGraph().invoke(input, agent.getConfig("chat"))).response;
  const openAgentStore = () => openStore(agent.home);
  return {
    ...agent,
    web,
    model,
    openAgentStore,
    invoke,
    start: (overrides: object = {}) =>
      invoke({ research: { question: QUESTION, depth: "quick", yes: true, output, ...overrides } }),
    loadReport: () => readReport(join(output, "README.md")),
    listSteps: async () =>
      (await openAgentStore().taskLog.listByTask("research-001")).flatMap((step) => (step.type === "work" ? step : [])),
  };
}

export function readReport(readme: string) {
  const research: ResearchFindings = JSON.parse(readFileSync(join(dirname(readme), "findings.json"), "utf8"));
  return { ...research, readme: readFileSync(readme, "utf8"), quotes: research.findings.map(({ quote }) => quote) };
}
