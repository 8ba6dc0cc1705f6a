import { expect, test } from "vitest";
import { getSpokenText, listDisplayedLines } from "../../src/mulmo/beat-text.ts";
import type { MulmoScript } from "../../src/mulmo/script.ts";
import { drawScene } from "../../src/scenes/render-html.ts";

const canvas = { width: 1280, height: 720 };
const LONG_POINT = "A queen lays up to 2,000 eggs a day, and the line break of this point is not the end of a sentence";

test("the written form of narration wins over its respelling", () => {
  expect(getSpokenText({ text: "sequel", texts: ["SQL is old.", "It works."] })).toBe("SQL is old. It works.");
});

test.each<[MulmoScript["beats"][number]["image"], string[]]>([
  [{ type: "textSlide", slide: { title: "Ships", bullets: ["**58** boxes"] } }, ["Ships", "58 boxes"]],
  [
    {
      type: "markdown",
      markdown: { header: "# Ships", "row-2": [["1. Load", "2. Sail"], "![](data:image/png;base64,AA11)"] },
    },
    ["Ships", "Load", "Sail"],
  ],
  [
    {
      type: "markdown",
      markdown: drawScene({ type: "points", title: "A < B", points: [LONG_POINT] }, canvas, "en").lines,
    },
    ["A < B", LONG_POINT],
  ],
  [
    {
      type: "html_tailwind",
      html: ["<style>p{top:4px}</style><p class='p-4'>5<b>8</b></p><text class='tick'>100</text>"],
    },
    ["58"],
  ],
  [
    { type: "slide", slide: { layout: "stats", title: "Ships", stats: [{ value: "58", label: "boxes" }] } },
    ["Ships", "58", "boxes"],
  ],
  [
    {
      type: "chart",
      title: "Days",
      chartData: { data: { labels: ["Queen"], datasets: [{ data: [16], borderWidth: 2 }] } },
    },
    ["Days", "Queen | 16"],
  ],
  [
    {
      type: "mermaid",
      title: "Route",
      code: { kind: "text", text: "graph LR\nA1[Newark] -->|58| B2(Houston)\nstyle A1 fill:#123" },
    },
    ["Route", "Newark | 58 | Houston"],
  ],
])("visual %# shows its words and none of its styling", (image, lines) => {
  expect(listDisplayedLines({ text: "", image })).toEqual(lines);
});
