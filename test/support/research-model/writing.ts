import type { ModelRequest } from "../model-server.ts";

/** The `[f1] (A, title) quotation` lines of a prompt. */
export function parseFindings(prompt: string) {
  return [...prompt.matchAll(/^\[([^\]\s]+)\] \(([A-E]), .*?\) «(.*)»$/gm)].map(([, id, grade, quote]) => ({
    id: id!,
    grade: grade!,
    quote: quote!,
  }));
}

/** A writer that says what each quotation says, and a red team that finds nothing. */
export function createWritingReply({ schemaName, prompt }: ModelRequest) {
  const claims = parseFindings(prompt).map(({ id, quote }) => ({ text: quote, findings: [id] }));
  if (schemaName === "report_section") return { paragraphs: [{ sentences: claims.slice(0, 8) }] };
  if (schemaName === "report_summary") return { sentences: claims.slice(0, 3) };
  if (schemaName === "red_team") return { contradicted: [], gaps: [], sendBack: false };
  return undefined;
}
