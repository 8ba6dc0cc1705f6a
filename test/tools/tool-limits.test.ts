import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { type CallsheetOptions, defineTool } from "../../graphs/index.ts";
import { mcpServersSchema } from "../../src/settings/mcp-servers.ts";
import { detectLoop, EMPTY_LOOP_HISTORY } from "../../src/tools/loop/detect-loop.ts";
import type { ToolResult } from "../../src/tools/tool.ts";
import { openMcpTools } from "../../src/tools/toolbox.ts";
import { startProvider } from "../models/provider-fixtures.ts";
import { createTestAgent, startMockModel } from "../support/agent.ts";
import { callTools, fault, type ModelRequest } from "../support/model-server.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

async function runTask(reply: (request: ModelRequest) => string | object, overrides: CallsheetOptions) {
  const { options, requests } = await startMockModel({ reply });
  const { createGraph, getConfig } = createTestAgent({ ...options, contextTokens: 128_000, ...overrides });
  const state = await createGraph().invoke(
    { run: { instruction: "Do the work", dir: createTempDirectory() } },
    getConfig("chat"),
  );
  return { ...state, requests };
}

/** Settings for an MCP server that lists `tools` and answers each call with the tool's name. */
async function startMcpServer(tools: object[]) {
  const { origin } = await startProvider(({ body }) => {
    if (body?.id === undefined) return { status: 202, json: null };
    const { id, method, params } = body;
    const results: Record<string, object> = {
      initialize: { ...params, capabilities: { tools: {} }, serverInfo: params?.clientInfo },
      "tools/list": { tools },
      "tools/call": { content: [{ type: "text", text: `ran ${params?.name}` }] },
    };
    return { json: { jsonrpc: "2.0", id, result: results[method] ?? {} } };
  });
  return { mcpServers: mcpServersSchema.parse({ erp: { url: origin, trustReadOnlyHints: true } }) };
}

test.each([128_000, 8192])(
  "all of 300 MCP tools are reachable, at most 128 at once, in a window of %i",
  { tags: "slow" },
  async (contextTokens) => {
    const tools = Array.from({ length: 300 }, (_, index) => ({
      name: index === 299 ? "getInvoiceTotal" : `tool${index}`,
      description: "Reads a record.",
      inputSchema: { type: "object" },
      annotations: { readOnlyHint: true },
    }));
    const { response, requests } = await runTask(
      ({ body, prompt }) => {
        if (body.tools.length > 128)
          return fault.status(400, "Invalid 'tools': array too long. Expected an array with maximum length 128.");
        if (prompt.includes("ran getInvoiceTotal")) return "Done.";
        const names: string[] = body.tools.map((tool: any) => tool.function.name);
        return names.includes("erp__getInvoiceTotal")
          ? callTools(["erp__getInvoiceTotal", {}])
          : callTools(["find_tools", { query: "invoice" }]);
      },
      { ...(await startMcpServer(tools)), contextTokens },
    );
    expect(response.outcome).toMatchObject({ answer: "Done.", steps: 3 });
    for (const { body } of requests) expect(JSON.stringify(body.tools)).toContain('"write_file"');
  },
);

const PAIR_2020 = { type: "array", prefixItems: [{ type: "string" }, { type: "number" }], items: false };
const PAIR_DRAFT_7 = { type: "array", items: [{ type: "string" }, { type: "number" }], additionalItems: false };
const [VALID_PAIR, INVALID_PAIR] = [{ pair: ["a", 1] }, { pair: [1, "a"] }];

