import { createRequire } from "node:module";
import type PptxGenJS from "pptxgenjs";
import { findCueIndexes } from "../../scenes/cue.ts";
import type { Rect, SceneElement } from "../../scenes/elements.ts";
import { layOutWithHeading } from "../../scenes/heading.ts";
import { normalizeSlideText } from "../../scenes/html-text.ts";
import { resolvePalette } from "../../scenes/palette.ts";
import { layOutScene, type Scene } from "../../scenes/scene.ts";
import { createStage, type Stage } from "../../scenes/stage.ts";
import { breakLines, MIN_TEXT_SIZE } from "../../scenes/text-layout.ts";
import { readImageUrl } from "../plan-visuals.ts";
import type { PlannedBeat, RenderPlan } from "../render-plan.ts";
import { describeImage, getDisplayedScene } from "./draw-still.ts";
import { addChart, repairChart } from "./pptx/chart.ts";
import { openDeckPackage } from "./pptx/deck-package.ts";
import {
  formatParagraph,
  formatPicture,
  formatTextBody,
  formatTextShape,
  PIXELS_PER_INCH,
  sanitizeText,
  type SlideContext,
} from "./pptx/drawing-ml.ts";
import { createVectorUrl, formatShapes, isTitle } from "./pptx/shapes.ts";
import {
  applyDeckStyle,
  CONTENT_STYLE,
  formatBulletMarker,
  formatFooter,
  type LayoutName,
  LAYOUTS,
} from "./pptx/slide-master.ts";
import { listStillElements, mergeCodeLines } from "./pptx/still-elements.ts";
import { formatTable } from "./pptx/table.ts";

/** The space before an item of a list, as a multiple of the font size. */
const ITEM_GAP = { min: 0.5, max: 1.4 };
const MAX_LIST_SIZE = 56;

/**
 * Builds an editable deck with a slide for each beat of `plan`. pptxgenjs writes the package, sections, notes and
 * charts. The other shapes are added as DrawingML, since it cannot write connectors, theme colours or moved placeholders.
 */
export async function exportPptx(plan: RenderPlan): Promise<Buffer> {
  // Resolved at run time, so that it stays out of the bundle.
  const Presentation: typeof PptxGenJS.default = createRequire(import.meta.url)("pptxgenjs");
  const presentation = new Presentation();
  const style = { theme: plan.theme, palette: resolvePalette(plan.theme), stage: createStage(plan.canvas, plan.lang) };
  const { width, height } = style.stage;
  presentation.defineLayout({ name: "stage", width: width / PIXELS_PER_INCH, height: height / PIXELS_PER_INCH });
  const [title, subject] = [sanitizeText(plan.title), sanitizeText(plan.description)];
  Object.assign(presentation, { layout: "stage", title, subject, author: "", company: "" });
  for (const name of Object.keys(LAYOUTS)) presentation.defineSlideMaster({ title: name });

  const hasSpeakers = new Set(plan.beats.map(({ speaker }) => speaker)).size > 1;
  const sectionTitles = new Set<string>();
  let sectionTitle = "";
  for (const [index, beat] of plan.beats.entries()) {
    if (beat.heading !== plan.beats[index - 1]?.heading) {
      // pptxgenjs finds a section by its title.
      sectionTitle = sanitizeText(beat.heading) || " ";
      if (sectionTitles.has(sectionTitle)) sectionTitle += ` (${index + 1})`;
      sectionTitles.add(sectionTitle);
      presentation.addSection({ title: sectionTitle });
    }
    const slide = presentation.addSlide({ masterName: selectLayout(beat), sectionTitle });
    slide.addNotes(
      sanitizeText(hasSpeakers && beat.speaker && beat.text ? `${beat.speaker}: ${beat.text}` : beat.text),
    );
    const { scene } = getDisplayedScene(beat);
    const stage = { ...style.stage, lang: beat.lang };
    if (scene.type === "chart") addChart(slide, { ...style, stage }, scene, getBodyArea(scene, stage));
  }

  const deck = openDeckPackage((await presentation.write({ outputType: "uint8array" })) as Uint8Array);
  deck.editParts(/^ppt\/charts\/chart\d+\.xml$/, repairChart);
  await applyDeckStyle(deck, style, normalizeSlideText(plan.title));
  for (const [index, beat] of plan.beats.entries())
    await deck.addShapes(`ppt/slides/slide${index + 1}.xml`, async (part) => {
      const context = { ...style, ...part, stage: { ...style.stage, lang: beat.lang } };
      const footer =
        selectLayout(beat) === "Cover" ? [] : formatFooter(context, normalizeSlideText(plan.title), index + 1);
      return [...(await formatBeat(context, beat)), ...footer];
    });
  return deck.toBuffer();
}

