import { execFile } from "node:child_process";
import dns from "node:dns";
import type { RequestListener } from "node:http";
import { promisify } from "node:util";
import { fetch } from "undici";
import { expect, onTestFinished, test, vi } from "vitest";
import { getProxyUrl, selectProxyTarget } from "../../src/access/address-rules.ts";
import { downloadGrantedUrl } from "../../src/access/download.ts";
import { createPinnedDispatcher, fetchWithProxy, prepareChildProxy } from "../../src/access/proxy.ts";
import { createScopeFactory } from "../retrieval/web-support.ts";
import { startHttpServer } from "../support/http-server.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { startProxyServer } from "../support/proxy-server.ts";

const PROXY = "http://proxy.test:8080";
const PUBLIC_ADDRESS = "93.184.215.14";
const DIRECTORY_GRANT = { folder: "" };

test.each([
  ["https://a.test/", "", true],
  ["https://a.test/", "*", false],
  ["https://x.a.test/", "b.test, .A.test", false],
  ["https://a.test./", "*.a.test", false],
  ["https://aa.test/", "a.test", true],
  ["https://a.test/", "a.test:443", false],
  ["https://a.test:8443/", "a.test:443", true],
  ["http://192.168.1.5:11434/", "192.168.0.0/16", false],
  ["http://192.169.1.5/", "192.168.0.0/16,fd00::/8,1.5", true],
  ["http://[fd00::1]:81/", "[fd00:0::1]:81", false],
  ["http://localhost:11434/", "", false],
  ["http://127.0.0.2/", "", false],
  ["http://[::1]/", "", false],
])("%s with NO_PROXY=%j uses the proxy: %s", (url, noProxy, isProxied) => {
  expect(getProxyUrl(new URL(url), { HTTP_PROXY: PROXY, NO_PROXY: noProxy })).toBe(isProxied ? PROXY : null);
});

test("the variable is chosen by scheme, and an invalid value is not repeated", () => {
  const [http, https] = [new URL("http://a.test"), new URL("https://a.test")];
  expect(getProxyUrl(https, { https_proxy: "proxy.test:8080", HTTPS_PROXY: "other", HTTP_PROXY: "other" })).toBe(PROXY);
  expect(getProxyUrl(http, { HTTPS_PROXY: PROXY })).toBeNull();
  expect(() => getProxyUrl(https, { HTTPS_PROXY: "ftp://me:secret@proxy.test" })).toThrow(/^HTTPS_PROXY(?!.*secret)/);
});

test.each([
  [[PUBLIC_ADDRESS], DIRECTORY_GRANT, [], true, { type: "address", address: PUBLIC_ADDRESS }],
  [[PUBLIC_ADDRESS, "10.0.0.1"], DIRECTORY_GRANT, [], true, { type: "private" }],
  [[], DIRECTORY_GRANT, [], true, { type: "unresolved" }],
  [[], "anywhere", [], true, { type: "hostname" }],
  [["10.0.0.1"], "anywhere", [], true, { type: "hostname" }],
  [[], "anywhere", [null], true, { type: "hostname" }],
  [[], "anywhere", [null], false, { type: "unresolved" }],
  [["10.0.0.1"], "anywhere", [null], false, { type: "private" }],
  [["10.0.0.1"], "anywhere", [PUBLIC_ADDRESS], true, { type: "private" }],
  [[PUBLIC_ADDRESS], "anywhere", [PUBLIC_ADDRESS], false, { type: "address", address: PUBLIC_ADDRESS }],
] as const)(
  "addresses %j under grant %j after %j (first host: %s)",
  (addresses, grant, previousAddresses, isFirstHost, expected) => {
    expect(
      selectProxyTarget([...addresses], { grant, previousAddresses: [...previousAddresses], isFirstHost }),
    ).toEqual(expected);
  },
);

/** Sets the proxy variables, and resolves only `internal.test`, to loopback. */
async function useProxy(listener: RequestListener) {
  const proxy = await startProxyServer(listener);
  vi.stubEnv("http_proxy", proxy.url.replace("//", "//me:p%40ss@"));
  vi.stubEnv("no_proxy", "direct.test");
  const lookup = async (host: string) =>
    host === "internal.test" ? [{ address: "127.0.0.1", family: 4 }] : Promise.reject(new Error("ENOTFOUND"));
  vi.spyOn(dns.promises, "lookup").mockImplementation(lookup as never);
  return proxy;
}

