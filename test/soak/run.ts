import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { z } from "zod";
import { runSoak } from "./soak.ts";

const SQLITE_SHARE = 0.3;

const text = { type: "string" } as const;
const count = z.coerce.number().int().min(0);
const { values } = parseArgs({ options: { faults: text, seed: text, turns: text, only: text } });
const { faults, seed, turns, only } = z
  .object({
    faults: count.default(500),
    seed: count.default(1),
    turns: count.default(10_000),
    only: z.enum(["sqlite", "postgres", "memory"]).optional(),
  })
  .parse(values);

// In a mount namespace of its own, the tmpfs goes away however the run ends.
const mayMount = process.env.SOAK_UNSHARED === "1";
if (!mayMount && spawnSync("unshare", ["--mount", "true"]).status === 0) {
  const args = ["--mount", process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  process.exit(
    spawnSync("unshare", args, { stdio: "inherit", env: { ...process.env, SOAK_UNSHARED: "1" } }).status ?? 1,
  );
}

const directory = mkdtempSync(join(tmpdir(), "callsheet-soak-"));
console.log(`Seed ${seed}. Logs are in ${directory}, and are kept if a check fails.`);
const onSqlite = Math.round(faults * SQLITE_SHARE);
const results: boolean[] = [];
for (const [database, share] of [
  ["sqlite", onSqlite],
  ["postgres", faults - onSqlite],
] as const)
  if (!only || only === database)
    results.push(
      await runSoak({ database, seed, mayMount, directory: join(directory, database) }, only ? faults : share),
    );
if (!only || only === "memory") {
  const memory = ["--expose-gc", ...process.execArgv, join(import.meta.dirname, "memory.ts"), String(turns), directory];
  results.push(spawnSync(process.execPath, memory, { stdio: "inherit" }).status === 0);
}

if (results.every(Boolean)) rmSync(directory, { recursive: true });
process.exit(results.every(Boolean) ? 0 : 1);
