import fc from "fast-check";
import { parseHTML } from "linkedom";
import { beatToHtml } from "mulmocast/browser";
import { expect, test } from "vitest";
import { flattenElements, insetRect, type Rect } from "../../src/scenes/elements.ts";
import { hasIcon, suggestIcon } from "../../src/scenes/icons.ts";
import { drawScene } from "../../src/scenes/render-html.ts";
import { layOutScene, listSceneParts, type Scene, splitOverflowingScene } from "../../src/scenes/scene.ts";
import { createStage, type Stage } from "../../src/scenes/stage.ts";
import { measureText } from "../../src/scenes/text-layout.ts";
import { CANVASES, createSceneArbitrary, createTextArbitrary } from "./arbitraries.ts";
import { containsRect, LANDSCAPE, listVisibleElements, listVisibleTexts, SQUARE } from "./data-layout.ts";

const TEXT_TYPES = [
  "title",
  "section",
  "closing",
  "points",
  "steps",
  "comparison",
  "timeline",
  "number",
  "quote",
] as const;
const NAMES = Array.from({ length: 22 }, (_, index) => `Item ${index + 1} of a list that is too long for one beat.`);
const LISTS: Scene[] = [
  { type: "points", title: "T", points: NAMES },
  { type: "steps", title: "T", steps: NAMES },
  { type: "timeline", title: "T", events: NAMES.map((text) => ({ label: "1974", text })) },
  { type: "closing", title: "T", points: NAMES.slice(0, 8), sources: NAMES.slice(8) },
  {
    type: "comparison",
    title: "T",
    columns: [
      { label: "A", points: NAMES.slice(0, 12) },
      { label: "B", points: NAMES.slice(12) },
    ],
  },
];

const overlaps = (a: Rect, b: Rect) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
const splitFully = (scene: Scene, stage: Stage): Scene[] =>
  splitOverflowingScene(scene, stage)?.flatMap((half) => splitFully(half, stage)) ?? [scene];
const readText = (scene: Scene, time = Infinity, stage = LANDSCAPE) =>
  listVisibleTexts(scene, time, stage).map(({ lines }) =>
    lines.map((runs) => runs.map(({ text }) => text).join("")).join(" "),
  );

test.each(TEXT_TYPES)("any %s scene keeps its texts inside the margins and apart", (type) => {
  const scenes = fc.oneof(
    ...(["en", "ja"] as const).map((lang) => createSceneArbitrary(type, createTextArbitrary(lang))),
  );
  const canvases = fc.constantFrom(...CANVASES, { width: 1000, height: 800 }, { width: 800, height: 1000 });
  const property = fc.property(scenes, canvases, (scene, canvas) => {
    const stage = createStage(canvas, "en");
    const elements = flattenElements(layOutScene(scene, stage).elements);
    expect(
      elements.filter(({ box }) => !containsRect({ ...stage, x: 0, y: 0 }, box) || box.width < 0 || box.height < 0),
    ).toEqual([]);
    const texts = elements.filter((element) => element.kind === "text");
    const defective = texts.filter(
      (text) =>
        text.size < 28 ||
        (text.color !== "on-accent" && !containsRect(insetRect(stage.content, -8, 0), text.box)) ||
        text.lines.some((runs) => measureText(runs.map((run) => run.text).join(""), text) > text.box.width + 0.5) ||
        texts.some((other) => other !== text && overlaps(insetRect(text.box, 0.5), insetRect(other.box, 0.5))),
    );
    expect(defective).toEqual([]);
  });
  fc.assert(property, { seed: 14, numRuns: Number(process.env.LAYOUT_RUNS ?? 10), endOnFailure: true });
});

test.each(LISTS)("a long $type scene is split until every item shows whole, with its cue", (list) => {
  const parts = listSceneParts(list).filter(({ text }) => text.includes("Item"));
  const cues = parts.map(({ id, text }) => ({ words: text, action: "show" as const, parts: [id] }));
  const scenes = splitFully({ ...list, cues }, SQUARE);
  expect(
    new Set(scenes.flatMap((scene) => readText(scene, Infinity, SQUARE)).filter((text) => text.includes("Item"))),
  ).toEqual(new Set(NAMES));
  const cuedTexts = scenes.flatMap(
    (scene) =>
      scene.cues?.map((cue) => [cue.words, listSceneParts(scene).find(({ id }) => id === cue.parts[0])?.text]) ?? [],
  );
  expect(new Set(cuedTexts)).toEqual(new Set(parts.map(({ text }) => [text, text])));
});

