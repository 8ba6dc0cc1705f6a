import { type CueAction, findCueIndexes } from "../../cue.ts";
import {
  type Color,
  insetRect,
  type Layout,
  type Pose,
  type Reaction,
  type Rect,
  type SceneElement,
  uniteRects,
  type VectorElement,
} from "../../elements.ts";

import { createTextElement, fitText, fitTexts, MIN_TEXT_SIZE } from "../../text-layout.ts";
import type { FormulaScene } from "./schema.ts";
import { locateTerms, type MathToken, type TypesetFormula, typesetTex, UNITS_PER_EM } from "./typeset.ts";

/** The font sizes of a formula. At the minimum, its subscripts are `MIN_TEXT_SIZE`. */
const MIN_SIZE = 40;
const COMFORTABLE_SIZE = 64;
const MAX_SIZE = 150;
const TERM_SIZE = 54;
const TERM_COLORS: Color[] = ["series-1", "series-2", "series-3", "series-4", "series-5", "series-6"];
const LABEL_STYLE = { font: "body", size: 40, minSize: MIN_TEXT_SIZE, leading: 1.25 } as const;
const CARD_GAP = 20;
const CARD_PADDING = 24;
/** The rest of a formula stays readable while a term is highlighted. */
const UNFOCUSED_OPACITY = 0.6;
const SYMBOL_GAP = 36;
const MIN_COLUMN_WIDTH = 500;
const CARD_HEIGHT = { min: 92, max: 132 };
const LEGEND_GAP = 56;
/** The room around a formula for the marker of a term. */
const MARKER_MARGIN = 24;

/** By the index of a term. Undefined for one whose TeX is invalid. */
type Terms = (TypesetFormula | undefined)[];

const getTermColor = (index: number): Color => TERM_COLORS[index % TERM_COLORS.length]!;

function createReactions(scene: FormulaScene, index: number, action: CueAction, pose: Partial<Pose>): Reaction[] {
  return findCueIndexes(scene, String(index + 1), action).map((cue) => ({ cue, pose }));
}

/** A tint behind `box`, visible while the term at `index` is highlighted. */
function drawMarker(scene: FormulaScene, index: number, box: Rect, stroke?: Color): SceneElement[] {
  const reactions = createReactions(scene, index, "highlight", { opacity: 1 });
  const paint = { fill: "accent-soft", stroke, strokeWidth: 4 } as const;
  return reactions.length > 0 ? [{ kind: "shape", shape: "card", box, ...paint, pose: { opacity: 0 }, reactions }] : [];
}

/** The font size at which `formula` fills `area`. */
function fitSize({ box }: TypesetFormula, area: Pick<Rect, "width" | "height">): number {
  return UNITS_PER_EM * Math.min(area.width / box.width, area.height / box.height);
}

/** Draws `tokens` at the font size `size`, where the centre of `frame` is that of `target`. */
function drawTokens(tokens: MathToken[], frame: Rect, size: number, target: Rect, color: Color): VectorElement {
  const scale = size / UNITS_PER_EM;
  // A rule has no extent on one axis.
  const { x, y, width, height } = insetRect(uniteRects(tokens.map(({ box }) => box)), -40);
  const box = {
    x: target.x + target.width / 2 + (x - frame.x - frame.width / 2) * scale,
    y: target.y + target.height / 2 + (y - frame.y - frame.height / 2) * scale,
    width: width * scale,
    height: height * scale,
  };
  const viewBox = [x, y, width, height].map((value) => value.toFixed(1)).join(" ");
  return { kind: "vector", svg: tokens.map(({ svg }) => svg).join(""), viewBox, box, color };
}

/** `tex` on one line, or broken into lines if that makes it considerably larger. */
function fitFormula(tex: string, area: Rect): TypesetFormula | undefined {
  let best = typesetTex(tex);
  for (const size of [84, COMFORTABLE_SIZE, 50, MIN_SIZE]) {
    if (!best || fitSize(best, area) >= Math.min(size, COMFORTABLE_SIZE)) break;
    const broken = typesetTex(tex, area.width / size);
    const minGain = fitSize(best, area) < MIN_SIZE ? 1 : 1.2;
    if (broken && fitSize(broken, area) > minGain * fitSize(best, area)) best = broken;
  }
  return best;
}

