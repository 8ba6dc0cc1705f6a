import { join } from "node:path";
import { expect, test } from "vitest";
import { listStyles, loadStyle } from "../../src/mulmo/style.ts";
import { parseTheme } from "../../src/scenes/style-sheet.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { compileDraft, createDraft } from "./drafts.ts";

const anywhere = { grant: "anywhere" } as const;

function fromFile(json: unknown, files: Record<string, string> = {}) {
  return loadStyle(
    join(createTempDirectory({ "style.json": `\uFEFF${JSON.stringify(json)}`, ...files }), "style.json"),
    anywhere,
  );
}

test("styles of every kind are listed once and load as plain JSON", async () => {
  const names = (await listStyles()).map(({ name }) => name);
  expect(new Set(names).size).toBe(names.length);
  for (const name of [
    "light",
    "dark",
    "paper",
    "blueprint",
    "business",
    "ghibli_shorts",
    "slide_dark",
    "warm",
    "washi-paper",
  ]) {
    expect(names).toContain(name);
    const style = await loadStyle(name, anywhere);
    expect(JSON.parse(JSON.stringify(style))).toStrictEqual(style);
  }
});

test("slide themes and Markdown styles lend their colours", async () => {
  expect((await loadStyle("slide_dark", anywhere)).theme.colors).toEqual({
    background: "#0F172A",
    text: "#F8FAFC",
    accent: "#3B82F6",
  });
  expect((await loadStyle("washi-paper", anywhere)).theme).toMatchObject({
    colors: { text: "#3d3d3d", heading: "#8b0000" },
    backdrop: "background: #f5f0e6",
  });
});

test("a style names its speakers", async () => {
  expect((await loadStyle("sensei_and_taro", anywhere)).speakers).toEqual(["Announcer", "Student", "Teacher"]);
  expect((await loadStyle(null, anywhere)).speakers).toEqual([]);
});

test("an unknown name is answered with the nearest", async () => {
  await expect(loadStyle("buisness", anywhere)).rejects.toThrow(/buisness.*\bbusiness;/);
  await expect(loadStyle("ghibli", anywhere)).rejects.toThrow("ghibli_comic, ghibli_comic_strips, ghibli_shorts");
});

test.each([
  [{ theme: { colors: { accent: "red;}" } } }, '"theme.colors.accent"'],
  [{ theme: { colours: {} } }, '"theme.colours"'],
  [{ canvassize: {} }, '"canvassize"'],
  [{ canvasSize: { width: 0, height: 720 } }, '"canvasSize.width"'],
  [{ speechParams: { speakers: { Ann: {} } } }, '"speechParams.speakers.Ann.voiceId"'],
  [{ theme: { logo: "gone.png" } }, "gone.png"],
  [{ audioParams: { bgm: { kind: "path", path: "style.json" } } }, "Use one of .mp3"],
  [{ theme: { fonts: { body: { file: "style.json" } } } }, ".woff2"],
  [{ theme: { fonts: { body: "a'}" } } }, "theme.fonts.body"],
  [{ theme: { base: "sepia" } }, "theme.base"],
  [[], "not a JSON object"],
])("the file %j is refused with %s", async (json, words) => {
  await expect(fromFile(json)).rejects.toThrow(words);
});

test("an earlier script lends its look and its credit, but not its words", async () => {
  const { script: earlier } = await compileDraft(
    createDraft(undefined, { title: "Older", lang: "ja" }),
    await loadStyle("dark", anywhere),
  );
  const { script } = await compileDraft(
    createDraft(),
    await fromFile({ ...earlier, $mulmocast: { version: "1.0", credit: "closing" } }),
  );
  expect(script).toMatchObject({ lang: "en", $mulmocast: { version: "1.1", credit: "closing" } });
  expect(JSON.stringify(script)).not.toContain("Older");
  expect(script.textSlideParams?.cssStyles[0]).toContain("--background:#101218");
});

test("local pictures are embedded, and music travels beside the script", async () => {
  const json = {
    theme: { base: "dark", colors: { accent: "#0f8" }, logo: "brand/logo.svg" },
    imageParams: { backgroundImage: { source: { kind: "path", path: "brand/paper.png" } } },
    audioParams: { bgm: { kind: "path", path: "brand/tune.MP3" } },
  };
  const style = await fromFile(json, {
    "brand/logo.svg": "<svg/>",
    "brand/paper.png": "paper",
    "brand/tune.MP3": "tune",
  });
  const { script, files } = await compileDraft(createDraft(), style);
  expect(style.theme.colors).toEqual({ background: "#101218", text: "#f3f1ec", accent: "#0f8" });
  expect(Object.values(files)).toEqual([btoa("tune")]);
  expect(script.audioParams).toEqual({ bgm: { kind: "path", path: Object.keys(files)[0] } });
  expect(JSON.stringify(script)).toContain(`url(data:image/svg+xml;base64,${btoa("<svg/>")})`);
  expect(JSON.stringify(script)).toContain(`data:image/png;base64,${btoa("paper")}`);
  expect(JSON.stringify(script)).not.toContain("brand/");
});

test("a font file is embedded once, however many roles use it", async () => {
  const font = { file: "brand/font.woff2" };
  const json = { theme: { base: "paper", fonts: { body: font, heading: font, code: "Fira Code" } } };
  const { script } = await compileDraft(createDraft(), await fromFile(json, { "brand/font.woff2": "wOF2data" }));
  const rules = [script.textSlideParams?.cssStyles ?? []].flat();
  expect(rules.filter((rule) => rule.includes(`data:font/woff2;base64,${btoa("wOF2data")}`))).toHaveLength(1);
  const { base, fonts, fontFiles = {} } = parseTheme(rules);
  const [family] = Object.keys(fontFiles);
  expect([base, fonts]).toEqual(["paper", { body: family, heading: family, code: "Fira Code" }]);
});

test("a granted folder holds both the style and what it names", async () => {
  const root = createTempDirectory({
    "in/good.json": "{}",
    "in/bad.json": '{"theme":{"logo":"../a.png"}}',
    "a.png": "a",
    "out.json": "{}",
  });
  const grant = { folder: join(root, "in") };
  expect((await loadStyle("good.json", { grant })).name).toBe("good.json");
  for (const path of ["bad.json", "../out.json"])
    await expect(loadStyle(path, { grant })).rejects.toMatchObject({ code: "access" });
});
