import { createWriteStream } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import type { CapturePage } from "./capture-page.ts";
import type { EncodeJob } from "./encode-composition.ts";
import { buildEncoderArguments, startEncoder, TAG_FILTER } from "./encoder.ts";
import { KEYFRAME_INTERVAL } from "./plan-frames.ts";
import { FRAME_RATE, type SegmentVisual } from "./segment.ts";

const TO_BT709 = "out_color_matrix=bt709:out_range=tv";

/** Transcodes `clip` to a segment. `page` has the clip's captions loaded, and is undefined if there are none. */
export async function encodeClip(
  clip: Extract<SegmentVisual, { kind: "clip" }>,
  page: CapturePage | undefined,
  job: EncodeJob,
): Promise<void> {
  const { width, height } = job.format;
  const directory = await mkdtemp(join(job.directory, "clip-"));
  // The trim follows the padding, so that a start past the end of the clip shows its last frame.
  const clipFilters = [
    `setpts=PTS-STARTPTS,fps=${FRAME_RATE},tpad=stop=-1:stop_mode=clone`,
    `trim=start=${clip.startSeconds ?? 0},setpts=PTS-STARTPTS`,
    `scale=w='2*ceil(min(${width},${height}*dar)/2)':h='2*ceil(min(${height},${width}/dar)/2)':${TO_BT709}`,
    `format=yuv420p,pad=${width}:${height}:-1:-1,${TAG_FILTER}`,
  ].join(",");
  const overlay = `[clip];[1:v]scale=${TO_BT709},format=yuva420p[captions];[clip][captions]overlay`;
  const args = [
    ["-protocol_whitelist", "file", "-i", resolve(clip.path)],
    page ? ["-f", "concat", "-safe", "0", "-i", await captureCaptions(page, job, directory)] : [],
    ["-filter_complex", `[0:v:0]${clipFilters}${page ? overlay : ""}`, "-an", "-frames:v", String(job.frameCount)],
    ["-r", String(FRAME_RATE), ...buildEncoderArguments(["crf=20", `keyint=${KEYFRAME_INTERVAL}`])],
  ].flat();
  const encoder = startEncoder(args, directory, job.signal);
  try {
    await Promise.all([pipeline(encoder.output, createWriteStream(job.outputPath)), encoder.finish()]);
  } finally {
    await encoder.close();
    await rm(directory, { recursive: true, force: true });
  }
}

/** Writes a transparent PNG for each change of caption, and returns the path of an ffconcat list that times them. */
async function captureCaptions(page: CapturePage, job: EncodeJob, directory: string): Promise<string> {
  const changes = job.composition.captions.flatMap(({ startFrame, endFrame }) => [startFrame, endFrame]);
  const frameIndexes = [...new Set([0, ...changes])];
  const rect = { x: 0, y: 0, width: job.format.width, height: job.format.height };
  const lines: string[] = [];
  for (const [index, frameIndex] of frameIndexes.entries()) {
    await writeFile(join(directory, `${index}.png`), await page.capture([{ frameIndex, rect, x: 0, y: 0 }]));
    const seconds = ((frameIndexes[index + 1] ?? frameIndex + 1) - frameIndex) / FRAME_RATE;
    lines.push(`file ${index}.png`, `option framerate ${FRAME_RATE}`, `duration ${seconds}`);
  }
  const listPath = join(directory, "captions.txt");
  await writeFile(listPath, lines.join("\n"));
  return listPath;
}
