// An MCP server with pages of tools that die, hang or are oddly made. It ignores the end of its input.
import { createInterface } from "node:readline";

const tool = (name, schema = {}) => ({ name, inputSchema: { type: "object", ...schema } });
const pages = [
  [tool("pid"), tool("die"), tool("hang")],
  [tool("a.b"), tool("a/b"), tool("long".repeat(30)), tool("broken", { properties: { a: { $ref: "#/nowhere" } } })],
];
console.log("a banner that is not JSON");
setTimeout(() => {}, 60_000);
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  const reply = (result) => console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
  if (method === "initialize")
    reply({ ...params, capabilities: { tools: {} }, serverInfo: { name: "unruly", version: "1" } });
  else if (method === "tools/list") reply(params.cursor ? { tools: pages[1] } : { tools: pages[0], nextCursor: "2" });
  else if (params?.name === "die") process.exit(1);
  else if (params?.name === "hang") Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000);
  else if (id !== undefined) reply({ content: [{ type: "text", text: String(process.pid) }] });
}
