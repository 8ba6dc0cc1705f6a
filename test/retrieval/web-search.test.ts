import type { IncomingHttpHeaders } from "node:http";
import { text } from "node:stream/consumers";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, test } from "vitest";
import { z } from "zod";
import { webMessages } from "../../src/messages/retrieval.ts";
import { parseToolHits } from "../../src/retrieval/web/search-services.ts";
import type { Settings } from "../../src/settings/settings.ts";
import { startHttpServer } from "../support/http-server.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { freezeClock, skipDelays } from "../support/timing.ts";
import { createScopeFactory, startSite } from "./web-support.ts";

const KEY = "key-0123456789";
const HIT = { reference: "https://example.com/tides", title: "Tides", snippet: "Sun & moon" };
const RESULT = { url: HIT.reference, title: "Tides", content: "Sun & moon" };
const SETTINGS = {
  SearXNG: (url: string) => ({ searxngUrl: `${url}/` }),
  Tavily: (url: string) => ({ tavilyUrl: url, tavilyApiKey: KEY }),
  Brave: (url: string) => ({ braveUrl: url, braveApiKey: KEY }),
};
type Reply = [status: number, body: unknown, headers?: Record<string, string>];

/** A service that gives these replies in turn, and then the last for ever. */
async function startSearchService(name: keyof typeof SETTINGS, ...replies: Reply[]) {
  const requests: { url: URL; headers: IncomingHttpHeaders; body: string }[] = [];
  const origin = await startHttpServer((request, response) => {
    void text(request).then((sent) => {
      const [status, body, headers] = replies[requests.length] ?? replies.at(-1)!;
      requests.push({
        url: new URL(request.url!, origin),
        headers: request.headers,
        body: sent,
      });
      response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
    });
  });
  const { searchers } = await createScopeFactory(SETTINGS[name](origin))();
  expect(searchers.map((searcher) => searcher.name)).toEqual([name]);
  const search = (query = "tides", options = {}) => searchers[0]!.search(query, { limit: 5, ...options });
  return { requests, search };
}

test("SearXNG is asked for JSON, for papers first, and never for a bang", async () => {
  const none = { results: [], unresponsive_engines: [["arxiv", "timeout"]] };
  const { search, requests } = await startSearchService("SearXNG", [200, none], [200, { results: [RESULT] }]);
  expect(await search("!!g tides :fr", { scholarly: true })).toEqual([HIT]);
  expect(requests.map(({ url }) => url.pathname + url.search)).toEqual([
    "/search?q=g+tides+fr&format=json&categories=science",
    "/search?q=g+tides+fr&format=json&categories=general",
  ]);
});

test("an answer that is too large is refused by its limit, and not asked for again", async () => {
  const { search, requests } = await startSearchService("SearXNG", [
    200,
    JSON.stringify({ results: [RESULT] }).padEnd(5e6 + 1),
  ]);
  await expect(search()).rejects.toThrow(webMessages.responseTooLarge("SearXNG", 5).en);
  expect(requests).toHaveLength(1);
});

test("Tavily gets a bearer key, at most 400 characters and 20 results, and scholarly sites", async () => {
  const { search, requests } = await startSearchService("Tavily", [200, { results: [RESULT] }]);
  expect(await search("潮".repeat(500), { limit: 50, scholarly: true })).toEqual([HIT]);
  expect(requests[0]!.headers.authorization).toBe(`Bearer ${KEY}`);
  expect(JSON.parse(requests[0]!.body)).toMatchObject({
    query: "潮".repeat(400),
    max_results: 20,
    include_domains: expect.arrayContaining(["arxiv.org"]),
  });
});

test("Brave gets its token and at most 50 words, and its hits become plain, distinct web pages", async () => {
  const results = [
    { url: `${HIT.reference}?utm_source=b`, title: "Tides", description: "<strong>Sun</strong> &amp;\nmoon" },
    { url: `${HIT.reference}#again`, title: null },
    { url: "file:///notes.md", title: "Notes" },
  ];
  const replies: Reply[] = [
    [200, { type: "search", web: { results } }],
    [200, { type: "search" }],
  ];
  const { search, requests } = await startSearchService("Brave", ...replies);
  expect(await search("sea ".repeat(60))).toEqual([HIT]);
  const { url, headers } = requests[0]!;
  expect([url.pathname, headers["x-subscription-token"]]).toEqual(["/res/v1/web/search", KEY]);
  expect(url.searchParams.get("q")!.split(" ")).toHaveLength(50);
  expect([await search("nothing"), await search(" ? ")]).toEqual([[], []]);
  expect(requests).toHaveLength(2);
});

test.each([
  ["Tavily", { "retry-after": "3" }],
  ["Brave", { "x-ratelimit-limit": "50, 0", "x-ratelimit-remaining": "0, 0", "x-ratelimit-reset": "3, 9000" }],
] as const)("%s is retried after its rate limit's delay", async (name, headers) => {
  const { search, requests } = await startSearchService(
    name,
    [429, {}, headers],
    [200, { type: "search", results: [] }],
  );
  freezeClock();
  const getDelaysMs = skipDelays();
  expect(await search()).toEqual([]);
  expect([requests.length, getDelaysMs().includes(3000)]).toEqual([2, true]);
});

