import { decodeHTML } from "entities/decode";
import { type DiagramScene, diagramSceneSchema, MAX_EDGE_COUNT, MAX_ID_LENGTH } from "./schema.ts";

type Link = Pick<DiagramScene["edges"][number], "label" | "dashed"> & { isBidirectional: boolean };

/** Longer than any flowchart within the limits of the schema. */
const MAX_SOURCE_LENGTH = 20_000;
const MAX_STATEMENT_LENGTH = 1000;

/** A statement ends at a line break or a semicolon, outside quotes and brackets. */
const STATEMENT = /(?:"[^"]{0,500}"|\[[^[\]\n"]*\]|\([^()\n"]*\)|\|[^|\n";]*\||[&#]\w{1,8};|[^;\n])+/g;
const HEADER = /^(?:flowchart|graph)(?:\s+(TB|TD|BT|LR|RL))?$/;
const IGNORED_STATEMENT = /^(?:style|classDef|class|linkStyle|click|direction)\s|^acc(?:Title|Descr)\s*:/;
const SUBGRAPH = /^subgraph\s+(?:([^\s["]+)\s*\[(.*)\]|(.+))$/s;
const NODE_ID = /^\s*([\p{L}\p{N}_]+(?:[-.][\p{L}\p{N}_]+)*)/u;
/** The delimiters of each node shape, the longer before those that they start with. All are drawn as boxes. */
const SHAPES = "((( ))),(( )),([ ]),[[ ]],[( )],{{ }},[/ /],[/ \\],[\\ \\],[\\ /],[ ],( ),{ },> ]"
  .split(",")
  .map((pair) => pair.split(" "));
const CYLINDER_START = "[(";
/** An arrow with its label between bars, or inside the line. Lines without an arrowhead have no equivalent. */
const LINKS = [
  /^\s*(?<back><)?(?<line>-{2,}|={2,}|-\.+-)>(?:\s*\|(?<label>[^|]*)\|)?/,
  /^\s*(?<back><)?(?:--|==|-\.)(?![-=.>xo])(?<label>(?:"[^"]*"|(?!--|==|\.-)[^"])+)(?<line>-{2,}|={2,}|\.+-)>/,
];

/** The lines of a label as plain text. */
function parseLabelLines(label: string): string[] {
  const text = label.trim().replace(/^"(.*)"$/s, "$1");
  const plain = /^`.*`$/s.test(text) ? text.slice(1, -1).replace(/\*+/g, "") : text;
  return plain
    .replace(/<\/?(?:b|i|em|strong|code|small)>|\bfa[bsr]?:fa-[\w-]+/gi, "")
    .split(/<br\s*\/?>|\\n|\n/i)
    .map((line) => decodeHTML(line.replace(/(?<!&)#(\d+);/g, "&#$1;").replace(/#([a-z]+);/gi, "&$1;")).trim())
    .filter(Boolean);
}

/** The diagram scene for the Mermaid flowchart `source`. Null if it is invalid, or has what a scene cannot represent. */
export function parseMermaidFlowchart(source: string, title: string): DiagramScene | null {
  if (source.length > MAX_SOURCE_LENGTH) return null;
  const body = source
    .trim()
    .replace(/^---\r?\n.*?\n---/s, "")
    .replace(/%%.*/g, "");
  const [header = "", ...statements] = (body.match(STATEMENT) ?? []).map((text) => text.trim()).filter(Boolean);
  const direction = HEADER.exec(header);
  if (!direction) return null;

  const nodes = new Map<string, DiagramScene["nodes"][number]>();
  const edges: DiagramScene["edges"] = [];
  const groups: NonNullable<DiagramScene["groups"]> = [];
  const openGroupIds: string[] = [];
  const shortIds = new Map<string, string>();
  const shortenId = (id: string): string => {
    if (id.length > MAX_ID_LENGTH && !shortIds.has(id)) shortIds.set(id, `#${shortIds.size + 1}`);
    return shortIds.get(id) ?? id;
  };

  let rest = "";
  const consume = (pattern: RegExp): RegExpExecArray | null => {
    const match = pattern.exec(rest);
    rest = rest.slice(match?.[0].length ?? 0);
    return match;
  };
  const parseNode = (): string | undefined => {
    const name = consume(NODE_ID)?.[1];
    if (name === undefined) return undefined;
    const id = shortenId(name);
    const node = nodes.get(id) ?? { id, label: name };
    nodes.set(id, node);
    if (openGroupIds.length > 0) node.group ??= openGroupIds.at(-1);
    rest = rest.trimStart();
    for (const [start = "", end = ""] of SHAPES) {
      if (!rest.startsWith(start)) continue;
      const quotedLength = /^\s*"[^"]*"/.exec(rest.slice(start.length))?.[0].length ?? 0;
      const endIndex = rest.indexOf(end, start.length + quotedLength);
      if (endIndex < 0 || (!quotedLength && rest.slice(start.length, endIndex).includes("]"))) continue;
      const [label = "", ...details] = parseLabelLines(rest.slice(start.length, endIndex));
      node.label = label;
      if (details.length > 0) node.detail = details.join(" ");
      if (start === CYLINDER_START) node.icon = "database";
      rest = rest.slice(endIndex + end.length);
      break;
    }
    consume(/^:::\w+(?:-\w+)*/);
    return id;
  };
  const parseNodeList = (): string[] | undefined => {
    const ids = [parseNode()];
    while (consume(/^\s*&/)) ids.push(parseNode());
    return ids.every((id) => id !== undefined) ? ids : undefined;
  };
  const parseLink = (): Link | undefined => {
    const { back, line, label = "" } = (consume(LINKS[0]!) ?? consume(LINKS[1]!))?.groups ?? {};
    const text = parseLabelLines(label).join(" ");
    if (!line) return undefined;
    return {
      isBidirectional: Boolean(back),
      ...(text && { label: text }),
      ...(line.includes(".") && { dashed: true }),
    };
  };
  const parseChain = (statement: string): boolean => {
    rest = statement;
    let sources = parseNodeList();
    while (sources && rest.trim()) {
      const [link, targets] = [parseLink(), parseNodeList()];
      if (!link || !targets || edges.length + sources.length * targets.length > MAX_EDGE_COUNT) return false;
      const { isBidirectional, label, ...style } = link;
      for (const from of sources)
        for (const to of targets) {
          edges.push({ from, to, ...(label && { label }), ...style });
          if (isBidirectional) edges.push({ from: to, to: from, ...style });
        }
      sources = targets;
    }
    return sources !== undefined;
  };

  for (const statement of statements) {
    if (statement.length > MAX_STATEMENT_LENGTH) return null;
    const subgraph = SUBGRAPH.exec(statement);
    if (subgraph) {
      const label = parseLabelLines(subgraph[2] ?? subgraph[3] ?? "").join(" ");
      const [id, group] = [shortenId(subgraph[1] ?? label), openGroupIds.at(-1)];
      groups.push({ id, label, kind: "group", ...(group && { group }) });
      openGroupIds.push(id);
    } else if (statement === "end") {
      if (openGroupIds.pop() === undefined) return null;
    } else if (!IGNORED_STATEMENT.test(statement) && !parseChain(statement)) return null;
  }
  if (openGroupIds.length > 0) return null;
  // The end of an edge may name a subgraph.
  for (const { id } of groups) nodes.delete(id);
  const scene = {
    type: "diagram",
    title,
    direction: /LR|RL/.test(direction[1] ?? "") ? "right" : "down",
    nodes: [...nodes.values()],
    edges,
    ...(groups.length > 0 && { groups }),
  };
  return diagramSceneSchema.safeParse(scene).data ?? null;
}
