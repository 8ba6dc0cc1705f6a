import { setTimeout as sleep } from "node:timers/promises";
import robotsParser, { type Robots } from "robots-parser";
import { type Download, downloadGrantedUrl, MAX_REDIRECTS } from "../../access/download.ts";
import { getHttpFailure } from "../../access/http-response.ts";
import { redactUrl } from "../../access/redact-url.ts";
import { CallsheetError } from "../../messages/callsheet-error.ts";
import { webMessages } from "../../messages/retrieval.ts";
import { sourceMessages } from "../../messages/sources.ts";
import { raceWithSignal } from "../../models/race-with-signal.ts";
import type { Settings } from "../../settings/settings.ts";
import type { Store } from "../../store/store.ts";
import type { WebSessionOptions } from "../searcher.ts";

const MAX_ATTEMPTS = 3;
const BUSY_STATUSES = [429, 502, 503, 504];

type KeyedMutex = <Value>(key: string, signal: AbortSignal, operation: () => Promise<Value>) => Promise<Value>;

/** Serializes operations that share a key. An aborted caller rejects immediately, without affecting the others. */
function createKeyedMutex(): KeyedMutex {
  const queueTails = new Map<string, Promise<unknown>>();
  return (key, signal, operation) => {
    const result = (queueTails.get(key) ?? Promise.resolve()).then(() => {
      signal.throwIfAborted();
      return operation();
    });
    const last: Promise<unknown> = result
      .catch(() => {})
      .then(() => queueTails.get(key) === last && queueTails.delete(key));
    queueTails.set(key, last);
    return raceWithSignal(result, signal);
  };
}

interface RateLimitOptions {
  host: string;
  /** The name of the requested resource, for messages. */
  name: string;
  /** The minimum delay before the next request to `host`. */
  pauseMs: number;
  /** A request that would have to wait longer fails at once. */
  maxWaitMs: number;
  signal: AbortSignal;
}

type RateLimiter = <Value>(options: RateLimitOptions, request: () => Promise<Value>) => Promise<Value>;

/** Allows one request at a time per host. A busy host is retried after its Retry-After, or with exponential backoff. */
export function createRateLimiter(firstWaitMs: number): RateLimiter {
  const runExclusive = createKeyedMutex();
  const availableTimes = new Map<string, number>();
  const delayHost = (host: string, waitMs: number): void => {
    for (const [each, time] of availableTimes) if (time <= Date.now()) availableTimes.delete(each);
    availableTimes.set(host, Date.now() + waitMs);
  };

  return ({ host, name, pauseMs, maxWaitMs, signal }, request) =>
    runExclusive(host, signal, async () => {
      for (let attempt = 1; ; attempt++) {
        const waitMs = (availableTimes.get(host) ?? 0) - Date.now();
        if (waitMs > maxWaitMs)
          throw new CallsheetError("source", webMessages.askedToWait(name, Math.ceil(waitMs / 1000)));
        if (waitMs > 0) await sleep(waitMs, undefined, { signal });
        let retryDelayMs = 0;
        try {
          return await request();
        } catch (error) {
          const failure = getHttpFailure(error);
          if (!failure || !BUSY_STATUSES.includes(failure.status)) throw error;
          retryDelayMs = failure.waitMs ?? Math.min(maxWaitMs, firstWaitMs * 2 ** (attempt - 1));
          if (attempt === MAX_ATTEMPTS) throw error;
        } finally {
          delayHost(host, Math.max(pauseMs, retryDelayMs));
        }
      }
    });
}

const USER_AGENT = "Callsheet";
const DOWNLOAD_MEGABYTES = 20;
const ROBOTS_MEGABYTES = 1;
const MAX_WAIT_MS = 20_000;
const ROBOTS_TTL_MS = 60 * 60 * 1000;
const ROBOTS_ERROR_TTL_MS = 60 * 1000;

type RobotsResult = Robots | CallsheetError;
type Caller = Pick<WebSessionOptions, "signal" | "assertAllowed">;

/** The per-host state of a process: rate limits and robots.txt rules. */
export interface HostClient {
  runRateLimited: RateLimiter;
  runExclusive: KeyedMutex;
  /** Whether the host is in `privateHosts`, and so may have a private address. */
  isListed(url: URL): boolean;
  /** One rate-limited request. A redirect is returned as `next`, since its target needs its own checks. */
  fetch(url: URL, caller: Caller, options: { obeysRobots: boolean }): Promise<Download>;
}

