import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { renderMessages } from "../../src/messages/render.ts";
import { ARTICLE } from "../support/agent.ts";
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
  readFrame,
} from "../support/media.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const ENGLISH = ["The moon pulls the sea toward itself every day.", "So most coasts see two high tides a day."];
const JAPANESE = ["月の引力が、海の水を引き寄せます。", "そのため、満潮は一日に二回あります。"];
const MP3_ARGS = ["render", "tides.json", "--to", "mp3"];
const SLIDE = { type: "textSlide", slide: { title: "Tides" } };

/** The second beat has no visual. */
function formatDialogue(texts: string[], lang = "en", fields: object = {}) {
  const beats = texts.map((text, index) => ({
    speaker: index % 2 ? "B" : "A",
    description: `Part ${index + 1}`,
    text,
    ...(index === 0 && { image: SLIDE }),
  }));
  const speechParams = { speakers: { A: { voiceId: "shimmer" }, B: { voiceId: "onyx" } } };
  return formatScript(beats, { $mulmocast: { version: "1.1", credit: "closing" }, lang, speechParams, ...fields });
}

/** A speech service that answers every request with a tone of `seconds`. */
async function startSpeechServer(seconds: number) {
  const tone = generateMedia("-f mp3", `sine=duration=${seconds}`);
  const requests: unknown[] = [];
  const server = createServer(({ url }, response) => void (requests.push(url), response.end(tone)));
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { host, requests, variables: { OPENAI_API_KEY: "test-key", OPENAI_BASE_URL: `http://${host}/v1` } };
}

test("an MP3 has tags and chapters, and Japanese is as loud as English", async () => {
  const { run, directory } = createCli({ "tides.json": formatDialogue(JAPANESE, "ja", { title: "潮の満ち引き" }) });
  expect(await run(MP3_ARGS)).toMatchObject({ code: 0, stdout: "tides.mp3\n" });
  const path = join(directory, "tides.mp3");
  expect(probeMedia(path)).toMatchObject({
    streams: [{ codec_name: "mp3" }],
    format: { tags: { title: "潮の満ち引き", artist: "A, B", language: "jpn" } },
    chapters: [{ tags: { title: "Part 1" } }, { tags: { title: "Part 2" } }],
  });
  const { lufs, truePeakDb } = measureLoudness(path);
  expect(Math.abs(lufs + 16)).toBeLessThan(1);
  expect(truePeakDb).toBeLessThan(-1);
  expect(parseSubtitles(readFileSync(join(directory, "tides.srt"), "utf8")).map(({ text }) => text)).toEqual(JAPANESE);
});

test("the length that make prints is within 5% of the result", async () => {
  const { run, directory } = createCli();
  const { seconds } = JSON.parse((await run(["make", ARTICLE, "--beats", "4", "-o", "tides.json", "--json"])).stdout);
  await run(MP3_ARGS);
  expect(Math.abs(probeMedia(join(directory, "tides.mp3")).format.duration / seconds - 1)).toBeLessThan(0.05);
});

test("music loops, ducks under speech and fades out, and the mix is at -16 LUFS", async () => {
  // Above the band of the speech.
  const hertz = 14_000;
  const audioParams = { bgm: createPathSource("music.wav"), introPadding: 3, outroPadding: 5 };
  const { run, directory } = createCli({
    "music.wav": generateMedia("-f wav", `sine=${hertz}:duration=2`),
    "tides.json": formatDialogue(ENGLISH, "en", { audioParams }),
  });
  await run(MP3_ARGS);
  const path = join(directory, "tides.mp3");
  const end = Number(probeMedia(path).format.duration);
  const measureMusic = (start: number, seconds: number) => measureToneLevel(path, hertz, start, start + seconds);
  const introLevel = measureMusic(1, 1);
  expect(introLevel).toBeGreaterThan(-40);
  expect(introLevel - measureMusic(3.2, 2)).toSatisfy((decibels) => decibels > 8 && decibels < 14);
  expect(measureMusic(end - 3.5, 1)).toBeCloseTo(introLevel, 0);
  expect(measureMusic(end - 0.4, 0.2)).toBeLessThan(introLevel - 12);
  const { lufs, truePeakDb } = measureLoudness(path);
  expect(Math.abs(lufs + 16)).toBeLessThan(1);
  expect(truePeakDb).toBeLessThan(-1);
});

