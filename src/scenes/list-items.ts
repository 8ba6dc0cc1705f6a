import { findCueIndexes, type SceneBase, sliceCues } from "./cue.ts";
import { type Rect, type SceneElement, type ShapeElement, type TextElement, uniteRects } from "./elements.ts";
import { createIconElement } from "./icons.ts";
import { createTextElement, fitText, measureText, MIN_TEXT_SIZE } from "./text-layout.ts";

/** The interval between the entrances of items that have no `show` cue. */
const STAGGER_SECONDS = 0.07;
const STRIKE_THICKNESS_EMS = 0.09;

interface ItemOptions {
  /** The item's own part comes last. */
  parts: string[];
  /** Its position in the order of entrance. */
  index: number;
  /** The area that a highlight fills. */
  box: Rect;
  /** Texts that `cross_out` strikes through. */
  texts: TextElement[];
  /** Badges and other elements that enter and dim with the texts. */
  ornaments?: SceneElement[];
}

/** The elements of a part that enters as a whole, and reacts to every cue action. */
export function createItem(
  scene: SceneBase,
  { parts, index, box, texts, ornaments = [] }: ItemOptions,
): SceneElement[] {
  const part = parts.at(-1) ?? "";
  const hasShowCue = parts.some((one) => findCueIndexes(scene, one, "show").length > 0);
  const children = [...ornaments, ...texts.map((text) => addStrikes(text, findCueIndexes(scene, part, "cross_out")))];
  const delay = hasShowCue ? 0 : STAGGER_SECONDS * Math.min(index, 8);
  const highlight = createHighlight(box, findCueIndexes(scene, part, "highlight"));
  return [
    ...(highlight ? [{ ...highlight, stroke: "accent" as const }] : []),
    { kind: "group", box: getBounds(children), children, parts, entrance: "rise", delay },
  ];
}

/** A fill for `box` that is visible during the highlights `cues`; undefined if there is none. */
export function createHighlight(box: Rect, cues: number[]): ShapeElement | undefined {
  if (cues.length === 0) return undefined;
  const reactions = cues.map((cue) => ({ cue, pose: { opacity: 1 } }));
  return { kind: "shape", shape: "card", box, fill: "accent-soft", pose: { opacity: 0 }, reactions };
}

/** A line through the middle of `lineBox` that grows at the first of `cues`; undefined if there is none. */
export function createStrike(lineBox: Rect, textSize: number, cues: number[]): ShapeElement | undefined {
  if (cues.length === 0) return undefined;
  const height = Math.max(4, Math.round(STRIKE_THICKNESS_EMS * textSize));
  const box = { ...lineBox, y: lineBox.y + (lineBox.height - height) / 2, height };
  const reactions = cues.map((cue) => ({ cue, pose: { scaleX: 1 } }));
  return { kind: "shape", shape: "rect", box, fill: "negative", origin: [0, 0.5], pose: { scaleX: 0 }, reactions };
}

/** An upper bound of the area of the line `index` of `text`. */
export function getLineBox(text: TextElement, index: number): Rect {
  const { box, lines, size, leading, align } = text;
  const width = measureText((lines[index] ?? []).map((run) => run.text).join(""), text);
  const x = box.x + (align === "center" ? (box.width - width) / 2 : align === "right" ? box.width - width : 0);
  return { x, y: box.y + index * size * leading, width, height: size * leading };
}

function addStrikes(text: TextElement, cues: number[]): TextElement {
  const lines = text.lines.map((runs, index) =>
    runs.map((run) => ({ ...run, marker: createStrike(getLineBox(text, index), text.size, cues) })),
  );
  return cues.length > 0 ? { ...text, lines } : text;
}

/** The smallest box that contains `elements`. */
export function getBounds(elements: SceneElement[]): Rect {
  return uniteRects(elements.map(({ box }) => box));
}

/** A square of side `size`, whose centre is at `x` and `y`. */
export const createSquare = (x: number, y: number, size: number): Rect => ({
  x: x - size / 2,
  y: y - size / 2,
  width: size,
  height: size,
});

const shrinkSquare = ({ x, y, width }: Rect, fraction: number): Rect =>
  createSquare(x + width / 2, y + width / 2, Math.round(width * fraction));

/** The icon `name` on a tile. An absent or unknown name gives an arrow, so that a list keeps its rhythm. */
export function createIconBadge(name: string | null | undefined, box: Rect): SceneElement[] {
  const iconBox = shrinkSquare(box, 0.58);
  const icon = createIconElement(name, iconBox, "on-accent") ?? createIconElement("arrow-right", iconBox, "on-accent");
  return [{ kind: "shape", shape: "card", box, fill: "accent" }, ...(icon ? [icon] : [])];
}

export function createNumberBadge(number: number, box: Rect): SceneElement[] {
  const size = Math.max(MIN_TEXT_SIZE, 2 * Math.round(box.width / 4));
  const style = { font: "heading", size, minSize: MIN_TEXT_SIZE, leading: 1.1, bold: true, maxLineCount: 1 } as const;
  const text = String(number);
  const { width } = box;
  // A number of several digits widens the circle to a pill.
  const extraWidth = Math.max(0, measureText(text, { ...style, size: MIN_TEXT_SIZE }) + 16 - width);
  const pill = { ...box, x: box.x - extraWidth / 2, width: width + extraWidth };
  const block = fitText(text, { ...pill, width: pill.width - 16 }, style);
  return [
    { kind: "shape", shape: "pill", box: pill, fill: "accent" },
    createTextElement(block, pill, { color: "on-accent", align: "center", verticalAlign: "center", className: "tick" }),
  ];
}

/**
 * Divides a scene of `itemCount` numbered parts in the middle; undefined if it has fewer than two. `sliceFields` returns
 * the fields that differ for the items from `start` to `end`.
 */
export function splitItems<Scene extends SceneBase>(
  scene: Scene,
  itemCount: number,
  sliceFields: (start: number, end: number) => Partial<Scene>,
): [Scene, Scene] | undefined {
  if (itemCount < 2) return undefined;
  const slice = (start: number, end: number): Scene => ({
    ...scene,
    ...sliceFields(start, end),
    cues: sliceCues(scene.cues, start, end),
  });
  const middle = Math.ceil(itemCount / 2);
  return [slice(0, middle), { ...slice(middle, itemCount), continues: undefined }];
}
