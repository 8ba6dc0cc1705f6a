import { describe, expect, test } from "vitest";
import { z } from "zod";
import { assertValid, buildGraph, type ContractSet, explain, validateContracts } from "../../../src/kernel/index.ts";
import { cafe, openCafe, pay } from "../cafe.ts";
import { createContractSet, createTrigger } from "./contract-set.ts";

const listFindings = (set: ContractSet, rule: string) =>
  validateContracts(set).filter((finding) => finding.rule === rule);
const createNodeSet = (node: object, options?: object) => createContractSet({ a: node }, options);
const createRootOptions = (supervisor: object, others = {}) => ({ supervisors: { supervisor, ...others } });
const grouped = createRootOptions({ handsOverTo: ["side"] }, { side: {} });
const side = { supervisor: "side" };
const failed = { "kernel.failure": { present: true } };
const others = { rest: createTrigger({ "task.phase": { oneOf: ["draft", "edit"] } }) };
const speaking = createContractSet({ ...others, a: createTrigger({ "task.phase": "speak" }) });

// The rule, a value that its message names, contracts in which it fires, and a near miss.
// prettier-ignore
const cases: [string, string, ContractSet, ContractSet][] = [
  ["unknown-slice", '"task"', createNodeSet({ reads: ["tsak"] }), createNodeSet({ reads: ["task"] })],
  ["unknown-slice", '"notes"', createNodeSet({ writes: ["note"] }), createNodeSet({ writes: ["response"] })],
  ["unknown-slice", "provided", createNodeSet({}, { provided: ["note"] }), createNodeSet({}, { provided: ["notes"] })],
  ["unknown-path", '"phase"', createNodeSet(createTrigger({ "task.phse": "edit" })), createNodeSet(createTrigger({ "task.phase": "edit" }))],
  ["unknown-path", "notes.tags.x", createNodeSet(createTrigger({ "notes.tags.x.y": 1 })), createNodeSet(createTrigger({ "notes.extra.x.y": 1 }))],
  ["unknown-path", "constructor", createNodeSet(createTrigger({ constructor: 1 })), createNodeSet(createTrigger({ task: null }))],
  ["unknown-path", "task.stage", createNodeSet({}, { final: { "task.stage": ["done"] } }), createNodeSet({})],
  ["unknown-service", '"clock"', createNodeSet({ services: ["clok"] }), createNodeSet({ services: ["clock"] })],
  ["unknown-supervisor", '"side"', createNodeSet({ supervisor: "sid" }, grouped), createNodeSet(side, grouped)],
  ["unknown-supervisor", '"side"', createNodeSet({}, createRootOptions({ handsOverTo: ["side"] })), createNodeSet({}, grouped)],
  ["unknown-fallback", '"a"', createNodeSet({}, createRootOptions({ fallback: "aa" })), createNodeSet({}, createRootOptions({ fallback: "a" }))],
  ["unknown-fallback", "handsOverTo", createNodeSet({}, createRootOptions({ handsOverTo: ["side"] }, { side: { fallback: "a" } })), createNodeSet(side, createRootOptions({ handsOverTo: ["side"], fallback: "a" }, { side: {} }))],
  ["impossible-value", '"draft"', createNodeSet(createTrigger({ "task.phase": { oneOf: ["edit", "drfat"] } })), createNodeSet(createTrigger({ "task.phase": null }))],
  ["impossible-value", "integer", createNodeSet(createTrigger({ "notes.level": 4 })), createNodeSet(createTrigger({ "notes.level": 3 }))],
  ["impossible-value", "notes.flag", createNodeSet(createTrigger({ "notes.flag": null })), createNodeSet(createTrigger({ "notes.tags.x": null }))],
  ["impossible-value", '"over"', createNodeSet({}, { final: { "task.phase": ["over"] } }), createNodeSet({})],
  ["malformed-condition", "{ empty: true }", createNodeSet(createTrigger({ task: { present: false } })), createNodeSet(createTrigger({ task: { present: true } }))],
  ["malformed-condition", "oneOf", createNodeSet(createTrigger({ "task.kind": ["talk"] })), createNodeSet(createTrigger({ "task.kind": { oneOf: ["talk"] } }))],
  ["malformed-condition", '"whenNot"', createNodeSet({ triggers: [{ when_not: {} }] }), createNodeSet({ triggers: [{ whenNot: {} }] })],
  ["malformed-condition", "priority", createNodeSet(createTrigger({}, NaN)), createNodeSet(createTrigger({}, -1))],
  ["duplicate-name", '"a"', createContractSet({ a: {}, b: { name: "a" } }), createContractSet({ a: {}, A: {} })],
  ["duplicate-name", '"wait"', createContractSet({ wait: {} }), createContractSet({ waiting: {} })],
  ["duplicate-name", '"task"', createContractSet({ task: {} }), createContractSet({ tasks: {} })],
  ["duplicate-name", '"side"', createContractSet({ side: {} }, grouped), createContractSet({ side: {} })],
  ["duplicate-name", '"make"', createContractSet({ make: {} }, { inputs: { make: z.string() } }), createContractSet({ stop: {} })],
  ["no-trigger", "fallback", createNodeSet({ triggers: [] }), createNodeSet({ triggers: [] }, createRootOptions({ fallback: "a" }))],
  ["reserved-write", "receive", createNodeSet({ writes: ["request"] }), createNodeSet({ reads: ["request"] })],
  ["reserved-write", "kernel", createNodeSet({ writes: ["kernel"] }), createNodeSet({ reads: ["kernel"] })],
  ["reserved-write", "response.text", createNodeSet({ writes: ["messages"] }), createNodeSet({ writes: ["response"] })],
  ["unreachable-supervisor", '"side"', createNodeSet({}, createRootOptions({}, { side: { handsOverTo: ["supervisor"] } })), createNodeSet({}, createRootOptions({ handsOverTo: ["mid"] }, { mid: { handsOverTo: ["side"] }, side: {} }))],
  ["contradictory-trigger", 'task.kind = "essay"', createNodeSet(createTrigger({ "notes.flag": true, "task.kind": "essay", "task.phase": "speak" })), createNodeSet(createTrigger({ "task.kind": "talk", "task.phase": "speak" }))],
  ["contradictory-trigger", "task.phase", createNodeSet(createTrigger({ task: { empty: true }, "task.phase": "edit" })), createNodeSet(createTrigger({ task: { empty: true }, "task.phase": null }))],
  ["contradictory-trigger", "kernel.fresh", createNodeSet(createTrigger({ ...failed, "kernel.fresh": true })), createNodeSet(createTrigger({ ...failed, "kernel.fresh": false }))],
  ["contradictory-trigger", "notes.level", createNodeSet({ triggers: [{ whenNot: { "notes.level": { oneOf: [1, 2, 3] } } }] }), createNodeSet({ triggers: [{ whenNot: { "notes.level": { oneOf: [1, 2] } } }] })],
  ["shadowed-trigger", '"b"', createContractSet({ a: createTrigger({ "task.phase": "speak" }), b: createTrigger({ "task.kind": "talk" }, 1) }), createContractSet({ a: createTrigger({ "task.phase": "draft" }), b: createTrigger({ "task.kind": "talk" }, 1) })],
  ["shadowed-trigger", '"c"', createContractSet({ a: {}, b: createTrigger({ "notes.flag": true }, 1), c: createTrigger({ "notes.flag": false }, 1) }), createContractSet({ a: {}, b: createTrigger({ "task.kind": "talk" }, 1), c: createTrigger({ "task.kind": "essay" }, 1) })],
  ["shadowed-trigger", '"b"', createContractSet({ a: createTrigger(failed), b: createTrigger(failed, 1) }), createContractSet({ a: createTrigger(failed), b: createTrigger({}, 1) })],
  ["shadowed-trigger", '"b"', createContractSet({ a: createTrigger({ task: null }, 0, side), b: createTrigger({ task: null }, 1) }, grouped), createContractSet({ a: createTrigger({ task: null }, 0, side), b: createTrigger({ task: null }, 1), door: createTrigger({ "task.kind": "talk" }, 0, side) }, grouped)],
  ["tie-without-hint", '"b"', createContractSet({ a: {}, b: { triggers: [{ hint: "B" }] } }), createContractSet({ a: { triggers: [{ hint: "A" }] }, b: { triggers: [{ hint: "B" }] } })],
  ["tie-without-hint", "hint", createContractSet({ a: createTrigger({ "task.kind": "talk" }), b: { triggers: [{ when: { "notes.flag": true }, hint: "B" }] } }), createContractSet({ a: createTrigger({ "task.kind": "talk" }), b: createTrigger({ "notes.flag": true }), c: createTrigger({ "task.kind": "talk", "notes.flag": true }, 1) })],
  ["unhandled-phase", '"speak"', createContractSet(others), speaking],
  ["unhandled-phase", '"speak"', createContractSet(others), createContractSet(others, { final: { "task.phase": ["done", "speak"] } })],
  ["unhandled-phase", '"speak"', createContractSet({ ...others, a: createTrigger({ "task.phase": "speak", "kernel.fresh": true }) }), speaking],
  ["unhandled-phase", '"speak"', createContractSet({ ...others, a: createTrigger({ "task.phase": "speak", ...failed }) }), speaking],
  ["unhandled-phase", '"speak"', createContractSet({ ...others, a: createTrigger({ "request.intent": "stop" }, 100), b: createTrigger({ "task.status": "paused" }) }), createContractSet({ ...others, a: createTrigger({ "task.kind": "talk", "task.status": "active" }) })],
  ["unhandled-phase", '(task.kind = "talk") is "draft"', createContractSet({ a: createTrigger({ "task.kind": "essay", "task.phase": "draft" }), b: createTrigger({ "task.phase": { oneOf: ["edit", "speak"] } }) }), createNodeSet(createTrigger({ task: { present: true } }))],
  ["unhandled-phase", "notes.flag is false", createNodeSet(createTrigger({ task: { present: true } }), { final: { "notes.flag": [true] } }), createNodeSet({}, { final: { "notes.flag": [true] } })],
  ["endless-trigger", "terminal", createNodeSet(createTrigger({ "request.intent": "stop" })), createNodeSet(createTrigger({ "request.intent": "stop" }, 0, { terminal: true }))],
  ["endless-trigger", "kernel.fresh", createNodeSet(createTrigger({ "kernel.fresh": false })), createNodeSet(createTrigger({ "kernel.fresh": true }))],
  ["endless-trigger", '"a"', createNodeSet(createTrigger({ task: null }, 0, { writes: ["notes"] })), createNodeSet(createTrigger({ task: null }, 0, { writes: ["task"] }))],
  ["endless-trigger", '"a"', createNodeSet(createTrigger({ "kernel.failure": null })), createNodeSet(createTrigger(failed))],
  ["unknown-node", '"a"', createNodeSet(createTrigger({ "kernel.question.node": "aa" })), createNodeSet(createTrigger({ "kernel.failure.node": { oneOf: ["a", "receive"] } }))],
  ["unwritten-slice", '"notes"', createNodeSet({ reads: ["notes"] }), createNodeSet({ reads: ["notes", "messages"] }, { provided: ["notes"] })],
  ["unwritten-slice", '"task"', createNodeSet(createTrigger({ task: null })), createContractSet({ a: createTrigger({ task: null }), b: { writes: ["task"] } })],
  ["shared-writers", "a, b", createContractSet({ a: { writes: ["task"] }, b: { writes: ["task"] } }), createContractSet({ a: { writes: ["task", "response"] }, b: { writes: ["response"] } })],
];

