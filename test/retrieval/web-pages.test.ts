import type { RequestListener } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { webMessages } from "../../src/messages/retrieval.ts";
import { EXPECTED } from "../../src/messages/settings.ts";
import { normalizeUrl } from "../../src/retrieval/web/links.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { createLatch, freezeClock, skipDelays } from "../support/timing.ts";
import { createScopeFactory, startSite } from "./web-support.ts";

const PAGE = "# Tides\n\nThe tide rises twice a day.";
const respondWithStatus =
  (code: number, headers = {}): RequestListener =>
  (_, response) =>
    response.writeHead(code, headers).end();
const redirectTo = (location: string) => respondWithStatus(302, { location });
const servePage: RequestListener = (_, response) =>
  response.writeHead(200, { "content-type": "text/markdown" }).end(PAGE);
const replaceWithLocalhost = (origin: string) => origin.replace("127.0.0.1", "localhost");

test.each([
  ["HTTPS://Example.com.:443/a?utm_source=x&q=a%20b&gclid=1#top", "https://example.com/a?q=a%20b"],
  ["https://me:secret@example.com/?fbclid=1", "https://example.com/"],
  ["file:///notes.md", undefined],
  ["notes.md", undefined],
])("%s is known as %s", (address, normal) => {
  expect(normalizeUrl(address)?.href).toBe(normal);
});

test("a page is read once, however many ask at once and however they spell or reach it", async () => {
  const { origin, options, requests } = await startSite({ "/a": PAGE, "/old": redirectTo("/a") });
  const openScope = createScopeFactory(options);
  const paths = ["/a", "/a#part", "/a?utm_source=feed", "/old"];
  const read = () => Promise.all(paths.map(async (path) => (await openScope()).follow(origin + path)));
  const readings = [...(await read()), ...(await read())];
  expect(new Set(readings.map(({ document }) => document)).size).toBe(1);
  expect(readings[0]!.source.text).toContain("twice a day");
  expect(requests.toSorted()).toEqual(["/a", "/old", "/robots.txt"]);
});

test("another task uses a page for a day, and the task that read it keeps it", async () => {
  const { origin, options, requests } = await startSite({ "/a": PAGE });
  const openScope = createScopeFactory(options);
  const read = async (id: string) => (await (await openScope({ id })).follow(`${origin}/a`)).readOn;
  vi.useFakeTimers({ toFake: ["Date"], now: new Date("2027-01-01T12:00Z") });
  onTestFinished(() => void vi.useRealTimers());
  await read("first");
  vi.setSystemTime(new Date("2027-01-02T11:00Z"));
  expect(await read("second")).toBe("2027-01-01");
  vi.setSystemTime(new Date("2027-01-02T13:00Z"));
  expect([await read("third"), await read("first")]).toEqual(["2027-01-02", "2027-01-01"]);
  expect(requests.filter((path) => path === "/a")).toHaveLength(2);
});

test("a page's links are those of its text, in Japanese too", async () => {
  const { origin, options } = await startSite({
    "/html": `<html><body><nav><a href="/menu">潮汐</a></nav><article><h1>潮汐</h1>
      <p>潮汐は<a href="moon?utm_medium=x#top">月の引力</a>で起こり、<a href="#below">一日に二回</a>満ちる。
      <a href="mailto:a@example.com">連絡先</a>と<a href="/chart.png">図</a>もある。</p></article></body></html>`,
    "/text": "# Tides\n\nSee [the **tables**](/tables?token=abc) and https://example.com/Tide_(sea).",
  });
  const { follow } = await createScopeFactory(options)();
  expect((await follow(`${origin}/html`)).links).toEqual([{ url: `${origin}/moon`, label: "月の引力" }]);
  expect((await follow(`${origin}/text`)).links.map(({ url }) => url)).toEqual([
    `${origin}/tables`,
    "https://example.com/Tide_(sea)",
  ]);
});

