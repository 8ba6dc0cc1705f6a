import type { SceneBase } from "../../../scenes/cue.ts";
import type { Color, SceneElement } from "../../../scenes/elements.ts";
import { formatBounds, formatFill, formatIdentity, type SlideContext, toEmu } from "./drawing-ml.ts";
import { formatParagraphs } from "./shapes.ts";
import { listStillElements } from "./still-elements.ts";

/** The part of the gap between two columns that a cell's text may not use. */
const CELL_MARGIN = 12;

/**
 * Converts the `elements` of a table scene to a native table. Each row is a group of texts, which a rule follows.
 */
export function formatTable(
  context: SlideContext,
  scene: SceneBase & { header: string[] },
  elements: SceneElement[],
): string {
  const rows = elements.flatMap((group, index) => {
    if (group.kind !== "group") return [];
    const rule = elements[index + 1];
    const cells = listStillElements([group], scene).filter((element) => element.kind === "text");
    return { box: group.box, cells, rule: rule?.kind === "shape" ? rule : undefined };
  });
  const columns = [...new Map(rows.flatMap(({ cells }) => cells.map(({ box }) => [box.x, box]))).values()].sort(
    (a, b) => a.x - b.x,
  );
  const { box } = rows[0] ?? {};
  if (!box || columns.length === 0) return "";
  // A column's edge is in the middle of the gap.
  const edges = columns.map(({ x }, index) => {
    const previous = columns[index - 1];
    return previous ? (previous.x + previous.width + x) / 2 : box.x;
  });
  edges.push(box.x + box.width);

  const formatBorder = (side: string, color?: Color, width = 0): string =>
    `<a:ln${side} w="${toEmu(width)}">${formatFill(context, color)}</a:ln${side}>`;
  const rowsXml = rows.map(({ box: { height }, cells, rule }, rowIndex) => {
    const ruleAbove = rows[rowIndex - 1]?.rule;
    const borders = [
      formatBorder("L"),
      formatBorder("R"),
      formatBorder("T", ruleAbove?.fill, ruleAbove?.box.height),
      formatBorder("B", rule?.fill, rule?.box.height),
    ].join("");
    const cellsXml = columns.map(({ x, width }, index) => {
      const cell = cells.find((candidate) => candidate.box.x === x);
      const [left, right] = [x - edges[index]!, edges[index + 1]! - x - width];
      const margins =
        cell?.align === "right" ? [Math.min(left, CELL_MARGIN), right] : [left, Math.min(right, CELL_MARGIN)];
      const paragraphs = cell ? formatParagraphs(context, cell).join("") : '<a:p><a:endParaRPr sz="1400"/></a:p>';
      const properties = `marL="${toEmu(margins[0]!)}" marR="${toEmu(margins[1]!)}" marT="0" marB="0" anchor="ctr"`;
      return `<a:tc><a:txBody><a:bodyPr/><a:lstStyle/>${paragraphs}</a:txBody><a:tcPr ${properties}>${borders}<a:noFill/></a:tcPr></a:tc>`;
    });
    return `<a:tr h="${toEmu(height)}">${cellsXml.join("")}</a:tr>`;
  });
  const grid = columns.map((_, index) => `<a:gridCol w="${toEmu(edges[index + 1]! - edges[index]!)}"/>`);
  const height = rows.reduce((sum, row) => sum + row.box.height, 0);
  return [
    `<p:graphicFrame><p:nvGraphicFramePr>${formatIdentity(context.createId(), "Table", scene.title)}`,
    '<p:cNvGraphicFramePr><a:graphicFrameLocks noGrp="1"/></p:cNvGraphicFramePr><p:nvPr/></p:nvGraphicFramePr>',
    `<p:xfrm>${formatBounds({ ...box, height })}</p:xfrm>`,
    '<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/table">',
    `<a:tbl><a:tblPr firstRow="${Number(scene.header.some(Boolean))}"/><a:tblGrid>${grid.join("")}</a:tblGrid>`,
    `${rowsXml.join("")}</a:tbl></a:graphicData></a:graphic></p:graphicFrame>`,
  ].join("");
}
