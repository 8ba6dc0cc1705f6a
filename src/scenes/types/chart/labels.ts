import { insetRect, type Rect, type TextElement, type TextStyle } from "../../elements.ts";
import { createTextElement, fitText, MIN_TEXT_SIZE, type TextBlock } from "../../text-layout.ts";

export const TICK_STYLE: TextStyle = { font: "body", size: MIN_TEXT_SIZE, leading: 1.25 };
export const LABEL_STYLE: TextStyle = { font: "body", size: 32, leading: 1.25 };
export const VALUE_STYLE: TextStyle = { ...LABEL_STYLE, bold: true };

export type Size = Pick<Rect, "width" | "height">;

/** The direction from an anchor to its label. */
const SIDES = {
  top: [0, -1],
  bottom: [0, 1],
  left: [-1, 0],
  right: [1, 0],
  "top-left": [-1, -1],
  "top-right": [1, -1],
  "bottom-left": [-1, 1],
  "bottom-right": [1, 1],
} as const;
export type Side = keyof typeof SIDES;

export const clampNumber = (value: number, min: number, max: number): number => Math.max(min, Math.min(max, value));
export const createPointRect = (x: number, y: number, radius = 0): Rect =>
  insetRect({ x, y, width: 0, height: 0 }, -radius);
export const getMaxWidth = (sizes: Size[]): number => sizes.reduce((max, { width }) => Math.max(max, width), 0);
export const getMaxHeight = (sizes: Size[]): number => sizes.reduce((max, { height }) => Math.max(max, height), 0);

export function hasOverlap(a: Rect, b: Rect): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/** `text` on one line, truncated to `width`. */
export function fitLine(text: string, style: TextStyle, width = 800): TextBlock {
  return fitText(text, { width, height: Infinity }, { ...style, maxLineCount: 1 });
}

/** A box of `size` at the distance `gap` from `side` of `anchor`. */
export function computeAdjacentRect({ width, height }: Size, anchor: Rect, side: Side, gap: number): Rect {
  const [horizontal, vertical] = SIDES[side];
  const distance = horizontal && vertical ? 0 : gap;
  const x = anchor.x + (anchor.width - width) / 2 + horizontal * ((anchor.width + width) / 2 + distance);
  const y = anchor.y + (anchor.height - height) / 2 + vertical * ((anchor.height + height) / 2 + distance);
  return { x, y, width, height };
}

export function moveRectInside(box: Rect, { x, y, width, height }: Rect): Rect {
  return { ...box, x: clampNumber(box.x, x, x + width - box.width), y: clampNumber(box.y, y, y + height - box.height) };
}

/** A label of `block` beside `anchor`, with its text aligned towards it. */
export function createLabel(
  block: TextBlock,
  anchor: Rect,
  side: Side,
  { gap = 10, ...options }: Partial<TextElement> & Pick<TextElement, "color"> & { gap?: number },
): TextElement {
  const align = side.endsWith("left") ? "right" : side.endsWith("right") ? "left" : "center";
  return createTextElement(block, computeAdjacentRect(block, anchor, side, gap), { align, ...options });
}

/**
 * For each list of `candidates`, selects the first label that, once moved inside `bounds`, is `gap` apart from the
 * labels selected before it and is not blocked. A list with no such label contributes none.
 */
export function selectLabels(
  candidates: TextElement[][],
  bounds: Rect,
  gap: number,
  isBlocked: (box: Rect) => boolean = () => false,
): TextElement[] {
  const selected: TextElement[] = [];
  for (const alternatives of candidates) {
    const label = alternatives
      .map((one) => ({ ...one, box: moveRectInside(one.box, bounds) }))
      .find(({ box }) => !selected.some((other) => hasOverlap(insetRect(box, -gap, -2), other.box)) && !isBlocked(box));
    if (label) selected.push(label);
  }
  return selected;
}

/** Moves `boxes` vertically until none overlaps another, between `top` and `bottom`. Their order is retained. */
export function separateVertically(boxes: Rect[], top: number, bottom: number, gap: number): Rect[] {
  const moved = boxes.map((box) => ({ ...box }));
  const sorted = moved.toSorted((a, b) => a.y + a.height / 2 - (b.y + b.height / 2));
  let limit = top;
  for (const box of sorted) {
    box.y = Math.max(box.y, limit);
    limit = box.y + box.height + gap;
  }
  limit = bottom;
  for (const box of sorted.toReversed()) {
    box.y = Math.min(box.y, limit - box.height);
    limit = box.y - gap;
  }
  return moved;
}
