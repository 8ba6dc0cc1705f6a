import type { Rect } from "../../elements.ts";
import {
  getCenter,
  isNear,
  listSegments,
  measureDistance,
  moveTowards,
  type Point,
  simplifyPolyline,
} from "./geometry.ts";
import type { Size } from "./measure.ts";

/** An orthogonal polyline from the border of an edge's source to the border of its target. */
export interface Route {
  points: Point[];
  segments: Rect[];
  labelBox?: Rect;
  /** The sum of the `COSTS` that the route incurs. */
  penalty: number;
}

interface RouteRequest {
  from: Rect;
  to: Rect;
  /** The preferred port on a side of each box: before (-1), at (0) or after (1) its centre. */
  sides: [number, number];
  label?: Size;
  /** Where the route bends if it has a choice, from 0 at its start to 1 at its end. */
  bendFraction: number;
}

/** Where an edge meets a box. It runs perpendicular to the side at least as far as `stub`. */
interface Port {
  point: Point;
  stub: Point;
  cost: number;
}

/** What the route of one edge must avoid. */
interface Surroundings {
  obstacles: Rect[];
  /** The sides of the groups that contain an end of the edge. */
  borders: Rect[];
  routes: Route[];
  isHorizontal: boolean;
}

/** Each is the length of the detour that would be equally bad. */
const COSTS = {
  bend: 50,
  crossing: 160,
  jog: 150,
  averted: 60,
  offCenter: 40,
  alongBorder: 300,
  newLane: 10,
  labelAcrossFlow: 30,
  labelOverhang: 60,
};
const STUB_LENGTH = 36;
const DETOUR_STUB_LENGTH = 44;
const CLEARANCE = 18;
/** The distance from a label to its own line, which exceeds half the width of an arrowhead. */
const LABEL_GAP = 12;
const LABEL_STEP = 14;
const MIN_SEGMENT_LENGTH = 24;
const MAX_PORT_PAIR_COUNT = 48;
/** The most that a route may cost beyond the shortest connection. */
const MAX_EXTRA_COST = 1200;
const AXES = ["x", "y"] as const;

/** The centre of each side of `box`, a point to each side of it, and the point level with the centre of `other`. */
function listPorts(box: Rect, other: Rect, isHorizontal: boolean, preferredSide: number): Port[] {
  const [center, otherCenter] = [getCenter(box), getCenter(other)];
  return AXES.flatMap((axis) => {
    const sideAxis = axis === "x" ? "y" : "x";
    const [depth, sideLength] = axis === "x" ? [box.width, box.height] : [box.height, box.width];
    const spread = Math.round(Math.min(44, sideLength / 5));
    const levelOffset = otherCenter[sideAxis] - center[sideAxis];
    const offsets = [
      ...[0, -1, 1].map((side) => ({
        offset: side * spread,
        cost: side === preferredSide ? 0 : COSTS.offCenter * (1 + 2 * Math.abs(preferredSide)),
      })),
      ...(levelOffset !== 0 && Math.abs(levelOffset) <= sideLength / 2 - 24
        ? [{ offset: levelOffset, cost: COSTS.offCenter }]
        : []),
    ];
    return [1, -1].flatMap((sign) => {
      const isAlongFlow = (axis === "x") === isHorizontal;
      const isTowardsOther = sign * (otherCenter[axis] - center[axis]) > 0;
      const isFacing = isAlongFlow && isTowardsOther;
      const stubLength = isAlongFlow || isTowardsOther ? STUB_LENGTH : DETOUR_STUB_LENGTH;
      return offsets.map(({ offset, cost }) => {
        const middle = { ...center, [sideAxis]: center[sideAxis] + offset };
        return {
          point: { ...middle, [axis]: center[axis] + (sign * depth) / 2 },
          stub: { ...middle, [axis]: center[axis] + sign * (depth / 2 + stubLength) },
          // Lengths count from the centre of the box, so that the shape of the box favours no side.
          cost: cost + (isFacing ? 0 : COSTS.averted) + (sign < 0 ? 1 : 0) + depth / 2 + Math.abs(offset),
        };
      });
    });
  });
}

