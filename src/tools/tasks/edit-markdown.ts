const REMOVAL_SENTINEL = "\u0000";
const MARKUP_ONLY_LINE = /^[ \t>]{0,20}(?:[-*+]|\d{1,3}[.)])? ?$/;

export function formatCodeBlock(language: string, text: string): string {
  const maxBacktickCount = (text.match(/`+/g) ?? []).reduce((max, run) => Math.max(max, run.length), 2);
  const fence = "`".repeat(maxBacktickCount + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

/** Removes the sentences or rows `lines` from `markdown`, and any line that is left with only markup. */
export function removeMarkdownLines(markdown: string, lines: string[]): string {
  // A sentence may have been wrapped over several lines.
  const buildPattern = (line: string): RegExp =>
    new RegExp(`${line.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&").replace(/\s+/g, "[\\s>]+")} ?`, "g");
  return lines
    .reduce((text, line) => text.replace(buildPattern(line), REMOVAL_SENTINEL), markdown)
    .split("\n")
    .flatMap((line) => {
      const remainder = line.replaceAll(REMOVAL_SENTINEL, "");
      return remainder === line ? line : MARKUP_ONLY_LINE.test(remainder) ? [] : remainder.trimEnd();
    })
    .join("\n")
    .replace(/\n{3,}/g, "\n\n");
}
