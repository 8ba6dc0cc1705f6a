import type { Query } from "./database.ts";
import { hasRows, selectColumn } from "./rows.ts";

const POLL_INTERVAL_MS = 25;

/** The abort reason of a paused run's signal. */
export class PauseError extends Error {}

/** Lets any process pause a thread's run. The request is stored on the thread's lease, so it ends with the run. */
export interface PauseRepository {
  /** Resolves to false if `thread` has no run. */
  request(thread: string): Promise<boolean>;
  /** Starts polling for pause requests, and returns the function that stops it. The caller must hold the lease. */
  watch(thread: string): () => void;
  /** Aborts when the thread's run in this process is paused. */
  getSignal(thread: string): AbortSignal | undefined;
}

export function createPauseRepository(query: Query): PauseRepository {
  const runs = new Map<string, AbortController>();
  let timer: NodeJS.Timeout | undefined;
  // One query covers every run in the process. A failed query is retried at the next interval.
  let isPolling = false;
  const pollPauseRequests = async (): Promise<void> => {
    if (isPolling) return;
    isPolling = true;
    // The result applies only to runs that existed when the query started.
    const polledRuns = new Map(runs);
    const threads = await selectColumn(query, "SELECT thread FROM leases WHERE paused = 1").catch(() => []);
    for (const thread of threads) polledRuns.get(thread)?.abort(new PauseError());
    isPolling = false;
  };

  return {
    async request(thread) {
      runs.get(thread)?.abort(new PauseError());
      return hasRows(query, "UPDATE leases SET paused = 1 WHERE thread = ? RETURNING thread", thread);
    },
    watch(thread) {
      runs.set(thread, new AbortController());
      timer ??= setInterval(() => void pollPauseRequests(), POLL_INTERVAL_MS).unref();
      return () => {
        runs.delete(thread);
        if (runs.size > 0) return;
        clearInterval(timer);
        timer = undefined;
      };
    },
    getSignal: (thread) => runs.get(thread)?.signal,
  };
}
