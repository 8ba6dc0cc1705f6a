import { rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { Grant } from "../../src/access/grant.ts";
import { corpusMessages } from "../../src/messages/retrieval.ts";
import { listCorpusFiles, openLocalCorpus } from "../../src/retrieval/corpus/local-corpus.ts";
import { openStore } from "../../src/runtime/open-store.ts";
import { listDocuments } from "../../src/sources/list-documents.ts";
import { parsePastedSource } from "../../src/sources/read-source.ts";
import { createStore } from "../../src/store/store.ts";
import { appendTaskSource } from "../../src/tasks/task-source.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const FILES = {
  "notes/light.md": "# Lights\n\nGulls nest on the cliffs.\n\nThe Orlen lighthouse is 47 metres tall.",
  "notes/sea/ferry.md": "# Ferries\n\nThe Tesk ferry first sailed in 1911, past the lighthouse.",
  "notes/sea/灯台.md": "# 灯台\n\n犬吠埼灯台の高さは31メートルです。",
};

function setUp(files: Record<string, string | Uint8Array> = {}) {
  const [root, database] = [createTempDirectory({ ...FILES, ...files }), openStore(createTempDirectory()).database];
  onTestFinished(() => database.close());
  const store = createStore(database);
  const readUrl = async (url: string) => {
    const source = { ...parsePastedSource("Tides turn twice a day."), url };
    return {
      source,
      document: await store.documents.put("t1", source),
      readOn: "2026-01-01",
      links: [{ url, label: "Tides" }],
    };
  };
  const open = (task = "t1", references = [join(root, "notes")], grant: Grant = "anywhere") =>
    openLocalCorpus({ references, sources: [] }, { store, task, grant, readUrl });
  const search = async (query: string, task?: string) => (await open(task)).searcher!.search(query, { limit: 5 });
  const titles = async (query: string, task?: string) => (await search(query, task)).map(({ title }) => title);
  return { root, database, store, readUrl, open, search, titles };
}

test("an encoding reads the files that were skipped without it, and leaves UTF-8 alone", async () => {
  const { root, store, readUrl, open } = setUp({ "notes/old.txt": Buffer.from("The café sells bread.", "latin1") });
  expect((await open()).skipped).toHaveLength(1);
  const corpus = { references: [join(root, "notes")], sources: [] };
  const reader = { store, task: "t2", grant: "anywhere", readUrl } as const;
  await expect(openLocalCorpus(corpus, { ...reader, encoding: "nonesuch" })).rejects.toMatchObject({ code: "usage" });
  const { searcher, skipped } = await openLocalCorpus(corpus, { ...reader, encoding: "windows-1252" });
  expect(skipped).toEqual([]);
  expect(await searcher!.search("café 灯台", { limit: 5 })).toHaveLength(2);
});

test("a search gives the best documents first, each with its best passage, and no local path", async () => {
  const { root, open, search, titles } = setUp();
  const hits = await search("How tall is the Orlen lighthouse?");
  expect(hits).toMatchObject([
    { title: "Lights", snippet: "The Orlen lighthouse is 47 metres tall." },
    { title: "Ferries" },
  ]);
  const fetchedSource = await (await open()).searcher!.read(hits[0]!.reference);
  expect(fetchedSource.source.origin).toBe("light.md");
  expect(JSON.stringify([hits, fetchedSource])).not.toContain(root);
  expect(await titles("犬吠埼の灯台はどのくらいの高さですか")).toEqual(["灯台"]);
  expect(await titles("lighthousekeeping")).toHaveLength(2);
  expect(await titles("house")).toEqual([]);
});

test("a later task reads only the files that changed or were added, and forgets those that are gone", async () => {
  const { root, database, open, titles } = setUp();
  await open();
  // Only reading a file again would undo this.
  await database.query("UPDATE readings SET details = REPLACE(details, ' ferry ', ' marker ')");
  expect(await titles("marker", "t2")).toEqual(["Ferries"]);

  const lighthousePath = join(root, "notes/light.md");
  const { atime, mtime } = statSync(lighthousePath);
  writeFileSync(lighthousePath, FILES["notes/light.md"].replace("Gulls", "Terns"));
  utimesSync(lighthousePath, atime, mtime);
  writeFileSync(join(root, "notes/new.md"), "# New\n\nTerns dive.");
  rmSync(join(root, "notes/sea/灯台.md"));
  for (const task of ["t2", "t3"]) {
    expect((await titles("terns", task)).toSorted()).toEqual(["Lights", "New"]);
    expect(await titles("gulls 灯台", task)).toEqual([]);
    expect(await titles("marker", task)).toEqual(["Ferries"]);
  }
});

