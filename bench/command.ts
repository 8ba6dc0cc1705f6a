import { openStore } from "../src/runtime/open-store.ts";
import { createCommandTool } from "../src/tools/command/command-tool.ts";
import { parseAllowRule } from "../src/tools/policy/parse-allow.ts";
import { runCalls } from "../src/tools/run-calls.ts";
import { createTempDirectory } from "./process.ts";
import { measureMilliseconds, type Row, measureInterleaved } from "./report.ts";

export default async function* (): AsyncIterable<Row> {
  const [home, directory] = [createTempDirectory(), createTempDirectory()];
  const tools = [createCommandTool({ home })];
  const options = {
    task: "bench",
    home,
    directory,
    tools,
    store: openStore(home),
    rules: [parseAllowRule("execute")],
    onEvent() {},
  };
  let callCount = 0;
  const runCommand = async (command: string) => {
    const outcome = await runCalls(
      [{ id: `call${callCount++}`, name: "execute_command", input: { command } }],
      options,
    );
    if (!("results" in outcome && outcome.results[0]?.text.endsWith("[exit code 0]")))
      throw new Error(`${command} did not run in a sandbox: ${JSON.stringify(outcome)}`);
  };

  const [start = NaN] = await measureInterleaved(11, [() => measureMilliseconds(() => runCommand("true"))]);
  yield { label: "An empty command, sandboxed", value: start, unit: "ms" };

  const before = process.memoryUsage.rss();
  let peak = before;
  const sampler = setInterval(() => (peak = Math.max(peak, process.memoryUsage.rss())), 2);
  const time = await measureMilliseconds(() =>
    runCommand("yes 'a line of output from a test run' | head -c 100000000"),
  );
  clearInterval(sampler);
  yield { label: "100 MB of command output: time", value: time, unit: "ms" };
  yield { label: "100 MB of command output: memory added", value: (peak - before) / 1e6, unit: "MB", max: 50 };
}
