import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { sourceMessages } from "../../src/messages/sources.ts";
import { parsePastedSource, readSource } from "../../src/sources/read-source.ts";
import { parseMarkdownTable } from "../../src/tables/markdown.ts";
import { startHttpServer } from "../support/http-server.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { readContent } from "./read.ts";

const grant = "anywhere";
const CLEAN = "# Tides\n\nThe bay has two tides a day.\n\n## Boats\n\nThey wait.\n";
const SHIFT_JIS = Buffer.from("93fa967b8cea82c582b78142", "hex");

test.each([
  ["a.MD", CLEAN.replaceAll("\n", "\r\n")],
  ["a.md", `\uFEFF${CLEAN}`],
  ["a.md", Buffer.from(`\uFEFF${CLEAN}`, "utf16le")],
  ["a.md", CLEAN.replace("two ", "two\n")],
  ["a.md", CLEAN.replace("# Tides", "---\ntitle: Tides\ntags: [a]\n---")],
  ["a.md", CLEAN.replace("two ", "two\n<!--\n```\nhidden\n\n-->\n")],
  ["a.md", `${CLEAN}\n\`\`\`rust\n{{#include a.rs}}\n\`\`\`\n`],
  ["a.md", CLEAN.replace("day.", "day.[1][citation needed]").replace("Boats", "Boats[edit]")],
  ["a.md", `${CLEAN.replace("bay", '<span class="x">[bay][b]</span>')}\n[b]: https://a.example`],
  ["a.txt", "Tides\n\nThe bay has two\ntides a \u001B[32mday\u001B[0m.\n\nBoats\n-----\nThey wait."],
  [
    "a.HTML",
    "<title>Tides</title><p>The bay has two tides a day.<sup class=reference>[1]</sup><h2>Boats</h2><p>They wait.",
  ],
])("the way that %s was saved changes nothing (%#)", async (name, content) => {
  expect((await readContent(name, content)).text).toBe(CLEAN);
});

test("front matter gives a byline that is not a passage, and neither are references", async () => {
  const source = await readContent(
    "a.md",
    "---\ntitle: Tides: a guide\nauthors:\n  - Ann\n  - name: Bo\ndate: 2024-03-01\n---\nText.\n\n## References\n\n- A book",
  );
  expect(source).toMatchObject({
    title: "Tides: a guide",
    author: "Ann, Bo",
    date: "2024-03-01",
    origin: "a.md",
    url: null,
  });
  expect(source.passages).toEqual([{ kind: "prose", headings: [], text: "Text." }]);
});

test("each kind of block is a passage under its headings, and a quoted section is opened up", () => {
  const { passages } = parsePastedSource(
    "# T\n\n## 1. A\n\n* x\n  y\n    * z\n\n> Said.\n\n```\n<!-- c -->\n```\n\n![p](p.png)\n\n> ### B\n>\n> List<String>",
  );
  expect(passages.map(({ kind, headings, text }) => [kind, headings.join("/"), text])).toEqual([
    ["list", "1. A", "- x y\n  - z"],
    ["quote", "1. A", "> Said."],
    ["code", "1. A", "```\n<!-- c -->\n```"],
    ["image", "1. A", "![p](p.png)"],
    ["prose", "1. A/B", "List<String>"],
  ]);
});

test("long prose, lists and tables are split into exact stretches", () => {
  const { text, passages } = parsePastedSource(
    `# T\n\n${"The tide turns. ".repeat(600)}\n\n${"- an item\n".repeat(200)}\n|a|b|\n|-|-|\n${"|1|2|\n".repeat(500)}`,
  );
  expect(passages.filter((passage) => !text.includes(passage.text))).toEqual([]);
  expect(passages.filter((passage) => passage.kind !== "table" && passage.text.length > 900)).toEqual([]);
  expect(
    passages.filter(({ kind }) => kind === "table").flatMap((table) => parseMarkdownTable(table.text).rows),
  ).toHaveLength(500);
});

test("Japanese is joined with no space, in text and in pages", async () => {
  expect(parsePastedSource("潮の話\n\n湾では一日に二回、\n潮が満ちます。\n\n・満潮\n・干潮").text).toBe(
    "# 潮の話\n\n湾では一日に二回、潮が満ちます。\n\n- 満潮\n- 干潮\n",
  );
  const page = await readContent(
    "a.html",
    '<p>湾では<a href="/x">満潮</a>と<b>干潮</b>と<code>x</code>が<span>毎日</span>ある。</p><ul><li>船は<a href="/y">港</a>で待つことになる。</li></ul>',
  );
  expect(page.passages.map(({ text }) => text.replaceAll("**", ""))).toEqual([
    "湾では満潮と干潮と`x`が毎日ある。",
    "- 船は港で待つことになる。",
  ]);
});

