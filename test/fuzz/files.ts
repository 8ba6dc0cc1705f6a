import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkFile } from "../../src/mulmo/check/check-script.ts";
import { loadPronunciations } from "../../src/mulmo/load-pronunciations.ts";
import { patchJson } from "../../src/mulmo/patch-json.ts";
import { readScript } from "../../src/mulmo/read-script.ts";
import { readStyleFile } from "../../src/mulmo/style.ts";
import { applyPronunciations } from "../../src/project/speech-text.ts";
import { parseFindings } from "../../src/research/report/report-files.ts";
import { SCRIPT } from "./documents.ts";
import type { Parser } from "./parser.ts";

const FINDINGS = {
  version: 1,
  question: "Why?",
  lang: "en",
  subtopics: ["Tides"],
  lines: [],
  failures: [],
  sources: [
    {
      id: "s",
      title: "Tides",
      origin: "a.md",
      url: null,
      author: null,
      date: null,
      lang: "en",
      readOn: "",
      document: "d",
      rating: { grade: "B", reason: "" },
    },
  ],
  findings: [
    { id: "f", source: "s", quote: "They turn.", claim: "", subtopic: "Tides", confidence: 1, readOn: "", alsoIn: [] },
  ],
  entities: [{ name: "Ann", type: "person", findings: ["f"] }],
  conflicts: [{ about: "Tides", findings: ["f", "g"] }],
};

/** The grant keeps a mutated path inside the file's own directory. */
function createFileParser(
  examples: string[],
  read: (path: string, grant: { folder: string }) => Promise<unknown>,
): Parser {
  async function parse(text: string) {
    const directory = mkdtempSync(join(tmpdir(), "callsheet-"));
    writeFileSync(join(directory, "a.json"), text);
    await read(join(directory, "a.json"), { folder: directory }).finally(() => rmSync(directory, { recursive: true }));
  }
  return { examples, parse };
}

/** Files that people edit by hand. */
export const FILE_PARSERS: Record<string, Parser> = {
  "a script": createFileParser([SCRIPT], (path, grant) => checkFile(path, { grant })),
  "a patch to a script": createFileParser([SCRIPT], async (path, grant) => {
    const { text, script } = await readScript(path, grant);
    const [other, otherText] = [JSON.parse(SCRIPT), JSON.stringify(script)];
    assert.equal(patchJson(text, script, script), text);
    assert.deepEqual(JSON.parse(patchJson(text, script, other)), other);
    assert.deepEqual(JSON.parse(patchJson(SCRIPT, other, JSON.parse(otherText))), JSON.parse(otherText));
  }),
  "a style": createFileParser(
    [
      '{"canvasSize":{"width":1280,"height":720},"speechParams":{"speakers":{"Ann":{"voiceId":"alloy"}}},"theme":{"base":"dark","colors":{"accent":"#ff0000"}}}',
      SCRIPT,
    ],
    readStyleFile,
  ),
  readings: createFileParser(
    ['# names\nSQL = sequel\n"潮"\tしお\nA, ay\n', '{"SQL": "sequel", "潮": "しお"}'],
    async (path, grant) => {
      const readings = await loadPronunciations(path, grant);
      for (const [spelling, spoken] of Object.entries(readings))
        assert.equal(applyPronunciations(spelling, readings), spoken);
    },
  ),
  "findings.json": {
    examples: [JSON.stringify(FINDINGS)],
    parse: (text) => parseFindings(text, "findings.json"),
  },
};
