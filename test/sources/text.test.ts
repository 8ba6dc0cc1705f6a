import fc from "fast-check";
import { expect, test } from "vitest";
import { parseReferenceMessage } from "../../src/intents/source-references.ts";
import { extractCode, extractListItems } from "../../src/sources/passages.ts";
import { parseMarkdownTable } from "../../src/tables/markdown.ts";
import { detectLanguage } from "../../src/text/detect-language.ts";
import { toPlainText } from "../../src/text/plain-text.ts";
import { splitSentences } from "../../src/text/sentences.ts";

test.each([
  ["以上", "ja"],
  ["承認", "ja"],
  ["TypeScriptとLangGraphのpodcastを作って", "ja"],
  ["JavaScriptで", "ja"],
  ["ok", "en"],
  ["that's all", "en"],
  ["What does 承認 mean in this sentence?", "en"],
  ["Make a short podcast about quantum computing, aimed at senior engineers, casual tone, five minutes maximum", "en"],
  ["https://example.com/a?b=c", null],
  ["~/資料/メモ.md", null],
  ["42", null],
  ["task-3f9a", null],
  [
    "La marée monte deux fois par jour dans la baie, et les pêcheurs attendent que l'eau soit assez haute pour quitter le port avec leurs bateaux.",
    "fr",
  ],
  [
    "Die Flut kommt zweimal am Tag in die Bucht, und die Fischer warten, bis das Wasser hoch genug ist, um den Hafen zu verlassen.",
    "de",
  ],
  [
    "La marea sube dos veces al día en la bahía, y los pescadores esperan hasta que el agua esté lo bastante alta para salir del puerto con sus barcos.",
    "es",
  ],
  ["海湾每天涨潮两次，渔民们要等到水位足够高的时候才能驾船离开港口，前往远处的海域捕鱼。", "zh"],
  ["만에는 하루에 두 번 밀물이 들어옵니다.", "ko"],
])("the language of %s is %s", (text, tag) => {
  expect(detectLanguage(text)).toBe(tag);
});

test.each([
  ["A **bold**, _slanted_ [link](https://a.example/x_(y)).[^1] ![a](b.png)", "A bold, slanted link."],
  [
    "List<String>, 2*3*4, a * b * c, __init__ and snake_case_name",
    "List<String>, 2*3*4, a * b * c, __init__ and snake_case_name",
  ],
  ["これは**「重要」**です", "これは「重要」です"],
  ["**bold *and* more**", "bold and more"],
  ["Use `*a* <b> &amp; \\_` and \\*this\\* &amp; \\<div>", "Use *a* <b> &amp; \\_ and *this* & <div>"],
  ["> - one\n> 2. two", "one\ntwo"],
])("a reader sees %s as plain text", (markdown, seen) => {
  expect(toPlainText(markdown)).toBe(seen);
});

test.each([
  [["Dr. Rowe joined the U.S. Navy on H.M.S. 'Beagle' with Sir C. Lyell.", "It cost 4.5 dollars, e.g. Monday's fare."]],
  [["She moved to the U.S.", "Then she left."]],
  [["See [Node.js. Docs](https://a.example/B.C) and `a. B`.", "`x` is next."]],
  [["**Stop here.**", "Go on.[^1]", "See Fig. 3 for more."]],
  [['"Why?" he asked.', "Nobody knew."]],
  [["彼は「行く。待て。」と言った。", "「はい」と答えた。", "本当？"]],
])("sentences stay whole: %j", (expected) => {
  expect(splitSentences(expected.join(/[。]/.test(expected.join()) ? "" : " "))).toEqual(expected);
});

test("an item ends a sentence, and markers are not part of it", () => {
  expect(splitSentences("- One\n  1. Two. Three\n> Four.")).toEqual(["One", "Two.", "Three", "Four."]);
});

test("sentences are exact stretches, in order, that lose no word", () => {
  const piece = fc.constantFrom("Word", "Dr.", ". ", "。", "「", "」", "`", "**", "[a](b)", "\n", "\n- ", "😀", " ");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 60 }), (pieces) => {
      const text = pieces.join("");
      const found = splitSentences(text);
      expect(found.filter((sentence) => !text.includes(sentence))).toEqual([]);
      expect(found.join("").match(/\w/g)).toEqual(text.match(/\w/g));
    }),
    { seed: 1 },
  );
});

test("tables, lists and code give their parts", () => {
  expect(parseMarkdownTable("| a | b |\n| --- | --- |\n| x \\| y |  |")).toEqual({
    header: ["a", "b"],
    rows: [["x | y", ""]],
  });
  expect(extractListItems({ text: "1. **One**\n   - Two" })).toEqual(["**One**", "Two"]);
  expect(extractCode({ text: "```py\n  a = *b*\n```" })).toBe("  a = *b*");
});

test.each([
  ["use notes.md and https://a.example/x?y=1.", ["notes.md", "https://a.example/x?y=1"]],
  ["notes.mdを読んで", ["notes.md"]],
  ["「notes.mdを読んで」", ["notes.md"]],
  ["まずnotes.mdとb.txtを読んで", ["notes.md", "b.txt"]],
  ["会議のメモ.mdを使って", ["会議のメモ.md"]],
  ["https://a.example/xを読んで", ["https://a.example/x"]],
  ["https://a.example/wiki/所有権", ["https://a.example/wiki/所有権"]],
  ["/tmp/My\\ Notes/a\\ \\(1\\).MD '/tmp/b c.txt'", ["/tmp/My Notes/a (1).MD", "/tmp/b c.txt"]],
  ["/tmp/My Notes/a b.md", ["/tmp/My Notes/a b.md"]],
  ["C:\\docs\\a.md", ["C:\\docs\\a.md"]],
  ["use notes/ and ./more", ["notes/", "./more"]],
  ["資料/", ["資料/"]],
  ["/tmp/My Notes/", ["/tmp/My Notes/"]],
  ["./a/ ./b/", ["./a/", "./b/"]],
  ['"my notes.md"', ["my notes.md"]],
  ["./まとめ2024.md", ["./まとめ2024.md"]],
  // These exist, and must be judged like any that do not.
  ["src", null],
  ["src/sources", null],
  ["/tmp", null],
  ["/", null],
  ["/help", null],
  ["that's all", null],
  ["Node.js and/or Deno", null],
  ["The team moved its whole handbook into README.md last spring, and nobody has missed the old wiki since.", null],
])("the references in %s are %j", (message, references) => {
  expect(parseReferenceMessage(message)).toEqual(references);
});

test("a numbered reference stays with the sentence before it", () => {
  expect(splitSentences("It opened in 1932.[7][8, 9] It cost little.")).toEqual([
    "It opened in 1932.[7][8, 9]",
    "It cost little.",
  ]);
});
