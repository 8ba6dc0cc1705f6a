import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import PDFDocument from "pdfkit";
import { expect, test, vi } from "vitest";
import { pdfMessages } from "../../src/messages/pdf.ts";
import { sourceMessages } from "../../src/messages/sources.ts";
import { createLineJoiner } from "../../src/sources/pdf/markdown.ts";
import { readSource } from "../../src/sources/read-source.ts";
import { startHttpServer } from "../support/http-server.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

type TextPlacement = [text: string, x: number, y: number, size?: number];

function buildPdf(pages: TextPlacement[][], options: PDFKit.PDFDocumentOptions = {}) {
  const pdf = new PDFDocument({ autoFirstPage: false, ...options });
  for (const page of pages) {
    pdf.addPage({ margin: 0 }).rect(0, 0, 5, 5).fill();
    for (const [text, x, y, size = 10] of page) pdf.fontSize(size).text(text, x, y, { lineBreak: false });
  }
  pdf.end();
  return buffer(pdf);
}

/** A page in a font that is not embedded, so that its codes mean something only through the named CMap. */
function buildCodedPdf(encoding: string, ordering: string, hex: string) {
  const content = `BT /F 12 Tf 72 400 Td <${hex}> Tj ET`;
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    "<</Type/Pages/Kids[3 0 R]/Count 1>>",
    "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
    `<</Length ${content.length}>>stream\n${content}\nendstream`,
    `<</Type/Font/Subtype/Type0/BaseFont/M/Encoding/${encoding}/DescendantFonts[6 0 R]>>`,
    `<</Type/Font/Subtype/CIDFontType0/BaseFont/M/CIDSystemInfo<</Registry(Adobe)/Ordering(${ordering})/Supplement 2>>/FontDescriptor<</FontName/M/Flags 4>>>>`,
  ];
  return `%PDF-1.4\n${objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join("")}trailer<</Root 1 0 R>>`;
}

const readPdf = (content: string | Uint8Array) =>
  readSource(join(createTempDirectory({ "a.pdf": content }), "a.pdf"), { grant: "anywhere" });
const layOutColumn = (x: number, y: number, lines: string[]) =>
  lines.map((text, index): TextPlacement => [text, x, y + 12 * index]);
const extractText = async (page: TextPlacement[]) => (await readPdf(await buildPdf([page]))).text;
const ONE_LINE: TextPlacement[][] = [[["The bay has two tides a day.", 72, 300]]];

test("two columns drawn line by line are read in order, without furniture, and with footnotes apart", async () => {
  const buildHeaderAndFooter = (page: number): TextPlacement[] => [
    ["Journal of Tides", 72, 30],
    [`Page ${page}`, 300, 750],
  ];
  const source = await readPdf(
    await buildPdf([
      [
        ...buildHeaderAndFooter(1),
        ["Tides of the Bay", 72, 150, 22],
        ["The bay has two tides a day, and the har-", 72, 200],
        ["and then go out to the banks, where the", 320, 200],
        ["bour empties at each ebb. The boats are", 72, 212],
        ["crews fish until the water turns and the", 320, 212],
        ["kept at their moorings until the flood,", 72, 224],
        ["wind drops, which is by now a very well-", 320, 224],
        ["1 Measured in spring.", 72, 700, 7],
      ],
      [
        ...buildHeaderAndFooter(2),
        ["known habit.", 72, 200],
        ["Storms", 72, 240, 14],
        ["They come in winter.", 72, 270],
      ],
    ]),
  );
  expect(source.text).toBe(
    "# Tides of the Bay\n\nThe bay has two tides a day, and the harbour empties at each ebb. The boats are kept at their moorings until the flood, and then go out to the banks, where the crews fish until the water turns and the wind drops, which is by now a very well-known habit.\n\n## Storms\n\nThey come in winter.\n\n## Footnotes\n\n- Measured in spring.\n",
  );
});

