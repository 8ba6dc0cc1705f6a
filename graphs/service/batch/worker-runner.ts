import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { RESULT_KEY } from "../../../src/authoring/writing-data.ts";
import { scriptResultSchema } from "../../../src/events/artifacts.ts";
import type { TaskEvent } from "../../../src/events/events.ts";
import { CallsheetError } from "../../../src/messages/callsheet-error.ts";
import { batchMessages } from "../../../src/messages/cli.ts";
import { createClient } from "../../../src/runtime/create-client.ts";
import { isOutage } from "../../../src/store/outage.ts";
import type { Store } from "../../../src/store/store.ts";
import type { Localized } from "../../../src/text/localized.ts";
import { buildGraphInput, type Command } from "../commands.ts";
import type { Batch } from "./batch-items.ts";
import type { BatchRunner, ItemOutcome } from "./runner.ts";

/** One fifth of the queue's capacity, which leaves capacity for other clients. */
const WORKER_CONCURRENCY = 200;
const POLL_INTERVAL_MS = 1000;
const FIRST_WARNING_SECONDS = 5;
const WARNING_INTERVAL_SECONDS = 60;

export async function createWorkerRunner(
  store: Store,
  { inputDirectory, outputDirectory, files }: Batch,
  signal: AbortSignal,
  onWarning: (message: Localized) => void,
): Promise<BatchRunner> {
  const client = await createClient({ store });
  // A style file may reference images in its own directory.
  const grant = { folder: inputDirectory, others: [outputDirectory, ...files.map((file) => dirname(file))] };
  const pendingThreads = new Set<string>();
  const closeController = new AbortController();
  let idleSeconds = 0;
  const waitPollInterval = (abortSignal = signal): Promise<void> =>
    sleep(POLL_INTERVAL_MS, undefined, { signal: abortSignal });

  async function watchForWorkers(): Promise<never> {
    for (;;) {
      await waitPollInterval(closeController.signal);
      const hasActiveWorker =
        pendingThreads.size === 0 || (await isAnyLeaseHeld(store, pendingThreads).catch(() => false));
      idleSeconds = hasActiveWorker ? 0 : idleSeconds + 1;
      if (idleSeconds % WARNING_INTERVAL_SECONDS === FIRST_WARNING_SECONDS)
        onWarning(batchMessages.noWorker(idleSeconds));
    }
  }
  const workerWatcher = watchForWorkers().catch(() => {});

  /** Runs `operation`. When the batch is paused, unstarted submissions are removed and started ones are paused. */
  async function trackPendingThread<Result>(thread: string, operation: () => Promise<Result>): Promise<Result> {
    pendingThreads.add(thread);
    try {
      return await operation();
    } finally {
      pendingThreads.delete(thread);
      idleSeconds = 0;
      for (const { id, began } of signal.aborted ? await store.submissions.listByThread(thread) : []) {
        await (began === null ? store.submissions.remove(id) : store.submissions.pause(thread));
        await store.pauses.request(thread);
      }
    }
  }

  async function submitWithRetry(thread: string, command: Command): Promise<string> {
    const idempotencyKey = crypto.randomUUID();
    for (; ; await waitPollInterval()) {
      try {
        return await client.submit(thread, { input: buildGraphInput(command), grant }, { idempotencyKey });
      } catch (error) {
        const isBusy = error instanceof CallsheetError && error.code === "busy";
        if (!isBusy && !isOutage(error)) throw error;
      }
    }
  }

  async function waitForSubmission(
    thread: string,
    id: string,
    onEvent: (event: TaskEvent) => void,
  ): Promise<ItemOutcome> {
    let failure: ItemOutcome | undefined;
    for await (const event of client.events(thread, { signal })) {
      if (event.type === "progress") onEvent(event);
      if (event.type === "error") failure = { status: "failed", error: { code: event.code, message: event.message } };
      if (event.type !== "end") continue;
      if (event.submission === id) return failure ?? loadItemOutcome(store, thread);
      failure = undefined;
    }
    return { status: "unfinished" };
  }

  return {
    concurrency: WORKER_CONCURRENCY,
    waitUntilIdle: (thread) =>
      trackPendingThread(thread, async () => {
        while ((await store.submissions.has(thread)) || (await store.leases.isHeld(thread))) await waitPollInterval();
      }),
    run: (thread, command, onEvent) =>
      trackPendingThread(thread, async () =>
        waitForSubmission(thread, await submitWithRetry(thread, command), onEvent),
      ),
    async close() {
      closeController.abort();
      await Promise.all([workerWatcher, client.close()]);
    },
  };
}

async function loadItemOutcome(store: Store, thread: string): Promise<ItemOutcome> {
  const task = (await store.tasks.findLatest(thread))?.task;
  if (task?.status !== "completed") return { status: "unfinished" };
  return { status: "made", result: scriptResultSchema.parse(await store.getResponseCache(task.id).get(RESULT_KEY)) };
}

async function isAnyLeaseHeld(store: Store, threads: Set<string>): Promise<boolean> {
  for (const thread of threads) if (await store.leases.isHeld(thread)) return true;
  return false;
}
