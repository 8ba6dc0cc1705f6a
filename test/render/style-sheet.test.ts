import { createHash } from "node:crypto";
import { mulmoScriptSchema, MulmoPresentationStyleMethods } from "mulmocast/browser";
import type { Browser, Page } from "puppeteer-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { drawScene } from "../../src/scenes/render-html.ts";
import { buildSlideCss, parseTheme, updateSlideCss } from "../../src/scenes/style-sheet.ts";
import { THEMES } from "../../src/scenes/theme.ts";
import legacy from "../fixtures/slides-0.1.json" with { type: "json" };
import { openChromium } from "./chromium.ts";

const CANVAS = { width: 640, height: 360 };
const SCENES = [
  drawScene({ type: "title", title: "Tides", subtitle: "A primer" }, CANVAS, "en"),
  drawScene(
    { type: "steps", title: "Reading a table", steps: ["Find the port", "Read it"], icons: ["zap"] },
    CANVAS,
    "en",
  ),
  drawScene({ type: "code", title: "Height", code: "h = a * cos(t)" }, CANVAS, "ja"),
].map(({ lines }) => lines.join("\n"));

let browser: Browser;
let page: Page;
beforeAll(async () => {
  browser = await openChromium();
  page = await browser.newPage();
  await page.setViewport(CANVAS);
});
afterAll(() => browser.close());

/** Prepends mulmocast's default rules. */
function addDefaultRules(cssStyles: string[]) {
  const script = mulmoScriptSchema.parse({
    $mulmocast: { version: "1.1" },
    lang: "en",
    textSlideParams: { cssStyles },
    beats: [{}],
  });
  return [MulmoPresentationStyleMethods.getTextSlideStyle(script, script.beats[0]!)];
}

async function hashPixels(rules: string[], html: string) {
  await page.setContent(`<html><head><style>${rules.join("\n")}</style></head><body>${html}</body></html>`);
  return createHash("sha256")
    .update(await page.screenshot())
    .digest("hex");
}

test("updating a style sheet of version 0.1 changes no pixel of its slides", async () => {
  const updated = updateSlideCss(legacy.rules, "Tides");
  for (const html of [...legacy.slides, "<h1>Added by the user</h1>"])
    expect(await hashPixels(addDefaultRules(updated), html)).toBe(
      await hashPixels(addDefaultRules(legacy.rules), html),
    );
});

test("a slide of version 0.1 keeps its layout and takes the colours of a new theme", async () => {
  await hashPixels(buildSlideCss(THEMES.paper, "Tides", legacy.rules), legacy.slides[1]!);
  const values = await page.evaluate(() => [
    getComputedStyle(document.querySelector("li")!).display,
    getComputedStyle(document.querySelector("h2")!).color,
  ]);
  expect(values).toEqual(["flex", "rgb(43, 35, 28)"]);
});

test("neither the rules of version 0.1 nor mulmocast's change a pixel of a scene", async () => {
  const rules = buildSlideCss(parseTheme(legacy.rules), "Tides", legacy.rules.at(-1));
  for (const html of SCENES)
    expect(await hashPixels(addDefaultRules(updateSlideCss(legacy.rules, "Tides")), html)).toBe(
      await hashPixels(rules, html),
    );
});

test("a background image that mulmocast paints on the body shows behind a scene", async () => {
  const rules = buildSlideCss(THEMES.light, "Tides");
  const withImage = ["body{background-image:linear-gradient(pink,pink)}", ...rules];
  expect(await hashPixels(withImage, SCENES[1]!)).not.toBe(await hashPixels(rules, SCENES[1]!));
});

test("scenes and another tool's slides do not affect each other", async () => {
  const foreign = [
    "body{background:pink;letter-spacing:4px;text-align:right}h1,h2{color:red;border:solid;padding:9px}p{font-style:italic}",
  ];
  const updated = addDefaultRules(updateSlideCss(foreign, "Tides"));
  const slide = "<div class='slide card'><h2 class='bold'>Theirs</h2><p>Text</p></div>";
  expect(await hashPixels(updated, slide)).toBe(await hashPixels(addDefaultRules(foreign), slide));
  for (const html of SCENES)
    expect(await hashPixels(updated, html)).toBe(await hashPixels(updateSlideCss([], "Tides"), html));
});
