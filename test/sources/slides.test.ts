import { expect, test } from "vitest";
import { createOfficeFile, formatParagraph, formatRelationships } from "../support/office.ts";
import { readContent } from "./read.ts";

type Bounds = [x: number, y: number, width: number, height: number];

const formatPosition = ([x, y, width, height]: Bounds) => `<off x="${x}" y="${y}"/><ext cx="${width}" cy="${height}"/>`;
const formatShape = (bounds: Bounds | null, content: string, properties = "") =>
  `<sp><nvSpPr>${properties}</nvSpPr><spPr>${bounds ? `<xfrm>${formatPosition(bounds)}</xfrm>` : ""}</spPr><txBody>${content.startsWith("<") ? content : formatParagraph(content)}</txBody></sp>`;
const formatRun = (text: string, attributes = "", children = "") =>
  `<r><rPr ${attributes}>${children}</rPr><t>${text}</t></r>`;
const formatBoldParagraph = (text: string) => `<p>${formatRun(text, 'b="1"')}</p>`;
const formatListStyle = (properties: string) => `<lstStyle><lvl1pPr>${properties}</lvl1pPr></lstStyle>`;
const TITLE = formatShape(null, "Plan", '<ph type="title"/>');

async function readSlide(shapes: string[], title = TITLE) {
  const deck = createOfficeFile(
    "ppt/p.xml",
    '<p><sldIdLst><sldId r:id="0"/><sldId r:id="1"/></sldIdLst><sldSz cx="1000" cy="600"/></p>',
    {
      "ppt/_rels/p.xml.rels": formatRelationships("slide:cover.xml", "slide:slide.xml"),
      "ppt/cover.xml": `<sld>${formatShape(null, "Deck", '<ph type="ctrTitle"/>')}</sld>`,
      "ppt/slide.xml": `<sld>${shapes.join("")}${title}</sld>`,
      "ppt/_rels/slide.xml.rels": formatRelationships("slideLayout:layout.xml"),
      "ppt/layout.xml": [
        formatShape([0, 100, 400, 50], formatListStyle('<buNone/><defRPr b="1"/>'), '<ph type="body" idx="1"/>'),
        formatShape(null, "Prompt", '<ph idx="2"/>'),
        formatShape([500, 100, 400, 50], formatListStyle('<buNone/><defRPr b="1"/>'), '<ph type="body" idx="3"/>'),
        formatShape([500, 150, 400, 300], "Prompt", '<ph idx="4"/>'),
        formatShape([0, 500, 900, 50], formatListStyle('<defRPr strike="sngStrike"/>'), '<ph idx="5"/>'),
      ].join(""),
      "ppt/_rels/layout.xml.rels": formatRelationships("slideMaster:master.xml"),
      "ppt/master.xml": formatShape([0, 150, 400, 300], "Prompt", '<ph type="body" idx="1"/>'),
    },
  );
  const { text } = await readContent("a.pptx", deck);
  return text.replace("# Deck\n\n## Plan\n\n", "").trim().replaceAll(/\n+/g, " / ");
}

const formatGrid = (rows: (string | null)[][], width = 250) =>
  rows.flatMap((cells, rowIndex) =>
    cells.flatMap((cell, columnIndex) =>
      cell ? formatShape([columnIndex * 300, 100 + rowIndex * 60, width, 55], cell) : [],
    ),
  );

test.each([
  [
    "columns",
    formatGrid([
      ["Advantages", "Drawbacks"],
      ["Rent is lower.", "Trips are longer."],
      ["Rooms are larger.", null],
    ]),
    "### Advantages / Rent is lower. / Rooms are larger. / ### Drawbacks / Trips are longer.",
  ],
  [
    "columns between an introduction and a footnote",
    [
      formatShape([0, 20, 900, 50], "We compared."),
      ...formatGrid([
        ["For", "Against"],
        ["Cheap.", "Far."],
      ]),
      formatShape([0, 560, 200, 20], "Data of May."),
    ],
    "We compared. / ### For / Cheap. / ### Against / Far. / ## Plan / Data of May.",
  ],
  [
    "columns of unstyled labels",
    formatGrid([
      ["For", "Against"],
      ["Cheap", "Far"],
    ]),
    "For / Cheap / Against / Far",
  ],
  [
    "rows of cards",
    formatGrid([
      [formatBoldParagraph("A"), formatBoldParagraph("B")],
      ["One", "Two"],
      [formatBoldParagraph("C"), formatBoldParagraph("D")],
      ["Three", "Four"],
    ]),
    "### A / One / ### B / Two / ### C / Three / ### D / Four",
  ],
  [
    "a grid of sentences",
    formatGrid([
      ["One.", "Two."],
      ["Three.", "Four."],
    ]),
    "One. / Two. / Three. / Four.",
  ],
  [
    "labelled rows",
    formatGrid([
      ["May", "We pack."],
      ["June", "We move."],
    ]),
    "### May / We pack. / ### June / We move.",
  ],
  [
    "figures over captions",
    formatGrid([
      [formatBoldParagraph("40%"), formatBoldParagraph("12")],
      ["less rent", "new desks"],
    ]),
    "40% / less rent / 12 / new desks",
  ],
  [
    "placeholders that inherit position and style",
    ["For", "Cheap", "Against", "Far", "Struck"].map((text, index) =>
      formatShape(null, text, `<ph idx="${index + 1}"/>`),
    ),
    "### For / - Cheap / ### Against / - Far",
  ],
  [
    "a scaled group",
    [
      formatShape([0, 100, 400, 50], "First."),
      `<grpSp><grpSpPr><xfrm>${formatPosition([0, 200, 400, 100])}<chOff x="5000" y="0"/><chExt cx="4000" cy="1000"/></xfrm></grpSpPr>${formatShape([5000, 500, 4000, 500], "Third.")}${formatShape([5000, 0, 4000, 500], "Second.")}</grpSp>`,
      formatShape([0, 350, 400, 50], "Fourth."),
    ],
    "First. / Second. / Third. / Fourth.",
  ],
  [
    "hidden shapes and shapes off the slide",
    [
      formatShape([1100, 0, 200, 50], "Draft."),
      formatShape([0, -90, 200, 50], "Old."),
      formatShape([0, 0, 200, 50], "Hidden.", '<cNvPr hidden="1"/>'),
      formatShape([900, 100, 200, 50], "Shown."),
    ],
    "Shown.",
  ],
])("a slide is read by position, whatever the stacking order: %s", async (_, shapes, expected) => {
  expect(await readSlide(shapes)).toBe(expected);
  expect(await readSlide(shapes.toReversed())).toBe(expected);
});

