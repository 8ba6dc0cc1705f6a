import type { Rect, ShapeElement } from "./elements.ts";
import { fitTexts, type TextBlock } from "./text-layout.ts";

const LEADING = 1.3;
const COMFORTABLE_SIZE = 42;
/** How far the font size may drop so that every text takes one line, per pixel of width. */
const REDUCTION_PER_PIXEL = 1 / 140;
/** An area this tall is on a portrait stage, where type and gaps are larger. */
const TALL_AREA_HEIGHT = 1000;
/** Spare height goes more below a block than above it, since the optical centre is above the geometric one. */
const TOP_SHARE = 0.45;

interface RowOptions {
  /** The font size range. Below `minSize`, a list is better split over two beats. */
  size: number;
  minSize: number;
  /** The range of the space between the contents of adjacent rows. Default: 28. */
  minGap?: number;
  maxGap: number;
  /** The least height of a row's content, for its badge. Default: 0. */
  minHeight?: number;
  /** Height above each text, in em of its font size. Default: 0. */
  headerEms?: number;
}

export interface Row {
  y: number;
  height: number;
  /** A block for each cell. */
  blocks: TextBlock[];
}

/**
 * Stacks rows of `cells`, each cell as wide as `area`, at the largest font size at which all fit. Otherwise the rows
 * share the height equally, long texts are truncated and the last rows are left out.
 */
export function fitRows(cells: string[][], area: Rect, options: RowOptions): { rows: Row[]; fits: boolean } {
  const { minSize, minGap = 28, minHeight = 0, headerEms = 0 } = options;
  const isTall = area.height > TALL_AREA_HEIGHT;
  const [maxSize, maxGap] = isTall ? [options.size + 6, 1.4 * options.maxGap] : [options.size, options.maxGap];
  const getHeight = (textHeight: number, size: number): number =>
    Math.max(minHeight, textHeight + headerEms * size) + minGap;
  const maxRowCount = Math.max(1, Math.floor(area.height / getHeight(LEADING * minSize, minSize)));
  const shownCells = cells.slice(0, maxRowCount);
  const fitCells = (size: number, height: number): TextBlock[][] =>
    shownCells.map((texts) =>
      fitTexts(texts, { ...area, height }, { font: "body", size, leading: LEADING, fillsLines: true }),
    );
  const getRowHeight = (blocks: TextBlock[], size: number): number =>
    getHeight(Math.max(0, ...blocks.map(({ height }) => height)), size);
  const getSpareHeight = (rows: TextBlock[][], size: number): number =>
    area.height - rows.reduce((sum, blocks) => sum + getRowHeight(blocks, size), 0);

  const oneLineStyle = {
    font: "body",
    size: maxSize,
    minSize: Math.max(minSize, maxSize - 2 * Math.floor((REDUCTION_PER_PIXEL * area.width) / 2)),
    leading: LEADING,
    maxLineCount: 1,
  } as const;
  const oneLineBlocks = fitTexts(shownCells.flat(), area, oneLineStyle);
  let size = oneLineBlocks.every(({ fits }) => fits) ? (oneLineBlocks[0]?.size ?? maxSize) : maxSize;
  let rows = fitCells(size, area.height);
  const isCramped = (): boolean => {
    // Large type must also leave some of the optional gap.
    const reserve = size > COMFORTABLE_SIZE ? 0.4 * (maxGap - minGap) * rows.length : 0;
    return getSpareHeight(rows, size) < reserve || rows.flat().some(({ splitsWord }) => splitsWord);
  };
  while (size > minSize && isCramped()) {
    size -= 2;
    rows = fitCells(size, area.height);
  }
  if (getSpareHeight(rows, size) < 0) rows = fitCells(size, area.height / rows.length - headerEms * size - minGap);

  const spareHeight = getSpareHeight(rows, size);
  const padding = Math.max(0, Math.min(spareHeight / rows.length, maxGap - minGap));
  let bottom = area.y + TOP_SHARE * (spareHeight - padding * rows.length);
  return {
    rows: rows.map((blocks) => {
      const height = getRowHeight(blocks, size) + padding;
      return { y: (bottom += height) - height, height, blocks };
    }),
    fits: cells.length <= maxRowCount && rows.flat().every(({ fits }) => fits),
  };
}

/** A box of `height` at the optical centre of `area`. */
export function centerVertically(area: Rect, height: number): Rect {
  return { ...area, y: area.y + TOP_SHARE * (area.height - height), height };
}

/** Divides `area` into `count` equal boxes with `gap` between them. */
export function divideRect(area: Rect, direction: "horizontal" | "vertical", count: number, gap: number): Rect[] {
  const [start, length] = direction === "horizontal" ? (["x", "width"] as const) : (["y", "height"] as const);
  const pitch = (area[length] + gap) / count;
  return Array.from({ length: count }, (_, index) => ({
    ...area,
    [start]: area[start] + index * pitch,
    [length]: pitch - gap,
  }));
}

/** A hairline along the top edge of `box`. */
export function createSeparator(box: Pick<Rect, "x" | "y" | "width">): ShapeElement {
  return {
    kind: "shape",
    shape: "rect",
    box: { x: box.x, y: Math.round(box.y) - 1, width: box.width, height: 2 },
    fill: "rule",
  };
}
