import { setImmediate } from "node:timers/promises";
import { getDocumentProxy, getResolvedPDFJS } from "unpdf";
import { CallsheetError } from "../../messages/callsheet-error.ts";
import { pdfMessages } from "../../messages/pdf.ts";
import { sourceMessages } from "../../messages/sources.ts";
import { sumValues } from "../../text/counts.ts";
import type { Localized } from "../../text/localized.ts";
import { checkLimit, type ExtractedDocument, type LoadedDocument } from "../format.ts";
import { computePdfDigest, formatFigureReference } from "./figure-reference.ts";
import { type Figure, findFigures } from "./figures.ts";
import { createFont, type FontData, type LoadedFont, UNREADABLE_SYMBOL } from "./fonts.ts";
import { mergeFormulas } from "./formulas.ts";
import {
  type Box,
  containsCenter,
  getCenterY,
  getHeight,
  getWidth,
  type Glyph,
  IDENTITY,
  multiplyMatrices,
} from "./geometry.ts";
import { analyzeLayout } from "./layout.ts";
import { interpretOperators, type OperatorContext, type Shape } from "./operators.ts";
import { resolvePdfjsDirectory } from "./rasterize.ts";
import { buildRuns, countCharacters, findDominantSize, type Page } from "./run.ts";
import { listTesseractModels } from "./tesseract.ts";
import { type Annotation, applyMarkup, eraseStruckText, selectVisibleGlyphs } from "./visibility.ts";
import { splitWritingModes } from "./writing-modes.ts";

const MAX_UNMAPPED_SHARE = 0.2;
const MAX_RULE_THICKNESS = 3;
/** The share of the page height, at each end, in which a scanner or an archive stamps its own text. */
const STAMP_MARGIN = 0.1;
/** So many small filled curves on a page without text are taken for outlined letters. */
const MIN_OUTLINE_COUNT = 100;

// pdf.js needs this method to load a font for an operator list. Node 20 lacks it, and unpdf has no polyfill.
if (!("transferToFixedLength" in ArrayBuffer.prototype))
  Object.defineProperty(ArrayBuffer.prototype, "transferToFixedLength", {
    value(this: ArrayBuffer, length = this.byteLength): ArrayBuffer {
      const bytes = new Uint8Array(length);
      bytes.set(new Uint8Array(structuredClone(this, { transfer: [this] })).subarray(0, length));
      return bytes.buffer;
    },
    writable: true,
    configurable: true,
  });

type PdfPage = Awaited<ReturnType<Awaited<ReturnType<typeof getDocumentProxy>>["getPage"]>>;
type DocumentContext = Pick<OperatorContext, "operatorNames" | "isLayerVisible"> & { fonts: Map<string, LoadedFont> };

interface PageContent {
  /** One for each writing mode on the page. */
  layers: Page[];
  figures: Figure[];
  /** Why only OCR can read the page: it is a picture, or its fonts map to no characters. */
  ocrReason?: "scanned" | "unmapped";
  /** Nothing is drawn. pdf.js reports no error for a corrupt content stream, so it looks the same as a blank page. */
  isEmpty?: boolean;
}

const MAX_OCR_PAGES = 200;
const MIN_CHARACTERS_PER_PAGE = 5;
/** The placeholder titles that authoring tools write by default. */
const PLACEHOLDER_TITLE =
  /^(?:untitled|unknown|about:blank|microsoft |powerpoint |(?:document|slide|presentation) ?\d*$|無題|スライド ?\d)|\.[a-z]{2,4}$|[\\_\uFFFD]|:\/\//i;

/** A PDF's text in reading order, with its footnotes gathered at the end. Scanned pages are read by OCR. */
export async function parsePdf(loaded: LoadedDocument, signal?: AbortSignal): Promise<ExtractedDocument> {
  const { contents, title: metadataTitle, author } = await readPages(loaded, signal);
  const pictures = attachFigures(contents, loaded);
  const { pages, notes } = await applyOcr(loaded, contents, signal);
  if (pages.every(({ runs }) => runs.every(({ text }) => text.trim() === "")))
    throw new CallsheetError("source", pdfMessages.noContent(loaded.name));
  const emptyIndexes = contents.flatMap(({ isEmpty }, index) => (isEmpty ? [index] : []));
  if (emptyIndexes.length > 0) notes.push(pdfMessages.emptyPages(emptyIndexes));
  const { markdown, title, date } = analyzeLayout(pages);
  const validTitle =
    /\p{L}{2}/u.test(metadataTitle) && !PLACEHOLDER_TITLE.test(metadataTitle) ? metadataTitle : undefined;
  const text = pages.flatMap(({ runs }) => runs.map((run) => run.text)).join("");
  return {
    markdown,
    // The metadata preserves the letter case of a title that is set in capitals.
    title: title === undefined || title.toLowerCase() === validTitle?.toLowerCase() ? validTitle : title,
    // It is often only the name of the account that created the file.
    author: author && text.includes(author) ? author : undefined,
    date,
    notes,
    pictures,
  };
}

