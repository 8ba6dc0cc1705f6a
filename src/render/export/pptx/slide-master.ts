import type { Rect } from "../../../scenes/elements.ts";
import { listFontFamilies } from "../../../scenes/fonts.ts";
import { MARGINS } from "../../../scenes/stage.ts";
import type { DeckPackage } from "./deck-package.ts";
import {
  escapeXml,
  formatColor,
  formatParagraphProperties,
  formatPicture,
  formatRunProperties,
  formatTextBody,
  formatTextShape,
  type ParagraphStyle,
  type PlaceholderName,
  SCHEME_COLORS,
  type SlideContext,
} from "./drawing-ml.ts";

export type DeckStyle = Pick<SlideContext, "theme" | "palette" | "stage">;

/** The placeholders of each layout. pptxgenjs adds a blank layout before them. */
export const LAYOUTS = {
  "Title Only": ["Title", "Footer", "Slide Number"],
  "Title and Content": ["Title", "Content", "Footer", "Slide Number"],
  Cover: ["Title"],
} satisfies Record<string, PlaceholderName[]>;
export type LayoutName = keyof typeof LAYOUTS;

const TITLE_STYLE: ParagraphStyle = { font: "heading", size: 64, leading: 1.2, bold: true, color: "heading" };
export const CONTENT_STYLE: ParagraphStyle = { font: "body", size: 48, leading: 1.3, color: "text" };
const FOOTER_STYLE: ParagraphStyle = { font: "body", size: 22, leading: 1.2, color: "muted" };
const FOOTER_HEIGHT = 56;
const SLIDE_NUMBER_WIDTH = 80;
const LOGO_WIDTH = 220;

export function formatBulletMarker(context: SlideContext): string {
  return `<a:buClr>${formatColor(context, "accent")}</a:buClr><a:buFont typeface="Arial"/><a:buChar char="•"/>`;
}

/** The footer and slide number of a slide, which inherit their bounds and style. */
export function formatFooter(context: SlideContext, title: string, slideNumber: number): string[] {
  const formatBody = (content: string): string => `<p:txBody><a:bodyPr/><a:lstStyle/><a:p>${content}</a:p></p:txBody>`;
  return [
    formatTextShape(context, "Footer", undefined, formatBody(`<a:r><a:t>${escapeXml(title)}</a:t></a:r>`)),
    formatTextShape(context, "Slide Number", undefined, formatBody(formatSlideNumberField(slideNumber))),
  ];
}

function formatSlideNumberField(text: number | string): string {
  return `<a:fld id="{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}" type="slidenum"><a:t>${text}</a:t></a:fld>`;
}

