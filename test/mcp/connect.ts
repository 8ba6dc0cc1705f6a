import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import { expect, onTestFinished } from "vitest";
import { BIN, type createCli } from "../support/cli.ts";

/** A client of the built `callsheet mcp`. */
export async function connect({ directory, env }: ReturnType<typeof createCli>, dirs: string[] = []) {
  const client = new Client({ name: "test", version: "1" });
  const protocolErrors: Error[] = [];
  client.onerror = (error) => error instanceof SyntaxError && protocolErrors.push(error);
  const args = [BIN, "mcp", ...dirs.flatMap((dir) => ["--dir", dir])];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: directory, env }));
  onTestFinished(async () => {
    await client.close();
    expect(protocolErrors).toEqual([]);
  });
  // Once it has the list, the client checks every result against its schema.
  const { tools } = await client.listTools();
  const call = async (name: string, input: Record<string, unknown> = {}, options?: RequestOptions): Promise<any> => {
    const { isError, content, structuredContent }: any = await client.callTool(
      { name, arguments: input },
      undefined,
      options,
    );
    return isError ? { error: content[0].text } : structuredContent;
  };
  return { client, tools, call };
}
