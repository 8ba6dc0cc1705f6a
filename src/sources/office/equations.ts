import { formatUnreadableMarker, MATH } from "../../text/markers.ts";
import { getChild, getValue, parseFlag, type XmlElement } from "../xml.ts";

const CONTAINER = /^(?:oMath|e|num|den|sub|sup|deg|lim|fName|box|ins|moveTo)$/;
const FUNCTION_NAME = /^(?:(?:arc)?(?:sin|cos|tan)|(?:sin|cos|tan|cot)h|cot|sec|csc|log|ln|exp|lim|min|max|det|gcd)$/;
/** Mathematical italic letters and digits, which PowerPoint stores in place of the ordinary ones. */
const STYLED_CHARACTER = /[\u{1D400}-\u{1D7FF}ℎⅅ-ⅉ]/gu;
const ESCAPES: Record<string, string> = { "\\": "\\backslash ", $: "\\textdollar ", "~": "\\sim ", "|": "\\vert " };
const OPERATORS: Record<string, string> = {
  "∑": "\\sum",
  "∏": "\\prod",
  "∫": "\\int",
  "∬": "\\iint",
  "∭": "\\iiint",
  "∮": "\\oint",
  "⋃": "\\bigcup",
  "⋂": "\\bigcap",
};
const ACCENTS: Record<string, string> = {
  "\u0300": "\\grave",
  "\u0301": "\\acute",
  "\u0302": "\\hat",
  "\u0303": "\\tilde",
  "\u0304": "\\bar",
  "\u0305": "\\bar",
  "‾": "\\bar",
  "\u0306": "\\breve",
  "\u0307": "\\dot",
  "\u0308": "\\ddot",
  "\u030C": "\\check",
  "\u20D7": "\\vec",
  "⏞": "\\overbrace",
  "⏟": "\\underbrace",
};
const ALPHABETS: Record<string, string> = { "double-struck": "\\mathbb", script: "\\mathcal", fraktur: "\\mathfrak" };
const STRIKE_PROPERTIES = ["strikeH", "strikeV", "strikeBLTR", "strikeTLBR"];

