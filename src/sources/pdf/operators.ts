import type { LoadedFont } from "./fonts.ts";
import {
  type Box,
  computeBounds,
  containsCenter,
  DESCENT,
  type Glyph,
  IDENTITY,
  type Matrix,
  multiplyMatrices,
  transformRectangle,
} from "./geometry.ts";

export interface PaintedGlyph extends Glyph {
  /** `#rrggbb`, `"none"` for text that paints nothing, or null for outlined or patterned text. */
  color: string | null;
  /** The number of shapes painted before it. */
  shapeCount: number;
}

export interface Shape extends Box {
  kind: "fill" | "stroke" | "image";
  /** `#rrggbb` when the shape is opaque and of one color. */
  color: string | null;
  /** Whether it paints exactly its box, or for a stroke, the outline of its box. */
  isRectangle: boolean;
  /** Of a stroke. */
  lineWidth: number;
  /** Its position among the page's shapes. */
  index: number;
}

/** What a page paints, in drawing order. */
export interface Drawing {
  glyphs: PaintedGlyph[];
  shapes: Shape[];
}

export interface OperatorContext {
  /** The names of pdf.js's operator codes. */
  operatorNames: Map<number, string>;
  matrix: Matrix;
  pageBox: Box;
  getFont: (id: string) => LoadedFont;
  /** Whether an optional content group is shown. */
  isLayerVisible: (group: unknown) => boolean;
}

type ShownItem = number | { unicode: string; width: number; isSpace: boolean; vmetric?: number[] };

const PAINT_OPERATOR = /^(?:constructPath|showText|shadingFill|paintFormXObjectBegin|beginGroup)$/;
/** The coordinate counts of pdf.js's path commands: move, line, cubic curve, quadratic curve, close. */
const COORDINATE_COUNTS = [2, 2, 6, 4, 0];

const INITIAL_STATE = {
  isClipRectangle: true,
  /** Inside the definition of a soft mask, which paints nothing. */
  isMask: false,
  isBlended: false,
  lineWidth: 1,
  fillAlpha: 1,
  strokeAlpha: 1,
  groupAlpha: 1,
  fontSize: 0,
  renderingMode: 0,
  textMatrix: IDENTITY,
  lineMatrix: IDENTITY,
  characterSpacing: 0,
  wordSpacing: 0,
  horizontalScale: 1,
  leading: 0,
  rise: 0,
};
type State = typeof INITIAL_STATE & { matrix: Matrix; clip: Box; fillColor: string | null; font?: LoadedFont };

/**
 * Interprets a pdf.js operator list. Unlike pdf.js's text content, it has each glyph's position, color and rendering
 * mode, and the lines drawn through or between glyphs.
 */
