import { expect, test } from "vitest";
import { sourceMessages } from "../../src/messages/sources.ts";
import { readPipedSource } from "../../src/sources/read-source.ts";
import { readContent } from "./read.ts";

const CSV = 'Bay,Depth\nNorth,1.5\n"East, far",2\n';
const TABLE = "| Bay | Depth |\n| --- | --- |\n| North | 1.5 |\n| East, far | 2 |\n";

test.each([
  CSV,
  `\uFEFF${CSV.replaceAll("\n", "\r\n")}`,
  "Bay;Depth\nNorth;1.5\nEast, far;2",
  "sep=\t\nBay\tDepth\t\n\nNorth\t1.5\t\nEast, far\t2\t\n",
  `\`\`\`csv\n${CSV}\`\`\`\n`,
])("the way that a table was saved changes nothing (%#)", async (content) => {
  expect((await readContent("a.CSV", content)).text).toBe(`# a\n\n${TABLE}`);
});

test.each([
  'Tides\nPort,Height\nA,"3,5"\n',
  "Tides;\r\n;\r\nPort;Height\r\n\r\nA;3,5",
  "sep=\t\nTides\n\tPort\tHeight\t\n\tA\t3,5\t\n",
])("the way that a CSV file was saved changes nothing (%#)", async (csv) =>
  expect((await readContent("a.csv", csv)).text).toBe("# Tides\n\n| Port | Height |\n| --- | --- |\n| A | 3,5 |\n"),
);

test("a title above a table, a note under it and a header of two rows are understood", async () => {
  expect((await readContent("a.csv", `Tides,\n\n${CSV}\nIn metres.`)).text).toBe(`# Tides\n\n${TABLE}\nIn metres.\n`);
  expect((await readContent("a.csv", "Bay,Tide,\n,low,high\nNorth,1,2")).text).toBe(
    "# a\n\n| Bay | Tide low | Tide high |\n| --- | --- | --- |\n| North | 1 | 2 |\n",
  );
});

test("a table with an open quote or too many cells is refused", async () => {
  await expect(readContent("a.csv", 'a,b\n"x,1\n')).rejects.toThrow(sourceMessages.unclosedQuote("a.csv").en);
  await expect(readContent("a.csv", `${",".repeat(999)}\n`.repeat(501))).rejects.toThrow(
    sourceMessages.tooManyCells("a.csv", 500_000).en,
  );
});

test.each([
  ["a.csv", "shift_jis", "8ca72c906c0a938c8b9e2c310a", "| 東京 | 1 |"],
  ["a.txt", "iso-2022-jp", "1b2442467c4b5c386c2447243921231b2842", "日本語です。"],
  ["a.md", "windows-1252", "4120636166e92e", "A café."],
])("%s in %s is refused until its encoding is named", async (name, encoding, hex, expected) => {
  await expect(readContent(name, Buffer.from(hex, "hex"))).rejects.toThrow(new RegExp(`--encoding.*${encoding}`));
  expect((await readContent(name, Buffer.from(hex, "hex"), encoding)).text).toContain(expected);
});

test.each([
  ["loginPage", "<title>Sign in - Acme</title><form><input name=u><input type=password></form>"],
  ["loginPage", "<title>ログイン</title><article><input type=password></article>"],
  ["botCheck", "<title>Just a moment...</title><p>Checking your browser</p>"],
  ["scriptOnly", '<title>App</title><div id="root"></div><script src="a.js"></script>'],
] as const)("a page is rejected as %s", async (reason, html) => {
  await expect(readContent("a.html", html)).rejects.toThrow(sourceMessages[reason]("a.html").en);
});

test("a short article titled Login, beside a search box, is read", async () => {
  const prose = "Many sites say please log in to continue, and ask you to verify you are human.";
  const html = `<title>Login - why it fails</title><input type=search><article><p>${prose}</p></article>`;
  expect((await readContent("a.html", html)).text).toContain(prose);
});

test("a script gives its slides and narration, and other JSON is refused", async () => {
  const image = { type: "textSlide", slide: { title: "Boats", bullets: ["Moor", "Sail"] } };
  const beats = [
    { text: "They wait.", image },
    { text: "Then they go.", image },
  ];
  expect((await readContent("a.json", JSON.stringify({ $mulmocast: {}, title: "Tides", beats }))).text).toBe(
    "# Tides\n\n## Boats\n\n- Moor\n- Sail\n\nThey wait.\n\nThen they go.\n",
  );
  await expect(readContent("a.json", "[1]")).rejects.toThrow(sourceMessages.notAScript("a.json").en);
});

test.each([
  [CSV, TABLE],
  ["<!doctype html><title>Tides</title><p>They wait.", "# Tides\n\nThey wait.\n"],
  ["They wait, and\nwait, and\nwait, all day.", "They wait, and wait, and wait, all day.\n"],
])("piped bytes are known by their content (%#)", async (content, text) => {
  expect((await readPipedSource(Buffer.from(content), "stdin", {})).text).toContain(text);
});

test.each([
  ["Year,2026\n\nBay,Low,High\nNorth,1,2", "# Year 2026\n\n| Bay | Low | High |"],
  ["Year,2026,\nUnit,metres,\n,,\nBay,Low,High\nNorth,1,2", "# Year 2026\n\nUnit metres\n\n| Bay | Low | High |"],
  ["Year,2026\n\n,Low,High\nNorth,1,2", "# Year 2026\n\n|  | Low | High |"],
  ["Unit,metres\n\nBay,2025,2026\nNorth,1,2", "# Unit metres\n\n| Bay | 2025 | 2026 |"],
  ["Bay,Low,\n\nNorth,1,2\nSouth,3,4", "# a\n\n| Bay | Low |  |"],
  ["Bay,Low,High\n\nNorth,1,2", "# a\n\n| Bay | Low | High |"],
])("labels that a blank row sets apart are not the header, and a header over a gap is: %j", async (csv, top) =>
  expect((await readContent("a.csv", csv)).text).toContain(`${top}\n| --- | --- | --- |\n| North | 1 | 2 |\n`),
);
