import { formatUnreadableMarker } from "../../text/markers.ts";
import { decodeSymbol } from "../symbol-fonts.ts";
import { findAll, getChild, getValue, parseFlag, type XmlElement } from "../xml.ts";
import { escapeTex, formatEquation } from "./equations.ts";

/** Fields that, with no stored result, show nothing or only numbering and navigation. */
const SILENT_FIELD =
  /^(?:|IF|XE|TC|TA|RD|SET|ASK|ADVANCE|PRIVATE|PRINT|ADDIN|SEQ|LISTNUM|AUTONUM\w*|PAGE\w*|TOC|TOA|INDEX|HYPERLINK)$/;
const BROKEN_REFERENCE =
  /^(?:Error! (?:Reference source not found|Bookmark not defined)|エラー! ?(?:参照元|ブックマーク))/;
const MAX_INSTRUCTION_LENGTH = 1000;

interface Field {
  begin: XmlElement;
  instruction: XmlElement[];
  /** Undefined until the separator: Word computes such a field each time that it displays it. */
  result?: XmlElement[];
  hasNestedResult?: boolean;
}

/**
 * Rewrites the fields of `document` in place, so that only what Word displays remains. A value that the file does not
 * store becomes a `fieldValue` element. A field with no end is left as it is, so it cannot hide the text after it.
 */
export function resolveFields(document: XmlElement): void {
  const openFields: Field[] = [];
  for (const element of findAll(document, "fldChar", "instrText", "t", "sym")) {
    const field = openFields.at(-1);
    const type = element.attributes.fldCharType;
    if (type === "begin") openFields.push({ begin: element, instruction: [] });
    else if (!field) continue;
    else if (type === "separate") field.result = [];
    else if (type !== "end") (field.result ?? field.instruction).push(element);
    else {
      openFields.pop();
      const outerField = openFields.at(-1);
      if (outerField?.result) outerField.hasNestedResult = true;
      else if (outerField) for (const part of field.result ?? []) outerField.instruction.push(part);
      const instruction = field.instruction.map(readFieldText).join("");
      const value = outerField && !outerField.result ? undefined : evaluateField(instruction, field);
      for (const part of field.instruction.concat(value === undefined ? [] : (field.result ?? [])))
        part.name = "instrText";
      if (value !== undefined) Object.assign(field.begin, { name: "fieldValue", text: value });
    }
  }
  for (const begin of findAll(document, "fldSimple")) {
    const result = begin.children.length > 0 ? findAll(begin, "t", "sym") : undefined;
    const value = evaluateField(begin.attributes.instr ?? "", { begin, instruction: [], result });
    if (value !== undefined) Object.assign(begin, { name: "fieldValue", text: value });
  }
}

function readFieldText({ name, text, attributes: { char = "", font = "" } }: XmlElement): string {
  return name === "sym" ? decodeSymbol(Number.parseInt(char, 16), font) : text;
}

/** The text to show in place of the field's stored result; undefined when the stored result is right. */
function evaluateField(instruction: string, { begin, result, hasNestedResult }: Field): string | undefined {
  const [, keyword = "", operands = ""] =
    /^\s*(=|\w*)\s*([^]*)/.exec(instruction.slice(0, MAX_INSTRUCTION_LENGTH)) ?? [];
  const type = keyword.toUpperCase();
  const resultText = result?.map(readFieldText).join("").trim();
  if (type === "FORMCHECKBOX") {
    const checkbox = getChild(begin, "ffData", "checkBox");
    return parseFlag(getChild(checkbox, "checked") ?? getChild(checkbox, "default")) ? "☒" : "☐";
  }
  if (BROKEN_REFERENCE.test(resultText ?? "")) return formatUnreadableMarker("cross-reference");
  if (resultText || hasNestedResult) return undefined;
  switch (type) {
    case "FORMDROPDOWN": {
      const list = getChild(begin, "ffData", "ddList");
      const index = Number(getValue(list, "result") ?? getValue(list, "default") ?? 0);
      return getValue(findAll(list, "listEntry")[index])?.trim() || formatUnreadableMarker("empty form field");
    }
    case "FORMTEXT":
      return formatUnreadableMarker("empty form field");
    case "SYMBOL": {
      const [, quotedFont, font] = /\\f\s*(?:"([^"]*)"|(\S+))/i.exec(operands) ?? [];
      return decodeSymbol(Number(operands.split(/[\s\\]/)[0]), quotedFont ?? font ?? "");
    }
    case "EQ":
      return evaluateEquationField(operands.trim());
    case "MACROBUTTON":
    case "GOTOBUTTON":
      // MathType keeps its equation numbers and section breaks in these.
      return /^MT[A-Z]/.test(operands) ? "" : operands.replace(/^\S*\s*/, "").trimEnd();
    default:
      return result || SILENT_FIELD.test(type) ? undefined : formatUnreadableMarker("field");
  }
}

/** Reads the EQ forms that Word's own commands write (ruby, enclosed characters), fractions and roots. */
function evaluateEquationField(operands: string): string {
  const overlay = /\\o(?:\\a[cdlr])?\((?:\\s\\up ?\d+\([^()]*\)|[○◯□△◇])[,;]([^()\\]*)\)$/i.exec(operands);
  if (overlay) return overlay[1] ?? "";
  const [, command, first = "", second] = /^\\([fr]) ?\(([^()\\,;]*)(?:[,;]([^()\\,;]*))?\)$/i.exec(operands) ?? [];
  if (command === undefined) return formatUnreadableMarker("equation");
  const [left, right] = (second === undefined ? ["", first] : [first, second]).map((text) => escapeTex(text).trim());
  return formatEquation(/f/i.test(command) ? `\\frac{${left}}{${right}}` : `\\sqrt${left && `[${left}]`}{${right}}`);
}
