/**
 * Estimates the tokens in `text` without a tokenizer. It overestimates, because context windows and budgets depend on
 * it: a digit, a punctuation mark, a kana or a kanji is often a token of its own.
 */
export function estimateTokens(text: string): number {
  let totalWeight = 0;
  for (let index = 0; index < text.length; index++) totalWeight += getCharacterWeight(text.charCodeAt(index));
  return Math.ceil(totalWeight / 20);
}

function getCharacterWeight(code: number): number {
  if (code >= 0x61 && code <= 0x7a) return 5; // a to z
  if (code === 0x20) return 5;
  if (code >= 0x41 && code <= 0x5a) return 12; // A to Z
  if (code >= 0x30 && code <= 0x39) return 20; // digits
  if (code < 0x800) return 16; // punctuation, and alphabets such as Greek and Cyrillic
  if (code >= 0x3040 && code <= 0x30ff) return 20; // kana
  return 28;
}

/** `text` if it fits in `maxTokens`; otherwise a prefix that fits, with an ellipsis. */
export function truncateToTokens(text: string, maxTokens: number): string {
  let truncated = text;
  let tokenCount = estimateTokens(text);
  while (tokenCount > maxTokens && truncated) {
    const fittingLength = Math.floor((truncated.length * Math.max(0, maxTokens - 1)) / tokenCount);
    truncated = truncated.slice(0, Math.min(truncated.length - 1, fittingLength));
    tokenCount = estimateTokens(truncated);
  }
  return truncated === text ? text : `${truncated.replace(/[\ud800-\udbff]$/, "")}…`;
}
