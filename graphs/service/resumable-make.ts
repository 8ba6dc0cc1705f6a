import { type Make, scriptKind } from "../../contracts/script.ts";
import { RESULT_KEY } from "../../src/authoring/writing-data.ts";
import { CallsheetError } from "../../src/messages/callsheet-error.ts";
import { computeHash } from "../../src/store/documents.ts";
import type { Store } from "../../src/store/store.ts";
import type { TaskRecord } from "../../src/store/task-records.ts";
import type { Task } from "../../src/tasks/envelope.ts";
import { markTaskSuspended } from "../../src/tasks/life-cycle.ts";
import type { Command } from "./commands.ts";
import type { Outcome } from "./run-command.ts";
import type { Service } from "./service.ts";

/** Calls `run` with the command that starts `make`, or that resumes its task if the same request was left unfinished. */
export async function runResumableMake(
  { store }: Service,
  make: Make,
  run: (thread: string, command: Command) => Promise<Outcome>,
): Promise<Outcome> {
  const { key, release } = await acquireCommandKey(store, make);
  try {
    const previousThread = await store.keyValues.get(key);
    const resume = previousThread && (await rewindTask(store, previousThread, make));
    const thread = resume ? previousThread : crypto.randomUUID();
    if (!resume) await store.keyValues.set(key, thread);
    const outcome = await run(thread, resume || { type: "start", request: { make } });
    if (outcome.type === "script") await store.keyValues.delete(key);
    return outcome;
  } finally {
    await release();
  }
}

/** Suspends the task of `record` with `changes` applied, and returns the command that resumes it. */
export async function updateForResume(store: Store, record: TaskRecord, changes: Partial<Task>): Promise<Command> {
  await store.tasks.save({
    ...record,
    running: false,
    idleAt: null,
    task: markTaskSuspended({ ...record.task, ...changes }),
  });
  return { type: "resume", task: record.task.id };
}

/** Derives a key from the working directory and `make`. Concurrent identical commands each get a distinct key. */
async function acquireCommandKey(store: Store, make: Make): Promise<{ key: string; release: () => Promise<void> }> {
  // `--force` and `--max-tokens` are how a failure is corrected, so they do not make it another command.
  const { force: _force, maxTokens: _maxTokens, ...options } = make;
  const hash = computeHash(JSON.stringify([process.cwd(), options]));
  for (let index = 0; ; index++) {
    const key = `make ${hash} ${index}`;
    try {
      const lease = await store.leases.acquire(key, { timeoutMs: 0 });
      return { key, release: () => lease.release() };
    } catch (error) {
      if (!(error instanceof CallsheetError) || error.code !== "busy") throw error;
    }
  }
}

/**
 * Resets the task of `thread` to its first phase and returns its resume command, unless the user has taken it over. The sources are
 * read again, so a changed file or page is never stale, and the task's response cache answers every unchanged call.
 */
async function rewindTask(store: Store, thread: string, make: Make): Promise<Command | undefined> {
  const [record, ...otherRecords] = await store.tasks.list({ thread });
  // A chat can continue `thread` and start or resume other tasks in it, which this command must not reset.
  if (record?.task.kind !== scriptKind.name || otherRecords.length > 0) return undefined;
  const { task } = record;
  if (task.opening.text !== "" || task.opening.folder !== process.cwd()) return undefined;
  const hasInstructions = task.instructions.length > 0 || Boolean(task.pause?.said.length);
  if (hasInstructions || (await store.leases.isHeld(thread))) return undefined;

  // A command can be killed after its task completed. Saving again must not be mistaken for a fork.
  await store.getResponseCache(task.id).set(RESULT_KEY, null);
  const opening = { ...task.opening, input: make };
  const data = scriptKind.data.parse({});
  return updateForResume(store, record, { phase: scriptKind.phases[0], opening, question: null, pause: null, data });
}
