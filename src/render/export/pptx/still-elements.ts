import type { SceneBase } from "../../../scenes/cue.ts";
import type { GroupElement, Rect, SceneElement, TextElement, TextRun } from "../../../scenes/elements.ts";
import { getFinalPose } from "../../../scenes/motion.ts";

/** An element as the finished still shows it. `opacity` includes that of its groups. */
export type StillElement = Exclude<SceneElement, GroupElement> & { opacity: number };
export type StillText = TextElement & { opacity: number };

/** The visible leaves of `elements` in the finished still of `scene`, in painting order. */
export function listStillElements(elements: SceneElement[], scene: SceneBase, groupOpacity = 1): StillElement[] {
  const isVisible = (element: SceneElement): boolean => {
    const { opacity, scaleX, scaleY, revealed, drawn } = getFinalPose(element, scene);
    return opacity * scaleX * scaleY * revealed * drawn > 0;
  };
  const removeHiddenMarkers = (runs: TextRun[]): TextRun[] =>
    runs.map(({ marker, ...run }) => (marker && isVisible(marker) ? { ...run, marker } : run));
  return elements.flatMap((element) => {
    if (!isVisible(element)) return [];
    const pose = getFinalPose(element, scene);
    const opacity = groupOpacity * pose.opacity;
    const leaves =
      element.kind === "group"
        ? listStillElements(element.children, scene, opacity)
        : [{ ...element, ...(element.kind === "text" && { lines: element.lines.map(removeHiddenMarkers) }), opacity }];
    return leaves.map((leaf) => ({ ...leaf, box: { ...leaf.box, x: leaf.box.x + pose.x, y: leaf.box.y + pose.y } }));
  });
}

/**
 * Joins the lines of each block of code, which are separate elements so that cues can change them. A block is painted
 * at the position of its last line, and so above the bands of a diff.
 */
export function mergeCodeLines(elements: StillElement[]): StillElement[] {
  const blocks = new Map<string, StillText>();
  const merged = new Set<StillElement>();
  for (const element of elements) {
    if (element.kind !== "text" || element.tag !== "pre") {
      merged.add(element);
      continue;
    }
    const { box, size, leading, color, opacity } = element;
    const key = [box.x, size, leading, opacity].join();
    const block: StillText = { ...element, text: undefined };
    block.lines = element.lines.map((runs) => runs.map((run) => ({ ...run, color: run.color ?? color })));
    const above = blocks.get(key);
    const blankCount = above ? (box.y - above.box.y) / (size * leading) - above.lines.length : NaN;
    if (above && blankCount > -0.1 && Math.abs(blankCount - Math.round(blankCount)) < 0.1) {
      const [width, height] = [Math.max(above.box.width, box.width), box.y + box.height - above.box.y];
      block.lines = [...above.lines, ...Array.from({ length: Math.round(blankCount) }, () => []), ...block.lines];
      block.box = { ...above.box, width, height };
      merged.delete(above);
    }
    blocks.set(key, block);
    merged.add(block);
  }
  return [...merged];
}

export function isInsideRect(inner: Rect, outer: Rect): boolean {
  return (
    inner.x >= outer.x - 1 &&
    inner.y >= outer.y - 1 &&
    inner.x + inner.width <= outer.x + outer.width + 1 &&
    inner.y + inner.height <= outer.y + outer.height + 1
  );
}
