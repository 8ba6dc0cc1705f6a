import { expect, onTestFinished, test } from "vitest";
import { openStore } from "../../src/runtime/open-store.ts";
import type { TaskFilter, TaskRecord } from "../../src/store/task-records.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

test("tasks are chosen by id, by thread or by a text within them, the latest first", async () => {
  const { tasks, database } = openStore(createTempDirectory());
  onTestFinished(() => database.close());
  const save = (id: string, thread: string, data: string, status = "completed") =>
    tasks.save({ task: { id, status, data }, thread, running: false, idleAt: null, summary: {} } as TaskRecord);
  await save("a", "one", 'C:\\資料\\100% "new".md');
  await save("b", "one", "100 new.md");
  await save("c", "two", "100 new.md");
  await save("d", "two", "100 new.md", "discarded");
  const listIds = async (filter: TaskFilter) => (await tasks.list(filter)).map(({ task }) => task.id).join("");
  expect(await listIds({ ids: ["a", "c", "d"] })).toBe("ca");
  expect(await listIds({ ids: [] })).toBe("");
  expect(await listIds({ thread: "one" })).toBe("ba");
  expect(await listIds({ mentioning: '\\資料\\100% "new"' })).toBe("a");
  expect(await listIds({ mentioning: "" })).toBe("cba");
});
