import { CallsheetError } from "../messages/callsheet-error.ts";
import { sourceMessages } from "../messages/sources.ts";
import { decodeText, normalizeText } from "../sources/decode-text.ts";
import type { Format } from "../sources/format.ts";
import { escapeMarkdown } from "../text/markup.ts";
import { toPlainText } from "../text/plain-text.ts";

/** The slide keys that contain text rather than layout. */
const TEXT_KEY =
  /^(?:title|subtitle|text|value|label|description|quote|bullets|items|content|markdown|html|header|row-2|2x2|sidebar-left)$/;

/** Reads an existing MulmoScript as a source: its title, then each beat's slide text and narration. */
export const scriptFormat: Format = {
  extensions: [".json"],
  mediaTypes: ["application/json"],
  matchesSignature: (bytes) => /^\s*\{\s*"\$mulmocast"/.test(bytes.toString("utf8", 0, 64)),
  read: async (loaded, encoding) => {
    // Imported late, so that reading other formats does not load it.
    const { z } = await import("zod");
    // Only text fields are read, which are identical in versions 1.0 and 1.1, so an invalid script can be a source.
    const scriptSchema = z.object({
      $mulmocast: z.object({}),
      title: z.string().optional(),
      beats: z.array(z.object({ text: z.string().optional(), image: z.record(z.string(), z.unknown()).optional() })),
    });
    const script = scriptSchema.safeParse(parseSourceJson(decodeText(loaded, encoding), loaded.name)).data;
    if (!script) throw new CallsheetError("source", sourceMessages.notAScript(loaded.name));
    const slides = script.beats.map(({ image }) => extractSlideText(image).join("\n\n"));
    const blocks = script.beats.flatMap(({ text = "" }, index) => {
      const slide = slides[index] === slides[index - 1] ? "" : (slides[index] ?? "");
      return [slide, toPlainText(slide).includes(text) ? "" : escapeMarkdown(text)];
    });
    return { title: script.title, markdown: normalizeText(blocks.join("\n\n")) };
  },
};

function parseSourceJson(text: string, name: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new CallsheetError("source", sourceMessages.damaged(name, "JSON"), { cause });
  }
}

function extractSlideText(value: unknown, key = "", depth = 0): string[] {
  if (typeof value === "object" && value !== null) {
    if (depth > 10 || /^(?:style|theme|source|chartData|code)$/.test(key)) return [];
    if (!Array.isArray(value))
      return Object.entries(value).flatMap(([name, item]) => extractSlideText(item, name, depth + 1));
    const parts = value.flatMap((item) => extractSlideText(item, key, depth + 1));
    return [parts.join("\n")];
  }
  if (typeof value !== "string" || !TEXT_KEY.test(key)) return [];
  if (key === "title") return [depth > 2 ? value : `## ${value}`];
  return [key === "bullets" || key === "items" ? `- ${value}` : value];
}
