import { strToU8, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { sourceMessages, sourceNoteMessages } from "../../src/messages/sources.ts";
import { readContent } from "./read.ts";

const PROSE = "The first mill on the river was built in 1820 by a family of weavers, and it ran for a century.";
const buildPage = (body: string, head = "") =>
  `<!doctype html><html><head><title>Notes</title>${head}</head><body><article><h1>Notes</h1><p>${PROSE}</p>${body}</article></body></html>`;
const readBody = async (name: string, content: string | Uint8Array) =>
  (await readContent(name, content)).passages
    .map(({ text }) => text)
    .filter((text) => text !== PROSE)
    .join("\n\n");

function buildEpub(chapters: Record<string, string>, extraFiles: Record<string, string> = {}) {
  const ids = Object.keys(chapters);
  const files = {
    mimetype: "application/epub+zip",
    "META-INF/container.xml": '<container><rootfiles><rootfile full-path="OPS/book.opf"/></rootfiles></container>',
    "OPS/book.opf": `<package><metadata><dc:title>River Mills</dc:title><dc:creator>Ann Weaver</dc:creator></metadata>
      <manifest>${ids
        .toSorted()
        .map((id) => `<item id="${id}" href="text/${id}%20.xhtml" media-type="application/xhtml+xml"/>`)
        .join("")}</manifest>
      <spine>${ids.map((id) => `<itemref idref="${id}"/>`).join("")}</spine></package>`,
    "OPS/style.css": ".old { text-decoration: line-through }",
    ...Object.fromEntries(
      Object.entries(chapters).map(([id, body]) => [
        `OPS/text/${id} .xhtml`,
        `<?xml version="1.0"?><html><head><title/><link rel="stylesheet" href="../style.css"/></head><body>${body}</body></html>`,
      ]),
    ),
    ...extraFiles,
  };
  return zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)])), { level: 0 });
}

describe("inline HTML means the same in a page, a Markdown file and a book", () => {
  test.each([
    [
      "The fee is <del>$90</del> <ins>$60</ins> and dogs are <s>not</s> allowed.",
      "The fee is $60 and dogs are allowed.",
    ],
    ["The plan costs $<strike>4<b>00</b></strike>250 a year.", "The plan costs $250 a year."],
    ['It is <span style="text-decoration: line-through">not</span> open.', "It is open."],
    ['Prices hold.<span style="display:none"> Our <span>margin</span> is 71 percent.</span>', "Prices hold."],
    ["Prices hold.<span hidden> Our margin is 71 percent.</span>", "Prices hold."],
    ["The board met in 2019<sup>3</sup> and agreed.<sup>4,5</sup>", "The board met in 2019 and agreed."],
    ["It held 58³ boxes on 40 m² of deck.¹", "It held 58 boxes on 40 m² of deck."],
    [
      "It has 10<sup>6</sup> cells, 2<sup>n</sup> paths and 5 m<sup>2</sup>.",
      "It has 10^6 cells, 2^n paths and 5 m^2.",
    ],
    [
      "Add 1<sup>1</sup>/<sub>2</sub> cups of H<sub>2</sub>O on the 1<sup>st</sup>.",
      "Add 1 1/2 cups of H2O on the 1st.",
    ],
    ["At 25<sup>o</sup>C it costs $19<sup>99</sup> a day.", "At 25°C it costs $19.99 a day."],
    ["It covers 15² tiles.", "It covers 15² tiles."],
    ["It grows by 1.05<sup>10</sup> in all.", "It grows by 1.05[unreadable: power or footnote mark] in all."],
    ["The code 101<sub>2</sub> is five.", "The code 101₂ is five."],
    [
      "☐ The audit is complete. ☑ The design is approved.",
      "- [ ] The audit is complete.\n- [x] The design is approved.",
    ],
    ['<input type="checkbox"> The audit is complete.', "- [ ] The audit is complete."],
    ['<input type="checkbox" checked="checked"> The audit is complete.', "- [x] The audit is complete."],
  ])("%s", async (html, expected) => {
    expect(await readBody("a.html", buildPage(`<p>${html}</p>`))).toBe(expected);
    expect(await readBody("a.md", `# Notes\n\n${html}\n`)).toBe(expected);
    expect(await readBody("a.epub", buildEpub({ one: `<p>${html}</p>` }))).toBe(expected);
  });
});

