import { COLORS } from "./elements.ts";
import { FONT_ROLES, formatFontStack, listFontFamilies } from "./fonts.ts";
import { resolvePalette } from "./palette.ts";
import { MARGINS } from "./stage.ts";
import { THEME_DESIGNS } from "./theme-rules.ts";
import type { Theme } from "./theme.ts";

/**
 * `&` stands for a scene, and has the specificity of one class, or none before a class. A rule therefore overrides
 * mulmocast's defaults for tags, and a user's later `.slide h2` overrides the rule.
 */
const COMMON_RULES = [
  // mulmocast zooms out a page that scrolls.
  "body:has(>.slide.scene){margin:0;padding:0;border:0;columns:auto}body:has(.slide.scene)::after{display:none}",
  "&{position:fixed;left:0;top:0;display:block;margin:0;padding:0;overflow:hidden;transform-origin:0 0;background:var(--background);--bold:700}",
  "&{font:400 28px/1.3 var(--body-font);font-synthesis:none;text-rendering:geometricPrecision;text-spacing-trim:space-all;text-autospace:no-autospace;text-align:left;text-transform:none;text-shadow:none;letter-spacing:0}",
  Object.entries(MARGINS)
    .map(([orientation, { side, footer }]) => `&:where(.${orientation}){--margin:${side}px;--footer:${footer}px}`)
    .join(""),
  "& :where(h1,h2,p,pre,cite,div,img){all:unset}",
  "& :where(h1,h2,p,pre,cite,div,img,svg:not(svg *)){position:absolute;display:block;box-sizing:border-box}",
  // `text-fit` shrinks a font that is wider than the bundled ones.
  "& :where(h1,h2,p,pre,cite){white-space:pre;text-fit:shrink}& .bold{font-weight:var(--bold)}",
  "& .font-heading{font-family:var(--heading-font);letter-spacing:var(--tracking)}& .font-heading:where(:lang(ja)){letter-spacing:0}",
  "& .font-code{font-family:var(--code-font);font-variant-ligatures:none}& .numerals{font-variant-numeric:tabular-nums lining-nums}",
  "& .full-width{letter-spacing:calc(2ch - 1em)}",
  COLORS.map((color) => `& .color-${color}{color:var(--${color})}`).join(""),
  "& .card{border-radius:var(--radius)}& .pill{border-radius:999px}& .ellipse{border-radius:50%}",
  "& :where(svg){overflow:visible;stroke-linejoin:round;stroke-linecap:round}& :where(img){object-fit:contain}",
  "& h2::before{content:'';position:absolute;box-sizing:border-box;background:var(--accent)}",
  "& :where(span):has(>i){position:relative}& :where(span>i){position:absolute;top:50%;inset-inline:-.1em;z-index:-1}& :where(span>i.rect){z-index:0}& :where(p):has(i){isolation:isolate}& :where(span>i.card){border-radius:min(var(--radius),.16em)}",
  // The footer, and the logo.
  "&::after{position:absolute;left:var(--margin);bottom:var(--footer);max-width:calc(100% - 2*var(--margin) - 240px);overflow:hidden;white-space:nowrap;text-overflow:ellipsis;line-height:56px;color:var(--muted)}",
  ".slide.scene::before{position:absolute;left:auto;right:var(--margin);bottom:var(--footer);width:220px;height:56px}",
  ".slide.scene:is(.scene-section,:has(.cover-art))::after{display:none}",
  ".slide.scene.landscape:has(.cover-art):not(.scene-section)::before{left:var(--margin);background-position:left}",
];

/** The rules that draw scenes in `theme`. They match nothing in a page without a scene. */
export function buildSceneRules(theme: Theme): string[] {
  const palette = resolvePalette(theme);
  const design = THEME_DESIGNS[theme.base ?? "light"];
  const fontStacks = FONT_ROLES.map(
    (role) => `--${role}-font:${formatFontStack(theme, role, listFontFamilies(theme, role))}`,
  );
  const svg = `<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 1080 1080'>${design.drawArt(palette)}</svg>`;
  const art = theme.backdrop?.match(/^background:[^;]*gradient/)
    ? theme.backdrop.replace(/;box-shadow:.*/, "")
    : `background:url("data:image/svg+xml,${svg.replace(/[<>#]/g, encodeURIComponent)}") center/cover`;
  return [
    `&{${COLORS.map((color) => `--${color}:${palette[color]}`).join(";")}}`,
    `&{${fontStacks.join(";")}}`,
    ...COMMON_RULES,
    `& .cover-art{${art}}`,
    ...design.rules,
  ].map((rule) => rule.replace(/&(?= \.)/g, ":where(.slide.scene)").replaceAll("&", ".scene:where(.slide)"));
}
