import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import { CallsheetError, getLocalizedMessage } from "../../messages/callsheet-error.ts";
import { gatherMessages as messages } from "../../messages/research.ts";
import { waitForAll } from "../../models/metered-calls.ts";
import { ZERO_USAGE } from "../../models/token-budget.ts";
import { getCurrentDate } from "../../retrieval/corpus/local-corpus.ts";
import type { Source } from "../../sources/source.ts";
import { computeHash } from "../../store/documents.ts";
import { sumValues } from "../../text/counts.ts";
import { allocateBudget, type WorkerBudget } from "../budget.ts";
import { catchBudgetError, type ResearchContext } from "../context.ts";
import { selectBestPassages } from "../extractive/rank-passages.ts";
import { formatQuoteText } from "../findings/quotes.ts";
import { hasPromptInjection } from "../findings/rate-sources.ts";
import type { QueryNode, ResearchTree } from "../findings/schema.ts";
import { buildSourceQuery } from "../plan.ts";
import { openSearchScope } from "../search-scope.ts";
import { LIMITS_BY_DEPTH } from "../task-data.ts";
import { applyRoundResults, type QueryResult } from "./research-tree.ts";
import { runResearcher } from "./researcher.ts";
import {
  buildRetrievalResult,
  fetchSearchResults,
  type GatherState,
  getSourceMetadata,
  type RetrievalCounts,
  type RetrievalResult,
  type RoundContext,
} from "./retrieval.ts";

const GATHER_STATE_KEY = "gathering";
const INITIAL_STATE: GatherState = { attempt: 0, read: [], lacksTools: false };

interface QueryOutcome extends QueryResult, RetrievalCounts {
  lacksTools?: boolean;
  /** The budget did not cover its researcher. */
  isUnfunded?: boolean;
  /** The error that its researcher failed with. */
  error?: CallsheetError;
}

/** Runs the open query nodes concurrently and opens their follow-ups. Gathering ends unless `hasFollowUps`. */
export async function runRound(
  context: ResearchContext,
  initialTree: ResearchTree,
): Promise<{ tree: ResearchTree; hasFollowUps: boolean; isCutShort: boolean }> {
  const { task, responseCache, reportProgress } = context;
  const tree = reopenIfEmpty(initialTree);
  const openNodes = tree.lines.filter(({ state }) => state === "open");
  if (openNodes.length === 0) return { tree, hasFollowUps: false, isCutShort: false };

  // Every search and fetch of the round adds a listener to this signal.
  const signal = AbortSignal.any([context.signal]);
  setMaxListeners(Infinity, signal);
  const state = (await responseCache.get<GatherState>(GATHER_STATE_KEY)) ?? INITIAL_STATE;
  const round = { ...context, signal, tree, state, scope: await openSearchScope({ ...context, signal }) };
  const skipped = round.scope.skipped.filter((reason) => !tree.failures.includes(reason));
  for (const reason of skipped) await reportProgress(reason, { warning: true });

  const { maxWorkers, rounds } = LIMITS_BY_DEPTH[task.data.depth];
  const roundIndex = Math.max(...openNodes.map((node) => node.round));
  const remainingRounds = task.data.sentBack ? 0 : Math.max(0, rounds - roundIndex);
  const outcomes = await runQueryNodes(round, openNodes, remainingRounds);
  // A prompt injection is not evidence, and a report that quoted it would pass it to the next reader.
  for (const outcome of outcomes) outcome.evidence = outcome.evidence.filter(({ quote }) => !hasPromptInjection(quote));
  const isCutShort = outcomes.length < openNodes.length || outcomes.some(({ isUnfunded }) => isUnfunded);
  const failures = [...new Set([...tree.failures, ...skipped, ...outcomes.flatMap((each) => each.failures)])];
  const next = applyRoundResults({ ...tree, failures }, outcomes, isCutShort || remainingRounds === 0 ? 0 : maxWorkers);
  await assertHasFindings(round, next, outcomes);

  const read = [...new Set([...state.read, ...outcomes.flatMap((each) => each.read)])];
  const lacksTools = state.lacksTools || (outcomes.length > 1 && outcomes.every((each) => each.lacksTools));
  await responseCache.set(GATHER_STATE_KEY, { ...state, read, lacksTools } satisfies GatherState);

  const states = next.lines.flatMap((node) => (openNodes.some(({ id }) => id === node.id) ? node.state : []));
  const counts = {
    round: roundIndex + 1,
    findings: next.findings.length - tree.findings.length,
    pruned: states.filter((each) => each === "pruned").length,
    merged: states.filter((each) => each === "merged").length,
    opened: next.lines.length - tree.lines.length,
  };
  if (outcomes.length > 0) await reportProgress(messages.roundEnded(counts));
  if (isCutShort) await reportProgress(messages.outOfBudget, { warning: true });
  return { tree: next, hasFollowUps: counts.opened > 0, isCutShort };
}

