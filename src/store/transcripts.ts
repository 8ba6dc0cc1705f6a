import type { Database } from "./database.ts";
import { insertRows, selectColumn, selectJson, upsertRow } from "./rows.ts";

/** One user message and its reply. */
export interface Turn {
  number: number;
  at: number;
  user: string;
  reply: string;
  /** The question that ended the turn, or `""`. */
  question: string;
  /** The id of the task that it belongs to, or `""`. */
  task: string;
  phase: string;
  /** `work` advanced the task; `aside` was conversation outside it; `command` only controlled Callsheet. */
  label: "work" | "aside" | "command";
}

/** Replaces the turns up to the number `through`. */
export interface TranscriptSummary {
  through: number;
  text: string;
  /** The user's decisions, verbatim. */
  decisions: string[];
}

interface ThreadListing {
  id: string;
  turns: number;
  updated: number;
  /** The start of the user's first message. */
  opening: string;
}

/** Every turn of every thread. A `task` argument selects that task's turns and those of no task. */
export interface TranscriptRepository {
  /** Stores the user's message before it is processed. */
  startTurn(thread: string, user: string, task: string): Promise<void>;
  endTurn(thread: string, ending: Omit<Turn, "number" | "at" | "user">): Promise<void>;
  /** The first or last `limit` non-command turns numbered above `after`. */
  listAfter(thread: string, task: string, after: number, limit: number, end: "first" | "last"): Promise<Turn[]>;
  listByThread(thread: string): Promise<Turn[]>;
  /** Most recently updated first. */
  listThreads(): Promise<ThreadListing[]>;
  /** The non-command turns of all tasks, numbered between `after` and `before`, exclusive. */
  listBetween(thread: string, after: number, before: number): Promise<Turn[]>;
  /** A turn, unless its task was discarded. */
  find(thread: string, number: number): Promise<Turn | undefined>;
  findSummary(thread: string, task: string): Promise<TranscriptSummary | undefined>;
  setSummary(thread: string, task: string, summary: TranscriptSummary): Promise<void>;
  indexTerms(thread: string, entries: [term: string, turn: number][]): Promise<void>;
  /** The numbers of the first `limit` indexed turns that contain `term`. */
  findByTerm(thread: string, term: string, limit: number): Promise<number[]>;
}

const SELECT_TURNS_SQL =
  'SELECT number, at, said AS "user", reply, question, task, phase, label FROM turns WHERE thread = ?';
/** Postgres cannot index a much longer term. */
const MAX_TERM_LENGTH = 200;

export function createTranscriptRepository({ query, createLockedQuery }: Database): TranscriptRepository {
  return {
    async startTurn(thread, user, task) {
      const nextNumberSql = "(SELECT COALESCE(MAX(number), 0) + 1 FROM turns WHERE thread = ?)";
      const sql = `INSERT INTO turns VALUES (?, ${nextNumberSql}, ?, ?, '', '', ?, '', 'command')`;
      await createLockedQuery(`turns:${thread}`)(sql, thread, thread, Date.now(), user, task);
    },
    async endTurn(thread, { reply, question, task, phase, label }) {
      const sql = `UPDATE turns SET reply = ?, question = ?, task = COALESCE(NULLIF(?, ''), task), phase = ?, label = ?
        WHERE thread = ? AND number = (SELECT MAX(number) FROM turns WHERE thread = ?)`;
      await query(sql, reply, question, task, phase, label, thread, thread);
    },
    async listAfter(thread, task, after, limit, end) {
      const order = end === "first" ? "ASC" : "DESC";
      const sql = `${SELECT_TURNS_SQL} AND number > ? AND task IN ('', ?) AND label <> 'command' ORDER BY number ${order} LIMIT ?`;
      return (await query<Turn>(sql, thread, after, task, limit)).sort((one, other) => one.number - other.number);
    },
    listByThread: (thread) => query<Turn>(`${SELECT_TURNS_SQL} ORDER BY number`, thread),
    listThreads: () =>
      query<ThreadListing>(`
        SELECT thread AS id, COUNT(*) AS turns, MAX(at) AS updated, MAX(CASE WHEN number = 1 THEN SUBSTR(said, 1, 60) END) AS opening
        FROM turns GROUP BY thread ORDER BY updated DESC, thread`),
    listBetween(thread, after, before) {
      const sql = `${SELECT_TURNS_SQL} AND number > ? AND number < ? AND label <> 'command' ORDER BY number`;
      return query<Turn>(sql, thread, after, before);
    },
    async find(thread, number) {
      const notDiscardedSql = "NOT EXISTS (SELECT 1 FROM tasks WHERE id = turns.task AND status = 'discarded')";
      return (await query<Turn>(`${SELECT_TURNS_SQL} AND number = ? AND ${notDiscardedSql}`, thread, number))[0];
    },
    findSummary(thread, task) {
      const sql = "SELECT body FROM summaries WHERE thread = ? AND task IN ('', ?) ORDER BY task DESC LIMIT 1";
      return selectJson(query, sql, thread, task);
    },
    setSummary: (thread, task, summary) =>
      upsertRow(query, "summaries", { thread, task }, { body: JSON.stringify(summary) }),
    indexTerms(thread, entries) {
      const rows = entries.map(([term, number]) => ({ thread, term: term.slice(0, MAX_TERM_LENGTH), number }));
      return insertRows(query, "turn_terms", rows);
    },
    findByTerm(thread, term, limit) {
      const sql = "SELECT number FROM turn_terms WHERE thread = ? AND term = ? ORDER BY number LIMIT ?";
      return selectColumn(query, sql, thread, term.slice(0, MAX_TERM_LENGTH), limit);
    },
  };
}
