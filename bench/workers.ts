import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createClient, openStore } from "../graphs/runtime.ts";
import { generateBook } from "../test/support/documents.ts";
import { type ModelServer, startModelServer } from "../test/support/model-server.ts";
import { startPostgres } from "../test/support/postgres.ts";
import { scriptModel } from "../test/support/script-model.ts";
import { startService } from "../test/support/service.ts";
import { createTempDirectory } from "./process.ts";
import { measureMilliseconds, type Row } from "./report.ts";

const MODEL_SPEED = { firstTokenMs: 500, tokensPerSecond: 60 };
const SCRIPT_COUNT = Number(process.env.BENCH_SCRIPTS || 200);
/** Low enough that four workers, Postgres and the model do not saturate two cores. It divides each worker's share. */
const JOBS_PER_WORKER = 5;
const BEAT_COUNT = 3;
/** Identical scripts that start together stay synchronized, and would contend for the CPU at the same moments. */
const SUBMIT_INTERVAL_MS = 100;

/** The time from the first submission to the last `end` event, after a warm-up round. */
async function measureSeconds(workerCount: number, databaseUrl: string, model: ModelServer) {
  const [home, directory] = [createTempDirectory(), createTempDirectory()];
  const env = { ...model.env, CALLSHEET_HOME: home, CALLSHEET_DATABASE_URL: databaseUrl, CALLSHEET_CONCURRENCY: "100" };
  const services = await Promise.all(
    Array.from({ length: workerCount }, () => startService(["worker", "--jobs", `${JOBS_PER_WORKER}`], env)),
  );
  const store = openStore(home, { databaseUrl });
  const client = await createClient({ store });

  async function makeScript(name: string) {
    const output = join(directory, `${name}.json`);
    const sources = [{ text: `# Notes ${name}\n\n${generateBook(1, 2)}` }];
    await client.submit(name, {
      input: { make: { sources, beats: BEAT_COUNT, output } },
      grant: { folder: directory },
    });
    for await (const event of client.events(name)) {
      if (event.type === "error") throw new Error(event.message);
      if (event.type === "end") break;
    }
    if (JSON.parse(readFileSync(output, "utf8")).beats.length !== BEAT_COUNT)
      throw new Error(`${name} does not have ${BEAT_COUNT} beats.`);
  }
  const makeScripts = (count: number, prefix: string) =>
    Promise.all(
      Array.from({ length: count }, (_, index) =>
        sleep(index * SUBMIT_INTERVAL_MS).then(() => makeScript(`${prefix}-${index}`)),
      ),
    );

  try {
    await makeScripts(workerCount * JOBS_PER_WORKER, "warm");
    return (await measureMilliseconds(() => makeScripts(SCRIPT_COUNT, "script"))) / 1000;
  } finally {
    await Promise.all([client.close(), ...services.map(({ end }) => end())]);
    await store.database.close();
  }
}

export default async function* (): AsyncIterable<Row> {
  const [postgres, model] = await Promise.all([
    startPostgres(),
    startModelServer({ reply: scriptModel, ...MODEL_SPEED }),
  ]);
  try {
    const one = await measureSeconds(1, await postgres.createDatabase(), model);
    const four = await measureSeconds(4, await postgres.createDatabase(), model);
    yield { label: `${SCRIPT_COUNT} scripts on four workers; peer: one worker`, value: four, peer: one, unit: "s" };
    yield { label: "Speedup of four workers over one", value: one / four, unit: "times", min: 3.5 };
  } finally {
    await Promise.all([postgres.stop(), model.close()]);
  }
}
