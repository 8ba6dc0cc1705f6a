import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import * as api from "../../apps/server/api.ts";
import { loggedEventSchema } from "../../src/events/events.ts";
import { storyboardSchema } from "../../graphs/service/storyboard.ts";
import { ARTICLE } from "../support/agent.ts";
import { createForm, startTestServer } from "./test-server.ts";

const TEXT = readFileSync(ARTICLE, "utf8");
const TASK = "/tasks/mulmo-001";

async function startWithScript() {
  const server = await startTestServer();
  await server.run(`${server.threadPath}/make`, createForm({ "notes.md": TEXT }, { make: { beats: 5 } }));
  return server;
}

function findScriptPath(home: string): string {
  const names = readdirSync(home, { recursive: true, encoding: "utf8" });
  return join(home, names.find((name) => name.endsWith(".citations.json"))!.replace(".citations", ""));
}

test("an upload becomes a script through the conversation, and every body fits its schema", async () => {
  const { run, get, threadPath, home } = await startTestServer();
  await run(`${threadPath}/sources`, createForm({ "../../.my notes.md": TEXT }));
  const collecting = api.thread.parse(await get(threadPath));
  expect(collecting).toMatchObject({
    state: "waiting",
    task: { sources: [{ origin: "my-notes.md" }], brief: { minutes: 3, format: "video" } },
  });
  expect(readdirSync(join(home, "uploads"))).toEqual([]);
  await run(`${threadPath}/sources`, { text: "Kelp grows fast. It shelters young fish." });
  await run(`${threadPath}/messages`, { text: "that's all" });
  const { question, task } = await get(threadPath);
  expect(task.sources).toHaveLength(2);
  const events = await run(`${threadPath}/answers`, { question: question.id, text: question.choices[0] });
  for (const event of events) loggedEventSchema.parse(event);
  expect(events.at(-1)).toMatchObject({ status: "done" });

  const { beats } = storyboardSchema.parse(await get(`${TASK}/storyboard`));
  const cited = beats.flatMap(({ citations }) => citations)[0]!;
  expect((await get(`${TASK}/sources/${cited.source}`)).text).toContain(cited.quote);
  expect(beats[0]!.preview).toMatchObject({ width: 1280, html: expect.stringContaining("<style>") });
  expect(api.graph.parse(await get("/graph")).edges).toContainEqual({ from: "supervisor", to: "collecting" });
  expect(api.setup.parse(await get("/setup")).model).toBeNull();
  expect(await get("/threads")).toMatchObject([{ turns: 4 }]);
  expect((await get("/openapi.json")).paths["/api/threads/{id}/answers"].post.responses).toHaveProperty("202");
});

test("the task list gives titles, and no directory of the server's", async () => {
  const { get } = await startWithScript();
  const [{ title, summary }] = await get("/tasks");
  expect(TEXT).toContain(`# ${title}\n`);
  expect(summary).toMatch(/^1 source: [\w.-]+\.json$/);
});

test("a dialogue is made from an upload, which is then removed, and needs its topic", async () => {
  const { send, run, get, threadPath, home } = await startTestServer();
  expect((await send("POST", `${threadPath}/dialogue`, createForm({ "notes.md": TEXT }))).status).toBe(400);
  const events = await run(
    `${threadPath}/dialogue`,
    createForm({ "notes.md": TEXT }, { dialogue: { topic: "cranes", turns: 4 } }),
  );
  expect(events.filter(({ name }: { name?: string }) => name === "line")).toHaveLength(4);
  expect((await get(threadPath)).task).toMatchObject({
    title: "cranes",
    hasScript: true,
    sources: [{ origin: "notes.md" }],
  });
  expect(readdirSync(join(home, "uploads"))).toEqual([]);
});

