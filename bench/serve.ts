import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { openStore } from "../src/runtime/open-store.ts";
import { createApiClient } from "../test/server/client.ts";
import { generateBook } from "../test/support/documents.ts";
import { type ModelServer, startModelServer } from "../test/support/model-server.ts";
import { scriptModel } from "../test/support/script-model.ts";
import { CLI_PATH, createTempDirectory } from "./process.ts";
import { measureMilliseconds, type Row } from "./report.ts";

const MODEL_SPEED = { firstTokenMs: 500, tokensPerSecond: 60 };
const PAUSE_COUNT = 5;
const THREAD_COUNT = 200;
const STATUS_INTERVAL_MS = 20;
/** Eight seconds at this pace, so that every thread is streaming before the first has ended. */
const STORY = Array.from({ length: 240 }, (_, index) => `word${index}`).join(" ");

type Client = ReturnType<typeof createApiClient>;

async function startServer(model: ModelServer) {
  const home = createTempDirectory();
  const env = { ...process.env, ...model.env, CALLSHEET_HOME: home, CALLSHEET_CONCURRENCY: "1000" };
  const child = spawn(process.execPath, [CLI_PATH, "serve", "--port", "0"], {
    env,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [link] = await once(createInterface(child.stdout), "line");
  const [url, token] = link.split("/#token=");
  return { client: createApiClient({ url, token }), home, stop: () => (child.kill("SIGINT"), once(child, "close")) };
}

/** The longest time from `pause` to the `paused` event, while section calls are streaming. */
async function measureMaxPauseMs(client: Client, model: ModelServer, pause: (thread: string) => Promise<unknown>) {
  const times = [];
  for (let round = 0; round < PAUSE_COUNT; round++) {
    const [thread, before] = [await client.open(), model.requests.length];
    const listSectionCalls = () =>
      model.requests.slice(before).filter((call) => call.schemaName === "section" && call.outputTokens > 10);
    const paused = client.readUntil(thread, (event) => event.type === "state" && event.state === "paused");
    await client.send("POST", `/threads/${thread}/make`, { sources: [{ text: generateBook(4, 4) }], beats: 12 });
    for (const deadline = Date.now() + 30_000; listSectionCalls().length === 0; await sleep(10))
      if (Date.now() > deadline) throw new Error("No section was being written after 30 s.");
    times.push(await measureMilliseconds(() => Promise.all([pause(thread), paused])));
    await sleep(100);
    if (!listSectionCalls().every(({ cancelled }) => cancelled))
      throw new Error("A model call was not cancelled by the pause.");
  }
  return Math.max(...times);
}

async function* measureConcurrentStreams(client: Client): AsyncIterable<Row> {
  const threads: string[] = [];
  while (threads.length < THREAD_COUNT) threads.push(await client.open());
  let [streamCount, maxStreamCount, isFinished] = [0, 0, false];
  const readers = threads.map(async (thread) => {
    let text = "";
    const events = await client.readUntil(thread, (event) => {
      if (event.type === "text" && !text) maxStreamCount = Math.max(maxStreamCount, ++streamCount);
      if (event.type === "text") text += event.text;
      return event.type === "end";
    });
    streamCount--;
    return text === STORY && events.every(({ id }, index) => id === index + 1);
  });
  // Connections are opened beforehand, as clients that keep them alive would have them.
  await Promise.all([...threads, ...threads].map((thread) => client.get(`/threads/${thread}`)));

  // Requests are sent at a fixed interval, so a stall adds latency to every request that it overlaps.
  const latencies: Promise<number>[] = [];
  const polling = (async () => {
    for (; !isFinished; await sleep(STATUS_INTERVAL_MS))
      latencies.push(measureMilliseconds(() => client.get(`/threads/${threads[latencies.length % THREAD_COUNT]}`)));
  })();
  await Promise.all(
    threads.map((thread) => client.send("POST", `/threads/${thread}/messages`, { text: "Tell me a story" })),
  );
  const results = await Promise.all(readers).finally(() => (isFinished = true));
  await polling;
  const times = (await Promise.all(latencies)).sort((one, other) => one - other);

  yield { label: "Threads streaming a reply at once", value: maxStreamCount, unit: "threads", min: THREAD_COUNT };
  yield {
    label: "Of those, with an event or any text lost",
    value: results.filter((isIntact) => !isIntact).length,
    unit: "threads",
    max: 0,
  };
  const p95Ms = times[Math.floor(times.length * 0.95)]!;
  yield {
    label: `A status request under ${THREAD_COUNT} streams, 95th percentile of ${times.length}`,
    value: p95Ms,
    unit: "ms",
    max: 50,
  };
}

export default async function* (): AsyncIterable<Row> {
  const model = await startModelServer({
    ...MODEL_SPEED,
    reply: (call) => (call.schemaName ? scriptModel(call) : STORY),
  });
  const { client, home, stop } = await startServer(model);
  try {
    const { pauses } = openStore(home);
    for (const [method, pause] of [
      ["by HTTP", (thread: string) => client.send("POST", `/threads/${thread}/pause`)],
      ["from another process", (thread: string) => pauses.request(thread)],
    ] as const) {
      const value = await measureMaxPauseMs(client, model, pause);
      yield { label: `A pause in mid-call ${method}, worst of ${PAUSE_COUNT}`, value, unit: "ms", max: 250 };
    }
    yield* measureConcurrentStreams(client);
  } finally {
    await Promise.all([stop(), model.close()]);
  }
}
