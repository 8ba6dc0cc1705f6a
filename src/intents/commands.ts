import { buildNgrams, createKeywordMatcher } from "./keyword-matcher.ts";
import { normalizeSpelling } from "./normalize-spelling.ts";
import { formatTaskId } from "./task-id.ts";
import { extractCommandText, normalizeUtterance } from "./utterance.ts";

/** The Cartesian product of two `|`-separated term lists. */
function combineTerms(firsts: string, seconds: string): string {
  return firsts
    .split("|")
    .flatMap((first) => seconds.split("|").map((second) => `${first} ${second}`))
    .join("|");
}

const VERB_ENDINGS: Record<string, string> = {
  る: "って|る|ります|りましょう|ろう|ろっか|りたい|っちゃって",
  す: "して|す|します|しましょう|そう|したい|しちゃって",
  く: "いて|く|きます|きましょう|こう|きたい|いといて|いておいて",
};

/** Conjugates each Japanese verb in `list` to its request and proposal forms, excluding past, passive and negative. */
function conjugateVerbs(list: string): string {
  return list
    .split("|")
    .map((verb) => {
      const endings = /[けめてえ]る$/.test(verb)
        ? "て|る|ます|ましょう|よう|たい|ちゃって"
        : VERB_ENDINGS[verb.slice(-1)];
      return combineTerms(verb.slice(0, -1), endings ?? verb.slice(-1));
    })
    .join("|");
}

/** Filler allowed with any command. */
const POLITE_FILLER = `please|pls|thanks|thank you|ok|okay|yes|well|so|and|then|just|now|right now|for now|i think|lets
  can you|could you|can we|can i|i want to|i need to|id like to
  です|ください|お願い|お願いします|ね|よ|はい|じゃあ|では|もう|ちょっと|とりあえず`;

/** Terms that refer to a task. `#` is a masked task id. */
const TASK_TERMS = "#|task|job|script|draft|project|work|whole thing|タスク|作業|台本|スクリプト|下書き";

const SURU = "して|する|します|しよう|しましょう|したい|しろ|しといて|しておいて|してみて|しちゃって|できる|できますか";
/** Allowed only before a task term: "the park" and "my resume" are nouns, and 中断した alone is a statement. */
const TASK_DETERMINERS = `${combineTerms("the|my|our|this|that|", "|current|last|previous|active|suspended|paused|whole")}|中断した|中断中の`;

/** Filler allowed with a command that acts on a task. */
const ACTION_FILLER = `${POLITE_FILLER}|${combineTerms(TASK_DETERMINERS, `${TASK_TERMS}|one|やつ`)}|i|ill|we|it|this|that|everything|working on
  ${SURU}|を|は|の|に|で|も|この|その|これ|それ|全部|今|現在|さっき|前|前回|昨日`;

/** Filler allowed with a display command. Excludes に and で, since 一覧にして requests a change. */
const DISPLAY_FILLER = `${POLITE_FILLER}|${combineTerms("show|give|tell", "|me|us")}|list|display|view|see|check|print|get|let me
  what|whats|what is|what are|all|of|the|my|our|your|a|an|any|current|available
  ${combineTerms("表示|確認", `|${SURU}`)}|見せて|見たい|教えて|出して|知りたい|を|は|の|が|か|ん|でしょう|っけ|今|現在|全部|一覧|一覧で|リスト`;

/** "Which … do I have?" */
const LISTING_FILLER = `which|how many|do i have|do we have|do you have|are|there|on|in
  どんな|何|いくつ|ある|あります|全|すべて|全て`;

const LATER = "later|tomorrow|another time|後で|明日|今度";
const UNFINISHED = `open|active|suspended|paused|pending|unfinished|saved|other|remaining|running|left
  中断中|中断した|中断してる|中断している|保留中|進行中|残り|残ってる|残っている|やりかけ|未完了`;

