import fc from "fast-check";
import { markdownStyles, slideThemes } from "mulmocast/data";
import { expect, test } from "vitest";
import { COLORS } from "../../src/scenes/elements.ts";
import { buildFontFaces } from "../../src/scenes/fonts.ts";
import { resolvePalette } from "../../src/scenes/palette.ts";
import { buildSlideCss, isFooter, parseTheme, updateSlideCss } from "../../src/scenes/style-sheet.ts";
import { convertMarkdownStyle, convertSlideTheme, type Theme, THEME_NAMES, THEMES } from "../../src/scenes/theme.ts";
import legacy from "../fixtures/slides-0.1.json" with { type: "json" };

const NAMED_THEMES = [
  ...Object.values(THEMES),
  ...Object.values(slideThemes).map(convertSlideTheme),
  ...markdownStyles.map(({ css }) => convertMarkdownStyle(css)),
];
const FILLS = ["background", "surface", "accent-soft", "positive-soft", "negative-soft"] as const;
const TEXT_COLORS = COLORS.filter((color) => /^(?:text|heading|muted|accent|positive|negative|series-\d)$/.test(color));

function getLuminance(color: string) {
  const channels = [1, 3, 5].map((offset) => Number.parseInt(color.slice(offset, offset + 2), 16) / 255);
  const [red, green, blue] = channels.map((one) => (one <= 0.04045 ? one / 12.92 : ((one + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red! + 0.7152 * green! + 0.0722 * blue!;
}

function listLowContrastPairs(theme: Theme) {
  const palette = resolvePalette(theme);
  const pairs = [
    ["on-accent", "accent"] as const,
    ...TEXT_COLORS.flatMap((color) => FILLS.map((fill) => [color, fill] as const)),
  ];
  return pairs.filter((pair) => {
    const luminances = pair.map((color) => getLuminance(palette[color]) + 0.05);
    return !(Math.max(...luminances) / Math.min(...luminances) >= 4.5);
  });
}

test("every named style meets WCAG AA", () => {
  expect(NAMED_THEMES.flatMap(listLowContrastPairs)).toEqual([]);
});

test("any colours meet WCAG AA, and the background is unchanged", { tags: ["slow"] }, () => {
  const color = fc.oneof(
    fc.nat(0xffffff).map((value) => `#${value.toString(16).padStart(6, "0")}`),
    fc.constant("#767676"),
  );
  const colors = fc.record({ background: color, text: color, heading: color, accent: color });
  const property = fc.property(colors, fc.constantFrom(...THEME_NAMES), (chosen, base) => {
    const theme = { base, colors: chosen, fonts: {} };
    expect(listLowContrastPairs(theme)).toEqual([]);
    expect(resolvePalette(theme).background).toBe(chosen.background);
  });
  fc.assert(property, { seed: 14, numRuns: 60 });
});

test.each(THEME_NAMES)("the colours of %s need no adjustment", (name) => {
  expect(resolvePalette(THEMES[name])).toMatchObject(THEMES[name].colors);
});

test("a theme is restored from its style sheet", { tags: ["slow"] }, () => {
  const theme: Theme = {
    base: "paper",
    colors: { background: "#123", text: "#ffffff", heading: "#ffeeaa", accent: "#3DDC97" },
    fonts: { body: "Custom body", heading: "游明朝 v1.2, serif", code: "Fira Code" },
    fontFiles: { "Custom body": "data:font/woff2;base64,d09GMg==" },
    logo: "data:image/png;base64,AA+/",
  };
  expect(parseTheme(buildSlideCss(theme, "Title"))).toEqual(theme);
  for (const named of NAMED_THEMES.filter((_, index) => index < 10 || index % 4 === 0)) {
    const rules = buildSlideCss(named, "Title", ".slide h2{color:red}");
    expect(updateSlideCss(rules, "Title")).toEqual(rules);
  }
});

test("a style sheet of version 0.1 keeps its theme, its footer and its user's rule", () => {
  const rules = updateSlideCss(legacy.rules, "Another title");
  expect(parseTheme(rules)).toMatchObject({
    colors: { background: "#14171d", accent: "#3ddc97" },
    fonts: { heading: "Georgia" },
  });
  expect(parseTheme(rules)).toEqual(parseTheme(legacy.rules));
  expect([rules.find(isFooter), rules.at(-1)]).toEqual([legacy.rules.find(isFooter), legacy.rules.at(-1)]);
  expect(updateSlideCss(rules, "Another title")).toEqual(rules);
});

test("another tool's rules are kept, and updating them again changes nothing", () => {
  const foreign = [":root{--background:pink}", "body::after{content:''}", ".slide{color:red}"];
  const rules = updateSlideCss(foreign, "Title");
  expect(rules.slice(-3)).toEqual(foreign);
  expect(updateSlideCss(rules, "Title")).toEqual(rules);
});

test("a title cannot leave its string in the footer's rule", () => {
  const footer = buildSlideCss(THEMES.light, "</style>'}\\ \n a").find(isFooter);
  expect(footer).toMatch(/^\.slide::after\{content:'[\p{L}\p{N} \\]*'\}$/u);
});

test("only the font slices that a text needs are embedded", () => {
  const listFamilies = (theme: Theme, text: string) =>
    buildFontFaces(theme, text)
      .match(/(?<=font-family:')[^']+/g)
      ?.toSorted();
  expect(listFamilies(THEMES.light, "Tides")).toEqual(["Inter", "JetBrains Mono"]);
  expect(listFamilies(THEMES.paper, "Tides の")).toEqual(["JetBrains Mono", "Noto Serif JP", "Source Serif 4"]);
});
