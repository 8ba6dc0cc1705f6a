import type { Canvas } from "../../scenes/stage.ts";

const START_CODE = Buffer.from([0, 0, 1]);
const NAL_TYPES = { slice: 1, idrSlice: 5, sei: 6 };
/** x264 gives `frame_num` four bits when there is one reference frame. */
const FRAME_NUMBER_MODULUS = 16;

/** Splits an H.264 stream of one slice per frame into its frames. A keyframe includes its parameter sets. */
export function splitFrames(stream: Buffer): Buffer[] {
  const frames: Buffer[] = [];
  let units: Buffer[] = [];
  for (let start = stream.indexOf(START_CODE); start >= 0;) {
    const next = stream.indexOf(START_CODE, start + START_CODE.length);
    // A unit never ends with a zero byte; one belongs to the next start code.
    const unit = stream.subarray(start, next < 0 ? stream.length : next - Number(stream[next - 1] === 0));
    const type = unit[START_CODE.length]! & 0x1f;
    if (type !== NAL_TYPES.sei) units.push(Buffer.of(0), unit);
    if (type === NAL_TYPES.slice || type === NAL_TYPES.idrSlice) {
      frames.push(Buffer.concat(units));
      units = [];
    }
    start = next;
  }
  return frames;
}

/**
 * Returns `frameCount` frames: those that `getFrame` has, and for every other index a P slice whose macroblocks are all
 * skipped. That is a dozen bytes, which decode to an exact copy of the preceding frame.
 *
 * The frames must be encoded with CAVLC and one reference frame, and without B-frames or weighted prediction.
 */
export function fillHeldFrames(
  getFrame: (index: number) => Buffer | undefined,
  frameCount: number,
  size: Canvas,
): Buffer[] {
  const skipFrame = buildSkipFrame(size);
  let frameNumber = 0;
  return Array.from({ length: frameCount }, (_, index) => {
    const frame = getFrame(index) ?? Buffer.from(skipFrame);
    const isKeyframe = (frame[4]! & 0x1f) !== NAL_TYPES.slice;
    frameNumber = isKeyframe ? 0 : (frameNumber + 1) % FRAME_NUMBER_MODULUS;
    // `frame_num` is bits 7 to 10 of the slice header, which follows the start code and the NAL header.
    if (!isKeyframe) frame.writeUInt16BE((frame.readUInt16BE(5) & ~0x01e0) | (frameNumber << 5), 5);
    return frame;
  });
}

/** The syntax is that of ITU-T H.264, sections 7.3.3 and 7.3.4. */
function buildSkipFrame({ width, height }: Canvas): Buffer {
  const bits = [
    "01000001", // NAL header: a non-IDR slice that is a reference
    formatExpGolomb(0), // first_mb_in_slice
    formatExpGolomb(5), // slice_type: P
    formatExpGolomb(0), // pic_parameter_set_id
    "0000", // frame_num
    "0", // num_ref_idx_active_override_flag
    "0", // ref_pic_list_modification_flag_l0
    "0", // adaptive_ref_pic_marking_mode_flag
    formatExpGolomb(0), // slice_qp_delta
    formatExpGolomb(1), // disable_deblocking_filter_idc
    formatExpGolomb(Math.ceil(width / 16) * Math.ceil(height / 16)), // mb_skip_run
    "1", // rbsp_stop_one_bit
  ].join("");
  return Buffer.of(0, ...START_CODE, ...bits.match(/.{1,8}/g)!.map((byte) => Number.parseInt(byte.padEnd(8, "0"), 2)));
}

function formatExpGolomb(value: number): string {
  const binary = (value + 1).toString(2);
  return binary.padStart(2 * binary.length - 1, "0");
}
