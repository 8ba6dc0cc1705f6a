import { getUnitName, matchUnit } from "../../text/units.ts";
import type { SpeechRule } from "../spoken-text.ts";

const CURRENCY_NAMES: Record<string, string> = { $: "ドル", "€": "ユーロ", "£": "ポンド", "¥": "円" };
const SYMBOL_NAMES: Record<string, string> = {
  "&": "アンド",
  "+": "プラス",
  "=": "イコール",
  "==": "イコール",
  "%": "パーセント",
  "@": "アット",
  "×": "かける",
  "−": "マイナス",
  "°": "度",
  "℃": "度",
};
/** Variant kanji of names, which the dictionary lacks. */
const STANDARD_KANJI: Record<string, string> = { 髙: "高", 﨑: "崎", 𠮷: "吉", 德: "徳", 濵: "浜", 栁: "柳" };
/** The reading, in expository text, of a kanji that is a word by itself. The analyser prefers another. */
const STANDALONE_READINGS: Record<string, string> = { 値: "アタイ", 行: "ギョー", 他: "ほか", 型: "カタ" };
/** Terms whose Japanese reading does not follow from their English pronunciation. */
const LOANWORDS = new Map(
  Object.entries({
    json: "ジェイソン",
    kubernetes: "クバネティス",
    latex: "ラテフ",
    mut: "ミュート",
    println: "プリントライン",
    tex: "テフ",
    usize: "ユーサイズ",
    wikipedia: "ウィキペディア",
    yaml: "ヤムル",
  }),
);

/** "1/2" and "3/100" are fractions; "4/1" and "12/25" are dates. */
function spellSlash([, left, right]: RegExpExecArray): string {
  const [first, second] = [Number(left), Number(right)];
  const isDate = first <= 12 && second <= 31 && (first >= second || (second > 10 && first > 1));
  return isDate ? `${first}月${second}日` : `${right}ぶんの${left}`;
}

function spellUnit([match, symbol = ""]: RegExpExecArray): string {
  const unit = matchUnit(symbol);
  return unit?.length === symbol.length && match !== "K" ? getUnitName(unit.symbol, false).ja : match;
}

/** Open JTalk's analyser reads numerals and counters itself. These rules cover the notation that it skips. */
export const JAPANESE_RULES: SpeechRule[] = [
  [/[髙﨑𠮷德濵栁]/gu, ([kanji]) => STANDARD_KANJI[kanji] ?? kanji],
  [/(?<=\d),(?=\d{3}(?!\d))/g, ""],
  [/\b(\d{4})[-/](\d\d?)[-/](\d\d?)\b/g, ([, year, month, day]) => `${year}年${Number(month)}月${Number(day)}日`],
  [
    /(?<![\d:])([01]?\d|2[0-4]):([0-5]\d)(?::([0-5]\d))?(?![\d:])/g,
    ([, ...parts]) =>
      parts
        .map((part, index) => (index === 0 || Number(part) > 0 ? Number(part) + "時分秒".charAt(index) : ""))
        .join(""),
  ],
  [/(?<=\d):(?=\d)/g, "対"],
  [/(?<=(?<![\w.-])\d{1,4})-(?=\d{1,4}(?![図表章節番号])\p{sc=Han})/gu, "から"],
  [/(?<![\d/])(\d{1,3})\/(\d{1,4})(?![\d/])/g, spellSlash],
  [/([$€£¥]) ?(\d[\d.]*(?<=\d)[万億兆]?)/g, ([, symbol = "", amount = ""]) => amount + CURRENCY_NAMES[symbol]],
  [/\bv(?=\d+\.\d)/g, "バージョン"],
  [/(?<![\d.])\d+(?:\.\d+){2,}/g, ([version]) => version.replaceAll(".", "点")],
  [/(?<=(?<![A-Za-z]\d{0,20})\d) ?([A-Za-zµ]{1,4}(?:\/[a-z]{1,5})?)(?!\w)/g, spellUnit],
  [/(?<=\w)\.(?=[A-Za-z])/g, "ドット"],
  [/(?<=[A-Za-z]\d{0,3} ?)型/g, "ガタ"],
  [/(?<=各)値(?!\p{sc=Han})/gu, "アタイ"],
  [/[A-Za-z]+/g, ([word]) => LOANWORDS.get(word.toLowerCase()) ?? word],
  [/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|::|\(\)/g, " "],
  [/==|[&+=%@×−°℃]/g, ([symbol]) => SYMBOL_NAMES[symbol] ?? symbol],
  [/[_*`#|{}[\]<>^~/\\]/g, " "],
  [
    /(?<![\p{sc=Han}\dァ-ヶー]|その(?=他))[値行他型](?=[をがはのにでともへやだ、。])/gu,
    ([kanji]) => STANDALONE_READINGS[kanji] ?? kanji,
  ],
  [/(?<!\p{sc=Han})何(?=で[すし]|[のだ])/gu, "なん"],
  [/行末/g, "ギョーマツ"],
  [/(?<=\p{sc=Han}{2}を)行(?=っ)/gu, "おこな"],
  // The analyser reads a space as a pause, and as the end of a number.
  [/(?<=[^ -~]) +|(?<! ) +(?=[^ -~])/g, ""],
];
