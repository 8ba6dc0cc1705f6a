import { z } from "zod";
import { kernelSchema, type PendingQuestion } from "../kernel/built-in-slices.ts";
import { TASK_MODE } from "../tasks/envelope.ts";
import type { ThreadState } from "../tasks/task-step.ts";
import type { TaskRecord } from "../store/task-records.ts";
import type { RuntimeOptions } from "./options.ts";

export interface ThreadStatus {
  state: ThreadState;
  /** An active or completed task. Null if it is suspended or has moved to another thread. */
  record: TaskRecord | null;
  /** Null while the thread is busy, since the run may change it. */
  question: PendingQuestion | null;
}

const checkpointValuesSchema = z.object({
  task: z.object({ id: z.string() }).nullish().catch(null),
  kernel: kernelSchema.pick({ question: true, inputId: true }).optional(),
});

/** Reads only the checkpoint and the store, so the result is independent of which process ran the thread. */
export async function loadThreadStatus(
  { graph: { checkpointer }, store }: RuntimeOptions,
  thread: string,
  isBusy: boolean,
): Promise<ThreadStatus & { checkpoint: string; inputId?: string }> {
  if (typeof checkpointer !== "object") throw new TypeError("The runtime needs a graph with a checkpointer.");
  const checkpoint = await checkpointer.get({ configurable: { thread_id: thread } });
  const { task, kernel } = checkpointValuesSchema.parse(checkpoint?.channel_values ?? {});
  const storedRecord = task ? await store.tasks.find(task.id) : undefined;
  const isOwn = storedRecord?.thread === thread && ["active", "completed"].includes(storedRecord.task.status);
  const record = isOwn && (isBusy || !storedRecord.running) ? storedRecord : null;
  const pauseState = record?.task.pause?.state;
  const position = { checkpoint: checkpoint?.id ?? "", inputId: kernel?.inputId };
  const busyState = pauseState === "resuming" ? pauseState : "processing";
  if (isBusy) return { ...position, state: pauseState ? busyState : "running", record, question: null };

  const pendingQuestion = kernel?.question ?? null;
  const question = storedRecord && !record && pendingQuestion?.mode === TASK_MODE ? null : pendingQuestion;
  return { ...position, state: pauseState ?? (question ? "waiting" : "idle"), record, question };
}
