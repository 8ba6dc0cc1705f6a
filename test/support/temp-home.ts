// Runs before every test file. With no CALLSHEET_HOME, a test that names no home would use the developer's own.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

const home = mkdtempSync(join(tmpdir(), "callsheet-home-"));
process.env.CALLSHEET_HOME = home;
afterAll(() => rmSync(home, { recursive: true, force: true }));
