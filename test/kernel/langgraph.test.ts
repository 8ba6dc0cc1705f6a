import { Command, MemorySaver, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { withLangGraph } from "@langchain/langgraph/zod";
import { expect, test } from "vitest";
import { z } from "zod";
import { buildGraph, defineAgent, defineContract, defineNode } from "../../src/kernel/index.ts";
import { openCafe } from "./cafe.ts";

const thread = { configurable: { thread_id: "t" } };

test("a user's reducer works, and a provided slice can be set by the caller", async () => {
  const log = withLangGraph(z.array(z.string()), {
    reducer: { schema: z.string(), fn: (all, one) => [...all, one] },
    default: () => [],
  });
  const agent = defineAgent({ slices: { log, name: z.string().default("nobody") }, provided: ["name"] });
  const contract = defineContract(agent, {
    name: "note",
    description: "",
    reads: ["name"],
    writes: ["log"],
    terminal: true,
    triggers: [{}],
  });
  const graph = buildGraph(agent, {
    nodes: [defineNode(contract, ({ name }) => ({ log: name }))],
    checkpointer: new MemorySaver(),
  });
  await graph.invoke({ input: "" }, thread);
  await graph.invoke({ input: "", name: "Ada" }, thread);
  expect((await graph.invoke({ input: "" }, thread)).log).toEqual(["nobody", "Ada", "Ada"]);
});

test("history holds every decision and no response, and updateState steers the next one", async () => {
  const graph = openCafe();
  await graph.invoke({ input: "hello" }, thread);
  await graph.updateState(thread, { order: { phase: "asking", drink: null, cups: 5 } });
  expect((await graph.invoke(new Command({ resume: "tea" }), thread)).response.total).toBe(15);

  const history = [];
  for await (const { values } of graph.getStateHistory(thread)) history.unshift(values);
  expect([...new Set(history.flatMap(({ kernel }) => kernel?.decision?.winner ?? []))]).toEqual([
    "take_order",
    "wait",
    "pay",
    "__end__",
  ]);
  expect(history.filter(({ response }) => response?.total)).toEqual([]);
});

test("callbacks see each node", async () => {
  const names: unknown[] = [];
  await openCafe().invoke(
    { input: "hours?" },
    { ...thread, callbacks: [{ handleChainStart: (...all: unknown[]) => void names.push(all[7]) }] },
  );
  expect(names).toEqual(expect.arrayContaining(["receive", "supervisor", "hours"]));
});

test("the graph is a node in another, questions included", async () => {
  const parent = new StateGraph(MessagesAnnotation)
    .addNode("cafe", openCafe({ checkpointer: undefined }) as any)
    .addEdge(START, "cafe")
    .compile({ checkpointer: new MemorySaver() });
  await parent.invoke({ messages: [{ role: "user", content: "hello" }] }, thread);
  await parent.invoke(new Command({ resume: "tea" }), thread);
  expect((await parent.invoke(new Command({ resume: "2" }), thread)).messages.at(-1)?.text).toBe("That is 6.");
});

test("hooks surround invoke, stream and streamEvents, also after withConfig and on an error", async () => {
  const calls: string[] = [];
  const graph = openCafe({
    beforeRun: ({ config }) => (calls.push(`before ${config.configurable?.thread_id}`), () => calls.push("end")),
    afterRun: ({ error }) => calls.push(error ? "error" : "after"),
  }).withConfig(thread);
  await graph.invoke({ input: "hours?" });
  for await (const _ of await graph.stream({ input: "hours?" }));
  for await (const _ of graph.streamEvents({ input: "hours?" }, { version: "v2" }));
  await expect(graph.invoke({ input: 5 as any })).rejects.toThrow();
  expect(calls.join()).toBe(`${"before t,after,end,".repeat(3)}before t,error,end`);
});

test("a run ends without its reader", async () => {
  const ended = new Promise((afterRun) => void openCafe({ afterRun }).stream({ input: "hello" }, thread));
  expect(await ended).toMatchObject({ input: { input: "hello" } });
});

test("only a window of messages stays in state, and blocks of content are read", async () => {
  const graph = openCafe({ keepMessages: 3 });
  const content = [
    { type: "text", text: "hours?" },
    { type: "image_url", image_url: "https://example.com/a.png" },
  ];
  await graph.invoke({ input: "hours?" }, thread);
  const { messages, request } = await graph.invoke({ messages: [{ role: "user", content }] }, thread);
  expect([messages.length, request.intent, request.attachments]).toEqual([3, "hours", [content[1]]]);
});
