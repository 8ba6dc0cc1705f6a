import type { Browser } from "puppeteer-core";
import { openOfflinePage } from "./browser.ts";
import { type Composition, CONTAINER_ID, IMAGE_PLACEHOLDER } from "./composition.ts";
import type { Tile } from "./plan-frames.ts";
import { FRAME_RATE, type FrameFormat } from "./segment.ts";

/**
 * Runs in the page. The original of the scene is never painted. Each tile is a cropped copy of it, in which the
 * animated values at the tile's time are inline styles. A copy is a `body`, so that the rules for `body` apply to it.
 */
const PAGE_SCRIPT = `{
  const [fontStyle, style, animationStyle] = document.querySelectorAll("style");
  const [original, sheet] = [document.createElement("body"), document.createElement("div")];
  const hiddenContainer = Object.assign(document.createElement("div"), { id: "${CONTAINER_ID}" });
  hiddenContainer.style.cssText = "position:fixed;opacity:0;contain:strict";
  hiddenContainer.append(original);
  sheet.id = "sheet";
  document.body.replaceWith(hiddenContainer, sheet);
  let animations = [];
  let objectUrl = "";

  const setText = (element, text) => element.textContent === text || (element.textContent = text);

  globalThis.loadComposition = async ({ fontCss, css, animationCss, html, imageUrl }, width, height) => {
    sheet.replaceChildren();
    setText(fontStyle, fontCss);
    setText(style, css);
    setText(animationStyle, animationCss);
    URL.revokeObjectURL(objectUrl);
    const [, type, base64] = /^data:([^;,]+)[^,]*;base64,(.*)/s.exec(imageUrl ?? "") ?? [];
    // A short address is cheap to copy.
    objectUrl = base64 ? URL.createObjectURL(new Blob([decodeBase64(base64)], { type })) : "";
    original.innerHTML = html;
    original.style.cssText = "position:absolute;box-sizing:border-box;margin:0;contain:strict";
    Object.assign(original.style, { width: width + "px", height: height + "px" });
    const images = [...original.querySelectorAll("img[src='${IMAGE_PLACEHOLDER}']")];
    for (const image of images) image.src = objectUrl || (imageUrl ?? "");
    animations = document.getAnimations().filter(({ animationName }) => animationName?.startsWith("${CONTAINER_ID}-"));
    const results = await Promise.allSettled(images.map((image) => image.decode()));
    return results.every(({ status }) => status === "fulfilled");
  };

  const decodeBase64 = (base64) => {
    const binary = atob(base64);
    const bytes = new Uint8Array(binary.length);
    for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
    return bytes;
  };

  globalThis.drawSheet = async (tiles) => {
    sheet.replaceChildren();
    const tileElements = tiles.map(({ milliseconds, rect, x, y, captionHtml }) => {
      for (const animation of animations) animation.currentTime = milliseconds;
      for (const animation of animations) animation.commitStyles();
      const copy = original.cloneNode(true);
      Object.assign(copy.style, { left: -rect.x + "px", top: -rect.y + "px" });
      copy.insertAdjacentHTML("beforeend", captionHtml);
      const tile = document.createElement("div");
      tile.style.cssText = "all:initial;position:fixed;contain:strict";
      Object.assign(tile.style, { left: x + "px", top: y + "px", width: rect.width + "px", height: rect.height + "px" });
      tile.append(copy);
      return tile;
    });
    sheet.append(...tileElements);
    // Layout starts the loading of fonts.
    sheet.getBoundingClientRect();
    await Promise.allSettled([document.fonts.ready, ...[...sheet.querySelectorAll("img")].map((image) => image.decode())]);
  };
}`;

/** Animations and transitions of a user's style sheet would make a frame depend on the time of its capture. */
const PAGE_CSS = `#sheet *,#sheet ::before,#sheet ::after{animation:none!important;transition:none!important}`;
const PAGE_HTML = `<!doctype html><meta charset=utf-8><style></style><style></style><style></style><style>${PAGE_CSS}</style>`;

/** A browser page that captures one composition at a time. */
export interface CapturePage {
  /** Returns false if the composition's image cannot be decoded. */
  load(composition: Composition): Promise<boolean>;
  /** Returns a PNG that shows `tiles` of the loaded composition. */
  capture(tiles: Tile[]): Promise<Buffer>;
}

export async function openCapturePage(browser: Browser, format: FrameFormat): Promise<CapturePage> {
  const page = await openOfflinePage(browser, format);
  await page.setContent(PAGE_HTML);
  await page.evaluate(PAGE_SCRIPT);
  const session = await page.createCDPSession();
  let captions: Composition["captions"] = [];
  return {
    async load(composition) {
      captions = composition.captions;
      const color = composition.html ? undefined : { r: 0, g: 0, b: 0, a: 0 };
      await session.send("Emulation.setDefaultBackgroundColorOverride", { color });
      return (
        (await page.evaluate(`loadComposition(${JSON.stringify(composition)},${format.width},${format.height})`)) ===
        true
      );
    },
    async capture(tiles) {
      const timedTiles = tiles.map(({ frameIndex, ...tile }) => ({
        ...tile,
        milliseconds: (1000 * frameIndex) / FRAME_RATE,
        captionHtml: captions.find((one) => one.startFrame <= frameIndex && frameIndex < one.endFrame)?.html ?? "",
      }));
      await page.evaluate(`drawSheet(${JSON.stringify(timedTiles)})`);
      const width = Math.max(...tiles.map(({ x, rect }) => x + rect.width));
      const height = Math.max(...tiles.map(({ y, rect }) => y + rect.height));
      const clip = { x: 0, y: 0, width, height, scale: 1 };
      const { data } = await session.send("Page.captureScreenshot", { format: "png", optimizeForSpeed: true, clip });
      return Buffer.from(data, "base64");
    },
  };
}
