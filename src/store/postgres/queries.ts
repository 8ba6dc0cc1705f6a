import { createHash } from "node:crypto";
import type { CustomTypesConfig, Pool, PoolClient, QueryConfig } from "pg";
import type { PostgresDatabase, Query } from "../database.ts";
import { fenceStorage, getHolderLockName } from "../leases.ts";
import { getErrorCode } from "./errors.ts";

/** All of Callsheet's tables are in this schema, so that it can share a database. */
export const SCHEMA_NAME = "callsheet";
/** The channel of all notifications. The topic is part of the payload. */
export const NOTIFY_CHANNEL = "callsheet";

/** Postgres type OIDs of `bigint`, `smallint`, `integer`, `real`, `double precision` and `numeric`. */
const NUMBER_TYPES = new Set([20, 21, 23, 700, 701, 1700]);

const WRITE_IDLE_TIMEOUT_SECONDS = 5;
const DIVISION_BY_ZERO = "22012";
const SWEEP_INTERVAL_MS = 60_000;
/** Receipts are retained for longer than the retry timeout of a write. */
const DELETE_EXPIRED_RECEIPTS_SQL = `DELETE FROM receipts WHERE id IN
  (SELECT id FROM receipts WHERE at < now() - interval '5 minutes' FOR UPDATE SKIP LOCKED)`;

// Postgres text cannot contain NUL, so NUL is encoded as U+FFFF and `0`, and U+FFFF as U+FFFF and `1`.
const escapeNul = (text: string): string => text.replaceAll("\uffff", "\uffff1").replaceAll("\0", "\uffff0");
const unescapeNul = (text: string): string => text.replaceAll("\uffff0", "\0").replaceAll("\uffff1", "\uffff");

/** Parses every column as a number or a string, as SQLite does. */
const types: CustomTypesConfig = { getTypeParser: (type: number) => (NUMBER_TYPES.has(type) ? Number : unescapeNul) };

/** Limits how long a stalled process can block others with a lock. */
function buildIdleTimeoutSql(seconds: number): string {
  return `SET LOCAL idle_in_transaction_session_timeout = '${seconds}s'`;
}

/** SQL that acquires the advisory lock `name` until the transaction ends. */
function buildAdvisoryLockSql(name: string, mode?: "shared"): string {
  const key = createHash("sha256").update(`callsheet:${name}`).digest().readBigInt64BE();
  return `SELECT pg_advisory_xact_lock${mode ? "_shared" : ""}('${key}'::bigint)`;
}

/** The first statements of a transaction that checks or migrates the schema. */
export const MIGRATION_LOCK_STATEMENTS = [buildIdleTimeoutSql(30), buildAdvisoryLockSql("format")];

/** Runs `operation` in a transaction that starts with `setupStatements`. */
export async function runInTransaction<Result>(
  pool: Pool,
  setupStatements: string[],
  operation: (client: PoolClient) => Promise<Result>,
): Promise<Result> {
  const client = await pool.connect();
  try {
    await client.query(["BEGIN", ...setupStatements].join(";"));
    const result = await operation(client);
    await client.query("COMMIT");
    client.release();
    return result;
  } catch (error) {
    // Closing the connection rolls the transaction back, whatever its state.
    client.release(true);
    throw error;
  }
}

/** A short transaction. Under a fence, it either commits before the lease is taken over or is rejected. */
export function runInFencedTransaction<Result>(
  pool: Pool,
  setupStatements: string[],
  operation: (client: PoolClient) => Promise<Result>,
): Promise<Result> {
  const statements = [buildIdleTimeoutSql(WRITE_IDLE_TIMEOUT_SECONDS), ...setupStatements];
  const fence = fenceStorage.getStore();
  if (!fence || fence.isReleased) return runInTransaction(pool, statements, operation);
  // Divides by zero if the lease is lost. Failing in SQL saves a round trip on every write.
  const fenceCheckSql = `SELECT 1 / COUNT(*) FROM leases WHERE holder = '${fence.holder}'`;
  statements.push(buildAdvisoryLockSql(getHolderLockName(fence.holder), "shared"), fenceCheckSql);
  return runInTransaction(pool, statements, operation).catch((error) => {
    throw getErrorCode(error) === DIVISION_BY_ZERO ? fence.onTakeover() : error;
  });
}

/** Converts `?` placeholders in `sql` to `$n`, and escapes NUL in `values`. */
export function buildQueryConfig(sql: string, values: unknown[]): QueryConfig {
  let parameterCount = 0;
  return {
    text: sql.replaceAll(/'[^']*'|\?/g, (match) => (match === "?" ? `$${++parameterCount}` : match)),
    values: values.map((value) => (typeof value === "string" ? escapeNul(value) : value)),
    types,
  };
}

/**
 * Reads are retried as they are. If a connection is lost during a write's commit, the outcome is unknown, so each write
 * inserts a receipt row: a retry that conflicts with it returns the rows of the first attempt.
 */
export function createPostgresQueries(
  runWithRetry: PostgresDatabase["runWithRetry"],
): Pick<PostgresDatabase, "query" | "createLockedQuery"> {
  let lastSweepTimeMs = 0;

  const createWriteQuery =
    (...locks: string[]): Query =>
    async (sql, ...values) => {
      const setupStatements = [`INSERT INTO receipts VALUES ('${crypto.randomUUID()}')`, ...locks];
      if (Date.now() - lastSweepTimeMs > SWEEP_INTERVAL_MS) {
        lastSweepTimeMs = Date.now();
        await runWithRetry((pool) => pool.query(DELETE_EXPIRED_RECEIPTS_SQL));
      }
      let rows: never[] = [];
      await runWithRetry((pool) =>
        runInFencedTransaction(pool, setupStatements, async (client) => {
          ({ rows } = await client.query<never>(buildQueryConfig(sql, values)));
        }).catch((error) => {
          if (error?.constraint !== "receipts_pkey") throw error;
        }),
      );
      return rows;
    };
  const runWrite = createWriteQuery();

  return {
    query: async (sql, ...values) =>
      /^\s*SELECT\b/.test(sql)
        ? (await runWithRetry((pool) => pool.query<never>(buildQueryConfig(sql, values)))).rows
        : runWrite(sql, ...values),
    createLockedQuery: (name, mode) => createWriteQuery(buildAdvisoryLockSql(name, mode)),
  };
}