test("robots.txt is obeyed, after a redirect too, but not for a page that the user named", async () => {
  const robots = "User-agent: *\nDisallow: /\n\nUser-agent: Callsheet\nDisallow: /closed";
  const { origin, options, requests } = await startSite(
    { "/a": PAGE, "/closed": PAGE, "/way": redirectTo("/closed") },
    { robots },
  );
  const openScope = createScopeFactory(options);
  const { follow } = await openScope();
  await follow(`${origin}/a`);
  await expect(follow(`${origin}/way`)).rejects.toThrow(webMessages.disallowed(`${origin}/closed`).en);
  expect(requests).not.toContain("/closed");
  await openScope({ references: [`${origin}/closed`], grant: { folder: createTempDirectory() } });
  expect(requests).toContain("/closed");
});

test.each([
  ["/~ann", "/%7eann"],
  ["/%7Eann", "/~ann"],
  ["/*?filter[", "/a?filter[size]=1"],
  ["/*?filter[", "/a?filter%5Bsize%5D=1"],
  ["/*?q=o'", "/a?q=o'clock"],
  ["/潮", "/%e6%bd%ae"],
])("the rule %s disallows %s, however each is encoded", async (rule, path) => {
  const { origin, options } = await startSite({}, { robots: `User-agent: *\nDisallow: ${rule}` });
  const { follow } = await createScopeFactory(options)();
  await expect(follow(origin + path)).rejects.toThrow(webMessages.disallowed(new URL(origin + path).href).en);
});

test("nothing is read from a site whose robots.txt fails", async () => {
  const { origin, options, requests } = await startSite({
    "/a": PAGE,
    "/b": PAGE,
    "/robots.txt": respondWithStatus(500),
  });
  const { follow } = await createScopeFactory(options)();
  for (const path of ["/a", "/b"]) await expect(follow(origin + path)).rejects.toThrow("HTTP 500");
  expect(requests).toEqual(["/robots.txt"]);
});

test.each([
  ["the pause", { fetchPauseSeconds: 2 }, undefined],
  ["its Crawl-delay", {}, "User-agent: *\nCrawl-delay: 2"],
])("a host gets one request at a time, with %s between", async (_, settings, robots) => {
  freezeClock();
  const getDelaysMs = skipDelays();
  const delayCounts: number[] = [];
  const countDelays: RequestListener = (request, response) => {
    delayCounts.push(getDelaysMs().filter((delayMs) => delayMs === 2000).length);
    servePage(request, response);
  };
  const { origin, options } = await startSite({ "/1": countDelays, "/2": countDelays, "/3": countDelays }, { robots });
  const openScope = createScopeFactory({ ...options, ...settings });
  await Promise.all(["1", "2", "3"].map(async (id) => (await openScope({ id })).follow(`${origin}/${id}`)));
  expect(delayCounts.map((count) => count - delayCounts[0]!)).toEqual([0, 1, 2]);
});

test("a busy page is retried after its Retry-After, and a host with a long one is skipped", async () => {
  freezeClock();
  const getDelaysMs = skipDelays();
  let busyCount = 0;
  const { origin, options, requests } = await startSite({
    "/busy": (...exchange) =>
      (busyCount++ > 0 ? servePage : respondWithStatus(429, { "retry-after": "3" }))(...exchange),
    "/shut": respondWithStatus(429, { "retry-after": "3600" }),
    "/a": PAGE,
  });
  const { follow } = await createScopeFactory(options)();
  await follow(`${origin}/busy`);
  expect(getDelaysMs()).toContain(3000);
  for (const path of ["/shut", "/a"]) await expect(follow(origin + path)).rejects.toThrow(/ 3\d{3} /);
  expect(requests).toEqual(["/robots.txt", "/busy", "/busy", "/shut"]);
});

