import { sumValues } from "../../text/counts.ts";
import { type Clip, concatenateClips, resampleAudio, SAMPLE_RATE, trimSilence } from "../audio.ts";
import { assignVoice, fitSpeed, type Voice } from "../voice.ts";
import { NEURAL_VOICES, REVISION } from "./manifest.ts";
import { type PhonemizedText, phonemizeText } from "./phonemize-text.ts";
import type { Runtime } from "./runtime.ts";

/** The model's context, without its start and end tokens. */
const MAX_TOKEN_COUNT = 510;
/** The model hurries long input, and its memory grows with it. These lengths give about 300 tokens. */
const MAX_CHARACTERS: Record<string, number> = { en: 280, ja: 90 };
/** The silence at the end of a chunk, which is trimmed, is as long as this many tokens. */
const SILENT_TOKEN_COUNT = 5;
/** The unit of the model's durations. */
const FRAME_SECONDS = 0.025;
/** A sound starts this long before the frame that the model assigns to it. */
const ONSET_LEAD_SECONDS = 0.05;
/** Measured speeds, with the model's speed input that gives each. They differ because it rounds durations to frames. */
const SPEED_CURVE = [
  [0.79, 0.8],
  [0.935, 0.9],
  [1.06, 1.1],
  [1.14, 1.2],
  [1.2, 1.25],
] as const;

/** The voice for `speakerIndex`, or undefined if the model has none for the primary language tag `language`. */
export function openNeuralVoice(language: string, speakerIndex: number, runtime: Runtime): Voice | undefined {
  const assigned = assignVoice(
    NEURAL_VOICES.filter((voice) => voice.language === language),
    speakerIndex,
  );
  if (!assigned) return undefined;
  const {
    pitchRatio,
    voice: { name, phonemeSeconds },
  } = assigned;
  const inferClip = async ({ phonemes, words }: PhonemizedText, speed: number): Promise<Clip> => {
    const { samples, durations } = phonemes
      ? await runtime.infer({ phonemes, voice: name, speed: computeModelSpeed(speed / pitchRatio) })
      : { samples: new Float32Array(), durations: [] };
    let elapsedFrames = 0;
    const tokenEnds = durations.map(
      (frames) => ((elapsedFrames += frames) * FRAME_SECONDS) / pitchRatio - ONSET_LEAD_SECONDS,
    );
    // The start token precedes the phonemes, so phoneme N starts where token N ends.
    const timings = words.map(({ offset, length, phonemeStart, phonemeEnd }) => ({
      offset,
      length,
      start: tokenEnds[phonemeStart] ?? 0,
      end: tokenEnds[phonemeEnd] ?? 0,
    }));
    return trimSilence({ samples: resampleAudio(samples, SAMPLE_RATE * pitchRatio), words: timings });
  };
  return {
    id: [REVISION, name, pitchRatio],
    maxCharacters: MAX_CHARACTERS[language] ?? 0,
    async speak(chunks, seconds) {
      const inputs = [];
      for (const chunk of chunks) inputs.push(await phonemizeText(chunk, language, runtime));
      const audibleCounts = inputs.map(({ phonemes }) => Math.max(0, phonemes.length - SILENT_TOKEN_COUNT));
      const speed = fitSpeed(sumValues(audibleCounts) * phonemeSeconds, seconds);
      const clips: Clip[] = [];
      for (const input of inputs) {
        const parts: Clip[] = [];
        for (const part of splitInput(input)) parts.push(await inferClip(part, speed));
        clips.push(concatenateClips(parts));
      }
      return { clips, unspokenWords: inputs.flatMap((input) => input.unspokenWords) };
    },
  };
}

function computeModelSpeed(speed: number): number {
  const index = SPEED_CURVE.slice(0, -1).findLastIndex(([measured]) => measured <= speed);
  const [from, to] = [SPEED_CURVE[index], SPEED_CURVE[index + 1]];
  return from && to ? from[1] + ((to[1] - from[1]) * (speed - from[0])) / (to[0] - from[0]) : speed;
}

/** Splits `input` between words into parts that fit the model. Only numbers and initialisms expand that much. */
function splitInput(input: PhonemizedText): PhonemizedText[] {
  const { phonemes, words } = input;
  if (phonemes.length <= MAX_TOKEN_COUNT) return [input];
  const middle = Math.floor(phonemes.length / 2);
  const cut = phonemes.lastIndexOf(" ", middle) + 1 || middle;
  const head = words.filter(({ phonemeStart }) => phonemeStart < cut);
  return [
    {
      phonemes: phonemes.slice(0, cut),
      words: head.map((word) => ({ ...word, phonemeEnd: Math.min(cut, word.phonemeEnd) })),
    },
    {
      phonemes: phonemes.slice(cut),
      words: words
        .slice(head.length)
        .map((word) => ({ ...word, phonemeStart: word.phonemeStart - cut, phonemeEnd: word.phonemeEnd - cut })),
    },
  ].flatMap(splitInput);
}
