// Finds the figures of a page from their captions and the bounds of what is drawn. Nothing is rendered here.

import { sumValues } from "../../text/counts.ts";
import {
  type Box,
  computeBounds,
  containsCenter,
  getCenterX,
  getCenterY,
  getHeight,
  getWidth,
  type Glyph,
  overlapsHorizontally,
} from "./geometry.ts";
import type { Shape } from "./operators.ts";
import { type Caption, FIGURE_LABEL, listPageItems, type PageItems } from "./page-items.ts";
import { countCharacters, type Run } from "./run.ts";

/** In ems. */
const [MAX_LABEL_DISTANCE, MAX_TITLE_HEIGHT] = [1.6, 3];
/** In points. */
const [MIN_FIGURE_SIZE, MAX_GAP, MAX_RULE_THICKNESS, PADDING] = [24, 70, 2, 4];
/** A few shapes around this much text are a framed listing or note, which is better read as text. */
const [MAX_FRAME_SHAPE_COUNT, MIN_FRAMED_CHARACTER_COUNT] = [6, 150];

export interface Figure {
  box: Box;
  /** The lines of its caption, without the label. */
  captionLines: string[];
  /** The first run of its caption. */
  anchor: Pick<Run, "left" | "y">;
}

const expandBox = ({ left, right, top, bottom }: Box, margin: number): Box => ({
  left: left - margin,
  right: right + margin,
  top: top - margin,
  bottom: bottom + margin,
});
const hasOverlap = (a: Box, b: Box): boolean => overlapsHorizontally(a, b) && a.top < b.bottom && b.top < a.bottom;

/** For each side of a caption, a reflection of the page that puts this side above the caption. Each is its own inverse. */
const REFLECTIONS = {
  above: (box: Box): Box => box,
  below: ({ left, right, top, bottom }: Box): Box => ({ left, right, top: -bottom, bottom: -top }),
  left: ({ left, right, top, bottom }: Box): Box => ({ left: top, right: bottom, top: left, bottom: right }),
  right: ({ left, right, top, bottom }: Box): Box => ({ left: -bottom, right: -top, top: -right, bottom: -left }),
};

/** The horizontal range that the figure of `caption` may take: up to the text and captions beside `core`, and its column. */
function computeColumn(
  caption: Caption,
  core: Box,
  { prose, captions, pageBox, gutter }: PageItems,
): Pick<Box, "left" | "right"> {
  const barriers = [...captions, ...prose];
  const own = computeBounds([caption, core]);
  const column = { left: pageBox.left, right: pageBox.right };

  if (gutter && own.right < gutter + PADDING && barriers.some(({ left }) => left > gutter - PADDING))
    column.right = gutter + PADDING;
  if (gutter && own.left > gutter - PADDING && barriers.some(({ right }) => right < gutter + PADDING))
    column.left = gutter - PADDING;
  for (const other of barriers.filter(
    (box) => box !== caption && box.top < own.bottom && box.bottom > own.top + PADDING,
  )) {
    const share = (captions as Box[]).includes(other) ? 0.5 : 0;
    if (other.left >= own.right) column.right = Math.min(column.right, other.left - share * (other.left - own.right));
    if (other.right <= own.left) column.left = Math.max(column.left, other.right + share * (own.left - other.right));
  }
  return column;
}

