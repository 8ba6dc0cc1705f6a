import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import { sourceMessages } from "../../src/messages/sources.ts";
import { formatDrawing, createOfficeFile, formatParagraph, formatRelationships, createZip } from "../support/office.ts";
import { readContent } from "./read.ts";

test("a Word document gives its title, headings, lists, tables and pictures, with changes accepted", async () => {
  const formatListItem = (text: string, level: number) =>
    formatParagraph(text, `<numPr><ilvl val="${level}"/><numId val="1"/></numPr>`);
  const body = [
    formatParagraph("Tides", '<pStyle val="a"/>'),
    formatParagraph("Boats", '<pStyle val="b"/>'),
    "<p><r><t>They </t></r><del><r><t>sink</t></r></del><ins><r><t>wait.</t></r></ins></p>",
    formatListItem("Moor", 0) + formatListItem("Twice", 1) + formatListItem("Sail", 0),
    `<tbl><tr><tc>${formatParagraph("Bay")}</tc><tc>${formatParagraph("Depth")}</tc></tr><tr><tc>${formatParagraph("A|B")}</tc><tc>${formatParagraph("4")}</tc></tr></tbl>`,
    `<p>${formatDrawing('<pic><blip r:embed="2"/></pic>', "The bay")}</p>`,
    formatParagraph("3. Third.") + formatParagraph("7. Seventh.") + formatParagraph("1998. A good year."),
  ];
  const source = await readContent(
    "a.docx",
    createOfficeFile("word/d.xml", `<document>${body.join("")}</document>`, {
      "word/_rels/d.xml.rels": formatRelationships("styles:s.xml", "numbering:n.xml", "image:p.png"),
      "word/s.xml":
        '<s><style styleId="a"><name val="Title"/></style><style styleId="b"><name val="heading 1"/></style></s>',
      "word/n.xml":
        '<n><num numId="1"><abstractNumId val="0"/></num><abstractNum abstractNumId="0"><lvl><numFmt val="decimal"/></lvl><lvl><numFmt val="bullet"/></lvl></abstractNum></n>',
      "word/p.png": "png",
    }),
  );
  expect(source.text).toBe(
    "# Tides\n\n## Boats\n\nThey wait.\n\n1. Moor\n   - Twice\n2. Sail\n\n| Bay | Depth |\n| --- | --- |\n| A\\|B | 4 |\n\n![The bay](embedded-1.png)\n\n3. Third.\n7. Seventh.\n\n1998\\. A good year.\n",
  );
  expect(source.pictures).toEqual({ "embedded-1.png": `data:image/png;base64,${btoa("png")}` });
});

test("a deck is read in the order shown, with notes and a chart's figures, and without hidden slides", async () => {
  const formatShape = (type: string, text: string) => `<sp><ph type="${type}"/>${formatParagraph(text)}</sp>`;
  const formatNumberCells = (pattern: string, value: number) =>
    `<numCache><formatCode>${pattern}</formatCode><pt idx="0"><v>${value}</v></pt></numCache>`;
  const deck = createOfficeFile(
    "ppt/p.xml",
    '<p><sldIdLst><sldId r:id="1"/><sldId r:id="2"/><sldId r:id="0"/></sldIdLst></p>',
    {
      "ppt/_rels/p.xml.rels": formatRelationships("slide:1.xml", "slide:2.xml", "slide:3.xml"),
      "ppt/1.xml": `<sld>${formatShape("body", "Wait")}${formatShape("title", "Boats")}${formatShape("sldNum", "9")}<graphicFrame><chart r:id="1"/></graphicFrame></sld>`,
      "ppt/2.xml": `<sld>${formatShape("ctrTitle", "Tides")}</sld>`,
      "ppt/3.xml": `<sld show="0">${formatShape("title", "Hidden")}</sld>`,
      "ppt/_rels/1.xml.rels": formatRelationships("notesSlide:n.xml", "chart:c.xml"),
      "ppt/n.xml": `<notes>${formatShape("body", "Speak slowly.")}</notes>`,
      "ppt/c.xml": `<ser><tx><pt idx="0"><v>Share</v></pt></tx><cat>${formatNumberCells("yyyy-mm-dd", 45292)}</cat><val>${formatNumberCells("0%", 0.1 + 0.2)}</val></ser>`,
    },
  );
  expect((await readContent("a.pptx", deck)).text).toBe(
    "# Tides\n\n## Boats\n\n- Wait\n\n|  | Share |\n| --- | --- |\n| 2024-01-01 | 30% |\n\nSpeak slowly.\n",
  );
});

