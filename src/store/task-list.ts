import { conversationMessages as messages } from "../messages/conversation.ts";
import { interpretationMessages } from "../messages/instructions.ts";
import type { Localizer } from "../messages/localizer.ts";
import type { Store } from "./store.ts";
import type { TaskFilter, TaskRecord } from "./task-records.ts";

/** Lists tasks with their effective status: one whose process died, or whose pause timed out, is suspended. */
export async function listTasks(store: Store, localize: Localizer, filter?: TaskFilter): Promise<TaskRecord[]> {
  const resolveStatus = async (record: TaskRecord): Promise<TaskRecord> => {
    const hasLostProcess = record.running && !(await store.leases.isHeld(record.thread));
    if (!hasLostProcess && (record.idleAt ?? Infinity) > Date.now()) return record;
    return {
      ...record,
      running: false,
      task: {
        ...record.task,
        status: "suspended",
        reason: localize(hasLostProcess ? messages.processEnded : interpretationMessages.idle),
      },
    };
  };
  return Promise.all((await store.tasks.list(filter)).map(resolveStatus));
}

export function describeTask({ task, summary }: TaskRecord, localize: Localizer): string {
  const status = task.status === "active" && task.pause ? messages.paused : messages.statuses[task.status];
  const phase = summary.step > 0 && localize(messages.phase(summary.step, summary.steps));
  return [task.id, localize(status), phase, localize(summary), task.reason].filter(Boolean).join(" · ");
}

/** A task's entry in the JSON output of front ends. */
export function buildTaskListing(
  { task, summary }: TaskRecord,
  localize: Localizer,
): Record<"id" | "type" | "status" | "phase" | "summary", string> & { reason: string | null } {
  return {
    id: task.id,
    type: task.kind,
    status: task.status,
    phase: task.phase,
    summary: localize(summary),
    reason: task.reason,
  };
}

/** Marks a task as discarded and deletes the data that only it references. False if it is running in another thread. */
export async function discardTask(store: Store, record: TaskRecord, thread: string | null): Promise<boolean> {
  if (record.running && record.thread !== thread && (await store.leases.isHeld(record.thread))) return false;
  const clearedFields = {
    opening: { text: "", folder: "" },
    instructions: [],
    question: null,
    pause: null,
    reason: null,
    data: null,
  };
  const summary = { ...record.summary, en: "", ja: "" };
  await store.tasks.save({
    ...record,
    running: false,
    idleAt: null,
    summary,
    task: { ...record.task, ...clearedFields, status: "discarded" },
  });
  await store.removal.deleteTaskData(record.task.id);
  return true;
}
