import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { conversationMessages as messages } from "../../src/messages/conversation.ts";
import { ARTICLE, ARTICLE_JA, createTestAgent, findRepeatedRequests, startMockModel } from "../support/agent.ts";
import { BIN, createCli } from "../support/cli.ts";
import { startHttpServer } from "../support/http-server.ts";
import { fault, type ModelRequest } from "../support/model-server.ts";
import { scriptModel } from "../support/script-model.ts";

const URL = "a URL";

test.each<[string, string, [string, RegExp][]]>([
  [
    "English",
    ARTICLE,
    [
      ["make a script", /Started mulmo-001.*made from\?/s],
      [URL, /^Read .*more sources/s],
      ["what time is it?", /^It is .*more sources/s],
      ["suspend", /^Suspended mulmo-001. Say "resume mulmo-001"/],
      ["make a script", /^Started mulmo-002/],
      ["task list", /mulmo-002 · active.*\nmulmo-001 · suspended · phase 1\/3 · 1 source/],
      ["resume mulmo-001", /^Suspended mulmo-002.*more sources/s],
      ["that's all", /\n1\. .*approve/s],
      ["approve", /^Wrote .*\.json/],
      ["status", /^Mode: conversation\n.*mulmo-002 · suspended/s],
    ],
  ],
  [
    "Japanese",
    ARTICLE_JA,
    [
      ["MulmoScriptを作って", /mulmo-001 を開始.*どの資料/s],
      [URL, /読み込みました.*ほかに資料/s],
      ["今何時？", /^今は .*ほかに資料/s],
      ["一旦中断して", /^mulmo-001 を中断.*mulmo-001を再開/],
      ["MulmoScriptを作って", /^mulmo-002 を開始/],
      ["タスク一覧", /mulmo-002 · 実行中.*\nmulmo-001 · 中断中 · フェーズ 1\/3 · 資料 1 件/],
      ["mulmo-001を再開", /^mulmo-002 を中断.*ほかに資料/s],
      ["以上", /\n1\. .*承認/s],
      ["承認", /\.json を書き出しました/],
    ],
  ],
])(
  "a conversation in %s keeps its state with a new process for every line",
  { tags: "slow" },
  async (_, file, turns) => {
    const origin = await startHttpServer((_, response) =>
      response.writeHead(200, { "content-type": "text/markdown" }).end(readFileSync(file)),
    );
    const { runProcess } = createCli();
    for (const [line, expected] of turns)
      expect((await runProcess(["chat"], `${line === URL ? origin : line}\n`)).stdout).toMatch(expected);
  },
);

test("status shows the mode, the task with its phase and counts, the suspended ones, and what to say", async () => {
  expect(
    (await createTestAgent().sendAll("make a script", "make a script", ARTICLE, "status")).reply.split("\n"),
  ).toEqual([
    "Mode: conversation › mulmo",
    "mulmo-002 · active · phase 1/3 · 1 source: How a Steel Box Shrank the World",
    "mulmo-001 · suspended · phase 1/3 · 0 sources",
    'You can say: "that\'s all", "sources", "suspend", "discard", "resume mulmo-001"',
  ]);
});

test("discarding asks first, and a no brings the task's question back", async () => {
  const { sendAll, send } = createTestAgent();
  const { question } = await sendAll("make a script", ARTICLE, "that's all");
  expect((await send("discard")).kernel.question?.review).toEqual({ task: "mulmo-001" });
  expect(await send(ARTICLE_JA)).toMatchObject({
    reply: messages.yesOrNoFirst.en,
    kernel: { question: { review: { task: "mulmo-001" } } },
  });
  expect(await send("no")).toMatchObject({ task: { status: "active" }, question });
  expect(await sendAll("discard", "Yes please")).toMatchObject({
    question: undefined,
    task: null,
  });
  expect((await send("resume mulmo-001")).task).toBeNull();
});

test("a completed task is reopened to revise", async () => {
  const { sendAll } = createTestAgent();
  const { result } = (await sendAll("make a script", ARTICLE, "that's all", "approve")).response;
  expect((await sendAll("make a script", "resume mulmo-001")).task).toMatchObject({ id: "mulmo-001", phase: "done" });
  await sendAll("delete beat 2");
  expect(JSON.parse(readFileSync(result!.script, "utf8")).beats).toHaveLength(result!.beats - 1);
});

test("a pause cancels calls in flight, outlives the process, and keeps finished work", async () => {
  let isStalling = true;
  const isClose = ({ stepId }: ModelRequest) => stepId === "close";
  const { options, requests } = await startMockModel({
    reply: (request) => (isStalling && isClose(request) ? fault.stall() : scriptModel(request)),
  });
  // With one call at a time, the close is requested only after every section is complete.
  const { sendAll, send, home } = createTestAgent({ ...options, concurrency: 1 });
  const writing = sendAll("make a script", ARTICLE, "that's all", "approve");
  await expect.poll(() => requests.some(isClose)).toBe(true);
  expect((await createCli({}, { CALLSHEET_HOME: home }).run(["pause", "mulmo-001"])).code).toBe(0);
  expect((await writing).task?.pause?.state).toBe("paused");
  await expect.poll(() => requests.find(isClose)!.cancelled).toBe(true);

  const sent = requests.length;
  isStalling = false;
  expect((await send("what time is it?")).task?.pause?.state).toBe("paused");
  expect((await send("continue")).response.status).toBe("done");
  expect(findRepeatedRequests(requests, sent)).toMatchObject([{ stepId: "close" }]);
});

