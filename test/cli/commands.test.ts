import { execFile } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ARTICLE, findRepeatedRequests, startMockModel } from "../support/agent.ts";
import { createCli } from "../support/cli.ts";
import { startHttpServer } from "../support/http-server.ts";
import { fault, type ModelRequest } from "../support/model-server.ts";
import { scriptModel } from "../support/script-model.ts";

test("in a pipe make prints only the path, and says on stderr what to do next", async () => {
  const { run, directory } = createCli();
  const { stdout, stderr, code } = await run(["make", ARTICLE, "--style", "business", "-o", "out/"]);
  expect([code, stdout]).toEqual([0, "out/how-a-steel-box-shrank-the-world.json\n"]);
  expect(stderr).toMatch(/OPENAI_API_KEY.*callsheet render out.how/s);
  expect(readdirSync(join(directory, "out"))).toHaveLength(2);
});

test("make --json has the fixed keys, and a page is listed among the references", async () => {
  const paragraphs = readFileSync(ARTICLE, "utf8")
    .split("\n\n")
    .filter((block) => /^\w/.test(block));
  const page = `<title>Boxes</title><article><h1>Boxes</h1><p>${paragraphs.join("</p><p>")}</p></article>`;
  const origin = await startHttpServer((_, response) =>
    response.writeHead(200, { "content-type": "text/html" }).end(page),
  );
  const result = JSON.parse((await createCli().run(["make", `${origin}/boxes`, "--beats", "5", "--json"])).stdout);
  expect(result).toMatchObject({
    task: "mulmo-001",
    beats: 5,
    seconds: expect.any(Number),
    writer: "built-in",
    usage: { calls: 0 },
  });
  expect(JSON.parse(readFileSync(result.script, "utf8")).references).toEqual([
    { url: `${origin}/boxes`, title: "Boxes" },
  ]);
});

test("a missing file, a 404, a wrong key and a server that is down each get one line, exit 1 and no file", async () => {
  const missing = await startHttpServer((_, response) => response.writeHead(404).end());
  const refusing = await startMockModel({ reply: () => fault.status(401, "Incorrect API key: mock-key") });
  const down = await startMockModel();
  await down.close();
  for (const [source, env, cause] of [
    ["nope.md", {}, /nope\.md/],
    [`${missing}/gone`, {}, /404/],
    [ARTICLE, refusing.env, /OPENAI_API_KEY/],
    [ARTICLE, down.env, /127\.0\.0\.1/],
  ] as const) {
    const { run, directory } = createCli({}, env);
    const { stdout, stderr, code } = await run(["make", source, "-o", "out.json"]);
    expect([code, stdout, stderr.split("\n").length, readdirSync(directory)]).toEqual([1, "", 2, []]);
    expect(stderr).toMatch(cause);
    expect(stderr).not.toContain("mock-key");
  }
});

test.each([
  ["make"],
  ["make a.md --minutes x"],
  ["make a.md --minutes 0"],
  ["make a.md --minutes 1 --beats 2"],
  ["mkae"],
])("the usage error `%s` exits 2", async (line) =>
  expect(await createCli().run(line.split(" "))).toMatchObject({ code: 2, stdout: "" }),
);

test("extract prints a source as it is read, and styles lists what --style takes", async () => {
  const { run } = createCli({
    "a.TXT": "\ufeffTides\r\n=====\r\n\r\nThe moon pulls the sea, and\r\nthe sea follows it round the world.\r\n",
  });
  expect((await run(["extract", "a.TXT"])).stdout).toBe(
    "# Tides\n\nThe moon pulls the sea, and the sea follows it round the world.\n",
  );
  expect((await run(["styles"])).stdout).toMatch(/^light .*^business /ms);
});

test("a chat continues across one command for each line", async () => {
  const { run } = createCli({ "notes.md": readFileSync(ARTICLE) });
  const sendTurn = async (line: string, ...flags: string[]) =>
    JSON.parse((await run(["chat", "--json", ...flags], `${line}\n`)).stdout);
  expect((await sendTurn("make a script from notes.md")).task).toMatchObject({
    id: "mulmo-001",
    type: "mulmo",
    phase: "collecting",
  });
  expect((await sendTurn("that's all")).question.choices).toEqual(["approve"]);
  expect(await sendTurn("承認")).toEqual({ reply: expect.stringContaining(".json"), question: null, task: null });
});

test(
  "after kill -9 the task resumes from another process, and finished calls are not paid again",
  { tags: "slow" },
  async () => {
    let hang = true;
    const isClose = ({ stepId }: ModelRequest) => stepId === "close";
    const { env, requests } = await startMockModel({
      reply: (request) => (hang && isClose(request) ? fault.stall() : scriptModel(request)),
    });
    // With one call at a time, the close is requested only after every section is cached.
    const { start, run, directory } = createCli({}, { ...env, CALLSHEET_CONCURRENCY: "1" });
    const child = start(["make", ARTICLE, "-o", "talk.json"]);
    await expect.poll(() => requests.some(isClose)).toBe(true);
    child.kill("SIGKILL");
    await once(child, "close");
    const sent = requests.length;
    hang = false;
    expect(JSON.parse((await run(["tasks", "--json"])).stdout)).toMatchObject([
      { status: "suspended", reason: expect.any(String) },
    ]);
    expect((await run(["chat"], "continue\n")).stdout).toMatch(/talk\.json/);
    expect(findRepeatedRequests(requests, sent)).toMatchObject([{ stepId: "close" }]);
    expect(readdirSync(directory)).toEqual(["talk.citations.json", "talk.json"]);
  },
);

test.each([
  ["make-script.mjs", /beats[\s\S]*1\. [\s\S]*Wrote/],
  ["help-desk.ts", /Which device[\s\S]*Ticket 1/],
])("the example %s runs", { tags: "slow" }, async (name, expected) => {
  const { env } = createCli();
  const file = join(import.meta.dirname, "../../examples", name);
  expect((await promisify(execFile)(process.execPath, ["--import", "tsx", file], { env })).stdout).toMatch(expected);
});
