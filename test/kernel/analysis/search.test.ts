// @module-tag slow
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { validateContracts } from "../../../src/kernel/index.ts";
import { buildRoutingScope, traceRule } from "../../../src/kernel/routes.ts";
import { createContractSet } from "./contract-set.ts";

const slices = {
  task: z
    .discriminatedUnion("kind", [
      z.object({ kind: z.literal("a"), phase: z.enum(["x", "y"]) }),
      z.object({ kind: z.literal("b"), phase: z.enum(["y", "z"]), note: z.string() }),
    ])
    .nullable(),
  bag: z.record(z.string(), z.unknown()),
};
const tasks = [
  null,
  ...["x", "y"].map((phase) => ({ kind: "a", phase })),
  ...["y", "z"].flatMap((phase) => ["", "n", "other"].map((note) => ({ kind: "b", phase, note }))),
];
const bags = [{}, { other: 1 }, ...["", 1, 2, { deep: 1 }, { deep: 2 }].map((key) => ({ key }))];
const kernels = [
  { fresh: true },
  { fresh: false },
  ...["c", "d", null].map((code) => ({ fresh: false, failure: { code } })),
];
const states = tasks.flatMap((task) => bags.flatMap((bag) => kernels.map((kernel) => ({ task, bag, kernel }))));

const values = {
  task: [null],
  "task.kind": ["a", "b", null],
  "task.phase": ["x", "y", "z", null],
  "task.note": ["", "n", null],
  bag: [],
  "bag.key": [1, null],
  "bag.key.deep": [1],
  "kernel.fresh": [true, false],
  "kernel.failure": [null],
  "kernel.failure.code": ["c"],
};
const entry = fc.oneof(
  ...Object.entries<unknown[]>(values).map(([path, named]) => {
    const simple = fc.constantFrom({ present: true }, { empty: true }, ...named);
    const lists = named.length > 1 ? [fc.record({ oneOf: fc.subarray(named, { minLength: 1 }) })] : [];
    return fc.tuple(fc.constant(path), fc.oneof(simple, ...lists));
  }),
);
const generateConditions = (maxLength: number) =>
  fc.array(entry, { maxLength }).map((entries) => Object.fromEntries(entries));
const trigger = fc.record({ priority: fc.nat(3), when: generateConditions(2), whenNot: generateConditions(1) });

function createSet(triggers: object[]) {
  const nodes = triggers.map((one, index) => [`n${index}`, { triggers: [one] }]);
  return createContractSet(Object.fromEntries(nodes), { slices, final: {} });
}

/** The nodes at the top in each state. */
function listTopNodes(triggers: object[]) {
  const { rules } = buildRoutingScope(createSet(triggers), "supervisor");
  return states.map((state) => {
    const matched = rules.filter((rule) => !traceRule(rule, state, "failure" in state.kernel).failed);
    return matched.filter((rule) => matched.every(({ priority }) => priority <= rule.priority)).map(({ node }) => node);
  });
}

function listReportedNodes(triggers: object[], rule: string) {
  const findings = validateContracts(createSet(triggers)).filter((finding) => finding.rule === rule);
  return new Set(findings.map(({ node }) => node));
}

test("contradictions, shadows and ties are exactly those that trying every state finds", () => {
  const counts = { contradictory: 0, shadowed: 0, tied: 0 };
  const property = fc.property(fc.array(trigger, { minLength: 2, maxLength: 7 }), (all) => {
    const possible = all.filter((one) => listTopNodes([one]).flat().length > 0);
    const contradictory = all.flatMap((one, index) => (possible.includes(one) ? [] : `n${index}`));
    expect(listReportedNodes(all, "contradictory-trigger")).toEqual(new Set(contradictory));

    const top = listTopNodes(possible);
    const winners = new Set(top.flat());
    const shadowed = new Set(possible.map((_, index) => `n${index}`).filter((node) => !winners.has(node)));
    const tied = new Set(top.filter((nodes) => nodes.length > 1).flat());
    expect(listReportedNodes(possible, "shadowed-trigger")).toEqual(shadowed);
    expect(listReportedNodes(possible, "tie-without-hint")).toEqual(tied);
    counts.contradictory += contradictory.length;
    counts.shadowed += shadowed.size;
    counts.tied += tied.size;
  });
  fc.assert(property, { seed: 7, numRuns: 150 });
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(30);
});
