import { basename } from "node:path";
import { expect, test } from "vitest";
import { runWithUploads } from "../../graphs/service/uploads.ts";
import { parseReferenceMessage } from "../../src/intents/source-references.ts";
import { buildFileStem } from "../../src/output/paths.ts";
import { openStore } from "../../src/runtime/open-store.ts";
import { parsePolicy } from "../../src/settings/policy-rule.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { canReadWithoutApproval } from "../../src/tools/policy/evaluate-rules.ts";
import { getPathDenialReason } from "../../src/tools/policy/resolve-path.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

test("a generated name is never one that Windows keeps for a device", async () => {
  const stems = ["CON", "Nul!", "COM1", "lpt²", "Console", "con man"].map((title) => buildFileStem(title, "script"));
  expect(stems).toEqual(["con_", "nul_", "com1_", "lpt2_", "console", "con-man"]);
  const home = createTempDirectory();
  const site = { store: openStore(home), settings: loadSettings({ home }) };
  const [path = ""] = await runWithUploads(site, [new File(["a"], "AUX.txt")], async (paths) => paths);
  await site.store.database.close();
  expect(basename(path)).toBe("AUX_.txt");
});

test.each([".ENV", "secrets.json::$DATA", "a.pem. ", ".ssh./config", "ſecrets.json", ".git./config", "host:443.key"])(
  "%j is known for a secret, as some file system would open one by it",
  (name) => expect(getPathDenialReason(name, false)).toBe("may hold secrets"),
);

test("git's folder is guarded in every spelling, and other names are not", () => {
  for (const name of [".GIT/hooks/a", ".git /hooks/a", ".git::$INDEX_ALLOCATION/hooks/a"])
    expect(getPathDenialReason(name, true)).toContain("belongs to git");
  for (const name of [".", ".gitignore", ".env.example", "notes 10:30.md"])
    expect(getPathDenialReason(name, true)).toBeNull();
});

test("a denial holds however a name's letters are composed", () => {
  const [composed, apart] = ["データ", "データ".normalize("NFD")];
  expect(canReadWithoutApproval(`${apart}/a`, [{ path: composed, decision: "deny" }])).toBe(false);
  expect(canReadWithoutApproval(`${composed}/a`, [{ path: apart, decision: "deny" }])).toBe(false);
});

test("a rule's path in Windows' form is refused, not left to match nothing", () => {
  const parse = (path: string) => () => parsePolicy([{ path, decision: "deny" }], "config.json");
  for (const path of ["private\\notes", "private\\**", "private\\"]) expect(parse(path)).toThrow("/ between folders");
  expect(parse("C:/private")).toThrow("relative to the folder");
  expect(parse("pages/\\[id\\].ts")).not.toThrow();
});

test.each([
  "C:\\Users\\Ann Lee\\notes.md",
  "C:/Users/Ann Lee/notes.md",
  "C:\\work\\(old)\\$notes.md",
  "C:\\My notes\\",
  ".\\notes",
  "\\\\files\\team share\\notes.pdf",
])("the Windows path %s is taken as typed, with or without quotes", (path) => {
  expect(parseReferenceMessage(path)).toEqual([path]);
  expect(parseReferenceMessage(`"${path}"`)).toEqual([path]);
});
