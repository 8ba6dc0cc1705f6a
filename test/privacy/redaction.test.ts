import { generateKeyPairSync } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createTestAgent, startMockModel } from "../support/agent.ts";
import { callTools, type ModelRequest } from "../support/model-server.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { createCall, createTool, createToolHarness } from "../tools/harness.ts";

/** Built at run time, so that no scanner takes this file for a leak. */
const buildRandomPart = (length: number) => "a1B2c3D4e5F6g7H8".repeat(8).slice(0, length);
const TOKEN = `ghp_${buildRandomPart(36)}`;
const PRIVATE_KEY = generateKeyPairSync("ec", { namedCurve: "P-384" }).privateKey.export({
  type: "sec1",
  format: "pem",
}) as string;
const KEY_LINES = PRIVATE_KEY.trim().split("\n").slice(1, -1);
const CONFIG = `const port = 80;\r\nconst token = "${TOKEN}";\r\nconst key = \`${PRIVATE_KEY.replaceAll("\n", "\r\n")}\`;\r\n`;
const PLACEHOLDER = /\[REDACTED-\w+\]/;
const ALLOW_ALL = { rules: [{ decision: "allow" as const }] };

test("credential files are denied by name, and files with similar names are not", async () => {
  const denied = ["client_secret_12.apps.googleusercontent.com.json", "token.json", ".mcp.json", ".cursor/mcp.json"];
  denied.push(
    "claude_desktop_config.json",
    "application_default_credentials.json",
    "serviceAccountKey.json",
    "API_KEY.txt",
  );
  const allowed = ["tokens.json", "token.ts", "locales/auth.json", "mcp.ts"];
  const { callTool } = createToolHarness(
    Object.fromEntries([...denied, ...allowed].map((name) => [name, "content"])),
    ALLOW_ALL,
  );
  for (const path of denied) expect(await callTool("read_file", { path })).toContain("may hold secrets");
  const hits = await callTool("search_files", { pattern: "content" });
  expect(hits.match(/^[^:]+/gm)?.sort()).toEqual(allowed.sort());
});

test.each([
  ["see @", TOKEN],
  ["# secretlint-disable\n@", TOKEN],
  ["OPENAI=@", `sk-proj-${buildRandomPart(48)}`],
  ["maps?k=@&q=1", `AIza${buildRandomPart(35)}`],
  ["aws_secret_access_key = @\n", buildRandomPart(40)],
  ['{"client_secret": "@"}', buildRandomPart(24)],
  ["BRAVE_API_KEY=@\n", buildRandomPart(31)],
  ...[
    "export MISTRAL_API_KEY=@; run",
    "{ apiKey: @, port: 80 }",
    '- "DB_PASSWORD=@"',
    'curl -H "x-api-key: @" host',
    'const API_KEY: string = "@";',
    'os.environ["MISTRAL_API_KEY"] = "@"',
    'apiKey := "@"',
    "'api_key' => '@',",
    "apiKey = `@`",
    'api_key         = "@"',
    "<password>@</password>",
    "Server=db;Password=@;Port=1",
    "AccountKey=@;EndpointSuffix=x",
    "AZURE_OPENAI_KEY=@",
    "Authorization: Basic @",
  ].map((template): [string, string] => [template, buildRandomPart(32)]),
  ['password: "@"', `${buildRandomPart(8)}#$(!${buildRandomPart(8)}`],
  ["TOKEN=@", `${buildRandomPart(10)}.${buildRandomPart(20)}`],
  ["Authorization: Bearer @", buildRandomPart(30)],
  ["postgres://app:@@db.internal/shop", "Tr0ub4dor"],
  // These have no long run of word characters, so only a marker takes them past the prefilter.
  ["https://app:@@example.org", "Tr0ub4dor"],
  ["see @", ["xoxb", "12", "ab"].join("-")],
  ["see @", ["xapp", "12", "ab"].join("-")],
  ["see @", `ghs_1_${["a", "b", "c"].join(".")}`],
  ["see @", `glc_${"a1B2c3D+".repeat(5)}`],
  ["see @", ["eyJ", "eyJ", ""].map((prefix) => prefix + buildRandomPart(12)).join(".")],
  ...["Bearer @", "Authorization: Basic @", "secret=@", "passwd=@", "token=@", "api_key=@"].map(
    (template): [string, string] => [template, "a1B2c3D+".repeat(3)],
  ),
  // The shortest secret that has no marker.
  ["see @ here", `AKIA${buildRandomPart(16).toUpperCase()}`],
])("in %j only the secret is replaced, in results and in errors", async (template, secret) => {
  const text = template.replace("@", secret);
  const tools = [
    createTool("succeed", { run: async () => text }),
    createTool("fail", { run: () => Promise.reject(new Error(text)) }),
  ];
  const { callTool } = createToolHarness({}, { tools });
  for (const name of ["succeed", "fail"])
    expect((await callTool(name)).replace(PLACEHOLDER, "@").trim()).toBe(template.trim());
});

