// @module-tag slow
import { once } from "node:events";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gatherMessages } from "../../src/messages/research.ts";
import { openStore } from "../../src/runtime/open-store.ts";
import { findRepeatedRequests } from "../support/agent.ts";
import { createCli } from "../support/cli.ts";
import { fault } from "../support/model-server.ts";
import { getSubtopic } from "../support/research-model/gather.ts";
import { setUpBridgeResearch, COST, QUESTION, readReport } from "./bridge-web.ts";

test("after kill -9 in gathering, resume reports the cached nodes and runs only the others", async () => {
  let shouldStall = true;
  const { web, model } = await setUpBridgeResearch({
    reply: (request) => (shouldStall && getSubtopic(request) === COST ? fault.stall() : undefined),
  });
  const { start, run, directory, home } = createCli({}, { ...model.env, ...web.env });
  const child = start(["research", QUESTION, "--depth", "quick", "--yes", "-o", "report"]);
  await expect.poll(() => model.requests.some((request) => getSubtopic(request) === COST)).toBe(true);
  const { taskLog: log } = openStore(home);
  const listCompletedSteps = async () =>
    (await log.listByTask("research-001")).filter((step) => step.type === "work" && step.text.endsWith(" read"));
  await expect.poll(listCompletedSteps).toHaveLength(2);
  child.kill("SIGKILL");
  await once(child, "close");

  const sent = model.requests.length;
  shouldStall = false;
  const { stderr, code } = await run(["resume", "research-001"]);
  expect(stderr).toContain(gatherMessages.recap(2, [COST]).en);
  expect(stderr.match(/of this round's/g)).toHaveLength(1);
  expect(code).toBe(0);
  expect(findRepeatedRequests(model.requests, sent).map(getSubtopic)).toEqual([COST]);
  const fetched = web.requests.filter((path) => path !== "/robots.txt");
  expect(fetched).toEqual([...new Set(fetched)]);
  expect(readReport(join(directory, "report/README.md")).readme).toMatch(/48 million/);
});
