import { createOfficeFile, formatParagraph, formatRelationships } from "../support/office.ts";
import { createPdf, formatPdfLine } from "../support/pdf.ts";

const repeatToSize = (unit: string, size: number) => unit.repeat(size / unit.length);
const buildDocx = (body: string) => createOfficeFile("word/d.xml", `<d>${body}</d>`);
const buildPage = (body: string) =>
  `<html><body><article><h1>Tides</h1><p>They turn twice a day.</p>${body}</article></body></html>`;

/** Documents of about the given size that are all one thing, or in which one part is multiplied by another. */
export const SHAPES: Record<string, (size: number) => string | Uint8Array> = {
  "one-word.md": (size) => repeatToSize("a", size),
  "one-paragraph.md": (size) => repeatToSize("The tide turns.\n", size),
  "one-sentence.md": (size) => repeatToSize("潮が満ちて", size),
  "short-paragraphs.md": (size) => repeatToSize("Tides.\n\n", size),
  "headings.md": (size) => repeatToSize("## Tide\nIt turns.\n", size),
  "bylines.md": (size) => repeatToSize("By Ann Lee\n\n", size),
  "one-list.md": (size) => repeatToSize("- The tide\n", size),
  "one-item.md": (size) => `- Tides\n${repeatToSize("  and boats\n", size)}`,
  "indented-lists.md": (size) =>
    Array.from({ length: Math.sqrt(size) }, (_, index) => `${"  ".repeat(index)}- a\n`).join(""),
  "one-quote.md": (size) => repeatToSize("> The tide\n", size),
  "lazy-quote.md": (size) => repeatToSize("> The tide\nturns\n", size),
  "quoted-lists.md": (size) => repeatToSize("> - The tide\nturns\n", size),
  "code.md": (size) => `\`\`\`\n${repeatToSize("let a;\n", size)}\`\`\``,
  "indented-code.md": (size) => repeatToSize("    let a;\n", size),
  "definitions.md": (size) => `Tides.\n\n${repeatToSize("[a]: b\n", size)}`,
  "open-brackets.md": (size) => `Tides ${repeatToSize("[a](", size)}`,
  "spaces.md": (size) => `Tides${repeatToSize(" ", size)}turn.`,
  "blank-lines.txt": (size) => `Tides${repeatToSize("\n", size)}turn.`,
  "wrapped.txt": (size) => repeatToSize("The tide turns and\n", size),
  "long-heading.md": (size) => `## ${repeatToSize("tide ", size / 2)}\n${repeatToSize("It turns.\n\n", size / 2)}`,
  "long-header.md": (size) =>
    `| ${repeatToSize("tide ", size / 2)} |\n|-|\n${repeatToSize("| It turns. |\n", size / 2)}`,
  "ragged-table.md": (size) =>
    `${repeatToSize("|a", size / 3)}\n${repeatToSize("|-", size / 3)}\n${repeatToSize("|a\n", size / 3)}`,
  "ragged-html-table.md": (size) =>
    `<table><tr>${repeatToSize("<td>a", size / 2)}${repeatToSize("<tr><td>a", size / 2)}`,
  "spans.md": (size) => `<table>${repeatToSize('<tr><td rowspan="50" colspan="50">a', size)}`,
  "spaces.csv": (size) => `a,b\nc${repeatToSize(" ", size)}d,e`,
  "blank-rows.csv": (size) => `a,b\n${repeatToSize("\n", size)}c,d`,
  "paragraphs.html": (size) =>
    buildPage(repeatToSize("<p>The tide turns, and the <b>boats</b> wait for it in the bay.</p>", size)),
  "empty-tags.html": (size) => buildPage(repeatToSize("<p>a</p>", size)),
  "nested.html": (size) => buildPage(`${repeatToSize("<div>", size)}Boats wait.`),
  "one-table.html": (size) =>
    buildPage(`<table>${repeatToSize("<tr><td>North bay</td><td>4 metres</td></tr>", size)}</table>`),
  "one-list.html": (size) => buildPage(`<ol>${repeatToSize("<li>The tide turns in the bay.</li>", size)}</ol>`),
  "one-word.html": (size) => buildPage(`<p>${repeatToSize("a", size)}</p>`),
  "digits.html": (size) => buildPage(`<p>Pi is 3.${repeatToSize("14", size)} or so.</p>`),
  "merged-cells.docx": (size) =>
    buildDocx(
      `<tbl><tr><tc>${formatParagraph(repeatToSize("tide ", size / 2))}</tc></tr>${repeatToSize('<tr><tc vMerge="1"/></tr>', size / 2)}</tbl>`,
    ),
  "one-slide-again.pptx": (size) =>
    createOfficeFile("ppt/p.xml", `<p><sldIdLst>${repeatToSize('<sldId r:id="0"/>', size / 10)}</sldIdLst></p>`, {
      "ppt/_rels/p.xml.rels": formatRelationships("slide:1.xml"),
      "ppt/1.xml": `<sld><sp>${formatParagraph("Tides turn.")}</sp></sld>`,
    }),
  "crowded-page.pdf": (size) =>
    createPdf([
      Array.from({ length: size / 50 }, (_, index) =>
        formatPdfLine("tide", (index * 37) % 590, 150 + ((index * 0.013) % 500), 1),
      ).join(""),
    ]),
};
