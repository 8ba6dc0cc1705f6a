import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { decodeWav } from "../../src/speech/audio.ts";
import { openSynthesizer } from "../../src/speech/synthesizer.ts";
import { estimateClipSeconds } from "../../src/text/speaking-time.ts";
import { measureOnsetErrors } from "../support/speech-onsets.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const ENGLISH = "The port handled 3,497 boxes in 1998. Nobody expected that. Ships now leave within a day or two.";

test.each([
  ["en", 0, ENGLISH],
  ["en", 5, ENGLISH],
  ["fr", 0, "Le port a reçu des centaines de navires cette année. Personne ne s'y attendait."],
  ["ja", 1, "RustのString型はheapを使います。cloneで複製します。"],
  ["ja", 0, "4月1日に港へ船が戻りました。荷物は3分で届きます。"],
])("the system voice of %s speaker %i takes the estimated time", async (lang, speakerIndex, text) => {
  const directory = createTempDirectory();
  const path = join(directory, "speech.wav");
  const synthesizer = openSynthesizer({ engine: "system", home: directory, directory });
  const { seconds, words } = await synthesizer.synthesize({ text, lang, speakerIndex, pronunciations: {} }, path);
  expect(Math.abs(seconds / estimateClipSeconds(text) - 1)).toBeLessThan(0.05);
  const errors = measureOnsetErrors(decodeWav(readFileSync(path)).samples, words, text);
  expect(errors.filter((error) => error < 0.15).length).toBeGreaterThanOrEqual(2);
});
