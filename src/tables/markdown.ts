import { classifyFirstRow, type HeaderSignal } from "./header.ts";

const BOLD_CELL = /^\*\*.+\*\*$/;

/**
 * Formats `rows` of inline Markdown as a pipe table. A table without a header gets an empty header row, so that its
 * first record stays a record. With `headerSignal` "unknown", the cells decide.
 */
export function formatMarkdownTable(rows: string[][], headerSignal: HeaderSignal): string {
  const hasHeader = headerSignal === "unknown" ? detectMarkdownHeader(rows) : headerSignal === "yes";
  const [header = [], ...body] = hasHeader ? rows : [[], ...rows];
  const columns = Array.from({ length: rows.reduce((width, row) => Math.max(width, row.length), 0) });
  return [header, columns.map(() => "---"), ...body]
    .map((row) => `| ${columns.map((_, index) => (row[index] ?? "").replace(/\\?\|/g, "\\|")).join(" | ")} |`)
    .join("\n");
}

function detectMarkdownHeader(rows: string[][]): boolean {
  const isBold = (row: string[] = []): boolean => row.every((cell) => cell === "" || BOLD_CELL.test(cell));
  if (isBold(rows[0]) && !isBold(rows[1])) return true;
  // Without evidence either way, the first row is a header.
  return classifyFirstRow(rows.map((row) => row.map((cell) => cell.replace(/[*\\`]/g, "")))) !== "no";
}

/** Splits a pipe table into cells of inline Markdown. Every row is as wide as the header. */
export function parseMarkdownTable(markdown: string): { header: string[]; rows: string[][] } {
  const [header = [], , ...rows] = markdown.split("\n").map((line) =>
    line
      .trim()
      .replace(/^\||(?<!\\)\|$/g, "")
      .split(/(?<!\\)\|/)
      .map((cell) => cell.trim().replaceAll("\\|", "|")),
  );
  return { header, rows: rows.map((row) => header.map((_, index) => row[index] ?? "")) };
}
