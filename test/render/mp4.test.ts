import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createCli } from "../support/cli.ts";
import {
  countChangedSamples,
  createPathSource,
  createSceneBeat,
  formatScript,
  generateMedia,
  listChapterStarts,
  listSoundStarts,
  measureLoudness,
  measureToneLevel,
  parseSubtitles,
  probeMedia,
  readCenterColor,
  readFrame,
} from "../support/media.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const FRAME_SECONDS = 1 / 30;
const RENDER_ARGS = ["render", "tides.json", "--to", "mp4", "--json"];
const DRAFT_ARGS = [...RENDER_ARGS, "--draft", "-o", "tides.mp4"];
const CHAPTER_TITLE = "Causes; a=b #1 \\ [CHAPTER]";

const createTitleBeat = (text: string, title: string, fields: object = {}) =>
  createSceneBeat(text, { type: "title", title, subtitle: null }, { description: title, ...fields });
const OPENING = createTitleBeat("Tides turn twice a day.", "Tides");
const POINTS = createSceneBeat(
  "The moon pulls the sea. Later the sun helps.",
  {
    type: "points",
    title: "Causes",
    points: ["The moon", "The sun, which is much farther away"],
    cues: [{ words: "Later", action: "show", parts: ["2"] }],
  },
  { description: CHAPTER_TITLE },
);
const CLOSING = createTitleBeat("Both fit a List<b> or {\\an8}.", "Types");

/** Asserts that the second point of `POINTS` is absent until its word is spoken, and present a second later. */
function expectPointAtCue(path: string) {
  const subtitles = parseSubtitles(readFileSync(path.replace(/mp4$/, "srt"), "utf8"));
  const { start } = subtitles.find(({ text }) => text.startsWith("Later"))!;
  const before = readFrame(path, start - 0.3);
  expect(countChangedSamples(readFrame(path, start - 0.7), before)).toBe(0);
  expect(countChangedSamples(before, readFrame(path, start + 0.9))).toBeGreaterThan(50);
}

test("a video is ready to publish, and moving or deleting a beat needs neither a browser nor a voice", async () => {
  const { run, directory, home } = createCli({ "tides.json": formatScript([OPENING, POINTS, CLOSING]) });
  const path = join(directory, "tides.mp4");
  const { stdout, stderr } = await run(RENDER_ARGS);
  expect(JSON.parse(stdout || "{}"), stderr).toMatchObject({ output: path, beats: 3, reused: 0 });

  const { streams, chapters, format } = probeMedia(path);
  const bt709 = { color_space: "bt709", color_primaries: "bt709", color_transfer: "bt709", color_range: "tv" };
  expect(streams.filter(({ codec_type }) => codec_type !== "data")).toMatchObject([
    { codec_name: "h264", width: 1920, height: 1080, r_frame_rate: "30/1", avg_frame_rate: "30/1", ...bt709 },
    { codec_name: "aac", tags: { language: "eng" } },
    { codec_name: "mov_text", tags: { language: "eng" } },
  ]);
  expect(format.tags.title).toBe("Tides");
  expect(chapters.map(({ tags }) => tags.title)).toEqual(["Tides", CHAPTER_TITLE, "Types"]);
  expect(readFileSync(join(directory, "tides.chapters.txt"), "utf8")).toMatch(/^0:00 Tides\n0:0[2-4] Causes.*\n0:\d\d/);
  const bytes = readFileSync(path);
  expect(bytes.indexOf("moov")).toBeLessThan(bytes.indexOf("mdat"));
  const { lufs, truePeakDb } = measureLoudness(path);
  expect(Math.abs(lufs + 16)).toBeLessThan(1);
  expect(truePeakDb).toBeLessThan(-1);

  const subtitles = parseSubtitles(readFileSync(join(directory, "tides.srt"), "utf8"));
  expect(subtitles.map(({ text }) => text).join(" ")).toBe(
    [OPENING, POINTS, CLOSING].map(({ text }) => text).join(" "),
  );
  const track = execFileSync("ffmpeg", ["-v", "error", "-i", path, "-map", "0:s:0", "-c", "copy", "-f", "data", "-"]);
  expect(track.toString().replaceAll("\u2060", "")).toContain(CLOSING.text);
  for (const { start } of subtitles)
    expect(Math.min(...listSoundStarts(path).map((time) => Math.abs(time - start)))).toBeLessThan(0.15);
  expectPointAtCue(path);

  // Each of these programs exists, and fails.
  const stubDirectory = createTempDirectory();
  for (const name of ["espeak-ng", "chromium"])
    writeFileSync(join(stubDirectory, name), "#!/bin/false", { mode: 0o755 });
  const warm = createCli(
    { "tides.json": formatScript([POINTS, OPENING]) },
    {
      CALLSHEET_HOME: home,
      PATH: `${stubDirectory}:${process.env.PATH}`,
      PUPPETEER_EXECUTABLE_PATH: join(stubDirectory, "chromium"),
    },
  );
  const moved = await warm.run(RENDER_ARGS);
  expect(JSON.parse(moved.stdout || "{}"), moved.stderr).toMatchObject({ beats: 2, reused: 2 });
  expectPointAtCue(join(warm.directory, "tides.mp4"));

  expect(JSON.parse((await run([...RENDER_ARGS, "--beats", "2-3"])).stdout)).toMatchObject({
    output: join(directory, "tides.beats-2-3.mp4"),
    beats: 2,
    reused: 2,
  });
  expect(readFileSync(path).equals(bytes)).toBe(true);
  await run(["render", "tides.json", "--to", "html"]);
  expect(readFileSync(join(directory, "tides.html"), "utf8").includes('"audio/mp4"')).toBe(true);

  writeFileSync(join(directory, "tides.json"), formatScript([OPENING, POINTS, { ...CLOSING, text: "That is all." }]));
  expect(JSON.parse((await run(RENDER_ARGS)).stdout)).toMatchObject({ beats: 3, reused: 2 });
  expect(readdirSync(directory).filter((name) => name.startsWith("."))).toEqual([]);
});

