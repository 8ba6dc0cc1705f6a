import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import type { Make } from "../../../contracts/script.ts";
import { writingDataSchema } from "../../../src/authoring/writing-data.ts";
import type { TaskEvent } from "../../../src/events/events.ts";
import { CallsheetError } from "../../../src/messages/callsheet-error.ts";
import { batchMessages } from "../../../src/messages/cli.ts";
import { sourceMessages } from "../../../src/messages/sources.ts";
import { readFileSet } from "../../../src/output/file-set.ts";
import { wrapFileErrors } from "../../../src/output/paths.ts";
import { getScriptPaths, listParts, readScriptContents } from "../../../src/output/script-files.ts";
import type { Store } from "../../../src/store/store.ts";
import type { TaskRecord } from "../../../src/store/task-records.ts";
import type { Command } from "../commands.ts";
import { updateForResume } from "../resumable-make.ts";
import { type Batch, type BatchItem, loadManifestEntry, saveManifestEntry } from "./batch-items.ts";
import type { BatchRunner, ItemOutcome } from "./runner.ts";

/** Skips a completed item, resumes one started with the same fingerprint, and otherwise starts a new task. */
export async function makeItem(
  { document, script }: BatchItem,
  { store, batch, runner }: { store: Store; batch: Batch; runner: BatchRunner },
  onEvent: (event: TaskEvent) => void,
): Promise<ItemOutcome> {
  // `make` would treat a path that contains a newline as pasted text.
  if (document.includes("\n")) throw new CallsheetError("source", batchMessages.lineBreak);
  const make = { ...batch.make, sources: [document], output: script };
  const fingerprint = await computeFingerprint(document, batch);
  const previousEntry = await loadManifestEntry(store, script);
  if (previousEntry) await runner.waitUntilIdle(previousEntry.thread);
  const record =
    previousEntry?.fingerprint === fingerprint ? await store.tasks.findLatest(previousEntry.thread) : undefined;
  const status = record?.task.status;

  const isDone = record && status === "completed" && (await hasTaskOutput(store, script, record.task.id));
  const isStarted = record && (status === "active" || status === "suspended");
  const thread = isDone || isStarted ? record.thread : crypto.randomUUID();
  if (thread !== previousEntry?.thread || document !== previousEntry.document)
    await saveManifestEntry(store, script, { document, fingerprint, thread });
  if (isDone) return { status: "skipped" };

  return runner.run(
    thread,
    isStarted ? await prepareResume(store, record, make) : { type: "start", request: { make } },
    onEvent,
  );
}

async function computeFingerprint(document: string, batch: Batch): Promise<string> {
  const hash = createHash("sha256").update(batch.fingerprint);
  try {
    // Reading anything but a regular file might never end. The source reader rejects such a path.
    if ((await stat(document)).isFile()) for await (const bytes of createReadStream(document)) hash.update(bytes);
  } catch (cause) {
    throw new CallsheetError("source", sourceMessages.openFailed(document, String(Object(cause).code)), { cause });
  }
  return hash.digest("base64url");
}

/** True if the script and citations exist, even if edited since, unless another task overwrote the script. */
async function hasTaskOutput({ files }: Store, path: string, task: string): Promise<boolean> {
  const paths = getScriptPaths(path);
  const { script, citations } = await wrapFileErrors(path, () =>
    readFileSet(listParts(paths), () => readScriptContents(paths)),
  );
  return script !== null && citations !== null && ((await files.findAuthor(path, script)) ?? task) === task;
}

/** `--force` and `--max-tokens` are how a failure is corrected, so the resumed task takes them from `make`. */
async function prepareResume(store: Store, record: TaskRecord, make: Make): Promise<Command> {
  const { task } = record;
  const { output } = writingDataSchema.parse(task.data);
  const data = {
    ...Object(task.data),
    maxTokens: make.maxTokens ?? null,
    output: output && { ...output, force: make.force ?? false },
  };
  const opening = { ...task.opening, input: task.opening.input && make };
  return updateForResume(store, record, { opening, data });
}
