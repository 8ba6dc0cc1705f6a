import type { KernelSlice } from "../kernel/built-in-slices.ts";
import type { ResponseStore } from "../kernel/execution-steps.ts";
import type { KernelEvent, Response } from "../kernel/index.ts";
import type { ResponseCache } from "../store/response-cache.ts";
import type { Submission } from "../store/submissions.ts";
import type { RuntimeOptions } from "./options.ts";

const RESPONSES_CACHE_KEY = "responses";

type StoredResponses = [step: number, response: Response][];

/** Stores a turn's last two responses, since the step that produced the last one may be repeated. */
async function loadResponseStore(cache: ResponseCache, isResuming: boolean): Promise<ResponseStore> {
  let stored = (isResuming && (await cache.get<StoredResponses>(RESPONSES_CACHE_KEY))) || [];
  return {
    before(step) {
      stored = stored.filter(([storedStep]) => storedStep < step);
      return stored.at(-1)?.[1];
    },
    async keep(step, response) {
      stored = [...stored.slice(-1), [step, response]];
      await cache.set(RESPONSES_CACHE_KEY, stored);
    },
  };
}

type StreamChunk = ["custom", KernelEvent] | ["values", { response?: Response; kernel?: KernelSlice }];

interface RunObserver {
  signal: AbortSignal;
  /** The checkpoint already contains the submission's input, so the run resumes from it. */
  isResuming: boolean;
  onStart(): Promise<void>;
  onEvent(event: KernelEvent): void;
}

export async function runGraph(
  { graph, store, prepare }: RuntimeOptions,
  submission: Submission,
  observer: RunObserver,
): Promise<Response> {
  const { id, thread, input, began, shownQuestion, sentAt } = submission;
  const { signal, isResuming } = observer;
  const { configurable, finish } = (await prepare?.(submission)) ?? {};
  const responseStore = await loadResponseStore(store.getResponseCache(id), isResuming);
  const runOptions = { thread_id: thread, input_id: id, input_first_sent: began, response_keeper: responseStore };
  const senderOptions = { shown_question: shownQuestion, ...(sentAt && { input_sent_at: sentAt }) };
  const config = {
    configurable: { ...configurable, ...runOptions, ...senderOptions },
    streamMode: ["custom", "values"],
    // Each step is saved before the next starts, so a takeover repeats at most one step.
    durability: "sync",
    signal,
  };
  let response: Response = {};
  let kernel: KernelSlice | undefined;
  let hasStarted = false;
  try {
    for await (const chunk of await graph.stream(isResuming ? null : input, config)) {
      if (!hasStarted) {
        hasStarted = true;
        await observer.onStart();
      }
      if (!isChunk(chunk)) continue;
      if (chunk[0] === "custom") observer.onEvent(chunk[1]);
      else [kernel, response] = [chunk[1].kernel ?? kernel, chunk[1].response ?? response];
    }
  } catch (error) {
    // A pause that arrives while the graph releases its lease is too late to change the outcome.
    if (!signal.aborted || !response.status) throw error;
  }
  await finish?.();
  if (response.status) return response;
  // The run that died had already saved its last step.
  return { error: kernel?.failure ?? undefined, ...responseStore.before(Infinity), status: kernel?.status ?? "done" };
}

function isChunk(chunk: unknown): chunk is StreamChunk {
  return Array.isArray(chunk) && (chunk[0] === "custom" || chunk[0] === "values");
}
