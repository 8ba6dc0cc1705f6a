import { once } from "node:events";
import { join } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { readInputLines } from "../../apps/cli/chat.ts";
import { cliMessages, terminalMessages } from "../../src/messages/cli.ts";
import { openStore } from "../../src/runtime/open-store.ts";
import { startMockModel } from "../support/agent.ts";
import { createCli } from "../support/cli.ts";
import { fault } from "../support/model-server.ts";

const ARTICLE = join(import.meta.dirname, "../../examples/article.en.md");
const parseTurns = (stdout: string) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

test("lines are the same however their bytes arrive, with a byte-order mark and CRLF", async () => {
  const bytes = [...Buffer.from("\ufeff以上です\r\nfar too long\r\nlast")].map((byte) => Uint8Array.of(byte));
  const lines = await Readable.from(readInputLines(Readable.from(bytes), 4)).toArray();
  expect(lines).toEqual(["以上です", "far to", "last"]);
});

test("a line past the limit fails its turn alone, and the task is given as the task list gives it", async () => {
  const { run } = createCli();
  const { stdout, stderr, code } = await run(["chat", "--json"], `make a script\n${"x".repeat(1_000_001)}\n\nstatus`);
  const [started, refused, last, ...more] = parseTurns(stdout);
  expect(refused).toEqual({ ...started, reply: terminalMessages.tooLong(1_000_000).en });
  expect([last.task, ...more]).toEqual(JSON.parse((await run(["tasks", "--json"])).stdout));
  expect([stderr, code]).toEqual([`callsheet: ${refused.reply}\n`, 1]);
});

test("a chat says that it waits for a busy thread, and then goes on", async () => {
  const { start, home } = createCli();
  const lease = await openStore(home).leases.acquire("t");
  const child = start(["chat", "--thread", "t"]);
  child.stdin.end("make a script\n");
  expect(String(await once(child.stderr, "data"))).toContain(terminalMessages.waiting.en);
  await lease.release();
  expect(await text(child.stdout)).toContain("mulmo-001");
});

test("Ctrl-C pauses make, which says how to go on", { tags: "slow" }, async () => {
  const { env, requests } = await startMockModel({ reply: () => fault.stall() });
  const child = createCli({}, env).start(["make", ARTICLE]);
  await expect.poll(() => requests.length).toBe(1);
  child.kill("SIGINT");
  expect(await text(child.stderr)).toBe(`${cliMessages.paused("mulmo-001").en}\n`);
});

test("a piped dialogue shows its lines on stderr, and keeps stdout for the reply", async () => {
  const { stdout, stderr } = await createCli().run(["chat", "--json"], `/dialogue containers ${ARTICLE} in 4 turns\n`);
  expect(stderr.match(/^(Wren|Otis): /gm)).toHaveLength(4);
  expect(parseTurns(stdout)).toMatchObject([{ reply: expect.stringContaining(".json") }]);
});