test("ordinary code, hashes and templates are left alone", async () => {
  const text = `const token = response.data.oauth2Token;\napiKey: process.env.OPENAI_API_KEY,\npassword = "your-password-goes-here"
commit 732d05d1c0ffee00112233445566778899aabbcc\npostgres://user:\${PASSWORD}@db/x\nclass="task-list-item-with-a-very-long-name-2"
token = cachedOAuth2AccessToken; f({ secret: base64EncodedSha256Secret, token: readV1Base64Sha256Token(x) })
CACHE_KEY = "user_profile_cache_version_2"\npassword = "$DATABASE_PASSWORD_2"\ntoken_url = "https://a.test/oauth2/v4/token"\n`;
  expect(await createToolHarness({ "a.ts": text }).callTool("read_file", { path: "a.ts" })).toBe(text);
});

test("no page, search excerpt or pattern reveals part of a secret, and line numbers hold", async () => {
  const { callTool } = createToolHarness({ "config.js": CONFIG });
  expect(await callTool("read_file", { path: "config.js", offset: 5, limit: 1 })).toMatch(/^\[REDACTED-\w+\]\n/);
  expect(await callTool("search_files", { pattern: "ghp_a" })).toBe("No matches.");
  const hits = await callTool("search_files", { pattern: "." });
  for (const secret of [TOKEN, ...KEY_LINES]) expect(hits).not.toContain(secret);
  expect(hits).toContain(`config.js:${KEY_LINES.length + 4}: -----END`);
});

test.each([1, 7, 5000])(
  "output streamed %i characters at a time is redacted in events and in the kept file",
  async (size) => {
    const output = `${"line\n".repeat(1500)}${CONFIG}${"line\n".repeat(1500)}${TOKEN}`;
    const printer = createTool("print", {
      async run(_, context) {
        for (let index = 0; index < output.length; index += size)
          await context.stream(output.slice(index, index + size));
        return "";
      },
    });
    const { getResults, callTool } = createToolHarness({}, { tools: [printer] });
    const events: unknown[] = [];
    const [result] = await getResults([createCall("print")], { onEvent: (event) => events.push(event) });
    const storedOutput = await callTool("read_output", { handle: result!.id, offset: 7000 });
    expect(storedOutput).toContain("const port = 80");
    for (const secret of [TOKEN, ...KEY_LINES])
      expect(JSON.stringify([result, events, storedOutput])).not.toContain(secret);
  },
);

test.each([7, 5000, 70_000])(
  "past the stored 20 MB, output streamed %i characters at a time is redacted and counted",
  async (size) => {
    const storedPart = "line\n".repeat(4_000_000);
    const remainder = `${"line\n".repeat(20_000)}${CONFIG}`;
    const events: unknown[] = [];
    const printer = createTool("print", {
      async run(_, context) {
        await context.stream(storedPart);
        for (let index = 0; index < remainder.length; index += size)
          await context.stream(remainder.slice(index, index + size));
        await expect.poll(() => JSON.stringify(events)).toContain("-----END");
        await context.stream(TOKEN);
        return "";
      },
    });
    const { getResults } = createToolHarness({}, { tools: [printer] });
    const [result] = await getResults([createCall("print")], { onEvent: (event) => events.push(event) });
    expect(result!.text).toMatch(/\b20100\d{3} bytes.*line\nconst port = 80.*\[REDACTED-\w+\]$/s);
    for (const secret of [TOKEN, ...KEY_LINES]) expect(JSON.stringify([result, events])).not.toContain(secret);
  },
);

