import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { ResearchTree } from "../../src/research/findings/schema.ts";
import {
  addQueryNodes,
  applyRoundResults,
  hasQuery,
  type NewFinding,
  type QueryResult,
  removeSubtopics,
} from "../../src/research/gather/research-tree.ts";
import { allocateBudget } from "../../src/research/budget.ts";

const SEEDED = { seed: 7, numRuns: 200 };
const EMPTY: ResearchTree = { subtopics: [], lines: [], sources: [], findings: [], failures: [] };

const createTree = (...queries: string[]) =>
  addQueryNodes(
    EMPTY,
    queries.map((query) => ({ subtopic: query, query, role: "general", parents: [] })),
    0,
  );

function createFinding(quote: string, document = "d"): NewFinding {
  const source = { title: document, origin: document, url: null, author: null, date: null, lang: "en" };
  return { quote, claim: quote, confidence: 1, source: { ...source, readOn: "2027-01-01", document } };
}

function round(tree: ResearchTree, width: number, ...results: [quotes: string[], followUps: string[]][]) {
  const queryResults = tree.lines
    .filter(({ state }) => state === "open")
    .map((line, index) => {
      const [quotes, followUps] = results[index]!;
      return { queryNode: line, evidence: quotes.map((quote) => createFinding(quote)), followUps, hasFailed: false };
    });
  return applyRoundResults(tree, queryResults, width);
}

const describeNodes = ({ lines }: ResearchTree) =>
  lines.map(({ query, state, score, parents }) => [query, state, score, ...parents].join(" "));

