import { expect, test } from "vitest";
import { formatDrawing, createOfficeFile, formatParagraph, formatRelationships, formatRun } from "../support/office.ts";
import { readContent } from "./read.ts";

const STYLES = `<styles>
  <style styleId="Struck"><rPr><strike/></rPr></style>
  <style styleId="Obsolete"><basedOn val="Struck"/></style>
  <style styleId="Guidance"><rPr><vanish/></rPr></style>
  <style styleId="Greek"><rPr><rFonts ascii="Symbol" hAnsi="Symbol"/></rPr></style>
  <style styleId="Note"><name val="footnote reference"/></style>
  <style styleId="Banded"><tblStylePr><tcPr><shd fill="1F3864"/></tcPr></tblStylePr></style>
</styles>`;
const BULLETS = ["\uF0A8", "\uF0FE", "\uF071", "\uF0FB"];
const NUMBERING = BULLETS.map(
  (glyph, index) =>
    `<num numId="${index + 1}"><abstractNumId val="${index}"/></num><abstractNum abstractNumId="${index}"><lvl><numFmt val="bullet"/><lvlText val="${glyph}"/><rPr><rFonts ascii="Wingdings"/></rPr></lvl></abstractNum>`,
).join("");
const formatPoint = (id: string, text: string) => `<pt modelId="${id}"><t>${formatParagraph(text)}</t></pt>`;
const PARTS = {
  "word/_rels/d.xml.rels": formatRelationships(
    "styles:s.xml",
    "numbering:n.xml",
    "chart:c.xml",
    "diagramData:g.xml",
    "image:p.png",
    "image:p.emf",
  ),
  "word/s.xml": STYLES,
  "word/n.xml": NUMBERING,
  "word/c.xml": `<chart><title><tx>${formatParagraph("Depth in metres")}</tx></title><ser><tx><v>Depth</v></tx><xVal><pt idx="0"><v>5</v></pt></xVal><yVal><pt idx="0"><v>7</v></pt></yVal></ser><extLst><ser><tx><v>Filtered</v></tx></ser></extLst></chart>`,
  "word/g.xml": `<pt modelId="0" type="doc"/>${formatPoint("1", "Sail")}${formatPoint("2", "Load")}${formatPoint("3", "Fuel")}<cxn srcId="0" destId="1" srcOrd="1"/><cxn srcId="0" destId="2" srcOrd="0"/><cxn srcId="2" destId="3" srcOrd="0"/>`,
  "word/p.png": "png",
  "word/p.emf": "emf",
};

const readDocument = (body: string) =>
  readContent(
    "a.docx",
    createOfficeFile("word/d.xml", `<document><body>${formatParagraph("Start.")}${body}</body></document>`, PARTS),
  );
const readBody = async (body: string) => (await readDocument(body)).text.replace("# a\n\nStart.", "").trim();
/** A paragraph in which each part that is not XML is a plain run. */
const formatLine = (...parts: string[]) =>
  `<p>${parts.map((part) => (part.startsWith("<") ? part : formatRun(part))).join("")}</p>`;
const formatSymbol = (font: string, code: string) => `<r><sym font="${font}" char="${code}"/></r>`;
const formatSuperscript = (text: string) => formatRun(text, '<vertAlign val="superscript"/>');
const formatSubscript = (text: string) => formatRun(text, '<vertAlign val="subscript"/>');
const formatFieldCharacter = (type: string, data = "") =>
  `<r><fldChar fldCharType="${type}"><ffData>${data}</ffData></fldChar></r>`;
const formatField = (instruction: string, result?: string, data = "") =>
  formatFieldCharacter("begin", data) +
  (instruction.startsWith("<") ? instruction : `<r><instrText>${instruction}</instrText></r>`) +
  (result === undefined ? "" : formatFieldCharacter("separate") + formatRun(result)) +
  formatFieldCharacter("end");
const formatControl = (properties: string, content: string) =>
  `<sdt><sdtPr>${properties}</sdtPr><sdtContent>${content}</sdtContent></sdt>`;
