import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { listDisplayedLines } from "../mulmo/beat-text.ts";
import { listBeatDownloads, listStyleDownloads } from "../mulmo/check/downloads.ts";
import type { ParsedBeat, ParsedScript } from "../mulmo/check/parse-script.ts";
import { renderHtmlPage, renderSlidePage } from "../mulmo/slide-page.ts";
import { IMAGE_TYPES } from "../mulmo/style-assets.ts";
import type { Beat } from "../project/schema.ts";
import { drawScene, PICTURE_KEY } from "../scenes/render-html.ts";
import { buildCaptionScene, type Scene } from "../scenes/scene.ts";

/** What a beat shows. `lines` is the displayed text, for an output that cannot show the visual itself. */
export type Visual =
  /** `imageUrl` is the data URL of a picture scene. */
  | { type: "scene"; scene: Scene; imageUrl?: string }
  /** An HTML document of the canvas's size that downloads nothing. Its markup is not trusted. */
  | { type: "page"; html: string; lines: string[] }
  | { type: "image"; path: string; lines: string[] }
  /** A still or a movie that only mulmocast can make, from the beat `source`. */
  | { type: "external" | "movie"; source: ParsedBeat; lines: string[] };

interface VisualSource {
  scene: Beat["scene"];
  scriptBeat: ParsedBeat;
  lang: string;
}

export async function readImageUrl(path: string): Promise<string> {
  return `data:${IMAGE_TYPES[extname(path).toLowerCase()] ?? "image/png"};base64,${await readFile(path, "base64")}`;
}

/** Replaces the `scene` of each of `beats` by its visual. */
export async function planVisuals<Source extends VisualSource>(
  beats: Source[],
  script: ParsedScript,
  styleSheet: string[],
): Promise<(Omit<Source, "scene"> & { visual: Visual })[]> {
  const visuals: Visual[] = [];
  for (const beat of beats) visuals.push(await planVisual(beat, script));

  const indexesById = new Map(beats.map(({ scriptBeat }, index) => [scriptBeat.id, index]));
  return beats.map(({ scene: _scene, ...beat }, index) => {
    const { image } = beat.scriptBeat;
    const referentIndex = image?.type === "beat" && image.id ? (indexesById.get(image.id) ?? -1) : index - 1;
    const isReference = (image?.type === "beat" || image?.type === "voice_over") && !isMovieBeat(beat.scriptBeat);
    const referent = isReference ? visuals[referentIndex] : undefined;
    if (referent?.type === "scene") {
      const body = drawScene(referent.scene, script.canvasSize, beat.lang, referent.imageUrl).lines.join("\n");
      const lines = listDisplayedLines(beats[referentIndex]?.scriptBeat ?? {});
      visuals[index] = { type: "page", html: renderHtmlPage(styleSheet.join("\n"), body), lines };
    } else if (referent?.type === "movie" && image?.type === "beat") visuals[index] = { ...referent, type: "external" };
    else if (referent) visuals[index] = referent;
    return { ...beat, visual: visuals[index] ?? { type: "external", source: beat.scriptBeat, lines: [] } };
  });
}

function isMovieBeat({ image, moviePrompt, enableLipSync }: ParsedBeat): boolean {
  const isAnimated = image?.type === "html_tailwind" && Boolean(image.animation);
  return image?.type === "movie" || isAnimated || Boolean(moviePrompt || enableLipSync);
}

async function planVisual({ scene, scriptBeat: beat }: VisualSource, script: ParsedScript): Promise<Visual> {
  const { image } = beat;
  if (isMovieBeat(beat)) return { type: "movie", source: beat, lines: listDisplayedLines(beat) };
  const isRemote = listStyleDownloads({ textSlideParams: script.textSlideParams }).length > 0;
  const isRestyled = beat.textSlideParams || (image?.type === "markdown" && (image.style || image.backgroundImage));
  if (scene.type !== "opaque" && !isRestyled) {
    if (scene.type !== "picture") return { type: "scene", scene };
    const picture = beat.images?.[PICTURE_KEY];
    if (!picture) return { type: "scene", scene: buildCaptionScene(scene) };
    if (picture.type === "image" && picture.source.kind === "path")
      return { type: "scene", scene, imageUrl: await readImageUrl(picture.source.path) };
  }

  const lines = listDisplayedLines(beat);
  if (image?.type === "image" && image.source.kind === "path") return { type: "image", path: image.source.path, lines };
  if (image?.type !== "markdown" && image?.type !== "textSlide") return { type: "external", source: beat, lines };
  const background = image.backgroundImage === undefined ? script.imageParams.backgroundImage : image.backgroundImage;
  const needsMulmocast =
    isRemote ||
    background ||
    image.style ||
    listBeatDownloads(beat).length > 0 ||
    /["'(](?:image|movie):/.test(JSON.stringify(image));
  return needsMulmocast
    ? { type: "external", source: beat, lines }
    : { type: "page", html: renderSlidePage(script, beat), lines };
}
