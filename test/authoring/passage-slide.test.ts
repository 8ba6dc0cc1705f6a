import { expect, test } from "vitest";
import { buildPassageSlide } from "../../src/authoring/passage-slides.ts";
import { loadScriptSpec } from "./script-spec.ts";

async function buildSlide(markdown: string) {
  const spec = await loadScriptSpec([`# Notes\n\n${markdown}\n\nSome words.\n`]);
  return spec.passages[0] && buildPassageSlide(spec.passages[0], "T", spec);
}
const buildTable = (...rows: string[]) =>
  [rows[0], "---|".repeat(rows[0]?.split("|").length ?? 0), ...rows.slice(1)].map((row) => `|${row}`).join("\n");

test("figures in one unit become a chart, with gaps and signs kept", async () => {
  expect(await buildSlide(buildTable("Team|Profit", "A|$1,200", "B|$−30.5", "C|n/a", "D|$7"))).toEqual({
    type: "chart",
    title: "T",
    kind: "bar",
    labels: ["A", "B", "C", "D"],
    series: [{ name: "Profit", values: [1200, -30.5, null, 7] }],
    unit: "$",
  });
});

test.each([
  ["mixed units", ["Part|Size", "A|1 m", "B|20 cm", "C|3 m"]],
  ["years", ["Ship|Built", "A|1956", "B|1968", "C|2021"]],
  ["ranks", ["Ship|Rank", "A|1", "B|2", "C|3"]],
  ["columns in different units", ["Box|Length|Volume", "A|6 m|33 l", "B|12 m|67 l", "C|13 m|76 l"]],
  ["a repeated label", ["Port|Ships", "A|1", "A|2", "C|3"]],
])("a table of %s stays a table", async (_, rows) =>
  expect((await buildSlide(buildTable(...rows)))?.type).toBe("table"),
);

test("code, steps and pictures are shown as they are, and prose is not", async () => {
  expect(await buildSlide("```js\nlet a;\n```")).toEqual({ type: "code", title: "T", code: "let a;", language: "js" });
  expect(await buildSlide("1. Mix.\n2. Bake.")).toEqual({ type: "steps", title: "T", steps: ["Mix", "Bake"] });
  expect(await buildSlide("![A crane](img/a.png)")).toMatchObject({
    address: "img/a.png",
    caption: "A crane",
    credit: "Source: Notes",
  });
  expect(await buildSlide("Just prose.")).toBeNull();
});