test.each<[string, object, object, object]>([
  ["prefixItems without $schema", { properties: { pair: PAIR_2020 } }, VALID_PAIR, INVALID_PAIR],
  [
    "$defs",
    {
      $schema: "https://json-schema.org/draft/2020-12/schema",
      $defs: { pair: PAIR_2020 },
      properties: { pair: { $ref: "#/$defs/pair" } },
    },
    VALID_PAIR,
    INVALID_PAIR,
  ],
  ["unevaluatedProperties", { allOf: [{ properties: { a: {} } }], unevaluatedProperties: false }, { a: 1 }, { b: 1 }],
  ["dependentRequired", { dependentRequired: { from: ["to"] } }, { from: 1, to: 2 }, { from: 1 }],
  [
    "a draft-07 tuple",
    { $schema: "http://json-schema.org/draft-07/schema#", properties: { pair: PAIR_DRAFT_7 } },
    VALID_PAIR,
    INVALID_PAIR,
  ],
  ["a draft-07 tuple without $schema", { properties: { pair: PAIR_DRAFT_7 } }, VALID_PAIR, INVALID_PAIR],
])("an MCP schema with %s is enforced, and reaches the model", async (_, schema, validInput, invalidInput) => {
  const mcp = openMcpTools(await startMcpServer([{ name: "tool", inputSchema: { type: "object", ...schema } }]));
  onTestFinished(() => mcp.close());
  const { input } = (await mcp.tools(new AbortController().signal)).tools[0]!;
  expect([input.safeParse(validInput).success, input.safeParse(invalidInput).success]).toEqual([true, false]);
  expect(z.toJSONSchema(input, { io: "input" })).toMatchObject({ ...schema, $schema: expect.any(String) });
});

test("a tool that fails alike with different arguments gets a nudge and then suspends the task", async () => {
  const tool = defineTool({
    name: "lookup",
    description: "Looks up a record.",
    input: z.object({ key: z.string() }),
    effect: "read",
    repeatable: false,
    run: ({ key }) => Promise.reject(new Error(`Cannot look up "${key}": the database is offline.`)),
  });
  const { task, requests } = await runTask(({ index }) => callTools(["lookup", { key: `record-${index}` }]), {
    tools: [tool],
  });
  expect([task?.status, requests.length]).toEqual(["suspended", 24]);
  expect(requests.findIndex(({ prompt }) => prompt.includes("same error"))).toBe(12);
});

type CallRecord = [name: string, input: object, state: ToolResult["state"], text: string, reportsFailure?: true];
const readMissingFile = (index: number): CallRecord => [
  "read_file",
  { path: `src/${index}.ts` },
  "error",
  `No file /work/src/${index}.ts`,
];
const readFile = (index: number): CallRecord => ["read_file", { path: `${index}.md` }, "success", "Text"];
const editFile = (index: number): CallRecord => ["edit_file", { index }, "success", "Changed."];
const runCommand = (command: string, output: string): CallRecord => [
  "execute_command",
  { command },
  "success",
  `${output}\n[exit code 1]`,
  output ? true : undefined,
];
const readMissingFiles = (start: number, length: number) =>
  Array.from({ length }, (_, index) => readMissingFile(start + index));

test.each<[string, (step: number) => CallRecord[], number | undefined]>([
  ["one failing call per step", (step) => [readMissingFile(step)], 24],
  ["ten failing calls per step", (step) => readMissingFiles(step * 10, 10), 10],
  ["a failing call beside a successful tool", (step) => [readMissingFile(step), editFile(step)], 24],
  ["a missing program", (step) => [runCommand(`pnpm add p${step}`, "sh: pnpm: not found")], 24],
  ["one large batch of failures", (step) => (step === 0 ? readMissingFiles(0, 200) : [editFile(step)]), undefined],
  [
    "a search that sometimes succeeds",
    (step) => [step % 20 === 19 ? readFile(step) : readMissingFile(step)],
    undefined,
  ],
  ["one test that is rerun after each edit", (step) => [editFile(step), runCommand("npm test", "1 failed")], undefined],
  ["errors that differ", (step) => [runCommand(`make t${step}`, `${500 - step} errors`)], undefined],
  ["grep without a match", (step) => [runCommand(`grep w${step} a.txt`, "")], undefined],
])("loop detection over 250 steps of %s", (_, createStep, expectedStopStep) => {
  let history = EMPTY_LOOP_HISTORY;
  let stopStep: number | undefined;
  for (let step = 0; step < 250 && stopStep === undefined; step++) {
    const records = createStep(step);
    const calls = records.map(([name, input]) => ({ id: "", name, input }));
    const verdict = detectLoop(
      history,
      calls,
      records.map(([, , state, text, reportsFailure]) => ({ id: "", state, text, reportsFailure })),
    );
    history = verdict.history;
    if (verdict.stopReason) stopStep = step + 1;
  }
  expect(stopStep).toBe(expectedStopStep);
});