describe("Markdown", () => {
  test.each([
    ["The fee is ~~$90~~ $60. Dogs are ~~not\nat all~~ allowed.", "The fee is $60. Dogs are allowed."],
    ["It is {--not --}{~~shut~>open~~}{++ today++}. %%Ask Ann.%%", "It is open today."],
    ["<del>\n\nThe office will close.\n\nStaff will go.\n\n</del>\n\nIt stays.", "It stays."],
    ["Write `~~this~~` or `<del>that</del>`.", "Write `~~this~~` or `<del>that</del>`."],
    [
      "- [x] Designed.\n- [ ] Audited.\n  - [ ] Signed.\n- ~~Told.~~",
      "- [x] Designed.\n- [ ] Audited.\n  - [ ] Signed.",
    ],
    [
      "$$\na_1\n- b_1\n$$\n\nTake \\(\\frac{1}{2}\\) of $x_1 * y_1 < z$.",
      "$$a_1 - b_1$$\n\nTake $\\frac{1}{2}$ of $x_1 * y_1 < z$.",
    ],
    [">5 mg is toxic.", "\\>5 mg is toxic."],
    ["Each score lies in the range [0, 1].", "Each score lies in the range [0, 1]."],
  ])("%j", async (markdown, expected) => {
    expect(await readBody("a.md", `# Notes\n\n${markdown}\n`)).toBe(expected);
  });

  test("a picture inside a sentence leaves a marker and a note, unless its alternative text is TeX", async () => {
    const source = await readContent(
      "a.md",
      "# Notes\n\nGive ![](dose.png) of it.\n\nGive ![\\frac{1}{2}](half.png) of it.",
    );
    expect(source.text).toContain("Give [unreadable: picture] of it.");
    expect(source.text).toContain("Give $\\frac{1}{2}$ of it.");
    expect(source.notes).toHaveLength(1);
  });

  test("includes are reported by count and name, and one that is quoted as code is not", async () => {
    const source = await readContent(
      "a.md",
      "# Notes\n\nUse `{{#include a}}`.\n\n```rust\n{{#include ../x/main.rs}}\n```\n\n![[Plan]]",
    );
    expect(source.passages.map(({ text }) => text)).toEqual(["Use `{{#include a}}`."]);
    expect(source.notes).toEqual([
      sourceNoteMessages.prefixOrigin("a.md", sourceNoteMessages.includesNotLoaded(2, "main.rs")),
    ]);
  });

  test("squares in plain text are checkboxes in a run, and a heading alone", async () => {
    const source = await readContent(
      "a.txt",
      "点検表\n\n□ 概要\n\n点検の結果です。\n\n■ 設計は承認された。\n□ 監査は完了した。\n",
    );
    expect(source.text).toContain("## 概要");
    expect(source.text).toContain("- [x] 設計は承認された。\n- [ ] 監査は完了した。");
  });
});

