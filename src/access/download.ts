import dns from "node:dns";
import { once } from "node:events";
import { isIP, type LookupFunction } from "node:net";
import { unescape } from "node:querystring";
import { Agent, type Dispatcher, fetch, type Response } from "undici";
import { CallsheetError } from "../messages/callsheet-error.ts";
import { privacyMessages } from "../messages/settings.ts";
import { accessMessages, sourceMessages } from "../messages/sources.ts";
import type { Localized } from "../text/localized.ts";
import { canConnect, getProxyUrl, selectProxyTarget } from "./address-rules.ts";
import type { Grant } from "./grant.ts";
import { type HttpFailure, parseRetryAfterMs, readBoundedBody } from "./http-response.ts";
import { createDispatcher, createPinnedDispatcher } from "./proxy.ts";
import { redactUrl } from "./redact-url.ts";

export const MAX_REDIRECTS = 10;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
const REQUEST_HEADERS = {
  "user-agent": "Mozilla/5.0 (compatible; Callsheet)",
  accept: "text/html, text/markdown;q=0.9, text/plain;q=0.8, */*;q=0.5",
};

interface DownloadOptions {
  grant: Grant;
  /** The size limit of the body, after decompression. */
  maxMegabytes: number;
  /** The total timeout, including redirects and the body. Default: 30. */
  timeoutSeconds?: number;
  /** Rejects redirects to another host, for a caller that has approval only for the first. */
  sameHost?: boolean;
  /** Returns a redirect's URL instead of following it, for a caller that checks each URL itself. */
  isRedirectManual?: boolean;
  signal?: AbortSignal;
}

export interface Download {
  bytes: Uint8Array;
  contentType: string;
  url: string;
  redirectUrl?: string;
}

/** Downloads the http(s) URL `address`. Each connection's resolved IP address is checked against `grant`. */
export async function downloadGrantedUrl(
  address: string,
  { grant, maxMegabytes, timeoutSeconds = 30, sameHost, isRedirectManual, signal }: DownloadOptions,
): Promise<Download> {
  const name = redactUrl(address);
  const timeout = AbortSignal.timeout(timeoutSeconds * 1000);
  const combinedSignal = signal ? AbortSignal.any([signal, timeout]) : timeout;
  const previousAddresses: (string | null)[] = [];
  const checkAddresses = (addresses: string[]): CallsheetError | null => {
    if (!canConnect(addresses, { grant, previousAddresses }))
      return new CallsheetError("access", accessMessages.privateAddress(name));
    previousAddresses.push(...addresses);
    return null;
  };
  const dispatchers: Dispatcher[] = [];

  /** A dispatcher for one request to `url`. Throws if the grant does not admit its host. */
  async function openDispatcher(url: URL, first: URL): Promise<Dispatcher> {
    const host = url.hostname.replace(/^\[|\]$/g, "");
    const proxyUrl = getProxyUrl(url);
    if (!proxyUrl) {
      // An IP literal is never looked up.
      const accessError = isIP(host) ? checkAddresses([host]) : null;
      if (accessError) throw accessError;
      return new Agent({ connect: { lookup: createCheckedLookup(checkAddresses) } });
    }
    const addresses = await resolveHost(host, combinedSignal);
    const target = selectProxyTarget(addresses, {
      grant,
      previousAddresses,
      isFirstHost: url.hostname === first.hostname,
    });
    if (target.type === "private") throw new CallsheetError("access", accessMessages.privateAddress(name));
    if (target.type === "unresolved") throw new CallsheetError("source", privacyMessages.unresolvedHost(host));
    previousAddresses.push(...(addresses.length > 0 ? addresses : [null]));
    return target.type === "address" ? createPinnedDispatcher(proxyUrl, url, target.address) : createDispatcher();
  }

  try {
    const first = parseHttpUrl(address);
    let url = first;
    for (let redirectCount = 0; redirectCount <= MAX_REDIRECTS; redirectCount++) {
      const dispatcher = await openDispatcher(url, first);
      dispatchers.push(dispatcher);
      const headers = { ...REQUEST_HEADERS, ...(url.origin === first.origin ? buildAuthorizationHeader(first) : {}) };
      const target = url.origin + url.pathname + url.search;
      const response = await fetch(target, { dispatcher, headers, redirect: "manual", signal: combinedSignal });
      const location = response.headers.get("location");
      if (location === null || !REDIRECT_STATUSES.includes(response.status)) {
        const { ok, status } = response;
        const cause: HttpFailure = { status, waitMs: parseRetryAfterMs(response.headers) };
        if (!ok) throw new CallsheetError("source", describeHttpStatus(name, status), { cause });
        const bytes = await readResponseBody(response, name, maxMegabytes);
        return { bytes, contentType: response.headers.get("content-type") ?? "", url: redactUrl(url) };
      }
      await response.body?.cancel();
      url = parseHttpUrl(location, url);
      if (isRedirectManual) return { bytes: new Uint8Array(), contentType: "", url: name, redirectUrl: url.href };
      // An open redirect could send data to an unapproved host. The error includes the whole query, because a signed
      // download needs it and the first host returns it to anyone who requests that URL.
      if (sameHost && url.hostname !== first.hostname)
        throw new CallsheetError("access", accessMessages.otherHost(name, url.origin + url.pathname + url.search));
    }
    throw new CallsheetError("source", sourceMessages.tooManyRedirects(name, MAX_REDIRECTS));
  } catch (error) {
    signal?.throwIfAborted();
    const cause = error instanceof Error && !(error instanceof CallsheetError) ? (error.cause ?? error) : error;
    if (cause instanceof CallsheetError) throw cause;
    const message = timeout.aborted
      ? sourceMessages.timedOut(name, timeoutSeconds)
      : sourceMessages.unreachable(name, describeCause(cause));
    throw new CallsheetError("source", message, { cause });
  } finally {
    await Promise.all(dispatchers.map((dispatcher) => dispatcher.destroy()));
  }
}

