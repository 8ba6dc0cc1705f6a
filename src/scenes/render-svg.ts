import { type Color, flattenElements, type SceneElement } from "./elements.ts";
import { escapeHtml } from "./html-text.ts";
import { resolvePalette } from "./palette.ts";
import { layOutScene } from "./scene.ts";
import { createStage } from "./stage.ts";
import { THEMES } from "./theme.ts";
import type { ChartScene } from "./types/chart.ts";

const CANVAS = { width: 1920, height: 1080 };
/** The part of the bottom margin that is cut off, since there is no footer. */
const FOOTER_HEIGHT = 70;
const FONTS = "Inter,Arial,Hiragino Sans,Noto Sans CJK JP,sans-serif";
/** The distance from the middle of a line to its baseline, in em. */
const BASELINE_OFFSET = 0.36;
const TEXT_ANCHORS = { left: ["start", 0], center: ["middle", 0.5], right: ["end", 1] } as const;

function renderTag(tag: string, attributes: Record<string, string | number | undefined>, text = ""): string {
  const formatted = Object.entries(attributes).map(([name, value]) =>
    value === undefined ? "" : ` ${name}='${String(value).replace(/(\d\.\d\d)\d+/g, "$1")}'`,
  );
  // XML does not allow control characters.
  return `<${tag}${formatted.join("")}>${escapeHtml(text.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, ""))}</${tag}>`;
}

function renderElement(element: SceneElement, palette: Record<Color, string>): string[] {
  const { box } = element;
  if (element.kind === "text") {
    const { lines, size, leading, color, bold, align = "left" } = element;
    const [anchor, fraction] = TEXT_ANCHORS[align];
    const style = { fill: palette[color], "font-size": size, "font-weight": bold ? 700 : undefined };
    return lines.map((runs, index) => {
      const [x, y] = [box.x + fraction * box.width, box.y + size * ((index + 0.5) * leading + BASELINE_OFFSET)];
      return renderTag("text", { x, y, "text-anchor": anchor, ...style }, runs.map(({ text }) => text).join(""));
    });
  }
  if (element.kind !== "path" && element.kind !== "shape") return [];
  const { fill, stroke, strokeWidth, pose } = element;
  const paint = {
    fill: fill ? palette[fill] : "none",
    stroke: stroke && palette[stroke],
    "stroke-width": strokeWidth,
    opacity: pose?.opacity,
  };
  if (element.kind === "path") return [renderTag("path", { d: element.path, ...paint })];
  return [renderTag("rect", { ...box, rx: element.shape === "ellipse" ? box.width / 2 : undefined, ...paint })];
}

/** A chart without cues as a standalone SVG file. Its colours are literal, so that any editor or converter shows them. */
export function renderSceneSvg(scene: Omit<ChartScene, "cues">): string {
  const palette = resolvePalette(THEMES.light);
  const [width, height] = [CANVAS.width, CANVAS.height - FOOTER_HEIGHT];
  const { elements } = layOutScene(scene, createStage(CANVAS, "en"));
  return [
    `<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 ${width} ${height}' width='${width / 2}' height='${height / 2}' role='img' font-family='${FONTS}' stroke-linecap='round' stroke-linejoin='round'>`,
    renderTag("title", {}, scene.title),
    renderTag("rect", { width, height, fill: palette.background }),
    ...flattenElements(elements).flatMap((element) => renderElement(element, palette)),
    "</svg>\n",
  ].join("\n");
}
