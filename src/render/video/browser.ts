import { mkdtemp } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import type { Browser, Page } from "puppeteer-core";
import { CallsheetError } from "../../messages/callsheet-error.ts";
import { renderMessages } from "../../messages/render.ts";
import type { Canvas } from "../../scenes/stage.ts";
import {
  buildProgramEnvironment,
  extractFailureReason,
  findChromium,
  findExecutable,
  isRoot,
  requireDependency,
} from "../../speech/external-programs.ts";

const HEADLESS_SHELL_NAMES = ["chromium-headless-shell", "chrome-headless-shell"];
/** Software rendering with grayscale antialiasing, so that pixels depend on neither the GPU nor the display. */
const RENDERING_FLAGS = ["--disable-gpu", "--disable-lcd-text", "--font-render-hinting=none"];
/** An animated GIF or SVG stays at its first frame, whenever it is captured. */
const STILL_IMAGES_FLAG = "--blink-settings=imageAnimationPolicy=2";
/** How long an abort waits for a launch in progress, so that the error listeners are in place. */
const LAUNCH_GRACE_MS = 600;

/** The headless shell starts and captures faster than the full browser. `PUPPETEER_EXECUTABLE_PATH` overrides both. */
export function findBrowser(): string | undefined {
  const shellPath = HEADLESS_SHELL_NAMES.map(findExecutable).find(Boolean);
  return process.env.PUPPETEER_EXECUTABLE_PATH ? findChromium() : (shellPath ?? findChromium());
}

/** Launches Chromium with its profile in `directory`. It is killed on abort, and exits when this process does. */
export async function launchBrowser({
  directory,
  signal,
}: {
  directory: string;
  signal?: AbortSignal;
}): Promise<Browser> {
  const executablePath = requireDependency("chromium", findBrowser());
  // Resolved at run time, so that it stays out of the bundle.
  const entry = pathToFileURL(createRequire(import.meta.url).resolve("puppeteer-core")).href;
  const { launch }: typeof import("puppeteer-core") = await import(entry);
  const userDataDir = await mkdtemp(join(directory, "browser-"));
  signal?.throwIfAborted();
  const killController = new AbortController();
  const launching = launch({
    executablePath,
    headless: /headless.shell/.test(executablePath) ? "shell" : true,
    args: [...RENDERING_FLAGS, STILL_IMAGES_FLAG, ...(isRoot ? ["--no-sandbox"] : [])],
    env: buildProgramEnvironment(directory),
    userDataDir,
    // Chromium exits when the pipe closes, even if this process was killed.
    pipe: true,
    signal: killController.signal,
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
  }).then((browser) => {
    // A killed browser resets its pipes after Puppeteer has removed its own error listeners.
    for (const stream of browser.process()?.stdio ?? []) stream?.on("error", () => {});
    return browser;
  });
  const killBrowser = async (): Promise<void> => {
    await Promise.race([Promise.allSettled([launching]), sleep(LAUNCH_GRACE_MS, undefined, { ref: false })]);
    killController.abort();
  };
  signal?.addEventListener("abort", () => void killBrowser(), { once: true });
  return launching;
}

/** Opens a page that runs no script of its own and fetches nothing. `page.evaluate` still works. */
export async function openOfflinePage(browser: Browser, { width, height }: Canvas): Promise<Page> {
  // A background tab would not be painted.
  const page = await browser.newPage({ type: "window" });
  await Promise.all([page.setJavaScriptEnabled(false), page.setOfflineMode(true), page.setViewport({ width, height })]);
  return page;
}

/** Resolves when `browser` has exited, also if it crashed or was killed before. */
export async function closeBrowser(browser: Browser | undefined): Promise<void> {
  await browser?.close().catch(() => {});
}

/** The error to throw when a browser operation fails with `cause`. */
export function toBrowserError(cause: unknown, signal: AbortSignal | undefined): unknown {
  if (signal?.aborted) return signal.reason;
  if (cause instanceof CallsheetError) return cause;
  return new CallsheetError("output", renderMessages.failed("Chromium", extractFailureReason(String(cause))), {
    cause,
  });
}
