import { CallsheetError } from "../../messages/callsheet-error.ts";
import { reportWritingMessages as messages } from "../../messages/findings.ts";
import { waitForAll } from "../../models/metered-calls.ts";
import { groupByKey } from "../../text/counts.ts";
import { resolveMessageLanguage } from "../../text/localized.ts";
import { catchBudgetError, type ResearchContext } from "../context.ts";
import { buildEvidenceBrief } from "../extractive/evidence-brief.ts";
import type { Conflict, ReportClaim, ReportDraft, ResearchFindings, ResearchTree } from "../findings/schema.ts";
import { addQueryNodes, getNextRound, hasQuery, type NewQuery } from "../gather/research-tree.ts";
import { findSource } from "../report/report-files.ts";
import { judgeDraft, type JudgeVerdict, type RedTeamReview, runRedTeamReview } from "./review-draft.ts";
import { getSoleSource, groupFindingsBySection, quoteFindings } from "./section-evidence.ts";
import { createVerifier, filterVerifiedFindings, type RuleVerdict } from "./verify-findings.ts";

/** A second pass divides the remaining budget. With fewer tokens than the first used, its report could be shorter. */
const MAX_SPENT_SHARE = 0.5;

type Verdict = RuleVerdict | JudgeVerdict;

/**
 * Returns only the verified findings and claims. Rule checks run first, then the judge and the red team concurrently.
 * `reopenedTree` is set if the red team requests another gather round.
 */
export async function verifyDraft(
  context: ResearchContext,
  unverifiedResearch: ResearchFindings,
  original: ReportDraft,
): Promise<{ research: ResearchFindings; draft: ReportDraft; isCutShort: boolean; reopenedTree?: ResearchTree }> {
  const { store, task, models } = context;
  const texts = new Map<string, string | undefined>();
  for (const source of unverifiedResearch.sources) texts.set(source.id, (await findSource(source, store))[0]?.text);
  const userText = [unverifiedResearch.question, ...task.instructions.map(({ text }) => text)].join("\n");
  const verifier = createVerifier(unverifiedResearch, texts, userText);
  const { research, getSubtopicTitle } = filterVerifiedFindings(unverifiedResearch, verifier);
  if (research.findings.length === 0) throw new CallsheetError("source", messages.noVerifiedFinding);
  const removed = unverifiedResearch.findings.length - research.findings.length;
  const unreviewed = !models && removed > 0 ? { ...buildEvidenceBrief(research), removed } : original;
  const sections = unreviewed.sections.map((section) => ({ ...section, title: getSubtopicTitle(section.title) }));
  if (!models) return { research, draft: { ...unreviewed, sections }, isCutShort: false };

  const findingsById = new Map(research.findings.map((finding) => [finding.id, finding]));
  const quoted = new Set(buildEvidenceBrief(research).summary.map((claim) => JSON.stringify(claim)));
  const classifyClaim = (claim: ReportClaim): Verdict => {
    const cited = claim.findings.flatMap((id) => findingsById.get(id) ?? []);
    if (cited.length < claim.findings.length) return "invented";
    return quoted.has(JSON.stringify(claim)) ? "copied" : verifier.classifyClaim(claim.text, cited);
  };
  const parts = listDraftClaims(original);
  const verdicts = new Map(parts.flat().map((claim) => [claim, classifyClaim(claim)]));
  const needsJudge = (claim: ReportClaim): boolean => verdicts.get(claim) === "plausible";
  const candidates = parts.flat().filter((claim) => needsJudge(claim) || hasPassed(verdicts.get(claim)));
  const unjudged = parts.map((claims) => claims.filter(needsJudge));
  const titles = sections.map(({ title }) => title);
  // The judge's calls come first, since no claim passes without them.
  const pendingVerdicts = judgeDraft(models, unjudged, research);
  const pendingReview = catchBudgetError(runRedTeamReview(models, candidates, titles, research));
  await waitForAll<unknown>([pendingVerdicts, pendingReview]);
  for (const [claim, verdict] of await pendingVerdicts) verdicts.set(claim, verdict);
  const review = await pendingReview;

  const questions = [...new Set(review?.gaps.map(({ question }) => question).filter(Boolean))];
  const openQuestions = questions.filter((question) => verifier.isSafe(question));
  const reviewed = { ...original, sections, openQuestions, removed: removed + questions.length - openQuestions.length };
  const draft = filterVerifiedDraft(reviewed, verdicts, research);
  const passedCount = [...verdicts.values()].filter(hasPassed).length;
  await context.reportProgress(messages.checked(passedCount, draft.unverified.length, draft.removed));

  const contradictions = review?.contradicted.filter(({ claim }) => hasPassed(verdicts.get(claim))) ?? [];
  const isCutShort = !review || [...verdicts.values()].includes("unjudged");
  const reopenedTree = review?.sendBack && !isCutShort ? await reopenTree(context, review.gaps) : undefined;
  return {
    research: { ...research, conflicts: addCounterEvidence(research, contradictions) },
    draft,
    isCutShort,
    reopenedTree,
  };
}