describe.each(cases)("%s (%s)", (rule, fragment, invalidSet, nearMiss) => {
  test("fires once, and names the offending value", () => {
    expect(listFindings(invalidSet, rule).map(({ message }) => message)).toEqual([expect.stringContaining(fragment)]);
  });
  test("lets the near miss pass", () => {
    const findings = validateContracts(nearMiss);
    expect(findings.filter((finding) => finding.rule === rule || finding.severity === "error")).toEqual([]);
  });
});

test("a built graph with valid contracts has only information", () => {
  expect(validateContracts(openCafe())).toEqual([
    {
      severity: "info",
      rule: "shared-writers",
      node: null,
      message: expect.stringMatching(/"order".*take_order, pay/),
    },
  ]);
});

test("building a graph throws with the errors, and lets warnings pass", () => {
  const services = { prices: {} };
  const findings = [expect.objectContaining({ rule: "duplicate-name", node: "pay" })];
  expect(() => buildGraph(cafe, { nodes: [pay, pay], services })).toThrow(
    expect.objectContaining({ code: "invalid_contracts", findings }),
  );
  expect(validateContracts(buildGraph(cafe, { nodes: [pay], services }))).toMatchObject([
    { severity: "warning", rule: "unhandled-phase", state: { "order.phase": "asking" } },
  ]);
});

