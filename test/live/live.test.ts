import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ARTICLE } from "../support/agent.ts";
import { createCli } from "../support/cli.ts";

test("a real model writes a script that has the right length, passes the checks and renders", async () => {
  expect(
    process.env.OPENAI_BASE_URL || process.env.OPENAI_API_KEY,
    "Set OPENAI_BASE_URL or OPENAI_API_KEY",
  ).toBeTruthy();
  const { run, directory } = createCli();
  const result = await run(["make", ARTICLE, "--minutes", "1", "-o", "talk.json", "--json", "--verbose"]);
  console.log(result.stderr, result.stdout);
  const { writer, seconds, usage } = JSON.parse(result.stdout);
  expect([writer === "built-in", usage.outputTokens > 0, Math.abs(seconds - 60) <= 6]).toEqual([false, true, true]);

  expect(await run(["check", "talk.json"])).toMatchObject({ code: 0 });
  expect(await run(["render", "talk.json", "--to", "mp4"])).toMatchObject({ code: 0 });
  expect(statSync(join(directory, "talk.mp4")).size).toBeGreaterThan(100_000);
});