test("a script's own audio, durations, paddings and volume hold", async () => {
  const audio = { type: "audio", source: createPathSource("tone.wav") };
  const beats = [
    { audio },
    { audio, audioParams: { padding: 3 } },
    { audio, duration: 4 },
    // The audio of this beat continues over the next.
    { audio, duration: 0.5 },
    { duration: 5 },
    { audio },
  ].map((beat, index) => ({ ...beat, description: `Part ${index + 1}`, image: SLIDE }));
  const audioParams = { introPadding: 1.5, padding: 1, outroPadding: 2, audioVolume: 0.5 };
  const { run, directory } = createCli({
    "tone.wav": generateMedia("-f wav", "sine=duration=2"),
    "tides.json": formatScript(beats, { audioParams }),
  });
  await run(MP3_ARGS);
  const path = join(directory, "tides.mp3");
  expect(listSoundStarts(path)).toEqual([1.5, 4.5, 9.5, 14.5, 20].map((time) => expect.closeTo(time, 1)));
  const [, , , spilling = 0, silent = 0] = listChapterStarts(path);
  expect(silent - spilling).toBeCloseTo(0.5, 1);
  expect(Number(probeMedia(path).format.duration)).toBeCloseTo(24, 0);
  expect(Math.abs(measureLoudness(path).lufs + 22)).toBeLessThan(1);
});

test("a PDF has a page for each beat, and gets a suffix rather than replace the user's own file", async () => {
  const { run, directory } = createCli({ "tides.json": formatDialogue(ENGLISH), "tides.pdf": "mine" });
  const { stdout, stderr } = await run(["render", "tides.json", "--to", "pdf"]);
  expect([stdout, stderr]).toEqual(["tides-2.pdf\n", expect.stringContaining(renderMessages.plainSlides(1).en)]);
  expect(readFileSync(join(directory, "tides-2.pdf"), "latin1").match(/\/Type \/Page\b/g)).toHaveLength(2);
});

test("a paid voice is used only after agreement, and each line is paid for once", async () => {
  const { host, requests, variables } = await startSpeechServer(1);
  const { run } = createCli({ "tides.json": formatDialogue(ENGLISH) }, variables);
  const args = [...MP3_ARGS, "--paid"];

  const declined = await run(args, "n\n");
  expect(declined.stderr).toContain(`2 paid requests with 87 characters to ${host}`);
  expect([declined.code, requests.length]).toEqual([1, 0]);
  expect((await run([...args, "--beats", "2"], "y\n")).stderr).toContain("1 paid request with 40 characters");
  expect((await run(args, "y\n")).stderr).toContain("Beats reused: 1 of 2.");
  expect((await run(args)).stderr).toContain("Beats reused: 2 of 2.");
  expect(requests).toHaveLength(2);
});

test("a scene is animated to a paid voice, by estimated word times", async () => {
  const { variables } = await startSpeechServer(6);
  const cues = [{ words: "sun", action: "show" as const, parts: ["2"] }];
  const beat = createSceneBeat("moon moon moon sun sun sun", {
    type: "points",
    title: "Causes",
    points: ["The moon", "The sun, which is much farther away"],
    cues,
  });
  const { run, directory } = createCli({ "tides.json": formatScript([beat]) }, variables);
  expect(await run(["render", "tides.json", "--to", "mp4", "--draft", "--paid", "--yes"])).toMatchObject({ code: 0 });
  const [early, before, after] = [1.5, 2.8, 4.5].map((seconds) =>
    readFrame(join(directory, "tides.draft.mp4"), seconds),
  );
  expect(countChangedSamples(early!, before!)).toBe(0);
  expect(countChangedSamples(before!, after!)).toBeGreaterThan(50);
});

test("Ctrl-C ends a render that mulmocast is running, and leaves no file behind", async () => {
  const temporary = createTempDirectory();
  const { variables } = await startSpeechServer(1);
  const { start, directory } = createCli({}, { ...variables, TMPDIR: temporary });
  writeFileSync(join(directory, "tides.json"), formatDialogue(ENGLISH));
  const child = start([...MP3_ARGS, "--paid", "--yes"]);
  await expect.poll(() => readdirSync(temporary, { recursive: true }).join()).toContain("mulmo.config.json");
  child.kill("SIGINT");
  expect((await once(child, "close"))[0]).toBe(130);
  expect([readdirSync(directory), readdirSync(temporary)]).toEqual([["tides.json"], []]);
});
