import { readdirSync, readFileSync } from "node:fs";
import type { Tool, ToolContext } from "../../src/tools/tool.ts";

/** What a tool streams, then what it returns. */
export async function runTool(tool: Tool, input: unknown, context: Partial<ToolContext> = {}) {
  let streamed = "";
  const stream = async (text: string) => void (streamed += text);
  const signal = new AbortController().signal;
  const result = await tool.run(tool.input.parse(input), {
    task: "t",
    call: "c",
    folder: "",
    signal,
    stream,
    ...context,
  });
  return streamed + result;
}

/** How many processes have `marker` in their command line. */
export function countMarkedProcesses(marker: string) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(marker);
    } catch {
      return false;
    }
  }).length;
}

export const POLL_OPTIONS = { timeout: 20_000 };
