// A help desk on the kernel alone. Run with: npx tsx examples/help-desk.ts
// Check it with: npx callsheet contracts validate --strict examples/help-desk.ts
import { Command, MemorySaver } from "@langchain/langgraph";
import { askUntilComplete, buildGraph, defineAgent, defineContract, defineNode, service } from "callsheet/kernel";
import { z } from "zod";

const desk = defineAgent({
  slices: {
    ticket: z.object({
      phase: z.enum(["asking", "filing", "filed"]).default("asking"),
      device: z.enum(["laptop", "phone"]).nullable().default(null),
      days: z.number().nullable().default(null),
    }),
  },
  intents: ["hours"],
  services: { tracker: service<{ file(summary: string): number }>() },
  final: { "ticket.phase": ["filed"] },
});

const triage = defineNode(
  defineContract(desk, {
    name: "triage",
    description: "Asks what is broken and since when.",
    reads: ["ticket"],
    writes: ["ticket"],
    triggers: [{ when: { "ticket.phase": "asking" } }],
  }),
  ({ ticket }, { answer }) => {
    const { values, question } = askUntilComplete(ticket, answer, {
      device: { text: "Which device is broken?", choices: ["laptop", "phone"] },
      days: { text: "For how many days?", schema: z.int().min(0) },
    });
    return question ? { ticket: values, question } : { ticket: { ...values, phase: "filing" } };
  },
);

const file = defineNode(
  defineContract(desk, {
    name: "file",
    description: "Files the ticket.",
    reads: ["ticket"],
    writes: ["ticket", "response"],
    services: ["tracker"],
    triggers: [{ when: { "ticket.phase": "filing" } }],
  }),
  ({ ticket }, { services }) => {
    const number = services.tracker.file(`${ticket.device}, ${ticket.days} days`);
    return { ticket: { ...ticket, phase: "filed" }, response: { text: `Ticket ${number} is filed.` } };
  },
);

const hours = defineNode(
  defineContract(desk, {
    name: "hours",
    description: "Says when the desk is staffed.",
    writes: ["response"],
    terminal: true,
    triggers: [{ priority: 100, when: { "request.intent": "hours" } }],
  }),
  () => ({ response: { text: "We are here from nine to five." } }),
);

const tickets: string[] = [];
export const graph = buildGraph(desk, {
  nodes: [triage, file, hours],
  services: { tracker: { file: (summary) => tickets.push(summary) } },
  interpret: ({ text }) => (/\bopen\?$/.test(text) ? { intent: "hours" } : {}),
  checkpointer: new MemorySaver(),
});

if (process.argv[1] === import.meta.filename) {
  const thread = { configurable: { thread_id: "demo" } };
  for (const [turn, line] of ["Help!", "toaster", "phone", "When are you open?", "3"].entries()) {
    const { response, __interrupt__ } = await graph.invoke(
      turn === 0 ? { input: line } : new Command({ resume: line }),
      thread,
    );
    const question = __interrupt__?.[0]?.value;
    console.log([`> ${line}`, response.text, question?.problem, question?.text].filter(Boolean).join("\n"));
  }
}
