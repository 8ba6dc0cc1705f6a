import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { commandMessages } from "../../src/messages/tools.ts";
import { createCli } from "../support/cli.ts";
import { callTools, startModelServer } from "../support/model-server.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

/** Runs a code task whose model gives one command, pre-approved, in a directory where `customers` is denied. */
async function runCodeTask(command: string, variables: Record<string, string> = {}) {
  const server = await startModelServer({
    reply: ({ index }) => (index === 0 ? callTools(["execute_command", { command }]) : "Done."),
  });
  onTestFinished(() => server.close());
  const { directory, home, run } = createCli(
    { "a.txt": "one\n", "logo.bin": "\0", "customers/list.csv": "confidential" },
    { OPENAI_BASE_URL: server.url, CALLSHEET_MODEL: "mock-model", ...variables },
  );
  writeFileSync(join(home, "config.json"), JSON.stringify({ policy: [{ path: "customers", decision: "deny" }] }));
  const { stdout, stderr } = await run(["run", "Fix the code", "--type", "code", "--allow", "execute"]);
  return { run, server, output: stdout + stderr, readContent: () => readFileSync(join(directory, "a.txt"), "utf8") };
}

test("a code task's command obeys the policy, and its result and undo account for what it changed", async () => {
  const { run, server, output, readContent } = await runCodeTask(
    "cat customers/list.csv; sed -i s/one/two/ a.txt; rm logo.bin",
  );
  expect(server.requests[1]?.prompt).toContain("No such file");
  expect(output).toContain("-one\n+two");
  expect(output).toContain(commandMessages.uncovered(["logo.bin"]).en);
  const undo = await run(["undo", "code-001"]);
  expect([undo.code, undo.stdout, readContent()]).toEqual([1, "Restored a.txt\n", "one\n"]);
  expect(undo.stderr).toMatch(/Commands ran.*logo\.bin/s);
});

test("with no sandbox and nobody to ask, a command pre-approved waits and says why", async () => {
  const { output, readContent } = await runCodeTask("/bin/rm a.txt", { PATH: createTempDirectory() });
  expect(output).toContain(commandMessages.noSandbox.en);
  expect(readContent()).toBe("one\n");
});
