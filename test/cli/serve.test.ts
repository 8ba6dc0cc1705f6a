// @module-tag slow
import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { createCli } from "../support/cli.ts";
import { findFreePort } from "../support/postgres.ts";
import { startService } from "../support/service.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const TOKEN = "a-token-of-16-characters";
const ORIGIN = ["--origin", "https://callsheet.example"];

test("serve --origin needs a token", async () => {
  const { stderr, code } = await createCli().runProcess(["serve", "--port", "0", ...ORIGIN]);
  expect([code > 0, stderr]).toEqual([true, expect.stringContaining("CALLSHEET_TOKEN")]);
});

test("worker needs Postgres", async () => {
  const { stderr, code } = await createCli().runProcess(["worker", "--host", "127.0.0.1", "--health-port", "0"]);
  expect([code > 0, stderr]).toEqual([true, expect.stringContaining("CALLSHEET_DATABASE_URL")]);
});

test("serve listens on --host and --port, accepts only the Host of --origin, and never prints the token", async () => {
  const port = await findFreePort();
  const server = await startService(["serve", "--host", "127.0.0.1", "--port", String(port), ...ORIGIN], {
    CALLSHEET_HOME: createTempDirectory(),
    CALLSHEET_TOKEN: TOKEN,
  });
  onTestFinished(() => server.end().then(() => {}));
  async function getStatus(host: string) {
    const request = get(`http://127.0.0.1:${port}/api/tasks`, { headers: { host, authorization: `Bearer ${TOKEN}` } });
    const [response]: IncomingMessage[] = await once(request, "response");
    return response!.resume().statusCode;
  }
  expect([await getStatus("callsheet.example"), await getStatus("other.example")]).toEqual([200, 403]);
  expect(server.getOutput()).not.toContain(TOKEN);
});
