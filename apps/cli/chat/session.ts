import type { Command } from "../../../graphs/service/commands.ts";
import { loadThreadSnapshot, type Outcome } from "../../../graphs/service/run-command.ts";
import type { Service } from "../../../graphs/service/service.ts";
import { listTasks } from "../../../graphs/service/tasks.ts";
import { CallsheetError } from "../../../src/messages/callsheet-error.ts";
import { terminalMessages } from "../../../src/messages/cli.ts";
import { formatChatAction } from "../../../src/messages/next-actions.ts";
import type { TaskRecord } from "../../../src/store/task-records.ts";
import { LAST_CHAT_THREAD_KEY, openCliService } from "../service.ts";
import { describeError } from "../terminal.ts";

export const MAX_MESSAGE_LENGTH = 1_000_000;

export interface ChatSession {
  service: Service;
  thread: string;
}

export async function openChatSession(options: { thread?: string; new?: boolean }): Promise<ChatSession> {
  const service = openCliService({ formatNextAction: formatChatAction });
  // Invalid settings are reported once, and not by every turn.
  await service.loadGraph();
  const { keyValues } = service.store;
  const lastThread = options.new ? undefined : await keyValues.get(LAST_CHAT_THREAD_KEY);
  const thread = options.thread || lastThread || crypto.randomUUID();
  await keyValues.set(LAST_CHAT_THREAD_KEY, thread);
  return { service, thread };
}

/** Sends `text` through `run`. An error is returned as a failed outcome, so that the chat continues. */
export async function sendMessage(
  { service, thread }: ChatSession,
  text: string,
  run: (command: Command) => Promise<Outcome>,
): Promise<Outcome> {
  try {
    if (text.length > MAX_MESSAGE_LENGTH)
      throw new CallsheetError("usage", terminalMessages.tooLong(MAX_MESSAGE_LENGTH));
    return await run({ type: "message", text });
  } catch (error) {
    return { ...(await loadThreadSnapshot(service, thread)), type: "failed", error: describeError(error), text: "" };
  }
}

/** Queries the store, since another process may have resumed or discarded the task in the thread's state. */
export async function findActiveTask({ service, thread }: ChatSession): Promise<TaskRecord | undefined> {
  return (await listTasks(service, { thread })).find((record) => record.task.status === "active");
}
