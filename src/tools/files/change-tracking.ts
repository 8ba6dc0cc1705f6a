import { lstatSync, type Stats } from "node:fs";
import { basename, join } from "node:path";
import { type FileChange, ROOT_DIRECTORY_ENTRY } from "../../store/file-changes.ts";
import { isInternalFile, type PolicyContext } from "../policy/authorize-call.ts";
import { canReadWithoutApproval } from "../policy/evaluate-rules.ts";
import { resolveSymlinks } from "../policy/resolve-path.ts";
import type { Tool } from "../tool.ts";
import { tryRead, tryReadTextSync } from "./read-text.ts";
import { walkFiles, yieldToEventLoop } from "./walk-files.ts";

const MAX_FILES = 20_000;
const MAX_FILE_BYTES = 1e6;
const MAX_BYTES = 20e6;
const MAX_CLOCK_GRANULARITY_MS = 2000;
/** File timestamps come from a coarser clock than `Date.now()`. */
const CLOCK_TOLERANCE_MS = 10;

/** By file name. `isStable`: it was read so long after its last change that another would alter its timestamps. */
type FileTexts = Map<string, { text?: string; stats: Stats; isStable: boolean }>;

/** The stats of `extraNames`, then of the files that `list_files` would find, by name. Null above `MAX_FILES`. */
async function takeSnapshot(directory: string, home: string, extraNames: string[]): Promise<Map<string, Stats> | null> {
  const names = new Set<string>();
  // Never aborted: the changes of a cancelled command are tracked too.
  const signal = new AbortController().signal;
  const canRead = (name: string): boolean => !isInternalFile(join(directory, name), home);
  for await (const { name } of walkFiles({}, { folder: directory, signal, canRead }))
    if (names.add(name).size > MAX_FILES) return null;
  const snapshot = new Map<string, Stats>();
  for (const name of new Set([...extraNames, ...names])) {
    await yieldToEventLoop();
    const path = join(directory, name);
    // A name that was not just walked may now be behind a symlink.
    const isPresent = names.has(name) || (await resolveSymlinks(path)) === path;
    const stats = isPresent && tryRead(() => lstatSync(path));
    if (stats) snapshot.set(name, stats);
  }
  return snapshot;
}

function isUnmodified(one?: Stats, other?: Stats): boolean {
  return (["ino", "size", "mtimeMs", "ctimeMs"] as const).every((field) => one?.[field] === other?.[field]);
}

/** The texts read for the previous command, most of which the next one reuses. */
let lastSnapshot: { directory: string; texts: FileTexts } | undefined;

/** Reads as many of `files` as the size limits allow, in order. */
async function readFileTexts(directory: string, files: [string, Stats][]): Promise<FileTexts> {
  const texts: FileTexts = new Map();
  const cache = lastSnapshot?.directory === directory ? lastSnapshot.texts : undefined;
  const stableBefore = Date.now() - MAX_CLOCK_GRANULARITY_MS;
  let availableBytes = MAX_BYTES;
  for (const [name, stats] of files) {
    if (!stats.isFile() || stats.size > Math.min(MAX_FILE_BYTES, availableBytes)) continue;
    let entry = cache?.get(name);
    if (!entry?.isStable || !isUnmodified(entry.stats, stats)) {
      await yieldToEventLoop();
      const text = tryReadTextSync(join(directory, name)) ?? undefined;
      entry = { text, stats, isStable: stats.ctimeMs < stableBefore };
    }
    texts.set(name, entry);
    if (entry.text !== undefined) availableBytes -= stats.size;
  }
  return texts;
}

