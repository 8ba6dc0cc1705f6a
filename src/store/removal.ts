import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Database } from "./database.ts";
import { DOCUMENT_REFERENCES_LOCK } from "./documents.ts";
import { getToolOutputDirectory } from "./tool-calls.ts";
import { hasRows, selectColumn } from "./rows.ts";

const TASK_TABLES = ["memo", "files", "revisions", "task_log", "tool_calls", "approvals", "file_reads", "file_changes"];
const THREAD_TABLES = ["turns", "turn_terms", "summaries", "served_threads", "events", "submissions"];
/** The tables of LangGraph's savers, which create them on first use. That never happens with another checkpointer. */
export const CHECKPOINT_TABLES = {
  sqlite: ["writes", "checkpoints"],
  postgres: ["checkpoints", "checkpoint_writes", "checkpoint_blobs"],
};
const FIND_CHECKPOINT_TABLES_SQL = {
  sqlite: "SELECT 1 FROM sqlite_master WHERE name = 'checkpoints'",
  postgres: "SELECT 1 WHERE to_regclass('checkpoint_writes') IS NOT NULL",
};

/** The file that holds the model reply on which `task` failed, for debugging. */
export function getReplyFilePath(home: string, task: string): string {
  return join(home, "replies", `${task}.txt`);
}

/** Deletes data that belongs to only one thread or task. Output scripts belong to the user and are not deleted. */
export interface DataRemover {
  deleteTaskData(task: string): Promise<void>;
  /** The caller must hold the thread's lease. */
  deleteThread(thread: string): Promise<void>;
  /** Deletes all but the latest `retainedCount` checkpoints of the root graph. The caller must hold the lease. */
  pruneCheckpoints(thread: string, retainedCount: number): Promise<void>;
}

export function createDataRemover(database: Database): DataRemover {
  const { query, createLockedQuery, home, kind } = database;
  let isSaverInitialized = false;
  const hasCheckpointTables = async (): Promise<boolean> =>
    (isSaverInitialized ||= await hasRows(query, FIND_CHECKPOINT_TABLES_SQL[kind]));

  async function deleteTaskData(task: string): Promise<void> {
    await rm(getReplyFilePath(home, task), { force: true });
    await rm(getToolOutputDirectory(home, task), { force: true, recursive: true });
    for (const table of TASK_TABLES) await query(`DELETE FROM ${table} WHERE task = ?`, task);
    for (const id of await selectColumn(query, "DELETE FROM holdings WHERE task = ? RETURNING document", task))
      await deleteUnreferencedDocuments(id);
  }

  /** Deletes the document `id` if it is unreferenced; without `id`, every unreferenced one, as a crash can leave. */
  async function deleteUnreferencedDocuments(...id: [string] | []): Promise<void> {
    const buildIdFilter = (column: string): string => (id.length > 0 ? `${column} = ? AND` : "");
    const unreferencedSql = "NOT EXISTS (SELECT 1 FROM holdings WHERE document = documents.id)";
    const queryWithLock = createLockedQuery(DOCUMENT_REFERENCES_LOCK);
    await queryWithLock(`DELETE FROM documents WHERE ${buildIdFilter("id")} ${unreferencedSql}`, ...id);
    const orphanedSql = "NOT EXISTS (SELECT 1 FROM documents WHERE id = readings.document)";
    await query(`DELETE FROM readings WHERE ${buildIdFilter("document")} ${orphanedSql}`, ...id);
  }
  return {
    deleteTaskData,
    async deleteThread(thread) {
      const threadTasksSql = "FROM tasks WHERE thread = ?";
      const sql = `SELECT task, thread FROM turns WHERE thread <> ? AND task IN (SELECT id ${threadTasksSql}) ORDER BY at`;
      const otherThreadTurns = await query<{ task: string; thread: string }>(sql, thread, thread);
      const successorThreads = new Map(otherThreadTurns.map((turn) => [turn.task, turn.thread]));
      const tasks = await query<{ id: string; envelope: string }>(`SELECT id, envelope ${threadTasksSql}`, thread);
      for (const { id, envelope } of tasks) {
        const successorThread = successorThreads.get(id);
        // A task that another thread also used is reassigned to that thread.
        const task = JSON.parse(envelope);
        const status = task.status === "active" ? "suspended" : task.status;
        const reassignSql = "UPDATE tasks SET thread = ?, status = ?, running = 0, envelope = ? WHERE id = ?";
        await (successorThread
          ? query(reassignSql, successorThread, status, JSON.stringify({ ...task, status }), id)
          : deleteTaskData(id));
      }
      await deleteUnreferencedDocuments();
      if (await hasCheckpointTables())
        for (const table of CHECKPOINT_TABLES[kind]) await query(`DELETE FROM ${table} WHERE thread_id = ?`, thread);
      // `turns` is deleted last: until then the thread is listed, so an interrupted deletion can be repeated.
      for (const table of ["tasks", ...THREAD_TABLES.toReversed()])
        await query(`DELETE FROM ${table} WHERE thread = ?`, thread);
      // Deleted text remains in free pages and in the write-ahead log until the file is rewritten.
      if (database.kind === "sqlite") database.connection.exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
    },
    async pruneCheckpoints(thread, retainedCount) {
      if (!(await hasCheckpointTables())) return;
      const rootSql = "thread_id = ? AND checkpoint_ns = ''";
      const sql = `SELECT checkpoint_id FROM checkpoints WHERE ${rootSql} ORDER BY checkpoint_id DESC LIMIT 1 OFFSET ?`;
      const [id] = await selectColumn(query, sql, thread, retainedCount);
      if (!id) return;
      const buildDeleteSql = (table: string): string => `DELETE FROM ${table} WHERE ${rootSql} AND checkpoint_id <= ?`;
      if (kind === "sqlite") {
        // Each SqliteSaver checkpoint contains the whole state, so its ancestors can be deleted.
        for (const table of CHECKPOINT_TABLES.sqlite) await query(buildDeleteSql(table), thread, id);
        return;
      }
      // PostgresSaver stores each channel version once, as a blob shared by all checkpoints that refer to it.
      const pruneSql = `WITH dropped AS (${buildDeleteSql("checkpoints")}), written AS (${buildDeleteSql("checkpoint_writes")})
        DELETE FROM checkpoint_blobs WHERE ${rootSql} AND (channel, version) NOT IN (SELECT key, value
          FROM checkpoints, jsonb_each_text(checkpoint -> 'channel_versions') WHERE ${rootSql} AND checkpoint_id > ?)`;
      await query(pruneSql, thread, id, thread, id, thread, thread, id);
    },
  };
}
