import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { startLoopbackWeb } from "../test/support/loopback-web.ts";
import { startModelServer, type ModelRequest } from "../test/support/model-server.ts";
import { researchModel } from "../test/support/research-model.ts";
import { createFindingsReply, getSubtopic } from "../test/support/research-model/gather.ts";
import { CLI_PATH, runTimedProcess } from "./process.ts";
import type { Row } from "./report.ts";

const MODEL_SPEED = { firstTokenMs: 500, tokensPerSecond: 60 };
const ROLES = ["general", "scholarly", "cross-checking"];
const TOPICS = ["harbour", "railway", "cannery", "shipyard", "lighthouse"];
/** Each page of a topic names the next, so that every round of follow-up has something to find. */
const DEPTH = 4;
const FACTS = [
  (name: string, figure: number) => `The ${name} employed ${figure} workers during its busiest winter season.`,
  (name: string, figure: number) => `Repairs to the ${name} took ${figure} days after a storm broke the roof.`,
  (name: string, figure: number) => `Visitors bought ${figure} tickets for the ${name} when guided tours began.`,
];

const getPageName = (topic: number, depth: number) =>
  `${["Al", "Bre", "Cor", "Dun", "Es"][topic]}${["mont", "wick", "stad", "holm", "ford"][depth]} ${["Fal", "Gar", "Hol", "Ing", "Jor"][topic]}${["by", "ness", "vik", "dal", "berg"][depth]}`;

const pages = Object.fromEntries(
  TOPICS.flatMap((title, topic) =>
    Array.from({ length: DEPTH }, (_, depth) => {
      const facts = FACTS.map((fact, index) =>
        fact(`${getPageName(topic, depth)} ${title}`, 100 + topic * 97 + depth * 13 + index),
      );
      return [`/${title}/${depth}`, `# ${getPageName(topic, depth)}\n\n${facts.join("\n\n")}`];
    }),
  ),
);
const NEXT_PAGE_NAMES = new Map(
  TOPICS.flatMap((_, topic) =>
    Array.from({ length: DEPTH }, (_, index) => [getPageName(topic, index), getPageName(topic, index + 1)] as const),
  ),
);

/** A researcher's call is written as text, since the mock server paces and counts only text. */
function createReply(request: ModelRequest) {
  if (request.schemaName === "research_plan")
    return {
      lines: TOPICS.map((title, index) => ({
        subtopic: `The ${title}`,
        query: getPageName(index, 0),
        role: ROLES[index % 3],
      })),
    };
  const line = getSubtopic(request);
  if (!line) return researchModel(request);
  return {
    name: "complete_task",
    arguments: { ...createFindingsReply(request), followUps: [NEXT_PAGE_NAMES.get(line) ?? line] },
  };
}

export default async function* (): AsyncIterable<Row> {
  const web = await startLoopbackWeb(pages);
  const server = await startModelServer({ ...MODEL_SPEED, reply: createReply });
  const command = [CLI_PATH, "research", "How did the town's industries fare?", "--yes", "--json"];
  const { seconds, stdout } = await runTimedProcess(command, { env: { ...server.env, ...web.env } });
  web.close();
  await server.close();

  const { lines, findings } = JSON.parse(
    readFileSync(join(dirname(JSON.parse(stdout).report), "findings.json"), "utf8"),
  );
  if (lines.length !== TOPICS.length * DEPTH) throw new Error(`The inquiry has ${lines.length} lines.`);
  const { requests } = server;
  const sumRequests = (getValue: (request: ModelRequest) => number) =>
    requests.reduce((total, request) => total + getValue(request), 0);
  yield {
    label: `A standard report from ${lines.length} lines and ${findings.length} findings; peer: the model's time for its ${requests.length} sequential calls`,
    value: seconds,
    peer: sumRequests(
      ({ outputTokens }) => MODEL_SPEED.firstTokenMs / 1000 + outputTokens / MODEL_SPEED.tokensPerSecond,
    ),
    unit: "s",
    max: 1 / 3,
  };
  yield {
    label: "Tokens for the standard report, in and out",
    value: sumRequests((request) => request.inputTokens + request.outputTokens),
    unit: "tokens",
  };
}
