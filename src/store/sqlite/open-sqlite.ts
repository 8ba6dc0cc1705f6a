import { mkdirSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { CallsheetError, getLocalizedMessage } from "../../messages/callsheet-error.ts";
import { storeMessages } from "../../messages/store.ts";
import { describeSystemError } from "../../messages/system-errors.ts";
import { createListenerRegistry, type Database, type Query, type SqliteDatabase } from "../database.ts";
import { MIGRATIONS } from "../migrations.ts";

const POLL_INTERVAL_MS = 1000;
const BUSY_TIMEOUT_MS = 30_000;
/** The write-ahead log is checkpointed at this size. SQLite's default of 4 MB far exceeds a long chat. */
const WAL_CHECKPOINT_PAGES = 100;
const PAGE_BYTES = 4096;

/** SQLite has no notifications between connections. `data_version` is polled, and a change calls every listener. */
function createNotifications(connection: Sqlite.Database): Pick<Database, "notify" | "listen"> {
  const readDataVersion = (): unknown => {
    try {
      return connection.pragma("data_version", { simple: true });
    } catch {
      // The connection is closed or failing; the listeners' own queries report the error.
      return undefined;
    }
  };
  const registry = createListenerRegistry(() => {
    let currentVersion = readDataVersion();
    const timer = setInterval(() => {
      const previousVersion = currentVersion;
      currentVersion = readDataVersion();
      if (currentVersion !== previousVersion) registry.wakeAll();
    }, POLL_INTERVAL_MS).unref();
    return () => clearInterval(timer);
  });
  return { listen: registry.listen, notify: async (topic, message) => registry.dispatch(topic, message) };
}

export function getSqlitePath(home: string): string {
  return join(home, "callsheet.db");
}

export function openSqlite(home: string): SqliteDatabase {
  const connection = openConnection(home);
  const query = createQuery(connection);
  return {
    kind: "sqlite",
    home,
    connection,
    query,
    // SQLite already serializes writers.
    createLockedQuery: () => query,
    now: "CAST(unixepoch('subsec') * 1000 AS INTEGER)",
    ...createNotifications(connection),
    close: async () => void connection.close(),
  };
}

function openConnection(home: string): Sqlite.Database {
  const file = getSqlitePath(home);
  let connection: Sqlite.Database | undefined;
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    connection = new Sqlite(file, { timeout: BUSY_TIMEOUT_MS });
    migrateSchema(connection, file);
    return connection;
  } catch (error) {
    connection?.close();
    if (error instanceof CallsheetError) throw error;
    const message = describeSystemError(error, file) ?? storeMessages.openFailed(file, getLocalizedMessage(error).en);
    throw new CallsheetError("store", message, { cause: error });
  }
}

function migrateSchema(connection: Sqlite.Database, file: string): void {
  const readFormatVersion = (): number => Number(connection.pragma("user_version", { simple: true }));
  if (readFormatVersion() > MIGRATIONS.length)
    throw new CallsheetError("store", storeMessages.newerFormat(file, readFormatVersion(), MIGRATIONS.length));
  if (readFormatVersion() < MIGRATIONS.length) {
    // The format is read again under the write lock, since another process may be migrating too.
    const upgradeTransaction = connection.transaction(() => {
      for (const migration of MIGRATIONS.slice(readFormatVersion())) connection.exec(migration);
      connection.pragma(`user_version = ${MIGRATIONS.length}`);
    });
    upgradeTransaction.immediate();
  }
  enableWriteAheadLog(connection);
  connection.pragma("synchronous = NORMAL");
  connection.pragma(`wal_autocheckpoint = ${WAL_CHECKPOINT_PAGES}`);
  connection.pragma(`journal_size_limit = ${1.25 * WAL_CHECKPOINT_PAGES * PAGE_BYTES}`);
}

/** SQLite does not wait for its lock when it changes the journal mode, so processes that start together must retry. */
function enableWriteAheadLog(connection: Sqlite.Database): void {
  for (const deadline = Date.now() + BUSY_TIMEOUT_MS; ;) {
    try {
      return void connection.pragma("journal_mode = WAL");
    } catch (error) {
      if (!(error instanceof Sqlite.SqliteError) || error.code !== "SQLITE_BUSY" || Date.now() > deadline) throw error;
    }
  }
}

function createQuery(connection: Sqlite.Database): Query {
  const prepared = new Map<string, Sqlite.Statement<unknown[], never>>();
  return async (sql, ...values) => {
    const statement = prepared.get(sql) ?? connection.prepare<unknown[], never>(sql);
    prepared.set(sql, statement);
    if (statement.reader) return statement.all(values);
    statement.run(values);
    return [];
  };
}
