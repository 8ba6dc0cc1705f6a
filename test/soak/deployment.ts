import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { startPostgres } from "../support/postgres.ts";
import { createRandom } from "./random.ts";
import { createDisk } from "./disk.ts";
import type { Job } from "./job.ts";
import { startModel } from "./model.ts";
import { createProcessGroup } from "./processes.ts";
import { startProxy } from "./proxy.ts";

export const TOKEN = "soak";

export const CHECKS = [
  "accepted messages lost",
  "finished beats lost",
  "finished beats paid for again",
  "tool effects doubled or lost",
  "threads stuck",
  "half-written files",
  "stray temporary files",
] as const;

export interface SoakOptions {
  database: "sqlite" | "postgres";
  directory: string;
  seed: number;
  mayMount: boolean;
}

export type Deployment = Awaited<ReturnType<typeof startDeployment>>;

/** One deployment of the bundle, with a proxy in every connection that it has. */
export async function startDeployment({ database, directory, seed, mayMount }: SoakOptions) {
  mkdirSync(directory);
  const disk = await createDisk(join(directory, "disk"), mayMount);
  const [home, work, temporary] = [
    join(disk.directory, "home"),
    join(disk.directory, "work"),
    join(disk.directory, "tmp"),
  ];
  for (const each of [home, work, temporary]) mkdirSync(each);

  const model = await startModel();
  const postgres = database === "postgres" ? await startPostgres() : undefined;
  const balancer = createRandom(seed, "balancer");
  const proxies = {
    clients: await startProxy(() => balancer.pick(children.ports())),
    model: await startProxy(() => Number(new URL(model.url).port)),
    database: await startProxy(() => postgres && Number(new URL(postgres.url).port)),
  };
  const routeThroughProxy = (url: string, { port }: { port: number }) => Object.assign(new URL(url), { port }).href;
  const env = {
    ...model.env,
    PATH: process.env.PATH,
    TMPDIR: temporary,
    OPENAI_BASE_URL: routeThroughProxy(model.url, proxies.model),
    CALLSHEET_DATABASE_URL: postgres && routeThroughProxy(postgres.url, proxies.database),
    CALLSHEET_HOME: home,
    CALLSHEET_TOKEN: TOKEN,
    CALLSHEET_CONTEXT_TOKENS: "128000",
    CALLSHEET_STALL_SECONDS: "3",
  };
  const children = createProcessGroup(env, work, join(directory, "log.txt"));
  const serve = ["serve", "--port", "0", "--dir", work];
  const worker = ["worker", "--dir", work];
  for (const args of postgres ? [serve, serve, worker, worker] : [serve]) children.supervise(...args);

  const violations = new Map(CHECKS.map((check) => [check, new Set<string>()]));
  return {
    seed,
    disk,
    home,
    work,
    temporary,
    model,
    postgres,
    proxies,
    children,
    violations,
    jobs: [] as Job[],
    /** How many finished steps users have seen. */
    progress: 0,
    /** Users start no more jobs. */
    isClosing: false,
    fail(check: (typeof CHECKS)[number], description: string) {
      if (!violations.get(check)!.has(description)) children.log(`FAILED ${check}: ${description}`);
      violations.get(check)!.add(description);
    },
    async close() {
      await children.close();
      for (const proxy of Object.values(proxies)) proxy.close();
      await Promise.all([model.close(), postgres?.stop()]);
    },
  };
}
