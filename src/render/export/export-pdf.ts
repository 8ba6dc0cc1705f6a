import type { Browser } from "puppeteer-core";
import { escapeHtml } from "../../scenes/html-text.ts";
import { FULL_WIDTH } from "../../scenes/text-layout.ts";
import { addSceneFonts, drawPages, SHRINK_TO_FIT } from "../draw-slides.ts";
import type { RenderContext } from "../render-context.ts";
import type { PlannedBeat, RenderPlan } from "../render-plan.ts";
import { closeBrowser, launchBrowser, openOfflinePage, toBrowserError } from "../video/browser.ts";
import { buildPlanFontFaces, drawStill, scopeStyleSheet } from "./draw-still.ts";

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:";
/** Further slides are printed as images: each frame takes memory, and Chromium allows 1,000 in a page. */
const MAX_FRAME_COUNT = 200;
const FRAME_STYLE = "all:initial!important;display:block!important;width:100%!important;height:100%!important";

/** Prints the finished still of each beat of `plan` as one page of a tagged PDF, with a bookmark for each heading. */
export async function exportPdf(plan: RenderPlan, context: RenderContext): Promise<Buffer> {
  const pageBeats = plan.beats.filter(({ visual }) => visual.type === "page");
  await drawPages({ ...plan, beats: pageBeats.slice(MAX_FRAME_COUNT) }, context);
  const html = await buildDocument(plan);
  let browser: Browser | undefined;
  try {
    browser = await launchBrowser(context);
    const page = await openOfflinePage(browser, plan.canvas);
    await page.setContent(html, { timeout: 0 });
    for (const frame of page.mainFrame().childFrames()) await frame.evaluate(SHRINK_TO_FIT);
    const options = { preferCSSPageSize: true, printBackground: true, tagged: true, outline: true, timeout: 0 };
    return Buffer.from(await page.pdf(options));
  } catch (cause) {
    throw toBrowserError(cause, context.signal);
  } finally {
    await closeBrowser(browser);
  }
}

/** Chromium builds a bookmark from the glyphs of a heading, so each line break between words needs a space. */
function separateHeadingLines(html: string): string {
  return html.replace(/^<h[12] .*/gm, (heading) =>
    heading.replace(/(.)<br>(?=(.))/gu, (match, before: string, after: string) =>
      before === "-" || FULL_WIDTH.test(before + after) ? match : `${before} <br>`,
    ),
  );
}

/** A slide that is not a scene has a style sheet of its own, and so is printed in a frame. */
async function buildPage(beat: PlannedBeat, plan: RenderPlan): Promise<string> {
  if (beat.visual.type === "page") {
    const source = escapeHtml(addSceneFonts(beat.visual.html, plan.theme)).replaceAll('"', "&quot;");
    return `<iframe sandbox="allow-same-origin" style="${FRAME_STYLE}" srcdoc="${source}"></iframe>`;
  }
  const still = separateHeadingLines((await drawStill(beat, plan)).html);
  return `<div class="scene-root"><div class="scene-body">${still}</div></div>`;
}

async function buildDocument(plan: RenderPlan): Promise<string> {
  const pages: string[] = [];
  for (const beat of plan.beats) pages.push(await buildPage(beat, plan));
  const [width, height] = [`${plan.canvas.width}px`, `${plan.canvas.height}px`];
  const pageCss = `@page{size:${width} ${height}!important;margin:0!important}html,body{all:initial!important;display:block!important}
body>main{all:initial!important;display:block!important;width:${width}!important;height:${height}!important;contain:strict!important;break-inside:avoid!important}`;
  const styles = [pageCss, buildPlanFontFaces(plan, pages), scopeStyleSheet(plan.styleSheet)];
  return [
    `<!doctype html><html lang="${encodeURIComponent(plan.lang)}"><meta charset="utf-8">`,
    `<meta http-equiv="content-security-policy" content="${POLICY}"><title>${escapeHtml(plan.title)}</title>`,
    ...styles.map((css) => `<style>${css.replace(/<\/style/gi, "<\\/style")}</style>`),
    ...pages.map((page) => `<main>${page}</main>`),
  ].join("");
}
