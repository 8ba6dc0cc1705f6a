import { expect, test } from "vitest";
import { z } from "zod";
import { buildGraph, ContractError, defineAgent, defineContract, defineNode } from "../../src/kernel/index.ts";
import { cafe, pay } from "./cafe.ts";

const contract = defineContract(cafe, {
  name: "rogue",
  description: "Breaks its contract.",
  reads: ["order"],
  writes: ["order"],
  services: ["prices"],
  terminal: true,
  triggers: [{}],
});
const runNode = (body: (input: any, context: any) => any) =>
  buildGraph(cafe, {
    nodes: [defineNode(contract, (input, context): {} => body(input, context))],
    services: { prices: {}, clock: () => "" },
  }).invoke({ input: "" });

test.each<[string, (input: any, context: any) => any, RegExp]>([
  ["an undeclared read", ({ request }) => request, /"rogue" read slice "request"/],
  ["an undeclared service", (_, { services }) => services.clock, /"rogue" used service "clock"/],
  ["an undeclared write", () => ({ response: {} }), /"rogue" wrote slice "response"/],
  ["a write to no slice", () => ({ odrer: {} }), /"rogue" wrote slice "odrer"/],
  ["an impossible value", ({ order }) => ({ order: { ...order, phase: "x" } }), /"rogue".*"order".*order\.phase/],
  ["an unknown field", ({ order }) => ({ order: { ...order, size: 1 } }), /order\.size is not in its schema/],
  ["NaN", ({ order }) => ({ order: { ...order, cups: NaN } }), /order\.cups is NaN/],
  ["a BigInt", ({ order }) => ({ order: { ...order, cups: 1n } }), /order\.cups is of type bigint/],
  ["a Date", ({ order }) => ({ order: { ...order, cups: new Date() } }), /order\.cups is a Date/],
  ["no output", () => undefined, /"rogue" returned no object/],
])("%s rejects the run, naming node and slice", async (_, body, message) => {
  await expect(runNode(body)).rejects.toThrow(message);
  await expect(runNode(body)).rejects.toBeInstanceOf(ContractError);
});

test("reads are frozen, and what the caller gets is not", async () => {
  const { response, order } = await runNode((input) => void (input.order.cups = 9));
  expect([response.error?.node, order.cups, Object.isFrozen(order)]).toEqual(["rogue", null, false]);
  expect(response.error?.message).toMatch(/read only property 'cups'/);
});

test("a missing service, model or starting value is rejected when the graph is built", () => {
  expect(() => buildGraph(cafe, { nodes: [pay] })).toThrow(/"pay".*"prices"/);
  const writer = defineContract(cafe, {
    name: "writer",
    description: "",
    needsModel: true,
    terminal: true,
    triggers: [{}],
  });
  expect(() => buildGraph(cafe, { nodes: [defineNode(writer, () => ({}))] })).toThrow(/"writer".*\bmodel\b/);
  expect(() => buildGraph(defineAgent({ slices: { count: z.number() } }), { nodes: [] })).toThrow(
    /"count".*\.default\(\)/,
  );
});

test("contracts are checked when the graph is built", () => {
  expect(() => buildGraph(cafe, { nodes: [pay, pay], services: { prices: {} } })).toThrow(/pay/);
});

test("an input with an unknown intent fails the run with the reason", async () => {
  const { response } = await buildGraph(cafe, { nodes: [pay], services: { prices: {} } }).invoke({
    input: { intent: "horus" },
  });
  expect([response.status, response.error?.message]).toEqual(["failed", expect.stringContaining("request.intent")]);
});
