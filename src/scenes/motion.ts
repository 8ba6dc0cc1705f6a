import { findCueIndexes, type SceneBase } from "./cue.ts";
import type { Entrance, Pose, Reaction, SceneElement } from "./elements.ts";

const NEUTRAL_POSE: Pose = { opacity: 1, x: 0, y: 0, scaleX: 1, scaleY: 1, revealed: 1, drawn: 1 };

/** The pose that each entrance starts from. Every moving frame must be captured and encoded, so they are brief. */
const ENTRANCES: Record<Entrance, { from: Partial<Pose>; seconds: number }> = {
  fade: { from: { opacity: 0 }, seconds: 0.27 },
  rise: { from: { opacity: 0, y: 24 }, seconds: 0.33 },
  pop: { from: { opacity: 0, scaleX: 0.85, scaleY: 0.85 }, seconds: 0.3 },
  wipe: { from: { revealed: 0 }, seconds: 0.6 },
  draw: { from: { opacity: 0, drawn: 0 }, seconds: 0.4 },
  "grow-up": { from: { scaleY: 0 }, seconds: 0.5 },
  "grow-right": { from: { scaleX: 0 }, seconds: 0.5 },
};
const REACTION_SECONDS = 0.25;
export const DIMMED_OPACITY = 0.4;
/** Motion starts this much before its word, so that the change is visible as the word is heard. */
const LEAD_SECONDS = 0.05;
/** The last highlight ends this long before the beat does, so that the last frame is the finished still. */
const SETTLE_SECONDS = 0.1;

/** The change of an element's pose between the times `start` and `end`. */
export interface Transition {
  start: number;
  end: number;
  from: Pose;
  to: Pose;
}

/** The reactions of `element`, with the dimming that its parts imply. */
function listReactions({ parts = [], reactions = [], pose }: SceneElement, scene: SceneBase): Reaction[] {
  const dimmingCues = parts.flatMap((part) =>
    (["dim", "cross_out"] as const).flatMap((action) => findCueIndexes(scene, part, action)),
  );
  const opacity = Math.min(pose?.opacity ?? 1, DIMMED_OPACITY);
  return [...dimmingCues.map((cue) => ({ cue, pose: { opacity } })), ...reactions].sort((a, b) => a.cue - b.cue);
}

const isHighlight = ({ cues }: SceneBase, cueIndex: number): boolean => cues?.[cueIndex]?.action === "highlight";

/** The pose of `element` in the finished still. */
export function getFinalPose(element: SceneElement, scene: SceneBase): Pose {
  const lasting = listReactions(element, scene).filter(({ cue }) => !isHighlight(scene, cue));
  return Object.assign({ ...NEUTRAL_POSE, ...element.pose }, ...lasting.map(({ pose }) => pose));
}

/** A partial pose that applies from `start` until `end`. */
interface PoseInterval {
  start: number;
  end: number;
  pose: Partial<Pose>;
  seconds: number;
}

/** The transitions of `element`, in order and without overlap, in a beat of `beatSeconds`. */
export function planTransitions(
  element: SceneElement,
  scene: SceneBase,
  cueTimes: number[],
  beatSeconds: number,
): Transition[] {
  const getStart = (cueIndex: number): number => Math.max(0, (cueTimes[cueIndex] ?? 0) - LEAD_SECONDS);
  const getLatestStart = (seconds: number): number => Math.max(0, beatSeconds - SETTLE_SECONDS - seconds);
  const highlightStarts = cueTimes.flatMap((_, index) => (isHighlight(scene, index) ? getStart(index) : []));

  const intervals = listReactions(element, scene).map(({ cue, pose, seconds = REACTION_SECONDS }): PoseInterval => {
    const start = Math.min(getStart(cue), getLatestStart(seconds));
    const nextStarts = highlightStarts.filter((other) => other > getStart(cue));
    const end = isHighlight(scene, cue) ? Math.min(...nextStarts, getLatestStart(seconds)) : Infinity;
    return { start, end, pose, seconds };
  });
  // A highlight overrides a lasting change, and an element that has not entered overrides both.
  intervals.sort((a, b) => Number(a.end < Infinity) - Number(b.end < Infinity));
  const showCues = (element.parts ?? []).flatMap((part) => findCueIndexes(scene, part, "show").slice(0, 1));
  if (element.entrance && (showCues.length > 0 || !scene.continues)) {
    const { from, seconds } = ENTRANCES[element.entrance];
    const end = Math.min(Math.max(0, ...showCues.map(getStart)) + (element.delay ?? 0), getLatestStart(seconds));
    intervals.push({ start: -Infinity, end, pose: from, seconds });
  }

  const getPose = (time: number): Pose =>
    Object.assign(
      { ...NEUTRAL_POSE, ...element.pose },
      ...intervals.filter(({ start, end }) => start <= time && time < end).map(({ pose }) => pose),
    );
  const times = [...new Set(intervals.flatMap(({ start, end }) => [start, end]))]
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  const transitions: Transition[] = [];
  for (const [index, time] of times.entries()) {
    const [from, to] = [getPose(times[index - 1] ?? -1), getPose(time)];
    if (JSON.stringify(from) === JSON.stringify(to)) continue;
    const seconds = Math.max(
      ...intervals.filter((one) => one.start === time || one.end === time).map((one) => one.seconds),
    );
    const previous = transitions.at(-1);
    if (previous) previous.end = Math.min(previous.end, time);
    transitions.push({ start: time, end: time + seconds, from, to });
  }
  return transitions;
}

/** The CSS declarations of `pose`, for the properties in which one of `poses` is not neutral. */
export function formatPose(pose: Pose, poses: Pose[] = [pose]): string[] {
  const isUsed = (...keys: (keyof Pose)[]): boolean =>
    keys.some((key) => poses.some((one) => one[key] !== NEUTRAL_POSE[key]));
  const { opacity, x, y, scaleX, scaleY, revealed, drawn } = pose;
  return [
    isUsed("opacity") && `opacity:${opacity}`,
    isUsed("x", "y", "scaleX", "scaleY") && `transform:translate(${x}px,${y}px) scale(${scaleX},${scaleY})`,
    isUsed("revealed") && `clip-path:inset(-20px calc(${100 - 100 * revealed}% + ${20 - 40 * revealed}px) -20px -20px)`,
    isUsed("drawn") && `stroke-dashoffset:${1 - drawn}`,
  ].filter((declaration) => declaration !== false);
}
