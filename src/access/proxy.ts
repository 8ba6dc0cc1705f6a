import { writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { isIPv6 } from "node:net";
import { join } from "node:path";
import { Agent, type Dispatcher, Pool, ProxyAgent } from "undici";
import { getProxyUrl, listNoProxyEntries, matchesNoProxyEntry } from "./address-rules.ts";

const MAX_SAME_ORIGIN_REDIRECTS = 5;

let sharedDispatcher: Dispatcher | undefined;

/** An undici `Agent` that sends each origin's requests through the proxy that the environment names for it, if any. */
export function createDispatcher(options: Agent.Options = {}): Dispatcher {
  return new Agent({
    ...options,
    factory(origin, poolOptions: object) {
      const uri = getProxyUrl(new URL(origin));
      if (!uri) return new Pool(origin, poolOptions);
      // Proxies commonly allow CONNECT only to port 443, so plain HTTP is not tunnelled.
      return new ProxyAgent({
        uri,
        proxyTunnel: false,
        proxyTls: { timeout: options.connectTimeout },
        factory: (target, connection: object) => new Pool(target, { ...poolOptions, ...connection }),
      });
    },
  });
}

/** Tunnels to `address` instead of `url`'s hostname, so that the proxy cannot resolve the name to an unchecked address. */
export function createPinnedDispatcher(proxyUrl: string, url: URL, address: string): Dispatcher {
  const target = new URL(url.origin);
  target.hostname = isIPv6(address) ? `[${address}]` : address;
  // undici takes the TLS server name, and so the name that the certificate must have, from the Host header.
  return new ProxyAgent(proxyUrl).compose(
    (dispatch) => (request, handler) =>
      dispatch({ ...request, origin: target.origin, headers: { ...Object(request.headers), host: url.host } }, handler),
  );
}

/**
 * `fetch` for a service that the user configured. It uses the environment's proxy, and returns a redirect to another
 * origin instead of following it, since headers and bodies carry keys and the user's text.
 */
export async function fetchWithProxy(input: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  let url = new URL(input instanceof Request ? input.url : input);
  const connection: object = getProxyUrl(url) ? { dispatcher: (sharedDispatcher ??= createDispatcher()) } : {};
  if (input instanceof Request || (init.redirect ?? "follow") !== "follow")
    return fetch(input, { ...init, ...connection, redirect: init.redirect === "error" ? "error" : "manual" });

  const redirectStatuses = (init.method ?? "GET").toUpperCase() === "GET" ? [301, 302, 303, 307, 308] : [307, 308];
  for (let redirectCount = 0; ; redirectCount++) {
    const response = await fetch(url, { ...init, ...connection, redirect: "manual" });
    const location = redirectStatuses.includes(response.status) ? response.headers.get("location") : null;
    const next = location !== null && URL.canParse(location, url.href) ? new URL(location, url) : null;
    if (next?.origin !== url.origin || redirectCount === MAX_SAME_ORIGIN_REDIRECTS) return response;
    await response.body?.cancel();
    url = next;
  }
}

/**
 * The arguments and variables that make `fetch` in a child Node process follow the same proxy rules. Writes a preload
 * script to `directory`. The proxy URLs, which may hold a password, are passed only in the environment.
 */
export async function prepareChildProxy(
  directory: string,
): Promise<{ nodeArgs: string[]; env: Record<string, string> }> {
  const proxyEnv = { ...process.env, no_proxy: "", NO_PROXY: "" };
  const entries = listNoProxyEntries(process.env);
  const getProxy = (scheme: string): string => getProxyUrl(new URL(`${scheme}://host`), proxyEnv) ?? "";
  if (entries.includes("*") || !getProxy("https")) return { nodeArgs: [], env: {} };
  const resolveModule = (name: string): string => JSON.stringify(createRequire(import.meta.url).resolve(name));
  const preloadPath = join(directory, "proxy.cjs");
  await writeFile(
    preloadPath,
    `const { Agent, Pool, ProxyAgent, setGlobalDispatcher } = require(${resolveModule("undici")});
const ipaddr = require(${resolveModule("ipaddr.js")});
const matchesEntry = ${matchesNoProxyEntry.toString()};
setGlobalDispatcher(new Agent({ factory(origin, options) {
  const url = new URL(origin);
  const isDirect = process.env.no_proxy.split(",").some((entry) => matchesEntry(url, entry, ipaddr));
  const uri = isDirect ? "" : process.env[url.protocol.replace(":", "_proxy")];
  return uri ? new ProxyAgent({ uri, proxyTunnel: false }) : new Pool(origin, options);
} }));`,
  );
  const env = { https_proxy: getProxy("https"), http_proxy: getProxy("http"), no_proxy: entries.join() };
  return { nodeArgs: ["--require", preloadPath], env };
}
