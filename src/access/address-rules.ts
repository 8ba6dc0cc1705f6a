import ipaddr from "ipaddr.js";
import { CallsheetError } from "../messages/callsheet-error.ts";
import { privacyMessages } from "../messages/settings.ts";
import type { Grant } from "./grant.ts";

/** On a proxy these names would mean the proxy's own machine. */
const LOOPBACK_ENTRIES = ["localhost", "127.0.0.1", "127.0.0.0/8", "0.0.0.0", "::1"];
const PROXY_PROTOCOLS = ["http:", "https:", "socks5:"];

/** True for every IP address that is not on the public internet, in any notation, and for an invalid `address`. */
export function isPrivateAddress(address: string): boolean {
  if (!ipaddr.isValid(address)) return true;
  const parsed = ipaddr.process(address);
  // Public IPv6 is 2000::/3; the rest includes forms that wrap an IPv4 address.
  return parsed.range() !== "unicast" || (parsed.kind() === "ipv6" && !parsed.match(ipaddr.parseCIDR("2000::/3")));
}

interface RequestChain {
  grant: Grant;
  /** The addresses of earlier requests in the redirect chain. Null is a host that only the proxy could resolve. */
  previousAddresses: (string | null)[];
}

/** Whether a request may connect to a host with `addresses`, given the grant and the redirects in `chain`. */
export function canConnect(addresses: string[], chain: RequestChain): boolean {
  return !addresses.some(isPrivateAddress) || canReachPrivateAddress(chain);
}

function canReachPrivateAddress({ grant, previousAddresses }: RequestChain): boolean {
  return grant === "anywhere" && previousAddresses.every((address) => address !== null && isPrivateAddress(address));
}

/**
 * What a proxy is asked to connect to, given the `addresses` that the host resolves to here. The proxy may resolve a
 * hostname differently, so it gets the name only where any address is permitted; otherwise it gets a checked address.
 */
export function selectProxyTarget(
  addresses: string[],
  chain: RequestChain & { isFirstHost: boolean },
): { type: "hostname" | "private" | "unresolved" } | { type: "address"; address: string } {
  if (!canConnect(addresses, chain)) return { type: "private" };
  if (canReachPrivateAddress(chain) || (chain.grant === "anywhere" && chain.isFirstHost)) return { type: "hostname" };
  const [address] = addresses;
  return address === undefined ? { type: "unresolved" } : { type: "address", address };
}

/** The proxy for `url` according to `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`, or null for a direct connection. */
export function getProxyUrl(url: URL, env: NodeJS.ProcessEnv = process.env): string | null {
  const variables = [...(url.protocol === "https:" ? ["https_proxy", "HTTPS_PROXY"] : []), "http_proxy", "HTTP_PROXY"];
  const variable = variables.find((name) => env[name]?.trim());
  if (!variable) return null;
  if (listNoProxyEntries(env).some((entry) => matchesNoProxyEntry(url, entry, ipaddr))) return null;

  const value = env[variable]?.trim() ?? "";
  const proxyUrl = value.includes("://") ? value : `http://${value}`;
  if (URL.canParse(proxyUrl) && PROXY_PROTOCOLS.includes(new URL(proxyUrl).protocol)) return proxyUrl;
  throw new CallsheetError("settings", privacyMessages.invalidProxy(variable));
}

/** The hosts that are reached directly: those of `NO_PROXY`, and this machine. */
export function listNoProxyEntries(env: NodeJS.ProcessEnv): string[] {
  return [...LOOPBACK_ENTRIES, ...(env.no_proxy || env.NO_PROXY || "").toLowerCase().split(/[\s,]+/)];
}

/**
 * `entry` is `*`, a CIDR range, or an IP address or domain (with its subdomains) and an optional port. The source of
 * this function also runs in child processes, so it may refer only to its parameters.
 */
export function matchesNoProxyEntry(url: URL, entry: string, ip: typeof ipaddr): boolean {
  if (entry === "*") return true;
  const hostname = url.hostname.replace(/^\[|\]$|\.$/g, "");
  const address = ip.isValid(hostname) ? ip.process(hostname) : null;
  if (ip.isValidCIDR(entry)) {
    const range = ip.parseCIDR(entry);
    return address?.kind() === range[0].kind() && address.match(range);
  }
  const [, host = entry, port] = ip.isValid(entry) ? [] : (/^\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? []);
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  if (address) return ip.isValid(host) && ip.process(host).toString() === address.toString();
  const domain = host.replace(/^\*?\./, "");
  return domain !== "" && (hostname === domain || hostname.endsWith(`.${domain}`));
}
