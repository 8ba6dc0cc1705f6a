import { execFile, execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";

const DEBIAN = "/usr/lib/postgresql";

export interface Postgres {
  /** Of the cluster's first database. Callsheet's tables are in the schema `callsheet`. */
  url: string;
  /** The cluster's files. */
  directory: string;
  /** The URL of a new, empty database. */
  createDatabase(): Promise<string>;
  /** `immediate` is a crash. `whileDown` runs between the stop and the start. */
  restart(mode?: "fast" | "immediate", whileDown?: () => Promise<unknown>): Promise<void>;
  /** Stops the cluster and removes its files. */
  stop(): Promise<void>;
}

/** A scratch cluster on a free loopback port. `settings` are those of postgresql.conf. */
export async function startPostgres(settings: Record<string, string | number> = {}): Promise<Postgres> {
  const programs = findPrograms();
  const directory = mkdtempSync(join(tmpdir(), "callsheet-postgres-"));
  // Postgres refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: getUserId("-u"), gid: getUserId("-g") } : undefined;
  if (user) chownSync(directory, user.uid, user.gid);
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(join(programs, program), ["-D", directory, ...args], { ...user, cwd: directory });

  const port = await findFreePort();
  const all = {
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: "''",
    fsync: "off",
    max_connections: 200,
  };
  const options = Object.entries({ ...all, ...settings }).map(([name, value]) => `-c ${name}=${value}`);
  const start = () => run("pg_ctl", "start", "-w", "-l", join(directory, "log"), "-o", options.join(" "));
  await run("initdb", "-U", "callsheet", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync");
  await start();
  // Postgres runs detached, and would outlive a run that is cut short.
  const end = () => {
    process.off("exit", end);
    spawnSync(join(programs, "pg_ctl"), ["-D", directory, "stop", "-w", "-m", "immediate"], {
      ...user,
      cwd: directory,
    });
    rmSync(directory, { recursive: true, force: true });
  };
  process.once("exit", end);

  const url = `postgres://callsheet@127.0.0.1:${port}/postgres`;
  return {
    url,
    directory,
    createDatabase: () => createDatabase(url),
    async restart(mode = "fast", whileDown) {
      await run("pg_ctl", "stop", "-w", "-m", mode);
      try {
        await whileDown?.();
      } finally {
        await start();
      }
    },
    stop: async () => end(),
  };
}

/** Makes an empty database in the URL's cluster, and gives its URL. */
export async function createDatabase(url: string, options = ""): Promise<string> {
  const name = `test_${crypto.randomUUID().replaceAll("-", "")}`;
  await runSql(url, `CREATE DATABASE ${name} ${options}`);
  return new URL(`/${name}`, url).href;
}

/** Runs SQL on a connection of its own. */
export async function runSql<Row extends object = Record<string, unknown>>(url: string, text: string): Promise<Row[]> {
  const client = new pg.Client(url).on("error", () => {});
  await client.connect();
  return (await client.query<Row>(text).finally(() => client.end())).rows;
}

function findPrograms(): string {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((one, other) => Number(other) - Number(one)) : [];
  const directories = [
    readCommandOutput("pg_config", "--bindir"),
    ...(process.env.PATH ?? "").split(delimiter),
    ...versions.map((version) => join(DEBIAN, version, "bin")),
  ];
  const found = directories.find((directory) => directory && existsSync(join(directory, "initdb")));
  if (!found) throw new Error("Postgres's initdb was not found. Install Postgres, as with `apt install postgresql`.");
  return found;
}

function getUserId(flag: string): number {
  return Number(readCommandOutput("id", flag, "postgres") || readCommandOutput("id", flag, "nobody"));
}

function readCommandOutput(program: string, ...args: string[]): string {
  try {
    return execFileSync(program, args, { encoding: "utf8", stdio: "pipe" }).trim();
  } catch {
    return "";
  }
}

export async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
