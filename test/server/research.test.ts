import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { logEntrySchema, loggedEventSchema } from "../../src/events/events.ts";
import { createCallsheet } from "../../graphs/index.ts";
import { researchStateSchema } from "../../graphs/service/research-views.ts";
import { researchMessages } from "../../src/messages/research.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { createForm, startTestServer } from "./test-server.ts";

const question = "When was the lighthouse built?";
const FACT = "The lighthouse was built in 1854 from granite quarried on the island.";
const FILES = { "lighthouse.md": `# The lighthouse\n\n${FACT} Its keeper lived below the lamp.\n` };

test("an upload is researched after a stop, gives a report that becomes a script, and is then removed", async () => {
  const { run, get, send, threadPath, home } = await startTestServer();
  await run(`${threadPath}/research`, createForm(FILES, { research: { question } }));
  expect((await get(threadPath)).question.text).toContain(researchMessages.planTitle(question).en);
  expect((await send("GET", "/tasks/research-001/result")).status).toBe(409);
  await run(`${threadPath}/stop`);
  await run(`${threadPath}/messages`, { text: "resume" });
  const plan = (await get(threadPath)).question;
  const events = await run(`${threadPath}/answers`, { question: plan.id, text: plan.choices[0] });

  const steps = events.map((event) => loggedEventSchema.parse(event)).filter((event) => event.type === "work");
  const logged = logEntrySchema.array().parse(await get("/tasks/research-001/log"));
  expect(logged.flatMap((step) => (step.type === "work" ? step.text : []))).toEqual(steps.map(({ text }) => text));
  const state = researchStateSchema.parse(await get("/tasks/research-001/research"));
  expect(state.phases.map((phase) => phase.state)).toEqual(Array(7).fill("done"));
  const [finding] = state.findings;
  expect((await get(`/tasks/research-001/sources/${finding?.source}`)).text).toContain(finding?.quote);
  const { pages } = await get("/tasks/research-001/result");
  expect(pages[0]).toEqual({ name: "README.md", text: expect.stringContaining(FACT) });
  expect(JSON.stringify([pages, state, logged])).not.toContain(home);
  expect(readdirSync(join(home, "uploads"))).toEqual([]);

  await run(`${threadPath}/script`, { task: "research-001" });
  expect((await get(threadPath)).task).toMatchObject({ type: "mulmo", sources: [{ origin: "research-001" }] });
  expect((await send("GET", "/tasks/mulmo-002/research")).status).toBe(409);
});

test("research that began outside the server shows its thread, plan and progress", async () => {
  const { get, home } = await startTestServer();
  const research = { question, sources: [createTempDirectory(FILES)] };
  await createCallsheet({ home }).invoke({ research }, { configurable: { thread_id: "outside" } });
  expect(await get("/threads/outside")).toMatchObject({ state: "waiting", task: { id: "research-001" } });
  const { phases, latest, tokens } = await get("/tasks/research-001/research");
  expect([phases[1], latest, tokens]).toEqual([
    { name: "plan", state: "current", isCutShort: false },
    "Planned 1 line of inquiry",
    null,
  ]);
});

test("research reads nothing outside the granted directory, and needs a question and somewhere to search", async () => {
  const { run, send, get, threadPath } = await startTestServer({ dir: createTempDirectory() });
  expect((await get("/setup")).search).toEqual([]);
  for (const body of [{}, { question, output: "elsewhere" }, { question, depth: "bottomless" }])
    expect((await send("POST", `${threadPath}/research`, body)).status).toBe(400);
  const nowhere = await run(`${threadPath}/research`, { question });
  expect(nowhere.find(({ type }) => type === "error")).toMatchObject({ message: expect.stringContaining("nowhere") });
  const outside = await run(`${threadPath}/research`, { question, sources: [createTempDirectory(FILES)], yes: true });
  expect(JSON.stringify(outside)).toContain("outside");
  expect(JSON.stringify(outside)).not.toContain("1854");
});
