import { basename, join } from "node:path";
import type { ParsedScript } from "../mulmo/check/parse-script.ts";
import { runProgram } from "../speech/external-programs.ts";
import { type AudioFormat, type Clip, FULL_FORMAT, importClip, SPEECH_FORMAT } from "./clips.ts";
import { getNormalizingGain, LIMITER_FILTER, METER_FILTER, parseLoudness, TARGET_LUFS, toGain } from "./loudness.ts";
import { type Layer, mixLayers } from "./mix-audio.ts";
import type { RenderContext } from "./render-context.ts";
import { getSourceLocation } from "./render-plan.ts";
import type { TimedPlan } from "./schedule.ts";

/** Synthesized clips are already limited, and this gain keeps their peaks below −1 dBTP. */
const MAX_SAFE_GAIN = toGain(0.4);

/** The level of music relative to speech at mulmocast's default `bgmVolume`, and its reduction under speech. */
const MUSIC = { levelDb: -7, defaultVolume: 0.2, duckingDb: -11 };
const MUSIC_SECONDS = { fadeIn: 0.5, fadeOut: 2, attack: 0.25, release: 0.6 };
/** Music is decoded up to a multiple of this length, so that its cache entry outlasts edits. */
const MUSIC_LENGTH_STEP_SECONDS = 600;

type TrackExtension = "m4a" | "mp3";

interface Track {
  layers: Layer[];
  seconds: number;
  format: AudioFormat;
  /** If set, the mix is measured and scaled to this loudness. Speech alone needs only the loudness of each clip. */
  targetLufs?: number;
}

/** The sound of movies, which keeps its own volume unless it is louder than speech. */
export function createSoundLayer(layer: Omit<Layer, "envelope">): Layer {
  return { ...layer, envelope: [[0, Math.min(1, getNormalizingGain(layer.clip.loudness))]] };
}

/** Plans the audio of `plan` from the `clips` of its beats, the script's music and `soundLayers`. */
export async function planTrack(
  plan: TimedPlan,
  { clips, soundLayers = [] }: { clips: (Clip | null)[]; soundLayers?: Layer[] },
  { bgm, bgmVolume, audioVolume, ttsVolume = 1 }: ParsedScript["audioParams"],
  context: RenderContext,
): Promise<Track> {
  const { seconds } = plan;
  const volume = audioVolume * ttsVolume;
  const musicSource = bgmVolume > 0 ? getSourceLocation(bgm) : undefined;
  const hasBackground = musicSource !== undefined || soundLayers.length > 0;
  const isSpeechOnly = !hasBackground && clips.every((clip) => clip?.sampleRate !== FULL_FORMAT.sampleRate);
  const format = isSpeechOnly ? SPEECH_FORMAT : FULL_FORMAT;

  const speechLayers: Layer[] = [];
  for (const [index, { start, speechStart }] of plan.beats.entries()) {
    const original = clips[index];
    if (!original || volume <= 0) continue;
    const clip = original.sampleRate === format.sampleRate ? original : await importClip(original.path, context);
    const gain = volume * getNormalizingGain(clip.loudness);
    speechLayers.push({ clip, start: start + speechStart, offset: 0, seconds: clip.seconds, envelope: [[0, gain]] });
  }
  const layers = [...speechLayers, ...soundLayers];
  if (musicSource) {
    const maxSeconds = MUSIC_LENGTH_STEP_SECONDS * Math.ceil(seconds / MUSIC_LENGTH_STEP_SECONDS);
    const clip = await importClip(musicSource, context, maxSeconds);
    const gain = (getNormalizingGain(clip.loudness) * toGain(MUSIC.levelDb) * bgmVolume) / MUSIC.defaultVolume;
    layers.push({ clip, start: 0, offset: 0, seconds, envelope: planMusicEnvelope(speechLayers, seconds, gain) });
  }
  const targetLufs = TARGET_LUFS + (speechLayers.length > 0 ? 20 * Math.log10(volume) : 0);
  return { layers, seconds, format, ...(hasBackground && { targetLufs }) };
}

