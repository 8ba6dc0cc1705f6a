import { flattenElements, insetRect, type Pose, type Rect, type SceneElement } from "./elements.ts";
import { formatPose, planTransitions, type Transition } from "./motion.ts";
import type { Scene } from "./scene.ts";
import { type BeatTiming, resolveCueTimes } from "./timeline.ts";

const EASING = "cubic-bezier(.2,.7,.3,1)";
/** Covers glyphs and shadows outside an element's box. */
const DAMAGE_MARGIN = 12;

/** Pixels change only inside `box`, in stage coordinates, between the times `start` and `end`. */
export interface Damage {
  start: number;
  end: number;
  box: Rect;
}

export interface SceneAnimation {
  /**
   * Paused CSS animations that all span the beat. The frame at time t is shown by setting the `currentTime` of each of
   * `getAnimations()` to t.
   */
  css: string;
  damages: Damage[];
  cueTimes: number[];
}

/**
 * Animates `elements`, the layout of `scene`, to the timing of `narration`. The rules apply inside the element whose id
 * is `containerId`.
 */
export function animateScene(
  scene: Scene,
  elements: SceneElement[],
  { narration, timing, containerId }: { narration: string; timing: BeatTiming; containerId: string },
): SceneAnimation {
  const cueTimes = resolveCueTimes(scene.cues ?? [], narration, timing);
  const allElements = flattenElements(elements);
  // Where an ancestor may be transformed, only the box that clips it bounds an element.
  const clipBoxes = new Map(
    allElements.toReversed().flatMap((group) => {
      if (group.kind !== "group" || !group.clip) return [];
      const descendants = flattenElements(group.children);
      return descendants.some(isTransformed) ? descendants.map((child) => [child, group.box]) : [];
    }),
  );
  const rules: string[] = [];
  const damages: Damage[] = [];
  for (const [index, element] of allElements.entries()) {
    const transitions = planTransitions(element, scene, cueTimes, timing.seconds);
    if (transitions.length === 0) continue;
    const name = `${containerId}-${index}`;
    const seconds = Math.max(timing.seconds, ...transitions.map(({ end }) => end));
    rules.push(
      `@keyframes ${name}{${formatKeyframes(transitions, seconds)}}`,
      `#${containerId} [data-index='${index}']{animation:${name} ${seconds}s ${EASING} both paused}`,
    );
    const clipBox = clipBoxes.get(element);
    for (const { start, end, from, to } of transitions) {
      const box = clipBox ? insetRect(clipBox, -DAMAGE_MARGIN) : getPaintedBox(element, [from, to]);
      damages.push({ start, end, box });
    }
  }
  return { css: rules.join("\n"), damages, cueTimes };
}

function isTransformed({ pose, reactions = [] }: SceneElement): boolean {
  return [pose ?? {}, ...reactions.map((reaction) => reaction.pose)].some((one) =>
    ["x", "y", "scaleX", "scaleY"].some((key) => key in one),
  );
}

/** Bounds the pixels of `element` and its descendants in each of `poses`, for any origin of scaling inside its box. */
function getPaintedBox(element: SceneElement, poses: Pose[]): Rect {
  const painted = element.kind === "group" && element.clip ? [element] : flattenElements([element]);
  const boxes = painted.flatMap((one) => {
    const margin = DAMAGE_MARGIN + (one.kind === "path" ? (one.strokeWidth ?? 0) / 2 : 0);
    return poses.map(({ x, y, scaleX, scaleY }) =>
      insetRect(
        { ...one.box, x: one.box.x + x, y: one.box.y + y },
        -margin - Math.max(0, scaleX - 1) * element.box.width,
        -margin - Math.max(0, scaleY - 1) * element.box.height,
      ),
    );
  });
  // Descendants of an element that shrinks move towards its box.
  boxes.push(element.box);
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  const right = Math.max(...boxes.map((box) => box.x + box.width));
  return { x, y, width: right - x, height: Math.max(...boxes.map((box) => box.y + box.height)) - y };
}

function formatKeyframes(transitions: Transition[], seconds: number): string {
  const poses = transitions.flatMap(({ from, to }) => [from, to]);
  const times = [0, ...transitions.flatMap(({ start, end }) => [start, end]), seconds];
  return [poses[0], ...poses, poses.at(-1)]
    .map((pose, index) => {
      const percent = (100 * (times[index] ?? 0)) / seconds;
      return pose ? `${percent.toFixed(4)}%{${formatPose(pose, poses).join(";")}}` : "";
    })
    .join("");
}
