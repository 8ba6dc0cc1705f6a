import { parseOutlineInstruction } from "./outline.ts";
import { buildAlternation, compileFullMatch, extractCommandText } from "./utterance.ts";

const MAX_REQUEST_LENGTH = 2000;

const DIALOGUE_NOUN = "(?:(?:live|short|little|two-person) )*(?:dialog(?:ue)?|conversation between two \\w+)";
const ABOUT = "(?:about|on|around)";
const DIALOGUE_NOUN_JA = "(?:対談|対話|掛け合い|かけあい|ダイアログ)";
const ABOUT_JA = "(?:について|に関して|に関する|をテーマに(?:した)?|の)";

/** Matched against the original message, to preserve the topic's letter case. `_` is a masked file or URL. */
const REQUESTS = [
  "/dialog(?:ue)?(?: (?<topic>.*))?",
  `(?:start|make|create|have|hold|write|run|begin|do|give me|i want|i'd like) (?:an? |another |a new )?${DIALOGUE_NOUN}(?: (?:${ABOUT}|from|using|with) (?<topic>.+))?`,
  `(?:have|let|get) (?:two \\w+|the two \\w+) (?:to )?(?:(?:talk|chat) ${ABOUT}|discuss) (?<topic>.+)`,
  `(?:a )?${DIALOGUE_NOUN} ${ABOUT} (?<topic>[^?]+)`,
  `(?:(?<topic>.+?)(?:${ABOUT_JA}|で|から)、?)?(?:[2二]人[での]|ふたり[での])?${DIALOGUE_NOUN_JA}(?:形式で話して|を?(?:して|させて|しよう|始めて|はじめて|作って|つくって|お願い(?:します)?))`,
  `(?<topic>.+?)${ABOUT_JA}、?(?:[2二]人|ふたり)[でに](?:話し合って|話して|話させて|語り合って)`,
].map(
  (request) =>
    new RegExp(
      `^(?:(?:please|let's|can you|could you|now),? )*${request}(?:ください|ほしい|もらえますか)?[.。!?]?$`,
      "i",
    ),
);
const TURNS = /(?:,? (?:in|with|for) |[ ,、]|--turns[ =](?=\d))(\d{1,4})(?: ?turns| ?ターンで?|(?<=--turns.\d+))/i;
const TASK =
  /(?:reuse |(?:with|from|using) (?:the sources (?:of|from) )?)?\b([a-z]+-\d{3,9})\b(?:の資料)?(?:を再利用して|で|から)?/i;
const REFERENCE =
  /(?:\b(?:from|using|with|based on|and|in) )?["'「]?(?<![a-z\d])_(?![a-z\d])["'」]?(?:を(?:もと|元|基)に|を使って|から|で|と|の)?[,、]?/gi;

const FINISH = compileFullMatch(
  /wrap (?:it |this |things )?up|finish up/,
  /(?:話を)?(?:締めて|締めくくって|まとめに入って)/,
);
const SKIP_TOPIC = compileFullMatch(
  /move on|next (?:topic|subject)|change the subject/,
  /次の話題(?:へ|に(?:して|移って)?)?|話題を変えて/,
);
const FOCUS_PATTERNS = [
  /^(?:(?:go|get|come) back to|return to|talk about|(?:move on|turn|switch) to) (.+)$/,
  /^(.+?)(?:(?:の話)?に(?:戻って|戻して|移って)|の話をして|について話して)$/,
];
const CURRENT_TOPIC = compileFullMatch(
  /(?:this|that|it)(?: (?:part|bit|topic|subject|one))?/,
  /[こそ](?:れ|こ|の(?:話題?|部分))/,
);

/** Phrases in a speaker's turn that reveal the user's instruction. */
export const INSTRUCTION_LEAK = new RegExp(
  buildAlternation(
    /\b(?:the|our|a) (?:user|director|producer|prompt)\b|\b(?:the|your|that|this|an|new) instructions?\b/,
    /\bas (?:requested|instructed|directed)\b|\b(?:i|we)(?:'ve|’ve| have)?(?: just)? (?:been|was|were|am|are) (?:just )?(?:asked|told|instructed) to\b/,
    /ユーザー?|ディレクター|指示|リクエスト|ご要望|ご依頼|プロンプト/,
  ),
  "gi",
);

interface DialogueRequest {
  /** Empty if no topic is specified. */
  topic: string;
  turns: number | null;
  /** The candidate id of a task whose sources are to be reused, and the topic without that id. */
  reuse: { task: string; topic: string } | null;
}

const trimTopic = (topic: string): string =>
  topic
    .replace(/\s+/g, " ")
    .replace(/^[ ,、]*(?:about )?|(?:,? please)?[ ,、.。]*$/gi, "")
    .replace(/^["“「]([^"“”「」]*)["”」]$/, "$1");

/** Parses a dialogue request from `text`, whose references are masked as `_`. Null if there is none. */
export function parseDialogueRequest(text: string): DialogueRequest | null {
  if (text.length > MAX_REQUEST_LENGTH) return null;
  const normalized = text.normalize("NFKC").replaceAll("’", "'").replace(/\s+/g, " ").trim();
  const withoutTurnCount = normalized.replace(TURNS, "");
  const match = REQUESTS.map((request) => request.exec(withoutTurnCount)).find(Boolean);
  if (!match) return null;
  const topic = (match.groups?.topic ?? "").replace(REFERENCE, " ");
  const task = TASK.exec(topic)?.[1]?.toLowerCase();
  return {
    topic: trimTopic(topic),
    turns: Number(TURNS.exec(normalized)?.[1]) || null,
    reuse: task ? { task, topic: trimTopic(topic.replace(TASK, " ")) } : null,
  };
}

/** An instruction that needs no model. An empty `subject` means the current topic. */
export type DialogueInstruction =
  | { type: "shorter" | "longer" | "finish" }
  | { type: "skip" | "focus"; subject: string };

export function parseDialogueInstruction(text: string): DialogueInstruction | null {
  const normalized = extractCommandText(text);
  if (FINISH.test(normalized)) return { type: "finish" };
  if (SKIP_TOPIC.test(normalized)) return { type: "skip", subject: "" };
  const instruction = parseOutlineInstruction(text);
  if (instruction?.type === "shorter" || instruction?.type === "longer") return { type: instruction.type };
  if (instruction?.type === "skip" || instruction?.type === "focus")
    return { type: instruction.type, subject: CURRENT_TOPIC.test(instruction.section) ? "" : instruction.section };
  const subject = FOCUS_PATTERNS.map((pattern) => pattern.exec(normalized)?.[1]).find(Boolean);
  return subject ? { type: "focus", subject } : null;
}
