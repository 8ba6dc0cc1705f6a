import type { Rect } from "../../elements.ts";

export interface Point {
  x: number;
  y: number;
}

export const getCenter = ({ x, y, width, height }: Rect): Point => ({ x: x + width / 2, y: y + height / 2 });

/** The distance along horizontal and vertical segments. */
export const measureDistance = (a: Point, b: Point): number => Math.abs(a.x - b.x) + Math.abs(a.y - b.y);

/** The point at `distance` from `start` towards `end`, which is level with it or directly above or below it. */
export function moveTowards(start: Point, end: Point, distance: number): Point {
  return { x: start.x + Math.sign(end.x - start.x) * distance, y: start.y + Math.sign(end.y - start.y) * distance };
}

/** The segments of an orthogonal polyline, as rectangles of zero width or zero height. */
export function listSegments(points: Point[]): Rect[] {
  return points.slice(1).map((end, index) => {
    const start = points[index]!;
    const [width, height] = [Math.abs(end.x - start.x), Math.abs(end.y - start.y)];
    return { x: Math.min(start.x, end.x), y: Math.min(start.y, end.y), width, height };
  });
}

/** Whether `a` and `b` are less than `distance` apart on both axes. */
export function isNear(a: Rect, b: Rect, distance: number): boolean {
  return (
    a.x < b.x + b.width + distance &&
    b.x < a.x + a.width + distance &&
    a.y < b.y + b.height + distance &&
    b.y < a.y + a.height + distance
  );
}

/** Removes the points of an orthogonal polyline that are not corners. Undefined if it reverses direction. */
export function simplifyPolyline(points: Point[]): Point[] | undefined {
  const corners: Point[] = [];
  for (const point of points) {
    const [before, last] = [corners.at(-2), corners.at(-1)];
    if (last && measureDistance(last, point) === 0) continue;
    const alignment =
      before && last ? (last.x - before.x) * (point.x - last.x) + (last.y - before.y) * (point.y - last.y) : 0;
    if (alignment < 0) return undefined;
    if (alignment > 0) corners.pop();
    corners.push(point);
  }
  return corners;
}
