import { expect, test } from "vitest";
import { parseCommand } from "../../src/intents/commands.ts";
import { isDecision, isPreference, parseForgetRequest } from "../../src/intents/preferences.ts";
import { type BriefChanges, parseBriefChanges } from "../../src/intents/script.ts";
import { isSideQuestion } from "../../src/intents/side-question.ts";
import { parseSourceChange } from "../../src/intents/source-change.ts";
import { parseYesNo } from "../../src/intents/utterance.ts";

/** Each of the messages, which `|` or a line break separates, must be read as `expected`. */
function reads<Value>(read: (text: string) => Value, expected: Value, messages: string): void {
  for (const text of messages.split(/\||\n\s*/)) expect.soft(read(text), text).toEqual(expected);
}

test("a question about facts or the sources is a side question", () => {
  reads(
    isSideQuestion,
    true,
    `What is a beat?|who invented the container|when did it sink|whats a TEU|how many ships are there
    why does it matter|Is that true?|does the article mention cost|did he patent it?|are they still used|In what year was it built?
    tell me about McLean|Can you tell me about ports?|explain containerisation|summarise the second source|Can cats see colour?
    Is the Nile longer than the Amazon?|which source says that|do you know who wrote it|コンテナとは|TEUって何|誰が発明したの？
    これは本当ですか|マクリーンについて教えてください|2つ目の資料を要約して|いつ始まったんですか？|作者は？|なぜ普及したのか|費用は書いてある？`,
  );
});

test("a wish for the work is no side question, however it is worded", () => {
  reads(
    isSideQuestion,
    false,
    `can you make it shorter?|could we skip 2?|what about dropping the intro?|why not add a joke?
    is it possible to cut section 3?|can the title be changed?|isn't it too long?|explain the chart in section 2|do it again
    how about 3 minutes?|would you mind adding an example?|What a mess|When the war ended, trade grew.|Do not use jargon
    短くできますか？|2を削除してもらえますか？|導入を省いたらどうですか？|3分にできる？|例を足せますか|もっとやさしく説明して
    タイトルを変えてもいいですか？|長すぎない？|何か例を入れてくれる？`,
  );
});

test("a standing choice is a preference", () => {
  reads(
    isPreference,
    true,
    `I always want English|From now on always use the dark style and 1 minute|I prefer 3 minute videos
    use Japanese by default|my default language is Japanese|always make it 2 minutes|remember that I like the dark theme
    always use English, my students can't read kanji|going forward, speakers: Ann, Bob|いつも日本語で|今後は3分にして
    デフォルトは英語にしてください|次からdarkスタイルで|これからは毎回英語でお願いします`,
  );
});

test("a remark on this script, a request to start and prose are no preference", () => {
  reads(
    isPreference,
    false,
    `I like it, but make it 2 minutes|make a 2 minute video about always-on displays|I like Japanese food
    English is always hard for beginners|In the future, English may lose ground.|Remember that Japanese has three scripts
    I prefer 2 minutes for this one|do you always use English?|the train is always 5 minutes late|日本語はいつも難しい
    これから3分の動画を作って|今回は英語が好み|今後、英語の需要は増える。|彼は毎回5分遅れる`,
  );
});

test("preferences are forgotten by name or all at once", () => {
  reads(
    parseForgetRequest,
    [],
    "/forget|forget my preferences|reset all defaults|clear everything|好みを忘れて|設定をリセットして",
  );
  reads(parseForgetRequest, ["style"], "forget my style|/forget theme|テーマを忘れてください");
  reads(parseForgetRequest, ["lang", "minutes"], "forget my language and length|言語と長さをクリア");
  reads(parseForgetRequest, null, "forget the intro|don't forget the style|傘を忘れて困った");
});

test("decisions are told from talk", () => {
  reads(
    isDecision,
    true,
    `let's go with the blue one|never mention prices|call me Sam|we decided on two speakers|avoid jargon
    make sure it names the author|必ず出典を入れて|タイトルは「箱」にします|値段には触れないで`,
  );
  reads(isDecision, false, "nice weather today|should we go with blue?|thanks|いい天気ですね|青にする？");
});

test.each<[string, BriefChanges]>([
  ["make it 2 minutes|two minutes please|２分にして|二分で", { minutes: 2 }],
  ["90 seconds|1 min 30 sec|1分半|1分30秒にして", { minutes: 1.5 }],
  ["十五分にして", { minutes: 15 }],
  ["8 beats|8 slides|8枚で", { beats: 8 }],
  ["in Japanese|switch to Japanese|日本語でお願いします", { lang: "ja" }],
  ["style: dark|use the dark theme|スタイルはdark", { style: "dark" }],
  ["speakers: Ann and Bob|話者はAnnとBob", { speakers: ["Ann", "Bob"] }],
  ["no image prompts|画像プロンプトなし", { imagePrompts: false }],
  ["a 3 minute podcast in English", { minutes: 3, format: "podcast", lang: "en" }],
])("%s sets the brief and says nothing else", (messages, changes) => {
  reads(parseBriefChanges, { changes, isAll: true }, messages);
});

test("a subject is not a setting", () => {
  const parseChanges = (text: string): BriefChanges => parseBriefChanges(text).changes;
  reads(
    parseChanges,
    { format: "video" },
    `make a video about Japanese history|make a video about podcasts
    make a video on learning English|英語の勉強法の動画を作って|ポッドキャストについての動画を作って`,
  );
  reads(parseChanges, {}, "それで十分です|not in English");
});

test("sources are removed, prioritised and reused", () => {
  reads(
    parseSourceChange,
    { type: "remove", source: "s2" },
    "remove s2|/remove s2|get rid of source s2|drop s2 from the sources|s2を削除して|s2はいらない",
  );
  reads(
    parseSourceChange,
    { type: "prioritize", source: "s1", priority: 8 },
    "set priority of s1 to 8|give s1 priority 8|/priority s1 8|s1の優先度を８に|s1の優先順位を8に上げて",
  );
  reads(
    parseSourceChange,
    { type: "reuse", source: "mulmo-001" },
    "reuse mulmo-001|use the same sources as mulmo-001|mulmo-001の資料を使って|mulmo-001と同じ資料を再利用",
  );
  reads(parseSourceChange, null, "remove the intro|delete 2|2を削除");
});

test("a command survives a slip of the finger, but another word is not a slip", () => {
  reads(parseCommand, { name: "status" }, "stauts|staus|statuss|statu");
  reads(parseCommand, null, "statue|discord|cause|presume|held");
});

test("a key word among filler is no command when it is a noun, a report or a change", () => {
  reads(
    parseCommand,
    null,
    `the park|my resume|the last stop|work in progress|us jobs|that would help|no more of that|stop and continue
    中断した|中断中|一覧にして|デフォルトで|作業して|ここにポーズ|おわりに`,
  );
});

test("a plain yes or no is read, and nothing more", () => {
  reads(parseYesNo, true, "y|Yes!|yes please|yep 👍|yes, do it|of course|はい|うん|はい、お願いします|まだあります");
  reads(parseYesNo, false, "n|No.|no thanks|nope|not really|no, keep it|いいえ|ないです|特にありません");
  reads(parseYesNo, null, "maybe|yes but shorter|no jargon|not sure|たぶん");
});