test("after 40 beats of uneven length, sound and picture are within one frame", async () => {
  const files = {
    "tone.wav": generateMedia("-f wav", "sine=duration=0.4321"),
    "black.png": generateMedia("-frames:v 1 -c:v png -f image2", "color=black"),
    "white.png": generateMedia("-frames:v 1 -c:v png -f image2", "color=white"),
  };
  const beats = Array.from({ length: 40 }, (_, index) => ({
    description: `Part ${index}`,
    audio: { type: "audio", source: createPathSource("tone.wav") },
    image: { type: "image", source: createPathSource(index === 39 ? "white.png" : "black.png") },
  }));
  const { run, directory } = createCli({ ...files, "tides.json": formatScript(beats) });
  expect(await run(DRAFT_ARGS)).toMatchObject({ code: 0 });

  const path = join(directory, "tides.mp4");
  const [video, audio] = probeMedia(path).streams;
  expect(video).toMatchObject({ width: 960, height: 540 });
  expect(Math.abs(video.duration - audio.duration)).toBeLessThan(FRAME_SECONDS);
  const [soundStarts, lastStart] = [listSoundStarts(path), listChapterStarts(path).at(-1)!];
  expect(soundStarts).toHaveLength(40);
  expect(Math.abs(soundStarts.at(-1)! - lastStart - soundStarts[0]!)).toBeLessThan(FRAME_SECONDS / 2);
  const brightness = [-1.5, -0.5].map((frames) => readCenterColor(path, lastStart + frames * FRAME_SECONDS)[0]! > 128);
  expect(brightness).toEqual([false, true]);
});

test("--captions burns in the narration and turns the subtitle track off, and a draft has its own name", async () => {
  const { run, directory } = createCli({ "tides.json": formatScript([OPENING]) });
  const path = join(directory, "tides.draft.mp4");
  await run([...RENDER_ARGS, "--draft", "--captions"]);
  expect(
    probeMedia(path)
      .streams.map(({ disposition }) => disposition.default)
      .slice(0, 3),
  ).toEqual([1, 1, 0]);
  const { start, end } = parseSubtitles(readFileSync(join(directory, "tides.draft.srt"), "utf8"))[0]!;
  expect(countChangedSamples(readFrame(path, (start + end) / 2 + 0.5), readFrame(path, end + 0.5))).toBeGreaterThan(
    100,
  );
});

