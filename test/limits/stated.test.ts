import { describe, expect, test } from "vitest";
import { generateBook } from "../support/documents.ts";
import { createOfficeFile, formatParagraph, formatRelationships } from "../support/office.ts";
import { createPdf, formatPdfLine } from "../support/pdf.ts";
import { CHAPTERS, generateItems, generateProse, NOTE } from "./filler.ts";
import { getRelativeCpuTime, type Files, type Invocation, runWithHeapCap } from "./heap-cap.ts";

interface Limit {
  limit: number;
  /** A job of exactly that size. */
  job: (size: number) => Invocation;
  errorPattern: RegExp;
  /** The limit is met only when this much of the work is done. */
  isCountedOnTheWay?: boolean;
}

const buildDirectory = (count: number, extension: string, content: Files[string]) =>
  Object.fromEntries(generateItems(count, (index) => [`notes/${index}${extension}`, content]));
const extract = (name: string, content: Files[string]): Invocation => ({
  args: ["extract", name],
  files: { [name]: content },
});
const make = (args: string[], files: Files = {}): Invocation => ({
  args: ["make", "a.md", ...args],
  files: { "a.md": NOTE, ...files },
});
const buildRow = (cell: string) => cell.repeat(10);
const extractDocx = (xml: string) => extract("a.docx", createOfficeFile("word/d.xml", xml));
/** What the package's own list of parts takes of the limits on XML. */
const LIST = formatRelationships("officeDocument:word/d.xml");
const buildScript = (size: number) =>
  JSON.stringify({
    $mulmocast: { version: "1.1" },
    lang: "en",
    beats: [{ text: "Tides turn.", image: { type: "markdown", markdown: "# Tides" } }],
  }).padEnd(size);

