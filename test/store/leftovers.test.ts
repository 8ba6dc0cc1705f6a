import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { writeFileAtomic } from "../../src/output/atomic-write.ts";
import { openStore } from "../../src/runtime/open-store.ts";
import { createTempDirectory as createOwnedDirectory } from "../../src/store/temp-directory.ts";
import { undoChanges } from "../../src/tools/files/changes.ts";
import { ARTICLE, createTestAgent } from "../support/agent.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { createToolHarness } from "../tools/harness.ts";

/** Above every system's largest. */
const DEAD_PID = 2 ** 30;

test("the next write clears away a killed process's draft, and leaves a living one's", async () => {
  const directory = createTempDirectory();
  const drafts = join(directory, ".callsheet-drafts");
  mkdirSync(drafts);
  const [living, dying] = [await createOwnedDirectory(drafts), await createOwnedDirectory(drafts)];
  writeFileSync(join(dying, "draft"), "half");
  renameSync(dying, dying.replace(`.${process.pid}.`, `.${DEAD_PID}.`));
  await writeFileAtomic(join(directory, "a.txt"), "whole");
  expect(readdirSync(drafts)).toEqual([basename(living)]);
  rmSync(living, { recursive: true });
  await writeFileAtomic(join(directory, "a.txt"), "whole");
  expect(readdirSync(directory)).toEqual(["a.txt"]);
});

test("a lease that could not be released is free soon after the database works again", async () => {
  const home = createTempDirectory();
  const { leases } = openStore(home);
  const lease = await leases.acquire("thread");
  const database = new Sqlite(join(home, "callsheet.db"));
  database.exec("CREATE TRIGGER full BEFORE DELETE ON leases BEGIN SELECT RAISE(ABORT, 'disk is full'); END");
  await expect(lease.release()).rejects.toThrow("disk is full");
  database.exec("DROP TRIGGER full").close();
  const next = await leases.acquire("thread", { timeoutMs: 10_000 });
  expect(next.isTakeover).toBe(true);
  await next.release();
});

test("a write that landed just before the database failed is the task's, and can be undone", async () => {
  const home = createTempDirectory();
  const { callTool, store, directory } = createToolHarness(
    {},
    { home, rules: [{ effect: "write", decision: "allow" }] },
  );
  const database = new Sqlite(join(home, "callsheet.db"));
  database.exec("CREATE TRIGGER full BEFORE UPDATE ON file_changes BEGIN SELECT RAISE(ABORT, 'disk is full'); END");
  expect(await callTool("write_file", { path: "a.txt", content: "text" })).toContain("disk is full");
  database.close();
  expect(await undoChanges(store, "1")).toEqual({ undone: ["a.txt"], refused: [] });
  expect(readdirSync(directory)).toEqual([]);
});

test("no draft is written through a link", async () => {
  const directory = createTempDirectory();
  symlinkSync(createTempDirectory(), join(directory, ".callsheet-drafts"));
  await expect(writeFileAtomic(join(directory, "a.txt"), "text")).rejects.toThrow("not a directory");
});

test.each(["talk.json", ""])("a script whose saving broke off is resumed under the same name: %j", async (name) => {
  const [directory, { home, createGraph, make, send }] = [createTempDirectory(), createTestAgent()];
  createGraph();
  const database = new Sqlite(join(home, "callsheet.db"));
  database.exec("CREATE TRIGGER full BEFORE INSERT ON files BEGIN SELECT RAISE(FAIL, 'disk is full'); END");
  expect((await make({ sources: [ARTICLE], output: join(directory, name) }, "chat")).status).toBe("failed");
  database.exec("DROP TRIGGER full").close();
  const { response } = await send("resume");
  expect(existsSync(response.result!.script)).toBe(true);
  expect(readdirSync(directory)).toHaveLength(2);
});

test("a script that cannot be written over another leaves nothing to undo", async () => {
  const directory = createTempDirectory();
  const output = join(directory, "talk.json");
  const { make, home } = createTestAgent();
  await make({ sources: [ARTICLE], minutes: 1, output });
  writeFileSync(join(directory, ".callsheet-drafts"), "in the way of the write");
  expect((await make({ sources: [ARTICLE], minutes: 2, output })).error?.code).toBe("output");
  expect(await openStore(home).revisions.findLatest(output)).toBeUndefined();
});
