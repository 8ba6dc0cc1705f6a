import type { Query } from "./database.ts";
import { selectJson, upsertRow } from "./rows.ts";

/** A task's validated model replies, so that no call is billed twice. */
export interface ResponseCache {
  /** `Value` is not validated; it must be the type that was stored. */
  get<Value = unknown>(key: string): Promise<Value | undefined>;
  set(key: string, value: unknown): Promise<void>;
}

export function createResponseCache(query: Query, task: string): ResponseCache {
  return {
    get: (key) => selectJson(query, "SELECT value FROM memo WHERE task = ? AND key = ?", task, key),
    set: (key, value) => upsertRow(query, "memo", { task, key }, { value: JSON.stringify(value) }),
  };
}
