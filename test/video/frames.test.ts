import { deflateSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Composition } from "../../src/render/video/composition.ts";
import { decodePng } from "../../src/render/video/decode-png.ts";
import { copyTile, createFrameBuffer } from "../../src/render/video/frame-buffer.ts";
import { packSheets, planFrames } from "../../src/render/video/plan-frames.ts";
import { openSegmentRenderer } from "../../src/render/video/segment-renderer.ts";
import { getFrameFormat, type SegmentSpec } from "../../src/render/video/segment.ts";
import type { Rect } from "../../src/scenes/elements.ts";
import { THEMES } from "../../src/scenes/theme.ts";
import { buildExplainerBeats } from "../support/explainer.ts";
import { createSceneSpec } from "../support/segments.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const SIZE = { width: 1280, height: 720 };

/** Encodes `rows` with the filter `filterType`, as the PNG specification defines it. The checksums are zero. */
function encodePng(rows: number[][], pixelSize: 3 | 4, filterType: number) {
  const filtered = rows.flatMap((row, y) => [
    filterType,
    ...row.map((value, x) => {
      const [left, up, upperLeft] = [row[x - pixelSize] ?? 0, rows[y - 1]?.[x] ?? 0, rows[y - 1]?.[x - pixelSize] ?? 0];
      const estimate = left + up - upperLeft;
      const [paeth] = [left, up, upperLeft].sort((a, b) => Math.abs(estimate - a) - Math.abs(estimate - b));
      return value - [0, left, up, (left + up) >> 1, paeth!][filterType]!;
    }),
  ]);
  const formatChunk = (type: string, data: Buffer) => [
    Buffer.of(0, 0, 0, data.length),
    Buffer.from(type),
    data,
    Buffer.alloc(4),
  ];
  const header = Buffer.of(
    0,
    0,
    0,
    rows[0]!.length / pixelSize,
    0,
    0,
    0,
    rows.length,
    8,
    pixelSize === 3 ? 2 : 6,
    0,
    0,
    0,
  );
  const data = deflateSync(Buffer.from(filtered));
  const dataChunks = [data.subarray(0, 5), data.subarray(5)].flatMap((part) => formatChunk("IDAT", part));
  return Buffer.concat([Buffer.alloc(8), ...formatChunk("IHDR", header), ...dataChunks]);
}

test("a PNG decodes to its pixels with every filter type, with and without alpha", async () => {
  for (const pixelSize of [3, 4] as const)
    for (const filterType of [0, 1, 2, 3, 4]) {
      const rowArbitrary = fc.array(fc.nat(255), { minLength: 5 * pixelSize, maxLength: 5 * pixelSize });
      const rows = fc.sample(rowArbitrary, { seed: filterType, numRuns: 6 });
      const { data, stride } = await decodePng(encodePng(rows, pixelSize, filterType));
      expect(rows.map((row, y) => row.map((_, x) => data.getUint8(y * stride + 1 + x)))).toEqual(rows);
    }
});

test.each([
  { rgb: [0, 0, 0], yuv: [16, 128, 128] },
  { rgb: [255, 255, 255], yuv: [235, 128, 128] },
  { rgb: [255, 0, 0], yuv: [63, 102, 240] },
  { rgb: [0, 255, 0], yuv: [173, 42, 26] },
  { rgb: [0, 0, 255], yuv: [32, 240, 118] },
])("a tile of $rgb is written to its rectangle as the BT.709 value $yuv", async ({ rgb, yuv: [y, u, v] }) => {
  const row = [9, 9, 9, 9, 9, 9, ...rgb, ...rgb];
  const frame = createFrameBuffer({ width: 4, height: 2 });
  const tile = { frameIndex: 0, x: 2, y: 0, rect: { x: 0, y: 0, width: 2, height: 2 } };
  copyTile(await decodePng(encodePng([row, row], 3, 2)), tile, frame);
  expect([...new Uint8Array(frame.data.buffer)]).toEqual([y, y, 0, 0, y, y, 0, 0, u, 0, v, 0]);
});

test.each([
  { canvas: SIZE, isDraft: false, width: 1920, height: 1080 },
  { canvas: { width: 720, height: 1280 }, isDraft: true, width: 540, height: 960 },
  { canvas: { width: 1000, height: 700 }, isDraft: false, width: 1542, height: 1080 },
  { canvas: { width: 4000, height: 400 }, isDraft: false, width: 4096, height: 410 },
])("the canvas $canvas gives frames of $width × $height", ({ canvas, isDraft, ...size }) => {
  expect(getFrameFormat(canvas, isDraft)).toMatchObject(size);
});

