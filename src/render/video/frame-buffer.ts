import type { Canvas } from "../../scenes/stage.ts";
import type { Bitmap } from "./decode-png.ts";
import type { Tile } from "./plan-frames.ts";

/** A frame in planar YUV 4:2:0, limited range. */
export interface FrameBuffer extends Canvas {
  data: DataView;
}

export function createFrameBuffer({ width, height }: Canvas): FrameBuffer {
  return { width, height, data: new DataView(new ArrayBuffer(1.5 * width * height)) };
}

/**
 * BT.709 of the pixel 0xBBGGRR. The coefficients are scaled by 2^16, and by 219/255 or 224/255 for the limited range.
 * The chroma functions omit the offset and the division, so that their results can be averaged first.
 */
const computeLuma = (pixel: number): number =>
  (11966 * (pixel & 255) + 40254 * ((pixel >> 8) & 255) + 4064 * (pixel >> 16) + 16.5 * 65536) >> 16;
const computeBlueChroma = (pixel: number): number =>
  -6596 * (pixel & 255) - 22188 * ((pixel >> 8) & 255) + 28784 * (pixel >> 16);
const computeRedChroma = (pixel: number): number =>
  28784 * (pixel & 255) - 26145 * ((pixel >> 8) & 255) - 2639 * (pixel >> 16);
const averageChroma = (sumOfFour: number): number => (sumOfFour + 128.5 * 4 * 65536) >> 18;

/** Converts `tile` of `sheet` to BT.709, and writes it to its position in `frame`. Its bounds are even. */
export function copyTile(sheet: Bitmap, tile: Tile, frame: FrameBuffer): void {
  for (let row = 0; row < tile.rect.height; row += 2) copyRowPair(sheet, tile, frame, row);
}

function copyRowPair({ data, stride, pixelSize }: Bitmap, tile: Tile, frame: FrameBuffer, row: number): void {
  const { data: yuv, width, height } = frame;
  const { rect } = tile;
  const chromaPlaneSize = (width * height) >> 2;
  let source = (tile.y + row) * stride + tile.x * pixelSize;
  let luma = (rect.y + row) * width + rect.x;
  let chroma = width * height + ((rect.y + row) >> 1) * (width >> 1) + (rect.x >> 1);
  // Most blocks of 2 × 2 pixels equal their left neighbour, and reuse its results.
  let [topLeft, topRight, bottomLeft, bottomRight] = [-1, -1, -1, -1];
  let [topLuma, bottomLuma, blueChroma, redChroma] = [0, 0, 0, 0];
  for (const end = luma + rect.width; luma < end; luma += 2, chroma++, source += 2 * pixelSize) {
    const first = data.getInt32(source, true) >>> 8;
    const second = data.getInt32(source + pixelSize, true) >>> 8;
    const third = data.getInt32(source + stride, true) >>> 8;
    const fourth = data.getInt32(source + stride + pixelSize, true) >>> 8;
    if (first !== topLeft || second !== topRight || third !== bottomLeft || fourth !== bottomRight) {
      topLeft = first;
      topRight = second;
      bottomLeft = third;
      bottomRight = fourth;
      topLuma = computeLuma(first) | (computeLuma(second) << 8);
      bottomLuma = computeLuma(third) | (computeLuma(fourth) << 8);
      blueChroma = averageChroma(
        computeBlueChroma(first) + computeBlueChroma(second) + computeBlueChroma(third) + computeBlueChroma(fourth),
      );
      redChroma = averageChroma(
        computeRedChroma(first) + computeRedChroma(second) + computeRedChroma(third) + computeRedChroma(fourth),
      );
    }
    yuv.setUint16(luma, topLuma, true);
    yuv.setUint16(luma + width, bottomLuma, true);
    yuv.setUint8(chroma, blueChroma);
    yuv.setUint8(chroma + chromaPlaneSize, redChroma);
  }
}
