// @module-tag slow
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createCli } from "../support/cli.ts";
import { startModelServer } from "../support/model-server.ts";
import { researchModel } from "../support/research-model.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { connect } from "./connect.ts";

const question = "When was the lighthouse built?";
const FILES = {
  "lighthouse.md": "# The lighthouse\n\nThe lighthouse was built in 1854 from granite quarried on the island.\n",
};
const DIRECTION = {
  target: "all",
  type: "deepen",
  instruction: "Find out more about the granite.",
  confidence: 0.9,
  speaker: "Callsheet",
  acknowledgement: "Will do.",
  question: null,
  reason: null,
  answers: [],
};

test("a client edits and approves a plan, pauses and instructs the work, and reads the report", async () => {
  let stalledReply: Promise<never> | undefined;
  const prompts: string[] = [];
  const model = await startModelServer({
    reply(request) {
      prompts.push(request.prompt);
      return stalledReply ?? (request.schemaName === "direction" ? DIRECTION : researchModel(request));
    },
  });
  onTestFinished(model.close);
  const cli = createCli(FILES, model.env);
  const { call } = await connect(cli);
  const task = "research-001";
  const steer = (action: string, rest = {}) => call("steer_research", { task, action, ...rest });

  const steps: unknown[] = [];
  const onprogress = ({ message }: { message?: string }) => steps.push(message);
  const planned = await call("start_research", { question, sources: ["lighthouse.md"] }, { onprogress });
  expect(planned).toMatchObject({
    task,
    state: "plan_review",
    asked: expect.stringContaining("standard"),
    report: null,
  });
  expect(steps).toContainEqual(expect.stringContaining("Planning"));
  expect((await steer("pause")).error).toContain("approve, edit_plan");
  expect((await steer("edit_plan")).error).toMatch(/edit_plan.*\btext\b/);
  expect((await steer("edit_plan", { text: "make it quick" })).asked).toContain("(quick)");

  stalledReply = new Promise(() => {});
  expect((await steer("approve", { wait: false })).state).toBe("running");
  expect((await call("read_research", { task })).progress.phases[2]).toMatchObject({
    name: "gather",
    state: "current",
  });
  expect((await steer("pause")).state).toBe("paused");
  expect((await call("resume", { task })).error).toContain("steer_research");
  stalledReply = undefined;
  const { state, report } = await steer("instruct", { text: "what about the granite" });
  expect([state, report.text]).toEqual(["completed", readFileSync(report.path, "utf8")]);
  expect(report.path).toContain(join(cli.directory, "RESEARCH"));
  expect(report.text).toContain("1854");
  expect(prompts.join()).toContain(DIRECTION.instruction);

  const findings = (await call("read_research", { task, file: "findings.json" })).report.text;
  expect(JSON.parse(findings).question).toBe(question);
  expect((await call("read_research", { task, file: "../lighthouse.md" })).error).toContain("README.md");
  expect((await steer("resume")).error).toContain("read_research");

  const outside = createTempDirectory({ "other.md": "# Other\n\nThe lighthouse was built in 1999, says this file.\n" });
  for (const paths of [{ sources: [outside] }, { sources: ["lighthouse.md"], output: outside }])
    expect((await call("start_research", { question, yes: true, ...paths })).error).toContain("outside");
});
