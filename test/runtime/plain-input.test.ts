import { expect, onTestFinished, test } from "vitest";
import { createClient } from "../../graphs/runtime.ts";
import { openStore } from "../../src/runtime/open-store.ts";
import { startTestServer } from "../server/test-server.ts";

async function connectClient() {
  const { id: thread, home, readToEnd } = await startTestServer();
  const client = await createClient({ store: openStore(home) });
  onTestFinished(() => client.close());
  return async (input: unknown) => readToEnd({ thread, submission: await client.submit(thread, { input } as never) });
}

test("a server runs a message that a client submits as a string", async () => {
  const runInput = await connectClient();
  expect((await runInput({ input: "help" })).at(-1)).toMatchObject({ type: "end", status: "done" });
});

test.each(["help", null, undefined, ["help"]].map((input) => [input]))(
  "the graph input %j is refused",
  async (input) => {
    const runInput = await connectClient();
    await expect(runInput(input)).rejects.toMatchObject({ code: "usage" });
  },
);
