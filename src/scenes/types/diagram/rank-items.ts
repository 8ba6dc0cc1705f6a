import { createRequire } from "node:module";
import type * as Dagre from "@dagrejs/dagre";

/** An edge between the items at two indexes. */
export interface Link {
  source: number;
  target: number;
}

export interface RankedItem {
  /** The index of the item's layer, along the flow. */
  rank: number;
  /** The position of the item's centre, across the flow. */
  center: number;
}

/**
 * The links that determine positions. One that closes a cycle or bypasses a longer path is omitted, so that a chain
 * stays straight and that edge is routed around it.
 */
function selectStructuralLinks(links: Link[]): Link[] {
  const isReachable = (source: number, target: number, among: Link[]): boolean => {
    const visited = new Set([source]);
    for (const index of visited) for (const link of among) if (link.source === index) visited.add(link.target);
    return visited.has(target);
  };
  const acyclic: Link[] = [];
  for (const link of links) if (!isReachable(link.target, link.source, acyclic)) acyclic.push(link);
  return acyclic.reduceRight((kept, link) => {
    const others = kept.filter((other) => other !== link);
    return isReachable(link.source, link.target, others) ? others : kept;
  }, acyclic);
}

/** Assigns layers and positions to items whose extents across the flow are `breadths`, at least `gap` apart. */
export function rankItems(breadths: number[], links: Link[], gap: number): RankedItem[] {
  const structural = selectStructuralLinks(links);
  // Most diagrams are one chain, which needs no ordering.
  const chain = [[...breadths.keys()].find((index) => structural.every(({ target }) => target !== index))];
  for (const index of chain)
    chain.push(
      ...structural
        .filter(({ source }) => source === index)
        .slice(0, 1)
        .map(({ target }) => target),
    );
  if (chain.length === breadths.length) return breadths.map((_, index) => ({ rank: chain.indexOf(index), center: 0 }));

  const dagre: typeof Dagre = createRequire(import.meta.url)("@dagrejs/dagre");
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ nodesep: gap, edgesep: gap });
  const items = breadths.map((width) => ({ width, height: 1, x: 0, y: 0 }));
  for (const [index, item] of items.entries()) graph.setNode(String(index), item);

  for (const { source, target } of structural) graph.setEdge(String(source), String(target), {});
  dagre.layout(graph);

  const layers = [...new Set(items.map(({ y }) => y))].sort((a, b) => a - b);
  // Dagre may return the mirror image of the declared order.
  const [first, second] =
    layers.map((y) => items.filter((item) => item.y === y)).find(({ length }) => length > 1) ?? [];
  const isMirrored = first && second && first.x > second.x;
  return items.map(({ x, y }) => ({ rank: layers.indexOf(y), center: isMirrored ? -x : x }));
}