function hasPassed(verdict: Verdict | undefined): verdict is "copied" | "supported" {
  return verdict === "copied" || verdict === "supported";
}

/** The summary's claims, then each section's. */
function listDraftClaims({ summary, sections }: Pick<ReportDraft, "summary" | "sections">): ReportClaim[][] {
  return [summary, ...sections.map(({ paragraphs }) => paragraphs.flat())];
}

/** Returns `draft` with only the claims that passed. An emptied part falls back to its best quotations. */
function filterVerifiedDraft(
  draft: Required<ReportDraft>,
  verdicts: Map<ReportClaim, Verdict>,
  research: ResearchFindings,
): Required<ReportDraft> {
  const filterPassed = (claims: ReportClaim[]): ReportClaim[] => claims.filter((each) => hasPassed(verdicts.get(each)));
  const retained = filterPassed(draft.summary);
  const quoted = buildEvidenceBrief(research).summary;
  // The first sentence is the answer: if it was rejected, the best quotation replaces it.
  if (retained.length > 0) quoted.splice(retained[0] === draft.summary[0] ? 0 : 1);
  const summary = [...quoted, ...retained.filter(({ text }) => !quoted.some((each) => each.text === text))];
  const sections = groupFindingsBySection(research).map(({ title, findings }) => {
    const drafted = draft.sections.flatMap((section) => (section.title === title ? section.paragraphs : []));
    const paragraphs = drafted.map(filterPassed).filter((claims) => claims.length > 0);
    return { title, paragraphs: paragraphs.length > 0 ? paragraphs : quoteFindings(findings) };
  });

  const language = resolveMessageLanguage(research.lang);
  const claims = listDraftClaims({ summary, sections }).flat();
  const printedTexts = new Set(claims.map(({ text }) => text));
  const reasons = new Map<string, string>();
  let { removed } = draft;
  for (const [{ text }, verdict] of verdicts) {
    if (verdict === "invented") removed++;
    else if (!hasPassed(verdict) && !printedTexts.has(text))
      reasons.set(text, messages.reasons[verdict === "plausible" ? "unjudged" : verdict][language]);
  }
  const unverified = Array.from(reasons, ([text, reason]) => ({ text, reason }));

  // Each source, lowest grade first, gets an open question that lists the claims supported only by it.
  const textsBySource = groupByKey(claims.map((claim) => [getSoleSource(claim, research), claim.text]));
  const questions = research.sources
    .filter(({ id }) => textsBySource.has(id))
    .sort((one, other) => other.rating.grade.localeCompare(one.rating.grade))
    .map(
      ({ id, title, rating }) => messages.oneSource(title, rating.grade, [...new Set(textsBySource.get(id))])[language],
    );
  return { summary, sections, unverified, openQuestions: [...draft.openQuestions, ...questions], removed };
}

/** Counter-evidence becomes a conflict, which every report prints. */
function addCounterEvidence(research: ResearchFindings, contradictions: RedTeamReview["contradicted"]): Conflict[] {
  const conflicts = [...research.conflicts];
  for (const { claim, finding } of contradictions) {
    const isKnown = conflicts.some(
      ({ findings }) => findings.includes(finding) && claim.findings.some((id) => findings.includes(id)),
    );
    const about = messages.counterEvidence(claim.text)[resolveMessageLanguage(research.lang)];
    if (!isKnown) conflicts.push({ about, findings: [...claim.findings, finding] });
  }
  return conflicts;
}

/** The research tree with an open node for each new query of `gaps`; undefined if another round is not allowed. */
async function reopenTree(context: ResearchContext, gaps: NewQuery[]): Promise<ResearchTree | undefined> {
  const { inquiry: treeDocument, sentBack, cutShort } = context.task.data;
  const { inputTokens, outputTokens } = context.tokenBudget.usage;
  const isAffordable = cutShort.length === 0 && inputTokens + outputTokens <= MAX_SPENT_SHARE * context.maxTokens;
  if (!treeDocument || sentBack || !isAffordable) return undefined;

  const tree = await context.store.documents.get<ResearchTree>(treeDocument);
  const queries = gaps
    .filter(({ query }, index) => query && !hasQuery([...tree.lines, ...gaps.slice(0, index)], query))
    .map((gap): NewQuery => ({ ...gap, role: "cross-checking" }));
  if (queries.length === 0) return undefined;
  await context.reportProgress(messages.sentBack(queries.map(({ query }) => query)));
  return addQueryNodes(tree, queries, getNextRound(tree));
}
