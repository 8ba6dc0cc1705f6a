import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createCallsheet } from "../graphs/index.ts";
import { CLI_PATH, writeTempFile, createTempDirectory, runTimedProcess } from "./process.ts";
import { measureInterleaved, type Row } from "./report.ts";

const ROOT = join(import.meta.dirname, "..");
const KERNEL = pathToFileURL(join(ROOT, "dist/lib/kernel.js")).href;
const ROUND_COUNT = 21;
const TASK_COUNT = 300;
const NOTE =
  "# Tides\n\nThe moon pulls the sea into two bulges. The earth turns beneath them, so most coasts see two high tides a day.";

const createTimer = (args: string[], options?: Parameters<typeof runTimedProcess>[1]) => async () =>
  1000 * (await runTimedProcess(args, options)).seconds;

async function createHomeWithTasks(count: number) {
  const home = createTempDirectory();
  const graph = createCallsheet({ home });
  for (let number = 0; number < count; number++)
    await graph.invoke({ make: { sources: [{ text: NOTE }] } }, { configurable: { thread_id: `${number}` } });
  return home;
}

export default async function* (): AsyncIterable<Row> {
  const [one, many] = [await createHomeWithTasks(1), await createHomeWithTasks(TASK_COUNT)];
  const [empty, help, oneTask, manyTasks] = await measureInterleaved(ROUND_COUNT, [
    createTimer([writeTempFile("empty.js", "")]),
    createTimer([CLI_PATH, "--help"]),
    createTimer([CLI_PATH, "tasks"], { cwd: one }),
    createTimer([CLI_PATH, "tasks"], { cwd: many }),
  ]);
  yield { label: "`--help`; peer: an empty Node process", value: help!, peer: empty, unit: "ms", max: 2 };
  yield {
    label: "`tasks` with one task; peer: an empty Node process",
    value: oneTask!,
    peer: empty,
    unit: "ms",
    max: 3,
  };
  yield {
    label: `\`tasks\` with ${TASK_COUNT} tasks; the same peer`,
    value: manyTasks!,
    peer: empty,
    unit: "ms",
    max: 3,
  };

  const createImportTimer = (name: string) =>
    createTimer(["--input-type=module", "--eval", `import ${JSON.stringify(name)}`], { cwd: ROOT });
  const [kernel, langGraph] = await measureInterleaved(ROUND_COUNT, [
    createImportTimer(KERNEL),
    createImportTimer("@langchain/langgraph"),
  ]);
  yield {
    label: "Importing `callsheet/kernel`; peer: importing LangGraph",
    value: kernel!,
    peer: langGraph,
    unit: "ms",
    max: 1.1,
  };
}
