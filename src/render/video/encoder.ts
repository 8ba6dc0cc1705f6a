import { spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { CallsheetError } from "../../messages/callsheet-error.ts";
import { renderMessages } from "../../messages/render.ts";
import {
  buildProgramEnvironment,
  extractFailureReason,
  findFfmpeg,
  requireDependency,
} from "../../speech/external-programs.ts";

const MAX_LOG_LENGTH = 4000;

export const X264_PRESET = "superfast";
/** These meet the preconditions of `fillHeldFrames`, and make the parameter sets of all segments equal. */
export const X264_PARAMETERS = "cabac=0:bframes=0:ref=1:weightp=0:scenecut=0:stitchable=1";
/**
 * The quantizers of a scene's frames. A held frame is seen for seconds: above 12, an element that has faded out leaves
 * a faint residue in it.
 */
export const QUANTIZERS = { moving: 24, held: 12 };

export function buildEncoderArguments(parameters: string[]): string[] {
  return [
    ["-c:v", "libx264", "-preset", X264_PRESET, "-profile:v", "high", "-pix_fmt", "yuv420p"],
    ["-x264-params", [X264_PARAMETERS, ...parameters].join(":")],
    ["-color_range", "tv", "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709"],
  ].flat();
}

/** Declares the properties of frames that are already BT.709, so that ffmpeg neither converts them nor omits a tag. */
export const TAG_FILTER = "setsar=1,setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709";

export interface Encoder {
  /** Resolves when `data` may be overwritten. */
  write(data: Uint8Array): Promise<void>;
  output: Readable;
  /** Closes the input, and resolves when ffmpeg has succeeded. */
  finish(): Promise<void>;
  /** Kills ffmpeg if it is still running, and resolves when it has exited. */
  close(): Promise<void>;
}

/** Starts ffmpeg, which writes H.264 to a pipe and therefore exits if this process is killed. */
export function startEncoder(args: string[], directory: string, signal: AbortSignal): Encoder {
  const program = requireDependency("ffmpeg", findFfmpeg());
  const child = spawn(program, ["-v", "error", "-nostdin", ...args, "-f", "h264", "pipe:1"], {
    cwd: directory,
    env: buildProgramEnvironment(directory),
    signal,
    killSignal: "SIGKILL",
    windowsHide: true,
  });
  let log = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => (log = (log + text).slice(-MAX_LOG_LENGTH)));
  child.on("error", (error) => (log += `\n${String(error)}`));
  child.stdin.on("error", () => {});
  const exitCode = new Promise<number | null>((resolve) => child.on("close", resolve));
  const throwFailure = async (): Promise<never> => {
    const code = await exitCode;
    signal.throwIfAborted();
    const reason = extractFailureReason(log) || `exit code ${code ?? child.signalCode}`;
    throw new CallsheetError("output", renderMessages.failed("ffmpeg", reason));
  };
  return {
    output: child.stdout,
    async write(data) {
      if (await new Promise((resolve) => child.stdin.write(data, resolve))) await throwFailure();
    },
    async finish() {
      child.stdin.end();
      if ((await exitCode) !== 0) await throwFailure();
    },
    async close() {
      child.kill("SIGKILL");
      child.stdout.resume();
      await exitCode;
    },
  };
}
