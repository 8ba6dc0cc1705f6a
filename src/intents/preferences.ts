import { type BriefChanges, parseBriefChanges } from "./script.ts";
import { compileFullMatch, extractCommandText } from "./utterance.ts";

const PERSISTENCE_CUE =
  /\b(?:always|by default|as (?:my|the|a) default|from now on|going forward|in (?:the )?future|every time|i (?:usually |generally )?(?:prefer|like)|remember(?: that)?|(?:my|the|a) default|usually)\b|いつも|常に|毎回|今後|これから|次から|デフォルト|既定|覚えて(?:おいて)?|が好き|好み/i;
const DECISION_CUE =
  /\b(?:never|must|let'?s|we(?:'ll| will| should| decided| agreed)|i(?: want| need|'d like|'ll go with| decided| choose)|(?:i|we)'ve decided|decision|call me|my name is|make sure|don'?t|do not|go with|stick (?:to|with))\b|^(?:please )?(?:use|keep|avoid)\b|必ず|決め(?:た|ました)|決定|にする|にします|にしよう|でいこう|でいきます|ないで|してほしい|と呼んで/i;
const MAX_DECISION_LENGTH = 600;

const ONE_OFF =
  /\b(?:like (?:it|this|that)\b(?! in| to)|this (?:time|one|script|video)|for now)\b|今回|これから.*(?:作|つく)/i;
const PERSISTENCE_CUE_GLOBAL = new RegExp(PERSISTENCE_CUE.source, "gi");
/** The words that remain of "I'd like my scripts written in…" after the setting is removed. */
const REQUEST_FILLER =
  /\b(?:i'?d|we|my|me|is|are|like|prefer|keep|write|written|them|all|for|scripts?|go with)\b|私は|台本|スクリプト|(?:作|つく|使)って|書いて|します|がいい|です|ほしい/gi;
const REASON = /,|\b(?:because|since)\b|ので、|から、|。/;

const PREFERENCE_PATTERNS = {
  lang: /\blanguage|言語/,
  speakers: /\b(?:speakers?|voices?)|話者/,
  style: /\b(?:style|theme)|スタイル|テーマ/,
  minutes: /\b(?:length|duration|minutes)|長さ/,
};
const PREFERENCE_NOUN =
  /(?:language|speakers?|voices?|style|theme|length|duration|minutes|preferences?|defaults?|everything|all)/;
const FORGET_REQUEST = compileFullMatch(
  /\/forget(?: .+)?/,
  new RegExp(
    `(?:forget|clear|reset)(?: (?:about|all|of|my|the|your|default|preferred))* ${PREFERENCE_NOUN.source}(?: and (?:the |my )?${PREFERENCE_NOUN.source})*(?: (?:preferences?|defaults?|settings?))?`,
  ),
  /(?:(?:言語|話者|スタイル|テーマ|長さ|好み|設定|デフォルト|既定|全部|すべて)[のとをは]?)+(?:忘れて|わすれて|(?:リセット|クリア)(?:して)?)/,
);

/** Whether `text` states a decision that applies to the rest of the conversation. */
export function isDecision(text: string): boolean {
  return (
    text.length <= MAX_DECISION_LENGTH &&
    !/[?？]\s*$/.test(text) &&
    (PERSISTENCE_CUE.test(text) || DECISION_CUE.test(text))
  );
}

/** Whether `text` sets a persistent preference: a `PERSISTENCE_CUE`, settings, and optionally a reason. */
export function isPreference(text: string): boolean {
  if (extractCommandText(text) === "" || /[?？]\s*$/.test(text) || !PERSISTENCE_CUE.test(text) || ONE_OFF.test(text))
    return false;
  const isSetting = (clause: string): boolean =>
    parseBriefChanges(clause.replace(PERSISTENCE_CUE_GLOBAL, " ").replace(REQUEST_FILLER, " ").trim()).isAll;
  const commandText = extractCommandText(text);
  return (
    isSetting(commandText) ||
    commandText.split(REASON).some((clause) => PERSISTENCE_CUE.test(clause) && isSetting(clause))
  );
}

export type Preferences = Pick<BriefChanges, "lang" | "speakers" | "style" | "minutes">;

/** The persistent preferences that `text` sets, or null for none. */
export function parsePreferences(text: string): Preferences | null {
  if (!isPreference(text)) return null;
  const { lang, speakers, style, minutes } = parseBriefChanges(text).changes;
  const entries = Object.entries({ lang, speakers, style, minutes }).filter(([, value]) => value !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : null;
}

/** The names of the preferences that `text` asks to forget: `[]` for all, or null if it is not such a request. */
export function parseForgetRequest(text: string): string[] | null {
  const commandText = extractCommandText(text);
  if (!FORGET_REQUEST.test(commandText)) return null;
  const names = parsePreferenceNames(commandText);
  const unknownName = /^\/forget (?!all$|everything$)(.+)/.exec(commandText)?.[1];
  return names.length === 0 && unknownName ? [unknownName] : names;
}

/** The stored names of the preferences that `text` mentions, such as `lang` for "language". */
export function parsePreferenceNames(text: string): string[] {
  return Object.entries(PREFERENCE_PATTERNS).flatMap(([name, pattern]) => (pattern.test(text) ? name : []));
}