test("the state given for a tie does tie", () => {
  const set = createContractSet({
    a: createTrigger({ "task.phase": "speak" }),
    b: createTrigger({ "notes.tags.x": "b" }),
  });
  expect(listFindings(set, "tie-without-hint")[0]?.state).toEqual({
    "task.kind": "talk",
    "task.phase": "speak",
    "notes.tags.x": "b",
  });
  expect(explain(set, { task: { kind: "talk", phase: "speak" }, notes: { tags: { x: "b" } } })[0]?.tied).toEqual([
    "a",
    "b",
  ]);
});

test("recursive schemas, intersections and records with listed keys are followed", () => {
  const tree: z.ZodType = z.lazy(() => z.object({ leaf: z.boolean(), next: tree.nullable() }));
  const both = z.intersection(z.object({ x: z.boolean() }), z.object({ y: z.boolean() })).nullable();
  const listed = z.partialRecord(z.enum(["p", "q"]), z.number());
  const options = { slices: { tree: tree.nullable(), both, listed }, final: {} };
  const validSet = createNodeSet(
    createTrigger({ "tree.next.next.leaf": true, "both.x": true, "both.y": false, "listed.p": 1 }),
    options,
  );
  expect(validateContracts(validSet).filter(({ severity }) => severity === "error")).toEqual([]);
  expect(
    listFindings(createNodeSet(createTrigger({ "tree.next.lef": true, "listed.r": 1 }), options), "unknown-path"),
  ).toHaveLength(2);
});

