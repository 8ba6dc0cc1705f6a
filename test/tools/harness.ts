import { onTestFinished } from "vitest";
import { z } from "zod";
import { openStore } from "../../src/runtime/open-store.ts";
import { createStore } from "../../src/store/store.ts";
import { loadToolRegistry } from "../../src/tools/built-in-tools.ts";
import type { RunOptions } from "../../src/tools/execute-call.ts";
import { runCalls } from "../../src/tools/run-calls.ts";
import type { Tool, ToolCall } from "../../src/tools/tool.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

/** A tool that takes any object. */
export function createTool(name: string, overrides: Partial<Tool<any>> = {}): Tool {
  return { name, description: name, effect: "read", input: z.looseObject({}), run: async () => name, ...overrides };
}

export function createCall(name: string, input: unknown = {}): ToolCall {
  return { id: crypto.randomUUID(), name, input };
}

/** A directory, a real store and the built-in tools that use no network. */
export function createToolHarness(
  files: Parameters<typeof createTempDirectory>[0] = {},
  defaults: Partial<RunOptions> = {},
) {
  const { directory = createTempDirectory(files), home = createTempDirectory() } = defaults;
  const connect = () => {
    const database = openStore(home).database;
    onTestFinished(() => database.close());
    return createStore(database);
  };
  const store = connect();
  async function run(calls: ToolCall[], overrides: Partial<RunOptions> = {}) {
    const { files: fileTools, general } = await loadToolRegistry(home, store, {});
    const offlineTools = general.filter(({ effect }) => effect !== "network");
    const tools = [...fileTools, ...offlineTools, ...(defaults.tools ?? [])];
    return runCalls(calls, { task: "1", directory, home, store, rules: [], ...defaults, tools, ...overrides });
  }
  async function getResults(calls: ToolCall[], overrides?: Partial<RunOptions>) {
    const outcome = await run(calls, overrides);
    if ("approval" in outcome) throw new Error(`It asked: ${outcome.approval.preview}`);
    return outcome.results;
  }
  async function getApprovalRequest(calls: ToolCall[], overrides?: Partial<RunOptions>) {
    const outcome = await run(calls, overrides);
    if ("results" in outcome) throw new Error(`It did not ask: ${JSON.stringify(outcome.results)}`);
    return outcome.approval;
  }
  const callTool = async (name: string, input?: unknown, overrides?: Partial<RunOptions>) =>
    (await getResults([createCall(name, input)], overrides))[0]!.text;
  return { directory, home, store, connect, run, getResults, getApprovalRequest, callTool };
}
