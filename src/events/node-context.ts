import type { LangGraphRunnableConfig } from "@langchain/langgraph";
import type { Answer, ContextOf, InputOf, NodeContract } from "../kernel/index.ts";
import { createLocalizer, type Localizer } from "../messages/localizer.ts";
import type { Store } from "../store/store.ts";
import type { TaskStep } from "../tasks/task-step.ts";
import type { Language, Localized } from "../text/localized.ts";
import type { ArtifactValues } from "./artifacts.ts";
import type { TaskEvent } from "./events.ts";

/** The members of every node's context, besides its slices and services. */
export interface RunContext {
  thread: string;
  /** The answer to the node's question, if the node is running to handle it. */
  answer: Answer | null;
  /** Aborts on a pause, or when the run is cancelled. */
  signal: AbortSignal;
  language: Language;
  localize: Localizer;
  emit: (event: TaskEvent) => void;
  progress: (message: Localized, done?: number, total?: number) => void;
  deliver: <Name extends keyof ArtifactValues>(name: Name, value: ArtifactValues[Name]) => void;
  /** Appends `steps` to the task's log, and emits each as an event. */
  reportSteps: (...steps: TaskStep[]) => Promise<void>;
  /** Returns the cached value for `name` when the step is repeated after a takeover of a crashed process's input. */
  runIdempotent: <Value>(name: string, computeValue: () => Promise<Value>) => Promise<Value>;
}

/** The one context object of the node of `Contract`. */
export type NodeContext<Contract extends NodeContract> = InputOf<Contract> &
  ContextOf<Contract>["services"] &
  RunContext;

interface NodeInput {
  request: { parameters: { language?: Language } };
  task: { id: string } | null;
}

interface KernelContext<Services> {
  services: Services;
  answer: Answer | null;
  emit: (event: unknown) => void;
  config: LangGraphRunnableConfig;
}

export function getThreadId(config: LangGraphRunnableConfig): string {
  return String(config.configurable?.thread_id ?? "");
}

/** Merges the two arguments of a node into one context. Its events name `input.task`. */
export function createNodeContext<Input extends NodeInput, Services extends { store: Store }>(
  input: Input,
  { services, answer, emit, config }: KernelContext<Services>,
): Input & Services & RunContext {
  const { store } = services;
  const task = input.task?.id ?? "";
  const localize = createLocalizer(input.request);
  const runContext: RunContext = {
    thread: getThreadId(config),
    answer,
    signal: config.signal ?? new AbortController().signal,
    language: input.request.parameters.language ?? "en",
    localize,
    emit,
    progress: (message, done, total) => emit({ type: "progress", task, text: localize(message), done, total }),
    deliver: (name, value) => emit({ type: "artifact", task, name, value }),
    async reportSteps(...steps) {
      for (const step of steps) {
        await store.taskLog.add(task, step);
        emit({ ...step, task });
      }
    },
    async runIdempotent<Value>(name: string, computeValue: () => Promise<Value>) {
      if (!config.configurable?.input_id) return computeValue();
      const responseCache = store.getResponseCache(config.configurable.input_id);
      const cached = await responseCache.get<Value>(name);
      if (cached !== undefined) return cached;
      const value = await computeValue();
      await responseCache.set(name, value);
      return value;
    },
  };
  return { ...input, ...services, ...runContext };
}
