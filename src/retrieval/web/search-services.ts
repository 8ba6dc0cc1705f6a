import { z } from "zod";
import { webMessages as messages } from "../../messages/retrieval.ts";
import type { Settings } from "../../settings/settings.ts";
import { detectLanguage, isWrittenIn } from "../../text/detect-language.ts";
import type { Localized } from "../../text/localized.ts";
import { LINK, LIST_MARKER } from "../../text/markup.ts";
import type { SearchHit } from "../searcher.ts";
import { BARE_URL } from "./links.ts";

const MAX_CHARACTERS = 1_000_000;
const MAX_BLOCKS = 1000;
const MAX_DEPTH = 6;
const FIELDS = {
  reference: ["url", "link", "href", "uri", "pdf_url"],
  title: ["title", "name"],
  snippet: ["snippet", "description", "content", "summary", "abstract", "text", "body"],
};
const LABEL = /^(?:\*\*)?(?:title|url|link|description|snippet|content|summary|text):(?:\*\*)? */i;

/** The hits in a tool's result, which has no standard form: JSON, labelled lines, or a list of links. */
export function parseToolHits(result: string): SearchHit[] {
  const text = result.slice(0, MAX_CHARACTERS);
  // A server may return each hit as a separate block.
  const values = tryParseJson(text) ?? text.split(/\n(?=\{)/, MAX_BLOCKS).flatMap((block) => tryParseJson(block) ?? []);
  if (values.length > 0) return extractJsonHits(values, 0);
  const isLabelled = /^title:/im.test(text);
  return text
    .split(isLabelled ? /\n(?=title:)/i : /\n\n|\n(?=(?:[-*]|\d{1,3}[.)]) |\[)|\n(?=https?:)(?<=^https?:\S{1,2000}\n)/m)
    .flatMap(parseHitBlock);
}

function tryParseJson(text: string): unknown[] | null {
  try {
    return [JSON.parse(text)];
  } catch {
    return null;
  }
}

function extractJsonHits(value: unknown, depth: number): SearchHit[] {
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH) return [];
  const getField = (names: string[]): string =>
    names.map((name): unknown => Reflect.get(value, name)).find((each) => typeof each === "string") ?? "";
  const hit = {
    reference: getField(FIELDS.reference),
    title: getField(FIELDS.title),
    snippet: getField(FIELDS.snippet),
  };
  if (/^https?:/i.test(hit.reference) && (hit.title || hit.snippet)) return [hit];
  const inner = Object.values(value).flatMap((each) => extractJsonHits(each, depth + 1));
  return inner.length === 0 && hit.reference ? [hit] : inner;
}

function parseHitBlock(block: string): SearchHit[] {
  const [reference] = (/^[ \t]*(?:url|link):.*/im.exec(block)?.[0] ?? block).match(BARE_URL) ?? [];
  if (!reference) return [];
  const [title = "", ...rest] = block
    .replace(LINK, "$1\n")
    .replaceAll(reference, "")
    .split("\n")
    .map((line) =>
      line
        .replace(LIST_MARKER, "")
        .trim()
        .replace(LABEL, "")
        .replace(/^[-:–] /, ""),
    )
    .filter(Boolean);
  return [{ reference, title, snippet: rest.join(" ") }];
}

/** Brave answers any other `search_lang` with HTTP 422, and searches in English without one. */
const SEARCH_LANGUAGES = new Set(
  `ar bg bn ca cs da de el en en-gb es et eu fi fr gl gu he hi hr hu is it jp kn ko lt lv ml mr ms nb nl pa pl pt-br pt-pt
  ro ru sk sl sr sv ta te th tr uk vi zh-hans zh-hant`.split(/\s+/),
);
const ALIASES: Record<string, string> = { ja: "jp", no: "nb", nn: "nb", pt: "pt-pt" };
/** Tavily and Brave return no more for one request. */
const MAX_RESULTS = 20;
/** Tavily has no scholarly topic, but can be restricted to a list of domains. */
const SCHOLARLY_SITES = `arxiv.org ncbi.nlm.nih.gov europepmc.org nature.com science.org pnas.org plos.org biorxiv.org
  link.springer.com dl.acm.org aclanthology.org nber.org jstage.jst.go.jp`.split(/\s+/);

/** Brave's `search_lang` for `query`, or undefined if unsupported. An ambiguous query defaults to `taskLanguage`. */
export function getBraveLanguage(query: string, taskLanguage = "en"): string | undefined {
  // Researchers often search in English for a question in another script.
  const isForeignLatin =
    !/[^\p{sc=Latin}\P{L}]/u.test(query) && new Intl.Locale(taskLanguage).maximize().script !== "Latn";
  const tag = !isForeignLatin && isWrittenIn(taskLanguage, query) ? taskLanguage : detectLanguage(query);
  const { language, script, region } = new Intl.Locale(tag ?? "en").maximize();
  return [`${language}-${script}`, `${language}-${region}`, ALIASES[language] ?? language]
    .map((code) => code.toLowerCase())
    .find((code) => SEARCH_LANGUAGES.has(code));
}

export interface SearchQuery {
  text: string;
  limit: number;
  scholarly: boolean;
}

