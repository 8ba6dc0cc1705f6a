import type { ThreadEvent } from "../../src/events/events.ts";

export type NumberedEvent = ThreadEvent & { id: number; at: number };

/** A client of the HTTP API. */
export function createApiClient({ url, token }: { url: string; token: string }) {
  const authorization = `Bearer ${token}`;
  async function send(method: string, path: string, body?: object, headers: Record<string, string> = {}) {
    const sent = body instanceof FormData ? body : body && JSON.stringify(body);
    const response = await fetch(`${url}/api${path}`, { method, body: sent, headers: { authorization, ...headers } });
    const text = await response.text();
    const json: any = text && response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : null;
    return { status: response.status, headers: response.headers, text, json };
  }
  async function* events(thread: string, after = 0): AsyncGenerator<NumberedEvent> {
    const headers = { authorization, "last-event-id": String(after) };
    const { body } = await fetch(`${url}/api/threads/${thread}/events`, { headers });
    const decoder = new TextDecoder();
    let rest = "";
    for await (const bytes of body as unknown as AsyncIterable<Uint8Array>) {
      const frames = (rest + decoder.decode(bytes, { stream: true })).split("\n\n");
      rest = frames.pop()!;
      for (const frame of frames) {
        const [, id, data] = /^id: (\d+)\ndata: (.*)$/s.exec(frame) ?? [];
        if (data) yield { ...JSON.parse(data), id: Number(id) };
      }
    }
  }
  /** The events up to the first for which `isLast` is true. */
  async function readUntil(thread: string, isLast: (event: NumberedEvent) => boolean, after = 0) {
    const seen: NumberedEvent[] = [];
    for await (const event of events(thread, after)) {
      seen.push(event);
      if (isLast(event)) break;
    }
    return seen;
  }
  const readToEnd = ({ thread, submission }: { thread: string; submission: string }) =>
    readUntil(thread, (event) => event.type === "end" && event.submission === submission);
  return {
    send,
    events,
    readUntil,
    readToEnd,
    get: async (path: string) => (await send("GET", path)).json,
    open: async (): Promise<string> => (await send("POST", "/threads")).json.id,
    /** Sends work, and gives the thread's events up to its end. */
    run: async (path: string, body?: object) => {
      const { status, json, text } = await send("POST", path, body);
      if (status !== 202) throw new Error(`${path}: ${status} ${text}`);
      return readToEnd(json);
    },
  };
}
