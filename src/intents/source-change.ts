import { z } from "zod";
import { extractCommandText, SURU } from "./utterance.ts";

/** A change to a task's sources. `source` is an id, a number, or part of a title or origin. */
export const sourceChangeSchema = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["remove", "reuse"]), source: z.string() }),
  z.object({ type: z.literal("prioritize"), source: z.string(), priority: z.number() }),
]);
export type SourceChange = z.infer<typeof sourceChangeSchema>;

const ID = String.raw`(?:sources? |資料 ?)?(?<source>s\d+|(?<=source |資料 ?)\d+|\S+\.[a-z]{2,8}(?:\/\S*)?)`;
const NAMED = String.raw`(?:the )?source (?<source>.+?)`;
const TASK = String.raw`(?<source>[a-z]+-\d+)`;
const LEVEL = String.raw`(?<priority>-?\d+)`;

const FORMS: Record<SourceChange["type"], string[]> = {
  remove: [
    `/?(?:remove|delete|drop|forget|get rid of|take out|don'?t use) ${ID}(?: from (?:the |my )?sources)?`,
    `(?:remove|delete|drop) ${NAMED}`,
    `${ID} ?[をは]?(?:(?:削除|除外)${SURU}|外して|消して|取り除いて|いらない|使わないで)`,
    "/remove (?<source>.+)",
  ],
  prioritize: [
    `(?:set |change |raise |lower )?(?:the )?priority (?:of |for )?${ID} (?:to |= ?)?${LEVEL}`,
    `(?:set |change |give |make )?${ID}(?:'s)? (?:to |a )?priority (?:to |of |= ?)?${LEVEL}`,
    `(?:re)?prioriti[sz]e ${ID}(?: (?:to|at|as) ${LEVEL})?`,
    `/priority (?<source>.+) ${LEVEL}`,
    `${ID} ?の?優先(?:度|順位)[をは]? ?${LEVEL}(?:に(?:(?:変更|設定)?${SURU}|[上下]げて))?`,
    `${ID} ?を最?優先に?${SURU}`,
  ],
  reuse: [
    `/?re-?use (?:the )?(?:sources? (?:of|from) )?${TASK}(?:'s sources?)?`,
    `(?:use|add|copy|take) (?:the )?(?:same )?sources? (?:of|from|as) ${TASK}`,
    `${TASK} ?(?:の|と同じ)(?:資料|ソース)を(?:使って|使いたい|(?:再利用|流用|追加)${SURU})`,
  ],
};
const TYPES = ["remove", "prioritize", "reuse"] as const;
const PATTERNS = TYPES.flatMap((type) => FORMS[type].map((form) => ({ type, pattern: new RegExp(`^${form}$`) })));

export function parseSourceChange(text: string): SourceChange | null {
  const commandText = extractCommandText(text);
  for (const { type, pattern } of PATTERNS) {
    const { source, priority = "10" } = pattern.exec(commandText)?.groups ?? {};
    if (source) return type === "prioritize" ? { type, source, priority: Number(priority) } : { type, source };
  }
  return null;
}
