import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get as httpGet } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ARTICLE, createTestAgent, startMockModel } from "../support/agent.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { createForm, startTestServer } from "./test-server.ts";

const TEXT = readFileSync(ARTICLE, "utf8");
const findError = (events: { type: string }[]) => events.findLast(({ type }) => type === "error");

test("a request needs the token, and this server's own host and origin", async () => {
  const { send, url, token } = await startTestServer();
  const getStatus = async (headers: Record<string, string>) => (await send("GET", "/tasks", undefined, headers)).status;
  expect(await getStatus({ authorization: "" })).toBe(401);
  expect(await getStatus({ authorization: `Bearer ${token}x` })).toBe(401);
  expect(await getStatus({ origin: "http://example.test" })).toBe(403);
  expect(await getStatus({ origin: url })).toBe(200);
  const [response] = await once(httpGet(url, { headers: { host: "example.test" } }), "response");
  expect(response.resume().statusCode).toBe(403);
});

test("a wrong state, name, body or size gets its own status", async () => {
  const { send, threadPath } = await startTestServer();
  const cases: [string, object | undefined, number][] = [
    [`${threadPath}/pause`, undefined, 409],
    [`${threadPath}/resume`, undefined, 409],
    [`${threadPath}/stop`, undefined, 409],
    [`${threadPath}/instructions`, { text: "shorter" }, 409],
    [`${threadPath}/answers`, { question: "q1", text: "yes" }, 409],
    [`${threadPath}/resume`, { task: "mulmo-009" }, 404],
    ["/threads/none/messages", { text: "hello" }, 404],
    ["/tasks/mulmo-009/undo", undefined, 404],
    [`${threadPath}/messages`, { text: " " }, 400],
    [`${threadPath}/make`, { output: "x.json" }, 400],
    [`${threadPath}/sources`, { url: "file:///x.md" }, 400],
    [`${threadPath}/sources`, createForm({}), 400],
    [`${threadPath}/messages`, { text: "x".repeat(1_100_000) }, 413],
  ];
  for (const [path, body, status] of cases)
    expect([path, (await send("POST", path, body)).status]).toEqual([path, status]);
});

test("a full queue is 429", async () => {
  const model = await startMockModel({ firstTokenMs: 60_000 });
  const { send, threadPath } = await startTestServer(model.options);
  const statuses = [];
  for (let count = 0; count < 17; count++)
    statuses.push((await send("POST", `${threadPath}/messages`, { text: "Tell me a story" })).status);
  expect(statuses).toEqual([...Array(16).fill(202), 429]);
});

test("a client names files only inside the granted directory, and no private address", async () => {
  const root = createTempDirectory({ "granted/in.md": TEXT, "out.md": TEXT });
  const [closed, open] = [await startTestServer(), await startTestServer({ dir: join(root, "granted") })];
  const make = ({ run, threadPath }: typeof open, source: string) => run(`${threadPath}/make`, { sources: [source] });
  expect((await make(open, "in.md")).at(-1)).toMatchObject({ status: "done" });
  expect((await open.run(`${open.threadPath}/make`, createForm({ "up.md": TEXT }))).at(-1)).toMatchObject({
    status: "done",
  });
  for (const [server, source] of [
    [open, "../out.md"],
    [closed, join(root, "granted/in.md")],
    [closed, ".."],
    [closed, open.url],
  ] as const)
    expect((await make(server, source)).slice(-4)).toContainEqual(expect.objectContaining({ code: "access" }));
});

test("a task of the command line opens its own script, and nothing beside it", async () => {
  const directory = createTempDirectory({ "beside.md": TEXT, "style.json": "{}" });
  const { make, home } = createTestAgent();
  await make({ sources: [ARTICLE], output: join(directory, "script.json") });
  const { run, threadPath, get } = await startTestServer({ home });
  await run(`${threadPath}/resume`, { task: "mulmo-001" });
  expect(findError(await run("/tasks/mulmo-001/revise", { instruction: "delete beat 2" }))).toBeUndefined();
  const restyled = await run("/tasks/mulmo-001/revise", { instruction: "change the style to style.json" });
  expect(findError(restyled)).toMatchObject({ code: "style" });
  const instruction = `change the style to ${join(directory, "style.json")}`;
  expect(findError(await run("/tasks/mulmo-001/revise", { instruction }))).toMatchObject({ code: "access" });
  await run(`${threadPath}/messages`, { text: join(directory, "beside.md") });
  expect((await get(threadPath)).task).toMatchObject({ id: "mulmo-002", sources: [] });
});