/** Writes the colours and fonts of `style` to the theme of `deck`, and its placeholders to the master and layouts. */
export async function applyDeckStyle(deck: DeckPackage, style: DeckStyle, title: string): Promise<void> {
  const { theme, palette, stage } = style;
  // The theme has a dark and a light slot, and the master maps them to text and background.
  const sumChannels = (color: string): number =>
    Buffer.from(color.slice(1), "hex").reduce((sum, value) => sum + value, 0);
  const isDark = sumChannels(palette.background) < sumChannels(palette.text);
  const [dark, light] = isDark ? (["bg", "tx"] as const) : (["tx", "bg"] as const);
  const { tx1: _tx1, bg1: _bg1, tx2: _tx2, bg2: _bg2, ...accents } = SCHEME_COLORS;
  const slots = Object.entries({
    dk1: SCHEME_COLORS[`${dark}1`],
    lt1: SCHEME_COLORS[`${light}1`],
    dk2: SCHEME_COLORS[`${dark}2`],
    lt2: SCHEME_COLORS[`${light}2`],
    ...accents,
    hlink: "accent",
    folHlink: "muted",
  } as const).map(([slot, role]) => `<a:${slot}><a:srgbClr val="${palette[role].slice(1)}"/></a:${slot}>`);
  const fonts = Object.entries({ majorFont: "heading", minorFont: "body" } as const).map(([tag, role]) => {
    const families = listFontFamilies(theme, role).map(escapeXml);
    // Office replaces a font that is not installed by one of the same category: roman (18) or swiss (34).
    const category = `pitchFamily="${families.at(-1)?.includes("Serif") ? 18 : 34}"`;
    return `<a:${tag}><a:latin typeface="${families[0]}" ${category}/><a:ea typeface="${families.at(-1)}" ${category}/><a:cs typeface=""/></a:${tag}>`;
  });
  deck.editParts(/^ppt\/theme\/theme1\.xml$/, (xml) =>
    xml.replace(
      /<a:clrScheme.*<\/a:fontScheme>/s,
      () =>
        `<a:clrScheme name="Callsheet">${slots.join("")}</a:clrScheme><a:fontScheme name="Callsheet">${fonts.join("")}</a:fontScheme>`,
    ),
  );
  deck.editParts(/^ppt\/slideMasters\/slideMaster1\.xml$/, (xml) =>
    xml
      .replace("<p:spTree>", '<p:bg><p:bgRef idx="1001"><a:schemeClr val="bg1"/></p:bgRef></p:bg>$&')
      .replace(
        /<p:clrMap [^>]*?(?= accent1)/,
        `<p:clrMap ${dark}1="dk1" ${light}1="lt1" ${dark}2="dk2" ${light}2="lt2"`,
      )
      .replace(/<p:hf [^>]*>/, '<p:hf hdr="0" dt="0"/>'),
  );

  const { content } = stage;
  const footerY = stage.height - MARGINS[stage.orientation].footer - FOOTER_HEIGHT;
  const getFooterBox = (x: number, width: number): Rect => ({ x, y: footerY, width, height: FOOTER_HEIGHT });
  const numberX = content.x + content.width - SLIDE_NUMBER_WIDTH;
  const logoBox = getFooterBox(numberX - LOGO_WIDTH, LOGO_WIDTH);
  const placeholders: Record<PlaceholderName, [Rect, ParagraphStyle]> = {
    Title: [{ ...content, height: 90 }, TITLE_STYLE],
    Content: [{ ...content, y: content.y + 130, height: content.height - 130 }, CONTENT_STYLE],
    Footer: [getFooterBox(content.x, logoBox.x - content.x), FOOTER_STYLE],
    "Slide Number": [getFooterBox(numberX, SLIDE_NUMBER_WIDTH), { ...FOOTER_STYLE, align: "right" }],
  };
  const formatPlaceholder = (context: SlideContext, name: PlaceholderName): string => {
    const [box, textStyle] = placeholders[name];
    const bullet = name === "Content" ? { marker: formatBulletMarker(context), indent: 56, gap: 28 } : {};
    const suffix = formatRunProperties(context, textStyle, "a:defRPr");
    const listStyle = formatParagraphProperties(textStyle, bullet, { tag: "a:lvl1pPr", suffix });
    const text =
      name === "Slide Number"
        ? formatSlideNumberField("‹#›")
        : `<a:r><a:t>${name === "Footer" ? escapeXml(title) : name}</a:t></a:r>`;
    const anchor = box.y === footerY ? "ctr" : "t";
    return formatTextShape(context, name, box, formatTextBody([`<a:p>${text}</a:p>`], { anchor, listStyle }));
  };

  await deck.addShapes("ppt/slideMasters/slideMaster1.xml", async (part) => {
    const context = { ...style, ...part };
    const logo =
      theme.logo?.startsWith("data:") &&
      (await formatPicture(context, { url: theme.logo, box: logoBox, alignment: 1 }));
    return [...LAYOUTS["Title and Content"].map((name) => formatPlaceholder(context, name)), logo || ""];
  });
  for (const [index, names] of Object.values(LAYOUTS).entries())
    await deck.addShapes(`ppt/slideLayouts/slideLayout${index + 2}.xml`, (part) =>
      names.map((name) => formatPlaceholder({ ...style, ...part }, name)),
    );
  deck.editParts(/^ppt\/slideLayouts\/slideLayout1\.xml$/, (xml) => xml.replace('name="DEFAULT"', 'name="Blank"'));
}
