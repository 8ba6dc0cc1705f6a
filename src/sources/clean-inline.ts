import { decodeHTMLStrict } from "entities/decode";
import { redactUrl } from "../access/redact-url.ts";
import { CODE_OR_MATH } from "../text/markers.ts";
import { FOOTNOTE_MARK, HTML_TAG, IMAGE, LINK, transformOutsideMatches, UNSPACED } from "../text/markup.ts";
import { resolveScripts } from "./superscript.ts";
import { getAttribute } from "./visibility.ts";

const UNSPACED_WRAP = new RegExp(String.raw`\n(?<=${UNSPACED}[*_]{0,3}\n)|\n(?=[*_[]{0,3}${UNSPACED})`, "gu");
const REDUNDANT_ESCAPE = /\\(?=<|(?<=[A-Za-z\d]\\)_[A-Za-z\d]|(?<=\d\\)\*\d)/g;
/** Emphasis too long to stay within one sentence or passage would leave a stray mark at each end. */
const LONG_EMPHASIS = /(?<![\w*\\])(\*{1,3}|_{1,2})(?=[^\s*_])([^*_]{401,})(?<=[^\s\\])\1(?![\w*])/g;
const UNCHECKED_BOX =
  /[☐⬜🔲]\uFE0F? ?|^\\?\[ \\?\] |(?<= )\\\[ \\\] |<input(?![^<>]*checked)[^<>]*checkbox[^<>]*> ?/gu;
const CHECKED_BOX = /[☑☒]\uFE0F? ?|^\\?\[[xX]\\?\] |(?<= )\\\[[xX]\\\] |<input[^<>]*checkbox[^<>]*> ?/gu;
const EDITOR_MARK = /\\?\[(?:edit|編集|citation needed|要出典|(?:note|注釈?) ?\d{1,3})\\?\]/g;
/** Only after punctuation or Japanese, since `items[1]` is text; and several numbers only after a stop, since `区間[0, 1]` is. */
const CITATION_MARKS = new RegExp(
  String.raw`(?=\\?\[)(?:(?<=[.!?。！？…][)"'”’」』）]{0,2})(?:\\?\[\d{1,4}(?:, \d{1,4}){0,20}\\?\])+|(?<=[.,;:!?"”]|${UNSPACED})(?:\\?\[\d{1,3}\\?\])+)`,
  "gu",
);

/**
 * A paragraph on one line, with emphasis, code spans, TeX and images kept, and links and HTML reduced to their text.
 * `isDefined` distinguishes the labels of reference links from other bracketed text.
 */
export function cleanInline(markdown: string, isDefined: (label: string) => boolean = () => false): string {
  const line = markdown
    .replace(/<br ?\/?>|\\\n/gi, "\n")
    .split("\n")
    .map((each) => each.trim())
    .join("\n")
    .replace(UNSPACED_WRAP, "")
    .replaceAll("\n", " ");
  return transformOutsideMatches(line, CODE_OR_MATH, (text) =>
    resolveScripts(text)
      .replace(LONG_EMPHASIS, "$2")
      .replace(/<(rt|rp)>[^<]*<\/\1>/g, "")
      .replace(/<\/?code>/g, "`")
      // Struck text is already removed, so these tags are mentioned.
      .replace(/(?<!\\)<\/?(?:s|del|strike)>/g, "\\$&")
      .replace(HTML_TAG, (tag) =>
        tag.startsWith("<img") ? formatImage(getAttribute(tag, "alt"), getAttribute(tag, "src")) : "",
      )
      .replace(FOOTNOTE_MARK, "")
      .replace(LINK, (link: string, label: string, target: string, index: number, input: string) => {
        if (input[index - 1] === "!") return link;
        return /#cite[_-]/.test(target) ? "" : label;
      })
      .replace(IMAGE, (_, alt: string, target: string) => formatImage(alt, target.replace(/ ["'].*/, "")))
      .replace(/!?\[([^[\]]+)\](?:\[([^[\]]*)\])?(?!\()/g, (link, label: string, name?: string) =>
        isDefined(name || label) ? label : link,
      )
      .replace(UNCHECKED_BOX, "[ ] ")
      .replace(CHECKED_BOX, "[x] ")
      .replace(EDITOR_MARK, "")
      .replace(CITATION_MARKS, "")
      .replace(/https?:\/\/[^\s<>()[\]]{0,2000}[?@][^\s<>()[\]]*[\w=]/g, (url) => redactUrl(url))
      .replace(/&#?\w+;/g, (entity) => decodeHTMLStrict(entity).replace(/\p{Cc}/gu, " "))
      .replace(REDUNDANT_ESCAPE, "")
      // Any remaining tag-like sequence was written as literal text.
      .replace(HTML_TAG, "\\$&")
      .replace(/[ \t\u00A0]{2,}|[\t\u00A0]/g, " "),
  ).trim();
}

/** Omits data URLs, which are large, and absolute paths, which reveal a local directory. */
function formatImage(alt = "", target = ""): string {
  if (/^(?:$|<?(?:data:|file:|~|\/(?!\/)|[a-z]:\\))/i.test(target)) return "";
  return `![${alt.replace(/(?<!\\)[[\]]/g, "")}](${target.replace(/^\/\//, "https://")})`;
}
