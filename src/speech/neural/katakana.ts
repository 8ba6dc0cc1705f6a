/** For each consonant: its kana before a, i, u, e and o, and then without a vowel. */
const SYLLABLES: Record<string, string> = {
  "": "ア イ ウ エ オ",
  b: "バ ビ ブ ベ ボ ブ",
  d: "ダ ディ ドゥ デ ド ド",
  f: "ファ フィ フ フェ フォ フ",
  h: "ハ ヒ フ ヘ ホ フ",
  j: "ヤ イ ユ イエ ヨ イ",
  k: "カ キ ク ケ コ ク",
  l: "ラ リ ル レ ロ ル",
  m: "マ ミ ム メ モ ム",
  n: "ナ ニ ヌ ネ ノ ン",
  p: "パ ピ プ ペ ポ プ",
  s: "サ シ ス セ ソ ス",
  t: "タ ティ トゥ テ ト ト",
  w: "ワ ウィ ウ ウェ ウォ ウ",
  z: "ザ ジ ズ ゼ ゾ ズ",
  ɡ: "ガ ギ グ ゲ ゴ グ",
  ʃ: "シャ シ シュ シェ ショ シュ",
  ʤ: "ジャ ジ ジュ ジェ ジョ ジ",
  ʧ: "チャ チ チュ チェ チョ チ",
  ʦ: "ツァ ツィ ツ ツェ ツォ ツ",
};
const MERGED_CONSONANTS: Record<string, string> = { v: "b", ɹ: "l", T: "t", θ: "s", ð: "z", ʒ: "ʤ" };
/** The Japanese vowel, and the kana after it. */
const VOWELS: Record<string, string> = {
  A: "eイ",
  I: "aイ",
  O: "oー",
  W: "aウ",
  Y: "oイ",
  i: "iー",
  u: "uー",
  æ: "a",
  ɑ: "a",
  ɔ: "o",
  ə: "a",
  ɛ: "e",
  ɜ: "a",
  ɪ: "i",
  ʊ: "u",
  ʌ: "a",
  ᵊ: "u",
  ᵻ: "i",
};
const VOWEL = `[${Object.keys(VOWELS).join("")}]`;
/** An optional consonant and glide with a vowel and its "r", or else a consonant alone. */
const SYLLABLE = new RegExp(`((?!${VOWEL}).)??(j(?=[uʊə]))?(${VOWEL})(ɹ(?!${VOWEL}))?|(.)`, "g");

export const LATIN_WORD = /\p{sc=Latin}[\p{sc=Latin}']*/gu;

/** Whether the Latin `word` is read letter by letter. */
export function isInitialism(word: string): boolean {
  return /^(?:[A-Z]{1,5}s?|[^aeiouy]+|.)$/.test(word);
}

/** Approximates the loanword for the English `word`, from its `phonemes` in the model's symbols. */
export function convertToKatakana(word: string, phonemes: string): string {
  const sounds = phonemes
    .replace(/[ˈˌ]/g, "")
    .replace(/ŋ(?![kɡ])/g, "nɡ")
    .replace(/ŋ|m(?=[pb])/g, "n")
    .replace(/ts$/, "ʦ")
    .replace(/dz$/, "z");
  const syllables = [...sounds.matchAll(SYLLABLE)];
  // Loanwords follow the spelling of reduced vowels, which is known when vowel letters and sounds correspond.
  const letters = word.toLowerCase().match(/[aeiouy]+/g) ?? [];
  const vowelCount = syllables.filter((syllable) => syllable[3]).length;
  const hasSilentE = letters.length === vowelCount + 1 && /e[sd]?$/i.test(word);
  const spellings = letters.length === vowelCount || hasSilentE ? letters : [];
  let vowelIndex = 0;

  const kana = syllables.map(([, onset = "", glide, vowel, rhotic, coda], index) => {
    const consonant = coda ?? onset;
    const row = SYLLABLES[MERGED_CONSONANTS[consonant] ?? consonant]?.split(" ") ?? [];
    if (!vowel) {
      const previous = syllables[index - 1];
      const isAfterShortVowel = /[æɑɛɪʊʌ]/.test(previous?.[3] ?? "") && !previous?.[4];
      const isDoubled = isAfterShortVowel && /^(?:[ptkdɡʧʤʃʦ]|[pk]s)$/.test(sounds.slice(syllables[index]?.index));
      return (isDoubled ? "ッ" : "") + (row[5] ?? "");
    }
    const spelling = spellings[vowelIndex++] ?? "";
    const isFinal = index === syllables.length - 1;
    const [sound = "a", tail = ""] = selectVowel(vowel, spelling, isFinal, Boolean(rhotic));
    const ending = rhotic ? (/[aoー]/.test(tail || sound) && vowel !== "i" ? "ー" : "ア") : tail;
    if (glide) return (onset ? `${row[1]?.charAt(0)}ュ` : "ユ") + ending;
    return (vowel === "æ" && /[kɡ]/.test(onset) ? `${row[1]}ャ` : (row["aiueo".indexOf(sound)] ?? "")) + ending;
  });
  return kana.join("").replace(/(?<!ッ)(?=[カパタ]ー$)/, /(?:ck|pp|tt)er$/i.test(word) ? "ッ" : "");
}

/** The Japanese vowel for the English `vowel` that is written `spelling`, followed by the kana that lengthens it. */
function selectVowel(vowel: string, spelling: string, isFinal: boolean, isRhotic: boolean): string {
  if (!isRhotic && /[əɪɑʌ]/.test(vowel) && /^(?:[aeio]|io)$/.test(spelling)) return spelling.slice(-1);
  if (vowel === "A" && spelling === "a") return "eー";
  if (vowel === "ɔ" && spelling.startsWith("a")) return "oー";
  if ((vowel === "i" && spelling === "i") || (vowel === "O" && isFinal)) return VOWELS[vowel]?.charAt(0) ?? "";
  return VOWELS[vowel] ?? "";
}
