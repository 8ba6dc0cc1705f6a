import { type Paddings, type Pauses, planPauses, SILENT_BEAT_SECONDS } from "../project/running-time.ts";
import { type BeatTiming, estimateWordTimings } from "../scenes/timeline.ts";
import { estimateClipSeconds } from "../text/speaking-time.ts";
import type { PlannedBeat, RenderPlan } from "./render-plan.ts";
import { FRAME_RATE } from "./video/segment.ts";

/** mulmocast's minimum for a beat that continues the audio of an earlier one. */
const MIN_SPILL_OVER_SECONDS = 1;

export interface TimedBeat extends PlannedBeat {
  /** In seconds from the start of the output, on a frame boundary. */
  start: number;
  /** Relative to `start`. `seconds` is a whole number of frames, and includes the pauses. */
  timing: BeatTiming;
  /** The start of its audio, relative to `start`. */
  speechStart: number;
}

export interface Chapter {
  title: string;
  start: number;
  end: number;
  /** The index of its first beat in the plan. */
  beatIndex: number;
}

export interface TimedPlan extends RenderPlan {
  beats: TimedBeat[];
  chapters: Chapter[];
  seconds: number;
}

export type UnplacedBeat = Omit<TimedBeat, "start">;

export const countFrames = (seconds: number): number => Math.max(1, Math.round(seconds * FRAME_RATE));

/** The timing of speech that has not been synthesized. */
export function estimateSpeech({ text }: PlannedBeat): BeatTiming | null {
  const seconds = estimateClipSeconds(text);
  return seconds > 0 ? { seconds, words: estimateWordTimings(text, 0, seconds) } : null;
}

export function listPauses({ beats }: RenderPlan, paddings: Paddings): Pauses[] {
  const positions = beats.map(({ heading, scriptBeat }) => ({
    section: heading,
    padding: scriptBeat.audioParams?.padding,
  }));
  return positions.map((_, index) => planPauses(positions, index, paddings));
}

/** Times one beat without `hold`, so that its segment stays valid when beats are moved. `speech` is null if silent. */
export function timeBeat(beat: PlannedBeat, speech: BeatTiming | null, { lead, tail }: Pauses): UnplacedBeat {
  const { duration } = beat.scriptBeat;
  const seconds = speech
    ? lead + Math.max(speech.seconds, duration ?? 0) + tail
    : (duration ?? (beat.text ? lead + estimateClipSeconds(beat.text) + tail : SILENT_BEAT_SECONDS));
  // Text that is not spoken still drives cues and subtitles.
  const words = speech
    ? speech.words.map((word) => ({ ...word, start: word.start + lead, end: word.end + lead }))
    : estimateWordTimings(beat.text, 0, seconds);
  return { ...beat, timing: { words, seconds: countFrames(seconds) / FRAME_RATE }, speechStart: lead };
}

/** Times the beats of `plan` in sequence. `speeches` has the timing of each beat's audio, or null if it is silent. */
export function schedulePlan(plan: RenderPlan, speeches: (BeatTiming | null)[], paddings: Paddings): TimedPlan {
  const allPauses = listPauses(plan, paddings);
  const beats = plan.beats.flatMap((beat, index) => {
    const [speech = null, pauses] = [speeches[index], allPauses[index]];
    if (!pauses) return [];
    const timed = timeBeat(beat, speech, pauses);
    if (speech) timed.timing.seconds += pauses.hold;
    return timed;
  });
  for (const [index, { audio, visual }] of beats.entries()) {
    const speech = speeches[index];
    // The cues of a narrated scene need the whole narration.
    if (!speech || (visual.type === "scene" && audio?.type !== "file")) continue;
    let endIndex = index + 1;
    while (endIndex < beats.length && !speeches[endIndex]) endIndex++;
    if (endIndex > index + 1) spillOverAudio(beats.slice(index, endIndex), speech.seconds);
  }
  return placeBeats(plan, beats);
}

/** As in mulmocast, the audio of the first beat of `group` continues over the others, which are silent. */
function spillOverAudio(group: UnplacedBeat[], audioSeconds: number): void {
  const durations = group.map(({ scriptBeat }) => scriptBeat.duration);
  let remainingSeconds = (group[0]?.speechStart ?? 0) + audioSeconds;
  const unassignedSeconds = durations.reduce((rest: number, duration = 0) => rest - duration, remainingSeconds);
  const unspecifiedCount = durations.filter((duration) => duration === undefined).length;
  for (const [index, { timing }] of group.entries()) {
    timing.seconds = durations[index] ?? Math.max(MIN_SPILL_OVER_SECONDS, unassignedSeconds / unspecifiedCount);
    if (index === group.length - 1) timing.seconds = Math.max(timing.seconds, remainingSeconds + 1 / FRAME_RATE);
    remainingSeconds -= timing.seconds;
  }
}

/** Puts `beats` back to back. Their ends are rounded to frames, so that rounding errors do not accumulate. */
export function placeBeats(plan: RenderPlan, beats: UnplacedBeat[]): TimedPlan {
  let [exactSeconds, frameCount] = [0, 0];
  const timedBeats = beats.map((beat): TimedBeat => {
    const start = frameCount / FRAME_RATE;
    exactSeconds += beat.timing.seconds;
    const beatFrameCount = countFrames(exactSeconds - start);
    frameCount += beatFrameCount;
    return { ...beat, start, timing: { words: beat.timing.words, seconds: beatFrameCount / FRAME_RATE } };
  });
  const seconds = frameCount / FRAME_RATE;
  const starts = timedBeats.flatMap(({ heading, start }, beatIndex) =>
    heading === beats[beatIndex - 1]?.heading ? [] : { title: heading, start, beatIndex },
  );
  const chapters = starts.map((chapter, index) => ({ ...chapter, end: starts[index + 1]?.start ?? seconds }));
  return { ...plan, beats: timedBeats, chapters, seconds };
}
