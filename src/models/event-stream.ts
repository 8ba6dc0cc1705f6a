import { STATUS_CODES } from "node:http";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { createParser } from "eventsource-parser";
import { request } from "undici";
import { createDispatcher } from "../access/proxy.ts";
import { CONNECT_TIMEOUT_MS } from "./connection.ts";
import { MAX_REPLY_MEGABYTES } from "./diagnosis.ts";

const MAX_READ_DELAY_MS = 250;
const MAX_ERROR_CHARACTERS = 2000;
/** How long a response may stay open after `[DONE]`. One that ends in time leaves its connection reusable. */
const DRAIN_TIMEOUT_MS = 1000;

interface EventRequest {
  headers: Record<string, string | undefined>;
  body: string;
  signal: AbortSignal;
}

/**
 * Returns a function that posts a request and yields its JSON events, one batch per read. The JSON response of a server
 * that ignores `stream` is one event. An error status and an error event are both thrown.
 */
export function createEventStreamer(): <Event>(url: string, options: EventRequest) => AsyncGenerator<Event[]> {
  // `readReply` enforces the timeouts, since a busy server may queue a request for minutes.
  const dispatcher = createDispatcher({
    headersTimeout: 0,
    bodyTimeout: 0,
    connectTimeout: CONNECT_TIMEOUT_MS,
    maxResponseSize: MAX_REPLY_MEGABYTES * 1e6,
  });
  let openStreamCount = 0;

  return async function* streamEvents<Event>(url: string, options: EventRequest): AsyncGenerator<Event[]> {
    // undici's proxy agent adds `host` to the object that it is given.
    const response = await request(url, { ...options, headers: { ...options.headers }, method: "POST", dispatcher });
    if (response.statusCode >= 300) throw createHttpError(await response.body.text(), response);
    if (response.headers["content-type"]?.includes("application/json"))
      return yield [parseEvent<Event>(await response.body.text())];

    const events: Event[] = [];
    let isDone = false;
    const parser = createParser({
      onEvent({ event, data }) {
        if (isDone) return;
        if (event === "error") throw createHttpError(data);
        isDone = data.trim() === "[DONE]";
        if (!isDone && data.trim() !== "") events.push(parseEvent(data));
      },
      // Until late 2025, llama.cpp sent errors in an SSE field named `error`.
      onError({ field, value = "" }) {
        if (field === "error") throw createHttpError(value);
      },
    });
    const decoder = new TextDecoder();
    openStreamCount += 1;
    try {
      for await (const bytes of response.body.iterator({ destroyOnReturn: false })) {
        parser.feed(decoder.decode(bytes, { stream: true }));
        if (events.length > 0) yield events.splice(0);
        if (isDone) return;
        // The consumer's cost is per batch, so concurrent streams are read less often. A single stream is not delayed.
        if (openStreamCount > 1 && !response.body.readableEnded)
          await sleep(Math.min(openStreamCount, MAX_READ_DELAY_MS));
      }
      try {
        // Some servers omit the blank line after the last event.
        parser.feed("\n\n");
      } catch (error) {
        // An event that was cut off is dropped, so the reply is reported as incomplete.
        if (!(error instanceof SyntaxError)) throw error;
      }
      if (events.length > 0) yield events;
    } finally {
      openStreamCount -= 1;
      closeBody(response.body, isDone);
    }
  };
}

function closeBody(body: Readable, shouldDrain: boolean): void {
  // undici reports destroying an unfinished body as an error.
  body.on("error", () => {});
  if (!shouldDrain || body.destroyed) return void body.destroy();
  const timer = setTimeout(() => body.destroy(), DRAIN_TIMEOUT_MS).unref();
  body.once("close", () => clearTimeout(timer)).resume();
}

function parseEvent<Event>(data: string): Event {
  const event = JSON.parse(data);
  if (event.error || event.type === "error" || event.object === "error") throw createHttpError(data);
  if (event.response?.error) throw createHttpError(JSON.stringify(event.response));
  if (event.choices?.[0]?.error) throw createHttpError(JSON.stringify(event.choices[0]));
  return event;
}

/** An error inside a stream has no `response`; llama.cpp, vLLM and OpenRouter give the HTTP status as its `code`. */
function createHttpError(body: string, response?: { statusCode: number; headers: Record<string, unknown> }): Error {
  let failure: { message?: unknown; code?: unknown; metadata?: { raw?: unknown } } | string;
  try {
    // Gemini wraps the error in an array.
    const json = JSON.parse(body);
    failure = [json].flat()[0].error ?? json;
  } catch {
    failure = body;
  }
  const { message = body, code, metadata } = typeof failure === "string" ? { message: failure } : failure;
  // OpenRouter's own message is generic; the upstream provider's is in `metadata.raw`.
  const parts = [message, metadata?.raw ?? []]
    .flat()
    .map((part) => (typeof part === "string" ? part : JSON.stringify(part)));
  const status = response?.statusCode ?? (typeof code === "number" && code >= 400 && code < 600 ? code : 500);
  const retryHeaders = Object.entries(response?.headers ?? {}).filter(([name]) => name.startsWith("retry-after"));
  const headers = new Headers(retryHeaders.map(([name, value]): [string, string] => [name, String(value)]));
  const text = parts.join(" ").slice(0, MAX_ERROR_CHARACTERS) || STATUS_CODES[status];
  // Gemini's `google.rpc.RetryInfo`.
  const retryDelay = /"retryDelay":\s*"([\d.]+s)"/.exec(body)?.[1];
  return Object.assign(new Error(`${status} ${text}`), { status, code, headers, retryDelay });
}
