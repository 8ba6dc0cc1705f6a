import { resolve } from "node:path";
import { z } from "zod";
import { CallsheetError } from "../../src/messages/callsheet-error.ts";
import { serverMessages as messages } from "../../src/messages/server.ts";
import { isDirectory } from "../../src/output/paths.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { LOOPBACK_HOST, startListener } from "../server/listen.ts";
import { type BackendOptions, startBackend } from "../server/start-backend.ts";
import { parseOptions } from "./parse-options.ts";
import { language, SIGINT_EXIT_CODE, writeMessages, writeStdout } from "./terminal.ts";

const numericFlagsSchema = z.object({
  jobs: z.int().min(0).max(1000).optional(),
  drain: z.number().min(0).max(86_400).optional(),
});

type BackendFlags = Pick<BackendOptions, "dir" | "jobs" | "drain" | "logLevel">;

export async function runServeCommand({
  port,
  host,
  origin: origins,
  ...flags
}: BackendFlags & { port: number; host?: string; origin?: string[] }): Promise<void> {
  assertValidPort(port, "--port");
  const { databaseUrl } = loadSettings();
  if (flags.jobs === 0 && !databaseUrl) throw new CallsheetError("usage", messages.needsPostgres("--jobs 0"));
  const token = process.env.CALLSHEET_TOKEN?.trim() || undefined;
  const isDeployed = Boolean(databaseUrl ?? host ?? origins);

  await runUntilSignal({ logLevel: isDeployed ? "info" : "error", ...flags }, async (options) => {
    const { startServer } = await import("../server/start-server.ts");
    const server = await startServer({ ...options, port, host, origins, token });
    // A deployed server's stdout is collected with its log, which must not contain a long-lived token.
    writeStdout(isDeployed && token ? `${server.url}/` : `${server.url}/#token=${encodeURIComponent(server.token)}`);
    if (!isDeployed) writeMessages(messages.listening);
    return server.close;
  });
}

export async function runWorkerCommand({
  healthPort,
  host = LOOPBACK_HOST,
  ...flags
}: BackendFlags & { healthPort?: number; host?: string }): Promise<void> {
  assertValidPort(healthPort, "--health-port");
  if (flags.jobs === 0) throw new CallsheetError("usage", messages.idleWorker);
  if (!loadSettings().databaseUrl) throw new CallsheetError("settings", messages.needsPostgres("callsheet worker"));

  await runUntilSignal({ logLevel: "info", ...flags }, async (options) => {
    const healthServer = healthPort === undefined ? undefined : await startListener(healthPort, host);
    const backend = await startBackend(options).catch((error: unknown) => {
      healthServer?.server.close();
      throw error;
    });
    healthServer?.answerWith(backend);
    backend.log.info({ jobs: options.jobs, url: healthServer?.url }, "ready");
    return backend.stop;
  });
}

function assertValidPort(port: number | undefined, flag: string): void {
  if (port !== undefined && !(Number.isInteger(port) && port >= 0 && port <= 65_535))
    throw new CallsheetError("usage", messages.badPort(flag));
}

/** Starts a server or a worker, and stops it on a signal. A second Ctrl-C exits immediately. */
async function runUntilSignal(
  { dir, logLevel, ...numericFlags }: BackendFlags,
  start: (options: BackendOptions) => Promise<() => Promise<void>>,
): Promise<void> {
  if (dir !== undefined && !(await isDirectory(dir))) throw new CallsheetError("usage", messages.notAFolder(dir));
  const options = {
    ...parseOptions(numericFlagsSchema, numericFlags, []),
    dir: dir && resolve(dir),
    logLevel,
    language,
  };
  const stopSignal = new Promise((stop) => ["SIGINT", "SIGTERM", "SIGHUP"].forEach((name) => process.on(name, stop)));
  // A failed log write, as on a full disk, must not terminate the process.
  process.stderr.on("error", () => {});
  const stop = await start(options);

  await stopSignal;
  process.on("SIGINT", () => process.exit(SIGINT_EXIT_CODE));
  await stop();
  // A step that ignores its abort signal must not keep running alongside the process that takes over its task.
  process.exit();
}
