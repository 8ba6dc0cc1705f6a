/** Kana spellings of keywords, keyed by the spelling that the rules use. */
const KANA_SPELLINGS = Object.entries({
  一旦: /いったん/,
  中断: /ちゅうだん/,
  再開: /さいかい/,
  続: /つづ(?=[きけ])/,
  一覧: /いちらん/,
  タスク: /たすく/,
  スクリプト: /すくりぷと/,
  ヘルプ: /へるぷ/,
  ステータス: /すてーたす/,
  状況: /じょうきょう/,
  進捗: /しんちょく/,
  破棄: /はき(?=し|$)/,
  以上: /いじょう/,
  終わり: /おわり/,
  全部: /ぜんぶ/,
  今: /(?<![ぁ-ん])いま/,
  何時: /なんじ/,
  何: /なに/,
  後で: /あとで/,
  助けて: /たすけて/,
  教えて: /おしえて/,
  見せて: /みせて/,
  使い方: /つかいかた/,
  捨て: /すて(?=[てるち])/,
  待って: /まって/,
  止め: /とめ/,
  保留: /ほりゅう/,
});

const COMMAND_KEYWORDS =
  "make create write script suspend pause continue resume task tasks list status progress discard help";

/**
 * Generates transpositions, and deletions or duplications of a non-initial letter. Substitutions are excluded, since
 * they produce real words: statue, discord, cause.
 */
function generateTypos(word: string): string[] {
  return Array.from({ length: word.length }, (_, index) => {
    const [before, letter, next, after] = [
      word.slice(0, index),
      word.charAt(index),
      word.charAt(index + 1),
      word.slice(index + 2),
    ];
    const swapped = before + next + letter + after;
    return index === 0 ? [swapped] : [swapped, before + next + after, before + letter + letter + next + after];
  }).flat();
}

const KEYWORDS_BY_TYPO = new Map([
  ...COMMAND_KEYWORDS.split(" ").flatMap((word) => generateTypos(word).map((typo) => [typo, word] as const)),
  ["halp", "help"],
  // A keyword itself, not a typo of "tasks".
  ["task", "task"],
]);

/** Replaces the typos and kana spellings of command keywords in `commandText` by their canonical spelling. */
export function normalizeSpelling(commandText: string): string {
  const corrected = commandText.replace(/[a-z]+/g, (word) => KEYWORDS_BY_TYPO.get(word) ?? word);
  return KANA_SPELLINGS.reduce((spelled, [word, kana]) => spelled.replace(kana, word), corrected);
}
