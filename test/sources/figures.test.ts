import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import PDFDocument from "pdfkit";
import { expect, test } from "vitest";
import { loadPictures } from "../../src/authoring/load-pictures.ts";
import { cropFigures, loadPicture } from "../../src/sources/load-picture.ts";
import { parseFigureReference } from "../../src/sources/pdf/figure-reference.ts";
import { readPipedSource, readSource } from "../../src/sources/read-source.ts";
import type { Source } from "../../src/sources/source.ts";
import { createBeat, createDraft } from "../mulmo/drafts.ts";
import { startHttpServer } from "../support/http-server.ts";
import { createPdf, formatJapaneseLine, formatPdfLine, JAPANESE_FONTS } from "../support/pdf.ts";
import { readContent } from "./read.ts";

const OPTIONS = { grant: "anywhere" } as const;

const readPage = (...content: string[]) =>
  readContent("a.pdf", createPdf([content.join("")], { fonts: JAPANESE_FONTS }));
const listImages = ({ passages }: Source) => passages.flatMap(({ kind, text }) => (kind === "image" ? text : []));
/** The regions of the figures as `[x, y, width, height]`, rounded to 10 points. */
const listRegions = ({ pictures }: Source) =>
  Object.values(pictures).map((reference) => {
    const { x, y, width, height } = parseFigureReference(reference)!;
    return [x, y, width, height].map((value) => 10 * Math.round(value / 10));
  });

const formatProse = (x: number, y: number, lineCount = 3) =>
  Array.from({ length: lineCount }, (_, index) =>
    formatPdfLine("the tide rises and falls twice in each lunar day", x, y + 12 * index),
  ).join("");
/** A bar chart with a label, whose region is 200 by 100 points with its padding. */
const formatChart = (x: number, y: number) =>
  `q 0.5 g ${[4, 76, 156].map((offset) => `${x + offset} ${704 - y} 40 92 re f `).join("")}Q\n${formatPdfLine("Legend", x + 45, y + 30, 8)}`;

test("a drawing above its caption becomes an image, and its labels leave the text", async () => {
  const source = await readPage(
    formatPdfLine("Tidal ranges", 60, 90, 14),
    formatProse(60, 110),
    formatChart(60, 150),
    formatPdfLine("Months", 140, 258, 8),
    formatPdfLine("Figure 1: Range by month. Data are from Brest.", 60, 275),
    formatProse(60, 305),
  );
  expect(listImages(source)).toEqual(["![Range by month.](page-1-figure-1)"]);
  expect(listRegions(source)).toEqual([[60, 150, 200, 110]]);
  expect(source.text).toContain("(page-1-figure-1)\n\nFigure 1: Range by month. Data are from Brest.");
  expect(source.text).not.toMatch(/Legend|Months/);
});

test("figures in two columns, or stacked, are kept apart", async () => {
  const source = await readPage(
    formatChart(60, 100),
    formatPdfLine("Fig. 1. Left", 130, 215),
    formatChart(60, 240),
    formatPdfLine("Fig. 2. Below", 130, 355),
    formatProse(60, 390, 9),
    formatChart(320, 130),
    formatPdfLine("Fig. 3. Right", 390, 245),
    formatProse(320, 280, 18),
  );
  expect(listRegions(source)).toEqual([
    [60, 100, 200, 100],
    [60, 240, 200, 100],
    [320, 130, 200, 100],
  ]);
});

test("Japanese captions above their figures are matched to the figures below them", async () => {
  const source = await readPage(
    formatJapaneseLine("図1 月別の潮位", 60, 95),
    formatChart(60, 100),
    formatJapaneseLine("図2 年別の潮位", 60, 235),
    formatChart(60, 240),
    formatJapaneseLine("図2は年ごとの変化を示している。", 60, 370),
  );
  expect(listImages(source)).toEqual(["![月別の潮位](page-1-figure-1)", "![年別の潮位](page-1-figure-2)"]);
  expect(listRegions(source).map(([, y]) => y)).toEqual([100, 240]);
});

test("a caption beside its figure is found, and a banner is no part of it", async () => {
  const source = await readPage(
    "q 0.8 g 0 740 600 60 re f Q\n",
    formatPdfLine("Figure 1 Tides, as measured at the port, where", 60, 110),
    formatProse(60, 122, 5),
    formatChart(300, 100),
    formatProse(60, 260),
    formatProse(320, 260),
  );
  expect(listRegions(source)).toEqual([[300, 100, 200, 100]]);
});

test.each([
  [
    "a sentence that names a figure",
    [formatChart(60, 100), formatPdfLine("Figure 1 shows the Legend of the tides.", 60, 215)],
  ],
  [
    "a reference that wraps to the start of a line",
    [formatProse(60, 70, 2), formatPdfLine("Figure 1. Next", 60, 94), formatChart(60, 100)],
  ],
  ["a table", [formatChart(60, 100), formatPdfLine("Table 1: Ranges", 60, 215)]],
  [
    "framed text",
    [
      "50 600 250 100 re S\n",
      formatPdfLine("Legend", 60, 115),
      formatProse(60, 130, 5),
      formatPdfLine("Figure 1: A note", 60, 215),
    ],
  ],
])("%s is no figure, and its text is retained", async (_, content) => {
  const source = await readPage(...content);
  expect([source.pictures, source.text.includes("Legend")]).toEqual([{}, true]);
});

