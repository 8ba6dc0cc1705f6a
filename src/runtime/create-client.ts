import type { ThreadEvent } from "../events/events.ts";
import { CallsheetError } from "../messages/callsheet-error.ts";
import { runtimeMessages } from "../messages/server.ts";
import type { SubmissionInput } from "../store/submissions.ts";
import { type Channels, openChannels } from "./channels.ts";
import { findEarlierSubmission, runIdempotent } from "./idempotency.ts";
import type { ClientOptions } from "./options.ts";

interface SubmitOptions {
  /** For 24 hours, the same submission with this key returns the first call's id, and a different one throws. */
  idempotencyKey?: string;
  /** The submission's id, which must be unused. Default: a new UUID. It is ignored with `idempotencyKey`. */
  id?: string;
}

export interface Client {
  /** Stores a submission and returns its id, or throws `busy` if the queue is full. `said` is the user's message. */
  submit(thread: string, submission: SubmissionInput & { said?: string }, options?: SubmitOptions): Promise<string>;
  /** Yields the events after the id `after`, then new ones, until `signal` aborts or the client closes. */
  events(
    thread: string,
    options?: { after?: number; signal?: AbortSignal },
  ): AsyncGenerator<ThreadEvent & { id: number; at: number }>;
  /** The same events as unparsed JSON, for a server to forward. */
  pages: Channels["readPages"];
  /** Ends all event readers. */
  close(): Promise<void>;
}

/** Submits input to the runtimes that share a store, and reads their events. It needs no graph and runs nothing. */
export async function createClient(options: ClientOptions): Promise<Client> {
  return createClientWithChannels(options, await openChannels(options));
}

export function createClientWithChannels(options: ClientOptions, channels: Channels): Client {
  return {
    async submit(thread, submission, { idempotencyKey: key, id = crypto.randomUUID() } = {}) {
      const { input } = submission;
      const isObject = typeof input === "object" && input !== null && !Array.isArray(input);
      if (!submission.job && !isObject) throw new CallsheetError("usage", runtimeMessages.invalidInput);
      if (key === undefined) return acceptSubmission(options, channels, id, thread, submission);
      const { result } = await runIdempotent(options.store, { key, request: [thread, submission] }, async (attempt) => {
        if (await findEarlierSubmission(options.store, attempt)) return attempt.operationId;
        await attempt.saveIntent({ thread });
        return acceptSubmission(options, channels, attempt.operationId, thread, submission);
      });
      return result;
    },
    async *events(thread, { after = 0, signal } = {}) {
      for await (const page of channels.readPages(thread, after, signal))
        for (const { id, json } of page) yield { ...JSON.parse(json), id };
    },
    pages: channels.readPages,
    close: channels.close,
  };
}

export async function acceptSubmission(
  { store, most = { perThread: 16, inAll: 1000 }, onError = console.error }: ClientOptions,
  { queue, publish, appendMessage }: Channels,
  id: string,
  thread: string,
  { said, ...submission }: SubmissionInput & { said?: string },
): Promise<string> {
  const after = await store.events.registerThread(thread, said ?? "");
  const message = said ? { text: said, after } : undefined;
  if (!(await store.submissions.add(id, thread, { ...submission, sentAt: Date.now(), message }, most)))
    throw new CallsheetError("busy", runtimeMessages.full(most.perThread, most.inAll));
  try {
    await appendMessage({ id, thread, message });
    if (submission.interrupts) {
      const [first] = await store.submissions.listByThread(thread);
      // If it is first in the queue, only a run outside any runtime can block it.
      if (first?.id !== id) publish("pauseRequested", thread);
      else if (first.began === null) await store.pauses.request(thread);
    }
    await queue.add([{ thread, isStarted: false }]);
    publish("threadQueued", thread);
  } catch (error) {
    // The submission is stored and a sweep will find it. Throwing would make the caller submit it twice.
    onError(error);
  }
  return id;
}
