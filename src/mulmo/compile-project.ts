import { type Beat, indexHeadings, isAnonymousBeat, type Project } from "../project/schema.ts";
import { applyPronunciations, getPronunciations } from "../project/speech-text.ts";
import type { Canvas } from "../scenes/stage.ts";
import { drawScene, PICTURE_KEY } from "../scenes/render-html.ts";
import { buildCaptionScene, isAssetName, type Scene } from "../scenes/scene.ts";
import type { PictureScene } from "../scenes/types/picture.ts";
import { assignVoices } from "./assign-voices.ts";
import { type Citations, compileCitations } from "./citations.ts";
import { embedScene } from "./embed-scene.ts";
import { DEFAULT_CANVAS, DEFAULT_SPEAKERS, FORMAT_VERSION, type MulmoScript, type ScriptBeat } from "./script.ts";
import { buildAssetName } from "./style-assets.ts";

/** Base64 content by file name. */
export type Assets = Record<string, string>;

export interface CompiledProject {
  script: MulmoScript;
  citations: Citations;
  /** Pictures and music, to be written beside the script. */
  assets: Assets;
}

/** The settings in `project.presentation`, which the style loader or the importer has validated. */
export function getPresentation({ presentation }: Project): Partial<MulmoScript> {
  return presentation;
}

/** The description of a project that has none of its own. */
export function formatHeadingList({ sections }: Pick<Project, "sections">): string {
  return [...new Set(sections.map(({ heading }) => heading))].filter(Boolean).join(" / ");
}

/** Compiles `project` to the JSON of its two files. It is pure. */
export function compileProject(project: Project): CompiledProject {
  const { title, lang } = project;
  const presentation = getPresentation(project);
  const { canvasSize = DEFAULT_CANVAS, speechParams, captionParams } = presentation;
  const headings = indexHeadings(project);
  const assets: Assets = {};

  const beats = project.beats.map((beat): ScriptBeat => {
    const text = applyPronunciations(beat.text, getPronunciations(project, beat));
    const description = headings.get(beat.section);
    return {
      ...(!isAnonymousBeat(beat) && { id: beat.id }),
      ...(beat.speaker && { speaker: beat.speaker }),
      ...(description && { description }),
      text,
      // Captions show the written form.
      ...(text !== beat.text && { texts: [beat.text] }),
      ...compileScene(beat.scene, canvasSize, beat.lang ?? lang, assets),
    };
  });
  const script: MulmoScript = {
    $mulmocast: { version: FORMAT_VERSION },
    title,
    description: project.description ?? formatHeadingList(project),
    lang,
    beats,
    ...presentation,
    speechParams: { speakers: assignVoices(project.speakers, speechParams?.speakers ?? DEFAULT_SPEAKERS) },
    ...(captionParams?.lang && { captionParams: { ...captionParams, lang } }),
  };
  return { script, citations: compileCitations(project), assets };
}

/** Returns the visual fields of a beat, and adds its picture to `assets`. */
function compileScene(scene: Beat["scene"], canvas: Canvas, lang: string, assets: Assets): Partial<ScriptBeat> {
  if (scene.type === "opaque") return scene.fields;
  const displayed = scene.type === "picture" ? detachPicture(scene, assets) : scene;
  return {
    image: { type: "markdown", markdown: embedScene(displayed, drawScene(displayed, canvas, lang).lines) },
    ...(displayed.type === "picture" && {
      images: { [PICTURE_KEY]: { type: "image", source: { kind: "path", path: displayed.address } } },
    }),
  };
}

/** Moves a loaded picture to `assets`. A picture that is neither loaded nor an asset is replaced by its caption. */
function detachPicture(scene: PictureScene, assets: Assets): Scene {
  const { address } = scene;
  if (isAssetName(address)) return scene;
  const [prefix, type] = /^data:image\/(png|jpeg|gif|webp|svg)(?:\+xml)?;base64,/.exec(address) ?? [];
  if (!prefix) return buildCaptionScene(scene);
  const base64 = address.slice(prefix.length);
  const name = buildAssetName(Buffer.from(base64, "base64"), `.${type}`);
  assets[name] = base64;
  return { ...scene, address: name };
}
