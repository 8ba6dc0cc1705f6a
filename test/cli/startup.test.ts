import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { ARTICLE } from "../support/agent.ts";
import { BIN, createCli } from "../support/cli.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

/** A configuration key that only LangGraph's own code contains. */
const LANGGRAPH_MARKER = "__pregel_read";

/** V8's coverage report lists every script that the process loaded. */
async function isLangGraphLoaded(args: string[]): Promise<boolean> {
  const reportDirectory = createTempDirectory();
  await createCli({ "script.json": "{}" }, { NODE_V8_COVERAGE: reportDirectory }).runProcess(args);
  const scripts: { url: string }[] = readdirSync(reportDirectory).flatMap(
    (name) => JSON.parse(readFileSync(join(reportDirectory, name), "utf8")).result,
  );
  return scripts
    .filter(({ url }) => url.startsWith("file:"))
    .some(({ url }) => readFileSync(fileURLToPath(url), "utf8").includes(LANGGRAPH_MARKER));
}

test.each([
  [["--help"], false],
  [["tasks"], false],
  [["check", "script.json"], false],
  [["extract", ARTICLE], false],
  [["chat"], true],
])("callsheet %j loads LangGraph: %s", { tags: "slow" }, async (args, expected) => {
  expect(await isLangGraphLoaded(args)).toBe(expected);
});

test("the entry point, which every command parses, bundles no large library", () => {
  expect(statSync(BIN).size).toBeLessThan(200_000);
});
