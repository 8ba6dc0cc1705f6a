import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFileAtomic } from "../../src/output/atomic-write.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

test("a write that runs out of room fails, and leaves the file as it was", () => {
  const directory = createTempDirectory({ "a.txt": "before" });
  // A limit on file size cuts a write short, as a full disk does.
  const script = `process.on("SIGXFSZ", () => {});
    const { writeFileAtomic } = await import("./src/output/atomic-write.ts");
    await writeFileAtomic(process.argv[1], "x".repeat(5e6)).catch((error) => console.log(error.code));`;
  const node = [process.execPath, "--import", "tsx", "--input-type=module", "-e", script, join(directory, "a.txt")];
  const output = execFileSync("sh", ["-c", 'ulimit -f 2000 && exec "$@"', "sh", ...node], { timeout: 30_000 });
  expect(String(output)).toBe("EFBIG\n");
  expect([readdirSync(directory), readFileSync(join(directory, "a.txt"), "utf8")]).toEqual([["a.txt"], "before"]);
});

test.each([0o444, 0o755])("a replaced file keeps its mode: %i", async (mode) => {
  const path = join(createTempDirectory({ "a.txt": "before" }), "a.txt");
  chmodSync(path, mode);
  await writeFileAtomic(path, "after");
  expect([readFileSync(path, "utf8"), statSync(path).mode & 0o777]).toEqual(["after", mode]);
});
