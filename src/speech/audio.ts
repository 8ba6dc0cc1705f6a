import type { WordTiming } from "../scenes/timeline.ts";

/** All speech is mono at this rate, which is the neural model's. */
export const SAMPLE_RATE = 24_000;

/** Speech at `SAMPLE_RATE`, with the timing of the words of its text. */
export interface Clip {
  samples: Float32Array;
  words: WordTiming[];
}

const WAV_HEADER_BYTES = 44;
/** About -46 dBFS. */
const SILENCE_AMPLITUDE = 0.005;
/** Kept before and after audible speech, for weak consonants. */
const MARGIN_SAMPLES = 0.03 * SAMPLE_RATE;
/** -20 dBFS. */
const TARGET_RMS = 0.1;
const MAX_PEAK = 0.98;
const FILTER_PHASE_COUNT = 256;
const FILTER_ZERO_CROSSINGS = 4;

/** Decodes a mono 16-bit WAV file. A truncated or empty file gives the samples that it has. */
export function decodeWav(file: Buffer): { samples: Float32Array; sampleRate: number } {
  let [offset, sampleRate] = [12, SAMPLE_RATE];
  for (; offset + 8 <= file.length; offset += 8 + file.readUInt32LE(offset + 4)) {
    const chunkId = file.toString("latin1", offset, offset + 4);
    if (chunkId === "fmt ") sampleRate = file.readUInt32LE(offset + 12);
    if (chunkId === "data") break;
  }
  const data = new Int16Array(Math.max(0, (file.length - offset - 8) >> 1));
  if (data.length > 0) file.copy(Buffer.from(data.buffer), 0, offset + 8);
  const samples = new Float32Array(data);
  for (let index = 0; index < samples.length; index++) samples[index] = (samples[index] ?? 0) / 32_768;
  return { samples, sampleRate };
}

/** Encodes `samples` as 16-bit WAV, scaled so that all voices have the same level. */
export function encodeWav(samples: Float32Array): Buffer {
  let [energy, audibleCount, peak] = [0, 0, 0];
  for (let index = 0; index < samples.length; index++) {
    const amplitude = Math.abs(samples[index] ?? 0);
    if (amplitude > SILENCE_AMPLITUDE) audibleCount++;
    energy += amplitude * amplitude;
    peak = Math.max(peak, amplitude);
  }
  const gain = audibleCount === 0 ? 0 : Math.min(TARGET_RMS / Math.sqrt(energy / audibleCount), MAX_PEAK / peak);
  const data = new Int16Array(samples.length);
  for (let index = 0; index < samples.length; index++) data[index] = (samples[index] ?? 0) * gain * 32_767;

  const header = Buffer.alloc(WAV_HEADER_BYTES);
  header.write("RIFF....WAVEfmt ");
  header.writeUInt32LE(WAV_HEADER_BYTES - 8 + data.byteLength, 4);
  // Chunk size, PCM with one channel, samples per second, bytes per second, 2 bytes per frame with 16 bits.
  for (const [index, value] of [16, 0x1_0001, SAMPLE_RATE, 2 * SAMPLE_RATE, 0x10_0002].entries())
    header.writeUInt32LE(value, 16 + 4 * index);
  header.write("data", 36);
  header.writeUInt32LE(data.byteLength, 40);
  return Buffer.concat([header, Buffer.from(data.buffer)]);
}

/** Converts `samples` from `sampleRate` to `SAMPLE_RATE` with a Lanczos filter. */
export function resampleAudio(samples: Float32Array, sampleRate: number): Float32Array {
  if (sampleRate === SAMPLE_RATE) return samples;
  const step = sampleRate / SAMPLE_RATE;
  const cutoff = Math.min(1, 1 / step);
  const radius = Math.ceil(FILTER_ZERO_CROSSINGS / cutoff);
  const tapCount = 2 * radius;
  const computeSinc = (x: number): number => (x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x));
  const taps = new Float32Array(FILTER_PHASE_COUNT * tapCount).map((_, index) => {
    const distance = (index % tapCount) + 1 - radius - Math.floor(index / tapCount) / FILTER_PHASE_COUNT;
    return cutoff * computeSinc(distance * cutoff) * computeSinc(distance / radius);
  });
  const padded = new Float32Array(samples.length + tapCount);
  padded.set(samples, radius - 1);
  const result = new Float32Array(Math.floor(samples.length / step));
  for (let index = 0; index < result.length; index++) {
    const first = Math.floor(index * step);
    const phase = Math.floor((index * step - first) * FILTER_PHASE_COUNT) * tapCount;
    let sum = 0;
    for (let tap = 0; tap < tapCount; tap++) sum += (padded[first + tap] ?? 0) * (taps[phase + tap] ?? 0);
    result[index] = sum;
  }
  return result;
}

/** Removes the silence at both ends of `clip`, and shifts its word timings to match. */
export function trimSilence({ samples, words }: Clip): Clip {
  const isAudible = (sample: number): boolean => Math.abs(sample) > SILENCE_AMPLITUDE;
  const first = Math.max(0, samples.findIndex(isAudible) - MARGIN_SAMPLES);
  const trimmed = samples.subarray(first, samples.findLastIndex(isAudible) + MARGIN_SAMPLES);
  const shiftTime = (seconds: number): number =>
    Math.min(Math.max(0, seconds * SAMPLE_RATE - first), trimmed.length) / SAMPLE_RATE;
  return {
    samples: trimmed,
    words: words.map((word) => ({ ...word, start: shiftTime(word.start), end: shiftTime(word.end) })),
  };
}

export function createSilence(seconds: number): Clip {
  return { samples: new Float32Array(Math.round(seconds * SAMPLE_RATE)), words: [] };
}

/** Joins `clips`. Word times are shifted, and word offsets are unchanged. */
export function concatenateClips(clips: Clip[]): Clip {
  const samples = new Float32Array(clips.reduce((sum, clip) => sum + clip.samples.length, 0));
  let sampleIndex = 0;
  const words = clips.flatMap((clip) => {
    const clipStart = sampleIndex / SAMPLE_RATE;
    samples.set(clip.samples, sampleIndex);
    sampleIndex += clip.samples.length;
    return clip.words.map((word) => ({ ...word, start: clipStart + word.start, end: clipStart + word.end }));
  });
  return { samples, words };
}
