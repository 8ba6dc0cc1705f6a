import { execFileSync, spawn, spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { CallsheetError } from "../../src/messages/callsheet-error.ts";
import { closeBrowser, launchBrowser, openOfflinePage } from "../../src/render/video/browser.ts";
import { buildComposition, CONTAINER_ID } from "../../src/render/video/composition.ts";
import { splitFrames } from "../../src/render/video/held-frames.ts";
import { joinSegments } from "../../src/render/video/join-segments.ts";
import { planFrames } from "../../src/render/video/plan-frames.ts";
import { openSegmentRenderer } from "../../src/render/video/segment-renderer.ts";
import { FRAME_RATE, getFrameFormat, type SegmentSpec } from "../../src/render/video/segment.ts";
import type { Canvas } from "../../src/scenes/stage.ts";
import { THEMES } from "../../src/scenes/theme.ts";
import { buildExplainerBeats } from "../support/explainer.ts";
import { createSceneSpec, formatPlainPage } from "../support/segments.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { findChromium } from "./chromium.ts";

const LANDSCAPE = { width: 1280, height: 720 };
const BEATS = buildExplainerBeats();
const findBeat = (type: string) => BEATS.find(({ slide }) => slide.type === type)!;
const POINTS = findBeat("points");

const runFfmpeg = (args: string[], input?: Uint8Array) =>
  execFileSync("ffmpeg", ["-v", "error", "-xerror", "-y", ...args], { input, maxBuffer: 2 ** 30 });

function openRenderer({ size = LANDSCAPE, draft = true, signal = undefined as AbortSignal | undefined } = {}) {
  const options = { size, draft, signal, directory: createTempDirectory() };
  const renderer = openSegmentRenderer(options);
  onTestFinished(() => renderer.close());
  let fileCount = 0;
  const createPath = (extension: string) => join(options.directory, `${fileCount++}.${extension}`);
  const renderPart = async (spec: SegmentSpec) => {
    const path = createPath("h264");
    await renderer.render(spec, path);
    return { path, frameCount: spec.frameCount };
  };
  const muxParts = async (parts: { path: string; frameCount: number }[]) => {
    const path = createPath("mp4");
    runFfmpeg([...(await joinSegments(parts, options)), "-c:v", "copy", path]);
    return path;
  };
  return { ...options, renderer, format: getFrameFormat(size, draft), createPath, renderPart, muxParts };
}

/** The frames `indexes` of the video at `path` as RGB, converted according to the video's own tags. */
function decodeFrames(path: string, indexes: number[]) {
  const filter = `select='${indexes.map((index) => `eq(n,${index})`).join("+")}',scale=flags=accurate_rnd+full_chroma_int`;
  const bytes = runFfmpeg([
    "-i",
    path,
    "-vf",
    filter,
    "-fps_mode",
    "passthrough",
    "-pix_fmt",
    "rgb24",
    "-f",
    "rawvideo",
    "-",
  ]);
  const length = bytes.length / indexes.length;
  return indexes.map((_, order) => bytes.subarray(order * length, (order + 1) * length));
}

/** The PSNR of luma, over the frame and in its worst block of 60 × 60 pixels, where a stale area would show. */
function measurePsnr(actual: Uint8Array, expected: Uint8Array, { width, height }: Canvas) {
  const blockErrors = new Float64Array(100 * 100);
  for (let pixel = 0, offset = 0; pixel < width * height; pixel++, offset += 3) {
    const error =
      0.2126 * (actual[offset]! - expected[offset]!) +
      0.7152 * (actual[offset + 1]! - expected[offset + 1]!) +
      0.0722 * (actual[offset + 2]! - expected[offset + 2]!);
    blockErrors[100 * Math.floor(pixel / width / 60) + Math.floor((pixel % width) / 60)]! += error * error;
  }
  const toDecibels = (meanError: number) => 10 * Math.log10(255 ** 2 / meanError);
  return {
    frame: toDecibels(blockErrors.reduce((sum, error) => sum + error) / (width * height)),
    worstBlock: toDecibels(Math.max(...blockErrors) / 60 ** 2),
  };
}

/** Compares moving, held and last frames of each of `specs` with full screenshots of its ordinary page. */
async function expectScreenshotMatch(specs: SegmentSpec[], options: Parameters<typeof openRenderer>[0]) {
  const { format, directory, renderPart } = openRenderer(options);
  const parts = await Promise.all(specs.map(renderPart));
  const browser = await launchBrowser({ directory });
  onTestFinished(() => closeBrowser(browser));
  const page = await openOfflinePage(browser, format);
  for (const [specIndex, spec] of specs.entries()) {
    const composition = await buildComposition(spec, format);
    const changed = planFrames(composition, format, spec.frameCount).map(({ index }) => index);
    const runStarts = changed.filter((index) => index > 0 && !changed.includes(index - 1));
    const start = runStarts[Math.floor(runStarts.length / 2)] ?? 0;
    const end = changed.find((index) => index >= start && !changed.includes(index + 1))!;
    const indexes = [...new Set([start + 2, Math.min(end + 1, spec.frameCount - 1), spec.frameCount - 1])].sort(
      (a, b) => a - b,
    );
    const frames = decodeFrames(parts[specIndex]!.path, indexes);
    await page.setContent(formatPlainPage(composition));
    await page.evaluate("document.fonts.ready");
    for (const [order, index] of indexes.entries()) {
      // Without the id the animations end. Chromium would put each on a layer, and blur it by resampling.
      await page.evaluate(`document.body.id = "${CONTAINER_ID}";
        for (const one of document.getAnimations()) Object.assign(one, { currentTime: ${(1000 * index) / FRAME_RATE} }).commitStyles();
        document.body.id = ""`);
      const png = await page.screenshot({ optimizeForSpeed: true });
      const expected = runFfmpeg(["-i", "-", "-pix_fmt", "rgb24", "-f", "rawvideo", "-"], png);
      const { frame, worstBlock } = measurePsnr(frames[order]!, expected, format);
      const label = `${/scene-\w+/.exec(composition.html)?.[0]}, frame ${index}`;
      expect.soft(frame, label).toBeGreaterThan(changed.includes(index) ? 40 : 45);
      expect.soft(worstBlock, label).toBeGreaterThan(changed.includes(index) ? 28 : 32);
    }
  }
}

test("every scene type matches a full screenshot while it moves and while it is held", () =>
  expectScreenshotMatch(
    BEATS.map((beat) => createSceneSpec(beat)),
    { draft: true },
  ));

test("a build and a zoom match a full screenshot at 1080p in portrait", () =>
  expectScreenshotMatch(
    [POINTS, findBeat("picture")].map((beat) => createSceneSpec(beat, 6, THEMES.blueprint)),
    { draft: false, size: { width: 720, height: 1280 } },
  ));

test("the full browser renders concurrent segments as the default browser does", async () => {
  vi.stubEnv("PUPPETEER_EXECUTABLE_PATH", findChromium());
  onTestFinished(() => void vi.unstubAllEnvs());
  await expectScreenshotMatch([createSceneSpec(POINTS), createSceneSpec(findBeat("steps"))], { draft: true });
});

const COLOR_SVG = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 3"><rect width="4" height="3" fill="#20c040"/></svg>`;
const getPixel = (frame: Uint8Array, { width }: Canvas, x: number, y: number) => [
  ...frame.subarray(3 * (y * width + x), 3 * (y * width + x + 1)),
];
const expectColor = (actual: number[], expected: number[], tolerance = 3) =>
  expect(
    Math.max(...actual.map((value, index) => Math.abs(value - expected[index]!))),
    `${actual.join()}`,
  ).toBeLessThanOrEqual(tolerance);

/** A scene of 25 s, a still of 4:3, and a BT.601 clip of 25 fps that is shorter than its segment; all with captions. */
async function renderMixedParts({ createPath, renderPart }: ReturnType<typeof openRenderer>) {
  const [stillPath, clipPath] = [createPath("svg"), createPath("mp4")];
  writeFileSync(stillPath, COLOR_SVG);
  runFfmpeg(["-f", "lavfi", "-i", "color=0xd03020:320x240:25:d=1", "-colorspace", "smpte170m", clipPath]);
  const scene = { ...createSceneSpec(POINTS, 25), captions: [{ start: 0.5, end: 1.5, text: "潮の満ち引き <b>&" }] };
  return Promise.all([
    renderPart(scene),
    renderPart({ ...scene, frameCount: 60, visual: { kind: "still", path: stillPath } }),
    renderPart({ ...scene, frameCount: 60, visual: { kind: "clip", path: clipPath } }),
  ]);
}

const listFrameHashes = (path: string, decoder = "h264") =>
  String(runFfmpeg(["-c:v", decoder, "-i", path, "-f", "framecrc", "-"])).match(/0x\w{8}/g)!;

test("scenes, stills and clips join in any order into one BT.709 stream of constant frame rate", async () => {
  const context = openRenderer();
  const [scene, still, clip] = await renderMixedParts(context);
  const path = await context.muxParts([{ ...clip, frameCount: 70 }, scene, still, { ...scene, frameCount: 1 }, clip]);
  const probeArgs = ["-v", "error", "-of", "json", "-show_streams", "-show_packets", path];
  const { streams, packets } = JSON.parse(execFileSync("ffprobe", probeArgs, { encoding: "utf8" }));
  expect(streams).toMatchObject([
    { width: 960, height: 540, pix_fmt: "yuv420p", avg_frame_rate: "30/1", nb_frames: "941", color_range: "tv" },
  ]);
  expect(streams[0]).toMatchObject({ color_space: "bt709", color_primaries: "bt709", color_transfer: "bt709" });
  expect(packets.map(({ pts }: any) => pts / packets[0].duration)).toEqual([...packets.keys()]);
  expect(packets.flatMap(({ flags }: any, index: number) => (flags.startsWith("K") ? index : []))).toEqual([
    0, 70, 370, 670, 820, 880, 881,
  ]);

  const [sceneHashes, stillHashes, clipHashes] = [scene, still, clip].map((part) => listFrameHashes(part.path));
  const heldHashes = Array(10).fill(clipHashes!.at(-1));
  expect(listFrameHashes(path)).toEqual(
    [clipHashes, heldHashes, sceneHashes, stillHashes, sceneHashes![0], clipHashes].flat(),
  );
  // A player reads the parameter sets of an MP4 once.
  const [parameterSets, ...otherSets] = [scene, still, clip].map((part) => {
    const [keyframe] = splitFrames(readFileSync(part.path));
    return keyframe!.toString("hex", 0, keyframe!.indexOf(Buffer.of(0, 0, 1, 0x65)));
  });
  expect(otherSets).toEqual([parameterSets, parameterSets]);

  for (const [start, color] of [
    [0, [0xd0, 0x30, 0x20]],
    [820, [0x20, 0xc0, 0x40]],
  ] as const) {
    const frames = decodeFrames(
      path,
      [14, 15, 44, 45].map((index) => start + index),
    );
    expectColor(getPixel(frames[1]!, context.format, 480, 270), [...color]);
    expectColor(getPixel(frames[1]!, context.format, 50, 270), [0, 0, 0]);
    // This pixel is in the top padding of the caption's plate.
    expect(frames.map((frame) => Math.max(...getPixel(frame, context.format, 480, 485)) < 90)).toEqual([
      false,
      true,
      true,
      false,
    ]);
  }
});

const hasOpenH264 = spawnSync("ffmpeg", ["-decoders"], { encoding: "utf8" }).stdout?.includes("libopenh264");

test.runIf(hasOpenH264)("OpenH264 decodes held frames exactly as ffmpeg does", async () => {
  const context = openRenderer({ draft: false });
  const path = await context.muxParts(await renderMixedParts(context));
  expect(listFrameHashes(path, "libopenh264")).toEqual(listFrameHashes(path));
});

test("Chromium seeks into a hold and shows the same picture as ffmpeg", async () => {
  const { directory, format, createPath, renderPart, muxParts } = openRenderer();
  const path = await muxParts([await renderPart(createSceneSpec(POINTS, 25))]);
  const pagePath = createPath("html");
  writeFileSync(pagePath, `<body style="margin:0"><video src="${pathToFileURL(path).href}"></video>`);
  const browser = await launchBrowser({ directory });
  onTestFinished(() => closeBrowser(browser));
  const page = await browser.newPage();
  await page.setViewport({ width: format.width, height: format.height });
  await page.goto(pathToFileURL(pagePath).href);
  for (const index of [740, 290]) {
    await page.evaluate(`new Promise((resolve, reject) => Object.assign(document.querySelector("video"),
      { onseeked: resolve, onerror: reject, currentTime: ${(index + 0.5) / FRAME_RATE} }))`);
    const measureShownFrame = async () => {
      const shown = runFfmpeg(["-i", "-", "-pix_fmt", "rgb24", "-f", "rawvideo", "-"], await page.screenshot());
      return measurePsnr(shown, decodeFrames(path, [index])[0]!, format).worstBlock;
    };
    await expect.poll(measureShownFrame, { timeout: 20_000 }).toBeGreaterThan(35);
  }
});

test("a segment has the same bytes whatever was rendered before it, and its style sheet fetches nothing", async () => {
  let requestCount = 0;
  const server = createServer((_, response) => response.end(String(requestCount++))).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const spec = createSceneSpec(POINTS);
  const userRules = [
    `.slide h2{background:url(${url});animation:spin 1s infinite}@keyframes spin{to{rotate:1turn}}`,
    `</style><img src=${url} onerror="document.body.remove()">`,
  ];
  const { renderPart } = openRenderer();
  const first = await renderPart(spec);
  await renderPart(createSceneSpec(findBeat("picture"), 2, THEMES.dark));
  const second = await renderPart({ ...spec, css: [...spec.css, ...userRules] });
  expect(readFileSync(second.path).equals(readFileSync(first.path))).toBe(true);
  expect(requestCount).toBe(0);
});

test("an animated GIF is held at its first frame", async () => {
  const { createPath, renderPart, format } = openRenderer();
  const path = createPath("gif");
  runFfmpeg(["-f", "lavfi", "-i", "color=white:32x18:50:d=4,drawbox=t=fill:enable='gt(n,0)'", path]);
  const captions = Array.from({ length: 30 }, (_, index) => ({ start: index / 30, end: 1, text: `${index}` }));
  const part = await renderPart({ ...createSceneSpec(POINTS, 1), visual: { kind: "still", path }, captions });
  // This pixel is beside the caption, in the area that is captured again for each one.
  expectColor(getPixel(decodeFrames(part.path, [29])[0]!, format, 100, 500), [255, 255, 255]);
});

test("a file that is neither an image nor a clip is reported, and the renderer stays usable", async () => {
  const { createPath, renderPart } = openRenderer();
  const [spec, path] = [createSceneSpec(POINTS, 1), createPath("png")];
  writeFileSync(path, "not an image");
  for (const kind of ["still", "clip"] as const)
    await expect(renderPart({ ...spec, visual: { kind, path } })).rejects.toBeInstanceOf(CallsheetError);
  expect(listFrameHashes((await renderPart(spec)).path)).toHaveLength(30);
});

/** The processes of a render have `directory` in their environment or their arguments. */
function countProcesses(directory: string) {
  const readProcessFile = (path: string) => {
    try {
      return readFileSync(path, "latin1");
    } catch {
      return "";
    }
  };
  return readdirSync("/proc").filter((pid) =>
    ["environ", "cmdline"].some((name) => readProcessFile(`/proc/${pid}/${name}`).includes(directory)),
  ).length;
}

test.runIf(process.platform === "linux")("an abort rejects every render and ends every process", async () => {
  const controller = new AbortController();
  const { renderer, directory, createPath } = openRenderer({ signal: controller.signal });
  let runningCount = 0;
  const abortMidway = (doneFrameCount: number) => {
    if (doneFrameCount === 0) return;
    runningCount ||= countProcesses(directory);
    controller.abort();
  };
  const results = await Promise.allSettled(
    Array.from({ length: 6 }, () => renderer.render(createSceneSpec(POINTS), createPath("h264"), abortMidway)),
  );
  expect(results).toEqual(Array(6).fill({ status: "rejected", reason: controller.signal.reason }));
  expect(runningCount).toBeGreaterThan(2);
  await expect.poll(() => countProcesses(directory), { timeout: 20_000 }).toBe(0);
});

test.runIf(process.platform === "linux")("a killed parent leaves neither a browser nor an encoder", async () => {
  const directory = createTempDirectory();
  const program = `import { openSegmentRenderer } from "./src/render/video/segment-renderer.ts";
    const renderer = openSegmentRenderer(${JSON.stringify({ size: LANDSCAPE, draft: true, directory })});
    await renderer.render(${JSON.stringify(createSceneSpec(POINTS))}, ${JSON.stringify(join(directory, "0.h264"))},
      (doneFrameCount) => doneFrameCount > 0 && process.kill(process.pid, "SIGKILL"));`;
  const child = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "--eval", program]);
  expect(await once(child, "exit")).toEqual([null, "SIGKILL"]);
  await expect.poll(() => countProcesses(directory), { timeout: 20_000 }).toBe(0);
});
