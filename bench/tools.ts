import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { PolicyRule } from "../src/settings/policy-rule.ts";
import { openDatabase } from "../src/store/open-database.ts";
import { createStore } from "../src/store/store.ts";
import { evaluateRules, type PolicyAction } from "../src/tools/policy/evaluate-rules.ts";
import { runCalls } from "../src/tools/run-calls.ts";
import { defineTool } from "../src/tools/tool.ts";
import { measureMilliseconds, type Row, measureInterleaved } from "./report.ts";

const waitTool = defineTool({
  name: "wait",
  description: "",
  effect: "read",
  input: z.object({ milliseconds: z.number() }),
  run: async (input) => (input.milliseconds > 0 ? sleep(input.milliseconds, "done") : "done"),
});

/** Every kind of rule. Most name no tool, so their patterns have to be tried. */
const RULES = Array.from({ length: 1000 }, (_, index): PolicyRule => {
  const fields = [
    { path: `packages/p${index}/**/*.ts` },
    { path: `**/generated-${index}.*` },
    { command: `npm run task${index}` },
    { host: `*.site${index}.example` },
    { tool: "edit_file", argument: { new_text: `*marker${index}*` } },
  ];
  return { ...fields[index % 5], decision: (["allow", "ask", "deny"] as const)[index % 3]! };
});

const createAction = (index: number): PolicyAction =>
  [
    {
      tool: "edit_file",
      effect: "write" as const,
      input: { new_text: "const a = 1;" },
      path: `packages/p${index}/src/a.ts`,
    },
    { tool: "execute_command", effect: "execute" as const, input: {}, command: `npm run task${index} --watch` },
    { tool: "web_fetch", effect: "network" as const, input: {}, host: `www.site${index}.example` },
  ][index % 3]!;

export default async function* (): AsyncIterable<Row> {
  const home = mkdtempSync(join(tmpdir(), "callsheet-bench-"));
  const database = openDatabase({ home });
  const options = { task: "1", directory: home, home, tools: [waitTool], rules: [], store: createStore(database) };
  const runWaitCalls = async (count: number, input: { milliseconds: number }) => {
    const calls = Array.from({ length: count }, () => ({ id: crypto.randomUUID(), name: "wait", input }));
    const outcome = await runCalls(calls, options);
    if (!("results" in outcome) || outcome.results.some(({ text }) => text !== "done"))
      throw new Error("A call failed.");
  };
  const runSequentially = async (count: number, operation: (index: number) => unknown) => {
    for (let index = 0; index < count; index++) await operation(index);
  };
  try {
    const [concurrentMs, sequentialMs] = await measureInterleaved(5, [
      () => measureMilliseconds(() => runWaitCalls(10, { milliseconds: 100 })),
      () => measureMilliseconds(() => runSequentially(10, () => sleep(100))),
    ]);
    yield {
      label: "Ten reads of 100 ms; peer: sequential, with no scheduler",
      value: concurrentMs!,
      peer: sequentialMs,
      unit: "ms",
      max: 1 / 9,
    };

    const [schedulingMs, decisionMs] = await measureInterleaved(9, [
      async () =>
        (await measureMilliseconds(() => runSequentially(200, () => runWaitCalls(1, { milliseconds: 0 })))) / 200,
      async () =>
        (await measureMilliseconds(() => runSequentially(1000, (index) => evaluateRules(createAction(index), RULES)))) /
        1000,
    ]);
    yield { label: "Scheduling a tool call, recorded in SQLite", value: schedulingMs!, unit: "ms", max: 1 };
    yield { label: "A policy decision, 1,000 rules", value: decisionMs!, unit: "ms", max: 0.1 };
  } finally {
    await database.close();
    rmSync(home, { recursive: true });
  }
}
