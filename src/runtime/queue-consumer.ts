import { setMaxListeners } from "node:events";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { CallsheetError } from "../messages/callsheet-error.ts";
import type { Submission } from "../store/submissions.ts";
import { type Channels, TOPICS } from "./channels.ts";
import type { RuntimeOptions } from "./options.ts";
import { runSubmission, type SubmissionRun } from "./run-submission.ts";

/** The holder of the lease named by this prefix plus a thread's id runs that thread's submissions. */
const QUEUE_LEASE_PREFIX = "queue:";
/** How often the store is polled for threads of dead processes, and for notifications missed during a disconnection. */
const SWEEP_INTERVAL_MS = 2000;
/** A dead process's threads must not wait for a free slot, so takeovers may use this multiple of `concurrency`. */
const TAKEOVER_FACTOR = 2;
/** Submissions with this many consecutive crashes run one at a time, so that only the one that causes them fails. */
const ISOLATION_ATTEMPT_COUNT = 3;
const RETRY_DELAY_MS = 1000;
const PAUSE_TIMEOUT_MS = 5000;
/** Releasing a run needs the store, which may be unreachable. */
const RELEASE_TIMEOUT_MS = 3000;

interface QueueConsumer {
  /** By thread. */
  activeRuns: ReadonlyMap<string, SubmissionRun>;
  /** Stops dequeuing. Active runs are paused, or get `drainSeconds` to finish; the rest is left to another process. */
  stop(drainSeconds?: number): Promise<void>;
}

