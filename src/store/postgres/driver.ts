import { setTimeout as sleep } from "node:timers/promises";
import pg, { type Pool, type PoolClient } from "pg";
import { CallsheetError } from "../../messages/callsheet-error.ts";
import { postgresMessages, storeMessages } from "../../messages/store.ts";
import type { ListenerRegistry } from "../database.ts";
import { MIGRATIONS } from "../migrations.ts";
import { MIGRATION_LOCK_STATEMENTS, NOTIFY_CHANNEL, runInTransaction, SCHEMA_NAME } from "./queries.ts";

const MAX_CONNECTION_COUNT = 10;
const RECONNECT_DELAY_MS = 250;

const BOOTSTRAP_SQL = `
  CREATE SCHEMA IF NOT EXISTS ${SCHEMA_NAME};
  CREATE TABLE format (number INTEGER NOT NULL);
  INSERT INTO format VALUES (0);
  CREATE TABLE receipts (id UUID PRIMARY KEY, at TIMESTAMPTZ NOT NULL DEFAULT now());`;

/** Gives text byte-order collation and integers 64 bits, as in SQLite. */
function toPostgresDialect(migration: string): string {
  return migration
    .replaceAll(" WITHOUT ROWID", "")
    .replaceAll(/\bTEXT\b/g, 'TEXT COLLATE "C"')
    .replaceAll(/\bINTEGER\b/g, "BIGINT");
}

/** Migrates the database to the current format in one transaction. A lock serializes concurrent processes. */
async function migrateSchema(pool: Pool, address: string): Promise<void> {
  await runInTransaction(pool, MIGRATION_LOCK_STATEMENTS, async (client) => {
    const format = await readFormatVersion(client, address);
    if (format > MIGRATIONS.length)
      throw new CallsheetError("store", storeMessages.newerFormat(address, format, MIGRATIONS.length));
    if (format === MIGRATIONS.length) return;
    if (format === 0) await client.query(BOOTSTRAP_SQL);
    for (const migration of MIGRATIONS.slice(format)) await client.query(toPostgresDialect(migration));
    await client.query("UPDATE format SET number = $1", [MIGRATIONS.length]);
  });
}

async function readFormatVersion(client: PoolClient, address: string): Promise<number> {
  const { rows } = await client.query<{ encoding: string; initialized: boolean }>(`
    SELECT current_setting('server_encoding') AS encoding,
      EXISTS (SELECT FROM pg_tables WHERE schemaname = '${SCHEMA_NAME}' AND tablename = 'format') AS initialized`);
  const { encoding = "", initialized = false } = rows[0] ?? {};
  if (encoding !== "UTF8") throw new CallsheetError("store", postgresMessages.unsupportedEncoding(address, encoding));
  if (!initialized) return 0;
  return (await client.query<{ number: number }>(`SELECT number FROM ${SCHEMA_NAME}.format`)).rows[0]?.number ?? 0;
}

function buildClientConfig(url: string): pg.ClientConfig {
  return {
    connectionString: url,
    fallback_application_name: "callsheet",
    connectionTimeoutMillis: 10_000,
    // These options detect a half-open connection.
    query_timeout: 60_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  };
}

/** Opens a pool and migrates its database. An idle pool does not keep the process alive. */
export async function openPool(url: string, address: string): Promise<pg.Pool> {
  const pool = new pg.Pool({
    ...buildClientConfig(url),
    max: MAX_CONNECTION_COUNT,
    allowExitOnIdle: true,
    // oxlint-disable-next-line typescript/no-misused-promises -- The pool awaits it, though its types do not say so.
    async onConnect(client) {
      // An unhandled `error` event terminates the process. The connection's user still receives the error.
      client.on("error", () => {});
      await client.query(`SET search_path = ${SCHEMA_NAME}; SET default_transaction_isolation = 'read committed'`);
    },
  });
  pool.on("error", () => {});
  try {
    await migrateSchema(pool, address);
    return pool;
  } catch (error) {
    await pool.end();
    throw error;
  }
}

/** Maintains a `LISTEN` connection, and reconnects whenever it is lost, until `signal` aborts. */
export async function listenWithReconnect(url: string, registry: ListenerRegistry, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    // There is no caller to report to; queries report the same database errors.
    await listenUntilDisconnected(url, registry, signal).catch(() => {});
    await sleep(RECONNECT_DELAY_MS, null, { ref: false });
  }
}

async function listenUntilDisconnected(url: string, registry: ListenerRegistry, signal: AbortSignal): Promise<void> {
  const client = new pg.Client(buildClientConfig(url));
  let handleDisconnect = (): void => {};
  const ended = new Promise<void>((resolve) => (handleDisconnect = () => resolve()));
  client.on("error", handleDisconnect).on("end", handleDisconnect);
  client.on("notification", ({ payload = "" }) => {
    const [topic, message] = parseNotification(payload);
    if (topic !== undefined && message !== undefined) registry.dispatch(topic, message);
  });
  signal.addEventListener("abort", handleDisconnect);
  try {
    await client.connect();
    await client.query(`LISTEN ${NOTIFY_CHANNEL}`);
    const { stream } = client.connection;
    if ("unref" in stream && typeof stream.unref === "function") stream.unref();
    registry.wakeAll();
    await ended;
  } finally {
    signal.removeEventListener("abort", handleDisconnect);
    await client.end();
  }
}

/** `payload` is untrusted, since any client of the database can notify. */
function parseNotification(payload: string): string[] {
  try {
    return [...JSON.parse(payload)].map(String);
  } catch {
    return [];
  }
}