const formatItem = (listId: number, text: string) => formatParagraph(text, `<numPr><numId val="${listId}"/></numPr>`);
const formatRow = (cells: string[], properties = "") =>
  `<tr><trPr>${properties}</trPr>${cells.map((cell) => `<tc>${formatLine(cell)}</tc>`).join("")}</tr>`;

test.each([
  [
    "symbols",
    formatLine("50 ", formatSymbol("Symbol", "F06D"), "g at ", formatSymbol("Symbol", "F02D"), "20"),
    "50 µg at −20",
  ],
  [
    "a run in a symbol font",
    formatLine(
      "5 ",
      formatRun("W", '<rStyle val="Greek"/>'),
      formatRun(" \uF0E0", '<rFonts ascii="Wingdings"/>'),
      " 6",
    ),
    "5 Ω → 6",
  ],
  [
    "an unknown glyph",
    formatLine("Take 5 ", formatSymbol("Custom", "F041"), " daily."),
    "Take 5 [unreadable: symbol] daily.",
  ],
  [
    "hyphens, tabs and breaks",
    formatLine("<r><t>e</t><noBreakHyphen/><t>ma</t><softHyphen/><t>il</t><ptab/><t>to</t><br/><t>us</t></r>"),
    "e-mail to us",
  ],
  [
    "a power split over runs",
    formatLine("About 10", formatSuperscript("-"), formatSuperscript("1"), formatSuperscript("2"), " of it"),
    "About 10^-12 of it",
  ],
  [
    "a typed footnote mark",
    formatLine("It opened in 2019", formatSuperscript("3"), " on the 1", formatSuperscript("st"), "."),
    "It opened in 2019 on the 1st.",
  ],
  [
    "subscripts",
    formatLine("H", formatSubscript("2"), "O, V", formatSubscript("max"), ", 101", formatSubscript("2")),
    "H2O, V_max, 101_2",
  ],
  [
    "a typed fraction",
    formatLine("Add 1", formatSuperscript("1"), "/", formatSubscript("2"), " cups."),
    "Add 1 1/2 cups.",
  ],
  [
    "note references",
    formatLine(
      "It is 10",
      '<r><footnoteReference customMarkFollows="1"/><t>4</t></r>',
      formatRun("5", '<rStyle val="Note"/>'),
      "<r><endnoteReference/></r>",
    ),
    "It is 10",
  ],
  [
    "struck text",
    formatLine(
      "Now $",
      formatRun("40", "<strike/>"),
      formatRun("30", "<dstrike/>"),
      formatRun("25", '<strike val="0"/>'),
    ),
    "Now $25",
  ],
  [
    "text struck by a style",
    formatLine("Dogs are ", formatRun("not ", '<rStyle val="Obsolete"/>'), "allowed."),
    "Dogs are allowed.",
  ],
  [
    "a hidden paragraph style",
    `<p><pPr><pStyle val="Guidance"/></pPr>${formatRun("Secret. ")}${formatRun("Shown.", '<vanish val="false"/>')}</p>`,
    "Shown.",
  ],
  [
    "a toggle set twice",
    `<p><pPr><pStyle val="Struck"/></pPr>${formatRun("Kept.", '<rStyle val="Obsolete"/>')}</p>`,
    "Kept.",
  ],
  [
    "capitals and former formatting",
    formatLine(formatRun("Kept.", "<caps/><webHidden/><rPrChange><rPr><strike/></rPr></rPrChange>")),
    "Kept.",
  ],
  [
    "moves",
    formatLine(`<moveFrom>${formatRun("Old")}</moveFrom><moveToRangeStart/><moveTo>${formatRun("New")}</moveTo>`),
    "New",
  ],
  [
    "a deleted paragraph mark",
    formatParagraph("It is not ", "<rPr><del/></rPr>") + formatParagraph("safe."),
    "It is not safe.",
  ],
  ["a drop cap", formatParagraph("T", '<framePr dropCap="drop"/>') + formatParagraph("ides turn."), "Tides turn."],
  [
    "wrappers and ruby",
    formatLine(
      `<smartTag><smartTagPr><attr/></smartTagPr><dir>${formatRun("東")}</dir></smartTag><r><ruby><rt>${formatRun("きょう")}</rt><rubyBase>${formatRun("京")}</rubyBase></ruby></r>`,
    ),
    "東京",
  ],
  [
    "alternate content",
    formatLine(
      `<AlternateContent><Choice Requires="future"><novel/></Choice><Fallback>${formatRun("Old ")}</Fallback></AlternateContent><r><AlternateContent><Choice Requires="w16se"><symEx char="2764"/></Choice><Fallback><t>❤</t></Fallback></AlternateContent></r>`,
    ),
    "Old ❤",
  ],
  [
    "a field's result",
    formatLine("See ", formatField("REF a", "Table 2"), formatField('XE "index"'), formatField('IF 1 = 2 "x" ""'), "."),
    "See Table 2.",
  ],
  [
    "a field in an instruction",
    formatLine(formatField(`<r><instrText>IF </instrText></r>${formatField("REF a", "7")}`, "Yes")),
    "Yes",
  ],
  ["a field with no end", formatLine(formatFieldCharacter("begin"), "Tides turn."), "Tides turn."],
  [
    "SYMBOL fields",
    formatLine(
      "5 ",
      formatField(String.raw`SYMBOL 109 \f "Symbol" \s 10`),
      "g ",
      String.raw`<fldSimple instr="SYMBOL 0xB1 \f Symbol"/>`,
      " 1",
    ),
    "5 µg ± 1",
  ],
  [
    "EQ fields",
    formatLine(formatField(String.raw`EQ \f(1,2)`), " of ", formatField(String.raw`EQ \* jc2 \o\ad(\s\up 9(うみ),海)`)),
    String.raw`$\frac{1}{2}$ of 海`,
  ],
  [
    "an unreadable EQ field",
    formatLine("It is ", formatField(String.raw`EQ \i(0,1,x)`)),
    "It is [unreadable: equation]",
  ],
  [
    "a broken reference",
    formatLine("See ", formatField("REF a", "Error! Reference source not found.")),
    "See [unreadable: cross-reference]",
  ],
  [
    "a drop-down field",
    formatLine(
      formatField(
        "FORMDROPDOWN",
        undefined,
        '<ddList><result val="1"/><listEntry val="Approved"/><listEntry val="Refused"/></ddList>',
      ),
    ),
    "Refused",
  ],
  [
    "checkbox fields",
    formatLine(
      formatField("FORMCHECKBOX", undefined, '<checkBox><default val="1"/><checked val="0"/></checkBox>'),
      " Approved",
    ) + formatLine(formatField("FORMCHECKBOX", undefined, "<checkBox><checked/></checkBox>"), " Refused"),
    "- [ ] Approved\n- [x] Refused",
  ],
  [
    "checkbox controls and glyphs",
    formatLine(formatControl('<checkbox><checked val="0"/></checkbox>', formatRun("○")), " Approved") +
      formatLine(formatSymbol("Wingdings", "F0FE"), " Refused"),
    "- [ ] Approved\n- [x] Refused",
  ],
  [
    "unfilled controls",
    formatLine("The fee is ", formatControl("<showingPlcHdr/>", formatRun("Click here")), ".") +
      formatControl("<showingPlcHdr/>", formatParagraph("Type here.")),
    "The fee is [unreadable: empty form field].",
  ],
  [
    "checkbox bullets",
    formatItem(1, "Audit") + formatItem(2, "Permit") + formatItem(3, "Survey") + formatItem(4, "Refund"),
    "- [ ] Audit\n- [x] Permit\n- [ ] Survey\n- [ ] Refund",
  ],
  ["typed boxes and crosses", formatLine("□承認する") + formatLine("✗ Refund"), "- [ ] 承認する\n- [ ] Refund"],
  ["decorative square bullets", formatItem(3, "Audit") + formatItem(3, "Permit"), "- Audit\n- Permit"],
  [
    "a legacy equation",
    formatLine(
      "Use",
      '<r><object><shape><imagedata r:id="5"/></shape><OLEObject ProgID="Equation.3"/></object></r>',
      "(1)",
    ),
    "Use [unreadable: equation] (1)",
  ],
  [
    "ink and embedded documents",
    `${formatLine("Signed.", "<r><contentPart/></r>")}<altChunk r:id="9"/>`,
    "Signed.\n\n[unreadable: ink]\n\n[unreadable: embedded document]",
  ],
  ["an unknown element", formatLine("It is ", "<r><hologram/></r>"), "It is [unreadable: hologram element]"],
  [
    "a picture inside a sentence",
    formatLine("Add ", formatDrawing('<pic><blip r:embed="4"/></pic>'), " cups."),
    "Add [unreadable: picture] cups.\n\n![](embedded-1.png)",
  ],
  [
    "a picture of an unsupported type",
    formatLine("Look.", formatDrawing('<pic><blip r:embed="5"/></pic>')),
    "Look.\n\n[unreadable: picture]",
  ],
  [
    "a deleted text box",
    formatLine(
      "Kept.",
      `<del>${formatDrawing(`<wsp><txbxContent>${formatParagraph("Gone.")}</txbxContent></wsp>`)}</del>`,
    ),
    "Kept.",
  ],
  [
    "a VML picture inside a sentence",
    formatLine("Add ", '<r><pict><shape><imagedata r:id="4"/></shape></pict></r>', " cups."),
    "Add [unreadable: picture] cups.\n\n![](embedded-1.png)",
  ],
  [
    "a tracked cell merge",
    `<tbl>${formatRow(["Bay"])}${formatRow(["Hill"])}<tr><tc><tcPr><cellMerge vMerge="cont"/></tcPr></tc></tr></tbl>`,
    "| Bay |\n| --- |\n| Hill |\n| Hill |",
  ],
  [
    "a chart",
    formatLine(formatDrawing('<chart r:id="2"/>')),
    "Depth in metres\n\n|  | Depth |\n| --- | --- |\n| 5 | 7 |",
  ],
  ["SmartArt", formatLine(formatDrawing('<relIds r:dm="3"/>')), "- Load\n  - Fuel\n- Sail"],
  [
    "a table with no header",
    `<tbl>${formatRow(["Harbour", "420"])}${formatRow(["Gone", "1"], "<del/>")}${formatRow(["Hill", "310"])}</tbl>`,
    "|  |  |\n| --- | --- |\n| Harbour | 420 |\n| Hill | 310 |",
  ],
  [
    "a marked header row",
    `<tbl>${formatRow(["Size", "10"], "<tblHeader/>")}${formatRow(["3"], '<gridBefore val="1"/>')}</tbl>`,
    "| Size | 10 |\n| --- | --- |\n|  | 3 |",
  ],
  [
    "a bold header row",
    `<tbl>${formatRow([formatRun("Size", "<b/>"), formatRun("10", "<b/>")])}${formatRow(["Price", "3"])}</tbl>`,
    "| Size | 10 |\n| --- | --- |\n| Price | 3 |",
  ],
])("a Word document is read as displayed: %s", async (_, body, expected) => {
  expect(await readBody(body)).toBe(expected);
});

