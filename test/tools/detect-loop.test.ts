import fc from "fast-check";
import { expect, test } from "vitest";
import { detectLoop, EMPTY_LOOP_HISTORY } from "../../src/tools/loop/detect-loop.ts";

type Call = [name: string, input: object, text: string];
const RUN_COUNT = 200;

const numbers = fc.sample(fc.noBias(fc.nat(1e9)), { seed: 6, numRuns: 50_021 });
let drawCount = 0;
const drawInteger = (limit: number) => numbers[drawCount++ % numbers.length]! % limit;
const generateItems = <Item>(count: number, createItem: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => createItem(index));
const pickItem = <Item>(items: Item[]) => items[drawInteger(items.length)]!;
const drawDate = () => new Date(1.8e12 + drawInteger(1e7));
const NOISES = [
  () => "",
  () =>
    `Start at ${drawDate().toISOString().slice(11, 19)}\nDuration ${drawInteger(900) / 100}s (transform ${drawInteger(999)}ms)`,
  () => `# duration_ms ${drawInteger(1e8) / 1e6}`,
  () => `real\t0m${drawInteger(9999) / 1000}s`,
  () => `[${drawDate().toISOString()}] pid=${drawInteger(99999)}`,
  () => `<Job object at 0x7f${(1e8 + drawInteger(1e9)).toString(16)}> in /tmp/pytest-${drawInteger(999)}/a`,
  () => `{"at":${drawDate().getTime()},"elapsed":${drawInteger(500)}}`,
  () => `\u001b[32m(node:${drawInteger(99999)})\u001b[0m ${drawInteger(90) / 10}秒`,
];
const createRead = (path: string, text = `text of ${path}`): Call => ["read_file", { path }, text];
const createEdit = (path: string, from: unknown, to: unknown): Call => [
  "edit_file",
  { path, from, to },
  `Changed ${path}.`,
];
const createCommand = (line: string, text: string): Call => ["execute_command", { line }, text];
const generateExploration = () => generateItems(drawInteger(12), () => [createRead(`src/${drawInteger(1e6)}.ts`)]);
const generateRounds = (createItem: (round: number) => Call[][]) =>
  generateItems(5 + drawInteger(25), createItem).flat();

type Scenario = (noise: () => string, size: number) => Call[][];
const LOOPS: Record<string, Scenario> = {
  "one call": (noise) => generateRounds(() => [[createCommand("npm test", `1 failed\n${noise()}`)]]),
  "arguments in any order": () =>
    generateRounds(() => [
      [
        [
          "edit_file",
          pickItem([
            { a: 1, b: 2 },
            { b: 2, a: 1 },
          ]),
          "Not found.",
        ],
      ],
    ]),
  "a cycle": (noise, size) =>
    generateRounds(() => [
      ...generateItems(size, (index) => [createRead(`${index}.ts`)]),
      [createCommand("make", `Error\n${noise()}`)],
    ]),
  "an edit and its reverse": (noise) =>
    generateRounds(() =>
      [0, 1].flatMap((side) => [
        [createEdit("a", side, 1 - side)],
        [createCommand("make", `${side} failed ${noise()}`)],
      ]),
    ),
  "a batch in any order": (_, size) =>
    generateRounds(() => [
      generateItems(size * 3, (index) => createRead(`${index}.ts`))[pickItem(["slice", "toReversed"] as const)](),
    ]),
  "shortened output": (noise) =>
    generateRounds(() => {
      const log =
        generateItems(900, (index) => `case ${index} failed (${drawInteger(200)}ms)`).join("\n") + ` ${noise()}`;
      return [[createCommand("make", `${log.slice(0, 4000)}\n[… ${log.length} bytes …]\n${log.slice(-4000)}`)]];
    }),
};
const NORMAL_WORK: Record<string, Scenario> = {
  paging: (_, size) =>
    generateRounds((round) => [[["read_file", { path: "a.log", offset: round * size }, "the same line"]]]),
  "batch edits": (noise) =>
    generateRounds((round) => [
      [createEdit(pickItem(["a", `${round}.ts`]), round, "x")],
      [createCommand("make", `ok ${noise()}`)],
    ]),
  "tests that fail less": (noise) =>
    generateRounds((round) => [[createCommand("npm test", `${40 - round} failed\n${noise()}`)]]),
  "polling a count": (noise, size) =>
    generateRounds((round) =>
      generateItems(1 + drawInteger(2), () => [createCommand("status", `${round * size}% done ${noise()}`)]),
    ),
  "polling a countdown": (_, size) =>
    generateRounds((round) => [[createCommand("status", `running, ETA ${300 - round * size}s`)]]),
  "a growing log": () =>
    generateRounds((round) => [
      [createCommand("cat log", generateItems(round + 1, (line) => `10:00:${10 + line} tick`).join("\n"))],
    ]),
  "coming back to one file": () => generateRounds((round) => [[createRead("plan.md")], [createRead(`${round}.ts`)]]),
};

function computeVerdicts(steps: Call[][]) {
  let history = EMPTY_LOOP_HISTORY;
  const verdicts: string[] = [];
  for (const step of steps) {
    const calls = step.map(([name, input]) => ({ id: crypto.randomUUID(), name, input }));
    const verdict = detectLoop(
      history,
      calls,
      step.map(([, , text]) => ({ id: "", state: "success", text, isTruncated: text.length > 8000 || undefined })),
    );
    history = verdict.history;
    verdicts.push(verdict.stopReason ? "S" : verdict.warning ? "W" : ".");
    if (verdict.stopReason) break;
  }
  expect(JSON.stringify(history).length).toBeLessThan(500);
  return verdicts.join("");
}
const simulateRuns = (scenario: Scenario) =>
  generateItems(RUN_COUNT, () =>
    computeVerdicts([...generateExploration(), ...scenario(pickItem(NOISES), 1 + drawInteger(5))]),
  );

test.each(Object.keys(LOOPS))("a loop of %s gets one warning and then a stop", { tags: "slow" }, (name) => {
  expect(simulateRuns(LOOPS[name]!).filter((verdicts) => /^\.+W\.*S$/.test(verdicts)).length).toBeGreaterThanOrEqual(
    0.98 * RUN_COUNT,
  );
});

test.each(Object.keys(NORMAL_WORK))("%s is not a loop", { tags: "slow" }, (name) => {
  expect(simulateRuns(NORMAL_WORK[name]!).filter((verdicts) => /[WS]/.test(verdicts)).length).toBeLessThanOrEqual(
    0.01 * RUN_COUNT,
  );
});

test.each([
  ["aaaa", "..WS"],
  ["abababab", ".....W.S"],
  ["abababac", ".....W.."],
  ["aaabaaa", "..W...S"],
  ["aaabbb", "..W..W"],
])("the steps %s get %s", (steps, verdicts) => {
  expect(computeVerdicts(steps.split("").map((name) => [createRead(name)]))).toBe(verdicts);
});
