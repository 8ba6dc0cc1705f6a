import { expect, test } from "vitest";
import { createCli } from "../support/cli.ts";

function setUp() {
  const { run } = createCli();
  return { run, runJson: async (...args: string[]) => JSON.parse((await run([...args, "--json"])).stdout) };
}

test("chat continues the last thread, --new opens another, and threads lists them", async () => {
  const { run, runJson } = setUp();
  await run(["chat", "--thread", "first"], "help\n");
  await run(["chat"], "status\n");
  await run(["chat", "--new"], "task list\n");
  const threads = await runJson("threads", "list");
  expect(threads).toHaveLength(2);
  expect(threads).toContainEqual({ id: "first", turns: 2, opening: "help", updated: expect.any(Number) });
  expect(await runJson("threads", "export")).toMatchObject([{ number: 1, user: "task list" }]);
  expect((await run(["threads"])).stdout.trim().split("\n")).toHaveLength(2);

  const search = async (...flags: string[]) => (await run(["threads", "search", "task", "list", ...flags])).stdout;
  const { id } = threads.find(({ id }: { id: string }) => id !== "first");
  expect([(await search()).includes(id), (await search("--thread", "first")).includes(id)]).toEqual([true, false]);
});

test("preferences lists the defaults, and forgets one or all", async () => {
  const { run, runJson } = setUp();
  await run(["chat"], "From now on always use the dark style and 1 minute\n");
  expect(await runJson("preferences", "list")).toEqual({ style: "dark", minutes: 1 });
  expect((await run(["preferences", "forget", "colour"])).code).toBe(2);
  await run(["preferences", "forget", "style"]);
  expect(await runJson("preferences")).toEqual({ minutes: 1 });
  await run(["preferences", "forget"]);
  expect(await runJson("preferences")).toEqual({});
});

test("an empty home lists nothing, and an unknown task, thread or approval is an error", async () => {
  const { run, runJson } = setUp();
  expect([await runJson("tasks"), await runJson("threads"), await runJson("approvals", "list")]).toEqual([[], [], []]);
  for (const args of ["pause mulmo-001", "discard mulmo-001 --yes", "threads export none", "approvals withdraw none"]) {
    const { stdout, stderr, code } = await run(args.split(" "));
    expect([stdout, stderr.split("\n").length, code > 0], args).toEqual(["", 2, true]);
  }
});
