import { groupAdjacent, memoize } from "../../text/counts.ts";
import { IDENTITY, type Matrix, multiplyMatrices, transformRectangle } from "../pdf/geometry.ts";
import { findAll, getChild, isTrue, type XmlElement } from "../xml.ts";
import { findRelationPath, type OfficePackage } from "./package.ts";

/** Fractions of a box's size to ignore at each edge, tried in turn: text boxes are larger than their text. */
const EDGE_TOLERANCES = [0.05, 0.3];
/** Nested cuts cost quadratic time at worst. Past this depth, boxes are sorted by their top edges. */
const MAX_DEPTH = 8;
const MAX_SECTION_BOXES = 200;

const SHAPE_ELEMENTS = ["sp", "pic", "graphicFrame", "contentPart", "grpSp"];
const HEADER_AND_FOOTER_TYPES = ["sldNum", "dt", "ftr", "hdr"];
/** Rotation is stored in 60,000ths of a degree. */
const QUARTER_TURN = 90 * 60_000;

interface Rectangle {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface LayoutBox extends Rectangle {
  /** One short line that is not a sentence, like a heading. */
  isLabel: boolean;
  /** Higher for larger or bolder text. */
  prominence: number;
}

/** A column, a card or a labelled row, or a single box that stands alone. */
interface BoxGroup<Box> {
  boxes: Box[];
  /** Whether the first box is the heading of the others. */
  hasHeading: boolean;
}

/** Puts `boxes` in reading order by recursive cuts along the gaps between them. */
export function orderBoxes<Box extends LayoutBox>(boxes: Box[], depth = 0): BoxGroup<Box>[] {
  for (const tolerance of boxes.length > 1 && depth < MAX_DEPTH ? EDGE_TOLERANCES : []) {
    const bands = splitAtGaps(boxes, "y", tolerance);
    if (bands.length === 1 && splitAtGaps(boxes, "x", tolerance).length === 1) continue;
    return groupBands(bands, tolerance).flatMap((section) => {
      if (splitAtGaps(section.flat(), "x", tolerance).length === 1) return orderBoxes(section.flat(), depth + 1);
      const groups = orderSection(section, tolerance, depth);
      // In a diagram, one label lies above another by chance. Headings come in parallel.
      const hasHeading = groups.length > 1 && groups.every(([first, second]) => isHeadingFor(first, second));
      return groups.map((group) => ({ boxes: group, hasHeading }));
    });
  }
  return boxes.toSorted((a, b) => a.y - b.y || a.x - b.x).map((box) => ({ boxes: [box], hasHeading: false }));
}

function isHeadingFor(label: LayoutBox | undefined, content: LayoutBox | undefined): boolean {
  if (!label?.isLabel || !content) return false;
  return label.prominence > content.prominence || (!content.isLabel && label.prominence === content.prominence);
}

function splitAtGaps<Box extends Rectangle>(boxes: Box[], axis: "x" | "y", tolerance: number): Box[][] {
  const getSize = (box: Box): number => (axis === "x" ? box.width : box.height);
  const getStart = (box: Box): number => box[axis] + getSize(box) * tolerance;
  const groups: Box[][] = [];
  let end = -Infinity;
  for (const box of boxes.toSorted((a, b) => getStart(a) - getStart(b))) {
    if (groups.length === 0 || getStart(box) >= end) groups.push([]);
    groups.at(-1)?.push(box);
    end = Math.max(end, box[axis] + getSize(box) * (1 - tolerance));
  }
  return groups;
}

/** Groups consecutive horizontal bands that have the same columns. A box that spans columns ends a section. */
function groupBands<Box extends LayoutBox>(bands: Box[][], tolerance: number): Box[][][] {
  const countColumns = (boxes: Box[]): number => splitAtGaps(boxes, "x", tolerance).length;

  function continuesColumns(above: Box[], band: Box[]): boolean {
    const [last, next] = [above.at(-1), band[0]];
    if (!last || !next || above.length + band.length > MAX_SECTION_BOXES) return false;
    const [aboveCount, bandCount] = [countColumns(above), countColumns(band)];
    const columnCount = Math.max(aboveCount, bandCount);
    if (columnCount === 1 || countColumns([...above, ...band]) !== columnCount) return false;
    // A box alone in its band is an introduction or a footnote, unless it is close to the column that it lies in.
    const gap = next.y - Math.max(...above.map(({ y, height }) => y + height));
    if (aboveCount === 1) return gap < last.height * 0.1;
    return bandCount > 1 || gap < next.height * 1.5;
  }

  return groupAdjacent(bands, (band, _previous, section) => continuesColumns(section.flat(), band));
}

/** Splits `bands`, which have several columns, into columns, rows or cards. */
function orderSection<Box extends LayoutBox>(bands: Box[][], tolerance: number, depth: number): Box[][] {
  const splitColumns = (boxes: Box[]): Box[][] => splitAtGaps(boxes, "x", tolerance);
  const orderColumn = (column: Box[]): Box[] => orderBoxes(column, depth + 1).flatMap(({ boxes }) => boxes);
  const columns = splitColumns(bands.flat());
  if (bands.length === 1) return columns.map(orderColumn);

  const rows = bands.map((band) => splitColumns(band).map(orderColumn));
  const stacks = columns.map((column) => column.toSorted((a, b) => a.y - b.y));
  const labelledRowCount = rows.filter(
    ([first, second]) => first?.length === 1 && isHeadingFor(first[0], second?.[0]),
  ).length;
  const labelledColumnCount = stacks.filter(([first, second]) => isHeadingFor(first, second)).length;
  if (labelledRowCount > labelledColumnCount) return rows.map((row) => row.flat());
  if (labelledColumnCount === 0 && rows.every((row) => row.length > 1)) {
    // No styling distinguishes rows from columns. Two rows of labels in equal columns are headings over their values.
    const widths = stacks.map(([first]) => first?.width ?? 0);
    const isUniform = widths.every((width) => Math.abs(width / (widths[0] ?? 0) - 1) < 0.25);
    if (!isUniform || bands.length > 2 || !bands[0]?.every(({ isLabel }) => isLabel)) return rows.flat();
  }

  // A band that repeats the style of the first band's headings starts another row of cards.
  const [headingBand = []] = bands;
  const isHeadingBand = (band: Box[] = []): boolean =>
    band.every(({ isLabel, prominence }) => isLabel && prominence === headingBand[0]?.prominence);
  const cardRows: Box[][] = [];
  for (const [index, band] of bands.entries()) {
    const startsRow = isHeadingBand(band) && !isHeadingBand(bands[index - 1]) && !isHeadingBand(bands[index + 1]);
    if (index === 0 || (startsRow && isHeadingBand(headingBand) && band.length > 1)) cardRows.push([]);
    for (const box of band) cardRows.at(-1)?.push(box);
  }
  return cardRows.flatMap((row) => splitColumns(row).map(orderColumn));
}

export interface SlideShape {
  element: XmlElement;
  /** Empty for a shape that fills no placeholder. */
  placeholderType: string;
  /** In slide coordinates. Undefined when neither the shape nor its placeholder has a position. */
  bounds: Rectangle | undefined;
  /** The text formatting that it inherits, nearest first. */
  listStyles: (XmlElement | undefined)[];
}

/** What a slide inherits from its layout and master. */
interface SlideTemplate {
  /** Those of the layout, then those of the master. */
  placeholders: Map<string, XmlElement>[];
  textStyles: XmlElement | undefined;
}

/** Returns a loader that parses each layout and master once. */
export function createTemplateLoader(office: OfficePackage): (layoutPath?: string) => Promise<SlideTemplate> {
  const loadPart = memoize((path: string | undefined) => office.readXml(path));
  return memoize(async (layoutPath: string | undefined) => {
    const master = await loadPart(
      layoutPath && findRelationPath(await office.readRelations(layoutPath), "slideMaster"),
    );
    const placeholders = [await loadPart(layoutPath), master].map(indexPlaceholders);
    return { placeholders, textStyles: findAll(master, "txStyles")[0] };
  });
}

/** The shapes that the audience sees, out of their groups: none that is hidden, off the slide or a footer. */
export function listVisibleShapes(
  slide: XmlElement,
  template: SlideTemplate,
  slideSize: XmlElement | undefined,
): SlideShape[] {
  const { cx: slideWidth = "Infinity", cy: slideHeight = "Infinity" } = slideSize?.attributes ?? {};
  // A motion path can bring a shape onto the slide.
  const movingIds = new Set(findAll(slide, "animMotion").map((motion) => findAll(motion, "spTgt")[0]?.attributes.spid));
  const isOffSlide = ({ x, y, width, height }: Rectangle): boolean =>
    x >= Number(slideWidth) || y >= Number(slideHeight) || x + width < 0 || y + height < 0;

  function listShapes(parent: XmlElement, toSlide: Matrix, isParentMoving: boolean): SlideShape[] {
    return findAll(parent, ...SHAPE_ELEMENTS).flatMap((element): SlideShape[] => {
      const { id = "", hidden } = findAll(element, "cNvPr")[0]?.attributes ?? {};
      const isMoving = isParentMoving || movingIds.has(id);
      if (isTrue(hidden)) return [];
      if (element.name === "grpSp") return listShapes(element, enterGroup(toSlide, element), isMoving);
      const placeholderType = getPlaceholderType(element);
      const keys = listPlaceholderKeys(element);
      const inherited = template.placeholders.map((shapes) => keys.map((key) => shapes.get(key)).find(Boolean));
      const inheritance = [element, ...inherited];
      const transform = inheritance
        .map((shape) => getChild(shape, "spPr", "xfrm") ?? getChild(shape, "xfrm"))
        .find((candidate) => getChild(candidate, "off"));
      const bounds = transform && computeShapeBounds(toSlide, transform);
      // A title is moved off the slide to name it for screen readers.
      const isOutOfView = bounds && isOffSlide(bounds) && !isMoving && getMasterType(element) !== "title";
      if (isOutOfView || HEADER_AND_FOOTER_TYPES.includes(placeholderType)) return [];
      const listStyles = inheritance.map((shape) => getChild(shape, "txBody", "lstStyle"));
      if (placeholderType !== "") listStyles.push(getChild(template.textStyles, `${getMasterType(element)}Style`));
      return [{ element, placeholderType, bounds, listStyles }];
    });
  }
  return listShapes(slide, IDENTITY, false);
}

export function getPlaceholderType(shape: XmlElement): string {
  const [placeholder] = findAll(shape, "ph");
  return placeholder ? (placeholder.attributes.type ?? "body") : "";
}

/** A master has one placeholder for all titles and one for all content. */
function getMasterType(shape: XmlElement): string {
  const type = getPlaceholderType(shape);
  if (type === "" || HEADER_AND_FOOTER_TYPES.includes(type)) return type;
  return type === "title" || type === "ctrTitle" ? "title" : "body";
}

/** A placeholder inherits from the one with the same type and index, or else from the first with the same type. */
function listPlaceholderKeys(shape: XmlElement): string[] {
  const type = getMasterType(shape);
  return type === "" ? [] : [`${type} ${findAll(shape, "ph")[0]?.attributes.idx}`, type];
}

function indexPlaceholders(part: XmlElement): Map<string, XmlElement> {
  const shapes = findAll(part, "sp").reverse();
  return new Map(shapes.flatMap((shape) => listPlaceholderKeys(shape).map((key) => [key, shape])));
}

/** The matrix that maps the unit square to the frame of `transform`, which is flipped and rotated about its center. */
function parseFrame(transform: XmlElement): Matrix {
  const { x, y, cx, cy } = { ...getChild(transform, "off")?.attributes, ...getChild(transform, "ext")?.attributes };
  const { rot, flipH, flipV } = transform.attributes;
  const [left = 0, top = 0, width = 0, height = 0, rotation = 0] = [x, y, cx, cy, rot].map(
    (value) => Number(value) || 0,
  );
  const angle = (rotation / QUARTER_TURN) * (Math.PI / 2);
  const centered: Matrix = [
    Math.cos(angle),
    Math.sin(angle),
    -Math.sin(angle),
    Math.cos(angle),
    left + width / 2,
    top + height / 2,
  ];
  const [scaleX, scaleY] = [isTrue(flipH) ? -width : width, isTrue(flipV) ? -height : height];
  return multiplyMatrices(centered, [scaleX, 0, 0, scaleY, -scaleX / 2, -scaleY / 2]);
}

function computeShapeBounds(toSlide: Matrix, transform: XmlElement): Rectangle {
  const { left, right, top, bottom } = transformRectangle(multiplyMatrices(toSlide, parseFrame(transform)), 0, 0, 1, 1);
  // Rounded, so that aligned edges compare as equal.
  return { x: Math.round(left), y: Math.round(top), width: Math.round(right - left), height: Math.round(bottom - top) };
}

/** The matrix from the child coordinates of `group` to the slide. */
function enterGroup(toSlide: Matrix, group: XmlElement): Matrix {
  const transform = getChild(group, "grpSpPr", "xfrm");
  const { x, y, cx, cy } = { ...getChild(transform, "chOff")?.attributes, ...getChild(transform, "chExt")?.attributes };
  if (!transform || !(Number(cx) > 0 || Number(cy) > 0)) return toSlide;
  const [width, height] = [Number(cx) || 1, Number(cy) || 1];
  const toUnitSquare = [1 / width, 0, 0, 1 / height, -(Number(x) || 0) / width, -(Number(y) || 0) / height];
  return multiplyMatrices(multiplyMatrices(toSlide, parseFrame(transform)), toUnitSquare);
}
