import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { commandMessages } from "../../src/messages/tools.ts";
import type { PolicyRule } from "../../src/settings/policy-rule.ts";
import { answerApproval } from "../../src/tools/policy/authorize-call.ts";
import { createCommandTool } from "../../src/tools/command/command-tool.ts";
import { createTaskCommandTool } from "../../src/tools/files/change-tracking.ts";
import { loadTaskDiff, loadUntrackedChanges, undoChanges } from "../../src/tools/files/changes.ts";
import { parseAllowRule } from "../../src/tools/policy/parse-allow.ts";
import { createCall, createToolHarness } from "../tools/harness.ts";
import { runTool } from "./support.ts";

afterEach(() => void vi.unstubAllEnvs());

function createProject(files: Record<string, string>, rules: PolicyRule[] = []) {
  const harness = createToolHarness(files, { rules: [...rules, parseAllowRule("write"), parseAllowRule("execute")] });
  const { directory, home, store } = harness;
  const tool = createTaskCommandTool(createCommandTool({ home }), { store, home, rules });
  const runShell = (command: string, context = {}) =>
    runTool(tool, { command }, { task: "1", folder: directory, ...context });
  const readFile = (name: string) =>
    existsSync(join(directory, name)) ? readFileSync(join(directory, name), "utf8") : null;
  return { ...harness, tool, runShell, readFile };
}

test("what a rule denies cannot be read, through git, a link or a move either", async () => {
  const hidden = ["customers/a.csv", "deep/er/b.PRIVATE", "node_modules/own/c.js", "real/d.txt"];
  const { runShell, directory, readFile } = createProject(
    { ...Object.fromEntries(hidden.map((name) => [name, "confidential"])), "open.txt": "public" },
    ["customers", "**/*.private", "node_modules/own", "alias"].map((path) => ({ path, decision: "deny" })),
  );
  symlinkSync("real", join(directory, "alias"));
  execFileSync("sh", ["-c", "git init -q && git add ."], { cwd: directory });
  await runShell("mv customers c; mv deep d; mv deep/er/b.PRIVATE b; echo x > customers/a.csv; rm -r real");
  const output = await runShell("grep -R -e confidential -e public .; git diff; git show :customers/a.csv");
  expect(output).toContain("open.txt:public");
  expect(output).not.toContain("confidential");
  expect(hidden.map(readFile)).toEqual(hidden.map(() => "confidential"));
});

test.each(["docs", "docs/**", "."])("a rule against writing %s leaves it readable and unchanged", async (path) => {
  const { runShell, readFile } = createProject({ "docs/in/a.md": "kept\n", "docs/in/.env": "key" }, [
    { effect: "write", path, decision: "deny" },
  ]);
  await runShell("echo x > docs/in/a.md; echo x > docs/in/b.md; rm -r docs; mv docs moved; echo x > other");
  expect([readFile("docs/in/b.md"), readFile("other")]).toEqual([null, path === "." ? null : "x\n"]);
  expect(await runShell("cat docs/in/a.md docs/in/.env 2>/dev/null")).toBe("kept\n[exit code 1]");
});

test("what commands edit, make, move and remove joins the task's diff, and is undone", async () => {
  const files = { "a.txt": "one\n", "bin/run": "#!/bin/sh\n", "old.txt": "moved\n", "same.txt": "same\n" };
  const { runShell, callTool, store, directory, readFile } = createProject(files);
  chmodSync(join(directory, "bin/run"), 0o755);
  await callTool("read_file", { path: "a.txt" });
  await callTool("write_file", { path: "a.txt", content: "two\n" });
  await runShell(
    "sed -i s/two/six/ a.txt; rm -r bin; mv old.txt new.txt; touch same.txt; echo made > made.txt; exit 1",
  );
  const { diff, paths } = await loadTaskDiff(store, "1");
  expect(diff).toContain("-one\n+six\n--- a/bin/run\n+++ /dev/null\n");
  expect(paths).toEqual(["a.txt", "made.txt", "new.txt"]);
  expect((await loadUntrackedChanges(store, "1")).uncovered).toEqual([]);
  expect((await undoChanges(store, "1")).refused).toEqual([]);
  expect([...Object.keys(files), "new.txt", "made.txt"].map(readFile)).toEqual([...Object.values(files), null, null]);
  expect(statSync(join(directory, "bin/run")).mode & 0o777).toBe(0o755);
});

