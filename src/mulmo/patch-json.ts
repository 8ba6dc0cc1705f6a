import { isDeepStrictEqual } from "node:util";
import { type MemberNode, parse, type ValueNode } from "@humanwhocodes/momoa";
import { isPlainObject } from "../kernel/json.ts";
import { matchOriginalIndexes } from "../project/diff.ts";

type Container = Record<string, unknown>;
type Node = ValueNode | MemberNode;

const getStartOffset = ({ loc }: Node): number => loc.start.offset;
const getEndOffset = ({ loc }: Node): number => loc.end.offset;
const getMemberName = ({ name }: MemberNode): string => (name.type === "String" ? name.value : name.name);

/**
 * Patches `text`, the JSON of `before`, so that it parses to `after`. Unchanged values are preserved byte for byte,
 * even if moved within an array; new values are formatted like their siblings. `undefined` values are omitted.
 */
export function patchJson(text: string, before: unknown, after: unknown): string {
  const root = parse(text.replace(/^\uFEFF/, " ")).body;
  const indentation = /\n([ \t]+)\S/.exec(text)?.[1] ?? "";
  const getSourceText = (node: Node): string => text.slice(getStartOffset(node), getEndOffset(node));

  /** `leadingWhitespace` precedes the member that contains `value`. */
  function serializeValue(value: unknown, leadingWhitespace: string): string {
    const line = /\r?\n[ \t]*$/.exec(leadingWhitespace)?.[0];
    return line ? JSON.stringify(value, null, indentation).replaceAll("\n", line) : JSON.stringify(value);
  }

  function patchNode(node: ValueNode, old: unknown, value: unknown, leadingWhitespace: string): string {
    if (isDeepStrictEqual(old, value)) return getSourceText(node);
    const items = node.type === "Array" ? node.elements.map((element) => element.value) : [];
    const named = node.type === "Object" ? node.members : [];
    const children = [...items, ...named];
    const [first, last] = [children[0], children.at(-1)];
    if (!first || !last) return serializeValue(value, leadingWhitespace);
    const head = text.slice(getStartOffset(node) + 1, getStartOffset(first));

    let members: string[] = [];
    if (Array.isArray(old) && Array.isArray(value)) {
      members = matchOriginalIndexes(old, value).map((origin, index) => {
        const child = items[origin];
        return child ? patchNode(child, old[origin], value[index], head) : serializeValue(value[index], head);
      });
    } else if (isPlainObject(old) && isPlainObject(value)) members = patchProperties(named, old, value, head);
    if (members.length === 0) return serializeValue(value, leadingWhitespace);

    const gaps = children
      .slice(1)
      .map((child, index) => text.slice(getEndOffset(children[index] ?? child), getStartOffset(child)));
    const joined = members.map(
      (member, index) => (index > 0 ? (gaps[index - 1] ?? gaps.at(-1) ?? `,${head}`) : "") + member,
    );
    return (
      text.slice(getStartOffset(node), getStartOffset(first)) +
      joined.join("") +
      text.slice(getEndOffset(last), getEndOffset(node))
    );
  }

  function patchProperties(
    children: MemberNode[],
    old: Container,
    value: Container,
    leadingWhitespace: string,
  ): string[] {
    // For duplicate keys, JSON.parse uses the last.
    const lastMemberByName = new Map(children.map((child) => [getMemberName(child), child]));
    const retained = children.flatMap((child) => {
      const key = getMemberName(child);
      if (value[key] === undefined) return [];
      if (lastMemberByName.get(key) !== child) return getSourceText(child);
      return (
        text.slice(getStartOffset(child), getStartOffset(child.value)) +
        patchNode(child.value, old[key], value[key], leadingWhitespace)
      );
    });
    const added = Object.entries(value).filter(([key, item]) => item !== undefined && !lastMemberByName.has(key));
    return [
      ...retained,
      ...added.map(
        ([key, item]) => `${JSON.stringify(key)}:${leadingWhitespace && " "}${serializeValue(item, leadingWhitespace)}`,
      ),
    ];
  }

  return text.slice(0, getStartOffset(root)) + patchNode(root, before, after, "") + text.slice(getEndOffset(root));
}