/** The formula fitted to `box`, with each term in its colour. */
function drawFormula(scene: FormulaScene, formula: TypesetFormula, terms: Terms, box: Rect): SceneElement[] {
  const size = fitSize(formula, box);
  const draw = (tokens: MathToken[], color: Color): VectorElement => drawTokens(tokens, formula.box, size, box, color);
  const occurrences = locateTerms(formula, terms).flatMap((runs, index) => runs.map((run) => ({ run, index })));
  // A token in nested terms has the colour of the innermost.
  const owners = new Map(
    occurrences
      .toSorted((a, b) => b.run.length - a.run.length)
      .flatMap((occurrence) => occurrence.run.map((token) => [token, occurrence] as const)),
  );
  const [markers, glyphs, strikes]: [SceneElement[], VectorElement[], SceneElement[]] = [[], [], []];
  const plain = formula.tokens.filter((token) => !owners.has(token));
  /** Dims `tokens` at each highlight of a term that does not include them. */
  const createDimming = (tokens: MathToken[]): Reaction[] =>
    (scene.cues ?? []).flatMap(({ action, parts }, cue) => {
      const focused =
        action === "highlight" ? occurrences.filter(({ index }) => parts.includes(String(index + 1))) : [];
      const isDimmed = focused.length > 0 && !focused.some(({ run }) => run.includes(tokens[0]!));
      return isDimmed ? { cue, pose: { opacity: UNFOCUSED_OPACITY } } : [];
    });
  if (plain.length > 0) glyphs.push({ ...draw(plain, "text"), reactions: createDimming(plain) });
  for (const occurrence of occurrences) {
    const { run, index } = occurrence;
    const owned = run.filter((token) => owners.get(token) === occurrence);
    if (owned.length > 0)
      glyphs.push({ ...draw(owned, getTermColor(index)), parts: [String(index + 1)], reactions: createDimming(owned) });
    const termBox = draw(run, "text").box;
    markers.push(...drawMarker(scene, index, insetRect(termBox, -0.02 * size, -0.08 * size)));
    const reactions = createReactions(scene, index, "cross_out", { opacity: 1, drawn: 1 });
    const path = `M${termBox.x} ${termBox.y + termBox.height}l${termBox.width} ${-termBox.height}`;
    const pose = { opacity: 0, drawn: 0 };
    if (reactions.length > 0)
      strikes.push({ kind: "path", box: termBox, path, stroke: "negative", strokeWidth: 6, pose, reactions });
  }
  if (glyphs[0]) glyphs[0].label = scene.tex.replace(/\s+/g, " ");
  return [...markers, ...glyphs, ...strikes];
}

/** A card for each term in `boxes`, with its symbol and its label. */
function layOutLegend(scene: FormulaScene, terms: Terms, boxes: Rect[]): Layout {
  const [first] = boxes;
  if (!first) return { elements: [], fits: true };
  const inner = insetRect(first, CARD_PADDING, 10);
  const sizes = terms.map((term) => {
    const size = term ? Math.min(TERM_SIZE, fitSize(term, { ...inner, width: 0.45 * inner.width })) : 0;
    // A term that is too large for its card is identified by its colour alone.
    return size >= MIN_SIZE ? size : 0;
  });
  const symbolWidth = Math.max(
    48,
    ...terms.map((term, index) => ((term?.box.width ?? 0) * sizes[index]!) / UNITS_PER_EM),
  );
  const labelOffset = CARD_PADDING + symbolWidth + SYMBOL_GAP;
  const labelSize = { width: first.width - labelOffset - CARD_PADDING, height: inner.height };
  const labels = fitTexts(
    boxes.map((_, index) => scene.terms?.[index]?.label ?? ""),
    labelSize,
    LABEL_STYLE,
  );

  const elements = boxes.map((box, index): SceneElement => {
    const [term, size, color] = [terms[index], sizes[index], getTermColor(index)];
    const symbolBox = { ...box, x: box.x + CARD_PADDING, width: symbolWidth };
    const dotBox = insetRect(symbolBox, symbolWidth / 2 - 14, box.height / 2 - 14);
    const labelBox = { ...box, x: box.x + labelOffset, width: labelSize.width };
    const children: SceneElement[] = [
      { kind: "shape", shape: "card", box, fill: "surface" },
      ...drawMarker(scene, index, box, color),
      term && size
        ? drawTokens(term.tokens, term.box, size, symbolBox, color)
        : { kind: "shape", shape: "ellipse", box: dotBox, fill: color },
      createTextElement(labels[index]!, labelBox, { color: "text", verticalAlign: "center" }),
    ];
    return { kind: "group", box, children, parts: [String(index + 1)], entrance: "fade" };
  });
  return { elements, fits: labels.every(({ fits }) => fits) };
}

