import type { Localized } from "./localized.ts";

interface UnitDefinition {
  symbol: string;
  singular: string;
  plural: string;
  japanese: string;
  aliases: string[];
}

/** Symbol, English singular (`*` marks where the plural's "s" goes), Japanese name, other spellings. */
type UnitRow = [symbol: string, english: string, japanese: string, ...aliases: string[]];

const PREFIXES: Record<string, [english: string, japanese: string]> = {
  n: ["nano", "ナノ"],
  µ: ["micro", "マイクロ"],
  m: ["milli", "ミリ"],
  c: ["centi", "センチ"],
  d: ["deci", "デシ"],
  h: ["hecto", "ヘクト"],
  k: ["kilo", "キロ"],
  M: ["mega", "メガ"],
  G: ["giga", "ギガ"],
  T: ["tera", "テラ"],
};

/** The base unit and its multiples for each character of `prefixes`. */
function expandPrefixes(prefixes: string, ...[symbol, english, japanese, ...aliases]: UnitRow): UnitRow[] {
  return ["", ...prefixes.split("")].map((prefix) => {
    const [en, ja] = PREFIXES[prefix] ?? ["", ""];
    const spellings = aliases.map((alias) => (alias.length > 3 ? en : prefix) + alias);
    return [prefix + symbol, en + english, ja + japanese, ...spellings];
  });
}

function expandPowers(...[symbol, english, japanese, ...aliases]: UnitRow): UnitRow[] {
  const listSpellings = (power: number, word: string): string[] => [
    `${symbol}^${power}`,
    `${word.slice(0, 2)} ${symbol}`,
    ...aliases.map((alias) => `${word} ${alias}`),
  ];
  return [
    [symbol, english, japanese, ...aliases],
    [`${symbol}²`, `square ${english}`, `平方${japanese}`, ...listSpellings(2, "square")],
    [`${symbol}³`, `cubic ${english}`, `立方${japanese}`, ...listSpellings(3, "cubic")],
  ];
}

const UNIT_ROWS: UnitRow[] = [
  ["%", "percent", "パーセント", "per cent"],
  ["pp", "percentage point*", "パーセントポイント", "% point*", "%ポイント"],
  ["bp", "basis point*", "ベーシスポイント"],
  ["‰", "per mille", "パーミル"],
  ["ppm", "part* per million", "ppm"],
  ["ppb", "part* per billion", "ppb"],
  ["°C", "degree* Celsius", "℃", "° C", "ºC", "degree* centigrade", "degree* C"],
  ["°F", "degree* Fahrenheit", "°F", "° F", "ºF", "degree* F"],
  ["°", "degree*", "度"],
  ["K", "kelvin*", "ケルビン"],
  ...expandPrefixes("nµmk", "g", "gram*", "グラム"),
  ["µg", "microgram*", "マイクログラム", "mcg", "ug"],
  ...expandPrefixes("nµmck", "m", "meter*", "メートル", "metre*").flatMap((row) => expandPowers(...row)),
  ["cm", "centimeter*", "センチメートル", "センチ"],
  ...expandPrefixes("µmdk", "L", "liter*", "リットル", "litre*", "l"),
  ...expandPrefixes("nµm", "s", "second*", "秒", "sec"),
  ...expandPrefixes("mkMGT", "W", "watt*", "ワット"),
  ...expandPrefixes("kMGT", "Wh", "watt-hour*", "ワット時", "watt hour*"),
  ...expandPrefixes("kMGT", "Hz", "hertz", "ヘルツ"),
  ...expandPrefixes("µmk", "V", "volt*", "ボルト"),
  ...expandPrefixes("µm", "A", "ampere*", "アンペア", "amp*"),
  ...expandPrefixes("kM", "Ω", "ohm*", "オーム"),
  ...expandPrefixes("nµm", "F", "farad*", "ファラド"),
  ...expandPrefixes("hkMG", "Pa", "pascal*", "パスカル"),
  ...expandPrefixes("kMG", "J", "joule*", "ジュール"),
  ...expandPrefixes("k", "cal", "calorie*", "カロリー"),
  ...expandPrefixes("nµm", "mol", "mole*", "モル"),
  ...expandPrefixes("µm", "Sv", "sievert*", "シーベルト"),
  ...expandPrefixes("kMGT", "B", "byte*", "バイト"),
  ["kB", "kilobyte*", "キロバイト", "KB"],
  ...expandPrefixes("kMG", "bit", "bit*", "ビット", "b"),
  ["t", "tonne*", "トン", "ton*"],
  ["lb", "lb*", "lb"],
  ["oz", "ounce*", "オンス"],
  ["mi", "mile*", "マイル"],
  ["ft", "ft", "フィート", "foot", "feet"],
  ["inch", "inch", "インチ", "inches"],
  ["ha", "hectare*", "ヘクタール"],
  ["dB", "decibel*", "デシベル"],
  ["mi/h", "mile* per hour", "マイル毎時", "mph"],
  ["km/h", "kilometer* per hour", "キロメートル毎時", "kph"],
  ["min", "minute*", "分", "mins", "分間"],
  ["h", "hour*", "時間", "hr*"],
  ["day", "day*", "日", "日間"],
  ["week", "week*", "週間", "wk", "週"],
  ["month", "month*", "か月", "mo", "ヶ月", "カ月", "ヵ月"],
  ["year", "year*", "年", "yr*", "年間"],
];

