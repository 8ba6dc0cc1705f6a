import { Parser } from "htmlparser2";

const MAX_DEPTH = 200;
/** Extension namespaces that the readers convert or mark as unreadable, by the prefixes that Office gives them. */
const SUPPORTED_NAMESPACES = /^(?: ?(?:wp[cgis]|wp14|w1[45]|w16se|[ap]14|p15|cx\d?|aink|v))+$/;

/** An element. Its name has no prefix; an attribute's has none unless it is `r:`, which would clash. */
export interface XmlElement {
  name: string;
  attributes: Record<string, string>;
  children: XmlElement[];
  text: string;
}

/** `consumeElement` receives each closed element, and returns true to omit it from the tree. */
export function parseXml(xml: string, consumeElement?: (element: XmlElement) => boolean): XmlElement {
  const root: XmlElement = { name: "", attributes: {}, children: [], text: "" };
  const openElements = [root];
  const parser = new Parser(
    {
      onopentag(name, prefixed) {
        const attributes: XmlElement["attributes"] = {};
        for (const [key, value] of Object.entries(prefixed))
          attributes[key.startsWith("r:") ? key : getLocalName(key)] = value;
        if (openElements.push({ name: getLocalName(name), attributes, children: [], text: "" }) > MAX_DEPTH)
          throw new Error("XML is nested too deeply");
      },
      ontext(text) {
        const element = openElements.at(-1);
        if (element) element.text += text;
      },
      onclosetag() {
        const element = openElements.pop();
        if (element?.name === "AlternateContent")
          for (const child of selectAlternative(element)?.children ?? []) openElements.at(-1)?.children.push(child);
        else if (element && !consumeElement?.(element)) openElements.at(-1)?.children.push(element);
      },
    },
    { xmlMode: true },
  );
  parser.write(xml);
  if (openElements.length > 1) throw new Error("XML is cut short");
  return root;
}

/** The branches of `AlternateContent` repeat one another, so exactly one is read. */
function selectAlternative({ children }: XmlElement): XmlElement | undefined {
  return (
    children.find(({ attributes }) => SUPPORTED_NAMESPACES.test(attributes.Requires ?? "")) ??
    children.find((branch) => branch.name === "Fallback" && branch.children.length > 0) ??
    children[0]
  );
}

function getLocalName(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}

/** The outermost descendants with one of the names, in order. */
export function findAll(element: XmlElement | undefined, ...names: string[]): XmlElement[] {
  const matches: XmlElement[] = [];
  const visitElement = (child: XmlElement): void => {
    if (names.includes(child.name)) matches.push(child);
    else child.children.forEach(visitElement);
  };
  element?.children.forEach(visitElement);
  return matches;
}

/** The element at the end of a path of children. */
export function getChild(element: XmlElement | undefined, ...path: string[]): XmlElement | undefined {
  return path.reduce((parent, name) => parent?.children.find((child) => child.name === name), element);
}

/** The `val` attribute of the element at `path`. */
export function getValue(element: XmlElement | undefined, ...path: string[]): string | undefined {
  return getChild(element, ...path)?.attributes.val;
}

/** The state of an on/off property, whose `val` defaults to on. Undefined when `property` is absent. */
export function parseFlag(property: XmlElement | undefined): boolean | undefined {
  return property && !/^(?:0|false|off)$/.test(property.attributes.val ?? "");
}

/** Whether an attribute of type `xsd:boolean` is true. */
export function isTrue(attribute: string | undefined): boolean {
  return attribute === "1" || attribute === "true";
}
