import { readdirSync, readFileSync } from "node:fs";
import type { Profiler } from "node:inspector";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { mergeProcessCovs } from "@bcoe/v8-coverage";
import convert from "ast-v8-to-istanbul";
import { parseAstAsync } from "vitest/node";

/** One file in Istanbul's format. `s` says how often each statement ran. */
export interface Statements {
  path: string;
  statementMap: Record<string, { start: { line: number } }>;
  s: Record<string, number>;
}

/** What the command line's processes ran, by source file. One that was killed left no record, and counts for nothing. */
export async function readBundleCoverage(dumps: string): Promise<Statements[]> {
  const bundle = `${pathToFileURL("dist/cli").href}/`;
  const processes = readdirSync(dumps).map((name) => {
    const { result }: { result: Profiler.ScriptCoverage[] } = JSON.parse(readFileSync(join(dumps, name), "utf8"));
    return { result: result.filter(({ url }) => url.startsWith(bundle)) };
  });
  const files: Statements[] = [];
  for (const coverage of mergeProcessCovs(processes).result) {
    const chunk = fileURLToPath(coverage.url);
    const sourceMap = JSON.parse(readFileSync(`${chunk}.map`, "utf8"));
    sourceMap.sources = sourceMap.sources.map((source: string) => resolve(dirname(chunk), source));
    if (sourceMap.sources.every((source: string) => source.includes("node_modules"))) continue;
    const code = readFileSync(chunk, "utf8");
    files.push(...Object.values(await convert({ code, sourceMap, coverage, ast: parseAstAsync(code) })));
  }
  return files;
}
