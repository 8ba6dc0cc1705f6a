import { once } from "node:events";
import { Socket } from "node:net";
import { homedir } from "node:os";
import { setTimeout } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { getDefaultEnvironment } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ReadBuffer, serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { ErrorCode, McpError, ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { getLocalizedMessage } from "../../messages/callsheet-error.ts";
import { raceWithSignal } from "../../models/race-with-signal.ts";
import type { McpServer } from "../../settings/mcp-servers.ts";
import { spawnManagedProcess } from "../command/managed-process.ts";

const GRACE_MS = 1000;
const PING_TIMEOUT_MS = 2000;
const DISCONNECT_CODES: number[] = [ErrorCode.ConnectionClosed, ErrorCode.RequestTimeout];

/**
 * Unlike the SDK's transport, this never keeps the event loop alive, and kills the server's children even if
 * this process is killed.
 */
function createStdioTransport(
  // Not the task's directory, which could supply its own program to `npx` or `python -m`.
  { command, args, env, cwd = homedir() }: Extract<McpServer, { command: string }>,
  onStderr: (text: string) => void,
): Transport {
  const { child, end } = spawnManagedProcess([command, ...args], { cwd, env: { ...getDefaultEnvironment(), ...env } });
  const spawned = once(child, "spawn");
  const closed = new Promise<void>((resolve) => child.once("close", () => resolve(transport.onclose?.())));
  const buffer = new ReadBuffer();
  const dispatchMessages = (): void => {
    for (;;) {
      try {
        const message = buffer.readMessage();
        if (!message) return;
        transport.onmessage?.(message);
      } catch {
        // Servers print banners and logs among their messages.
      }
    }
  };
  child.stdout.on("data", (chunk: Buffer) => {
    try {
      buffer.append(chunk);
      dispatchMessages();
    } catch (error) {
      onStderr(String(error));
      end();
    }
  });
  child.stderr.setEncoding("utf8").on("data", onStderr);
  child.stdin.on("error", end);
  child.unref();
  for (const pipe of child.stdio) if (pipe instanceof Socket) pipe.unref();

  const transport: Transport = {
    start: () => spawned.then(() => {}),
    send: async (message) => void child.stdin.write(serializeMessage(message)),
    async close() {
      child.ref();
      child.stdin.end();
      await Promise.race([closed, setTimeout(GRACE_MS, null, { ref: false })]);
      end();
      for (const output of [child.stdout, child.stderr]) output.destroy();
      await closed;
    },
  };
  return transport;
}

interface McpConnection {
  /** Connects if necessary. After a failure, a server that does not answer a ping is replaced at the next use. */
  use<Result>(operation: (client: Client) => Promise<Result>, signal: AbortSignal): Promise<Result>;
  close(): Promise<void>;
}

interface Session {
  client: Client;
  ready: Promise<void>;
  /** Settles when the pending health check completes. */
  checked?: Promise<unknown>;
  stderr: string;
}

/** Creates a lazy connection to `server`. */
export function openConnection(server: McpServer, onToolsChanged: () => void): McpConnection {
  let current: Session | undefined;

  const checkSession = (session: Session): void => {
    session.checked ??= session.ready
      .then(() => session.client.ping({ timeout: PING_TIMEOUT_MS }))
      // An error response also shows that the server is alive.
      .catch((error) =>
        error instanceof McpError && !DISCONNECT_CODES.includes(error.code) ? undefined : session.client.close(),
      )
      .finally(() => (session.checked = undefined));
  };

  const createSession = (): Session => {
    const client = new Client({ name: "callsheet", version: "1" });
    client.setNotificationHandler(ToolListChangedNotificationSchema, onToolsChanged);
    const transport =
      "command" in server
        ? createStdioTransport(server, (text) => (session.stderr = (session.stderr + text).slice(-300)))
        : new StreamableHTTPClientTransport(new URL(server.url), {
            requestInit: { headers: server.headers },
            fetch: fetchWithoutListening,
          });
    const ready = client.connect(transport, { timeout: server.timeoutSeconds * 1000 });
    const session: Session = { client, ready, stderr: "" };
    // A broken HTTP stream is reported only here, while its call remains pending.
    if ("url" in server) client.onerror = () => checkSession(session);
    return session;
  };

  async function runWithClient<Result>(
    operation: (client: Client) => Promise<Result>,
    signal: AbortSignal,
    mayRenew: boolean,
  ): Promise<Result> {
    await current?.checked;
    signal.throwIfAborted();
    if (!current?.client.transport) current = createSession();
    const session = current;
    try {
      await raceWithSignal(session.ready, signal);
      return await operation(session.client);
    } catch (cause) {
      checkSession(session);
      signal.throwIfAborted();
      // A server rejects requests of an expired session with 404. Any other failure may have had side effects.
      if (mayRenew && cause instanceof StreamableHTTPError && cause.code === 404 && session.client.transport?.sessionId)
        return runWithClient(operation, signal, false);
      const stderrTail = session.client.transport ? "" : session.stderr;
      throw new Error(`${getLocalizedMessage(cause).en} ${stderrTail}`.replace(/\s+/g, " ").trim(), { cause });
    }
  }

  return {
    use: (operation, signal) => runWithClient(operation, signal, true),
    async close() {
      const client = current?.client;
      current = undefined;
      if (client?.transport instanceof StreamableHTTPClientTransport)
        await raceWithSignal(client.transport.terminateSession(), AbortSignal.timeout(PING_TIMEOUT_MS)).catch(() => {});
      await client?.close();
    },
  };
}

/** Rejects the optional long-lived notification stream, which would keep this process alive. */
async function fetchWithoutListening(url: string | URL, init?: RequestInit): Promise<Response> {
  const isNotificationStream = init?.method === "GET" && !new Headers(init.headers).has("last-event-id");
  if (isNotificationStream) return new Response(null, { status: 405 });
  return (await import("../../access/proxy.ts")).fetchWithProxy(url, init);
}
