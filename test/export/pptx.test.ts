import { writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { SaxesParser } from "saxes";
import { expect, test } from "vitest";
import { exportPptx } from "../../src/render/export/export-pptx.ts";
import { formatConnectorGeometry } from "../../src/render/export/pptx/geometry.ts";
import { resolvePalette } from "../../src/scenes/palette.ts";
import type { Scene } from "../../src/scenes/scene.ts";
import { THEMES } from "../../src/scenes/theme.ts";
import { createBeat, createDraft } from "../mulmo/drafts.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { createPlan, PNG_BASE64 } from "./plans.ts";
import { createScenes } from "./scenes.ts";

interface XmlElement {
  name: string;
  attributes: Record<string, string>;
  text: string;
  descendants: XmlElement[];
}

/** Throws unless `bytes` are well-formed XML. Returns a function that lists the elements with a name. */
function parseXml(bytes: Uint8Array | undefined) {
  const stack: XmlElement[] = [{ name: "", attributes: {}, text: "", descendants: [] }];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => {
    const element = { name, attributes, text: "", descendants: [] };
    for (const ancestor of stack) ancestor.descendants.push(element);
    stack.push(element);
  });
  parser.on("text", (text) => stack.forEach((element) => (element.text += text)));
  parser.on("closetag", () => void stack.pop());
  parser.write(strFromU8(bytes!)).close();
  return (name: string, parent = stack[0]!) => parent.descendants.filter((element) => element.name === name);
}

async function exportDeck(...args: Parameters<typeof createPlan>) {
  const parts = unzipSync(await exportPptx(await createPlan(...args)));
  const readSlide = (number: number) => parseXml(parts[`ppt/slides/slide${number}.xml`]);
  return { parts, readSlide, listPaths: (pattern: RegExp) => Object.keys(parts).filter((path) => pattern.test(path)) };
}

const exportScenes = (scenes: Scene[], options?: Parameters<typeof createPlan>[1]) =>
  exportDeck(createDraft(scenes.map((slide) => createBeat({ slide }))), options);

test(
  "a deck of every scene type is a consistent package of well-formed XML, whatever its text",
  { tags: ["slow"] },
  async () => {
    const text = "<a:t>&amp; \"$&' ]]> \u0001\uffff\ud800 潮";
    const scenes = createScenes(text);
    const beats = scenes.map((slide) => createBeat({ slide, text }));
    const { parts, readSlide, listPaths } = await exportDeck(
      createDraft([], { title: text, sections: [{ heading: text, beats }] }),
    );
    for (const path of listPaths(/\.(?:xml|rels|svg)$/)) parseXml(parts[path]);
    for (const workbook of listPaths(/\.xlsx$/))
      for (const [path, bytes] of Object.entries(unzipSync(parts[workbook]!))) if (!path.endsWith("/")) parseXml(bytes);

    for (const path of listPaths(/\.rels$/)) {
      for (const { attributes } of parseXml(parts[path])("Relationship")) {
        const target = posix.resolve("/", path, "../..", attributes.Target!).slice(1);
        expect(Object.keys(parts), path).toContain(target);
      }
    }
    for (const { attributes } of parseXml(parts["[Content_Types].xml"])("Override"))
      expect(Object.keys(parts)).toContain(attributes.PartName!.slice(1));

    for (const [index, { type }] of scenes.entries()) {
      const find = readSlide(index + 1);
      const ids = find("p:cNvPr").map(({ attributes }) => attributes.id);
      expect(new Set(ids).size, type).toBe(ids.length);
      const titles = find("p:sp").filter((shape) => find("p:ph", shape)[0]?.attributes.type === "title");
      expect(
        titles.map((title) => title.text),
        type,
      ).toEqual([expect.stringContaining("<a:t>&amp; \"$&' ]]>")]);
      expect(strFromU8(parts[`ppt/slides/slide${index + 1}.xml`]!), type).not.toMatch(/NaN|Infinity|undefined/);
    }
  },
);

test("a list is one placeholder of unbroken paragraphs, without highlight markers", async () => {
  const points = ["A forecast every ten minutes, with its margin of error stated beside it in plain words", "Radio"];
  const cues = [
    { words: "Tides", action: "highlight" as const, parts: ["1"] },
    { words: "twice", action: "cross_out" as const, parts: ["2"] },
  ];
  const steps: Scene = { type: "steps", title: "Steps", steps: points };
  const { readSlide } = await exportScenes([
    { type: "points", title: "Requests", points, cues },
    { ...steps, cues: cues.slice(0, 1) },
    { ...steps, cues: [] },
  ]);
  const find = readSlide(1);
  const [body] = find("p:sp").filter((shape) => find("p:ph", shape)[0]?.attributes.type === "body");
  expect(find("a:p", body).map(({ text }) => text)).toEqual(points);
  expect(find("a:rPr", body).map(({ attributes }) => attributes.strike)).toEqual([undefined, "sngStrike"]);
  expect(readSlide(2)("a:p").map(({ text }) => text)).toContain(points[0]);
  expect(readSlide(2)("p:sp")).toHaveLength(readSlide(3)("p:sp").length);
});

