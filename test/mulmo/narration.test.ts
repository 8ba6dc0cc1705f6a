import { expect, test } from "vitest";
import { normalizeForSpeech } from "../../src/text/normalize-for-speech.ts";
import { formatMath } from "../../src/text/tex.ts";

test.each([
  ["It takes 5-10 minutes, on 2019-03-05", "It takes 5 to 10 minutes, on 2019-03-05"],
  ["It fell from 12.5% on 2024-01-15 to 11% in 2024-05", "It fell from 12.5% on 2024-01-15 to 11% in 2024-05"],
  ["From −5 to −2 °C, or 5%–10%", "From minus 5 to minus 2 degrees Celsius, or 5% to 10%"],
  ["A 50 µg dose of 5 mg/kg on 3 m²", "A 50 microgram dose of 5 milligrams per kilogram on 3 square meters"],
  ["It has 250k users and a 4k display", "It has 250 thousand users and a 4k display"],
  ["A loss of $(3.4)M", "A loss of minus $3.4 million"],
  ["10^6 cells of 10⁻³ g", "10 to the power of 6 cells of 10 to the power of minus 3 g"],
  ["If n>5, a<b and x ≥ 3", "If n more than 5, a less than b and x greater than or equal to 3"],
  ["Prior work [3, 7] uses [0, 1)", "Prior work uses 0 up to but excluding 1"],
  ["Open File > Save As", "Open File, then Save As"],
  ["[x] It ranked #1 for β-carotene", "It ranked number 1 for beta-carotene"],
  ["It opened. It holds 50 [unreadable: symbol] g. ❌ It floats.", "It opened."],
  ["設定 > 表示の順に選びます。", "設定、表示の順に選びます。"],
  ["売上 > 費用の場合は黒字です。", "売上大なり費用の場合は黒字です。"],
  ["月曜〜金曜の9:00〜17:00に$3.5Mを集めた。", "月曜から金曜の9:00から17:00に350万ドルを集めた。"],
])("%s is spoken as %s", (text, expected) => expect(normalizeForSpeech(text)).toBe(expected));

test("a language without symbol words keeps its notation and gets no English", () => {
  const text = "Il faut <5 µg à −5 °C pendant 3–5 jours.";
  expect(normalizeForSpeech(text, "fr")).toBe(text);
});

test.each([
  [String.raw`1\frac14`, "1 1/4", "1 and 1/4", "1と4分の1"],
  ["E = mc^2", "E = mc²", "E equals m c squared", "Eイコールm cの2乗"],
  [String.raw`3 \times 10^{-8}`, "3 × 10⁻⁸", "3 times 10 to the power of minus 8", "3かける10のマイナス8乗"],
  [
    String.raw`\alpha \le \sqrt{2}`,
    "α ≤ √2",
    "alpha less than or equal to the square root of 2",
    "アルファ小なりイコールルート2",
  ],
  [
    String.raw`\frac{a+b}{2}`,
    "(a + b)/2",
    "open parenthesis a plus b close parenthesis divided by 2",
    "2分のかっこaプラスbかっことじ",
  ],
  [String.raw`20^\circ\text{C}`, "20°C", "20 degrees Celsius", "20℃"],
])("the formula %s is displayed as %s", (tex, display, english, japanese) => {
  expect(formatMath(`$${tex}$`)).toBe(display);
  expect(normalizeForSpeech(`$${tex}$`)).toBe(english);
  expect(normalizeForSpeech(`$${tex}$です`)).toBe(`${japanese}です`);
});

test.each([
  String.raw`\sum_i x_i`,
  String.raw`\frac{dy}{dx}`,
  String.raw`\sin^{-1} x`,
  "A^T",
  "f^{(2)}",
  String.raw`\frac{1}{`,
  `${"{".repeat(400)}x`,
])("a sentence with the unsupported formula %s is not spoken", (tex) =>
  expect(normalizeForSpeech(`It is known. The result is $${tex}$ today.`)).toBe("It is known."),
);
