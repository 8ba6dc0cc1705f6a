/** The mean rate of English prose, for prompts. */
export const WORDS_PER_MINUTE = 150;
/** For Japanese and Chinese, which have no spaces to count words by. Punctuation is not counted. */
export const CHARACTERS_PER_MINUTE = 300;

/**
 * The speaking time of one character, by its class. These and `MARK_SECONDS` are a least-squares fit to the neural
 * voices, scaled to the rates above.
 */
const CHARACTER_SECONDS: [RegExp, number][] = [
  [/\p{sc=Han}/u, 0.235],
  [/[\p{sc=Hiragana}\p{sc=Katakana}ー]/u, 0.145],
  [/\p{sc=Hangul}/u, 0.16],
  [/[\p{L}\p{M}0０]/u, 0.073],
  [/\p{N}/u, 0.32],
  [/[\p{Sc}%％°]/u, 0.45],
];
/** The further time of a sentence's end, a clause's end, a number's separator and a letter of an initialism. */
const MARK_SECONDS = [0.5, 0.17, 0.55, 0.14];
const MARK = /([.?!](?![^\s"'”’)])|[。？！])|([,;:](?!\S)|[、：])|([.,](?<=\d.)(?=\d))|([A-Z](?<=[A-Z].))/g;
const FINAL_PUNCTUATION = /[\p{P}\s]{1,8}$/u;
/** A voice takes this long for the shortest word. */
const MIN_CLIP_SECONDS = 0.5;

const secondsByCodeUnit = new Float32Array(0x10000).fill(-1);

function getCharacterSeconds(codeUnit: number): number {
  const cached = secondsByCodeUnit[codeUnit] ?? -1;
  if (cached >= 0) return cached;
  const character = String.fromCharCode(codeUnit);
  secondsByCodeUnit[codeUnit] = CHARACTER_SECONDS.find(([pattern]) => pattern.test(character))?.[1] ?? 0;
  return getCharacterSeconds(codeUnit);
}

/** Estimates the spoken duration of `text`, with the pause after each sentence. It is 0 if `text` has no words. */
export function estimateSpeakingSeconds(text: string): number {
  let seconds = 0;
  for (let index = 0; index < text.length; index++) seconds += getCharacterSeconds(text.charCodeAt(index));
  if (seconds === 0) return 0;
  for (const match of text.matchAll(MARK)) seconds += MARK_SECONDS[match.lastIndexOf(match[0]) - 1] ?? 0;
  return seconds;
}

/** The duration of the audio of one beat, to which voices are fitted. The pause after it is not included. */
export function estimateClipSeconds(text: string): number {
  const seconds = estimateSpeakingSeconds(text.replace(FINAL_PUNCTUATION, ""));
  return seconds === 0 ? 0 : Math.max(seconds, MIN_CLIP_SECONDS);
}