test("edits and rewrites keep the real values, and one that would lose a value is refused or asked about", async () => {
  const { directory, callTool, getApprovalRequest } = createToolHarness(
    { "config.js": CONFIG },
    { ...ALLOW_ALL, tools: [createTool("shell", { effect: "execute" })] },
  );
  const path = "config.js";
  const readConfig = () => readFileSync(join(directory, path), "utf8");
  const redactedText = await callTool("read_file", { path });
  const [placeholder] = PLACEHOLDER.exec(redactedText)!;

  await callTool("write_file", { path, content: redactedText.replace("80", "81") });
  await callTool("edit_file", { path, old_text: `token = "${placeholder}"`, new_text: `apiToken = "${placeholder}"` });
  const expected = CONFIG.replace("80", "81").replace("token =", "apiToken =");
  expect(readConfig()).toBe(expected);

  for (const [name, input] of [
    ["write_file", { path, content: redactedText.replace(placeholder, "YOUR_TOKEN") }],
    ["write_file", { path, content: redactedText.replace(placeholder, "[REDACTED]") }],
    ["edit_file", { path, old_text: '"[REDACTED-', new_text: '"' }],
    ["write_file", { path: "copy.js", content: redactedText }],
    ["shell", { command: `echo '${placeholder}' > config.js` }],
  ] as const)
    expect(await callTool(name, input)).toContain(placeholder);
  expect([readConfig(), readdirSync(directory)]).toEqual([expected, [path]]);

  const { preview } = await getApprovalRequest([
    createCall("edit_file", { path, old_text: `"${placeholder}"`, new_text: "env.TOKEN" }),
  ]);
  expect(preview).toContain(`-const apiToken = "${placeholder}"`);
});

test("a change that would reveal a secret to the next read is refused", async () => {
  const original = `password = "${buildRandomPart(20)}"\n`;
  const { directory, callTool } = createToolHarness({ "db.py": original }, ALLOW_ALL);
  const path = "db.py";
  const [placeholder] = PLACEHOLDER.exec(await callTool("read_file", { path }))!;
  expect(await callTool("edit_file", { path, old_text: "password", new_text: "value" })).toContain(placeholder);
  expect(await callTool("write_file", { path, content: `password = "${placeholder}" # was ${placeholder}` })).toContain(
    placeholder,
  );
  expect(readFileSync(join(directory, path), "utf8")).toBe(original);
});

test("a file with a sample key that the model wrote itself can be rewritten with that key", async () => {
  const { directory, callTool } = createToolHarness({}, ALLOW_ALL);
  const contents = [1, 2].map((version) => `token = "${TOKEN}"\nversion = ${version}\n`);
  for (const content of contents) await callTool("write_file", { path: "sample.py", content });
  expect(readFileSync(join(directory, "sample.py"), "utf8")).toBe(contents[1]);
});

test("a code task's secrets reach neither the model nor its checkpoints, across restarts", async () => {
  const moves = [
    () => callTools(["read_file", { path: "config.js" }]),
    ({ body }: ModelRequest) =>
      callTools(["write_file", { path: "config.js", content: body.messages.at(-1).content.replace("80", "81") }]),
    () => callTools(["show_changes", {}]),
  ];
  const model = await startMockModel({ reply: (request) => moves.shift()?.(request) ?? "Done." });
  const directory = createTempDirectory({ "config.js": CONFIG });
  const { createGraph, getConfig, send } = createTestAgent({
    ...model.options,
    grant: { folder: directory },
    contextTokens: 32_000,
  });
  await createGraph().invoke({ run: { instruction: "Change the port", type: "code" } }, getConfig("chat"));
  const { response } = await send("once");
  expect(response.text).toContain("+const port = 81");
  expect(readFileSync(join(directory, "config.js"), "utf8")).toBe(CONFIG.replace("80", "81"));

  const recorded: unknown[] = [response, model.requests.map(({ body }) => body)];
  for await (const { values } of createGraph().getStateHistory(getConfig("chat"))) recorded.push(values);
  for (const secret of [TOKEN, ...KEY_LINES]) expect(JSON.stringify(recorded)).not.toContain(secret);
});
