import { rmSync } from "node:fs";
import { join } from "node:path";
import { createTempDirectory, runTimedProcess } from "./process.ts";
import { computeMedian, type Row } from "./report.ts";
import type { RunResult } from "./tool-loop/run-contender.ts";

const STEP_COUNT = 200;
const ROUND_COUNT = 3;
const MEASURES = [
  { label: "CPU for", field: "seconds", unit: "s", max: 1 / 2 },
  { label: "Storage after", field: "megabytes", unit: "MB", max: 1 / 50 },
] as const;

async function runContender(contender: string, effect = "read"): Promise<RunResult> {
  const directory = createTempDirectory();
  const program = ["--import", import.meta.resolve("tsx"), join(import.meta.dirname, "tool-loop/run-contender.ts")];
  const { stdout } = await runTimedProcess([...program, contender, String(STEP_COUNT), directory, effect]);
  rmSync(directory, { recursive: true });
  return JSON.parse(stdout);
}

export default async function* (): AsyncIterable<Row> {
  const rounds: Record<"reading" | "acting" | "peer", RunResult>[] = [];
  for (let round = 0; round < ROUND_COUNT; round++) {
    rounds.push({
      reading: await runContender("callsheet"),
      acting: await runContender("callsheet", "execute"),
      peer: await runContender("createAgent"),
    });
  }
  for (const { label, field, unit, max } of MEASURES) {
    const getMedian = (name: keyof (typeof rounds)[number]) => computeMedian(rounds.map((round) => round[name][field]));
    const peerFields = { peer: getMedian("peer"), unit, max };
    yield {
      label: `${label} ${STEP_COUNT} reads with 4 KB results; peer: createAgent`,
      value: getMedian("reading"),
      ...peerFields,
    };
    yield { label: "The same with calls that have effects", value: getMedian("acting"), ...peerFields };
  }
}
