import { CallsheetError } from "../messages/callsheet-error.ts";
import { idempotencyMessages } from "../messages/server.ts";
import { computeHash } from "../store/documents.ts";
import { IDEMPOTENCY_PREFIX } from "../store/key-value-store.ts";
import type { Store } from "../store/store.ts";

/** Longer than the lease of a dead process on another machine. */
const LOCK_TIMEOUT_MS = 60_000;

/** One attempt at a request. An earlier one may have died after its effect and before its result was stored. */
export interface Attempt {
  /** A UUID that all attempts at the request share. */
  operationId: string;
  /** What an earlier attempt passed to `saveIntent`; undefined if none called it. */
  previousIntent: unknown;
  /** Stores, before an effect, the JSON from which a later attempt can tell whether that effect happened. */
  saveIntent: (intent: unknown) => Promise<void>;
}

/**
 * Runs `operation` once for `key`, across all processes that share `store`, and returns its stored JSON result to
 * every later or concurrent call. If it throws, the next call runs it again. `request` is the JSON that identifies it.
 */
export async function runIdempotent<Result>(
  store: Store,
  { key, request }: { key: string; request: unknown },
  operation: (attempt: Attempt) => Promise<Result>,
): Promise<{ result: Result; isReplay: boolean }> {
  const [name, fingerprint] = [IDEMPOTENCY_PREFIX + computeHash(key), computeHash(JSON.stringify(request))];
  const lease = await store.leases.acquire(name, { timeoutMs: LOCK_TIMEOUT_MS }).catch((error: unknown) => {
    const isBusy = error instanceof CallsheetError && error.code === "busy";
    throw isBusy ? new CallsheetError("busy", idempotencyMessages.inProgress) : error;
  });
  try {
    const record = (await store.idempotencyKeys.find<Result>(name)) ?? {
      fingerprint,
      operationId: crypto.randomUUID(),
    };
    if (record.fingerprint !== fingerprint) throw new CallsheetError("idempotency", idempotencyMessages.conflict);
    if (record.outcome) return { result: record.outcome.result, isReplay: true };

    const { operationId, intent: previousIntent } = record;
    const saveIntent = (intent: unknown): Promise<void> => store.idempotencyKeys.save(name, { ...record, intent });
    const result = await operation({ operationId, previousIntent, saveIntent });
    // The effect has happened, so the caller must get its result. A retry can still recover it from the intent.
    await store.idempotencyKeys.save(name, { fingerprint, operationId, outcome: { result } }).catch(() => {});
    return { result, isReplay: false };
  } finally {
    // A lease that cannot be released expires.
    await lease.release().catch(() => {});
  }
}

/** The submission that an earlier attempt at the same request stored, if one did. */
export async function findEarlierSubmission(
  { submissions, events }: Store,
  { operationId: submission, previousIntent }: Attempt,
): Promise<{ thread: string; submission: string } | undefined> {
  const thread: unknown = Reflect.get(Object(previousIntent), "thread");
  if (typeof thread !== "string") return undefined;
  // A submission is removed only after its end event is logged, so this order misses none.
  const isStored =
    (await submissions.listByThread(thread)).some(({ id }) => id === submission) ||
    (await events.has(thread, { type: "end", submission }));
  return isStored ? { thread, submission } : undefined;
}
