import type { StructuredCall } from "../../models/model-client.ts";
import { estimateTokens, truncateToTokens } from "../../models/tokens.ts";
import { groupAdjacent, memoize, sumValues } from "../../text/counts.ts";

/** A model whose calls resolve to null once the token budget is exhausted. Callers then use rules alone. */
export interface BudgetedModel {
  contextTokens: number;
  generateObject<Value>(call: StructuredCall<Value>): Promise<Value | null>;
}

export interface AnalysisOptions {
  budgetedModel: BudgetedModel | null;
  /** The language of reasons and descriptions. */
  lang: string;
}

const MAX_EVIDENCE_TOKENS = 4000;
/** A share of the context window; the rest is for the instructions, the schema and the reply. */
const TEXT_WINDOW_SHARE = 0.45;
const NUMBER_TOKENS = 8;
const REMARK_TOKENS = 120;

/** The maximum tokens of evidence in one call. */
export function getEvidenceTokenLimit({ contextTokens }: BudgetedModel): number {
  return Math.min(MAX_EVIDENCE_TOKENS, Math.floor(TEXT_WINDOW_SHARE * contextTokens));
}

/** Splits `items`, in order, into at most `maxBatches` batches of at most `maxItems` whose texts fit in one call. */
export function splitIntoBatches<Item>(
  model: BudgetedModel,
  items: Item[],
  getText: (item: Item) => string,
  { maxItems, maxBatches }: { maxItems: number; maxBatches: number },
): Item[][] {
  const getCost = memoize((item: Item) => estimateTokens(getText(item)) + NUMBER_TOKENS);
  const fits = (batch: Item[]): boolean =>
    batch.length <= maxItems && sumValues(batch.map(getCost)) <= getEvidenceTokenLimit(model);
  return groupAdjacent(items, (item, _, batch) => fits([...batch, item])).slice(0, maxBatches);
}

export function truncateToLine(text: string, tokens: number): string {
  return truncateToTokens(text.replace(/\s+/g, " ").trim(), tokens);
}

/** Returns `remark` on one line, or "" if it contains a URL, markup, or a number that is not in `promptText`. */
export function sanitizeRemark(remark: string, promptText: string): string {
  const isInvented = remark.match(/\d+/g)?.some((digits) => !promptText.includes(digits));
  return isInvented || /:\/\/|www\.|[<>[\]]/.test(remark) ? "" : truncateToLine(remark, REMARK_TOKENS);
}
