// @module-tag slow
import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkFile } from "../../graphs/service/files.ts";
import { openService } from "../../graphs/service/service.ts";
import { openStore } from "../../graphs/runtime.ts";
import { ARTICLE, createTestAgent, findRepeatedRequests, startMockModel } from "../support/agent.ts";
import { BIN, createCli } from "../support/cli.ts";
import { fault, type ModelRequest } from "../support/model-server.ts";
import { scriptModel } from "../support/script-model.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const KILL = `process.kill(process.pid, "SIGKILL");`;

/** Runs the command line with JavaScript injected before or after each rename onto a file called `name`. */
async function runWithRenameHook(
  { directory, env }: ReturnType<typeof createCli>,
  args: string[],
  { name, before = "", after = "" }: { name: string; before?: string; after?: string },
) {
  const hook = `
    import fs from "node:fs";
    import { syncBuiltinESMExports } from "node:module";
    const { renameSync } = fs;
    fs.renameSync = (source, target) => {
      const isMatch = target.endsWith(${JSON.stringify(name)}) && !target.includes(".callsheet-drafts");
      if (isMatch) { ${before} }
      renameSync(source, target);
      if (isMatch) { ${after} }
    };
    fs.promises.rename = async (source, target) => fs.renameSync(source, target);
    syncBuiltinESMExports();`;
  const preload = `data:text/javascript,${encodeURIComponent(hook)}`;
  const child = execFile(process.execPath, ["--import", preload, BIN, ...args], { cwd: directory, env });
  const [code, signal] = await once(child, "close");
  return signal ?? code;
}

async function createScript() {
  const command = createCli();
  const agent = createTestAgent({ home: command.home });
  const file = join(command.directory, "talk.json");
  await agent.make({ sources: [ARTICLE], beats: 6, output: file });
  const invoke = async (input: object) =>
    (await agent.createGraph().invoke(input, agent.getConfig(crypto.randomUUID()))).response;
  const readPair = () => [file, file.replace(".json", ".citations.json")].map((path) => readFileSync(path, "utf8"));
  const readBeatIds = () => readPair().map((text) => JSON.parse(text).beats.map(({ id }: { id: string }) => id));
  return { command, file, invoke, readPair, readBeatIds };
}

test.each(["before", "after"])("a revision or undo killed %s its commit is all or nothing", async (moment) => {
  const { command, file, invoke, readPair, readBeatIds } = await createScript();
  const original = readPair();
  await invoke({ revise: { file, instruction: "delete beat 2" } });
  const revised = readPair();
  const hook = { name: "talk.json", [moment]: KILL };

  expect(await runWithRenameHook(command, ["revise", "talk.json", "delete beat 2"], hook)).toBe("SIGKILL");
  await checkFile(openService(), { file });
  const [scriptIds, citationIds] = readBeatIds();
  expect([citationIds, scriptIds.length]).toEqual([scriptIds, moment === "before" ? 5 : 4]);
  if (moment === "after") await invoke({ undo: { file } });
  expect(readPair()).toEqual(revised);

  expect(await runWithRenameHook(command, ["undo", "talk.json"], hook)).toBe("SIGKILL");
  await checkFile(openService(), { file });
  if (moment === "before") {
    expect(readPair()).toEqual(revised);
    await invoke({ undo: { file } });
  }
  expect(readPair()).toEqual(original);
  expect((await invoke({ undo: { file } })).error?.code).toBe("script");
  expect(readdirSync(command.directory)).toEqual(["talk.citations.json", "talk.json"]);
});

test("another home rolls back a killed revision, and keeps a manual edit made since", async () => {
  const { command, file, readPair, readBeatIds } = await createScript();
  await runWithRenameHook(command, ["revise", "talk.json", "delete beat 2"], { name: "talk.json", before: KILL });
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readPair()[0]!), title: "Edited" }));
  const other = createTestAgent();
  await other.createGraph().invoke({ revise: { file, instruction: "delete beat 4" } }, other.getConfig("other"));
  const [scriptIds, citationIds] = readBeatIds();
  expect([citationIds, scriptIds.length, JSON.parse(readPair()[0]!).title]).toEqual([scriptIds, 5, "Edited"]);
});

test("a process with another home waits for a commit in progress, and both revisions are applied", async () => {
  const { command, file, readBeatIds } = await createScript();
  const marker = join(createTempDirectory(), "committing");
  const stall = `fs.writeFileSync(${JSON.stringify(marker)}, ""); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);`;
  const first = runWithRenameHook(command, ["revise", "talk.json", "delete beat 2"], {
    name: "talk.json",
    before: stall,
  });
  const other = createTestAgent();
  const graph = other.createGraph();
  await expect.poll(() => existsSync(marker)).toBe(true);
  const { response } = await graph.invoke({ revise: { file, instruction: "delete beat 4" } }, other.getConfig("other"));
  expect([await first, response.error]).toEqual([0, undefined]);
  const [scriptIds, citationIds] = readBeatIds();
  expect([citationIds, scriptIds.length]).toEqual([scriptIds, 4]);
});

