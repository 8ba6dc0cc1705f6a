import { expect, test } from "vitest";
import { decodeWav, encodeWav, resampleAudio, SAMPLE_RATE, trimSilence } from "../../src/speech/audio.ts";
import { alignPhonemes } from "../../src/speech/neural/align-phonemes.ts";
import { convertToKatakana } from "../../src/speech/neural/katakana.ts";
import { speakText } from "../../src/speech/speak-text.ts";
import { assignVoice, type Voice } from "../../src/speech/voice.ts";
import { estimateClipSeconds, estimateSpeakingSeconds } from "../../src/text/speaking-time.ts";

const createTone = (hertz: number, sampleRate: number) =>
  new Float32Array(sampleRate / 10).map((_, index) => 0.5 * Math.sin((2 * Math.PI * hertz * index) / sampleRate));

test.each([22_050, 48_000])("a tone at %i Hz keeps its pitch and duration when resampled", (sampleRate) => {
  const [actual, expected] = [resampleAudio(createTone(1000, sampleRate), sampleRate), createTone(1000, SAMPLE_RATE)];
  expect(Math.abs(actual.length - expected.length)).toBeLessThanOrEqual(1);
  const errors = actual.map((sample, index) => Math.abs(sample - expected[index]!)).subarray(20, -20);
  expect(Math.max(...errors)).toBeLessThan(0.01);
});

test("a quiet and a loud voice are written at the same level", () => {
  const [loud, quiet] = [1, 0.2].map((gain) => {
    const { samples, sampleRate } = decodeWav(encodeWav(createTone(440, SAMPLE_RATE).map((sample) => gain * sample)));
    expect([samples.length, sampleRate]).toEqual([2400, SAMPLE_RATE]);
    return Math.max(...samples);
  });
  expect(quiet).toBeCloseTo(loud!, 2);
});

test("trimming silence shifts the word timings", () => {
  const samples = new Float32Array(3 * SAMPLE_RATE).fill(0.5, SAMPLE_RATE, 2 * SAMPLE_RATE);
  const trimmed = trimSilence({ samples, words: [{ offset: 0, length: 1, start: 1.5, end: 3 }] });
  expect(trimmed.samples.length / SAMPLE_RATE).toBeCloseTo(1.06);
  expect(trimmed.words).toMatchObject([{ start: expect.closeTo(0.53), end: expect.closeTo(1.06) }]);
});

test("text is spoken in chunks that omit nothing, with pauses that meet the target duration", async () => {
  const spokenChunks: string[] = [];
  const voice: Voice = {
    id: "one second a chunk",
    maxCharacters: 30,
    async speak(chunks) {
      spokenChunks.push(...chunks);
      const words = [{ offset: 0, length: 1, start: 0, end: 1 }];
      return { clips: chunks.map(() => ({ samples: new Float32Array(SAMPLE_RATE), words })), unspokenWords: [] };
    },
  };
  const text = "1. Open it. No. Close the first door, then lock the second one. …";
  const { samples, words } = await speakText(text, voice, 5.3);
  expect(spokenChunks).toEqual(["1. Open it.", "No.", "Close the first door,", "then lock the second one."]);
  expect(words.map(({ offset }) => text[offset])).toEqual(["1", "N", "C", "t"]);
  expect(samples.length / SAMPLE_RATE).toBeCloseTo(5.3, 1);
});

test("the phonemes of a clause are assigned to its words, where they differ from the words alone", () => {
  const isolated = ["ˈʌ v", "ð ˈə", "ˈA", "f ˈɔ ɹ", ""].map((word) => word.split(" ").filter(Boolean));
  const words = alignPhonemes(isolated, "ʌ v ð ɪ ˈA f ə ɹ z".split(" "));
  expect(words.map((units) => units.join(""))).toEqual(["ʌv", "ðɪ", "ˈA", "fəɹz", ""]);
});

test.each([
  ["Rust", "ɹˈʌst", "ラスト"],
  ["Python", "pˈIθɑn", "パイソン"],
  ["String", "stɹˈɪŋ", "ストリング"],
  ["drop", "dɹˈɑp", "ドロップ"],
  ["Docker", "dˈɑkəɹ", "ドッカー"],
  ["computer", "kəmpjˈuTəɹ", "コンピューター"],
  ["Cargo", "kˈɑɹɡO", "カーゴ"],
])("%s is read as a loanword in Japanese", (word, phonemes, expected) => {
  expect(convertToKatakana(word, phonemes)).toBe(expected);
});

test("speakers beyond the number of voices get a voice at another pitch", () => {
  const assigned = Array.from({ length: 10 }, (_, index) => JSON.stringify(assignVoice(["a", "b"], index)));
  expect(new Set(assigned).size).toBe(10);
});

test("the estimate counts a number about as long as its words, and no time for punctuation alone", () => {
  const spelled = estimateSpeakingSeconds("seven thousand six hundred sixty seven dollars and forty seven cents");
  expect(Math.abs(estimateSpeakingSeconds("$7,667.47") / spelled - 1)).toBeLessThan(0.2);
  expect([estimateSpeakingSeconds("… — !"), estimateClipSeconds("")]).toEqual([0, 0]);
});