/** The penalty of a polyline for what it meets; infinite if it hits an obstacle or merges with an unrelated edge. */
function measureConflicts(points: Point[], { obstacles, borders, routes }: Surroundings): number {
  const [start, end] = [points[0]!, points.at(-1)!];
  const segments = listSegments([
    moveTowards(start, points[1]!, CLEARANCE),
    ...points.slice(1, -1),
    moveTowards(end, points.at(-2)!, CLEARANCE),
  ]);
  const isParallel = (a: Rect, b: Rect): boolean => (a.height === 0) === (b.height === 0);
  let penalty = 0;
  for (const segment of segments) {
    if (obstacles.some((obstacle) => isNear(segment, obstacle, CLEARANCE))) return Infinity;
    for (const border of borders)
      if (isParallel(segment, border) && isNear(segment, border, CLEARANCE)) penalty += COSTS.alongBorder;
    for (const route of routes) {
      if (route.labelBox && isNear(segment, route.labelBox, CLEARANCE)) return Infinity;
      const sharesPort = !measureDistance(route.points[0]!, start) || !measureDistance(route.points.at(-1)!, end);
      if (sharesPort) continue;
      for (const other of route.segments) {
        if (!isNear(segment, other, CLEARANCE)) continue;
        if (isParallel(segment, other)) return Infinity;
        penalty += COSTS.crossing;
      }
    }
  }
  return penalty;
}

/** The cheapest free position for a label beside one of `segments`, if it costs less than `maxCost`. */
function placeLabel(
  { width, height }: Size,
  segments: Rect[],
  { obstacles, borders, routes, isHorizontal }: Surroundings,
  maxCost: number,
): { box: Rect; cost: number } | undefined {
  const isFree = (box: Rect): boolean =>
    [obstacles, borders, segments].every((boxes) => boxes.every((other) => !isNear(box, other, LABEL_GAP - 1))) &&
    routes.every(
      (route) =>
        !(route.labelBox && isNear(box, route.labelBox, CLEARANCE)) &&
        !route.segments.some((other) => isNear(box, other, CLEARANCE)),
    );
  let best: { box: Rect; cost: number } | undefined;
  for (const segment of segments) {
    const isLevel = segment.height === 0;
    const center = getCenter(segment);
    const slack = (isLevel ? segment.width - width : segment.height - height) / 2 - LABEL_GAP;
    const baseCost =
      (isLevel === isHorizontal ? 0 : COSTS.labelAcrossFlow) +
      (slack < 0 ? COSTS.labelOverhang : LABEL_STEP / (slack + LABEL_STEP));
    // From the middle of the segment outwards, alternating between its two halves.
    for (let shift = 0; Math.abs(shift) <= Math.max(0, slack); shift = shift > 0 ? -shift : LABEL_STEP - shift) {
      const cost = baseCost + Math.abs(shift) / 100;
      if (cost >= (best?.cost ?? maxCost)) break;
      const [x, y] = [center.x - width / 2 + shift, center.y - height / 2 + shift];
      const sides = isLevel
        ? [center.y - LABEL_GAP - height, center.y + LABEL_GAP].map((top) => ({ x, y: top, width, height }))
        : [center.x + LABEL_GAP, center.x - LABEL_GAP - width].map((left) => ({ x: left, y, width, height }));
      const box = sides.find(isFree);
      if (box) best = { box, cost };
    }
  }
  return best;
}

/** The positions of the lanes that pass closely by the boxes and routes of `around`, on `axis`. */
function listLanes({ obstacles, borders, routes }: Surroundings, axis: "x" | "y"): number[] {
  const size = axis === "x" ? "width" : "height";
  const boxes = [...obstacles, ...borders, ...routes.flatMap(({ labelBox }) => labelBox ?? [])];
  const taken = routes.flatMap(({ points }) => points.slice(1, -1).map((point) => point[axis]));
  const positions = [
    ...boxes.flatMap((box) => [Math.floor(box[axis]) - STUB_LENGTH, Math.ceil(box[axis] + box[size]) + STUB_LENGTH]),
    ...taken.flatMap((position) => [position, position - STUB_LENGTH, position + STUB_LENGTH]),
  ];
  return [...new Set(positions)];
}

