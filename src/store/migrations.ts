/** Entry `i` migrates format `i` to `i + 1`. Never change a released entry; append one instead. */
export const MIGRATIONS = [
  `
  CREATE TABLE documents (id TEXT PRIMARY KEY, body TEXT NOT NULL);
  CREATE TABLE holdings (task TEXT NOT NULL, document TEXT NOT NULL, PRIMARY KEY (task, document));
  CREATE INDEX holdings_by_document ON holdings (document);
  CREATE TABLE memo (task TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (task, key));
  CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
  CREATE TABLE tasks (
    id TEXT PRIMARY KEY, thread TEXT NOT NULL, status TEXT NOT NULL, running INTEGER NOT NULL,
    envelope TEXT NOT NULL, summary TEXT NOT NULL, updated BIGINT NOT NULL
  );
  CREATE INDEX tasks_by_thread ON tasks (thread, updated);
  CREATE TABLE leases (
    thread TEXT PRIMARY KEY, holder TEXT NOT NULL, host TEXT NOT NULL, pid INTEGER NOT NULL, expires BIGINT NOT NULL,
    paused INTEGER NOT NULL DEFAULT 0
  );
  CREATE TABLE files (path TEXT PRIMARY KEY, hash TEXT NOT NULL, task TEXT NOT NULL);
  CREATE INDEX files_by_hash ON files (hash);
  CREATE INDEX files_by_task ON files (task);
  CREATE TABLE revisions (
    path TEXT NOT NULL, number INTEGER NOT NULL, task TEXT NOT NULL, script TEXT, citations TEXT, body TEXT NOT NULL,
    PRIMARY KEY (path, number)
  );
  CREATE INDEX revisions_by_task ON revisions (task);
  CREATE INDEX revisions_by_script ON revisions (script);
  CREATE INDEX revisions_by_citations ON revisions (citations);
  CREATE TABLE turns (
    thread TEXT NOT NULL, number INTEGER NOT NULL, at BIGINT NOT NULL, said TEXT NOT NULL, reply TEXT NOT NULL,
    question TEXT NOT NULL, task TEXT NOT NULL, phase TEXT NOT NULL, label TEXT NOT NULL, PRIMARY KEY (thread, number)
  );
  CREATE TABLE turn_terms (thread TEXT NOT NULL, term TEXT NOT NULL, number INTEGER NOT NULL, PRIMARY KEY (thread, term, number)) WITHOUT ROWID;
  CREATE TABLE task_log (task TEXT NOT NULL, number INTEGER NOT NULL, at BIGINT NOT NULL, step TEXT NOT NULL, PRIMARY KEY (task, number));
  CREATE TABLE summaries (thread TEXT NOT NULL, task TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (thread, task));
  CREATE TABLE preferences (name TEXT PRIMARY KEY, standing TEXT, latest TEXT, task TEXT);
  CREATE TABLE served_threads (thread TEXT PRIMARY KEY, opening TEXT NOT NULL, updated BIGINT NOT NULL);
  CREATE TABLE events (thread TEXT NOT NULL, number INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (thread, number)) WITHOUT ROWID;
  CREATE TABLE submissions (
    id TEXT PRIMARY KEY, thread TEXT NOT NULL, number INTEGER NOT NULL, body TEXT NOT NULL, began BIGINT,
    checkpoint TEXT, attempts INTEGER NOT NULL DEFAULT 0, paused INTEGER NOT NULL DEFAULT 0, outcome TEXT,
    UNIQUE (thread, number)
  );
  CREATE TABLE tool_calls (task TEXT NOT NULL, id TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (task, id));
  CREATE TABLE approvals (
    id TEXT PRIMARY KEY, folder TEXT NOT NULL, task TEXT, kind TEXT NOT NULL, value TEXT NOT NULL, at BIGINT NOT NULL
  );
  CREATE TABLE file_reads (task TEXT NOT NULL, path TEXT NOT NULL, hash TEXT NOT NULL, PRIMARY KEY (task, path));
  CREATE TABLE file_changes (task TEXT NOT NULL, path TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (task, path));
  CREATE TABLE readings (key TEXT PRIMARY KEY, stamp TEXT NOT NULL, document TEXT NOT NULL, details TEXT NOT NULL);
  CREATE INDEX readings_by_document ON readings (document);
  CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
  `,
];
