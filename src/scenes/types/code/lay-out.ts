import { type CueAction, findCueIndexes } from "../../cue.ts";
import {
  type Color,
  insetRect,
  type Layout,
  type Reaction,
  type Rect,
  type SceneElement,
  type TextElement,
  type TextRun,
} from "../../elements.ts";
import { DIMMED_OPACITY } from "../../motion.ts";
import { MIN_TEXT_SIZE } from "../../text-layout.ts";
import { CARD_PADDING, countLines, fitListing, type Listing, type WrappedRow } from "./fit-listing.ts";
import { detectLanguage, highlightLines, type Language, loadLanguage } from "./highlight.ts";
import { listRows } from "./rows.ts";
import type { CodeScene } from "./schema.ts";
import { getColumnWidth, measureColumns, sliceRuns } from "./wrap.ts";

const BORDER_WIDTH = 2;
const MARKER_WIDTH = 6;
/** An added row appears when the rows below it have almost made room. */
const SLIDE_SECONDS = 0.12;
const CHANGE_STYLES = {
  added: { sign: "+", color: "positive", fill: "positive-soft" },
  removed: { sign: "-", color: "negative", fill: "negative-soft" },
} as const;

function createCodeText(lines: TextRun[][], box: Rect, size: number, color: Color): TextElement {
  return { kind: "text", box, lines, font: "code", size, leading: box.height / lines.length / size, color };
}

const createReveals = (cues: number[]): Reaction[] => cues.map((cue) => ({ cue, pose: { opacity: 1 } }));

/** The title bar of an editor window. */
function drawHeader(bar: Rect, language: Language | undefined): SceneElement[] {
  const y = bar.y + bar.height / 2 - 8;
  const elements: SceneElement[] = [
    { kind: "shape", shape: "rect", box: { ...bar, y: bar.y + bar.height, height: BORDER_WIDTH }, fill: "rule" },
    ...[0, 1, 2].map((index): SceneElement => {
      const box = { x: bar.x + CARD_PADDING.horizontal + 28 * index, y, width: 16, height: 16 };
      return { kind: "shape", shape: "ellipse", box, fill: "rule" };
    }),
  ];
  if (!language) return elements;
  const box = insetRect(bar, CARD_PADDING.horizontal, 10);
  const name = createCodeText([[{ text: language.name }]], box, MIN_TEXT_SIZE, "muted");
  return [...elements, { ...name, align: "right", className: "tick" }];
}

/** The runs of each row. Each version is highlighted as a whole, since a token may span lines. */
function highlightRows(rows: WrappedRow[], language: Language | undefined): TextRun[][] {
  const highlightVersion = (excluded: WrappedRow["change"]): TextRun[][] =>
    highlightLines(
      rows.flatMap(({ change, text }) => (change === excluded ? [] : text)),
      language,
    );
  const current = highlightVersion("removed");
  const previous = rows.some(({ change }) => change === "removed") ? highlightVersion("added") : [];
  return rows.map(({ change, index }) => (change === "removed" ? previous : current)[index] ?? []);
}

