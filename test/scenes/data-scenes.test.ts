import fc from "fast-check";
import { expect, test } from "vitest";
import { insetRect } from "../../src/scenes/elements.ts";
import { drawScene } from "../../src/scenes/render-html.ts";
import type { Scene } from "../../src/scenes/scene.ts";
import { hasOverlap } from "../../src/scenes/types/chart/labels.ts";
import { createChartArbitrary, createPictureArbitrary, createTableArbitrary } from "./data-arbitraries.ts";
import { containsRect, LANDSCAPE, listVisibleElements, listVisibleTexts, PORTRAIT, SQUARE } from "./data-layout.ts";

const text = fc.constantFrom(
  "",
  "Go",
  "Oslo",
  "東京都",
  "<script>",
  "Mean time to recovery",
  "長い名前".repeat(12),
  "W".repeat(40),
  "a long label ".repeat(9),
);

test.each<[string, fc.Arbitrary<Scene>, number]>([
  ["chart", createChartArbitrary(text), 40],
  ["table", createTableArbitrary(text), 20],
  ["picture", createPictureArbitrary(text), 30],
])("any %s stays inside the margins with its texts apart, in the still and during a cue", (_, arbitrary, numRuns) => {
  fc.assert(
    fc.property(arbitrary, fc.constantFrom(LANDSCAPE, PORTRAIT, SQUARE), (scene, stage) => {
      expect(drawScene(scene, stage, stage.lang).lines.join("\n")).not.toMatch(
        /NaN|Infinity|undefined|<script|(?:width|height):-/,
      );
      for (const [time, bounds, inset] of [
        [Infinity, stage.content, 0.5],
        [15, insetRect(stage.content, -56), 8],
      ] as const) {
        expect(listVisibleElements(scene, time, stage).filter(({ box }) => !containsRect(bounds, box))).toEqual([]);
        const texts = listVisibleTexts(scene, time, stage).filter((one) => one.text);
        expect(texts.filter(({ size, tag }) => size < 28 && tag !== "cite")).toEqual([]);
        const overlapping = texts.filter((a) =>
          texts.some((b) => a !== b && hasOverlap(insetRect(a.box, inset), insetRect(b.box, inset))),
        );
        expect(overlapping).toEqual([]);
      }
    }),
    { seed: 1, numRuns },
  );
});
