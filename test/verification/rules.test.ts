import { expect, test } from "vitest";
import { createRepeatFilter } from "../../src/authoring/model/repeat-filter.ts";
import type { DraftBeat } from "../../src/project/draft.ts";
import { parsePastedSource } from "../../src/sources/read-source.ts";
import { createEvidence } from "../../src/verification/evidence.ts";
import { isFactIssue } from "../../src/verification/issue.ts";
import { verifyCitation, verifyClaims } from "../../src/verification/verify-claims.ts";

/** The kind of each fact issue and the code of each other issue. */
function verify(claim: string, markdown: string) {
  const source = parsePastedSource(markdown);
  return verifyClaims([claim], createEvidence([source]), { lang: source.lang })
    .flat()
    .map((issue) => (isFactIssue(issue) ? issue.kind : issue.code));
}

const formatTable = (...rows: string[]) =>
  [rows[0]!, rows[0]!.replace(/[^,]+/g, "---"), ...rows.slice(1)]
    .map((row) => `| ${row.replaceAll(",", " | ")} |`)
    .join("\n");

const DOSE = "The daily dose is 50 µg of the drug. Mix 50 g of flour with water for the paste.";
const PLANS = formatTable("Plan,Seats,Price,SSO", "Basic,5,12,No", "Team,25,48,Yes", "Scale,90,130,Yes");
const MONTHS = formatTable("Month,Orders", "2024-01,210", "2024-02,340", "2024-03,920");
const REVENUE = formatTable("Region,Revenue ($M)", "North,3.5", "South,(1.2)", "West,4.1");
const VISITS = "The museum had 320 visitors on Monday and 450 visitors on Tuesday.";
const TASKS = "# Launch\n\n- [x] The budget is approved\n- [ ] The safety audit is complete. It found 3 defects.";
const STEPS = `Follow these checks:\n\n${Array.from("abcdefghijkl", (letter) => `- Check valve ${letter}`).join("\n")}`;

test.each([
  ["The margin was 12% last year.", "The margin was −12% last year.", "sign"],
  ["The margin was −12% last year.", "The margin was 12% last year.", "sign"],
  ["The temperature fell to 20 °C overnight.", "The temperature fell to −20 °C overnight.", "sign"],
  ["今期の損益は120万円でした。", "今期の損益は▲120万円でした。", "sign"],
  ["The revenue of South was $1.2 million.", REVENUE, "sign"],
  ["The daily dose is 50 g of the drug.", DOSE, "unit"],
  ["The daily dose is 50 milligrams of the drug.", DOSE, "unit"],
  ["Unemployment rose by 2%.", "Unemployment rose by 2 percentage points.", "unit"],
  ["Store it at 20 °F.", "Store it at 20 °C.", "unit"],
  ["会議は3時間で終わりました。", "会議は3分で終わりました。", "unit"],
  ["The company raised $3.5.", "The company raised $3.5M.", "scale"],
  ["The company raised $3.5 billion.", "The company raised $3.5M.", "scale"],
  ["The revenue of North was $3.5 billion.", REVENUE, "scale"],
  ["売上は120億円でした。", "売上は120万円でした。", "scale"],
  ["Millions of ships waited outside the canal.", "Hundreds of ships waited outside the canal.", "scale"],
  ["The fund holds $2 billion.", "The fund holds £2bn.", "currency"],
  ["Dogs are not allowed in the park.", "Dogs are allowed in the park.", "negated"],
  ["Dogs are allowed.", "No dogs are allowed.", "negated"],
  ["The box has an engine.", "The box has no engine, yet few inventions have done more.", "negated"],
  ["この薬は血圧を下げません。", "この薬は血圧を下げます。", "negated"],
  ["The drug is safe for children.", "The drug is unsafe for children.", "negated"],
  ["The result is invalid.", "The result is valid.", "negated"],
  ["予約は必要です。", "予約は不要です。", "negated"],
  ["この機種は非対応です。", "この機種は対応しています。", "negated"],
  ["Do not open the lid until it cools.", "Open the lid until it cools.", "negated"],
  ["Sales rose.", "Sales fell.", "reversed"],
  ["気温は上昇しました。", "気温は低下しました。", "reversed"],
  ["The test passed on Linux.", "The test failed on Linux.", "reversed"],
  ["The server starts with a password.", "The server starts without a password.", "reversed"],
  ["Team has no SSO.", PLANS, "negated"],
  ["Basic includes SSO.", PLANS, "negated"],
  ["For Team, the SSO is No.", PLANS, "negated"],
  ["Exports fell by 12% in 2020.", "In 2020, exports rose by 12%.", "reversed"],
  ["Exports fell while imports rose.", "Exports rose while imports fell.", "reversed"],
  ["Rail is faster than road.", "Rail is slower than road.", "reversed"],
  ["輸出は12%減少しました。", "輸出は12%増加しました。", "reversed"],
  ["The orders fell from 210 in January to 920 in March.", MONTHS, "reversed"],
  ["The safety audit is complete.", TASKS, "unassertable"],
  ["It found 3 defects.", TASKS, "unassertable"],
  ["許可は承認されました。", "- [ ] 許可は承認されました\n- [x] 予算は確定しました", "unassertable"],
  ["Take tablets twice a day.", "Take [unreadable: equation] tablets twice a day.", "unassertable"],
  ["For Team, the price is 25.", PLANS, "number"],
  ["For Team, the price is 130.", PLANS, "number"],
  ["The museum had 780 visitors in total.", VISITS, "number"],
  ["The museum had 770 visitors on Monday.", VISITS, "number"],
  ["The museum had more than 130 visitors on Monday and 450 visitors on Tuesday.", VISITS, "number"],
  ["Follow these 13 checks.", STEPS, "number"],
  ["Orders peaked at 920 in April.", MONTHS, "date"],
  ["Take 1/3 of a tablet.", String.raw`Take $\frac{1}{2}$ of a tablet.`, "number"],
])("%s differs from its source %j: %s", (claim, source, issue) => {
  expect(verify(claim, source)).toEqual([issue]);
});

