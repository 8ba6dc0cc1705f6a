import { expect, test } from "vitest";
import { createCli } from "../support/cli.ts";
import { startHttpServer } from "../support/http-server.ts";
import { openTerminal } from "./tmux.ts";

const SCRIPT = JSON.stringify({ $mulmocast: { version: "1.1" }, lang: "en", beats: [{ text: "Hello there." }] });

test("a render offers the neural voices until they are refused, and survives a failed download", async () => {
  let requestCount = 0;
  const origin = await startHttpServer((_request, response) => (requestCount++, response.writeHead(404).end()));
  const command = "callsheet render talk.json --to mp3";
  const terminal = openTerminal(createCli({ "talk.json": SCRIPT }, { HF_ENDPOINT: origin }), command);
  const waitUntilMatched = (pattern: RegExp, count: number) =>
    expect.poll(() => terminal.screen("-J").match(pattern)?.length).toBe(count);

  for (const [index, answer] of ["y", "n"].entries()) {
    await waitUntilMatched(/\[y\/N\]/g, index + 1);
    terminal.send(answer);
    await waitUntilMatched(/^exit 0/gm, index + 1);
    terminal.send(command);
  }
  await waitUntilMatched(/^exit 0/gm, 3);
  await waitUntilMatched(/\[y\/N\]/g, 2);
  expect(requestCount).toBe(1);
});
