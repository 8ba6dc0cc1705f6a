import { setTimeout as sleep } from "node:timers/promises";
import type { Pause } from "../tasks/envelope.ts";
import { openChannels } from "./channels.ts";
import { acceptSubmission, type Client, createClientWithChannels } from "./create-client.ts";
import type { RuntimeOptions } from "./options.ts";
import { consumeQueue } from "./queue-consumer.ts";
import { loadThreadStatus, type ThreadStatus } from "./thread-status.ts";

/** Each automatic resume retries a retained instruction, which may cost tokens. */
const MAX_INSTRUCTION_FAILURES = 5;

const PAUSE_TIMEOUT_MS = 1000;
const PAUSE_POLL_INTERVAL_MS = 10;
/** The process that pauses a task sets its timer immediately. The others poll, in case that process dies. */
const TIMER_POLL_INTERVAL_MS = 10_000;

export interface Runtime extends Client {
  status(thread: string): Promise<ThreadStatus>;
  /** Waits up to a second for the pause to take effect. False if `thread` is not running in any process. */
  pause(thread: string): Promise<boolean>;
  /**
   * Stops dequeuing and ends all event readers. Active runs are paused; with `drainSeconds` they get that long to
   * finish, after which another runtime takes them over. Queued submissions stay queued.
   */
  close(options?: { drainSeconds?: number }): Promise<void>;
}

/** Runs submissions on a graph built with the kernel, and takes over those that another runtime left in the store. */
export async function createRuntime(options: RuntimeOptions): Promise<Runtime> {
  const { store, onError = console.error } = options;
  const channels = await openChannels(options);
  const pauseTimers = new Map<string, NodeJS.Timeout>();
  let isClosing = false;
  const consumer = consumeQueue(options, channels, schedulePauseTimer);

  async function getStatus(thread: string): Promise<ThreadStatus> {
    const isQueued = await store.submissions.has(thread);
    const isBusy = isQueued || (await store.leases.isHeld(thread));
    const { state, record, question } = await loadThreadStatus(options, thread, isBusy);
    return { state: (isQueued && consumer.activeRuns.get(thread)?.getState()) || state, record, question };
  }

  /**
   * Replaces the timer that resumes or suspends the paused task of `thread`. The delay counts from `pause.since`, so a
   * restart does not affect it. A pending clarification is never resumed automatically.
   */
  function setPauseTimer(thread: string, pause: Pause | null | undefined): void {
    clearTimeout(pauseTimers.get(thread));
    pauseTimers.delete(thread);
    if (!options.timers || !pause || isClosing) return;
    const { autoResume, autoResumeSeconds, idleSeconds } = options.timers;
    const elapsedSeconds = (Date.now() - pause.since) / 1000;
    const canResume = pause.state === "paused" && (pause.failureCount ?? 0) < MAX_INSTRUCTION_FAILURES;
    const shouldResume = autoResume && canResume && Math.max(elapsedSeconds, autoResumeSeconds) < idleSeconds;
    const delayMs = 1000 * Math.max(0, (shouldResume ? autoResumeSeconds : idleSeconds) - elapsedSeconds);
    const onTimeout = (): void =>
      void handlePauseTimeout(thread, pause, shouldResume ? "resume" : "suspend").catch(onError);
    pauseTimers.set(thread, setTimeout(onTimeout, delayMs).unref());
  }

  async function schedulePauseTimer(thread: string): Promise<void> {
    if (options.timers) setPauseTimer(thread, (await getStatus(thread)).record?.task.pause);
  }

  async function scheduleMissingTimers(): Promise<void> {
    for (const thread of await store.events.listPausedThreads())
      if (!pauseTimers.has(thread)) await schedulePauseTimer(thread);
  }

  async function handlePauseTimeout(thread: string, pause: Pause, intent: "resume" | "suspend"): Promise<void> {
    pauseTimers.delete(thread);
    const { state, record } = await getStatus(thread);
    if (state !== "paused" && state !== "query_back") return;
    if (record?.task.pause?.since !== pause.since) return setPauseTimer(thread, record?.task.pause);
    // Every process has this timer. They all compute the same id, which the store accepts once.
    const id = `${intent}-${record.task.id}-${pause.since}`;
    const isFirst = await acceptSubmission(options, channels, id, thread, { input: { input: { intent } } }).catch(
      async (error: unknown) => ((await store.submissions.has(thread)) ? false : Promise.reject(error)),
    );
    if (isFirst && intent === "suspend") await store.taskLog.add(record.task.id, { type: "state", state: "stopped" });
  }

  const pollTimer =
    options.timers && setInterval(() => void scheduleMissingTimers().catch(onError), TIMER_POLL_INTERVAL_MS).unref();
  if (options.timers) await scheduleMissingTimers().catch(onError);
  let closed: Promise<void> | undefined;

  return {
    ...createClientWithChannels(options, channels),
    status: getStatus,
    async pause(thread) {
      const id = await store.submissions.pause(thread);
      if (id) channels.publish("pauseRequested", thread);
      if (!(await store.pauses.request(thread)) && !id) return false;
      for (const deadline = Date.now() + PAUSE_TIMEOUT_MS; Date.now() < deadline;) {
        if (!(await store.submissions.listByThread(thread)).some((submission) => submission.id === id)) break;
        await sleep(PAUSE_POLL_INTERVAL_MS);
      }
      return true;
    },
    close({ drainSeconds } = {}) {
      clearInterval(pollTimer);
      isClosing = true;
      for (const timer of pauseTimers.values()) clearTimeout(timer);
      return (closed ??= consumer.stop(drainSeconds).finally(() => channels.close()));
    },
  };
}