test("a hyphen at a line's end follows the document's own spelling", () => {
  const joinLines = createLineJoiner(["a sea-wall and a highway"]);
  expect(
    [
      ["sea-", "wall"],
      ["high-", "way"],
      ["COVID-", "19"],
      ["湾の", "潮"],
    ].map(joinLines),
  ).toEqual(["sea-wall", "highway", "COVID-19", "湾の潮"]);
});

test("Japanese that needs a CMap is read", async () => {
  expect((await readPdf(buildCodedPdf("90ms-RKSJ-H", "Japan1", "93fa967b8cea82c582b78142"))).text).toContain(
    "日本語です。",
  );
});

test("a blank file, unmapped text, a locked file and a damaged one are each named", async () => {
  vi.stubEnv("PATH", "");
  await expect(readPdf(await buildPdf([[]]))).rejects.toThrow(pdfMessages.noContent("").en);
  await expect(readPdf(buildCodedPdf("Identity-H", "Identity", "000100020004000500060007"))).rejects.toThrow(
    pdfMessages.fontsNeedOcr("").en,
  );
  await expect(readPdf(await buildPdf(ONE_LINE, { userPassword: "x" }))).rejects.toThrow(
    sourceMessages.passwordProtected("").en,
  );
  await expect(readPdf((await buildPdf(ONE_LINE)).subarray(0, 200))).rejects.toThrow(
    sourceMessages.damaged("", "PDF").en,
  );
});

test("a PDF with only an owner password is read from a URL, and titled by its metadata", async () => {
  const bytes = await buildPdf(ONE_LINE, { ownerPassword: "x", info: { Title: "Tides" } });
  const origin = await startHttpServer((_, response) => response.end(bytes));
  expect((await readSource(`${origin}/get`, { grant: "anywhere" })).text).toBe(
    "# Tides\n\nThe bay has two tides a day.\n",
  );
});

test("runs on one baseline are joined, whatever their order in the file", async () => {
  const page: TextPlacement[] = [
    ["The tide turns.", 72, 200],
    ["until the water rises.", 72, 212],
    ["The boats then wait", 142, 200],
  ];
  expect(await extractText(page)).toBe("# a\n\nThe tide turns. The boats then wait until the water rises.\n");
});

test("wide spaces that line up inside a column are not another gutter", async () => {
  const line = "and the boats wait in the harbour for the water to rise";
  const spaced: TextPlacement[] = [
    ["first stretch of the line", 320, 200],
    ["second stretch of it all", 430, 200],
    ["third stretch of the line", 320, 212],
    ["fourth stretch of it all.", 430, 212],
  ];
  const lines = Array.from({ length: 6 }, () => line);
  expect(
    await extractText([...layOutColumn(50, 200, lines), ...spaced, ...layOutColumn(320, 224, lines.slice(2))]),
  ).toContain("first stretch of the line second stretch of it all third stretch");
});

test("the author and date under a title are not headings, and the contents are left out", async () => {
  expect(
    await extractText([
      ["Tides", 280, 150, 20],
      ["Ann Lee", 282, 190, 12],
      ["March 1987", 272, 220, 12],
      ["Boats . . . . . . . . . . 1", 72, 260],
      ["Boats", 72, 300, 14],
      ["They wait in the harbour until the second tide of the day has come in.", 72, 330],
    ]),
  ).toBe(
    "# Tides\n\nDate: March 1987\n\nAnn Lee\n\n## Boats\n\nThey wait in the harbour until the second tide of the day has come in.\n",
  );
});

test("emphasis dots are left out", async () => {
  const hex = Buffer.from("美˙し˙い˙潮が満ちます。", "utf16le").swap16().toString("hex");
  expect((await readPdf(buildCodedPdf("UniJIS-UTF16-H", "Japan1", hex))).text).toBe("# a\n\n美しい潮が満ちます。\n");
});
