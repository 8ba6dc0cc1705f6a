import { basename } from "node:path";
import { redactUrl } from "../access/redact-url.ts";
import { normalizeTaskId } from "../intents/task-id.ts";
import { contextMessages as messages, conversationMessages } from "../messages/conversation.ts";
import { formatUnknownTask } from "../messages/next-actions.ts";
import { isUrl } from "../sources/load-document.ts";
import type { Task } from "../tasks/envelope.ts";
import { findTaskKind } from "../tasks/kind.ts";
import { setTaskSources } from "../tasks/life-cycle.ts";
import { appendTaskSource, type TaskSource } from "../tasks/task-source.ts";
import type { Localized } from "../text/localized.ts";
import type { CommandContext, CommandResult } from "./command-context.ts";

export function getTaskSources({ kinds }: CommandContext, task: Task | null): TaskSource[] {
  return findTaskKind(kinds, task)?.getSources(task?.data) ?? [];
}

function formatSourceList(sources: TaskSource[]): Localized[] {
  if (sources.length === 0) return [messages.noSources];
  return sources.map(({ id, title, origin, priority }) => messages.source(id, title, origin, priority));
}

export function showSources(context: CommandContext): CommandResult {
  const { kinds, task, active } = context;
  const sources = getTaskSources(context, task);
  const searchScope = findTaskKind(kinds, task)?.getSearchScope?.(task?.data) ?? [];
  const searchScopeLines = searchScope.map((item) => messages.searched(isUrl(item) ? redactUrl(item) : basename(item)));
  if (sources.length === 0 && searchScopeLines.length > 0) return { lines: searchScopeLines };
  return { lines: [...formatSourceList(sources), ...searchScopeLines, ...(active ? [messages.sourceHint] : [])] };
}

export async function changeSources(context: CommandContext): Promise<CommandResult> {
  const { active, request, kinds, store } = context;
  const change = request.parameters.sourceChange;
  const kind = findTaskKind(kinds, active);
  if (!active || !kind || !change) return { lines: [conversationMessages.noActiveTask] };
  const sources = kind.getSources(active.data);
  const buildResult = (updatedSources: TaskSource[], lines = formatSourceList(updatedSources)): CommandResult => ({
    lines,
    task: setTaskSources(active, kind, updatedSources),
  });

  if (change.type === "reuse") {
    const other = await store.tasks.find(normalizeTaskId(change.source));
    if (!other || other.task.status === "discarded")
      return { lines: [formatUnknownTask(change.source, context.formatNextAction)] };
    const reusedSources = getTaskSources(context, other.task);
    for (const { document } of reusedSources) await store.documents.addReference(active.id, document);
    return buildResult(reusedSources.reduce(appendTaskSource, sources));
  }

  const target = findSource(sources, change.source);
  if (!target) return { lines: [messages.whichSource(change.source), ...formatSourceList(sources)] };
  if (change.type !== "prioritize") {
    const remainingSources = sources.filter((source) => source !== target);
    return buildResult(remainingSources, [messages.removed(target.title)]);
  }
  if (change.priority < 1 || change.priority > 10) return { lines: [messages.badPriority] };
  return buildResult(sources.map((source) => (source === target ? { ...source, priority: change.priority } : source)));
}

/** The source whose id or number is `name`, else the only one whose title or origin contains it. */
function findSource(sources: TaskSource[], name: string): TaskSource | undefined {
  const matches = sources.filter(({ title, origin }) => `${title}\n${origin}`.toLowerCase().includes(name));
  return sources.find(({ id }) => id === name || id === `s${name}`) ?? (matches.length === 1 ? matches[0] : undefined);
}