test("a beat is edited, moved and deleted, the script is revised, and each is undone", async () => {
  const { send, run, get, threadPath } = await startWithScript();
  const original = (await send("GET", `${TASK}/script`)).text;
  const listBeatIds = async () => (await get(`${TASK}/storyboard`)).beats.map(({ id }: { id: string }) => id);
  const [a, b, c, d, e] = await listBeatIds();
  expect((await send("PATCH", `${TASK}/beats/${b}`, { text: "New words." })).json.changed).toEqual([b]);
  expect((await get(`${TASK}/script`)).beats[1].text).toBe("New words.");
  await send("PATCH", `${TASK}/beats/${b}`, { position: 3 });
  await send("DELETE", `${TASK}/beats/${c}`);
  expect(await listBeatIds()).toEqual([a, d, b, e]);
  await run(`${TASK}/revise`, { instruction: "delete beat 2" });
  await run(`${threadPath}/messages`, { text: "delete beat 2" });
  expect(await listBeatIds()).toEqual([a, e]);
  for (let count = 0; count < 5; count++) expect((await send("POST", `${TASK}/undo`)).status).toBe(200);
  expect((await send("GET", `${TASK}/script`)).text).toBe(original);
  expect((await send("POST", `${TASK}/undo`)).status).toBe(409);
  expect((await send("DELETE", `${TASK}/beats/none`)).status).toBe(404);
  expect((await send("DELETE", TASK)).status).toBe(204);
  expect([await get("/tasks"), (await get(threadPath)).task]).toEqual([[], null]);
});

test("an edit that cannot be written leaves nothing to undo", async () => {
  const { send, get, home } = await startWithScript();
  const { beats } = await get(`${TASK}/storyboard`);
  writeFileSync(join(dirname(findScriptPath(home)), ".callsheet-drafts"), "in the way of the write");
  expect((await send("DELETE", `${TASK}/beats/${beats[1].id}`)).status).toBe(500);
  expect(await get(`${TASK}/storyboard`)).toMatchObject({ canUndo: false, beats });
});

test("a title with no bullets stands as low in its preview as in the render", async () => {
  const { get, home } = await startWithScript();
  const script = await get(`${TASK}/script`);
  script.beats[0].image = { type: "textSlide", slide: { title: "Cranes" } };
  writeFileSync(findScriptPath(home), JSON.stringify(script));
  expect((await get(`${TASK}/storyboard`)).beats[0].preview.html).toContain("body{margin-top:324px}");
});

test("a beat that is still being written has a preview, in which its words stay text", async () => {
  const { send } = await startWithScript();
  const slide = { type: "points", title: "<script>x</script>", points: ["One"] };
  const { html } = (await send("POST", `${TASK}/preview`, { speaker: "Ann", text: "Hello.", slide })).json;
  expect(html).toContain("One");
  expect(html).not.toContain("<script>");
});

test("a signed URL serves ranges of that one file, never as a page", async () => {
  const { get, url, send } = await startWithScript();
  const [script] = await get(`${TASK}/media`);
  const whole = Buffer.from((await send("GET", `${TASK}/script`)).text);
  const fetchRange = (range: string) => fetch(url + script.url, { headers: { range } });
  const middle = await fetchRange("bytes=2-9");
  expect([middle.status, await middle.text()]).toEqual([206, whole.subarray(2, 10).toString()]);
  expect(middle.headers.get("content-security-policy")).toContain("sandbox");
  expect(await (await fetchRange("bytes=-2")).text()).toBe("}\n");
  expect((await fetchRange(`bytes=${whole.length}-`)).status).toBe(416);
  for (const other of [
    script.url.replace("media/script", "media/citations"),
    script.url.replace("expires=", "expires=9"),
  ])
    expect((await fetch(url + other)).status).toBe(401);
});

test("a source's picture is inside its slide's preview", async () => {
  const picture = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==";
  const address = `data:image/png;base64,${picture}`;
  const slide = { type: "picture", title: "A dot", source: "s1", address, caption: "Dot", credit: "" };
  const { send } = await startWithScript();
  expect((await send("POST", `${TASK}/preview`, { speaker: "Ann", text: "Look.", slide })).json.html).toContain(
    address,
  );
});
