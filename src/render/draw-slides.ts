import { copyFile, stat, writeFile } from "node:fs/promises";
import { extname, join } from "node:path";
import type { Browser, Page } from "puppeteer-core";
import { renderMessages } from "../messages/render.ts";
import { listBeatDownloads, listStyleDownloads } from "../mulmo/check/downloads.ts";
import type { ParsedBeat, ParsedScript } from "../mulmo/check/parse-script.ts";
import { collectPathSources } from "../mulmo/style-assets.ts";
import { hashFile } from "../output/file-set.ts";
import { buildFontFaces } from "../scenes/fonts.ts";
import { createStage } from "../scenes/stage.ts";
import type { RenderContext } from "./render-context.ts";
import type { PlannedBeat, RenderPlan } from "./render-plan.ts";
import { type MulmocastJob, runMulmocast } from "./run-mulmocast.ts";
import { closeBrowser, launchBrowser, openOfflinePage, toBrowserError } from "./video/browser.ts";

/** An expression that scales a slide down to its window, once its fonts are loaded. */
export const SHRINK_TO_FIT = `document.fonts.ready.then(() => document.body.style.zoom = Math.min(1,
  innerWidth / Math.max(document.documentElement.scrollWidth, document.body.scrollWidth),
  innerHeight / Math.max(document.documentElement.scrollHeight, document.body.scrollHeight)))`;

/** The lines of a scene that was edited by hand are still broken for the bundled fonts. */
export function addSceneFonts(html: string, theme: RenderPlan["theme"]): string {
  return html.includes("class='slide scene") ? `${html}<style>${buildFontFaces(theme, html)}</style>` : html;
}

/** Replaces the `page` visuals of `plan` by images, drawn in one browser; mulmocast would launch one per slide. */
export async function drawPages({ beats, canvas, theme }: RenderPlan, context: RenderContext): Promise<void> {
  const { cache, directory } = context;
  const deviceScaleFactor = createStage(canvas, "en").width / canvas.width;
  let browser: Browser | undefined;
  let page: Page | undefined;
  try {
    for (const [index, beat] of beats.entries()) {
      if (beat.visual.type !== "page") continue;
      const { lines } = beat.visual;
      const html = addSceneFonts(beat.visual.html, theme);
      const path = cache.getPath([html, canvas, deviceScaleFactor], "png");
      if (!(await cache.has(path))) {
        context.uncachedBeats.add(beat.number);
        context.report({ type: "progress", message: renderMessages.drawing(index + 1, beats.length) });
        browser ??= await launchBrowser(context);
        page ??= await openOfflinePage(browser, canvas);
        await page.setViewport({ ...canvas, deviceScaleFactor });
        await page.setContent(html);
        await page.evaluate(SHRINK_TO_FIT);
        await writeFile(join(directory, "slide.png"), await page.screenshot({ optimizeForSpeed: true }));
        await cache.put(join(directory, "slide.png"), path);
      }
      beat.visual = { type: "image", path, lines };
    }
  } catch (cause) {
    throw toBrowserError(cause, context.signal);
  } finally {
    await closeBrowser(browser);
  }
}

/** Replaces the visuals of `beats` that only mulmocast can make by its images. Those of a movie are its first frame. */
export async function drawExternalVisuals(
  beats: PlannedBeat[],
  job: MulmocastJob,
  context: RenderContext,
): Promise<void> {
  const { cache } = context;
  const sources = new Set(beats.flatMap(({ visual }) => ("source" in visual ? visual.source : [])));
  const paths = new Map<ParsedBeat, string | undefined>();
  const uncachedSources: ParsedBeat[] = [];
  for (const source of sources) {
    const path = await getSlideCachePath(source, job.script, context);
    paths.set(source, path);
    if (!path || !(await cache.has(path))) uncachedSources.push(source);
  }
  if (uncachedSources.length > 0) {
    context.report({ type: "progress", message: renderMessages.delegating(uncachedSources.length) });
    const { beats: results } = await runMulmocast("images", uncachedSources, job, context);
    for (const [index, source] of uncachedSources.entries()) {
      const { imageFile, htmlImageFile: file = imageFile } = results[index] ?? {};
      const path = file && (paths.get(source) ?? cache.getPath(await hashFile(file), extname(file).slice(1)));
      paths.set(source, path);
      if (!file || !path || (await cache.has(path))) continue;
      // `file` may be a paid image, which stays in mulmocast's own cache.
      await copyFile(file, join(context.directory, "slide"));
      await cache.put(join(context.directory, "slide"), path);
    }
  }
  for (const beat of beats) {
    if (!("source" in beat.visual)) continue;
    const { source, lines } = beat.visual;
    const path = paths.get(source);
    // The bill says which paid images are new.
    if (source.image && uncachedSources.includes(source)) context.uncachedBeats.add(beat.number);
    if (path) beat.visual = { type: "image", path, lines };
  }
}

/** Undefined unless the image of `beat` depends only on the script and on local files. */
async function getSlideCachePath(
  beat: ParsedBeat,
  { canvasSize, textSlideParams, imageParams }: ParsedScript,
  { cache }: RenderContext,
): Promise<string | undefined> {
  if (beat.image?.type !== "markdown" && beat.image?.type !== "textSlide") return undefined;
  const inputs = [beat.image, beat.images, beat.textSlideParams, canvasSize, textSlideParams, imageParams];
  const downloads = [...listStyleDownloads({ textSlideParams, imageParams }), ...listBeatDownloads(beat)];
  if (downloads.length > 0) return undefined;
  const modificationTimes = await Promise.all(
    collectPathSources(inputs).map(async ({ path }) => (await stat(path)).mtimeMs),
  );
  return cache.getPath([inputs, modificationTimes], "png");
}