const containsRect = (outer: Rect, { x, y, width, height }: Rect) =>
  outer.x <= x && outer.y <= y && outer.x + outer.width >= x + width && outer.y + outer.height >= y + height;
const overlapsRect = (a: Rect, b: Rect) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

test("exactly the frames with damage are planned, and their tiles cover it without overlapping on a sheet", () => {
  const format = getFrameFormat(SIZE, false);
  const box = fc.record({
    x: fc.nat(1000),
    y: fc.nat(600),
    width: fc.integer({ min: 1, max: 920 }),
    height: fc.integer({ min: 1, max: 480 }),
  });
  const damage = fc
    .tuple(fc.nat(150), box)
    .map(([tenths, box]) => ({ start: tenths / 10 + 0.01, end: tenths / 10 + 0.21, box }));
  const property = fc.property(fc.array(damage, { maxLength: 12 }), (damages) => {
    const frames = planFrames({ damages, captions: [] } as unknown as Composition, format, 400);
    const listDamages = (index: number) =>
      damages.filter(({ start, end }) => start < index / 30 && end > (index - 1) / 30);
    const expectedIndexes = [...Array(400).keys()].filter(
      (index) => index % 300 === 0 || listDamages(index).length > 0,
    );
    expect(frames.map(({ index }) => index)).toEqual(expectedIndexes);
    const sheets = packSheets(frames, format);
    const isCaptured = (index: number, box: Rect) =>
      sheets.flat().some(({ frameIndex, rect }) => frameIndex === index && containsRect(rect, box));
    expect(expectedIndexes.every((index) => listDamages(index).every(({ box }) => isCaptured(index, box)))).toBe(true);
    for (const areas of sheets.map((tiles) => tiles.map(({ rect, x, y }) => ({ ...rect, x, y })))) {
      expect(areas.every((area) => containsRect({ x: 0, y: 0, ...format }, area))).toBe(true);
      expect(areas.some((area, index) => areas.slice(index + 1).some((other) => overlapsRect(area, other)))).toBe(
        false,
      );
    }
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test("a segment's cache key changes with what is drawn, and with nothing else", async () => {
  const directory = createTempDirectory({ "a.png": "first", "b.png": "first", "c.png": "second" });
  const getKey = (spec: SegmentSpec, options = {}) =>
    openSegmentRenderer({ size: SIZE, draft: false, directory, ...options }).getCacheKey(spec);
  const beat = buildExplainerBeats()[1]!;
  const spec = createSceneSpec(beat);
  const withFile = (kind: "still" | "clip", name: string): SegmentSpec => ({
    ...spec,
    visual: { kind, path: `${directory}/${name}` },
  });
  const delayedWords = spec.visual.timing.words.map((word) => ({ ...word, start: word.start + 0.1 }));
  const distinctKeys = await Promise.all([
    getKey(spec),
    getKey(spec, { draft: true }),
    getKey(spec, { size: { width: 720, height: 720 } }),
    getKey({ ...spec, frameCount: spec.frameCount + 1 }),
    getKey({ ...spec, captions: [] }),
    getKey({ ...spec, captions: [{ start: 0, end: 1, text: "Tides" }] }),
    getKey({ ...spec, visual: { ...spec.visual, timing: { ...spec.visual.timing, words: delayedWords } } }),
    getKey(createSceneSpec({ ...beat, slide: { ...beat.slide, title: "Tides" } })),
    getKey(createSceneSpec(beat, 6, THEMES.dark)),
    ...(["still", "clip"] as const).flatMap((kind) => [
      getKey(withFile(kind, "a.png")),
      getKey(withFile(kind, "c.png")),
    ]),
  ]);
  expect(new Set(distinctKeys).size).toBe(distinctKeys.length);

  const reworded = { ...spec, visual: { ...spec.visual, narration: beat.text.replace("year", "week") } };
  expect(await getKey(reworded, { size: { width: 1920, height: 1080 }, directory: "elsewhere" })).toBe(distinctKeys[0]);
  for (const kind of ["still", "clip"] as const)
    expect(await getKey({ ...withFile(kind, "b.png"), css: [] })).toBe(await getKey(withFile(kind, "a.png")));
});
