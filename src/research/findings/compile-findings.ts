import { getLocalizedMessage } from "../../messages/callsheet-error.ts";
import { findingMessages as messages } from "../../messages/findings.ts";
import { getRawReply } from "../../models/step-error.ts";
import type { Source } from "../../sources/source.ts";
import { groupByKey } from "../../text/counts.ts";
import { resolveMessageLanguage } from "../../text/localized.ts";
import { isNearDuplicate, mayBeDuplicate } from "../../verification/compare-claims.ts";
import { getSimilarityKeys, normalizeClaim } from "../../verification/normalize-claim.ts";
import { catchBudgetError, type ResearchContext } from "../context.ts";
import type { AnalysisOptions, BudgetedModel } from "./budgeted-model.ts";
import { findConflicts, generateRelations } from "./conflicts.ts";
import { findEntities } from "./find-entities.ts";
import { buildSourceProfile, rateSources, type SourceProfile } from "./rate-sources.ts";
import { findRelatedPairs } from "./related-pairs.ts";
import { type Citation, type Finding, GRADES, type ResearchFindings, type ResearchTree } from "./schema.ts";

interface MergeOptions {
  /** Groups of finding ids that a model reported as duplicates. */
  same?: string[][];
  /** The id of the source that `source` is a copy of, or `source` itself. */
  getOriginal?: (source: string) => string;
  /** Lower for a source that is better to cite. */
  getRank?: (source: string) => number;
}

const MIN_OVERLAP = 0.8;
/** Longer claims are merged only when they are the same text. */
const MAX_CLAIM_CHARACTERS = 2000;

/**
 * Merges duplicate findings into one, cited from the best source, at the index of the first. `alsoIn` has one citation
 * for each further independent source. Findings that differ in a number or a negation are never merged.
 */
export function mergeFindings(
  findings: Finding[],
  { same = [], getOriginal = (source) => source, getRank = () => 0 }: MergeOptions = {},
): { findings: Finding[]; retainedIds: Map<string, string> } {
  const entries = findings.map((finding) => {
    const claim = normalizeClaim(finding.claim.length > MAX_CLAIM_CHARACTERS ? "" : finding.claim);
    return { finding, claim, group: [finding] };
  });
  // Only group leaders are compared, so that small differences cannot accumulate transitively.
  const leaders = new Map(entries.map((entry) => [entry.finding.id, entry]));
  const mergeGroups = (oneId: string, otherId: string, isSame: typeof isNearDuplicate): void => {
    const [leader, other] = [leaders.get(oneId), leaders.get(otherId)];
    if (!leader || !other || leader === other || !isSame(leader.claim, other.claim)) return;
    for (const member of other.group.splice(0)) {
      leader.group.push(member);
      leaders.set(member.id, leader);
    }
  };
  for (const [first = "", ...rest] of groupByKey(findings.map(({ claim, id }) => [claim, id])).values())
    for (const id of rest) mergeGroups(first, id, () => true);
  for (const { one, other } of findRelatedPairs(entries, ({ claim }) => getSimilarityKeys(claim), MIN_OVERLAP))
    mergeGroups(one.finding.id, other.finding.id, isNearDuplicate);
  for (const [first = "", ...rest] of same) for (const id of rest) mergeGroups(first, id, mayBeDuplicate);

  const retainedIds = new Map<string, string>();
  const merged = entries.flatMap(({ finding: first, group }): Finding[] => {
    const [best, ...others] = group.toSorted((one, other) => getRank(one.source) - getRank(other.source));
    if (!best) return [];
    for (const { id } of group) retainedIds.set(id, best.id);
    const independent = new Map<string, Citation>();
    for (const { source, quote } of [best, ...others, ...group.flatMap(({ alsoIn }) => alsoIn)])
      if (!independent.has(getOriginal(source))) independent.set(getOriginal(source), { source, quote });
    const confidence = group.reduce((max, each) => Math.max(max, each.confidence), 0);
    return [{ ...best, subtopic: first.subtopic, confidence, alsoIn: [...independent.values()].slice(1) }];
  });
  return { findings: merged, retainedIds };
}

