import type { Task } from "../tasks/envelope.ts";
import type { TaskStep } from "../tasks/task-step.ts";
import type { Localized } from "../text/localized.ts";
import type { Database, Query } from "./database.ts";
import { formatPlaceholders, hasRows } from "./rows.ts";

const UPSERT_TASK_SQL = `
  INSERT INTO tasks (id, thread, status, running, envelope, summary, updated) VALUES (?, ?, ?, ?, ?, ?, ?)
  ON CONFLICT (id) DO UPDATE SET thread = excluded.thread, status = excluded.status, running = excluded.running,
    envelope = excluded.envelope, summary = excluded.summary, updated = excluded.updated
  WHERE tasks.thread = ? RETURNING id`;

type TaskLogEntry = TaskStep & { task: string; at: number };

/** Every step of interventions and long-running phases, from all front ends. */
export interface TaskLog {
  add(task: string, step: TaskStep): Promise<void>;
  listByTask(task: string): Promise<TaskLogEntry[]>;
  /** The entries of all tasks that currently belong to `thread`. */
  listByThread(thread: string): Promise<TaskLogEntry[]>;
}

export function createTaskLog({ query, createLockedQuery }: Database): TaskLog {
  const selectEntries = async (condition: string, value: string): Promise<TaskLogEntry[]> => {
    const sql = `SELECT task, at, step FROM task_log WHERE ${condition} ORDER BY at, number, task`;
    const rows = await query<{ task: string; at: number; step: string }>(sql, value);
    return rows.map(({ task, at, step }) => ({ ...JSON.parse(step), task, at }));
  };
  return {
    async add(task, step) {
      const nextNumberSql = "(SELECT COALESCE(MAX(number), 0) + 1 FROM task_log WHERE task = ?)";
      const sql = `INSERT INTO task_log VALUES (?, ${nextNumberSql}, ?, ?)`;
      await createLockedQuery(`log:${task}`)(sql, task, task, Date.now(), JSON.stringify(step));
    },
    listByTask: (task) => selectEntries("task = ?", task),
    listByThread: (thread) => selectEntries("task IN (SELECT id FROM tasks WHERE thread = ?)", thread),
  };
}

/** A task as stored outside checkpoints, visible to every thread. */
export interface TaskRecord {
  task: Task;
  /** The thread that last owned the task. */
  thread: string;
  /** Active and not waiting for the user. If its thread then has no run, its process died. */
  running: boolean;
  /** When a paused task with no further input counts as suspended, in epoch milliseconds. */
  idleAt: number | null;
  /** `step` is the 1-based index of the phase among its kind's `steps` phases, or 0 when the task is done. */
  summary: Localized & { step: number; steps: number };
}

/** The text filter matches a substring of the envelope in SQL, so that other tasks are not loaded. */
export type TaskFilter = { ids: string[] } | { thread: string } | { mentioning: string };

export interface TaskRepository {
  allocateNumber(): Promise<number>;
  save(record: TaskRecord): Promise<void>;
  /** Saves only if the task still belongs to `previousThread`, so that two threads cannot both claim it. */
  claim(record: TaskRecord, previousThread: string): Promise<boolean>;
  find(id: string): Promise<TaskRecord | undefined>;
  listActive(thread: string): Promise<TaskRecord[]>;
  /** The most recently updated task of `thread`, whatever its status. */
  findLatest(thread: string): Promise<TaskRecord | undefined>;
  /** All tasks except discarded ones, most recently updated first. */
  list(filter?: TaskFilter): Promise<TaskRecord[]>;
}

export function createTaskRepository(query: Query): TaskRepository {
  let lastTimestampMs = 0;
  const claimTask: TaskRepository["claim"] = async ({ task, thread, running, idleAt, summary }, previousThread) => {
    lastTimestampMs = Math.max(lastTimestampMs + 1, Date.now());
    const [envelopeJson, summaryJson] = [JSON.stringify(task), JSON.stringify({ ...summary, idleAt })];
    const values = [task.id, thread, task.status, Number(running), envelopeJson, summaryJson, lastTimestampMs];
    return hasRows(query, UPSERT_TASK_SQL, ...values, previousThread);
  };
  async function selectTasks(clauses: string, ...values: string[]): Promise<TaskRecord[]> {
    const sql = `SELECT thread, running, envelope, summary FROM tasks WHERE ${clauses}`;
    const rows = await query<{ thread: string; running: number; envelope: string; summary: string }>(sql, ...values);
    return rows.map((row) => {
      const { idleAt, ...summary } = JSON.parse(row.summary);
      return { task: JSON.parse(row.envelope), thread: row.thread, running: row.running === 1, idleAt, summary };
    });
  }
  return {
    claim: claimTask,
    async save(record) {
      await claimTask(record, record.thread);
    },
    async allocateNumber() {
      const sql = `INSERT INTO counters VALUES ('task', 1)
        ON CONFLICT (name) DO UPDATE SET value = counters.value + 1 RETURNING value`;
      return Number((await query<{ value: number }>(sql))[0]?.value);
    },
    find: async (id) => (await selectTasks("id = ?", id))[0],
    listActive: (thread) => selectTasks("thread = ? AND status = 'active' ORDER BY updated DESC", thread),
    findLatest: async (thread) => (await selectTasks("thread = ? ORDER BY updated DESC LIMIT 1", thread))[0],
    list(filter = { mentioning: "" }) {
      const [condition, ...values] = buildFilterCondition(filter);
      return selectTasks(`${condition} AND status <> 'discarded' ORDER BY updated DESC`, ...values);
    },
  };
}

function buildFilterCondition(filter: TaskFilter): [sql: string, ...values: string[]] {
  if ("thread" in filter) return ["thread = ?", filter.thread];
  if ("ids" in filter)
    return filter.ids.length > 0 ? [`id IN ${formatPlaceholders(filter.ids)}`, ...filter.ids] : ["FALSE"];
  if (!filter.mentioning) return ["TRUE"];
  return ["REPLACE(envelope, ?, '') <> envelope", JSON.stringify(filter.mentioning).slice(1, -1)];
}