test("a typed URL is downloaded through the proxy, which is not asked for private or unresolved hosts", async () => {
  const proxy = await useProxy(({ url = "" }, response) => {
    const location = new URL(url).searchParams.get("to");
    response.writeHead(location ? 302 : 200, location ? { location } : {}).end("page");
  });
  const download = (url: string, grant: "anywhere" | typeof DIRECTORY_GRANT) =>
    downloadGrantedUrl(url, { grant, maxMegabytes: 1 });
  expect(String((await download("http://docs.test/?to=/page", "anywhere")).bytes)).toBe("page");
  await expect(download("http://docs.test/?to=http://internal.test/", "anywhere")).rejects.toMatchObject({
    code: "access",
  });
  await expect(download("http://internal.test/", DIRECTORY_GRANT)).rejects.toMatchObject({ code: "access" });
  await expect(download("http://docs.test/", DIRECTORY_GRANT)).rejects.toThrow("CALLSHEET_PRIVATE_HOSTS");
  expect(proxy.requests).toEqual([
    "GET http://docs.test/?to=/page",
    "GET http://docs.test/page",
    "GET http://docs.test/?to=http://internal.test/",
  ]);
  expect([...proxy.credentials]).toEqual([`Basic ${btoa("me:p@ss")}`]);
});

test("a pinned request tunnels to the checked address and keeps its Host header", async () => {
  const proxy = await startProxyServer(({ headers }, response) => response.end(headers.host));
  const url = new URL("http://docs.test:81/page");
  const dispatcher = createPinnedDispatcher(proxy.url, url, "127.0.0.1");
  onTestFinished(() => dispatcher.destroy());
  expect(await (await fetch(url, { dispatcher })).text()).toBe("docs.test:81");
  expect(proxy.requests).toEqual(["CONNECT 127.0.0.1:81", "GET /page"]);
});

test("a search goes through the proxy", async () => {
  const results = [{ url: "https://example.com/tides", title: "Tides" }];
  const proxy = await useProxy((_, response) => response.end(JSON.stringify({ results })));
  const { searchers } = await createScopeFactory({ tavilyUrl: "http://search.test", tavilyApiKey: "key-0123456789" })();
  expect(await searchers[0]!.search("tides", { limit: 1 })).toMatchObject([{ title: "Tides" }]);
  expect(proxy.requests).toEqual(["POST http://search.test/search"]);
});

test("a request with a key follows redirects only within its origin", async () => {
  const otherServer = vi.fn<RequestListener>((_, response) => response.end());
  const otherOrigin = await startHttpServer(otherServer);
  const origin = await startHttpServer(({ url, headers }, response) => {
    const location = { "/same": "/key", "/other": otherOrigin }[url!];
    response.writeHead(location ? 307 : 200, location ? { location } : {}).end(headers["api-key"]);
  });
  const init = { method: "POST", body: "{}", headers: { "api-key": "secret" } };
  expect(await fetchWithProxy(`${origin}/same`, init)).toMatchObject({ status: 200, url: `${origin}/key` });
  expect(await fetchWithProxy(`${origin}/other`, init)).toMatchObject({ status: 307 });
  expect(otherServer).not.toHaveBeenCalled();
});

test("a child process follows the same rules, CIDR ranges included", async () => {
  const proxy = await useProxy((_request, response) => response.end("proxied"));
  const direct = await startProxyServer((_request, response) => response.end("direct"));
  const { nodeArgs, env } = await prepareChildProxy(createTempDirectory({}));
  const program = `for (const url of process.argv.slice(1)) console.log(await (await fetch(url)).text())`;
  const args = [...nodeArgs, "--input-type=module", "--eval", program, "http://docs.test/", direct.url];
  const { stdout } = await promisify(execFile)(process.execPath, args, { env: { ...env, no_proxy: "127.0.0.0/8" } });
  expect([stdout, proxy.requests]).toEqual(["proxied\ndirect\n", ["GET http://docs.test/"]]);
});
