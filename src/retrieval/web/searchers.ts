import { decodeHTMLStrict } from "entities/decode";
import { type HttpFailure, parseRetryAfterMs, readBoundedBody } from "../../access/http-response.ts";
import { fetchWithProxy } from "../../access/proxy.ts";
import { CallsheetError, getLocalizedMessage } from "../../messages/callsheet-error.ts";
import { webMessages as messages } from "../../messages/retrieval.ts";
import { formatErrorDetail } from "../../models/step-error.ts";
import type { Settings } from "../../settings/settings.ts";
import { computeHash } from "../../store/documents.ts";
import { HTML_TAG } from "../../text/markup.ts";
import type { Searcher, SearchHit } from "../searcher.ts";
import { createRateLimiter, type WebContext } from "./host-client.ts";
import { normalizeUrl } from "./links.ts";
import { createSearchServices, parseToolHits, type SearchQuery, type SearchService } from "./search-services.ts";

const SECRET_NAME = /key|token|secret|passw|auth/i;
/** Anything shorter is a placeholder, and may be an ordinary word. */
const MIN_KEY_LENGTH = 6;
const MAX_MEGABYTES = 5;
const TIMEOUT_MS = 30_000;
/** Tavily counts requests by the minute. */
const MAX_WAIT_MS = 60_000;
const HEADERS = { accept: "application/json", "user-agent": "Callsheet" };
/** Tavily and Brave reject more characters, and Brave more words. */
const MAX_QUERY_CHARACTERS = 400;
const MAX_QUERY_WORDS = 50;
const TITLE_CHARACTERS = 200;
const SNIPPET_CHARACTERS = 600;

/** Redacts API keys, which services echo in errors. Keys of MCP servers are identified by `SECRET_NAME`. */
function redactKeys(text: string, { tavilyApiKey = "", braveApiKey = "", mcpServers = {} }: Settings): string {
  const mcpKeys = Object.values(mcpServers)
    .flatMap((server) =>
      "url" in server
        ? [...Object.entries(server.headers), ...new URL(server.url).searchParams]
        : Object.entries(server.env),
    )
    .filter(([name]) => SECRET_NAME.test(name))
    .map(([, value]) => value.replace(/^(?:Bearer|Basic) /i, ""));
  return [tavilyApiKey, braveApiKey, ...mcpKeys]
    .filter((key) => key.length >= MIN_KEY_LENGTH)
    .reduce((rest, key) => rest.replaceAll(key, "[key]"), text);
}

/** Runs one search, retrying while the service is busy. Its URL is a user setting, so it may be private. */
function queryService(service: SearchService, query: SearchQuery, context: WebContext): Promise<SearchHit[]> {
  const { name } = service;
  context.assertAllowed("web_search", service.request(query).url, { query: query.text });
  const rateLimiter = service.isSerialized
    ? context.hosts.runRateLimited
    : createRateLimiter(context.settings.fetchPauseSeconds * 1000);
  const limits = { host: name, name, pauseMs: 0, maxWaitMs: MAX_WAIT_MS, signal: context.signal };
  return rateLimiter(limits, () => sendSearchRequest(service, query, context));
}

async function sendSearchRequest(
  service: SearchService,
  query: SearchQuery,
  { signal, settings }: WebContext,
): Promise<SearchHit[]> {
  const { name, urlVariable } = service;
  const formatDetail = (text: string): string => formatErrorDetail(redactKeys(text, settings), undefined);
  const createEndpointError = (detail: string): CallsheetError =>
    new CallsheetError("source", messages.badEndpoint(name, formatDetail(detail), urlVariable));

  const { url, headers, body: requestBody } = service.request(query);
  const { response, bytes } = await fetchWithProxy(url, {
    method: requestBody ? "POST" : "GET",
    headers: { ...HEADERS, ...headers },
    body: requestBody,
    // A redirect would send the key to another host.
    redirect: "manual",
    signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
  })
    .then(async (reply) => ({ response: reply, bytes: await readBoundedBody(reply, MAX_MEGABYTES) }))
    .catch((error: Error) => {
      signal.throwIfAborted();
      if (error instanceof CallsheetError) throw error;
      throw createEndpointError(getLocalizedMessage(error.cause ?? error).en || error.message);
    });
  if (!bytes) throw new CallsheetError("source", messages.responseTooLarge(name, MAX_MEGABYTES));

  const body = new TextDecoder().decode(bytes);
  const { status } = response;
  if (!response.ok) {
    const settingsError = service.parseSettingsError(response, body);
    if (settingsError) throw new CallsheetError("settings", settingsError);
    if (status < 400 || [401, 404, 405].includes(status)) throw createEndpointError(`HTTP ${status}`);
    const waitMs = parseRetryAfterMs(response.headers) ?? service.parseWaitMs?.(response.headers);
    const detail = formatDetail(`HTTP ${status} ${body.startsWith("{") ? body : ""}`);
    const message = status === 429 ? service.rateLimitMessage : messages.searchFailed(name, detail);
    throw new CallsheetError("source", message, { cause: { status, waitMs } satisfies HttpFailure });
  }

  let hits: ReturnType<SearchService["parseHits"]>;
  try {
    hits = service.parseHits(JSON.parse(body), query);
  } catch {
    throw createEndpointError(response.headers.get("content-type") ?? `HTTP ${status}`);
  }
  if (Array.isArray(hits)) return hits;
  throw new CallsheetError("source", hits);
}

