import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@langchain/langgraph-sdk";
import { vi } from "vitest";

/** The real dev server, on a free port and with a fresh home. */
export async function startStudio(variables: Record<string, string> = {}) {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  probe.close();
  const home = mkdtempSync(join(tmpdir(), "callsheet-"));
  const env = {
    ...process.env,
    ...variables,
    CALLSHEET_HOME: home,
    LANGGRAPH_CLI_NO_ANALYTICS: "1",
    LANGSMITH_TRACING: "false",
  };
  const args = ["run", "studio", "--", "--no-browser", "--host", "127.0.0.1", "--port", String(port)];
  const server = spawn("npm", args, { env, detached: true, stdio: ["ignore", "ignore", "inherit"] });
  const apiUrl = `http://127.0.0.1:${port}`;
  const client = new Client({ apiUrl, callerOptions: { maxRetries: 0 } });
  const stop = () => {
    process.kill(-server.pid!, "SIGKILL");
    rmSync(home, { recursive: true, force: true });
  };
  await vi
    .waitFor(() => client.assistants.search({ graphId: "callsheet" }), { timeout: 100_000, interval: 500 })
    .catch((error) => {
      stop();
      throw error;
    });
  return { client, apiUrl, stop };
}
