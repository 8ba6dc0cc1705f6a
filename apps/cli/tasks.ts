import { discardTask, getTask, listTasks, pauseTask } from "../../graphs/service/tasks.ts";
import { cliMessages } from "../../src/messages/cli.ts";
import { conversationMessages as messages } from "../../src/messages/conversation.ts";
import { buildTaskListing, describeTask } from "../../src/store/task-list.ts";
import { confirmAction } from "./confirm.ts";
import { openCliService } from "./service.ts";
import { localize, writeJson, writeMessages, writeStdout } from "./terminal.ts";

export async function printTasks({ json }: { json?: boolean }): Promise<void> {
  const records = await listTasks(openCliService());
  if (json) writeJson(records.map((record) => buildTaskListing(record, localize)));
  else if (records.length === 0) writeMessages(messages.noTasks);
  else writeStdout(records.map((record) => describeTask(record, localize)).join("\n"));
}

export async function runPauseCommand(id: string): Promise<void> {
  writeMessages(cliMessages.paused((await pauseTask(openCliService(), id)).task.id));
}

export async function runDiscardCommand(id: string, { yes }: { yes?: boolean }): Promise<void> {
  const service = openCliService();
  const record = await getTask(service, id);
  if (!yes && !(await confirmAction(localize(messages.discardQuestion(describeTask(record, localize))))))
    return writeMessages(messages.notDiscarded(record.task.id));
  await discardTask(service, id);
  writeMessages(messages.discarded(record.task.id));
}