const LIMITS: Record<string, Limit> = {
  "bytes of text": { limit: 20e6, job: (size) => extract("a.md", generateProse(size)), errorPattern: /\b20 MB/ },
  "bytes of a PDF": {
    limit: 200e6,
    job(size) {
      const pdf = createPdf([formatPdfLine("The tide turns twice a day.", 50, 200)]);
      return extract("a.pdf", Buffer.concat([pdf, Buffer.alloc(size - pdf.length, " ")]));
    },
    errorPattern: /\b200 MB/,
  },
  "pages of a PDF": {
    limit: 5000,
    job: (size) =>
      extract(
        "a.pdf",
        createPdf(
          generateItems(size, (index) =>
            formatPdfLine(
              generateProse(index + 80)
                .slice(index)
                .replace(/\s/g, " "),
              50,
              300,
            ),
          ),
        ),
      ),
    errorPattern: /\b5000 pages/,
  },
  "bytes of XML": {
    limit: 60e6,
    job: (size) =>
      extractDocx(`<d>${formatParagraph(generateProse(400)).repeat(size / 2000)}</d>`.padEnd(size - LIST.length)),
    errorPattern: /\b60 MB/,
  },
  "tags of XML": {
    limit: 4e6,
    job: (size) => extractDocx(`<d>${formatParagraph("Tides turn.")}${"<p/>".repeat(size - 13)}</d>`),
    errorPattern: /\b4 million XML tags/,
  },
  "characters of a Word document": {
    limit: 25e6,
    job: (size) =>
      extractDocx(
        `<d>${formatParagraph("Tides turn".padEnd(998, ".")).repeat(Math.floor(size / 1000))}${size % 1000 ? formatParagraph("Boats") : ""}</d>`,
      ),
    errorPattern: /\b25 million characters/,
    isCountedOnTheWay: true,
  },
  "rows of ten cells in CSV": {
    limit: 50_000,
    job: (size) => extract("a.csv", `${buildRow("bay,").slice(0, -1)}\n`.repeat(size)),
    errorPattern: /\b500,000 cells/,
    isCountedOnTheWay: true,
  },
  "rows of ten cells in Markdown": {
    limit: 50_000,
    job: (size) =>
      extract("a.md", `${buildRow("|bay")}\n${buildRow("|-")}\n${`${buildRow("|12")}\n`.repeat(size - 1)}`),
    errorPattern: /\b500,000 cells/,
  },
  "rows of ten cells in a workbook": {
    limit: 50_000,
    job: (size) =>
      extract(
        "a.xlsx",
        createOfficeFile("xl/w.xml", '<w><sheet name="Tides" r:id="0"/></w>', {
          "xl/_rels/w.xml.rels": formatRelationships("worksheet:1.xml"),
          "xl/1.xml": `<s>${`<row>${buildRow("<c><v>12</v></c>")}</row>`.repeat(size)}</s>`,
        }),
      ),
    errorPattern: /\b500,000 cells/,
    isCountedOnTheWay: true,
  },
  "elements of HTML": {
    limit: 100_000,
    job: (size) => extract("a.html", "<p>The tide turns in the bay.</p>".repeat(size)),
    errorPattern: /\b100,000 HTML elements/,
  },
  "depth of HTML": {
    limit: 200,
    job: (size) => extract("a.html", `${"<div>".repeat(size)}Tides turn.`),
    errorPattern: /nested 200 deep/,
  },
  "documents in a folder": {
    limit: 500,
    job: (size) => ({ args: ["extract", "notes"], files: buildDirectory(size, ".md", NOTE) }),
    errorPattern: /\b500 documents/,
  },
  "files in a folder": {
    limit: 20_000,
    job: (size) => ({
      args: ["extract", "notes"],
      files: { ...buildDirectory(size - 1, ".log", ""), "notes/a.md": NOTE },
    }),
    errorPattern: /or 20000 files/,
  },
  "bytes of a script": {
    limit: 100e6,
    job: (size) => ({ args: ["check", "a.json"], files: { "a.json": buildScript(size) } }),
    errorPattern: /\b100 MB/,
  },
  readings: {
    limit: 5000,
    job: (size) =>
      make(["--readings", "r.txt"], { "r.txt": generateItems(size, (index) => `word${index} = said`).join("\n") }),
    errorPattern: /5,?000/,
  },
  "bytes of readings": {
    limit: 2e6,
    job: (size) => make(["--readings", "r.txt"], { "r.txt": "bay = cove\n".padEnd(size) }),
    errorPattern: /\b2 MB/,
  },
  "bytes of a style": {
    limit: 20e6,
    job: (size) => make(["--style", "s.json"], { "s.json": '{"theme":{"base":"dark"}}'.padEnd(size) }),
    errorPattern: /\b20 MB/,
  },
  "bytes of characters": {
    limit: 64_000,
    job: (size) => ({
      args: ["dialogue", "tides", "a.md", "--turns", "2", "--characters", "c.json"],
      files: {
        "a.md": NOTE,
        "c.json": JSON.stringify(["Ann", "Bo"].map((name) => ({ name, role: "pilot", manner: "calm" }))).padEnd(size),
      },
    }),
    errorPattern: /64 KB/,
  },
  minutes: {
    limit: 180,
    job: (size) => make(["--minutes", `${size}`], { "a.md": CHAPTERS }),
    errorPattern: /minutes.*180/,
  },
  beats: { limit: 700, job: (size) => make(["--beats", `${size}`], { "a.md": CHAPTERS }), errorPattern: /beats.*700/ },
  "characters of a brief": {
    limit: 4000,
    job: (size) => make(["--brief", generateProse(size)]),
    errorPattern: /brief.*4,?000/,
  },
  "turns of a dialogue": {
    limit: 200,
    job: (size) => ({ args: ["dialogue", "valley", "a.md", "--turns", `${size}`], files: { "a.md": CHAPTERS } }),
    errorPattern: /turns.*200/,
  },
  "characters of a question": {
    limit: 4000,
    job: (size) => ({
      args: [
        "research",
        "When does the tide turn? "
          .repeat(200)
          .slice(0, size - 1)
          .concat("?"),
        "--from",
        "a.md",
        "-y",
      ],
      files: { "a.md": NOTE },
    }),
    errorPattern: /question.*4,?000/,
  },
  "characters of a message": {
    limit: 1e6,
    job: (size) => ({ args: ["chat"], input: `${generateProse(size).replaceAll("\n", " ")}\n` }),
    errorPattern: /1,000,000/,
  },
};

