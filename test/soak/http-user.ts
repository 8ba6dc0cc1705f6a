import type { Thread } from "../../apps/server/api.ts";
import type { TaskListing } from "../../graphs/service/task-views.ts";
import type { NumberedEvent } from "../server/client.ts";
import { StuckError, type Job } from "./job.ts";
import { createArticle, createFact } from "./fixtures.ts";
import { createSession, type Session } from "./session.ts";
import type { Deployment } from "./deployment.ts";

const CHAT_TURNS = 4;
/** The number of runs after which an unfinished task counts as stuck. */
export const MAX_RUNS = 60;

function createUploadForm(field: string, body: object, text: string) {
  const form = new FormData();
  form.append("file", new File([text], "source.md"));
  form.append(field, JSON.stringify(body));
  return form;
}

function buildInitialRequest({ kind, tag }: Job): [route: string, body: object] {
  const [article, fact] = [{ text: createArticle(tag) }, `# The lighthouse\n\n${createFact(tag)}\n`];
  const run = (instruction: string, sources?: unknown[]) => ({ type: kind, dir: tag, instruction, sources });
  if (kind === "script") return ["make", createUploadForm("make", { beats: 8, review: true }, article.text)];
  if (kind === "revision") return ["make", { sources: [article], beats: 4 }];
  if (kind === "dialogue")
    return ["dialogue", { topic: `Rivers of ${tag}`, sources: [article], turns: 6, paced: false }];
  if (kind === "code") return ["run", run(`Append the entries of ${tag}`)];
  if (kind === "document") return ["run", run(`Write a page about ${tag}`, [{ text: fact }])];
  if (kind === "data") return ["run", run(`Sum the table of ${tag}`)];
  return [
    "research",
    createUploadForm("research", { question: `When was the ${tag} lighthouse built?`, depth: "quick" }, fact),
  ];
}

/** Selects each request from the thread's state, so an unanswered request is sent again only if it was lost. */
async function finishTask(job: Job, { get, send, follow, retryUntilResult }: Session) {
  const threadPath = `/threads/${job.thread}`;
  let hasIntervened = job.intervention === "none";
  async function intervene({ type }: NumberedEvent) {
    if (hasIntervened || (type !== "artifact" && type !== "work")) return;
    hasIntervened = true;
    if (job.intervention === "pause") await send(`${threadPath}/pause`);
    else await send(`${threadPath}/instructions`, { text: "Use a calmer tone." });
  }

  async function step(): Promise<string | null | undefined> {
    const { state, task: own, question }: Thread = await get(threadPath);
    if (["running", "processing", "resuming"].includes(state)) return undefined;
    const listed: TaskListing[] = await get("/tasks");
    const task = own ?? listed.find(({ thread }) => thread === job.thread);
    job.task = task?.id;
    if (task?.status === "completed") return null;
    if (!task) return send(`${threadPath}/${buildInitialRequest(job)[0]}`, buildInitialRequest(job)[1]);
    if (task.status === "suspended" && !task.reason) throw new StuckError(`${task.id} was suspended with no reason`);
    if (task.status === "suspended" || state === "paused") return send(`${threadPath}/resume`, { task: task.id });
    if (question)
      return send(`${threadPath}/answers`, { question: question.id, text: question.choices[0] ?? "approve" });
    return undefined;
  }

  for (let runs = 0; runs < MAX_RUNS; runs++) {
    const submission = await retryUntilResult("nothing ran, and there was nothing to answer or resume", step);
    if (submission === null) return;
    await follow(submission, intervene);
  }
  throw new StuckError(`not completed after ${MAX_RUNS} runs`);
}

/** Posts `body` to `path` until a run ends with the status `done`. */
async function retryUntilSuccess({ retryUntilResult, send, follow }: Session, path: string, body: object) {
  for (let runs = 0; runs < MAX_RUNS; runs++)
    if ((await follow(await retryUntilResult(`${path} was not accepted`, () => send(path, body)))).status === "done")
      return;
  throw new StuckError(`${path} failed ${MAX_RUNS} times`);
}

export async function runJobByHttp(deployment: Deployment, job: Job) {
  const session = createSession(deployment, job);
  job.thread = (await session.request("POST", "/threads")).json.id;
  if (job.kind === "chat") {
    for (let turn = 1; turn <= CHAT_TURNS; turn++)
      await retryUntilSuccess(session, `/threads/${job.thread}/messages`, {
        text: `What is river ${turn} of ${job.tag} like?`,
      });
  } else await finishTask(job, session);
  if (["script", "revision", "dialogue"].includes(job.kind))
    job.script = await session.get(`/tasks/${job.task}/script`);
  if (job.kind === "revision")
    await retryUntilSuccess(session, `/tasks/${job.task}/revise`, { instruction: "Reword beat 2" });
  for (const { submission } of job.accepted) await session.follow(submission);
  // A request with no answer may be stored after the user has looked. Its task, suspended by the second, keeps its uploads.
  const tasks: TaskListing[] = await session.get("/tasks");
  for (const { id, thread, status } of tasks)
    if (thread === job.thread && status === "suspended") await session.request("DELETE", `/tasks/${id}`);
}
