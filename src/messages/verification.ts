import type { Localized } from "../text/localized.ts";

const FACT_LABELS = {
  number: { en: "number", ja: "数値" },
  date: { en: "date", ja: "日付" },
  name: { en: "name", ja: "名前" },
  quotation: { en: "quotation", ja: "引用" },
  address: { en: "address", ja: "アドレス" },
};
const NOTATION_LABELS = {
  sign: { en: "sign", ja: "符号" },
  scale: { en: "scale", ja: "桁" },
  currency: { en: "currency", ja: "通貨" },
  unit: { en: "unit", ja: "単位" },
  qualifier: { en: "bound (over or under)", ja: "上限・下限の別" },
};
type FactKind = keyof typeof FACT_LABELS;

export const verificationMessages = {
  missing: (sentence: string, kind: FactKind, fact: string): Localized => ({
    en: `“${sentence}”: the sources do not give the ${FACT_LABELS[kind].en} “${fact}” for this. Correct it, or remove it.`,
    ja: `「${sentence}」の${FACT_LABELS[kind].ja}「${fact}」は、資料の該当箇所にありません。修正するか、削除してください。`,
  }),
  differs: (sentence: string, kind: FactKind, fact: string, expected: string): Localized => ({
    en: `“${sentence}” has the ${FACT_LABELS[kind].en} “${fact}” where the source has “${expected}”. Correct it, or remove it.`,
    ja: `「${sentence}」の${FACT_LABELS[kind].ja}「${fact}」は、資料では「${expected}」です。修正するか、削除してください。`,
  }),
  notationDiffers: (
    sentence: string,
    part: keyof typeof NOTATION_LABELS,
    fact: string,
    expected: string,
  ): Localized => ({
    en: `“${sentence}” has “${fact}” where the source has “${expected}”: the ${NOTATION_LABELS[part].en} differs. Correct it, or remove it.`,
    ja: `「${sentence}」の「${fact}」は、資料の「${expected}」と${NOTATION_LABELS[part].ja}が違います。修正するか、削除してください。`,
  }),
  negated: (sentence: string, statement: string): Localized => ({
    en: `“${sentence}” adds or drops a negation: the source has “${statement}”. Correct it, or remove it.`,
    ja: `「${sentence}」は、資料の「${statement}」と肯定・否定が逆です。修正するか、削除してください。`,
  }),
  reversed: (sentence: string, statement: string): Localized => ({
    en: `“${sentence}” reverses a direction or comparison: the source has “${statement}”. Correct it, or remove it.`,
    ja: `「${sentence}」は、資料の「${statement}」と増減や大小が逆です。修正するか、削除してください。`,
  }),
  unassertable: (sentence: string, statement: string): Localized => ({
    en: `“${sentence}” rests on “${statement}”, which is unchecked or partly unreadable in the source. Remove it, or correct the source.`,
    ja: `「${sentence}」の根拠「${statement}」は、資料では未チェックの項目か、一部を読み取れない文です。削除するか、資料を修正してください。`,
  }),
  unrelated: (sentence: string): Localized => ({
    en: `“${sentence}” shares too few words with its quotations to rest on them. Cite another passage, or remove it.`,
    ja: `「${sentence}」は、引用と共通する語がほとんどありません。別の箇所を引用するか、削除してください。`,
  }),
  rejectedByJudge: (sentence: string): Localized => ({
    en: `“${sentence}”: the model found no support for this in the sources. Reword it, or remove it.`,
    ja: `「${sentence}」は、モデルの判定では資料に裏付けがありません。書き直すか、削除してください。`,
  }),
};

export const translationMessages = {
  leftUntranslated: (text: string): Localized => ({
    en: `Left untranslated, because two translations changed its meaning: “${text}”. Translate that beat again, or edit it.`,
    ja: `2回の翻訳がどちらも意味を変えたため、「${text}」は原文のままです。そのビートをもう一度翻訳するか、編集してください。`,
  }),
  lengthChanged: (originalSeconds: number, translatedSeconds: number): Localized => ({
    en: `The translation takes ${translatedSeconds} seconds to say, and the original took ${originalSeconds}, although the model was asked again. Ask to shorten or lengthen the script.`,
    ja: `モデルに再度依頼しましたが、翻訳後の読み上げは${translatedSeconds}秒で、原文の${originalSeconds}秒と差があります。台本を短く、または長くするよう指示してください。`,
  }),
};