/** The matcher for each command. "Cancel" and 中止 map to `suspend`, which loses no data. */
const COMMANDS = {
  help: createKeywordMatcher({
    keys: `help|command|commands|usage|options|instructions|im lost|im stuck|im confused|i dont know what to do|i dont know what to say
      ヘルプ|使い方|操作方法|操作の仕方|やり方|コマンド|できること|助けて`,
    pairs: [
      ["what can|what are|what else can|what should|what do", "you do|u do|you able to do|i do|i say|i type|i ask"],
      ["how do i|how to|how can i|how does", "use|start|get started|work"],
      ["何", "できる|できます"],
      ["どう|どうやって|何を", "使う|使います|使えばいい|すればいい|したらいい|言えばいい"],
    ],
    filler: [
      DISPLAY_FILLER,
      LISTING_FILLER,
      "me|i need|need|some|menu|here|next|it|this|this thing|you|callsheet|can i use|これ|使える",
      "わからない|分からない|わかりません|分かりません",
    ],
  }),
  time: createKeywordMatcher({
    keys: "time|date|what day|何時|時刻|時間|日付|何日|何曜日",
    filler: [DISPLAY_FILLER, "is|it|today|todays|do you know|do you have|got|今日|何月"],
  }),
  suspend: createKeywordMatcher({
    keys: `suspend|pause|stop|halt|cancel|abort|park|shelve|postpone|hold on|hold it|hold off|hold that thought|hang on|brb
      one moment|one sec|one second|take a break|take a short break|take a quick break|need a break|call it a day|enough for today
      中断|停止|保留|中止|キャンセル|ストップ|ポーズ|休憩|後回し|ここまで|後で|待って|置いといて|置いておいて|取りやめ|${conjugateVerbs("止める|やめる")}`,
    pairs: [
      ["put|set", "on hold|on pause|aside"],
      ["wait|hold", "a moment|a minute|a sec|a second|a bit|a while"],
      [
        `save|leave|keep|come back|get back|finish|do|continue|resume|続き|再開|に|${conjugateVerbs("やる|続ける")}`,
        LATER,
      ],
    ],
    filler: [
      ACTION_FILLER,
      LATER,
      "for|to|until|here|there|today|thats|a moment|a minute|a sec|a second|a bit|a while",
      "一旦|一度|一回|一時|少し|しばらく|ここで|今日|また",
    ],
  }),
  resume: createKeywordMatcher({
    keys: `continue|resume|unpause|go on|carry on|keep going|keep working|reopen|where were we
      続き|再開|続行|継続|${conjugateVerbs("続ける")}`,
    pairs: [
      ["pick", "up"],
      ["back to|return to|bring back", `${TASK_TERMS}|it|this|that`],
      [`switch|open|load|finish|work on|go to|切り替え|${conjugateVerbs("切り替える|開く|呼び出す|やる|戻す")}`, "#"],
      [conjugateVerbs("戻る"), "#|タスク|作業"],
      ["続き", conjugateVerbs("やる|始める")],
    ],
    filler: [
      ACTION_FILLER,
      "with|on|to|go|get|jump|take me|back|over|again|from|before|there|last time|where|you|left off|stopped|were",
      "から|へ|途中|中断したところ|そのまま|引き続き|もう一度",
    ],
  }),
  tasks: createKeywordMatcher({
    keys: "tasks|jobs|task list|job list|tasklist|queue|was i working on|were we working on|everything im working on|タスク|作業|ジョブ|一覧",
    filler: [DISPLAY_FILLER, LISTING_FILLER, UNFINISHED],
  }),
  status: createKeywordMatcher({
    keys: `status|progress|state|updates|any update|where are we|where am i|where was i|where do we stand|where do things stand
      how far|how much is left|whats going on|whats happening|how are we doing
      ステータス|状況|状態|進捗|現状|進み具合|順調|今どこ|どんな感じ|どのフェーズ|どの段階|あとどれくらい|あとどのくらい|もう終わった|もうできた`,
    pairs: [
      ["hows|how is|how are", "going|coming"],
      ["what are you|what are we", "doing|working on"],
      ["what|which", "phase|step|stage"],
      ["are you|are we|is it", "done|finished|ready"],
      ["どうなって|何して|何をして", "る|いる|ます|います|た"],
      [
        "どこまで|どのくらい|どれくらい|どのぐらい|どれぐらい",
        "進んだ|進みました|進んでる|進んでます|進んでいます|できた|終わった|いった|やった",
      ],
    ],
    filler: [
      DISPLAY_FILLER,
      TASK_TERMS,
      "hows|how is|update|report|on|at|this|it|things|along|so far|nearly|almost|yet",
      combineTerms("are we|are you|am i|is it|have we|have you", "|in|got"),
      "この|その|進行|どう|どんな|いかが",
    ],
  }),
  discard: createKeywordMatcher({
    keys: `discard|scrap|trash|abandon|ditch|bin|toss|nuke|get rid of
      破棄|廃棄|ボツ|没|なかったこと|もういらない|捨てていい|${conjugateVerbs("捨てる")}`,
    pairs: [
      ["throw", "away|out"],
      ["もういらない", conjugateVerbs("消す")],
      ["dont want|dont need|do not want|do not need", "anymore|any more"],
      [`delete|remove|drop|forget|forget about|削除|いらない|不要|${conjugateVerbs("消す|取り消す")}`, TASK_TERMS],
    ],
    filler: [ACTION_FILLER],
  }),
  sources: createKeywordMatcher({
    keys: "sources|source list|資料|ソース",
    filler: [DISPLAY_FILLER, LISTING_FILLER, "did i add|have i added|you using|we using"],
  }),
  preferences: createKeywordMatcher({
    keys: "preferences|prefs|defaults|what do you remember|好み|デフォルト|既定値|覚えていること|覚えてること|覚えている設定",
    filler: [DISPLAY_FILLER, "saved|about me|私|設定"],
  }),
  done: createKeywordMatcher({
    keys: `done|finished|all set|no more|no other|no further|nothing more|nothing else|nothing further
      以上|全部|すべて|全て|終わり|おしまい|完了|これだけ|それだけ|これで最後|そんなところ|もう大丈夫|もう十分`,
    pairs: [
      [
        "thats|that is|that was|thatll be|that will be|that should be|those are|these are",
        "all|it|everything|enough|the last one|the lot",
      ],
      [combineTerms("もう|他|ほか|追加|これ以上", "|は|に|には"), "ない|なし|ありません"],
    ],
    filler: [
      POLITE_FILLER,
      "no|nope|im|i am|were|we are|all|i have|i got|ive got|of them|for the sources|the sources|sources|files|to add|adding|here|folks",
      "資料は|ソースは|これで|それで|特に|で|になります",
    ],
  }),
  approve: createKeywordMatcher({
    keys: `approve|approved|accept|accepted|ok|okay|y|yes|yep|sure|lgtm|go ahead|go for it|proceed|perfect|write it|ship it|works for me
      承認|はい|これで|それで|了解|いい|良い|オッケー|おっけー|大丈夫|進めて|問題ない|問題なし|問題ありません`,
    pairs: [["look|looks|sound|sounds|thats|its|all", "good|great|fine|perfect"]],
    filler: ["i|it|this|that|the outline|to me|です|このまま|この構成で|して|する|します|しました"],
  }),
};
export type CommandName = keyof typeof COMMANDS;
export const COMMAND_NAMES = [
  "help",
  "time",
  "suspend",
  "resume",
  "tasks",
  "status",
  "discard",
  "sources",
  "preferences",
  "done",
  "approve",
] as const satisfies CommandName[];

/** A task kind and number. Without a hyphen, only the zero-padded number that Callsheet prints matches. */
const TASK_ID = /\b([a-z]+)(?:[-ー−‐–]| ?(?=0\d\d))(\d{1,9})\b/;

/** Parses all of `text` as a command with an optional task id. */
export function parseCommand(text: string): { name: CommandName; task?: string } | null {
  if (/^\/?\?+$/.test(normalizeUtterance(text))) return { name: "help" };
  const commandText = extractCommandText(text).replace(/^\//, "");
  const [id, kind = "", number] = TASK_ID.exec(commandText) ?? [];
  const ngrams = buildNgrams(normalizeSpelling(commandText.replaceAll("#", "").replace(TASK_ID, "#")));
  const name = COMMAND_NAMES.find((candidate) => COMMANDS[candidate](ngrams));
  return name ? { name, ...(id && { task: formatTaskId(kind, Number(number)) }) } : null;
}
