import { createRequire } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { assignVoices } from "../mulmo/assign-voices.ts";
import type { ParsedScript } from "../mulmo/check/parse-script.ts";
import { embedScene } from "../mulmo/embed-scene.ts";
import { collectPathSources } from "../mulmo/style-assets.ts";
import { drawScene } from "../scenes/render-html.ts";
import { splitIntoChunks } from "../speech/text-chunks.ts";

export function resolveMulmocastAsset(name: string): { kind: "path"; path: string } {
  return { kind: "path", path: createRequire(import.meta.url).resolve(`mulmocast/assets/${name}`) };
}

/** Mutates `script` so that it depends neither on `directory` nor on mulmocast's default downloads. */
export function detachScript(script: ParsedScript, directory: string): void {
  delete script.$mulmocast.credit;
  for (const source of collectPathSources(script)) source.path = resolve(directory, source.path);
  for (const { image } of script.beats) {
    if (image?.type !== "html_tailwind" || !image.html) continue;
    image.html = [image.html]
      .flat()
      .join("\n")
      .replace(/(?<=\bsrc=["'])[^"':]+(?=["'])/g, (path) => pathToFileURL(resolve(directory, path)).href);
  }

  const { speakers } = script.speechParams;
  const speakerNames = [...new Set(script.beats.flatMap(({ speaker, hidden }) => (hidden ? [] : (speaker ?? []))))];
  if (speakerNames.some((name) => !(name in speakers))) script.speechParams.speakers = assignVoices(speakerNames, {});
}

/**
 * Mutates `script` to use no paid image or translation service. Returns the numbers of the beats given a fallback slide.
 */
export function removePaidServices(script: ParsedScript): number[] {
  if (script.captionParams?.lang) script.captionParams.lang = script.lang;
  const used = JSON.stringify(script.beats.map(({ image }) => image));
  for (const { images = {} } of [script.imageParams, ...script.beats]) {
    for (const [name, { type }] of Object.entries(images)) {
      if (![`:${name}`, `"ref":"${name}"`].some((use) => used.includes(use))) delete images[name];
      else if (type.endsWith("Prompt"))
        images[name] = { type: "image", source: resolveMulmocastAsset("images/blank.png") };
    }
  }

  return script.beats.flatMap((beat, index) => {
    for (const key of ["imagePrompt", "moviePrompt", "htmlPrompt", "soundEffectPrompt", "enableLipSync"] as const)
      delete beat[key];
    if (beat.image) return [];
    const [point = ""] = splitIntoChunks(beat.texts?.[0] ?? beat.text, 200);
    const slide = { type: "points" as const, title: beat.description ?? script.title ?? "", points: [point] };
    beat.image = {
      type: "markdown",
      markdown: embedScene(slide, drawScene(slide, script.canvasSize, script.lang).lines),
    };
    delete beat.textSlideParams;
    return index + 1;
  });
}
