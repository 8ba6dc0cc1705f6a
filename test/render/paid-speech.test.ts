import { execFileSync } from "node:child_process";
import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { splitNarration } from "../../src/project/speech-text.ts";
import { createCli } from "../support/cli.ts";
import { startProxyServer } from "../support/proxy-server.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const RENDER_ARGS = ["render", "tides.json", "--to", "mp3", "--paid", "--yes"];
/** 3,400 characters: within the endpoint's 4,096, and over the model's 2,000 tokens. */
const LONG_NARRATION = "月の引力が、海の水を引き寄せます。".repeat(200);
/** Measured with o200k_base on examples/article.ja.md. */
const TOKENS_PER_JAPANESE_CHARACTER = 0.82;

function buildScript(texts: string[]) {
  return JSON.stringify({
    $mulmocast: { version: "1.1" },
    lang: "ja",
    speechParams: { speakers: { A: { voiceId: "shimmer", baseURL: "http://from-script.test/v1" } } },
    beats: texts.map((text) => ({ speaker: "A", text, image: { type: "textSlide", slide: { title: "潮" } } })),
  });
}

/** OpenAI's speech endpoint behind a proxy. */
async function startSpeechProxy() {
  const tone = execFileSync("ffmpeg", ["-v", "error", "-f", "lavfi", "-i", "sine=duration=1", "-f", "mp3", "-"]);
  const proxy = await startProxyServer((request, response) => {
    void json(request).then((body) => {
      const tokenCount = Math.round((body as { input: string }).input.length * TOKENS_PER_JAPANESE_CHARACTER);
      const message = `Input of ${tokenCount} tokens is over the maximum input limit of 2000 tokens.`;
      if (tokenCount <= 2000) response.end(tone);
      else response.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify({ error: { message } }));
    });
  });
  return { ...proxy, env: { http_proxy: proxy.url, https_proxy: proxy.url, no_proxy: "", NO_PROXY: "" } };
}

test("speech is requested through the proxy, from the configured server, in parts that it accepts", async () => {
  const { requests, env } = await startSpeechProxy();
  const variables = { ...env, OPENAI_API_KEY: "test-key", OPENAI_BASE_URL: "http://speech.test/v1" };
  const unsplit = await createCli({ "tides.json": buildScript([LONG_NARRATION]) }, variables).run(RENDER_ARGS);
  expect([unsplit.code, requests]).toEqual([1, []]);

  const script = buildScript(splitNarration(LONG_NARRATION));
  expect(await createCli({ "tides.json": script }, variables).run(RENDER_ARGS)).toMatchObject({ code: 0 });
  expect([...new Set(requests)]).toEqual(["POST http://speech.test/v1/audio/speech"]);
});

test("OPENAI_API_KEY is not sent to the server in config.json", async () => {
  const { requests, env } = await startSpeechProxy();
  const home = createTempDirectory({ "config.json": '{"baseUrl":"http://speech.test/v1"}' });
  const variables = { ...env, OPENAI_API_KEY: "test-key", CALLSHEET_HOME: home };
  const { code, stderr } = await createCli({ "tides.json": buildScript(["満潮です。"]) }, variables).run(RENDER_ARGS);
  expect([code, stderr, requests]).toEqual([1, expect.stringContaining("OPENAI_BASE_URL"), []]);
});
