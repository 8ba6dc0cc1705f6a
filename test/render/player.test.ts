import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser } from "puppeteer-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { playerMessages as messages } from "../../src/messages/player.ts";
import { exportHtml } from "../../src/render/export/export-html.ts";
import type { TimedPlan } from "../../src/render/schedule.ts";
import { createPlan } from "../export/plans.ts";
import { createBeat, createDraft } from "../mulmo/drafts.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { openChromium } from "./chromium.ts";

const POINTS = ["Wind", "Dredging", "Neglect"];
const QUOTES = ["A storm wind piles the water up.", "Dredging had reshaped the channel."];
const DRAFT = createDraft([], {
  speakers: ["Ann", "Bo"],
  sources: [
    { id: "s1", title: "Harbour notes", origin: "https://example.com/notes", url: "https://example.com/notes" },
  ],
  sections: [
    { heading: "Opening", beats: [createBeat({ speaker: "Ann", text: "Tides turn twice a day." })] },
    {
      heading: "Causes",
      beats: [
        createBeat({
          speaker: "Bo",
          text: "First the wind pushes the water. Then dredging changed the channel. Last came plain neglect.",
          slide: {
            type: "points",
            title: "Causes",
            points: POINTS,
            cues: POINTS.map((words, index) => ({ words, action: "show", parts: [`${index + 1}`] })),
          },
          citations: QUOTES.map((quote) => ({ source: "s1", quote })),
        }),
      ],
    },
  ],
});

let browser: Browser;
beforeAll(async () => void (browser = await openChromium()));
afterAll(() => browser.close());

type FakeVoice = Pick<SpeechSynthesisVoice, "name" | "lang" | "localService">;

/** Runs in the page. It records utterances in `spoken`, and sends no event of its own. */
function installSpeechSynthesis(voices: FakeVoice[]) {
  const spoken: unknown[] = [];
  const synthesis = Object.assign(new EventTarget(), {
    getVoices: () => voices,
    speak: (utterance: EventTarget) => void spoken.push(utterance),
    cancel() {},
  });
  Object.defineProperty(window, "speechSynthesis", { value: synthesis });
  const SpeechSynthesisUtterance = function (text: string) {
    return Object.assign(new EventTarget(), { text });
  };
  Object.assign(window, { spoken, SpeechSynthesisUtterance });
}

async function openPlayer(
  plan: TimedPlan,
  { audio, voices = [] }: { audio?: Parameters<typeof exportHtml>[1]; voices?: FakeVoice[] } = {},
) {
  const path = join(createTempDirectory(), "talk.html");
  writeFileSync(path, await exportHtml(plan, audio));
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.setViewport({ width: 1280, height: 720 });
  /** Exceptions, dialogs, console errors, and requests for anything but the file and its embedded data. */
  const errors: string[] = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("dialog", (dialog) => void (errors.push(dialog.message()), dialog.dismiss()));
  page.on(
    "request",
    (request) => /^(?:data:|blob:|about:|file:.*talk\.html$)/.test(request.url()) || errors.push(request.url()),
  );
  await page.evaluateOnNewDocument(installSpeechSynthesis, voices);
  await page.goto(pathToFileURL(path).href);
  return {
    page,
    errors,
    readTexts: (selector: string) =>
      page.$$eval(selector, (elements) => elements.map((element) => element.textContent)),
    readTime: () => page.$eval("input", (input) => input.valueAsNumber),
    seek: (time: number) =>
      page.$eval(
        "input",
        (input, value) => Object.assign(input, { value }).dispatchEvent(new Event("input")),
        `${time}`,
      ),
    /** The effective opacity of the element of the scene with each of `texts`. */
    readOpacities: (texts: string[]) =>
      page.$eval(
        ".scene-host",
        ({ shadowRoot }, expectedTexts) =>
          expectedTexts.map((text) => {
            let element =
              [...shadowRoot!.querySelectorAll("p, h1, h2")].find(({ textContent }) => textContent === text) ?? null;
            let opacity = element ? 1 : NaN;
            for (; element; element = element.parentElement) opacity *= Number(getComputedStyle(element).opacity);
            return opacity;
          }),
        texts,
      ),
  };
}

function findWordTime({ beats }: TimedPlan, word: string) {
  const { start, text, timing } = beats[1]!;
  return start + timing.words.find(({ offset }) => offset === text.indexOf(word))!.start;
}

