import type { Database, Query } from "./database.ts";
import { selectColumn, selectJson, upsertRow } from "./rows.ts";

const IDEMPOTENCY_TTL_MS = 24 * 60 * 60_000;
const SWEEP_INTERVAL_MS = 60_000;
/** Prefix of the row keys in the `facts` and `leases` tables. */
export const IDEMPOTENCY_PREFIX = "idempotency:";

/** Values that outlive a thread, such as the id of the last chat. */
export interface KeyValueStore {
  get(name: string): Promise<string | undefined>;
  set(name: string, value: string): Promise<void>;
  delete(name: string): Promise<void>;
}

export function createKeyValueStore(query: Query): KeyValueStore {
  return {
    get: async (name) => (await selectColumn(query, "SELECT value FROM facts WHERE name = ?", name))[0],
    set: (name, value) => upsertRow(query, "facts", { name }, { value }),
    async delete(name) {
      await query("DELETE FROM facts WHERE name = ?", name);
    },
  };
}

/** The stored state of the request that first used an idempotency key. */
interface IdempotencyRecord<Result> {
  /** Hash of the request. */
  fingerprint: string;
  /** A UUID that all attempts at the request share. */
  operationId: string;
  /** What an attempt saved before it caused its effect. */
  intent?: unknown;
  /** Present once an attempt has finished. */
  outcome?: { result: Result };
}

/** Records expire 24 hours after they were saved, by the database's clock. `name` starts with `IDEMPOTENCY_PREFIX`. */
export interface IdempotencyKeyRepository {
  /** `Result` is not validated; it must be the type that was stored. */
  find<Result>(name: string): Promise<IdempotencyRecord<Result> | undefined>;
  save(name: string, record: IdempotencyRecord<unknown>): Promise<void>;
}

export function createIdempotencyKeyRepository({ query, now }: Database): IdempotencyKeyRepository {
  // A value is a 13-digit expiry time followed by JSON, so that SQL can compare it without parsing the JSON.
  const isExpiredSql = `SUBSTR(value, 1, 13) < CAST(${now} AS TEXT)`;
  let lastSweepTime = 0;

  async function deleteExpiredKeys(): Promise<void> {
    lastSweepTime = Date.now();
    const hasPrefixSql = `LIKE '${IDEMPOTENCY_PREFIX}%'`;
    await query(`DELETE FROM facts WHERE name ${hasPrefixSql} AND ${isExpiredSql}`);
    await query(`DELETE FROM leases WHERE thread ${hasPrefixSql} AND expires < ${now} - ${IDEMPOTENCY_TTL_MS}`);
  }

  return {
    async find(name) {
      if (Date.now() - lastSweepTime > SWEEP_INTERVAL_MS) await deleteExpiredKeys();
      return selectJson(query, `SELECT SUBSTR(value, 14) FROM facts WHERE name = ? AND NOT ${isExpiredSql}`, name);
    },
    async save(name, record) {
      const sql = `INSERT INTO facts (name, value) VALUES (?, CAST(${now} + ${IDEMPOTENCY_TTL_MS} AS TEXT) || ?)
        ON CONFLICT (name) DO UPDATE SET value = excluded.value`;
      await query(sql, name, JSON.stringify(record));
    },
  };
}
