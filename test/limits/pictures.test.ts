import { readdirSync } from "node:fs";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { formatParagraph, formatRelationships } from "../support/office.ts";
import { generateItems, NOTE } from "./filler.ts";
import { runWithHeapCap } from "./heap-cap.ts";

/** A PNG's header, which is all that is read of it, and then filling. */
function buildPng(bytes: number, width = 800, height = 600) {
  const picture = Buffer.alloc(bytes);
  picture.write("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "latin1");
  picture.writeUInt32BE(width, 16);
  picture.writeUInt32BE(height, 20);
  return picture;
}

test.each([
  ["5 MB and 40 megapixels is on a slide", () => buildPng(5e6, 8000, 5000), 1],
  ["5 MB and a byte is left out", () => buildPng(5e6 + 1), 0],
  ["40 megapixels and a row is left out", () => buildPng(1000, 8000, 5001), 0],
])("a picture of %s", async (_, picture, count) => {
  const files = {
    "a.md": `${NOTE}\n## The bay\n\n![Boats in the bay](a.png)\n\nBoats lie on the sand at low water.\n`,
    "a.png": picture(),
  };
  const { directory, code } = await runWithHeapCap({ args: ["make", "a.md", "-o", "a.json"], files });
  expect(readdirSync(directory).filter((name) => name.startsWith("asset-"))).toHaveLength(count);
  expect(code).toBe(0);
});

test.each([
  ["40 in number", generateItems(41, () => 1000), 40],
  ["4 MB each", [4e6 + 1, 4e6], 1],
  ["20 MB in all", [...generateItems(5, () => 4e6), 1000], 5],
])("embedded pictures are kept up to %s", async (_, sizes, count) => {
  const items = generateItems(
    sizes.length,
    (index) => `<p><drawing><docPr descr="Bay ${index}"/><blip r:embed="${index}"/></drawing></p>`,
  );
  const document = zipSync(
    {
      "_rels/.rels": Buffer.from(formatRelationships("officeDocument:word/d.xml")),
      "word/d.xml": Buffer.from(`<d>${formatParagraph("Tides turn.")}${items.join("")}</d>`),
      "word/_rels/d.xml.rels": Buffer.from(
        formatRelationships(...generateItems(sizes.length, (index) => `image:${index}.png`)),
      ),
      ...Object.fromEntries(sizes.map((bytes, index) => [`word/${index}.png`, buildPng(bytes, 800 + index)])),
    },
    { level: 0 },
  );
  const { stdout, stderr } = await runWithHeapCap({ args: ["extract", "a.docx"], files: { "a.docx": document } });
  expect(stdout.match(/embedded-\d+\.png/g), stderr).toHaveLength(count);
});
