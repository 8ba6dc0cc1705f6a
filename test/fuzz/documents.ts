import assert from "node:assert/strict";
import { scriptFormat } from "../../src/mulmo/script-format.ts";
import type { LoadedDocument } from "../../src/sources/format.ts";
import { parseCsv } from "../../src/sources/parse-csv.ts";
import { extractListItems } from "../../src/sources/passages.ts";
import { readLoadedDocument } from "../../src/sources/read-source.ts";
import { parseMarkdownTable } from "../../src/tables/markdown.ts";
import { buildSeries } from "../../src/tables/series.ts";
import { buildTable } from "../../src/tables/table.ts";
import { toPlainText } from "../../src/text/plain-text.ts";
import { splitSentences } from "../../src/text/sentences.ts";
import { createOfficeFile, formatParagraph, formatRelationships } from "../support/office.ts";
import { createPdf, formatPdfLine } from "../support/pdf.ts";
import type { Parser } from "./parser.ts";

export const MARKDOWN = [
  "---\ntitle: Tides\nauthors: [Ann, Bo]\n---\n# Tides {#top}\n\nBy Ann Lee\n\nDr. Lee saw **3.5 m** at `noon`.[1] See [this](http://a.example/?q=1).[^n]\n\n[^n]: A note.\n",
  "## Boats\n\n1. Moor\n   - _twice_\n2. Sail\n\n> [!NOTE] Mind 「潮。」と言う。\n\n| Bay | Depth |\n|---|--:|\n| A | 4 |\n\n```js\nlet a;\n```\n",
  'Bay\n===\n\n![A bay](a.png "t") <b>x</b> &amp; [a][b]<!-- c -->\n\n[b]: http://b.example\n\n<table><tr><td rowspan="2">a</td><td>b</td></tr><tr><td>c</td></tr></table>\n\n<div><h2>Gulls</h2><li>One</li></div>\n',
];
export const SCRIPT = JSON.stringify(
  {
    $mulmocast: { version: "1.1" },
    title: "Tides",
    lang: "en",
    speechParams: { speakers: { Ann: { voiceId: "alloy" } } },
    beats: [
      { id: "a", speaker: "Ann", text: "Tides turn.", image: { type: "markdown", markdown: ["# Tides", "- Twice"] } },
      { text: "Boats wait.", duration: 2, image: { type: "textSlide", slide: { title: "Boats", bullets: ["Wait"] } } },
    ],
  },
  null,
  1,
);
const CSV = [
  'Tides,\n\nBay,Tide,\n,low,high\nNorth,"1,200",2%\nTotal,3,4\n\nIn metres.',
  "日付\t額（円）\n令和6年3月1日\t△1,200\n2024/3/2\t3万\n",
];
const TABLE = `<tbl><tr><tc><tcPr><gridSpan val="2"/></tcPr>${formatParagraph("Bay")}</tc></tr><tr><tc vMerge="1"/><tc>${formatParagraph("4")}</tc></tr></tbl>`;

const createLoadedDocument = (fileName: string, content: string | Uint8Array): LoadedDocument => ({
  bytes: Buffer.from(content),
  name: fileName,
  fileName,
  url: null,
  base: null,
});

function createDocumentParser(
  name: string,
  examples: string[],
  encode = (text: string): string | Uint8Array => text,
): Parser {
  async function parse(text: string) {
    const { source } = await readLoadedDocument(createLoadedDocument(name, encode(text)), { formats: [scriptFormat] });
    assert(source.passages.length > 0 && !source.title.includes("\n"));
    assert.doesNotMatch(source.text, /(?![\n\t])\p{Cc}/u);
    assert.doesNotMatch(source.text, /conversion completed with errors/);
    let index = 0;
    for (const passage of source.passages) {
      index = source.text.indexOf(passage.text, index);
      assert(index >= 0 && passage.text !== "", "a passage is an exact substring of the text");
      if (passage.kind === "list") extractListItems(passage);
      if (passage.kind === "table") assert(parseMarkdownTable(passage.text).rows.length > 0);
    }
  }
  return { examples, parse, isSlow: /html|pdf|x$/.test(name) };
}

/** Office files keep their parts in one text, separated by form feeds, so that an edit may fall in any. */
function createOfficeParser(name: string, main: string, parts: Record<string, string>) {
  const paths = Object.keys(parts);
  return createDocumentParser(name, [Object.values(parts).join("\f")], (text) => {
    const texts = text.split("\f");
    return createOfficeFile(main, "", Object.fromEntries(paths.map((path, index) => [path, texts[index] ?? ""])));
  });
}