/** Runs up to `options.concurrency` threads at once, and each thread's submissions in order. */
export function consumeQueue(
  options: RuntimeOptions,
  channels: Channels,
  onThreadIdle: (thread: string) => Promise<void>,
): QueueConsumer {
  const { store, concurrency = 256, onError = console.error } = options;
  const { queue } = channels;
  const [stopController, releaseController] = [new AbortController(), new AbortController()];
  // No run starts after `stopSignal` aborts. Active runs are aborted and released when `releaseSignal` aborts.
  const [stopSignal, releaseSignal] = [stopController.signal, releaseController.signal];
  setMaxListeners(0, stopSignal, releaseSignal);
  const activeThreads = new Map<string, Promise<void>>();
  const activeRuns = new Map<string, SubmissionRun>();
  const runIsolated = pLimit(1);
  // At most one run starts per event loop iteration, so that a burst does not starve requests.
  let startQueue: Promise<unknown> = Promise.resolve();
  let pendingDequeue: Promise<void> | undefined;
  let mayHaveMore = false;
  /** The threads whose lease had no live holder at the last sweep. */
  let orphans = new Set<string>();

  /** Pauses this process's run of `thread` if the store has a pause request for it. */
  async function applyPauseRequest(thread: string): Promise<void> {
    const run = activeRuns.get(thread);
    if (!run) return;
    const [first, ...later] = await store.submissions.listByThread(thread);
    if (first?.id === run.id && (first.paused || later.some(({ interrupts }) => interrupts))) await run.pause();
  }

  async function executeSubmission(submission: Submission, signal: AbortSignal): Promise<void> {
    if (stopSignal.aborted) return;
    const { thread } = submission;
    const run = runSubmission(options, channels, submission, { signal, countRuns: () => activeRuns.size });
    activeRuns.set(thread, run);
    // Covers a pause that was requested before the run was registered.
    applyPauseRequest(thread).catch(onError);
    await run.ended.finally(() => activeRuns.delete(thread));
  }

  /** False if another process holds the lease. `current.id` is the submission that this process started last. */
  async function runQueuedSubmissions(thread: string, current: { id?: string }): Promise<boolean> {
    const lease = await store.leases
      .acquire(QUEUE_LEASE_PREFIX + thread, { timeoutMs: 0 })
      .catch((error) => (error instanceof CallsheetError && error.code === "busy" ? null : Promise.reject(error)));
    if (!lease) return false;
    const controller = new AbortController();
    const abortRun = (): void => controller.abort();
    for (const signal of [releaseSignal, lease.lost]) signal.addEventListener("abort", abortRun);
    try {
      if (current.id) await store.submissions.resetAttempts(current.id);
      while (!stopSignal.aborted && !lease.lost.aborted) {
        await (startQueue = startQueue.then(() => nextTurn()));
        const [next] = await store.submissions.listByThread(thread);
        if (!next) break;
        current.id = next.id;
        const startRun = (): Promise<void> => lease.runFenced(() => executeSubmission(next, controller.signal));
        await (next.attempts >= ISOLATION_ATTEMPT_COUNT ? runIsolated(startRun) : startRun());
      }
      if (current.id && releaseSignal.aborted && !lease.lost.aborted) await store.submissions.resetAttempts(current.id);
      return true;
    } finally {
      releaseSignal.removeEventListener("abort", abortRun);
      await lease.release();
    }
  }

  /** Runs until `thread` has no submissions left, another process holds its lease, or this process stops. */
  async function processThread(thread: string): Promise<void> {
    for (const current = {}; !stopSignal.aborted;) {
      try {
        // A process that found the lease held may have skipped a submission that arrived just before the release.
        if (!(await runQueuedSubmissions(thread, current)) || !(await store.submissions.has(thread))) break;
      } catch (error) {
        onError(error);
        await sleep(RETRY_DELAY_MS, null, { signal: stopSignal }).catch(() => {});
      }
    }
    activeThreads.delete(thread);
    if (stopSignal.aborted) return requeueThreads([thread]);
    fillSlots();
    await onThreadIdle(thread);
  }

  const hasCapacity = (limit: number): boolean => activeThreads.size < limit && !stopSignal.aborted;

  function startThread(thread: string): void {
    if (!activeThreads.has(thread)) activeThreads.set(thread, processThread(thread).catch(onError));
  }

  async function requeueThreads(threads: string[]): Promise<void> {
    await queue.add(threads.map((thread) => ({ thread, isStarted: true })));
    if (threads.length > 0) channels.publish("threadQueued", "");
  }

  async function dequeueThreads(): Promise<void> {
    while (mayHaveMore && hasCapacity(concurrency)) {
      mayHaveMore = false;
      const freeSlotCount = concurrency - activeThreads.size;
      const threads = await queue.take(freeSlotCount);
      if (stopSignal.aborted) return requeueThreads(threads);
      for (const thread of threads) startThread(thread);
      mayHaveMore ||= threads.length === freeSlotCount;
    }
  }

  function fillSlots(): void {
    mayHaveMore = true;
    if (pendingDequeue || !hasCapacity(concurrency)) return;
    pendingDequeue = dequeueThreads()
      .catch(onError)
      .finally(() => {
        pendingDequeue = undefined;
        if (mayHaveMore) fillSlots();
      });
  }

  async function sweepSubmissions(): Promise<void> {
    const unclaimedThreads = [];
    for (const entry of await store.submissions.listThreads(QUEUE_LEASE_PREFIX)) {
      if (activeThreads.has(entry.thread)) await applyPauseRequest(entry.thread);
      else if (!entry.hasLease || !(await store.leases.isHeld(QUEUE_LEASE_PREFIX + entry.thread)))
        unclaimedThreads.push(entry);
    }
    await queue.add(unclaimedThreads);
    fillSlots();
    // A thread orphaned for two sweeps was not dequeued by any process with a free slot, so it is taken over here.
    const previousOrphans = orphans;
    orphans = new Set(unclaimedThreads.filter(({ hasLease }) => hasLease).map(({ thread }) => thread));
    for (const thread of orphans)
      if (previousOrphans.has(thread) && hasCapacity(TAKEOVER_FACTOR * concurrency)) startThread(thread);
  }

  async function runSweepLoop(): Promise<void> {
    while (!stopSignal.aborted) {
      await sweepSubmissions().catch(onError);
      await sleep(SWEEP_INTERVAL_MS, null, { signal: stopSignal }).catch(() => {});
    }
  }

  const sweepLoop = concurrency > 0 && runSweepLoop();
  const unsubscribers = [
    store.database.listen(TOPICS.threadQueued, fillSlots),
    store.database.listen(TOPICS.pauseRequested, (thread) => void (thread && applyPauseRequest(thread).catch(onError))),
  ];

  return {
    activeRuns,
    async stop(drainSeconds) {
      stopController.abort();
      const ended = Promise.all([sweepLoop, pendingDequeue, ...activeThreads.values()]);
      const waitForRuns = (timeoutMs: number): Promise<unknown> =>
        Promise.race([ended, sleep(timeoutMs, null, { ref: false })]);
      if (drainSeconds === undefined) for (const run of activeRuns.values()) run.pause().catch(onError);
      await waitForRuns(drainSeconds === undefined ? PAUSE_TIMEOUT_MS : drainSeconds * 1000);
      releaseController.abort();
      await waitForRuns(RELEASE_TIMEOUT_MS);
      for (const unsubscribe of unsubscribers) unsubscribe();
    },
  };
}
