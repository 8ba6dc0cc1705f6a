import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { getProxyUrl } from "../../src/access/address-rules.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { applyTracingSetting } from "../../src/settings/tracing.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

/** The names that `readEnvironment` looks up in an environment that holds only `values`. */
function recordVariables(
  readEnvironment: (env: NodeJS.ProcessEnv) => unknown,
  values: NodeJS.ProcessEnv = {},
): string[] {
  const names: string[] = [];
  readEnvironment(new Proxy(values, { get: (target, name: string) => (names.push(name), target[name]) }));
  return names;
}

test.each(["serve", "worker"])("compose.yaml passes every setting, proxy and tracing variable to %s", (service) => {
  const { services } = parse(readFileSync(join(import.meta.dirname, "../../compose.yaml"), "utf8"), { merge: true });
  const names = [
    ...recordVariables((env) => loadSettings({ home: createTempDirectory() }, env)),
    ...recordVariables(applyTracingSetting),
    ...["http://example.com", "https://example.com"].flatMap((url) => [
      ...recordVariables((env) => getProxyUrl(new URL(url), env)),
      ...recordVariables((env) => getProxyUrl(new URL(url), env), {
        HTTP_PROXY: "http://proxy",
        HTTPS_PROXY: "http://proxy",
      }),
    ]),
  ];
  expect(names).toEqual(expect.arrayContaining(["BRAVE_API_KEY", "CALLSHEET_TRACING", "NO_PROXY"]));
  // The image sets CALLSHEET_HOME to its volume.
  expect(names.filter((name) => name !== "CALLSHEET_HOME" && !(name in services[service].environment))).toEqual([]);
});
