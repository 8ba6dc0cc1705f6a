import type { Query, SqlValue } from "./database.ts";

/** Bounds the statement cache, since each row count is a separate prepared statement. */
const MAX_BATCH_ROW_COUNT = 100;

type Row = Record<string, SqlValue>;

/** One `?` for each of `values`, in parentheses. */
export function formatPlaceholders(values: unknown[]): string {
  return `(${values.map(() => "?").join()})`;
}

/** All `rows` must have the same columns, in the same order. */
export function buildInsertSql(table: string, rows: object[]): string {
  const columns = Object.keys(rows[0] ?? {});
  return `INSERT INTO ${table} (${columns.join()}) VALUES ${Array(rows.length).fill(formatPlaceholders(columns)).join()}`;
}

/** Inserts `rows` in batches. By default, a row whose key exists is skipped. */
export async function insertRows(query: Query, table: string, rows: Row[], onConflict = "DO NOTHING"): Promise<void> {
  for (let start = 0; start < rows.length; start += MAX_BATCH_ROW_COUNT) {
    const batch = rows.slice(start, start + MAX_BATCH_ROW_COUNT);
    await query(`${buildInsertSql(table, batch)} ON CONFLICT ${onConflict}`, ...batch.flatMap(Object.values));
  }
}

/** The conflict clause that overwrites `columns` of the row with the same `keyColumns`. */
export function buildUpdateClause(keyColumns: string[], columns: string[]): string {
  return `(${keyColumns.join()}) DO UPDATE SET ${columns.map((column) => `${column} = excluded.${column}`).join()}`;
}

/** Sets `values` in the row with the primary key `key`, which is created if missing. */
export function upsertRow(query: Query, table: string, key: Row, values: Row): Promise<void> {
  return insertRows(query, table, [{ ...key, ...values }], buildUpdateClause(Object.keys(key), Object.keys(values)));
}

/** The values of the one column that `sql` selects. */
export async function selectColumn<Value = string>(query: Query, sql: string, ...values: SqlValue[]): Promise<Value[]> {
  return (await query<Record<string, Value>>(sql, ...values)).flatMap((row) => Object.values(row));
}

/** The parsed JSON in the one column of the first row. `Value` is not validated; it must be the type that was stored. */
export async function selectJson<Value>(query: Query, sql: string, ...values: SqlValue[]): Promise<Value | undefined> {
  const [json] = await selectColumn(query, sql, ...values);
  return json === undefined ? undefined : JSON.parse(json);
}

/** Whether `sql` returns a row. */
export async function hasRows(query: Query, sql: string, ...values: SqlValue[]): Promise<boolean> {
  return (await query(sql, ...values)).length > 0;
}