/** After the user drops every subtopic that had findings, reopens the other root nodes so that they can reuse them. */
function reopenIfEmpty(tree: ResearchTree): ResearchTree {
  if (tree.findings.length > 0 || tree.lines.some(({ state }) => state === "open")) return tree;
  const isRoot = ({ parents, subtopic }: QueryNode): boolean =>
    parents.length === 0 && tree.subtopics.includes(subtopic);
  return { ...tree, lines: tree.lines.map((node) => (isRoot(node) ? { ...node, state: "open" } : node)) };
}

/** Throws the model error if it caused an empty round; otherwise, if `next` has no findings, an error that says why. */
async function assertHasFindings(round: RoundContext, next: ResearchTree, outcomes: QueryOutcome[]): Promise<void> {
  const errors = outcomes.flatMap(({ error }) => error ?? []);
  const isEmpty = next.findings.length === 0;
  // Nodes that fail again after a resume are abandoned, or they could block the report indefinitely.
  const isModelDown = errors.length > 1 && errors.length === outcomes.length && !round.isResumed;
  if (errors[0] && (isEmpty || isModelDown)) throw errors[0];
  if (!isEmpty) return;

  await round.responseCache.set(GATHER_STATE_KEY, { ...round.state, attempt: round.state.attempt + 1 });
  const summary = {
    queries: [...new Set(outcomes.map(({ queryNode }) => queryNode.query))],
    searchers: round.scope.searchers.map(({ name }) => name),
    ...sumRetrievalCounts(outcomes),
    failures: next.failures,
  };
  throw new CallsheetError("source", messages.nothingFound(summary));
}

/** Returns outcomes in the order of `nodes`. A follow-up that the budget does not cover has no outcome. */
async function runQueryNodes(
  round: RoundContext,
  nodes: QueryNode[],
  remainingRounds: number,
): Promise<QueryOutcome[]> {
  const { models, tokenBudget, task, responseCache } = round;
  // A node that completed before a crash or a pause is not run again.
  const cached = await Promise.all(
    nodes.map((node) => responseCache.get<QueryOutcome>(`${buildCacheKey(round, node)} outcome`)),
  );
  const unfinished = nodes.filter((_, index) => !cached[index]);
  const queries = unfinished.map(({ query }) => query);
  if (round.isResumed) await round.reportProgress(messages.recap(nodes.length - unfinished.length, queries));

  const request = { step: "gather", inputTokens: 0, neededTokens: 0, requestedTokens: Infinity };
  const reservation = await catchBudgetError(tokenBudget.reserve(request));
  reservation?.settle(ZERO_USAGE);
  const { fundedCount, ...workerBudget } = allocateBudget({
    remainingTokens: reservation?.outputTokens ?? 0,
    queryCount: unfinished.length,
    remainingRounds,
    contextTokens: models?.contextTokens ?? 0,
  });
  const limit = pLimit(LIMITS_BY_DEPTH[task.data.depth].maxWorkers);
  const pending = nodes.map(async (queryNode, index) => {
    if (cached[index]) return { ...cached[index], queryNode };
    const isFunded = unfinished.indexOf(queryNode) < fundedCount;
    // An unfunded root node, which the plan or the user requested, still runs without the model.
    if (models && !isFunded && queryNode.parents.length > 0) return [];
    return limit(() => runQueryNode(round, queryNode, isFunded ? workerBudget : null));
  });
  // No researcher outlives the round, even one that is being aborted.
  return (await waitForAll(pending)).flat();
}

function buildCacheKey({ state }: RoundContext, { id, query }: QueryNode): string {
  return `${id} ${computeHash(JSON.stringify([query, state.attempt])).slice(0, 8)}`;
}