test("a pause ends the wait for a host at once, and does not affect another task's fetch", async () => {
  const aborted = createLatch();
  const { origin, options } = await startSite(
    { "/a": PAGE, "/b": (request, response) => void aborted.opened.then(() => servePage(request, response)) },
    { robots: "User-agent: *\nCrawl-delay: 0.2" },
  );
  const openScope = createScopeFactory(options);
  const pause = new AbortController();
  const [paused, other] = [await openScope({ signal: pause.signal }), await openScope({ id: "other" })];
  await paused.follow(`${origin}/a`);
  const [first, second] = [paused.follow(`${origin}/b`), other.follow(`${origin}/b`)];
  await sleep(20);
  pause.abort(new Error("paused"));
  await expect(first).rejects.toThrow("paused");
  aborted.open();
  expect((await second).source.title).toBe("Tides");
});

test("a page that is missing, endless, too large or no web page fails with the reason, once", async () => {
  const { origin, options, requests } = await startSite({
    "/loop": redirectTo("/loop"),
    "/big": "word ".repeat(1_100_000),
  });
  const { follow } = await createScopeFactory(options)();
  for (const path of ["/gone", "/gone#again"]) await expect(follow(origin + path)).rejects.toThrow("404");
  expect(requests).toEqual(["/robots.txt", "/gone"]);
  await expect(follow(`${origin}/loop`)).rejects.toMatchObject({ code: "source" });
  await expect(follow(`${origin}/big`)).rejects.toThrow("5 MB");
  await expect(follow(`${createTempDirectory({ "a.md": PAGE })}/a.md`)).rejects.toThrow("a.md");
});

test("a private address is reached only by a listed host, or as the local user typed it", async () => {
  const inner = await startSite({ "/a": PAGE });
  const outer = await startSite({ "/way": redirectTo(`${replaceWithLocalhost(inner.origin)}/a`) });
  const openScope = createScopeFactory({});
  const url = `${inner.origin}/a`;
  const expectedError = { code: "access", message: expect.stringContaining("CALLSHEET_PRIVATE_HOSTS") };
  await expect((await openScope()).follow(url)).rejects.toMatchObject(expectedError);
  await expect(openScope({ references: [url], grant: { folder: createTempDirectory() } })).rejects.toMatchObject(
    expectedError,
  );
  await expect((await createScopeFactory(outer.options)()).follow(`${outer.origin}/way`)).rejects.toMatchObject(
    expectedError,
  );
  expect(inner.requests).toEqual([]);

  await (await openScope({ id: "typed", references: [url] })).follow(url);
  expect(inner.requests).toEqual(["/a"]);
  await expect((await openScope({ id: "later" })).follow(url)).rejects.toMatchObject(expectedError);
});

test("a rule that denies a host binds links, redirects, the cache and searches", async () => {
  const denied = await startSite({ "/a": PAGE });
  const url = `${replaceWithLocalhost(denied.origin)}/a`;
  const { origin } = await startSite({ "/way": redirectTo(url) });
  const settings = {
    home: createTempDirectory(),
    privateHosts: ["127.0.0.1", "localhost"],
    searxngUrl: replaceWithLocalhost(denied.origin),
  };
  await (await createScopeFactory(settings)({ id: "before" })).follow(url);
  denied.requests.length = 0;

  const { follow, searchers } = await createScopeFactory({
    ...settings,
    policy: [{ host: "local*", decision: "deny" }],
  })();
  for (const attempt of [
    () => follow(url),
    () => follow(`${origin}/way`),
    () => searchers[0]!.search("tides", { limit: 3 }),
  ])
    await expect(attempt()).rejects.toMatchObject({ code: "access", cause: { host: "local*" } });
  expect(denied.requests).toEqual([]);
});

test("private hosts are a list of names", () => {
  const parsePrivateHosts = (list: string) =>
    loadSettings({ home: createTempDirectory() }, { CALLSHEET_PRIVATE_HOSTS: list }).privateHosts;
  expect(parsePrivateHosts("Wiki.Corp, *.example.internal,[::1]")).toEqual([
    "wiki.corp",
    "*.example.internal",
    "[::1]",
  ]);
  for (const list of ["http://wiki.corp", "wiki.corp:80", "*"])
    expect(() => parsePrivateHosts(list)).toThrow(EXPECTED.hosts.en);
});
