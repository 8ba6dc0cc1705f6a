import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { createEnvironment } from "./environment.ts";
import { findExamples, ROOT } from "./manual.ts";

const TSC = join(ROOT, "node_modules/typescript/bin/tsc");
const compilerOptions = { module: "nodenext", target: "es2023", strict: true, skipLibCheck: true, types: ["node"] };

async function runNode(args: string[], { directory, env }: Awaited<ReturnType<typeof createEnvironment>>) {
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: directory, env }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

test.each(findExamples("ts"))("the programs of %s compile, and print what their arrows say", async (_, blocks) => {
  // A block that imports nothing goes on from the one before it.
  const programs: string[] = [];
  for (const { text } of blocks) programs.push(text.startsWith("import ") ? text : `${programs.pop()}\n${text}`);

  const project = await createEnvironment();
  const files = programs.map((program, index) => {
    writeFileSync(join(project.directory, `${index}.ts`), project.localise(program));
    return `${index}.ts`;
  });
  writeFileSync(join(project.directory, "tsconfig.json"), JSON.stringify({ compilerOptions, files }));
  await runNode([TSC], project);
  for (const [index, program] of programs.entries()) {
    const expectedLines = [...program.matchAll(/\/\/ → (.*)/g)].map(([, line]) => `${line}\n`);
    expect(await runNode([`${index}.js`], project)).toBe(expectedLines.join(""));
  }
});

test("examples/make-script.mjs runs as it is", async () => {
  expect(await runNode(["examples/make-script.mjs"], await createEnvironment())).toMatch(
    /has \d+ beats[^]*> approve[^]*\.json/,
  );
});
