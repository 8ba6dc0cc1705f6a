import { describe, expect, test } from "vitest";
import type { Cue, CueAction } from "../../src/scenes/cue.ts";
import { drawScene } from "../../src/scenes/render-html.ts";
import { layOutScene, listSceneParts, type Scene, splitOverflowingScene } from "../../src/scenes/scene.ts";
import { detectLanguage } from "../../src/scenes/types/code/highlight.ts";
import type { CodeScene } from "../../src/scenes/types/code/schema.ts";
import { containsRect, LANDSCAPE, listVisibleElements, PORTRAIT } from "./data-layout.ts";

const createScene = (code: string, fields: Partial<CodeScene> = {}): CodeScene => ({
  type: "code",
  title: "Title",
  code,
  ...fields,
});
const createCue = (action: CueAction, ...parts: string[]): Cue => ({ words: "words", action, parts });
const listTexts = (scene: Scene, time = Infinity, stage = LANDSCAPE) =>
  listVisibleElements(scene, time, stage).filter((element) => element.kind === "text");
const listCode = (scene: Scene, time = Infinity, stage = LANDSCAPE) =>
  listTexts(scene, time, stage).filter(({ tag }) => tag === "pre");
const joinRuns = ({ lines }: { lines: { text: string }[][] }) =>
  lines.map((runs) => runs.map(({ text }) => text).join(""));
const listFills = (scene: Scene, time: number) =>
  listVisibleElements(scene, time).flatMap((element) =>
    element.kind === "shape" && element.fill?.endsWith("-soft") ? element.fill : [],
  );

describe("highlighting", () => {
  test("tokens get colour roles, also in a comment that spans lines", () => {
    const scene = createScene('/* a\nlet */ let s = "<b>&amp;";', { language: "rust,ignore" });
    const runs = listCode(scene)[1]!.lines.flat();
    expect(runs.flatMap(({ text, color }) => (color ? [[text, color]] : []))).toEqual([
      ["let */", "muted"],
      ["let", "series-4"],
      ['"<b>&amp;"', "series-3"],
    ]);
    expect(drawScene(scene, LANDSCAPE, "en").lines.join()).toContain("&lt;b&gt;&amp;amp;");
  });

  test.each([
    ["rust", 'let s = String::from("hello");'],
    ["python", "def area(r):\n    return r * r"],
    ["typescript", "interface Point {\n  x: number;\n}"],
    ["javascript", "const total = items.map((item) => item.price);"],
    ["go", "total := 0"],
    ["cpp", "#include <vector>"],
    ["sql", "SELECT * FROM users;"],
    ["shell", "$ cargo run"],
    [undefined, "Let me explain: if it rains, we select a class."],
  ])("%s is detected in %j", (language, code) => {
    expect(detectLanguage(code)).toBe(language);
  });

  test.each(["no-such-language", "../core", "constructor", "text"])("code in the language %s is plain", (language) => {
    expect(listCode(createScene("let x = 1;", { language }))[0]!.lines).toEqual([[{ text: "let x = 1;" }]]);
  });
});

describe("geometry", () => {
  test("shorter code is larger", () => {
    const [short, long] = [2, 14].map((count) => listCode(createScene("x = 1\n".repeat(count)))[0]!.size);
    expect(short).toBeGreaterThan(60);
    expect(long).toBeLessThan(40);
  });

  test("a long line wraps between tokens with a hanging indent", () => {
    const line = `  call(${Array.from({ length: 9 }, (_, index) => `argument${index}`).join(", ")});`;
    const [first, ...rest] = joinRuns(listCode(createScene(line), Infinity, PORTRAIT)[0]!);
    expect(rest).not.toEqual([]);
    expect(rest.filter((text) => !/^ {6}argument/.test(text))).toEqual([]);
    expect([first, ...rest.map((text) => text.trim())].join(" ")).toBe(line);
  });

  test("a full-width character takes two columns, also before a tab", () => {
    expect(listCode(createScene("a値\tb"))[0]!.lines).toEqual([
      [{ text: "a" }, { text: "値", fullWidth: true }, { text: " b" }],
    ]);
  });

  test.each([
    ["one line", createScene("a(".repeat(500_000), { language: "js" })],
    ["many lines", createScene("x\n".repeat(50_000))],
    ["a diff with no common line", createScene("x\n".repeat(10_000), { previous: "y\n".repeat(10_000) })],
  ])("huge code of %s is truncated inside the stage", (_, scene) => {
    expect(layOutScene(scene, LANDSCAPE).fits).toBe(false);
    expect(listTexts(scene).filter(({ box, size }) => size < 28 || !containsRect(LANDSCAPE.content, box))).toEqual([]);
  });
});

describe("motion", () => {
  test("the focus moves by line, and ends with the beat", () => {
    const scene = createScene("a\nb\nc", { cues: [createCue("highlight", "1"), createCue("highlight", "2", "3")] });
    const listOpacities = (time: number) =>
      listVisibleElements(scene, time).flatMap(({ parts, pose }) => (parts ? pose.opacity : []));
    expect([5, 15, 25, Infinity].map(listOpacities)).toEqual([
      [1, 1, 1],
      [1, 0.4, 0.4],
      [0.4, 1, 1],
      [1, 1, 1],
    ]);
    expect([5, 15, 25, Infinity].map((time) => listFills(scene, time).length)).toEqual([0, 1, 2, 0]);
  });

  test("a diff starts as the previous version, and then marks the removal and opens the addition", () => {
    const scene = createScene("a\nnew\nc", {
      previous: "a\nold\nc",
      cues: [createCue("show", "removed"), createCue("show", "added")],
    });
    expect([5, 25].map((time) => listCode(scene, time).flatMap(joinRuns))).toEqual([
      ["a", "old", "c"],
      ["a", "old", "new", "c"],
    ]);
    expect([5, 15, 25].map((time) => listFills(scene, time))).toEqual([
      [],
      ["negative-soft"],
      ["negative-soft", "positive-soft"],
    ]);
    const listOffsets = (time: number) => listVisibleElements(scene, time).flatMap(({ pose }) => pose.y || []);
    expect([15, 25].map(listOffsets)).toEqual([[-listCode(scene)[0]!.box.height], []]);
    expect(listSceneParts(scene).map(({ id }) => id)).toEqual(["1", "2", "3", "removed", "added"]);
  });
});

describe("splitting", () => {
  const createFunction = (name: string, lineCount: number) =>
    `// ${name}\nfn ${name}() {\n${"    step();\n".repeat(lineCount)}}`;
  const [first, second] = [createFunction("first", 6), createFunction("second", 10)];

  test("long code is split between functions, and keeps its line numbers, language and cues", () => {
    const scene = createScene(`${first}\n\n${second}`, { firstNumber: 101, cues: [createCue("highlight", "2", "12")] });
    expect(splitOverflowingScene(scene, LANDSCAPE)).toMatchObject([
      { code: `${first}\n`, firstNumber: 101, language: "rust", cues: [{ parts: ["2"] }] },
      { code: second, firstNumber: 111, language: "rust", cues: [{ parts: ["2"] }] },
    ]);
  });

  test("only the half with the change remains a diff", () => {
    const previous = second.replace("step", "jump");
    const scene = createScene(`${first}\n\n${second}`, {
      previous: `${first}\n\n${previous}`,
      cues: [createCue("show", "added")],
    });
    expect(splitOverflowingScene(scene, LANDSCAPE)).toMatchObject([
      { previous: undefined, cues: [] },
      { code: second, previous, cues: [{ parts: ["added"] }] },
    ]);
  });
});