/** The adapter for one search API. */
export interface SearchService {
  name: string;
  /** The environment variable that sets its URL. */
  urlVariable: string;
  supportsScholarly?: boolean;
  /** Whether requests are serialized: some plans allow only one request a second. */
  isSerialized?: boolean;
  request(query: SearchQuery): { url: URL; headers?: Record<string, string>; body?: string };
  /** Throws on a malformed `reply`. Returns a message when the reply is empty because the search failed. */
  parseHits(reply: unknown, query: SearchQuery): SearchHit[] | Localized;
  /** The message for an error that retrying cannot fix, or null. */
  parseSettingsError(response: Response, body: string): Localized | null;
  rateLimitMessage: Localized;
  parseWaitMs?(headers: Headers): number | undefined;
}

const lenientString = z.string().catch("");
const results = z
  .array(z.object({ url: lenientString, title: lenientString, content: lenientString, description: lenientString }))
  .transform((all) =>
    all.map(({ url, title, content, description }) => ({ reference: url, title, snippet: content || description })),
  );

export function createSearchServices(settings: Settings, taskLanguage?: string): SearchService[] {
  const { searxngUrl, tavilyUrl, tavilyApiKey, braveUrl, braveApiKey } = settings;
  return [
    searxngUrl && createSearxngService(searxngUrl),
    tavilyApiKey && createTavilyService(tavilyUrl, tavilyApiKey),
    braveApiKey && createBraveService(braveUrl, braveApiKey, taskLanguage),
  ].flatMap((service) => service || []);
}

function createSearxngService(base: string): SearchService {
  const replySchema = z.object({ results, unresponsive_engines: z.array(z.array(z.string())).catch([]) });
  return {
    name: "SearXNG",
    urlVariable: "CALLSHEET_SEARXNG_URL",
    supportsScholarly: true,
    request: ({ text: query, scholarly }) => ({
      url: buildEndpointUrl(base, "/search", {
        // These prefixes would select an engine, a language or a timeout, or redirect to another site.
        q: query.replace(/(?<=^|\s)[!:<]+/g, ""),
        format: "json",
        categories: scholarly ? "science" : "general",
      }),
    }),
    parseHits(reply, { scholarly }) {
      const { results: hits, unresponsive_engines: failed } = replySchema.parse(reply);
      if (hits.length > 0 || failed.length === 0 || scholarly) return hits;
      return messages.enginesFailed(failed.map((engine) => engine.join(": ")).join(", "));
    },
    parseSettingsError: ({ status }) => (status === 403 ? messages.jsonIsOff : null),
    rateLimitMessage: messages.limiterIsOn,
  };
}

function createTavilyService(base: string, key: string): SearchService {
  return {
    name: "Tavily",
    urlVariable: "CALLSHEET_TAVILY_URL",
    supportsScholarly: true,
    request: ({ text: query, limit, scholarly }) => ({
      url: buildEndpointUrl(base, "/search"),
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
      body: JSON.stringify({
        query,
        max_results: Math.min(limit, MAX_RESULTS),
        search_depth: "basic",
        ...(scholarly && { include_domains: SCHOLARLY_SITES }),
      }),
    }),
    parseHits: (reply) => z.object({ results }).parse(reply).results,
    parseSettingsError({ status }) {
      if (status === 401 || status === 403) return messages.badKey("Tavily", "TAVILY_API_KEY");
      return status === 432 || status === 433 ? messages.quota("Tavily") : null;
    },
    rateLimitMessage: messages.rateLimited("Tavily"),
  };
}

function createBraveService(base: string, key: string, taskLanguage: string | undefined): SearchService {
  // With no results, there is no `web`.
  const replySchema = z.object({ type: z.literal("search"), web: z.object({ results }).nullish() });
  // Each header has a number for each window, as in `1, 15000`: the second, then the month.
  const parseRateLimitHeader = (headers: Headers, name: string): number[] =>
    headers.get(`x-ratelimit-${name}`)?.split(",").map(Number) ?? [];
  return {
    name: "Brave",
    urlVariable: "CALLSHEET_BRAVE_URL",
    isSerialized: true,
    request: ({ text: q, limit }) => ({
      url: buildEndpointUrl(base, "/res/v1/web/search", {
        q,
        count: String(Math.min(limit, MAX_RESULTS)),
        search_lang: getBraveLanguage(q, taskLanguage),
        result_filter: "web",
        text_decorations: "false",
      }),
      headers: { "x-subscription-token": key },
    }),
    parseHits: (reply) => replySchema.parse(reply).web?.results ?? [],
    parseSettingsError({ status, headers }, body) {
      if (status === 401 || status === 403 || /SUBSCRIPTION_TOKEN_INVALID|OPTION_NOT_IN_PLAN/.test(body))
        return messages.badKey("Brave", "BRAVE_API_KEY");
      // A monthly limit of 0 means that there is none.
      const isQuotaExhausted =
        parseRateLimitHeader(headers, "remaining")[1] === 0 && parseRateLimitHeader(headers, "limit")[1] !== 0;
      return status === 402 || body.includes("QUOTA_LIMITED") || (status === 429 && isQuotaExhausted)
        ? messages.quota("Brave")
        : null;
    },
    rateLimitMessage: messages.rateLimited("Brave"),
    parseWaitMs: (headers) => (parseRateLimitHeader(headers, "reset")[0] ?? 0) * 1000 || undefined,
  };
}

/** `base` may end in a slash, or in `path` itself. */
function buildEndpointUrl(base: string, path: string, parameters: Record<string, string | undefined> = {}): URL {
  const bare = base.replace(/\/$/, "");
  const url = new URL(bare.endsWith(path) ? bare : bare + path);
  for (const [name, value] of Object.entries(parameters)) if (value !== undefined) url.searchParams.set(name, value);
  return url;
}
