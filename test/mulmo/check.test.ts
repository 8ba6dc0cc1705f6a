import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { schemaMessages } from "../../src/messages/script-check.ts";
import { accessMessages } from "../../src/messages/sources.ts";
import { checkScript } from "../../src/mulmo/check/check-script.ts";
import { parseScript } from "../../src/mulmo/check/parse-script.ts";
import { readScript } from "../../src/mulmo/read-script.ts";
import { loadStyle } from "../../src/mulmo/style.ts";
import { normalizeForSpeech } from "../../src/text/normalize-for-speech.ts";
import { toPlainText } from "../../src/text/plain-text.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { compileDraft, createBeat, createDraft, createSlides } from "./drafts.ts";

const createMarkdownBeat = (text: unknown) => ({ image: { type: "markdown", markdown: text } });
const createBulletsBeat = (...all: string[]) => ({
  image: { type: "textSlide", slide: { title: "Tides", bullets: all } },
});
const createMermaidBeat = (text: string) => ({
  image: { type: "mermaid", title: "Flow", code: { kind: "text", text } },
});
const createImageBeat = (path: string) => ({ image: { type: "image", source: { kind: "path", path } } });
const buildScript = (...beats: object[]) => ({
  $mulmocast: { version: "1.1" },
  beats: beats.map((beat) => ({ text: "The tide turns.", ...createMarkdownBeat("# Tides"), ...beat })),
});
const check = (script: unknown) => checkScript(script, { directory: createTempDirectory({ "tide.png": "" }) });

test.each<[string, object]>([
  ["error unknown_speaker", { speaker: "constructor" }],
  ["error missing_file", createImageBeat("moon.png")],
  ["error duplicate_id", { id: "first" }],
  ["error unsafe_id", { id: "../../x" }],
  ["warning no_visual", { image: undefined }],
  ["error missing_beat", { image: { type: "beat", id: "nowhere" } }],
  ["error missing_beat", { id: "self", image: { type: "beat", id: "self" } }],
  ["error long_narration", { text: "Tide. ".repeat(700) }],
  ["warning spoken_markup", { text: "It is **very** high." }],
  ["warning spoken_markup", { text: "Wait <break time='1s'/> here." }],
  ["warning crowded_slide", createBulletsBeat(...Array.from({ length: 30 }, (_, index) => `Point ${index}`))],
  ["error bad_chart,warning network", { image: { type: "chart", title: "Cost", chartData: { labels: ["a"] } } }],
  ["error bad_diagram,warning network", createMermaidBeat("graph TD\nA[Cost (USD)] --> B")],
  ["error bad_diagram,warning network", createMarkdownBeat("```mermaid\nflowchart LR\nA[Cost (USD)]\n```")],
  ["warning network", createMermaidBeat('graph TD\nA["Cost (USD)"] --> B[(Store)]')],
  ["warning network", createMarkdownBeat("![tide](https://example.com/tide.png)")],
  ["warning lost_text", createBulletsBeat("List<String>")],
  ["warning lost_text", createBulletsBeat("2*3*4")],
  ["warning lost_text", createMarkdownBeat("| a |\n|---|\n| __init__ |")],
  ["warning literal_asterisks", createMarkdownBeat("これは**「重要」**です")],
  ["error active_content", createBulletsBeat("<script>document.title = 1</script>")],
  ["error active_content", createMarkdownBeat("<iframe src='file:///notes.txt'></iframe>")],
  ["error active_content", createMarkdownBeat("<img alt='>' src=x onerror=go()>")],
  ["error no_renderer", { image: { type: "web", url: "https://example.com" } }],
  [
    "",
    createMarkdownBeat([
      "`List<String>`, **bold**, 2 * 3 * 4, これは**重要**です",
      "```html",
      "<script></script>",
      "```",
    ]),
  ],
  ["", createMarkdownBeat("[A link](https://example.com) and <a href='https://example.com'>another</a>")],
  ["", createImageBeat("tide.png")],
  ["", { hidden: true, id: "first", speaker: "Nobody" }],
])("a second beat gives [%s] when it is %j", async (expected, beat) => {
  const findings = await check(buildScript({ id: "first" }, beat));
  expect(findings.map(({ severity, code }) => `${severity} ${code}`).join()).toBe(expected);
  expect(findings.filter((finding) => finding.beat !== 1)).toEqual([]);
});

test("a script whose every beat is hidden is an error of the whole", async () => {
  expect(await check(buildScript({ hidden: true }))).toMatchObject([{ code: "all_hidden", beat: null }]);
});