interface CompileOptions extends AnalysisOptions {
  question: string;
  loadText(document: string): Promise<string>;
}

/** Rates the sources, merges duplicates, and lists entities and conflicts. All model calls run concurrently. */
export async function compileFindings(tree: ResearchTree, options: CompileOptions): Promise<ResearchFindings> {
  const { question, lang, budgetedModel } = options;
  const profiles: SourceProfile[] = [];
  for (const source of tree.sources)
    profiles.push(buildSourceProfile({ ...source, text: await options.loadText(source.document) }));

  // Calls start in order of importance, in case the token budget is exhausted.
  const distinct = mergeFindings(tree.findings).findings;
  const [relations, rated, entities] = await Promise.all([
    budgetedModel && generateRelations(distinct, budgetedModel, lang),
    rateSources(profiles, options),
    findEntities(distinct, budgetedModel),
  ]);

  const sources = tree.sources.flatMap((source, index) =>
    rated[index] ? { ...source, rating: rated[index].rating } : [],
  );
  const originals = new Map(sources.map(({ id }, index) => [id, sources[rated[index]?.original ?? index]?.id]));
  const getOriginal = (id: string): string => originals.get(id) ?? id;
  const ranks = new Map(
    sources.map(({ id, rating }) => [id, GRADES.indexOf(rating.grade) + (getOriginal(id) === id ? 0 : 0.5)]),
  );
  const disputed = new Set(relations?.conflicts.flatMap((conflict) => conflict.findings));
  const { findings, retainedIds } = mergeFindings(tree.findings, {
    same: relations?.same.filter((ids) => ids.filter((id) => disputed.has(id)).length < 2),
    getOriginal,
    getRank: (id) => ranks.get(id) ?? 0,
  });

  const remapIds = <Item extends { findings: string[] }>(item: Item): Item => ({
    ...item,
    findings: [...new Set(item.findings.map((id) => retainedIds.get(id) ?? id))],
  });
  const modelConflicts = relations?.conflicts.map(remapIds).filter((conflict) => conflict.findings.length > 1);
  const conflicts = findConflicts(findings, lang, modelConflicts);
  return { ...tree, version: 1, question, lang, sources, findings, entities: entities.map(remapIds), conflicts };
}

/** Runs `compileFindings` for a task. Where the budget is exhausted or a reply is invalid, rules decide alone. */
export async function processFindings(
  { store, task, models, reportProgress }: ResearchContext,
  tree: ResearchTree,
): Promise<{ research: ResearchFindings; isCutShort: boolean }> {
  const { question, lang } = task.data;
  const failures = new Set(tree.failures);
  let isCutShort = false;
  const budgetedModel: BudgetedModel | null = models && {
    contextTokens: models.contextTokens,
    async generateObject(call) {
      try {
        const reply = await catchBudgetError(models.generateObject(call));
        isCutShort ||= reply === null;
        return reply;
      } catch (error) {
        // A resume can retry an outage, but an invalid reply would block the task permanently.
        if (getRawReply(error) === undefined) throw error;
        failures.add(messages.byRulesAlone[resolveMessageLanguage(lang)]);
        await reportProgress(getLocalizedMessage(error), { warning: true });
        return null;
      }
    },
  };
  const loadText = async (document: string): Promise<string> => (await store.documents.get<Source>(document)).text;
  const research = await compileFindings(tree, { question, lang, budgetedModel, loadText });
  const { findings, sources, conflicts } = research;
  const mergedCount = tree.findings.length - findings.length;
  await reportProgress(messages.compiled(findings.length, mergedCount, sources.length, conflicts.length));
  return { research: { ...research, failures: [...failures] }, isCutShort };
}
