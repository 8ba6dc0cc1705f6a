import { parsePreferenceNames } from "../../src/intents/preferences.ts";
import { CallsheetError } from "../../src/messages/callsheet-error.ts";
import { cliMessages } from "../../src/messages/cli.ts";
import { contextMessages } from "../../src/messages/conversation.ts";
import { postgresMessages } from "../../src/messages/store.ts";
import { APPROVAL_SCOPES, toolMessages } from "../../src/messages/tools.ts";
import { resolveDatabaseLocation } from "../../src/settings/config-file.ts";
import { formatDatabaseAddress } from "../../src/store/postgres/errors.ts";
import type { Store } from "../../src/store/store.ts";
import type { Turn } from "../../src/store/transcripts.ts";
import { confirmAction } from "./confirm.ts";
import { LAST_CHAT_THREAD_KEY, openCliService } from "./service.ts";
import { localize, writeJson, writeMessages, writeStdout } from "./terminal.ts";

const TIMESTAMP_FORMAT = new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "short" });

export async function printApprovals({ json }: { json?: boolean }): Promise<void> {
  const approvals = await openCliService().store.approvals.list();
  if (json) return writeJson(approvals);
  if (approvals.length === 0) return writeMessages(toolMessages.noApprovals);
  for (const { id, task, kind, value, folder } of approvals)
    writeStdout(
      `${id}  ${localize(toolMessages.lasts(task))}  ${localize(toolMessages.covers([APPROVAL_SCOPES[kind](value)], folder))}`,
    );
}

export async function withdrawApprovals(id: string | undefined, { all = false }: { all?: boolean }): Promise<void> {
  if (all === (id !== undefined)) throw new CallsheetError("usage", toolMessages.whichApproval);
  const count = await openCliService().store.approvals.delete(id);
  if (id !== undefined && count === 0) throw new CallsheetError("usage", toolMessages.unknownApproval(id));
  writeMessages(toolMessages.withdrawn(count));
}

export async function printPreferences({ json }: { json?: boolean }): Promise<void> {
  const storedPreferences = await openCliService().store.preferences.getDefaults();
  writeStdout(json ? JSON.stringify(storedPreferences) : localize(contextMessages.preferences(storedPreferences)));
}

export async function deletePreferences(requestedNames: string[]): Promise<void> {
  const { preferences } = openCliService().store;
  const storedPreferences = await preferences.getDefaults();
  const names = requestedNames
    .map((name) => name.toLowerCase())
    .filter((name) => name !== "all" && name !== "everything")
    .map((name) => parsePreferenceNames(name)[0] ?? name);
  const unknownName = names.find((name) => !(name in storedPreferences));
  if (unknownName) throw new CallsheetError("usage", cliMessages.unknownPreference(unknownName));
  await preferences.delete(names.length > 0 ? names : undefined);
  writeMessages(contextMessages.forgotten);
}

const formatTimestamp = (timestamp: number): string => TIMESTAMP_FORMAT.format(timestamp);

export async function printThreads({ json }: { json?: boolean }): Promise<void> {
  const threads = await openCliService().store.transcripts.listThreads();
  if (json) return writeJson(threads);
  for (const { id, updated, turns, opening } of threads)
    writeStdout([id, formatTimestamp(updated), turns, opening.replace(/\s+/g, " ")].join(" · "));
}

export async function exportTranscript(id: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const { store } = openCliService();
  const turns = await loadTurns(store, id ?? (await store.keyValues.get(LAST_CHAT_THREAD_KEY)) ?? "");
  writeStdout(json ? JSON.stringify(turns) : turns.map((turn) => formatTurnAsMarkdown(turn)).join("\n\n"));
}

export async function searchTranscripts(terms: string[], { thread }: { thread?: string }): Promise<void> {
  const { store } = openCliService();
  const normalizeSearchText = (text: string): string => text.normalize("NFKC").toLowerCase();
  const queryTerms = terms.flatMap((term) => normalizeSearchText(term).split(/\s+/));
  process.exitCode = 1;
  for (const id of thread ? [thread] : (await store.transcripts.listThreads()).map((listing) => listing.id)) {
    for (const turn of await loadTurns(store, id)) {
      const text = normalizeSearchText(`${turn.user}\n${turn.reply}`);
      if (!queryTerms.every((term) => text.includes(term))) continue;
      writeStdout(`${formatTurnAsMarkdown(turn, id)}\n`);
      process.exitCode = 0;
    }
  }
}

export async function deleteThread(id: string, { yes }: { yes?: boolean }): Promise<void> {
  const { store } = openCliService();
  const { length } = await loadTurns(store, id);
  if (!yes && !(await confirmAction(localize(cliMessages.deleteThread(id, length))))) return;
  const lease = await store.leases.acquire(id, { timeoutMs: 0 });
  await store.removal.deleteThread(id).finally(() => lease.release());
  writeMessages(cliMessages.deleted(id));
}

async function loadTurns(store: Store, id: string): Promise<Turn[]> {
  const turns = await store.transcripts.listByThread(id);
  if (turns.length === 0) throw new CallsheetError("task", cliMessages.unknownThread(id));
  return turns;
}

function formatTurnAsMarkdown({ number, at: timestamp, task, user, reply, question }: Turn, thread?: string): string {
  const heading = [thread, number, formatTimestamp(timestamp), task].filter(Boolean).join(" · ");
  return [`## ${heading}`, user.replace(/^/gm, "> "), reply, question].filter(Boolean).join("\n\n");
}

/** The target URL comes from the settings, since other users of a machine can read a command's arguments. */
export async function copyDatabase({ json }: { json?: boolean }): Promise<void> {
  const { home, databaseUrl } = resolveDatabaseLocation();
  if (!databaseUrl) throw new CallsheetError("usage", postgresMessages.missingTarget);
  const { copySqliteToPostgres } = await import("../../src/store/copy-database.ts");
  const rows = await copySqliteToPostgres(home, databaseUrl);
  writeStdout(
    json ? JSON.stringify(rows) : localize(postgresMessages.copied(formatDatabaseAddress(databaseUrl), rows)),
  );
}
