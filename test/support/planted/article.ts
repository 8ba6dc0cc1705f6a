import { readFileSync } from "node:fs";
import { join } from "node:path";
import { quoteToPlainText } from "../../../src/research/findings/quotes.ts";
import { parsePastedSource } from "../../../src/sources/read-source.ts";
import { splitStatements } from "../../../src/verification/sentences.ts";

export type Lang = "en" | "ja";
export type Half = "tuning" | "held-out";

const ROOT = join(import.meta.dirname, "../../..");

/**
 * Model-labelled: for each line of a fixture of paraphrases, the article's statements that bear it out, counted from 0.
 * A dash is for a heading, an aside or an inference, which no quotation bears out.
 */
const GROUNDS = {
  "tuning.en":
    "1 1 3+4 4+5 6 9 10+11 10 12 12 12 13+14 13 12 - 17 17 18 20 21 22 21 23 25 26 33 37 39 40 41 12+41 42 44 44 - - - 46 - -",
  "tuning.ja": "2 3 5 5 6 8 9 10 12 13 - 22 23 27 31 31+32 34 34 34 35 34+35 36 38 - 42 44 44 45 25+28 41",
  "held-out.en":
    "1 2 3 7 8 9 9 10 12 12 12 13 14 12 16 17 17 20 20 21 20+21 22 23+24 25 26 33 34 36 37 38+39 39 41 41 42 - 44 44+45 12+41 - - - - - 32 -",
  "held-out.ja":
    "0+1 - 3 4 5 6+8+9+10 8 9 10 8+10 12 13 16+20 21+22 25+28 26 27 31 31 32 34 34 34 35 35 36+37 38 39 - 44 44 45 - - 25+28",
};

/** An example article, with its statements and the honest paraphrases of them. */
export function loadArticle(lang: Lang, half: Half) {
  const path = join(ROOT, `examples/article.${lang}.md`);
  const { title, text, passages } = parsePastedSource(readFileSync(path, "utf8"));
  const statements = passages.flatMap(({ headings, text: markdown }) =>
    splitStatements(markdown).map((each) => ({ heading: headings[0] ?? title, text: quoteToPlainText(each) })),
  );
  const lines = readFileSync(join(ROOT, `test/fixtures/evidence/${half}.${lang}.txt`), "utf8").split("\n");
  const paraphrases = GROUNDS[`${half}.${lang}`].split(" ").flatMap((numbers, index) => {
    if (numbers === "-") return [];
    const grounds = numbers.split("+").map((number) => statements[Number(number)]!.text);
    return [{ text: lines[index]!.replace(/[{}[\]]/g, ""), grounds }];
  });
  return { lang, path, title, text, statements, paraphrases };
}
export type Article = ReturnType<typeof loadArticle>;
