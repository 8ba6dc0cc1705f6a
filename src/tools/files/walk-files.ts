import { type Dirent, readdirSync } from "node:fs";
import { stat } from "node:fs/promises";
import { join, posix } from "node:path";
import { setImmediate } from "node:timers/promises";
import { createContext, Script } from "node:vm";
import ignore, { type Ignore } from "ignore";
import picomatch from "picomatch";
import { getPathDenialReason, type ResolvedPath, resolveToolPath } from "../policy/resolve-path.ts";
import type { BuiltInToolContext } from "../tool.ts";
import { tryRead, tryReadTextSync } from "./read-text.ts";

const TIME_SLICE_MS = 10;
let nextYieldTime = 0;
const MATCH_TIMEOUT_MS = 1000;
const SKIPPED_NAMES = [".git", "node_modules"];
const BATCH_SIZE = 500;

/**
 * Yields if the current time slice has expired. Scans of many files use synchronous file system calls, which cost a
 * tenth as much, and call this between files.
 */
export async function yieldToEventLoop(): Promise<void> {
  if (performance.now() < nextYieldTime) return;
  await setImmediate();
  nextYieldTime = performance.now() + TIME_SLICE_MS;
}

const matchScript = new Script("work()");
let vmContext: object | undefined;

/** Runs pattern matching under `MATCH_TIMEOUT_MS`. Only a `vm` script's timeout can interrupt a regular expression. */
export function runWithMatchTimeout<Value>(match: () => Value): Value {
  vmContext ??= createContext({});
  try {
    return matchScript.runInContext(Object.assign(vmContext, { work: match }), { timeout: MATCH_TIMEOUT_MS });
  } catch (cause) {
    throw new Error("The pattern takes too long to match. Use a simpler one, without nested repetition.", { cause });
  }
}

type File = Pick<ResolvedPath, "path" | "name">;
/** The rules of the .gitignore in directory `base`. */
type IgnoreFile = { base: string; rules: Ignore };
type Entry = { entry: Dirent; name: string; ignores: IgnoreFile[] };

/**
 * Yields the files under `path` that policy allows to be read, breadth first. Directory symlinks are not followed, and
 * git-ignored files are skipped unless `path` itself is ignored. A `glob` without a slash matches the base name.
 */
export async function* walkFiles(
  { path, glob }: { path?: string | null; glob?: string | null },
  { folder, signal, canRead = () => true }: Pick<BuiltInToolContext, "folder" | "signal" | "canRead">,
): AsyncGenerator<File> {
  const start = await resolveToolPath(path || ".", folder);
  const stats = await stat(start.path).catch(() => null);
  if (!stats) throw new Error(`${start.name} does not exist.`);
  if (!stats.isDirectory()) return yield* canRead(start.name) ? [start] : [];

  const matches = glob ? picomatch(glob, { dot: true, basename: !glob.includes("/") }) : () => true;
  const matchesGlob = (name: string): boolean =>
    matches(name) || (start.name !== "." && matches(name.slice(start.name.length + 1)));
  const ancestorIgnores = readAncestorIgnoreFiles(start.name, folder);
  const isStartIgnored = start.name !== "." && runWithMatchTimeout(() => isIgnored(`${start.name}/`, ancestorIgnores));
  const queue = [{ base: start.name, inherited: isStartIgnored ? [] : ancestorIgnores }];

  for (const batch of readEntryBatches(queue, folder)) {
    await yieldToEventLoop();
    signal.throwIfAborted();
    const included = runWithMatchTimeout(() =>
      batch.filter(({ entry, name, ignores }) =>
        entry.isDirectory() ? !isIgnored(`${name}/`, ignores) : matchesGlob(name) && !isIgnored(name, ignores),
      ),
    );
    for (const { entry, name, ignores } of included) {
      if (SKIPPED_NAMES.includes(entry.name) || getPathDenialReason(name, false)) continue;
      if (entry.isDirectory()) queue.push({ base: name, inherited: ignores });
      else if (entry.isFile() && canRead(name)) yield { path: join(folder, name), name };
      else if (entry.isSymbolicLink()) {
        const target = await resolveToolPath(name, folder).catch(() => null);
        if (target?.names.every(canRead) && (await stat(target.path)).isFile()) yield { path: target.path, name };
      }
    }
  }
}

/** Yields the entries of the directories in `queue`, which may grow. Batched, as each match timeout starts a thread. */
function* readEntryBatches(queue: { base: string; inherited: IgnoreFile[] }[], directory: string): Generator<Entry[]> {
  const batch: Entry[] = [];
  for (const [index, { base, inherited }] of queue.entries()) {
    const entries = tryRead(() => readdirSync(join(directory, base), { withFileTypes: true })) ?? [];
    const hasIgnoreFile = entries.some(({ name }) => name.toLowerCase() === ".gitignore");
    const ignores = hasIgnoreFile ? [...inherited, ...readIgnoreFile(base, directory)] : inherited;
    for (const entry of entries) {
      const name = base === "." ? entry.name : `${base}/${entry.name}`;
      if (batch.push({ entry, name, ignores }) === BATCH_SIZE) yield batch.splice(0);
    }
    if (index === queue.length - 1 || index % BATCH_SIZE === 0) yield batch.splice(0);
  }
}

/** The nearest .gitignore with a matching rule decides. */
function isIgnored(name: string, ignores: IgnoreFile[]): boolean {
  const verdicts = ignores.map(({ base, rules }) => rules.test(base === "." ? name : name.slice(base.length + 1)));
  return verdicts.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}

function readIgnoreFile(base: string, directory: string): IgnoreFile[] {
  const text = tryReadTextSync(join(directory, base, ".gitignore"));
  return text ? [{ base, rules: ignore({ allowRelativePaths: true }).add(text) }] : [];
}

function readAncestorIgnoreFiles(name: string, directory: string): IgnoreFile[] {
  if (name === ".") return [];
  const parent = posix.dirname(name);
  return [...readAncestorIgnoreFiles(parent, directory), ...readIgnoreFile(parent, directory)];
}
