import { expect, test } from "vitest";
import { loadSettings } from "../../src/settings/settings.ts";
import { openMcpTools } from "../../src/tools/toolbox.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const loadServerSettings = (mcpServers: object) =>
  loadSettings({ home: createTempDirectory({ "config.json": JSON.stringify({ mcpServers }) }) }, {});

test("servers are read in the form that other clients use, and are not trusted", () => {
  const { mcpServers } = loadServerSettings({
    a: { type: "stdio", command: "a" },
    b: { url: "https://example.com/mcp" },
  });
  expect(mcpServers).toMatchObject({ a: { args: [], trustReadOnlyHints: false }, b: { headers: {} } });
});

test.each([{}, { url: "file:///a" }, { command: "a", args: "b" }])("%j is rejected as a server", (server) => {
  expect(() => loadServerSettings({ server })).toThrow(
    expect.objectContaining({ code: "settings", message: expect.stringContaining("mcpServers") }),
  );
});

test("a disabled server is not started", async () => {
  const mcp = openMcpTools(loadServerSettings({ a: { command: "missing", disabled: true } }));
  expect(await mcp.tools(new AbortController().signal)).toEqual({ tools: [], problems: [] });
});
