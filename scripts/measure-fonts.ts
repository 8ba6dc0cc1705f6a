// Writes src/scenes/advance-widths.json from the bundled fonts. Usage: npx tsx scripts/measure-fonts.ts
import { writeFileSync } from "node:fs";
import type { FontRole } from "../src/scenes/elements.ts";
import { buildFontFaces, formatFontStack, listFontFamilies, loadFontSlices } from "../src/scenes/fonts.ts";
import { THEMES } from "../src/scenes/theme.ts";
import { openChromium } from "../test/render/chromium.ts";

const TABLES: Record<string, { roles: FontRole[]; weight: number }> = {
  regular: { roles: ["body", "heading"], weight: 400 },
  bold: { roles: ["body", "heading"], weight: 700 },
  code: { roles: ["code"], weight: 400 },
};

const characters = ["Inter", "JetBrains Mono"]
  .flatMap(loadFontSlices)
  .flatMap(({ ranges }) => ranges)
  .flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, index) => first + index))
  .sort((a, b) => a - b)
  .map((code) => String.fromCodePoint(code))
  .filter((character) => /[\p{Zs}\p{L}\p{N}\p{P}\p{S}]/u.test(character) && !/\p{Emoji_Presentation}/u.test(character));

const browser = await openChromium();
const page = await browser.newPage();
const tables: Record<string, Record<number, string>> = {};
for (const [name, { roles, weight }] of Object.entries(TABLES)) {
  const maxWidths = new Map<string, number>();
  for (const theme of Object.values(THEMES)) {
    await page.setContent(`<style>${buildFontFaces(theme, characters.join(""))}</style>`);
    for (const role of roles) {
      const font = `${weight} 1000px ${formatFontStack(theme, role, listFontFamilies(theme, role))}`;
      const widths = await page.evaluate(
        async (font, characters) => {
          await document.fonts.load(font, characters.join(""));
          const context = Object.assign(document.createElement("canvas").getContext("2d")!, { font });
          const digit = document.body.appendChild(document.createElement("span"));
          digit.style.cssText = `font:${font};font-variant-numeric:tabular-nums`;
          digit.textContent = "0";
          const tabularWidth = digit.getBoundingClientRect().width;
          // Kerning widens some repeated letters, such as "WW".
          return characters.map((one) =>
            Math.max(
              context.measureText(one).width,
              context.measureText(one.repeat(20)).width / 20,
              /[\d\u2007]/.test(one) ? tabularWidth : 0,
            ),
          );
        },
        font,
        characters,
      );
      for (const [index, character] of characters.entries())
        maxWidths.set(character, Math.max(maxWidths.get(character) ?? 0, Math.ceil(Math.round(widths[index]!) / 10)));
    }
  }
  const table: Record<number, string> = (tables[name] = {});
  for (const [character, width] of maxWidths) table[width] = (table[width] ?? "") + character;
}
await browser.close();
writeFileSync(new URL("../src/scenes/advance-widths.json", import.meta.url), `${JSON.stringify(tables, null, 2)}\n`);
