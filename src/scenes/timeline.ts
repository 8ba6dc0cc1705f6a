import { estimateSpeakingSeconds } from "../text/speaking-time.ts";
import { type Cue, findCueOffset } from "./cue.ts";

/** When the word at `offset` of a narration is spoken. `offset` and `length` are in UTF-16 code units. */
export interface WordTiming {
  offset: number;
  length: number;
  start: number;
  end: number;
}

/** The timing of one beat, in seconds from its first frame. `words` are in order. */
export interface BeatTiming {
  words: WordTiming[];
  seconds: number;
}

/** The pause at a punctuation mark, as a share of the narration's estimated time. */
const PAUSE_SECONDS = 0.25;

/** Distributes the words of `narration` between `start` and `end`, for speech whose word times are unknown. */
export function estimateWordTimings(narration: string, start: number, end: number): WordTiming[] {
  const words: WordTiming[] = [];
  let elapsed = 0;
  for (const { segment, index, isWordLike } of new Intl.Segmenter("en", { granularity: "word" }).segment(narration)) {
    const seconds = isWordLike
      ? estimateSpeakingSeconds(segment)
      : /[.,;:!?。、！？]/.test(segment)
        ? PAUSE_SECONDS
        : 0;
    if (isWordLike) words.push({ offset: index, length: segment.length, start: elapsed, end: elapsed + seconds });
    elapsed += seconds;
  }
  const scale = (end - start) / (words.at(-1)?.end || 1);
  return words.map((word) => ({ ...word, start: start + word.start * scale, end: start + word.end * scale }));
}

/** The time of each of `cues`. A cue whose words are absent gets a time between those of its neighbours. */
export function resolveCueTimes(cues: Cue[], narration: string, { words, seconds }: BeatTiming): number[] {
  const times = cues.map((cue) => {
    const offset = findCueOffset(narration, cue.words);
    return offset < 0 ? undefined : words.find((word) => word.offset + word.length > offset)?.start;
  });
  return times.map((time, index) => {
    if (time !== undefined) return time;
    const previous = times.findLastIndex((other, otherIndex) => otherIndex < index && other !== undefined);
    const next = times.findIndex((other, otherIndex) => otherIndex > index && other !== undefined);
    const [fromIndex, from] = previous < 0 ? [0, words[0]?.start ?? 0] : [previous, times[previous] ?? 0];
    const [toIndex, to] = next < 0 ? [times.length, words.at(-1)?.end ?? seconds] : [next, times[next] ?? 0];
    return from + ((to - from) * (index - fromIndex)) / (toIndex - fromIndex);
  });
}
