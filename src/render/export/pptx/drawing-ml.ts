import type { Color, Rect, TextElement, TextRun } from "../../../scenes/elements.ts";
import type { Palette } from "../../../scenes/palette.ts";
import type { Stage } from "../../../scenes/stage.ts";
import type { Theme } from "../../../scenes/theme.ts";

/** A stage of 1920 × 1080 px is a standard slide of 13.33 × 7.5 in, and 2 px are 1 pt. */
const EMU_PER_PIXEL = 6350;
export const PIXELS_PER_INCH = 144;
/** The line height of single spacing, as a multiple of the font size. */
const SINGLE_LEADING = 1.2;

/** The colour role that each slot of the deck's theme holds. */
export const SCHEME_COLORS = {
  tx1: "text",
  bg1: "background",
  tx2: "muted",
  bg2: "surface",
  accent1: "series-1",
  accent2: "series-2",
  accent3: "series-3",
  accent4: "series-4",
  accent5: "series-5",
  accent6: "series-6",
} as const satisfies Record<string, Color>;

/** What the shapes of one slide, layout or master are formatted with. */
export interface SlideContext {
  theme: Theme;
  palette: Palette;
  stage: Stage;
  /** Returns a shape id that is unique in the slide. */
  createId: () => number;
  /** Adds the image at a data URL to the slide. `blip` is the `a:blip` element that refers to it. */
  addImage: (url: string) => Promise<{ blip: string; aspectRatio?: number }>;
}

/** Replaces the characters that XML cannot contain. */
export function sanitizeText(text: string): string {
  return text.replace(/(?![\t\n])[\p{Cc}\p{Cs}\ufffe\uffff]/gu, " ");
}

