import { CONTAINER_ID, type Composition, IMAGE_PLACEHOLDER } from "../../src/render/video/composition.ts";
import { FRAME_RATE, type SegmentSpec } from "../../src/render/video/segment.ts";
import type { Scene } from "../../src/scenes/scene.ts";
import { buildSlideCss } from "../../src/scenes/style-sheet.ts";
import { THEMES } from "../../src/scenes/theme.ts";
import { estimateWordTimings } from "../../src/scenes/timeline.ts";

export function createSceneSpec({ text, slide }: { text: string; slide: Scene }, seconds = 6, theme = THEMES.light) {
  const timing = { words: estimateWordTimings(text, 0.3, Math.min(seconds, 6) - 0.3), seconds };
  const imageUrl = slide.type === "picture" ? slide.address : undefined;
  return {
    visual: { kind: "scene", scene: slide, imageUrl, narration: text, timing },
    css: buildSlideCss(theme, "Caching"),
    lang: "en",
    frameCount: seconds * FRAME_RATE,
  } satisfies SegmentSpec;
}

/** `composition` as an ordinary page, whose animations are paused. */
export function formatPlainPage({ fontCss, css, animationCss, html, imageUrl = "" }: Composition) {
  const body = html.replace(IMAGE_PLACEHOLDER, () => imageUrl);
  return `<!doctype html><meta charset=utf-8><style>${fontCss}\n${css}\n${animationCss}</style><body id=${CONTAINER_ID}>${body}`;
}
