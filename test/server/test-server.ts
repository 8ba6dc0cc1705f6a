import { onTestFinished } from "vitest";
import { type ServerOptions, startServer } from "../../apps/server/start-server.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { createApiClient } from "./client.ts";

/** A server for this test, a client and one thread. */
export async function startTestServer({ home = createTempDirectory(), ...options }: ServerOptions = {}) {
  const server = await startServer({ home, drain: 0, ...options });
  onTestFinished(() => server.close());
  const client = createApiClient(server);
  const id = await client.open();
  return { ...server, ...client, home, id, threadPath: `/threads/${id}` };
}

export function createForm(files: Record<string, string>, fields: Record<string, object> = {}) {
  const form = new FormData();
  for (const [name, text] of Object.entries(files)) form.append("file", new File([text], name));
  for (const [name, value] of Object.entries(fields)) form.append(name, JSON.stringify(value));
  return form;
}
