import { execFileSync, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { commandMessages } from "../../src/messages/tools.ts";
import { createCommandTool } from "../../src/tools/command/command-tool.ts";
import type { ToolContext } from "../../src/tools/tool.ts";
import { startHttpServer } from "../support/http-server.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { countMarkedProcesses, POLL_OPTIONS, runTool } from "./support.ts";

afterEach(() => void vi.unstubAllEnvs());

function createShell(files: Record<string, string> = {}) {
  const root = createTempDirectory({ "user/project/a.txt": "hello\n", "user/notes.txt": "made-up-key", ...files });
  const [user, directory] = [join(root, "user"), join(root, "user/project")];
  vi.stubEnv("HOME", user);
  const tool = createCommandTool({ home: join(directory, "data") });
  const run = (command: string, context: Partial<ToolContext> = {}) =>
    runTool(tool, { command }, { folder: directory, ...context });
  return { root, user, directory, tool, run };
}

const createSleepMarker = () => `30.${randomInt(1e9)}`;

test("a command gives both streams in order and its exit code, and has no stdin", async () => {
  const { run, tool } = createShell();
  expect(await run("cat a.txt; echo 警告 >&2; cat; echo end > /dev/stderr; exit 3")).toBe(
    "hello\n警告\nend\n[exit code 3]",
  );
  expect(await tool.subjects?.({ command: "npm test && rm x" })).toEqual({ commands: ["npm test", "rm x"] });
  expect(await tool.subjects?.({ command: 'npm test "$(rm x)"' })).toHaveProperty("alwaysAsk");
});

test("writes reach the directory and nothing beside it", async () => {
  const { run, root, user, directory } = createShell();
  symlinkSync(user, join(directory, "out"));
  await run(`echo 1 > made; echo 1 > ../b; echo 1 > out/c; echo 1 > ${root}/d; echo 1 > $TMPDIR/e`);
  const paths = [join(directory, "made"), join(user, "b"), join(user, "c"), join(root, "d")];
  expect(paths.map(existsSync)).toEqual([true, false, false, false]);
  expect(await run("ls $TMPDIR; echo 2 > $TMPDIR/e; cat $TMPDIR/e")).toBe("2\n[exit code 0]");
});

test("git can be read but not changed, and keeps a remote's token to itself", async () => {
  const { run, directory } = createShell();
  execFileSync("git", ["init", "-q"], { cwd: directory });
  execFileSync("git", ["remote", "add", "origin", "https://me:made-up-key@example.invalid/x"], { cwd: directory });
  const config = readFileSync(join(directory, ".git/config"), "utf8");
  await run("echo x > .git/hooks/pre-commit; echo x >> .git/config; echo x > .git/commondir; mv .git old");
  expect(
    [".git/hooks/pre-commit", ".git/commondir", "old"].filter((name) => existsSync(join(directory, name))),
  ).toEqual([]);
  expect(readFileSync(join(directory, ".git/config"), "utf8")).toBe(config);
  expect(await run("cat .git/config; git status --short")).toBe("?? a.txt\n[exit code 0]");
});

test("no key can be read from the environment, either home or a secret file, even after a move", async () => {
  const names = [".env", "deploy/live/server.key", "data/config.json", ".ssh/id"];
  const { run, root } = createShell(Object.fromEntries(names.map((name) => [`user/project/${name}`, "made-up-key"])));
  vi.stubEnv("OPENAI_API_KEY", "made-up-key");
  await run("mkdir node_modules; mv deploy node_modules/; mv .env plain; ln .env linked; mv data moved");
  const output = await run(`env; cat /proc/*/environ ~/notes.txt; grep -r made-up ${root}; cat a.txt`);
  expect(output).toContain("hello");
  expect(output).not.toContain("made-up-key");
});

test("a toolchain in the user's home runs, without the token beside it", async () => {
  const { run, user } = createShell({
    "user/.kit/bin/kit": '#!/bin/sh\ncat "$HOME/.kit/lib/version"',
    "user/.kit/lib/version": "1.2",
    "user/.kit/credentials.toml": "made-up-key",
  });
  chmodSync(join(user, ".kit/bin/kit"), 0o755);
  vi.stubEnv("PATH", `${user}/.kit/bin:${process.env.PATH}`);
  expect(await run("kit; cat ~/.kit/credentials.toml 2>/dev/null")).toBe("1.2[exit code 1]");
});

test("a project's own tests run, with servers of their own", async () => {
  const { run } = createShell({
    "user/project/package.json": JSON.stringify({ scripts: { test: "node t.js" } }),
    "user/project/t.js": `const s = require("http").createServer((q, r) => r.end("passed")).listen(0, "127.0.0.1", async () => {
      console.log(await (await fetch("http://127.0.0.1:" + s.address().port)).text()); process.exit() })`,
  });
  expect(await run("npm test")).toContain("passed\n[exit code 0]");
});

test("the host's loopback servers and Unix sockets are inaccessible", async () => {
  const { run, root, directory } = createShell();
  let connectionCount = 0;
  const { port } = new URL(await startHttpServer((_, response) => response.end(String(++connectionCount))));
  const sockets = [join(root, "a.sock"), join(directory, "b.sock")];
  for (const path of sockets) {
    const server = createServer((socket) => socket.end(String(++connectionCount))).listen(path);
    await once(server, "listening");
    onTestFinished(() => void server.close());
  }
  const targets = JSON.stringify([{ host: "127.0.0.1", port }, ...sockets.map((path) => ({ path }))]);
  const script = `for (const t of ${targets}) net.connect(t, process.exit).on("error", () => console.log("no"))`;
  expect(await run(`node -e '${script}'`)).toBe("no\nno\nno\n[exit code 0]");
  expect(connectionCount).toBe(0);
});

test("the user's home is rejected as the directory", async () => {
  const { run, user } = createShell();
  await expect(run("ls", { folder: user })).rejects.toMatchObject({ code: "access" });
});

test("a slow reader holds the command back", async () => {
  const { run, directory } = createShell();
  const controller = new AbortController();
  const stream = () => setTimeout(500).then(() => controller.abort(new Error("stopped")));
  await expect(run("head -c 50000000 /dev/zero; touch done", { stream, signal: controller.signal })).rejects.toThrow(
    "stopped",
  );
  expect(existsSync(join(directory, "done"))).toBe(false);
});

test("cancelling, and the command's own end, leave no detached child", async () => {
  const { run } = createShell();
  const [marker, controller] = [createSleepMarker(), new AbortController()];
  const stream = async () => controller.abort(new Error("stopped"));
  const detach = `(trap "" TERM; setsid sleep ${marker} &); sleep 0.2; echo up`;
  await expect(run(`${detach}; sleep ${marker}`, { stream, signal: controller.signal })).rejects.toThrow("stopped");
  expect(await run(detach)).toBe("up\n[exit code 0]");
  await expect.poll(() => countMarkedProcesses(marker), POLL_OPTIONS).toBe(0);
});

test("a command dies when Callsheet is killed", async () => {
  const [marker, directory] = [createSleepMarker(), createTempDirectory()];
  const script = `const { createCommandTool } = await import("./src/tools/command/command-tool.ts");
    await createCommandTool({ home: "${directory}/data" }).run({ command: "setsid sleep ${marker} & echo up; wait" },
      { folder: "${directory}", signal: new AbortController().signal, stream: async (text) => console.log(text) })`;
  const parent = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script], {
    env: { ...process.env, TMPDIR: createTempDirectory() },
  });
  await once(parent.stdout, "data");
  expect(countMarkedProcesses(marker)).toBeGreaterThan(1);
  parent.kill("SIGKILL");
  await expect.poll(() => countMarkedProcesses(marker), POLL_OPTIONS).toBe(0);
});

test("with no sandbox every command asks and says so, and still gets no key", async () => {
  const { run, tool, directory } = createShell();
  vi.stubEnv("PATH", directory);
  vi.stubEnv("OPENAI_API_KEY", "made-up-key");
  expect((await tool.subjects?.({ command: "ls" }))?.alwaysAsk).toEqual(commandMessages.noSandbox);
  expect(await tool.preview?.({ command: "ls" }, { task: "t", folder: directory })).toMatch(/^ls\n\n# No sandbox/);
  const marker = createSleepMarker();
  expect(await run(`/bin/sleep ${marker} & echo "[$OPENAI_API_KEY]"`)).toBe("[]\n[exit code 0]");
  await expect.poll(() => countMarkedProcesses(marker), POLL_OPTIONS).toBe(0);
});