/** Converts an OMML element to TeX. `readText` returns the visible text of any element that is not a math structure. */
export function convertMath(element: XmlElement | undefined, readText: (element: XmlElement) => string): string {
  if (!element || element.name.endsWith("Pr")) return "";
  const { name } = element;
  const properties = getChild(element, `${name}Pr`);
  const convertChild = (child: XmlElement | undefined): string => convertMath(child, readText);
  const convertChildren = (parent: XmlElement, childName: string): string[] =>
    parent.children.filter((child) => child.name === childName).map(convertChild);
  const getArgument = (argumentName: string): string =>
    parseFlag(getChild(properties, `${argumentName}Hide`)) ? "" : convertChild(getChild(element, argumentName)).trim();
  const formatScript = (operator: string, tex: string): string => tex && `${operator}{${tex}}`;
  const formatScripts = (): string => formatScript("_", getArgument("sub")) + formatScript("^", getArgument("sup"));
  const formatBase = (): string => getArgument("e").replace(/^$|^.*[_^].*\}$/, "{$&}");

  // A tracked deletion of a structure leaves those of its arguments that were not deleted with it.
  if (CONTAINER.test(name) || getChild(properties, "ctrlPr", "del")) return element.children.map(convertChild).join("");
  switch (name) {
    case "f":
      return getValue(properties, "type") === "noBar"
        ? `{${getArgument("num")}\\atop ${getArgument("den")}}`
        : `\\frac{${getArgument("num")}}{${getArgument("den")}}`;
    case "sSub":
    case "sSup":
    case "sSubSup":
      return formatBase() + formatScripts();
    case "sPre":
      return `{}${formatScripts()}${getArgument("e")}`;
    case "rad":
      return `\\sqrt${getArgument("deg").replace(/.+/, "[$&]")}{${getArgument("e")}}`;
    case "nary": {
      const operator = getValue(properties, "chr") ?? "∫";
      return `${OPERATORS[operator] ?? escapeTex(operator)}${formatScripts()} ${getArgument("e")}`;
    }
    case "func":
      return `${getArgument("fName")} ${getArgument("e")}`;
    case "limLow":
      return formatBase() + formatScript("_", getArgument("lim"));
    case "limUpp":
      return formatBase() + formatScript("^", getArgument("lim"));
    case "d": {
      const getDelimiter = (key: string, fallback: string): string => escapeTex(getValue(properties, key) ?? fallback);
      const content = convertChildren(element, "e").join(getDelimiter("sepChr", "|"));
      return getDelimiter("begChr", "(") + content + getDelimiter("endChr", ")");
    }
    case "acc":
    case "groupChr": {
      const accent = getValue(properties, "chr") ?? (name === "acc" ? "\u0302" : "⏟");
      const side = name === "acc" || getValue(properties, "pos") === "top" ? "over" : "under";
      return `${ACCENTS[accent] ?? `\\${side}set{${escapeTex(accent)}}`}{${getArgument("e")}}`;
    }
    case "bar":
      return `\\${getValue(properties, "pos") === "top" ? "over" : "under"}line{${getArgument("e")}}`;
    case "borderBox":
      return STRIKE_PROPERTIES.some((key) => parseFlag(getChild(properties, key)))
        ? `\\cancel{${getArgument("e")}}`
        : getArgument("e");
    case "phant":
      return parseFlag(getChild(properties, "show")) === false ? "" : getArgument("e");
    case "eqArr": {
      // Here an ampersand is an alignment point.
      const rows = convertChildren(element, "e").map((row) => row.replaceAll("\\&", ""));
      return rows.length > 1 ? `\\begin{gathered}${rows.join(" \\\\ ")}\\end{gathered}` : rows.join("");
    }
    case "m": {
      const rows = element.children.filter((child) => child.name === "mr");
      return `\\begin{matrix}${rows.map((row) => convertChildren(row, "e").join(" & ")).join(" \\\\ ")}\\end{matrix}`;
    }
    default:
      return formatMathRun(readText(element), getChild(element, "rPr"));
  }
}

function formatMathRun(text: string, properties: XmlElement | undefined): string {
  const tex = escapeTex(text.replace(STYLED_CHARACTER, (character) => character.normalize("NFKC")));
  if (FUNCTION_NAME.test(tex)) return `\\${tex} `;
  const isProse = parseFlag(getChild(properties, "nor")) || /\p{L}{2} | \p{L}{2}/u.test(tex);
  const command =
    isProse && /\p{L}/u.test(tex) && !/[\\$~|^]/.test(text) ? "\\text" : ALPHABETS[getValue(properties, "scr") ?? ""];
  return command ? `${command}{${tex}}` : tex;
}

export function escapeTex(text: string): string {
  return text
    .replace(/[\u2061-\u2064\u200B]/g, "")
    .replace(/\s+/g, " ")
    .replace(/[\\$~|%#&_{}]/g, (character) => ESCAPES[character] ?? `\\${character}`)
    .replace(/\^([-−]?\d+|\p{L})?/gu, "^{$1}");
}

/** Puts `tex` between the delimiters that `MATH` matches. One unreadable part makes the whole equation unreadable. */
export function formatEquation(tex: string, isDisplay = false): string {
  const content = tex
    .replace(/ +/g, " ")
    .replace(/(?<=[a-z]) (?=[_^}])/g, "")
    .trim();
  if (content === "") return "";
  // Braces distinguish `2xy` from a price; only display math may be long.
  const candidates = [...(isDisplay ? [] : [`$${content}$`, `\${${content}}$`]), `$$${content}$$`];
  const equation = candidates.find((candidate) => candidate.match(MATH)?.[0] === candidate);
  return equation && !content.includes("[unreadable: ") ? equation : formatUnreadableMarker("equation");
}