test("schema faults name the beat and the field in plain words", async () => {
  const script = buildScript(
    { txt: "" },
    { text: 3 },
    { image: { type: "textSlide", slide: {} } },
    { image: { type: "x" } },
  );
  expect(await check(script)).toMatchObject([
    { beat: 0, message: schemaMessages.unknownKeys(["txt"]) },
    { beat: 1, message: schemaMessages.wrongType("text", "string") },
    { beat: 2, message: schemaMessages.missing("image.slide.title") },
    { beat: 3, message: { en: expect.stringMatching(/image\.type.*"markdown", "web"/) } },
  ]);
  for (const json of [null, 3, [], { beats: [] }, { $mulmocast: null }])
    expect((await check(json))[0]).toMatchObject({ code: "schema", severity: "error" });
});

test("a media path outside the grant is an error, whether or not the file exists", async () => {
  const directory = join(createTempDirectory({ "tide.png": "", "inside/keep.txt": "" }), "inside");
  const [finding] = await checkScript(buildScript(createImageBeat("../tide.png")), {
    directory,
    grant: { folder: directory },
  });
  expect(finding?.message.en).toContain(accessMessages.outside("").en);
});

test("mulmocast's own valid samples have no error but for media that it does not ship", async () => {
  const root = "node_modules/mulmocast/scripts";
  const errors: string[] = [];
  let valid = 0;
  for (const name of readdirSync(root, { recursive: true, encoding: "utf8" }).filter((one) => one.endsWith(".json"))) {
    const json: unknown = JSON.parse(readFileSync(join(root, name), "utf8"));
    if (!parseScript(json).script) continue;
    valid++;
    for (const { severity, code, beat, message } of await checkScript(json, { directory: dirname(join(root, name)) }))
      if (severity === "error" && code !== "missing_file") errors.push(`${name} ${beat} ${code} ${message.en}`);
  }
  expect(valid).toBeGreaterThan(120);
  expect(errors).toEqual([]);
});

test(
  "whatever a draft says, its script has no finding but text that is too long for a scene",
  { tags: "slow" },
  async () => {
    const style = await loadStyle("light", { grant: "anywhere" });
    const pieces = [
      ..."<script>go()</script>|<iframe src='file:///a'>|List<String>|2*3*4|__init__|これは**「重要」**です|../../x".split(
        "|",
      ),
      ..."```mermaid\n|![a](https://example.com/a.png)|https://example.com/a|url(//a.b)|</style>|# |- |* |`|\n\n| ".split(
        "|",
      ),
      ..."constructor|' onload='go()|&lt;b&gt;|\\|\u0000|file:".split("|"),
      "Tide. ".repeat(800),
    ];
    const text = fc
      .array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: "grapheme" }), fc.string()), { maxLength: 5 })
      .map((all) => all.join(""));
    const beat = fc
      .tuple(text, text, text, fc.integer({ min: 1, max: 30 }), fc.nat())
      .map(([speaker, narration, slideText, count, pick]) => {
        const slides = createSlides(slideText, count);
        return createBeat({
          speaker,
          text: normalizeForSpeech(toPlainText(narration)),
          slide: slides[pick % slides.length]!,
        });
      });
    const sections = fc.array(fc.record({ heading: text, beats: fc.array(beat, { minLength: 1, maxLength: 3 }) }), {
      minLength: 1,
      maxLength: 3,
    });
    await fc.assert(
      fc.asyncProperty(text, sections, async (title, all) => {
        const { script } = await compileDraft(createDraft([], { title, sections: all }), style);
        const findings = await checkScript(JSON.parse(JSON.stringify(script)), { directory: "." });
        expect(findings.filter(({ code }) => code !== "crowded_slide")).toEqual([]);
      }),
      { seed: 3, numRuns: 50 },
    );
  },
);

test("a script is read past a byte-order mark, and bad JSON is named with its line", async () => {
  const directory = createTempDirectory({
    "a.json": '\uFEFF{"a": 1}',
    "b.json": '{\n"a": [1,\n2,],\n"b": 2\n}',
    "c.json": '{\n"a": 1\n"b": 2}',
  });
  expect((await readScript(join(directory, "a.json"), "anywhere")).script).toEqual({ a: 1 });
  for (const name of ["b.json", "c.json"])
    await expect(readScript(join(directory, name), "anywhere")).rejects.toThrow("at line 3.");
});
