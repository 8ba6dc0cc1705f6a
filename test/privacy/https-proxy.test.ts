import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import tls from "node:tls";
import { fetch } from "undici";
import { expect, onTestFinished, test, vi } from "vitest";
import { createPinnedDispatcher, fetchWithProxy } from "../../src/access/proxy.ts";
import { createEventStreamer } from "../../src/models/event-stream.ts";
import { createCertificate } from "../support/certificate.ts";

/** A proxy on loopback whose every tunnel ends in process, at a TLS server with a trusted certificate for `api.test`. */
async function startTunnelProxy() {
  const certificate = createCertificate("api.test");
  const { connect } = tls;
  const connectWithTrust = (options: tls.ConnectionOptions) => connect({ ...options, ca: certificate.cert });
  vi.spyOn(tls, "connect").mockImplementation(connectWithTrust as never);
  const origin = vi.fn<RequestListener>(({ headers }, response) => {
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify([headers.host, headers.authorization, headers["proxy-authorization"]]));
  });
  const tlsServer = https.createServer(certificate, origin);
  const tunnels: (string | undefined)[][] = [];
  const proxy = createServer().on("connect", ({ url, headers }, socket) => {
    tunnels.push([url, headers.authorization, headers["proxy-authorization"]]);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    tlsServer.emit("connection", socket);
    onTestFinished(() => void socket.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const proxyUrl = `http://me:password@127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  vi.stubEnv("https_proxy", proxyUrl);
  vi.stubEnv("no_proxy", "direct.test");
  return { proxyUrl, tunnels, origin };
}

const PROXY_CREDENTIALS = `Basic ${btoa("me:password")}`;
const headers = { authorization: "Bearer key" };
const { signal } = new AbortController();

test.each([
  ["search", async (url: string) => (await fetchWithProxy(url, { headers })).json()],
  ["model", async (url: string) => (await createEventStreamer()(url, { headers, body: "", signal }).next()).value[0]],
])("a %s request is tunnelled, with its key inside TLS and the proxy's credentials outside", async (_, readJson) => {
  const { tunnels, origin } = await startTunnelProxy();
  expect(await readJson("https://api.test/v1")).toEqual(["api.test", "Bearer key", null]);
  expect(tunnels).toEqual([["api.test:443", undefined, PROXY_CREDENTIALS]]);
  await expect(readJson("https://other.test/v1")).rejects.toThrow(Error);
  expect([tunnels.at(-1)?.[0], origin.mock.calls.length]).toEqual(["other.test:443", 1]);
});

test("a pinned tunnel names the checked address, and the certificate must match the hostname", async () => {
  const { proxyUrl, tunnels } = await startTunnelProxy();
  async function fetchPinned(address: string) {
    const dispatcher = createPinnedDispatcher(proxyUrl, new URL(address), "127.0.0.1");
    onTestFinished(() => dispatcher.destroy());
    return (await fetch(address, { dispatcher })).json();
  }
  expect(await fetchPinned("https://api.test/")).toEqual(["api.test", null, null]);
  expect(tunnels).toEqual([["127.0.0.1:443", undefined, PROXY_CREDENTIALS]]);
  await expect(fetchPinned("https://other.test/")).rejects.toMatchObject({
    cause: { code: "ERR_TLS_CERT_ALTNAME_INVALID" },
  });
});
