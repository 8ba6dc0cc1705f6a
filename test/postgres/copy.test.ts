import { expect, onTestFinished, test, vi } from "vitest";
import { postgresMessages } from "../../src/messages/store.ts";
import { openStore } from "../../src/runtime/open-store.ts";
import { copySqliteToPostgres } from "../../src/store/copy-database.ts";
import { createCheckpointer } from "../../src/store/create-checkpointer.ts";
import { openSqlite } from "../../src/store/sqlite/open-sqlite.ts";
import { restoreFormat } from "../fixtures/formats/restore.ts";
import { createCli } from "../support/cli.ts";
import { runSql } from "../support/postgres.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const getTestDatabaseUrl = () => process.env.CALLSHEET_DATABASE_URL!;

test("the command copies a home once, and not while it is in use", async () => {
  const { home } = restoreFormat(1);
  const { run } = createCli({}, { CALLSHEET_HOME: home });
  const idle = openSqlite(home);
  await idle.query("SELECT id FROM tasks");
  expect(await run(["db", "copy"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(postgresMessages.homeInUse("").en),
  });
  await idle.close();
  expect((await run(["db", "copy"])).stdout).toMatch(/127.*tasks: 18/);
  expect(await run(["db", "copy"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(postgresMessages.targetNotEmpty("").en),
  });
  expect(JSON.parse((await run(["tasks", "--json"])).stdout)).toHaveLength(18);
});

test("a copy needs something to copy, and somewhere to put it", async () => {
  await expect(copySqliteToPostgres(createTempDirectory(), getTestDatabaseUrl())).rejects.toThrow(
    /callsheet\.db.*CALLSHEET_HOME/,
  );
  vi.stubEnv("CALLSHEET_DATABASE_URL", "");
  expect(await createCli().run(["db", "copy"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(postgresMessages.missingTarget.en),
  });
});

test("a copy that is cut off near its end leaves nothing, and can be made again", async () => {
  const { home } = restoreFormat(1);
  await openStore(createTempDirectory()).tasks.list();
  await runSql(
    getTestDatabaseUrl(),
    `CREATE FUNCTION cut() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); END';
    CREATE TRIGGER cut BEFORE UPDATE ON callsheet.leases EXECUTE FUNCTION cut()`,
  );
  await expect(copySqliteToPostgres(home, getTestDatabaseUrl())).rejects.toThrow(/terminating.*CALLSHEET_DATABASE_URL/);
  expect(await runSql(getTestDatabaseUrl(), "SELECT id FROM callsheet.tasks")).toEqual([]);
  await runSql(getTestDatabaseUrl(), "DROP FUNCTION cut CASCADE");
  expect(await copySqliteToPostgres(home, getTestDatabaseUrl())).toMatchObject({ tasks: 18 });
});

test("two forks with the same versions keep their own values", async () => {
  const home = createTempDirectory();
  const source = openSqlite(home);
  const configurable = { thread_id: "t", checkpoint_ns: "" };
  for (const id of ["a", "b"]) {
    const channel_values = { word: `${id}\0`, when: new Set([id]) };
    const checkpoint = { v: 4, id, ts: "", channel_values, channel_versions: { word: 2, when: 2 }, versions_seen: {} };
    await createCheckpointer(source).put({ configurable }, checkpoint, { source: "fork", step: 1, parents: {} }, {});
  }
  await source.close();
  await copySqliteToPostgres(home, getTestDatabaseUrl());
  const { database } = openStore(home);
  onTestFinished(() => database.close());
  for (const id of ["a", "b"]) {
    const saved = await createCheckpointer(database).get({ configurable: { ...configurable, checkpoint_id: id } });
    expect(saved?.channel_values).toEqual({ word: `${id}\0`, when: new Set([id]) });
  }
});
