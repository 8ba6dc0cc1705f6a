import { decodeHTML } from "entities/decode";
import { marked } from "marked";
import { listDisplayedTexts } from "../scenes/scene-lines.ts";
import { extractScene } from "./embed-scene.ts";
import type { ScriptBeat } from "./script.ts";

/** The keys of slides, animations and layouts that contain displayed text. */
const TEXT_KEY =
  /^(?:(?:sub)?[tT]itle|text|body|bullets|items|chips|label|value|unit|change|description|note|quote|author|role|date|headers?|rows|footer|bottomText|reference|caption|low|high|code|content|name|.+(?:Title|Label|Text|Name))$/;
const INVISIBLE_MARKUP =
  /<(style|script)\b[^<>]*>[^]*?(?:<\/\1>|$)|<!--[^]*?(?:-->|$)|<\w+\s[^<>]*?class=["'](?:[\w-]+ )*tick\b[^<>]*>[^<]*/gi;
const INLINE_TAG = /<\/?(?:a|b|i|u|s|em|strong|span|tspan|code|mark|small|su[bp]|del|wbr)\b[^<>]*>/gi;
const SCENE_START_TAG = "<section class='slide scene ";
const MERMAID_SETTING = /^\s*(?:%%|style |classDef |class |linkStyle |click |direction |dateFormat |axisFormat )/;
const MERMAID_LABEL = /"([^"]+)"|[[({|]+([^[\](){}|"]+)[\])}|]+|(?::|\btitle |\bsection | as )(.+)/g;

/** The written form of a beat's narration; `text` may have pronunciations applied. */
export function getSpokenText({ text = "", texts }: ScriptBeat): string {
  return texts?.length ? texts.reduce((all, next) => all + (/[!-~]$/.test(all) ? " " : "") + next) : text;
}

/** The displayed lines of a beat's visual, as plain text. A table row or a chart point is one line. */
export function listDisplayedLines({ image }: ScriptBeat): string[] {
  const scene = extractScene(image);
  return (scene ? listDisplayedTexts(scene) : extractVisualLines(image))
    .map((line) => line.replace(/\s+/g, " ").replace(/^[ |]+|[ |]{1,9}$/g, ""))
    .filter(Boolean);
}

function extractVisualLines(image: ScriptBeat["image"]): string[] {
  switch (image?.type) {
    case "textSlide":
      return collectTexts(image.slide).flatMap(extractMarkdownLines);
    case "markdown":
      return extractDocuments(image.markdown).flatMap(extractMarkdownLines);
    case "html_tailwind":
      return [...extractDocuments(image.html).flatMap(extractHtmlLines), ...collectTexts(image.elements)];
    case "slide":
      return collectTexts(image.slide).flatMap((text) =>
        extractMarkdownLines(text.replace(/\{[a-z]+:([^{}]*)\}/gi, "$1")),
      );
    case "vision":
      return collectTexts(image.data);
    case "chart":
      return [image.title, ...extractChartLines(image.chartData)];
    case "mermaid":
      return [image.title, ...(image.code.kind === "text" ? extractMermaidLines(image.code.text) : [])];
    default:
      return [];
  }
}

const isRecord = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;
const isScalar = (value: unknown): value is string | number => typeof value === "string" || typeof value === "number";
const coerceToArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** A string, an array of lines, or a layout of either. */
function extractDocuments(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (Array.isArray(value) && value.every(isScalar)) return [value.join("\n")];
  return isRecord(value) ? Object.values(value).flatMap(extractDocuments) : [];
}

function collectTexts(value: unknown, key = ""): string[] {
  if (isScalar(value))
    return TEXT_KEY.test(key) && (typeof value === "string" || key === "value") ? [String(value)] : [];
  if (!isRecord(value) || key === "style" || key === "theme") return [];
  if (key === "chartData") return extractChartLines(value);
  if (value.type === "mermaid" && typeof value.code === "string")
    return [...collectTexts(value.title, "title"), ...extractMermaidLines(value.code)];
  if (Array.isArray(value))
    return value.flatMap((item) =>
      Array.isArray(item) ? collectTexts(item, key).join(" | ") : collectTexts(item, key),
    );
  return Object.entries(value).flatMap(([name, inner]) => collectTexts(inner, name));
}

function extractMarkdownLines(markdown: string): string[] {
  const drawn = markdown.replace(/```mermaid\n([^`]*)```/g, (_, code: string) =>
    extractMermaidLines(code).join("\n\n"),
  );
  return extractHtmlLines(marked.parse(drawn, { async: false }));
}

function extractHtmlLines(html: string): string[] {
  // The line breaks of a scene are layout, and may fall inside a sentence.
  return (html.startsWith(SCENE_START_TAG) ? html.replace(/(?<=[!-~])<br>/g, " ").replaceAll("<br>", "") : html)
    .replace(INVISIBLE_MARKUP, "<br>")
    .replace(/<\/t[dh]>\s*/gi, " | ")
    .replace(/<t[dh]\b[^<>]*>/gi, "")
    .replace(INLINE_TAG, "")
    .split(/<[a-z/!][^<>]*>|\n/i)
    .map((line) => decodeHTML(line));
}

function extractChartLines({ data, options }: Record<string, unknown>): string[] {
  const labels = coerceToArray(isRecord(data) && data.labels).map(String);
  const points = coerceToArray(isRecord(data) && data.datasets)
    .filter(isRecord)
    .flatMap((series) =>
      coerceToArray(series.data).map((point, index) =>
        [series.label, labels[index], ...(isRecord(point) ? [point.x, point.y] : [point])].filter(isScalar).join(" | "),
      ),
    );
  return [...collectTexts(options), ...(points.length > 0 ? points : labels)];
}

function extractMermaidLines(code: string): string[] {
  return code
    .split("\n")
    .filter((line) => !MERMAID_SETTING.test(line))
    .flatMap((line) => {
      const labels = Array.from(
        line.slice(0, 1000).matchAll(MERMAID_LABEL),
        (match) => match[1] ?? match[2] ?? match[3],
      );
      return extractHtmlLines(labels.join(" | "));
    });
}
