import type { Grant } from "../access/grant.ts";
import type { Source } from "../sources/source.ts";

/** A document that a search found, not yet read. */
export interface SearchHit {
  /** The argument for `Searcher.read`. */
  reference: string;
  title: string;
  snippet: string;
}

/** A source that was read and stored for the task. */
export interface FetchedSource {
  source: Source;
  /** Its id in the store. */
  document: string;
  /** The day on which it was fetched or opened, as 2027-01-31. */
  readOn: string;
  /** The http(s) URLs that its text links to. */
  links: { url: string; label: string }[];
}

/** Search over the user's documents, or over the web through one service. Failures are `CallsheetError`s. */
export interface Searcher {
  /** The display name, such as `SearXNG`. */
  name: string;
  /** Returns hits, best first. `scholarly` prefers papers, if the service supports that. */
  search(query: string, options: { limit: number; scholarly?: boolean }): Promise<SearchHit[]>;
  read: (reference: string) => Promise<FetchedSource>;
}

/** The task and permissions of a web session. */
export interface WebSessionOptions {
  task: string;
  /** The task's BCP 47 tag, for search services that ask for a language. */
  language?: string;
  grant: Grant;
  signal: AbortSignal;
  /** Throws if the user's policy denies this request. Called before each request, redirects included. */
  assertAllowed: (tool: "web_search" | "web_fetch", url: URL, input: Record<string, string>) => void;
  /** Returns the text of an MCP tool's result. */
  callTool: (name: string, query: string, limit: number) => Promise<string>;
}

export interface WebSession {
  searchers: Searcher[];
  /** Reads a page that a search, a page or a model supplied. */
  follow: (url: string) => Promise<FetchedSource>;
  /** Reads a page that the user named. */
  readNamed: (url: string) => Promise<FetchedSource>;
}