/** Marks the caption of each figure with an address, and returns the figures' references by address. */
function attachFigures(contents: PageContent[], { bytes, base }: LoadedDocument): Record<string, string> {
  // A piped document cannot be read again for cropping.
  if (base === null || contents.every(({ figures }) => figures.length === 0)) return {};
  const digest = computePdfDigest(bytes);
  const entries = contents.flatMap(({ figures, layers }, pageIndex) =>
    figures.flatMap(({ box, captionLines, anchor }, index) => {
      const run = layers[0]?.runs.find(({ left, y }) => Math.abs(left - anchor.left) < 1 && Math.abs(y - anchor.y) < 2);
      if (!run) return [];
      const address = `page-${pageIndex + 1}-figure-${index + 1}`;
      run.figures = [{ address, captionLines }];
      return [[address, formatFigureReference(pageIndex + 1, box, digest)]];
    }),
  );
  return Object.fromEntries(entries);
}

/** Reads the positioned text of each page, and the document's metadata. */
async function readPages(
  { bytes, name }: LoadedDocument,
  signal?: AbortSignal,
): Promise<{ contents: PageContent[]; title: string; author: string }> {
  const directory = resolvePdfjsDirectory();
  let pdf: Awaited<ReturnType<typeof getDocumentProxy>> | undefined;
  try {
    pdf = await getDocumentProxy(new Uint8Array(bytes), {
      // Without the CMaps, Japanese text vanishes with no error.
      cMapUrl: `${directory}/cmaps/`,
      cMapPacked: true,
      standardFontDataUrl: `${directory}/standard_fonts/`,
      // Decoding images would take most of the time.
      maxImageSize: 0,
      // Otherwise pdf.js converts each glyph to a path, which takes a quarter of its time.
      disableFontFace: false,
      verbosity: 0,
    });
    checkLimit(name, "pages", pdf.numPages);
    // There is no DOM to load fonts into, and after failing to, pdf.js would fall back to converting glyphs to paths.
    Object.assign(pdf._transport.fontLoader, { bind: async () => {} });
    const optionalContent = await pdf.getOptionalContentConfig();
    const context: DocumentContext = {
      operatorNames: new Map(Object.entries((await getResolvedPDFJS()).OPS).map(([key, code]) => [code, key])),
      isLayerVisible: (group) => Boolean(optionalContent.isVisible(group)),
      fonts: new Map(),
    };
    const contents: PageContent[] = [];
    for (let index = 0, characterCount = 0; index < pdf.numPages; index++) {
      // pdf.js runs in microtasks only, which would starve the event that aborts `signal`.
      await setImmediate(undefined, { signal });
      const content = await readPage(await pdf.getPage(index + 1), index, context);
      characterCount += countCharacters(content.layers.flatMap(({ runs }) => runs));
      checkLimit(name, "characters", characterCount);
      contents.push(content);
    }
    const { Title, Author }: { Title?: unknown; Author?: unknown } = (await pdf.getMetadata()).info;
    return {
      contents,
      title: typeof Title === "string" ? Title : "",
      author: typeof Author === "string" ? Author : "",
    };
  } catch (cause) {
    signal?.throwIfAborted();
    if (cause instanceof CallsheetError) throw cause;
    const isLocked = cause instanceof Error && cause.name === "PasswordException";
    const message = isLocked ? sourceMessages.passwordProtected(name) : sourceMessages.damaged(name, "PDF");
    throw new CallsheetError("source", message, { cause });
  } finally {
    await pdf?.loadingTask.destroy();
  }
}

