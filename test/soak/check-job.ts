import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { splitSentences } from "../../src/text/sentences.ts";
import type { Job } from "./job.ts";
import { type Session, createSession } from "./session.ts";
import type { Deployment } from "./deployment.ts";

/** The beats that users were shown as finished, each with the time of that. */
export const listVisibleBeats = ({ events }: Job) =>
  events.flatMap((event) =>
    event.type === "artifact" && event.name === "beat" ? { at: event.at, text: String(Object(event.value).text) } : [],
  );

export function readEntries({ directory }: Job) {
  const file = join(directory, "entries.txt");
  return existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
}

async function checkMessages(deployment: Deployment, job: Job, { client, retryUntilResult, findEnd, get }: Session) {
  const reportLoss = (description: string) => deployment.fail("accepted messages lost", `${job.tag}: ${description}`);
  const { events, accepted } = job;
  // Its one request was carried out, though the answer was lost.
  if (events.length === 0) return;
  const stored = await retryUntilResult("no log", () =>
    client.readUntil(job.thread, ({ id }) => id >= events.at(-1)!.id),
  );
  if (!isDeepStrictEqual(stored, events) || events.some(({ id }, index) => id !== index + 1))
    reportLoss("the log is not what was streamed");

  const steps: { type: string; text?: string }[] = job.task ? await get(`/tasks/${job.task}/log`) : [];
  for (const { submission, route, text } of accepted) {
    const own = events.filter((event) => "submission" in event && event.submission === submission);
    const count = (type: string) => own.filter((event) => event.type === type).length;
    if (route !== "resume" && count("message") !== 1) reportLoss(`${submission} is logged ${count("message")} times`);
    if (count("end") !== 1) reportLoss(`${submission} ended ${count("end")} times`);
    const end = findEnd(submission)!;
    const isInPrompt = deployment.model.lastPrompts.get(job.tag)?.includes(text!);
    if (end.status === "failed") {
      const run = events.slice(events.findLastIndex(({ type, id }) => type === "end" && id < end.id) + 1, end.id);
      if (!run.some(({ type }) => type === "error")) reportLoss(`${submission} failed, and did not say why`);
    } else if (route === "messages" && !isInPrompt) reportLoss(`the latest prompt lacks "${text}"`);
    // An instruction that meets a pending approval refuses the call, and goes to the model as the reason.
    else if (route === "instructions" && !end.text && !isInPrompt && !steps.some((step) => step.text === text))
      reportLoss(`neither the task's log nor the model has "${text}"`);
  }
}

function checkBeats(deployment: Deployment, job: Job) {
  const calls = deployment.model.sections.get(job.tag) ?? [];
  const narration = job.script?.beats?.map(({ text }) => text);
  if (!narration?.length) return deployment.fail("finished beats lost", `${job.tag} has no script`);
  for (const { at: index, text } of listVisibleBeats(job)) {
    // An instruction has a script written anew, but never takes back a line of a dialogue.
    // A script drops a sentence that it has elsewhere, and the last ones of a beat when it runs long.
    if (
      !narration.some((beatText) => beatText.includes(splitSentences(text)[0]!)) &&
      (job.intervention !== "instruction" || job.kind === "dialogue")
    )
      deployment.fail("finished beats lost", `${job.tag}: ${text}`);
    const generation = calls.findLast((call) => call.at <= index && call.texts.includes(text));
    if (calls.some((call) => call.at > index && call.prompt === generation?.prompt))
      deployment.fail("finished beats paid for again", `${job.tag}: ${text}`);
  }
}

function checkEffects(deployment: Deployment, job: Job) {
  const fail = (description: string) => deployment.fail("tool effects doubled or lost", `${job.tag}: ${description}`);
  const lines = readEntries(job);
  if (new Set(lines).size < lines.length) fail(`entries.txt holds ${lines.join()}`);
  for (const [index, result] of (deployment.model.entries.get(job.tag) ?? []).entries())
    if (result.includes("[exit code 0]") && !lines.includes(String(index + 1))) fail(`entries.txt lacks ${index + 1}`);
  const file = job.kind === "code" ? "code.js" : "page.md";
  if (!existsSync(join(job.directory, file))) fail(`${file} is missing`);
}

/** Compares the events that a user received with the servers' state, the files and the model's requests. */
export async function checkJob(deployment: Deployment, job: Job) {
  if (job.thread) {
    const session = createSession(deployment, job);
    await checkMessages(deployment, job, session);
    const { state } = await session.get(`/threads/${job.thread}`);
    if (state !== "idle") deployment.fail("threads stuck", `${job.tag} is done, and its thread is ${state}`);
  }
  if (["script", "revision", "dialogue"].includes(job.kind)) checkBeats(deployment, job);
  if (["code", "document"].includes(job.kind)) checkEffects(deployment, job);
}
