import type { Rect, SceneElement } from "../../elements.ts";
import { createTextElement } from "../../text-layout.ts";
import { fitLine, LABEL_STYLE } from "./labels.ts";
import type { Plot, PlotLayout, Series } from "./plot.ts";

const ROW_HEIGHT = 46;
const SWATCH_SIZE = 22;
const SWATCH_WIDTH = SWATCH_SIZE + 12;
const ENTRY_GAP = 36;
const KEY_GAP = 28;
/** The key is a subtitle, so it is nearer to the heading than other content is. */
const HEADING_OFFSET = 24;

/** `name` and `unitName` as one phrase, without the one that would repeat the other or `title`. */
export function formatMeasure(name: string, { title, unitName }: Pick<Plot, "title" | "unitName">): string {
  const shownName = name.toLowerCase() === title.toLowerCase() ? "" : name;
  if (shownName.toLowerCase().includes(unitName.toLowerCase())) return shownName;
  return shownName ? `${shownName} (${unitName})` : unitName;
}

/**
 * Lays out a legend of `series`, or the name of a single one, and the unit at the top of `area`. Calls `layOutBody`
 * with the remainder.
 */
export function layOutWithKey(
  plot: Plot,
  series: Series[],
  area: Rect,
  layOutBody: (area: Rect) => PlotLayout,
): PlotLayout {
  const entries: Partial<Series>[] = [
    ...(series.length > 1 ? series : []),
    { name: formatMeasure(series.length === 1 ? series[0]!.name : "", plot) },
  ];
  const maxWidth = series.length > 3 ? area.width / 2 - ENTRY_GAP : area.width;
  const lift = plot.title ? HEADING_OFFSET : 0;
  const elements: SceneElement[] = [];
  let [x, height] = [Infinity, 0];
  for (const { name, color, part } of entries) {
    if (!name) continue;
    const indent = color ? SWATCH_WIDTH : 0;
    const block = fitLine(name, LABEL_STYLE, maxWidth - indent);
    if (x + indent + block.width > area.x + area.width) [x, height] = [area.x, height + ROW_HEIGHT];
    const y = area.y - lift + height - ROW_HEIGHT;
    const parts = part ? [part] : undefined;
    const swatch = { x, y: y + (block.height - SWATCH_SIZE) / 2, width: SWATCH_SIZE, height: SWATCH_SIZE };
    if (color) elements.push({ kind: "shape", shape: "ellipse", box: swatch, fill: color, parts });
    const box = { x: x + indent, y, width: block.width, height: block.height };
    elements.push(createTextElement(block, box, { color: color ? "text" : "muted", parts }));
    x += indent + block.width + ENTRY_GAP;
  }
  const offset = height && height + KEY_GAP - lift;
  const body = layOutBody({ ...area, y: area.y + offset, height: area.height - offset });
  return { ...body, elements: [...elements, ...body.elements] };
}
