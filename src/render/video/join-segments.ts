import { mkdtemp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Canvas } from "../../scenes/stage.ts";
import { fillHeldFrames, splitFrames } from "./held-frames.ts";
import { FRAME_RATE, getFrameFormat } from "./segment.ts";
import type { SegmentRendererOptions } from "./segment-renderer.ts";

/** The segment at `path`, truncated to `frameCount` frames, or extended to them by holding its last frame. */
export interface SegmentPart {
  path: string;
  frameCount: number;
}

/**
 * Concatenates `parts` into a file in `directory`, and returns the ffmpeg arguments that read it as an input for stream
 * copy. Each keyframe carries its parameter sets, so any order is valid. The file is IVF, the simplest container with
 * exact timestamps: those that ffmpeg generates for a raw stream differ between its versions.
 */
export async function joinSegments(
  parts: SegmentPart[],
  { size, draft, directory, signal }: SegmentRendererOptions,
): Promise<string[]> {
  const joinedPath = join(await mkdtemp(join(directory, "video-")), "joined.ivf");
  await writeFile(joinedPath, generateIvf(parts, getFrameFormat(size, draft)), { signal });
  return ["-f", "ivf", "-r", String(FRAME_RATE), "-i", joinedPath];
}

async function* generateIvf(parts: SegmentPart[], size: Canvas): AsyncGenerator<Buffer> {
  const totalFrameCount = parts.reduce((sum, { frameCount }) => sum + frameCount, 0);
  // The fields: version and header length; width and height; the time base; the frame count; unused.
  yield Buffer.concat([
    Buffer.from("DKIF"),
    packWords(32 << 16),
    Buffer.from("H264"),
    packWords((size.height << 16) | size.width, FRAME_RATE, 1, totalFrameCount, 0),
  ]);
  let timestamp = 0;
  for (const { path, frameCount } of parts) {
    const encodedFrames = splitFrames(await readFile(path));
    const frames = fillHeldFrames((index) => encodedFrames[index], frameCount, size);
    yield Buffer.concat(frames.flatMap((frame) => [packWords(frame.length, timestamp++, 0), frame]));
  }
}

/** Packs `words` as 32-bit little-endian integers. */
function packWords(...words: number[]): Buffer {
  const buffer = Buffer.allocUnsafe(4 * words.length);
  for (const [index, word] of words.entries()) buffer.writeUInt32LE(word, 4 * index);
  return buffer;
}
