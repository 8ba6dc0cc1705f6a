import { z } from "zod";
import { buildEnvelopeSchema, type Instruction } from "../../tasks/envelope.ts";
import { writingDataSchema } from "../writing-data.ts";

export const MAX_TURN_COUNT = 200;
const DEFAULT_TURN_COUNT = 12;

const characterSchema = z.strictObject({
  name: z.string().trim().min(1).max(40),
  role: z.string().trim().min(1).max(200),
  manner: z.string().trim().min(1).max(400),
  /** A voice of the speech provider. Default: the style's. */
  voice: z.string().trim().min(1).max(80).optional(),
  /** Default: `openai`. */
  provider: z.enum(["openai", "gemini", "google", "elevenlabs"]).optional(),
});

/** The host, then the guest. */
export const characterPairSchema = z.tuple([characterSchema, characterSchema]);
export type CharacterPair = z.infer<typeof characterPairSchema>;

export const dialogueDataSchema = writingDataSchema.extend({
  /** Null until the initial request has been parsed. */
  topic: z.string().nullable().default(null),
  characters: characterPairSchema.nullable().default(null),
  /** Whether the built-in writer delays between turns, so that an interactive user can interrupt. */
  paced: z.boolean().default(false),
  turns: z.number().default(DEFAULT_TURN_COUNT),
  spoken: z.number().default(0),
  /** The document id of the last turn, which links to the previous one. */
  transcript: z.string().nullable().default(null),
  /** The document id of the remaining talking points; null when they must be planned again. */
  agenda: z.string().nullable().default(null),
  /** The subjects that instructions focused on and skipped. */
  focus: z.string().nullable().default(null),
  skipped: z.array(z.string()).default([]),
  /** The number of the task's instructions that have been applied. */
  applied: z.number().default(0),
  /** Context for interpreting instructions: the headings so far, and the latest lines. */
  parts: z.array(z.string()).default([]),
  latest: z.array(z.object({ speaker: z.string(), text: z.string() })).default([]),
});
export type DialogueData = z.infer<typeof dialogueDataSchema>;

export const DIALOGUE_PHASES = ["collecting", "talking", "applying_style"] as const;
export const dialogueEnvelope = buildEnvelopeSchema({
  name: "dialogue",
  phases: DIALOGUE_PHASES,
  data: dialogueDataSchema,
});
export type DialogueTask = z.infer<typeof dialogueEnvelope>;

/** The character that a new instruction addresses, else the one who did not speak last. */
export function getNextSpeaker(
  { characters, latest, applied }: DialogueData,
  instructions: Instruction[],
): string | null {
  const addressed = instructions.slice(applied).findLast(({ speaker }) => speaker)?.speaker;
  return addressed ?? characters?.find(({ name }) => name !== latest.at(-1)?.speaker)?.name ?? null;
}
