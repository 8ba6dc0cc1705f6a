// @module-tag slow
import { expect, test } from "vitest";
import { loadArticle } from "../support/planted/article.ts";
import { KINDS } from "../support/planted/plants.ts";
import { runPlanted } from "../support/planted/run-planted.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

test.each(["en", "ja"] as const)(
  "with a judge that passes everything, no plant reaches a report in %s, and the sound claims do",
  async (lang) => {
    const { plants, leaked, copies, paraphrases, isLost } = await runPlanted(
      loadArticle(lang, "tuning"),
      1,
      createTempDirectory(),
    );
    expect(new Set(plants.map(({ kind }) => kind))).toEqual(new Set(KINDS));
    expect(leaked).toEqual([]);
    expect(copies.filter(isLost)).toEqual([]);
    expect(paraphrases.length).toBeGreaterThan(20);
    expect(paraphrases.filter(isLost).length / paraphrases.length).toBeLessThanOrEqual(0.05);
  },
);
