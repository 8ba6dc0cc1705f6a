import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";

const SAMPLE_INTERVAL_MS = 200;
/** Reading the memory of a process is slow, so it is sampled less often. */
const MEMORY_SAMPLE_PERIOD = 5;
const TICKS_PER_SECOND = 100;

function readProcFile(path: string) {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    return "";
  }
}

function readStat(pid: number) {
  const [, parentPid, ...fields] = readProcFile(`${pid}/stat`)
    .replace(/^.*\) /s, "")
    .split(" ")
    .map(Number);
  const [user = 0, system = 0, childUser = 0, childSystem = 0] = fields.slice(9);
  return { parentPid, ticks: user + system, childTicks: childUser + childSystem };
}

/**
 * Runs `program` and measures it with all its descendants. CPU time and memory are 0 except on Linux. CPU time is a
 * lower bound: samples miss the end of each process, and the kernel's total misses processes that were not waited for.
 */
export async function measureProcessTree(program: string, args: string[], cwd: string, env: NodeJS.ProcessEnv = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(CALLSHEET_|NODE_EXTRA_CA_CERTS)/.test(name));
  const [startTimeMs, startTicks] = [performance.now(), readStat(process.pid).childTicks];
  const child = spawn(program, args, {
    cwd,
    env: { ...Object.fromEntries(inherited), ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let [stdout, stderr, sampleCount, megabytes] = ["", "", 0, 0];
  child.stdout.on("data", (data) => (stdout += data));
  child.stderr.on("data", (data) => (stderr += data));

  const ticksByPid = new Map([[child.pid, 0]]);
  const sampleProcesses = () => {
    const samplesMemory = sampleCount++ % MEMORY_SAMPLE_PERIOD === 0;
    let kilobytes = 0;
    for (const pid of process.platform === "linux" ? readdirSync("/proc").map(Number).filter(Boolean) : []) {
      const { parentPid, ticks } = readStat(pid);
      if (!parentPid || !(ticksByPid.has(pid) || ticksByPid.has(parentPid))) continue;
      ticksByPid.set(pid, ticks);
      // The proportional set size counts a shared page once.
      if (samplesMemory) kilobytes += Number(/^Pss:\s*(\d+)/m.exec(readProcFile(`${pid}/smaps_rollup`))?.[1] ?? 0);
    }
    megabytes = Math.max(megabytes, (kilobytes * 1024) / 1e6);
  };
  const sampler = setInterval(sampleProcesses, SAMPLE_INTERVAL_MS);
  const [code] = await once(child, "close").finally(() => clearInterval(sampler));
  const seconds = (performance.now() - startTimeMs) / 1000;
  if (code !== 0) throw new Error(`${args.join(" ")} failed: ${stdout.slice(-2000)}${stderr.slice(-2000)}`);
  const sampledTicks = [...ticksByPid.values()].reduce((sum, ticks) => sum + ticks);
  const cpuSeconds = Math.max(sampledTicks, readStat(process.pid).childTicks - startTicks) / TICKS_PER_SECOND;
  return { seconds, cpuSeconds, megabytes, stdout, stderr };
}

export type Measurement = Awaited<ReturnType<typeof measureProcessTree>>;
