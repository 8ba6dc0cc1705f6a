import { z } from "zod";
import type { FontRole } from "./elements.ts";

const colorSchema = z.string().regex(/^#([\da-f]{3}|[\da-f]{6})$/i, "expected a colour such as #1a73e8");
const fontSchema = z.union([
  z.string().regex(/^[\p{L}\p{N} ._-]{1,80}$/u, "expected the name of one font family"),
  z.strictObject({ file: z.string().min(1) }),
]);

export const THEME_NAMES = ["light", "dark", "paper", "blueprint"] as const;
export type ThemeName = (typeof THEME_NAMES)[number];

/** The `theme` key of a style file. Omitted values are inherited from `base`. */
export const themeSchema = z.strictObject({
  base: z.enum(THEME_NAMES).optional(),
  colors: z
    .strictObject({ background: colorSchema, text: colorSchema, heading: colorSchema, accent: colorSchema })
    .partial()
    .optional(),
  fonts: z.strictObject({ body: fontSchema, heading: fontSchema, code: fontSchema }).partial().optional(),
  logo: z.string().min(1).optional(),
});

export interface Theme {
  /** Selects the shapes, ornaments and series colours. Default: `light`. */
  base?: ThemeName;
  /** `heading` defaults to `text`. `resolvePalette` derives the colours that scenes use. */
  colors: { background: string; text: string; accent: string; heading?: string };
  /** Comma-separated family names. `heading` defaults to `body`. */
  fonts: Partial<Record<FontRole, string>>;
  /** The data URL of each family in `fonts` that the user supplied as a file. */
  fontFiles?: Record<string, string>;
  /** CSS declarations for a gradient or pattern, which determine the background instead of `colors`. */
  backdrop?: string;
  /** A data URL. */
  logo?: string;
}

export const THEMES: Record<ThemeName, Theme> = {
  light: { base: "light", colors: { background: "#fcfcfd", text: "#141824", accent: "#2450e0" }, fonts: {} },
  dark: {
    base: "dark",
    colors: { background: "#101218", text: "#f3f1ec", accent: "#ffbe4d" },
    fonts: { heading: "Space Grotesk" },
  },
  paper: {
    base: "paper",
    colors: { background: "#f8f1e3", text: "#2b231c", accent: "#a8371a" },
    fonts: { body: "Source Serif 4" },
  },
  blueprint: {
    base: "blueprint",
    colors: { background: "#0a2a66", text: "#f2f7ff", accent: "#6fe3ff" },
    fonts: { body: "Space Grotesk" },
  },
};

interface SlideTheme {
  colors: { bg: string; text: string; primary: string };
  fonts: { title: string; body: string; mono: string };
}

/** Converts a mulmocast slide theme, whose colours have no `#` prefix. */
export function convertSlideTheme({ colors, fonts }: SlideTheme): Theme {
  return {
    colors: { background: `#${colors.bg}`, text: `#${colors.text}`, accent: `#${colors.primary}` },
    fonts: { heading: fonts.title, body: fonts.body, code: fonts.mono },
  };
}

/**
 * Extracts colours, fonts and background from the `css` of a mulmocast Markdown style. Sizes, borders and columns are
 * ignored, since they would invalidate text fitting.
 */
export function convertMarkdownStyle(css: string): Theme {
  const listDeclarations = (selector: string): string[] =>
    [...css.matchAll(new RegExp(`^ *${selector} \\{([^}]*)`, "gm"))]
      .flatMap((rule) => rule[1]?.split(";") ?? [])
      .map((declaration) => declaration.trim().replace(/\s+/g, " "));
  const getPropertyValue = (selector: string, property: string): string | undefined =>
    listDeclarations(selector)
      .find((declaration) => declaration.startsWith(`${property}:`))
      ?.slice(property.length + 1)
      .trim();

  const text = getPropertyValue("body", "color") ?? THEMES.light.colors.text;
  const heading = getPropertyValue("h1", "color") ?? text;
  const families = getPropertyValue("body", "font-family")?.replaceAll("'", "");
  return {
    colors: { background: THEMES.light.colors.background, text, heading, accent: heading },
    fonts: families ? { body: families } : {},
    backdrop: addContrastOverlay(
      listDeclarations("body")
        .filter((declaration) => declaration.startsWith("background"))
        .join(";"),
    ),
  };
}

/** Adds a translucent overlay to a gradient `backdrop` for legibility: black for light text, white for dark. */
function addContrastOverlay(backdrop: string): string {
  if (!backdrop.includes("gradient")) return backdrop;
  const opacity = backdrop.includes("radial-gradient") ? 0.8 : 0.35;
  return `${backdrop};box-shadow:inset 0 0 0 100vmax oklch(from var(--text) calc(1 - round(l - .1,1)) 0 0/${opacity})`;
}
