import type { TestProject } from "vitest/node";
import { startPostgres } from "../support/postgres.ts";

declare module "vitest" {
  interface ProvidedContext {
    clusterUrl: string;
  }
}

/** One cluster for the whole suite. Tests that stop Postgres start their own. */
export default async function cluster(project: TestProject) {
  const postgres = await startPostgres();
  project.provide("clusterUrl", postgres.url);
  return () => postgres.stop();
}
