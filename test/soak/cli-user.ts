import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MAX_RUNS } from "./http-user.ts";
import { StuckError, type Job } from "./job.ts";
import { IDLE_TIMEOUT_MS } from "./session.ts";
import type { Deployment } from "./deployment.ts";

export const COMMAND_KINDS = ["script", "revision", "data"] as const;

/** Runs a command until it succeeds: by `resume` if it left a suspended task, and else from the start. */
export async function runJobByCli(deployment: Deployment, job: Job) {
  async function run(...args: string[]) {
    const started = deployment.children.start(...args);
    const code = await Promise.race([started.ended, sleep(IDLE_TIMEOUT_MS, "late", { ref: false })]);
    if (code === "late") throw new StuckError(`${args.join(" ")} did not end`);
    deployment.children.log(`${job.tag} ${args.join(" ")}: ${code}`);
    return code === 0 ? started.stdout : undefined;
  }
  async function retryUntilSuccess(attempt: () => Promise<string | undefined>) {
    for (let runs = 0; runs < MAX_RUNS; runs++) {
      const stdout = await attempt();
      if (stdout !== undefined) return stdout;
    }
    throw new StuckError(`not done after ${MAX_RUNS} commands`);
  }

  const output = join(job.directory, "script.json");
  const initialArgs =
    job.kind === "data"
      ? ["run", `Sum the table of ${job.tag}`, "--type", "data", "--dir", job.directory]
      : ["make", join(job.directory, "source.md"), "--beats", "8", "-o", output];
  if ((await run(...initialArgs)) === undefined)
    await retryUntilSuccess(async () => {
      const tasks: { id: string; status: string; summary: string }[] = JSON.parse(
        await retryUntilSuccess(() => run("tasks", "--json")),
      );
      const task = tasks.find(({ summary }) => summary.includes(job.tag));
      if (task?.status === "completed") return "";
      return task ? run("resume", task.id) : run(...initialArgs);
    });
  if (job.kind === "data") return;
  job.script = existsSync(output) ? JSON.parse(readFileSync(output, "utf8")) : undefined;
  if (job.kind === "revision") await retryUntilSuccess(() => run("revise", output, "Reword beat 2"));
}
