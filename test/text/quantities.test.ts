import { describe, expect, it } from "vitest";
import { parseQuantities, parseQuantity } from "../../src/text/quantities.ts";

const summarizeQuantities = (text: string) =>
  parseQuantities(text).map(({ value, currency, unit }) => [value, currency ?? unit].join(" ").trim());

describe("parseQuantities", () => {
  it.each([
    ["raised $3.5M, £2bn and €4 m", ["3500000 $", "2000000000 £", "4000000 €"]],
    ["3.5 million dollars, USD 20 and 30 €", ["3500000 $", "20 $", "30 €"]],
    ["250k users ran 5m at 300 K", ["250000", "5 m", "300 K"]],
    ["was −12%, then -40%, then minus 3 percent", ["-12 %", "-40 %", "-3 %"]],
    ["lost -$5 and $-6", ["-5 $", "-6 $"]],
    ["COVID-19 took 5-10 minutes, or 5%-10%", ["19", "5 min", "10 min", "5 %", "10 %"]],
    ["10 minus 3 and 10 − 3", ["10", "3", "10", "3"]],
    ["x cubed minus 4 x, x³ − 4x, in 2019 minus 5%", ["4", "4", "2019", "-5 %"]],
    ["from 5 kg in week 3 to 9 kg", ["5 kg", "3", "9 kg"]],
    ["on 2024-01-15 to 20%", ["2024", "1", "15", "20 %"]],
    ["from −5 to −2 °C", ["-5 °C", "-2 °C"]],
    ["$3-5 million", ["3000000 $", "5000000 $"]],
    ["rose in 2019 to 5 million, from 900 to 2 million", ["2019", "5000000", "900", "2000000"]],
    ["Income was ($1.2M), or $(3.4) million, or (12)%", ["-1200000 $", "-3400000 $", "-12 %"]],
    ["the fee ($50) in (3)", ["50 $", "3"]],
    ["50 µg, 50 μg, 50 mcg, 50 micrograms", ["50 µg", "50 µg", "50 µg", "50 µg"]],
    ["5 mg/kg/day at 60 miles per hour on 3 m² or 3 m^2", ["5 mg/kg/day", "60 mi/h", "3 m²", "3 m²"]],
    ["400 parts per million by .5 mm in the 1990s", ["400 ppm", "0.5 mm", "1990"]],
    ["利益は▲120万円、前年比△5%、マイナス15％", ["-1200000 ¥", "-5 %", "-15 %"]],
    ["売上は１億２０００万円、気温は－５℃、重さは３㎏", ["120000000 ¥", "-5 °C", "3 kg"]],
    ["3〜5万人、3万-5万円", ["30000", "50000", "30000 ¥", "50000 ¥"]],
    ["▲2019年の様子", ["2019"]],
    ["Sales ▲5% and costs ▼3%", ["5 %", "-3 %"]],
  ])("parses %s", (text, expected) => {
    expect(summarizeQuantities(text)).toEqual(expected);
  });

  it.each([
    ["It is no more than 5 mg now", "under", "no more than 5 mg"],
    ["It is <5 mg now", "under", "<5 mg"],
    ["It has 40+ users", "over", "40+"],
    ["It has ~40 users", "about", "~40"],
    ["It is between $3 and $5 million now", null, "between $3 and $5 million"],
    ["参加者は約３００人です", "about", "約３００"],
    ["参加者は300人以上です", "over", "300人以上"],
  ])("includes the qualifier or range of %s in the phrase", (text, qualifier, phrase) => {
    const [quantity] = parseQuantities(text);
    expect(quantity?.qualifier).toBe(qualifier);
    expect(text.slice(quantity?.phrase.start, quantity?.phrase.end)).toBe(phrase);
  });
});

describe("parseQuantity", () => {
  it.each([
    ["(1,200)", -1200],
    ["▲120", -120],
    [" $3.5M ", 3_500_000],
    ["1.2e6", 1_200_000],
    ["5 k€", 5000],
    ["120百万円", 120_000_000],
    ["-20.00 zł", -20],
    ["R$ 7", 7],
    ["1 million USD", 1_000_000],
    ["12 apples", undefined],
    ["3-5", undefined],
  ])("parses the cell %s", (cell, expected) => {
    expect(parseQuantity(cell)?.value).toBe(expected);
  });
});
