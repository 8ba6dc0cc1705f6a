import { onTestFinished } from "vitest";
import type { ResearchContext } from "../../src/research/context.ts";
import { openSearchScope } from "../../src/research/search-scope.ts";
import type { Grant } from "../../src/access/grant.ts";
import { createWebClient } from "../../src/retrieval/web/client.ts";
import { openStore } from "../../src/runtime/open-store.ts";
import { loadSettings, type Settings } from "../../src/settings/settings.ts";
import type { Localized } from "../../src/text/localized.ts";
import { openToolbox } from "../../src/tools/toolbox.ts";
import { startLoopbackWeb } from "../support/loopback-web.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

export async function startSite(...given: Parameters<typeof startLoopbackWeb>) {
  const web = await startLoopbackWeb(...given);
  onTestFinished(() => web.close());
  return web;
}

/** The services of one process. The result gives what a task can reach in one run of a phase. */
export function createScopeFactory(options: Partial<Settings>) {
  const settings = loadSettings({ home: createTempDirectory(), fetchPauseSeconds: 0, ...options }, {});
  const store = openStore(settings.home);
  const toolbox = openToolbox(settings, store, {});
  onTestFinished(toolbox.acquire());
  const services = { store, toolbox, web: createWebClient(settings, store), localize: ({ en }: Localized) => en };
  return ({
    id = "task",
    references = [] as string[],
    grant = "anywhere" as Grant,
    signal = new AbortController().signal,
  } = {}) =>
    openSearchScope({
      ...services,
      signal,
      workspace: { grant, home: settings.home },
      task: { id, instructions: [], data: { references, sources: [], web: true } },
    } as unknown as ResearchContext);
}
