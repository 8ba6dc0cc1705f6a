import { beforeEach, inject, onTestFinished, vi } from "vitest";
import { createDatabase, runSql } from "../support/postgres.ts";

beforeEach(async () => {
  const url = await createDatabase(inject("clusterUrl"));
  vi.stubEnv("CALLSHEET_DATABASE_URL", url);
  onTestFinished(async () => {
    await runSql(inject("clusterUrl"), `DROP DATABASE ${new URL(url).pathname.slice(1)} WITH (FORCE)`);
  });
});
