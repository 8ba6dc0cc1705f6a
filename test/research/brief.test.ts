import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { selectBestPassages } from "../../src/research/extractive/rank-passages.ts";
import { parsePastedSource } from "../../src/sources/read-source.ts";
import { createTestAgent } from "../support/agent.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const FILLER = Array.from(
  { length: 14 },
  (_, index) => `Visitors on tour ${index} admire the old lighthouse from the harbour wall.`,
);
const ENGLISH = `# Orlen

${FILLER.slice(0, 7).join(" ")}

${FILLER.slice(7).join(" ")}

Mara Voss designed the **lighthouse** of Orlen. She finished it in 1874. Enjoy!

## Harbour rules

Every skipper must follow these harbour rules:

- Keep under five knots.
- Give way to the ferry.

## Catches

| Year | Herring landed |
|---|---|
| 1990 | 412 tonnes |
| 1991 | 388 tonnes |
`;
const JAPANESE = "# 犬吠埼\n\n銚子は漁業の町です。\n\n犬吠埼灯台は英国人技師が設計しました。完成は1874年です。";
const fetchedSources = [ENGLISH, JAPANESE].map((text) => ({
  source: parsePastedSource(text),
  document: "",
  readOn: "",
  links: [],
}));

async function generateReportFile(question: string, text = ENGLISH, file = "executive_summary.md") {
  const { createGraph, getConfig } = createTestAgent();
  const sources = [createTempDirectory({ "orlen.md": text, "inubo.md": JAPANESE })];
  const research = { question, sources, yes: true, output: join(createTempDirectory(), "report") };
  const { response } = await createGraph().invoke({ research }, getConfig("a"));
  return readFileSync(join(dirname(response.research!.report!), file), "utf8");
}

test.each([
  ["Who was the designer of the lighthouse?", "Mara Voss designed the **lighthouse** of Orlen."],
  ["How much herring was landed in 1991?", "| 1991 | 388 tonnes |"],
  ["What are the harbour rules?", "Every skipper must follow these harbour rules:\n\n- Keep under five knots."],
  ["灯台を設計したのは誰ですか", "犬吠埼灯台は英国人技師が設計しました。"],
])("the best passage for %j is an exact substring of its source", (question, expectedStart) => {
  const passages = selectBestPassages(question, fetchedSources);
  expect(passages[0]?.quote.slice(0, expectedStart.length)).toBe(expectedStart);
  for (const { fetchedSource, quote } of passages) expect(fetchedSource.source.text).toContain(quote);
});

test.each([
  "How do I bake bread?",
  "Who built the Great Wall of China?",
  "北海道の農業と漁業の輸出額は？",
  "What is it?",
  "",
])("no passage is relevant to %j", (question) => expect(selectBestPassages(question, fetchedSources)).toEqual([]));

test("a question about what a document is headed by finds it, though no other word is shared", () => {
  expect(selectBestPassages("Orlen overview", fetchedSources)).not.toEqual([]);
});

test.each([
  ["When did Voss finish the lighthouse?", "She finished it in 1874."],
  ["What are the harbour rules?", "Give way to the ferry."],
  ["犬吠埼灯台はいつ完成しましたか", "完成は1874年です。"],
])("with no model, the summary for %j holds the answer within 150 words", async (question, answer) => {
  const summary = await generateReportFile(question);
  expect(summary).toContain(answer);
  expect(summary).not.toContain("Enjoy");
  expect(summary.match(/\S+/g)!.length).toBeLessThanOrEqual(150);
});

const ACT = `# The Coastal Safety Act

It became law in 1950, and governs every port.

## Pilots

Pilotage is compulsory for tankers. 灯台の点検は毎年行います。`;
const CHATTER = "# Sayings\n\nSailors say what they mean, and explain nothing.\n\n言葉の意味を説明します。";

test.each([
  ["What does the CSA say about pilotage?", "Pilotage"],
  ["Can you explain what pilotage means?", "Pilotage"],
  ["点検の意味を説明してください", "Pilotage"],
  ["Tell me about the Coastal Safety Act", "It became"],
])("for %j, framing words match nothing and a title counts for its passages", (question, expectedStart) => {
  const both = [CHATTER, ACT].map((text) => ({ ...fetchedSources[0]!, source: parsePastedSource(text) }));
  const passages = selectBestPassages(question, both);
  expect(passages[0]?.quote.slice(0, expectedStart.length)).toBe(expectedStart);
  expect(passages.map(({ fetchedSource }) => fetchedSource.source.title)).not.toContain("Sayings");
  expect(selectBestPassages("What does the GDPR say about tankers at sea?", both)).toEqual([]);
});

test("a brief groups quotations under source headings, includes a row's header and omits markup", async () => {
  const rows = await generateReportFile("How much herring was landed in 1991?", ENGLISH, "README.md");
  expect(rows).toContain("## Orlen › Catches\n\nYear: 1991; Herring landed: 388 tonnes.[1, 2]");
  expect(await generateReportFile("Who is Mara Voss?", ENGLISH, "README.md")).toContain(
    "> Mara Voss designed the lighthouse of",
  );
});

test("a transcript with no full stops still gives a summary", async () => {
  const text = `${"so we went on ".repeat(25)}the beacon burns paraffin ${"and we came by ".repeat(25)}`;
  expect(await generateReportFile("What does the beacon burn?", text)).toContain("the beacon burns paraffin");
});
