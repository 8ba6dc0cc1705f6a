import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createContext, runInContext } from "node:vm";
import type * as Linkedom from "linkedom";
import { measureText } from "../../text-layout.ts";

/** MathJax with its TeX font, as one script. The `mathjax` package requires a font that is five times as large. */
const BUNDLE_PATH = "@mathjax/mathjax-tex-font/tex-mml-svg-mathjax-tex.js";
/** A backstop for input that `FORBIDDEN_TEX` does not anticipate. */
const TIMEOUT_MS = 5000;

/**
 * Definitions, which would persist into later formulas; raw MathML; and repetitions, whose cost is not bounded by their
 * length. Commands that load extensions or emit HTML are undefined, since their packages are not enabled.
 */
const FORBIDDEN_TEX =
  /\\(?:DeclareMathOperator|newcolumntype|mmlToken)|\*\s*\{\s*\d\S[^{}]*\}\s*\{|begin\s*\{x*align(?:ed)?at\*?\}(?!\s*\{\d\})/;
/** Writers often include the delimiters of a formula. */
const DELIMITED = /^(?:\$\$?([^$]*)\$\$?|\\[[(](.*)\\[\])])$/s;
/** Equation numbers mean nothing on a slide, and make the SVG depend on the width of its container. */
const NUMBERING = /\\(?:tag\*?|label)\s*\{[^{}]*\}/g;

/** Defines `convert`, from TeX to an SVG element. It throws for invalid TeX. */
const SETUP_SCRIPT = String.raw`
  const { adaptors, handlers, input, output } = MathJax._;
  const adaptor = Object.assign(new adaptors.HTMLAdaptor.HTMLAdaptor(page), {
    fontSize: () => 16,
    fontFamily: () => "",
    nodeBBox: (node) => ({ left: 0, top: 0, bottom: 0, right: 1000 * measureEms(node.textContent) }),
    nodeSize: (node) => [measureEms(node.textContent), 0.8],
  });
  const mathDocument = new handlers.html.HTMLDocument.HTMLDocument(page.document, adaptor, {
    InputJax: new input.tex_ts.TeX({
      packages: ["base", "ams", "textmacros", "configmacros"],
      macros: {
        boldsymbol: ["\\symbfit{#1}", 1],
        bm: ["\\symbfit{#1}", 1],
        // The standard definition doubles its argument, and so takes exponential time when nested.
        pmb: ["\\symbfit{#1}", 1],
        color: ["", 1],
        textcolor: ["{#2}", 2],
        coloneqq: "\\mathrel{:=}",
        argmax: "\\operatorname*{arg\\,max}",
        argmin: "\\operatorname*{arg\\,min}",
      },
      formatError: (_, error) => { throw error; },
    }),
    OutputJax: new output.svg_ts.SVG({
      fontData: output.fonts["mathjax-tex"].svg_ts.MathJaxTexFont,
      fontCache: "none",
      displayOverflow: "linebreak",
      linebreaks: { inline: false, lineleading: 0.4 },
    }),
  });
  const convert = (tex, width) =>
    mathDocument.convert(tex, { display: true, em: 16, ex: 16 * 0.442, containerWidth: 16 * width }).firstElementChild;
`;

let context: Record<string, unknown> | undefined;

/** MathJax runs in a context of its own, which keeps its globals apart, has no module loader, and can be timed out. */
function loadMathJax(): Record<string, unknown> {
  const loadModule = createRequire(import.meta.url);
  const { parseHTML }: typeof Linkedom = loadModule("linkedom");
  const loaded = createContext({
    // The bundle's speech engine reads this variable as it loads. It is never started, and neither is the page loader.
    process: { env: { SRE_JSON_PATH: "." } },
    MathJax: { loader: { ready() {}, failed() {} } },
    page: parseHTML("<html><head></head><body></body></html>"),
    measureEms: (text: string) => measureText(text, { font: "body", size: 1 }),
  });
  runInContext(readFileSync(loadModule.resolve(BUNDLE_PATH), "utf8"), loaded);
  runInContext(SETUP_SCRIPT, loaded);
  return loaded;
}

/** Typesets `tex` in lines of at most `width` em, where it can be broken. Undefined if it is invalid. */
export function convertTexToSvg(tex: string, width: number): Element | undefined {
  const unnumbered = tex.trim().replace(DELIMITED, "$1$2").replace(NUMBERING, " ");
  if (FORBIDDEN_TEX.test(unnumbered)) return undefined;
  context ??= loadMathJax();
  Object.assign(context, { tex: unnumbered, width });
  try {
    return runInContext("convert(tex, width)", context, { timeout: TIMEOUT_MS });
  } catch {
    return undefined;
  }
}
