import { expect, test } from "vitest";
import { startMockModel } from "../support/agent.ts";
import { createCli } from "../support/cli.ts";
import { callTools } from "../support/model-server.ts";
import { createWorkbook } from "../support/workbook.ts";

test("a workbook with a title, empty rows, dates, a total and two sheets gives the right sums by month", async () => {
  const header = ["Region", "Date", "Amount"];
  const book = createWorkbook({
    East: [
      ["Sales, 2026"],
      [],
      header,
      ["North", new Date("2026-01-02"), 1200.5],
      [],
      ["South", new Date("2026-02-01"), 99.25],
      ["Total", null, { formula: "SUM(C4:C6)", value: 1299.75 }],
    ],
    West: [header, ["Coast", new Date("2026-01-03"), 300]],
    Blank: [],
  });
  const query =
    "SELECT substr(date, 1, 7) AS month, SUM(amount) AS total FROM (SELECT * FROM east UNION ALL SELECT * FROM west) GROUP BY 1";
  const { env } = await startMockModel({
    reply: ({ index }) => (index ? "Here it is." : callTools(["run_sql", { query }])),
  });
  const { stdout, stderr, code } = await createCli({ "a.xlsx": book }, env).run([
    "run",
    "By month?",
    "--from",
    "a.xlsx",
  ]);
  expect(code).toBe(0);
  expect(stdout).toContain("| 2026-01 | 1500.5 |\n| 2026-02 | 99.25 |");
  expect(stderr).toMatch(/\.svg/);
});

test.each(["Look at a.txt", "a.txt を調べて"])("a stop names the command that goes on: %s", async (instruction) => {
  const { env } = await startMockModel({ reply: () => callTools(["read_file", { path: "a.txt" }]) });
  const { stderr, code } = await createCli({ "a.txt": "a" }, env).run(["run", instruction, "--type", "code"]);
  expect(code).toBe(1);
  expect(stderr).toContain("`callsheet resume code-001`");
  expect(stderr).not.toMatch(/Say "|を再開」/);
});
