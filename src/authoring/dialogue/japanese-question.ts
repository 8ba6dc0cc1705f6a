import { DIALOGUE_TEMPLATES } from "../../messages/dialogue.ts";
import { createSpecificQuestion, type HostQuestion, MAX_SENTENCE_LENGTH } from "./host-question.ts";

const NOUN_END = "(?:[\\p{sc=Han}\\p{sc=Katakana}ーA-Za-z\\d」]|\\p{sc=Han}[さみ])";
const TOPIC = new RegExp(`^([^、。はがもを()（）]{0,22}${NOUN_END})は、?(.+)`, "u");
const DEFINITION = new RegExp(
  `^([^、。はが]{0,19}${NOUN_END})(?:とは|というのは)、?.+(?:です|いいます|言います|指します)$`,
  "u",
);
/** Topics that are a time, a speaker or a demonstrative, and no subject. */
const NO_SUBJECT =
  /^(?:[のをにで]|既に|すでに|現状|一因|私|僕|我々|あなた|今|実|本当|現在|今回|今日|当時|最初|最後|普通|通常|以前|一つ|[こそあ][のれこ])|(?:場合|時|際|後|前|間|中|以上|方|的|一方|年|日|事|訳|点|等)$/;
const AMOUNT =
  "(?:約|およそ|わずか)?[\\d,.]+[万億]?(?:[%％個匹人本件台倍円回]|週間|時間|日間|年間|[ァ-ー]{2,8})(?:以上|以下|ほど|程度|あまり)?";
const MEASURED = new RegExp(`^${AMOUNT}です$`);
const COUNTED = new RegExp(`^(.*?)(?<![\\d,.])${AMOUNT}の([^、\\d]{1,10}[をが][^、\\d]{1,12})$`);
const DATED = /^(.*?)\d{3,4}年(?:\d\d?月)?(?:\d\d?日)?には?、?(.+)$/;
/** A clause that goes on into another cannot be asked about as one. */
const COMPOUND_CLAUSE = /[ぁ-ん](?<![はにもで]|いつ)、|[こそ][のれこ]|[()（）]/;
const MAX_QUESTION_LENGTH = 48;

const GODAN: Record<string, string> = {
  い: "う",
  き: "く",
  ぎ: "ぐ",
  し: "す",
  ち: "つ",
  び: "ぶ",
  み: "む",
  り: "る",
};
const ICHIDAN =
  /(?:[えけげせてでねべめれじ見出得]|[てで]い|でき|起き|生き|用い|落ち|借り|足り|過ぎ|すぎ|伸び|試み|てみ)$/;

/** A polite ending as the plain form that んですか follows; null where the verb's class cannot be determined. */
function convertToPlainForm(clause: string): string | null {
  const [, stem = "", ending] = /^(.+)(ます|ました)$/.exec(clause) ?? [];
  const isSuru = /(?:\p{sc=Han}{2}|[ァ-ー]{2}|[をにと])し$/u.test(stem) && !/(?:[見目手]\p{sc=Han}|出)し$/u.test(stem);
  if (ending === "ました") {
    if (ICHIDAN.test(stem) || stem.endsWith("し")) return `${stem}た`;
    return /[りち]$/.test(stem) ? `${stem.slice(0, -1)}った` : null;
  }
  if (!ending) return null;
  if (isSuru) return `${stem.slice(0, -1)}する`;
  if (ICHIDAN.test(stem)) return `${stem}る`;
  const last = /(?:てき|[がはに]い)$/.test(stem) ? undefined : GODAN[stem.slice(-1)];
  return last ? stem.slice(0, -1) + last : null;
}

function buildClauseQuestion(clause: string): HostQuestion | null {
  const plain = convertToPlainForm(clause);
  return plain && plain.length <= MAX_QUESTION_LENGTH && !COMPOUND_CLAUSE.test(plain)
    ? createSpecificQuestion(`${plain}んですか？`)
    : null;
}

function parseTopic(sentence: string): { topic: string; rest: string } | null {
  const [, topic, rest = ""] = TOPIC.exec(sentence) ?? [];
  return topic && !NO_SUBJECT.test(topic) && /^[^「]*(?:「[^「」]*」[^「]*)*$/.test(topic) ? { topic, rest } : null;
}

const RULES: ((sentence: string) => HostQuestion | null)[] = [
  function buildDefinitionQuestion(sentence) {
    const [, term] = DEFINITION.exec(sentence) ?? [];
    if (!term) return null;
    return { kind: "definition", wordings: [`${term}とは何ですか？`, `そもそも${term}とは何でしょうか？`] };
  },
  function buildPersonQuestion(sentence) {
    const [, action] = /^([^、。]{4,30}のは)、?[^、]*(?:者|家|士|教授)[ァ-ー・]{3,}です$/.exec(sentence) ?? [];
    return action ? createSpecificQuestion(`${action}、誰ですか？`) : null;
  },
  function buildCauseQuestion(sentence) {
    const [, effect = ""] = /^[^、]+(?:ので|[るたいな]ため)、(.+)$/.exec(sentence) ?? [];
    return parseTopic(effect) ? buildClauseQuestion(`どうして${effect}`) : null;
  },
  function buildDateQuestion(sentence) {
    const [, before = "", after = ""] = DATED.exec(sentence) ?? [];
    return after && /^(?:[^、]+は、?)?$/.test(before) && /[はが]/.test(before + after)
      ? buildClauseQuestion(`${before}いつ、${after}`)
      : null;
  },
  function buildQuantityQuestion(sentence) {
    const { topic, rest = "" } = parseTopic(sentence) ?? {};
    if (MEASURED.test(rest)) return createSpecificQuestion(`${topic}は、どのくらいですか？`);
    const [, before, after] = COUNTED.exec(rest) ?? [];
    return after && /^$|[にで、]$/.test(before ?? "")
      ? buildClauseQuestion(`${topic}は、${before}どのくらいの${after}`)
      : null;
  },
  function buildMeaningQuestion(sentence) {
    const { topic, rest = "" } = parseTopic(sentence) ?? {};
    const [, verb] = /^[^、が]+を((?:表し|意味し|示し)(?:てい)?ます)$/.exec(rest) ?? [];
    return verb ? buildClauseQuestion(`${topic}は、何を${verb}`) : null;
  },
  function buildSubjectQuestion(sentence) {
    const topic = parseTopic(sentence)?.topic;
    return topic && topic.length > 1 ? { kind: "subject", wordings: DIALOGUE_TEMPLATES.ja.about(topic) } : null;
  },
];

/** A question that the sentence answers; null where none can be made that is sure to be grammatical. */
export function deriveJapaneseQuestion(sentence: string): HostQuestion | null {
  if (sentence.length > MAX_SENTENCE_LENGTH) return null;
  const bare = sentence.replace(/[。．]$/, "");
  return RULES.reduce<HostQuestion | null>((found, rule) => found ?? rule(bare), null);
}