test("a table is native, with its empty cells in position", async () => {
  const [header, ...rows] = [
    ["Method", "Updated", "Error"],
    ["Printed", "", "42"],
    ["Gauge", "Live", "6.5"],
  ];
  const find = (await exportScenes([{ type: "table", title: "Methods", header: header!, rows }])).readSlide(1);
  expect(find("a:tr").map((row) => find("a:tc", row).map(({ text }) => text.trim()))).toEqual([header, ...rows]);
  expect(find("a:tblPr")[0]!.attributes.firstRow).toBe("1");
});

test.each([
  ["bar", "c:barChart"],
  ["line", "c:lineChart"],
  ["scatter", "c:scatterChart"],
  ["share", "c:doughnutChart"],
] as const)("a %s chart is native, and keeps a zero and a gap apart", async (kind, tag) => {
  const level = { name: "Level", values: [7.5, 0, null, 3] };
  const series = kind === "scatter" ? [{ name: "Depth", values: [1, 2, 3, 4] }, level] : [level];
  const { parts, listPaths, readSlide } = await exportScenes([
    { type: "chart", title: "Tides", kind, labels: ["Oslo", "Hull", "Leith", "Cork"], series, unit: "cm" },
  ]);
  const find = parseXml(parts[listPaths(/charts\/chart\d+\.xml$/)[0]!]);
  expect(find(tag)).toHaveLength(1);
  const points = find("c:pt", find(kind === "scatter" ? "c:yVal" : "c:val")[0]);
  expect(points.map(({ attributes, text }) => [attributes.idx, text])).toEqual([
    ["0", "7.5"],
    ["1", "0"],
    ["3", "3"],
  ]);
  const cells = parseXml(unzipSync(parts[listPaths(/\.xlsx$/)[0]!]!)["xl/worksheets/sheet1.xml"])("c");
  expect(cells.filter(({ attributes }) => /^B[2-5]$/.test(attributes.r!)).map(({ text }) => text)).toEqual([
    "7.5",
    "0",
    "",
    "3",
  ]);
  expect(readSlide(1)("p:cNvPr").map(({ attributes }) => attributes.descr)).toContainEqual(
    expect.stringContaining("7.5"),
  );
});

test("a block of code is one text box with its indentation and blank lines", async () => {
  const code = "def level(time):\n    tide = read(time)\n\n    return tide";
  const find = (await exportScenes([{ type: "code", title: "Forecast", code }])).readSlide(1);
  const texts = find("p:sp").map((shape) =>
    find("a:p", shape)
      .map(({ text }) => text)
      .join("\n"),
  );
  expect(texts).toContain(code);
});

test("the text of a diff is painted above its bands", async () => {
  const scene: Scene = { type: "code", title: "Fix", previous: "start()\nold()\nend()", code: "start()\nnew()\nend()" };
  const shapes = (await exportScenes([scene])).readSlide(1)("p:sp");
  const lastBandIndex = shapes.findLastIndex(({ text }) => !/\w/.test(text));
  expect(shapes.findIndex(({ text }) => text === "start()old()new()end()")).toBeGreaterThan(lastBandIndex);
});

test("an arrow of a diagram is a connector that is attached to its two boxes", async () => {
  const nodes = ["Gauge", "Radio"].map((label) => ({ id: label, label }));
  const edges = [{ from: "Gauge", to: "Radio" }];
  const find = (await exportScenes([{ type: "diagram", title: "Flow", nodes, edges }])).readSlide(1);
  const labels = new Map(find("p:sp").map((shape) => [find("p:cNvPr", shape)[0]!.attributes.id, shape.text]));
  const ends = [...find("a:stCxn"), ...find("a:endCxn")];
  expect(ends.map(({ attributes }) => labels.get(attributes.id))).toEqual(["Gauge", "Radio"]);
  expect(find("a:tailEnd", find("p:cxnSp")[0])).toHaveLength(1);
});

