import type { Clip } from "./audio.ts";

export const VOICE_ENGINES = ["neural", "system"] as const;
export type VoiceEngine = (typeof VOICE_ENGINES)[number];

/** One speaker of one engine, in one language. */
export interface Voice {
  /** Identifies the sound in cache keys. Plain JSON. */
  id: unknown;
  /** The maximum length of a chunk. */
  maxCharacters: number;
  /**
   * Returns one clip for each of `chunks`, without silence at its ends, at a speed that brings their sum near `seconds`.
   * `unspokenWords` are those that the voice has no pronunciation for.
   */
  speak(chunks: string[], seconds: number): Promise<{ clips: Clip[]; unspokenWords: string[] }>;
}

/** Outside this range of its natural speed, a voice sounds drawn out or hurried. */
const [MIN_SPEED, MAX_SPEED] = [0.85, 1.2];

const SEMITONE_SHIFTS = [0, 3, -3, 5, -5];

/** One of `voices` for a speaker. When there are more speakers than voices, a voice is reused at another pitch. */
export function assignVoice<Candidate>(
  voices: Candidate[],
  speakerIndex: number,
): { voice: Candidate; pitchRatio: number } | undefined {
  const voice = voices[speakerIndex % voices.length];
  const semitones = SEMITONE_SHIFTS[Math.floor(speakerIndex / voices.length) % SEMITONE_SHIFTS.length] ?? 0;
  return voice === undefined ? undefined : { voice, pitchRatio: 2 ** (semitones / 12) };
}

/** The speed at which speech of `naturalSeconds` comes closest to `targetSeconds`. */
export function fitSpeed(naturalSeconds: number, targetSeconds: number): number {
  return Math.min(MAX_SPEED, Math.max(MIN_SPEED, naturalSeconds / Math.max(targetSeconds, 0.1)));
}
