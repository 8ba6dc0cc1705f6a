import { basename, join } from "node:path";
import { renderMessages } from "../messages/render.ts";
import type { ParsedScript } from "../mulmo/check/parse-script.ts";
import { runProgram } from "../speech/external-programs.ts";
import type { BeatSettings } from "./prepare-beat.ts";
import { createProgressReporter } from "./progress.ts";
import type { RenderContext } from "./render-context.ts";
import type { PlannedBeat } from "./render-plan.ts";
import { buildEncoderArguments, TAG_FILTER } from "./video/encoder.ts";
import { joinSegments, type SegmentPart } from "./video/join-segments.ts";
import { KEYFRAME_INTERVAL } from "./video/plan-frames.ts";
import { FRAME_RATE, SEGMENT_EXTENSION } from "./video/segment.ts";

// mulmocast holds every frame of a movie in memory to make a transition from it, so it is given none.

/** As in mulmocast, a transition takes at most this share of its beat. */
const MAX_SHARE = 0.9;
/** The offset of a frame that has moved one frame's size in each direction. */
const SLIDE_OFFSETS: Record<string, string> = { left: "x=-W", right: "x=W", up: "y=-H", down: "y=H" };

type Transition = NonNullable<ParsedScript["movieParams"]["transition"]>;

/** A segment, and the first of the beats that it shows. */
export interface BeatPart extends SegmentPart {
  beat: PlannedBeat;
}

/** The transition into `beat`. A voice-over continues the picture before it. */
export function getTransition({ scriptBeat }: PlannedBeat, { movieParams }: ParsedScript): Transition | undefined {
  const transition = scriptBeat.movieParams?.transition ?? movieParams.transition;
  return scriptBeat.image?.type === "voice_over" || transition?.duration === 0 ? undefined : transition;
}

/** Replaces each of `parts` that starts with a transition by a cached segment that includes it. */
export async function applyTransitions(
  parts: BeatPart[],
  { script, settings }: { script: ParsedScript; settings: BeatSettings },
  context: RenderContext,
): Promise<SegmentPart[]> {
  const { cache } = context;
  const report = createProgressReporter(context);
  const openPart = (part: SegmentPart): Promise<string[]> =>
    joinSegments([part], { size: settings.canvas, draft: settings.draft, ...context });
  const results: SegmentPart[] = [];
  for (const [index, part] of parts.entries()) {
    const [previous, transition] = [parts[index - 1], getTransition(part.beat, script)];
    if (!previous || !transition) {
      results.push(part);
      continue;
    }
    const { frameCount } = part;
    const lastFrame = `trim=start_frame=${previous.frameCount - 1},setpts=PTS-STARTPTS,loop=-1:1,setpts=N/(${FRAME_RATE}*TB)`;
    const filter = `[0:v]${lastFrame},fps=${FRAME_RATE}[old];[1:v]fps=${FRAME_RATE}[new];${formatEffect(transition, frameCount)},${TAG_FILTER}`;
    const output = ["-filter_complex", filter, "-frames:v", String(frameCount), ...buildEncoderArguments(["crf=18"])];
    const path = cache.getPath([basename(previous.path), basename(part.path), output], SEGMENT_EXTENSION);
    if (!(await cache.has(path))) {
      context.uncachedBeats.add(part.beat.number);
      const total = parts.length;
      report({ message: renderMessages.blending(index, total), share: index / total, done: index, total });
      const tempPath = join(context.directory, `transition.${SEGMENT_EXTENSION}`);
      const inputs = [...(await openPart(previous)), ...(await openPart(part))];
      const args = ["-v", "error", ...inputs, ...output, "-g", String(KEYFRAME_INTERVAL), tempPath];
      await runProgram("ffmpeg", args, { name: "ffmpeg", ...context });
      await cache.put(tempPath, path);
    }
    results.push({ path, frameCount });
  }
  return results;
}

/** The filter that changes from the stream `old` to the stream `new`, which has `frameCount` frames. */
function formatEffect({ type, duration }: Transition, frameCount: number): string {
  const seconds = Math.min(duration, (MAX_SHARE * frameCount) / FRAME_RATE).toFixed(4);
  const [motion, direction = ""] = type.split("_");
  const offset = SLIDE_OFFSETS[direction];
  if (!offset) return `[old][new]xfade=transition=${type}:duration=${seconds}`;
  return motion === "slideout"
    ? `[new][old]overlay=${offset}*t/${seconds}:shortest=1`
    : `[old][new]overlay=${offset}*'max(0,1-t/${seconds})':shortest=1`;
}