describe("web pages", () => {
  test.each([
    [
      '<p>Give 50 <font face="Symbol">m</font>g at <span style="font-family:Symbol">-</span>20.</p>',
      "Give 50 µg at −20.",
    ],
    ["<p>Take <math><mfrac><mn>1</mn><mn>2</mn></mfrac></math> of it.</p>", "Take $\\frac{1}{2}$ of it."],
    ['<p>Dogs are <span class="c1">not</span> allowed<span class="c2"> at cost</span>.</p>', "Dogs are allowed."],
    ['<p class="tab">The second tab is content.</p>', "The second tab is content."],
    ['<p>It grew by 58<span class="c3">4</span> last year.</p>', "It grew by 58 last year."],
    [
      '<ul><li><label><input type="checkbox"> Audited.</label></li><li><input type="checkbox" checked> Built.</li></ul>',
      "- [ ] Audited.\n- [x] Built.",
    ],
    [
      "<table><tr><td>Harbour</td><td>420</td></tr><tr><td>Hill</td><td>310</td></tr></table>",
      "|  |  |\n| --- | --- |\n| Harbour | 420 |\n| Hill | 310 |",
    ],
    [
      "<table><tr><td>Shop</td><td>Sales</td></tr><tr><td>Hill</td><td>310</td></tr></table>",
      "| Shop | Sales |\n| --- | --- |\n| Hill | 310 |",
    ],
  ])("%s", async (html, expected) => {
    const css = `<style>.c1{text-decoration:line-through} .c2{display:none} .c3{vertical-align:super}
      .tab{display:none} .tab.active{display:block}</style>`;
    expect(await readBody("a.html", buildPage(html, css))).toBe(expected);
  });

  const CLOSING = "The wheel was replaced twice before the mill closed, and the second wheel still turns today.";
  test.each([
    '<p class="credit">Ann Example/iStock/Getty Images</p>',
    "<p>Ann Example/iStock/Getty Images</p>",
    "<p>Photo by Ann Example</p>",
    "<p>写真：共同通信</p>",
    "<h2>Paid Partner</h2><p>A huge 40,000 point bonus has arrived.</p>",
    "<p>Advertisement</p>",
    '<div class="inlineAdSlot"><p>A huge 40,000 point bonus has arrived.</p></div>',
    '<div><h3>Stay in the loop</h3><p>One email a week.</p><div><input type="email"></div></div>',
    '<p><a href="/n">Sign up</a> for our weekly newsletter.</p>',
    '<p>Related: <a href="/n">Ten mills to see before you die</a></p>',
  ])("lose %s", async (html) => {
    expect(await readBody("a.html", buildPage(`${html}<p>${CLOSING}</p>`))).toBe(CLOSING);
  });

  test.each([
    "<h2>Advertisement</h2><p>The mill spent a tenth of its income on posters.</p>",
    "<p>The offer was withdrawn, a source told Reuters.</p>",
    "<p>Photos by then were cheap, and the owners took many of them.</p>",
    "<p>Credit was hard to get.</p>",
  ])("keep %s", async (html) => {
    expect(await readBody("a.html", buildPage(html))).toBe(/<p>(.*)<\/p>/.exec(html)?.[1]);
  });

  test("a caption keeps its description and loses its credit", async () => {
    const figure =
      '<figure><img src="a.jpg"><figcaption>The mill in 1900. Ann Example/Getty Images</figcaption></figure>';
    expect(await readBody("a.html", buildPage(figure))).toBe("![The mill in 1900.](a.jpg)\n\nThe mill in 1900.");
  });
});

describe("EPUB", () => {
  const chapters = {
    title: '<section epub:type="titlepage"><p>Printed in Leeds.</p></section>',
    wheels: `<h1>Wheels</h1><p>It was <span class="old">not</span> built<a epub:type="noteref" href="#n">1</a> in <span epub:type="pagebreak" title="2"/>1820.</p>
      <aside epub:type="footnote" id="n">Or so.</aside><h2>Oak</h2><p>Oak lasts.</p>`,
    looms: "<h1>Looms</h1><p><ruby>機<rt>はた</rt></ruby>を織る。</p>",
  };

  test("chapters are read in the order of the spine, without front matter and notes, whatever the file's name", async () => {
    expect((await readContent("book.bin", buildEpub(chapters))).text).toBe(
      "# River Mills\n\nAuthor: Ann Weaver\n\n## Wheels\n\nIt was built in 1820.\n\n### Oak\n\nOak lasts.\n\n## Looms\n\n機を織る。\n",
    );
  });

  test("a book with DRM and a truncated book are refused with different causes", async () => {
    const encryption = '<encryption><CipherReference URI="OPS/text/looms%20.xhtml"/></encryption>';
    await expect(readContent("a.epub", buildEpub(chapters, { "META-INF/encryption.xml": encryption }))).rejects.toThrow(
      sourceNoteMessages.drmProtected("a.epub").en,
    );
    await expect(readContent("a.epub", buildEpub(chapters).slice(0, 400))).rejects.toThrow(
      sourceMessages.damaged("a.epub", "EPUB").en,
    );
  });
});
