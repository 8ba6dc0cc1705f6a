import { closeSync, openSync, readSync } from "node:fs";
import { type AudioFormat, BYTES_PER_SAMPLE, type Clip } from "./clips.ts";

const FULL_SCALE = 32_768;

/** `seconds` of `clip` from `offset`, mixed in at `start`. A shorter clip is repeated. */
export interface Layer {
  clip: Clip;
  start: number;
  offset: number;
  seconds: number;
  /** The gain at each of some ascending times of the track, interpolated linearly, and constant outside them. */
  envelope: [seconds: number, gain: number][];
}

/** Yields `seconds` of the sum of `layers`, one second at a time, as interleaved 32-bit floats. All have `format`. */
export function* mixLayers(layers: Layer[], seconds: number, format: AudioFormat): Generator<Uint8Array> {
  const { sampleRate, channelCount } = format;
  const frameCount = Math.round(seconds * sampleRate);
  for (let blockStart = 0; blockStart < frameCount; blockStart += sampleRate) {
    const block = new Float32Array(channelCount * Math.min(sampleRate, frameCount - blockStart));
    for (const layer of layers) addLayer(block, blockStart, layer);
    yield new Uint8Array(block.buffer);
  }
}

/** Positions are in sample frames, and `blockStart` is that of `block` in the track. */
function addLayer(block: Float32Array, blockStart: number, { clip, start, offset, seconds, envelope }: Layer): void {
  const { sampleRate, channelCount } = clip;
  const toFrames = (time: number): number => Math.round(time * sampleRate);
  const [layerStart, clipLength] = [toFrames(start), toFrames(clip.seconds)];
  const end = Math.min(blockStart + block.length / channelCount, layerStart + toFrames(seconds));
  // Each span lies within one repetition of the clip and between two points of the envelope.
  for (let position = Math.max(blockStart, layerStart); position < end && clipLength > 0;) {
    const clipPosition = (position - layerStart + toFrames(offset)) % clipLength;
    const next = envelope.find(([time]) => toFrames(time) > position);
    const [fromTime, fromGain] = envelope.findLast(([time]) => toFrames(time) <= position) ?? [0, next?.[1] ?? 1];
    const [toPosition, toGain] = next ? [toFrames(next[0]), next[1]] : [Infinity, fromGain];
    const length = Math.min(end - position, toPosition - position, clipLength - clipPosition);
    const slope = (toGain - fromGain) / (toPosition - toFrames(fromTime));
    const firstGain = (fromGain + slope * (position - toFrames(fromTime))) / FULL_SCALE;
    const gainStep = slope / channelCount / FULL_SCALE;
    const samples = readSamples(clip, clipPosition, length);
    const target = block.subarray((position - blockStart) * channelCount);
    for (let index = 0; index < samples.length; index++)
      target[index] = (target[index] ?? 0) + (samples[index] ?? 0) * (firstGain + gainStep * index);
    position += length;
  }
}

function readSamples({ path, dataOffset, channelCount }: Clip, position: number, length: number): Int16Array {
  const samples = new Int16Array(length * channelCount);
  const file = openSync(path, "r");
  try {
    readSync(file, samples, 0, samples.byteLength, dataOffset + position * channelCount * BYTES_PER_SAMPLE);
  } finally {
    closeSync(file);
  }
  return samples;
}
