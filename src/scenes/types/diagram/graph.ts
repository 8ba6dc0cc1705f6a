import { type DiagramScene, formatEdgeId, type PartState } from "./schema.ts";

/** A node, group or stack. */
export interface Block {
  id: string;
  kind: "node" | "group" | "stack";
  label: string;
  detail?: string;
  icon?: string;
  state?: PartState;
  parent?: Block;
  children: Block[];
}

export interface Edge {
  id: string;
  from: Block;
  to: Block;
  label: string;
  dashed?: boolean;
  state?: PartState;
}

export interface Graph {
  /** Every block precedes its children. */
  blocks: Block[];
  edges: Edge[];
}

/** `block` and the blocks that contain it, from the innermost. */
export function listAncestry(block: Block): Block[] {
  return [block, ...(block.parent ? listAncestry(block.parent) : [])];
}

/**
 * Resolves the ids of `scene`. The first of duplicate ids counts, and parallel edges are merged. Omitted are empty
 * groups, and edges that have an unknown end or join a group to its own member.
 */
export function resolveGraph({ nodes, edges, groups = [] }: DiagramScene): Graph {
  const blocks: Block[] = [];
  const addBlock = (fields: Omit<Block, "children">): Block => {
    const block = { ...fields, children: [] };
    blocks.push(block);
    block.parent?.children.push(block);
    return block;
  };
  const resolveGroup = (id: string | undefined, descendantIds: string[] = []): Block | undefined => {
    const group = groups.find((one) => one.id === id);
    // A stack contains only nodes, and no group contains itself.
    if (!group || descendantIds.includes(group.id) || (group.kind === "stack" && descendantIds.length > 0))
      return undefined;
    return (
      blocks.find((block) => block.kind !== "node" && block.id === id) ??
      addBlock({ ...group, parent: resolveGroup(group.group, [...descendantIds, group.id]) })
    );
  };

  const nodesById = new Map<string, Block>();
  for (const node of nodes)
    if (!nodesById.has(node.id))
      nodesById.set(node.id, addBlock({ ...node, kind: "node", parent: resolveGroup(node.group) }));

  const edgesById = new Map<string, Edge>();
  for (const edge of edges) {
    const [from, to] = [edge.from, edge.to].map((id) => nodesById.get(id) ?? blocks.find((block) => block.id === id));
    if (!from || !to || (from !== to && (listAncestry(from).includes(to) || listAncestry(to).includes(from)))) continue;
    const id = formatEdgeId(edge);
    const parallel = edgesById.get(id);
    const label = [...new Set([parallel?.label, edge.label?.trim()])].filter(Boolean).join(" / ");
    edgesById.set(id, { ...edge, id, from, to, ...parallel, label });
  }
  return { blocks, edges: [...edgesById.values()] };
}
