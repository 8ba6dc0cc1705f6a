import { onTestFinished } from "vitest";
import { z } from "zod";
import { createModelClient } from "../../src/models/create-model-client.ts";
import { loadSettings, type Settings } from "../../src/settings/settings.ts";
import type { ResponseCache } from "../../src/store/response-cache.ts";
import { type ModelServerOptions, startModelServer } from "../support/model-server.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

export const VALID_REPLY = { title: "Tides" };
export const TEXT_REQUEST = { step: "outline", system: "Be brief.", prompt: "Name the talk.", maxOutputTokens: 100 };
export const OBJECT_REQUEST = { ...TEXT_REQUEST, name: "outline", schema: z.object({ title: z.string() }) };

export function createMemoryCache(stored = new Map<string, unknown>()): ResponseCache {
  return { get: async (key) => stored.get(key) as never, set: async (key, value) => void stored.set(key, value) };
}

export function createSettings(overrides: Partial<Settings> = {}, env = {}) {
  return loadSettings({ home: createTempDirectory(), ...overrides }, env);
}

/** A client of a mock server. A list of replies is sent in order, and its last is repeated. */
export async function createMockClient(
  server: ModelServerOptions | (string | object)[],
  overrides: Partial<Settings> = {},
) {
  const { env, requests, close, url } = await startModelServer(
    Array.isArray(server) ? { reply: ({ index }) => server[index] ?? server.at(-1)! } : server,
  );
  onTestFinished(close);
  const stored = new Map<string, unknown>();
  const models = createModelClient({ settings: createSettings({ baseUrl: url, ...overrides }, env) })!;
  return { models, requests, stored, close, url };
}

export function captureError(operation: Promise<unknown>): Promise<any> {
  return operation.then(
    () => Promise.reject(new Error("The call succeeded.")),
    (error: unknown) => error,
  );
}
