import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { createClient, openStore } from "../../graphs/runtime.ts";
import { createApiClient, type NumberedEvent } from "../server/client.ts";
import { ARTICLE, findRepeatedPrompts, startMockModel } from "../support/agent.ts";
import { callTools, fault, type ModelRequest } from "../support/model-server.ts";
import { runSql, startPostgres } from "../support/postgres.ts";
import { createInterpretationReply, scriptModel } from "../support/script-model.ts";
import { startService } from "../support/service.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const TEXT = readFileSync(ARTICLE, "utf8");
const MAKE = { sources: [{ text: TEXT }], beats: 5, speakers: ["Ann"] };
const token = "a-token-that-is-long-enough";

const listEndStatuses = (events: NumberedEvent[]) =>
  events.flatMap((event) => (event.type === "end" ? event.status : []));
const fetchStatus = async (url: string) => (await fetch(url)).status;

/** A model that never answers its first call for a section. */
function createStallingModel() {
  let hasStalled = false;
  return (request: ModelRequest) => {
    if (request.schemaName === "section" && !hasStalled) return ((hasStalled = true), fault.stall());
    return request.schemaName === "direction" ? createInterpretationReply({}) : scriptModel(request);
  };
}

/** Processes that share a model, a home and this test's database. */
async function startFleet(reply = createStallingModel(), variables: Record<string, string> = {}) {
  const model = await startMockModel({ reply });
  const home = createTempDirectory();
  const start = async (...args: string[]) => {
    const service = await startService(args, {
      ...model.env,
      CALLSHEET_HOME: home,
      CALLSHEET_TOKEN: token,
      ...variables,
    });
    onTestFinished(() => service.end().then(() => {}));
    return service;
  };
  const serve = async (...args: string[]) => {
    const service = await start("serve", "--port", "0", ...args);
    return { ...service, ...createApiClient({ url: service.url, token }) };
  };
  /** Starts a script, and waits until the model has stalled on it. */
  const startScript = async (server: Awaited<ReturnType<typeof serve>>) => {
    const thread = await server.open();
    const { json } = await server.send("POST", `/threads/${thread}/make`, MAKE);
    await expect.poll(() => model.requests.some(({ schemaName }) => schemaName === "section")).toBe(true);
    return { thread, submission: String(json.submission), at: `/threads/${thread}` };
  };
  return {
    model,
    home,
    serve,
    begin: startScript,
    worker: (...args: string[]) => start("worker", "--health-port", "0", ...args),
  };
}

test("a frozen worker's task is taken over when its 20 s lease expires, and the worker writes nothing when it wakes", async () => {
  const { model, serve, worker, begin: startScript } = await startFleet();
  const [server, first] = await Promise.all([serve("--jobs", "0"), worker()]);
  const work = await startScript(server);
  const queued = await server.send("POST", `${work.at}/messages`, { text: "delete beat 2" });
  const second = await worker();
  // To the others this is a machine that died: its process number is in use, so only the lease's term can tell.
  first.signal("SIGSTOP");
  const requestCount = model.requests.length;
  const [lease] = await runSql<{ expires: string }>(
    process.env.CALLSHEET_DATABASE_URL!,
    "SELECT max(expires) AS expires FROM callsheet.leases",
  );
  expect(Number(lease!.expires)).toBeLessThanOrEqual(Date.now() + 20_000);
  const events = await server.readToEnd(queued.json);
  expect(listEndStatuses(events)).toEqual(["done", "done"]);
  expect(findRepeatedPrompts(model.requests, requestCount)).toHaveLength(1);
  expect(second.log).toContainEqual(
    expect.objectContaining({ msg: "took over", thread: work.thread, submission: work.submission, task: "mulmo-001" }),
  );

  first.signal("SIGCONT");
  await expect.poll(() => first.log.map(({ msg }) => msg)).toContain("handed over");
  const after = await server.run(`${work.at}/messages`, { text: "/status" });
  expect(listEndStatuses(after)).toEqual(["done", "done", "done"]);
  expect(await server.get("/tasks")).toMatchObject([{ status: "completed" }]);
  expect((await server.get("/tasks/mulmo-001/script")).beats).toHaveLength(4);
});

test("a killed server on SQLite resumes its task after a restart", async () => {
  const { serve, begin: startScript } = await startFleet(createStallingModel(), { CALLSHEET_DATABASE_URL: "" });
  const first = await serve();
  const work = await startScript(first);
  await first.end();
  const second = await serve();
  expect(listEndStatuses(await second.readToEnd(work))).toEqual(["done"]);
  expect(await second.get("/tasks")).toMatchObject([{ status: "completed" }]);
});

