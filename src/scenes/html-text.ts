import { formatMath } from "../text/tex.ts";
import { truncateText } from "../text/truncate.ts";

/** Exceeds the capacity of any box; longer text would only increase the script's size. */
export const MAX_TEXT_LENGTH = 700;
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** Prose as one line of bounded length, with TeX as Unicode text. */
export function normalizeSlideText(text: string): string {
  return truncateText(
    formatMath(text)
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim(),
    MAX_TEXT_LENGTH,
  );
}

/**
 * Escapes HTML markup, and the patterns that mulmocast searches the whole page for: `src="image:…"`, `file://` and
 * `data-chart-ready`.
 */
export function escapeHtml(text: string): string {
  return text.replace(
    /[&<>]|:(?=\/\/)|(?<=\b(?:image|movie)):|(?<=data)-(?=chart)/gi,
    (character) => ENTITIES[character] ?? `&#${character.charCodeAt(0)};`,
  );
}

/** A CSS string with every character escaped except letters, digits and spaces. */
export function quoteCssString(text: string): string {
  return `'${text.replace(/[^\p{L}\p{N} ]/gu, (character) => `\\${character.codePointAt(0)?.toString(16)} `)}'`;
}
