import { existsSync } from "node:fs";
import type { Checkpoint } from "@langchain/langgraph";
import type Sqlite from "better-sqlite3";
import type { PoolClient } from "pg";
import { CallsheetError } from "../messages/callsheet-error.ts";
import { postgresMessages } from "../messages/store.ts";
import { formatDatabaseAddress, getErrorCode, toStoreError } from "./postgres/errors.ts";
import { openPostgres } from "./postgres/open-postgres.ts";
import { buildQueryConfig, runInTransaction } from "./postgres/queries.ts";
import { initializeSaver } from "./postgres/retrying-saver.ts";
import { CHECKPOINT_TABLES } from "./removal.ts";
import { buildInsertSql } from "./rows.ts";
import { getSqlitePath, openSqlite } from "./sqlite/open-sqlite.ts";

const MAX_BATCH_ROW_COUNT = 1000;
const MAX_BATCH_BYTES = 4_000_000;

const SELECT_CHECKPOINTS_SQL = `SELECT thread_id, checkpoint_ns, checkpoint_id, parent_checkpoint_id,
  CAST(checkpoint AS TEXT) AS checkpoint, CAST(metadata AS TEXT) AS metadata FROM checkpoints`;
const SELECT_WRITES_SQL = `SELECT thread_id, checkpoint_ns, checkpoint_id, task_id, idx, channel, type,
  CAST(value AS BLOB) AS blob FROM writes`;

type Row = Record<string, string | number | Buffer | null>;
type RowCounts = Record<string, number>;

/** Inserts `entries` in batches, which bounds memory use, and returns the row count of each table. */
async function insertInBatches(client: PoolClient, entries: Iterable<[table: string, row: Row]>): Promise<RowCounts> {
  const pendingRows = new Map<string, Row[]>();
  const counts: RowCounts = {};
  let byteCount = 0;

  async function flushRows(): Promise<void> {
    for (const [table, rows] of pendingRows) {
      await client.query(buildQueryConfig(buildInsertSql(table, rows), rows.flatMap(Object.values)));
      counts[table] = (counts[table] ?? 0) + rows.length;
    }
    pendingRows.clear();
    byteCount = 0;
  }

  for (const [table, row] of entries) {
    const rows = pendingRows.get(table) ?? [];
    pendingRows.set(table, rows);
    for (const value of Object.values(row)) byteCount += typeof value === "number" ? 8 : (value?.length ?? 0);
    if (rows.push(row) >= MAX_BATCH_ROW_COUNT || byteCount > MAX_BATCH_BYTES) await flushRows();
  }
  await flushRows();
  return counts;
}

type ChannelVersions = Checkpoint["channel_versions"];
type CheckpointRow = Record<"thread_id" | "checkpoint_ns" | "checkpoint_id" | "checkpoint" | "metadata", string>;

/**
 * Converts SqliteSaver's rows to PostgresSaver's, which store each channel value separately, keyed by version. The
 * savers' own methods cannot be used, because they commit each write.
 */
function* convertCheckpoints(source: Sqlite.Database): Iterable<[table: string, row: Row]> {
  for (const row of source.prepare<[], CheckpointRow>(SELECT_CHECKPOINTS_SQL).iterate()) {
    const { channel_values, ...checkpoint }: Checkpoint = JSON.parse(row.checkpoint);
    // Two forks of a thread use the same integer versions for different values. A random fraction, as PostgresSaver
    // adds, distinguishes them; one fraction per checkpoint preserves the version order that selects the next node.
    const fraction = Math.random();
    const offsetVersions = (versions: ChannelVersions): ChannelVersions =>
      mapValues(versions, (version) => Number(version) + fraction);
    const channel_versions = offsetVersions(checkpoint.channel_versions);
    const versions_seen = mapValues(checkpoint.versions_seen, offsetVersions);
    yield ["checkpoints", { ...row, checkpoint: JSON.stringify({ ...checkpoint, channel_versions, versions_seen }) }];

    const { thread_id, checkpoint_ns } = row;
    for (const [channel, version] of Object.entries(channel_versions)) {
      if (!(channel in channel_values)) continue;
      const blob = Buffer.from(JSON.stringify(channel_values[channel]));
      yield ["checkpoint_blobs", { thread_id, checkpoint_ns, channel, version: String(version), type: "json", blob }];
    }
  }
  for (const row of source.prepare<[], Row>(SELECT_WRITES_SQL).iterate()) yield ["checkpoint_writes", row];
}

function mapValues<From, To>(record: Record<string, From>, mapValue: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, mapValue(value)]));
}

/**
 * Copies the SQLite database in `home` into the empty Postgres database at `databaseUrl`, and returns the row count of
 * each table. The copy is one transaction, so an interruption leaves the target empty.
 */
export async function copySqliteToPostgres(home: string, databaseUrl: string): Promise<RowCounts> {
  const address = formatDatabaseAddress(databaseUrl);
  const source = openSqliteExclusive(home);
  const target = openPostgres(home, databaseUrl);
  try {
    const pool = await target.pool();
    await initializeSaver(pool);
    return await runInTransaction(pool, [], (client) => copyTables(source, client, address));
  } catch (error) {
    throw toStoreError(error, address);
  } finally {
    source.close();
    await target.close();
  }
}

/** SQLite grants the exclusive lock only if no other connection is open, even an idle one, and then blocks new ones. */
function openSqliteExclusive(home: string): Sqlite.Database {
  const file = getSqlitePath(home);
  if (!existsSync(file)) throw new CallsheetError("store", postgresMessages.missingSource(file));
  const { connection } = openSqlite(home);
  try {
    return connection.exec("PRAGMA busy_timeout = 200; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE");
  } catch (error) {
    connection.close();
    throw getErrorCode(error) === "SQLITE_BUSY" ? new CallsheetError("busy", postgresMessages.homeInUse(file)) : error;
  }
}

async function copyTables(source: Sqlite.Database, client: PoolClient, address: string): Promise<RowCounts> {
  const tablesSql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'";
  const names = source.prepare<[], string>(tablesSql).pluck().all();
  const storeTables = names.filter((name) => !CHECKPOINT_TABLES.sqlite.includes(name));
  const allTables = [...storeTables, ...CHECKPOINT_TABLES.postgres];
  await client.query(`LOCK TABLE ${allTables.join()} IN EXCLUSIVE MODE`);
  const { rowCount } = await client.query(allTables.map((table) => `(SELECT 1 FROM ${table} LIMIT 1)`).join(" UNION "));
  if (rowCount) throw new CallsheetError("store", postgresMessages.targetNotEmpty(address));

  function* readRows(): Iterable<[table: string, row: Row]> {
    for (const table of storeTables)
      for (const row of source.prepare<[], Row>(`SELECT * FROM ${table}`).iterate()) yield [table, row];
    if (names.includes("checkpoints")) yield* convertCheckpoints(source);
  }
  const counts = await insertInBatches(client, readRows());
  // The copied leases have no live holder. Expiring them, instead of deleting them, signals a takeover to the next one.
  await client.query("UPDATE leases SET expires = 0");
  return counts;
}
