import { expect, test } from "vitest";
import { buildSlidePoint } from "../../src/authoring/extractive/slide-point.ts";
import { normalizeForSpeech } from "../../src/text/normalize-for-speech.ts";
import { extractTerms } from "../../src/text/terms.ts";

test("inflections meet, stop words go, and part of a Japanese compound finds the whole", () => {
  expect(extractTerms("The ships were shipping 30,000 boxes")).toEqual(["ship", "ship", "30000", "box"]);
  expect(extractTerms("所有権のルール")).toEqual(["所有", "有権", "ルール"]);
});

test.each([
  ["**Fast** and `safe` [1].", "Fast and safe."],
  ["Read [the guide](https://example.com/a) (p3).", "Read the guide."],
  ["Get it at https://www.example.com/get?x=1.", "Get it at example.com."],
  ["It takes 3–5 days & costs ~$20 🎉", "It takes 3 to 5 days and costs about $20"],
  ["A List<String> in C#", "A List String in C sharp"],
  ["これは**「重要」**で、3〜5日です[2]。", "これは「重要」で、3から5日です。"],
])("%s is spoken as %s", (text, spoken) => expect(normalizeForSpeech(text)).toBe(spoken));

test.each([
  [
    "However, the old bridge was closed in May, so the traffic moved to the ferry for a year.",
    "The old bridge was closed in May",
  ],
  [
    "The new drug is safe for most adults, and it works well unless they smoke.",
    "The new drug is safe for most adults, and it works well unless they smoke",
  ],
  [
    "The team did not leave the camp early because the weather had turned cold.",
    "The team did not leave the camp early because the weather had turned cold",
  ],
  [
    "The oldest bridge in the town, which opened in 1850, is closed to cars.",
    "The oldest bridge in the town, which opened in 1850, is closed to cars",
  ],
  ["しかし、ヒープはスタックよりも低速です。", "ヒープはスタックよりも低速"],
])("a slide point keeps the meaning of: %s", (sentence, point) => expect(buildSlidePoint(sentence)).toBe(point));
