import type { Database } from "./database.ts";
import { openPostgres } from "./postgres/open-postgres.ts";
import { openSqlite } from "./sqlite/open-sqlite.ts";

/**
 * Opens Postgres if `databaseUrl` is set, otherwise SQLite in `home`, and migrates it to the current format. A database
 * from a newer release is rejected unmodified. Postgres connects on the first query.
 */
export function openDatabase({ home, databaseUrl }: { home: string; databaseUrl?: string }): Database {
  return databaseUrl ? openPostgres(home, databaseUrl) : openSqlite(home);
}