test("a stopping worker takes nothing new, hands over what outlasts its drain, and logs no secret or text", async () => {
  const { serve, worker, begin: startScript } = await startFleet();
  const [server, first] = await Promise.all([serve("--jobs", "0"), worker("--drain", "3")]);
  expect(await fetchStatus(`${first.url}/readyz`)).toBe(200);
  const work = await startScript(server);
  const exit = first.end("SIGTERM");
  await expect.poll(() => fetchStatus(`${first.url}/readyz`)).toBe(503);
  expect(await fetchStatus(`${first.url}/healthz`)).toBe(200);
  const other = await server.send("POST", `/threads/${await server.open()}/messages`, { text: "/help" });
  expect(await exit).toBe(0);
  expect(first.log.map(({ msg }) => msg)).toEqual(["ready", "started", "stopping", "handed over", "stopped"]);

  const second = await worker();
  expect([listEndStatuses(await server.readToEnd(work)), listEndStatuses(await server.readToEnd(other.json))]).toEqual([
    ["done"],
    ["done"],
  ]);
  expect([await second.end("SIGTERM"), await server.end("SIGTERM")]).toEqual([0, 0]);
  const printed = [server, first, second].map((each) => each.getOutput()).join("");
  const secrets = [
    token,
    "mock-key",
    "postgres://",
    "/help",
    ...TEXT.split("\n")
      .filter(Boolean)
      .map((line) => line.slice(2, 20)),
  ];
  expect(secrets.filter((secret) => secret.length > 4 && printed.includes(secret))).toEqual([]);
  expect(server.log).toContainEqual(
    expect.objectContaining({ route: "/api/threads/:id/make", thread: work.thread, status: 202 }),
  );
});

test("a pause and an instruction cross processes, and a pause's timer outlives its worker and fires once", async () => {
  let calls = 0;
  const reply = (request: ModelRequest) => {
    if (request.schemaName === "direction") return createInterpretationReply({});
    return request.schemaName === "section" && calls >= 0 ? (calls++, fault.stall()) : scriptModel(request);
  };
  const {
    serve,
    worker,
    begin: startScript,
  } = await startFleet(reply, {
    CALLSHEET_AUTO_RESUME: "true",
    CALLSHEET_AUTO_RESUME_SECONDS: "3",
  });
  const [one, other, first] = await Promise.all([serve("--jobs", "0"), serve("--jobs", "0"), worker()]);
  const work = await startScript(one);
  expect((await other.send("POST", `${work.at}/pause`)).status).toBe(202);
  expect((await one.readToEnd(work)).at(-2)).toMatchObject({ state: "paused" });
  await first.end();

  calls = 0;
  await worker();
  await expect.poll(() => calls).toBeGreaterThan(0);
  calls = -1;
  const events = await other.run(`${work.at}/instructions`, { text: "make it warmer" });
  expect(listEndStatuses(events)).toEqual(["waiting", "waiting", "done"]);
  expect((await one.get(work.at)).task.status).toBe("completed");
});

test("an approval given to one server reaches a worker, and a kill after the write does not repeat it", async () => {
  const dir = createTempDirectory({ "a.md": "# Tides\n" });
  const edit = { path: "a.md", old_text: "# Tides", new_text: "# Tides!" };
  const moves = [callTools(["read_file", { path: "a.md" }]), callTools(["edit_file", edit]), fault.stall()];
  const { serve, worker } = await startFleet(() => moves.shift() ?? "Done.");
  const [server, first] = await Promise.all([serve("--jobs", "0"), worker("--dir", dir)]);
  const threadPath = `/threads/${await server.open()}`;
  await server.run(`${threadPath}/run`, { type: "code", instruction: "Liven up the title" });
  const { question } = await server.get(threadPath);
  const { json } = await server.send("POST", `${threadPath}/answers`, { question: question.id, text: "once" });
  await expect.poll(() => moves).toEqual([]);
  await first.end();
  await worker("--dir", dir);
  expect(listEndStatuses(await server.readToEnd(json))).toEqual(["waiting", "done"]);
  expect(readFileSync(join(dir, "a.md"), "utf8")).toBe("# Tides!\n");
});

test("a run continues after an outage longer than a lease, and readiness reports the outage", async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  const {
    serve,
    worker,
    begin: startScript,
  } = await startFleet(createStallingModel(), { CALLSHEET_DATABASE_URL: postgres.url });
  const [server, only] = await Promise.all([serve("--jobs", "0"), worker()]);
  const work = await startScript(server);
  const followed = server.readToEnd(work);
  await postgres.restart("immediate", async () => {
    expect(await Promise.all([server, only].map(({ url }) => fetchStatus(`${url}/readyz`)))).toEqual([503, 503]);
    expect(await fetchStatus(`${only.url}/healthz`)).toBe(200);
    await sleep(19_000);
  });
  expect(listEndStatuses(await followed)).toEqual(["done"]);
  expect(await fetchStatus(`${only.url}/readyz`)).toBe(200);
});

test("a worker reaches the paths that a local submission names, and an HTTP client cannot name any", async () => {
  const { serve, worker, home } = await startFleet(scriptModel);
  const [server] = await Promise.all([serve("--jobs", "0"), worker()]);
  const [directory, out] = [createTempDirectory({ "a.md": TEXT }), createTempDirectory()];
  const make = { sources: [join(directory, "a.md")], beats: 3 };
  const grant = { folder: directory, others: [out] };
  const store = openStore(home);
  const client = await createClient({ store });
  onTestFinished(() => client.close().then(() => store.database.close()));
  const thread = await server.open();
  const submission = await client.submit(thread, { input: { make: { ...make, output: join(out, "a.json") } }, grant });
  expect(listEndStatuses(await server.readToEnd({ thread, submission }))).toEqual(["done"]);
  expect(JSON.parse(readFileSync(join(out, "a.json"), "utf8")).beats).toHaveLength(3);

  expect((await server.send("POST", `/threads/${thread}/make`, { ...make, grant })).status).toBe(400);
  const events = await server.run(`/threads/${thread}/make`, make);
  expect(events.findLast(({ type }) => type === "error")).toMatchObject({ code: "access" });
});
