/** An axis-aligned rectangle in points. `y` grows downwards. */
export interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

export type Matrix = [a: number, b: number, c: number, d: number, e: number, f: number];
export const IDENTITY: Matrix = [1, 0, 0, 1, 0, 0];

export interface Font {
  id: string;
  /** The PostScript name without its subset prefix. */
  name: string;
  isBold: boolean;
  isMonospace: boolean;
  isMath: boolean;
  isVertical: boolean;
}

/** One drawn character. Its box is its advance by its em square. */
export interface Glyph extends Box {
  text: string;
  size: number;
  /** The direction of its baseline, in degrees clockwise. */
  angle: number;
  font: Font;
  /** Whether a space character was drawn before it. */
  followsSpace: boolean;
  /** Set for a fraction or a radical that replaces several glyphs. */
  tex?: string;
}

/** The glyphs of a page, or of one of its writing modes, with the thin lines drawn among them. */
export interface Layer {
  glyphs: Glyph[];
  rules: Box[];
}

/** The share of the em square below the baseline. */
export const DESCENT = 0.12;
const BAND_HEIGHT = 8;
const MAX_BAND_COUNT = 2000;

export const getBaseline = ({ bottom, size }: Glyph): number => bottom - DESCENT * size;
export const getCenterX = ({ left, right }: Pick<Box, "left" | "right">): number => (left + right) / 2;
export const getCenterY = ({ top, bottom }: Box): number => (top + bottom) / 2;
export const getWidth = ({ left, right }: Pick<Box, "left" | "right">): number => right - left;
export const getHeight = ({ top, bottom }: Box): number => bottom - top;

export const overlapsHorizontally = (a: Box, b: Pick<Box, "left" | "right">): boolean =>
  a.left < b.right && b.left < a.right;

export function containsCenter(outer: Box, inner: Box): boolean {
  const x = getCenterX(inner);
  const y = getCenterY(inner);
  return x >= outer.left && x <= outer.right && y >= outer.top && y <= outer.bottom;
}

/** For runs and lines, which have no `top` or `bottom`, only `left` and `right` are meaningful. */
export function computeBounds(boxes: (Pick<Box, "left" | "right"> & Partial<Box>)[]): Box {
  const bounds = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  for (const { left, right, top = 0, bottom = 0 } of boxes) {
    bounds.left = Math.min(bounds.left, left);
    bounds.right = Math.max(bounds.right, right);
    bounds.top = Math.min(bounds.top, top);
    bounds.bottom = Math.max(bounds.bottom, bottom);
  }
  return bounds;
}

/** The matrix that applies `inner`, then `outer`. */
export function multiplyMatrices(outer: Matrix, inner: ArrayLike<number>): Matrix {
  // Array destructuring would use the iterator protocol, for each glyph.
  const { 0: a, 1: b, 2: c, 3: d, 4: e, 5: f } = outer;
  const { 0: g = 1, 1: h = 0, 2: i = 0, 3: j = 1, 4: k = 0, 5: l = 0 } = inner;
  return [a * g + c * h, b * g + d * h, a * i + c * j, b * i + d * j, a * k + c * l + e, b * k + d * l + f];
}

/** The bounding box of the rectangle from (`x0`, `y0`) to (`x1`, `y1`) under `matrix`. */
export function transformRectangle(matrix: Matrix, x0: number, y0: number, x1: number, y1: number): Box {
  const { 0: a, 1: b, 2: c, 3: d, 4: e, 5: f } = matrix;
  return {
    left: Math.min(a * x0, a * x1) + Math.min(c * y0, c * y1) + e,
    right: Math.max(a * x0, a * x1) + Math.max(c * y0, c * y1) + e,
    top: Math.min(b * x0, b * x1) + Math.min(d * y0, d * y1) + f,
    bottom: Math.max(b * x0, b * x1) + Math.max(d * y0, d * y1) + f,
  };
}

/**
 * Indexes `items` by horizontal band, and returns the lookup of those in the bands from `top` to `bottom`. A band with
 * more than `maxBandSize` items reads as empty, which keeps all searches on a page linear in its size.
 */
export function createBandIndex<Item>(
  items: Item[],
  getRange: (item: Item) => [top: number, bottom: number],
  maxBandSize = 1000,
): (top: number, bottom?: number) => Item[] {
  const getBand = (y: number): number => Math.max(0, Math.min(MAX_BAND_COUNT, Math.floor(y / BAND_HEIGHT)));
  const bands: (Item[] | undefined)[] = [];
  for (const item of items) {
    const range = getRange(item);
    for (let index = getBand(range[0]), last = getBand(range[1]); index <= last; index++) {
      const band = (bands[index] ??= []);
      if (band.length <= maxBandSize) band.push(item);
    }
  }
  const usableBands = Array.from(bands, (band = []) => (band.length > maxBandSize ? [] : band));
  return (top, bottom = top) =>
    top === bottom
      ? (usableBands[getBand(top)] ?? [])
      : ([] as Item[]).concat(...usableBands.slice(getBand(top), getBand(bottom) + 1));
}

/** Indexes `glyphs` by their centers, and returns the lookup of those whose center is inside a box. */
export function createGlyphIndex(glyphs: Glyph[]): (box: Box) => Glyph[] {
  let findInBands: ((top: number, bottom: number) => Glyph[]) | undefined;
  return (box) => {
    findInBands ??= createBandIndex(glyphs, (glyph) => [getCenterY(glyph), getCenterY(glyph)]);
    return findInBands(box.top, box.bottom).filter((glyph) => containsCenter(box, glyph));
  };
}

export function replaceGlyphs(glyphs: Glyph[], replacements: Map<Glyph, Glyph[]>): Glyph[] {
  return replacements.size === 0 ? glyphs : glyphs.flatMap((glyph) => replacements.get(glyph) ?? glyph);
}
