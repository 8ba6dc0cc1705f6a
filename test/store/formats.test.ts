import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openStore } from "../../src/runtime/open-store.ts";
import { copySqliteToPostgres } from "../../src/store/copy-database.ts";
import { MIGRATIONS } from "../../src/store/migrations.ts";
import { openSqlite } from "../../src/store/sqlite/open-sqlite.ts";
import { restoreFormat } from "../fixtures/formats/restore.ts";
import { createScenarioRunner, SCENARIOS, writingModel } from "../fixtures/formats/scenarios.ts";
import { startMockModel } from "../support/agent.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const FORMATS = MIGRATIONS.map((_, index) => index + 1);

test.each(FORMATS)("format %i, brought up to date, has the tables of a new database", async (format) => {
  const [stored, fresh] = [restoreFormat(format).home, createTempDirectory()].map((home) => {
    const { connection } = openSqlite(home);
    const sql = "SELECT sql FROM sqlite_master WHERE tbl_name NOT IN ('checkpoints', 'writes') ORDER BY name";
    const tables = connection.prepare(sql).all();
    connection.close();
    return tables;
  });
  expect(stored).toEqual(fresh);
});

test.each(FORMATS)(
  "every task kept in format %i goes on to its end; on Postgres, after a copy",
  async (format) => {
    const { home, directory } = restoreFormat(format);
    const url = process.env.CALLSHEET_DATABASE_URL;
    if (url) await copySqliteToPostgres(home, url);
    const { tasks, events, submissions, preferences, transcripts } = openStore(home);
    const play = createScenarioRunner(home, directory, (await startMockModel({ reply: writingModel })).url);
    const stored = await tasks.list();
    expect(stored).toHaveLength(18);
    expect(await events.listAfter("served", 0, 9)).toEqual([{ id: 1, json: '{"type":"text","text":"Hello"}' }]);
    expect(await submissions.listByThread("served")).toMatchObject([{ id: "queued", input: { input: "help" } }]);
    expect(await preferences.getDefaults()).toMatchObject({ style: "light" });
    expect((await transcripts.listByThread("mulmo-completed")).at(-1)?.user).toBe("approve");

    for (const { task, thread } of stored) {
      const { answers } = SCENARIOS[task.kind]!;
      const inputs = { active: answers, suspended: [`resume ${task.id}`, ...answers], completed: ["status"] };
      const { kernel } = await play(task.kind, thread, Reflect.get(inputs, task.status));
      // An approval is for one directory, and the fixture's has moved, so the same call needs approval again.
      if (task.status === "active" && kernel.question?.node === "act") await play(task.kind, thread, answers);
      expect([thread, (await tasks.find(task.id))?.task.status]).toEqual([thread, "completed"]);
    }
    expect(
      ["code-waiting", "document-suspended"].filter((name) => !existsSync(join(directory, `${name}.txt`))),
    ).toEqual([]);
    expect((await play("mulmo", "new", ["make a script"])).task?.id).toBe("mulmo-019");
  },
  120_000,
);
