import type { Settings } from "../../settings/settings.ts";
import type { Store } from "../../store/store.ts";
import type { Localized } from "../../text/localized.ts";
import type { WebSession, WebSessionOptions } from "../searcher.ts";
import type { HostClient } from "./host-client.ts";

/** Web access for one process: all its tasks share the per-host rate limits. */
export interface WebClient {
  /** The configured search services, an MCP tool among them. */
  names: string[];
  /** Why a search service that has a key is not in `names`. */
  warnings: Localized[];
  openSession(options: WebSessionOptions): Promise<WebSession>;
}

/** The HTTP and parsing modules are imported when the first session is created. */
export function createWebClient(settings: Settings, store: Store): WebClient {
  let hostClient: HostClient | undefined;
  return {
    names: listSearchServiceNames(settings),
    warnings: settings.searchKeyWarnings,
    async openSession(options) {
      const { createHostClient } = await import("./host-client.ts");
      const { createWebSession } = await import("./session.ts");
      return createWebSession({ ...options, settings, store, hosts: (hostClient ??= createHostClient(settings)) });
    },
  };
}

export function listSearchServiceNames({ searxngUrl, tavilyApiKey, braveApiKey, searchTool }: Settings): string[] {
  return [searxngUrl && "SearXNG", tavilyApiKey && "Tavily", braveApiKey && "Brave", searchTool].flatMap(
    (name) => name || [],
  );
}
