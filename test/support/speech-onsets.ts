import type { WordTiming } from "../../src/scenes/timeline.ts";
import { SAMPLE_RATE } from "../../src/speech/audio.ts";

const AUDIBLE_AMPLITUDE = 0.02;
/** Longer than the closure of a stop consonant. */
const MIN_PAUSE_SECONDS = 0.2;
const MAX_ERROR_SECONDS = 0.5;

/**
 * For each pause in the signal, the distance in seconds from its end to the nearest reported start of a word of `text`
 * that follows punctuation. A pause that is far from any punctuation, such as one within a number, is omitted.
 */
export function measureOnsetErrors(samples: Float32Array, words: WordTiming[], text: string) {
  const starts = words.filter(({ offset }) => /(?:^|[,.:;?!] |[、。])["“「]?$/.test(text.slice(0, offset)));
  const errors: number[] = [];
  let lastAudibleIndex = -Infinity;
  for (const [index, sample] of samples.entries()) {
    if (Math.abs(sample) < AUDIBLE_AMPLITUDE) continue;
    if (index - lastAudibleIndex > MIN_PAUSE_SECONDS * SAMPLE_RATE)
      errors.push(Math.min(...starts.map(({ start }) => Math.abs(start - index / SAMPLE_RATE))));
    lastAudibleIndex = index;
  }
  return errors.filter((error) => error < MAX_ERROR_SECONDS);
}