/** A searcher for each configured service. Results are cached for the task, so each query is sent once. */
export function createWebSearchers(context: WebContext, read: Searcher["read"]): Searcher[] {
  const { settings, store, task, hosts, signal } = context;
  const responseCache = store.getResponseCache(task);

  function createSearcher(
    { name, supportsScholarly }: Pick<SearchService, "name" | "supportsScholarly">,
    sendQuery: (query: SearchQuery) => Promise<SearchHit[]>,
  ): Searcher {
    const searchCached = (query: SearchQuery): Promise<SearchHit[]> => {
      const key = `search ${computeHash(JSON.stringify([name, query]))}`;
      return hosts.runExclusive(`${task} ${key}`, signal, async () => {
        const cached = await responseCache.get<SearchHit[]>(key);
        if (cached) return cached;
        const hits = normalizeHits(await sendQuery(query), settings).slice(0, query.limit);
        await responseCache.set(key, hits);
        return hits;
      });
    };
    const search: Searcher["search"] = async (queryText, { limit, scholarly }) => {
      const text = truncateCharacters(queryText.trim().split(/\s+/, MAX_QUERY_WORDS).join(" "), MAX_QUERY_CHARACTERS);
      if (!/[\p{L}\p{N}]/u.test(text)) return [];
      const papers = scholarly && supportsScholarly ? await searchCached({ text, limit, scholarly }) : [];
      return papers.length > 0 ? papers : searchCached({ text, limit, scholarly: false });
    };
    return { name, read, search };
  }

  const searchers = createSearchServices(settings, context.language).map((service) =>
    createSearcher(service, (query) => queryService(service, query, context)),
  );
  const { searchTool: name } = settings;
  if (name) searchers.push(createSearcher({ name }, (query) => querySearchTool(name, query, context)));
  return searchers;
}

async function querySearchTool(
  name: string,
  { text, limit }: SearchQuery,
  { callTool, settings, signal }: WebContext,
): Promise<SearchHit[]> {
  try {
    return parseToolHits(await callTool(name, text, limit));
  } catch (error) {
    signal.throwIfAborted();
    const { en, ja } = getLocalizedMessage(error);
    const message = { en: redactKeys(en, settings), ja: redactKeys(ja, settings) };
    if (error instanceof CallsheetError) throw new CallsheetError(error.code, message);
    throw new CallsheetError("source", messages.searchFailed(name, formatErrorDetail(message.en, undefined)));
  }
}

/** Keeps the http(s) hits, deduplicated by URL, with title and snippet as truncated plain text. */
function normalizeHits(hits: SearchHit[], settings: Settings): SearchHit[] {
  const sanitizeText = (text: string, maxCharacters: number): string => {
    const bare = decodeHTMLStrict(redactKeys(text, settings).replace(HTML_TAG, ""));
    return truncateCharacters(bare.replace(/[\s\p{Cc}]+/gu, " ").trim(), maxCharacters);
  };
  const hitsByUrl = new Map<string, SearchHit>();
  for (const hit of hits) {
    const reference = normalizeUrl(hit.reference)?.href;
    if (!reference || hitsByUrl.has(reference) || redactKeys(reference, settings) !== reference) continue;
    const title = sanitizeText(hit.title, TITLE_CHARACTERS) || reference;
    hitsByUrl.set(reference, { reference, title, snippet: sanitizeText(hit.snippet, SNIPPET_CHARACTERS) });
  }
  return [...hitsByUrl.values()];
}

function truncateCharacters(text: string, maxCharacters: number): string {
  return text.slice(0, maxCharacters).replace(/\p{Surrogate}$/u, "");
}
