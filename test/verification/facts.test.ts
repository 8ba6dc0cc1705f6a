import fc from "fast-check";
import { expect, test } from "vitest";
import { splitSentences } from "../../src/text/sentences.ts";
import { createEvidence, createTextDocument } from "../../src/verification/evidence.ts";
import { isFactualStatement } from "../../src/verification/sentences.ts";
import { verifyClaims, type VerifyOptions } from "../../src/verification/verify-claims.ts";

function verify(claim: string, source: string, options?: Partial<VerifyOptions>) {
  const evidence = createEvidence([{ ...createTextDocument([source]), lang: "und" }]);
  return verifyClaims([claim], evidence, { lang: "en", ...options }).flat();
}

test.each([
  ...["30 thousand", "thirty thousand", "30k", "3万", "三万", "３０，０００", "30000"].map((form) => [form, "30,000"]),
  ["二千二十年", "2020"],
  ["1億2000万人", "120 million"],
  ["in nineteen fifty-six", "1956"],
  ["the twenty-first try", "the 21st try"],
  ["three quarters of them", "75%"],
  ["4人に1人", "25 percent"],
  ["約8割", "79%"],
  ["3 million", "3 to 5 million"],
  ["until 1995", "1990–95"],
  ["in the fifties", "in 1956"],
  ["the 19th century", "in 1859"],
  ["30 million pounds", "£30m"],
  ["six and a half sacks", "6½ sacks"],
  ["about 300", "308"],
  ["over 160 million", "163 million"],
  ["nearly 60", "58"],
  ["2019年", "令和1年"],
  ["1956年4月26日", "April 26, 1956"],
  ["on the 26th of April", "1956-04-26"],
  ["on Sept. 3", "9月3日"],
  ["It was McLean's ship.", "Malcom McLean"],
  ["A Darwinian view of Italians.", "Darwin went to Italy."],
  ["A French town near Zurich.", "France, Zürich"],
  ["Ask the WHO.", "The World Health Organization knows."],
  ["Ask the World Health Organization.", "The WHO knows."],
  ["ベートーベンの曲", "ベートーヴェン"],
  ["Imagine one of the first boxes.", "boxes"],
  ["Why Cheaper Freight Matters", "boxes"],
  ["一番大事なポイントの一つで、十分です。", "箱"],
  ['Call it a "quiet revolution".', "boxes"],
  ["She said “we didn't move … once it started”.", "We didn’t move fast enough once it started."],
  ["There are three tools.", "Bring a saw, a plane and a chisel."],
])("%s is supported by %s", (text, evidence) => {
  expect(verify(text, evidence)).toEqual([]);
});

test.each([
  ["forty thousand", "30,000", "number", "forty thousand"],
  ["四万人", "3万人", "number", "四万"],
  ["about 85%", "about 80%", "number", "85"],
  ["over 60", "58", "number", "60"],
  ["300 points", "308 points", "number", "300"],
  ["€5", "$5", "currency", "€5"],
  ["5 billion", "5 million", "scale", "5 billion"],
  ["for two days", "for six days", "number", "two"],
  ["in the 1960s", "in 1956", "number", "1960"],
  ["on April 27", "April 26, with 27 boxes", "date", "April 27"],
  ["1956年5月", "April 1956", "date", "1956年5月"],
  ["Marconi built it.", "McLean built it.", "name", "Marconi"],
  ["He left Australia.", "He left Austria.", "name", "Australia"],
  ["China leads.", "Japan leads.", "name", "China"],
  ["ダーウィンが解いた。", "フリッシュが解いた。", "name", "ダーウィン"],
  ["森本教授が解いた。", "山根教授が解いた。", "name", "森本"],
  ['He said "ships are boxes".', "He liked ships and boxes.", "quotation", "ships are boxes"],
])("%s is not supported by %s", (text, evidence, kind, fact) => {
  expect(verify(text, evidence)).toMatchObject([{ kind, text: fact }]);
});

test("the background gives names but no numbers", () => {
  expect(verify("Ask Marconi about 58 boxes.", "boxes", { background: ["Marconi 58"] })).toMatchObject([
    { kind: "number", text: "58" },
  ]);
});

test("across languages only numbers and dates are checked", () => {
  expect(verify("マクリーンは59個を運んだ。", "McLean carried 58.", { lang: null })).toMatchObject([
    { kind: "number", text: "59" },
  ]);
});

test("any text supports itself", { tags: "slow" }, () => {
  const piece = fc.constantFrom(
    ..."1 20 3.5 , . - / % $ 万 三 十 月 日 年 割 分の half third May million one Émile U.S. ヴァイオリン 氏 “ ” ½".split(
      " ",
    ),
    " ",
    "\n",
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 14 }), (pieces) => {
      for (const sentence of splitSentences(pieces.join(""))) expect(verify(sentence, pieces.join(""))).toEqual([]);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test.each([
  "Hello, and welcome!",
  "Let's look at the ports.",
  "So what changed?",
  "Thanks for listening.",
  "次は「巣」です。",
  "なぜでしょうか。",
  "なるほど。",
])("%s states nothing", (sentence) => {
  expect(isFactualStatement(sentence)).toBe(false);
});

test.each(["Ships carry most trade.", "Did you know that 80% goes by sea?", "働きバチはすべてメスです。"])(
  "%s states something",
  (sentence) => {
    expect(isFactualStatement(sentence)).toBe(true);
  },
);
