// @module-tag slow
import { join } from "node:path";
import { expect, test } from "vitest";
import { openStore } from "../../graphs/runtime.ts";
import { restoreFormat } from "../fixtures/formats/restore.ts";
import { startSite } from "../retrieval/web-support.ts";
import { startTestServer } from "../server/test-server.ts";
import { createTestAgent, startMockModel } from "../support/agent.ts";
import { createCli } from "../support/cli.ts";
import { researchModel } from "../support/research-model.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const QUESTION = "When was the lighthouse built?";
const NOTES = "# The lighthouse\n\nThe lighthouse was built in 1854 from granite quarried on the island.\n";
const PAGES = {
  "/history": "# Lighthouse history\n\nThe lighthouse was built after a wreck. See [lighthouse keepers](/keepers).\n",
  "/keepers": "# Keepers\n\nThe lighthouse was built for three keepers.\n",
};

async function setUpResearch() {
  const [web, model] = await Promise.all([startSite(PAGES), startMockModel({ reply: researchModel })]);
  const notesPath = join(createTempDirectory({ "notes.md": NOTES }), "notes.md");
  return { web, notesPath, ...createTestAgent({ ...web.options, ...model.options }) };
}

test("with sources of the user's own, no request is made until the plan is approved", async () => {
  const { web, notesPath, createGraph, getConfig, send } = await setUpResearch();
  const sources = [notesPath, `${web.origin}/history`];
  const { kernel } = await createGraph().invoke({ research: { question: QUESTION, sources } }, getConfig("chat"));
  expect(kernel.question?.text).toContain("SearXNG");
  await send("make it quick");
  expect(web.requests).toEqual([]);
  expect((await send("approve")).response.status).toBe("done");
  expect(web.searches).not.toEqual([]);
});

test("with web: false, only the named URL is requested, and a question with no source is refused", async () => {
  const { web, createGraph, getConfig } = await setUpResearch();
  const research = { question: QUESTION, web: false, yes: true };
  const { response } = await createGraph().invoke(
    { research: { ...research, sources: [`${web.origin}/history`] } },
    getConfig("a"),
  );
  expect([response.status, [...new Set(web.requests)]]).toEqual(["done", ["/history"]]);
  expect((await createGraph().invoke({ research }, getConfig("b"))).response.error?.code).toBe("usage");
});

test.each([
  [["/research --no-web When was the lighthouse built? @"]],
  [["Research when the lighthouse was built using @, without the web"]],
  [["ウェブを使わずに、@ をもとに lighthouse について調べて"]],
  [["/research When was the lighthouse built? @", "no web"]],
  [["/research When was the lighthouse built? @", "ウェブなし"]],
])("in chat, %j keeps research off the web", async (messages) => {
  const { web, notesPath, sendAll, send } = await setUpResearch();
  const { question } = await sendAll(...messages.map((message) => message.replace("@", notesPath)));
  expect(question).not.toMatch(/SearXNG|web|ウェブ/);
  expect((await send("approve")).task?.status).toBe("completed");
  expect(web.requests).toEqual([]);
});

test("a question about life without the web is searched for as it is", async () => {
  const web = await startSite(PAGES);
  await createTestAgent(web.options).sendAll("/research How did the lighthouse work without the web?", "approve");
  expect(web.searches[0]?.query).toBe("How did the lighthouse work without the web?");
});

test.each(["active", "suspended"])(
  "%s research stored in format 1, with no web field, uses the web",
  async (status) => {
    const [web, { home, directory }] = [await startSite(PAGES), restoreFormat(1)];
    const records = await openStore(home).tasks.list();
    const { thread, task } = records.find(
      (record) => record.task.kind === "research" && record.task.status === status,
    )!;
    const { send } = createTestAgent({ ...web.options, home, grant: { folder: directory }, outputFolder: directory });
    if (status === "suspended") await send(`resume ${task.id}`, thread);
    await send("ok", thread);
    expect(web.searches).not.toEqual([]);
  },
);

test("--no-web and the HTTP API's web: false make no request", async () => {
  const web = await startSite(PAGES);
  const { run } = createCli({ "notes.md": NOTES }, web.env);
  expect(await run(["research", QUESTION, "--from", "notes.md", "--no-web", "--yes"])).toMatchObject({ code: 0 });
  const server = await startTestServer(web.options);
  const events = await server.run(`${server.threadPath}/research`, {
    question: QUESTION,
    sources: [{ text: NOTES }],
    web: false,
    yes: true,
  });
  expect([events.at(-1), web.requests]).toMatchObject([{ status: "done" }, []]);
});
