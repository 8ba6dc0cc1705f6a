import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { mcpServersSchema } from "../../src/settings/mcp-servers.ts";
import type { ToolContext } from "../../src/tools/tool.ts";
import { openMcpTools } from "../../src/tools/toolbox.ts";
import { startHttpServer } from "../support/http-server.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { countMarkedProcesses, POLL_OPTIONS, runTool } from "./support.ts";

const getReferenceServer = (name: string) => resolve(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
const createNodeServer = (...args: string[]) => ({ command: process.execPath, args });
const UNRULY = resolve("test/sandbox/unruly-server.mjs");

async function openServers(servers: object) {
  const mcp = openMcpTools({ mcpServers: mcpServersSchema.parse(servers) });
  onTestFinished(() => mcp.close());
  const { tools, problems } = await mcp.tools(new AbortController().signal);
  const getTool = (name: string) => tools.find((each) => each.name === name)!;
  const callTool = (name: string, input = {}, context?: Partial<ToolContext>) => runTool(getTool(name), input, context);
  return { mcp, tools, problems, getTool, callTool };
}

/** The reference server over HTTP. Left alone, it would listen on every interface. */
async function startReferenceHttpServer(port = "0") {
  const preload = `const { Server } = require("net"), { listen } = Server.prototype;
    Server.prototype.listen = function () { return listen.call(this, ${port}, "127.0.0.1", () => process.send(this.address().port)) }`;
  const args = [
    "--require",
    join(createTempDirectory({ "a.cjs": preload }), "a.cjs"),
    getReferenceServer("everything"),
    "streamableHttp",
  ];
  const child = spawn(process.execPath, args, { env: {}, stdio: ["ignore", "ignore", "ignore", "ipc"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  return { child, url: `http://127.0.0.1:${(await once(child, "message"))[0]}/mcp` };
}

test.each(["stdio", "HTTP"])("the reference server's tools work over %s", async (transport) => {
  const demo =
    transport === "stdio"
      ? createNodeServer(getReferenceServer("everything"))
      : { url: (await startReferenceHttpServer()).url };
  const { tools, problems, getTool, callTool } = await openServers({ demo });
  expect(problems).toEqual([]);
  expect(new Set(tools.map(({ effect }) => effect))).toEqual(new Set(["execute"]));
  expect(await callTool("demo__get-sum", { a: 2, b: 3 })).toBe("The sum of 2 and 3 is 5.");
  const { input } = getTool("demo__get-sum");
  expect(input.safeParse({ a: "2" }).error?.message).toMatch(/required property 'b'.*a must be number/s);
  expect(z.toJSONSchema(input, { io: "input" })).toMatchObject({
    properties: { a: { type: "number" } },
    required: ["a", "b"],
  });
  expect(await callTool("demo__get-tiny-image")).toMatch(/\[image\/png, \d+ bytes, not shown]/);
  expect(await callTool("demo__trigger-long-running-operation", { duration: 0.3, steps: 3 })).toMatch(
    /^\[1\/3]\n.*completed/s,
  );
});

test("a stdio server gets its own variables and none of our keys", async () => {
  vi.stubEnv("OPENAI_API_KEY", "made-up-key");
  const { callTool } = await openServers({
    demo: { ...createNodeServer(getReferenceServer("everything")), env: { OWN: "given" } },
  });
  const env = JSON.parse(await callTool("demo__get-env"));
  expect([env.OWN, env.OPENAI_API_KEY]).toEqual(["given", undefined]);
});

test("a trusted server's reads skip approval, and its refusal is an error", async () => {
  const directory = createTempDirectory({ "a.txt": "こんにちは" });
  const { getTool, callTool } = await openServers({
    files: { ...createNodeServer(getReferenceServer("filesystem"), directory), trustReadOnlyHints: true },
  });
  expect([getTool("files__read_text_file").effect, getTool("files__write_file").effect]).toEqual(["read", "execute"]);
  expect(await callTool("files__read_text_file", { path: join(directory, "a.txt") })).toBe("こんにちは");
  await expect(callTool("files__read_text_file", { path: join(directory, "b.txt") })).rejects.toThrow("ENOENT");
});

test("every page of tools is listed under safe and distinct names, without the broken one", async () => {
  const { tools, problems } = await openServers({ odd: createNodeServer(UNRULY) });
  expect(new Set(tools.map(({ name }) => name).filter((name) => /^odd__[\w-]{1,59}$/.test(name))).size).toBe(6);
  expect(problems.map(({ en }) => en)).toEqual([expect.stringContaining('"broken"')]);
});

test("servers that cannot start are reported, and the others serve", async () => {
  const receivedKeys: unknown[] = [];
  const url = await startHttpServer((request, response) =>
    response.writeHead(401).end(String(receivedKeys.push(request.headers["x-key"]))),
  );
  const { problems, callTool } = await openServers({
    missing: { command: join(createTempDirectory(), "none") },
    crashing: createNodeServer("-e", "console.error('no token given'); process.exit(1)"),
    silent: { ...createNodeServer("-e", "setTimeout(() => {}, 30000)"), timeoutSeconds: 0.3 },
    refusing: { url, headers: { "x-key": "made-up-key" } },
    demo: createNodeServer(getReferenceServer("everything")),
  });
  const reasons = [/missing.*ENOENT/, /crashing.*no token given/, /silent.*timed out/, /refusing/];
  expect(problems.map(({ en }) => en)).toEqual(reasons.map((reason) => expect.stringMatching(reason)));
  expect(receivedKeys).toEqual(["made-up-key"]);
  expect(await callTool("demo__echo", { message: "hi" })).toBe("Echo: hi");
});

test.each(["die", "hang"])("a server that does %s costs one error and is replaced", async (failure) => {
  const marker = randomUUID();
  const { callTool, mcp } = await openServers({ odd: createNodeServer(UNRULY, marker) });
  const first = await callTool("odd__pid");
  await expect(callTool(`odd__${failure}`, {}, { signal: AbortSignal.timeout(1000) })).rejects.toThrow(
    /closed|timeout/,
  );
  expect(await callTool("odd__pid")).not.toBe(first);
  await mcp.close();
  await expect.poll(() => countMarkedProcesses(marker), POLL_OPTIONS).toBe(0);
});

test("an HTTP server that dies during a call costs one error and is reconnected", async () => {
  const { url, child } = await startReferenceHttpServer();
  const { callTool } = await openServers({ demo: { url } });
  const stream = async () => void child.kill("SIGKILL");
  await expect(
    callTool("demo__trigger-long-running-operation", { duration: 20, steps: 100 }, { stream }),
  ).rejects.toThrow("closed");
  await startReferenceHttpServer(new URL(url).port);
  expect(await callTool("demo__echo", { message: "back" })).toBe("Echo: back");
});

test.each(["", "process.kill(process.pid, 'SIGKILL')"])(
  "no server holds the process or outlives it: %s",
  async (ending) => {
    const marker = randomUUID();
    const servers = mcpServersSchema.parse({
      odd: createNodeServer(UNRULY, marker),
      demo: { url: (await startReferenceHttpServer()).url },
    });
    const script = `const { openMcpTools } = await import("./src/tools/toolbox.ts");
    const { tools } = await openMcpTools({ mcpServers: ${JSON.stringify(servers)} }).tools(new AbortController().signal);
    console.log(tools[0].name, tools.at(-1).name); ${ending}`;
    const parent = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script], {
      timeout: 30_000,
    });
    const [output, [, signal]] = await Promise.all([parent.stdout.toArray(), once(parent, "exit")]);
    expect(output.join("")).toMatch(/^odd__pid demo__/);
    expect(signal).toBe(ending ? "SIGKILL" : null);
    await expect.poll(() => countMarkedProcesses(marker), POLL_OPTIONS).toBe(0);
  },
);
