import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { startMockModel } from "../support/agent.ts";
import { createCli } from "../support/cli.ts";
import { createWritingModel } from "../support/writing-model.ts";
import { openTerminal } from "./tmux.ts";

test.each([
  ["chat", `callsheet run --type code 'write the files' </dev/null; clear; callsheet chat`],
  ["run", "callsheet run --type code 'write the files'"],
])("in %s, an ok typed while the task runs does not approve its next call", async (name, commandLine) => {
  const reply = createWritingModel(3);
  let gate = Promise.resolve();
  let openGate = () => {};
  const model = await startMockModel({ reply: async (request) => (await gate, reply(request)) });
  const command = createCli({}, model.env);
  const { send, shows, screen } = openTerminal(command, commandLine);
  if (name === "chat") {
    await shows(/\n>$/);
    send("resume code-001");
  } else {
    await shows("1) approve");
    send("1");
  }
  await shows(/1\.txt.*1[.)] once/s);
  gate = new Promise((resolve) => (openGate = resolve));
  const requestCount = model.requests.length;
  send("ok");
  await expect.poll(() => model.requests.length).toBeGreaterThan(requestCount);
  send("ok");
  await expect.poll(screen).toMatch(/ok.*ok/s);
  openGate();
  await shows(/2\.txt.*1[.)] once/s);
  send("/status");
  await shows(/\/status.*code-001/s);
  expect(readdirSync(command.directory)).toEqual(["1.txt"]);
});