/** The bounds of the figure above `caption`; undefined if nothing is drawn there. */
function findRegionAbove(caption: Caption, items: PageItems): Box | undefined {
  const { prose, captions, labels, graphics, pageBox } = items;
  const isAbove = (box: Box): boolean => getCenterY(box) < caption.top && box.bottom < caption.bottom;
  const ceiling = [...captions, ...prose].reduce(
    (y, box) => (isAbove(box) && overlapsHorizontally(box, caption) ? Math.max(y, box.bottom) : y),
    pageBox.top,
  );
  const isInBand = (box: Box): boolean => isAbove(box) && box.top > ceiling - 2 * PADDING && getCenterY(box) > ceiling;
  // A horizontal rule alone may be that of a running head or a table.
  const solids = graphics
    .filter((shape) => isInBand(shape) && getHeight(shape) > MAX_RULE_THICKNESS)
    .sort((a, b) => b.bottom - a.bottom);
  const selectConnected = (range: Pick<Box, "left" | "right">): Shape[] => {
    let top = caption.top;
    return solids.filter((shape) => {
      const isConnected = overlapsHorizontally(shape, range) && top - shape.bottom < MAX_GAP;
      if (isConnected) top = Math.min(top, shape.top);
      return isConnected;
    });
  };
  // A short caption may lie under the gap between two panels.
  const seeds = [0, MAX_GAP]
    .map((margin) => selectConnected(expandBox(caption, margin)))
    .find(({ length }) => length > 0);
  if (!seeds) return undefined;
  const column = computeColumn(caption, computeBounds(seeds), items);
  const isInColumn = (box: Box): boolean => getCenterX(box) > column.left && getCenterX(box) < column.right;
  const shapes = selectConnected(column).filter(isInColumn);
  let region = computeBounds(shapes);
  if (!(Math.min(getWidth(region), getHeight(region)) >= MIN_FIGURE_SIZE)) return undefined;

  const [{ size }, { top }] = [caption.lines[0], region];
  const nearbyLabels = labels.filter((label) => isInBand(label) && isInColumn(label));
  const rules = graphics.filter((shape) => isInBand(shape) && isInColumn(shape));
  const isHeading = (label: PageItems["labels"][number]): boolean =>
    label.bottom < top &&
    (label.top < top - MAX_TITLE_HEIGHT * size ||
      label.size > 1.15 * size ||
      (label.isBold === true && label.size >= size));

  // An axis has its ticks, then their labels, then its name.
  for (let pass = 0; pass < 4; pass++) {
    const reach = { ...expandBox(region, MAX_LABEL_DISTANCE * size), top: region.top - size, bottom: caption.top };
    const attached = [
      ...nearbyLabels.filter((label) => hasOverlap(label, reach) && !isHeading(label)),
      ...rules.filter((rule) => hasOverlap(expandBox(rule, PADDING), region)),
    ];
    region = computeBounds([region, ...attached]);
  }
  const isFramedText =
    shapes.length <= MAX_FRAME_SHAPE_COUNT &&
    shapes.every(({ kind }) => kind !== "image") &&
    countCharacters(nearbyLabels.filter((label) => containsCenter(region, label))) >= MIN_FRAMED_CHARACTER_COUNT;
  const padded = expandBox(region, PADDING);
  return isFramedText
    ? undefined
    : { ...padded, top: Math.max(padded.top, ceiling), bottom: Math.min(padded.bottom, caption.top) };
}

/** The regions on `side` of the figure captions of a page, by the index of the caption. */
function findRegions(items: PageItems, side: keyof typeof REFLECTIONS): { index: number; box: Box; gap: number }[] {
  const reflect = REFLECTIONS[side];
  const reflectAll = <Item extends Box>(boxes: Item[]): Item[] =>
    side === "above" ? boxes : boxes.map((box) => ({ ...box, ...reflect(box) }));
  const isSideways = side === "left" || side === "right";
  const reflected = {
    captions: reflectAll(items.captions),
    prose: reflectAll(items.prose),
    labels: reflectAll(items.labels),
    graphics: reflectAll(items.graphics),
    pageBox: reflect(items.pageBox),
    gutter: isSideways ? undefined : items.gutter,
  };
  return reflected.captions.flatMap((caption, index) => {
    const region = caption.isFigure && (!isSideways || caption.lines.length > 2) && findRegionAbove(caption, reflected);
    return region ? { index, box: reflect(region), gap: caption.top - region.bottom } : [];
  });
}

/** The figures among `glyphs` and `shapes` that have a numbered caption. */
export function findFigures(glyphs: Glyph[], shapes: Shape[], pageBox: Box): Figure[] {
  const items = listPageItems(glyphs, shapes, pageBox);
  if (!items) return [];
  // The captions of one page are all on the same side of their figures, most often below.
  const [above, below] = [findRegions(items, "above"), findRegions(items, "below")];
  const sumGaps = (regions: typeof above): number => sumValues(regions.map(({ gap }) => gap));
  const isBelow =
    below.length === above.length ? sumGaps(below) < sumGaps(above) / 3 - PADDING : below.length > above.length;
  let regions = isBelow ? below : above;
  for (const side of ["right", "left"] as const) if (regions.length === 0) regions = findRegions(items, side);
  return regions.map(({ index, box }) => {
    const [first, ...rest] = items.captions[index]!.lines;
    return {
      box,
      captionLines: [first.text.replace(FIGURE_LABEL, "").trim(), ...rest.map(({ text }) => text)],
      anchor: first,
    };
  });
}