test("the cache goes with the last task that used it", async () => {
  const { database, store, open, titles } = setUp({ "notes/empty.md": "" });
  await open("t1");
  await open("t2");
  await store.removal.deleteTaskData("t1");
  expect(await titles("ferry", "t2")).toEqual(["Ferries"]);
  await store.removal.deleteTaskData("t2");
  for (const table of ["readings", "documents", "holdings"])
    expect(await database.query(`SELECT * FROM ${table}`)).toEqual([]);
});

test("what is cached is not served outside a grant", async () => {
  const { root, open } = setUp();
  const [hit] = await (await open()).searcher!.search("Orlen", { limit: 1 });
  const grant = { folder: join(root, "notes/sea") };
  await expect(open("t1", ["../light.md"], grant)).rejects.toMatchObject({ code: "access" });
  await expect(open("t1", [join(root, "notes")], grant)).rejects.toMatchObject({ code: "access" });
  symlinkSync(join(root, "notes/light.md"), join(grant.folder, "link.md"));
  const { searcher, skipped } = await open("t1", ["."], grant);
  expect(skipped[0]?.en).toMatch(/^sea\/link\.md /);
  expect(await searcher!.search("Orlen", { limit: 1 })).toEqual([]);
  await expect(searcher!.read(hit!.reference)).rejects.toThrow(corpusMessages.unknown.en);
});

test("Callsheet's own reports are not evidence, unless one is named", async () => {
  const { root, open, titles } = setUp({
    "notes/RESEARCH/orlen/findings.json": "{}",
    "notes/RESEARCH/orlen/README.md": "# Report\n\nOrlen is tall.",
    "notes/out/findings.json": "{}",
    "notes/out/executive_summary.md": "# Summary\n\nOrlen is tall.",
    "notes/RESEARCH/mine/README.md": "# Mine\n\nOrlen is old.",
  });
  expect((await titles("Orlen")).toSorted()).toEqual(["Lights", "Mine"]);
  const { searcher } = await open("t1", [join(root, "notes/RESEARCH/orlen")]);
  expect(await searcher!.search("Orlen", { limit: 5 })).toMatchObject([{ title: "Report" }]);
});

test("an unreadable file is reported within a directory, and is an error when it is named", async () => {
  const { root, open } = setUp({ "notes/sea/empty.md": "", "bare/empty.md": "" });
  for (const task of ["t1", "t2"]) {
    expect((await open(task)).skipped).toMatchObject([{ en: expect.stringMatching(/^notes\/sea\/empty\.md /) }]);
    await expect(open(task, [join(root, "notes/sea/empty.md")])).rejects.toThrow("empty.md");
    await expect(open(task, [join(root, "missing.md")])).rejects.toThrow("missing.md");
    await expect(open(task, [join(root, "bare")])).rejects.toMatchObject({ code: "source" });
  }
});

test("named pages and pasted text are searched too, and nothing named gives no searcher", async () => {
  const { store, readUrl, open } = setUp();
  expect(await open("t1", [])).toEqual({ searcher: null, skipped: [] });
  const pasted = parsePastedSource("Spring tides follow the moon.");
  const sources = appendTaskSource([], { ...pasted, document: await store.documents.put("t1", pasted) });
  const references = ["https://tides.example/"];
  const { searcher } = await openLocalCorpus(
    { references, sources },
    { store, task: "t1", grant: "anywhere", readUrl },
  );
  const hits = await searcher!.search("When do tides turn?", { limit: 5 });
  expect(hits.map(({ snippet }) => snippet)).toEqual(["Tides turn twice a day.", "Spring tides follow the moon."]);
  expect(await searcher!.read(hits[0]!.reference)).toMatchObject({ readOn: "2026-01-01", links: [{ label: "Tides" }] });
});

test("research accepts a directory that is too large for a script", async () => {
  const directory = createTempDirectory(
    Object.fromEntries(Array.from({ length: 501 }, (_, index) => [`${index}.md`, "Text."])),
  );
  await expect(listDocuments(directory, { grant: "anywhere" })).rejects.toThrow("500");
  expect((await listCorpusFiles(directory, "anywhere")).paths).toHaveLength(501);
});

test("too much text is refused by its size before any is read, and otherwise as soon as reading passes the limit", async () => {
  const prose = "Gulls nest on the cliffs. ".repeat(100);
  const { root, store, readUrl } = setUp({ "text/a.md": prose, "pages/a.html": `<p>${prose}</p>` });
  const open = (name: string) =>
    openLocalCorpus(
      { references: [join(root, name)], sources: [] },
      { store, task: "t1", grant: "anywhere", readUrl },
      0.001,
    );
  const countCached = async (path: string) => (await store.sourceCache.get("t1", [join(root, path)])).size;
  await expect(open("text")).rejects.toThrow(corpusMessages.tooMuchText(0.001).en);
  await expect(open("pages")).rejects.toThrow(corpusMessages.tooMuchText(0.001).en);
  expect([await countCached("text/a.md"), await countCached("pages/a.html")]).toEqual([0, 1]);
});
