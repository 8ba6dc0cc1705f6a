import type { ThreadEvent } from "../events/events.ts";
import { createListenerRegistry } from "../store/database.ts";
import { isOutage } from "../store/outage.ts";
import type { Submission } from "../store/submissions.ts";
import type { ClientOptions } from "./options.ts";
import { openThreadQueue, type ThreadQueue } from "./thread-queue.ts";

const EVENTS_PER_PAGE = 100;
/** Polling finds the events whose notification was lost. */
const POLL_INTERVAL_MS = 5000;

/** The message of each notification is a thread id. Processes of different releases share these values. */
export const TOPICS = { threadQueued: "work", eventsAppended: "events", pauseRequested: "heed" } as const;

/** A process's communication with the other processes that share its store. */
export interface Channels {
  queue: ThreadQueue;
  /** Notifies every process, this one included, to read the store. A lost notification only adds latency. */
  publish: (topic: keyof typeof TOPICS, thread: string) => void;
  appendEvents: (thread: string, events: ThreadEvent[]) => Promise<void>;
  /** Logs a submission's message once. The run also calls it, in case the accepting process failed to. */
  appendMessage: (submission: Pick<Submission, "id" | "thread" | "message">) => Promise<void>;
  /**
   * Yields pages of JSON events numbered above `after`, then new ones. An idle poll interval yields an empty page.
   * Readers pull from the store, so a slow one buffers one page and blocks no other.
   */
  readPages: (thread: string, after: number, signal?: AbortSignal) => AsyncGenerator<{ id: number; json: string }[]>;
  /** Every reader ends once it has caught up. */
  close: () => Promise<void>;
}

export async function openChannels({ store, onError = console.error }: ClientOptions): Promise<Channels> {
  const { database, events } = store;
  const queue = await openThreadQueue(database, onError);
  const pendingNotifications = new Set<Promise<unknown>>();
  let isClosed = false;
  const readers = createListenerRegistry(() =>
    database.listen(TOPICS.eventsAppended, (thread) =>
      thread === undefined ? readers.wakeAll() : readers.dispatch(thread),
    ),
  );

  const publish: Channels["publish"] = (topic, thread) => {
    const notification: Promise<unknown> = database
      .notify(TOPICS[topic], thread)
      .catch(() => {})
      .then(() => pendingNotifications.delete(notification));
    pendingNotifications.add(notification);
  };

  return {
    queue,
    publish,
    async appendEvents(thread, newEvents) {
      await events.append(thread, ...newEvents.map((event) => ({ ...event, at: Date.now() })));
      publish("eventsAppended", thread);
    },
    async appendMessage({ id, thread, message }) {
      if (!message) return;
      const event = { type: "message", submission: id, text: message.text, at: Date.now() };
      if (await events.appendOnce(thread, event, message.after)) publish("eventsAppended", thread);
    },
    async *readPages(thread, after, signal) {
      let mayHaveMore = true;
      let endWait = (): void => {};
      const notifyReader = (): void => {
        mayHaveMore = true;
        // Deferred, so that a burst of events is read as one page.
        setImmediate(endWait);
      };
      const unsubscribe = readers.listen(thread, notifyReader);
      signal?.addEventListener("abort", notifyReader);
      try {
        for (let lastEventId = after; !signal?.aborted;) {
          mayHaveMore = false;
          const page = await events
            .listAfter(thread, lastEventId, EVENTS_PER_PAGE)
            .catch((error) => (isOutage(error) ? [] : Promise.reject(error)));
          lastEventId = page.at(-1)?.id ?? lastEventId;
          yield page;
          if (mayHaveMore || page.length === EVENTS_PER_PAGE) continue;
          if (isClosed) return;
          let timer: NodeJS.Timeout | undefined;
          await new Promise<void>((resolve) => (timer = setTimeout((endWait = resolve), POLL_INTERVAL_MS)));
          clearTimeout(timer);
        }
      } finally {
        unsubscribe();
        signal?.removeEventListener("abort", notifyReader);
      }
    },
    async close() {
      isClosed = true;
      readers.wakeAll();
      await Promise.all([...pendingNotifications, queue.close()]);
    },
  };
}
