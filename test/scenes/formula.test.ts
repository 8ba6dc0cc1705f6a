import { expect, test } from "vitest";
import { drawScene } from "../../src/scenes/render-html.ts";
import { layOutScene, type Scene, splitOverflowingScene } from "../../src/scenes/scene.ts";
import type { FormulaScene } from "../../src/scenes/types/formula/schema.ts";
import { locateTerms, typesetTex } from "../../src/scenes/types/formula/typeset.ts";
import {
  addHighlight,
  containsRect,
  LANDSCAPE,
  listVisibleElements,
  listVisibleTexts,
  PORTRAIT,
} from "./data-layout.ts";

const tex = String.raw;
const createScene = (source: string, ...terms: string[]): FormulaScene => ({
  type: "formula",
  title: "Title",
  tex: source,
  terms: terms.map((term, index) => ({ tex: term, label: `Label ${index + 1}` })),
});
const listVectors = (scene: Scene, time = Infinity) =>
  listVisibleElements(scene, time).filter((element) => element.kind === "vector");
const drawHtml = (scene: Scene) => drawScene(scene, LANDSCAPE, "en").lines.join("\n");

test("a fraction is typeset as outlines, with its numerator above its denominator", () => {
  const scene = createScene(tex`$$\frac{a}{b} \tag{1}$$`, "a", "b");
  const [numerator, denominator] = ["1", "2"].map((id) => listVectors(scene).find(({ parts }) => parts?.[0] === id)!);
  expect(numerator!.box.y + numerator!.box.height).toBeLessThan(denominator!.box.y);
  expect(numerator!.color).not.toBe(denominator!.color);
  expect(drawHtml(scene)).not.toMatch(/<use|<text|href|url\(/);
});

test("a term matches symbols, not substrings of the TeX", () => {
  const countMatches = (source: string, ...terms: string[]) =>
    locateTerms(
      typesetTex(source)!,
      terms.map((term) => typesetTex(term)),
    ).map(({ length }) => length);
  expect(countMatches(tex`\sin n + 10 + n^{1}`, "n", "1", "z", tex`\bad`)).toEqual([2, 1, 0, 0]);
  expect(countMatches(tex`y - \hat{y}_{i}`, "y", tex`\hat y_i`)).toEqual([1, 1]);
});

test("a highlight marks the term and its label, and dims the rest of the formula", () => {
  const scene = addHighlight(createScene("E = mc^2", "E", "m"), "2");
  const listMarkers = (time: number) =>
    listVisibleElements(scene, time).filter((element) => element.kind === "shape" && element.fill === "accent-soft");
  const [rest, energy, mass] = listVectors(scene, 15);
  const label = listVisibleTexts(scene, 15).find(({ text }) => text === "Label 2")!;
  expect(listMarkers(15).map(({ box }) => [energy!, mass!, label].map((one) => containsRect(box, one.box)))).toEqual([
    [false, true, false],
    [false, false, true],
  ]);
  expect([rest!, energy!, mass!].map(({ pose }) => pose.opacity)).toEqual([0.6, 0.6, 1]);
  expect([...listMarkers(5), ...listMarkers(Infinity)]).toEqual([]);
});

test("Japanese in a formula is text of the right width, and markup in it is escaped", () => {
  expect(typesetTex(tex`\text{移動距離}`)!.box.width).toBeCloseTo(4000, -1);
  expect(drawHtml(createScene(tex`\text{距離<img src=x>}`))).toMatch(/<text [^>]*>距離<\/text>/);
  expect(drawHtml(createScene(tex`\text{距離<img src=x>}`))).not.toContain("<img");
});

test("a wide formula is broken into lines on a portrait stage", () => {
  const scene = createScene(tex`f(x) = a_0 + a_1 x + a_2 x^2 + a_3 x^3 + a_4 x^4 + a_5 x^5 + a_6 x^6`, "a_0", "a_6");
  const [first, last] = listVisibleElements(scene, Infinity, PORTRAIT).filter(
    ({ kind, parts }) => kind === "vector" && parts,
  );
  expect(layOutScene(scene, PORTRAIT).fits).toBe(true);
  expect(last!.box.y).toBeGreaterThan(first!.box.y + first!.box.height);
});

test.each([
  tex`\frac{a}{`,
  tex`\href{page.html}{x}`,
  tex`\require{html}\style{color:red}{x}`,
  tex`\mmlToken{mi}[href=page.html]{x}`,
  tex`\def\a{\a\a}\a`,
  tex`\DeclareMathOperator{\a}{\a\a}\a`,
  tex`\begin{alignat}{999999999}a\end{alignat}`,
  tex`\begin{array}{*{999999999}{c}}a\end{array}`,
  tex`a\hspace{99999999em}b`,
])("%s is shown as text", (source) => {
  const scene = createScene(source);
  expect(listVectors(scene)).toEqual([]);
  expect(listVisibleTexts(scene, Infinity)[1]!.text.replaceAll(" ", "")).toBe(source);
});

test("nested macros do not expand exponentially", () => {
  expect(typesetTex(`${tex`\pmb{`.repeat(40)}x${"}".repeat(40)}`)!.tokens).toHaveLength(1);
});

test("a long derivation is split between its rows, each half with its terms and cues", () => {
  const rows = Array.from({ length: 8 }, (_, index) => tex`x_${index} &= \begin{matrix}a\\b\end{matrix}`);
  const joinRows = (selected: string[]) => tex`\begin{aligned}${selected.join("\\\\")}\end{aligned}`;
  expect(splitOverflowingScene(addHighlight(createScene(joinRows(rows), "x_0", "x_7"), "2"), LANDSCAPE)).toMatchObject([
    { tex: joinRows(rows.slice(0, 4)), terms: [{ tex: "x_0" }], cues: [] },
    { tex: joinRows(rows.slice(4)), terms: [{ tex: "x_7" }], cues: [{ parts: ["1"] }] },
  ]);
});

test("a formula with too many terms is repeated with half of them", () => {
  const letters = "abcdefghijkl".split("");
  const halves = splitOverflowingScene(createScene(letters.join("+"), ...letters), LANDSCAPE)!;
  expect(halves.map((half) => layOutScene(half, LANDSCAPE).fits)).toEqual([true, true]);
  expect(halves).toMatchObject([{ terms: { length: 6, 0: { tex: "a" } } }, { terms: { length: 6, 0: { tex: "g" } } }]);
});
