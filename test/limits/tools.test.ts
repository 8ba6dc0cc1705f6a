import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startMockModel } from "../support/agent.ts";
import { callTools } from "../support/model-server.ts";
import { generateItems, generateProse } from "./filler.ts";
import { getRelativeCpuTime, type Files, runWithHeapCap } from "./heap-cap.ts";

type Call = [name: string, input: object];

const CODE = ["Mend the notes", "--type", "code", "--allow", "write", "--allow", "execute"];
const DATA = ["How many?", "--type", "data", "--from", "a.csv"];
/** For a rejected input, as a multiple of the smallest `make`. */
const MAX_RELATIVE_CPU_TIME = 12;

/** A task whose model makes one call at each step. `results` is what it was told of each. */
async function runTask(args: string[], files: Files, calls: Call[] = []) {
  const { env, requests } = await startMockModel({
    reply: ({ index }) => (calls[index] ? callTools(calls[index]) : "Done."),
  });
  const ran = await runWithHeapCap({
    args: ["run", ...args],
    files,
    variables: { ...env, CALLSHEET_CONTEXT_TOKENS: "32768" },
  });
  const results = requests
    .slice(1, calls.length + 1)
    .map(({ body }): string => body.messages.findLast(({ role }: any) => role === "tool").content);
  return { ...ran, results, requests };
}

test("an instruction may have 20,000 characters and no more", async () => {
  const instruct = (size: number) => runTask([`${generateProse(size - 1)}.`, "--type", "code"], {});
  const past = await instruct(20_001);
  expect(past.stderr).toMatch(/instruction.*20,?000/);
  expect(await getRelativeCpuTime(past.seconds)).toBeLessThan(MAX_RELATIVE_CPU_TIME);
  const { code, stderr } = await instruct(20_000);
  expect(code, stderr).toBe(0);
});

test("a file of 10 MB is read and edited, and a larger one is refused", async () => {
  const text = `Ebb first.\n${generateProse(10e6 - 11)}`;
  const { results, directory, code } = await runTask(CODE, { "a.txt": text, "b.txt": `${text}.` }, [
    ["read_file", { path: "b.txt" }],
    ["edit_file", { path: "b.txt", old_text: "Ebb first", new_text: "Ebb later" }],
    ["read_file", { path: "a.txt" }],
    ["edit_file", { path: "a.txt", old_text: "Ebb first", new_text: "Ebb later" }],
  ]);
  expect(results.slice(0, 2)).toEqual(generateItems(2, () => expect.stringContaining("10 MB")));
  expect(readFileSync(join(directory, "a.txt"), "utf8") === text.replace("first", "later")).toBe(true);
  expect(code).toBe(0);
});

test("a command may have 20,000 characters, and 20 MB of its output are kept", async () => {
  const { results, home, stderr } = await runTask(CODE, {}, [
    ["execute_command", { command: "echo ".padEnd(20_001, "a") }],
    ["execute_command", { command: `echo${"tide".padStart(20_000 - 4)}` }],
    ["execute_command", { command: "seq 10000000" }],
  ]);
  expect(results, stderr).toEqual([
    expect.stringMatching(/20000 characters\s+→ at command/),
    expect.stringMatching(/tide\s+\[exit code 0]/),
    expect.stringMatching(/^1\n2\n3\n/),
  ]);
  const retainedFiles = readdirSync(join(home, "tool-output"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => statSync(join(parentPath, name)).size);
  expect(retainedFiles.map((bytes) => Math.round(bytes / 1e6))).toEqual([20]);
});

test("a task stops after 250 steps, and says so", async () => {
  const sums = generateItems(251, (index): Call => ["calculate", { expression: `${index} + 1` }]);
  const { stderr, requests, code } = await runTask([...CODE, "--max-tokens", "100000000"], {}, sums);
  expect(stderr).toMatch(/250 steps/);
  expect([code, requests.length]).toEqual([1, 250]);
});

test("a table may have 1,000 columns and no more", async () => {
  const buildTable = (columns: number) => ({
    "a.csv": `${generateItems(columns, (index) => `bay${index}`).join()}\n${`${generateItems(columns, (index) => index).join()}\n`.repeat(100)}`,
  });
  const past = await runTask(DATA, buildTable(1001));
  expect(past.stderr).toMatch(/1,?000 columns/);
  expect(await getRelativeCpuTime(past.seconds)).toBeLessThan(MAX_RELATIVE_CPU_TIME);
  const { results } = await runTask(DATA, buildTable(1000), [["run_sql", { query: "SELECT SUM(bay999) FROM a" }]]);
  expect(results).toEqual([expect.stringContaining("99900")]);
});

test("a query is held to 20,000 characters, 1,000 rows, 512 MB and 20 seconds", async () => {
  const counting = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";
  const cases: [string, RegExp][] = [
    ["SELECT 6 * 7".padEnd(20_001), /20000 characters\s+→ at query/],
    ["SELECT 6 * 7".padEnd(20_000), /\| 42 \|/],
    [`${counting} SELECT i FROM n LIMIT 1001`, /\nMore than 1000 rows/],
    [`${counting} SELECT i FROM n LIMIT 1000`, /\n1000 rows/],
    [`${counting} SELECT zeroblob(1000000) || i FROM n ORDER BY -i`, /more than 512 MB/],
    [`${counting} SELECT COUNT(*) FROM n`, /20 seconds/],
  ];
  const calls = cases.map(([query]): Call => ["run_sql", { query }]);
  const { results } = await runTask(DATA, { "a.csv": "bay,depth\nNorth,4\n" }, calls);
  expect(results).toEqual(cases.map(([, result]) => expect.stringMatching(result)));
});

test("a command's diff and undo cover files of 1 MB up to 20 MB in all, and name the others", async () => {
  const files = Object.fromEntries(
    generateItems(21, (index) => [`${10 + index}.txt`, `Ebb.\n${generateProse(1e6 - 5)}`]),
  );
  const { stdout, stderr, home } = await runTask(CODE, { "0.txt": `Ebb.\n${generateProse(1e6 - 4)}`, ...files }, [
    ["execute_command", { command: "sed -i 1s/Ebb/Low/ *.txt" }],
  ]);
  expect(stdout.match(/^\+Low\.$/gm)).toHaveLength(20);
  expect(stdout + stderr).toMatch(/no copy was kept: 0\.txt, 30\.txt$/m);
  const undone = await runWithHeapCap({ args: ["undo", "code-001"], variables: { CALLSHEET_HOME: home } });
  expect(undone.stdout.match(/\d+\.txt/g)?.sort()).toEqual(Object.keys(files).slice(0, 20));
});

test.each([
  [20_000, /^\+Low\.$/m],
  [20_001, /too many files to watch/],
])("a command among %i files is covered by the diff, or said not to be", async (count, expected) => {
  const files = Object.fromEntries(generateItems(count - 1, (index) => [`logs/${index}`, ""]));
  const { stdout, stderr } = await runTask(CODE, { "a.txt": "Ebb.\n", ...files }, [
    ["execute_command", { command: "sed -i s/Ebb/Low/ a.txt" }],
  ]);
  expect(stdout + stderr).toMatch(expected);
});
