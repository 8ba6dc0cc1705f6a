import { z } from "zod";
import { instructionSchema, PAUSE_STATES, querySchema } from "./envelope.ts";

export const threadStateSchema = z.enum(["idle", "running", "waiting", ...PAUSE_STATES]);
export type ThreadState = z.infer<typeof threadStateSchema>;

/** A step of an intervention or of a long-running phase. Each is stored in the task's log and emitted as an event. */
export const taskStepSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("state"), state: z.enum([...threadStateSchema.options, "stopped"]) }),
  z.object({ type: z.literal("instruction"), text: z.string() }),
  z.object({
    type: z.literal("interpretation"),
    instruction: instructionSchema,
    confidence: z.number(),
    /** Which parts the settings display to the user. */
    shown: z.object({ instruction: z.boolean(), confidence: z.boolean() }),
  }),
  querySchema.extend({ type: z.literal("query") }),
  /** A reply by the addressed speaker. It is not part of the script. */
  z.object({ type: z.literal("acknowledgement"), speaker: z.string(), text: z.string() }),
  z.object({ type: z.literal("resume"), speaker: z.string().nullable() }),
  z.object({
    type: z.literal("work"),
    phase: z.string(),
    /** Identifies one of several concurrent workers. */
    worker: z.string().nullable(),
    text: z.string(),
    warning: z.boolean(),
    /** Null when no model is configured. */
    tokens: z.object({ used: z.number(), budget: z.number() }).nullable(),
  }),
]);
export type TaskStep = z.infer<typeof taskStepSchema>;