/** The boxes of as many of `termCount` cards as fit in half of `area`, from y = 0. An incomplete row is centred. */
function placeCards(termCount: number, area: Rect): Rect[] {
  const maxHeight = area.height / 2;
  const maxRowCount = Math.floor(maxHeight / (CARD_HEIGHT.min + CARD_GAP));
  const wideColumnCount = Math.max(1, Math.floor(area.width / MIN_COLUMN_WIDTH));
  const maxColumnCount = Math.max(wideColumnCount, termCount > maxRowCount ? 2 : 1);
  const cardCount = Math.min(termCount, maxColumnCount * maxRowCount);
  const rowCount = Math.ceil(cardCount / maxColumnCount);
  const columnCount = Math.ceil(cardCount / rowCount);
  const rowPitch = Math.min(CARD_HEIGHT.max + CARD_GAP, Math.floor(((rowCount > 1 ? 0.8 : 1) * maxHeight) / rowCount));
  const height = Math.max(CARD_HEIGHT.min, rowPitch - CARD_GAP);
  const columnPitch = (area.width + CARD_GAP) / Math.max(columnCount, Math.min(2, wideColumnCount));
  return Array.from({ length: cardCount }, (_, index) => {
    const row = Math.floor(index / columnCount);
    const rowWidth = Math.min(columnCount, cardCount - row * columnCount) * columnPitch - CARD_GAP;
    const x = area.x + (area.width - rowWidth) / 2 + (index % columnCount) * columnPitch;
    return { x, y: row * (height + CARD_GAP), width: columnPitch - CARD_GAP, height };
  });
}

/** Lays out the formula of `scene` in `area`, above the legend of its terms. */
export function layOutFormula(scene: FormulaScene, area: Rect): Layout {
  const allTerms = scene.terms ?? [];
  const cards = placeCards(allTerms.length, area);
  const legendHeight = cards.length > 0 ? uniteRects(cards).height + LEGEND_GAP : 0;
  const formulaArea = insetRect({ ...area, height: area.height - legendHeight }, MARKER_MARGIN);
  const formula = fitFormula(scene.tex, formulaArea);
  const size = formula ? Math.min(MAX_SIZE, fitSize(formula, formulaArea)) : 0;
  const isTypeset = formula !== undefined && size >= MIN_TEXT_SIZE;
  const fallback = fitText(isTypeset ? "" : scene.tex, formulaArea, {
    font: "code",
    size: 48,
    minSize: MIN_TEXT_SIZE,
    leading: 1.4,
  });
  const height = isTypeset ? (formula.box.height * size) / UNITS_PER_EM : fallback.height;
  const slack = formulaArea.height - height;
  const box = { ...formulaArea, y: formulaArea.y + 0.4 * slack, height };

  const legendY = box.y + height + MARKER_MARGIN + LEGEND_GAP + Math.min(48, 0.25 * slack);
  const terms = allTerms.slice(0, cards.length).map(({ tex }) => typesetTex(tex));
  const legend = layOutLegend(
    scene,
    terms,
    cards.map((card) => ({ ...card, y: legendY + card.y })),
  );
  const children = isTypeset
    ? drawFormula(scene, formula, terms, box)
    : [createTextElement(fallback, box, { color: "text", align: "center" })];
  return {
    elements: [{ kind: "group", box: insetRect(box, -MARKER_MARGIN), children, entrance: "fade" }, ...legend.elements],
    fits: (formula ? size >= MIN_SIZE : fallback.fits) && legend.fits && cards.length === allTerms.length,
  };
}
