import type { Localized } from "../text/localized.ts";
import { conversationMessages } from "./conversation.ts";

/** What the user can do after a reply. Each front end has its own way to do it, and so its own message. */
type NextAction = { type: "resume"; task: string } | { type: "list_tasks" };
export type NextActionFormatter = (action: NextAction) => Localized;

export const formatChatAction: NextActionFormatter = (action) =>
  action.type === "resume"
    ? { en: `Say "resume ${action.task}" to go on.`, ja: `「${action.task}を再開」で続けられます。` }
    : { en: 'Say "task list" to see them all.', ja: "「タスク一覧」で確認できます。" };

function joinSentences(first: Localized, second: Localized): Localized {
  return { en: `${first.en} ${second.en}`, ja: first.ja + second.ja };
}

export function formatSuspension(task: string, formatNextAction: NextActionFormatter): Localized {
  return joinSentences(conversationMessages.suspended(task), formatNextAction({ type: "resume", task }));
}

export function formatUnknownTask(task: string, formatNextAction: NextActionFormatter): Localized {
  return joinSentences(conversationMessages.unknownTask(task), formatNextAction({ type: "list_tasks" }));
}
