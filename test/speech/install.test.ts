import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { installNeuralEngine } from "../../src/speech/neural/install.ts";
import { getVoicesDirectory, isNeuralEngineInstalled, TOKENIZER_FILE } from "../../src/speech/neural/manifest.ts";
import { openSynthesizer } from "../../src/speech/synthesizer.ts";
import { createCli } from "../support/cli.ts";
import { startHttpServer } from "../support/http-server.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

test("a download from HF_ENDPOINT continues where it was interrupted, and a wrong file is discarded", async () => {
  const home = createTempDirectory();
  const ranges: (string | undefined)[] = [];
  const origin = await startHttpServer((request, response) => {
    ranges.push(request.headers.range);
    if (request.headers.range) response.writeHead(206).end("x".repeat(TOKENIZER_FILE.bytes - 100));
    else response.writeHead(200, { "content-length": TOKENIZER_FILE.bytes }).write("x".repeat(100));
  });
  vi.stubEnv("HF_ENDPOINT", `${origin}/`);

  const controller = new AbortController();
  const interrupted = installNeuralEngine(home, { signal: controller.signal });
  await expect.poll(() => statSync(join(getVoicesDirectory(home), "tokenizer.json.partial")).size).toBe(100);
  controller.abort();
  await expect(interrupted).rejects.toMatchObject({ name: "AbortError" });
  await expect(installNeuralEngine(home)).rejects.toMatchObject({ code: "settings" });
  expect(ranges).toEqual([undefined, "bytes=100-"]);
  expect([readdirSync(getVoicesDirectory(home)), isNeuralEngineInstalled(home)]).toEqual([[], false]);
});

test("a server error names the address and status", async () => {
  const origin = await startHttpServer((_request, response) => response.writeHead(404).end());
  vi.stubEnv("HF_ENDPOINT", origin);
  await expect(installNeuralEngine(createTempDirectory())).rejects.toThrow(new RegExp(`${origin}.*404`));
});

test("until they are installed, the neural voices are listed but are not the default, and cannot be chosen", async () => {
  const { run, home } = createCli();
  const { defaultEngine, voices } = JSON.parse((await run(["voices", "list", "--json"])).stdout);
  expect(defaultEngine).toBe("system");
  expect(voices).toContainEqual(
    expect.objectContaining({ engine: "neural", lang: "ja", speaker: 2, installed: false }),
  );
  expect(openSynthesizer({ home, directory: home }).engine).toBe("system");
  expect(() => openSynthesizer({ engine: "neural", home, directory: home })).toThrow("voices install");
});
