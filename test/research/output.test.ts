import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { checkFile } from "../../graphs/service/files.ts";
import { openService } from "../../graphs/service/service.ts";
import type { CallsheetOptions, Research } from "../../graphs/index.ts";
import { NOTICES, reportMessages } from "../../src/messages/report.ts";
import { createModelClient } from "../../src/models/create-model-client.ts";
import { checkReport } from "../../src/research/report/check-report.ts";
import { REPORT_FILES } from "../../src/research/report/report-files.ts";
import { openStore } from "../../src/runtime/open-store.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { readSource } from "../../src/sources/read-source.ts";
import type { Source } from "../../src/sources/source.ts";
import { createTestAgent, startMockModel } from "../support/agent.ts";
import { startLoopbackWeb } from "../support/loopback-web.ts";
import { researchModel } from "../support/research-model.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const QUESTION = "When did the Alder Bridge open?";
const OPENED = "The Alder Bridge opened in 1932 and cost $5 million.";
const NOTES = `# Alder Bridge\n\n${OPENED}\n`;
const NAME = "RESEARCH/when-did-the-alder-bridge-open";

function setUpResearch(options: CallsheetOptions = {}) {
  const outputFolder = createTempDirectory();
  const agent = createTestAgent({ outputFolder, ...options });
  const notes = join(createTempDirectory({ "alder.md": NOTES }), "alder.md");
  const directory = join(outputFolder, NAME);
  const store = openStore(agent.home);
  const run = (research: Research) => agent.createGraph().invoke({ research }, agent.getConfig(crypto.randomUUID()));
  const read = (name: string) => readFileSync(join(directory, name), "utf8");
  return {
    ...agent,
    outputFolder,
    notes,
    directory,
    store,
    run,
    read,
    research: (overrides: Research = {}) => run({ question: QUESTION, sources: [notes], yes: true, ...overrides }),
    edit: (name: string, change: (text: string) => string) => writeFileSync(join(directory, name), change(read(name))),
    check: async (path = directory, options: { sources?: Parameters<typeof checkFile>[1]["sources"] } = {}) =>
      (await checkFile(openService({ store }), { file: path, ...options })).map(
        ({ code, message }) => `${code}: ${message.en}`,
      ),
  };
}

describe("a report's directory", () => {
  it("holds six files with no local path, which the store has too, and is never overwritten by another question", async () => {
    const { research, directory, notes, read, store, check } = setUpResearch();
    const { response, task } = await research();
    expect(response.research).toMatchObject({ report: join(directory, "README.md"), summary: `${OPENED}[1]` });
    expect(readdirSync(directory).sort()).toEqual([...REPORT_FILES].sort());
    const files = Object.fromEntries(REPORT_FILES.map((name) => [name, read(name)]));
    expect(files["README.md"]).toContain(NOTICES.brief.en);
    expect(JSON.stringify(files)).not.toContain(dirname(notes));
    const data = task?.kind === "research" ? task.data : null;
    expect(task?.status).toBe("completed");
    expect(await store.documents.get(data?.files ?? "")).toEqual(files);
    expect((await store.documents.get<Source>(data?.result?.document ?? "")).text).not.toMatch(/\[1\]|References/);
    expect(await check()).toEqual([]);
    expect((await research()).response.research?.report).toBe(join(`${directory}-2`, "README.md"));
  });

  it("is the same one when saving failed and the task is resumed", async () => {
    const { run, research, directory, send } = setUpResearch();
    const { task } = await research({ until: "plan" });
    // What a run leaves that died after it created the directory.
    mkdirSync(join(directory, ".callsheet-drafts"), { recursive: true });
    expect((await send(`/resume ${task?.id}`)).response.research?.report).toBe(join(directory, "README.md"));
    expect(readdirSync(directory)).toHaveLength(REPORT_FILES.length);
    expect((await run({ findings: directory })).response.research?.report).toBe(join(directory, "README.md"));
  });

  it("needs --force to replace an unmanaged file, and says so before a model is asked", async () => {
    const model = await startMockModel({ reply: researchModel });
    const { research, check } = setUpResearch(model.options);
    const output = createTempDirectory({ "README.md": "Mine", "other.txt": "Mine too" });
    expect((await research({ output })).response.error?.message).toMatch(/README\.md.*--force/);
    const file = join(output, "other.txt");
    expect((await research({ output: file })).response.error?.message).toBe(reportMessages.notADirectory(file).en);
    expect(model.requests).toEqual([]);
    await research({ output, force: true });
    expect(await check(output)).toEqual([]);
    expect(readFileSync(join(output, "other.txt"), "utf8")).toBe("Mine too");
  });

  it("stays within the grant", async () => {
    const [directory, outside] = [createTempDirectory({ "alder.md": NOTES }), createTempDirectory()];
    symlinkSync(outside, join(directory, "RESEARCH"));
    const { research } = setUpResearch({ grant: { folder: directory }, outputFolder: directory });
    for (const overrides of [{}, { output: outside }])
      expect((await research({ sources: ["alder.md"], ...overrides })).response.error?.code).toBe("access");
    expect(readdirSync(outside)).toEqual([]);
  });
});

