import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { removeOrphanedUploads, runWithUploads } from "../../graphs/service/uploads.ts";
import { openStore } from "../../src/runtime/open-store.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { createForm, startTestServer } from "./test-server.ts";

const TEXT = "# The lighthouse\n\nThe lighthouse was built in 1854.\n";

test("a server that starts removes the uploads that a killed one left, and keeps those of a waiting task", async () => {
  const first = await startTestServer();
  const uploads = join(first.home, "uploads");
  await first.run(
    `${first.threadPath}/research`,
    createForm({ "a.md": TEXT }, { research: { question: "When was it built?" } }),
  );
  const needed = readdirSync(uploads);
  const site = { store: openStore(first.home), settings: loadSettings({ home: first.home }) };
  await runWithUploads(site, [new File([TEXT], "b.md")], async () => {});
  expect(readdirSync(uploads)).toHaveLength(2);
  await startTestServer({ home: first.home });
  expect(readdirSync(uploads)).toEqual(needed);
});

test("a sweep keeps the uploads of a request in progress, and of queued work", async () => {
  const home = createTempDirectory();
  const store = openStore(home);
  await runWithUploads({ store, settings: loadSettings({ home }) }, [new File([TEXT], "a.md")], async (sources) => {
    await removeOrphanedUploads(home, store);
    await store.submissions.add("one", "thread", { input: { make: { sources } } }, { perThread: 1, inAll: 1 });
  });
  await removeOrphanedUploads(home, store);
  expect(readdirSync(join(home, "uploads"))).toHaveLength(1);
});
