import type { Rect } from "./elements.ts";

export interface Canvas {
  width: number;
  height: number;
}

/** The shorter side of the stage. A scene is laid out at this size, and scaled to its canvas. */
const STAGE_SIZE = 1080;

/** The bottom margin holds burnt-in captions, or else the footer and logo at the distance `footer` from the edge. */
export const MARGINS = {
  landscape: { side: 110, top: 84, bottom: 150, footer: 40 },
  square: { side: 80, top: 84, bottom: 150, footer: 40 },
  // Phone apps overlay their controls on portrait video.
  portrait: { side: 80, top: 190, bottom: 320, footer: 200 },
};

/** What a layout depends on besides its scene. It excludes the theme, so a change of style never causes an overflow. */
export interface Stage extends Canvas {
  orientation: "landscape" | "portrait" | "square";
  /** The area inside the margins. */
  content: Rect;
  lang: string;
}

export function createStage(canvas: Canvas, lang: string): Stage {
  const scale = STAGE_SIZE / Math.min(canvas.width, canvas.height);
  const [width, height] = [Math.round(canvas.width * scale), Math.round(canvas.height * scale)];
  const orientation = height >= 1.25 * width ? "portrait" : width >= 1.25 * height ? "landscape" : "square";
  const { side, top, bottom } = MARGINS[orientation];
  const content = { x: side, y: top, width: width - 2 * side, height: height - top - bottom };
  return { width, height, orientation, content, lang };
}