/** The route through `points`, if its penalty is below `maxPenalty`. The cheaper checks come first. */
function rateRoute(
  points: Point[],
  label: Size | undefined,
  around: Surroundings,
  maxPenalty: number,
): Route | undefined {
  let penalty = COSTS.bend * (points.length - 2);
  if (penalty >= maxPenalty) return undefined;
  penalty += measureConflicts(points, around);
  if (penalty >= maxPenalty) return undefined;
  const segments = listSegments(points);
  penalty += COSTS.jog * segments.filter(({ width, height }) => width + height < MIN_SEGMENT_LENGTH).length;
  const [, lane] = segments;
  const isOnLane = ({ x, y }: Point): boolean => (lane?.width === 0 ? x === lane.x : y === lane?.y);
  if (segments.length > 2 && !around.routes.some((route) => route.points.slice(1, -1).some(isOnLane)))
    penalty += COSTS.newLane;
  if (!label) return penalty < maxPenalty ? { points, segments, penalty } : undefined;
  const placed = placeLabel(label, segments, around, maxPenalty - penalty);
  return placed && { points, segments, labelBox: placed.box, penalty: penalty + placed.cost };
}

/**
 * The cheapest route from the box `from` to the box `to`. Every candidate joins the stubs of two ports through one
 * horizontal or vertical lane, which gives a straight line or up to four bends.
 */
export function findRoute(
  { from, to, sides, label, bendFraction }: RouteRequest,
  around: Surroundings,
): Route | undefined {
  const listOpenPorts = (box: Rect, other: Rect, side: number, oppositeEnd: 0 | -1): Port[] =>
    listPorts(box, other, around.isHorizontal, side).filter(
      ({ point, stub }) =>
        !around.obstacles.some((obstacle) =>
          isNear({ x: stub.x, y: stub.y, width: 0, height: 0 }, obstacle, CLEARANCE),
        ) && !around.routes.some(({ points }) => measureDistance(points.at(oppositeEnd)!, point) < CLEARANCE),
    );
  const ends = listOpenPorts(to, from, sides[1], 0);
  const pairs = listOpenPorts(from, to, sides[0], -1)
    .flatMap((start) =>
      ends.map((end) => ({ start, end, bound: start.cost + end.cost + measureDistance(start.stub, end.stub) })),
    )
    .sort((a, b) => a.bound - b.bound)
    .slice(0, MAX_PORT_PAIR_COUNT);
  const lanes = { x: listLanes(around, "x"), y: listLanes(around, "y") };

  let best: Route | undefined;
  let bestCost = (pairs[0]?.bound ?? 0) + MAX_EXTRA_COST;
  const tryLane = ({ start, end, bound }: (typeof pairs)[number], axis: "x" | "y", position: number): void => {
    const [entry, exit] = [position - start.stub[axis], position - end.stub[axis]];
    const length = bound + Math.abs(entry) + Math.abs(exit) - Math.abs(entry - exit);
    const isBehindPort =
      entry * (start.stub[axis] - start.point[axis]) < 0 || exit * (end.stub[axis] - end.point[axis]) < 0;
    if (isBehindPort || length + (entry && exit && 2 * COSTS.bend) >= bestCost) return;
    const project = ({ x, y }: Point): Point => (axis === "x" ? { x: position, y } : { x, y: position });
    const points = simplifyPolyline([
      start.point,
      start.stub,
      project(start.stub),
      project(end.stub),
      end.stub,
      end.point,
    ]);
    const route = points && rateRoute(points, label, around, bestCost - length);
    if (route) [best, bestCost] = [route, length + route.penalty];
  };
  for (const pair of pairs)
    for (const axis of pair.bound < bestCost ? AXES : []) {
      const [first, last] = [pair.start.stub[axis], pair.end.stub[axis]];
      for (const position of [Math.round(first + bendFraction * (last - first)), first, last, ...lanes[axis]])
        tryLane(pair, axis, position);
    }
  return best;
}