test("the player opens on a poster, plays with captions, and stops at the end, with no request", async () => {
  const plan = await createPlan(DRAFT);
  const { page, errors, readTexts, readTime, readOpacities, seek } = await openPlayer(plan);
  expect(await readOpacities(["Tides"])).toEqual([1]);
  expect(await page.evaluate(async () => [...(await document.fonts.ready)].map(({ status }) => status))).toContain(
    "loaded",
  );
  await page.click(".poster-button");
  await expect.poll(readTime).toBeGreaterThan(0);
  await page.keyboard.press("Space");
  await page.waitForSelector(`[aria-label="${messages.play.en}"]`);
  await seek(1);
  await expect
    .poll(() => readTexts(".caption, .line[aria-current=true]"))
    .toEqual(Array(2).fill("Tides turn twice a day."));
  await seek(plan.seconds - 0.3);
  await page.keyboard.press("Space");
  await page.waitForSelector(`[aria-label="${messages.replay.en}"]`);
  expect(await readTime()).toBeCloseTo(plan.seconds);
  expect(errors).toEqual([]);
});

test("each part appears at its cue, in whichever order the times are sought", async () => {
  const plan = await createPlan(DRAFT);
  const { page, readOpacities, seek } = await openPlayer(plan);
  const dredging = findWordTime(plan, "dredging");
  for (const [time, expected] of [
    [findWordTime(plan, "neglect") + 0.6, [1, 1, 1]],
    [findWordTime(plan, "wind") - 0.1, [0, 0, 0]],
    [dredging + 0.6, [1, 1, 0]],
    [dredging - 0.1, [1, 0, 0]],
  ] as const) {
    await seek(time);
    await expect.poll(() => readOpacities(POINTS)).toEqual(expected);
  }
  await seek(dredging + 0.05);
  expect((await readOpacities(POINTS))[1]).toSatisfy((opacity) => opacity > 0 && opacity < 1);
  await page.emulateMediaFeatures([{ name: "prefers-reduced-motion", value: "reduce" }]);
  await expect.poll(() => readOpacities(POINTS)).toEqual([1, 1, 0]);
});

test("a line shows its best passage first and links to the source, or says that it has none", async () => {
  const plan = await createPlan(DRAFT);
  const { page, readTexts, readTime, readOpacities } = await openPlayer(plan);
  await page.click('[data-line="2"]');
  await expect.poll(() => readTexts("blockquote")).toEqual(QUOTES.toReversed());
  expect(await page.$eval("figcaption a", (link) => [link.textContent, link.href])).toEqual([
    "Harbour notes",
    "https://example.com/notes",
  ]);
  expect(await readTime()).toBeCloseTo(findWordTime(plan, "Then"));
  expect(await readOpacities(POINTS)).toEqual([1, 1, 0]);

  await page.keyboard.press("ArrowUp");
  await page.waitForSelector('[data-line="1"]:focus');
  await page.keyboard.press("Enter");
  await expect.poll(() => readTexts("blockquote")).toEqual(QUOTES);
  await page.click('[data-line="0"]');
  await expect.poll(() => readTexts(".passage-list")).toEqual([messages.uncited.en]);
  await page.keyboard.press("Escape");
  await page.waitForSelector(".passages", { hidden: true });
});

test("the arrow keys seek by time and by chapter, and full screen keeps the controls", async () => {
  const plan = await createPlan(DRAFT);
  const { page, readTime } = await openPlayer(plan);
  await page.keyboard.press("ArrowRight");
  expect(await readTime()).toBe(5);
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.down("Shift");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.up("Shift");
  expect(await readTime()).toBeCloseTo(plan.chapters[1]!.start);
  await page.keyboard.press("f");
  await page.waitForSelector(`:fullscreen [aria-label="${messages.exitFullScreen.en}"]`);
});

test("each speaker gets a local voice, and the picture waits for the voice's words", async () => {
  const plan = await createPlan(DRAFT);
  const voices = [
    { name: "Cloud Natural", lang: "en-US", localService: false },
    { name: "Kyoko", lang: "ja-JP", localService: true },
    { name: "Alice", lang: "en_GB", localService: true },
    { name: "Brian", lang: "en-GB", localService: true },
  ];
  const { page, readTime, readOpacities } = await openPlayer(plan, { voices });
  const readSpoken = () => page.evaluate("spoken.map(({ voice, text }) => [voice.name, text.trim()])");
  const sendEvent = (type: string, charIndex = 0) =>
    page.evaluate(`spoken.at(-1).dispatchEvent(Object.assign(new Event("${type}"), { charIndex: ${charIndex} }))`);
  await page.click(".poster-button");
  await sendEvent("end");
  await expect.poll(readSpoken).toEqual([
    ["Alice", "Tides turn twice a day."],
    ["Brian", "First the wind pushes the water."],
  ]);

  await sendEvent("boundary", "First ".length);
  await expect.poll(readTime).toBeCloseTo(findWordTime(plan, "wind") - 0.06, 3);
  expect(await readOpacities(POINTS)).toEqual([0, 0, 0]);
  await sendEvent("boundary", "First the wind pushes the ".length);
  await expect.poll(() => readOpacities(POINTS)).toEqual([1, 0, 0]);

  expect(await page.$(".caption")).toBeNull();
  await sendEvent("error");
  await page.waitForSelector(".caption");
  await expect.poll(readTime).toBeGreaterThan(findWordTime(plan, "dredging"));
});

