import { createRequire } from "node:module";
import { decodeHTML } from "entities/decode";
import type { HLJSApi } from "highlight.js";
import type { Color, TextRun } from "../../elements.ts";

export interface Language {
  /** The name of a grammar of highlight.js. */
  id: string;
  name: string;
  highlighter: HLJSApi;
}

/** Each row is a grammar, a display name, and the names that select them. Any other name selects its own grammar. */
const ALIASES = new Map(
  [
    "javascript JavaScript js jsx mjs cjs",
    "typescript TypeScript ts tsx mts",
    "python Python py python3",
    "rust Rust rs",
    "ruby Ruby rb",
    "go Go golang",
    "kotlin Kotlin kt",
    "csharp C# cs c#",
    "cpp C++ c++ cc cxx hpp",
    "c C h",
    "bash Shell bash sh zsh",
    "shell Terminal shell console",
    "powershell PowerShell ps1 pwsh",
    "xml HTML html vue svelte",
    "xml XML xml svg",
    "ini TOML toml",
    "ini INI ini",
    "yaml YAML yml",
    "json JSON jsonc json5",
    "markdown Markdown md",
    "latex TeX tex",
    "haskell Haskell hs",
    "dockerfile Dockerfile docker",
    "makefile Makefile make",
    "wasm WebAssembly wat",
  ].flatMap((row) => {
    const [id = "", name = "", ...aliases] = row.split(" ");
    return aliases.map((alias): [string, Omit<Language, "highlighter">] => [alias, { id, name }]);
  }),
);

/** Constructs that identify a language, tried in order. Loading every grammar to compare them would be slow. */
const SIGNATURES: [language: string, pattern: RegExp][] = [
  ["shell", /^\$ \S/],
  ["cpp", /^#include [<"]|\bstd::(?:cout|vector|string)\b/m],
  ["rust", /\bfn \w+[(<]|\blet mut |\b(?:println|vec|panic)!|\blet .*\w::\w|&mut |^impl[ <]/m],
  ["go", /^package \w+$|^func (?:\(\w+ |\w+\(.*\{$)|\w := /m],
  ["python", /^ *(?:def \w+\(|class \w+.*:$|from [\w.]+ import |import [\w.]+(?: as \w+)?$|(?:for .* in|if) .*:$)/m],
  ["java", /\bpublic (?:static|class|final) |System\.out/],
  ["typescript", /^ *(?:export )?(?:interface \w+ |type \w+ = )|: (?:string|number|boolean)[;,)]/m],
  ["javascript", /\b(?:const [\w{[]|(?:var|let) \w+ = |function\b ?\w*\(|console\.log)|\) => |^import .* from /m],
  ["sql", /^(?:SELECT|INSERT INTO|CREATE TABLE|UPDATE|DELETE FROM)\b/m],
  ["json", /^[[{][\s{]*"[^"\n]*":/],
  ["html", /^<(?:!doctype|[a-z][\w-]*[ >])/i],
  ["bash", /^(?:#!.*sh$|(?:sudo|npm|npx|pip|cargo|git|docker|curl|cd) )/m],
];
const MAX_SAMPLE_LINE_LENGTH = 120;
const MAX_SAMPLE_LENGTH = 4000;

/** The first CSS class of the tokens of each colour. Any other token has the colour of the enclosing one. */
const TOKEN_COLORS: [Color, string[]][] = [
  ["series-4", ["keyword", "doctag", "selector-tag", "template-tag"]],
  ["series-3", ["string", "regexp", "char", "code", "addition"]],
  ["series-2", ["number", "literal", "symbol", "bullet", "link"]],
  ["series-1", ["title", "name", "section", "attr", "attribute", "selector-class", "selector-id"]],
  ["series-5", ["type", "built_in", "template-variable", "deletion"]],
  ["muted", ["comment", "quote", "meta"]],
  ["text", ["subst"]],
];

/** One for each grammar. A shared one would highlight an embedded language only if an earlier scene had loaded it. */
const highlighters = new Map<string, HLJSApi>();

/** The name of the language that `code` looks like; undefined if it has no known construct. */
export function detectLanguage(code: string): string | undefined {
  const lines = code.slice(0, MAX_SAMPLE_LENGTH).trim().split("\n");
  const sample = lines.map((line) => line.slice(0, MAX_SAMPLE_LINE_LENGTH)).join("\n");
  return SIGNATURES.find(([, pattern]) => pattern.test(sample))?.[0];
}

/** Loads the grammar for `languageName`, which may be the info string of a fence, such as `rust,ignore`. */
export function loadLanguage(languageName = ""): Language | undefined {
  const name = /[a-z\d][\w+#-]*/.exec(languageName.toLowerCase())?.[0];
  if (!name) return undefined;
  const alias = ALIASES.get(name);
  const id = alias?.id ?? name;
  const loadModule = createRequire(import.meta.url);
  const highlighter: HLJSApi = highlighters.get(id) ?? loadModule("highlight.js/lib/core").newInstance();
  try {
    if (!highlighters.has(id)) highlighter.registerLanguage(id, loadModule(`highlight.js/lib/languages/${id}`));
  } catch {
    // highlight.js has no grammar named `id`.
    return undefined;
  }
  highlighters.set(id, highlighter);
  return { id, name: alias?.name ?? highlighter.getLanguage(id)?.name ?? id, highlighter };
}

/** The coloured runs of each of `lines`, which are consecutive. */
export function highlightLines(lines: string[], language: Language | undefined): TextRun[][] {
  if (!language) return lines.map((text) => [{ text }]);
  const html = language.highlighter.highlight(lines.join("\n"), { language: language.id, ignoreIllegals: true }).value;
  const highlighted: TextRun[][] = [[]];
  const colors: (Color | undefined)[] = [];
  for (const [token, scope] of html.matchAll(/<span class="(?:hljs-)?([\w-]*)[^>]*>|<\/span>|\n|[^<\n]+/g)) {
    if (scope !== undefined)
      colors.push(TOKEN_COLORS.find(([, scopes]) => scopes.includes(scope))?.[0] ?? colors.at(-1));
    else if (token === "</span>") colors.pop();
    else if (token === "\n") highlighted.push([]);
    else highlighted.at(-1)?.push({ text: decodeHTML(token), color: colors.at(-1) });
  }
  return highlighted;
}
