import { expect, test } from "vitest";
import { isScriptRequest } from "../../src/intents/script.ts";
import { parseApproval, parseFollowUpRequest, parseToolTaskRequest } from "../../src/intents/tool-task.ts";

test.each([
  ["write code", "code", true],
  ["Please write some code.", "code", true],
  ["コード生成", "code", true],
  ["コードを書いてください", "code", true],
  ["write code that parses dates\nand prints them", "code", false],
  ["fix the failing test", "code", false],
  ["素数を判定する関数を書いて", "code", false],
  ["write a document", "document", true],
  ["ドキュメント作成", "document", true],
  ["write a document about bridges from _", "document", false],
  ["_ をもとに文書を作って", "document", false],
  ["analyse data", "data", true],
  ["データ分析", "data", true],
  ["analyze _: total by region", "data", false],
  ["売上データを分析して", "data", false],
])("%s starts a %s task", (text, type, isBare) => {
  expect(parseToolTaskRequest(text)).toEqual({ type, isBare });
});

test.each(["how do I write code?", "write a script", "make a video about data analysis", "data analysis is hard"])(
  "%s starts no tool task",
  (text) => expect(parseToolTaskRequest(text)).toBeNull(),
);

test.each([
  "now make that a two-minute video",
  "make a podcast from this",
  "それを2分の動画にして",
  "この結果からスライドを作って",
])("%s asks for a script from the last result", (text) =>
  expect(isScriptRequest(parseFollowUpRequest(text) ?? "", false)).toBe(true),
);

test("only a plain answer approves", () => {
  const answers = ["y", "はい", "task", "常に許可", "no", "yes but not that file", "never always"];
  expect(answers.map(parseApproval)).toEqual(["once", "once", "task", "always", "no", null, null]);
});
