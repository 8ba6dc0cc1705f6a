import type { BaseCheckpointSaver } from "@langchain/langgraph";
import type { Status } from "../kernel/index.ts";
import type { Settings } from "../settings/settings.ts";
import type { Store } from "../store/store.ts";
import type { Submission } from "../store/submissions.ts";
import type { TaskEvent } from "../events/events.ts";
import type { Language } from "../text/localized.ts";

/** The part of a kernel graph that the runtime uses. It must have a checkpointer. */
interface ServedGraph {
  checkpointer?: BaseCheckpointSaver | boolean;
  stream(input: object | null, options: object): Promise<AsyncIterable<unknown>>;
}

/**
 * A function that is queued in a thread like a graph run, and resolves to its reply. It must be idempotent, and must
 * stop when `signal` aborts.
 */
export type Job = (input: object, run: { signal: AbortSignal; emit: (event: TaskEvent) => void }) => Promise<string>;

/** A lifecycle event of a submission. It contains no user text. */
export interface Report {
  step: "started" | "took over" | "handed over" | "ended";
  thread: string;
  submission: string;
  task?: string;
  job?: string;
  status?: Status;
  /** The code of the error that ended the submission. */
  code?: string | null;
  milliseconds?: number;
}

export interface ClientOptions {
  store: Store;
  /** Limits on unfinished submissions. Default: 16 per thread, 1,000 in total. */
  most?: { perThread: number; inAll: number };
  /** Receives errors that cannot be written to a thread's log, such as a full disk. Default: `console.error`. */
  onError?: (error: unknown) => void;
}

export interface RuntimeOptions extends ClientOptions {
  graph: ServedGraph;
  /** The maximum number of threads running in this process; 0 runs none. Takeovers may double it. Default: 256. */
  concurrency?: number;
  jobs?: Record<string, Job>;
  /** Called before each graph run. It may add to the run's `configurable`, and return a `finish` callback. */
  prepare?: (submission: Submission) => Promise<{ configurable?: object; finish?: () => Promise<void> }>;
  /** Auto-resume and idle timeouts for paused tasks. Default: no timers. */
  timers?: Pick<Settings, "autoResume" | "autoResumeSeconds" | "idleSeconds">;
  /** The language of the runtime's own messages. Default: English. */
  language?: Language;
  onReport?: (report: Report) => void;
}