/** The dependencies of a web search or page fetch. */
export interface WebContext extends WebSessionOptions {
  settings: Settings;
  store: Store;
  hosts: HostClient;
}

export function createHostClient({ privateHosts, fetchPauseSeconds, home }: Settings): HostClient {
  const defaultPauseMs = fetchPauseSeconds * 1000;
  const runRateLimited = createRateLimiter(defaultPauseMs);
  const runExclusive = createKeyedMutex();
  const robotsCache = new Map<string, { rules: RobotsResult; until: number }>();

  const isListed = ({ hostname }: URL): boolean =>
    privateHosts.some((host) => (host.startsWith("*.") ? hostname.endsWith(host.slice(1)) : hostname === host));

  const downloadUrl = (url: URL, { signal }: Caller, maxMegabytes: number, delaySeconds = 0): Promise<Download> => {
    const pauseMs = Math.max(defaultPauseMs, delaySeconds * 1000);
    const maxWaitMs = Math.max(MAX_WAIT_MS, defaultPauseMs);
    // Any directory grant allows only public hosts.
    const grant = isListed(url) ? "anywhere" : { folder: home };
    return runRateLimited({ host: url.hostname, name: redactUrl(url), pauseMs, maxWaitMs, signal }, () =>
      downloadGrantedUrl(url.href, { grant, maxMegabytes, isRedirectManual: true, signal }),
    );
  };

  const fetchRobotsText = async (first: URL, caller: Caller): Promise<string> => {
    for (let url = first, redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const { bytes, redirectUrl: next } = await downloadUrl(url, caller, ROBOTS_MEGABYTES);
      if (!next) return new TextDecoder().decode(bytes);
      url = new URL(next);
      caller.assertAllowed("web_fetch", url, { url: url.href });
    }
    throw new CallsheetError("source", sourceMessages.tooManyRedirects(first.href, MAX_REDIRECTS));
  };

  // RFC 9309: a missing robots.txt allows everything, and an unreachable one allows nothing.
  const readRules = async (url: URL, caller: Caller): Promise<RobotsResult> => {
    try {
      return robotsParser(url.href, normalizePercentEncoding(await fetchRobotsText(url, caller)));
    } catch (error) {
      if (!(error instanceof CallsheetError) || error.code === "access") throw error;
      const status = getHttpFailure(error)?.status ?? 500;
      return status < 500 && status !== 429 ? robotsParser(url.href, "") : error;
    }
  };

  const getRobotsRules = ({ origin }: URL, caller: Caller): Promise<RobotsResult> =>
    runExclusive(origin, caller.signal, async () => {
      for (const [each, { until }] of robotsCache) if (until < Date.now()) robotsCache.delete(each);
      const cached = robotsCache.get(origin);
      if (cached) return cached.rules;
      const rules = await readRules(new URL("/robots.txt", origin), caller);
      robotsCache.set(origin, {
        rules,
        until: Date.now() + (rules instanceof Error ? ROBOTS_ERROR_TTL_MS : ROBOTS_TTL_MS),
      });
      return rules;
    });

  return {
    runRateLimited,
    runExclusive,
    isListed,
    async fetch(url, caller, { obeysRobots }) {
      const name = redactUrl(url);
      try {
        const rules = obeysRobots ? await getRobotsRules(url, caller) : null;
        if (rules instanceof Error)
          throw new CallsheetError("source", webMessages.noRobots(name, rules.localizedMessage));
        const address = url.origin + normalizePercentEncoding(url.pathname + url.search);
        if (rules?.isDisallowed(address, USER_AGENT)) throw new CallsheetError("source", webMessages.disallowed(name));
        return await downloadUrl(url, caller, DOWNLOAD_MEGABYTES, rules?.getCrawlDelay(USER_AGENT));
      } catch (error) {
        // A policy denial has its rule as `cause`; any other access error is due to a private address.
        const isPrivate = error instanceof CallsheetError && error.code === "access" && !error.cause;
        throw isPrivate ? new CallsheetError("access", webMessages.privateHost(name)) : error;
      }
    },
  };
}

/** RFC 9309 compares `%7E` as `~`, which the parser does not; and it escapes characters such as `[` only in rules. */
function normalizePercentEncoding(text: string): string {
  return text.replace(/%[2-7][\da-f]|[[\]|^{}`'\\]/gi, (match) => {
    if (match.length === 1) return `%${match.charCodeAt(0).toString(16)}`;
    const character = decodeURIComponent(match);
    return /[\w.~-]/.test(character) ? character : match;
  });
}