test("an elbow connector that starts downwards is rotated, and bends where its route does", () => {
  const route = [
    [100, 100],
    [100, 150],
    [20, 150],
    [20, 300],
  ].map(([x = 0, y = 0]) => ({ x, y }));
  const find = parseXml(Buffer.from(`<root>${formatConnectorGeometry(route)}</root>`));
  expect(["a:xfrm", "a:ext", "a:prstGeom", "a:gd"].map((name) => ({ ...find(name)[0]!.attributes }))).toEqual([
    { rot: "5400000" },
    { cx: `${200 * 6350}`, cy: `${80 * 6350}` },
    { prst: "bentConnector3" },
    { name: "adj1", fmla: "val 25000" },
  ]);
  const detour = [...route.slice(0, 3), { x: 20, y: 100 }];
  expect(formatConnectorGeometry(detour)).toBeUndefined();
});

test("a deck has the script's sections, its narration as notes, and the theme's colours and fonts", async () => {
  const createSection = (heading: string, speaker: string) => ({
    heading,
    beats: [createBeat({ speaker, text: `On ${heading}.` })],
  });
  const sections = [createSection("Tides", "Ann"), createSection("Wind", "Bo"), createSection("Tides", "Ann")];
  const { parts } = await exportDeck(createDraft([], { speakers: ["Ann", "Bo"], sections }), { style: "dark" });
  const findInDeck = parseXml(parts["ppt/presentation.xml"]);
  expect(findInDeck("p14:section").map((section) => findInDeck("p14:sldId", section).length)).toEqual([1, 1, 1]);
  expect(findInDeck("p14:section")[1]!.attributes.name).toBe("Wind");
  expect(parseXml(parts["ppt/notesSlides/notesSlide2.xml"])("a:t")[0]!.text).toBe("Bo: On Wind.");

  const find = parseXml(parts["ppt/theme/theme1.xml"]);
  const readColor = (slot: string) => `#${find("a:srgbClr", find(`a:${slot}`)[0])[0]!.attributes.val}`;
  const { bg1 } = parseXml(parts["ppt/slideMasters/slideMaster1.xml"])("p:clrMap")[0]!.attributes;
  expect({ background: readColor(bg1!), accent: readColor("accent1") }).toEqual({
    background: resolvePalette(THEMES.dark).background,
    accent: resolvePalette(THEMES.dark).accent,
  });
  expect(find("a:latin", find("a:majorFont")[0])[0]!.attributes.typeface).toBe(THEMES.dark.fonts.heading);
});

test("a foreign image is stored once with alternative text, and a foreign slide becomes its text", async () => {
  const path = join(createTempDirectory(), "dot.png");
  writeFileSync(path, PNG_BASE64, "base64");
  const { readSlide, listPaths } = await exportDeck(createDraft([createBeat(), createBeat(), createBeat()]), {
    editScript({ beats }) {
      beats[0]!.image = beats[1]!.image = { type: "image", source: { kind: "path", path } };
      beats[2]!.image = { type: "textSlide", slide: { title: "Cranes", bullets: ["Tall", "Grey"] } };
    },
  });
  expect(listPaths(/^ppt\/media\//)).toHaveLength(1);
  const find = readSlide(2);
  const [picture] = find("p:pic");
  expect(find("p:cNvPr", picture)[0]!.attributes.descr).toBe("Why tides turn");
  const { cx, cy } = find("a:ext", picture)[0]!.attributes;
  expect(cx).toBe(cy);
  expect(
    readSlide(3)("a:p")
      .map(({ text }) => text)
      .slice(0, 3),
  ).toEqual(["Cranes", "Tall", "Grey"]);
});

test("an SVG figure keeps its aspect ratio, caption and credit, and has a PNG fallback", async () => {
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 300 100"><circle cx="50" cy="50" r="40"/></svg>';
  const path = join(createTempDirectory({ "figure.svg": svg }), "figure.svg");
  const address = `data:image/svg+xml;base64,${btoa(svg)}`;
  const scene: Scene = {
    type: "picture",
    title: "Gauge",
    source: "s1",
    address,
    caption: "A float",
    credit: "Port archive",
  };
  const { parts, readSlide } = await exportScenes([scene], {
    editScript({ beats }) {
      beats[0]!.images = { picture: { type: "image", source: { kind: "path", path } } };
    },
  });
  const find = readSlide(1);
  const [picture] = find("p:pic");
  const { cx, cy } = find("a:ext", picture).at(-1)!.attributes;
  expect(Number(cx) / Number(cy)).toBeCloseTo(3);
  expect(find("p:cNvPr", picture)[0]!.attributes.descr).toBe("A float");
  expect(find("a:p").map(({ text }) => text)).toEqual(expect.arrayContaining(["A float", "Port archive"]));
  const readImage = (tag: string) => strFromU8(parts[`ppt/media/${find(tag)[0]!.attributes["r:embed"]}`]!);
  expect([readImage("asvg:svgBlip"), readImage("a:blip").slice(1, 4)]).toEqual([svg, "PNG"]);
});
