import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createRandom } from "./random.ts";
import { COMMAND_KINDS, runJobByCli } from "./cli-user.ts";
import { runJobByHttp } from "./http-user.ts";
import { KINDS, StuckError, type Job } from "./job.ts";
import { createArticle, TABLE, createTag } from "./fixtures.ts";
import type { Deployment } from "./deployment.ts";

/** A directory for the job's sources. The disk may be full for the user too. */
async function writeJobSources({ directory, tag }: Job) {
  await mkdir(directory, { recursive: true });
  for (const [name, text] of Object.entries({ "sales.csv": TABLE, "source.md": createArticle(tag) }))
    while (await writeFile(join(directory, name), text).catch(() => true)) await sleep(100);
}

export async function runJob(
  deployment: Deployment,
  kind: Job["kind"],
  work = runJobByHttp,
  intervention: Job["intervention"] = "none",
) {
  const tag = createTag(deployment.jobs.length);
  const directory = join(deployment.work, tag);
  const job: Job = { kind, tag, intervention, directory, thread: "", accepted: [], events: [], isDone: false };
  deployment.jobs.push(job);
  await writeJobSources(job);
  try {
    await work(deployment, job);
    job.isDone = true;
  } catch (error) {
    if (!(error instanceof StuckError)) throw error;
    deployment.fail("threads stuck", `${tag} (${kind}, ${job.task ?? "no task"}): ${error.message}`);
  }
}

/** Simulates one user, who cycles through the job kinds until `isClosing` is set. */
export async function runUser(deployment: Deployment, user: number, by: "http" | "commands") {
  const { pick } = createRandom(deployment.seed, `user ${user}`);
  const kinds = by === "http" ? KINDS : COMMAND_KINDS;
  for (let turn = user; !deployment.isClosing; turn++) {
    const kind = kinds[turn % kinds.length]!;
    if (by === "commands") await runJob(deployment, kind, runJobByCli);
    else await runJob(deployment, kind, runJobByHttp, pick(["none", "none", "pause", "instruction"] as const));
  }
}
