import { readFileSync } from "node:fs";
import { findUnsupportedClaims } from "../../src/mulmo/find-unsupported.ts";
import { parsePastedSource } from "../../src/sources/read-source.ts";
import type { Source } from "../../src/sources/source.ts";

/** A fixture has a faithful sentence on each line, with its numbers marked {so} and its names [so]. */
const MARK = /\{([^{}]+)\}|\[([^[\]]+)\]/g;
const STRANGERS = {
  en: "Marconi,Lisbon,Henry Baker,Toyota,Brazil,Anna Kowalski,Chicago,UNESCO,Siemens,Taylor,Victoria,Oxford".split(","),
  ja: "マルコーニ,リスボン,ダーウィン,トヨタ,ブラジル,大阪,シカゴ,ユネスコ,田中,ニュートン,中国,ハーバード".split(","),
};
const WORDS = "three four five six seven eight nine twelve twenty forty fifty eighty".split(" ");
const KANJI = Array.from("三四五六七八九");

const removeMarks = (line: string) => line.replace(MARK, "$1$2");

/** Another number in the same spelling. It changes the first digit or the last that is not zero. */
export function alterNumber(number: string, turn: number) {
  const pickOther = (all: string[], own: string) =>
    all.filter((one) => one !== own.toLowerCase())[turn % (all.length - 1)]!;
  const digit = turn % 2 === 0 && !/^(?:1\d|20)\d\ds?$/.test(number) ? /[1-9]/ : /[1-9](?=[^1-9]*$)/;
  if (/[1-9]/.test(number)) return number.replace(digit, (own) => pickOther(Array.from("23456789"), own));
  return number
    .replace(/^[a-z]+/i, (own) => pickOther(WORDS, own))
    .replace(/^[一二三四五六七八九]|^(?=[十百千])/, (own) => pickOther(KANJI, own));
}

/** The faithful sentences of a fixture, and each with one fact changed: to a new one, or to another of the fixture. */
function buildCases(fixture: string, lang: "en" | "ja") {
  const lines = fixture.trim().split("\n");
  const marks = lines.flatMap((line) =>
    Array.from(line.matchAll(MARK), (match) => ({
      line,
      at: match.index,
      whole: match[0],
      fact: removeMarks(match[0]),
      isName: !match[1],
    })),
  );
  const getShape = ({ fact, isName }: (typeof marks)[number]) =>
    isName ? "name" : /^(?:1\d|20)\d\d$/.test(fact) ? "year" : /^\d/.test(fact) ? "digits" : "words";
  const cases = {
    faithful: lines.map(removeMarks),
    alteredNumbers: [] as string[],
    alteredNames: [] as string[],
    swappedNumbers: [] as string[],
    swappedNames: [] as string[],
  };
  for (const [turn, mark] of marks.entries()) {
    const { line, at: index, whole, fact, isName } = mark;
    const put = (other: string) => removeMarks(line.slice(0, index) + other + line.slice(index + whole.length));
    cases[isName ? "alteredNames" : "alteredNumbers"].push(
      put(isName ? STRANGERS[lang][turn % 12]! : alterNumber(fact.normalize("NFKC"), turn)),
    );
    const others = marks.filter(
      (other) => getShape(other) === getShape(mark) && !line.includes(other.fact) && !other.fact.includes(fact),
    );
    if (others.length > 0)
      cases[isName ? "swappedNames" : "swappedNumbers"].push(put(others[(turn * 7919) % others.length]!.fact));
  }
  return cases;
}

/** What the checks say of each sentence, with no model. */
export async function findIssueMessages(texts: string[], source: Source) {
  const script = { $mulmocast: { version: "1.1" as const }, lang: source.lang, beats: texts.map((text) => ({ text })) };
  const found = await findUnsupportedClaims(script, [source], { models: null });
  return texts.map((_, index) => found.filter(({ beat }) => beat === index).map(({ message }) => message.en));
}

/** The percentage of each kind of sentence that is flagged, over both of the example articles. */
export async function measureDetection(half: "tuning" | "held-out") {
  const flags = new Map<string, boolean[]>();
  for (const lang of ["en", "ja"] as const) {
    const source = parsePastedSource(readFileSync(`examples/article.${lang}.md`, "utf8"));
    const cases = buildCases(readFileSync(`test/fixtures/evidence/${half}.${lang}.txt`, "utf8"), lang);
    for (const [kind, texts] of Object.entries(cases)) {
      const flagged = (await findIssueMessages(texts, source)).map((messages) => messages.length > 0);
      flags.set(kind, [...(flags.get(kind) ?? []), ...flagged]);
    }
  }
  return Object.fromEntries(
    Array.from(flags, ([kind, all]) => [
      kind,
      { of: all.length, percent: (100 * all.filter(Boolean).length) / all.length },
    ]),
  );
}
