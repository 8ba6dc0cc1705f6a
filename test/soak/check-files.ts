import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { REPORT_FILES } from "../../src/research/report/report-files.ts";
import { createCode, parseTag } from "./fixtures.ts";
import type { Deployment } from "./deployment.ts";

const USER_FILE_PATTERN = /^(?:sales\.csv|source\.md|entries\.txt)$/;

const isValidJson = (text: string) => {
  try {
    return Boolean(JSON.parse(text));
  } catch {
    return false;
  }
};

/** For each pattern of output file names, a predicate that tells whether `text` is complete. */
const COMPLETENESS_CHECKS: [RegExp, (text: string, path: string) => boolean][] = [
  [/\.json$/, isValidJson],
  [/\.svg$/, (text) => text.trimEnd().endsWith("</svg>")],
  [/code\.js$/, (text, path) => text === createCode(parseTag(path))],
  [/\.md$/, (text) => text.endsWith("\n")],
];

const checkedTimestamps = new Map<string, number>();

function listFiles(directory: string): string[] {
  try {
    return readdirSync(directory, { withFileTypes: true }).flatMap((entry) =>
      entry.isDirectory() ? listFiles(join(directory, entry.name)) : join(directory, entry.name),
    );
  } catch {
    // The directory does not exist yet, or was deleted.
    return [];
  }
}

const listOutputs = ({ home, work }: Deployment) =>
  [...listFiles(join(home, "scripts")), ...listFiles(work)].filter((path) => !USER_FILE_PATTERN.test(basename(path)));
const isHidden = (deployment: Deployment, path: string) => /(?:^|\/)\./.test(relative(deployment.disk.directory, path));
const findCompletenessCheck = (path: string) => COMPLETENESS_CHECKS.find(([name]) => name.test(path))?.[1];

/** Checks that every file under its final name is complete. Holds at any moment. */
export function checkFiles(deployment: Deployment) {
  for (const path of listOutputs(deployment)) {
    const changed = statSync(path, { throwIfNoEntry: false })?.ctimeMs;
    if (!changed || checkedTimestamps.get(path) === changed || isHidden(deployment, path)) continue;
    checkedTimestamps.set(path, changed);
    if (findCompletenessCheck(path)?.(readFileSync(path, "utf8"), path) === false)
      deployment.fail("half-written files", path);
  }
}

/** Checks that only complete outputs remain after all work, each with its companion files. Returns their count. */
export function checkLeftovers(deployment: Deployment) {
  const outputs = new Set(listOutputs(deployment));
  for (const path of outputs) {
    if (isHidden(deployment, path) || !findCompletenessCheck(path)) deployment.fail("stray temporary files", path);
    const companions = path.includes("/RESEARCH/")
      ? REPORT_FILES.map((name) => join(path.replace(/(\/RESEARCH\/[^/]+).*/, "$1"), name))
      : path.endsWith(".json")
        ? [".json", ".citations.json"].map((end) => path.replace(/(?:\.citations)?\.json$/, end))
        : [];
    for (const missing of companions.filter((each) => !outputs.has(each)))
      deployment.fail("half-written files", `${dirname(path)} lacks ${basename(missing)}`);
  }
  for (const path of listFiles(join(deployment.home, "uploads"))) deployment.fail("stray temporary files", path);
  for (const name of readdirSync(deployment.temporary).filter((each) => each.startsWith("callsheet-")))
    deployment.fail("stray temporary files", join(deployment.temporary, name));
  return outputs.size;
}
