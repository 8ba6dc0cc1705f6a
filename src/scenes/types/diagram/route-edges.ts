import type { Rect } from "../../elements.ts";
import { findRoute, type Route } from "./find-route.ts";
import { getCenter, listSegments, measureDistance } from "./geometry.ts";
import { type Edge, type Graph, listAncestry } from "./graph.ts";
import type { Size } from "./measure.ts";
import type { Placement, PlacementOptions } from "./place-blocks.ts";

/** A route with a lower penalty is straight, and cannot be improved. */
const STRAIGHT_PENALTY = 50;

/**
 * Routes every edge of `graph` around the blocks of `placement`. Undefined if an edge or its label has no room, or if
 * the routes without labels already have a total penalty above `maxPenalty`.
 */
export function routeEdges(
  { edges }: Graph,
  { boxes, headers }: Placement,
  { direction, edgeLabels }: PlacementOptions,
  maxPenalty: number,
): Map<Edge, Route> | undefined {
  const isHorizontal = direction === "right";
  const routes = new Map<Edge, Route>();
  const routeEdge = (edge: Edge, label: Size | undefined): Route | undefined => {
    const containers = [edge.from, edge.to].flatMap((end) => listAncestry(end).slice(1));
    const obstacles = [...headers.values()];
    const borders: Rect[] = [];
    for (const [block, box] of boxes) {
      if (block.kind === "group" && containers.includes(block)) borders.push(...listSides(box));
      else if (!block.parent || (block.parent.kind === "group" && containers.includes(block.parent)))
        obstacles.push(box);
    }
    const [from, to] = [boxes.get(edge.from)!, boxes.get(edge.to)!];
    // Two edges in opposite directions are set symmetrically about the centre, the earlier one above or to the left.
    const reverseIndex = edges.findIndex((other) => other.from === edge.to && other.to === edge.from);
    const side = reverseIndex < 0 ? 0 : Math.sign(edges.indexOf(edge) - reverseIndex);
    const sides: [number, number] = edge.from === edge.to ? [-1, 1] : [side, side];
    const others = [...routes].flatMap(([other, route]) => (other === edge ? [] : route));
    // The trunk of a fan is short if its branches need room for labels.
    const isInLabelledFan = (end: "from" | "to"): boolean => {
      const fan = edges.filter((other) => other[end] === edge[end]);
      return fan.length > 1 && fan.some((other) => edgeLabels.has(other));
    };
    const bendFraction = isInLabelledFan("from") ? 0 : isInLabelledFan("to") ? 1 : 0.5;
    return findRoute({ from, to, sides, label, bendFraction }, { obstacles, borders, routes: others, isHorizontal });
  };

  const measureSpan = ({ from, to }: Edge): number =>
    from === to ? Number.MAX_VALUE : measureDistance(getCenter(boxes.get(from)!), getCenter(boxes.get(to)!));
  const shortestFirst = edges.toSorted((a, b) => measureSpan(a) - measureSpan(b));
  let totalPenalty = 0;
  // The first pass ignores labels, so that none takes a trunk. Later passes reroute each edge around all the others.
  for (const pass of [0, 1, 2])
    for (const edge of shortestFirst) {
      const label = pass > 0 ? edgeLabels.get(edge) : undefined;
      const previous = routes.get(edge);
      if (previous && previous.penalty < STRAIGHT_PENALTY && (!label || previous.labelBox)) continue;
      const route = routeEdge(edge, label) ?? previous;
      if (!route || (pass === 2 && label && !route.labelBox)) return undefined;
      routes.set(edge, route);
      if (pass === 0) totalPenalty += route.penalty;
      if (totalPenalty > maxPenalty) return undefined;
    }
  return routes;
}

function listSides({ x, y, width, height }: Rect): Rect[] {
  const [right, bottom] = [x + width, y + height];
  return listSegments([
    { x, y },
    { x: right, y },
    { x: right, y: bottom },
    { x, y: bottom },
    { x, y },
  ]);
}
