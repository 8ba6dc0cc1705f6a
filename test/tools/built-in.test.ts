import { expect, test } from "vitest";
import { createToolHarness } from "./harness.ts";

test("the calculator follows the rules of arithmetic, and runs nothing else", async () => {
  const { callTool } = createToolHarness();
  const expectedResults = {
    "0.1 + 0.2": "0.3",
    "10 - 2 - 3 * (1 + 1)": "2",
    "-2^2": "-4",
    "2**3^2": "512",
    "2^-1 × 1e3": "500",
    "round(1.005, 2) + max(1, sqrt(16), 2)": "5.01",
  };
  for (const [expression, expected] of Object.entries(expectedResults))
    expect(await callTool("calculate", { expression })).toBe(expected);
  for (const expression of ["constructor(1)", "1,000 + 1", "sqrt(1,000)", "2 3", "(1", "", "15%"])
    expect(await callTool("calculate", { expression })).toMatch(/^Unexpected/);
  expect(await callTool("calculate", { expression: "1/0" })).toMatch(/^1\/0 /);
});

test("the time is given in the zone asked for", async () => {
  const { callTool } = createToolHarness();
  const [local, instant] = (await callTool("time", { zone: "Asia/Tokyo" })).split("; ");
  expect(local).toContain(new Date(Date.parse(instant!) + 9 * 3600_000).toISOString().slice(11, 19));
  expect(await callTool("time", { zone: "Moon" })).toContain("Invalid time zone");
});