test("a search that would take too long gives up and says so", () => {
  // Eleven pigeons in ten holes: two always share one, which no search by cases sees quickly.
  const pigeons = Array.from({ length: 11 }, (_, index) => `p${index}`);
  const holes = Array.from({ length: 10 }, (_, index) => `h${index}`);
  const slices = Object.fromEntries(pigeons.map((name) => [name, z.enum(holes).default("h0")]));
  const triggers = holes.flatMap((hole) =>
    pigeons.flatMap((a, index) =>
      pigeons.slice(index + 1).map((b) => ({ priority: 1, when: { [a]: hole, [b]: hole } })),
    ),
  );
  expect(
    listFindings(createContractSet({ a: {}, b: { triggers } }, { slices, final: {} }), "search-limit"),
  ).toMatchObject([{ node: "a" }]);
});

test("200 nodes pass the startup check, and are fully decided", () => {
  const names = Array.from({ length: 200 }, (_, index) => `n${index}`);
  const nodes = names.map((name, index) => [
    name,
    createTrigger({ [`flags.${name}`]: false }, index, { writes: ["flags"] }),
  ]);
  const flags = z.object(Object.fromEntries(names.map((name) => [name, z.boolean().default(false)])));
  const set = createContractSet(Object.fromEntries(nodes), { slices: { flags }, final: {} });
  assertValid(set);
  expect(validateContracts(set).map(({ rule }) => rule)).toEqual(["shared-writers"]);
});