export function interpretOperators(
  { fnArray, argsArray }: { fnArray: number[]; argsArray: unknown[] },
  context: OperatorContext,
): Drawing {
  const drawing: Drawing = { glyphs: [], shapes: [] };
  const stack: State[] = [];
  const hiddenDepths: number[] = [];
  let state: State = { ...INITIAL_STATE, matrix: context.matrix, clip: context.pageBox, fillColor: "#000000" };
  let [markedDepth, isClipPending, isTransformUnused, followsSpace] = [0, false, false, false];

  const isShown = (): boolean => hiddenDepths.length === 0 && !state.isMask;
  function addShape(kind: Shape["kind"], box: Box, isExact: boolean): void {
    const alpha = state.groupAlpha * (kind === "stroke" ? state.strokeAlpha : state.fillAlpha);
    const { left, right, top, bottom } = intersectBoxes(box, state.clip);
    if (!isShown() || alpha === 0 || left > right || top > bottom) return;
    const color = kind === "fill" && alpha === 1 && !state.isBlended ? state.fillColor : null;
    const lineWidth = kind === "stroke" ? state.lineWidth * Math.hypot(state.matrix[0], state.matrix[1]) : 0;
    const isRectangle = isExact && state.isClipRectangle;
    drawing.shapes.push({
      left,
      right,
      top,
      bottom,
      kind,
      color,
      isRectangle,
      lineWidth,
      index: drawing.shapes.length,
    });
  }
  function addPath(operatorName: string, path: ArrayLike<number>): void {
    const subpaths = splitPath(path, state.matrix);
    const bounds = computeBounds(subpaths);
    const isRectangle = subpaths.length === 1 && subpaths.every((subpath) => subpath.isRectangle);
    // The subpaths of one fill can cut holes in each other, so only a single rectangle is known to cover its box.
    if (/fill/i.test(operatorName)) for (const subpath of subpaths) addShape("fill", subpath, isRectangle);
    if (/stroke/i.test(operatorName)) for (const subpath of subpaths) addShape("stroke", subpath, subpath.isRectangle);
    if (isClipPending && subpaths.length > 0) {
      state.clip = intersectBoxes(state.clip, bounds);
      state.isClipRectangle &&= isRectangle;
    }
    isClipPending = false;
  }
  function showText(items: ShownItem[]): void {
    const { font, fontSize, horizontalScale, renderingMode, rise } = state;
    if (!font) return;
    const matrix = multiplyMatrices(state.matrix, state.textMatrix);
    const [a, b, c, d] = matrix;
    const em = fontSize * font.emScale;
    const size = Math.round((10 * Math.abs(em * (a * d - b * c))) / Math.hypot(a, b)) / 10;
    const direction = Math.sign(fontSize * horizontalScale * font.widthScale);
    const angle = (Math.round((Math.atan2(b * direction, a * direction) * 18) / Math.PI) * 10 + 360) % 360;
    // A mirrored text matrix belongs to a font whose own matrix mirrors it back.
    const height = a * d - b * c > 0 ? -em : em;
    const isUnpainted = renderingMode === 3 || (renderingMode === 0 && state.fillAlpha * state.groupAlpha === 0);
    const color = isUnpainted ? "none" : renderingMode === 0 && !state.isBlended ? state.fillColor : null;
    const glyphs: PaintedGlyph[] = [];
    let offset = 0;
    for (const item of items) {
      if (typeof item === "number") {
        offset -= (item * fontSize) / 1000;
        continue;
      }
      const start = offset;
      const advance = (font.isVertical ? (item.vmetric?.[0] ?? -1000) : item.width) * font.widthScale * fontSize;
      offset += advance + state.characterSpacing + (item.isSpace ? state.wordSpacing : 0);
      const text = font.decodeGlyph(item.unicode);
      if (text === " ") followsSpace = true;
      if (text === " " || text === "") continue;
      const x0 = start * horizontalScale;
      const x1 = (start + advance) * horizontalScale;
      const { left, right, top, bottom } = font.isVertical
        ? transformRectangle(matrix, -em / 2, start + rise, em / 2, start + advance + rise)
        : transformRectangle(matrix, x0, rise - DESCENT * height, x1, rise + (1 - DESCENT) * height);
      const shapeCount = drawing.shapes.length;
      glyphs.push({ left, right, top, bottom, text, size, angle, font, followsSpace, color, shapeCount });
      followsSpace = false;
    }
    const translation = font.isVertical ? [0, offset] : [offset * horizontalScale, 0];
    state.textMatrix = multiplyMatrices(state.textMatrix, [1, 0, 0, 1, ...translation]);
    // Text that is only partly clipped, as in a narrow table cell, is retained in full.
    const [previous, first] = [drawing.glyphs.at(-1), glyphs[0]];
    const isContinuation =
      previous && previous.bottom === first?.bottom && Math.abs(first.left - previous.right) < size / 2;
    if (size > 0 && isShown() && (isContinuation || glyphs.some((glyph) => containsCenter(state.clip, glyph))))
      for (const glyph of glyphs) if (containsCenter(context.pageBox, glyph)) drawing.glyphs.push(glyph);
  }
  function moveLine(x: number, y: number): void {
    state.textMatrix = state.lineMatrix = multiplyMatrices(state.lineMatrix, [1, 0, 0, 1, x, y]);
  }
  /** Images are not decoded, and pdf.js then omits their operator. The transform that placed one remains, unused. */
  function flushImage(): void {
    if (isTransformUnused) addShape("image", transformRectangle(state.matrix, 0, 0, 1, 1), false);
    isTransformUnused = false;
  }

  const saveState = (): number => stack.push({ ...state });
  function restoreState(): void {
    flushImage();
    state = stack.pop() ?? state;
  }
  function applyTransform(matrix: ArrayLike<number>): void {
    state.matrix = multiplyMatrices(state.matrix, matrix);
    isTransformUnused = true;
  }
  function setFont(id: string, size: number): void {
    [state.font, state.fontSize] = [context.getFont(id), size];
  }
  function setTextMatrix(matrix: ArrayLike<number> = IDENTITY): void {
    state.textMatrix = state.lineMatrix = multiplyMatrices(IDENTITY, matrix);
  }
  function beginMarkedContent(tag: unknown, group: unknown): void {
    markedDepth++;
    if (tag === "OC" && group && !context.isLayerVisible(group)) hiddenDepths.push(markedDepth);
  }

  /** By operator, or by key of a graphics state dictionary. */
  const handlers: Record<string, (...operands: never[]) => unknown> = {
    showText,
    constructPath: (code: number, [path]: (Float32Array | null)[]) =>
      addPath(context.operatorNames.get(code) ?? "", path ?? []),
    shadingFill: () => addShape("image", state.clip, false),
    clip: () => (isClipPending = true),
    eoClip: () => (isClipPending = true),

    save: saveState,
    restore: restoreState,
    beginGroup({ smask }: { smask?: unknown }) {
      saveState();
      state.groupAlpha *= state.fillAlpha;
      state.isMask ||= Boolean(smask);
    },
    endGroup: restoreState,
    paintFormXObjectBegin(matrix: Float32Array | null, bounds: Float32Array | null) {
      saveState();
      applyTransform(matrix ?? IDENTITY);
      const [x0 = 0, y0 = 0, x1 = 0, y1 = 0] = bounds ?? [];
      if (bounds) state.clip = intersectBoxes(state.clip, transformRectangle(state.matrix, x0, y0, x1, y1));
    },
    paintFormXObjectEnd: restoreState,
    transform(...matrix: number[]) {
      flushImage();
      applyTransform(matrix);
    },
    beginMarkedContentProps: beginMarkedContent,
    beginMarkedContent,
    endMarkedContent: () => hiddenDepths.at(-1) === markedDepth-- && hiddenDepths.pop(),

    setFillRGBColor: (color: string) => (state.fillColor = color),
    setFillColorN: () => (state.fillColor = null),
    setFillTransparent: () => (state.fillColor = null),
    setLineWidth: (width: number) => (state.lineWidth = width),
    setGState: (entries: [string, never][]) => entries.forEach(([key, value]) => handlers[key]?.(value)),
    LW: (width: number) => (state.lineWidth = width),
    ca: (alpha: number) => (state.fillAlpha = alpha),
    CA: (alpha: number) => (state.strokeAlpha = alpha),
    BM: (mode: string) => (state.isBlended ||= mode !== "source-over"),
    SMask: (mask: unknown) => (state.isBlended ||= Boolean(mask)),
    Font: ([id, size]: [string, number]) => setFont(id, size),

    setFont,
    setTextMatrix,
    beginText: setTextMatrix,
    moveText: moveLine,
    nextLine: () => moveLine(0, -state.leading),
    setLeadingMoveText(x: number, y: number) {
      state.leading = -y;
      moveLine(x, y);
    },
    setLeading: (leading: number) => (state.leading = leading),
    setHScale: (percent: number) => (state.horizontalScale = percent / 100),
    setCharSpacing: (spacing: number) => (state.characterSpacing = spacing),
    setWordSpacing: (spacing: number) => (state.wordSpacing = spacing),
    setTextRise: (rise: number) => (state.rise = rise),
    setTextRenderingMode: (mode: number) => (state.renderingMode = mode),
  };
  fnArray.forEach((code, index) => {
    const name = context.operatorNames.get(code) ?? "";
    if (isTransformUnused && PAINT_OPERATOR.test(name)) isTransformUnused = false;
    // pdf.js does not type the operands; each handler states those of its operator.
    handlers[name]?.(...((argsArray[index] ?? []) as never[]));
  });
  flushImage();
  return drawing;
}

