import type { Color } from "./elements.ts";
import type { Theme, ThemeName } from "./theme.ts";

export type Palette = Record<Color, string>;

const [BLACK, WHITE] = ["#000000", "#ffffff"];
/** WCAG AA for text of any size. Black or white reaches it on every colour. */
const MIN_CONTRAST = 4.5;

/** Series colours by theme. The one nearest to the accent is omitted, and the rest are adjusted for contrast. */
const SERIES: Record<ThemeName, string[]> = {
  light: ["#2450e0", "#e0560b", "#00917c", "#9333ea", "#db2777", "#64748b"],
  dark: ["#ffbe4d", "#5cb8ff", "#4fdca4", "#c79bff", "#ff8fa8", "#a9b4c6"],
  paper: ["#a8371a", "#1d5c7a", "#5a7019", "#7a3f78", "#a06c00", "#5f5a55"],
  blueprint: ["#6fe3ff", "#ffd866", "#ff9ec4", "#8df0a8", "#c9b3ff", "#ffb27d"],
};

function parseColor(color: string): number[] {
  const digits = color.length === 4 ? color.replace(/\w/g, "$&$&") : color;
  return [1, 3, 5].map((offset) => Number.parseInt(digits.slice(offset, offset + 2), 16));
}

/** Interpolates in sRGB from `from` at `fraction` 0 to `to` at 1, and returns `#rrggbb`. */
export function mixColors(from: string, to: string, fraction: number): string {
  const target = parseColor(to);
  const channels = parseColor(from).map((value, index) => Math.round(value + (target[index]! - value) * fraction));
  return `#${channels.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}

function getLuminance(color: string): number {
  const [red = 0, green = 0, blue = 0] = parseColor(color).map((value) =>
    value <= 10 ? value / 255 / 12.92 : ((value / 255 + 0.055) / 1.055) ** 2.4,
  );
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

function getContrast(first: string, second: string): number {
  const ratio = (getLuminance(first) + 0.05) / (getLuminance(second) + 0.05);
  return Math.max(ratio, 1 / ratio);
}

/** Black or white, whichever contrasts more with `color`. */
const getOpposite = (color: string): string => (getContrast(color, WHITE) > getContrast(color, BLACK) ? WHITE : BLACK);

/** Moves `color` towards `target` until its contrast with each of `others` is at least `minContrast`. */
function raiseContrast(color: string, target: string, others: string[], minContrast: number): string {
  for (let percent = 0; percent < 100; percent += 2) {
    const mixed = mixColors(color, target, percent / 100);
    if (others.every((other) => getContrast(mixed, other) >= minContrast)) return mixed;
  }
  return target;
}

/** A flat colour replaces a gradient, which would band in video and make contrast depend on position. */
function resolveBackground({ colors, backdrop }: Theme): string {
  const stops = /background(?:-color)?:[^;]*/.exec(backdrop ?? "")?.[0].match(/#(?:[\da-f]{6}|[\da-f]{3})\b/gi);
  if (!stops) return mixColors(colors.background, BLACK, 0);
  const [first = "", ...rest] = stops;
  const target = getOpposite(rest.length > 0 ? colors.text : getOpposite(first));
  const nearest = stops.reduce((best, stop) => (getContrast(stop, target) < getContrast(best, target) ? stop : best));
  return raiseContrast(nearest, target, [getOpposite(target)], 11);
}

/**
 * The value of each colour role in `theme`, as `#rrggbb`. Every text role meets WCAG AA on `background`, `surface` and
 * the soft fills, and `on-accent` does on `accent`.
 */
export function resolvePalette(theme: Theme): Palette {
  const { colors, base = "light" } = theme;
  const background = resolveBackground(theme);
  const foreground = getOpposite(background);
  const isDark = foreground === WHITE;
  const minFillContrast = Math.min(7, getContrast(background, foreground));
  const createFill = (color: string, fraction: number): string =>
    raiseContrast(mixColors(background, color, fraction), getOpposite(foreground), [foreground], minFillContrast);

  const [positive, negative] = isDark ? ["#5fdc96", "#ff8a80"] : ["#12813f", "#cf2b24"];
  const softFraction = isDark ? 0.17 : 0.12;
  const ink = raiseContrast(colors.text, foreground, [background], MIN_CONTRAST);
  const fills = {
    background,
    surface: createFill(ink, isDark ? 0.07 : 0.048),
    "accent-soft": createFill(raiseContrast(colors.accent, foreground, [background], 2), softFraction),
    "positive-soft": createFill(positive, softFraction),
    "negative-soft": createFill(negative, softFraction),
  };
  const adjust = (color: string): string => raiseContrast(color, foreground, Object.values(fills), MIN_CONTRAST);

  const accent = adjust(colors.accent);
  const getDistance = (color: string): number =>
    Math.hypot(...parseColor(color).map((value, index) => value - parseColor(accent)[index]!));
  const isBaseDark = getOpposite(SERIES[base][0]!) === BLACK;
  const candidates = SERIES[isBaseDark === isDark ? base : isDark ? "dark" : "light"].map(adjust);
  const distances = candidates.map(getDistance);
  const series = candidates.toSpliced(distances.indexOf(Math.min(...distances)), 1);
  return {
    ...fills,
    paper: WHITE,
    rule: mixColors(background, ink, isDark ? 0.26 : 0.2),
    text: adjust(ink),
    heading: adjust(colors.heading ?? ink),
    muted: adjust(mixColors(ink, background, 0.3)),
    accent,
    "on-accent": background,
    positive: adjust(positive),
    negative: adjust(negative),
    "series-1": accent,
    "series-2": series[0]!,
    "series-3": series[1]!,
    "series-4": series[2]!,
    "series-5": series[3]!,
    "series-6": series[4]!,
  };
}
