import type { ProviderMessage } from "../../models/messages.ts";
import type { RequestedToolCall } from "../../models/model-client.ts";
import type { DocumentRepository } from "../../store/documents.ts";
import type { ToolCall, ToolResult } from "../tool.ts";
import type { LoopHistory } from "./detect-loop.ts";

const MAX_CACHED_HISTORIES = 16;

/** A model's reply, with an id for each call. */
export interface Reply {
  text: string;
  calls: (ToolCall & RequestedToolCall)[];
  /** Absent in steps of earlier releases, and if the calls were parsed from the text. */
  providerMessage?: ProviderMessage;
}

/** A reply and the results of its calls. */
export interface Step extends Reply {
  /** In the order of the calls. */
  results: ToolResult[];
  /** A message to the model after the results, such as a loop warning or a validation error. */
  note?: string;
  /** The state of loop detection after this step. */
  loop?: LoopHistory;
}

/** All steps so far. `id` is the last step's document, which links to the previous one, so it identifies them all. */
export interface StepHistory {
  id: string | null;
  steps: Step[];
}

/** The successful calls of `tools`, oldest first, each with its result. */
export function listSuccessfulCalls(steps: Step[], ...tools: string[]): (ToolCall & { text: string })[] {
  return steps.flatMap(({ calls, results }) =>
    calls.flatMap((call, index) =>
      tools.includes(call.name) && results[index]?.state === "success" ? { ...call, text: results[index].text } : [],
    ),
  );
}

/** An id is a hash of the whole history, so an entry is valid for any store. */
const historyCache = new Map<string | null, StepHistory>();

function cacheHistory(history: StepHistory): StepHistory {
  historyCache.set(history.id, history);
  for (const old of [...historyCache.keys()].slice(0, -MAX_CACHED_HISTORIES)) historyCache.delete(old);
  return history;
}

export async function loadStepHistory(documents: DocumentRepository, id: string | null): Promise<StepHistory> {
  const cached = historyCache.get(id);
  if (cached) return cached;
  const steps: Step[] = [];
  for (let next = id; next !== null;) {
    const { before, step } = await documents.get<{ before: string | null; step: Step }>(next);
    steps.push(step);
    next = before;
  }
  return cacheHistory({ id, steps: steps.reverse() });
}

export async function addStep(
  documents: DocumentRepository,
  task: string,
  history: StepHistory,
  step: Step,
): Promise<StepHistory> {
  const id = await documents.put(task, { before: history.id, step });
  historyCache.delete(history.id);
  return cacheHistory({ id, steps: [...history.steps, step] });
}