test("a slide with no title placeholder takes its topmost, largest label as the title", async () => {
  const title = formatShape([0, 0, 900, 50], `<p>${formatRun("Plan", 'sz="4000"')}</p>`);
  expect(await readSlide([formatShape([0, 100, 900, 50], "We move.")], title)).toBe("We move.");
});

test("a title that was moved off the slide still names it", async () => {
  const title = formatShape([0, -200, 900, 50], "Plan", '<ph type="title"/>');
  expect(await readSlide([formatShape([0, 100, 900, 50], "We move.")], title)).toBe("We move.");
});

const formatTextBox = (...runs: string[]) => formatShape([0, 100, 900, 50], `<p>${runs.join("")}</p>`);
const formatBullet = (glyph: string, text: string) =>
  formatParagraph(text, `<buFont typeface="Wingdings"/><buChar char="${glyph}"/>`);
const formatRow = (...cells: string[]) =>
  `<tr>${cells.map((cell) => `<tc>${formatParagraph(cell)}</tc>`).join("")}</tr>`;

test.each([
  [
    "struck text",
    formatTextBox(formatRun("Now $"), formatRun("40", 'strike="dblStrike"'), formatRun("25", 'strike="noStrike"')),
    "Now $25",
  ],
  [
    "symbol fonts",
    formatTextBox(
      formatRun("50 \uF06Dg at ", "", '<sym typeface="Symbol"/>'),
      formatRun("-20", "", '<latin typeface="Symbol"/>'),
    ),
    "50 µg at −20",
  ],
  [
    "raised and lowered text",
    formatTextBox(
      formatRun("10"),
      formatRun("6", 'baseline="30000"'),
      formatRun(" t of CO"),
      formatRun("2", 'baseline="-25000"'),
      formatRun(" in 2019"),
      formatRun("3", 'baseline="30%"'),
    ),
    "10^6 t of CO2 in 2019",
  ],
  [
    "an equation",
    `<AlternateContent><Choice Requires="a14">${formatTextBox(formatRun("Take "), `<m><oMath><f><num>${formatRun("1")}</num><den>${formatRun("2")}</den></f></oMath></m>`)}</Choice><Fallback>${formatTextBox(formatRun("Picture"))}</Fallback></AlternateContent>`,
    String.raw`Take $\frac{1}{2}$`,
  ],
  [
    "check-mark bullets",
    formatShape([0, 100, 900, 50], formatBullet("ü", "Permit") + formatBullet("q", "Audit")),
    "- [x] Permit / - [ ] Audit",
  ],
  [
    "a legacy equation",
    '<graphicFrame><graphicData><oleObj progId="Equation.DSMT4"/></graphicData></graphicFrame>',
    "[unreadable: equation]",
  ],
  ["ink", "<contentPart/>", "[unreadable: ink]"],
  [
    "a chart of an unsupported type",
    '<graphicFrame><graphicData><chart r:id="7"/></graphicData></graphicFrame>',
    "[unreadable: chart]",
  ],
  ["an unknown graphic", "<graphicFrame><graphicData><model3d/></graphicData></graphicFrame>", "[unreadable: drawing]"],
  [
    "a table with no header",
    `<graphicFrame><tbl><tblPr firstRow="1"/>${formatRow("Harbour", "420")}${formatRow("Hill", "310")}</tbl></graphicFrame>`,
    "|  |  | / | --- | --- | / | Harbour | 420 | / | Hill | 310 |",
  ],
])("a slide is read as displayed: %s", async (_, content, expected) => {
  expect(await readSlide([content])).toBe(expected);
});
