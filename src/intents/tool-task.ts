import {
  buildAlternation,
  compileFullMatch,
  extractCommandText,
  parseYesNo,
  REQUEST_PREFIX_LENGTH,
} from "./utterance.ts";

export const TOOL_TASK_TYPES = ["code", "document", "data"] as const;
export type ToolTaskType = (typeof TOOL_TASK_TYPES)[number];

const MODIFIERS = "(?:(?:me|us) )?(?:(?:an?|some|the|my|our|this|these|new|short|small|simple|failing|broken|unit) )*";
const REST = "(?:[:,.] ?.*| (?:that|which|to|for|from|about|on|in|of|so|with|using|and|called|named|by|_)(?![a-z]).*)?";
const VERB_SUFFIX_JA = "(?:を?(?:して|したい|しよう|する))?";
const REST_JA = "(?:ください)?(?:[:、。 ].*)?";

/** Each entry is `[prefix, request, suffix]`. `_` is a masked file or URL. */
const REQUESTS: Record<ToolTaskType, [string, string, string][]> = {
  code: [
    ["", "/code", "(?: .*)?"],
    ["", `(?:write|generate) ${MODIFIERS}code|code generation`, REST],
    ["", `(?:write|generate|create|implement) ${MODIFIERS}(?:\\w+ )?(?:function|program|tests?)`, REST],
    [`(?:fix|debug|refactor) ${MODIFIERS}(?:code|bugs?|tests?|function)`, "", REST],
    ["", `コード(?:を?(?:生成|作成)${VERB_SUFFIX_JA}|を?(?:書いて|作って|書きたい))`, REST_JA],
    [".*(?:コード|プログラム|関数|バグ|テスト)を?", "(?:書いて|実装して|生成して|直して|修正して)", REST_JA],
  ],
  document: [
    ["", "/doc(?:ument)?", "(?: .*)?"],
    ["", `(?:write|create|draft|make|edit) ${MODIFIERS}(?:markdown )?(?:document|doc)`, REST],
    ["", `(?:ドキュメント|文書)(?:を?(?:作成|生成|編集)${VERB_SUFFIX_JA}|を?(?:書いて|作って|書きたい))`, REST_JA],
    [".+(?:ドキュメント|文書)[をに]", "(?:書いて|作って|作成して|編集して|まとめて)", REST_JA],
  ],
  data: [
    ["", "/data", "(?: .*)?"],
    ["", `analy[sz]e ${MODIFIERS}(?:data|table|spreadsheet|csv)|data analysis`, REST],
    [`analy[sz]e ${MODIFIERS}(?:\\w+ (?:data|table|spreadsheet)|_)`, "", REST],
    ["", `データを?(?:分析|解析|集計)${VERB_SUFFIX_JA}`, REST_JA],
    [".*(?:データ|表|_) ?を", "(?:分析|解析|集計)して", REST_JA],
  ],
};
const REQUEST_PATTERNS = TOOL_TASK_TYPES.map((type) => ({
  type,
  whole: compileFullMatch(...REQUESTS[type].map(([before, request, after]) => `${before}(?:${request})${after}`)),
  bare: compileFullMatch(...REQUESTS[type].flatMap(([before, request]) => (before ? [] : request))),
}));

const FOR_TASK = compileFullMatch(
  /(?:yes,? )?(?:for )?(?:this |the )?task|t/,
  /(?:この)?タスク(?:中|の間|では)?(?:は?許可)?/,
);
const ALWAYS = compileFullMatch(/(?:yes,? )?always|a/, /(?:常に|いつも|今後も)(?:許可)?/);
const ONCE = compileFullMatch(
  /(?:yes,? )?(?:just )?once|allow(?: it)?/,
  /(?:今回|1回|一度)(?:だけ|のみ)|許可(?:する|します)?/,
);

const DATE_ORDER_PATTERNS = Object.entries({
  dmy: /^(?:the )?(?:days?\b|d+\W?m+\W?y+$|日)/,
  mdy: /^(?:the )?(?:months?\b|m+\W?d+\W?y+$|月)/,
  ymd: /^(?:the )?(?:years?\b|y+\W?m+\W?d+$|年)/,
});

const RESULT = buildAlternation(
  "that|this|it",
  "(?:that|this|the) (?:result|answer|analysis|document|page|report|change)s?",
);
const RESULT_JA = "(?:[そこ]れ|(?:[そこ]の|今の)(?:結果|分析|文書|ドキュメント|内容|回答|変更)|結果)";
const FOLLOW_UP_REWRITES: [RegExp, string][] = [
  [new RegExp(`^(?:make|turn|convert) ${RESULT} (?:into )?(an? .+|slides.*)$`), "make $1"],
  [new RegExp(`^(.+) (?:(?:out )?of|from|about|based on) ${RESULT}$`), "$1"],
  [new RegExp(`^${RESULT_JA}を、?(?!もと|元|基|使)(.+?)に(?:して|まとめて|変換して)$`), "$1を作って"],
  [new RegExp(`^${RESULT_JA}(?:を(?:もと|元|基)に|を使って|から|で|について)、?(.+)$`), "$1"],
];

/** Parses the task type that `text` requests, or returns null. `isBare` is true if `text` gives no details. */
export function parseToolTaskRequest(text: string): { type: ToolTaskType; isBare: boolean } | null {
  const commandText = extractCommandText(text.trim().slice(0, REQUEST_PREFIX_LENGTH).split("\n")[0] ?? "");
  const found = REQUEST_PATTERNS.find(({ whole }) => whole.test(commandText));
  return found ? { type: found.type, isBare: found.bare.test(extractCommandText(text)) } : null;
}

export const TABLE_FILE_PATTERN = /\.(?:csv|tsv|xlsx)\b/i;

/** The type of a task whose request names none: by `instruction`, else by the presence of a table or other sources. */
export function inferToolTaskType(instruction: string, sources: unknown[] = []): ToolTaskType {
  const requestedType = parseToolTaskRequest(instruction)?.type;
  if (requestedType) return requestedType;
  const references = sources.length > 0 ? sources : [instruction];
  if (references.some((reference) => typeof reference === "string" && TABLE_FILE_PATTERN.test(reference)))
    return "data";
  return sources.length > 0 ? "document" : "code";
}

/** Parses an answer to an approval prompt. Null if `text` is any other message. */
export function parseApproval(text: string): "once" | "no" | "task" | "always" | null {
  const commandText = extractCommandText(text);
  const isYes = parseYesNo(text);
  if (isYes === false) return "no";
  if (FOR_TASK.test(commandText)) return "task";
  if (ALWAYS.test(commandText)) return "always";
  return isYes || ONCE.test(commandText) ? "once" : null;
}

/** Parses the date component order in `text`: `dmy`, `mdy` or `ymd`. */
export function parseDateOrder(text: string): string | undefined {
  return DATE_ORDER_PATTERNS.find(([, pattern]) => pattern.test(extractCommandText(text)))?.[0];
}

/** Rewrites a request that refers to the last result as a request without that reference. Null for any other `text`. */
export function parseFollowUpRequest(text: string): string | null {
  const commandText = extractCommandText(text);
  const [pattern, replacement = ""] = FOLLOW_UP_REWRITES.find(([each]) => each.test(commandText)) ?? [];
  return pattern ? commandText.replace(pattern, replacement) : null;
}
