import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";

/** HTML if it starts with `<`, else Markdown; or a handler, for a page that fails, redirects or is slow. */
export type Page = string | RequestListener;

export interface LoopbackOptions {
  /** Default: there is no robots.txt. */
  robots?: string;
  /** The paths that a query finds. Default: the pages that share its words, those that share most first. */
  search?: (query: string, scholarly: boolean) => string[];
}

const extractWords = (text: string) => text.toLowerCase().match(/[a-z\d]{4,}|[\p{sc=Han}\p{sc=Katakana}]{2}/gu) ?? [];
const getPageText = (page?: Page) => (typeof page === "string" ? page.replace(/<[^>]*>/g, " ").trim() : "");

/** A small web on loopback: the pages by path, robots.txt, and a search over them in SearXNG's form. Call `close`. */
export async function startLoopbackWeb(pages: Record<string, Page>, { robots, search }: LoopbackOptions = {}) {
  /** The path and query of every request, in order. */
  const requests: string[] = [];
  const searches: { query: string; scholarly: boolean }[] = [];

  const findMatchingPaths = (query: string) =>
    Object.keys(pages)
      .map((path) => ({ path, words: new Set(extractWords(getPageText(pages[path]))) }))
      .map(({ path, words }) => ({ path, shared: extractWords(query).filter((word) => words.has(word)).length }))
      .filter(({ shared }) => shared > 0)
      .sort((one, other) => other.shared - one.shared)
      .map(({ path }) => path);

  const server = createServer((request, response) => {
    requests.push(request.url!);
    const { pathname, searchParams } = new URL(request.url!, origin);
    const send = (type: string, body: string) =>
      response.writeHead(200, { "content-type": `${type}; charset=utf-8` }).end(body);
    const page = pages[pathname];
    if (typeof page === "function") return page(request, response);
    if (page !== undefined) return send(page.startsWith("<") ? "text/html" : "text/markdown", page);
    if (pathname === "/robots.txt" && robots !== undefined) return send("text/plain", robots);
    if (pathname !== "/search") return response.writeHead(404).end();

    const searchRequest = {
      query: searchParams.get("q") ?? "",
      scholarly: searchParams.get("categories") === "science",
    };
    searches.push(searchRequest);
    const results = (search ?? findMatchingPaths)(searchRequest.query, searchRequest.scholarly).map((path) => {
      const [title = "", ...rest] = getPageText(pages[path]).split(/\n| {2,}/);
      return {
        url: new URL(path, origin).href,
        title: title.replace(/^# /, ""),
        content: rest.join(" ").slice(0, 300),
      };
    });
    return send("application/json", JSON.stringify({ query: searchRequest.query, results, unresponsive_engines: [] }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin: string = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    origin,
    requests,
    searches,
    /** For `createCallsheet`. */
    options: { searxngUrl: origin, privateHosts: ["127.0.0.1"], fetchPauseSeconds: 0 },
    /** For the command line. */
    env: { CALLSHEET_SEARXNG_URL: origin, CALLSHEET_PRIVATE_HOSTS: "127.0.0.1", CALLSHEET_FETCH_PAUSE_SECONDS: "0" },
    close: () => server.close().closeAllConnections(),
  };
}
