import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const CLI_PATH = join(import.meta.dirname, "../dist/cli/callsheet.js");

const directory = mkdtempSync(join(tmpdir(), "callsheet-bench-"));
process.on("exit", () => rmSync(directory, { recursive: true, force: true }));

export const createTempDirectory = () => mkdtempSync(join(directory, "run-"));

export function writeTempFile(name: string, content: string) {
  const path = join(createTempDirectory(), name);
  writeFileSync(path, content);
  return path;
}

const PEAK_FILE = join(directory, "peak");
// On Linux, `maxRSS` starts from the size of the parent, which earlier suites have made large.
const peakRecorderPath = writeTempFile(
  "peak.cjs",
  `const fs = require("node:fs");
  process.on("exit", () => {
    const own = process.platform === "linux" && /VmHWM:\\s*(\\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"))[1];
    fs.writeFileSync(${JSON.stringify(PEAK_FILE)}, String(own || process.resourceUsage().maxRSS));
  });`,
);

/** Runs a Node process whose only model settings are `env`. `markerSeconds` is when stderr first matched `marker`. */
export async function runTimedProcess(args: string[], { env = {}, marker = /$^/, cwd = createTempDirectory() } = {}) {
  const clearedVariables = {
    OPENAI_API_KEY: "",
    OPENAI_BASE_URL: "",
    CALLSHEET_MODEL: "",
    CALLSHEET_SEARXNG_URL: "",
    TAVILY_API_KEY: "",
    BRAVE_API_KEY: "",
    CALLSHEET_DATABASE_URL: "",
    // Loading these certificates dominates Node's startup time, and would bias every ratio towards 1.
    NODE_EXTRA_CA_CERTS: undefined,
  };
  const startTimeMs = performance.now();
  const getElapsedSeconds = () => (performance.now() - startTimeMs) / 1000;
  const child = spawn(process.execPath, ["--require", peakRecorderPath, ...args], {
    cwd,
    env: { ...process.env, ...clearedVariables, CALLSHEET_HOME: cwd, ...env },
  });
  let [stdout, stderr, markerSeconds] = ["", "", NaN];
  child.stdout.on("data", (data) => (stdout += data));
  child.stderr.on("data", (data) => {
    if (marker.test((stderr += data)) && Number.isNaN(markerSeconds)) markerSeconds = getElapsedSeconds();
  });
  const [code] = await once(child, "close");
  if (code !== 0) throw new Error(`${args.join(" ")} failed: ${stderr}`);
  return {
    seconds: getElapsedSeconds(),
    markerSeconds,
    stdout,
    cwd,
    megabytes: Number(readFileSync(PEAK_FILE, "utf8")) / 1024,
  };
}
