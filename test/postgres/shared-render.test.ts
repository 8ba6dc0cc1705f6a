import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createApiClient } from "../server/client.ts";
import { ARTICLE } from "../support/agent.ts";
import { createCli } from "../support/cli.ts";
import { createSceneBeat, formatScript, listSoundStarts, probeMedia } from "../support/media.ts";
import { startService } from "../support/service.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const TOKEN = "a-token-that-is-long-enough";
const BEAT_COUNT = 8;
const NO_CHROMIUM = { PUPPETEER_EXECUTABLE_PATH: "/nonexistent/chromium" };
const RENDER_ARGS = ["render", "tides.json", "--to", "mp4", "--draft", "--json"];
const SCRIPT = formatScript(
  Array.from({ length: BEAT_COUNT }, (_, index) => {
    const title = `Part ${index + 1}`;
    return createSceneBeat(`Number ${index + 1}.`, { type: "title", title, subtitle: null }, { description: title });
  }),
);

/** Processes that share a home and this test's database. */
function createFleet() {
  const home = createTempDirectory();
  const startProcess = async (args: string[], variables: Record<string, string> = {}) => {
    const service = await startService(args, { CALLSHEET_HOME: home, CALLSHEET_TOKEN: TOKEN, ...variables });
    onTestFinished(() => service.end().then(() => {}));
    return service;
  };
  return {
    home,
    startProcess,
    startWorker: (variables?: Record<string, string>) => startProcess(["worker", "--health-port", "0"], variables),
    createRenderCli: (variables: Record<string, string> = {}) =>
      createCli({ "tides.json": SCRIPT }, { CALLSHEET_HOME: home, ...variables }),
  };
}

const countHelpedBeats = ({ log }: { log: Record<string, any>[] }) =>
  log.reduce((sum, { msg, beats }) => sum + (msg === "helped" ? beats : 0), 0);

function expectWholeVideo(path: string) {
  const { streams, chapters } = probeMedia(path);
  expect(chapters).toHaveLength(BEAT_COUNT);
  expect(Math.abs(streams[0].duration - streams[1].duration)).toBeLessThan(1 / 30);
  expect(listSoundStarts(path)).toHaveLength(BEAT_COUNT);
}

test("a worker renders the beats for a process that has no Chromium", async () => {
  const { home, startWorker, createRenderCli } = createFleet();
  // The engine of the render takes precedence over that of the worker, which is not even installed.
  const worker = await startWorker({ CALLSHEET_VOICE_ENGINE: "neural" });
  const { run, directory } = createRenderCli(NO_CHROMIUM);
  expect(await run(RENDER_ARGS)).toMatchObject({ code: 0 });
  expectWholeVideo(join(directory, "tides.draft.mp4"));
  await expect.poll(() => countHelpedBeats(worker)).toBe(BEAT_COUNT);
  expect(readdirSync(join(home, "render-jobs"))).toEqual([]);
});

test("a render is whole although one worker has no Chromium, one has no ffmpeg, and one is killed", async () => {
  const { home, startWorker, createRenderCli } = createFleet();
  const [browserless, encoderless, killed] = await Promise.all([
    startWorker(NO_CHROMIUM),
    startWorker({ PATH: "" }),
    startWorker(),
  ]);
  const { run, directory } = createRenderCli();
  const render = run(RENDER_ARGS);
  const jobsDirectory = join(home, "render-jobs");
  const listJobFiles = () => (existsSync(jobsDirectory) ? readdirSync(jobsDirectory, { recursive: true }).join() : "");
  // Helpers start with the last beat.
  await expect.poll(listJobFiles).toContain(`${BEAT_COUNT - 1}.claim`);
  await killed.end();
  expect(await render).toMatchObject({ code: 0 });
  expectWholeVideo(join(directory, "tides.draft.mp4"));
  expect([browserless, encoderless].map(countHelpedBeats)).toEqual([0, 0]);
});

test("a single worker renders over HTTP with options and progress, and a pause stops a render", async () => {
  const { startProcess } = createFleet();
  const [server] = await Promise.all([
    startProcess(["serve", "--port", "0", "--jobs", "0"]),
    startProcess(["worker", "--health-port", "0", "--jobs", "1"]),
  ]);
  const client = createApiClient({ url: server.url, token: TOKEN });
  const thread = await client.open();
  const beatCount = 6;
  await client.run(`/threads/${thread}/make`, { sources: [{ text: readFileSync(ARTICLE, "utf8") }], beats: beatCount });
  const renderPath = "/tasks/mulmo-001/render";
  const { json: stopped } = await client.send("POST", renderPath, { to: "mp4" });
  await client.readUntil(thread, (event) => event.type === "progress" && event.total === beatCount && event.done === 1);
  await client.send("POST", `/threads/${thread}/pause`);
  expect((await client.readToEnd(stopped)).at(-1)).toMatchObject({ status: "stopped" });

  const events = await client.run(renderPath, { to: "mp4", draft: true, captions: true, voiceEngine: "system" });
  expect(events.at(-1)).toMatchObject({ status: "done" });
  expect(events).toContainEqual(expect.objectContaining({ type: "progress", done: beatCount, total: beatCount }));
  const video = (await client.get("/tasks/mulmo-001/media")).find(({ type }: { type: string }) => type === "mp4");
  expect(video).toMatchObject({ partial: true, stale: false });
  expect(probeMedia(new URL(video.url, server.url).href).streams[0]).toMatchObject({ height: 540 });
  expect((await client.run(renderPath, { to: "mp3", beats: "99" })).at(-1)).toMatchObject({ status: "failed" });
});