function selectLayout(beat: PlannedBeat): LayoutName {
  const { scene } = getDisplayedScene(beat);
  if (beat.visual.type === "image" || scene.type === "title" || scene.type === "section") return "Cover";
  return scene.type === "points" && scene.points.length > 1 ? "Title and Content" : "Title Only";
}

/** The area below the heading of `scene`. */
function getBodyArea({ title }: Scene, stage: Stage): Rect {
  let bodyArea = stage.content;
  layOutWithHeading(title, stage, (area) => ((bodyArea = area), { elements: [], fits: true }));
  return bodyArea;
}

async function formatBeat(context: SlideContext, beat: PlannedBeat): Promise<string[]> {
  const { stage } = context;
  if (beat.visual.type === "image") {
    const box = { x: 0, y: 0, width: stage.width, height: stage.height };
    return [
      await formatPicture(context, { url: await readImageUrl(beat.visual.path), box, label: describeImage(beat) }),
    ];
  }
  const { scene, imageUrl } = getDisplayedScene(beat);
  const { elements } = layOutScene(scene, stage);
  const stillElements = listStillElements(elements, scene);
  const formatTitle = (): Promise<string[]> => formatShapes(context, stillElements.filter(isTitle).slice(0, 1));
  if (scene.type === "chart") return formatTitle();
  if (scene.type === "table") return [...(await formatTitle()), formatTable(context, scene, elements)];
  if (scene.type === "points" && scene.points.length > 1)
    return [...(await formatTitle()), await formatList(context, scene, elements)];
  return formatShapes(context, mergeCodeLines(stillElements), imageUrl);
}

/** The points of `scene` in the content placeholder. The icon of a point in `elements` becomes its bullet. */
async function formatList(
  context: SlideContext,
  scene: Extract<Scene, { type: "points" }>,
  elements: SceneElement[],
): Promise<string> {
  const area = getBodyArea(scene, context.stage);
  const texts = scene.points.map(normalizeSlideText);
  const icons = listStillElements(elements, scene).filter((element) => element.kind === "vector");
  const hasIcons = scene.icons?.some(Boolean) && icons.length === texts.length;
  const getIndent = (size: number): number => (hasIcons ? 1.7 : 1.1) * size;
  const computeHeight = (size: number): number =>
    texts.reduce((sum, text) => {
      const lineCount = breakLines(text, area.width - getIndent(size), { ...CONTENT_STYLE, size }).length;
      return sum + size * (CONTENT_STYLE.leading * lineCount + ITEM_GAP.min);
    }, 0);
  let size = MAX_LIST_SIZE;
  while (size > MIN_TEXT_SIZE && computeHeight(size) > 0.9 * area.height) size -= 2;
  const spareHeight = Math.max(0, 0.9 * area.height - computeHeight(size));
  const gap = Math.min(ITEM_GAP.max * size, ITEM_GAP.min * size + spareHeight / texts.length);

  const paragraphs: string[] = [];
  for (const [index, text] of texts.entries()) {
    const icon = hasIcons && icons[index];
    const image = icon && (await context.addImage(createVectorUrl(context, { ...icon, color: "accent" })));
    const marker = image ? `<a:buSzPct val="120000"/><a:buBlip>${image.blip}</a:buBlip>` : formatBulletMarker(context);
    const bullet = { marker, indent: getIndent(size), gap: index === 0 ? 0 : gap };
    const isCrossedOut = findCueIndexes(scene, String(index + 1), "cross_out").length > 0;
    paragraphs.push(formatParagraph(context, [{ text }], { ...CONTENT_STYLE, size, isCrossedOut }, bullet));
  }
  return formatTextShape(
    context,
    "Content",
    { ...area, y: area.y + gap / 2, height: area.height - gap / 2 },
    formatTextBody(paragraphs, { shrinks: true }),
  );
}
