import { expect, test } from "vitest";
import { listStyles, loadStyle } from "../../src/mulmo/style.ts";
import type { Draft } from "../../src/project/draft.ts";
import { compileDraft, createBeat, createDraft } from "./drafts.ts";

async function compileWithStyle(draft: Draft, name: string | null = null, portrait?: boolean) {
  return compileDraft(draft, await loadStyle(name, { grant: "anywhere" }), { portrait });
}

async function compileVoices(speakers: string[], name: string | null) {
  const { script } = await compileWithStyle(createDraft([createBeat({ speaker: speakers[0] })], { speakers }), name);
  return script.speechParams?.speakers ?? {};
}

test("a script is compact, and its citations follow its beats", async () => {
  const citations = [{ source: "s1", quote: "Tides turn" }];
  const sources = [
    { id: "s1", title: "Notes", origin: "/home/me/notes.md", url: null },
    { id: "s2", title: "Page", origin: "https://example.com/a", url: "https://me:secret@example.com/a" },
  ];
  const result = await compileWithStyle(createDraft([createBeat({ citations })], { sources }));
  expect(result.script).toEqual({
    $mulmocast: { version: "1.1" },
    title: "Tides",
    description: "Why tides turn",
    lang: "en",
    references: [{ url: "https://example.com/a", title: "Page" }],
    beats: [
      {
        id: "why-tides-turn-1",
        speaker: "Host",
        description: "Why tides turn",
        text: "Tides turn twice a day.",
        image: { type: "markdown", markdown: expect.any(Array) },
      },
    ],
    canvasSize: { width: 1280, height: 720 },
    speechParams: { speakers: { Host: { provider: "openai", voiceId: "shimmer" } } },
    textSlideParams: { cssStyles: expect.any(Array) },
  });
  expect(result.citations).toEqual({
    version: 1,
    project: { version: 1, format: "video", creative: false, pronunciations: {}, style: "light", styleRules: [] },
    sources: sources.map(({ id, title, origin }) => ({ id, title, origin })),
    beats: [{ id: "why-tides-turn-1", section: "section-1", citations }],
  });
});

test(
  "every named style gives a script with nothing of its sample and nothing to download for slides",
  { tags: "slow" },
  async () => {
    for (const { name } of await listStyles()) {
      const { script } = await compileWithStyle(createDraft([createBeat()], { lang: "fr" }), name);
      expect(script, name).toMatchObject({ title: "Tides", lang: "fr", beats: [{ image: { type: "markdown" } }] });
      expect(script.$mulmocast).toEqual({ version: "1.1" });
      expect([script.references, script.imageParams?.images, script.audioParams?.suppressSpeech]).toEqual([
        undefined,
        undefined,
        undefined,
      ]);
    }
  },
);

test("ids are safe and unique, and outlast a change in another section", async () => {
  const sections = ["../../x", "X", "潮汐", "潮汐", "", "2024", "Café"].map((heading) => ({
    heading,
    beats: [createBeat(), createBeat()],
  }));
  const compileBeatIds = async (some: typeof sections) =>
    (await compileWithStyle(createDraft([], { sections: some }))).citations.beats.map(({ id }) => id);
  const ids = await compileBeatIds(sections);
  expect(new Set(ids).size).toBe(14);
  for (const id of ids) expect(id).toMatch(/^[a-z][a-z\d-]+$/);
  expect(await compileBeatIds(sections.slice(2))).toEqual(ids.slice(4));
});

test("voices go by name, then by order, then from our own", async () => {
  expect(await compileVoices(["Ann", "Announcer", "Bo", "Cy"], "sensei_and_taro")).toEqual({
    Ann: { provider: "gemini", voiceId: "Puck" },
    Announcer: { provider: "gemini", voiceId: "Aoede", displayName: { ja: "アナウンサー" } },
    Bo: { provider: "gemini", voiceId: "Charon" },
    Cy: { provider: "gemini", voiceId: "Kore" },
  });
});

test("no two of many speakers sound alike", async () => {
  const voices = await compileVoices(
    Array.from({ length: 25 }, (_, index) => `S${index}`),
    null,
  );
  expect(new Set(Object.values(voices).map((voice) => JSON.stringify(voice))).size).toBe(25);
});

test("a prompt replaces the slide, and brings the style's reference pictures", async () => {
  const beats = [
    createBeat({ imagePrompt: "A pier" }),
    createBeat({ moviePrompt: "Waves" }),
    createBeat({ imagePrompt: " " }),
  ];
  const { script } = await compileWithStyle(createDraft(beats), "ghibli_comic");
  expect(script.beats.map((beat) => [beat.image?.type, beat.imagePrompt, beat.moviePrompt])).toEqual([
    [undefined, "A pier", undefined],
    [undefined, undefined, "Waves"],
    ["markdown", undefined, undefined],
  ]);
  expect(Object.keys(script.imageParams?.images ?? {})).toEqual(["presenter"]);
  expect((await compileWithStyle(createDraft(beats), "sifi_story")).script.imageParams?.images).toEqual({});
});

test.each(["The tide turns. ", "潮が変わります。", "word ", "𠮷"])(
  "long narration of %j is split without loss",
  async (unit) => {
    const text = `x${unit.repeat(3000)}`.trim();
    const parts = (await compileWithStyle(createDraft([createBeat({ text })]))).script.beats.map(
      (beat) => beat.text ?? "",
    );
    expect(parts.join(unit.endsWith(" ") ? " " : "")).toBe(text);
    for (const part of parts) {
      expect(part.length).toBeLessThanOrEqual(4096);
      expect(part.endsWith(unit.trim())).toBe(true);
    }
  },
);

test("portrait turns a wide canvas and leaves a tall one", async () => {
  expect((await compileWithStyle(createDraft(), null, true)).script.canvasSize).toEqual({ width: 720, height: 1280 });
  expect((await compileWithStyle(createDraft(), "leda", true)).script.canvasSize).toEqual({
    width: 1024,
    height: 1536,
  });
  expect((await compileWithStyle(createDraft(), "leda")).script.canvasSize).toEqual({ width: 1024, height: 1536 });
});

test("a draft with no beats is refused", async () => {
  await expect(compileWithStyle(createDraft([]))).rejects.toThrow('at "beats"');
});
