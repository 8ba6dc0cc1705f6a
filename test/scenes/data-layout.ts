import { flattenElements, type Rect, type SceneElement } from "../../src/scenes/elements.ts";
import { getFinalPose, planTransitions } from "../../src/scenes/motion.ts";
import { layOutScene, type Scene } from "../../src/scenes/scene.ts";
import { createStage } from "../../src/scenes/stage.ts";

export const LANDSCAPE = createStage({ width: 1920, height: 1080 }, "en");
export const PORTRAIT = createStage({ width: 1080, height: 1920 }, "en");
export const SQUARE = createStage({ width: 1080, height: 1080 }, "ja");

export const addHighlight = <Type extends Scene>(scene: Type, ...parts: string[]): Type => ({
  ...scene,
  cues: [{ words: "words", action: "highlight", parts }],
});

/** The visible elements of `scene` with their poses, at `time` of a beat whose cue number n is at 10(n + 1) seconds. */
export function listVisibleElements(scene: Scene, time: number, stage = LANDSCAPE) {
  const cueTimes = (scene.cues ?? []).map((_, index) => 10 * (index + 1));
  const getPose = (element: SceneElement) => {
    const transitions = planTransitions(element, scene, cueTimes, 100);
    return (
      transitions.findLast(({ start }) => start <= time)?.to ?? transitions[0]?.from ?? getFinalPose(element, scene)
    );
  };
  const elements = flattenElements(layOutScene(scene, stage).elements).map((element) => ({
    element,
    pose: getPose(element),
  }));
  const hidden = new Set(flattenElements(elements.flatMap(({ element, pose }) => (pose.opacity === 0 ? element : []))));
  return elements.flatMap(({ element, pose }) => (hidden.has(element) ? [] : { ...element, pose }));
}

export function listVisibleTexts(scene: Scene, time: number, stage = LANDSCAPE) {
  return listVisibleElements(scene, time, stage).flatMap((element) =>
    element.kind === "text" ? { ...element, text: element.lines.map(([run]) => run?.text).join(" ") } : [],
  );
}

export const containsRect = (outer: Rect, { x, y, width, height }: Rect) =>
  x >= outer.x - 1 &&
  y >= outer.y - 1 &&
  x + width <= outer.x + outer.width + 1 &&
  y + height <= outer.y + outer.height + 1;