test("a report killed between its files is rolled back by the next reader", async () => {
  const command = createCli({
    "a.md": "# Alder\n\nThe Alder Bridge opened in 1932.\n",
    "b.md": "# Birch\n\nThe Birch Bridge opened in 1961.\n",
  });
  const directory = join(command.directory, "report");
  const agent = createTestAgent({ home: command.home });
  const research = {
    question: "When did the Alder Bridge open?",
    sources: [join(command.directory, "a.md")],
    yes: true,
  };
  await agent.createGraph().invoke({ research: { ...research, output: directory } }, agent.getConfig("first"));
  const readReport = () => readdirSync(directory).map((name) => readFileSync(join(directory, name), "utf8"));
  const original = readReport();
  const args = ["research", "When did the Birch Bridge open?", "--from", "b.md", "--yes", "-o", "report"];
  expect(await runWithRenameHook(command, args, { name: "inquiry.md", after: KILL })).toBe("SIGKILL");
  expect(await checkFile(openService({ store: openStore(command.home) }), { file: directory })).toEqual([]);
  expect(readReport()).toEqual(original);
});

test.each([
  { output: ["-o", "talk.json"], name: "talk.json" },
  { output: [], name: "world.json" },
])("make $output killed after it wrote $name is finished by the same command, at no cost", async ({ output, name }) => {
  const { url, requests } = await startMockModel({
    reply: (request) =>
      request.schemaName === "outline" ? { ...Object(scriptModel(request)), title: "World" } : scriptModel(request),
  });
  const command = createCli({}, { OPENAI_BASE_URL: url });
  const args = ["make", ARTICLE, "--beats", "4", "--json", ...output];
  expect(await runWithRenameHook(command, args, { name, after: KILL })).toBe("SIGKILL");
  const requestCount = requests.length;
  const { code, stdout } = await command.run(args);
  expect([code, requests.length, readdirSync(command.directory).length]).toEqual([0, requestCount, 2]);
  expect(JSON.parse(stdout).task).toBe("mulmo-001");
});

test("make killed during a model call repeats only that call, and once finished starts a new task", async () => {
  let isStalling = true;
  const isClose = ({ stepId }: ModelRequest) => stepId === "close";
  const { url, requests } = await startMockModel({
    reply: (request) => (isStalling && isClose(request) ? fault.stall() : scriptModel(request)),
  });
  // With one call at a time, the close is requested only after every section is cached.
  const { start, run } = createCli({}, { OPENAI_BASE_URL: url, CALLSHEET_CONCURRENCY: "1" });
  const args = ["make", ARTICLE, "-o", "talk.json", "--json"];
  const child = start(args);
  await expect.poll(() => requests.some(isClose)).toBe(true);
  child.kill("SIGKILL");
  await once(child, "close");
  const requestCount = requests.length;
  isStalling = false;
  expect(JSON.parse((await run(args)).stdout).task).toBe("mulmo-001");
  expect(findRepeatedRequests(requests, requestCount)).toMatchObject([{ stepId: "close" }]);
  expect(JSON.parse((await run(args)).stdout).task).toBe("mulmo-002");
});

test("a source that changed after the kill is read again", async () => {
  const { url } = await startMockModel();
  const source = readFileSync(ARTICLE, "utf8");
  const command = createCli({ "a.md": source }, { OPENAI_BASE_URL: url });
  const args = ["make", "a.md", "-o", "talk.json"];
  await runWithRenameHook(command, args, { name: "talk.json", before: KILL });
  writeFileSync(join(command.directory, "a.md"), source.replace(/container/gi, "canister"));
  await command.run(args);
  const script = readFileSync(join(command.directory, "talk.json"), "utf8");
  expect([/container/i.test(script), script.includes("canister")]).toEqual([false, true]);
});

test.each([false, true])(
  "make leaves alone a later task in its thread (own task discarded: %s)",
  async (isDiscarded) => {
    const command = createCli();
    const args = ["make", ARTICLE, "-o", "talk.json", "--json"];
    await runWithRenameHook(command, args, { name: "talk.json", before: KILL });
    const store = openStore(command.home);
    const record = (await store.tasks.find("mulmo-001"))!;
    const agent = createTestAgent({ home: command.home });
    await agent.send("/stop", record.thread);
    if (isDiscarded) expect((await command.run(["discard", "mulmo-001", "--yes"])).code).toBe(0);
    await agent.send("Make a video about bees", record.thread);
    const otherRecord = await store.tasks.findLatest(record.thread);
    expect(otherRecord?.task.id).toBe("mulmo-002");
    expect(JSON.parse((await command.run(args)).stdout).task).toBe("mulmo-003");
    expect(await store.tasks.find("mulmo-002")).toEqual(otherRecord);
  },
);
