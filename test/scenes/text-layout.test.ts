import fc from "fast-check";
import { expect, test } from "vitest";
import { breakLines, fitText, fitTexts, measureText } from "../../src/scenes/text-layout.ts";
import { createTextArbitrary } from "./arbitraries.ts";

const STYLE = { font: "body", size: 10, leading: 1 } as const;
const texts = fc.oneof(createTextArbitrary("en"), createTextArbitrary("ja"));

test.each([
  ["Memory is freed when its owner goes out of scope", 230, ["Memory is freed when its owner", "goes out of scope"]],
  ["It takes a lock, and then it waits", 120, ["It takes a lock,", "and then it waits"]],
  ["所有者がスコープを外れると値は破棄される", 130, ["所有者がスコープを", "外れると値は破棄される"]],
  ["彼は「はい」と言った。", 60, ["彼は", "「はい」と", "言った。"]],
  ["It was signed on November 30, 2016 in Oslo", 160, ["It was signed on", "November 30, 2016 in Oslo"]],
  ["example.com/long/path", 100, ["example.com/", "long/path"]],
])("%j is broken into balanced lines between phrases", (text, width, expected) => {
  expect(breakLines(text, width, STYLE)).toEqual(expected);
});

test("kinsoku holds at every width", () => {
  for (let width = 40; width < 200; width += 10)
    for (const line of breakLines(
      "ちょっと待って、「キャッシュ」（約１００％）のデータを、消去しますか？",
      width,
      STYLE,
    ))
      expect(line).not.toMatch(/^[、。」）？％ーっょャュッ]|[「（]$/);
});

test("a grapheme is never divided", () => {
  const graphemes = ["👨‍👩‍👧", "🇯🇵", "e\u0301", "👍🏽", "ｶﾞ"];
  expect(breakLines(graphemes.join(""), 1, STYLE)).toEqual(graphemes);
});

test("lines fit their width and lose no text", () => {
  const property = fc.property(texts, fc.integer({ min: 20, max: 500 }), (text, width) => {
    const lines = breakLines(text, width, STYLE);
    expect(lines.filter((line) => measureText(line, STYLE) > width + 0.01)).toEqual([]);
    expect(lines.join("").replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
  });
  fc.assert(property, { seed: 14, numRuns: 60 });
});

test("fitted text stays inside its box, and ends in an ellipsis if it is truncated", () => {
  const boxes = fc.record({ width: fc.integer({ min: 60, max: 900 }), height: fc.integer({ min: 28, max: 200 }) });
  const property = fc.property(texts, boxes, (text, box) => {
    const { width, height, size, lines, fits } = fitText(text, box, { ...STYLE, size: 45, minSize: 28 });
    expect([width <= box.width + 0.01, height <= box.height + 0.01, size >= 28]).toEqual([true, true, true]);
    if (!fits) expect(lines.at(-1)).toMatch(/…$/);
  });
  fc.assert(property, { seed: 14, numRuns: 60 });
});

test("texts share the largest size at which no word is divided", () => {
  const width = measureText("internationalization", { ...STYLE, size: 40 });
  const blocks = fitTexts(["Go", "internationalization"], { width, height: 500 }, { ...STYLE, size: 60, minSize: 28 });
  expect(blocks).toMatchObject([{ size: 40 }, { size: 40, lines: ["internationalization"] }]);
});