test("a change of which no copy is kept is named, and left out of the diff and the undo", async () => {
  const { runShell, store, readFile } = createProject(
    { "a.bin": "\0", "big.txt": "x".repeat(1e6 + 1), "asked.txt": "one", ".gitignore": "out\n", "out/only": "mine" },
    [{ path: "asked.txt", decision: "ask" }],
  );
  await setTimeout(50);
  await runShell("rm a.bin; echo x >> big.txt; echo x >> asked.txt; mv out/only only");
  const { uncovered, notes } = await loadUntrackedChanges(store, "1");
  expect(uncovered).toEqual(["a.bin", "asked.txt", "big.txt", "only"]);
  expect(notes.at(-1)?.en).toContain("a.bin, asked.txt, big.txt, only");
  expect((await loadTaskDiff(store, "1")).diff).toBe("");
  await undoChanges(store, "1");
  expect(readFile("only")).toBe("mine");
});

test("undoing keeps a file that a command only stopped ignoring, and the user's edit between two commands", async () => {
  const { runShell, store, directory, readFile } = createProject({
    ".gitignore": "local\n",
    local: "mine\n",
    "a.txt": "one\n",
  });
  await runShell("sed -i s/i/i/ local; rm .gitignore; echo two >> a.txt");
  writeFileSync(join(directory, "a.txt"), "mine\n");
  await runShell("echo three >> a.txt");
  expect(await undoChanges(store, "1")).toEqual({ undone: [".gitignore"], refused: ["a.txt"] });
  expect(readFile("local")).toBe("mine\n");
});

test("a cancelled command's changes count, and a crash would record that they are not covered", async () => {
  const { runShell, store } = createProject({ "a.txt": "one\n" });
  const controller = new AbortController();
  const stream = async () => controller.abort(new Error((await loadUntrackedChanges(store, "1")).notes[0]?.en));
  await expect(runShell("rm a.txt; echo up; sleep 30", { stream, signal: controller.signal })).rejects.toThrow(
    commandMessages.untracked.en,
  );
  expect((await loadTaskDiff(store, "1")).diff).toContain("-one");
  expect((await loadUntrackedChanges(store, "1")).uncovered).toEqual([]);
});

test("with no sandbox, neither --allow, a rule nor an answer of always spares a command its question", async () => {
  const { tool, getApprovalRequest, getResults, store, directory, readFile } = createProject({}, [
    { command: "echo", decision: "allow" },
  ]);
  vi.stubEnv("PATH", directory);
  for (const command of ["/bin/touch made", "/bin/touch made", "echo hi"]) {
    const calls = [createCall("execute_command", { command })];
    const approval = await getApprovalRequest(calls, { tools: [tool] });
    expect(approval).toMatchObject({ covers: null, reason: commandMessages.noSandbox });
    await answerApproval(store, "1", approval, "always");
    expect((await getResults(calls, { tools: [tool] }))[0]?.text).toContain("[exit code 0]");
  }
  expect([readFile("made"), (await loadTaskDiff(store, "1")).paths]).toEqual(["", ["made"]]);
});

test("a command reports a failure to loop detection only if it has output and a nonzero exit code", async () => {
  const { tool, getResults } = createProject({ "a.txt": "one\n" });
  const calls = ["cat missing", "grep two a.txt", "cat a.txt"].map((command) =>
    createCall("execute_command", { command }),
  );
  const results = await getResults(calls, { tools: [tool] });
  expect(results.map(({ reportsFailure }) => reportsFailure)).toEqual([true, undefined, undefined]);
});
