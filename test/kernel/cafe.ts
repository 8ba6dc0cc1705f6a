import { MemorySaver } from "@langchain/langgraph";
import { z } from "zod";
import {
  askUntilComplete,
  buildGraph,
  defineAgent,
  defineContract,
  defineNode,
  service,
} from "../../src/kernel/index.ts";

export const cafe = defineAgent({
  slices: {
    order: z.object({
      phase: z.enum(["asking", "paying", "served"]).default("asking"),
      drink: z.enum(["tea", "coffee"]).nullable().default(null),
      cups: z.number().nullable().default(null),
    }),
  },
  intents: ["hours"],
  response: { total: z.number() },
  services: { prices: service<Record<string, number>>(), clock: service<() => string>() },
  final: { "order.phase": ["served"] },
});

export const takeOrder = defineNode(
  defineContract(cafe, {
    name: "take_order",
    description: "Asks for the drink and the number of cups.",
    reads: ["order"],
    writes: ["order"],
    triggers: [{ priority: 10, when: { "order.phase": "asking" } }],
  }),
  ({ order }, { answer }) => {
    const { values, question } = askUntilComplete(order, answer, {
      drink: { text: "Which drink?", choices: ["tea", "coffee"] },
      cups: {
        text: "How many cups?",
        schema: z
          .int()
          .min(1)
          .refine((cups) => cups !== 13, "Not thirteen"),
      },
    });
    return question ? { order: values, question } : { order: { ...values, phase: "paying" } };
  },
);

export const pay = defineNode(
  defineContract(cafe, {
    name: "pay",
    description: "Adds up the bill.",
    reads: ["order"],
    writes: ["order", "response"],
    services: ["prices"],
    triggers: [{ priority: 10, when: { "order.phase": "paying" } }],
  }),
  async ({ order }, { services }) => {
    const total = (services.prices[order.drink ?? ""] ?? 0) * (order.cups ?? 0);
    return { order: { ...order, phase: "served" }, response: { total, text: `That is ${total}.` } };
  },
);

/** @public Imported by the modules that the command line's tests write. */
export const hours = defineNode(
  defineContract(cafe, {
    name: "hours",
    description: "Says when the café is open.",
    writes: ["response"],
    terminal: true,
    triggers: [{ priority: 100, when: { "request.intent": "hours" } }],
  }),
  () => ({ response: { text: "Nine to five." } }),
);

export function openCafe(options: Partial<Parameters<typeof buildGraph<NonNullable<typeof cafe.types>>>[1]> = {}) {
  return buildGraph(cafe, {
    nodes: [takeOrder, pay, hours],
    services: { prices: { tea: 3, coffee: 4 } },
    interpret: ({ text }) => (text === "hours?" ? { intent: "hours" } : {}),
    checkpointer: new MemorySaver(),
    ...options,
  });
}
