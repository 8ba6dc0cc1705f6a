import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { readFileOrNull } from "../output/paths.ts";
import { findFfmpeg } from "../speech/external-programs.ts";
import { computeHash } from "../store/documents.ts";
import { createTempDirectory } from "../store/temp-directory.ts";
import { runWithRenderContext } from "./open-context.ts";
import { type BeatJob, type BeatPreparer, type BeatSettings, openBeatPreparer } from "./prepare-beat.ts";
import { findBrowser } from "./video/browser.ts";

// The process that runs a render publishes its uncached beats in a directory of the shared home. Any process claims a
// beat by creating a file there, and prepares it into the shared cache. Claims only avoid duplicate work: the publisher
// reads every result by its own cache key, and prepares whatever is missing.

const PARENT_NAME = "render-jobs";
const MANIFEST_NAME = "manifest.json";
const HEARTBEAT_NAME = "heartbeat";
const DONE_SUFFIX = ".done";
const POLL_INTERVAL_MS = 250;
/** Repeated for the workers that start or become idle later. */
const ANNOUNCE_INTERVAL_MS = 2000;
/** Covers an announcement and the start of a helper. */
const HEARTBEAT_TIMEOUT_MS = 5000;

/** Speech for the next beats overlaps the drawing of one beat per core. */
export const BEAT_CONCURRENCY = 2 * Math.min(availableParallelism(), 4);

interface Manifest {
  settings: BeatSettings;
  jobs: (BeatJob & { speechHash: string })[];
}

/** Beats are identified by their index in the published list. */
export interface SharedRender {
  /** False if another process has claimed the beat. */
  claimBeat: (index: number) => Promise<boolean>;
  /** Resolves when helpers have finished all of `indexes`, or when none of them shows a heartbeat. */
  waitForHelpers(indexes: number[], signal: AbortSignal): Promise<void>;
  /** Helpers stop within `POLL_INTERVAL_MS`. */
  close(): Promise<void>;
}

/** False if `jobs` need a browser that this machine lacks. */
export const hasBrowserFor = (jobs: BeatJob[]): boolean =>
  jobs.every(({ segment }) => !segment) || findBrowser() !== undefined;

const hashSpeech = (preparer: BeatPreparer, { beat }: BeatJob): string =>
  computeHash(JSON.stringify(preparer.getSpeechKey(beat)));

const claimBeat = (directory: string, index: number): Promise<boolean> =>
  writeFile(join(directory, `${index}.claim`), "", { flag: "wx" }).then(
    () => true,
    () => false,
  );

/** Offers `jobs` to other processes. `announce` sends them the name to pass to `helpWithRender`. */
export async function publishRender(
  { home, settings, jobs, preparer }: { home: string; settings: BeatSettings; jobs: BeatJob[]; preparer: BeatPreparer },
  { announce, onBeatDone }: { announce: (name: string) => Promise<void>; onBeatDone: (index: number) => void },
): Promise<SharedRender> {
  const manifest: Manifest = {
    settings: { ...settings, engine: preparer.engine },
    jobs: jobs.map((job) => ({ ...job, speechHash: hashSpeech(preparer, job) })),
  };
  await mkdir(join(home, PARENT_NAME), { recursive: true, mode: 0o700 });
  const directory = await createTempDirectory(join(home, PARENT_NAME));
  await writeFile(join(directory, MANIFEST_NAME), JSON.stringify(manifest));

  const doneIndexes = new Set<number>();
  let heartbeat = { value: "", timeMs: performance.now() };
  async function pollHelpers(): Promise<void> {
    const value = String((await readFileOrNull(join(directory, HEARTBEAT_NAME))) ?? "");
    if (value !== heartbeat.value) heartbeat = { value, timeMs: performance.now() };
    for (const name of await readdir(directory)) {
      const index = Number.parseInt(name);
      if (!name.endsWith(DONE_SUFFIX) || doneIndexes.has(index)) continue;
      doneIndexes.add(index);
      onBeatDone(index);
    }
  }
  const sendAnnouncement = (): void => void announce(basename(directory)).catch(() => {});
  sendAnnouncement();
  const timers = [
    setInterval(sendAnnouncement, ANNOUNCE_INTERVAL_MS),
    setInterval(() => void pollHelpers().catch(() => {}), POLL_INTERVAL_MS),
  ];
  return {
    claimBeat: (index) => claimBeat(directory, index),
    async waitForHelpers(indexes, signal) {
      while (
        performance.now() - heartbeat.timeMs < HEARTBEAT_TIMEOUT_MS &&
        !indexes.every((index) => doneIndexes.has(index))
      )
        await sleep(POLL_INTERVAL_MS, null, { signal });
    },
    async close() {
      for (const timer of timers) clearInterval(timer);
      await rm(directory, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/**
 * Prepares unclaimed beats of the published render `name`, from the last one backwards, and returns their count. It
 * skips a beat for which this machine has another voice than the publisher, and releases the claim of one that fails.
 */
export async function helpWithRender(name: string, home: string, stopSignal: AbortSignal): Promise<number> {
  const directory = join(home, PARENT_NAME, basename(name));
  const json = await readFile(join(directory, MANIFEST_NAME), "utf8").catch(() => undefined);
  if (!json) return 0;
  const { settings, jobs }: Manifest = JSON.parse(json);
  if (!hasBrowserFor(jobs) || !findFfmpeg()) return 0;
  const controller = new AbortController();
  return runWithRenderContext({ home, signal: AbortSignal.any([stopSignal, controller.signal]) }, async (context) => {
    const preparer = openBeatPreparer(settings, context);
    // The write fails once the publisher has removed the directory.
    const writeHeartbeat = (): Promise<void> => writeFile(join(directory, HEARTBEAT_NAME), randomUUID());
    const timer = setInterval(() => void writeHeartbeat().catch(() => controller.abort()), POLL_INTERVAL_MS);
    let preparedCount = 0;
    let failure: unknown;
    async function prepareUnclaimedBeat([index, job]: [number, Manifest["jobs"][number]]): Promise<void> {
      if (context.signal.aborted || hashSpeech(preparer, job) !== job.speechHash) return;
      if (!(await claimBeat(directory, index))) return;
      try {
        await preparer.prepareBeat(job);
        await writeFile(join(directory, `${index}${DONE_SUFFIX}`), "");
        preparedCount++;
      } catch (error) {
        if (!context.signal.aborted) failure = error;
        controller.abort();
        await rm(join(directory, `${index}.claim`), { force: true });
      }
    }
    const limit = pLimit(BEAT_CONCURRENCY);
    await Promise.allSettled([...jobs.entries()].toReversed().map((entry) => limit(prepareUnclaimedBeat, entry)));
    clearInterval(timer);
    await preparer.close();
    if (failure) throw failure;
    return preparedCount;
  });
}
