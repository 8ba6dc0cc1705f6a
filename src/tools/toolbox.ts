import type { PolicyRule } from "../settings/policy-rule.ts";
import type { Settings } from "../settings/settings.ts";
import type { Store } from "../store/store.ts";
import type { ToolExtensions, ToolRegistry } from "./built-in-tools.ts";
import type { McpTools } from "./mcp/server-tools.ts";

/** The tools of the configured MCP servers. Nothing is loaded or started before first use. */
export function openMcpTools({ mcpServers = {} }: Pick<Settings, "mcpServers">): McpTools {
  let opened: Promise<McpTools>[] | undefined;
  return {
    async tools(signal) {
      opened ??= Object.entries(mcpServers)
        .filter(([, server]) => !server.disabled)
        .map(async ([name, server]) => (await import("./mcp/server-tools.ts")).openMcpServer(name, server));
      const listings = await Promise.all(opened.map(async (server) => (await server).tools(signal)));
      return { tools: listings.flatMap(({ tools }) => tools), problems: listings.flatMap(({ problems }) => problems) };
    },
    async close() {
      await Promise.all((opened ?? []).map(async (server) => (await server).close()));
    },
  };
}

/** The tools and policy of a process. Nothing is loaded or started before a task first uses it. */
export interface Toolbox {
  policy: PolicyRule[];
  loadRegistry(): Promise<ToolRegistry>;
  listMcpTools: McpTools["tools"];
  /** Called at the start of each run; returns a release function. The last release stops the MCP servers. */
  acquire(): () => Promise<void>;
}

export function openToolbox(settings: Settings, store: Store, extensions: ToolExtensions): Toolbox {
  let registry: Promise<ToolRegistry> | undefined;
  let mcp: McpTools | undefined;
  let runCount = 0;
  return {
    policy: settings.policy,
    loadRegistry: () =>
      (registry ??= import("./built-in-tools.ts").then(({ loadToolRegistry }) =>
        loadToolRegistry(settings.home, store, extensions),
      )),
    listMcpTools: (signal) => (mcp ??= openMcpTools(settings)).tools(signal),
    acquire() {
      runCount++;
      return async () => {
        if (--runCount > 0) return;
        const activeMcp = mcp;
        registry = mcp = undefined;
        await activeMcp?.close();
      };
    },
  };
}
