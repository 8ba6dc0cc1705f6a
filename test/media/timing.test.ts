import { expect, test, vi } from "vitest";
import { splitCaptions } from "../../src/render/captions.ts";
import { createProgressReporter } from "../../src/render/progress.ts";
import type { RenderContext, RenderEvent } from "../../src/render/render-context.ts";
import { estimateWordTimings } from "../../src/scenes/timeline.ts";

test.each([
  "スタックもヒープも、実行時にコードが使用できるメモリの一部になりますが、異なる手段で構成されています。",
  "1. First open the file. 2. Then close it again now.",
  "Tides  turn twice a day.\nThe moon pulls the sea toward itself, and the far side of the earth is left behind as well.",
  "月の引力が海の水を引き寄せるため、地球の反対側でも海面が盛り上がります。満潮は一日に二回あります。",
])("captions cover the narration in order, and start at their first word: %s", (text) => {
  const words = estimateWordTimings(text, 1, 11);
  const captions = splitCaptions(text, words);
  const removeSpaces = (spaced: string) => spaced.replace(/\s/g, "");
  expect(captions.length).toBeGreaterThan(1);
  expect(removeSpaces(captions.flatMap(({ lines }) => lines).join(""))).toBe(removeSpaces(text));
  for (const [index, { lines, offset, length, start, end }] of captions.entries()) {
    expect(lines.length).toBeLessThanOrEqual(2);
    expect(removeSpaces(text.slice(offset, offset + length))).toBe(removeSpaces(lines.join("")));
    expect(start).toBe(words.find((word) => word.offset === offset)?.start);
    expect(end).toBeLessThanOrEqual(captions[index + 1]?.start ?? 11.5);
  }
});

test("the time left follows the measured rate, without the start-up time", () => {
  const events: RenderEvent[] = [];
  const report = createProgressReporter({ report: (event) => void events.push(event) } as RenderContext, 2);
  const now = vi.spyOn(performance, "now");
  for (const [seconds, done] of [
    [0, 0],
    [30, 1],
    [34, 2],
    [34.1, 2],
    [38, 3],
  ] as const) {
    now.mockReturnValue(1000 * seconds);
    report({ message: { en: "", ja: "" }, share: done / 4, done, total: 4 });
  }
  expect(events.map((event) => "secondsLeft" in event && event.secondsLeft)).toEqual([false, false, 10, 6]);
});