test("an online voice speaks only after the viewer allows it", async () => {
  const { page, readTime } = await openPlayer(await createPlan(DRAFT), {
    voices: [{ name: "Cloud", lang: "en", localService: false }],
  });
  await page.click(".poster-button");
  await expect.poll(readTime).toBeGreaterThan(0.5);
  expect(await page.evaluate("spoken.length")).toBe(0);
  await page.click(".sound-note button");
  await page.waitForFunction("spoken.length === 1");
});

test("embedded audio is the clock, and captions replace audio that cannot be decoded", async () => {
  const plan = await createPlan(DRAFT);
  const bytes = execFileSync("ffmpeg", [
    "-v",
    "error",
    "-f",
    "lavfi",
    "-i",
    `sine=d=${plan.seconds}`,
    "-f",
    "mp3",
    "-",
  ]);
  const { page, errors, readTime, seek } = await openPlayer(plan, { audio: { mimeType: "audio/mpeg", bytes } });
  await page.evaluate(
    "{ const { play } = Audio.prototype; Audio.prototype.play = function () { return play.call(window.audio = this); }; }",
  );
  await page.click(".poster-button");
  await page.select(`[aria-label="${messages.speed.en}"]`, "3");
  await seek(5);
  await expect.poll(() => page.evaluate("audio.currentTime")).toBeGreaterThan(5);
  // As by a media key.
  await page.evaluate("audio.pause()");
  await page.waitForSelector(`[aria-label="${messages.play.en}"]`);
  expect(await readTime()).toBeCloseTo((await page.evaluate("audio.currentTime")) as number, 0);
  expect([await page.evaluate("audio.playbackRate"), await page.$(".caption"), errors]).toEqual([1.5, null, []]);

  const damaged = await openPlayer(plan, { audio: { mimeType: "audio/mpeg", bytes: Buffer.from("not audio") } });
  await damaged.page.click(".poster-button");
  await damaged.page.waitForSelector(".caption span");
});

test("a script's text, CSS and foreign slides cannot run, connect, or paint outside the picture", async () => {
  let connectionCount = 0;
  const server = createServer((_request, response) => response.end()).on("connection", () => connectionCount++);
  onTestFinished(() => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const markup = `</script></style><script>alert(1)</script><img src="${url}" onerror="alert(2)">`;
  const beat = createBeat({ text: markup, slide: { type: "points", title: "Markup", points: [markup] } });
  const plan = await createPlan(createDraft([beat, beat], { title: markup }));
  plan.styleSheet.push(
    `:host,*{position:fixed!important;inset:-100vw!important;z-index:9!important;background:red url(${url})!important}`,
    `@font-face{font-family:a;src:url(${url})}.controls{display:none}${markup}`,
  );
  const html = `<h1>Cranes</h1><link rel=preconnect href=${url}><iframe src=${url}></iframe><style>@import url(${url});</style>${markup}`;
  plan.beats[1]!.visual = { type: "page", html, lines: [] };

  const { page, errors, readTexts, seek } = await openPlayer(plan);
  expect(await readTexts("h1")).toEqual([markup]);
  await page.click(`[aria-label="${messages.play.en}"]`);
  await page.click(`[aria-label="${messages.pause.en}"]`);
  await seek(plan.beats[1]!.start + 1);
  const frame = await (await page.waitForSelector('iframe[sandbox=""]'))!.contentFrame();
  await frame.waitForSelector("h1::-p-text(Cranes)");
  await page.waitForNetworkIdle();
  expect([connectionCount, errors.filter((error) => /^\d$/.test(error))]).toEqual([0, []]);
});

test("a Japanese player of 200 beats fits a phone, mounts one scene, and scrolls its transcript to the line", async () => {
  const beats = Array.from({ length: 200 }, (_, index) =>
    createBeat({
      text: `これは${index}番目の場面です。`,
      slide: { type: "points", title: `場面${index}`, points: ["潮"] },
    }),
  );
  const plan = await createPlan(createDraft(beats, { lang: "ja" }));
  const { page, errors, readOpacities, seek } = await openPlayer(plan);
  await page.setViewport({ width: 360, height: 700 });
  await page.waitForSelector(`[aria-label="${messages.play.ja}"]`);
  await seek(plan.beats[150]!.start + 1);
  await expect.poll(() => readOpacities(["場面150"])).toEqual([1]);
  expect(await page.$$(">>> .slide")).toHaveLength(1);
  await expect
    .poll(async () => (await page.$('[data-line="150"][aria-current=true]'))?.isIntersectingViewport())
    .toBe(true);
  const pageSize = await page.$eval("html", ({ scrollWidth, scrollHeight }) => [scrollWidth, scrollHeight]);
  expect([pageSize, errors]).toEqual([[360, 700], []]);
});
