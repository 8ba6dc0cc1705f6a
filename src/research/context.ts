import { CallsheetError } from "../messages/callsheet-error.ts";
import type { ModelClient } from "../models/model-client.ts";
import type { TokenBudget } from "../models/token-budget.ts";
import type { WebClient } from "../retrieval/web/client.ts";
import type { ResponseCache } from "../store/response-cache.ts";
import type { Store } from "../store/store.ts";
import type { Task } from "../tasks/envelope.ts";
import type { Workspace } from "../tasks/workspace.ts";
import type { Localized } from "../text/localized.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import type { ResearchData } from "./task-data.ts";

/** The services and task state of one research phase. */
export interface ResearchContext {
  task: Task & { data: ResearchData };
  store: Store;
  workspace: Workspace;
  toolbox: Toolbox;
  web: WebClient;
  /** Its `generateObject` counts against `tokenBudget`, observes `signal`, and caches by prompt. */
  models: ModelClient | null;
  responseCache: ResponseCache;
  /** Past the phase's token limit, a call fails with the code `budget`. */
  tokenBudget: TokenBudget;
  /** The token limit of the whole task. */
  maxTokens: number;
  /** The task was resumed into this phase. */
  isResumed: boolean;
  signal: AbortSignal;
  localize: (message: Localized) => string;
  /** Appends a progress message to the task's log and emits it. */
  reportProgress: (message: Localized | string, options?: { worker?: string; warning?: boolean }) => Promise<void>;
}

/** The result of `step`, or null if the token budget is exhausted. */
export function catchBudgetError<Result>(step: Promise<Result>): Promise<Result | null> {
  return step.catch((error: unknown) =>
    error instanceof CallsheetError && error.code === "budget" ? null : Promise.reject(error),
  );
}
