import type { Database } from "./database.ts";
import { createDocumentRepository, type DocumentRepository } from "./documents.ts";
import { createEventRepository, type EventRepository } from "./events.ts";
import { createFileChangeRepository, type FileChangeRepository } from "./file-changes.ts";
import {
  createIdempotencyKeyRepository,
  createKeyValueStore,
  type IdempotencyKeyRepository,
  type KeyValueStore,
} from "./key-value-store.ts";
import { createLeaseRepository, type LeaseRepository } from "./leases.ts";
import {
  createFileOwnershipRepository,
  createRevisionRepository,
  type FileOwnershipRepository,
  type RevisionRepository,
} from "./output-records.ts";
import { createPauseRepository, type PauseRepository } from "./pauses.ts";
import { createPreferenceRepository, type PreferenceRepository } from "./preferences.ts";
import { createDataRemover, type DataRemover } from "./removal.ts";
import { createResponseCache, type ResponseCache } from "./response-cache.ts";
import { createSourceCache, type SourceCache } from "./source-cache.ts";
import { createSubmissionRepository, type SubmissionRepository } from "./submissions.ts";
import { createTaskLog, createTaskRepository, type TaskLog, type TaskRepository } from "./task-records.ts";
import {
  type ApprovalRepository,
  createApprovalRepository,
  createToolCallRepository,
  type ToolCallRepository,
} from "./tool-calls.ts";
import { createTranscriptRepository, type TranscriptRepository } from "./transcripts.ts";

/** All data that is stored outside checkpoints. */
export interface Store {
  database: Database;
  documents: DocumentRepository;
  sourceCache: SourceCache;
  tasks: TaskRepository;
  leases: LeaseRepository;
  files: FileOwnershipRepository;
  revisions: RevisionRepository;
  keyValues: KeyValueStore;
  transcripts: TranscriptRepository;
  preferences: PreferenceRepository;
  pauses: PauseRepository;
  taskLog: TaskLog;
  events: EventRepository;
  submissions: SubmissionRepository;
  idempotencyKeys: IdempotencyKeyRepository;
  toolCalls: ToolCallRepository;
  approvals: ApprovalRepository;
  fileChanges: FileChangeRepository;
  removal: DataRemover;
  getResponseCache(task: string): ResponseCache;
}

export function createStore(database: Database): Store {
  const { query } = database;
  return {
    database,
    documents: createDocumentRepository(database),
    sourceCache: createSourceCache(database),
    tasks: createTaskRepository(query),
    leases: createLeaseRepository(database),
    files: createFileOwnershipRepository(query),
    revisions: createRevisionRepository(query),
    keyValues: createKeyValueStore(query),
    transcripts: createTranscriptRepository(database),
    preferences: createPreferenceRepository(query),
    pauses: createPauseRepository(query),
    taskLog: createTaskLog(database),
    events: createEventRepository(database),
    submissions: createSubmissionRepository(database),
    idempotencyKeys: createIdempotencyKeyRepository(database),
    toolCalls: createToolCallRepository(query),
    approvals: createApprovalRepository(query),
    fileChanges: createFileChangeRepository(query),
    removal: createDataRemover(database),
    getResponseCache: (task) => createResponseCache(query, task),
  };
}
