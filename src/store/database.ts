import type Sqlite from "better-sqlite3";
import type { Pool } from "pg";

export type SqlValue = string | number | null;

/** Runs one statement, with a `?` for each value. It is atomic, and applied once even if a connection is lost. */
export type Query = <Row = never>(sql: string, ...values: SqlValue[]) => Promise<Row[]>;

/** Receives the published `message`, or undefined when a notification may have been missed. */
type Listener = (message?: string) => void;

interface BaseDatabase {
  home: string;
  query: Query;
  /**
   * For a write that depends on what it reads: it takes the lock `name`, and so starts after earlier writes under that
   * lock are committed. `shared` writes wait only for exclusive ones.
   */
  createLockedQuery: (name: string, mode?: "shared") => Query;
  /** SQL expression for the database's clock, in epoch milliseconds. */
  now: string;
  /** Publishes `message` (at most 7,000 bytes) to every listener of `topic`, in all processes. */
  notify(topic: string, message: string): Promise<void>;
  /** Returns the unsubscribe function. A subscription does not keep the process alive. */
  listen(topic: string, listener: Listener): () => void;
  close(): Promise<void>;
}

export interface SqliteDatabase extends BaseDatabase {
  kind: "sqlite";
  connection: Sqlite.Database;
}

export interface PostgresDatabase extends BaseDatabase {
  kind: "postgres";
  /** Resolves to the process's single pool for this URL, after migration. `close` ends the pool. */
  pool(): Promise<Pool>;
  /** Runs an idempotent operation, and retries it after transient errors. */
  runWithRetry: <Result>(operation: (pool: Pool) => Promise<Result>) => Promise<Result>;
}

export type Database = SqliteDatabase | PostgresDatabase;

export interface ListenerRegistry {
  listen: Database["listen"];
  dispatch(topic: string, message?: string): void;
  /** Calls every listener without a message, because a notification may have been missed. */
  wakeAll(): void;
}

/**
 * Listeners by topic. `startWatching` is called on the first subscription, and the function that it returns is called
 * when the last one ends.
 */
export function createListenerRegistry(startWatching: () => () => void): ListenerRegistry {
  const topics = new Map<string, Set<Listener>>();
  let stopWatching: (() => void) | undefined;
  return {
    listen(topic, listener) {
      const subscription: Listener = (message) => listener(message);
      const topicListeners = topics.get(topic) ?? new Set();
      topics.set(topic, topicListeners.add(subscription));
      stopWatching ??= startWatching();
      return () => {
        if (topicListeners.delete(subscription) && topicListeners.size === 0) topics.delete(topic);
        if (topics.size > 0) return;
        stopWatching?.();
        stopWatching = undefined;
      };
    },
    dispatch: (topic, message) => topics.get(topic)?.forEach((listener) => listener(message)),
    wakeAll: () => topics.forEach((topicListeners) => topicListeners.forEach((listener) => listener())),
  };
}
