import { createHmac, timingSafeEqual } from "node:crypto";
import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";
import { serverMessages } from "../../src/messages/server.ts";
import { HttpError } from "./http-error.ts";

const HOUR_MILLISECONDS = 3_600_000;
const LOOPBACK_HOST_PATTERN = /^(?:127\.0\.0\.1|localhost)(?::\d+)?$/i;

/** Slide iframes inherit this policy, and need inline styles and images. */
export const PAGE_CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "font-src 'self' data:",
  "media-src 'self' blob:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

/** Headers for every response but the page's own files, so that no content can execute as a page. */
const SECURITY_HEADERS = {
  "content-security-policy": "default-src 'none'; sandbox; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "no-store",
};

function computeHmac(token: string, text: string): string {
  return createHmac("sha256", token).update(text).digest("base64url");
}

/** Compares fixed-length digests, so the timing reveals nothing about `expected`. */
function isTimingSafeEqual(actual: string, expected: string): boolean {
  return timingSafeEqual(Buffer.from(computeHmac("", actual)), Buffer.from(computeHmac("", expected)));
}

/** Returns a URL that needs no token for one to two hours. It is stable for an hour, so a player is not reset. */
export function signUrl(path: string, token: string): string {
  const expires = (Math.floor(Date.now() / HOUR_MILLISECONDS) + 2) * HOUR_MILLISECONDS;
  return `${path}?expires=${expires}&signature=${computeHmac(token, `${expires} ${path}`)}`;
}

/** The Host header is checked because DNS rebinding can make an external name resolve to loopback. */
export function createRequestGuard(token: string, origins: URL[]): MiddlewareHandler<{ Bindings: HttpBindings }> {
  return async ({ req, env }, next) => {
    for (const [name, value] of Object.entries(SECURITY_HEADERS)) env.outgoing.setHeader(name, value);
    const [host = "", origin] = [req.header("host"), req.header("origin")];
    const allowedOrigins = origins.filter((url) => url.host === host.toLowerCase()).map((url) => url.origin);
    if (LOOPBACK_HOST_PATTERN.test(host)) allowedOrigins.push(`http://${host}`);
    if (allowedOrigins.length === 0 || (origin !== undefined && !allowedOrigins.includes(origin)))
      throw new HttpError("foreign", serverMessages.foreign);
    if (!req.path.startsWith("/api/")) return next();

    const bearer = /^Bearer (.+)$/i.exec(req.header("authorization") ?? "")?.[1];
    if (bearer && isTimingSafeEqual(bearer, token)) return next();
    const { expires = "", signature = "" } = req.query();
    const isUnexpired = ["GET", "HEAD"].includes(req.method) && Number(expires) > Date.now();
    if (isUnexpired && isTimingSafeEqual(signature, computeHmac(token, `${expires} ${req.path}`))) return next();
    throw new HttpError("token", serverMessages.token);
  };
}