/** Fades in and out, and ducks under `speechLayers`. It stays ducked through a pause too short to recover in. */
function planMusicEnvelope(speechLayers: Layer[], seconds: number, gain: number): Layer["envelope"] {
  const { fadeIn, fadeOut, attack, release } = MUSIC_SECONDS;
  const spans: { start: number; end: number }[] = [];
  for (const { start, seconds: length } of speechLayers) {
    const previous = spans.at(-1);
    if (previous && start - previous.end < attack + release) previous.end = Math.max(previous.end, start + length);
    else spans.push({ start, end: start + length });
  }
  const computeGain = (time: number): number => {
    const depths = spans.map(({ start, end }) => Math.min(1, 1 + (time - start) / attack, 1 - (time - end) / release));
    const fade = Math.min(1, time / fadeIn, (seconds - time) / fadeOut);
    return gain * fade * toGain(MUSIC.duckingDb * Math.max(0, ...depths));
  };
  const corners = spans.flatMap(({ start, end }) => [start - attack, start, end, end + release]);
  return [0, fadeIn, seconds - fadeOut, seconds - fadeOut / 2, seconds, ...corners]
    .filter((time) => time >= 0 && time <= seconds)
    .toSorted((a, b) => a - b)
    .map((time) => [time, computeGain(time)]);
}

function buildEncoderArguments({ channelCount }: AudioFormat, extension: TrackExtension): string[] {
  // AAC at a constant quality, about 80 kb/s for speech, encodes several times as fast as with the default rate control.
  if (extension === "m4a") return ["-c:a", "aac", "-aac_coder", "fast", "-q:a", "1.5"];
  return ["-c:a", "libmp3lame", "-b:a", `${96 * channelCount}k`];
}

export function getTrackPath(track: Track, extension: TrackExtension, { cache }: RenderContext): string {
  const layers = track.layers.map(({ clip, ...layer }) => [basename(clip.path), clip.seconds, clip.loudness, layer]);
  const settings = [LIMITER_FILTER, buildEncoderArguments(track.format, extension)];
  return cache.getPath([{ ...track, layers }, settings], extension);
}

/** Mixes and encodes `track` unless it is cached, and returns its path in the cache. */
export async function encodeTrack(
  track: Track,
  extension: TrackExtension,
  context: RenderContext,
  onProgress: (share: number) => void = () => {},
): Promise<string> {
  const { layers, seconds, format, targetLufs } = track;
  const path = getTrackPath(track, extension, context);
  if (await context.cache.has(path)) return path;

  function* mixWithProgress(report: typeof onProgress): Generator<Uint8Array> {
    let doneSeconds = 0;
    for (const block of mixLayers(layers, seconds, format)) {
      yield block;
      report(Math.min(1, ++doneSeconds / seconds));
    }
  }
  const input = ["-f", "f32le", "-ar", String(format.sampleRate), "-ac", String(format.channelCount), "-i", "-"];
  const runFfmpeg = (args: string[], report: typeof onProgress): Promise<string> =>
    runProgram("ffmpeg", ["-hide_banner", "-nostats", ...input, ...args], {
      name: "ffmpeg",
      ...context,
      input: mixWithProgress(report),
    });
  const measureMix = async (): Promise<number> =>
    parseLoudness(await runFfmpeg(["-af", METER_FILTER, "-f", "null", "-"], () => {}));
  const gain = targetLufs === undefined ? 1 : getNormalizingGain(await measureMix(), targetLufs);
  const isLimited =
    format === SPEECH_FORMAT && layers.every(({ envelope }) => envelope.every(([, value]) => value <= MAX_SAFE_GAIN));
  const tempPath = join(context.directory, `track.${extension}`);
  const output = ["-ar", String(format.sampleRate), ...buildEncoderArguments(format, extension), tempPath];
  await runFfmpeg(["-af", isLimited ? "anull" : `volume=${gain},${LIMITER_FILTER}`, ...output], onProgress);
  await context.cache.put(tempPath, path);
  return path;
}
