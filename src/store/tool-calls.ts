import { createHash } from "node:crypto";
import { join } from "node:path";
import type { Query } from "./database.ts";
import { computeHash } from "./documents.ts";
import { hasRows, insertRows, selectJson, upsertRow } from "./rows.ts";

export const TOOL_OUTPUT_DIRECTORY_NAME = "tool-output";

/** What a persistent approval covers within its directory: file writes, one exact command, one host or one tool. */
export interface ApprovalScope {
  kind: "writes" | "command" | "host" | "tool";
  value: string;
}

interface Approval extends ApprovalScope {
  id: string;
  folder: string;
  /** Null if it applies to every task. */
  task: string | null;
  at: number;
}

/** Approvals that persist beyond one call. */
export interface ApprovalRepository {
  add(scope: ApprovalScope, directory: string, task: string | null): Promise<void>;
  list(): Promise<Approval[]>;
  covers(scope: ApprovalScope, directory: string, task: string): Promise<boolean>;
  /** Deletes the approval `id`, or all if it is omitted. Returns the number deleted. */
  delete(id?: string): Promise<number>;
}

export function createApprovalRepository(query: Query): ApprovalRepository {
  return {
    add({ kind, value }, folder, task) {
      const hash = createHash("sha256").update(JSON.stringify([folder, task, kind, value]));
      return insertRows(query, "approvals", [
        { id: hash.digest("hex").slice(0, 8), folder, task, kind, value, at: Date.now() },
      ]);
    },
    list: () => query<Approval>("SELECT id, folder, task, kind, value, at FROM approvals ORDER BY at, id"),
    covers({ kind, value }, directory, task) {
      const sql = "SELECT id FROM approvals WHERE folder = ? AND kind = ? AND value = ? AND (task IS NULL OR task = ?)";
      return hasRows(query, sql, directory, kind, value, task);
    },
    delete: async (id) =>
      (await query("DELETE FROM approvals WHERE id = COALESCE(?, id) RETURNING id", id ?? null)).length,
  };
}

export type ToolCallState =
  | "validating"
  | "scheduled"
  | "awaiting_approval"
  | "executing"
  | "success"
  | "error"
  | "cancelled";

export interface ToolCallRecord {
  tool: string;
  /** The state history. The last entry is the current state. */
  life: ToolCallState[];
  /** The last approval request for this call. */
  asked?: {
    fingerprint: string;
    folder: string;
    scopes: ApprovalScope[];
    approved: boolean;
    changed: boolean;
    rejection?: string;
  };
  /** The result, once there is one. */
  text?: string;
}

/** The state of each tool call, from which a task resumes after an approval, a pause or a crash. */
export interface ToolCallRepository {
  get(task: string, id: string): Promise<ToolCallRecord | undefined>;
  set(task: string, id: string, record: ToolCallRecord): Promise<void>;
}

/** The directory that holds the tool output of `task` that is too long for the prompt. */
export function getToolOutputDirectory(home: string, task: string): string {
  return join(home, TOOL_OUTPUT_DIRECTORY_NAME, computeHash(task));
}

export function createToolCallRepository(query: Query): ToolCallRepository {
  return {
    get: (task, id) => selectJson(query, "SELECT body FROM tool_calls WHERE task = ? AND id = ?", task, id),
    set: (task, id, record) => upsertRow(query, "tool_calls", { task, id }, { body: JSON.stringify(record) }),
  };
}