test.each([
  ["The margin was minus 12% last year.", "The margin was −12% last year."],
  ["Sales fell 12% last year.", "The change in sales was −12% last year."],
  ["Sales: −12%", "Sales fell by 12% last year."],
  ["今期は120万円の赤字でした。", "今期の損益は▲120万円でした。"],
  ["The daily dose is 50 micrograms of the drug.", DOSE],
  ["Store it at 20 degrees Celsius.", "Store it at 20 °C."],
  ["The trail is 1.5 km long.", "The trail is 1,500 m long."],
  ["The revenue of North was $3.5 million.", REVENUE],
  ["Take 1/2 of a tablet.", String.raw`Take $\frac{1}{2}$ of a tablet.`],
  ["Take one half of a tablet.", String.raw`Take $\frac{1}{2}$ of a tablet.`],
  ["The curve is x cubed minus 4 x plus 1.", "The curve is $x^3 - 4x + 1$."],
  ["He led in the 2007-2008 season.", "He led in the 2007 -- 08 season and won in 2011."],
  ["There are two films.", "Holidays is a 1972 film. Its remake is a 1995 film."],
  ["The drug failed to reduce deaths.", "The drug did not reduce deaths."],
  ["Ships did not sail that week.", "No ships sailed that week."],
  ["Road is faster than rail.", "Rail is slower than road."],
  ["Exports did not rise in 2020.", "Exports fell in 2020."],
  ["The bridge opened in 1932.", "The bridge did not open until 1932."],
  ["The bridge did not open until 1932.", "The bridge opened in 1932."],
  ["Guests do not pay a fee.", "Members pay a fee, but guests do not."],
  ["The drug is not safe for children.", "The drug is safe for adults. It is unsafe for children."],
  ["The drug is unsafe for children.", "The drug is not safe for children."],
  ["The advice was invaluable.", "The advice was valuable."],
  ["Sales rose.", "Sales fell. Then sales rose again."],
  ["予約は必要ありません。", "予約は不要です。"],
  ["Are dogs allowed?", "Dogs are not allowed."],
  ["The budget is approved.", TASKS],
  ["The safety audit is not yet complete.", TASKS],
  ["The museum had 770 visitors in total.", VISITS],
  ["The museum had 130 more visitors on Tuesday.", VISITS],
  ["Visitors rose by 41% from Monday to Tuesday.", VISITS],
  ["The standard came twelve years later.", "The ship sailed in 1956, and the standard came in 1968."],
  ["来館者は合計770人でした。", "来館者は月曜が320人、火曜が450人でした。"],
  ["There were 1,470 orders in total.", MONTHS],
  ["Follow these 12 checks.", STEPS],
  ["There are three plans, and Basic has 5 seats.", PLANS],
  ["For Team, the SSO is Yes.", PLANS],
  ["For Male, the survived is No and the class is 1.", formatTable("gender,survived,class", "Male,No,1", "Male,Yes,1")],
  ["The x+y/100 is highest at 7.3 for Robin.", formatTable("Name,Pick,x+y/100", "Robin,211,7.3", "Kim,12,2.5")],
  ["Basic does not include SSO.", PLANS],
  ["Orders peaked at 920 in March.", MONTHS],
  ["Orders peaked in March 2024.", MONTHS],
  ["Orders peaked in March.", formatTable("month,orders", "2,340", "3,920")],
  ["Orders peaked in August.", formatTable("Month,Orders", "Jul,340", "Aug,920")],
  ["ミツバチの暮らしを3分で解説します。", "ミツバチの暮らしには決まりがあります。"],
  ["加熱は3分です。", "加熱は180秒です。"],
  ["加熱は3分です。", "加熱は三分です。"],
  ["3分の1が賛成しました。", "三分の一が賛成しました。"],
])("%s agrees with its source %j", (claim, source) => {
  expect(verify(claim, source)).toEqual([]);
});