test("a page keeps text that looks like markup, and gives no date that it only mentions", async () => {
  const page = await readContent(
    "a.html",
    '<h1>T</h1><p>On <span class="published">1998-01-23</span> we used List&lt;String&gt;, &lt;div&gt; and 2*3*4.</p>',
  );
  expect(page.text).toContain("List<String>, \\<div> and 2*3*4.");
  expect(page.date).toBeNull();
});

test("a legacy encoding is read when named or declared, and otherwise refused", async () => {
  await expect(readContent("a.txt", SHIFT_JIS)).rejects.toThrow(sourceMessages.wrongEncoding("a.txt", "utf-8").en);
  expect((await readContent("a.txt", SHIFT_JIS, "shift_jis")).text).toContain("日本語です。");
  expect(
    (await readContent("a.html", Buffer.concat([Buffer.from('<meta charset="shift_jis"><p>'), SHIFT_JIS]))).text,
  ).toContain("日本語です。");
  await expect(readContent("a.txt", "x", "nonsense")).rejects.toMatchObject({ code: "usage" });
});

test("a file that cannot be read is named with the cause", async () => {
  const directory = createTempDirectory({
    "a.png": new Uint8Array([137, 0, 1]),
    "b.md": "# Only a title\n<!-- x -->",
    "c.html": "",
    "d.md": CLEAN,
  });
  const readEntry = (name: string) => readSource(join(directory, name), { grant });
  await expect(readEntry("gone.md")).rejects.toThrow(sourceMessages.missing("gone.md").en);
  await expect(readEntry("")).rejects.toThrow(sourceMessages.isDirectory(directory).en);
  await expect(readEntry("a.png")).rejects.toThrow(sourceMessages.binary("a.png").en);
  await expect(readEntry("b.md")).rejects.toThrow(sourceMessages.empty("b.md").en);
  await expect(readEntry("c.html")).rejects.toThrow(sourceMessages.empty("c.html").en);
  expect((await readSource(pathToFileURL(join(directory, "d.md")).href, { grant })).origin).toBe("d.md");
});

test("a URL is read with its credentials and published without them", async () => {
  const origin = await startHttpServer(({ url, headers }, response) => {
    if (url === "/old") response.writeHead(302, { location: "/new?id=7&access_token=abc" }).end();
    else
      response
        .writeHead(headers.authorization === `Basic ${btoa("ann:pw")}` ? 200 : 401, { "content-type": "text/markdown" })
        .end(CLEAN);
  });
  const source = await readSource(`${origin.replace("//", "//ann:pw@")}/old`, { grant });
  expect(source).toMatchObject({ text: CLEAN, origin: `${origin}/new?id=7`, url: `${origin}/new?id=7` });
});

test.each([
  ["/404", sourceMessages.notFound("", 404)],
  ["/403", sourceMessages.requestRejected("", 403)],
  ["/500", sourceMessages.serverFailed("", 500)],
  ["/loop", sourceMessages.tooManyRedirects("", 10)],
  ["/huge", sourceMessages.tooLarge("", 20)],
  ["/drop", sourceMessages.unreachable("", "UND_ERR_SOCKET")],
])("a failed download of %s is named", async (path, message) => {
  const origin = await startHttpServer((_, response) => {
    if (path === "/loop") response.writeHead(302, { location: path }).end();
    else if (path === "/huge")
      response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(Buffer.alloc(21e6)));
    else if (path === "/drop") response.destroy();
    else response.writeHead(Number(path.slice(1))).end();
  });
  await expect(readSource(`${origin}${path}?token=abc`, { grant })).rejects.toThrow(origin + path + message.en);
});

test("markers nested without end do not overflow the stack", () => {
  expect(parsePastedSource(`# T\n\n${">".repeat(9000)}Deep.`).passages[0]?.text).toBe("> Deep.");
});

test("plain text gets its title, byline, headings and lists as people type them", () => {
  const typed =
    "Notes\nBy Ann Lee\n\n1. Method\nWe watched forty hives over two summers.\n\nBring:\n\nA hat\n\n- one\n- two\nThen comes a sentence.";
  expect(parsePastedSource(typed).text).toBe(
    "# Notes\n\nAuthor: Ann Lee\n\n## 1. Method\n\nWe watched forty hives over two summers.\n\nBring:\n\nA hat\n\n- one\n- two\n\nThen comes a sentence.\n",
  );
});
