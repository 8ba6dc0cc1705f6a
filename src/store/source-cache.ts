import type { Database } from "./database.ts";
import { computeHash, DOCUMENT_REFERENCES_LOCK } from "./documents.ts";
import { buildUpdateClause, formatPlaceholders, insertRows } from "./rows.ts";

const MAX_BATCH_KEY_COUNT = 200;

export interface SourceCacheEntry<Details> {
  /** The caller's validator: a file's size and timestamps, or the time at which a page was fetched. */
  stamp: string;
  /** The id of the document that holds the content. */
  document: string;
  details: Details;
}

/**
 * Parsed sources, by absolute path or URL. An entry exists while any task references its document. The cache does not
 * check grants, so the caller must. `Details` is not validated; it must be the type that was stored.
 */
export interface SourceCache {
  /** The cached entries among `keys`. Adds a reference from `task` to each of their documents. */
  get<Details>(task: string, keys: string[]): Promise<Map<string, SourceCacheEntry<Details>>>;
  /** The entry's document must already be stored for a task. */
  set(key: string, entry: SourceCacheEntry<unknown>): Promise<void>;
  /** Stores `entries` with their documents, for `task`. `document` must be the hash of the JSON `body`. */
  add(task: string, entries: (SourceCacheEntry<unknown> & { key: string; body: string })[]): Promise<void>;
}

export function createSourceCache({ query, createLockedQuery }: Database): SourceCache {
  const queryWithLock = createLockedQuery(DOCUMENT_REFERENCES_LOCK, "shared");
  function upsertEntries(entries: (SourceCacheEntry<unknown> & { key: string })[]): Promise<void> {
    // Keys are hashed, since one may exceed Postgres's index limit, and deduplicated, as one upsert requires.
    const rows = [...new Map(entries.map((entry) => [computeHash(entry.key), entry]))].map(
      ([key, { stamp, document, details }]) => ({ key, stamp, document, details: JSON.stringify(details) }),
    );
    return insertRows(queryWithLock, "readings", rows, buildUpdateClause(["key"], ["stamp", "document", "details"]));
  }
  return {
    async get(task, keys) {
      const entriesByKey = new Map();
      for (let start = 0; start < keys.length; start += MAX_BATCH_KEY_COUNT) {
        const batch = keys.slice(start, start + MAX_BATCH_KEY_COUNT);
        const hashes = batch.map((key) => computeHash(key));
        const fromSql = `FROM readings JOIN documents ON id = document WHERE key IN ${formatPlaceholders(hashes)}`;
        await queryWithLock(
          `INSERT INTO holdings SELECT ?, document ${fromSql} ON CONFLICT DO NOTHING`,
          task,
          ...hashes,
        );
        const sql = `SELECT key, stamp, document, details ${fromSql}`;
        for (const { key, ...entry } of await query<SourceCacheEntry<string> & { key: string }>(sql, ...hashes))
          entriesByKey.set(batch[hashes.indexOf(key)], { ...entry, details: JSON.parse(entry.details) });
      }
      return entriesByKey;
    },
    set: (key, entry) => upsertEntries([{ ...entry, key }]),
    async add(task, entries) {
      const references = entries.map(({ document }) => ({ task, document }));
      const documents = entries.map(({ document, body }) => ({ id: document, body }));
      await insertRows(queryWithLock, "holdings", references);
      await insertRows(queryWithLock, "documents", documents);
      await upsertEntries(entries);
    },
  };
}