test("the shell lists, resumes and discards tasks", async () => {
  const { env } = await startMockModel();
  const { run } = createCli({}, env);
  const listTasks = async () => JSON.parse((await run(["tasks", "--json"])).stdout);
  const over = await run(["make", ARTICLE, "--max-tokens", "5000"]);
  expect([over.code, over.stderr]).toEqual([1, expect.stringContaining("`callsheet resume mulmo-001`")]);
  expect(await listTasks()).toMatchObject([
    {
      id: "mulmo-001",
      type: "mulmo",
      status: "suspended",
      phase: "generating_beats",
      summary: expect.stringContaining("1 source"),
    },
  ]);
  expect(
    JSON.parse((await run(["resume", "mulmo-001", "--max-tokens", "90000", "--json"])).stdout).beats,
  ).toBeGreaterThan(8);

  await run(["chat"], "make a script\nsuspend\n");
  expect((await run(["resume", "mulmo-2"])).code).toBe(0);
  expect(await listTasks()).toContainEqual(
    expect.objectContaining({ id: "mulmo-002", status: "active", phase: "collecting" }),
  );
  expect([
    (await run(["discard", "mulmo-002"])).code,
    (await run(["discard", "mulmo-002"], "n\n")).code,
    (await listTasks()).length,
  ]).toEqual([2, 0, 2]);
  await run(["discard", "mulmo-002"], "y\n");
  expect([(await listTasks()).length, (await run(["resume", "mulmo-002"])).code]).toEqual([1, 1]);
  expect((await run(["chat"], "that's all\n")).stdout).toContain(messages.takenOver("mulmo-002").en);
}, 60_000);

test("several processes on one thread lose no turn", { tags: "slow" }, async () => {
  const { run, runProcess } = createCli();
  await Promise.all([1, 2, 3].map(() => runProcess(["chat", "--thread", "t"], "make a script\nhelp\n")));
  const statuses = JSON.parse((await run(["tasks", "--json"])).stdout).map(({ status }: any) => status);
  expect([JSON.parse((await run(["threads", "export", "t", "--json"])).stdout).length, statuses.sort()]).toEqual([
    6,
    ["active", "suspended", "suspended"],
  ]);
});

/** Loaded into the command line, it kills the process right after its nth copy of a task reaches the store. */
const KILL_HOOK = `
const Sqlite = require(process.env.SQLITE);
const { prepare } = Sqlite.prototype;
let saves = 0;
Sqlite.prototype.prepare = function (sql) {
  const statement = prepare.call(this, sql);
  const { all } = statement;
  if (sql.includes("INSERT INTO tasks")) statement.all = (...values) => (values = all.apply(statement, values), ++saves == process.env.DIE && process.kill(process.pid, 9), values);
  return statement;
};`;

test.each([1, 3, 4, 5, 7, 11, 12])(
  "after kill -9 at a task's save number %i, the chat goes on to one script",
  { tags: "slow" },
  async (save) => {
    const { run, home, directory } = createCli({ "dies.cjs": KILL_HOOK, "notes.md": readFileSync(ARTICLE) });
    const killVariables = {
      CALLSHEET_HOME: home,
      DIE: String(save),
      SQLITE: createRequire(import.meta.url).resolve("better-sqlite3"),
    };
    const child = spawn(process.execPath, ["--require", "./dies.cjs", BIN, "chat"], {
      cwd: directory,
      env: { ...process.env, ...killVariables },
    });
    child.stdin.end("make a script\nnotes.md\nsuspend\ncontinue\nthat's all\napprove\n");
    expect((await once(child, "close"))[1]).toBe("SIGKILL");

    const getPhase = async () => JSON.parse((await run(["chat", "--json"], "continue\n")).stdout).task?.phase;
    if ((await getPhase()) === "collecting") await run(["chat"], `${save < 3 ? "notes.md\n" : ""}that's all\n`);
    await run(["chat"], "approve\n");
    expect(JSON.parse((await run(["tasks", "--json"])).stdout)).toMatchObject([{ status: "completed" }]);
    expect(readdirSync(directory).filter((name) => name.endsWith(".json"))).toHaveLength(2);
  },
);

test("deleting a thread leaves a task that another thread worked on", async () => {
  const { run } = createCli();
  await run(["chat", "--thread", "a"], `make a script\n${ARTICLE}\n`);
  await run(["chat", "--thread", "b"], "resume mulmo-001\n");
  await run(["threads", "delete", "b", "--yes"]);
  expect((await run(["chat", "--thread", "a"], "continue\nthat's all\napprove\n")).stdout).toContain(".json");
});
