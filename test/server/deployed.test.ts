import { once } from "node:events";
import { get } from "node:http";
import { expect, test, vi } from "vitest";
import { createLogger } from "../../apps/server/log.ts";
import { startTestServer } from "./test-server.ts";

const token = "a-token-that-is-long-enough";

async function fetchStatus(url: string, headers: Record<string, string>) {
  const [response] = await once(get(url, { headers }), "response");
  return response.resume().statusCode;
}

test("another address or origin needs a token of one's own, and an origin has no path", async () => {
  await expect(startTestServer({ host: "localhost" })).rejects.toThrow("CALLSHEET_TOKEN");
  await expect(startTestServer({ origins: ["https://a.example"], token: "short" })).rejects.toMatchObject({
    code: "usage",
    message: expect.stringMatching(/\b16\b/),
  });
  await expect(startTestServer({ origins: ["https://a.example/app"], token })).rejects.toMatchObject({
    code: "usage",
    message: expect.stringContaining("https://a.example/app"),
  });
});

test("a named origin is let in with the token, and no other", async () => {
  const { url } = await startTestServer({ origins: ["https://a.example"], token });
  const getStatus = (headers: object) =>
    fetchStatus(`${url}/api/tasks`, { authorization: `Bearer ${token}`, ...headers });
  expect(await getStatus({ host: "a.example", origin: "https://a.example" })).toBe(200);
  expect(await getStatus({ host: "a.example", authorization: "" })).toBe(401);
  expect(await getStatus({ host: "a.example", origin: "http://a.example" })).toBe(403);
  expect(await getStatus({ host: "b.example" })).toBe(403);
  expect(await getStatus({ origin: "https://a.example" })).toBe(403);
});

test("health checks need no token and take any host", async () => {
  const { url } = await startTestServer();
  for (const path of ["healthz", "readyz"]) expect(await fetchStatus(`${url}/${path}`, { host: "pod" })).toBe(200);
});

test("a logged exception has its code and frames, and none of its message", () => {
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  const error = Object.assign(new TypeError("my diary\n    at night"), { code: "E1", apiKey: "secret" });
  createLogger("info").error({ error }, "failure");
  const line = String(write.mock.calls[0]![0]);
  expect(JSON.parse(line).error).toMatchObject({ type: "TypeError", code: "E1" });
  expect(line).toContain("deployed.test.ts");
  expect(line).not.toMatch(/diary|night|secret/);
});
