import { mixColors, type Palette } from "./palette.ts";
import type { ThemeName } from "./theme.ts";

/** The look of a theme besides its colours and fonts. Flat colour and hard edges do not band in video. */
interface ThemeDesign {
  /** `&` stands for a scene. The rules must not move or enlarge text. */
  rules: string[];
  /** The content of a 1080 px square SVG, which is cropped to the `cover-art` shape of title and section scenes. */
  drawArt(palette: Palette): string;
}

const repeat = (count: number, draw: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => draw(index)).join("");

/** Motifs for a tile of 2 × 2 units around the origin. */
const TILE_PATHS = [
  "M-1-1h2a2 2 0 0 1-2 2z",
  "M-1 0a1 1 0 0 0 2 0a1 1 0 0 0-2 0",
  "M-1 1a2 2 0 0 1 2-2a2 2 0 0 1-2 2",
  "M-1 1a1 1 0 0 1 2 0zM-1 0a1 1 0 0 1 2 0z",
];
/** For each of 5 × 5 tiles: the motif, its quarter turns, and the indexes of its ground and figure colours. */
const TILES =
  "0210 2001 0312 1020 3001 3102 0113 1002 2110 0021 2010 3021 0201 0130 1012 0001 1010 2103 3212 0310 1021 0320 3010 0002 2101";

function drawTiles(palette: Palette): string {
  const { accent, background } = palette;
  // Shades of the accent suit any brand's colours.
  const colors = [
    accent,
    palette["accent-soft"],
    mixColors(accent, "#000000", 0.62),
    mixColors(accent, background, 0.5),
  ];
  return TILES.split(" ")
    .map((tile, index) => {
      const [motif = 0, turns = 0, ground = 0, figure = 0] = Array.from(tile, Number);
      const center = `${108 + 216 * (index % 5)} ${108 + 216 * Math.floor(index / 5)}`;
      return `<g transform='translate(${center})scale(108)rotate(${90 * turns})'><path d='M-1-1h2.01v2.01H-1' fill='${colors[ground]}'/><path d='${TILE_PATHS[motif]}' fill='${colors[figure]}'/></g>`;
    })
    .join("");
}

function drawOrbits(palette: Palette): string {
  const satellites = [
    [215, 20, "series-2"],
    [70, 14, "heading"],
    [285, 28, "series-3"],
    [112, 18, "series-5"],
    [248, 12, "accent"],
  ] as const;
  const rings = repeat(
    8,
    (index) => `<circle r='${190 + 75 * index}' fill='none' stroke='${palette.rule}' stroke-width='2'/>`,
  );
  const dots = satellites.map(
    ([degrees, radius, color], index) =>
      `<circle transform='rotate(${degrees})' cx='${190 + 75 * index}' r='${radius}' fill='${palette[color]}'/>`,
  );
  return `<path d='M0 0h1080v1080H0' fill='${palette.surface}'/><g transform='translate(540 540)'>${rings}<circle r='115' fill='${palette.accent}'/>${dots.join("")}</g>`;
}

function drawSunset(palette: Palette): string {
  const stripes = repeat(13, (index) => `M0 ${600 + 38 * index}h1080v${6 + 2.6 * index}H0z`);
  return `<path d='M0 0h1080v1080H0' fill='${palette["accent-soft"]}'/><circle cx='540' cy='570' r='215' fill='${palette.accent}'/><path d='M0 600h1080v480H0' fill='${palette.surface}'/><path d='${stripes}' fill='${palette.heading}'/>`;
}

function drawConstruction(palette: Palette): string {
  const circles = repeat(6, (index) => `<circle transform='rotate(${60 * index})' cy='250' r='250'/>`);
  const cube = "M0-250 216-125V125L0 250-216 125V-125zM-216-125 0 0 216-125M0 0V250";
  const vertices = repeat(6, (index) => `<circle transform='rotate(${60 * index})' cy='250' r='10'/>`);
  return `<path d='M0 0h1080v1080H0' fill='${palette.surface}'/><g transform='translate(540 540)' fill='none' stroke-linejoin='round'><g stroke='${palette.rule}' stroke-width='2'>${circles}<circle r='250'/><circle r='500'/><path d='M-540 0H540M0-540V540' stroke-dasharray='28 8 4 8'/></g><path d='M0-250 216-125 0 0-216-125z' fill='${palette.accent}'/><path d='M0 0 216-125V125L0 250z' fill='${palette["accent-soft"]}'/><path d='${cube}' stroke='${palette.accent}' stroke-width='5'/><g fill='${palette.background}' stroke='${palette.heading}' stroke-width='4'>${vertices}</g></g>`;
}

export const THEME_DESIGNS: Record<ThemeName, ThemeDesign> = {
  light: {
    rules: [
      "&{--radius:24px;--tracking:-.025em}",
      "& h2::before{left:0;top:-26px;width:72px;height:8px;border-radius:4px}",
      "& .cover-art{background-position:top}",
    ],
    drawArt: drawTiles,
  },
  dark: {
    rules: [
      "&{--radius:16px;--tracking:-.02em}",
      "& h2::before{left:calc(-1*var(--margin));top:.2em;bottom:.2em;width:14px}",
    ],
    drawArt: drawOrbits,
  },
  paper: {
    rules: [
      "&{--radius:4px;--tracking:-.015em;--bold:650}",
      "& h2::before{left:0;right:0;top:-30px;height:11px;background:none;border:solid var(--heading);border-width:5px 0 2px}",
    ],
    drawArt: drawSunset,
  },
  blueprint: {
    rules: [
      "&{--radius:0px;--tracking:-.01em;--bold:600;background-image:linear-gradient(var(--surface) 2px,#0000 0),linear-gradient(90deg,var(--surface) 2px,#0000 0);background-size:60px 60px;background-position:-2px -2px}",
      "&:where(.square) .cover-art{background-color:var(--surface);background-size:740px;background-repeat:no-repeat}",
      "& .card:where(:not([style*=border])){box-shadow:inset 0 0 0 2px var(--rule)}",
      "& h2::before{left:-32px;top:-20px;width:36px;height:36px;background:none;border:solid var(--accent);border-width:4px 0 0 4px}",
    ],
    drawArt: drawConstruction,
  },
};
