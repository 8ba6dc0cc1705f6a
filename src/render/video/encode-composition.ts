import { writeFile } from "node:fs/promises";
import type { CapturePage } from "./capture-page.ts";
import type { Composition } from "./composition.ts";
import { type Bitmap, decodePng } from "./decode-png.ts";
import { buildEncoderArguments, QUANTIZERS, startEncoder, TAG_FILTER } from "./encoder.ts";
import { copyTile, createFrameBuffer } from "./frame-buffer.ts";
import { fillHeldFrames, splitFrames } from "./held-frames.ts";
import { packSheets, type PlannedFrame, planFrames, type Tile } from "./plan-frames.ts";
import { FRAME_RATE, type FrameFormat } from "./segment.ts";

/** The inputs that are common to the encoding of every kind of segment. */
export interface EncodeJob {
  composition: Composition;
  format: FrameFormat;
  frameCount: number;
  outputPath: string;
  directory: string;
  signal: AbortSignal;
  onFrame: (doneFrameCount: number) => void;
}

/** Captures the changes of the composition that is loaded in `page`, and encodes only the frames that they are in. */
export async function encodeComposition(page: CapturePage, job: EncodeJob): Promise<void> {
  const { composition, format, frameCount } = job;
  const frames = planFrames(composition, format, frameCount);
  const encoder = startEncoder(buildArguments(frames, format), job.directory, job.signal);
  try {
    const chunks: Buffer[] = [];
    encoder.output.on("data", (chunk: Buffer) => chunks.push(chunk));
    const tiles = captureTiles(page, packSheets(frames, format));
    const frame = createFrameBuffer(format);
    for (const { index, rects } of frames) {
      for (let count = 0; count < rects.length; count++) {
        const { value } = await tiles.next();
        if (value) copyTile(value.sheet, value.tile, frame);
      }
      await encoder.write(new Uint8Array(frame.data.buffer));
      job.onFrame(index);
    }
    await encoder.finish();
    const encodedFrames = new Map(
      splitFrames(Buffer.concat(chunks)).map((bytes, order) => [frames[order]?.index, bytes]),
    );
    await writeFile(
      job.outputPath,
      Buffer.concat(fillHeldFrames((index) => encodedFrames.get(index), frameCount, format)),
    );
  } finally {
    await encoder.close();
  }
}

/** The encoder receives only `frames`, so its frame numbers are their order. */
function buildArguments(frames: PlannedFrame[], { width, height }: FrameFormat): string[] {
  const { moving, held } = QUANTIZERS;
  // ffmpeg forces the first frame at or after each time, which must not be rounded up past it.
  const keyframeTimes = frames.flatMap(({ isKeyframe }, order) =>
    isKeyframe ? (Math.max(0, order - 0.25) / FRAME_RATE).toFixed(3) : [],
  );
  const heldZones = frames.flatMap(({ index }, order) =>
    frames[order + 1]?.index === index + 1 ? [] : `${order},${order},q=${held}`,
  );
  // `ipratio` gives keyframes the quantizer of held frames. x264 allows no lower one in a zone.
  const parameters = [`qp=${moving}`, `ipratio=${2 ** ((moving - held) / 6)}`, `zones=${heldZones.join("/")}`];
  return [
    ["-f", "rawvideo", "-pix_fmt", "yuv420p", "-s", `${width}x${height}`, "-r", String(FRAME_RATE), "-i", "pipe:0"],
    ["-vf", TAG_FILTER, ...buildEncoderArguments([...parameters, "keyint=infinite"]), "-threads", "1"],
    ["-forced-idr", "1", "-force_key_frames", keyframeTimes.join()],
  ].flat();
}

/** Yields each tile with its decoded sheet. The browser captures the next sheet while one is being encoded. */
async function* captureTiles(page: CapturePage, sheets: Tile[][]): AsyncGenerator<{ tile: Tile; sheet: Bitmap }, void> {
  let nextCapture: Promise<Buffer> | undefined;
  for (const [index, tiles] of sheets.entries()) {
    const png = await (nextCapture ?? page.capture(tiles));
    const nextTiles = sheets[index + 1];
    nextCapture = nextTiles && page.capture(nextTiles);
    // The rejection is handled in the next iteration, or not at all if the consumer has failed.
    nextCapture?.catch(() => {});
    const sheet = await decodePng(png);
    for (const tile of tiles) yield { tile, sheet };
  }
}
