import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { resampleAudio, SAMPLE_RATE } from "../../src/speech/audio.ts";

const WHISPER_SAMPLE_RATE = 16_000;

/** Starts Whisper in the `python3` on PATH. `transcribe` takes up to 30 s of audio at `SAMPLE_RATE`. */
export function startRecognizer() {
  const child = spawn("python3", [join(import.meta.dirname, "transcribe.py")], { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  // An early exit is reported by the missing reply.
  child.stdin.on("error", () => {});
  return {
    async transcribe(samples: Float32Array, language: string): Promise<string> {
      // `resampleAudio` has a fixed output rate, so the input rate is scaled instead.
      const audio = Float32Array.from(resampleAudio(samples, (SAMPLE_RATE * SAMPLE_RATE) / WHISPER_SAMPLE_RATE));
      child.stdin.write(`${JSON.stringify({ samples: Buffer.from(audio.buffer).toString("base64"), language })}\n`);
      const { value, done } = await lines.next();
      if (done) throw new Error("Whisper exited. It needs a python3 with torch and transformers.");
      return JSON.parse(value);
    },
    close: () => child.kill(),
  };
}