/** For a rejected input, as a multiple of the smallest `make`. */
const MAX_RELATIVE_CPU_TIME = 6;
/** For ten times the input. Starting costs the same, so linear work stays under 10. */
const MAX_GROWTH = 15;

describe.each(Object.entries(LIMITS))("%s", (name, { limit, job, errorPattern, isCountedOnTheWay }) => {
  test("past the limit is refused quickly, in a line that names it", async () => {
    const { code, stdout, stderr, seconds } = await runWithHeapCap(job(limit + 1));
    expect((stderr || stdout).slice(0, 1000)).toMatch(errorPattern);
    expect(code).not.toBe(0);
    expect(await getRelativeCpuTime(seconds)).toBeLessThan(
      isCountedOnTheWay ? 3 * MAX_RELATIVE_CPU_TIME : MAX_RELATIVE_CPU_TIME,
    );
  });

  test("at the limit works, at a cost in proportion to a tenth of it", async ({ annotate }) => {
    const [tenth, whole] = [await runWithHeapCap(job(limit / 10)), await runWithHeapCap(job(limit))];
    await annotate(`${name}: ${whole.seconds.toFixed(1)} s, ${Math.round(whole.megabytes)} MB`);
    expect([tenth.code, whole.code], tenth.stderr + whole.stderr).toEqual([0, 0]);
    expect(whole.seconds / tenth.seconds).toBeLessThan(MAX_GROWTH);
    expect(whole.megabytes / tenth.megabytes).toBeLessThan(MAX_GROWTH);
  });
});

test.each<[string, () => Invocation, RegExp]>([
  ["a pipe", () => ({ args: ["extract", "-"], input: Buffer.alloc(200e6 + 1, "a") }), /\b200 MB/],
  ["an endless paragraph", () => extract("a.md", "The tide turns.\n".repeat(1.2e6)), /block of millions of characters/],
  ["a terabyte of text", () => extract("a.md", 1e12), /\b20+ MB/],
  [
    "the text that research searches",
    () => research(["--from", "notes"], buildDirectory(16, ".txt", 19e6)),
    /300 MB of text/,
  ],
  [
    "the documents that research searches",
    () => research(["--from", "notes"], buildDirectory(50_001, ".md", "")),
    /\b50000 documents/,
  ],
  [
    "findings",
    () => ({ args: ["research", "--findings", "findings.json"], files: { "findings.json": 20e6 + 1 } }),
    /over 20 MB/,
  ],
  ["a logo", () => make(["--style", "s.json"], { "s.json": '{"theme":{"logo":"a.png"}}', "a.png": 2e6 + 1 }), /\b2 MB/],
])("%s past the limit is refused quickly", async (_, job, errorPattern) => {
  const { code, stderr, seconds } = await runWithHeapCap(job());
  expect(stderr).toMatch(errorPattern);
  expect(code).not.toBe(0);
  expect(await getRelativeCpuTime(seconds)).toBeLessThan(2 * MAX_RELATIVE_CPU_TIME);
});

test("a folder's documents past 20 million characters are left out by name", async () => {
  const { code, stderr } = await runWithHeapCap({
    args: ["extract", "notes"],
    files: buildDirectory(4, ".md", generateProse(7e6)),
  });
  expect(stderr).toMatch(/3\.md.*\b20 million/);
  expect(code).toBe(0);
});

test.each<[string, (scale: number) => Invocation]>([
  ["a script from a book", (scale) => make([], { "a.md": generateBook(30 * scale, 20) })],
  [
    "research in a folder",
    (scale) =>
      research(
        ["--from", "notes"],
        Object.fromEntries(
          generateItems(200 * scale, (index) => [
            `notes/${index}.md`,
            `${NOTE}\n${generateProse(index + 5000).slice(index)}`,
          ]),
        ),
      ),
  ],
])("%s of ten times the usual size costs in proportion", async (_, job) => {
  const [usual, large] = [await runWithHeapCap(job(1)), await runWithHeapCap(job(10))];
  expect([usual.code, large.code], usual.stderr + large.stderr).toEqual([0, 0]);
  expect(large.seconds / usual.seconds).toBeLessThan(MAX_GROWTH);
});

function research(args: string[], files: Files): Invocation {
  return { args: ["research", "When does the tide turn?", "-y", ...args], files };
}