test("a quotation that omits its unchecked box supports nothing", () => {
  const quote = "The safety audit is complete.";
  expect(verifyCitation({ claim: quote, quotes: [{ quote, text: TASKS }] })).toMatchObject([{ code: "unassertable" }]);
});

test("the rows that a claim reads do not grow with the table", { tags: "slow" }, () => {
  const countRowReads = (rowCount: number) => {
    const rows = Array.from({ length: rowCount }, (_, index) => `Store ${index},North,${7 * index + 1000}`);
    const evidence = createEvidence([parsePastedSource(formatTable("Store,Region,Sales", ...rows))]);
    const createClaims = (offset: number) =>
      Array.from(
        { length: 20 },
        (_, index) => `For Store ${index + 50}, the region is North and the sales is ${7 * (index + 50) + offset}.`,
      );
    // The first missing number builds the value index, once.
    expect(verifyClaims(createClaims(1001), evidence, { lang: "en" }).filter(({ length }) => length > 0)).toHaveLength(
      20,
    );
    let readCount = 0;
    for (const statement of evidence.statements) {
      const { getFacts, supports } = statement;
      statement.getFacts = () => (readCount++, getFacts());
      statement.supports = (fact) => (readCount++, supports(fact));
    }
    expect(verifyClaims(createClaims(1000), evidence, { lang: "en" }).flat()).toEqual([]);
    verifyClaims(createClaims(1002), evidence, { lang: "en" });
    return readCount;
  };
  expect(countRowReads(2400)).toBeLessThan(1.2 * countRowReads(600));
});

const listRetainedTexts = (lang: string, texts: string[]) =>
  createRepeatFilter(lang)(
    texts.map((text): DraftBeat => ({
      speaker: "A",
      text,
      slide: { type: "title", title: "", subtitle: null },
      citations: [],
    })),
  ).map(({ text }) => text);

test.each([
  [
    "en",
    "The new drug reduced deaths among older patients.",
    "The new drug did not reduce deaths among older patients.",
  ],
  [
    "en",
    "Exports of steel pipes to Brazil rose sharply last year.",
    "Exports of steel pipes to Brazil fell sharply last year.",
  ],
  [
    "en",
    "Dogs are allowed in the main hall of the city library.",
    "Dogs are banned in the main hall of the city library.",
  ],
  ["en", "The ferry sails with a pilot during winter storms.", "The ferry sails without a pilot during winter storms."],
  ["en", "The margin of the retail unit was 12% last year.", "The margin of the retail unit was −12% last year."],
  ["en", "Leeds beat Derby in the cup final last season.", "Derby beat Leeds in the cup final last season."],
  ["ja", "働きバチは巣の外で花粉を運びます。", "働きバチは巣の外で花粉を運びません。"],
])("the repeat filter keeps an opposite statement in %s: %s", (lang, ...texts) => {
  expect(listRetainedTexts(lang, texts)).toEqual(texts);
});

test("the repeat filter drops a restatement", () => {
  const texts = [
    "The new drug reduced deaths among older patients.",
    "Among older patients, the new drug reduced deaths.",
  ];
  expect(listRetainedTexts("en", texts)).toEqual(texts.slice(0, 1));
});