const inflectName = (name: string): string[] => [name.replace("*", ""), name.replace("*", "s")];

const UNITS = UNIT_ROWS.map(([symbol, english, japanese, ...aliases]): UnitDefinition => {
  const [singular = "", plural = ""] = inflectName(english);
  return { symbol, singular, plural, japanese, aliases: aliases.flatMap(inflectName) };
});
const UNITS_BY_SPELLING = new Map(
  UNITS.flatMap((unit) =>
    [unit.symbol, unit.singular, unit.plural, unit.japanese, ...unit.aliases].map(
      (spelling): [string, UnitDefinition] => [spelling.normalize("NFKC"), unit],
    ),
  ),
);
const SPELLING_PREFIXES = new Set(
  [...UNITS_BY_SPELLING.keys()].flatMap((spelling) => Array.from(spelling, (_, index) => spelling.slice(0, index + 1))),
);
/** As a numerator, these denote a date or a count at least as often as a unit: 2019年, 3度目, "5 A", "Figure 2b". */
const AMBIGUOUS_SPELLING = /^(?:[年日度ABFJbt]|second)$/;

export interface UnitMatch {
  /** The canonical symbol, such as "µg" or "km/h". */
  symbol: string;
  length: number;
}

function matchSimpleUnit(text: string): UnitMatch | null {
  let longest: UnitMatch | null = null;
  for (let length = 1, spelling = ""; length <= text.length; length++) {
    spelling += text.charAt(length - 1).normalize("NFKC");
    if (!SPELLING_PREFIXES.has(spelling)) break;
    const unit = UNITS_BY_SPELLING.get(spelling);
    // A unit ends at a word boundary: "5 more" is not five meters, and センチュリー is not センチ.
    if (unit && !/^(?:[A-Za-z][A-Za-z\d]|[ァ-ヶー]{2})$/.test(text.slice(length - 1, length + 1)))
      longest = { symbol: unit.symbol, length };
  }
  return longest;
}

/** The known unit at the start of `text`, with its denominators: "mg/kg/day", "miles per hour". */
export function matchUnit(text: string): UnitMatch | null {
  const match = matchSimpleUnit(text);
  if (!match || AMBIGUOUS_SPELLING.test(text.slice(0, match.length))) return null;
  for (;;) {
    const separator = /^(?:\/| per |毎)/.exec(text.slice(match.length))?.[0];
    const denominator = separator && matchSimpleUnit(text.slice(match.length + separator.length));
    if (!separator || !denominator) return match;
    match.symbol += `/${denominator.symbol}`;
    match.length += separator.length + denominator.length;
  }
}

/** The spoken name of a canonical `symbol` that `matchUnit` returned. */
export function getUnitName(symbol: string, isPlural: boolean): Localized {
  const units = symbol.split("/").flatMap((part) => UNITS_BY_SPELLING.get(part.normalize("NFKC")) ?? []);
  return {
    en: units.map((unit, index) => (index === 0 && isPlural ? unit.plural : unit.singular)).join(" per "),
    ja: units.map(({ japanese }, index) => (index === 0 ? japanese : japanese.replace(/間$|^か/, ""))).join("毎"),
  };
}