test("a workbook gives each visible sheet, with values as they are shown and merged cells repeated", async () => {
  const formatTextCells = (...texts: string[]) =>
    texts.map((text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`).join("");
  const book = createOfficeFile(
    "xl/w.xml",
    '<w><sheet name="Tides" r:id="0"/><sheet name="Secret" state="hidden" r:id="1"/><sheet name="Boats" r:id="1"/></w>',
    {
      "xl/_rels/w.xml.rels": formatRelationships(
        "worksheet:1.xml",
        "worksheet:2.xml",
        "styles:s.xml",
        "sharedStrings:t.xml",
      ),
      "xl/s.xml": '<s><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="10"/></cellXfs></s>',
      "xl/t.xml": "<sst><si><t>東京</t><rPh><t>トウキョウ</t></rPh></si></sst>",
      "xl/1.xml": `<s><row>${formatTextCells("Bay", "Day", "Share")}</row><row><c t="s"><v>0</v></c><c s="1"><v>45352</v></c><c s="2"><v>0.256</v></c></row><row><c r="C3"><v>${0.1 + 0.2}</v></c></row><mergeCell ref="A2:A3"/></s>`,
      "xl/2.xml": `<s><row>${formatTextCells("Name", "Crew")}</row><row>${formatTextCells("Tern")}<c><f>1+1</f><v>2</v></c></row></s>`,
    },
  );
  expect((await readContent("a.xlsx", book)).text).toBe(
    "# a\n\n## Tides\n\n| Bay | Day | Share |\n| --- | --- | --- |\n| 東京 | 2024-03-01 | 25.60% |\n| 東京 |  | 0.3 |\n\n## Boats\n\n| Name | Crew |\n| --- | --- |\n| Tern | 2 |\n",
  );
});

const COMPOUND = Buffer.from("d0cf11e0a1b11ae1", "hex");
/** The archive's directory is made to state a size for its last part. */
function buildWithDeclaredSize(bytes: number) {
  const file = Buffer.from(createOfficeFile("word/d.xml", formatParagraph("Tides ".repeat(100))));
  file.writeUInt32LE(bytes, file.lastIndexOf("PK\u0001\u0002") + 24);
  return file;
}

test.each([
  [
    "a.docx",
    sourceMessages.passwordProtected(""),
    () => Buffer.concat([COMPOUND, Buffer.from("EncryptedPackage", "utf16le")]),
  ],
  ["a.xls", sourceMessages.legacyOfficeFormat(""), () => COMPOUND],
  [
    "a.odt",
    sourceMessages.legacyOfficeFormat(""),
    () => zipSync({ mimetype: strToU8("application/vnd.oasis.opendocument.text") }, { level: 0 }),
  ],
  [
    "a.xlsx",
    sourceMessages.tooManyCells("", 500_000),
    () =>
      createOfficeFile("xl/w.xml", '<sheet r:id="0"/>', {
        "xl/_rels/w.xml.rels": formatRelationships("worksheet:1.xml"),
        "xl/1.xml": '<row><c r="XFD1"><v>1</v></c></row>'.repeat(40),
      }),
  ],
  ["a.zip", sourceMessages.archive(""), () => createZip({ "a.md": "Tides" })],
  [
    "a.pptx",
    sourceMessages.damaged("", "Microsoft Office"),
    () => createOfficeFile("ppt/p.xml", "<p/>").subarray(0, 100),
  ],
  ["a.docx", sourceMessages.damaged("", "Microsoft Office"), () => buildWithDeclaredSize(10)],
  ["a.docx", sourceMessages.unpacksTooLarge("", 60e6), () => buildWithDeclaredSize(2e9)],
  ["a.docx", sourceMessages.tooManyTags("", 4e6), () => createOfficeFile("word/d.xml", "<p/>".repeat(4e6))],
])("%s is rejected with its cause (%#)", { tags: "slow" }, async (name, message, content) => {
  await expect(readContent(name, content())).rejects.toThrow(name + message.en);
});
