import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { logEntrySchema } from "../../src/events/events.ts";
import { CallsheetError } from "../../src/messages/callsheet-error.ts";
import { serverMessages } from "../../src/messages/server.ts";
import { loadThreadStatus, type ThreadStatus } from "../../src/runtime/thread-status.ts";
import type { Service } from "./service.ts";

const PAUSE_POLL_INTERVAL_MS = 50;
const SHOWN_QUESTION_KEY = "mcp shown question";

export async function createThread({ store }: Service, id: string): Promise<void> {
  await store.events.registerThread(id, "");
}

/** Throws unless thread `id` was created by `createThread` or has at least one turn. */
export async function assertThreadExists({ store }: Service, id: string): Promise<void> {
  if (!(await store.events.isServed(id)) && !(await store.transcripts.find(id, 1)))
    throw new CallsheetError("unknown", serverMessages.unknown(id));
}

export const threadListingSchema = z.object({
  id: z.string(),
  turns: z.number(),
  updated: z.number(),
  opening: z.string(),
});

/** Lists the threads of all front ends, most recent first. */
export async function listThreads({ store }: Service): Promise<z.infer<typeof threadListingSchema>[]> {
  const threads = new Map((await store.transcripts.listThreads()).map((thread) => [thread.id, thread]));
  for (const { id, opening, updated } of await store.events.listThreads()) {
    const listing = threads.get(id) ?? { id, turns: 0, opening, updated };
    threads.set(id, { ...listing, opening: opening || listing.opening, updated: Math.max(updated, listing.updated) });
  }
  return [...threads.values()].sort((left, right) => right.updated - left.updated);
}

export async function loadThreadLog({ store }: Service, id: string): Promise<z.infer<typeof logEntrySchema>[]> {
  return store.taskLog.listByThread(id);
}

/** The status of a thread whose commands are not queued by a runtime. */
export async function loadThreadState({ store, loadGraph }: Service, thread: string): Promise<ThreadStatus> {
  return loadThreadStatus({ graph: await loadGraph(), store }, thread, await store.leases.isHeld(thread));
}

/** Pauses the run of `thread` in whichever process has it, and resolves when that run has ended. */
export async function pauseAndWait({ store }: Service, thread: string, signal: AbortSignal): Promise<void> {
  while (await store.pauses.request(thread)) await sleep(PAUSE_POLL_INTERVAL_MS, null, { signal });
}

/** Stores the `text` of the question last returned to a client that cannot name the question that it answers. */
export async function setShownQuestion({ store }: Service, task: string, text: string): Promise<void> {
  await store.getResponseCache(task).set(SHOWN_QUESTION_KEY, text);
}

export function getShownQuestion({ store }: Service, task: string): Promise<string | undefined> {
  return store.getResponseCache(task).get<string>(SHOWN_QUESTION_KEY);
}