/** The addresses of `host`, IPv4 first. Empty when this machine cannot resolve it, as is common behind a proxy. */
async function resolveHost(host: string, signal: AbortSignal): Promise<string[]> {
  signal.throwIfAborted();
  const answers = await Promise.race([
    dns.promises.lookup(host, { all: true }).catch(() => []),
    once(signal, "abort").then(() => Promise.reject(signal.reason)),
  ]);
  return answers.toSorted((one, other) => one.family - other.family).map(({ address }) => address);
}

function createCheckedLookup(checkAddresses: (addresses: string[]) => Error | null): LookupFunction {
  return (hostname, options, callback) =>
    dns.lookup(hostname, { ...options, all: true }, (error, answers) => {
      const failure = error ?? checkAddresses(answers.map((answer) => answer.address));
      if (failure) callback(failure, []);
      else if (options.all) callback(null, answers);
      else callback(null, answers[0]?.address ?? "", answers[0]?.family);
    });
}

function parseHttpUrl(address: string, base?: URL): URL {
  const url = URL.canParse(address, base?.href) ? new URL(address, base) : null;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  const describe = base ? sourceMessages.invalidRedirect : sourceMessages.invalidUrl;
  throw new CallsheetError("source", describe(redactUrl(base ?? address)));
}

function buildAuthorizationHeader({ username, password }: URL): Record<string, string> {
  if (username === "" && password === "") return {};
  return { authorization: `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString("base64")}` };
}

async function readResponseBody(response: Response, name: string, maxMegabytes: number): Promise<Uint8Array> {
  const isTooLarge = Number(response.headers.get("content-length")) > maxMegabytes * 1e6;
  const bytes = !isTooLarge && (await readBoundedBody(response, maxMegabytes));
  if (!bytes) throw new CallsheetError("source", sourceMessages.tooLarge(name, maxMegabytes));
  return bytes;
}

function describeHttpStatus(name: string, status: number): Localized {
  if (status === 404 || status === 410) return sourceMessages.notFound(name, status);
  return status >= 500 || status === 429
    ? sourceMessages.serverFailed(name, status)
    : sourceMessages.requestRejected(name, status);
}

function describeCause(cause: unknown): string {
  if (!(cause instanceof Error)) return String(cause);
  return "code" in cause ? String(cause.code) : cause.message;
}