/** Calls `run`, and records its changes to the directory in the task's changes, even if it throws. */
export async function runWithChangeTracking<Result>(
  context: PolicyContext,
  run: () => Promise<Result>,
): Promise<Result> {
  const { store, task, directory } = context;
  const directoryChange = { path: directory, name: ROOT_DIRECTORY_ENTRY, before: null, after: null, mixed: false };
  const previous = (await store.fileChanges.get(task, directory)) ?? directoryChange;
  // If tracking fails or the process crashes, the directory stays marked as untracked.
  const findChanges = await watchDirectory(context).catch(() => null);
  await store.fileChanges.set(task, { ...directoryChange, uncovered: true });
  try {
    return await run();
  } finally {
    const changes = await findChanges?.().catch(() => null);
    for (const change of changes ?? []) await recordChange(change, context);
    if (changes) await store.fileChanges.set(task, previous);
  }
}

type ChangeFinder = () => Promise<FileChange[] | null>;

/** Snapshots the directory and returns a function that lists the changes since. Either is null for too many files. */
async function watchDirectory({ store, task, directory, home, rules }: PolicyContext): Promise<ChangeFinder | null> {
  // The model can read the diff, so it must exclude files that `rules` hide from the model.
  const readAllowedTexts = (files: [string, Stats][]): Promise<FileTexts> => {
    const allowedFiles = files.filter(([name]) => canReadWithoutApproval(name, rules));
    return readFileTexts(directory, allowedFiles);
  };
  const previousChanges = await store.fileChanges.listByTask(task);
  const known = previousChanges.map(({ name }) => name).filter((name) => name !== ROOT_DIRECTORY_ENTRY);
  const old = await takeSnapshot(directory, home, known);
  if (!old) return null;
  const oldTexts = await readAllowedTexts([...old]);
  lastSnapshot = { directory, texts: oldTexts };
  const started = Date.now() - CLOCK_TOLERANCE_MS;

  return async () => {
    const now = await takeSnapshot(directory, home, [...known, ...old.keys()]);
    if (!now) return null;
    const isModified = (name: string): boolean => !isUnmodified(old.get(name), now.get(name));
    const names = [...new Set([...old.keys(), ...now.keys()])].filter(isModified);
    const texts = await readAllowedTexts([...now].filter(([name]) => isModified(name)));
    const knownInodes = new Set(
      [...oldTexts.values()].filter(({ text }) => text !== undefined).map(({ stats }) => stats.ino),
    );
    const ignoresChanged = names.some((name) => basename(name) === ".gitignore" && old.has(name));
    // Undo removes new files, so a file that may only have stopped being git-ignored does not count as new.
    const isNew = (stats?: Stats): boolean =>
      stats !== undefined && !ignoresChanged && (stats.birthtimeMs >= started || knownInodes.has(stats.ino));

    return names.flatMap((name): FileChange[] => {
      const before = !old.has(name) && isNew(now.get(name)) ? null : oldTexts.get(name)?.text;
      const after = now.has(name) ? texts.get(name)?.text : null;
      const file = { path: join(directory, name), name, mixed: false };
      if (before === undefined || after === undefined) return [{ ...file, before: null, after: null, uncovered: true }];
      return before === after ? [] : [{ ...file, before, after, mode: old.get(name)?.mode }];
    });
  };
}

async function recordChange(change: FileChange, { store, task }: PolicyContext): Promise<void> {
  const previous = await store.fileChanges.get(task, change.path);
  if (!previous) return store.fileChanges.set(task, change);
  if (change.uncovered) return store.fileChanges.set(task, { ...previous, uncovered: true });
  const mixed = previous.mixed || previous.after !== change.before;
  await store.fileChanges.set(task, { mode: change.mode, ...previous, after: change.after, mixed });
}

/** Wraps `execute_command` for a task: applies the user's rules, and records its changes for diff and undo. */
export function createTaskCommandTool(
  command: Tool,
  policyContext: Pick<PolicyContext, "store" | "home" | "rules">,
): Tool {
  return {
    ...command,
    run: (input, context) =>
      runWithChangeTracking({ ...policyContext, task: context.task, directory: context.folder }, () =>
        command.run(input, { ...context, rules: policyContext.rules }),
      ),
  };
}
