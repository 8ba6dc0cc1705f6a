import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseHTML } from "linkedom";
import { expect, test } from "vitest";
import { buildPlayerData } from "../../src/render/export/build-player-data.ts";
import { scopeStyleSheet } from "../../src/render/export/draw-still.ts";
import { exportHtml } from "../../src/render/export/export-html.ts";
import { parsePlayerData } from "../../src/render/export/player/player-data.ts";
import { createBeat, createDraft } from "../mulmo/drafts.ts";
import { createCli } from "../support/cli.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { createPlan, PNG_BASE64 } from "./plans.ts";

function parsePlayer(html: Buffer) {
  const { document } = parseHTML(html.toString());
  return { document, data: parsePlayerData(document.querySelector("#player-data")!.textContent) };
}

test("a script becomes a player and a deck with no other program installed", { tags: ["slow"] }, async () => {
  const { run, directory } = createCli(
    { "notes.md": readFileSync("examples/article.en.md", "utf8") },
    { PATH: "", PUPPETEER_EXECUTABLE_PATH: "" },
  );
  expect(await run(["make", "notes.md", "--beats", "4", "-o", "talk.json"])).toMatchObject({ code: 0 });
  for (const format of ["html", "pptx"])
    expect(await run(["render", "talk.json", "--to", format])).toMatchObject({ code: 0 });
  const html = readFileSync(join(directory, "talk.html"));
  const { data } = parsePlayer(html);
  expect(data.beats).toHaveLength(4);
  expect(data.audio).toBeUndefined();
  expect(data.beats.flatMap(({ passages }) => passages).length).toBeGreaterThan(0);
  expect(html.includes(directory)).toBe(false);
  expect(readFileSync(join(directory, "talk.pptx")).includes("ppt/slides/slide4.xml")).toBe(true);
});

test("text cannot end the element that holds it", async () => {
  const text = "</script></title><!--<script>alert(1)</script>\u2028 $& Done.";
  const beat = createBeat({ text, citations: [{ source: "s1", quote: `\`${text}\`` }] });
  const { document, data } = parsePlayer(await exportHtml(await createPlan(createDraft([beat], { title: text }))));
  expect(document.querySelectorAll("script")).toHaveLength(2);
  expect(data.title).toBe(text);
  expect(data.beats[0]!.lines.map((line) => line.text).join("")).toBe(text);
});

test("each sentence has its beat's passages, with the best match first", async () => {
  const quotes = ["The *moon* pulls the water.", "Dredging had reshaped the [channel](../maps/channel.png)."];
  const text = "Dredging changed the channel. The moon pulls on the sea.";
  const beats = [createBeat({ text, citations: quotes.map((quote) => ({ source: "s1", quote })) }), createBeat()];
  const [cited, uncited] = (await buildPlayerData(await createPlan(createDraft(beats)))).beats;
  expect(cited!.lines.map((line) => line.passageIndexes)).toEqual([
    [1, 0],
    [0, 1],
  ]);
  expect(cited!.passages.map((passage) => passage.text)).toEqual([
    "The moon pulls the water.",
    "Dredging had reshaped the channel.",
  ]);
  expect(cited!.lines[0]!.end).toBeLessThanOrEqual(cited!.lines[1]!.start);
  expect(uncited!.lines).toMatchObject([{ passageIndexes: [] }]);
});

test.each([
  [
    "Tides",
    "https://ann:secret@example.com/tides?token=1&page=2",
    { title: "Tides", url: "https://example.com/tides?page=2" },
  ],
  ["Tides", "/home/ann/tides.md", { title: "Tides" }],
  ["Tides", "javascript:alert(1)", { title: "Tides" }],
  ["Wind/wave coupling", "notes.md", { title: "Wind/wave coupling" }],
  ["/home/ann/tides.md", "tides.md", { title: "tides.md" }],
  ["", "C:\\Users\\ann\\tides.md", { title: "tides.md" }],
])("the source %j from %j has no path, and only a web link", async (title, origin, expected) => {
  const plan = { ...(await createPlan(createDraft())), sources: [{ id: "s1", title, origin }] };
  expect((await buildPlayerData(plan)).sources).toEqual([expected]);
});

test("the words of a line have their offsets in the pronounced text", async () => {
  const plan = await createPlan(createDraft([createBeat({ text: "SQL is old." })]));
  plan.beats[0]!.pronunciations = { SQL: "sequel" };
  const [line] = (await buildPlayerData(plan)).beats[0]!.lines;
  expect(line!.words.map(([offset]) => line!.spokenText!.slice(offset))).toEqual(["sequel is old.", "is old.", "old."]);
});

test("an image and a font are embedded once, however many beats show them", async () => {
  const path = join(createTempDirectory(), "dot.png");
  writeFileSync(path, PNG_BASE64, "base64");
  const plan = await createPlan(createDraft(Array.from({ length: 4 }, () => createBeat())), {
    editScript({ beats }) {
      beats[1]!.image = { type: "beat" };
      beats[2]!.image = beats[3]!.image = { type: "image", source: { kind: "path", path } };
    },
  });
  const html = await exportHtml(plan);
  expect(html.toString().split(PNG_BASE64)).toHaveLength(2);
  const fonts = html.toString().match(/data:font\/woff2;base64,[\w+/]+/g)!;
  expect(new Set(fonts).size).toBe(fonts.length);
  const hasImage = parsePlayer(html).data.beats.map(({ visual }) => visual.html.includes(`base64,${PNG_BASE64}"`));
  expect(hasImage).toEqual([false, false, true, true]);
});

test("a slide's comments, and text deleted from a scene by hand, are left out", async () => {
  const slide = { type: "points", title: "Staff", points: ["Confidential", "Hiring"] };
  const plan = await createPlan(createDraft([createBeat({ slide }), createBeat()]), {
    editScript({ beats }) {
      const { image } = beats[0]!;
      image.markdown = image.markdown.map((line) => line.replace(">Confidential<", ">Redacted<"));
      beats[1]!.image = { type: "markdown", markdown: ["# Budget", "<!-- Unannounced", "cuts -->", "`<!-- code -->`"] };
    },
  });
  const html = await exportHtml(plan);
  expect(html.toString()).not.toMatch(/Confidential|Unannounced/);
  const [edited, commented] = parsePlayer(html).data.beats;
  expect(edited!.visual.html).toContain("Redacted");
  expect(commented!.visual.html).toContain("&lt;!-- code --&gt;");
});

test("scoping a style sheet changes selectors and viewport units, but not names, strings or URLs", () => {
  const unchanged = ".font-body,tbody{font:1em var(--body-font);content:'body 9vw';background:url(data:a/body+9vh)}";
  const css = scopeStyleSheet([":root{--a:1}html>body::after{right:9vmin}", unchanged]);
  expect(css).toContain(`.scene-root{--a:1}.scene-root>:where(.scene-body)::after{right:9cqmin}\n${unchanged}`);
});
