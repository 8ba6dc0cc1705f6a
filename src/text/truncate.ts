/** Truncates `text` to `maxLength` UTF-16 code units, including a trailing ellipsis if it is truncated. */
export function truncateText(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const prefix = text.slice(0, maxLength - 1).replace(/[\ud800-\udbff]$/, "");
  return `${prefix.trimEnd()}…`;
}

/** Collapses whitespace to single spaces and truncates to `maxLength`. */
export function truncateLine(text: string, maxLength: number): string {
  return truncateText(text.replace(/\s+/g, " "), maxLength);
}
