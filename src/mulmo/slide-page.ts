import { beatToHtml, MulmoPresentationStyleMethods } from "mulmocast/browser";
import type { ParsedBeat, ParsedScript } from "./check/parse-script.ts";

/** Renders the same HTML page as mulmocast for a `markdown` or `textSlide` beat. */
export function renderSlidePage(script: ParsedScript, beat: ParsedBeat): string {
  const slide = beat.image?.type === "textSlide" ? beat.image.slide : null;
  const top = script.canvasSize.height * (slide?.subtitle ? 0.4 : 0.45);
  const css = [
    MulmoPresentationStyleMethods.getTextSlideStyle(script, beat),
    slide && !slide.bullets?.length ? `body{margin-top:${top}px}` : "",
  ];
  return renderHtmlPage(css.join("\n"), beatToHtml(beat, { idPrefix: "beat" })?.html ?? "");
}

/** A page that fills its window and does not scroll. */
export function renderHtmlPage(css: string, body: string): string {
  const sheet = `${css.replace(/<\/style/gi, "<\\/style")}\nhtml{height:100%;margin:0;padding:0;overflow:hidden}`;
  return `<html><head><meta charset="utf-8"><style>${sheet}</style></head><body>${body}</body></html>`;
}