describe("the research tree", () => {
  it("deepens the best nodes and prunes those with no findings", () => {
    const after = round(
      createTree("tea", "rice", "salt"),
      2,
      [["A."], ["kettle"]],
      [
        ["B.", "C.", "D."],
        ["paddy", "husk"],
      ],
      [[], ["brine"]],
    );
    expect(describeNodes(after)).toEqual([
      "tea followed 1",
      "rice deepened 3",
      "salt pruned 0",
      "paddy open 0 l2",
      "husk open 0 l2",
    ]);
  });

  it("merges nodes with mostly the same evidence, keeping what either found", () => {
    const after = round(createTree("tea", "chai"), 4, [["A.", "B."], []], [["A.", "B.", "C."], ["spice"]]);
    expect(describeNodes(after)).toEqual(["tea deepened 2", "chai merged 1", "spice open 0 l1 l2"]);
    expect(after.findings.map(({ quote }) => quote)).toEqual(["A.", "B.", "C."]);
  });

  it("opens one node for a query that two nodes propose, and none for one that was searched", () => {
    const after = round(createTree("tea", "rice"), 4, [["A."], ["trade routes", "Rice"]], [["B."], ["Route of trade"]]);
    expect(describeNodes(after)).toEqual(["tea deepened 1", "rice deepened 1", "trade routes open 0 l1 l2"]);
  });

  it("prunes a follow-up that returns only existing findings", () => {
    const first = round(createTree("tea"), 4, [["A. B."], ["leaf"]]);
    expect(describeNodes(round(first, 4, [["B."], ["bud"]]))).toEqual(["tea deepened 1", "leaf pruned 0 l1"]);
  });

  const query = fc.subarray(["tea", "rice", "salt", "silk"], { minLength: 1 }).map((words) => words.join(" "));
  const findingFields = fc.tuple(fc.constantFrom("A.", "B.", "C.", "D.", "A. B."), fc.constantFrom("x", "y", "z"));
  const results = fc.record({
    evidence: fc.array(
      findingFields.map((each) => createFinding(...each)),
      { maxLength: 4 },
    ),
    followUps: fc.array(query, { maxLength: 2 }),
    hasFailed: fc.constant(false),
  });
  const rounds = fc.array(fc.array(results, { minLength: 6, maxLength: 6 }), { minLength: 1, maxLength: 4 });
  const histories = fc
    .tuple(fc.array(query, { minLength: 1, maxLength: 6 }), fc.nat(6), rounds)
    .map(([queries, width, roundResults]) => {
      let before = createTree(...queries);
      return roundResults.flatMap((each) => {
        const queryResults = before.lines
          .filter(({ state }) => state === "open")
          .map((line, index): QueryResult => ({ queryNode: line, ...each[index]! }));
        if (queryResults.length === 0) return [];
        const step = {
          before,
          copy: structuredClone(before),
          yields: queryResults,
          width,
          after: applyRoundResults(before, queryResults, width),
        };
        before = step.after;
        return step;
      });
    });

  it("loses no evidence, counts each finding once, and does not mutate its input", () => {
    fc.assert(
      fc.property(histories, (steps) => {
        for (const { before, copy, yields: queryResults, after } of steps) {
          expect(before).toEqual(copy);
          expect(after.findings.slice(0, before.findings.length)).toEqual(before.findings);
          expect(after.lines.reduce((sum, { score }) => sum + score, 0)).toBe(after.findings.length);
          expect(new Set(after.findings.map(({ source, quote }) => source + quote)).size).toBe(after.findings.length);
          for (const { quote, source } of queryResults.flatMap((each) => each.evidence)) {
            const { id } = after.sources.find(({ document }) => document === source.document)!;
            expect(after.findings.some((finding) => finding.source === id && finding.quote.includes(quote))).toBe(true);
          }
        }
      }),
      SEEDED,
    );
  });

  it("grows only from nodes with new findings, within its width, and never repeats a search", () => {
    fc.assert(
      fc.property(histories, (steps) => {
        for (const { before, width, after } of steps) {
          const opened = after.lines.slice(before.lines.length);
          expect(after.lines.filter(({ state }) => state === "open")).toEqual(opened);
          expect(opened.length).toBeLessThanOrEqual(width);
          expect(new Set(after.lines.map(({ id }) => id)).size).toBe(after.lines.length);
          for (const line of opened) {
            const parents = after.lines.filter(({ id }) => line.parents.includes(id));
            expect(parents.every((parent) => parent.round < line.round && parent.state !== "pruned")).toBe(true);
            expect(parents.some(({ state, score }) => state === "deepened" && score > 0)).toBe(true);
            expect(after.lines.filter((other) => hasQuery([other], line.query))).toEqual([line]);
          }
        }
      }),
      SEEDED,
    );
  });

  it("retains only the pruned nodes of a dropped subtopic", () => {
    fc.assert(
      fc.property(histories, (steps) => {
        const { after } = steps.at(-1)!;
        const dropped = after.subtopics[0]!;
        const { subtopics, lines, findings, sources } = removeSubtopics(after, [dropped]);
        expect([...subtopics, ...findings.map(({ subtopic }) => subtopic)]).not.toContain(dropped);
        expect(lines.every(({ subtopic, state }) => subtopic !== dropped || state === "pruned")).toBe(true);
        expect(new Set(sources.map(({ id }) => id))).toEqual(new Set(findings.map(({ source }) => source)));
      }),
      SEEDED,
    );
  });
});

describe("a round's worker budgets", () => {
  it("never exceed the remaining tokens, and reserve nothing for later rounds before each node's first step", () => {
    fc.assert(
      fc.property(
        fc.nat(300_000),
        fc.integer({ min: 1, max: 12 }),
        fc.nat(4),
        (remainingTokens, queryCount, remainingRounds) => {
          const now = allocateBudget({ remainingTokens, queryCount, remainingRounds, contextTokens: 8192 });
          const { fundedCount, passageTokens } = allocateBudget({
            remainingTokens,
            queryCount,
            remainingRounds: 0,
            contextTokens: 8192,
          });
          expect(now.fundedCount * now.tokens).toBeLessThanOrEqual(remainingTokens);
          expect(now).toMatchObject({ fundedCount, passageTokens });
        },
      ),
      SEEDED,
    );
  });
});
