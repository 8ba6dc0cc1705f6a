import { readdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { APPROVAL_SCOPES, toolMessages } from "../../src/messages/tools.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import type { PolicyRule } from "../../src/settings/policy-rule.ts";
import { answerApproval } from "../../src/tools/policy/authorize-call.ts";
import { evaluateRules, type PolicyAction } from "../../src/tools/policy/evaluate-rules.ts";
import { parseAllowRule } from "../../src/tools/policy/parse-allow.ts";
import { createCli } from "../support/cli.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { createCall, createTool, createToolHarness } from "./harness.ts";

const tools = [
  createTool("execute_command", { effect: "execute", subjects: (input) => input }),
  createTool("web_fetch", { effect: "network", subjects: (input) => input }),
];
const createWriteAction = (path: string): PolicyAction => ({
  tool: "write_file",
  effect: "write",
  input: { path, content: "a TODO b" },
  path,
});
const createCommandAction = (line: string): PolicyAction => ({
  tool: "execute_command",
  effect: "execute",
  input: {},
  command: line,
});
const createFetchAction = (host: string): PolicyAction => ({ tool: "web_fetch", effect: "network", input: {}, host });
const createCommandCalls = (...commands: string[]) => [createCall("execute_command", { commands })];

test.each<[PolicyAction, PolicyRule[], string]>([
  [createWriteAction("a"), [], "ask"],
  [createWriteAction("a"), [{ effect: "write", decision: "allow" }], "allow"],
  [createWriteAction("a"), [{ decision: "allow" }, { path: "a", decision: "ask" }], "ask"],
  [createWriteAction("a"), [parseAllowRule("write"), { path: "a", decision: "ask" }], "allow"],
  [createWriteAction("a"), [parseAllowRule("write"), { path: "a", decision: "deny" }], "deny"],
  [createWriteAction("Private/.x/a"), [{ path: "private/", decision: "deny" }], "deny"],
  [createWriteAction("docs/Secret-1.MD"), [{ path: "./**/SECRET-*.md", decision: "deny" }], "deny"],
  [createWriteAction("b/x"), [{ path: "{a,b}/x", decision: "deny" }], "deny"],
  [createWriteAction("Src/a"), [parseAllowRule("write:src")], "ask"],
  [createWriteAction("a/b/c.lock"), [{ path: "**/*.lock", decision: "deny" }], "deny"],
  [createWriteAction("a"), [{ argument: { content: "*TODO*" }, decision: "deny" }], "deny"],
  [createWriteAction("a"), [{ argument: { content: "TODO" }, decision: "deny" }], "ask"],
  [createWriteAction("src/a/b.ts"), [parseAllowRule("write_file:src/**")], "allow"],
  [createWriteAction("src/a/b.ts"), [parseAllowRule("write_file:./src")], "allow"],
  [createWriteAction("src2/b.ts"), [parseAllowRule("write_file:src/**")], "ask"],
  [createCommandAction("npm  test -- a"), [parseAllowRule("execute_command:npm test")], "allow"],
  [createCommandAction("npm testing"), [parseAllowRule("execute_command:npm test")], "ask"],
  [createCommandAction("ls"), [parseAllowRule("write")], "ask"],
  [createFetchAction("a.example.com"), [parseAllowRule("network:*.example.com")], "allow"],
  [createFetchAction("example.com.other.test"), [parseAllowRule("web_fetch:example.com")], "ask"],
])("%j under %j is %s, in either order", (action, rules, decision) => {
  expect([evaluateRules(action, rules).decision, evaluateRules(action, rules.toReversed()).decision]).toEqual([
    decision,
    decision,
  ]);
});

test.each(["", "execute:", "npm test", "write:/etc/**"])("--allow %j is a usage error", (spec) => {
  expect(() => parseAllowRule(spec)).toThrow(expect.objectContaining({ code: "usage" }));
});

test("no rule opens a way out of the directory, to a secret or into .git", async () => {
  const outside = createTempDirectory({ "a.txt": "outside" });
  const files = { ".env": "k", ".gitignore": "dist", ".env.example": "KEY=", ".git/HEAD": "main" };
  const { callTool, directory } = createToolHarness(files, { rules: [parseAllowRule("*")] });
  const links = { out: outside, dangling: `${outside}/new.txt`, plain: ".env", circle: "circle", git: ".git" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, `${directory}/${name}`);
  const escapingPaths = [
    `${outside}/a.txt`,
    "../a",
    "out/a.txt",
    "out/new/b",
    "dangling",
    "dangling/b",
    "plain",
    "circle",
  ];
  const secrets = [".env", "a/.ENV.local", ".npmrc", ".ssh/config", "tls.key", "credentials.json", ".git/config"];
  for (const path of [...escapingPaths, ...secrets])
    expect(await callTool("read_file", { path }), path).toMatch(/^Denied/);
  for (const path of [...escapingPaths, ...secrets, ".git/hooks/pre-commit", "git/new", "sub/.GIT"])
    expect(await callTool("write_file", { path, content: "x" }), path).toMatch(/^Denied/);
  expect(readdirSync(outside)).toEqual(["a.txt"]);
  for (const path of [".gitignore", ".env.example", ".git/HEAD"] as const)
    expect(await callTool("read_file", { path })).toBe(files[path]);
});

test("a rule holds through a link, and the home directory's settings are inaccessible inside the directory", async () => {
  const directory = createTempDirectory({ "private/a.txt": "word", "home/config.json": "{}" });
  symlinkSync("private/a.txt", `${directory}/b.txt`);
  const { callTool } = createToolHarness(
    {},
    { directory, home: `${directory}/home`, rules: [{ path: "private", decision: "deny" }] },
  );
  for (const path of ["b.txt", "home/config.json"]) expect(await callTool("read_file", { path })).toMatch(/^Denied/);
  expect(await callTool("list_files")).toBe("No files.");
});

test("a persistent approval covers that exact command in that directory, and nothing chained to it", async () => {
  const { getApprovalRequest, getResults, store } = createToolHarness({}, { tools });
  await answerApproval(store, "1", await getApprovalRequest(createCommandCalls("npm test")), "always");
  expect(await getResults(createCommandCalls("npm test"), { task: "2" })).toMatchObject([{ state: "success" }]);
  expect((await getApprovalRequest(createCommandCalls("npm test", "make clean"))).covers?.en).toContain(
    toolMessages.covers([APPROVAL_SCOPES.command("make clean")], "").en,
  );
  await getApprovalRequest(createCommandCalls("npm test -u"));
  await getApprovalRequest(createCommandCalls("npm test"), { directory: createTempDirectory() });
  expect((await getApprovalRequest(createCommandCalls())).covers).toBeNull();
  const denied = await getResults(createCommandCalls("npm test"), { rules: [{ command: "npm", decision: "deny" }] });
  expect(denied[0]?.text).toMatch(/^Denied/);
  const unsandboxedCalls = [
    createCall("execute_command", { commands: ["npm test"], alwaysAsk: { en: "No sandbox.", ja: "なし" } }),
  ];
  expect(await getApprovalRequest(unsandboxedCalls, { rules: [parseAllowRule("execute")] })).toMatchObject({
    covers: null,
    reason: { en: "No sandbox." },
  });
});

test("an approval for the task covers that host in that task", async () => {
  const { getApprovalRequest, callTool, store } = createToolHarness({}, { tools });
  await answerApproval(
    store,
    "1",
    await getApprovalRequest([createCall("web_fetch", { url: "https://a.test/1" })]),
    "task",
  );
  expect(await callTool("web_fetch", { url: "https://A.test./2" })).toBe("web_fetch");
  await getApprovalRequest([createCall("web_fetch", { url: "https://a.test@b.test/" })]);
  await getApprovalRequest([createCall("web_fetch", { url: "https://a.test/1" })], { task: "2" });
});

test("the policy comes from config.json, where a misspelt rule is an error", () => {
  const loadPolicy = (policy: unknown) =>
    loadSettings({ home: createTempDirectory({ "config.json": JSON.stringify({ policy }) }) }, {}).policy;
  expect(loadPolicy([{ command: "git push", decision: "deny" }])).toEqual([{ command: "git push", decision: "deny" }]);
  expect(() => loadPolicy([{ comand: "ls", decision: "allow" }])).toThrow(/policy\[0\].*comand/);
});

test("the command line lists approvals and withdraws them", async () => {
  const { run, home } = createCli();
  const { getApprovalRequest, store, directory } = createToolHarness({}, { home, tools });
  await answerApproval(store, "1", await getApprovalRequest(createCommandCalls("npm test", "ls")), "always");
  const [{ id, value }] = JSON.parse((await run(["approvals", "--json"])).stdout);
  const scope = toolMessages.covers([APPROVAL_SCOPES.command(value)], directory);
  expect((await run(["approvals"])).stdout).toContain(`${id}  ${toolMessages.lasts(null).en}  ${scope.en}`);
  expect((await run(["approvals", "withdraw"])).code).toBe(2);
  expect((await run(["approvals", "withdraw", id])).code).toBe(0);
  await getApprovalRequest(createCommandCalls(value));
  expect(await store.approvals.list()).toHaveLength(1);
  await run(["approvals", "withdraw", "--all"]);
  expect(await store.approvals.list()).toEqual([]);
});