const FIGURE_PDF = createPdf([formatChart(60, 100) + formatPdfLine("Figure 1: Range", 60, 215) + formatProse(60, 250)]);

test("a piped PDF has no images, since it cannot be read again", async () => {
  expect(listImages(await readPipedSource(FIGURE_PDF, "stdin", {}))).toEqual([]);
});

test("the figure of a PDF that has changed since it was read fails to load", async () => {
  const source = await readContent("a.pdf", FIGURE_PDF);
  writeFileSync(join(source.base!, "a.pdf"), Buffer.concat([FIGURE_PDF, Buffer.from("\n")]));
  const pictures = await cropFigures(["page-1-figure-1"], source, OPTIONS);
  expect(await loadPicture("page-1-figure-1", { ...source, pictures }, OPTIONS)).toEqual({ status: "failed" });
});

test.for(["file", "URL"])("the figures that a draft shows are cropped from a %s", { tags: "slow" }, async (kind) => {
  const document = new PDFDocument({ size: [600, 800] });
  for (const [index, width] of [100, 300, 200].entries()) {
    if (index > 0) document.addPage({ size: [600, 800] });
    document.ellipse(300, 200, width / 2, 50).fill("navy");
    document.fillColor("black").text(`Figure ${index + 1}: An ellipse.`, 250, 265);
  }
  const bytes = await buffer(document.end() ?? document);
  const read = async () => readSource(`${await startHttpServer((_, response) => response.end(bytes))}/a.pdf`, OPTIONS);
  const source = { id: "s1", ...(await (kind === "URL" ? read() : readContent("50% #1.pdf", bytes))) };
  const beats = ["page-2-figure-1", "page-3-figure-1"].map((address) =>
    createBeat({ slide: { type: "picture", title: "Shapes", source: "s1", address, caption: "", credit: "" } }),
  );
  const { draft, notes } = await loadPictures(createDraft(beats), [source], OPTIONS);
  const pictures = draft.sections[0].beats.flatMap(({ slide }) => (slide.type === "picture" ? slide : []));
  expect(pictures.map(({ address, size }) => [address.slice(0, 14), size!.width / size!.height])).toEqual([
    ["data:image/png", expect.closeTo(3, 1)],
    ["data:image/png", expect.closeTo(2, 1)],
  ]);
  expect(notes).toEqual([]);
});

const PARAGRAPH =
  "The tide rises and falls twice in each lunar day, and its range depends on the shape of the coast. ".repeat(3);
const formatPage = (body: string) =>
  `<html><body><article><h1>Tides</h1><p>${PARAGRAPH}</p>${body}<p>${PARAGRAPH}</p></article></body></html>`;
const DRAWING = `<svg viewbox="0 0 400 200" width="100%" onload="run()"><title>Two tides</title>

<script>run()</script><rect width=90 height=40 fill=red /><svg><text>High&nbsp;& \`low\`</text></svg></svg>`;

test.each([
  ["a.md", `# Tides\n\n${PARAGRAPH}\n\n${DRAWING}\n\n${PARAGRAPH}`, "Two tides"],
  ["a.html", formatPage(`<figure>${DRAWING}<figcaption>A day at Brest</figcaption></figure>`), "A day at Brest"],
])("an inline SVG drawing of %s becomes a well-formed picture without scripts", async (name, content, label) => {
  const source = await readContent(name, content);
  expect([listImages(source), source.text.includes("High")]).toEqual([[`![${label}](embedded-1.svg)`], false]);
  expect(await loadPicture("embedded-1.svg", source, OPTIONS)).toMatchObject({ size: { width: 400, height: 200 } });
  const xml = Buffer.from(source.pictures["embedded-1.svg"].split(",")[1], "base64").toString();
  expect(xml).toContain(
    '<rect width="90" height="40" fill="red"></rect><svg><text>High\u00a0&#38; `low`</text></svg></svg>',
  );
  expect(xml).not.toContain("run()");
});

test("the inline drawing of a downloaded page loads without a request", async () => {
  let requestCount = 0;
  const origin = await startHttpServer((_, response) => response.end(requestCount++ ? "" : formatPage(DRAWING)));
  const source = await readSource(`${origin}/posts/tides.html`, OPTIONS);
  const address = /\((.*)\)$/.exec(listImages(source)[0])![1];
  expect([(await loadPicture(address, source, OPTIONS)).status, requestCount]).toEqual(["loaded", 1]);
});

test.each([
  ["an icon", '<svg viewBox="0 0 512 512"><path d="M0 0h9"/></svg>'],
  ["a hidden drawing", DRAWING.replace("<svg", '<svg aria-hidden="true"')],
  ["a drawing styled by its page", DRAWING.replace("fill=red", "class=bar")],
  ["a drawing nested 50,000 deep", DRAWING.replace("<rect", `${"<g>".repeat(50_000)}<rect`)],
  ["a listing", `\`\`\`html\n${DRAWING}\n\`\`\``],
])("%s is not a picture", async (_, markup) => {
  expect((await readContent("a.md", `${PARAGRAPH}\n\n${markup}\n`)).pictures).toEqual({});
});

test("an SVG file in an object element is an image", async () => {
  const source = await readContent("a.html", formatPage('<object type="image/svg+xml" data="img/tide.svg"></object>'));
  expect(listImages(source)).toEqual(["![](img/tide.svg)"]);
});
