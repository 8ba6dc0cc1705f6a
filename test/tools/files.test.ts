import { chmodSync, existsSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { applyPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { formatUnifiedDiff, loadTaskDiff, undoChanges } from "../../src/tools/files/changes.ts";
import { parseAllowRule } from "../../src/tools/policy/parse-allow.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { createCall, createToolHarness } from "./harness.ts";

const rules = [parseAllowRule("write")];

async function openFile(text: string) {
  const harness = createToolHarness({ "a.txt": text }, { rules });
  await harness.callTool("read_file", { path: "a.txt" });
  const file = `${harness.directory}/a.txt`;
  const editFile = (old_text: string, new_text: string, replace_all = false) =>
    harness.callTool("edit_file", { path: "a.txt", old_text, new_text, replace_all });
  return { ...harness, file, editFile, readContent: () => readFileSync(file, "utf8") };
}

test("a long file is read by pages, and a binary one not at all", async () => {
  const lines = Array.from({ length: 5000 }, (_, index) => `line ${index + 1}\n`);
  const { callTool } = createToolHarness({ "a.txt": lines.join(""), "a.png": Uint8Array.of(137, 80, 0, 1) });
  expect(await callTool("read_file", { path: "a.txt" })).toMatch(/^line 1\n[^…]*\[.*\b5000\b.*offset \d+.\]$/);
  expect(await callTool("read_file", { path: "a.txt", offset: 4999, limit: 5 })).toBe(
    "line 4999\nline 5000\n[Lines 4999 to 5000 of 5000.]",
  );
  expect(await callTool("read_file", { path: "a.png" })).toContain("is binary");
  expect(await callTool("read_file", { path: "." })).toContain("list_files");
});

test("listing and searching skip secrets, links out and what git ignores", async () => {
  const hidden = [".env", "a.pem", ".git/x", "node_modules/m/a.js", "dist/a.js", "src/a.log", "src/deep/made.ts"];
  const visible = ["src/a.ts", "src/deep/b.ts", "src/keep.log"];
  const { callTool, directory } = createToolHarness({
    ...Object.fromEntries([...hidden, ...visible].map((name) => [name, "one\nNeedle\n"])),
    ".gitignore": "dist/\n*.log\n",
    "src/.gitignore": "!keep.log\n/deep/made.ts\n",
  });
  const outside = createTempDirectory({ "a.txt": "Needle" });
  for (const [name, target] of Object.entries({ out: outside, file: `${outside}/a.txt`, plain: ".env", up: "." }))
    symlinkSync(target, `${directory}/${name}`);
  expect(await callTool("list_files")).toBe([".gitignore", "src/.gitignore", ...visible].join("\n"));
  expect(await callTool("list_files", { path: "src", glob: "deep/*.ts" })).toBe("src/deep/b.ts");
  expect(await callTool("list_files", { glob: "*.ts" })).toBe("src/a.ts\nsrc/deep/b.ts");
  expect(await callTool("list_files", { path: "dist" })).toBe("dist/a.js");
  const matches = await callTool("search_files", { pattern: "^needle", ignore_case: true });
  expect(matches.trim().split("\n").sort()).toEqual(visible.map((name) => `${name}:2: Needle`));
});

test("a pattern that would never finish, or is broken, costs one error", { tags: "slow" }, async () => {
  const { getResults } = createToolHarness({ "a.txt": `${"a".repeat(60)}!` });
  const calls = ["(a+)+$", "(", "a!"].map((pattern) => createCall("search_files", { pattern }));
  expect((await getResults(calls)).map(({ state }) => state)).toEqual(["error", "error", "success"]);
});

test("an edit keeps the byte-order mark, the mode and every other line's end, and takes its text literally", async () => {
  const { editFile, readContent, file, callTool } = await openFile("\uFEFFone\r\ntwo\r\nthree\nfour\r\n");
  chmodSync(file, 0o755);
  await editFile("one\ntwo", "$&\n2");
  expect(readContent()).toBe("\uFEFF$&\r\n2\r\nthree\nfour\r\n");
  await callTool("write_file", { path: "a.txt", content: "x\ny\n" });
  expect([readContent(), statSync(file).mode & 0o777]).toEqual(["\uFEFFx\r\ny\r\n", 0o755]);
});

test("an edit that is ambiguous or slightly off says where", async () => {
  const { editFile, readContent } = await openFile("a = 1\n\tif (b) {\na = 1\n");
  expect(await editFile("a = 1", "a = 2")).toContain("1, 3");
  expect(await editFile("  if(b) {", "")).toMatch(/\b2\b.*\n\tif \(b\) \{/);
  await editFile("a = 1", "a = 2", true);
  expect(readContent()).toBe("a = 2\n\tif (b) {\na = 2\n");
});

test("a write shows its diff, and rejects a file that is unread or has changed", async () => {
  const { getApprovalRequest, getResults, file, readContent } = await openFile("one\n");
  const input = { path: "a.txt", content: "two\n" };
  const { preview } = await getApprovalRequest([createCall("write_file", input)], { rules: [] });
  expect(preview).toBe("--- a/a.txt\n+++ b/a.txt\n@@ -1,1 +1,1 @@\n-one\n+two\n");
  const rejected = [{ state: "error", text: expect.stringContaining("a.txt") }];
  expect(await getResults([createCall("write_file", input)], { task: "2" })).toMatchObject(rejected);
  expect(readContent()).toBe("one\n");
  writeFileSync(file, "mine\n");
  expect(await getResults([createCall("write_file", input)])).toMatchObject(rejected);
  expect(readContent()).toBe("mine\n");
});

test("a task's changes make one diff and can be undone, except where someone has written since", async () => {
  const { editFile, callTool, store, directory, readContent } = await openFile("one\n");
  await editFile("one", "two");
  await editFile("two", "three");
  for (const path of ["new/b.txt", "c.txt"]) await callTool("write_file", { path, content: "b\n" });
  const { diff, paths } = await loadTaskDiff(store, "1");
  expect(paths).toEqual(["a.txt", "c.txt", "new/b.txt"]);
  expect(diff).toContain("-one\n+three\n--- /dev/null\n+++ b/c.txt\n@@ -0,0 +1,1 @@\n+b\n");
  writeFileSync(`${directory}/c.txt`, "mine");
  expect(await undoChanges(store, "1")).toEqual({ undone: ["a.txt", "new/b.txt"], refused: ["c.txt"] });
  expect([readContent(), existsSync(`${directory}/new/b.txt`), readFileSync(`${directory}/c.txt`, "utf8")]).toEqual([
    "one\n",
    false,
    "mine",
  ]);
});

test("undoing does not lose what the user wrote between two of the task's edits", async () => {
  const { editFile, callTool, store, file } = await openFile("one\n");
  await editFile("one", "two");
  writeFileSync(file, "two\nmine\n");
  await callTool("read_file", { path: "a.txt" });
  await editFile("two", "three");
  expect(await undoChanges(store, "1")).toEqual({ undone: [], refused: ["a.txt"] });
});

test("a diff applies to the old text and gives the new", () => {
  const canApply = (before: string, after: string) =>
    applyPatch(before, formatUnifiedDiff("a", before, after)) === after;
  const text = fc.string({ unit: fc.constantFrom("a", "b", "\n", "-") });
  fc.assert(fc.property(text, text, canApply), { seed: 1 });
  expect(canApply("a\n".repeat(1100), "b\n".repeat(1100))).toBe(true);
});