export function escapeXml(text: string): string {
  return sanitizeText(text).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export const toEmu = (pixels: number): number => Math.round(pixels * EMU_PER_PIXEL);

/** The content of an `xfrm` element. */
export function formatBounds({ x, y, width, height }: Rect): string {
  return `<a:off x="${toEmu(x)}" y="${toEmu(y)}"/><a:ext cx="${toEmu(Math.max(0, width))}" cy="${toEmu(Math.max(0, height))}"/>`;
}

/** The `p:cNvPr` element of a shape. `description` is its alternative text. */
export function formatIdentity(id: number, name: string, description = ""): string {
  return `<p:cNvPr id="${id}" name="${name} ${id}"${description && ` descr="${escapeXml(description)}"`}/>`;
}

/** A slot of the deck's theme if one has the value of `color`, so that a change of theme applies to it. */
export function formatColor({ palette }: SlideContext, color: Color, opacity = 1): string {
  const slot = Object.entries(SCHEME_COLORS).find(([, role]) => palette[role] === palette[color])?.[0];
  const alpha = opacity < 1 ? `<a:alpha val="${Math.round(opacity * 100_000)}"/>` : "";
  return slot
    ? `<a:schemeClr val="${slot}">${alpha}</a:schemeClr>`
    : `<a:srgbClr val="${palette[color].slice(1)}">${alpha}</a:srgbClr>`;
}

export function formatFill(context: SlideContext, color: Color | undefined, opacity = 1): string {
  return color ? `<a:solidFill>${formatColor(context, color, opacity)}</a:solidFill>` : "<a:noFill/>";
}

export type ParagraphStyle = Pick<TextElement, "font" | "size" | "leading" | "bold" | "color" | "align"> & {
  opacity?: number;
  isCrossedOut?: boolean;
};

/** The element `tag` with the properties of a run of text. */
export function formatRunProperties(context: SlideContext, style: ParagraphStyle, tag = "a:rPr"): string {
  const { font, size, bold, color, opacity, isCrossedOut } = style;
  // Office installs Consolas, and would replace a missing font by a proportional one.
  const codeFont = escapeXml(context.theme.fonts.code?.split(",")[0] ?? "Consolas");
  const themeFont = font === "heading" ? "+mj" : "+mn";
  const latin = font === "code" ? `typeface="${codeFont}" pitchFamily="49"` : `typeface="${themeFont}-lt"`;
  const attributes = `lang="${escapeXml(context.stage.lang)}" sz="${Math.round(size * 50)}" b="${bold ? 1 : 0}"${isCrossedOut ? ' strike="sngStrike"' : ""}`;
  const fill = formatFill(context, color, opacity);
  return `<${tag} ${attributes}${font === "code" ? ' noProof="1"' : ""}>${fill}<a:latin ${latin}/><a:ea typeface="${themeFont}-ea"/></${tag}>`;
}

/** A hanging bullet. `marker` is its elements, and `gap` the space before the paragraph. */
interface Bullet {
  marker: string;
  indent: number;
  gap: number;
}

/** The element `tag` with the properties of a paragraph, and `suffix` as its last child. */
export function formatParagraphProperties(
  { align = "left", font, size, leading }: ParagraphStyle,
  { marker = "<a:buNone/>", indent = 0, gap = 0 }: Partial<Bullet> = {},
  { tag = "a:pPr", suffix = "" } = {},
): string {
  const alignment = { left: "l", center: "ctr", right: "r" }[align];
  // Code stays aligned with its line numbers and bands in any font.
  const lineSpacing =
    font === "code"
      ? `<a:spcPts val="${Math.round(size * leading * 50)}"/>`
      : `<a:spcPct val="${Math.round((100 * leading) / SINGLE_LEADING) * 1000}"/>`;
  const spaceBefore = `<a:spcBef><a:spcPts val="${Math.round(gap * 50)}"/></a:spcBef>`;
  return `<${tag} marL="${toEmu(indent)}" indent="${-toEmu(indent)}" algn="${alignment}"><a:lnSpc>${lineSpacing}</a:lnSpc>${spaceBefore}${marker}${suffix}</${tag}>`;
}

/** A run with a `marker` is crossed out: a highlight is absent from the finished still. */
export function formatParagraph(
  context: SlideContext,
  runs: TextRun[],
  style: ParagraphStyle,
  bullet?: Bullet,
): string {
  const content = runs.map(
    ({ text, color = style.color, marker }) =>
      `<a:r>${formatRunProperties(context, { ...style, color, ...(marker && { isCrossedOut: true }) })}<a:t>${escapeXml(text)}</a:t></a:r>`,
  );
  return `<a:p>${formatParagraphProperties(style, bullet)}${content.join("")}${formatRunProperties(context, style, "a:endParaRPr")}</a:p>`;
}

export interface TextFrame {
  /** The distances from the shape's left, top, right and bottom edge. */
  insets?: number[];
  anchor?: "t" | "ctr" | "b";
  wraps?: boolean;
  /** The text shrinks if a substituted font would overflow the shape. */
  shrinks?: boolean;
  listStyle?: string;
}

export function formatTextBody(paragraphs: string[], frame: TextFrame = {}): string {
  const { insets = [], anchor = "t", wraps = true, shrinks = false, listStyle = "" } = frame;
  const insetAttributes = ["l", "t", "r", "b"].map((side, index) => `${side}Ins="${toEmu(insets[index] ?? 0)}"`);
  const properties = `<a:bodyPr wrap="${wraps ? "square" : "none"}" ${insetAttributes.join(" ")} anchor="${anchor}"><a:${shrinks ? "normAutofit" : "noAutofit"}/></a:bodyPr>`;
  return `<p:txBody>${properties}<a:lstStyle>${listStyle}</a:lstStyle>${paragraphs.join("")}</p:txBody>`;
}

const RECTANGLE = '<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>';

/** The attributes that link a shape to the placeholder of the same name in its layout. */
const PLACEHOLDERS = {
  Title: 'type="title"',
  Content: 'type="body" idx="1"',
  Footer: 'type="ftr" idx="10"',
  "Slide Number": 'type="sldNum" idx="11"',
};
export type PlaceholderName = keyof typeof PLACEHOLDERS;

/** A text box, or the placeholder `name`. Without `box`, a placeholder inherits the bounds of its layout's. */
export function formatTextShape(
  context: SlideContext,
  name: PlaceholderName | "Text",
  box: Rect | undefined,
  textBody: string,
): string {
  const kind =
    name === "Text"
      ? '<p:cNvSpPr txBox="1"/><p:nvPr/>'
      : `<p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr><p:nvPr><p:ph ${PLACEHOLDERS[name]}/></p:nvPr>`;
  const properties = box ? `<a:xfrm>${formatBounds(box)}</a:xfrm>${RECTANGLE}` : "";
  return `<p:sp><p:nvSpPr>${formatIdentity(context.createId(), name)}${kind}</p:nvSpPr><p:spPr>${properties}</p:spPr>${textBody}</p:sp>`;
}

/** The image at the data URL `url`, contained in `box` with the position `alignment` between left (0) and right (1). */
export async function formatPicture(
  context: SlideContext,
  { url, box, label, alignment = 0.5 }: { url: string; box: Rect; label?: string; alignment?: number },
): Promise<string> {
  const { blip, aspectRatio = box.width / box.height } = await context.addImage(url);
  const width = Math.min(box.width, box.height * aspectRatio);
  const height = width / aspectRatio;
  const bounds = { x: box.x + alignment * (box.width - width), y: box.y + (box.height - height) / 2, width, height };
  return [
    `<p:pic><p:nvPicPr>${formatIdentity(context.createId(), "Picture", label)}`,
    '<p:cNvPicPr><a:picLocks noChangeAspect="1"/></p:cNvPicPr><p:nvPr/></p:nvPicPr>',
    `<p:blipFill>${blip}<a:stretch><a:fillRect/></a:stretch></p:blipFill>`,
    `<p:spPr><a:xfrm>${formatBounds(bounds)}</a:xfrm>${RECTANGLE}</p:spPr></p:pic>`,
  ].join("");
}
