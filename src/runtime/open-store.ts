import { resolveDatabaseLocation } from "../settings/config-file.ts";
import { openDatabase } from "../store/open-database.ts";
import { createStore, type Store } from "../store/store.ts";

/** A write-ahead log checkpoint blocks on the disk, and a runtime writes many small events. */
const WAL_CHECKPOINT_PAGES = 2000;

/**
 * Opens the store in the directory `home`, which is created if missing. For Callsheet's own graph, pass its home
 * directory. With `databaseUrl` (default: the setting), the data is in Postgres.
 */
export function openStore(home: string, { databaseUrl }: { databaseUrl?: string } = {}): Store {
  const database = openDatabase(resolveDatabaseLocation({ home, databaseUrl }));
  if (database.kind === "sqlite") database.connection.pragma(`wal_autocheckpoint = ${WAL_CHECKPOINT_PAGES}`);
  return createStore(database);
}
