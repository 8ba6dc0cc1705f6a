import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { connectServer } from "../../src/models/connect-server.ts";
import { readReply } from "../../src/models/read-reply.ts";
import { createSettings } from "../models/mock-client.ts";
import { createMutatedArbitrary, RUNS, SEED } from "./arbitraries.ts";

const formatEvent = (delta: object, reason: string | null = null) =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: reason }] })}\n\n`;
const formatStream = (pieces: string[]) =>
  `${pieces.map((content) => formatEvent({ content })).join("")}${formatEvent({}, "stop")}data: [DONE]\n\n`;
const CALL = formatEvent(
  { tool_calls: [{ index: 0, id: "a", function: { name: "time", arguments: "{}" } }] },
  "tool_calls",
);
const options = { timeout: RUNS * 1000 };

/** Reads the reply that a server on this machine writes. */
async function startReplyReader() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const settings = createSettings({
    baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    model: "any",
  });
  const client = { connection: connectServer(settings), settings, lastChunkAtMs: 0 };
  const { capabilities } = client.connection;
  return (write: (response: ServerResponse) => unknown) => {
    server.once("request", (_, response) => void write(response));
    return readReply(client, {
      capabilities,
      messages: [],
      outputTokens: 10_000,
      signal: new AbortController().signal,
    });
  };
}

test("a stream gives the same text wherever its bytes are cut", options, async () => {
  const read = await startReplyReader();
  const pieces = fc.array(fc.string({ unit: "grapheme" }));
  const property = fc.asyncProperty(pieces, fc.integer({ min: 7, max: 200 }), async (sent, size) => {
    const bytes = Buffer.from(formatStream(sent));
    const reply = await read(async (response) => {
      for (let index = 0; index < bytes.length; index += size)
        await setImmediate(response.write(bytes.subarray(index, index + size)));
      response.end();
    });
    expect(reply).toMatchObject({ text: sent.join(""), ending: "complete" });
  });
  await fc.assert(property, { seed: SEED, numRuns: Math.ceil(RUNS / 4) });
});

test("a damaged stream ends, with text and calls of the right types", options, async () => {
  const read = await startReplyReader();
  const property = fc.asyncProperty(createMutatedArbitrary([formatStream(["潮", "turns"]), CALL]), async (stream) => {
    const { text, calls, outputTokens } = await read((response) => response.end(stream));
    expect(text.length).toBeLessThanOrEqual(stream.length);
    expect(outputTokens).toBeGreaterThanOrEqual(0);
    expect(calls.length).toBeLessThanOrEqual(stream.length);
  });
  await fc.assert(property, { seed: SEED, numRuns: RUNS });
});

test("a line that never ends is given up after 100 MB", async () => {
  const read = await startReplyReader();
  const megabyte = Buffer.alloc(1e6, "a");
  const { error } = await read((response) => {
    for (let sent = 0; sent <= 100; sent++) response.write(megabyte);
  });
  expect(error).toMatchObject({ code: "UND_ERR_RES_EXCEEDED_MAX_SIZE" });
});
