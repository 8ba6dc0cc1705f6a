import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseReferenceMessage } from "../../src/intents/source-references.ts";
import { sourceMessages } from "../../src/messages/sources.ts";
import { scriptFormat } from "../../src/mulmo/script-format.ts";
import { parsePastedSource, readPipedSource, readSources } from "../../src/sources/read-source.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

const options = { grant: "anywhere" as const, formats: [scriptFormat] };
const readPiped = (text: string, encoding?: string) =>
  readPipedSource(Buffer.from(text), "stdin", { ...options, encoding });
const SCRIPT = JSON.stringify({
  $mulmocast: { version: "1.0" },
  title: "Tides",
  beats: [{ text: "They wait.", image: { type: "textSlide", slide: { title: "Boats", bullets: ["Ebb", "Flood"] } } }],
});

test("a folder gives its documents in natural order, and names those that it skips", async () => {
  const directory = createTempDirectory({
    "10.md": "Ten.",
    "2.md": "Two.",
    "b/c.txt": "Deep.",
    ".x.md": "No.",
    "node_modules/a.md": "No.",
    "data.json": "[]",
    "out.json": SCRIPT,
    "out.citations.json": "{}",
  });
  symlinkSync(join(createTempDirectory({ "far.md": "No." }), "far.md"), join(directory, "link.md"));
  const { sources, skipped } = await readSources(directory, options);
  expect(sources.map(({ origin, base }) => [origin, base])).toEqual([
    ["2.md", directory],
    ["10.md", directory],
    ["c.txt", join(directory, "b")],
  ]);
  expect(skipped).toEqual([
    sourceMessages.linkOutside(join(directory, "link.md")),
    sourceMessages.notAScript(join(directory, "data.json")),
  ]);
  expect(parseReferenceMessage(directory)).toEqual([directory]);
  await expect(readSources(createTempDirectory(), options)).rejects.toThrow(sourceMessages.emptyDirectory("").en);
});

test("a script is read as its slides and narration", async () => {
  expect((await readPiped(SCRIPT)).text).toBe("# Tides\n\n## Boats\n\n- Ebb\n- Flood\n\nThey wait.\n");
});

test.each([
  ["<title>Example</title><form>Email <input><input type=password></form>", sourceMessages.loginPage],
  ["<title>Just a moment...</title><p>Checking your browser.</p>", sourceMessages.botCheck],
  [
    '<title>App</title><noscript>Enable JavaScript.</noscript><div id="root"></div><script src="a.js"></script>',
    sourceMessages.scriptOnly,
  ],
])("a page with an access block and nothing else is named (%#)", async (html, describe) => {
  await expect(readPiped(html)).rejects.toThrow(describe("").en);
});

test("an article about logins is read, joiners and all", async () => {
  const html =
    '<title>Why CAPTCHAs fail</title><article><p>Sites say "verify you are human" and "sign in to continue" 👩‍🔬.</p><input type=password></article>';
  expect((await readPiped(html)).text).toContain("👩‍🔬");
});

test("ISO-2022-JP is refused until it is named", async () => {
  const text = "\u001B$BF|K\\8l\u001B(B";
  await expect(readPiped(text)).rejects.toThrow("--encoding iso-2022-jp");
  expect((await readPiped(text, "iso-2022-jp")).text).toContain("日本語");
});

test("Aozora Bunko's readings, notes, legend and colophon are removed", () => {
  const rule = "-".repeat(30);
  const text = `潮\n海野\n\n${rule}\n【テキスト中に現れる記号について】\n《》：ルビ\n${rule}\n［＃３字下げ］一［＃「一」は中見出し］\n　朝の｜満潮《まんちょう》を待つ。\n\n底本：「潮」\n`;
  expect(parsePastedSource(text).text).toBe("# 潮\n\n著者：海野\n\n## 一\n\n朝の満潮を待つ。\n");
});

test("emphasis over a long paragraph leaves no stray mark", () => {
  expect(parsePastedSource(`# T\n\n_${"The tide turns. ".repeat(40)}Summary._`).text).not.toContain("_");
});
