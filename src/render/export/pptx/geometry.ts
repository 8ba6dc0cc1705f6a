import svgPath from "svgpath";
import type { PathElement, Rect, ShapeElement } from "../../../scenes/elements.ts";
import { formatBounds, toEmu } from "./drawing-ml.ts";

type Point = Pick<Rect, "x" | "y">;

/** The distance within which the end of a route is attached to a connection site. */
const MAX_SITE_DISTANCE = 3;

const formatPreset = (name: string, adjustments: Record<string, number> = {}): string => {
  const guides = Object.entries(adjustments).map(
    ([guide, fraction]) => `<a:gd name="${guide}" fmla="val ${Math.round(100_000 * fraction)}"/>`,
  );
  return `<a:prstGeom prst="${name}"><a:avLst>${guides.join("")}</a:avLst></a:prstGeom>`;
};

export function formatShapeGeometry({ shape, box }: ShapeElement, cardRadius: number): string {
  const radius = { card: cardRadius, pill: Infinity, rect: 0, ellipse: 0 }[shape];
  const preset =
    radius > 0
      ? formatPreset("roundRect", { adj: Math.min(0.5, radius / Math.max(1, Math.min(box.width, box.height))) })
      : formatPreset(shape === "ellipse" ? "ellipse" : "rect");
  return `<a:xfrm>${formatBounds(box)}</a:xfrm>${preset}`;
}

const PATH_COMMANDS: Record<string, string> = { M: "moveTo", C: "cubicBezTo", Q: "quadBezTo" };

/** A freeform shape with the outline of `path`. */
export function formatPathGeometry({ path, box }: PathElement): string {
  const commands: string[] = [];
  svgPath(path)
    .abs()
    .unarc()
    .unshort()
    .iterate(([command, ...values], _index, x, y) => {
      if (/z/i.test(command)) return void commands.push("<a:close/>");
      const coordinates = command === "H" ? [...values, y] : command === "V" ? [x, ...values] : values;
      const points = coordinates.flatMap((value, index) =>
        index % 2 ? `<a:pt x="${toEmu((coordinates[index - 1] ?? 0) - box.x)}" y="${toEmu(value - box.y)}"/>` : [],
      );
      const tag = PATH_COMMANDS[command] ?? "lnTo";
      commands.push(`<a:${tag}>${points.join("")}</a:${tag}>`);
    });
  const bounds = { ...box, width: Math.max(1, box.width), height: Math.max(1, box.height) };
  const outline = `<a:path w="${toEmu(bounds.width)}" h="${toEmu(bounds.height)}">${commands.join("")}</a:path>`;
  return `<a:xfrm>${formatBounds(bounds)}</a:xfrm><a:custGeom><a:pathLst>${outline}</a:pathLst></a:custGeom>`;
}

/** The straight or elbow connector along `route`; undefined if no preset has its form. */
export function formatConnectorGeometry(route: Point[]): string | undefined {
  const [start, second] = route;
  const end = route.at(-1);
  if (!start || !second || !end || route.length > 6) return undefined;
  // An elbow preset starts horizontally, so one that starts vertically is rotated by a quarter turn.
  const isRotated = route.length > 2 && Math.abs(second.y - start.y) > Math.abs(second.x - start.x);
  const points = route.map(
    ({ x, y }) => (isRotated ? [y - start.y, start.x - x] : [x - start.x, y - start.y]) as [number, number],
  );
  const isOrthogonal = points.slice(1).every((point, index) => {
    const fixedAxis = index % 2 ? 0 : 1;
    return Math.abs(point[fixedAxis] - points[index]![fixedAxis]) < 1;
  });
  if (route.length > 2 && !isOrthogonal) return undefined;
  const extent = points.at(-1)!;
  const fractions = points.slice(1, -2).map((point, index) => point[index % 2]! / extent[index % 2]!);
  // LibreOffice flattens a connector whose corners are outside the bounds of its ends.
  if (!fractions.every((fraction) => fraction >= 0 && fraction <= 1)) return undefined;
  const adjustments = fractions.map((fraction, index) => [`adj${index + 1}`, fraction]);
  const [width, height] = [Math.abs(extent[0]), Math.abs(extent[1])];
  const box = { x: (start.x + end.x - width) / 2, y: (start.y + end.y - height) / 2, width, height };
  const attributes = [isRotated && ' rot="5400000"', extent[0] < 0 && ' flipH="1"', extent[1] < 0 && ' flipV="1"'];
  const name = route.length === 2 ? "straightConnector1" : `bentConnector${route.length - 1}`;
  return `<a:xfrm${attributes.filter(Boolean).join("")}>${formatBounds(box)}</a:xfrm>${formatPreset(name, Object.fromEntries(adjustments))}`;
}

/** The index of the connection site of `shape` at `point`; -1 if there is none. */
export function findConnectionSite({ shape, box }: ShapeElement, point: Point): number {
  const { x, y, width, height } = box;
  const sites = [
    [x + width / 2, y],
    [x, y + height / 2],
    [x + width / 2, y + height],
    [x + width, y + height / 2],
  ] as const;
  const index = sites.findIndex((site) => Math.hypot(site[0] - point.x, site[1] - point.y) <= MAX_SITE_DISTANCE);
  // An ellipse also has a site between each two of these.
  return shape === "ellipse" && index > 0 ? 2 * index : index;
}
