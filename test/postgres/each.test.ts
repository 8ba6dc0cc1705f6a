import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findRepeatedPrompts, startMockModel } from "../support/agent.ts";
import { createCli } from "../support/cli.ts";
import { createNoteFiles } from "../support/documents.ts";
import { fault } from "../support/model-server.ts";
import { runSql } from "../support/postgres.ts";
import { scriptModel } from "../support/script-model.ts";

const EACH = ["make", "--each", "docs", "-o", "out", "--beats", "1", "--json"];

function startWorkerSetup(files: Record<string, string>, workersEnv: Record<string, string> = {}) {
  const app = createCli(files);
  function watchOutput(child: ReturnType<typeof app.start>) {
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) child[name].on("data", (data) => (output[name] += data));
    const closed = once(child, "close");
    onTestFinished(async () => {
      child.kill("SIGKILL");
      await closed;
    });
    return { child, output, ended: closed.then(([code]) => ({ code, ...JSON.parse(output.stdout || "{}") })) };
  }
  return {
    resolvePath: (path: string) => join(app.directory, path),
    each: (...flags: string[]) => watchOutput(app.start([...EACH, ...flags])),
    // With its own working and home directories, as on another machine.
    worker: () => watchOutput(createCli({}, workersEnv).start(["worker"])),
  };
}

const countQueued = async () =>
  (await runSql(process.env.CALLSHEET_DATABASE_URL!, "SELECT id FROM callsheet.submissions")).length;

test("workers make the scripts, a bad document fails alone, and only what changed is done again", async () => {
  const files = { ...createNoteFiles(5), "docs/broken.pdf": "%PDF-1.4 and no more", "say.txt": "harbour = haven" };
  const { each, worker, resolvePath } = startWorkerSetup(files);
  worker();
  worker();
  const first = await each("--readings", "say.txt").ended;
  expect(first).toMatchObject({ code: 1, made: 5, failed: 1 });
  expect(first.documents.at(0).result).toMatchObject({ script: resolvePath("out/1.json"), beats: 1 });
  expect(first.documents.at(-1).error).toEqual({
    code: "source",
    message: expect.stringContaining("broken.pdf"),
  });
  expect(readFileSync(resolvePath("out/5.json"), "utf8")).toContain("Pier5");

  appendFileSync(resolvePath("docs/1.md"), "\nA new quay will open next spring.\n");
  expect(await each("--readings", "say.txt").ended).toMatchObject({ made: 1, skipped: 4, failed: 1 });
});

test("a script counts as made though an outage swallowed the event of its result", async () => {
  const { each, worker } = startWorkerSetup(createNoteFiles(1));
  const { ended } = each();
  await expect.poll(() => countQueued().catch(() => 0)).toBe(1);
  await runSql(
    process.env.CALLSHEET_DATABASE_URL!,
    `ALTER TABLE callsheet.events ADD CHECK (body NOT LIKE '%"name":"result"%')`,
  );
  worker();
  expect(await ended).toMatchObject({ code: 0, made: 1, documents: [{ result: { beats: 1 } }] });
});

test("with no worker it says so, and Ctrl-C withdraws the work", async () => {
  const { child, output, ended } = startWorkerSetup(createNoteFiles(3)).each();
  await expect.poll(() => output.stderr).toContain("`callsheet worker`");
  expect(await countQueued()).toBe(3);
  child.kill("SIGINT");
  expect([await ended, await countQueued()]).toMatchObject([{ code: 130, unfinished: 3 }, 0]);
});

test("work that a killed call left in the queue is awaited, and not sent again", async () => {
  const { each, worker } = startWorkerSetup(createNoteFiles(3));
  const killed = each();
  await expect.poll(() => countQueued().catch(() => 0)).toBe(3);
  killed.child.kill("SIGKILL");
  await killed.ended;
  const again = each();
  await expect.poll(() => again.output.stderr).toContain("`callsheet worker`");
  expect(await countQueued()).toBe(3);
  worker();
  expect(await again.ended).toMatchObject({ code: 0, skipped: 3 });
});

test("Ctrl-C pauses what the workers have begun, and the next call pays for no reply twice", async () => {
  let hangs = true;
  const { env, requests } = await startMockModel({
    reply: (request) => (hangs && request.schemaName === "section" ? fault.stall() : scriptModel(request)),
  });
  const listSectionCalls = () => requests.filter(({ schemaName }) => schemaName === "section");
  const { each, worker } = startWorkerSetup(createNoteFiles(2), env);
  worker();
  const { child, ended } = each();
  await expect.poll(listSectionCalls).toHaveLength(2);
  child.kill("SIGINT");
  expect(await ended).toMatchObject({ code: 130, unfinished: 2 });
  await expect.poll(() => listSectionCalls().map(({ cancelled }) => cancelled)).toEqual([true, true]);

  const [sent, cancelledCalls] = [requests.length, listSectionCalls().map(({ prompt }) => prompt)];
  hangs = false;
  expect(await each().ended).toMatchObject({ code: 0, made: 2 });
  expect(findRepeatedPrompts(requests, sent).sort()).toEqual(cancelledCalls.sort());
});