test("a closing with one source and no takeaway is a cover that names the source", () => {
  const scene: Scene = { type: "closing", title: "Tides", points: [], sources: ["Almanac"] };
  expect(layOutScene(scene, LANDSCAPE).elements).toContainEqual(expect.objectContaining({ className: "cover-art" }));
  expect(readText(scene)).toEqual(["Tides", expect.stringContaining("Almanac")]);
});

test("split steps continue their numbering", () => {
  const numbers = splitFully(LISTS[1]!, LANDSCAPE).flatMap((scene) =>
    readText(scene).filter((text) => /^\d+$/.test(text)),
  );
  expect(numbers).toEqual(NAMES.map((_, index) => String(index + 1)));
});

test("a long statement or quotation is split between sentences", () => {
  const text = NAMES.join(" ");
  const scenes: Scene[] = [
    { type: "points", title: "", points: [text] },
    { type: "quote", title: "", quote: text, by: null },
  ];
  for (const scene of scenes) {
    const texts = splitFully(scene, LANDSCAPE).flatMap((half) => readText(half));
    expect(texts.join(" ")).toBe(text);
    expect(texts.filter((one) => !one.endsWith("."))).toEqual([]);
  }
});

test("an item enters, is highlighted and is crossed out at its cues", () => {
  const cues = (["show", "highlight", "cross_out"] as const).map((action) => ({ words: "w", action, parts: ["2"] }));
  const scene: Scene = { type: "points", title: "Title", points: ["First", "Second"], cues };
  const listFills = (time: number) =>
    listVisibleElements(scene, time).flatMap((element) =>
      element.kind === "shape" && element.pose.scaleX > 0 ? element.fill : [],
    );
  expect([readText(scene, 5), readText(scene, 15)]).toEqual([
    ["Title", "First"],
    ["Title", "First", "Second"],
  ]);
  expect([15, 25, Infinity].map((time) => listFills(time).includes("accent-soft"))).toEqual([false, true, false]);
  expect([25, Infinity].map((time) => listFills(time).includes("negative"))).toEqual([false, true]);
});

test("a term of a quotation is marked on each line that it spans", () => {
  const quote = "Programs must be written for people to read, and only incidentally for machines to execute.";
  const term = "for people to read, and only incidentally";
  const cues = [{ words: "w", action: "highlight" as const, parts: ["2"] }];
  const [text] = listVisibleTexts(
    { type: "quote", title: "", quote, by: null, terms: ["machines", term], cues },
    15,
    SQUARE,
  );
  const marked = text!.lines.flat().filter(({ marker }) => marker);
  expect(marked.length).toBeGreaterThan(1);
  expect(marked.map((run) => run.text).join(" ")).toBe(term);
});

test.each([
  "<script>a()</script>",
  "List<String> &amp;",
  "2*3*4 __init__ `a`",
  "**「重要」** [a](b)",
  "a\n\n```mermaid\n# b",
  'src="image:x" file://',
  "data-chart-ready",
  "</section><!--",
])("mulmocast's Markdown renderer shows %j as written", (text) => {
  for (const type of TEXT_TYPES) {
    const [scene] = fc.sample(createSceneArbitrary(type, fc.constant(text)), { seed: 3, numRuns: 1 });
    const markdown = drawScene(scene!, LANDSCAPE, "en").lines;
    const { html = "", requires } =
      beatToHtml({ text: "", image: { type: "markdown", markdown } }, { idPrefix: "b" }) ?? {};
    const { body } = parseHTML(`<html><body>${html.replaceAll("<br>", " ")}</body></html>`).document;
    expect(body.querySelector("h1,h2")?.textContent.replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
    expect(body.querySelectorAll("script,a,em,strong,code,string")).toHaveLength(0);
    expect(html).not.toMatch(/file:\/\/|image:|data-chart-ready/);
    expect(requires).toBeUndefined();
  }
});

test.each([
  ["Store the rows in a database", "en", "database"],
  ["A neural network learns the weights", "en", "brain-circuit"],
  ["パスワードを変更する", "ja", "key-round"],
  ["The key point is that the table turned", "en", undefined],
  ["Sunday's program was scary", "en", undefined],
  ["The server emails the database", "en", undefined],
  ["アスタリスクを付ける", "ja", undefined],
  ["Il est en retard, car il pleut", "fr", undefined],
])("the icon for %j in %s is %s", (text, lang, expected) => {
  expect(suggestIcon(text, lang)).toBe(expected);
  expect(hasIcon(expected)).toBe(expected !== undefined);
});
