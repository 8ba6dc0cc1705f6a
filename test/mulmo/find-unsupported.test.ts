import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { estimateTokens } from "../../src/models/tokens.ts";
import { findUnsupportedClaims } from "../../src/mulmo/find-unsupported.ts";
import { parsePastedSource } from "../../src/sources/read-source.ts";
import { createMockClient } from "../models/mock-client.ts";
import { findIssueMessages, measureDetection } from "./measure-detection.ts";

const source = parsePastedSource(readFileSync("examples/article.en.md", "utf8"));
const $mulmocast = { version: "1.1" } as const;

test("a number from elsewhere in the source is caught, and the right one is named", async () => {
  expect(await findIssueMessages(["The tanker sailed with 400 containers on deck."], source)).toEqual([
    [expect.stringMatching(/“400”.*“58”/)],
  ]);
});

test("one fact changed in the source's own wording is caught, whatever took its place", async () => {
  const messages = await findIssueMessages(
    ["Such vessels are about 1968 meters long.", "Malcom Houston was a trucking owner from North Carolina."],
    source,
  );
  expect(messages).toEqual([[expect.stringContaining("has “400”")], [expect.stringContaining("has “Malcom McLean”")]]);
});

test("a sentence may join distant passages", async () => {
  expect(
    await findIssueMessages(["The Ideal X sailed with 58 containers, and ships today carry over 24,000."], source),
  ).toEqual([[]]);
});

test("slides are checked, and a speaker's name needs no source", async () => {
  const beats = [
    { speaker: "Zelda", text: "Thanks, Zelda." },
    { text: "", image: { type: "textSlide" as const, slide: { title: "Suez blocked for 9 days" } } },
  ];
  const found = await findUnsupportedClaims({ $mulmocast, lang: "en", beats }, [source], { models: null });
  expect(found).toEqual([
    { beat: 1, message: { en: expect.stringContaining("“9”"), ja: expect.stringContaining("「9」") } },
  ]);
});

test("a translation is checked for its numbers alone", async () => {
  const messages = await findIssueMessages(
    ["マクリーンの船は58個を運びました。", "マクリーンの船は59個を運びました。"],
    source,
  );
  expect(messages.map(({ length }) => length)).toEqual([0, 1]);
});

test("a model judges what code cannot, in prompts that fit its window", async () => {
  const { models, requests } = await createMockClient([{ unsupported: [1] }], { contextTokens: 2048 });
  const beats = [{ text: "Welcome!" }, { text: "It has no engine, since engines are taxed." }];
  const found = await findUnsupportedClaims({ $mulmocast, lang: "en", beats }, [source], { models });
  expect(found).toMatchObject([
    { beat: 1, message: { en: expect.stringContaining("It has no engine, since engines are taxed.") } },
  ]);
  expect(JSON.stringify(requests)).toContain("no engine and no electronics");
  expect(estimateTokens(JSON.stringify(requests.map(({ body }) => body)))).toBeLessThan(2048);
});

test("95% of altered numbers and names are caught, and at most 5% of paraphrases are flagged", async () => {
  const { faithful, alteredNumbers, alteredNames } = await measureDetection("held-out");
  expect(faithful!.percent).toBeLessThanOrEqual(5);
  expect(alteredNumbers!.percent).toBeGreaterThanOrEqual(95);
  expect(alteredNames!.percent).toBeGreaterThanOrEqual(95);
});
