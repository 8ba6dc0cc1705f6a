import { promisify } from "node:util";
import { inflate } from "node:zlib";

const SIGNATURE_LENGTH = 8;
const FILTER_UP = 2;
const PIXEL_SIZES: Record<number, number> = { 2: 3, 6: 4 };

/** The pixel at `x` and `y` has its red, green and blue after the byte at offset `y * stride + x * pixelSize`. */
export interface Bitmap {
  data: DataView;
  stride: number;
  pixelSize: number;
}

/** Decodes a screenshot, which is an 8-bit RGB or RGBA PNG without interlacing. */
export async function decodePng(png: Buffer): Promise<Bitmap> {
  const [width, height, bitDepth, colorType] = [png.readUInt32BE(16), png.readUInt32BE(20), png[24], png[25]];
  const pixelSize = PIXEL_SIZES[colorType ?? 0];
  if (bitDepth !== 8 || !pixelSize) throw new Error(`Unsupported PNG: bit depth ${bitDepth}, colour type ${colorType}`);
  const chunks: Buffer[] = [];
  for (let offset = SIGNATURE_LENGTH; offset < png.length; offset += png.readUInt32BE(offset) + 12)
    if (png.toString("latin1", offset + 4, offset + 8) === "IDAT")
      chunks.push(png.subarray(offset + 8, offset + 8 + png.readUInt32BE(offset)));
  // Each row starts with the byte of its filter type.
  const stride = 1 + width * pixelSize;
  const rows = await promisify(inflate)(Buffer.concat(chunks), { chunkSize: stride * height + 64 });
  const data = new DataView(rows.buffer, rows.byteOffset, rows.length);
  for (let start = 0; start < height * stride; start += stride) unfilterRow({ data, stride, pixelSize }, start);
  return { data, stride, pixelSize };
}

/** Reverses in place the PNG filter of the row whose filter type is at the offset `start`. */
function unfilterRow({ data, stride, pixelSize }: Bitmap, start: number): void {
  const filterType = data.getUint8(start);
  const end = start + stride;
  let offset = start + 1;
  // Chromium's fast encoder uses this filter for every row, so it adds four bytes at a time.
  if (filterType === FILTER_UP && start > 0)
    for (; offset + 4 <= end; offset += 4) {
      const delta = data.getInt32(offset, true);
      const up = data.getInt32(offset - stride, true);
      data.setInt32(offset, (((delta & 0x7f7f7f7f) + (up & 0x7f7f7f7f)) | 0) ^ ((delta ^ up) & 0x80808080), true);
    }
  for (; offset < end; offset++) {
    const hasLeft = offset - pixelSize > start;
    const left = hasLeft ? data.getUint8(offset - pixelSize) : 0;
    const up = start > 0 ? data.getUint8(offset - stride) : 0;
    const upperLeft = hasLeft && start > 0 ? data.getUint8(offset - stride - pixelSize) : 0;
    data.setUint8(offset, data.getUint8(offset) + predictByte(filterType, left, up, upperLeft));
  }
}

/** The filter types are None, Sub, Up, Average and Paeth. */
function predictByte(filterType: number, left: number, up: number, upperLeft: number): number {
  if (filterType < 2) return filterType * left;
  if (filterType < 4) return filterType === FILTER_UP ? up : (left + up) >> 1;
  const leftDistance = Math.abs(up - upperLeft);
  const upDistance = Math.abs(left - upperLeft);
  const cornerDistance = Math.abs(left + up - 2 * upperLeft);
  if (leftDistance <= upDistance && leftDistance <= cornerDistance) return left;
  return upDistance <= cornerDistance ? up : upperLeft;
}
