// npm run coverage: the quick and the slow tests, and the fraction of the source lines that they run.
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { readBundleCoverage, type Statements } from "./bundle-coverage.ts";

const MIN_PERCENT = 85;
const DUMPS = resolve("coverage/processes");

rmSync("coverage", { recursive: true, force: true });
mkdirSync(DUMPS, { recursive: true });
const vitest = ["node_modules/vitest/vitest.mjs", "run", "--project", "quick", "--coverage", ...process.argv.slice(2)];
const env = { ...process.env, COMMAND_LINE_COVERAGE: DUMPS };
process.exitCode = spawnSync(process.execPath, vitest, { env, stdio: "inherit" }).status ?? 1;

// Vitest lists every source file, loaded or not, so it alone decides which lines count.
const inProcess: Record<string, Statements> = JSON.parse(readFileSync("coverage/vitest/coverage-final.json", "utf8"));
const inBundle = await readBundleCoverage(DUMPS);
const files = Object.values(inProcess).map((file) => {
  const lines = new Set(Object.values(file.statementMap).map(({ start }) => start.line));
  const run = new Set([file, ...inBundle.filter(({ path }) => path === file.path)].flatMap(listExecutedLines));
  return { name: relative(".", file.path), count: lines.size, missed: [...lines].filter((line) => !run.has(line)) };
});

const getArea = (name: string) => name.split(sep, /^(?:apps|nodes|src)/.test(name) ? 2 : 1).join("/");
for (const directory of new Set(files.map(({ name }) => getArea(name)).sort()))
  printCoverage(
    directory,
    files.filter(({ name }) => getArea(name) === directory),
  );
const missed = files.flatMap(({ name, missed }) => (missed.length > 0 ? `${name}: ${missed.join(" ")}\n` : []));
writeFileSync("coverage/missed.txt", missed.join(""));
rmSync(DUMPS, { recursive: true });
if (printCoverage("all", files) < MIN_PERCENT) {
  console.error(`Under ${MIN_PERCENT}% of lines ran. coverage/missed.txt lists the rest.`);
  process.exitCode = 1;
}

function listExecutedLines({ statementMap, s: counts }: Statements) {
  return Object.entries(statementMap).flatMap(([id, { start }]) => (counts[id] ? start.line : []));
}

function printCoverage(name: string, some: typeof files) {
  const count = some.reduce((sum, file) => sum + file.count, 0);
  const run = count - some.flatMap((file) => file.missed).length;
  const percent = (100 * run) / count;
  console.log(`${name.padEnd(20)}${percent.toFixed(1).padStart(6)}%  ${run} of ${count} lines`);
  return percent;
}
