import fc from "fast-check";
import { expect, test } from "vitest";
import { normalizeText } from "../../src/speech/normalize/normalize-text.ts";
import { mapWordTimings } from "../../src/speech/spoken-text.ts";

test.each([
  ["3,497", "three thousand four hundred ninety seven"],
  ["$7,667.47", "seven thousand six hundred sixty seven dollars and forty seven cents"],
  ["$1, $0.05, £2.50", "one dollar, five cents, two pounds and fifty pence"],
  ["US$5, 50¢ or 5€", "US five dollars, fifty cents or five euros"],
  ["1e-5 at 1080p", "one times ten to the power of minus five at ten eighty p"],
  ["Python 3.10 on Main St. The end", "Python three point ten on Main St. The end"],
  ["$3.5M", "three point five million dollars"],
  ["the 24th, 1st and 20th", "the twenty fourth, first and twentieth"],
  ["World War II and Henry VIII", "World War two and Henry the eighth"],
  ["World War I, as I said", "World War one, as I said"],
  ["10 m, 1 km and a 5 GB disk", "ten meters, one kilometer and a five gigabyte disk"],
  ["5 in a row", "five in a row"],
  ["09:08, 7:00 or 5:30 p.m. today", "nine oh eight, seven o'clock or five thirty PM today"],
  ["No. It’s No. 5.", "No. It's number five."],
  ["In 1998, 2005 and the 1990s", "In nineteen ninety eight, two thousand five and the nineteen nineties"],
  ["2048 bytes", "two thousand forty eight bytes"],
  ["12.5% at −3 °C", "twelve point five percent at minus three degrees Celsius"],
  ["5-10 days, 2019–2023", "five to ten days, twenty nineteen to twenty twenty three"],
  ["v1.20.3", "version one point twenty point three"],
  ["2024-04-01", "April first, twenty twenty four"],
  ["3/4 of 007", "three quarters of zero zero seven"],
  ["String::from(s1)", "String from(s one)"],
  ["&s2 in main.rs", "ampersand s two in main dot rs"],
  ["HashMap<K, V> and max_size", "Hash Map K, V and max size"],
  ["UTF-8 CPUs in the U.S. today", "UTF-eight CPU's in the U-S today"],
  ["Dr. Lee has a plan A", "Doctor Lee has a plan eh"],
])("English %j is read as %j", (written, expected) => {
  expect(normalizeText(written, "en", {}).text).toBe(expected);
});

test.each([
  ["4月1日に2人で300円の水を1本、3 分で", "4月1日に2人で300円の水を1本、3分で"],
  ["３，４９７円と$5", "3497円と5ドル"],
  ["09:08と2024/4/1", "9時8分と2024年4月1日"],
  ["10 mと7.5%と1/2", "10メートルと7.5パーセントと2ぶんの1"],
  ["3〜5個か3-5個", "3から5個か3から5個"],
  ["4/1から12/25まで", "4月1日から12月25日まで"],
  ["String::from と JSON", "String fromとジェイソン"],
  ["その値は、その他の行列の行を", "そのアタイは、その他の行列のギョーを"],
])("Japanese %j is read as %j", (written, expected) => {
  expect(normalizeText(written, "ja", {}).text).toBe(expected);
});

test("notation in other languages is left to the voice", () => {
  expect(normalizeText("Il a 3,5 m\net SQL", "fr", { SQL: "esse-ku-elle" }).text).toBe("Il a 3,5 m et esse-ku-elle");
});

test("a written word gets the time of its spoken words, through pronunciations and notation", () => {
  const written = "SQL costs $21, or ~5 now";
  const spoken = normalizeText(written, "en", { SQL: "ess cue ell" });
  expect(spoken.text).toBe("ess cue ell costs twenty one dollars, or about five now");
  // Spoken word N lasts from second N to second N + 0.5.
  const spokenWords = Array.from(spoken.text.matchAll(/\w+/g), ({ 0: word, index }, start) => ({
    offset: index,
    length: word.length,
    start,
    end: start + 0.5,
  }));
  const timings = mapWordTimings(written, spoken, spokenWords);
  expect(timings.map(({ offset, length, start, end }) => [written.slice(offset, offset + length), start, end])).toEqual(
    [
      ["SQL", 0, 2.5],
      ["costs", 3, 3.5],
      ["21", 4, 6.5],
      ["or", 7, 7.5],
      ["5", 9, 9.5],
      ["now", 10, 10.5],
    ],
  );
});

test("any mix of notation keeps its words and an ordered map, and leaves no digit in English", () => {
  const fragment = fc.constantFrom(
    ...`1 07 1,000 2024 . , : - / $ % m s th v II A _ :: ( < > 〜 分 ５ ½ 😀`.split(" "),
    " ",
  );
  const notation = fc.array(fragment, { maxLength: 8 }).map((parts) => parts.join(""));
  const property = fc.property(notation, notation, fc.constantFrom("en", "ja"), (before, after, language) => {
    const written = `${before} harbour ${after}`;
    const { text, offsets } = normalizeText(written, language, {});
    expect(text.slice(offsets[before.length + 1])).toMatch(/^ ?harbour/);
    expect(offsets).toEqual(offsets.toSorted((a, b) => a - b));
    expect(text).not.toMatch(language === "en" ? /\d|undefined|NaN/ : /undefined|NaN/);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
