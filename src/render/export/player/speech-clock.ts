import type { Clock } from "./clocks.ts";
import type { PlayerBeat, PlayerLine } from "./player-data.ts";

/** The clock waits this long before a word that has not been spoken yet, so that the word's cue has not started. */
const HOLD_SECONDS = 0.06;
/** The speed of the clock, as a multiple of the playback rate, while it is behind the voice. */
const CATCH_UP_FACTOR = 4;
/** A voice that sends no event for this long after an utterance is queued is treated as broken. */
const START_TIMEOUT_MS = 5000;

const HIGH_QUALITY_VOICE = /natural|neural|premium|enhanced/i;
/** Apple's novelty and legacy voices, which would otherwise be first in alphabetical order. */
const LOW_QUALITY_VOICE =
  /eloquence|espeak|speech\.synthesis\.voice|^(?:Albert|Bad News|Bahh|Bells|Boing|Bubbles|Cellos|Eddy|Flo|Fred|Good News|Grandma|Grandpa|Jester|Junior|Kathy|Organ|Ralph|Reed|Rocko|Sandy|Shelley|Superstar|Trinoids|Whisper|Wobble|Zarvox)\b/i;

/** The `voices` that speak `lang`, best first. */
export function rankVoices(voices: SpeechSynthesisVoice[], lang: string): SpeechSynthesisVoice[] {
  const scoreVoice = (voice: SpeechSynthesisVoice): number =>
    (HIGH_QUALITY_VOICE.test(voice.name) ? 4 : 0) -
    (LOW_QUALITY_VOICE.test(`${voice.name} ${voice.voiceURI}`) ? 8 : 0) +
    (voice.default ? 2 : 0) +
    (voice.lang === navigator.language ? 1 : 0);
  // Android reports tags such as `en_US`, which `Intl.Locale` rejects.
  const getLanguage = (tag: string): string => tag.toLowerCase().replace(/[-_].*/, "");
  return voices
    .filter((voice) => getLanguage(voice.lang) === getLanguage(lang))
    .sort((a, b) => scoreVoice(b) - scoreVoice(a));
}

/**
 * Speaks `lines` one at a time with the browser's voices. The lines' times are estimates, so the clock waits for the
 * voice at each word and sentence, and runs faster while it is behind. A line with no voice is timed by its estimate.
 */
export function createSpeechClock(
  lines: (PlayerLine & { beat: PlayerBeat })[],
  { getVoices, onError }: { getVoices: () => SpeechSynthesisVoice[]; onError: () => void },
): Clock {
  let [time, rate, timestampMs, lineIndex] = [0, 1, 0, 0];
  /** The clock hurries to `spokenTime`, and does not pass `maxTime`. */
  let [spokenTime, maxTime] = [0, Infinity];
  let utterance: SpeechSynthesisUtterance | undefined;
  let startTimer: number | undefined;

  function speakLine({ beat, text, spokenText = text, words, start, end }: (typeof lines)[number]): void {
    const voices = rankVoices(getVoices(), beat.lang);
    const voice = voices[beat.speakerIndex % voices.length];
    if (!voice) return;
    const firstWordIndex = words.findLastIndex(([, wordStart]) => wordStart <= time);
    const firstOffset = firstWordIndex > 0 ? (words[firstWordIndex]?.[0] ?? 0) : 0;
    // Some engines parse the text as SSML.
    const current = new SpeechSynthesisUtterance(spokenText.slice(firstOffset).replace(/[<>]/g, " "));
    // Speakers that must share a voice differ in pitch.
    const pitch = [1, 0.75, 1.25][Math.floor(beat.speakerIndex / voices.length) % 3];
    utterance = Object.assign(current, { voice, lang: voice.lang, rate, pitch });
    maxTime = start - HOLD_SECONDS;

    const addListener = (
      type: keyof SpeechSynthesisUtteranceEventMap,
      handle: (event: SpeechSynthesisEvent) => void,
    ): void =>
      current.addEventListener(type, (event) => {
        if (utterance !== current) return;
        clearTimeout(startTimer);
        handle(event);
      });
    addListener("start", () => (maxTime = end));
    addListener("boundary", ({ name, charIndex }) => {
      if (name === "sentence") return;
      const wordIndex = words.findLastIndex(([offset]) => offset <= firstOffset + charIndex);
      spokenTime = words[wordIndex]?.[1] ?? start;
      maxTime = (words[wordIndex + 1]?.[1] ?? end + HOLD_SECONDS) - HOLD_SECONDS;
    });
    const finishLine = (): void => void ([utterance, spokenTime, maxTime] = [undefined, end, Infinity]);
    addListener("end", finishLine);
    // Another tab can interrupt the voice, which is no failure of it.
    addListener("error", (event) => ("error" in event && event.error === "interrupted" ? finishLine() : onError()));
    startTimer = window.setTimeout(onError, START_TIMEOUT_MS);
    speechSynthesis.speak(current);
  }

  function stop(): void {
    clearTimeout(startTimer);
    if (!utterance) return;
    utterance = undefined;
    speechSynthesis.cancel();
  }

  function readTime(): number {
    const nowMs = performance.now();
    const step = (rate * (nowMs - timestampMs)) / 1000;
    timestampMs = nowMs;
    const line = lines[lineIndex];
    const nextSpeechTime = line ? line.start - HOLD_SECONDS : Infinity;
    const target = Math.max(time + step, Math.min(spokenTime, time + CATCH_UP_FACTOR * step));
    time = Math.max(time, Math.min(target, utterance ? maxTime : nextSpeechTime));
    if (line && !utterance && time >= nextSpeechTime) {
      lineIndex++;
      speakLine(line);
    }
    return time;
  }

  return {
    start(startTime, startRate) {
      stop();
      [time, rate, timestampMs, spokenTime] = [startTime, startRate, performance.now(), 0];
      lineIndex = lines.findLastIndex(({ end }) => end <= time) + 1;
      // Safari allows speech only if a user's gesture queues the first utterance, so the initial silence is skipped.
      if (lineIndex === 0) time = Math.max(time, (lines[0]?.beat.start === 0 ? lines[0].start : 0) - HOLD_SECONDS);
      readTime();
    },
    stop,
    readTime,
  };
}