/** Runs a node, by ranking alone if it has no `budget`. Source and model failures are in the outcome; an abort rejects. */
async function runQueryNode(round: RoundContext, node: QueryNode, budget: WorkerBudget | null): Promise<QueryOutcome> {
  const { reportProgress, responseCache } = round;
  const worker = round.localize(messages.worker(node.id, node.role));
  await reportProgress(messages.searching(node.query), { worker });
  const outcome = (budget && (await extractByModel(round, node, budget))) ?? (await extractByRanking(round, node));
  round.signal.throwIfAborted();
  if (!outcome.hasFailed) await responseCache.set(`${buildCacheKey(round, node)} outcome`, outcome);
  for (const failure of outcome.failures) await reportProgress(failure, { worker, warning: true });
  await reportProgress(messages.found(outcome.evidence.length, outcome.read.length), { worker });
  return outcome;
}

/** Null if there is no model, or the token budget is exhausted. */
async function extractByModel(
  round: RoundContext,
  queryNode: QueryNode,
  budget: WorkerBudget,
): Promise<QueryOutcome | null> {
  const { models, responseCache } = round;
  if (!models) return null;
  const key = buildCacheKey(round, queryNode);
  const saved = await responseCache.get<{ allowance: WorkerBudget; notebook: RetrievalResult[] }>(key);
  const { allowance: workerBudget = budget, notebook: history = [] } = saved ?? {};
  const saveHistory = (): Promise<void> => responseCache.set(key, { allowance: workerBudget, notebook: history });
  if (!saved) {
    const fetchResult = await fetchInitialSources(round, queryNode);
    if (!fetchResult.isSearched) return { ...createOutcome(queryNode, [fetchResult]), hasFailed: true };
    const options = { call: "", query: queryNode.query, tokens: workerBudget.passageTokens, history };
    history.push(buildRetrievalResult(round, fetchResult, options));
    await saveHistory();
  }
  try {
    const researcher = { ...round, models, queryNode, key, workerBudget, history, saveHistory };
    const result = await catchBudgetError(runResearcher(researcher));
    return result && { ...createOutcome(queryNode, history), ...result };
  } catch (error) {
    if (!(error instanceof CallsheetError)) throw error;
    const outcome = { ...createOutcome(queryNode, history), hasFailed: true, error };
    outcome.failures.push(round.localize(messages.researcherFailed(queryNode.query, getLocalizedMessage(error))));
    return outcome;
  }
}

async function extractByRanking(round: RoundContext, queryNode: QueryNode): Promise<QueryOutcome> {
  const { fetchedSources, isSearched, ...counts } = await fetchInitialSources(round, queryNode);
  const evidence = selectBestPassages(queryNode.query, fetchedSources).map(({ fetchedSource, ...passage }) => {
    return { ...passage, source: getSourceMetadata(fetchedSource), claim: formatQuoteText(passage) };
  });
  return { ...createOutcome(queryNode, [counts]), evidence, hasFailed: !isSearched, isUnfunded: round.models !== null };
}

/** The search results, after the user-added sources that the node was created for, which are read regardless of rank. */
async function fetchInitialSources(round: RoundContext, queryNode: QueryNode): ReturnType<typeof fetchSearchResults> {
  const { question, sources } = round.task.data;
  const fetchResult = await fetchSearchResults(round, queryNode);
  const added = sources.filter(({ title }) => buildSourceQuery(title, question) === queryNode.query);
  const addedSources = added.map(async ({ document }) => {
    return { source: await round.store.documents.get<Source>(document), document, readOn: getCurrentDate(), links: [] };
  });
  const others = fetchResult.fetchedSources.filter(({ document }) => !added.some((each) => each.document === document));
  return { ...fetchResult, fetchedSources: [...(await Promise.all(addedSources)), ...others] };
}

function createOutcome(queryNode: QueryNode, counts: RetrievalCounts[]): QueryOutcome {
  return { queryNode, evidence: [], followUps: [], hasFailed: false, ...sumRetrievalCounts(counts) };
}

function sumRetrievalCounts(counts: RetrievalCounts[]): RetrievalCounts {
  return {
    read: [...new Set(counts.flatMap(({ read }) => read))],
    hits: sumValues(counts.map(({ hits }) => hits)),
    failures: counts.flatMap(({ failures }) => failures),
  };
}
