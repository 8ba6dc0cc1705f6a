import { execFileSync, spawnSync } from "node:child_process";
import { embedScene } from "../../src/mulmo/embed-scene.ts";
import { drawScene } from "../../src/scenes/render-html.ts";
import type { Scene } from "../../src/scenes/scene.ts";

const CANVAS = { width: 1280, height: 720 };
const THUMBNAIL_SIZE = { width: 160, height: 90 };

/** A script's beat that shows `scene`. */
export function createSceneBeat(text: string, scene: Scene, fields: object = {}) {
  const markdown = embedScene(scene, drawScene(scene, CANVAS, "en").lines);
  return { text, image: { type: "markdown", markdown }, ...fields };
}

export function formatScript(beats: object[], fields: object = {}) {
  return JSON.stringify({ $mulmocast: { version: "1.1" }, title: "Tides", lang: "en", beats, ...fields });
}

export const createPathSource = (path: string) => ({ kind: "path", path });

/** The output of ffmpeg in `format`, from the filter graphs `sources`. */
export function generateMedia(format: string, ...sources: string[]) {
  const inputs = sources.flatMap((source) => ["-f", "lavfi", "-i", source]);
  return execFileSync("ffmpeg", ["-v", "error", ...inputs, ...format.split(" "), "-"], { maxBuffer: 1e8 });
}

export function probeMedia(path: string): { streams: any[]; chapters: any[]; format: any } {
  const args = ["-v", "error", "-show_streams", "-show_chapters", "-show_format", "-of", "json", path];
  return JSON.parse(execFileSync("ffprobe", args, { encoding: "utf8" }));
}

export const listChapterStarts = (path: string) => probeMedia(path).chapters.map((one) => Number(one.start_time));

function runAudioFilter(path: string, filter: string) {
  const args = ["-nostats", "-i", path, "-vn", "-af", filter, "-f", "null", "-"];
  return spawnSync("ffmpeg", args, { encoding: "utf8" }).stderr;
}

export function measureLoudness(path: string) {
  const output = runAudioFilter(path, "ebur128=peak=true:framelog=verbose");
  const parseLast = (pattern: RegExp) => Number([...output.matchAll(pattern)].at(-1)?.[1]);
  return { lufs: parseLast(/ I: +(\S+) LUFS/g), truePeakDb: parseLast(/Peak: +(\S+) dBFS/g) };
}

/** The mean level in decibels near `hertz`, between two times. */
export function measureToneLevel(path: string, hertz: number, start: number, end: number) {
  const bandpass = `bandpass=f=${hertz}:t=q:w=20`;
  const output = runAudioFilter(path, `${bandpass},${bandpass},atrim=${start}:${end},volumedetect`);
  return Number([...output.matchAll(/mean_volume: (\S+)/g)].at(-1)?.[1]);
}

/** The times at which sound follows a silence of at least 0.2 s. */
export function listSoundStarts(path: string) {
  const output = runAudioFilter(path, "silencedetect=n=-50dB:d=0.2");
  const starts = Array.from(output.matchAll(/silence_end: (\S+)/g), ([, time]) => Number(time));
  return starts.filter((time) => time < Number(probeMedia(path).format.duration) - 0.1);
}

/** The frame at `seconds` as a small RGB image. */
export function readFrame(path: string, seconds: number) {
  const scale = `scale=${THUMBNAIL_SIZE.width}:${THUMBNAIL_SIZE.height}:flags=area+accurate_rnd`;
  const output = ["-frames:v", "1", "-vf", scale, "-pix_fmt", "rgb24", "-f", "rawvideo", "-"];
  return execFileSync("ffmpeg", ["-v", "error", "-ss", String(seconds), "-i", path, ...output]);
}

export function readCenterColor(path: string, seconds: number) {
  const offset = 3 * THUMBNAIL_SIZE.width * (THUMBNAIL_SIZE.height / 2 + 0.5);
  return [...readFrame(path, seconds).subarray(offset, offset + 3)];
}

export function countChangedSamples(first: Buffer, second: Buffer) {
  return first.filter((value, index) => Math.abs(value - second[index]!) > 24).length;
}

export function parseSubtitles(srt: string) {
  const toSeconds = (time: string) => time.split(":").reduce((sum, part) => 60 * sum + Number(part), 0);
  return Array.from(srt.matchAll(/^(\S+) --> (\S+)\r?\n((?:.+\r?\n)+)/gm), ([, start, end, text]) => ({
    start: toSeconds(start!.replace(",", ".")),
    end: toSeconds(end!.replace(",", ".")),
    text: text!.replaceAll("\u2060", "").replace(/\s+/g, " ").trim(),
  }));
}
