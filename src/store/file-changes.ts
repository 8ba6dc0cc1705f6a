import { readFile } from "node:fs/promises";
import type { Query } from "./database.ts";
import { selectColumn, upsertRow } from "./rows.ts";

/** The name of the entry that records that commands ran. It is marked if one command's changes could not be tracked. */
export const ROOT_DIRECTORY_ENTRY = ".";

export interface FileChange {
  /** Absolute, with links resolved. */
  path: string;
  /** Relative to the granted directory. */
  name: string;
  /** The content before the task's first write; null if the file did not exist. */
  before: string | null;
  after: string | null;
  /** The file was modified externally between two of the task's writes. */
  mixed: boolean;
  /** The mode with which to restore a file that a command deleted. */
  mode?: number;
  /** A command changed the file, and its previous or new content is unknown. */
  uncovered?: true;
}

/** The version of each file that a task has read, and the changes that it has made. */
export interface FileChangeRepository {
  recordRead(task: string, path: string, hash: string): Promise<void>;
  findReadHash(task: string, path: string): Promise<string | undefined>;
  get(task: string, path: string): Promise<FileChange | undefined>;
  /** Stores `change`. Its pending content is treated as `after` until the next `set`, if the file contains it. */
  set(task: string, change: FileChange & { writing?: string }): Promise<void>;
  listByTask(task: string): Promise<FileChange[]>;
  delete(task: string, path: string): Promise<void>;
}

async function resolvePendingWrite({ writing, ...change }: FileChange & { writing?: string }): Promise<FileChange> {
  const isWritten = writing !== undefined && (await readFile(change.path, "utf8").catch(() => null)) === writing;
  return isWritten ? { ...change, after: writing } : change;
}

export function createFileChangeRepository(query: Query): FileChangeRepository {
  const selectChanges = async (condition: string, ...values: string[]): Promise<FileChange[]> => {
    const bodies = await selectColumn(
      query,
      `SELECT body FROM file_changes WHERE ${condition} ORDER BY path`,
      ...values,
    );
    return Promise.all(bodies.map((body) => resolvePendingWrite(JSON.parse(body))));
  };
  return {
    recordRead: (task, path, hash) => upsertRow(query, "file_reads", { task, path }, { hash }),
    findReadHash: async (task, path) =>
      (await selectColumn(query, "SELECT hash FROM file_reads WHERE task = ? AND path = ?", task, path))[0],
    get: async (task, path) => (await selectChanges("task = ? AND path = ?", task, path))[0],
    set: (task, change) =>
      upsertRow(query, "file_changes", { task, path: change.path }, { body: JSON.stringify(change) }),
    listByTask: (task) => selectChanges("task = ?", task),
    async delete(task, path) {
      await query("DELETE FROM file_changes WHERE task = ? AND path = ?", task, path);
    },
  };
}
