import { utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { runWithChangeTracking } from "../../src/tools/files/change-tracking.ts";
import { loadTaskDiff } from "../../src/tools/files/changes.ts";
import { createToolHarness } from "./harness.ts";

afterEach(() => void vi.useRealTimers());

test("a search skips no file, wherever a batch ends", { tags: "slow" }, async () => {
  const names = Array.from({ length: 1100 }, (_, index) => `d${index % 2 ? 0 : index}/in/f${index}.txt`);
  const files = Object.fromEntries(names.map((name, index) => [name, `${"x".repeat(200)}\n${index % 7 ? "" : "hit"}`]));
  const { callTool } = createToolHarness({ ...files, "d14/.gitignore": "*.txt" });
  const expected = names.filter((_, index) => index % 7 === 0 && index !== 14).map((name) => `${name}:2: hit`);
  expect((await callTool("search_files", { pattern: "hit" })).trim().split("\n").sort()).toEqual(expected.sort());
});

test("an edit between two commands is not taken for the second one's, though size and time are kept", async () => {
  const { store, directory, home } = createToolHarness({ "a.txt": "one\n", "b.txt": "two\n" });
  const writeFile = (name: string, text: string) => writeFileSync(join(directory, name), text);
  const trackCommand = (run: () => void) =>
    runWithChangeTracking({ store, directory, home, task: "1", rules: [] }, async () => run());
  utimesSync(join(directory, "a.txt"), 1, 1);
  await new Promise((resolve) => setTimeout(resolve, 20));
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 60_000 });
  await trackCommand(() => {});
  writeFile("a.txt", "six\n");
  utimesSync(join(directory, "a.txt"), 1, 1);
  await trackCommand(() => ["a.txt", "b.txt"].forEach((name) => writeFile(name, "last\n")));
  expect((await loadTaskDiff(store, "1")).diff.match(/^[-+]\w+/gm)).toEqual(["-six", "+last", "-two", "+last"]);
});
