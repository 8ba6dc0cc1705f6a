import { expect, test } from "vitest";
import { createCli } from "../support/cli.ts";

const formatScript = (beat: object) =>
  JSON.stringify({
    $mulmocast: { version: "1.1" },
    beats: [{ image: { type: "markdown", markdown: "# Tides" }, ...beat }],
  });
const files = {
  "good.json": formatScript({ text: "The tide in the bay rises 16 metres." }),
  "wrong.json": formatScript({ text: "The tide in the bay rises 61 metres." }),
  "bad.json": formatScript({ speaker: "Nobody" }),
  "notes.md": "# Tides\n\nThe tide in the bay rises 16 metres. It turns twice a day, and the boats wait for it.",
  "mine.pdf": "mine",
};

test("every file is reported, even after one that cannot be read", async () => {
  const { stdout, code } = await createCli(files).run(["check", "none.json", "bad.json", "good.json"]);
  expect(stdout).toMatch(/^none.json: error: .*\nbad.json: beat 1: error: .*"Nobody".*\ngood.json: [^:]*\n$/);
  expect(code).toBe(1);
});

test("a claim that the sources do not support is an error", async () => {
  const { stdout } = await createCli(files).run([
    "check",
    "good.json",
    "wrong.json",
    "--against",
    "notes.md",
    "--json",
  ]);
  expect(JSON.parse(stdout)).toEqual([
    { file: "good.json", findings: [] },
    {
      file: "wrong.json",
      findings: [{ severity: "error", code: "unsupported", beat: 0, message: expect.stringContaining("61") }],
    },
  ]);
});

test("a dialogue without voices is a warning, and MIDI audio an error", async () => {
  const beat = { text: "Tides turn.", image: { type: "markdown", markdown: "# Tides" } };
  const beats = ["Ann", "Bo"].map((speaker) => ({ ...beat, speaker }));
  const { run } = createCli({
    "voices.json": JSON.stringify({ $mulmocast: { version: "1.1" }, beats }),
    "midi.json": formatScript({ ...beat, audio: { type: "midi", source: "tune.mid" } }),
  });
  expect(JSON.parse((await run(["check", "voices.json", "midi.json", "--json"])).stdout)).toMatchObject([
    { findings: [{ severity: "warning", code: "no_voices", beat: null }] },
    { findings: [{ severity: "error", code: "no_renderer", beat: 0 }] },
  ]);
});

test("render stops at an error, and at a file that Callsheet did not write", async () => {
  const { run } = createCli(files);
  expect(await run(["render", "bad.json", "--to", "pdf"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Nobody"),
  });
  expect((await run(["render", "good.json", "--to", "pdf", "-o", "mine.pdf"])).stderr).toContain("--force");
});

test("doctor names what is missing and how to install it, and a missing model is no error", async () => {
  const { run } = createCli({}, { PATH: "" });
  const { stdout, code } = await run(["doctor"]);
  expect(stdout).toMatch(/^✗ ffmpeg: .*install.*ffmpeg/m);
  expect(stdout).toMatch(/^- .*OPENAI_API_KEY/m);
  expect(code).toBe(1);
});
