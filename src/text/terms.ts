const STOP_WORD_LIST = `a about above across after again against all almost along also although always am among an and another any are around as at
  be because been before being below between beyond both but by can cannot could did do does doing done down during
  each either else even ever every few for from further had has have having he her here hers him his how
  however i if in into is it its itself just least less let like many may me might more most much must my
  neither no nor not now of off often on once one only onto or other others our ours out over own per quite
  rather same shall she should since so some still such than that the their theirs them themselves then there
  therefore these they this those though through thus to too under until up upon us very via was we well were
  what when where whether which while who whom whose why will with within without would yet you your
  aren couldn didn doesn don hasn haven isn ll re shouldn ve wasn weren won wouldn
  場合 以下 以上 自分 今回 一方 必要 可能 私 何 事 時 方 的 中 上 下 前 後 次 今 他 際 等 為 思 言 見 行 使`;
const STOP_WORDS = new Set(STOP_WORD_LIST.split(/\s+/));

/** Runs of Han, of katakana, and words of any other script. Hiragana is grammar, and is skipped. */
const TOKEN =
  /\p{Script=Han}+|[\p{Script=Katakana}ー]{2,}|\d+(?:[.,]\d+)*|(?:(?![\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}ー])[\p{L}\p{M}\d])+/gu;

/** Reduces the common inflections of an English `word` to one stem, which need not be a word. */
function stemWord(word: string): string {
  if (word.length < 4) return word;
  const singular = word.endsWith("s") ? word.replace(/ies$/, "y").replace(/(?<![siu])s$/, "") : word;
  const isInflected = singular.endsWith("ed") || singular.endsWith("ing");
  const root = isInflected ? singular.replace(/ied$/, "y").replace(/(?<=...)(?:ing|(?<!e)ed)$/, "") : singular;
  if (root.length < 4) return root;
  const short = root.endsWith("e") ? root.slice(0, -1) : root;
  return short.at(-1) === short.at(-2) ? short.replace(/([bdgmnprt])\1$/, "$1") : short;
}

/**
 * The content words of a text, in order and with repeats, for ranking and search: lower case, lightly
 * stemmed, without stop words. A Han compound yields its bigrams, so that a substring matches it.
 */
export function extractTerms(text: string): string[] {
  const terms: string[] = [];
  for (const word of text.normalize("NFKC").toLowerCase().match(TOKEN) ?? []) {
    if (STOP_WORDS.has(word)) continue;
    if (/^\d/.test(word)) terms.push(word.replaceAll(",", ""));
    else if (/^\p{Script=Han}/u.test(word)) {
      const characters = Array.from(word);
      if (characters.length === 1) terms.push(word);
      for (let end = 1; end < characters.length; end++) terms.push(`${characters[end - 1]}${characters[end]}`);
    } else if (word.length > 1) terms.push(stemWord(word));
  }
  return terms;
}
