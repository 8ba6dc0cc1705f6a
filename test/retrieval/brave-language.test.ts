import { expect, test } from "vitest";
import { createCallsheet } from "../../graphs/index.ts";
import { getBraveLanguage } from "../../src/retrieval/web/search-services.ts";
import { startHttpServer } from "../support/http-server.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

test.each([
  ["tidal range", "en", "en"],
  ["tidal range", "en-GB", "en-gb"],
  ["tidal range", "ja", "en"],
  ["潮の満ち引き", "en", "jp"],
  ["潮汐原理", "zh", "zh-hans"],
  ["潮汐原理", "zh-TW", "zh-hant"],
  ["altura das marés", "pt", "pt-br"],
  ["altura das marés", "pt-AO", "pt-pt"],
  ["flo og fjære", "no", "nb"],
  ["pasang surut", "id", undefined],
])("%s in a task in %s has the search_lang %s", (query, taskLanguage, expected) => {
  expect(getBraveLanguage(query, taskLanguage)).toBe(expected);
});

test("a Japanese question reaches Brave as jp, since ja is refused with HTTP 422", async () => {
  const languages: (string | null)[] = [];
  const braveUrl = await startHttpServer((request, response) => {
    const language = new URL(request.url!, braveUrl).searchParams.get("search_lang");
    languages.push(language);
    response.writeHead(language === "ja" ? 422 : 200).end('{"type":"search"}');
  });
  const graph = createCallsheet({
    home: createTempDirectory(),
    braveUrl,
    braveApiKey: "key-0123456789",
    fetchPauseSeconds: 0,
  });
  await graph.invoke({ research: { question: "潮はなぜ満ちるのか", yes: true } }, { configurable: { thread_id: "t" } });
  expect([...new Set(languages)]).toEqual(["jp"]);
});
