import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { CallsheetError, getLocalizedMessage } from "../../messages/callsheet-error.ts";
import { pdfMessages } from "../../messages/pdf.ts";
import { findMaxBy, sumValues } from "../../text/counts.ts";
import { UNSPACED_CHARACTER } from "../../text/markup.ts";
import type { LoadedDocument } from "../format.ts";
import { findAll, parseXml, type XmlElement } from "../xml.ts";
import { UNREADABLE_SYMBOL } from "./fonts.ts";
import { type Box, getCenterX, getCenterY, getHeight, getWidth } from "./geometry.ts";
import { OCR_DPI, rasterizePage } from "./rasterize.ts";
import { countCharacters, findDominantSize, type Page, type Run } from "./run.ts";
import { runTesseract } from "./tesseract.ts";

interface Recognition extends Omit<Page, "index"> {
  /** Tesseract's, from 0 to 100, averaged over the page's characters. */
  confidence: number;
}

type Word = Box & { text: string; confidence: number };
type OcrLine = Box & { size: number; slope: number; words: Word[] };

/** A line below this is taken for noise in a picture. */
const MIN_LINE_CONFIDENCE = 45;
/** A word below its threshold is unreadable. A wrong digit does more harm than a wrong letter, and shows less. */
const MIN_WORD_CONFIDENCE = 10;
const MIN_NUMBER_CONFIDENCE = 50;
/** What Tesseract reads for a bullet. */
const BULLET = /^[¢©®°«»e]$/;
const POINTS_PER_PIXEL = 72 / OCR_DPI;

/** In the order in which they are tried. One at a time is more accurate than `jpn+eng`. */
const LANGUAGES = ["eng", "jpn", "jpn_vert"];
/** From this confidence, no other language or orientation is tried. */
const GOOD_CONFIDENCE = 80;
/** Below this confidence, the page counts as unread. */
const MIN_CONFIDENCE = 65;
const MIN_CHARACTER_COUNT = 8;

/** Converts a page of Tesseract's hOCR to runs. Skewed and vertical lines are rotated to run left to right. */
function parseHocr(hocr: string): Recognition {
  const [pageElement] = findAll(parseXml(hocr), "div");
  const page = parseBox(pageElement);
  const paragraphs = findAll(pageElement, "p").map(({ children }) => children.flatMap(parseLine));
  const lines = paragraphs.flat();
  const isVertical = computeMedian(lines, (line) => getHeight(line) - getWidth(line)) > 0;
  const angle = isVertical ? Math.PI / 2 : Math.atan(computeMedian(lines, ({ slope }) => slope));
  const [sine, cosine] = [Math.sin(angle), Math.cos(angle)];
  const getSize = (line: OcrLine): number => estimateFontSize(line, isVertical);
  const bodySize = computeMedian(lines, getSize);
  // Measured sizes vary with the letters on a line, and less so over a paragraph.
  const sizes = new Map(
    paragraphs.flatMap((paragraph) => {
      const size = computeMedian(paragraph, getSize);
      const isBodySize = Math.abs(size / bodySize - 1) < (paragraph.length > 1 ? 0.12 : 0.25);
      return paragraph.map((line) => [line, isBodySize ? bodySize : size]);
    }),
  );
  const runs = lines
    .filter(({ words }) => computeConfidence(words) >= MIN_LINE_CONFIDENCE)
    .flatMap((line) => {
      const size = sizes.get(line) ?? bodySize;
      const y = (isVertical ? page.right : 0) + getCenterY(line) * cosine - getCenterX(line) * sine + 0.3 * size;
      const lineRuns: Run[] = [];
      for (const word of line.words) {
        const center = getCenterX(word) * cosine + getCenterY(word) * sine;
        const width = isVertical ? getHeight(word) : getWidth(word);
        const [left, right] = [center - width / 2, center + width / 2];
        const minConfidence = /\d/.test(word.text) ? MIN_NUMBER_CONFIDENCE : MIN_WORD_CONFIDENCE;
        const isBullet = word === line.words[0] && BULLET.test(word.text) && /^\p{Lu}/u.test(line.words[1]?.text ?? "");
        const text = isBullet ? "•" : word.confidence < minConfidence ? UNREADABLE_SYMBOL : word.text;
        const run = lineRuns.at(-1);
        const isUnspaced = UNSPACED_CHARACTER.test((run?.text.slice(-1) ?? "") + word.text.charAt(0));
        if (run && left - run.right < (isUnspaced ? 2 : 1.2) * size) {
          run.text += isUnspaced ? text : ` ${text}`;
          run.right = Math.max(run.right, right);
        } else
          lineRuns.push({ text, left, right, y, size, font: "ocr", isMonospace: false, isBold: false, isMath: false });
      }
      return lineRuns;
    });
  const confidence = computeConfidence(lines.flatMap(({ words }) => words));
  return { runs, isVertical, height: isVertical ? page.right : page.bottom, confidence };
}