async function readPage(page: PdfPage, index: number, { fonts, ...context }: DocumentContext): Promise<PageContent> {
  const { AnnotationMode } = await getResolvedPDFJS();
  const operators = await page.getOperatorList({ annotationMode: AnnotationMode.DISABLE });
  const annotations: Annotation[] = await page.getAnnotations();
  const viewport = page.getViewport({ scale: 1 });
  const matrix = multiplyMatrices(IDENTITY, viewport.transform);
  const pageBox = { left: 0, top: 0, right: viewport.width, bottom: viewport.height };
  function getFont(id: string): LoadedFont {
    const font = fonts.get(id) ?? createFont(id, page.commonObjs.has(id) ? (page.commonObjs.get(id) as FontData) : {});
    fonts.set(id, font);
    return font;
  }
  const drawing = interpretOperators(operators, { ...context, matrix, pageBox, getFont });
  page.cleanup();

  const visibleGlyphs = selectVisibleGlyphs(drawing, pageBox);
  const figures = findFigures(visibleGlyphs, drawing.shapes, pageBox);
  // The labels of a figure mean nothing as running text.
  const textGlyphs = visibleGlyphs.filter((glyph) => !figures.some(({ box }) => containsCenter(box, glyph)));
  const glyphs = applyMarkup(textGlyphs, drawing.shapes, annotations, matrix);
  const layers = splitWritingModes({ glyphs, rules: drawing.shapes.filter(isRule) }, pageBox).map((layer) => {
    const rules = layer.rules.filter(({ left, right, top, bottom }) => right - left > 2 * (bottom - top));
    const runs = buildRuns(mergeFormulas({ rules, glyphs: eraseStruckText({ ...layer, rules }) }));
    return { index, height: layer.height, isVertical: layer.isVertical, runs };
  });
  if (drawing.glyphs.length + drawing.shapes.length + glyphs.length === 0) return { layers, figures, isEmpty: true };
  const unmappedCount = visibleGlyphs.filter(({ text }) => text === UNREADABLE_SYMBOL).length;
  if (unmappedCount > Math.max(3, MAX_UNMAPPED_SHARE * visibleGlyphs.length))
    return { layers, figures: [], ocrReason: "unmapped" };
  return { layers, figures, ocrReason: isScanned(visibleGlyphs, drawing.shapes, pageBox) ? "scanned" : undefined };
}

function isRule({ kind, color, left, right, top, bottom, lineWidth }: Shape): boolean {
  const [thickness, length] = [Math.min(right - left, bottom - top), Math.max(right - left, bottom - top)];
  return kind !== "image" && color !== "#ffffff" && thickness + lineWidth < MAX_RULE_THICKNESS && length > 2;
}

/** Whether the page is a picture, or outlined letters, with no text except for a stamp in its margin. */
function isScanned(glyphs: Glyph[], shapes: Shape[], { right: width, bottom: height }: Box): boolean {
  if (glyphs.some((glyph) => Math.abs(getCenterY(glyph) / height - 0.5) < 0.5 - STAMP_MARGIN)) return false;
  const images = shapes.filter(({ kind }) => kind === "image");
  const imageArea = sumValues(images.map((image) => getWidth(image) * getHeight(image)));
  if (glyphs.length > 0) return imageArea > 0.7 * width * height && glyphs.every(({ size }) => size < 14);
  const outlineCount = shapes.filter(({ kind, isRectangle }) => kind === "fill" && !isRectangle).length;
  return imageArea > 0.05 * width * height || outlineCount >= MIN_OUTLINE_COUNT;
}

/** Replaces the pages that need OCR with the OCR results. Throws if these are empty and no other page has text. */
async function applyOcr(
  loaded: LoadedDocument,
  contents: PageContent[],
  signal?: AbortSignal,
): Promise<{ pages: Page[]; notes: Localized[] }> {
  const { name } = loaded;
  const ocrIndexes = contents.flatMap(({ ocrReason }, index) => (ocrReason ? [index] : []));
  const textPages = contents.flatMap(({ ocrReason, layers }) => (ocrReason ? [] : layers));
  if (ocrIndexes.length === 0) return { pages: textPages, notes: [] };
  const textRuns = textPages.flatMap(({ runs }) => runs);
  const hasText = countCharacters(textRuns) >= MIN_CHARACTERS_PER_PAGE * contents.length;

  let models: string[];
  try {
    models = await listTesseractModels(signal);
  } catch (cause) {
    signal?.throwIfAborted();
    if (hasText) return { pages: textPages, notes: [pdfMessages.pagesNeedOcr(ocrIndexes)] };
    const isUnmapped = contents.some(({ ocrReason }) => ocrReason === "unmapped");
    const message = isUnmapped ? pdfMessages.fontsNeedOcr(name) : pdfMessages.scanNeedsOcr(name);
    throw new CallsheetError("source", message, { cause });
  }
  if (ocrIndexes.length > MAX_OCR_PAGES)
    throw new CallsheetError("source", pdfMessages.tooManyScannedPages(name, MAX_OCR_PAGES));

  const { recognizePages } = await import("./ocr.ts");
  const bodySize = hasText ? findDominantSize(textRuns) : undefined;
  const ocrPages = await recognizePages(loaded, ocrIndexes, { models, bodySize, signal });
  const recognized = new Set(ocrPages.map(({ index }) => index));
  const languages = models.filter((model) => model !== "osd");
  if (recognized.size === 0 && !hasText)
    throw new CallsheetError("source", pdfMessages.nothingRecognized(name, languages));
  const unreadIndexes = ocrIndexes.filter((index) => !recognized.has(index));
  return {
    pages: [...textPages, ...ocrPages].toSorted((a, b) => a.index - b.index),
    notes: [
      ...(recognized.size > 0 ? [pdfMessages.readByOcr([...recognized])] : []),
      ...(unreadIndexes.length > 0 ? [pdfMessages.pagesNotRecognized(unreadIndexes)] : []),
    ],
  };
}
