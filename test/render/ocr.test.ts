import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { rasterizePage } from "../../src/sources/pdf/rasterize.ts";
import { readSource } from "../../src/sources/read-source.ts";
import { createPdf, formatPdfLine, PAGE_IMAGE } from "../support/pdf.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { openChromium } from "./chromium.ts";

const LINES = [
  "The survey team walked the whole river in the spring and",
  "counted 1,250 trout at the bridges along the way, which was",
  "more than in any year since the mill was closed.",
];
const PROSE = LINES.map((line, index) => formatPdfLine(line, 80, 200 + 18 * index, 14)).join("");
const SCAN = "q 600 0 0 800 0 0 cm /Scan Do Q\n";

afterEach(() => vi.unstubAllEnvs());

/** A PDF of `pages`, in which `SCAN` paints a picture of the first page of `original`. */
async function createScan(original: Uint8Array, pages = [SCAN]) {
  const image = await rasterizePage(original, 1, 0);
  const [header = "", width, height] = /^P5\n(\d+) (\d+)\n255\n/.exec(image.toString("latin1", 0, 30)) ?? [];
  const data = deflateSync(image.subarray(header.length)).toString("latin1");
  const dictionary = `/Subtype/Image/Width ${width}/Height ${height}/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/FlateDecode`;
  return createPdf(pages, {
    resources: `/XObject<</Scan ${4 + 2 * pages.length} 0 R>>`,
    objects: [`<<${dictionary}/Length ${data.length}>>\nstream\n${data}\nendstream`],
  });
}

async function printHtml(html: string) {
  const browser = await openChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.setContent(`<html lang="ja"><body style="margin: 30mm; font: 14pt/1.8 sans-serif">${html}`);
  return page.pdf({ width: "800px", height: "1066px" });
}

const readPdf = (bytes: Uint8Array, signal?: AbortSignal) =>
  readSource(join(createTempDirectory({ "a.pdf": bytes }), "a.pdf"), { grant: "anywhere", signal });

/** Puts a `tesseract` on PATH that lists English and otherwise runs the shell `command`. Returns its directory. */
function stubTesseract(command: string) {
  const directory = createTempDirectory({
    tesseract: `#!/bin/sh\n[ "$1" = --list-langs ] && echo eng && exit\n${command}\n`,
  });
  chmodSync(join(directory, "tesseract"), 0o755);
  vi.stubEnv("PATH", `${directory}:${process.env.PATH}`);
  return directory;
}

test.each([
  ["straight", ""],
  ["skewed", "0.9994 0.035 -0.035 0.9994 15 -10 cm "],
  ["upside-down", "-1 0 0 -1 600 800 cm "],
])("a scan that is %s is read as a paragraph, with a note", async (_, transform) => {
  const { text, notes } = await readPdf(await createScan(createPdf([transform + PROSE])));
  expect(text).toBe(`# a\n\n${LINES.join(" ")}\n`);
  expect(notes).toEqual([{ en: expect.stringContaining("OCR"), ja: expect.stringContaining("OCR") }]);
});

test("a Japanese scan is read without spaces", async () => {
  const html = "<p>調査の結果、川の上流に多くの魚が戻っていることが<br>分かりました。来年も同じ場所で調査を続けます。";
  const source = await readPdf(await createScan(await printHtml(html)));
  expect(source.lang).toBe("ja");
  expect(source.text).toContain("いることが分かりました。");
});

test("a scanned page among text pages is read in its position", async () => {
  const pages = [
    formatPdfLine("This report has three pages.", 80, 200, 14),
    SCAN,
    formatPdfLine("It ends here.", 80, 200, 14),
  ];
  const { text, notes } = await readPdf(await createScan(createPdf([PROSE]), pages));
  expect(text.replace(/\s+/g, " ")).toBe(`# a This report has three pages. ${LINES.join(" ")} It ends here. `);
  expect(notes?.map(({ en }) => en)).toEqual([expect.stringContaining("page 2")]);
});

test("a picture without text, and too many scanned pages, are errors", async () => {
  await expect(readPdf(createPdf([PAGE_IMAGE]))).rejects.toMatchObject({ code: "source" });
  await expect(readPdf(createPdf(Array.from({ length: 201 }, () => PAGE_IMAGE)))).rejects.toThrow("limit of 200");
});

test("a failure of Tesseract is reported with its reason", async () => {
  stubTesseract("echo 'Error opening data file' >&2; exit 1");
  await expect(readPdf(createPdf([PAGE_IMAGE]))).rejects.toMatchObject({
    code: "source",
    message: expect.stringContaining("Error opening data file"),
  });
});

test("an abort kills Tesseract", async () => {
  const pidPath = join(stubTesseract('echo $$ > "$0.tmp"; mv "$0.tmp" "$0.pid"; exec sleep 600'), "tesseract.pid");
  const controller = new AbortController();
  const result = readPdf(createPdf([PAGE_IMAGE]), controller.signal).catch((error: unknown) => error);
  await expect.poll(() => existsSync(pidPath), { timeout: 60_000 }).toBe(true);
  controller.abort("stopped");
  expect(await result).toBe("stopped");
  const pid = Number(readFileSync(pidPath, "utf8"));
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow("ESRCH"), { timeout: 60_000 });
});

test("vertical Japanese with ruby and struck text, as Chromium prints it, needs no OCR", async () => {
  const digits = '<span style="text-combine-upright: all">39</span>';
  const paragraph = `<ruby>灯台<rt>とうだい</rt></ruby>は昭和${digits}年に建った。「入場料は<s>四千円</s>二千円だ」と、NASAの技師が言った。`;
  const { text, notes } = await readPdf(
    await printHtml(`<p style="writing-mode: vertical-rl; height: 16em">${paragraph}`),
  );
  expect(text).toBe("# a\n\n灯台は昭和39年に建った。「入場料は二千円だ」と、NASAの技師が言った。\n");
  expect(notes).toBeUndefined();
});