/** Tesseract derives its size from Latin ascenders. For Japanese, the pitch of the characters is more exact. */
function estimateFontSize({ left, right, top, bottom, size, words }: OcrLine, isVertical: boolean): number {
  const characters = Array.from(words.map(({ text }) => text).join(""));
  const wideCount = characters.filter((character) => UNSPACED_CHARACTER.test(character)).length;
  const [length, thickness] = isVertical ? [bottom - top, right - left] : [right - left, bottom - top];
  if (wideCount < characters.length / 2) return isVertical ? thickness : size;
  return Math.min((2 * length) / (characters.length + wideCount), 1.2 * thickness);
}

/** The numbers of the property `name` in the `title` of an hOCR `element`. */
function parseProperty(element: XmlElement | undefined, name: string): number[] {
  return (
    new RegExp(String.raw`\b${name} ([-\d. ]+)`)
      .exec(element?.attributes.title ?? "")?.[1]
      ?.split(" ")
      .map(Number) ?? []
  );
}

function parseBox(element: XmlElement | undefined): Box {
  const [left = 0, top = 0, right = 0, bottom = 0] = parseProperty(element, "bbox").map(
    (pixels) => pixels * POINTS_PER_PIXEL,
  );
  return { left, top, right, bottom };
}

function parseLine(line: XmlElement): OcrLine[] {
  const words = line.children
    .map((word) => ({ ...parseBox(word), text: word.text.trim(), confidence: parseProperty(word, "x_wconf")[0] ?? 0 }))
    .filter(({ text }) => text !== "");
  const [[size], [slope = 0]] = [parseProperty(line, "x_size"), parseProperty(line, "baseline")];
  return size && words.length > 0 ? [{ ...parseBox(line), size: size * POINTS_PER_PIXEL, slope, words }] : [];
}

function computeConfidence(words: Word[]): number {
  return sumValues(words.map(({ text, confidence }) => text.length * confidence)) / (countCharacters(words) || 1);
}

/** The median over the words of `lines`, so that short lines count less. */
function computeMedian(lines: OcrLine[], getValue: (line: OcrLine) => number): number {
  const values = lines.flatMap((line) => line.words.map(() => getValue(line))).toSorted((a, b) => a - b);
  return values[values.length >> 1] ?? 0;
}

/** Shared by all documents, so that a server's requests do not multiply the processes. */
const limitConcurrency = pLimit(Math.min(4, availableParallelism()));

/**
 * Reads the pages at `pageIndexes` with Tesseract's `models`, and returns those that have legible text. Their type is
 * scaled to `bodySize`, the size of the document's other text, if it has any.
 */
export async function recognizePages(
  { bytes, name }: LoadedDocument,
  pageIndexes: number[],
  options: { models: string[]; bodySize?: number; signal?: AbortSignal },
): Promise<Page[]> {
  const { models } = options;
  const failure = new AbortController();
  const signal = AbortSignal.any(options.signal ? [options.signal, failure.signal] : [failure.signal]);
  let languages = LANGUAGES.filter((language) => models.includes(language));

  async function recognizeImage(image: Uint8Array, candidates: string[]): Promise<Recognition[]> {
    const results: Recognition[] = [];
    for (const language of candidates) {
      const result = parseHocr(await runTesseract(image, ["-l", language, "-c", "tessedit_create_hocr=1"], signal));
      results.push(result);
      // The next page is most likely in the same language.
      if (result.confidence >= GOOD_CONFIDENCE)
        languages = [language, ...languages.filter((each) => each !== language)];
      if (result.confidence >= GOOD_CONFIDENCE || result.confidence === 0) break;
    }
    return results;
  }

  async function recognizePage(index: number): Promise<Page[]> {
    signal.throwIfAborted();
    const image = await rasterizePage(bytes, index + 1, 0, signal);
    const results = await recognizeImage(image, languages);
    if (results.every(({ confidence }) => confidence < GOOD_CONFIDENCE) && models.includes("osd")) {
      // Orientation detection fails on a page with little text.
      const orientation = await runTesseract(image, ["--psm", "0"], signal).catch(() => "");
      const rotation = Number(/^Rotate: (\d+)/m.exec(orientation)?.[1] ?? 0);
      if (rotation > 0)
        results.push(...(await recognizeImage(await rasterizePage(bytes, index + 1, rotation, signal), languages)));
    }
    const best = findMaxBy(results, ({ confidence }) => confidence);
    if (!best || best.confidence < MIN_CONFIDENCE || countCharacters(best.runs) < MIN_CHARACTER_COUNT) return [];
    return [{ ...best, index }];
  }

  const recognizeOrAbort = (index: number): Promise<Page[]> =>
    limitConcurrency(recognizePage, index).catch((cause: unknown) => {
      options.signal?.throwIfAborted();
      const message = pdfMessages.ocrFailed(name, index + 1, getLocalizedMessage(cause).en);
      failure.abort(new CallsheetError("source", message, { cause }));
      throw failure.signal.reason;
    });
  const pages = (await Promise.all(pageIndexes.map(recognizeOrAbort))).flat();
  const bodySize = options.bodySize ?? findDominantSize(pages.flatMap(({ runs }) => runs));
  for (const { runs } of pages) {
    const pageSize = findDominantSize(runs);
    for (const run of runs) if (run.size === pageSize && Math.abs(pageSize / bodySize - 1) < 0.3) run.size = bodySize;
  }
  return pages;
}
