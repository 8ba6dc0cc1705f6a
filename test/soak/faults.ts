import { setTimeout as sleep } from "node:timers/promises";
import { createRandom, type Random } from "./random.ts";
import { checkFiles } from "./check-files.ts";
import { MODEL_FAULTS } from "./model.ts";
import type { Deployment } from "./deployment.ts";

const MEAN_GAP_MS = 900;
/** A restart would hide a thread that another fault left stuck, so the last faults of each round kill no process. */
const KILL_FRACTION = 0.7;
const MIN_STEPS_PER_FIVE_FAULTS = 8;
const FAULTS_PER_ROUND = 100;

type Fault = (deployment: Deployment, random: Random) => unknown;

const FAULTS = {
  async "process killed"({ children }, { pick }) {
    const target = pick([...children.live]);
    target?.child.kill("SIGKILL");
    children.log(`killed ${target?.name} ${target?.child.pid}`);
    await target?.ended;
  },
  "client connections reset": ({ proxies }, { nextInteger }) => proxies.clients.resetConnections(nextInteger(0, 500)),
  "model connections reset": ({ proxies }, { nextInteger }) => proxies.model.resetConnections(nextInteger(0, 500)),
  "model fault"({ model }, { pick, nextInteger }) {
    model.pendingFaults.splice(0, Infinity, ...Array(nextInteger(1, 6)).fill(pick(Object.values(MODEL_FAULTS))));
  },
  async "disk filled"({ disk, children }, { nextInteger }) {
    const milliseconds = nextInteger(300, 1500);
    await disk.fill(children, nextInteger(0, 4) * 4096);
    await sleep(milliseconds);
    await disk.free(children);
  },
  "database connections reset": ({ proxies }, { nextInteger }) =>
    proxies.database.resetConnections(nextInteger(0, 1000)),
  "Postgres restarted": ({ postgres }, { pick }) => postgres?.restart(pick(["fast", "immediate"] as const)),
} satisfies Record<string, Fault>;

type Name = keyof typeof FAULTS;

const COMMON_FAULTS: Name[] = [
  "client connections reset",
  "model connections reset",
  "model fault",
  "model fault",
  "disk filled",
  "disk filled",
];
const POSTGRES_FAULTS: Name[] = ["database connections reset", "database connections reset", "Postgres restarted"];
const KILL_FAULTS: Name[] = Array(4).fill("process killed");

/** Starts each fault without waiting for those of other kinds to end, and returns the count of each kind. */
export async function injectFaults(deployment: Deployment, count: number) {
  const { pick, nextInteger } = createRandom(deployment.seed, "faults");
  const counts = new Map<Name, number>();
  const activeFaults = new Map<Name, Promise<void>>();
  const round = Math.min(FAULTS_PER_ROUND, count);
  for (let number = 0, seen = 0; number < count; number++) {
    await sleep(nextInteger(0, 2 * MEAN_GAP_MS));
    // A fault tests nothing while no work runs, so injection waits for progress on a slow machine.
    if (number % 5 === 0) {
      for (let waits = 0; deployment.progress < seen + MIN_STEPS_PER_FIVE_FAULTS && waits < 200; waits++)
        await sleep(100);
      seen = deployment.progress;
    }
    const kills = number % round < KILL_FRACTION * round;
    const name = pick([
      ...COMMON_FAULTS,
      ...(deployment.postgres ? POSTGRES_FAULTS : []),
      ...(kills ? KILL_FAULTS : []),
    ]);
    counts.set(name, (counts.get(name) ?? 0) + 1);
    const inject = async () => {
      deployment.children.log(`fault ${number + 1}: ${name}`);
      await FAULTS[name](deployment, createRandom(deployment.seed, `fault ${number}`));
      checkFiles(deployment);
    };
    await activeFaults.get(name);
    activeFaults.set(name, inject());
  }
  await Promise.all(activeFaults.values());
  return counts;
}
