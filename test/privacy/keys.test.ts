import { expect, test, vi } from "vitest";
import { createCallsheet } from "../../graphs/index.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { createCli } from "../support/cli.ts";
import { startHttpServer } from "../support/http-server.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const SERVICES = [
  ["apiKey", "OPENAI_API_KEY", "baseUrl", "OPENAI_BASE_URL", "https://api.openai.com/v1"],
  ["tavilyApiKey", "TAVILY_API_KEY", "tavilyUrl", "CALLSHEET_TAVILY_URL", "https://api.tavily.com"],
  ["braveApiKey", "BRAVE_API_KEY", "braveUrl", "CALLSHEET_BRAVE_URL", "https://api.search.brave.com"],
] as const;
const LAYERS = ["option", "env", "config"] as const;
type Layer = (typeof LAYERS)[number];
const GATEWAY = "https://gateway.test/v1";

test.each(SERVICES)(
  "%s is used only with the URL of its own layer",
  (keyName, keyVariable, urlName, urlVariable, defaultUrl) => {
    function loadLayers(keys: Partial<Record<Layer, string>>, urls: Partial<Record<Layer, string>>) {
      const home = createTempDirectory({
        "config.json": JSON.stringify({ [keyName]: keys.config, [urlName]: urls.config }),
      });
      const options = { home, [keyName]: keys.option, [urlName]: urls.option };
      const settings = loadSettings(options, { [keyVariable]: keys.env, [urlVariable]: urls.env });
      const warnings = [settings.keyWarning ?? [], settings.searchKeyWarnings].flat();
      expect(JSON.stringify(warnings)).not.toContain("secret");
      return [settings[keyName], warnings.length];
    }
    for (const keyLayer of LAYERS) {
      const keys = { [keyLayer]: "secret" };
      expect(loadLayers(keys, {})).toEqual(["secret", 0]);
      for (const urlLayer of LAYERS) {
        expect(loadLayers(keys, { [urlLayer]: GATEWAY })).toEqual(
          keyLayer === urlLayer ? ["secret", 0] : [undefined, 1],
        );
        expect(loadLayers(keys, { [urlLayer]: `${defaultUrl}/` })).toEqual(["secret", 0]);
      }
    }
    expect(loadLayers({ env: "secret", config: "own" }, { config: GATEWAY })).toEqual(["own", 0]);
    expect(loadLayers({ config: "secret" }, { env: `${GATEWAY}/beta`, config: GATEWAY })).toEqual(["secret", 0]);
    for (const env of [defaultUrl, "http://gateway.test/v1", "https://gateway.test:8443/v1"])
      expect(loadLayers({ config: "secret" }, { env, config: GATEWAY })).toEqual([undefined, 1]);
  },
);

test("the server in config.json does not receive OPENAI_API_KEY", async () => {
  const headers: string[] = [];
  const origin = await startHttpServer((request, response) => {
    headers.push(...request.rawHeaders);
    response.writeHead(401).end();
  });
  vi.stubEnv("OPENAI_API_KEY", "sk-from-environment");
  const home = createTempDirectory({ "config.json": JSON.stringify({ baseUrl: `${origin}/v1`, model: "local" }) });
  await createCallsheet({ home }).invoke({ input: "What is a tide?" }, { configurable: { thread_id: "t" } });
  expect(headers.length).toBeGreaterThan(0);
  expect(headers.join()).not.toContain("sk-from-environment");
});

test("the command uploads traces only with CALLSHEET_TRACING=1", { tags: "slow" }, async () => {
  async function countUploads(variables: Record<string, string>) {
    let uploadCount = 0;
    const endpoint = await startHttpServer((request, response) => {
      if (request.method !== "GET") uploadCount++;
      request.resume().on("end", () => response.writeHead(200, { "content-type": "application/json" }).end("{}"));
    });
    const { runProcess } = createCli({}, { LANGSMITH_ENDPOINT: endpoint, LANGSMITH_API_KEY: "test", ...variables });
    expect((await runProcess(["chat"], "/help\n")).code).toBe(0);
    return uploadCount;
  }
  const names = ["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"];
  const [inherited, requested] = await Promise.all([
    countUploads(Object.fromEntries(names.map((name) => [name, "true"]))),
    countUploads({ CALLSHEET_TRACING: "1" }),
  ]);
  expect(inherited).toBe(0);
  expect(requested).toBeGreaterThan(0);
});