describe("writing a report again from its findings", () => {
  it("takes edits, in place, unless the README was edited too", async () => {
    const { research, run, directory, edit, read } = setUpResearch();
    await research();
    edit("findings.json", (text) => `\uFEFF${text.replace(/"grade": "."/, '"grade": "E"')}`);
    await run({ findings: join(directory, "findings.json"), lang: "ja" });
    expect(read("README.md")).toMatch(/## 参考文献\n\n1\. .*評価 E/);
    edit("README.md", (text) => `${text}\nMine.\n`);
    const { response } = await run({ findings: directory });
    expect(readFileSync(response.research?.report ?? "", "utf8")).toContain("## 参考文献");
    expect(read("README.md")).toContain("Mine.");
  });

  it("names what is broken", async () => {
    const { research, run, read } = setUpResearch();
    await research();
    const validText = read("findings.json");
    const cases = {
      "is missing": null,
      JSON: validText.slice(0, -20),
      "sources.0.rating.grade": validText.replace(/"grade": "."/, '"grade": "Z"'),
      'no source has the id "nowhere"': validText.replace(/"source": "[^"]*"/, '"source": "nowhere"'),
    };
    for (const [expectedDetail, text] of Object.entries(cases)) {
      const findings = createTempDirectory(text ? { "findings.json": text } : {});
      expect((await run({ findings })).response.error?.message).toContain(expectedDetail);
    }
  });

  it("asks for the sources on another machine, and works once they are given", async () => {
    const [local, remote] = [setUpResearch(), setUpResearch()];
    await local.research();
    expect((await remote.run({ findings: local.directory })).response.error?.message).toContain("--from");
    await remote.run({ findings: local.directory, sources: [local.notes] });
    expect(await remote.check()).toEqual([]);
  });
});

describe("checking a report", () => {
  it("finds each kind of edit that breaks a citation, and passes those that do not", async () => {
    const { research, read, edit, check, directory } = setUpResearch();
    await research();
    const original = read("README.md");
    const cited = `${OPENED}[1]`;
    const edits: [string, string, string | null][] = [
      [cited, cited.replace("1932", "1933"), "number “1933”"],
      [cited, cited.replace(" million", ""), "“$5” where the source has “$5 million”"],
      [cited, cited.replace("Alder", "Brooklyn"), "name “Brooklyn”"],
      [cited, cited.replace("opened", "never opened"), "is not what its quotations say"],
      [cited, "Cats sleep through most afternoons.[1]", "is not what its quotations say"],
      [cited, `${OPENED}[9]`, "[9] leads to no reference"],
      [cited, `${OPENED}\\[1\\]`, "has no citation"],
      [cited, `Ferries stopped running soon afterwards. ${cited}`, "“Ferries stopped running soon afterwards.” has no"],
      [cited, `${cited}\n\n- Ferries stopped running.`, "“Ferries stopped running.” has no"],
      [`> ${OPENED}`, `> ${OPENED.replace("cost", "cost only")}`, "is not in “Alder Bridge”"],
      [`   > ${OPENED}`, "", "has no quotation"],
      [/grade ./.exec(original)?.[0] ?? "", "grade A+", "does not show the grade"],
      ["Alder Bridge (alder.md)", "Nature (nature.pdf)", "unchecked: “Nature” cannot be had"],
      [cited, "The bridge, which cost $5 million [1], opened\nin **1932** [1].", null],
      ["\n", "\r\n", null],
    ];
    for (const [from, to, expected] of edits) {
      edit("README.md", () => original.replaceAll(from, () => to));
      expect(read("README.md")).not.toBe(original);
      const issues = await check(join(directory, "README.md"));
      expect([to, issues[0] ?? null]).toEqual([to, expected && expect.stringContaining(expected)]);
    }
    edit("executive_summary.md", (text) => text.replace("1932", "1923"));
    expect(await check()).toEqual([expect.stringMatching(/^unsupported: executive_summary\.md: .*“1923”/)]);
    expect(await check(join(directory, "executive_summary.md"))).toHaveLength(1);
    expect(await check(createTempDirectory({ "README.md": "# Tea" }))).toEqual([
      expect.stringMatching(/^unreadable: /),
    ]);
  });

  it("has a model judge only a report that was edited", async () => {
    const model = await startMockModel({ reply: () => ({ unsupported: [1] }) });
    const { research, edit, directory, store } = setUpResearch();
    await research();
    const models = createModelClient({ settings: { ...loadSettings(), ...model.options } });
    const check = () => checkReport(directory, { grant: "anywhere", ...store, models });
    expect(await check()).toEqual([]);
    edit("README.md", (text) => text.replace("opened in 1932 and", "collapsed in 1932 and"));
    expect(await check()).toMatchObject([["unsupported", { en: expect.stringContaining("collapsed in 1932") }]]);
    expect(model.requests).toHaveLength(1);
  });

  it("warns of an unavailable source, takes it from --against, and fetches no private address", async () => {
    const web = await startLoopbackWeb({ "/alder.md": NOTES });
    onTestFinished(web.close);
    const [local, remote] = [setUpResearch(), setUpResearch()];
    const address = `${web.origin}/alder.md`;
    await local.research({ sources: [address] });
    cpSync(local.directory, remote.directory, { recursive: true });
    const requestCount = web.requests.length;
    expect(await remote.check()).toEqual([expect.stringMatching(/^unchecked: .*--against/)]);
    expect(web.requests).toHaveLength(requestCount);

    const sources = [await readSource(address, { grant: "anywhere" })];
    rmSync(join(remote.directory, "findings.json"));
    expect(await remote.check(remote.directory, { sources })).toEqual([]);
    remote.edit("README.md", (text) => text.replaceAll("1932", "1933"));
    expect(await remote.check(join(remote.directory, "README.md"), { sources })).toEqual([
      expect.stringMatching(/^unsupported: .*1933/),
    ]);
  });
});
