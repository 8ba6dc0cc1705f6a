import type { IncomingMessage, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { mcpServersSchema } from "../../src/settings/mcp-servers.ts";
import { formatToolResult } from "../../src/tools/mcp/server-tools.ts";
import type { ToolContext } from "../../src/tools/tool.ts";
import { openMcpTools } from "../../src/tools/toolbox.ts";
import { startHttpServer } from "../support/http-server.ts";

/** An HTTP server whose every call adds a tool, and says so. */
async function startGrowingServer() {
  const state = { session: 0, calls: 0, callStatus: 200 };
  async function handleRequest(request: IncomingMessage, response: ServerResponse) {
    if (request.method !== "POST") return void response.end();
    const { id, method, params }: any = await json(request);
    const sendMessages = (...messages: object[]) =>
      void response
        .writeHead(200, { "content-type": "text/event-stream", "mcp-session-id": state.session })
        .end(messages.map((message) => `data: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`).join(""));
    if (method === "initialize")
      return sendMessages({ id, result: { ...params, capabilities: { tools: {} }, serverInfo: params.clientInfo } });
    if (request.headers["mcp-session-id"] !== String(state.session)) return void response.writeHead(404).end();
    if (id === undefined) return void response.writeHead(202).end();
    const tools = Array.from({ length: state.calls + 1 }, (_, index) => ({
      name: `t${index}`,
      inputSchema: { type: "object" },
    }));
    if (method !== "tools/call") return sendMessages({ id, result: method === "tools/list" ? { tools } : {} });
    const content = [{ type: "text", text: `call ${++state.calls}` }];
    if (state.callStatus !== 200) return void response.writeHead(state.callStatus).end();
    sendMessages({ method: "notifications/tools/list_changed" }, { id, result: { content } });
  }
  const url = await startHttpServer((request, response) => void handleRequest(request, response));
  const mcp = openMcpTools({ mcpServers: mcpServersSchema.parse({ a: { url } }) });
  onTestFinished(() => mcp.close());
  const { signal } = new AbortController();
  const tools = async () => (await mcp.tools(signal)).tools;
  const [first] = await tools();
  return { state, tools, call: () => first!.run({}, { signal } as ToolContext) };
}

test("a call in an expired session is made once, in a new one", async () => {
  const { state, call } = await startGrowingServer();
  state.session++;
  expect(await call()).toBe("call 1");
});

test("a call that fails otherwise is not made again", async () => {
  const { state, call } = await startGrowingServer();
  state.callStatus = 500;
  await expect(call()).rejects.toThrow("HTTP");
  expect(state.calls).toBe(1);
});

test("a list of tools that has changed is fetched again", async () => {
  const { tools, call } = await startGrowingServer();
  await call();
  expect((await tools()).map(({ name }) => name)).toEqual(["a__t0", "a__t1"]);
});

test("a structured result is given when no text repeats it", () => {
  const structuredContent = { height: 2 };
  expect(formatToolResult({ content: [{ type: "image", mimeType: "image/png", data: "" }], structuredContent })).toBe(
    '[image/png, 0 bytes, not shown]\n{"height":2}',
  );
  expect(formatToolResult({ content: [{ type: "text", text: "2 m" }], structuredContent })).toBe("2 m");
});
