import { loadArticle } from "../test/support/planted/article.ts";
import { KINDS } from "../test/support/planted/plants.ts";
import { runPlanted } from "../test/support/planted/run-planted.ts";
import { createTempDirectory } from "./process.ts";
import type { Row } from "./report.ts";

const SEEDS = [1, 2, 3, 4, 5];

export default async function* (): AsyncIterable<Row> {
  const runs: Awaited<ReturnType<typeof runPlanted>>[] = [];
  for (const lang of ["en", "ja"] as const)
    for (const seed of SEEDS) runs.push(await runPlanted(loadArticle(lang, "held-out"), seed, createTempDirectory()));

  for (const kind of KINDS) {
    const [planted, leaked] = (["plants", "leaked"] as const).map(
      (list) =>
        new Set(runs.flatMap((run) => run[list].flatMap((plant) => (plant.kind === kind ? plant.text : [])))).size,
    );
    yield {
      label: `Planted errors in a report's files: ${kind}, of ${planted}`,
      value: leaked!,
      unit: "errors",
      max: 0,
    };
  }
  for (const [list, name] of [
    ["copies", "Copied sentences"],
    ["paraphrases", "Faithful paraphrases"],
  ] as const) {
    const totalCount = new Set(runs.flatMap((run) => run[list])).size;
    const lostCount = new Set(runs.flatMap((run) => run[list].filter(run.isLost))).size;
    yield {
      label: `${name} that reach the report, of ${totalCount}`,
      value: 100 * (1 - lostCount / totalCount),
      unit: "%",
      min: 95,
    };
  }
}
