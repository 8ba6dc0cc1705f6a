import { join } from "node:path";
import { expect, test } from "vitest";
import { applyStyle } from "../../src/mulmo/apply-style.ts";
import { compileProject } from "../../src/mulmo/compile-project.ts";
import { loadPronunciations } from "../../src/mulmo/load-pronunciations.ts";
import { loadStyle } from "../../src/mulmo/style.ts";
import { applyPronunciations } from "../../src/project/speech-text.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { compileDraft, createBeat, createDraft } from "./drafts.ts";

const read = (text: string) => loadPronunciations(join(createTempDirectory({ "r.txt": text }), "r.txt"), "anywhere");
const loadNamedStyle = (name: string) => loadStyle(name, { grant: "anywhere" });

test("readings are read as people type them", async () => {
  expect(
    await read(
      '\ufeff# names\r\nSQL = sequel\r\n\r\n分蜂＝ぶんぽう\nC#\tsee sharp\n"V8","vee eight"\n1,000, a thousand',
    ),
  ).toEqual({
    SQL: "sequel",
    分蜂: "ぶんぽう",
    "C#": "see sharp",
    V8: "vee eight",
    "1,000": "a thousand",
  });
  expect(await read('{"SQL": "sequel"}')).toEqual({ SQL: "sequel" });
});

test.each([
  ["a = b\nnginx\n", /Line 2 .*nginx/],
  ["a =\n", /Line 1/],
  ['{"SQL": 3}', /"SQL"/],
  ['{"SQL": ', /not a JSON object/],
])("the fault in %j is named", (text, message) => expect(read(text)).rejects.toThrow(message));

test("the longest match wins, words stay whole, and nothing is respelled twice", () => {
  const readings = {
    SQL: "sequel",
    "SQL Server": "SQL box",
    sequel: "x",
    "C++": "$& plus",
    蜂: "はち",
    分蜂: "ぶんぽう",
  };
  expect(applyPronunciations("SQL Server, MySQL, SQLite, SQL's, C++", readings)).toBe(
    "SQL box, MySQL, SQLite, sequel's, $& plus",
  );
  expect(applyPronunciations("分蜂する蜂とSQLの話", readings)).toBe("ぶんぽうするはちとsequelの話");
});

test("readings change what is spoken, within the limit of a request, and leave slides and captions as written", async () => {
  const [draft, style] = [
    createDraft([createBeat(), createBeat({ text: "Tides. ".repeat(500) })]),
    await loadNamedStyle("light"),
  ];
  const [first, ...rest] = (await compileDraft(draft, style, { pronunciations: { Tides: "Tie-uh-duh-zzz" } })).script
    .beats;
  const [plain] = (await compileDraft(draft, style)).script.beats;
  expect(first).toEqual({ ...plain, text: "Tie-uh-duh-zzz turn twice a day.", texts: ["Tides turn twice a day."] });
  expect(Math.max(...rest.map(({ text = "" }) => text.length))).toBeLessThanOrEqual(4096);
  expect(rest.flatMap(({ texts }) => texts).join(" ")).toBe("Tides. ".repeat(500).trim());
});

test("restyling gives the script that the other style would have made", async () => {
  const [light, dark] = [await loadNamedStyle("light"), await loadNamedStyle("dark")];
  const { project } = await compileDraft(createDraft(), light, { portrait: true });
  expect(compileProject(applyStyle(project, dark)).script).toEqual(
    (await compileDraft(createDraft(), dark, { portrait: true })).script,
  );
});