const SPENT = { "x-ratelimit-limit": "1, 2000", "x-ratelimit-remaining": "1, 0" };
test.each<[keyof typeof SETTINGS, Reply, string, number]>([
  ["SearXNG", [403, ""], "search.formats", 1],
  ["SearXNG", [429, ""], "server.limiter", 3],
  ["SearXNG", [200, "<html>"], "CALLSHEET_SEARXNG_URL", 1],
  ["SearXNG", [200, { results: [], unresponsive_engines: [["google", "CAPTCHA"]] }], "google: CAPTCHA", 1],
  ["Tavily", [401, { detail: { error: KEY } }], "TAVILY_API_KEY", 1],
  ["Tavily", [432, {}], webMessages.quota("Tavily").en, 1],
  ["Tavily", [400, { detail: { error: `Bad ${KEY}` } }], "Bad [key]", 1],
  ["Tavily", [307, "", { location: "/elsewhere" }], "CALLSHEET_TAVILY_URL", 1],
  ["Tavily", [429, {}, { "retry-after": "600" }], "600", 1],
  ["Brave", [422, { error: { code: "SUBSCRIPTION_TOKEN_INVALID" } }], "BRAVE_API_KEY", 1],
  ["Brave", [429, {}, SPENT], webMessages.quota("Brave").en, 1],
  ["Brave", [429, { error: { code: "QUOTA_LIMITED" } }], webMessages.quota("Brave").en, 1],
  ["Brave", [503, ""], "HTTP 503", 3],
])("%s's reply %j is reported as %j", async (name, reply, expectedMessage, attemptCount) => {
  const { search, requests } = await startSearchService(name, reply);
  await expect(search()).rejects.toThrow(expectedMessage);
  expect(requests).toHaveLength(attemptCount);
});

test("a task does not search twice, at once or after a restart, but another task does", async () => {
  const { options, searches } = await startSite({ "/a": "# Tides\n\nThe tide rises twice a day." });
  const home = createTempDirectory();
  const [searcher] = (await createScopeFactory({ ...options, home })()).searchers;
  const [hits] = await Promise.all([1, 2].map(() => searcher!.search("tides", { limit: 3 })));
  expect((await searcher!.read(hits![0]!.reference)).source.title).toBe("Tides");
  for (const [id, count] of [
    ["task", 1],
    ["other", 2],
  ] as const) {
    const { searchers } = await createScopeFactory({ ...options, home })({ id });
    expect(await searchers[0]!.search("tides", { limit: 3 })).toEqual(hits);
    expect(searches).toHaveLength(count);
  }
});

test.each([
  JSON.stringify({ url: "https://example.com/search", data: { results: [RESULT, RESULT] } }),
  [RESULT, RESULT].map((each) => JSON.stringify(each, null, 2)).join("\n"),
  `Results:\n\n${`Title: Tides\nDescription: Sun & moon\nURL: ${HIT.reference}\n\n`.repeat(2)}`,
  `Found 2:\n\n${`1. Tides\n   URL: ${HIT.reference}\n   Summary: Sun & moon\n`.repeat(2)}`,
  `- [Tides](${HIT.reference}): Sun & moon\n`.repeat(2),
])("hits are found in a tool's result %j", (result) => {
  expect(parseToolHits(result)).toEqual([HIT, HIT]);
});

async function startToolSearch(settings: Partial<Settings> = {}) {
  const calls: unknown[] = [];
  const url = await startHttpServer((request, response) => {
    const server = new McpServer({ name: "finder", version: "1" });
    server.registerTool("search", { inputSchema: { q: z.string(), count: z.number().max(10).optional() } }, (input) => {
      calls.push(input);
      if (input.q === "fail") throw new Error(`No credit for ${KEY}`);
      return { content: [{ type: "text", text: JSON.stringify([RESULT]) }] };
    });
    server.registerTool("add", { inputSchema: { a: z.number() } }, () => ({ content: [] }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    void server.connect(transport).then(() => transport.handleRequest(request, response));
  });
  const mcpServers = { finder: { url, headers: { Authorization: `Bearer ${KEY}` } } };
  const home = createTempDirectory({ "config.json": JSON.stringify({ mcpServers, searchTool: "finder__search" }) });
  const { searchers } = await createScopeFactory({ home, ...settings })();
  return { calls, search: (query = "tides", limit = 5) => searchers[0]!.search(query, { limit }) };
}

test("an MCP tool searches by its own parameters, and its errors show no key", async () => {
  const { search, calls } = await startToolSearch();
  expect([await search(), await search("moon", 15)]).toEqual([[HIT], [HIT]]);
  expect(calls).toEqual([{ q: "tides", count: 5 }, { q: "moon" }]);
  await expect(search("fail")).rejects.toThrow("No credit for [key]");
});

test.each<[Partial<Settings>, string]>([
  [{ policy: [{ tool: "finder__*", decision: "deny" }] }, '"decision":"deny"'],
  [{ policy: [{ effect: "network", decision: "deny" }] }, '"decision":"deny"'],
  [{ searchTool: "search" }, "finder__search, finder__add"],
  [{ searchTool: "finder__add" }, webMessages.notASearchTool("finder__add").en],
])("with %j, no MCP tool is called", async (settings, expectedMessage) => {
  const { search, calls } = await startToolSearch(settings);
  await expect(search()).rejects.toThrow(expectedMessage);
  expect(calls).toEqual([]);
});
