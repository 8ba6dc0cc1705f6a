import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startPostgres } from "../support/postgres.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { createEnvironment } from "./environment.ts";
import { findExamples } from "./manual.ts";

/** The others are followed with no model, as a new reader has none. */
const WITH_MODEL = ["docs/scripts.md", "docs/editing.md", "docs/tool-tasks.md"];
const DATABASE = "postgres://callsheet@db/callsheet";

/** A server or worker has passed once it logs that it is ready, and then runs beside the lines that follow. */
const PRELUDE = `set -euo pipefail
exec >"$LOGS/stdout" 2>"$LOGS/stderr"
until_ready() {
  local log=$(mktemp -p "$LOGS")
  "$@" --log-level info >"$log" 2>&1 &
  until grep -q '"msg":"ready"' "$log"; do
    kill -0 $! 2>/dev/null || { cat "$log" >&2; return 1; }
    sleep 0.1
  done
}
`;

/** Runs the lines until one fails. What they leave running ends with the test. */
async function runBash(lines: string, { directory, env, port }: Awaited<ReturnType<typeof createEnvironment>>) {
  const script = lines
    .replace(/^((?:npx )?callsheet (?:serve|worker)\b[^&#\n]*).*/gm, "until_ready $1")
    .replace(/^until_ready .* serve\b/gm, `$& --port ${port}`);
  const logs = createTempDirectory();
  const options = { cwd: directory, env: { ...env, LOGS: logs }, detached: true, stdio: "ignore" } as const;
  const shell = spawn("bash", ["-c", PRELUDE + script], options);
  const end = () => {
    try {
      process.kill(-shell.pid!, "SIGKILL");
    } catch {
      // It left nothing running.
    }
  };
  onTestFinished(end);
  const [code] = await once(shell, "exit");
  end();
  const [stdout, stderr] = ["stdout", "stderr"].map((name) => readFileSync(join(logs, name), "utf8"));
  expect(code, `${lines}\n\n${stdout}\n${stderr}`).toBe(0);
  return stdout!;
}

test.each(findExamples("sh", "console"))("the commands of %s succeed, in their order", async (path, blocks) => {
  const project = await createEnvironment({ hasModel: WITH_MODEL.includes(path) });
  const postgres = blocks.some(({ text }) => text.includes(DATABASE)) ? await startPostgres() : undefined;
  onTestFinished(() => postgres?.stop());
  for (const { language, text } of blocks) {
    const example = project.localise(text, postgres && { [DATABASE]: postgres.url });
    if (language === "sh") await runBash(example, project);
    else {
      const [command = "", ...output] = example.split("\n");
      expect((await runBash(command.replace(/^\$ /, ""), project)).trimEnd()).toBe(output.join("\n"));
    }
  }
});
