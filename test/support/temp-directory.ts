import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** A folder holding the given files, removed when the test ends. */
export function createTempDirectory(files: Record<string, string | Uint8Array> = {}) {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "callsheet-")));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  }
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}
