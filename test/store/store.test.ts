import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { storeMessages } from "../../src/messages/store.ts";
import { openStore } from "../../src/runtime/open-store.ts";
import { openSqlite } from "../../src/store/sqlite/open-sqlite.ts";
import { createStore } from "../../src/store/store.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const SHORT_TIMEOUT = { timeoutMs: 0 };

test("a held thread is rejected as busy, and is free after release", async () => {
  const home = createTempDirectory();
  const [one, other] = [openStore(home), openStore(home)];
  const lease = await one.leases.acquire("t");
  await expect(other.leases.acquire("t", SHORT_TIMEOUT)).rejects.toMatchObject({ code: "busy" });
  await lease.release();
  expect(await other.leases.isHeld("t")).toBe(false);
});

test("waiters in one process go in order", async () => {
  const { leases } = openStore(createTempDirectory());
  const order: number[] = [];
  await Promise.all(
    [0, 1, 2, 3].map((index) => leases.acquire("t").then((lease) => (order.push(index), lease.release()))),
  );
  expect(order).toEqual([0, 1, 2, 3]);
});

test.each([
  ["whose process has exited", () => `pid = ${spawnSync(process.execPath, ["-e", ""]).pid}`],
  ["that ran out on another machine", () => "host = 'elsewhere', expires = 1"],
])("a lease %s is taken over, and its old holder cannot release the new one", async (_, change) => {
  const database = openStore(createTempDirectory()).database;
  const { leases } = createStore(database);
  const old = await leases.acquire("t");
  await database.query(`UPDATE leases SET ${change()}`);
  await leases.acquire("t", SHORT_TIMEOUT);
  await old.release();
  expect(await leases.isHeld("t")).toBe(true);
});

test("a database from a newer release is refused untouched", () => {
  const home = createTempDirectory();
  const { connection } = openSqlite(home);
  connection.pragma("user_version = 99");
  connection.close();
  const before = readFileSync(join(home, "callsheet.db"));
  expect(() => openSqlite(home)).toThrow(storeMessages.newerFormat(join(home, "callsheet.db"), 99, 1).en);
  expect(readFileSync(join(home, "callsheet.db")).equals(before)).toBe(true);
});

test("a file that is no database is named", () => {
  expect(() => openSqlite(createTempDirectory({ "callsheet.db": "x".repeat(200) }))).toThrow(
    /callsheet\.db.*CALLSHEET_HOME/,
  );
});
