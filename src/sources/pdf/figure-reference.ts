// A figure is cropped only when a script shows it. Until then, `Source.pictures` holds a reference to its region.

import { createHash } from "node:crypto";
import { type Box, getHeight, getWidth } from "./geometry.ts";
import type { PageRegion } from "./rasterize.ts";

const REFERENCE = /^#page=(\d+)&viewrect=([-\d.]+),([-\d.]+),([\d.]+),([\d.]+)&sha256=(\w+)$/;

export const computePdfDigest = (bytes: Uint8Array): string =>
  createHash("sha256").update(bytes).digest("hex").slice(0, 16);

/** A URL fragment of RFC 8118, with the `digest` of the PDF, since the region is meaningless in another version. */
export function formatFigureReference(pageNumber: number, box: Box, digest: string): string {
  const rectangle = [box.left, box.top, getWidth(box), getHeight(box)].map((value) => value.toFixed(1));
  return `#page=${pageNumber}&viewrect=${rectangle.join(",")}&sha256=${digest}`;
}

export function parseFigureReference(reference: string): (PageRegion & { digest: string }) | null {
  const match = REFERENCE.exec(reference);
  if (!match) return null;
  const [pageNumber = 0, x = 0, y = 0, width = 0, height = 0] = match.slice(1).map(Number);
  return { pageNumber, x, y, width, height, digest: match[6]! };
}
