import type { Db } from "pg-boss";
import type { Database, PostgresDatabase } from "../store/database.ts";
import { MIGRATION_LOCK_STATEMENTS, runInTransaction } from "../store/postgres/queries.ts";

const QUEUE_NAME = "threads";

/**
 * The threads that have submissions to run. The stored submissions are authoritative: a sweep re-adds a lost entry, and
 * a duplicate entry has no effect.
 */
export interface ThreadQueue {
  /** A thread that is already queued keeps its position. One with a started submission has priority. */
  add(threads: { thread: string; isStarted: boolean }[]): Promise<void>;
  /** Dequeues up to `count` threads, exclusively for this process. */
  take(count: number): Promise<string[]>;
  close(): Promise<void>;
}

/** pg-boss on Postgres; an in-memory queue on SQLite. */
export async function openThreadQueue(database: Database, onError: (error: unknown) => void): Promise<ThreadQueue> {
  if (database.kind === "postgres") return openPgBossQueue(database, onError);
  const waiting = new Map<string, boolean>();
  return {
    async add(threads) {
      for (const { thread, isStarted } of threads) waiting.set(thread, isStarted);
    },
    async take(count) {
      const sorted = [...waiting].sort(([, one], [, other]) => Number(other) - Number(one));
      const dequeued = sorted.slice(0, count).map(([thread]) => thread);
      for (const thread of dequeued) waiting.delete(thread);
      return dequeued;
    },
    close: async () => waiting.clear(),
  };
}

/** A job is deleted when it is dequeued: pg-boss cannot renew a job, so the thread's lease tracks ownership instead. */
async function openPgBossQueue(database: PostgresDatabase, onError: (error: unknown) => void): Promise<ThreadQueue> {
  const { default: PgBoss } = await import("pg-boss");
  const db: Db = { executeSql: (text, values) => database.runWithRetry((pool) => pool.query(text, values)) };
  const boss = new PgBoss({ db, schema: "callsheet_queue", schedule: false, retryLimit: 0 });
  boss.on("error", onError);
  try {
    // pg-boss's own lock does not prevent two new processes from creating its schema at once.
    await database.runWithRetry((pool) =>
      runInTransaction(pool, MIGRATION_LOCK_STATEMENTS, async () => {
        await boss.start();
        // The "short" policy allows one waiting job per key.
        if (!(await boss.getQueue(QUEUE_NAME)))
          await boss.createQueue(QUEUE_NAME, { name: QUEUE_NAME, policy: "short" });
      }),
    );
  } catch (error) {
    await boss.stop({ graceful: false });
    throw error;
  }
  return {
    async add(threads) {
      if (threads.length === 0) return;
      await boss.insert(
        threads.map(({ thread, isStarted }) => ({
          name: QUEUE_NAME,
          data: { thread },
          singletonKey: `${Number(isStarted)}:${thread}`,
          priority: Number(isStarted),
        })),
      );
    },
    async take(count) {
      const jobs = await boss.fetch<{ thread: string }>(QUEUE_NAME, { batchSize: count });
      const ids = jobs.map(({ id }) => id);
      if (ids.length > 0) await boss.deleteJob(QUEUE_NAME, ids).catch(onError);
      return jobs.map(({ data }) => data.thread);
    },
    close: () => boss.stop({ graceful: false }),
  };
}
