import { open, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { runProgram } from "../speech/external-programs.ts";
import type { RenderContext } from "./render-context.ts";
import type { TimedPlan } from "./schedule.ts";

/** Containers take ISO 639-2 codes. */
const LANGUAGE_CODES: Record<string, string> = {
  ar: "ara",
  de: "deu",
  en: "eng",
  es: "spa",
  fr: "fra",
  hi: "hin",
  it: "ita",
  ja: "jpn",
  ko: "kor",
  nl: "nld",
  pt: "por",
  ru: "rus",
  zh: "zho",
};
/** From the type of a `tkhd` box to the last byte of its flags. */
const TRACK_FLAGS_OFFSET = 7;

const getLanguageCode = (lang: string): string => LANGUAGE_CODES[lang.toLowerCase().split("-")[0] ?? ""] ?? "und";

/** Writes the tags and chapters of `plan` in ffmpeg's metadata format, and returns the arguments that read them. */
async function writeMetadataInput(plan: TimedPlan, { directory }: RenderContext): Promise<string[]> {
  // ffmpeg takes a line that ends in an escaped backslash to continue on the next.
  const formatField = (key: string, value: string): string =>
    `${key}=${value
      .replace(/\p{Cc}+/gu, " ")
      .replace(/\\$/, "\\ ")
      .replace(/[=;#\\]/g, "\\$&")}`;
  const speakers = new Set(plan.beats.flatMap(({ speaker }) => (speaker === "Presenter" ? [] : speaker || [])));
  const lines = [
    ";FFMETADATA1",
    formatField("title", plan.title),
    formatField("comment", plan.description),
    formatField("artist", [...speakers].join(", ")),
    formatField("language", getLanguageCode(plan.lang)),
    ...plan.chapters.flatMap(({ title, start, end }) => [
      "[CHAPTER]",
      "TIMEBASE=1/1000",
      `START=${Math.round(1000 * start)}`,
      `END=${Math.round(1000 * end)}`,
      formatField("title", title),
    ]),
  ];
  const path = join(directory, "metadata.txt");
  await writeFile(path, `${lines.join("\n")}\n`);
  return ["-f", "ffmetadata", "-i", path];
}

/** Writes an MP3 of the encoded track at `trackPath`, with tags and chapters, and returns its path. */
export async function muxAudio(plan: TimedPlan, trackPath: string, context: RenderContext): Promise<string> {
  const path = join(context.directory, "output.mp3");
  const inputs = [...(await writeMetadataInput(plan, context)), "-i", trackPath];
  const args = ["-v", "error", ...inputs, "-map", "1:a", "-c", "copy", "-id3v2_version", "3", path];
  await runProgram("ffmpeg", args, { name: "ffmpeg", ...context });
  return path;
}

interface VideoStreams {
  videoInput: string[];
  trackPath: string;
  /** SubRip text. */
  subtitles: string;
  hasBurntCaptions: boolean;
}

/** Writes an MP4 by stream copy, with tags, chapters and subtitles, and returns its path. */
export async function muxVideo(
  plan: TimedPlan,
  { videoInput, trackPath, subtitles, hasBurntCaptions }: VideoStreams,
  context: RenderContext,
): Promise<string> {
  const [path, subtitlesPath] = [join(context.directory, "output.mp4"), join(context.directory, "subtitles.srt")];
  await writeFile(subtitlesPath, subtitles);
  const language = `language=${getLanguageCode(plan.lang)}`;
  const args = [
    ["-v", "error", ...(await writeMetadataInput(plan, context)), ...videoInput, "-i", trackPath],
    subtitles ? ["-f", "srt", "-i", subtitlesPath] : [],
    ["-map", "1:v", "-map", "2:a", "-c", "copy", "-metadata:s:a", language],
    subtitles ? ["-map", "3:s", "-c:s", "mov_text", "-metadata:s:s", language] : [],
    ["-movflags", "+faststart", path],
  ].flat();
  await runProgram("ffmpeg", args, { name: "ffmpeg", ...context });
  if (subtitles && hasBurntCaptions) await disableSubtitleTrack(path);
  return path;
}

/** Clears the `enabled` flag, which ffmpeg always sets, so that a player does not show each caption twice. */
async function disableSubtitleTrack(path: string): Promise<void> {
  const file = await open(path, "r+");
  try {
    const readBytes = async (position: number, length: number): Promise<Buffer> =>
      (await file.read(Buffer.alloc(length), 0, length, position)).buffer;
    // With fast start, `moov` follows `ftyp`. In a track, the header precedes the handler type.
    const moovOffset = (await readBytes(0, 4)).readUInt32BE();
    const moov = await readBytes(moovOffset, (await readBytes(moovOffset, 4)).readUInt32BE());
    const flagsOffset = moov.lastIndexOf("tkhd", moov.indexOf("sbtl")) + TRACK_FLAGS_OFFSET;
    await file.write(Buffer.of(moov.readUInt8(flagsOffset) & ~1), 0, 1, moovOffset + flagsOffset);
  } finally {
    await file.close();
  }
}