function intersectBoxes(first: Box, second: Box): Box {
  return {
    left: Math.max(first.left, second.left),
    right: Math.min(first.right, second.right),
    top: Math.max(first.top, second.top),
    bottom: Math.min(first.bottom, second.bottom),
  };
}

/** The bounding box of each subpath of `path`, which is in pdf.js's flat encoding. */
function splitPath(path: ArrayLike<number>, matrix: Matrix): (Box & { isRectangle: boolean })[] {
  const subpaths: (Box & { isRectangle: boolean; pointCount: number })[] = [];
  const [a, b, c, d, e, f] = matrix;
  let [previousX, previousY] = [0, 0];
  for (let index = 0; index < path.length;) {
    const command = path[index++] ?? 0;
    const end = index + (COORDINATE_COUNTS[command] ?? 0);
    for (; index < end; index += 2) {
      const [pathX, pathY] = [path[index] ?? 0, path[index + 1] ?? 0];
      const [x, y] = [a * pathX + c * pathY + e, b * pathX + d * pathY + f];
      const subpath = subpaths.at(-1);
      if (command === 0 || !subpath)
        subpaths.push({ left: x, right: x, top: y, bottom: y, isRectangle: true, pointCount: 1 });
      else {
        subpath.left = Math.min(subpath.left, x);
        subpath.right = Math.max(subpath.right, x);
        subpath.top = Math.min(subpath.top, y);
        subpath.bottom = Math.max(subpath.bottom, y);
        subpath.isRectangle &&= command === 1 && Math.min(Math.abs(x - previousX), Math.abs(y - previousY)) < 0.01;
        subpath.pointCount++;
      }
      [previousX, previousY] = [x, y];
    }
  }
  for (const subpath of subpaths) subpath.isRectangle &&= subpath.pointCount === 4 || subpath.pointCount === 5;
  return subpaths.filter(({ pointCount }) => pointCount > 1);
}
