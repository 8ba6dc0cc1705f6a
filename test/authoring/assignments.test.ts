import { expect, test } from "vitest";
import { assignSections } from "../../src/authoring/assignments.ts";
import type { Outline } from "../../src/authoring/outline.ts";
import { loadScriptSpec } from "./script-spec.ts";

const long = "Rivers carry silt down to the sea. ".repeat(20);
const SOURCE = `# Rivers\n\nRain falls on the hills.\n\n${long}\n\n${long.replaceAll("silt", "sand")}\n`;
const OUTLINE: Outline = {
  title: "Rivers",
  sections: [1, 2, 1].map((weight, index) => ({ heading: "ABC".charAt(index), passages: [`p${index + 1}`], weight })),
};

test("time that a thin section cannot bear goes to the others by weight", async () => {
  const seconds = assignSections(await loadScriptSpec([SOURCE], { seconds: 100 }), OUTLINE).map((part) =>
    Math.round(part.seconds),
  );
  expect(seconds).toEqual([18, 2, 48, 24, 8]);
});

test.each([
  [1, ["A / B / C"]],
  [2, ["opening", "A / B / C"]],
  [3, ["opening", "A / B / C", "close"]],
  [5, ["opening", "A", "B", "C", "close"]],
])("with %i beats the parts are %j", async (beats, names) => {
  const parts = assignSections(await loadScriptSpec([SOURCE], { beats }), OUTLINE);
  expect(parts.map(({ role, heading }) => (role === "body" ? heading : role))).toEqual(names);
});
