import { MAX_REDIRECTS } from "../../access/download.ts";
import { redactUrl } from "../../access/redact-url.ts";
import { CallsheetError } from "../../messages/callsheet-error.ts";
import { sourceMessages } from "../../messages/sources.ts";
import type { LoadedDocument } from "../../sources/format.ts";
import { detectFormat } from "../../sources/formats.ts";
import { loadDocument, toLoadedDocument } from "../../sources/load-document.ts";
import { readLoadedDocument } from "../../sources/read-source.ts";
import type { Source } from "../../sources/source.ts";
import { computeHash } from "../../store/documents.ts";
import type { SourceCacheEntry } from "../../store/source-cache.ts";
import { memoize } from "../../text/counts.ts";
import type { FetchedSource, WebSession } from "../searcher.ts";
import type { WebContext } from "./host-client.ts";
import { extractLinks, normalizeUrl } from "./links.ts";
import { createWebSearchers } from "./searchers.ts";

const HOUR_MS = 60 * 60 * 1000;
/**
 * How long other tasks may reuse a page. Each access mode has its own entries, so the cache exposes no private page.
 */
const CACHE_TTL_MS = { public: 24 * HOUR_MS, listed: 24 * HOUR_MS, typed: HOUR_MS };
/** The size limit for HTML and text, which are slow to parse. */
const TEXT_MEGABYTES = 5;

/** `stamp` is the time of the fetch. */
type CachedPage = SourceCacheEntry<FetchedSource["links"]>;
type Redirect = { next: string };

/** Reads a URL that the local user typed, on any host. */
async function readUserUrl(url: URL, context: WebContext): Promise<FetchedSource> {
  const downloadPage = async (): Promise<CachedPage> =>
    storePage(await loadDocument(url.href, "anywhere", { signal: context.signal }), context);
  const page = await loadCachedPage(url, "typed", context, downloadPage);
  return loadFetchedSource("next" in page ? await downloadPage() : page, context);
}

/** Reads any other URL. Each redirect target must pass the policy, be public or listed, and is rate-limited. */
async function readPage(first: URL, context: WebContext, options: { obeysRobots: boolean }): Promise<FetchedSource> {
  const { hosts, assertAllowed } = context;
  const downloadPage = async (url: URL): Promise<CachedPage | Redirect> => {
    const response = await hosts.fetch(url, context, options);
    if (response.redirectUrl) return { next: response.redirectUrl };
    const loaded = toLoadedDocument(response, url.href);
    if (detectFormat(loaded).maxMegabytes === undefined && loaded.bytes.length > TEXT_MEGABYTES * 1e6)
      throw new CallsheetError("source", sourceMessages.tooLarge(loaded.name, TEXT_MEGABYTES));
    return storePage(loaded, context);
  };
  for (let url = first, redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    assertAllowed("web_fetch", url, { url: url.href });
    const page = await loadCachedPage(url, hosts.isListed(url) ? "listed" : "public", context, downloadPage);
    if (!("next" in page)) return loadFetchedSource(page, context);
    url = new URL(page.next);
  }
  throw new CallsheetError("source", sourceMessages.tooManyRedirects(redactUrl(first), MAX_REDIRECTS));
}

/** Returns the task's own cached page, of any age; else an unexpired page from the shared cache; else downloads it. */
function loadCachedPage(
  url: URL,
  accessMode: keyof typeof CACHE_TTL_MS,
  { store, task, hosts, signal }: WebContext,
  downloadPage: (url: URL) => Promise<CachedPage | Redirect>,
): Promise<CachedPage | Redirect> {
  const responseCache = store.getResponseCache(task);
  // Hashed, since a URL may contain a password or a token.
  const hashUrl = (address: URL): string =>
    computeHash(`${normalizeUrl(address.href)?.href} ${address.username}:${address.password}`);
  const [taskKey, sharedKey] = [`page ${hashUrl(url)}`, `${accessMode} page ${hashUrl(url)}`];
  return hosts.runExclusive(taskKey, signal, async () => {
    const taskPage = await responseCache.get<CachedPage | Redirect>(taskKey);
    if (taskPage) return taskPage;
    const cached = (await store.sourceCache.get<CachedPage["details"]>(task, [sharedKey])).get(sharedKey);
    const page =
      cached && Date.now() - Date.parse(cached.stamp) < CACHE_TTL_MS[accessMode] ? cached : await downloadPage(url);
    if ("next" in page) {
      // Not cached: a signed URL expires, and a redirect to the same normalized URL would loop.
      if (page.next === redactUrl(page.next) && hashUrl(new URL(page.next)) !== hashUrl(url))
        await responseCache.set(taskKey, page);
      return page;
    }
    if (page !== cached) await store.sourceCache.set(sharedKey, page);
    await responseCache.set(taskKey, page);
    return page;
  });
}

async function storePage(loaded: LoadedDocument, { store, task, signal }: WebContext): Promise<CachedPage> {
  const read = await readLoadedDocument(loaded, { signal });
  const document = await store.documents.put(task, read.source);
  return { stamp: new Date().toISOString(), document, details: extractLinks(read) };
}

async function loadFetchedSource(
  { stamp, document, details }: CachedPage,
  { store }: WebContext,
): Promise<FetchedSource> {
  return { source: await store.documents.get<Source>(document), document, readOn: stamp.slice(0, 10), links: details };
}

/** Within one session, a page that failed is not requested again. */
export function createWebSession(context: WebContext): WebSession {
  const readOnce = memoize((href: string) => readPage(new URL(href), context, { obeysRobots: true }));
  const follow = async (address: string): Promise<FetchedSource> => readOnce(parsePageUrl(address).href);
  return {
    follow,
    searchers: createWebSearchers(context, follow),
    async readNamed(address) {
      parsePageUrl(address);
      const url = new URL(address);
      // Under a narrower grant, the URL may come from a program or a model.
      return context.grant === "anywhere" ? readUserUrl(url, context) : readPage(url, context, { obeysRobots: false });
    },
  };
}

function parsePageUrl(address: string): URL {
  const url = normalizeUrl(address);
  if (!url) throw new CallsheetError("source", sourceMessages.invalidUrl(redactUrl(address).slice(0, 200)));
  return url;
}
