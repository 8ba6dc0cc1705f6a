import type { Database } from "./database.ts";
import { hasRows, selectColumn } from "./rows.ts";

/** Bounds the statement cache, since each batch size is a separate prepared statement. */
const MAX_BATCH_EVENT_COUNT = 16;
const FIND_EVENT_SQL = "SELECT number FROM events WHERE thread = ? AND number > ? AND body LIKE ?";
const NEXT_NUMBER_SQL = "(SELECT COALESCE(MAX(number), 0) + 1 FROM events WHERE thread = ?)";

interface ServedThread {
  id: string;
  /** The start of the first submitted text, or `""`. */
  opening: string;
  updated: number;
}

/** The first two fields of an event that occurs once per submission. */
interface EventKey {
  type: string;
  submission: string;
}

/** The threads that a runtime serves, and the event log of each. */
export interface EventRepository {
  /** Registers `thread` and returns its last event number. The first non-empty `userText` is stored as its title. */
  registerThread(thread: string, userText: string): Promise<number>;
  isServed(thread: string): Promise<boolean>;
  listThreads(): Promise<ServedThread[]>;
  /** A thread's events are numbered consecutively from 1. */
  append(thread: string, ...events: object[]): Promise<void>;
  /** Appends `event` unless one with the same key is numbered above `after`. Resolves to false if one already was. */
  appendOnce(thread: string, event: EventKey, after: number): Promise<boolean>;
  /** Up to `limit` events numbered above `number`. Each `json` is the event as it was appended. */
  listAfter(thread: string, number: number, limit: number): Promise<{ id: number; json: string }[]>;
  has(thread: string, key: EventKey): Promise<boolean>;
  /** The served threads whose task is paused. */
  listPausedThreads(): Promise<string[]>;
}

export function createEventRepository({ query, createLockedQuery }: Database): EventRepository {
  return {
    async registerThread(thread, userText) {
      const sql = `INSERT INTO served_threads VALUES (?, ?, ?) ON CONFLICT (thread) DO UPDATE
        SET opening = COALESCE(NULLIF(served_threads.opening, ''), excluded.opening), updated = excluded.updated
        RETURNING (SELECT COALESCE(MAX(number), 0) FROM events WHERE thread = ?) AS last`;
      return (await query<{ last: number }>(sql, thread, userText.slice(0, 60), Date.now(), thread))[0]?.last ?? 0;
    },
    isServed: (thread) => hasRows(query, "SELECT 1 FROM served_threads WHERE thread = ?", thread),
    listThreads: () => query<ServedThread>("SELECT thread AS id, opening, updated FROM served_threads"),
    async append(thread, ...events) {
      for (let start = 0; start < events.length; start += MAX_BATCH_EVENT_COUNT) {
        const bodies = events.slice(start, start + MAX_BATCH_EVENT_COUNT).map((event) => JSON.stringify(event));
        const rows = bodies.map((_, index) => `(${index}, ?)`).join();
        const sql = `INSERT INTO events SELECT ?, ${NEXT_NUMBER_SQL} + column1, column2 FROM (VALUES ${rows}) AS added`;
        await createLockedQuery(`events:${thread}`)(sql, thread, thread, ...bodies);
      }
    },
    async appendOnce(thread, event, after) {
      const findValues = [thread, after, toBodyPattern(event)];
      if (await hasRows(query, FIND_EVENT_SQL, ...findValues)) return false;
      const sql = `INSERT INTO events SELECT ?, ${NEXT_NUMBER_SQL}, ? WHERE NOT EXISTS (${FIND_EVENT_SQL})`;
      await createLockedQuery(`events:${thread}`)(sql, thread, thread, JSON.stringify(event), ...findValues);
      return true;
    },
    has: (thread, key) => hasRows(query, FIND_EVENT_SQL, thread, 0, toBodyPattern(key)),
    listPausedThreads() {
      const sql = `SELECT DISTINCT thread FROM tasks JOIN served_threads USING (thread)
        WHERE status = 'active' AND summary NOT LIKE '%"idleAt":null}'`;
      return selectColumn(query, sql);
    },
    listAfter(thread, number, limit) {
      const sql =
        "SELECT number AS id, body AS json FROM events WHERE thread = ? AND number > ? ORDER BY number LIMIT ?";
      return query(sql, thread, number, limit);
    },
  };
}

function toBodyPattern({ type, submission }: EventKey): string {
  return `{"type":"${type}","submission":"${submission}"%`;
}
