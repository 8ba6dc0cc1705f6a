import { memoize } from "../../text/counts.ts";
import { areColorsAlike } from "../visibility.ts";
import { findAll, getChild, getValue, isTrue, parseFlag, type XmlElement } from "../xml.ts";
import { type ListMarker, parseListLevel } from "./blocks.ts";
import type { RunFormat } from "./inline-text.ts";

const MAX_STYLE_DEPTH = 10;
/** A background whose color the file does not state. No text color is like it. */
const UNKNOWN_FILL = "unknown";

/** Resolves the formatting that a Word paragraph or run has directly or inherits. */
interface WordStyles {
  /** In lower case. A style's id is translated with the program; its name is not. */
  getStyleName: (paragraph: XmlElement | undefined) => string;
  getParagraphProperty: (paragraph: XmlElement, ...path: string[]) => string | undefined;
  getRunFormat: (run: XmlElement, paragraph: XmlElement) => RunFormat;
}

/** `isPageBlank` is false if a color or a drawing may lie behind the text of `document`. */
export function createWordStyles(part: XmlElement, document: XmlElement, isPageBlank: boolean): WordStyles {
  const styles = indexElements(part, "style", "styleId");
  const defaultStyleId = [...styles.values()].find(
    ({ attributes }) => attributes.type === "paragraph" && isTrue(attributes.default),
  )?.attributes.styleId;
  const documentDefaults = findAll(part, "rPrDefault").slice(0, 1);

  /** The style with `styleId`, then the styles that it is based on. */
  const getStyleChain = memoize((styleId: string | undefined) => {
    const chain: XmlElement[] = [];
    for (let style = styles.get(styleId); style && chain.length < MAX_STYLE_DEPTH;) {
      chain.push(style);
      style = styles.get(getValue(style, "basedOn"));
    }
    return chain;
  });
  const getParagraphChain = (paragraph: XmlElement | undefined): XmlElement[] =>
    getStyleChain(getValue(getLeadingChild(paragraph, "pPr"), "pStyle") ?? defaultStyleId);

  const isShadedStyle = memoize((style: XmlElement) => findAll(style, "shd").some(parseFill));
  /** The background of each run, from the page, text box, table, cell and paragraph around it. */
  const runFills = new Map<XmlElement, string>();
  function indexRunFills(container: XmlElement, inheritedFill: string): void {
    for (const element of findAll(container, "txbxContent", "tbl", "tc", "p", "r")) {
      const { name } = element;
      const styleChain = name === "p" ? getParagraphChain(element) : [];
      const isUnknown =
        name === "txbxContent" || getStyleChain(getValue(element, "tblPr", "tblStyle")).some(isShadedStyle);
      const fill =
        parseFill(findProperty([element, ...styleChain], `${name}Pr`, "shd")) ??
        (isUnknown ? UNKNOWN_FILL : inheritedFill);
      if (name === "r") runFills.set(element, fill);
      indexRunFills(element, fill);
    }
  }

  /** Whether `run` has the color of its background. */
  function matchesBackground(run: XmlElement, getProperty: (name: string) => XmlElement | undefined): boolean {
    const color = getValue(getProperty("color"));
    if (!color || getProperty("highlight") || getProperty("textOutline")) return false;
    if (runFills.size === 0) indexRunFills(document, isPageBlank ? "FFFFFF" : UNKNOWN_FILL);
    return areColorsAlike(color, parseFill(getProperty("shd")) ?? runFills.get(run));
  }

  function getRunFormat(run: XmlElement, paragraph: XmlElement): RunFormat {
    // A math run has its OMML properties first.
    const direct = run.children.findLast(({ name }) => name === "rPr");
    const characterChain = getStyleChain(getValue(direct, "rStyle"));
    const paragraphChain = getParagraphChain(paragraph);
    const getProperty = (name: string): XmlElement | undefined =>
      getChild(direct, name) ??
      findProperty(characterChain, "rPr", name) ??
      findProperty(paragraphChain, "rPr", name) ??
      findProperty(documentDefaults, "rPr", name);
    // A toggle property that both styles set is off (ECMA-376 part 1, 17.7.3).
    const getToggle = (name: string): boolean => {
      const isOn = (chain: XmlElement[]): boolean => parseFlag(findProperty(chain, "rPr", name)) === true;
      return (
        parseFlag(getChild(direct, name)) ?? (isOn(documentDefaults) || isOn(characterChain) !== isOn(paragraphChain))
      );
    };
    const isNoteMark = /^(?:foot|end)note reference$/i.test(getValue(characterChain[0], "name") ?? "");
    const position = getValue(getProperty("vertAlign"));
    const fonts = getProperty("rFonts")?.attributes;
    const isStruck = getToggle("strike") || parseFlag(getProperty("dstrike"));
    return {
      isHidden: isNoteMark || isStruck || getToggle("vanish") || matchesBackground(run, getProperty),
      isBold: getToggle("b"),
      position: position === "superscript" || position === "subscript" ? position : undefined,
      font: fonts?.ascii,
      symbolFont: fonts?.hAnsi,
    };
  }

  return {
    getRunFormat,
    getStyleName: (paragraph) => getValue(getParagraphChain(paragraph)[0], "name")?.toLowerCase() ?? "",
    getParagraphProperty: (paragraph, ...path) =>
      getValue(findProperty([paragraph, ...getParagraphChain(paragraph)], "pPr", ...path)),
  };
}

/** The color of a `shd` element; undefined if it is transparent. */
function parseFill(shading: XmlElement | undefined): string | undefined {
  const { val: pattern = "clear", fill = "auto" } = shading?.attributes ?? {};
  if (pattern === "clear") return fill === "auto" ? undefined : fill;
  return pattern === "nil" ? undefined : UNKNOWN_FILL;
}

/** Properties precede content, so a paragraph's need no search through all of its runs. */
function getLeadingChild(element: XmlElement | undefined, name: string): XmlElement | undefined {
  return element?.children.slice(0, 3).find((child) => child.name === name);
}

function findProperty(owners: XmlElement[], ...path: string[]): XmlElement | undefined {
  return owners.reduce<XmlElement | undefined>((found, owner) => found ?? getChild(owner, ...path), undefined);
}

/** Returns a function that counts the next item of list `listId` and gives its level, and its number or bullet. */
export function createListCounter(
  part: XmlElement,
): (listId: string, levelValue: string | undefined) => ListMarker & { level: number } {
  const lists = indexElements(part, "num", "numId");
  const definitions = indexElements(part, "abstractNum", "abstractNumId");
  const counters = new Map<string, number[]>();
  return (listId, levelValue) => {
    const level = parseListLevel(levelValue);
    const list = lists.get(listId);
    const override = list?.children.find(({ attributes }) => attributes.ilvl === String(level));
    const format = getChild(override, "lvl") ?? findAll(definitions.get(getValue(list, "abstractNumId")), "lvl")[level];
    const start = Number(getValue(override, "startOverride") ?? getValue(format, "start") ?? 1);
    const counts = (counters.get(listId) ?? []).slice(0, level + 1);
    counts[level] = (counts[level] ?? start - 1) + 1;
    counters.set(listId, counts);
    if (!/^(?:bullet|none|)$/.test(getValue(format, "numFmt") ?? "")) return { level, number: counts[level] };
    return { level, bullet: getValue(format, "lvlText"), font: getChild(format, "rPr", "rFonts")?.attributes.ascii };
  };
}

function indexElements(part: XmlElement, name: string, key: string): Map<string | undefined, XmlElement> {
  return new Map(findAll(part, name).map((element) => [element.attributes[key] ?? "", element]));
}
