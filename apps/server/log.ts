import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";
import { type Logger, pino, stdTimeFunctions } from "pino";
import { CallsheetError } from "../../src/messages/callsheet-error.ts";

/** Matches only server-generated id formats: the rest of a URL is client text or a signature. */
const RESOURCE_ID_PATTERN = /^\/api\/(?:threads\/(?<thread>[\da-f-]{36})|tasks\/(?<task>[a-z]+-\d+))(?:\/|$)/;

export type Log = Logger;
export type LogLevel = "debug" | "info" | "warn" | "error" | "silent";

/** Logs JSON lines to standard error. Callers pass ids and numbers, and an exception as `error`. */
export function createLogger(level: LogLevel): Log {
  const formatters = { level: (label: string): object => ({ level: label }) };
  return pino(
    { level, formatters, timestamp: stdTimeFunctions.isoTime, serializers: { error: serializeError } },
    process.stderr,
  );
}

/** An error message may contain user text or a key, so only the messages of store errors are logged. */
function serializeError(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  const { name, message, stack = "" } = error;
  const code: unknown = Reflect.get(error, "code");
  if (error instanceof CallsheetError && code === "store") return { type: name, code, message };
  const frames = stack.slice(stack.indexOf(message) + message.length).match(/^ +at .*/gm) ?? [];
  return { type: name, code, stack: frames.map((frame) => frame.trim()) };
}

/** Logs one line per request. Successful GET requests are frequent, so they are logged at `debug`. */
export function logRequests(log: Log): MiddlewareHandler<{ Bindings: HttpBindings }> {
  return ({ req, env: { outgoing } }, next) => {
    const startTime = performance.now();
    outgoing.once("close", () => {
      const { method, path, matchedRoutes } = req;
      const status = outgoing.statusCode;
      const route = matchedRoutes.find((matchedRoute) => matchedRoute.path.startsWith("/api/"))?.path;
      const milliseconds = Math.round(performance.now() - startTime);
      const fields = { method, route, ...RESOURCE_ID_PATTERN.exec(path)?.groups, status, milliseconds };
      log[method === "GET" && status < 400 ? "debug" : "info"](fields, "request");
    });
    return next();
  };
}
