import { execFile } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { promisify } from "node:util";
import { type PathAccess, SYSTEM_PATHS } from "./sandbox-policy.ts";

const SEATBELT_BASE = `(version 1) (deny default)
(allow process-exec process-fork file-read-metadata)
(allow sysctl-read) (deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/" "/dev/random" "/dev/urandom" "/dev/zero"))
(allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))`;

/** Node's child stdio is sockets, which Linux cannot open as /dev/stderr. This adds a pipe, and keeps the exit code. */
const PIPE_WRAPPER_SCRIPT = 'exec 3>&1; exit "$({ { "$@" 2>&1 3>&- 4>&-; echo $? >&4; } | command -p cat >&3; } 4>&1)"';

export interface Sandbox {
  name: string;
  /** The argv prefix that confines a program to `policy` and `tempDirectory`, with no network. */
  buildPrefix(policy: PathAccess[], tempDirectory: string): string[];
}

/** The platform's sandbox, or null if it fails to run a program: containers often forbid that. */
export async function findSandbox(): Promise<Sandbox | null> {
  const sandbox = process.platform === "darwin" ? seatbelt : findBubblewrap();
  if (!sandbox) return null;
  const policy = SYSTEM_PATHS.filter(({ path }) => existsSync(path));
  const [program = "", ...args] = sandbox.buildPrefix(policy, tmpdir());
  return promisify(execFile)(program, [...args, "/bin/sh", "-c", ":"], { cwd: "/", timeout: 10_000 }).then(
    () => sandbox,
    () => null,
  );
}

function findBubblewrap(): Sandbox | null {
  // Not from node_modules/.bin, which npx puts first and a command can write to.
  const program = (process.env.PATH ?? "")
    .split(delimiter)
    .filter((entry) => isAbsolute(entry) && !entry.includes("node_modules"))
    .sort((one, other) => Number(other === "/usr/bin") - Number(one === "/usr/bin"))
    .map((entry) => join(entry, "bwrap"))
    .find((path) => existsSync(path));
  if (!program) return null;
  return {
    name: "bubblewrap",
    buildPrefix: (policy, tempDirectory) => [
      "/bin/sh",
      "-c",
      PIPE_WRAPPER_SCRIPT,
      "sh",
      program,
      // In its own PID namespace, every descendant exits with the command, even if detached.
      ..."--unshare-all --die-with-parent --cap-drop ALL --tmpfs /tmp".split(" "),
      ...[...policy, { path: tempDirectory, access: "write" } as const].flatMap(buildMountArguments),
      ..."--dev /dev --proc /proc --remount-ro /proc --remount-ro / --".split(" "),
    ],
  };
}

function buildMountArguments({ path, access }: PathAccess): string[] {
  if (access === "read" || access === "write") return [access === "write" ? "--bind" : "--ro-bind", path, path];
  if (statSync(path).isDirectory()) return ["--tmpfs", path, ...(access === "none" ? ["--remount-ro", path] : [])];
  // A device cannot be opened at all unless it is bound as one.
  return [access === "none" ? "--ro-bind" : "--dev-bind", "/dev/null", path];
}

const seatbelt: Sandbox = {
  name: "sandbox-exec",
  buildPrefix: (policy, tempDirectory) => {
    // The last rule that matches wins.
    const rules = [...policy, { path: tempDirectory, access: "write" }].map(({ path, access }) => {
      const [read, write] = [access === "read" || access === "write", access === "write"];
      const quoted = JSON.stringify(path);
      return `(${read ? "allow" : "deny"} file-read-data file-read-xattr file-map-executable (subpath ${quoted}))
        (${write ? "allow" : "deny"} file-write* (subpath ${quoted})) (deny file-write-unlink (literal ${quoted}))`;
    });
    return ["/usr/bin/sandbox-exec", "-p", [SEATBELT_BASE, ...rules].join("\n")];
  },
};
