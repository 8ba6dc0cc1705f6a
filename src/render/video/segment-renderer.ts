import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { availableParallelism } from "node:os";
import { basename } from "node:path";
import pLimit from "p-limit";
import type { Browser } from "puppeteer-core";
import { CallsheetError } from "../../messages/callsheet-error.ts";
import { videoMessages } from "../../messages/video.ts";
import type { Canvas } from "../../scenes/stage.ts";
import { closeBrowser, launchBrowser, toBrowserError } from "./browser.ts";
import { type CapturePage, openCapturePage } from "./capture-page.ts";
import { buildComposition } from "./composition.ts";
import { encodeClip } from "./encode-clip.ts";
import { encodeComposition, type EncodeJob } from "./encode-composition.ts";
import { buildEncoderArguments, QUANTIZERS } from "./encoder.ts";
import { getFrameFormat, type SegmentSpec } from "./segment.ts";

/** Increment when a change to this directory alters the frames of an unchanged composition. */
const CACHE_VERSION = 1;
/** Each job has a page and an encoder, so this bounds memory. */
const MAX_JOB_COUNT = 4;

export interface SegmentRendererOptions {
  /** The script's canvas, of which only the aspect ratio counts. */
  size: Canvas;
  draft: boolean;
  /** For temporary files. */
  directory: string;
  signal?: AbortSignal;
}

export interface SegmentRenderer {
  /** A hash of what is drawn and how it is encoded. It does not depend on the beat's position or on file names. */
  getCacheKey(spec: SegmentSpec): Promise<string>;
  /** Writes the segment to `outputPath`. Concurrent calls are queued, and run one per core. */
  render(spec: SegmentSpec, outputPath: string, onFrame?: (doneFrameCount: number) => void): Promise<void>;
  /** Starts the browser ahead of the first `render`. */
  warmUp(): void;
  /** Aborts unfinished renders, and resolves when the browser and the encoders have exited. */
  close(): Promise<void>;
}

export function openSegmentRenderer({ size, draft, directory, ...options }: SegmentRendererOptions): SegmentRenderer {
  const format = getFrameFormat(size, draft);
  const closeController = new AbortController();
  const signal = AbortSignal.any([closeController.signal, ...(options.signal ? [options.signal] : [])]);
  const limit = pLimit(Math.min(availableParallelism(), MAX_JOB_COUNT));
  const renders = new Set<Promise<void>>();
  const idlePages: Promise<CapturePage>[] = [];
  let browser: Promise<Browser> | undefined;

  const openPage = async (): Promise<CapturePage> =>
    openCapturePage(await (browser ??= launchBrowser({ directory, signal })), format);

  const renderSegment = async (spec: SegmentSpec, outputPath: string, onFrame: EncodeJob["onFrame"]): Promise<void> => {
    signal.throwIfAborted();
    const { visual, frameCount } = spec;
    const composition = await buildComposition(spec, format);
    const job = { composition, format, frameCount, outputPath, directory, signal, onFrame };
    if (visual.kind === "clip" && composition.captions.length === 0) return encodeClip(visual, undefined, job);
    try {
      const page = await (idlePages.pop() ?? openPage());
      if (!(await page.load(composition))) {
        const name = visual.kind === "scene" ? visual.scene.title : basename(visual.path);
        throw new CallsheetError("script", videoMessages.unreadableImage(name));
      }
      await (visual.kind === "clip" ? encodeClip(visual, page, job) : encodeComposition(page, job));
      idlePages.push(Promise.resolve(page));
    } catch (cause) {
      const isFileError = cause instanceof Error && "syscall" in cause;
      throw isFileError ? cause : toBrowserError(cause, signal);
    }
  };

  return {
    async getCacheKey(spec) {
      const { visual, frameCount } = spec;
      const settings = [CACHE_VERSION, buildEncoderArguments([]), QUANTIZERS, format.width, format.height];
      const startSeconds = visual.kind === "clip" ? (visual.startSeconds ?? 0) : 0;
      const hash = createHash("sha256");
      hash.update(JSON.stringify([settings, frameCount, startSeconds, await buildComposition(spec, format)]));
      if (visual.kind === "clip") for await (const chunk of createReadStream(visual.path)) hash.update(chunk);
      return hash.digest("hex");
    },
    async render(spec, outputPath, onFrame = () => {}) {
      const render = limit(renderSegment, spec, outputPath, onFrame);
      renders.add(render);
      await render.finally(() => renders.delete(render));
      onFrame(spec.frameCount);
    },
    warmUp() {
      if (browser) return;
      const page = openPage();
      // A failure is reported by the render that takes this page.
      page.catch(() => {});
      idlePages.push(page);
    },
    async close() {
      closeController.abort();
      await Promise.allSettled([...renders, browser?.then(closeBrowser)]);
    },
  };
}
