import { type Dirent, existsSync, realpathSync } from "node:fs";
import { readdir, readFile, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, posix, relative, sep } from "node:path";
import { CallsheetError } from "../../messages/callsheet-error.ts";
import { commandMessages } from "../../messages/tools.ts";
import type { PolicyRule } from "../../settings/policy-rule.ts";
import { evaluateRules } from "../policy/evaluate-rules.ts";
import { getPathDenialReason, getRelativeName } from "../policy/resolve-path.ts";
import type { Effect } from "../tool.ts";

const PROGRAM_DIRECTORIES = ["bin", "sbin", "shims"];
/** Never the whole parent: ~/.cargo holds a token, and ~/.local/share the user's data. */
const TOOLCHAIN_ENTRIES = "bin lib lib64 libexec include versions version installs pyvenv.cfg".split(" ");
const HOME_TOOLCHAIN_PATHS = [
  ".rustup/toolchains",
  ".rustup/settings.toml",
  ".cargo/registry",
  "go/pkg/mod",
  ".cache/node/corepack",
];
/** Without /run, /tmp and /var, where the host's services have their sockets. */
export const SYSTEM_PATHS: PathAccess[] = `/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /nix/store /gnu/store
  /System/Library /System/Cryptexes /Library/Developer /Library/Frameworks /Applications/Xcode.app
  /private/etc /private/var/select /private/var/db/timezone`
  .split(/\s+/)
  .map((path) => ({ path, access: "read" }));
const SYSTEM_SECRETS = ["shadow", "shadow-", "gshadow", "gshadow-", "ssh", "ssl/private"].map((name) => `/etc/${name}`);
/** Installed packages are public, and need their own certificates. */
const PACKAGE_DIRECTORIES = ["node_modules", "site-packages"];
const STRICTNESS = { write: 0, read: 1, empty: 2, none: 3 };
const GIT_TOKEN = /https?:\/\/[^\s/@]+@|extraheader|pass(?:word)?\b|token/i;

/** The access that the `deny` rules `denials` leave to the relative `path`: no more than the file tools have. */
function getRuleAccess(path: string, denials: PolicyRule[]): "none" | "read" | "write" {
  const isDenied = (tool: string, effect: Effect): boolean =>
    evaluateRules({ tool, effect, input: { path }, path }, denials).decision === "deny";
  if (isDenied("read_file", "read") || isDenied("execute_command", "execute")) return "none";
  return isDenied("write_file", "write") || isDenied("edit_file", "write") ? "read" : "write";
}

/** The outermost paths in `directory` that `rules` deny or make read-only. */
async function findDeniedPaths(directory: string, rules: PolicyRule[]): Promise<PathAccess[]> {
  const denials = rules.filter(({ path, decision }) => path !== undefined && decision === "deny");
  if (denials.length === 0) return [];
  const deniedPaths: PathAccess[] = [];
  const queue: { name: string; entry?: Dirent; inReadOnly?: boolean }[] = [{ name: "." }];
  for (const { name, entry, inReadOnly } of queue) {
    const access = getRuleAccess(name, denials);
    if (access === "none" || (access === "read" && (entry?.isSymbolicLink() || !inReadOnly))) {
      // A symlink cannot be mounted over, so its target is.
      const path = await realpath(join(directory, name)).catch(() => null);
      if (path !== null && getRelativeName(directory, path) !== null) deniedPaths.push({ path, access });
    }
    if ((entry && !entry.isDirectory()) || access === "none") continue;
    const children = await readdir(join(directory, name), { withFileTypes: true }).catch(() => null);
    if (!children) deniedPaths.push({ path: join(directory, name), access: "none" });
    for (const child of children ?? [])
      queue.push({ name: posix.join(name, child.name), entry: child, inReadOnly: inReadOnly || access === "read" });
  }
  return deniedPaths;
}

/** The paths that programs on `searchPath` need to read, such as a Node under ~/.nvm. Some may not exist. */
function listToolchainPaths(searchPath: string, userHome: string): string[] {
  const installed = searchPath
    .split(delimiter)
    .filter((entry) => isAbsolute(entry) && PROGRAM_DIRECTORIES.includes(basename(entry)))
    .flatMap((entry) => {
      const prefix = dirname(entry);
      return prefix === userHome ? [entry] : [entry, ...TOOLCHAIN_ENTRIES.map((name) => join(prefix, name))];
    });
  return [...installed, ...HOME_TOOLCHAIN_PATHS.map((name) => join(userHome, name))];
}