const formatArgument = (name: string, content: string) =>
  `<${name}>${content.startsWith("<") ? content : formatRun(content)}</${name}>`;
const fraction = `<f>${formatArgument("num", "1")}${formatArgument("den", "2")}</f>`;

test.each([
  [fraction, String.raw`$\frac{1}{2}$`],
  [
    `<sSubSup>${formatArgument("e", "𝑥")}${formatArgument("sub", "i")}${formatArgument("sup", "2")}</sSubSup>`,
    "$x_{i}^{2}$",
  ],
  [`<rad>${formatArgument("deg", "3")}${formatArgument("e", fraction)}</rad>`, String.raw`$\sqrt[3]{\frac{1}{2}}$`],
  [
    `<nary><naryPr><chr val="∑"/><supHide/></naryPr>${formatArgument("sub", "i")}${formatArgument("sup", "n")}${formatArgument("e", "x")}</nary>`,
    String.raw`$\sum_{i} x$`,
  ],
  [
    `<func>${formatArgument("fName", "sin")}${formatArgument("e", `<d>${formatArgument("e", "x")}</d>`)}</func>`,
    String.raw`$\sin (x)$`,
  ],
  [
    `<d><dPr><begChr val="{"/><sepChr val=","/><endChr val="}"/></dPr>${formatArgument("e", "a")}${formatArgument("e", "b")}</d>`,
    String.raw`$\{a,b\}$`,
  ],
  [
    `<m><mr>${formatArgument("e", "1")}${formatArgument("e", "0")}</mr><mr>${formatArgument("e", "0")}${formatArgument("e", "1")}</mr></m>`,
    String.raw`$\begin{matrix}1 & 0 \\ 0 & 1\end{matrix}$`,
  ],
  [`<acc>${formatArgument("e", "p")}</acc>${formatRun("=5%")}`, String.raw`$\hat{p}=5\%$`],
  [`${formatRun("x=")}<del>${formatRun("4")}</del>${formatRun("3", "<strike/>")}<ins>${formatRun("2")}</ins>`, "$x=2$"],
  [formatRun("2xy"), "${2xy}$"],
  [`${formatRun("x")}<hologram/>`, "[unreadable: equation]"],
])("an equation keeps its structure as TeX (%#)", async (math, expected) => {
  expect(await readBody(formatLine("Take ", `<oMath>${math}</oMath>`, " now."))).toBe(`Take ${expected} now.`);
});

