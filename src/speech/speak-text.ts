import { sumValues } from "../text/counts.ts";
import { locateParts, splitSentences } from "../text/sentences.ts";
import { type Clip, concatenateClips, createSilence, SAMPLE_RATE } from "./audio.ts";
import { wrapText } from "./text-chunks.ts";
import type { Voice } from "./voice.ts";

const SENTENCE_PAUSE_SECONDS = 0.5;
/** The pause where a sentence is split because of its length. */
const CLAUSE_PAUSE_SECONDS = 0.15;
/** Pauses are scaled within this range to absorb what the speed of the voice did not. */
const [MIN_PAUSE_SCALE, MAX_PAUSE_SCALE] = [0.6, 1.4];
/** The silence at the end makes up the rest, and keeps a clip without words from being empty. */
const [MIN_TRAILING_SECONDS, MAX_TRAILING_SECONDS] = [0.01, 0.5];

interface Chunk {
  text: string;
  offset: number;
  /** The pause before this chunk. */
  pauseSeconds: number;
}

/** Speaks `text` sentence by sentence, as close to `targetSeconds` in all as sounds natural. */
export async function speakText(
  text: string,
  voice: Voice,
  targetSeconds: number,
): Promise<Clip & { unspokenWords: string[] }> {
  const chunks = splitChunks(text, voice.maxCharacters);
  const pauseSeconds = sumValues(chunks.map((chunk) => chunk.pauseSeconds));
  const { clips, unspokenWords } = await voice.speak(
    chunks.map((chunk) => chunk.text),
    targetSeconds - pauseSeconds,
  );
  const speechSeconds = sumValues(clips.map(({ samples }) => samples.length)) / SAMPLE_RATE;
  const idealPauseScale = (targetSeconds - speechSeconds) / (pauseSeconds || 1);
  const pauseScale = Math.min(MAX_PAUSE_SCALE, Math.max(MIN_PAUSE_SCALE, idealPauseScale));
  const missingSeconds = targetSeconds - speechSeconds - pauseScale * pauseSeconds;
  const parts = chunks.flatMap((chunk, index) => {
    const { samples, words } = clips[index] ?? createSilence(0);
    const shiftedWords = words.map((word) => ({ ...word, offset: chunk.offset + word.offset }));
    return [createSilence(chunk.pauseSeconds * pauseScale), { samples, words: shiftedWords }];
  });
  const padding = createSilence(Math.min(MAX_TRAILING_SECONDS, Math.max(MIN_TRAILING_SECONDS, missingSeconds)));
  return { ...concatenateClips([...parts, padding]), unspokenWords };
}

/** Splits `text` into chunks that together contain all of its letters and digits. */
function splitChunks(text: string, maxCharacters: number): Chunk[] {
  // Only the ends are used, because `splitSentences` omits what looks like a list marker.
  const ends = [...locateParts(text, splitSentences(text)).map(({ end }) => end), text.length];
  const chunks = ends.flatMap((end, sentenceIndex) => {
    const sentenceStart = ends[sentenceIndex - 1] ?? 0;
    const sentence = text.slice(sentenceStart, end);
    return locateParts(sentence, wrapText(sentence.trim(), maxCharacters)).map((part, index) => ({
      text: sentence.slice(part.start, part.end),
      offset: sentenceStart + part.start,
      pauseSeconds: index === 0 ? SENTENCE_PAUSE_SECONDS : CLAUSE_PAUSE_SECONDS,
    }));
  });
  return chunks
    .filter((chunk) => /[\p{L}\p{N}]/u.test(chunk.text))
    .map((chunk, index) => (index === 0 ? { ...chunk, pauseSeconds: 0 } : chunk));
}