/** Draws one row in `box`, which spans the card. */
function drawRow(scene: CodeScene, listing: Listing, row: WrappedRow, runs: TextRun[], box: Rect): SceneElement[] {
  const { size, lineHeight, numberSize, numberWidth, signWidth } = listing;
  const { change, index, ranges } = row;
  const lineId = change === "removed" ? undefined : String(index + 1);
  const parts = [lineId ?? [], change ?? []].flat();
  const listCues = (action: CueAction): number[] => parts.flatMap((part) => findCueIndexes(scene, part, action));
  const [showCues, focusCues, strikeCues] = [listCues("show"), listCues("highlight"), listCues("cross_out")];

  const numberBox = { x: box.x + CARD_PADDING.horizontal, y: box.y, width: numberWidth, height: lineHeight };
  const codeX = numberBox.x + numberWidth + signWidth;
  const codeBox = { ...box, x: codeX, width: box.x + box.width - codeX };
  const lines = ranges.map((range) => sliceRuns(runs, range));
  const texts: SceneElement[] = row.text ? [{ ...createCodeText(lines, codeBox, size, "text"), tag: "pre" }] : [];
  if (lineId) {
    const number = [[{ text: String((scene.firstNumber ?? 1) + index) }]];
    texts.push({ ...createCodeText(number, numberBox, numberSize, "muted"), align: "right", className: "tick" });
  }

  const elements: SceneElement[] = [];
  if (change) {
    const { sign, color, fill } = CHANGE_STYLES[change];
    const signBox = { ...numberBox, x: numberBox.x + numberWidth, width: signWidth };
    const children: SceneElement[] = [
      { kind: "shape", shape: "rect", box, fill },
      { ...createCodeText([[{ text: sign }]], signBox, size, color), align: "center", className: "tick" },
    ];
    // A removed line looks unchanged until its cue.
    const reactions = createReveals(change === "removed" ? [...showCues, ...strikeCues] : []);
    elements.push({ kind: "group", box, children, ...(reactions.length > 0 && { pose: { opacity: 0 }, reactions }) });
  }
  if (focusCues.length > 0) {
    const children: SceneElement[] = [
      // In a diff a fill means a change, and the accent of a theme may be red or green.
      ...(listing.isDiff ? [] : [{ kind: "shape", shape: "rect", box, fill: "accent-soft" } as const]),
      { kind: "shape", shape: "rect", box: { ...box, width: MARKER_WIDTH }, fill: "accent" },
    ];
    elements.push({ kind: "group", box, children, pose: { opacity: 0 }, reactions: createReveals(focusCues) });
  }

  const reactions = (scene.cues ?? []).flatMap(({ action }, cue): Reaction[] =>
    action === "highlight" ? [{ cue, pose: { opacity: change || focusCues.includes(cue) ? 1 : DIMMED_OPACITY } }] : [],
  );
  const entrance = lineId && showCues.length > 0 ? "fade" : undefined;
  elements.push({ kind: "group", box, children: texts, parts, entrance, reactions });

  for (const [lineIndex, line] of strikeCues.length > 0 ? lines.entries() : []) {
    const text = line.map((run) => run.text).join("");
    const measureWidth = (one: string): number => measureColumns(one) * getColumnWidth() * size;
    const width = measureWidth(text.trimStart());
    const [x, y] = [codeX + measureWidth(text) - width, box.y + (lineIndex + 0.5) * lineHeight];
    if (width === 0) continue;
    elements.push({
      kind: "path",
      box: { x, y, width, height: 0 },
      path: `M${x} ${y}h${width}`,
      stroke: "negative",
      pose: { opacity: 0, drawn: 0 },
      reactions: strikeCues.map((cue) => ({ cue, pose: { opacity: 1, drawn: 1 } })),
    });
  }
  return elements;
}

/** Lays out `scene` as the window of an editor in `area`. */
export function layOutCode(scene: CodeScene, area: Rect): Layout {
  const listing = fitListing(listRows(scene), area, scene.firstNumber ?? 1);
  const { rows, size, lineHeight, headerHeight, fits } = listing;
  const language = loadLanguage(scene.language || detectLanguage(scene.code));
  const runsByRow = highlightRows(rows, language);
  const lineCount = Math.max(1, countLines(rows) + (fits ? 0 : 1));
  const height = headerHeight + 2 * CARD_PADDING.vertical + lineCount * lineHeight;
  // Slightly above the middle, which looks centred.
  const top = Math.round(area.y + 0.4 * (area.height - height));
  const card = { ...insetRect(area, Math.floor((area.width - listing.width) / 2), 0), y: top, height };
  const inner = insetRect(card, BORDER_WIDTH, 0);

  // Until the cue of the addition, the rows below an added row take its space.
  const [additionCue] = findCueIndexes(scene, "added", "show");
  let y = card.y + headerHeight + CARD_PADDING.vertical;
  let addedHeight = 0;
  const body = rows.map((row, rowIndex): SceneElement => {
    const box = { ...inner, y, height: row.ranges.length * lineHeight };
    const children = drawRow(scene, listing, row, runsByRow[rowIndex] ?? [], box);
    const element: SceneElement = { kind: "group", box, children };
    y += box.height;
    if (additionCue === undefined) return element;
    if (row.change !== "added")
      return { ...element, pose: { y: -addedHeight }, reactions: [{ cue: additionCue, pose: { y: 0 } }] };
    addedHeight += box.height;
    return { ...element, parts: ["added"], entrance: "fade", delay: SLIDE_SECONDS };
  });
  if (!fits) {
    const box = { ...insetRect(card, CARD_PADDING.horizontal), y, height: lineHeight };
    body.push(createCodeText([[{ text: "…" }]], box, size, "muted"));
  }
  const children: SceneElement[] = [
    { kind: "shape", shape: "card", box: card, fill: "surface", stroke: "rule", strokeWidth: BORDER_WIDTH },
    ...(headerHeight > 0 ? drawHeader({ ...inner, height: headerHeight }, language) : []),
    ...(addedHeight > 0 ? [{ kind: "group", box: card, children: body, clip: true } as const] : body),
  ];
  return { elements: [{ kind: "group", box: card, children, entrance: "fade" }], fits };
}
