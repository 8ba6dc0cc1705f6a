import { redactUrl } from "../../access/redact-url.ts";
import type { ParsedBeat, ParsedScript } from "./parse-script.ts";
import { extractTags, isMermaid, joinHtmlTokens, tokenizeSlide } from "./slide-tokens.ts";

/** The libraries that mulmocast loads from a CDN to draw each type. */
const LIBRARIES: Record<string, string> = {
  chart: "Chart.js",
  mermaid: "Mermaid",
  slide: "Tailwind CSS",
  html_tailwind: "Tailwind CSS",
  vision: "Tailwind CSS",
};
const RESOURCE_URL = /(?:\b(?:src|srcset|poster|href) ?= ?|url\( ?|@import )["']?((?:https?:)?\/\/[^\s"'()<>]+)/gi;

/** The URLs and libraries that rendering `beat` fetches. */
export function listBeatDownloads(beat: ParsedBeat): string[] {
  const { image } = beat;
  const tokens = tokenizeSlide(beat);
  const isLayout = image?.type === "markdown" && typeof image.markdown === "object" && !Array.isArray(image.markdown);
  const library = LIBRARIES[tokens.some(isMermaid) ? "mermaid" : isLayout ? "slide" : (image?.type ?? "")];
  const html = joinHtmlTokens(tokens);
  const markup = [...extractTags(html).filter((tag) => !/^<a\s/i.test(tag)), ...(html.match(/<style[^<]*/gi) ?? [])];
  const pictures = tokens.flatMap((token) =>
    token.type === "image" && /^https?:/i.test(token.href) ? token.href : [],
  );
  const urls = [
    ...collectSourceUrls(beat),
    ...pictures,
    ...extractResourceUrls([...markup, beat.textSlideParams?.cssStyles]),
  ];
  return [...(library ? [library] : []), ...formatPublicUrls(urls)];
}

/** The URLs of the script-level music, images and fonts. */
export function listStyleDownloads(script: Partial<ParsedScript>): string[] {
  return formatPublicUrls([
    ...collectSourceUrls({ ...script, beats: [] }),
    ...extractResourceUrls([script.textSlideParams?.cssStyles]),
  ]);
}

function formatPublicUrls(urls: string[]): string[] {
  return [...new Set(urls.filter((url) => !url.startsWith("data:")).map(redactUrl))];
}

function extractResourceUrls(markup: (string | string[] | undefined)[]): string[] {
  return Array.from(markup.flat().join("\n").matchAll(RESOURCE_URL), ([, url = ""]) => url);
}

function collectSourceUrls(value: unknown): string[] {
  if (typeof value !== "object" || value === null) return [];
  if ("kind" in value && value.kind === "url" && "url" in value) return [String(value.url)];
  return Object.entries(value).flatMap(([key, inner]) =>
    key === "backgroundImage" && typeof inner === "string" ? [inner] : collectSourceUrls(inner),
  );
}
