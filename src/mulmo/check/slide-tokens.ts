import { marked, type MarkedToken } from "marked";
import { removeEmbeddedScene } from "../embed-scene.ts";
import type { ParsedBeat } from "./parse-script.ts";

/** Far more than a slide can display. The Markdown lexer is superlinear, so longer text is treated as raw HTML. */
const MAX_CHARACTERS = 20_000;

/** Every Markdown token of a `textSlide` or `markdown` beat, at any depth; none for another beat. */
export function tokenizeSlide({ image }: ParsedBeat): MarkedToken[] {
  if (image?.type === "markdown") {
    const { markdown } = image;
    const isLayout = typeof markdown === "object" && !Array.isArray(markdown);
    return (isLayout ? Object.values(markdown) : [markdown]).flatMap((part) =>
      tokenizeMarkdown([part].flat(3).join("\n")),
    );
  }
  if (image?.type !== "textSlide") return [];
  const { title, subtitle = "", bullets = [] } = image.slide;
  return tokenizeMarkdown([`# ${title}`, `## ${subtitle}`, ...bullets.map((bullet) => `- ${bullet}`)].join("\n"));
}

function tokenizeMarkdown(markdown: string): MarkedToken[] {
  const raw = removeEmbeddedScene(markdown).replace(/;base64,[\w+/=]+/g, ",");
  if (raw.length > MAX_CHARACTERS) return [{ type: "html", raw, text: raw, block: true, pre: false }];
  const tokens: MarkedToken[] = [];
  void marked.walkTokens(marked.lexer(raw), (token) => {
    if (isMarkedToken(token)) tokens.push(token);
  });
  return tokens;
}

/** Only extensions make other tokens, and none is installed. */
function isMarkedToken(token: { type: string }): token is MarkedToken {
  return "raw" in token;
}

/** The opening tags in `html`. An unclosed tag extends to the next tag. */
export function extractTags(html: string): string[] {
  return html.match(/<[a-z](?:[^<>"']|"[^"]{0,4000}"|'[^']{0,4000}'|["'])*>?/gi) ?? [];
}

export function joinHtmlTokens(tokens: MarkedToken[]): string {
  return tokens.flatMap((token) => (token.type === "html" ? [token.raw] : [])).join("");
}

export function isMermaid(token: MarkedToken): boolean {
  return token.type === "code" && /^mermaid\b/i.test(token.lang ?? "");
}
