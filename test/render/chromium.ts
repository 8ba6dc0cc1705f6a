import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { launch } from "puppeteer-core";

/** Chromium refuses to start its sandbox as root. */
export const isRoot = process.getuid?.() === 0;

export function findChromium() {
  const onPath = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((directory) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(directory, name)));
  const path = process.env.PUPPETEER_EXECUTABLE_PATH || onPath.find((candidate) => existsSync(candidate));
  if (!path) throw new Error("Install Chromium, or set PUPPETEER_EXECUTABLE_PATH.");
  return path;
}

export function openChromium() {
  return launch({ executablePath: findChromium(), args: isRoot ? ["--no-sandbox"] : [] });
}
