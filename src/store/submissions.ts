import type { Grant } from "../access/grant.ts";
import type { Database } from "./database.ts";
import { hasRows, selectColumn } from "./rows.ts";

/** An input for a thread's graph or, with `job`, for the job of that name. */
export interface SubmissionInput {
  input: object;
  job?: string;
  /** Pauses the submissions that precede it. */
  interrupts?: boolean;
  /** The paths that the local user named. Nothing that an HTTP client sends is ever copied here. */
  grant?: Exclude<Grant, "anywhere">;
  /** The id of the question that the sender was shown, or null for none. Default: the one pending at `sentAt`. */
  shownQuestion?: string | null;
  /** When the submission was accepted, in epoch milliseconds. */
  sentAt?: number;
}

interface StoredInput extends SubmissionInput {
  /** The user's text, and the number of the thread's last event before it. */
  message?: { text: string; after: number };
}

export interface Submission extends StoredInput {
  id: string;
  thread: string;
  /** When it was first started, in epoch milliseconds; null if it never was. */
  began: number | null;
  /** The number of runs that started it from `checkpoint` and did not release it. */
  attempts: number;
  checkpoint: string | null;
  /** A pause was requested. It applies in whichever process runs the submission. */
  paused: boolean;
  /** The result, as JSON. Once it is set, only the final events may be missing. */
  outcome: string | null;
}

/** Submissions that were accepted and have not ended. */
export interface SubmissionRepository {
  /** Resolves to false if the per-thread or the total limit is reached. */
  add(id: string, thread: string, input: StoredInput, limits: { perThread: number; inAll: number }): Promise<boolean>;
  /** Oldest first. */
  listByThread(thread: string): Promise<Submission[]>;
  /** Whether `thread` has a submission without an outcome. */
  has(thread: string): Promise<boolean>;
  /** The threads that have submissions. `hasLease` is about the lease `leasePrefix + thread`, live or not. */
  listThreads(leasePrefix: string): Promise<{ thread: string; isStarted: boolean; hasLease: boolean }[]>;
  start(id: string, checkpoint: string, attempts: number): Promise<void>;
  /** Resets `attempts` when a live process releases the submission, so that the run does not count as a crash. */
  resetAttempts(id: string): Promise<void>;
  /** Marks the first submission of `thread` without an outcome as paused, and returns its id. */
  pause(thread: string): Promise<string | undefined>;
  setOutcome(id: string, outcome: string): Promise<void>;
  /** Also deletes the response cache entries stored under `id`. */
  remove(id: string): Promise<void>;
}

type SubmissionRow = Omit<Submission, keyof SubmissionInput | "paused"> & { body: string; paused: number };

export function createSubmissionRepository({ query, createLockedQuery }: Database): SubmissionRepository {
  return {
    async add(id, thread, input, { perThread, inAll }) {
      const sql = `INSERT INTO submissions (id, thread, number, body)
        SELECT ?, ?, (SELECT COALESCE(MAX(number), 0) + 1 FROM submissions WHERE thread = ?), ?
        WHERE (SELECT COUNT(*) FROM submissions WHERE thread = ?) < ? AND (SELECT COUNT(*) FROM submissions) < ?
        RETURNING id`;
      const values = [id, thread, thread, JSON.stringify(input), thread, perThread, inAll];
      return hasRows(createLockedQuery("submissions"), sql, ...values);
    },
    async listByThread(thread) {
      const sql = `SELECT id, thread, body, began, attempts, checkpoint, paused, outcome
        FROM submissions WHERE thread = ? ORDER BY number`;
      const rows = await query<SubmissionRow>(sql, thread);
      return rows.map(({ body, paused, ...rest }) => ({ ...JSON.parse(body), ...rest, paused: paused === 1 }));
    },
    has: (thread) => hasRows(query, "SELECT 1 FROM submissions WHERE thread = ? AND outcome IS NULL LIMIT 1", thread),
    async listThreads(leasePrefix) {
      const sql = `SELECT submissions.thread, MAX(began) AS began, MAX(holder) AS holder FROM submissions
        LEFT JOIN leases ON leases.thread = ? || submissions.thread GROUP BY submissions.thread`;
      const rows = await query<{ thread: string; began: number | null; holder: string | null }>(sql, leasePrefix);
      return rows.map(({ thread, began, holder }) => ({
        thread,
        isStarted: began !== null,
        hasLease: holder !== null,
      }));
    },
    async start(id, checkpoint, attempts) {
      const sql = "UPDATE submissions SET began = COALESCE(began, ?), checkpoint = ?, attempts = ? WHERE id = ?";
      await query(sql, Date.now(), checkpoint, attempts, id);
    },
    async resetAttempts(id) {
      await query("UPDATE submissions SET attempts = 0 WHERE id = ?", id);
    },
    async pause(thread) {
      const firstNumberSql = "(SELECT MIN(number) FROM submissions WHERE thread = ? AND outcome IS NULL)";
      const sql = `UPDATE submissions SET paused = 1 WHERE thread = ? AND number = ${firstNumberSql} RETURNING id`;
      return (await selectColumn(query, sql, thread, thread))[0];
    },
    async setOutcome(id, outcome) {
      await query("UPDATE submissions SET outcome = ? WHERE id = ?", outcome, id);
    },
    async remove(id) {
      await query("DELETE FROM memo WHERE task = ?", id);
      await query("DELETE FROM submissions WHERE id = ?", id);
    },
  };
}
