import { existsSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { expect, inject, onTestFinished, test } from "vitest";
import { openStore } from "../../src/runtime/open-store.ts";
import { ARTICLE, createTestAgent } from "../support/agent.ts";
import { createCli } from "../support/cli.ts";
import { createDatabase, findFreePort, runSql } from "../support/postgres.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const getTestDatabaseUrl = () => process.env.CALLSHEET_DATABASE_URL!;
const buildUrl = (parts: Partial<URL>) =>
  Object.assign(new URL(getTestDatabaseUrl()), { password: "hunter2" }, parts).href;

async function useDatabase(databaseUrl: string) {
  const { database, preferences } = openStore(createTempDirectory(), { databaseUrl });
  onTestFinished(() => database.close());
  await preferences.setDefaults({ b: 1, B: 1, a: 1 });
  return Object.keys(await preferences.getDefaults());
}

test("processes that start together on an empty database all work, and leave no SQLite file", async () => {
  const commands = [0, 1, 2].map(() => createCli());
  const ended = await Promise.all(commands.map(({ run }) => run(["make", ARTICLE, "--json"])));
  expect(ended.map(({ code, stderr }) => code || stderr.match(/error/i))).toEqual([null, null, null]);
  expect(JSON.parse((await createCli().run(["tasks", "--json"])).stdout)).toHaveLength(3);
  expect(commands.some(({ home }) => existsSync(join(home, "callsheet.db")))).toBe(false);
});

test("a graph and a store share one pool, which the last to close ends", async () => {
  const [one, other] = [openStore(createTempDirectory()).database, openStore(createTempDirectory()).database];
  if (one.kind !== "postgres" || other.kind !== "postgres") throw new Error("not on Postgres");
  const pool = await one.pool();
  await one.close();
  expect([await other.pool(), pool.ended]).toEqual([pool, false]);
  await other.close();
  expect(pool.ended).toBe(true);

  await createTestAgent().sendAll("help", "help", "help");
  const [{ count }] = (await runSql(
    getTestDatabaseUrl(),
    "SELECT count(*)::int FROM pg_stat_activity WHERE datname = current_database()",
  )) as any;
  expect(count).toBeLessThanOrEqual(11);
});

test("a database from a newer release is refused untouched", async () => {
  await useDatabase(getTestDatabaseUrl());
  await runSql(getTestDatabaseUrl(), "UPDATE callsheet.format SET number = 99");
  await expect(useDatabase(buildUrl({}))).rejects.toThrow(/127\.0\.0\.1:\d+\/test_\w+ .*\b99\b/);
  expect(await runSql(getTestDatabaseUrl(), "SELECT number FROM callsheet.format")).toEqual([{ number: 99 }]);
});

test("the database's own collation and other tables change nothing", async () => {
  const url = await createDatabase(inject("clusterUrl"), "TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'");
  await runSql(url, "CREATE TABLE preferences (theirs INTEGER)");
  expect(await useDatabase(url)).toEqual(["B", "a", "b"]);
});

test.each<[string, () => string | Promise<string>, RegExp]>([
  ["another kind of URL", () => "mysql://me:hunter2@127.0.0.1/x", /must look like postgres:/],
  ["a slash in the password", () => "postgres://me:12/hunter2@127.0.0.1/x", /write \/ as %2F/],
  ["a question mark in the password", () => "postgres://me:12?hunter2@127.0.0.1/x", /must look like/],
  [
    "a closed port",
    async () => buildUrl({ port: String(await findFreePort()) }),
    /Cannot use Postgres at 127.*ECONNREFUSED/,
  ],
  ["an unknown database", () => buildUrl({ pathname: "/absent" }), /no database 127\.0\.0\.1:\d+\/absent/],
  ["an unknown user", () => buildUrl({ username: "stranger" }), /refused the login/],
  [
    "a user without rights",
    () => runSql(getTestDatabaseUrl(), "CREATE ROLE guest LOGIN").then(() => buildUrl({ username: "guest" })),
    /\bCREATE\b/,
  ],
  [
    "another encoding",
    () => createDatabase(getTestDatabaseUrl(), "TEMPLATE template0 ENCODING LATIN1"),
    /encoding LATIN1/,
  ],
])("%s is explained, without the password", async (_, url, expected) => {
  const error = await useDatabase(await url()).catch((thrown) => thrown);
  expect(error).toMatchObject({ name: "CallsheetError", message: expect.stringMatching(expected) });
  expect(inspect(error, { depth: 9 })).not.toContain("hunter2");
});
