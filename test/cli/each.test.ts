import { once } from "node:events";
import { appendFileSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { openStore } from "../../graphs/runtime.ts";
import { findRepeatedPrompts, startMockModel } from "../support/agent.ts";
import { createCli } from "../support/cli.ts";
import { createNote, createNoteFiles } from "../support/documents.ts";
import { fault } from "../support/model-server.ts";
import { scriptModel } from "../support/script-model.ts";

const EACH = ["make", "--each", "docs", "-o", "out"];

function createBatchCli(...options: Parameters<typeof createCli>) {
  const app = createCli(...options);
  const getPath = (path: string) => join(app.directory, path);
  const getRelativePath = (path: string) => path.slice(app.directory.length + 1).replaceAll("\\", "/");
  /** Each script's status. */
  async function runBatch(...flags: string[]): Promise<Record<string, string>> {
    const { documents } = JSON.parse((await app.run([...EACH, "--json", ...flags])).stdout);
    return Object.fromEntries(documents.map(({ script, status }: any) => [getRelativePath(script), status]));
  }
  return { ...app, getPath, runBatch };
}

test("every document gets a script of its own, and a bad one fails alone", async () => {
  const { run, getPath } = createBatchCli({
    "docs/a.md": createNote("Alder"),
    "docs/a.txt": createNote("Aspen"),
    "docs/b.md": createNote("Birch"),
    "docs/b.citations.md": createNote("Beech"),
    "docs/broken.pdf": "%PDF-1.4 and no more",
    "docs/deep/er/b.md": createNote("Cedar"),
    "docs/package.json": "{}",
  });
  const { stdout, stderr, code } = await run([...EACH, "--beats", "2", "--speakers", "Ann"]);
  const scripts = stdout.trim().split("\n").sort();
  expect(scripts).toEqual(
    ["a.md", "a.txt", "b.citations.md", "b", "deep/er/b"].map((name) => join("out", `${name}.json`)),
  );
  expect(scripts.map((path) => JSON.parse(readFileSync(getPath(path), "utf8")))).toMatchObject(
    ["Alder", "Aspen", "Beech", "Birch", "Cedar"].map((name) => ({
      title: expect.stringContaining(name),
      beats: [{ speaker: "Ann" }, { speaker: "Ann" }],
    })),
  );
  expect(stderr).toMatch(/\[6\/6\].*\b5\b.*\b0\b.*\b1\b.*\n {2}docs.broken\.pdf: [^\n]+\n$/s);
  expect(code).toBe(1);
});

test("a failure names its document and script by relative paths", async () => {
  const { run, directory } = createBatchCli({ ...createNoteFiles(1), "docs/broken.pdf": "%PDF", "out/1.json": "mine" });
  const { stderr } = await run(EACH);
  expect(stderr).toContain(join("out", "1.json"));
  expect(stderr).not.toContain(directory);
});

test("it redoes only what changed or is gone, and a document keeps its script's name", async () => {
  const { runBatch, getPath } = createBatchCli(createNoteFiles(4));
  await runBatch();
  appendFileSync(getPath("docs/1.md"), "\nA new quay will open next spring.\n");
  rmSync(getPath("out/2.json"));
  appendFileSync(getPath("out/3.json"), "\n");
  writeFileSync(getPath("docs/3.txt"), createNote("Third"));
  renameSync(getPath("docs/4.md"), getPath("docs/4.markdown"));
  expect(await runBatch()).toEqual({
    "out/1.json": "made",
    "out/2.json": "made",
    "out/3.json": "skipped",
    "out/3.txt.json": "made",
    "out/4.json": "skipped",
  });
  expect(await runBatch("--portrait")).toMatchObject({ "out/1.json": "made", "out/3.json": "failed" });
});

test("an unmanaged file needs --force, and Callsheet's own files are no documents", async () => {
  const { runBatch, getPath, run, home } = createBatchCli({
    ...createNoteFiles(2),
    "docs/1.json": "mine",
    "docs/say.txt": "quay = key",
  });
  const flags = ["-o", "docs", "--readings", "docs/say.txt"];
  expect(await runBatch(...flags)).toEqual({ "docs/1.json": "failed", "docs/2.json": "made" });
  expect(readFileSync(getPath("docs/1.json"), "utf8")).toBe("mine");

  writeFileSync(getPath("docs/2.chapters.txt"), "0:00 Trade");
  await openStore(home).files.prepare(getPath("docs/2.chapters.txt"), Buffer.from("0:00 Trade"), "render");
  expect(await runBatch(...flags, "--force")).toEqual({ "docs/1.json": "made", "docs/2.json": "skipped" });
  expect(JSON.parse((await run(["tasks", "--json"])).stdout)).toHaveLength(2);
});

test.each(["SIGINT", "SIGKILL"] as const)(
  "after %s it goes on, and pays for no reply twice",
  { tags: "slow" },
  async (signal) => {
    let hangs = true;
    const isSection = ({ schemaName }: { schemaName?: string }) => schemaName === "section";
    const { env, requests } = await startMockModel({
      reply: (request) => (hangs && isSection(request) ? fault.stall() : scriptModel(request)),
    });
    const { start, run, runBatch } = createBatchCli(createNoteFiles(3), env);
    const child = start([...EACH, "--beats", "1"]);
    const stderrText = text(child.stderr);
    await expect.poll(() => requests.filter(isSection).length).toBe(3);
    if (signal === "SIGINT")
      expect(await run(EACH)).toMatchObject({ code: 1, stderr: expect.stringMatching(/make --each.* out\b/) });
    child.kill(signal);
    const [code] = await once(child, "close");
    if (signal === "SIGINT") expect([code, await stderrText]).toEqual([130, expect.stringMatching(/\b3\b/)]);

    const sent = requests.length;
    hangs = false;
    expect(Object.values(await runBatch("--beats", "1"))).toEqual(["made", "made", "made"]);
    expect(findRepeatedPrompts(requests, sent).sort()).toEqual(
      requests
        .slice(0, sent)
        .filter(isSection)
        .map(({ prompt }) => prompt)
        .sort(),
    );
  },
);

test("a larger --max-tokens goes on with the same tasks", async () => {
  const { runBatch, run } = createBatchCli(createNoteFiles(1), (await startMockModel()).env);
  expect(await runBatch("--max-tokens", "10")).toEqual({ "out/1.json": "failed" });
  expect(await runBatch("--max-tokens", "100000")).toEqual({ "out/1.json": "made" });
  expect(JSON.parse((await run(["tasks", "--json"])).stdout)).toMatchObject([{ status: "completed" }]);
});

test("a fault that would meet every document stops the batch early", async () => {
  const { env, requests } = await startMockModel({ reply: () => fault.status(401, "Incorrect API key") });
  const { stderr, code } = await createBatchCli(createNoteFiles(60), env).run(EACH);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/OPENAI_API_KEY/)]);
  expect(requests.length).toBeLessThan(30);
});

test.each([
  ["--each docs docs/1.md", 2, "no other source"],
  ["--each docs -o all.json", 2, "Give -o a folder"],
  ["--each docs/1.md", 1, "is not a folder"],
  ["--each bare", 1, "no readable document"],
  ["--each docs --readings gone.txt", 1, "gone.txt"],
])("`make %s` is refused in one line", async (line, exit, cause) => {
  const { run, directory } = createCli({ ...createNoteFiles(1), "bare/picture.png": "" });
  const { stderr, code } = await run(["make", ...line.split(" ")]);
  expect([code, stderr.split("\n"), readdirSync(directory)]).toEqual([
    exit,
    [expect.stringContaining(cause), ""],
    ["bare", "docs"],
  ]);
});
