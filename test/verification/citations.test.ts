import { expect, test } from "vitest";
import { verifyCitation } from "../../src/verification/verify-claims.ts";

const SPAN = "The bridge is more than 400 meters long and took 14 months to build, at $90 a ton of steel.";
const HIVE = "数万匹の働きバチがいて、女王は1日に1,500個の卵を産みます。";
const BACKGROUND = [
  "The Varn Port Authority published it at https://port.example/reports/bridge.",
  "東京大学の研究です。",
];

const verify = (claim: string, quote: string) =>
  verifyCitation({ claim, quotes: [{ quote, text: quote }] }, BACKGROUND);
const listInventedFacts = (claim: string, quote: string) =>
  verify(claim, quote).flatMap((issue) => ("kind" in issue ? issue.text : []));

test.each([
  [SPAN, "The bridge is more than 400 feet long.", ["400 feet"]],
  [SPAN, "The bridge is less than 400 meters long.", ["400 meters"]],
  [SPAN, "The bridge is more than 14 meters long.", ["14"]],
  [SPAN, "Steel cost $90 a pound.", ["$90"]],
  [SPAN, "Steel cost €90 a ton.", ["€90"]],
  [SPAN, "橋の長さは400フィートを超えます。", ["400フィート"]],
  [SPAN, "It “took 14 months to paint”.", ["took 14 months to paint"]],
  [SPAN, "It is 'rather long', they say.", ["rather long"]],
  [SPAN, "The Varn Bridge Authority says so.", ["Varn Bridge Authority"]],
  [SPAN, "See https://port.example/reports.", ["https://port.example/reports"]],
  [SPAN, "国際橋梁研究所によると、橋は長いです。", ["国際橋梁研究所"]],
  ["It issued its first standards in 1968.", "Standards came in 1.", ["1"]],
  ["In 2021 hundreds of ships waited.", "Thousands of ships waited.", ["Thousands"]],
  [
    'He called it "a quiet revolution".',
    'It reads "he called it "a loud revolution"".',
    ["a loud revolution", 'he called it "a loud revolution"'],
  ],
  ["Denver led 24–10 with 3:08 left.", "Denver led 24–10 with 3:03 left.", ["03"]],
  ["They meet the patients' needs.", "It reads 'meet the patients' bills'.", ["meet the patients' bills"]],
  [HIVE, "働きバチは数億匹います。", ["数億"]],
  [HIVE, "女王は毎日1500グラムの卵を産みます。", ["1500グラム"]],
  [HIVE, "京都大学の研究です。", ["京都", "京都大学"]],
])("against “%s”, “%s” invents %j", (quoted, claim, invented) => {
  expect(listInventedFacts(claim, quoted)).toEqual(invented);
});

test.each([
  [SPAN, "Building the 400 m span took fourteen months."],
  [SPAN, "Two sources say that it's “more than 400 meters … to build”, and the builders' bill was 90 dollars per ton."],
  [SPAN, "The Varn Port Authority (port.example) says so, at https://port.example/reports/bridge."],
  [SPAN, "橋の長さは400メートルを超え、工期は14か月でした。"],
  ["It sailed on April 26, 1956, with 58 containers.", "1956年4月26日に、58個のコンテナを積んで出航しました。"],
  ["The average household size was 3.07.", "There, the average household size was 3.07."],
  [HIVE, "Tens of thousands of workers serve a queen that lays 1,500 eggs a day."],
  [HIVE, "東京大学によると、「働きバチがいて」産卵は毎日千五百個です。"],
])("against “%s”, “%s” invents nothing", (quoted, claim) => {
  expect(listInventedFacts(claim, quoted)).toEqual([]);
});

test.each([
  ["The drug did not reduce deaths among older patients.", "Among older patients, the drug reduced deaths.", "negated"],
  ["The drug reduced deaths among older patients.", "The drug doesn't reduce deaths in older patients.", "negated"],
  ["働きバチは花粉を運びます。", "働きバチは花粉を運びません。", "negated"],
  [
    "The drug reduced deaths among older patients.",
    "Regulators banned advertising after public protests.",
    "unrelated",
  ],
  ["The drug did not reduce deaths among older patients.", "The drug failed to reduce deaths in older patients.", null],
  ["The drug reduced deaths, but it did not shorten stays.", "The drug reduced deaths.", null],
  ["The drug reduced deaths and costs.", "The drug not only reduced deaths but also costs.", null],
  ["The drug reduced deaths among older patients.", "この薬で高齢患者の死亡が減りました。", null],
])("beside “%s”, the issue of “%s” is %s", (quote, claim, code) => {
  expect(verify(claim, quote)[0]?.code ?? null).toBe(code);
});

const BRIDGE = "The Alder Bridge is 410 metres long and carries 3 million cars a year.";

test.each([
  ["The Alder Bridge, 410 metres long, carries 3 million cars each year.", false],
  ["The Alder Bridge, 410 miles long, carries 3 million cars each year.", true],
  ["The Alder Bridge is 410 metres long, says https://bridges.example/alder.", true],
  ['The Alder Bridge "carries many cars" each year.', true],
])("%j has an issue: %s", (claim, hasIssue) => {
  expect(verify(claim, BRIDGE).length > 0).toBe(hasIssue);
});
