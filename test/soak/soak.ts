import { cpSync } from "node:fs";
import { join } from "node:path";
import { checkFiles, checkLeftovers } from "./check-files.ts";
import { listVisibleBeats, checkJob, readEntries } from "./check-job.ts";
import { injectFaults } from "./faults.ts";
import { KINDS } from "./job.ts";
import { runJob, runUser } from "./run-user.ts";
import { startDeployment, type SoakOptions, type Deployment } from "./deployment.ts";

const formatCounts = (counts: Iterable<[string, number]>) =>
  [...counts].map(([name, count]) => `${name} ${count}`).join(", ");

function describeWork({ jobs, children }: Deployment) {
  const done = jobs.filter(({ isDone }) => isDone);
  const accepted = jobs.flatMap((job) => job.accepted);
  const countAccepted = (route: string) => accepted.filter((each) => each.route === route).length;
  const failed = jobs
    .flatMap(({ events }) => events)
    .filter((event) => event.type === "end" && event.status === "failed");
  return [
    `  jobs done: ${formatCounts(KINDS.map((kind) => [kind, done.filter((job) => job.kind === kind).length]))}` +
      ` (by plain commands ${done.filter(({ thread }) => !thread).length})`,
    `  accepted: ${accepted.length} (${formatCounts(["answers", "instructions", "resume"].map((route) => [route, countAccepted(route)]))})`,
    `  runs that failed with a reason: ${failed.length}; processes that exited by themselves: ${children.exits.length}`,
    `  beats shown: ${jobs.flatMap(listVisibleBeats).length}; appended entries: ${jobs.flatMap(readEntries).length}`,
  ].join("\n");
}

/** Runs the users under `faults` injected faults, then the checks. Prints a report, and returns whether all passed. */
export async function runSoak(options: SoakOptions, faults: number) {
  const started = Date.now();
  const deployment = await startDeployment(options);
  const close = () => deployment.close().finally(() => deployment.disk.close());
  const abandon = () => void close().finally(() => process.exit(1));
  process.on("SIGINT", abandon).on("SIGTERM", abandon);
  try {
    const disk = deployment.disk.isMounted ? "a tmpfs is filled" : "no tmpfs may be mounted, so file sizes are limited";
    console.log(`${options.database}: ${faults} faults; ${disk}`);
    const users = KINDS.map((_, user) => runUser(deployment, user, "http"));
    if (!deployment.postgres) users.push(runUser(deployment, KINDS.length, "commands"));
    const [counts] = await Promise.all([
      injectFaults(deployment, faults).finally(() => (deployment.isClosing = true)),
      ...users,
    ]);
    // New work must still be taken, and it is what clears away the temporary directorys of killed processes.
    await Promise.all([runJob(deployment, "script"), runJob(deployment, "code")]);
    // What is checked must have been stored.
    await deployment.children.restartAll();
    for (const job of deployment.jobs) if (job.isDone) await checkJob(deployment, job);
    checkFiles(deployment);
    const files = checkLeftovers(deployment);

    console.log(`  faults: ${formatCounts(counts)}\n${describeWork(deployment)}; files: ${files}`);
    for (const [check, found] of deployment.violations)
      console.log([`  ${check}: ${found.size}`, ...[...found].slice(0, 5)].join("\n    "));
    console.log(`  ${Math.round((Date.now() - started) / 1000)} s`);
    const hasPassed = [...deployment.violations.values()].every(({ size }) => size === 0);
    if (!hasPassed) cpSync(deployment.disk.directory, join(options.directory, "kept"), { recursive: true });
    return hasPassed;
  } finally {
    await close();
    process.off("SIGINT", abandon).off("SIGTERM", abandon);
  }
}
