import { Command, MemorySaver } from "@langchain/langgraph";
import { expect, test } from "vitest";
import { z } from "zod";
import {
  askUntilComplete,
  buildGraph,
  defineAgent,
  defineContract,
  defineNode,
  testNode,
  type Question,
} from "../../src/kernel/index.ts";
import { cafe, openCafe, takeOrder } from "./cafe.ts";

const thread = { configurable: { thread_id: "t" } };

function createSession(graph: any = openCafe()) {
  const send = async (input: unknown) => {
    const state = await graph.invoke(input, thread);
    return { ...state, asked: state.__interrupt__?.[0].value };
  };
  return {
    sendMessage: (content: string) => send({ messages: [{ role: "user", content }] }),
    resume: (resume: unknown) => send(new Command({ resume })),
  };
}

test("a form is asked field by field, and a message answers as a resume does", async () => {
  const { sendMessage, resume } = createSession();
  expect((await sendMessage("hello")).asked).toMatchObject({
    id: "q1",
    text: "Which drink?",
    choices: ["tea", "coffee"],
  });
  expect((await resume("COFFEE")).asked.text).toBe("How many cups?");
  const { response, asked, kernel } = await sendMessage("３");
  expect([response, asked, kernel.turn]).toEqual([{ total: 12, text: "That is 12.", status: "done" }, undefined, 3]);
});

test("a bad answer is explained and can be corrected", async () => {
  const { sendMessage, resume } = createSession();
  await sendMessage("hello");
  expect((await resume("juice")).asked).toMatchObject({ id: "q1", problem: expect.stringContaining("tea, coffee") });
  await resume("1");
  expect((await resume("many")).asked.problem).toMatch(/expected number/);
  expect((await resume(13)).asked).toMatchObject({ id: "q2", problem: "Not thirteen" });
  expect((await resume({ question: "q2", answer: 2 })).response.total).toBe(6);
});

test("an answer that names an earlier question is not applied to a later one, nor after the last", async () => {
  const { sendMessage, resume } = createSession();
  await sendMessage("hello");
  await resume({ question: "q1", answer: "2" });
  const repeated = await resume({ question: "q1", answer: "2" });
  expect([repeated.order.cups, repeated.asked.id, repeated.asked.problem]).toEqual([
    null,
    "q2",
    expect.stringContaining("q1"),
  ]);
  await resume(1);
  const late = await resume({ question: "q2", answer: 5 });
  expect([late.order.cups, late.response.text]).toEqual([1, expect.stringContaining("q2")]);
});

test("a command goes before the answer, and the question comes back with its id", async () => {
  const { sendMessage, resume } = createSession();
  await sendMessage("hello");
  const { response, asked, messages } = await resume("hours?");
  expect([response.text, response.status, asked.id]).toEqual(["Nine to five.", "waiting", "q1"]);
  expect(messages.slice(-2).map(({ text }: any) => text)).toEqual([
    "hours?",
    "Nine to five.\n\nWhich drink?\n\n(tea / coffee)",
  ]);
});

test("a resume with nothing pending is a message", async () => {
  expect((await createSession().resume("hours?")).response.text).toBe("Nine to five.");
});

function createAskingSession(questions: Record<"first" | "second", Question>) {
  const agent = defineAgent({ intents: ["second"] });
  const createNode = (name: "first" | "second", trigger: object) =>
    defineNode(
      defineContract(agent, { name, description: name, writes: ["response"], terminal: true, triggers: [trigger] }),
      (_, { answer }) => {
        if (answer?.value === "boom") throw new Error("Boom");
        return answer
          ? { response: { text: `${name}: ${JSON.stringify(answer.value)}` } }
          : { question: questions[name] };
      },
    );
  const nodes = [
    createNode("first", {}),
    createNode("second", { priority: 100, when: { "request.intent": "second" } }),
  ];
  return createSession(
    buildGraph(agent, {
      nodes,
      checkpointer: new MemorySaver(),
      interpret: ({ text }) => (text === "/second" ? { intent: "second" } : {}),
    }),
  );
}

test("a question of another mode is asked first, and the earlier one is kept", async () => {
  const { sendMessage, resume } = createAskingSession({
    first: { text: "Name?" },
    second: { text: "Sure?", schema: z.boolean() },
  });
  await sendMessage("hello");
  expect((await sendMessage("/second")).asked.text).toBe("Sure?");
  const { response, asked } = await resume(false);
  expect([response.text, asked.id]).toEqual(["second: false", "q1"]);
  expect((await sendMessage("Ada")).response.text).toBe('first: "Ada"');
});

test("a question stays pending when the node fails on its answer", async () => {
  const { sendMessage } = createAskingSession({ first: { text: "Name?" }, second: { text: "" } });
  await sendMessage("hello");
  const { response, asked } = await sendMessage("boom");
  expect([response.status, response.error.message, asked.id]).toEqual(["failed", "Boom", "q1"]);
});

test("a refinement that a checkpoint would lose is rejected", async () => {
  const { sendMessage } = createAskingSession({
    first: { text: "Name?", schema: z.string().refine((name) => name !== "x") },
    second: { text: "" },
  });
  await expect(sendMessage("hello")).rejects.toThrow(/"first".*refinement/);
});

test("one node can be tested alone, with an answer", async () => {
  const { question } = await testNode(cafe, takeOrder, { state: { order: { drink: "tea" } } });
  const { order } = await testNode(cafe, takeOrder, {
    state: { order: { drink: "tea" } },
    answer: { question: question!, value: 2 },
  });
  expect(order).toEqual({ phase: "paying", drink: "tea", cups: 2 });
});

test("a form continues after an empty answer, and keeps the flags of a pattern", async () => {
  const agent = defineAgent({
    slices: { form: z.object({ extras: z.array(z.string()).default([]), name: z.string().default("") }) },
  });
  const contract = defineContract(agent, {
    name: "ask",
    description: "",
    reads: ["form"],
    writes: ["form"],
    terminal: true,
    triggers: [{}],
  });
  const createNode = defineNode(contract, ({ form }, { answer }) => {
    const { values, question } = askUntilComplete(form, answer, {
      extras: { text: "Extras?", schema: z.array(z.string()) },
      name: { text: "Name?", schema: z.string().regex(/^\p{L}+$/u) },
    });
    return { form: values, question };
  });
  const { sendMessage, resume } = createSession(
    buildGraph(agent, { nodes: [createNode], checkpointer: new MemorySaver() }),
  );
  await sendMessage("hello");
  await resume([]);
  expect(await sendMessage("Zoë")).toMatchObject({ form: { extras: [], name: "Zoë" }, asked: undefined });
});

test("a choice is taken by its number even when any text would do", async () => {
  const { sendMessage } = createAskingSession({
    first: { text: "Size?", choices: ["small", "large"], schema: z.string() },
    second: { text: "" },
  });
  await sendMessage("hello");
  expect((await sendMessage("2")).response.text).toBe('first: "large"');
});
