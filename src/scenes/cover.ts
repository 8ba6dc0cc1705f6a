import type { Layout, Rect, SceneElement } from "./elements.ts";
import { centerVertically } from "./rows.ts";
import type { Stage } from "./stage.ts";
import { createTextElement, fitText } from "./text-layout.ts";

/** The extent of the panel from the edge of the stage. Multiples of 216 px show whole tiles of the art. */
const PANEL_DEPTHS = { landscape: 648, portrait: 648, square: 432 };
const PANEL_GAP = 96;
const BAR = { width: 120, height: 12 };
const GAP = 36;

interface CoverOptions {
  /** On a landscape stage. Otherwise the panel is at the top. */
  panelSide: "left" | "right";
  /** The largest font size of the title. */
  maxSize: number;
  /** An element in `on-accent` that replaces the theme's art in the panel. */
  createEmblem?: (panel: Rect) => SceneElement | undefined;
}

/** A large title and a subtitle, beside or below a panel that extends to the edges of the stage. */
export function layOutCover(
  { title, subtitle }: { title: string; subtitle: string | null },
  stage: Stage,
  { panelSide, maxSize, createEmblem }: CoverOptions,
): Layout {
  const { panel, area } = divideStage(stage, panelSide);
  const subtitleStyle = { font: "body", size: 46, minSize: 32, leading: 1.35, maxLineCount: 4 } as const;
  const subtitleBlock = subtitle?.trim()
    ? fitText(subtitle, { ...area, height: 0.3 * area.height }, subtitleStyle)
    : undefined;
  const frameHeight = BAR.height + GAP + (subtitleBlock ? GAP + subtitleBlock.height : 0);
  const titleArea = { ...area, height: Math.min(area.height - frameHeight, 4 * maxSize) };
  const titleBlock = fitText(title, titleArea, {
    font: "heading",
    size: maxSize,
    minSize: 44,
    leading: 1.16,
    bold: true,
  });
  const { x, y } = centerVertically(area, frameHeight + titleBlock.height);
  const titleY = y + BAR.height + GAP;

  const emblem = createEmblem?.(panel);
  const elements: SceneElement[] = [
    { kind: "shape", shape: "rect", box: panel, ...(emblem ? { fill: "accent" } : { className: "cover-art" }) },
    ...(emblem ? [{ ...emblem, entrance: "pop" as const }] : []),
    { kind: "shape", shape: "card", box: { x, y, ...BAR }, fill: "accent", entrance: "grow-right" },
    createTextElement(titleBlock, { ...area, y: titleY }, { tag: "h1", color: "heading" }),
  ];
  const subtitleArea = { ...area, y: titleY + titleBlock.height + GAP };
  if (subtitleBlock)
    elements.push(createTextElement(subtitleBlock, subtitleArea, { color: "muted", entrance: "rise", delay: 0.15 }));
  return { elements, fits: titleBlock.fits && subtitleBlock?.fits !== false };
}

function divideStage(
  { width, height, orientation, content }: Stage,
  panelSide: CoverOptions["panelSide"],
): { panel: Rect; area: Rect } {
  const depth = Math.min(PANEL_DEPTHS[orientation], 0.4 * Math.max(width, height));
  if (orientation !== "landscape") {
    const y = depth + 0.8 * PANEL_GAP;
    return {
      panel: { x: 0, y: 0, width, height: depth },
      area: { ...content, y, height: content.y + content.height - y },
    };
  }
  const isLeft = panelSide === "left";
  // Equal margins above and below, since a cover has no footer.
  const margin = height - content.y - content.height;
  return {
    panel: { x: isLeft ? 0 : width - depth, y: 0, width: depth, height },
    area: {
      x: isLeft ? depth + PANEL_GAP : content.x,
      y: margin,
      width: width - depth - PANEL_GAP - content.x,
      height: height - 2 * margin,
    },
  };
}