test("a display equation is a paragraph of its own", async () => {
  expect(await readBody(`<oMathPara><oMath>${fraction}</oMath></oMathPara>`)).toBe(String.raw`$$\frac{1}{2}$$`);
});

test("an unreadable element gives the user a note", async () => {
  expect((await readDocument(formatLine("Tides turn."))).notes ?? []).toHaveLength(0);
  expect((await readDocument('<altChunk r:id="9"/>')).notes).toHaveLength(1);
});

const WHITE_RUN = formatRun("Secret", '<color val="FFFFFF"/>');
const formatFrame = (tableProperties: string, cellProperties: string) =>
  `<tbl><tblPr>${tableProperties}</tblPr><tr><tc><tcPr>${cellProperties}</tcPr>${formatLine(WHITE_RUN)}</tc></tr></tbl>`;

test.each([
  [formatLine(WHITE_RUN), false],
  [formatLine(formatRun("Secret", '<color val="FEFEFE"/><shd val="clear" fill="auto"/>')), false],
  [formatLine(formatRun("Secret", '<color val="1F3864"/><shd val="clear" fill="1F3864"/>')), false],
  [formatFrame("", '<shd fill="FFFFFF"/>'), false],
  [formatLine(formatRun("Secret", '<color val="FFFFFF"/><highlight val="black"/>')), true],
  [formatLine('<pPr><shd val="clear" fill="1F3864"/></pPr>', WHITE_RUN), true],
  [formatFrame("", '<shd fill="1F3864"/>'), true],
  [formatFrame('<tblStyle val="Banded"/>', ""), true],
  [formatLine(`<r><pict><shape><txbxContent>${formatLine(WHITE_RUN)}</txbxContent></shape></pict></r>`), true],
  [formatLine('<r><drawing><anchor behindDoc="1"/></drawing></r>') + formatLine(WHITE_RUN), true],
])("text is read unless it has the color of its background: %s", async (body, isRead) => {
  expect((await readBody(body)).includes("Secret")).toBe(isRead);
});
