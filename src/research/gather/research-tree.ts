import { sumValues } from "../../text/counts.ts";
import { extractTerms } from "../../text/terms.ts";
import type { Citation, Finding, QueryNode, ResearchTree, SourceMetadata } from "../findings/schema.ts";

export const EMPTY_TREE: ResearchTree = { subtopics: [], lines: [], sources: [], findings: [], failures: [] };

/** A finding that has not been added to the research tree yet. */
export type NewFinding = Pick<Finding, "quote" | "claim" | "confidence" | "heading" | "header"> & {
  source: Omit<SourceMetadata, "id">;
};

/** A query that has no node yet. By default it is a root node for a general researcher. */
export type NewQuery = Pick<QueryNode, "subtopic" | "query"> & Partial<Pick<QueryNode, "role" | "parents">>;

/** The result of running one query node. */
export interface QueryResult {
  queryNode: QueryNode;
  evidence: NewFinding[];
  /** What to search for next, the most promising first. */
  followUps: string[];
  hasFailed: boolean;
}

/** A node that produced new findings, and the nodes of its round that were merged into it. */
interface NodeGroup {
  nodes: [QueryNode, ...QueryNode[]];
  citations: Citation[];
  followUps: string[];
}

/**
 * Applies a round's `results` to the tree. Each node is scored by its new findings. One with none is pruned, one that
 * overlaps an earlier node of the round is merged into it, and the best nodes share up to `width` follow-ups.
 */
export function applyRoundResults(before: ResearchTree, results: QueryResult[], width: number): ResearchTree {
  const [sources, findings] = [[...before.sources], [...before.findings]];
  const groups: NodeGroup[] = [];
  const scoredNodes = new Map<string, QueryNode>();

  for (const { queryNode, evidence, followUps, hasFailed } of results) {
    const { subtopic, query } = queryNode;
    const previousCount = findings.length;
    const citations = evidence.map(({ source: metadata, ...fields }): Citation => {
      let source = sources.find(({ document }) => document === metadata.document);
      if (!source) sources.push((source = { id: generateNextId("s", sources), ...metadata }));
      const id = generateNextId("f", findings);
      const finding = { ...fields, id, source: source.id, subtopic, readOn: source.readOn, alsoIn: [] };
      if (!containsCitation(findings, finding)) findings.push(finding);
      return finding;
    });
    const score = findings.length - previousCount;
    const overlappingGroup = groups.find(
      (group) =>
        hasQuery(group.nodes, query) ||
        citations.filter((citation) => containsCitation(group.citations, citation)).length > citations.length / 2,
    );
    const state = hasFailed ? "failed" : overlappingGroup ? "merged" : score > 0 ? "followed" : "pruned";
    const scored: QueryNode = { ...queryNode, state, score };
    scoredNodes.set(scored.id, scored);
    if (state === "followed") groups.push({ nodes: [scored], citations, followUps: [...followUps] });
    if (state !== "merged" || !overlappingGroup) continue;
    overlappingGroup.nodes.push(scored);
    overlappingGroup.citations.push(...citations);
    overlappingGroup.followUps.push(...followUps);
  }

  const queries = rankFollowUps(groups, before.lines).slice(0, width);
  const parentIds = new Set(queries.flatMap(({ parents }) => parents));
  const lines = before.lines
    .map((node) => scoredNodes.get(node.id) ?? node)
    .map((node): QueryNode =>
      node.state === "followed" && parentIds.has(node.id) ? { ...node, state: "deepened" } : node,
    );
  const round = Math.max(...results.map(({ queryNode }) => queryNode.round)) + 1;
  return addQueryNodes({ ...before, lines, sources, findings }, queries, round);
}

/** Follow-up queries that are not in `earlier`, best first. A group's nth follow-up gets 1/n of its score. */
function rankFollowUps(groups: NodeGroup[], earlier: QueryNode[]): Required<NewQuery>[] {
  const candidates = groups.flatMap(({ nodes, followUps }) =>
    followUps
      .filter((query) => !hasQuery(earlier, query))
      .map((query, rank) => ({ query, nodes, priority: sumValues(nodes.map(({ score }) => score)) / (rank + 1) })),
  );
  const queries: Required<NewQuery>[] = [];
  for (const { query, nodes } of candidates.sort((one, other) => other.priority - one.priority)) {
    const duplicate = queries.find((each) => hasQuery([each], query));
    const parents = [...new Set([...(duplicate?.parents ?? []), ...nodes.map(({ id }) => id)])];
    if (duplicate) duplicate.parents = parents;
    else queries.push({ subtopic: nodes[0].subtopic, role: nodes[0].role, query, parents });
  }
  return queries;
}

/** Returns the tree with an open node for each of `queries`. */
export function addQueryNodes(tree: ResearchTree, queries: NewQuery[], round: number): ResearchTree {
  const lines = [...tree.lines];
  for (const { subtopic, query, role = "general", parents = [] } of queries)
    lines.push({ subtopic, query, role, id: generateNextId("l", lines), parents, round, state: "open", score: 0 });
  return { ...tree, lines, subtopics: [...new Set([...tree.subtopics, ...queries.map(({ subtopic }) => subtopic)])] };
}

export function getNextRound({ lines }: ResearchTree): number {
  return Math.max(-1, ...lines.map(({ round }) => round)) + 1;
}

/** Returns the tree with the nodes of the `dropped` subtopics pruned and their findings removed. */
export function removeSubtopics(tree: ResearchTree, dropped: string[]): ResearchTree {
  const findings = tree.findings.filter(({ subtopic }) => !dropped.includes(subtopic));
  const cited = new Set(findings.flatMap((finding) => [finding, ...finding.alsoIn]).map(({ source }) => source));
  return {
    ...tree,
    subtopics: tree.subtopics.filter((subtopic) => !dropped.includes(subtopic)),
    lines: tree.lines.map((node) => (dropped.includes(node.subtopic) ? { ...node, state: "pruned" } : node)),
    sources: tree.sources.filter(({ id }) => cited.has(id)),
    findings,
  };
}

/** Whether one of `nodes` has `query`, ignoring word order, case and inflection. */
export function hasQuery(nodes: { query: string }[], query: string): boolean {
  const normalizeQuery = (text: string): string => [...new Set(extractTerms(text))].sort().join(" ") || text;
  return nodes.some((node) => normalizeQuery(node.query) === normalizeQuery(query));
}

function containsCitation(citations: Citation[], { source, quote }: Citation): boolean {
  return citations.some((each) => each.source === source && each.quote.includes(quote));
}

function generateNextId(prefix: string, existing: { id: string }[]): string {
  return `${prefix}${existing.reduce((last, { id }) => Math.max(last, Number(id.slice(1)) || 0), 0) + 1}`;
}
