import { expect, test } from "vitest";
import { findingMessages } from "../../src/messages/findings.ts";
import { setUpBridgeResearch } from "./bridge-web.ts";

test("processing finds the conflict and the weak source with three calls, and says what it did", async () => {
  const { start, loadReport, model, listSteps } = await setUpBridgeResearch();
  await start();
  const { conflicts, findings, sources, entities } = loadReport();
  const sides = findings.filter(({ id }) => conflicts[0]?.findings.includes(id));
  expect(sides.map(({ quote }) => /\d+/.exec(quote)?.[0] ?? "").sort()).toEqual(["48", "73"]);
  expect(sources.filter(({ rating }) => rating.grade === "E").map(({ url }) => url)).toEqual([
    expect.stringContaining("/forum/"),
  ]);
  expect(entities.map(({ name }) => name)).toContain("Varn");
  const analysisRequests = model.requests.filter(({ schemaName = "" }) =>
    /^(?:relations|ratings|entities)$/.test(schemaName),
  );
  expect(analysisRequests).toHaveLength(3);
  expect((await listSteps()).findLast(({ phase }) => phase === "process")?.text).toContain("Conflicts: 1.");
});

test("where the model's replies are invalid, the rules find the conflict and the report says so", async () => {
  const { start, loadReport } = await setUpBridgeResearch({
    reply: ({ schemaName }) => (schemaName === "relations" ? "They all look fine to me." : undefined),
  });
  await start();
  expect(loadReport().conflicts).toHaveLength(1);
  expect(loadReport().readme).toContain(findingMessages.byRulesAlone.en);
});
