import { z } from "zod";
import { defineAgent, service, type ContractSet, type NodeContract } from "../../../src/kernel/index.ts";

const status = z.enum(["active", "paused"]);
export const task = z
  .discriminatedUnion("kind", [
    z.object({ kind: z.literal("essay"), id: z.string(), status, phase: z.enum(["draft", "edit", "done"]) }),
    z.object({ kind: z.literal("talk"), id: z.string(), status, phase: z.enum(["draft", "speak", "done"]) }),
  ])
  .nullable();

const notes = z.object({
  flag: z.boolean().default(false),
  level: z.int().min(1).max(3).default(1),
  tags: z.record(z.string(), z.enum(["a", "b"])).default({}),
  extra: z.unknown().optional(),
});

/** Untyped on purpose: these tests write the contracts that the compiler would refuse. */
export function createContractSet(nodes: Record<string, any>, options: any = {}): ContractSet {
  const agent = defineAgent({
    slices: { task, notes },
    intents: ["stop"],
    services: { clock: service() },
    final: { "task.phase": ["done"] },
    ...options,
  });
  const contracts = Object.entries(nodes).map(([name, overrides]): NodeContract => ({
    name,
    description: `Does ${name}.`,
    reads: [],
    writes: [],
    services: [],
    needsModel: false,
    supervisor: "supervisor",
    terminal: false,
    triggers: [{}],
    ...overrides,
  }));
  return { agent, contracts };
}

export function createTrigger(when: object, priority = 0, rest: object = {}) {
  return { triggers: [{ when, priority }], ...rest };
}