test("scenes stay animated among images, slides, references, a movie with a voice-over, and a transition", async () => {
  const files = {
    "green.png": generateMedia("-frames:v 1 -c:v png -f image2", "color=0x20c040,format=rgb24"),
    "blue.mp4": generateMedia("-bf 0 -f mp4 -movflags empty_moov", "color=blue:duration=4", "sine=3000:duration=4"),
  };
  const beats = [
    { id: "green", text: "Green.", image: { type: "image", source: createPathSource("green.png") } },
    { text: "A slide.", image: { type: "textSlide", slide: { title: "Slide" } } },
    { text: "Hidden.", hidden: true, image: { type: "textSlide", slide: { title: "Hidden" } } },
    { text: "Blue.", image: { type: "movie", source: createPathSource("blue.mp4") } },
    { text: "Still blue.", image: { type: "voice_over", startAt: 2 } },
    { text: "Styled.", image: { type: "markdown", markdown: "# Styled", style: "corporate-blue" } },
    { text: "Green again.", image: { type: "beat", id: "green" } },
    { ...POINTS, movieParams: { transition: { type: "fade", duration: 0.5 } } },
  ].map((beat, index) => ({ ...beat, description: `Part ${index + 1}` }));
  const { run, directory } = createCli({ ...files, "tides.json": formatScript(beats) });
  const { stdout, stderr } = await run(DRAFT_ARGS);
  expect(JSON.parse(stdout || "{}"), stderr).toMatchObject({ beats: 7 });

  const path = join(directory, "tides.mp4");
  const [green = 0, slide = 0, movie = 0, voiceOver = 0, styled = 0, reference = 0, scene = 0] =
    listChapterStarts(path);
  const expectColor = (seconds: number, expected: number[], tolerance = 8) => {
    const actual = readCenterColor(path, seconds);
    const difference = Math.max(...actual.map((value, index) => Math.abs(value - expected[index]!)));
    expect(difference, `${actual.join()} at ${seconds} s`).toBeLessThan(tolerance);
  };
  for (const seconds of [green, reference]) expectColor(seconds + 0.1, [0x20, 0xc0, 0x40]);
  for (const seconds of [movie + 0.1, styled - 0.1]) expectColor(seconds, [0, 0, 255], 24);
  expect([voiceOver - movie, styled - movie]).toEqual([expect.closeTo(2, 1), expect.closeTo(4, 0)]);
  expect(countChangedSamples(readFrame(path, slide + 0.1), readFrame(path, styled + 0.1))).toBeGreaterThan(50);
  const isBlended = ([red = 0]: number[]) => red > 0x40 && red < 0xd0;
  expect(readCenterColor(path, scene + 0.2)).toSatisfy(isBlended);
  expectPointAtCue(path);

  const movieLevel = measureToneLevel(path, 3000, styled - 0.5, styled - 0.2);
  expect(movieLevel).toBeGreaterThan(measureToneLevel(path, 3000, styled + 0.1, styled + 0.2) + 20);
  expect(Math.abs(measureLoudness(path).lufs + 16)).toBeLessThan(1);
  const [video, audio] = probeMedia(path).streams;
  expect(video).toMatchObject({ color_space: "bt709", avg_frame_rate: "30/1" });
  expect(Math.abs(video.duration - audio.duration)).toBeLessThan(FRAME_SECONDS);
});

test("slides and wipes move in their directions", async () => {
  const createColorBeat = (name: string, type?: string) => ({
    duration: 2,
    image: { type: "image", source: createPathSource(`${name}.png`) },
    ...(type && { movieParams: { transition: { type, duration: 1 } } }),
  });
  const beats = [
    createColorBeat("black"),
    createColorBeat("white", "slideout_left"),
    createColorBeat("black", "slidein_left"),
    createColorBeat("white", "wiperight"),
  ];
  const files = ["black", "white"].map((name) => [
    `${name}.png`,
    generateMedia("-frames:v 1 -c:v png -f image2", `color=${name}:size=320x180`),
  ]);
  const { run, directory } = createCli({ ...Object.fromEntries(files), "tides.json": formatScript(beats) });
  expect(await run(DRAFT_ARGS)).toMatchObject({ code: 0 });
  const readCorners = (seconds: number) => {
    const frame = readFrame(join(directory, "tides.mp4"), seconds);
    return [frame.at(0)!, frame.at(-1)!].map((value) => (value > 128 ? "white" : "black")).join();
  };
  expect([1.9, 2.5, 3.5, 4.5, 5.5, 6.5, 7.9].map(readCorners)).toEqual([
    "black,black",
    "black,white",
    "white,white",
    "black,white",
    "black,black",
    "white,black",
    "white,white",
  ]);
});

test("a script's captionParams are drawn by mulmocast", async () => {
  const captionParams = { lang: "en", styles: ["background: red", "height: 60%"] };
  const { run, directory } = createCli({ "tides.json": formatScript([OPENING], { captionParams }) });
  expect(await run(DRAFT_ARGS)).toMatchObject({ code: 0 });
  const [red, green] = readCenterColor(join(directory, "tides.mp4"), 1);
  expect(red! - green!).toBeGreaterThan(200);
});

test.each(["SIGINT", "SIGKILL"] as const)(
  "after %s nothing is written, and the next render resumes",
  async (signal) => {
    const temporary = join(createTempDirectory(), "t");
    mkdirSync(temporary);
    const beats = Array.from({ length: 8 }, (_, index) => createTitleBeat(`This is part ${index}.`, `Part ${index}`));
    const { start, run, directory, home } = createCli({ "tides.json": formatScript(beats) }, { TMPDIR: temporary });
    const child = start(DRAFT_ARGS);
    const cache = join(home, "render-cache");
    await expect.poll(() => existsSync(cache) && readdirSync(cache).some((name) => name.endsWith(".h264"))).toBe(true);
    child.kill(signal);
    const [code] = await once(child, "close");
    expect(readdirSync(directory)).toEqual(["tides.json"]);
    if (signal === "SIGINT") expect([code, readdirSync(temporary)]).toEqual([130, []]);

    expect(JSON.parse((await run(DRAFT_ARGS)).stdout).reused).toBeGreaterThan(0);
    expect(listChapterStarts(join(directory, "tides.mp4"))).toHaveLength(8);
    expect(readdirSync(temporary)).toEqual([]);
  },
);
