import { expect, test } from "vitest";
import { readMarkdown } from "../../apps/web/markdown/read-markdown.ts";
import { readBoundedBody } from "../../src/access/http-response.ts";
import { sourceMessages } from "../../src/messages/sources.ts";
import { readScript } from "../../src/mulmo/read-script.ts";
import { readStyleFile } from "../../src/mulmo/style.ts";
import { parseReport } from "../../src/research/report/parse-report.ts";
import { parsePastedSource } from "../../src/sources/read-source.ts";
import { escapeMarkdown } from "../../src/text/markup.ts";
import { parseAllowRule } from "../../src/tools/policy/parse-allow.ts";
import { createOfficeFile, formatParagraph } from "../support/office.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { readContent } from "./read.ts";

const CELL_LIMIT = sourceMessages.tooManyCells("", 500_000).en;
const SIZE_LIMIT = sourceMessages.unpacksTooLarge("", 20e6).en;
const RAGGED = `${"|a".repeat(800)}\n${"|-".repeat(800)}\n${"|a\n".repeat(400)}\n`;
const buildDocx = (body: string) => createOfficeFile("word/d.xml", `<d>${body}</d>`);

test.each(
  [
    ["a.md", RAGGED.repeat(2), CELL_LIMIT],
    ["a.md", `<table><tr>${"<td>a".repeat(800)}${"<tr><td>a".repeat(800)}`, CELL_LIMIT],
    ["a.md", `<table><tr><td rowspan="50">${"tide ".repeat(100_000)}${"<tr>".repeat(50)}`, SIZE_LIMIT],
    ["a.docx", buildDocx(`<tbl><tr>${"<tc/>".repeat(600)}</tr>${"<tr/>".repeat(600)}</tbl>`.repeat(2)), CELL_LIMIT],
    [
      "a.docx",
      buildDocx(
        `<tbl><tr><tc>${formatParagraph("a".repeat(1e5))}</tc></tr>${'<tr><tc vMerge="1"/></tr>'.repeat(200)}</tbl>`,
      ),
      SIZE_LIMIT,
    ],
    ["a.html", `${"<div>".repeat(201)}Tides turn.`, sourceMessages.tooManyElements("", 100_000, 200).en],
  ].map(([name, content, limit]) => ({ name: String(name), content: content!, limit })),
)("a small $name that would exceed a limit is rejected (%#)", ({ name, content, limit }) =>
  expect(readContent(name, content)).rejects.toThrow(name + String(limit)),
);

test("every reader of Markdown stops at a table that padding would make huge", () => {
  expect(() => parseReport(RAGGED.repeat(2))).toThrow(`README.md${CELL_LIMIT}`);
  expect(readMarkdown(RAGGED)).toBeNull();
});

test.each([">\t", "-\t", "> - "])("a line nested by %j without end is a plain quotation", (marker) =>
  expect(parsePastedSource(`# Tides\n\n${marker.repeat(20_000)}They turn.`).text).toBe("# Tides\n\n> They turn.\n"),
);

test("what every passage repeats stays short: an endless heading is prose, and a long header comes seldom", () => {
  const long = "tide ".repeat(1000);
  const { title, passages } = parsePastedSource(`---\ntitle: ${long}\n---\n## ${long}\n\nThey turn.`);
  expect(title.length).toBeLessThanOrEqual(500);
  expect(passages.at(-1)).toEqual({ kind: "prose", headings: [], text: "They turn." });
  const table = `# Tides\n\n| ${long} |\n| --- |\n${"| They turn. |\n".repeat(10_000)}`;
  expect(parsePastedSource(table).text.length).toBeLessThan(table.length * 2);
});

test("pasted text has a limit too", () =>
  expect(() => parsePastedSource("a".repeat(25e6 + 1))).toThrow(sourceMessages.tooMuchText("", 25e6).en));

test("a long run of spaces in a cell costs no more than other text", () => {
  const cell = `a${" ".repeat(1e6)}b`;
  expect(escapeMarkdown(`${cell} \n c`)).toBe(`${cell}<br>c`);
});

test.each([
  ["a.txt", "潮が※［＃U+001B］満ちる。"],
  ["a.md", "<pre>tide&#7;&#27;</pre>"],
  ["a.json", JSON.stringify({ $mulmocast: {}, beats: [{ text: "Tides\u001B turn." }] })],
])("a control character that %s spells out does not reach the terminal", async (name, content) =>
  expect((await readContent(name, content)).text.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u),
);

test("a misspelt tag in a table loses no words and leaves no HTML", async () => {
  const table = '<table><tr><td colspan="2">Bay <b=1>North</b=1></td></tr><tr><td>Low</td><td>High</td></tr></table>';
  const { text } = await readContent("a.html", `<h1>Tides</h1><p>They turn twice a day.</p>${table}`);
  expect(text).toBe("# Tides\n\nThey turn twice a day.\n\n| Bay North |  |\n| --- | --- |\n| Low | High |\n");
});

test("a page keeps a number of any length", async () => {
  const sentence = `Pi is 3.${"14".repeat(500)} or so.`;
  expect((await readContent("a.html", `<h1>Pi</h1><p>${sentence}</p>`)).text).toContain(sentence);
});

test("a refusal that quotes line breaks is still one line", () =>
  expect(() => parseAllowRule("a\n\nb")).toThrow(/^[^\n]*a b[^\n]*$/));

test.each([readScript, readStyleFile])(
  "JSON that is nested too deeply to copy or patch is refused (%#)",
  async (readJson) => {
    const directory = createTempDirectory({ "a.json": `{"title":${"[".repeat(100)}${"]".repeat(100)}}` });
    await expect(readJson("a.json", { folder: directory })).rejects.toThrow(sourceMessages.tooDeep("a.json", 100).en);
  },
);

test("an endless body is given up at its limit", async () => {
  const endless = new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(1e5)) });
  expect(await readBoundedBody(new Response(endless), 1)).toBeNull();
});
