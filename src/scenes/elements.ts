/** Lengths are in pixels of the stage, whose shorter side is 1080. */
export interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** The roles that a theme gives a colour. A layout names roles only, so it is the same in every theme. */
export const COLORS = [
  "background",
  "surface",
  // White in every theme, for pictures that assume it.
  "paper",
  "rule",
  "text",
  "heading",
  "muted",
  "accent",
  "accent-soft",
  "on-accent",
  "positive",
  "positive-soft",
  "negative",
  "negative-soft",
  "series-1",
  "series-2",
  "series-3",
  "series-4",
  "series-5",
  "series-6",
] as const;
export type Color = (typeof COLORS)[number];

export type FontRole = "heading" | "body" | "code";

export interface TextStyle {
  font: FontRole;
  size: number;
  /** The line height, as a multiple of `size`. */
  leading: number;
  bold?: boolean;
}

export interface TextRun {
  text: string;
  color?: Color;
  /** A highlight behind the run or a line through it. It is drawn as wide as the run, whose width depends on the font. */
  marker?: ShapeElement;
  /** Each character advances by two columns of a monospaced font. */
  fullWidth?: boolean;
}

/** The animatable state of an element. */
export interface Pose {
  opacity: number;
  x: number;
  y: number;
  scaleX: number;
  scaleY: number;
  /** The visible fraction of the element's width, from the left. */
  revealed: number;
  /** The visible fraction of a path's length. */
  drawn: number;
}

export type Entrance = "fade" | "rise" | "pop" | "wipe" | "draw" | "grow-up" | "grow-right";

/** A change at the scene's cue number `cue`. It lasts as long as a `highlight` cue does, and otherwise to the end. */
export interface Reaction {
  cue: number;
  pose: Partial<Pose>;
  /** Default: 0.25. */
  seconds?: number;
}

interface ElementBase {
  /** In stage coordinates, also inside a group. */
  box: Rect;
  /** The element enters once all of these parts are shown, and dims when one is dimmed or crossed out. */
  parts?: string[];
  /** Without one, the element is in place from the first frame. */
  entrance?: Entrance;
  /** Seconds from the cue, or from the start of the beat, to the entrance. */
  delay?: number;
  /** The pose before any reaction. A highlight's marker has `opacity: 0`, and so is absent from the finished still. */
  pose?: Partial<Pose>;
  reactions?: Reaction[];
  /** The origin of scaling, as fractions of `box`. Default: the centre, or the edge that the entrance grows from. */
  origin?: [x: number, y: number];
  /** For rules of a theme. */
  className?: string;
}

/** `lines` never wrap in the browser, and `box.height` is their total height. */
export interface TextElement extends ElementBase, TextStyle {
  kind: "text";
  lines: TextRun[][];
  /** The text before line breaking, for formats that reflow it. Absent if it was truncated. */
  text?: string;
  color: Color;
  /** Default: `p`. A `cite` is a credit, and may be smaller than `MIN_TEXT_SIZE`. */
  tag?: "h1" | "h2" | "p" | "pre" | "cite";
  align?: "left" | "center" | "right";
}

export interface ShapeElement extends ElementBase {
  kind: "shape";
  /** A `card` has the theme's corner radius. */
  shape: "card" | "rect" | "pill" | "ellipse";
  fill?: Color;
  stroke?: Color;
  strokeWidth?: number;
  dashed?: boolean;
}

/** `path` is SVG path data in stage coordinates, and `box` is its bounding box. A dashed path cannot be drawn in. */
export interface PathElement extends ElementBase {
  kind: "path";
  path: string;
  /** The corners of an arrow's route, from its start to its tip, for formats with native connectors. */
  route?: { x: number; y: number }[];
  fill?: Color;
  stroke?: Color;
  strokeWidth?: number;
  dashed?: boolean;
}

/** An icon or a formula. `svg` is trusted markup on one line, painted in `currentColor`. */
export interface VectorElement extends ElementBase {
  kind: "vector";
  svg: string;
  viewBox: string;
  color: Color;
  label?: string;
}

/** The picture of the scene, contained in `box`. */
interface ImageElement extends ElementBase {
  kind: "image";
  label: string;
}

export interface GroupElement extends ElementBase {
  kind: "group";
  children: SceneElement[];
  /** Required if a descendant moves or is enlarged by a reaction. */
  clip?: boolean;
}

/** An item of a scene's display list. Later elements are painted over earlier ones. */
export type SceneElement = TextElement | ShapeElement | PathElement | VectorElement | ImageElement | GroupElement;

export interface Layout {
  elements: SceneElement[];
  /** False if content was truncated or left out to stay inside the stage. */
  fits: boolean;
}

/** `elements` and their descendants, in painting order. */
export function flattenElements(elements: SceneElement[]): SceneElement[] {
  return elements.flatMap((element) => [
    element,
    ...(element.kind === "group" ? flattenElements(element.children) : []),
    ...(element.kind === "text" ? element.lines.flat().flatMap((run) => run.marker ?? []) : []),
  ]);
}

/** Moves each edge of `box` inwards, or outwards for a negative distance. */
export function insetRect({ x, y, width, height }: Rect, horizontal: number, vertical = horizontal): Rect {
  return { x: x + horizontal, y: y + vertical, width: width - 2 * horizontal, height: height - 2 * vertical };
}

/** The smallest rectangle that contains all of `boxes`. */
export function uniteRects(boxes: Rect[]): Rect {
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  const width = Math.max(...boxes.map((box) => box.x + box.width)) - x;
  return { x, y, width, height: Math.max(...boxes.map((box) => box.y + box.height)) - y };
}
