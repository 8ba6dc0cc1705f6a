import { execFile, execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { getDocumentProxy } from "unpdf";
import { expect, test } from "vitest";
import { loadStyle } from "../../src/mulmo/style.ts";
import type { Scene } from "../../src/scenes/scene.ts";
import { createScenes } from "../export/scenes.ts";
import { compileDraft, createBeat, createDraft, ORDINARY_SLIDES } from "../mulmo/drafts.ts";
import { createCli } from "../support/cli.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { findChromium, isRoot } from "./chromium.ts";

async function compileScenes(scenes: Scene[], lang: string) {
  const draft = createDraft(
    scenes.map((slide) => createBeat({ slide })),
    { lang, title: "潮 <&> Tides" },
  );
  return compileDraft(draft, await loadStyle("dark", { grant: "anywhere" }));
}

/** Renders `script` with the command line, and reads the PDF with poppler and pdf.js. */
async function renderPdf(script: object) {
  const { run, directory } = createCli({ "tides.json": JSON.stringify(script) });
  expect(await run(["render", "tides.json", "--to", "pdf"])).toMatchObject({ code: 0 });
  const path = join(directory, "tides.pdf");
  const runPoppler = (program: string, ...args: string[]) =>
    execFileSync(program, [path, ...args], { encoding: "utf8" });
  const document = await getDocumentProxy(new Uint8Array(readFileSync(path)));
  type Outline = Awaited<ReturnType<typeof document.getOutline>>;
  const listTitles = (outline: Outline): string[] =>
    outline.flatMap(({ title, items }) => [title, ...listTitles(items)]);
  return {
    pages: runPoppler("pdftotext", "-")
      .split("\f")
      .slice(0, -1)
      .map((text) => text.replace(/\s+/g, " ")),
    fonts: runPoppler("pdffonts").trim().split("\n").slice(2),
    bookmarks: listTitles((await document.getOutline()) ?? []),
    info: (await document.getMetadata()).info,
  };
}

test("every scene type is one page with selectable text, embedded fonts and a bookmark", async () => {
  const title = "How a small harbour learned to read the tide, and what the pilots did about it";
  const scenes = createScenes("Tide gauge").map((scene, index) => ({ ...scene, title: `${title} ${index}` }));
  const { pages, fonts, bookmarks, info } = await renderPdf((await compileScenes(scenes, "en")).script);
  expect(pages).toEqual(scenes.map((scene) => expect.stringContaining(scene.title)));
  expect(bookmarks).toEqual(scenes.map((scene) => scene.title));
  expect(info).toMatchObject({ Title: "潮 <&> Tides" });
  expect(fonts.length).toBeGreaterThan(0);
  for (const font of fonts) expect(font).toMatch(/ yes +\w+ +yes +\d+ +\d+$/);
});

test("Japanese text is extracted as the same characters", async () => {
  const scenes = ORDINARY_SLIDES.ja.slice(0, 3);
  const { pages, bookmarks } = await renderPdf((await compileScenes(scenes, "ja")).script);
  const texts = pages.map((page) => page.replaceAll(" ", ""));
  expect(texts).toEqual(scenes.map(({ title }) => expect.stringContaining(title)));
  // These characters share their glyphs with Kangxi radicals.
  expect(texts[2]).toContain("1日2回ではなく、10分ごとの予報");
  expect(bookmarks).toEqual(scenes.map(({ title }) => title));
});

test("a foreign slide and the script's own CSS leave one page with selectable text for each beat", async () => {
  const { script } = await compileScenes(ORDINARY_SLIDES.en.slice(0, 3), "en");
  script.beats[1]!.image = { type: "textSlide", slide: { title: "Cranes" } };
  const rules = ["@page{size:100px 100px;margin:20px}main,div{break-after:page}", "/*</style><h1>Escaped</h1>*/"];
  script.textSlideParams = { cssStyles: [script.textSlideParams?.cssStyles ?? [], rules].flat() };
  const { pages } = await renderPdf(script);
  expect(pages).toHaveLength(3);
  expect(pages[1]).toContain("Cranes");
  expect(pages[2]).toContain("Warnings by radio");
  expect(pages.join()).not.toContain("Escaped");
});

test("mulmocast renders a script to a PDF with a page for each beat", async () => {
  const script = (await compileScenes([...ORDINARY_SLIDES.en.slice(0, 2), ...ORDINARY_SLIDES.ja.slice(-2)], "ja"))
    .script;
  const directory = createTempDirectory({ "tides.json": JSON.stringify(script) });
  // mulmocast drops Chromium's sandbox when CI is "true".
  const env = { ...process.env, PUPPETEER_EXECUTABLE_PATH: findChromium(), CI: String(isRoot) };
  const mulmo = resolve("node_modules/mulmocast/lib/cli/bin.js");
  await promisify(execFile)(process.execPath, [mulmo, "pdf", "tides.json", "-o", "out"], { cwd: directory, env });

  const name = readdirSync(join(directory, "out")).find((file) => file.endsWith(".pdf")) ?? "";
  const pdf = readFileSync(join(directory, "out", name), "latin1");
  expect(pdf.match(/\/Type \/Page\b/g)).toHaveLength(4);
  expect(pdf.match(/\/Subtype \/Image/g)).toHaveLength(4);
});
