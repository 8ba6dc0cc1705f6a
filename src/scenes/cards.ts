import { insetRect, type Rect, type TextElement } from "./elements.ts";
import { centerVertically, divideRect } from "./rows.ts";
import { createTextElement, fitTexts } from "./text-layout.ts";

const PADDING = 40;
const BADGE_GAP = 36;

export interface Card {
  box: Rect;
  badgeBox: Rect;
  text: TextElement;
}

/** One card for each of `texts` side by side, with a square badge above its text. Undefined if they would be cramped. */
export function fitCards(texts: string[], area: Rect, gap: number, badgeSize: number): Card[] | undefined {
  const columns = divideRect(area, "horizontal", texts.length, gap);
  const padding = texts.length > 4 ? 0.7 * PADDING : PADDING;
  const width = (columns[0]?.width ?? 0) - 2 * padding;
  if (texts.length < 2 || width < 200) return undefined;
  const frameHeight = 2 * padding + badgeSize + BADGE_GAP;
  const size = [60, 56, 50][texts.length - 2] ?? 44;
  const style = {
    font: "body",
    size,
    minSize: Math.max(42, size - 10),
    leading: 1.28,
    maxLineCount: texts.length > 3 ? 3 : 4,
  } as const;
  const blocks = fitTexts(texts, { width, height: area.height - frameHeight }, style);
  if (blocks.some(({ fits, splitsWord }) => !fits || splitsWord)) return undefined;

  const textHeight = Math.max(...blocks.map(({ height }) => height));
  const height = Math.min(area.height, Math.max(texts.length > 3 ? 420 : 520, frameHeight + textHeight));
  return blocks.map((block, index) => {
    const box = centerVertically(columns[index]!, height);
    const inner = insetRect(box, padding);
    const text = createTextElement(block, { ...inner, y: inner.y + inner.height - textHeight }, { color: "text" });
    return { box, badgeBox: { ...inner, width: badgeSize, height: badgeSize }, text };
  });
}
