import { expect, inject, test } from "vitest";
import { startTestServer } from "../server/test-server.ts";
import { runSql } from "../support/postgres.ts";

test("a request during an outage is a 503, and its retry afterwards is applied", async () => {
  const { send, readToEnd, threadPath } = await startTestServer({ logLevel: "silent" });
  const name = new URL(process.env.CALLSHEET_DATABASE_URL!).pathname.slice(1);
  const allowConnections = (isAllowed: boolean) =>
    runSql(inject("clusterUrl"), `ALTER DATABASE ${name} ALLOW_CONNECTIONS ${isAllowed}`);
  const post = () => send("POST", `${threadPath}/messages`, { text: "/help" }, { "idempotency-key": "key" });

  await allowConnections(false);
  await runSql(
    inject("clusterUrl"),
    `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '${name}'`,
  );
  const { status, headers, json } = await post().finally(() => allowConnections(true));
  expect([status, headers.get("retry-after"), json.error.code]).toEqual([503, "5", "store"]);
  expect((await readToEnd((await post()).json)).at(-1)).toMatchObject({ status: "done" });
});
