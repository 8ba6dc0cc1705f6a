import { mkdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Pool } from "pg";
import { createListenerRegistry, type PostgresDatabase } from "../database.ts";
import { formatDatabaseAddress, getErrorCode, isTransientError, toStoreError } from "./errors.ts";
import { createPostgresQueries, NOTIFY_CHANNEL } from "./queries.ts";

/** How long an operation is retried once the pool has been opened. */
const RETRY_TIMEOUT_MS = 30_000;
const MAX_BACKOFF_MS = 500;

type SharedDatabase = Omit<PostgresDatabase, "home">;

/** By URL. A process may open its graph and its store separately, and they must share one pool. */
const sharedDatabases = new Map<string, { database: SharedDatabase; referenceCount: number }>();

export function openPostgres(home: string, url: string): PostgresDatabase {
  const entry = sharedDatabases.get(url) ?? { database: createSharedDatabase(url), referenceCount: 0 };
  mkdirSync(home, { recursive: true, mode: 0o700 });
  sharedDatabases.set(url, entry);
  entry.referenceCount++;
  let closed: Promise<void> | undefined;
  async function releaseDatabase(): Promise<void> {
    if (--entry.referenceCount > 0) return;
    sharedDatabases.delete(url);
    await entry.database.close();
  }
  return { ...entry.database, home, close: () => (closed ??= releaseDatabase()) };
}

/** The driver is loaded, and the pool opened, on first use. */
function createSharedDatabase(url: string): SharedDatabase {
  const address = formatDatabaseAddress(url);
  const closeController = new AbortController();
  let poolPromise: Promise<Pool> | undefined;

  const getPool = (): Promise<Pool> =>
    (poolPromise ??= import("./driver.ts")
      .then(({ openPool }) => openPool(url, address))
      .catch((error) => {
        poolPromise = undefined;
        throw toStoreError(error, address);
      }));

  const runWithRetry: PostgresDatabase["runWithRetry"] = async (operation) => {
    const pool = await getPool();
    for (let backoffMs = 10, deadline: number | undefined; ; backoffMs = Math.min(2 * backoffMs, MAX_BACKOFF_MS)) {
      try {
        return await operation(pool);
      } catch (error) {
        if (!isTransientError(error))
          throw /^(?:28|3D|42501|53)/.test(getErrorCode(error)) ? toStoreError(error, address) : error;
        deadline ??= Date.now() + RETRY_TIMEOUT_MS;
        if (Date.now() > deadline || closeController.signal.aborted) throw toStoreError(error, address);
      }
      await sleep(backoffMs);
    }
  };

  const registry = createListenerRegistry(() => {
    const stopController = new AbortController();
    const signal = AbortSignal.any([stopController.signal, closeController.signal]);
    // If the driver cannot be loaded, every query reports that error.
    import("./driver.ts").then(({ listenWithReconnect }) => listenWithReconnect(url, registry, signal)).catch(() => {});
    return () => stopController.abort();
  });

  return {
    kind: "postgres",
    ...createPostgresQueries(runWithRetry),
    now: "CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)",
    pool: getPool,
    runWithRetry,
    listen: registry.listen,
    async notify(topic, message) {
      const payload = JSON.stringify([topic, message]);
      await runWithRetry((pool) => pool.query("SELECT pg_notify($1, $2)", [NOTIFY_CHANNEL, payload]));
    },
    async close() {
      closeController.abort();
      await (await poolPromise?.catch(() => undefined))?.end();
    },
  };
}