/** `access` applies to everything under `path`, unless a deeper entry overrides it. Unlisted paths are invisible. */
export interface PathAccess {
  path: string;
  /** `empty` replaces the path with an empty file or directory. */
  access: "read" | "write" | "empty" | "none";
}

/** The paths that a command in `directory` may access, outermost first. `home` is Callsheet's home directory. */
export async function buildSandboxPolicy(directory: string, home: string, rules: PolicyRule[]): Promise<PathAccess[]> {
  const [userHome, callsheetHome] = [resolveRealPath(homedir()), resolveRealPath(home)];
  if (containsPath(directory, userHome) || directory === callsheetHome)
    throw new CallsheetError("access", commandMessages.directoryTooWide(directory));

  const denied = await findDeniedPaths(directory, rules);
  // Git has a copy of what a rule hides, and `git diff` would print it as deleted.
  const hidesGit = denied.some(({ access }) => access === "none");
  const found = (await findProtectedPaths(directory, directory)).map((pathAccess): PathAccess =>
    hidesGit && basename(pathAccess.path) === ".git" ? { ...pathAccess, access: "none" } : pathAccess,
  );
  // Of two entries for one path the later wins, so the stricter goes last.
  const protectedPaths = [...denied, ...found].sort((one, other) => STRICTNESS[one.access] - STRICTNESS[other.access]);
  for (const path of [callsheetHome, ...SYSTEM_SECRETS].filter(existsSync))
    protectedPaths.push({ path, access: containsPath(path, directory) ? "empty" : "none" });
  const visibleRoots = [directory, ...SYSTEM_PATHS.map(({ path }) => path)];
  const readable = listToolchainPaths(process.env.PATH ?? "", userHome).filter(
    (path) => !visibleRoots.some((root) => containsPath(root, path)),
  );
  const createAncestorTest = (access: PathAccess["access"]): ((path: string) => boolean) => {
    const outer = new Set(protectedPaths.filter((pathAccess) => pathAccess.access === access).map(({ path }) => path));
    return (path) => listAncestors(path).some((ancestor) => outer.has(ancestor));
  };
  const [isUnderReadOnly, isUnderDenied] = [createAncestorTest("read"), createAncestorTest("none")];
  const policy: PathAccess[] = [
    ...SYSTEM_PATHS,
    { path: userHome, access: "empty" },
    ...readable.map((path): PathAccess => ({ path, access: "read" })),
    { path: directory, access: "write" },
    // A mount point cannot be renamed, so a protected path cannot be moved to where the next scan misses it.
    ...protectedPaths
      .flatMap(({ path }) => listAncestors(path))
      .filter((path) => containsPath(directory, path) && !isUnderReadOnly(path))
      .map((path): PathAccess => ({ path, access: "write" })),
    ...protectedPaths,
  ];
  return [...new Map(policy.map((pathAccess) => [pathAccess.path, pathAccess])).values()]
    .filter(({ path }) => existsSync(path) && !isUnderDenied(path))
    .sort((one, other) => one.path.length - other.path.length);
}

async function findProtectedPaths(currentDirectory: string, directory: string): Promise<PathAccess[]> {
  const entries = await readdir(currentDirectory, { withFileTypes: true }).catch(() => null);
  // A directory that cannot be scanned is denied, since the command might still open files in it.
  if (!entries) return [{ path: currentDirectory, access: "none" }];
  const found = entries.map(async (entry): Promise<PathAccess[]> => {
    const path = join(currentDirectory, entry.name);
    if (entry.isSymbolicLink() || PACKAGE_DIRECTORIES.includes(entry.name)) return [];
    if (entry.name === ".git") return getGitPathAccess(path);
    if (entry.isSocket() || entry.isFIFO() || getPathDenialReason(relative(directory, path), false))
      return [{ path, access: "none" }];
    return entry.isDirectory() ? findProtectedPaths(path, directory) : [];
  });
  return (await Promise.all(found)).flat();
}

/** Read-only throughout: besides hooks and config, `commondir` and `modules` can make git run a program later. */
async function getGitPathAccess(path: string): Promise<PathAccess[]> {
  const config = join(path, "config");
  const hasToken = GIT_TOKEN.test(await readFile(config, "utf8").catch(() => ""));
  return [{ path, access: "read" }, ...(hasToken ? [{ path: config, access: "empty" } as const] : [])];
}

function listAncestors(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...listAncestors(parent)];
}

function containsPath(outer: string, path: string): boolean {
  return path === outer || path.startsWith(outer.endsWith(sep) ? outer : outer + sep);
}

function resolveRealPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : path;
}
