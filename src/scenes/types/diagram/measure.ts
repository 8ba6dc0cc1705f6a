import type { Rect } from "../../elements.ts";
import { normalizeSlideText } from "../../html-text.ts";
import { hasIcon } from "../../icons.ts";
import { fitText, measureText, MIN_TEXT_SIZE, type TextBlock } from "../../text-layout.ts";
import type { Block, Edge, Graph } from "./graph.ts";

export type Size = Pick<Rect, "width" | "height">;

/** One way to set a diagram. Its lengths are those at scale 1, where the smallest text is `MIN_TEXT_SIZE`. */
export interface Variant {
  direction: "right" | "down";
  wrapWidth: number;
  isCompact: boolean;
  isIconAbove: boolean;
}

/** The measured content of a block. */
interface Content extends Size {
  label?: TextBlock;
  detail?: TextBlock;
  /** 0 without an icon. */
  iconSize: number;
  /** The icon is above the text, not to its left. */
  isIconAbove: boolean;
}

export interface Measurements {
  contents: Map<Block, Content>;
  edgeLabels: Map<Edge, TextBlock>;
}

export const ICON_GAP = 16;
export const DETAIL_GAP = 4;
const MAX_LINE_COUNT = 3;
/** More than `MAX_LINE_COUNT` lines hold, so that longer text is never measured. */
const MAX_TEXT_LENGTH = 400;
const MAX_WORD_WIDTH = 640;
/** A word that is not broken to reach the wrap width: ASCII, or katakana. */
const UNBREAKABLE_WORD = /[!-~]+|[ァ-ヶー]+/g;

function wrapText(text: string, wrapWidth: number, size: number, bold = false): TextBlock | undefined {
  const normalized = normalizeSlideText(text.slice(0, MAX_TEXT_LENGTH));
  if (!normalized) return undefined;
  const style = { font: "body", size, leading: 1.25, bold } as const;
  const wordWidths = (normalized.match(UNBREAKABLE_WORD) ?? []).map((word) => measureText(word, style) + 1);
  const width = Math.max(wrapWidth, Math.min(MAX_WORD_WIDTH, Math.max(...wordWidths)));
  return fitText(normalized, { width, height: Infinity }, { ...style, maxLineCount: MAX_LINE_COUNT });
}

function measureContent({ kind, parent, icon, ...block }: Block, variant: Variant): Content {
  const { wrapWidth, isCompact } = variant;
  const isCell = parent?.kind === "stack";
  const labelSize = isCompact ? MIN_TEXT_SIZE : kind === "node" && !isCell ? 36 : 30;
  const label = wrapText(block.label, kind === "node" ? wrapWidth : 1.5 * wrapWidth, labelSize, true);
  const detail = wrapText(block.detail ?? "", wrapWidth, isCell ? labelSize : MIN_TEXT_SIZE);
  const isIconAbove = variant.isIconAbove && !isCell;

  const iconSize = hasIcon(icon) ? Math.round((isIconAbove ? 2.1 : isCell ? 1.4 : 1.8) * labelSize) : 0;
  // The detail of a cell has its own column, which `width` and `height` exclude.
  const below = isCell ? undefined : detail;
  const textWidth = Math.max(label?.width ?? 0, below?.width ?? 0);
  const textHeight = (label?.height ?? 0) + (below ? DETAIL_GAP + below.height : 0);
  const iconExtent = iconSize && iconSize + ICON_GAP;
  return {
    label,
    detail,
    iconSize,
    isIconAbove,
    width: isIconAbove ? Math.max(iconSize, textWidth) : iconExtent + textWidth,
    height: isIconAbove ? iconExtent + textHeight : Math.max(iconSize, textHeight),
  };
}

export function measureGraph({ blocks, edges }: Graph, variant: Variant): Measurements {
  return {
    contents: new Map(blocks.map((block) => [block, measureContent(block, variant)])),
    edgeLabels: new Map(
      edges.flatMap((edge) => {
        const label = wrapText(edge.label, 0.8 * variant.wrapWidth, MIN_TEXT_SIZE);
        return label ? [[edge, label]] : [];
      }),
    ),
  };
}