export const DOCUMENT_PARSERS: Record<string, Parser> = {
  Markdown: createDocumentParser("a.md", MARKDOWN),
  "plain text": createDocumentParser("a.txt", [
    "TIDES\nBy Ann Lee\n\nBoats\n-----\nThey wait for\nthe tide.\n\n■港\n・船\n・潮\n\n【終】\n終わり。",
  ]),
  Aozora: createDocumentParser("a.txt", [
    `潮\n海野\n\n${"-".repeat(20)}\n【テキスト中に現れる記号について】\n《》：ルビ\n${"-".repeat(20)}\n一［＃「一」は中見出し］\n｜満潮《まんちょう》の※［＃「水」、U+6C34、1-2］と港《みなと》。\n底本：海`,
  ]),
  HTML: createDocumentParser("a.html", [
    '<title>Tides</title><article><h1>Tides</h1><p>They <a href="/a">turn</a> twice.</p><ul><li>One</li></ul><table><tr><td colspan="2">a</td></tr><tr><td>b</td><td>c</td></tr></table></article>',
  ]),
  CSV: createDocumentParser("a.csv", CSV),
  "a script as a source": createDocumentParser("a.json", [SCRIPT]),
  DOCX: createOfficeParser("a.docx", "word/d.xml", {
    "word/d.xml": `<d>${formatParagraph("Tides", '<pStyle val="a"/>')}${formatParagraph("Moor", '<numPr><ilvl val="0"/><numId val="1"/></numPr>')}${formatParagraph("Boats", '<outlineLvl val="1"/>')}${formatParagraph("They wait.")}${TABLE}</d>`,
    "word/_rels/d.xml.rels": formatRelationships("styles:s.xml", "numbering:s.xml"),
    "word/s.xml":
      '<s><style styleId="a"><name val="Title"/><basedOn val="a"/></style><num numId="1"><abstractNumId val="0"/></num><abstractNum abstractNumId="0"><lvl><start val="3"/><numFmt val="decimal"/></lvl></abstractNum></s>',
  }),
  PPTX: createOfficeParser("a.pptx", "ppt/p.xml", {
    "ppt/p.xml": '<p><sldIdLst><sldId r:id="0"/></sldIdLst></p>',
    "ppt/_rels/p.xml.rels": formatRelationships("slide:1.xml"),
    "ppt/1.xml": `<sld><sp><ph type="title"/>${formatParagraph("Tides")}</sp><sp><ph/><p><pPr lvl="1"/><t>Boats wait.</t></p></sp><graphicFrame>${TABLE}</graphicFrame></sld>`,
    "ppt/_rels/1.xml.rels": formatRelationships("chart:c.xml"),
    "ppt/c.xml":
      '<ser><cat><pt idx="0"><v>May</v></pt></cat><val><numCache><formatCode>0%</formatCode><pt idx="0"><v>0.5</v></pt></numCache></val></ser>',
  }),
  XLSX: createOfficeParser("a.xlsx", "xl/w.xml", {
    "xl/w.xml": '<w><workbookPr date1904="1"/><sheet name="Tides" r:id="0"/></w>',
    "xl/_rels/w.xml.rels": formatRelationships("worksheet:1.xml", "styles:s.xml", "sharedStrings:s.xml"),
    "xl/1.xml":
      '<s><row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="str"><v>Day</v></c></row><row r="2"><c s="0"><v>1200.5</v></c><c s="1"><v>45000</v></c></row><mergeCell ref="A1:A2"/></s>',
    "xl/s.xml":
      '<s><si><t>Depth</t></si><numFmts><numFmt numFmtId="200" formatCode="#,##0.0"/></numFmts><cellXfs><xf numFmtId="200"/><xf numFmtId="14"/></cellXfs></s>',
  }),
  "PDF layout": createDocumentParser(
    "a.pdf",
    [
      formatPdfLine("Tides", 50, 60, 20) +
        [100, 112, 124, 136]
          .map(
            (y) =>
              formatPdfLine("The tide turns and the boats wait for har-", 50, y) +
              formatPdfLine("Gulls nest on the cliffs. 12", 320, y),
          )
          .join("") +
        formatPdfLine("1 A note.", 50, 700, 7),
    ],
    (content) => createPdf([content, content]),
  ),
  "a table for SQL": {
    examples: CSV,
    parse(text) {
      for (const { header, rows } of parseCsv(createLoadedDocument("a.csv", text)).sheets.flatMap(
        ({ tables }) => tables,
      )) {
        assert(rows.every((row) => row.length === header.length));
        buildSeries(buildTable(header, rows));
      }
    },
  },
  sentences: {
    examples: MARKDOWN,
    parse(text) {
      let index = 0;
      for (const sentence of splitSentences(text))
        assert((index = text.indexOf(sentence, index)) >= 0 && sentence !== "");
    },
  },
  "Markdown as plain words": { examples: MARKDOWN, parse: (text) => assert(toPlainText(text).length <= text.length) },
};
