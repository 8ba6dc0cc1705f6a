import type { Rect } from "../../scenes/elements.ts";
import type { Composition } from "./composition.ts";
import { FRAME_RATE, type FrameFormat } from "./segment.ts";

/** A player that seeks decodes from the preceding keyframe. */
export const KEYFRAME_INTERVAL = 10 * FRAME_RATE;
/** Tiles are aligned to the period of Skia's dither pattern, so that a gradient is the same anywhere on a sheet. */
const ALIGNMENT = 8;
/** The cost of one more tile, as a number of pixels. */
const TILE_OVERHEAD = 40_000;

/** A frame to encode. It differs from the preceding frame only inside `rects`, in frame pixels. */
export interface PlannedFrame {
  index: number;
  isKeyframe: boolean;
  rects: Rect[];
}

/** The area `rect` of the frame `frameIndex`, drawn at `x` and `y` of a sheet. */
export interface Tile {
  frameIndex: number;
  rect: Rect;
  x: number;
  y: number;
}

/** Lists the frames that change or are keyframes. Every other frame repeats its predecessor. */
export function planFrames(
  { damages, captions }: Composition,
  format: FrameFormat,
  frameCount: number,
): PlannedFrame[] {
  const rectsByFrame = new Map<number, Rect[]>();
  const addDamage = (firstIndex: number, lastIndex: number, box: Rect): void => {
    const rect = toFrameRect(box, format);
    if (rect.width <= 0 || rect.height <= 0) return;
    for (let index = Math.max(1, firstIndex); index <= Math.min(lastIndex, frameCount - 1); index++)
      rectsByFrame.set(index, mergeRect(rectsByFrame.get(index) ?? [], rect));
  };
  for (const { start, end, box } of damages) addDamage(Math.ceil(start * FRAME_RATE), Math.ceil(end * FRAME_RATE), box);
  for (const { startFrame, endFrame, box } of captions)
    for (const index of [startFrame, endFrame]) addDamage(index, index, box);

  rectsByFrame.set(0, [{ x: 0, y: 0, width: format.width, height: format.height }]);
  for (let index = 0; index < frameCount; index += KEYFRAME_INTERVAL)
    rectsByFrame.set(index, rectsByFrame.get(index) ?? []);
  return [...rectsByFrame]
    .map(([index, rects]) => ({ index, isKeyframe: index % KEYFRAME_INTERVAL === 0, rects }))
    .sort((a, b) => a.index - b.index);
}

function toFrameRect({ x, y, width, height }: Rect, format: FrameFormat): Rect {
  const alignDown = (value: number): number => Math.max(0, ALIGNMENT * Math.floor((value * format.scale) / ALIGNMENT));
  const [left, top] = [alignDown(x), alignDown(y)];
  const right = Math.min(format.width, alignUp((x + width) * format.scale));
  const bottom = Math.min(format.height, alignUp((y + height) * format.scale));
  return { x: left, y: top, width: right - left, height: bottom - top };
}

const alignUp = (value: number): number => ALIGNMENT * Math.ceil(value / ALIGNMENT);
const getArea = ({ width, height }: Rect): number => width * height;

/** Adds `rect` to `rects`. Two rectangles are replaced by their bounding box if that is cheaper to capture. */
function mergeRect(rects: Rect[], rect: Rect): Rect[] {
  for (const [index, other] of rects.entries()) {
    const [x, y] = [Math.min(rect.x, other.x), Math.min(rect.y, other.y)];
    const width = Math.max(rect.x + rect.width, other.x + other.width) - x;
    const height = Math.max(rect.y + rect.height, other.y + other.height) - y;
    if (width * height <= getArea(rect) + getArea(other) + TILE_OVERHEAD)
      return mergeRect(rects.toSpliced(index, 1), { x, y, width, height });
  }
  return [...rects, rect];
}

/** Packs the rectangles of `frames`, in order, into rows on sheets of the size of a frame. */
export function packSheets(frames: PlannedFrame[], { width, height }: FrameFormat): Tile[][] {
  const sheets: Tile[][] = [[]];
  let [x, y, rowHeight] = [0, 0, 0];
  for (const { index, rects } of frames)
    for (const rect of rects) {
      if (x + rect.width > width) [x, y, rowHeight] = [0, y + rowHeight, 0];
      if (y + rect.height > height) {
        [x, y, rowHeight] = [0, 0, 0];
        sheets.push([]);
      }
      sheets.at(-1)?.push({ frameIndex: index, rect, x, y });
      x += alignUp(rect.width);
      rowHeight = Math.max(rowHeight, alignUp(rect.height));
    }
  return sheets;
}
