import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import { readContent } from "./read.ts";

const STRICT = "http://purl.oclc.org/ooxml/officeDocument/relationships";
const formatRelationship = (type: string, target: string) =>
  `<Relationship Id="${type}" Type="${STRICT}/${type}" Target="${target}"/>`;
const formatInlineString = (text: string) => `<x:c t="inlineStr"><x:is><x:t>${text}</x:t></x:is></x:c>`;

test("a strict workbook with its own prefixes, inline strings and 1904 dates reads as Excel shows it", async () => {
  const parts = {
    "_rels/.rels": `<Relationships>${formatRelationship("officeDocument", "/xl/workbook.xml")}</Relationships>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${formatRelationship("worksheet", "a.xml")}${formatRelationship("styles", "s.xml")}</Relationships>`,
    "xl/workbook.xml": `<x:workbook xmlns:rel="${STRICT}"><x:workbookPr date1904="true"/>
      <x:sheets><x:sheet name="Shifts" rel:id="worksheet"/></x:sheets></x:workbook>`,
    "xl/s.xml": '<x:styleSheet><x:cellXfs><x:xf/><x:xf numFmtId="14"/><x:xf numFmtId="46"/></x:cellXfs></x:styleSheet>',
    "xl/a.xml": `<x:worksheet><x:sheetData><x:row>${["Day", "Worked", "Paid"].map(formatInlineString).join("")}</x:row>
      <x:row><x:c s="1"><x:v>1</x:v></x:c><x:c s="2"><x:v>1.5</x:v></x:c><x:c t="d" s="1"><x:v>2020-03-04</x:v></x:c></x:row>
      </x:sheetData></x:worksheet>`,
  };
  const zip = zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
  expect((await readContent("shifts.xlsx", zip)).text).toMatch(
    /Day.+Worked.+Paid[^]+1904-01-02.+ 36:00:00.+2020-03-04/,
  );
});

test("letters in a number format's own words do not make it a date, and an era's do", async () => {
  const patterns = ["0 &quot;pages&quot;", "[Magenta]0", "general", "[$-411]ggge&quot;年&quot;m&quot;月&quot;"];
  const formats = patterns.map((pattern, index) => `<numFmt numFmtId="20${index}" formatCode="${pattern}"/>`).join("");
  const styles = patterns.map((_, index) => `<xf numFmtId="20${index}"/>`).join("");
  const cells = patterns.map((_, index) => `<c s="${index}"><v>45323</v></c>`).join("");
  const parts = {
    "_rels/.rels": `<Relationships>${formatRelationship("officeDocument", "/xl/workbook.xml")}</Relationships>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${formatRelationship("worksheet", "a.xml")}${formatRelationship("styles", "s.xml")}</Relationships>`,
    "xl/workbook.xml": '<workbook><sheets><sheet name="Books" r:id="worksheet"/></sheets></workbook>',
    "xl/s.xml": `<styleSheet><numFmts>${formats}</numFmts><cellXfs>${styles}</cellXfs></styleSheet>`,
    "xl/a.xml": `<worksheet><row>${["A", "B", "C", "D"].map(formatInlineString).join("")}</row><row>${cells}</row></worksheet>`,
  };
  const zip = zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
  expect((await readContent("books.xlsx", zip)).text).toContain("| 45323 pages | 45323 | 45323 | 2024-02-01 |");
});
