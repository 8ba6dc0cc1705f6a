import { flattenElements, type Color, type Rect, type SceneElement, type TextElement } from "./elements.ts";
import { escapeHtml } from "./html-text.ts";
import { formatPose, getFinalPose } from "./motion.ts";
import { layOutScene, type Scene } from "./scene.ts";
import { type Canvas, createStage } from "./stage.ts";

/** The key of a slide's image in a beat's `images`. */
export const PICTURE_KEY = "picture";

const DEFAULT_STROKE_WIDTH = 3;
const GROWTH_ORIGINS: Record<string, [number, number]> = { "grow-up": [0.5, 1], "grow-right": [0, 0.5] };

const formatNumber = (value: number): number => Math.round(value * 10) / 10;
const formatColor = (color: Color | undefined): string => (color ? `var(--${color})` : "none");
const escapeAttribute = (text: string): string => escapeHtml(text).replaceAll("'", "&#39;");

export interface DrawnScene {
  /** The finished still as lines of HTML, none of them blank. It fills a container of the canvas's size. */
  lines: string[];
  elements: SceneElement[];
}

/** Draws `scene` for every output. `imageUrl` is the address of its picture; the default is mulmocast's reference. */
export function drawScene(scene: Scene, canvas: Canvas, lang: string, imageUrl = `image:${PICTURE_KEY}`): DrawnScene {
  const stage = createStage(canvas, lang);
  const { elements } = layOutScene(scene, stage);
  const indexes = new Map(flattenElements(elements).map((element, index) => [element, index]));

  /** Without a `parent`, `element` is the marker of a run, and is centred on it. */
  const renderElement = (element: SceneElement, parent?: Pick<Rect, "x" | "y">): string[] => {
    const { box, entrance, origin = GROWTH_ORIGINS[entrance ?? ""] } = element;
    const markup = describeMarkup(element, (marker) => renderElement(marker).join(""));
    const { classNames = [], declarations = [], attributes = "", content = "" } = markup;
    const tag = parent ? markup.tag : "i";
    const { x, y, width, height } = box;
    const position = parent
      ? { left: x - parent.x, top: y - parent.y, width, height }
      : { "margin-top": -height / 2, height };
    const style = [
      ...Object.entries(position).map(([property, value]) => `${property}:${formatNumber(value)}px`),
      ...declarations,
      ...(origin ? [`transform-origin:${100 * origin[0]}% ${100 * origin[1]}%`] : []),
      ...formatPose(getFinalPose(element, scene)),
    ];
    const className = [...classNames, element.className].filter(Boolean).join(" ");
    const isAnimated = entrance || element.parts || element.reactions;
    const startTag = [
      `<${tag}`,
      className && ` class='${className}'`,
      isAnimated && ` data-index='${indexes.get(element)}'`,
      `${attributes} style='${style.join(";")}'`,
    ]
      .filter(Boolean)
      .join("");
    if (element.kind === "image") return [`${startTag} src="${imageUrl}">`];
    if (element.kind !== "group") return [`${startTag}>${content}</${tag}>`];
    return [`${startTag}>`, ...element.children.flatMap((child) => renderElement(child, box)), `</${tag}>`];
  };

  const scale = Number((canvas.width / stage.width).toFixed(6));
  const stageStyle = `width:${stage.width}px;height:${stage.height}px${scale === 1 ? "" : `;transform:scale(${scale})`}`;
  const lines = [
    `<section class='slide scene scene-${scene.type} ${stage.orientation}' lang='${escapeAttribute(lang)}' style='${stageStyle}'>`,
    ...elements.flatMap((element) => renderElement(element, { x: 0, y: 0 })),
    "</section>",
  ];
  return { lines, elements };
}

interface Markup {
  tag: string;
  classNames?: (string | undefined)[];
  declarations?: string[];
  attributes?: string;
  content?: string;
}

type MarkerRenderer = (marker: SceneElement) => string;

function describeMarkup(element: SceneElement, renderMarker: MarkerRenderer): Markup {
  switch (element.kind) {
    case "text":
      return describeTextMarkup(element, renderMarker);
    case "shape": {
      const { shape, fill, stroke, strokeWidth = DEFAULT_STROKE_WIDTH, dashed } = element;
      const declarations = [
        ...(fill ? [`background:${formatColor(fill)}`] : []),
        ...(stroke ? [`border:${strokeWidth}px ${dashed ? "dashed" : "solid"} ${formatColor(stroke)}`] : []),
      ];
      return { tag: "div", classNames: [shape], declarations };
    }
    case "path": {
      const { box, path, fill, stroke, strokeWidth = DEFAULT_STROKE_WIDTH, dashed } = element;
      const dashes = dashed ? ` stroke-dasharray='${strokeWidth * 2} ${strokeWidth * 3}'` : "";
      const isDrawnIn = element.entrance === "draw" || element.pose?.drawn !== undefined;
      const attributes = [
        `transform='translate(${-formatNumber(box.x)} ${-formatNumber(box.y)})'`,
        `style='fill:${formatColor(fill)};stroke:${formatColor(stroke)};stroke-width:${strokeWidth}'`,
        `d='${path.replace(/\d+\.\d{2,}/g, (number) => String(formatNumber(Number(number))))}'`,
      ].join(" ");
      return {
        tag: "svg",
        // An SVG element without an area is not painted.
        declarations: ["min-width:1px", "min-height:1px"],
        content: `<path ${attributes}${dashes || (isDrawnIn ? " pathLength='1' stroke-dasharray='1 2'" : "")}/>`,
      };
    }
    case "vector": {
      const label = element.label ? ` role='img' aria-label='${escapeAttribute(element.label)}'` : "";
      const attributes = ` viewBox='${element.viewBox}'${label}`;
      return { tag: "svg", classNames: [`color-${element.color}`], attributes, content: element.svg };
    }
    case "image":
      return { tag: "img", attributes: ` alt='${escapeAttribute(element.label)}'` };
    case "group":
      return { tag: "div", declarations: element.clip ? ["overflow:hidden"] : [] };
  }
}

function describeTextMarkup(
  { tag = "p", lines, color, font, size, leading, bold, align }: TextElement,
  renderMarker: MarkerRenderer,
): Markup {
  const content = lines
    .map((runs) =>
      runs
        .map(({ text, color: runColor, marker, fullWidth }) =>
          runColor || marker || fullWidth
            ? `<span class='color-${runColor ?? color}${fullWidth ? " full-width" : ""}'>${escapeHtml(text)}${marker ? renderMarker(marker) : ""}</span>`
            : escapeHtml(text),
        )
        .join(""),
    )
    .join("<br>");
  return {
    tag,
    classNames: [`color-${color}`, `font-${font}`, bold ? "bold" : undefined],
    declarations: [`font-size:${size}px`, `line-height:${leading}`, ...(align ? [`text-align:${align}`] : [])],
    content,
  };
}
