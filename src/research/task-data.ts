import { z } from "zod";
import { type Depth, DEPTHS } from "../messages/research.ts";
import { storedSourceSchema, taskSourceSchema } from "../tasks/task-source.ts";

export const RESEARCH_PHASES = ["refine", "plan", "gather", "process", "synthesise", "validate", "output"] as const;
export type ResearchPhase = (typeof RESEARCH_PHASES)[number];

export const DEFAULT_RESEARCH_TOKENS = 500_000;
export const MAX_QUESTION_CHARACTERS = 4000;

/** Per depth: the range of concurrent researchers, and the number of follow-up rounds after the first round. */
export const LIMITS_BY_DEPTH: Record<Depth, { minWorkers: number; maxWorkers: number; rounds: number }> = {
  quick: { minWorkers: 3, maxWorkers: 4, rounds: 2 },
  standard: { minWorkers: 5, maxWorkers: 6, rounds: 3 },
  comprehensive: { minWorkers: 6, maxWorkers: 8, rounds: 4 },
};

/** Fields that refer to a document hold its id in the store. */
export const researchDataSchema = z.object({
  /** Empty until the initial request has been parsed. */
  question: z.string().default(""),
  lang: z.string().default("en"),
  depth: z.enum(DEPTHS).default("standard"),
  yes: z.boolean().default(false),
  web: z.boolean().default(true),
  until: z.enum(RESEARCH_PHASES).nullable().default(null),
  output: z.object({ path: z.string(), force: z.boolean() }).nullable().default(null),
  maxTokens: z.number().nullable().default(null),
  /** The files, directories and URLs that the user named. They are searched in place, so need not fit in state. */
  references: z.array(z.string()).default([]),
  /** The encoding of the text files in `references` that are not UTF-8. */
  encoding: z.string().nullable().default(null),
  /** Sources that were pasted or added by an instruction. */
  sources: z.array(taskSourceSchema).default([]),
  /** The number of the envelope's instructions already applied to the plan and the query nodes. */
  followed: z.number().default(0),
  /** Document id of the `ResearchTree`: initially the plan's open query nodes, then extended by each round. */
  inquiry: z.string().nullable().default(null),
  /** Document id of the `ResearchFindings`. */
  dossier: z.string().nullable().default(null),
  /** Document id of the report draft, before it is written to files. */
  draft: z.string().nullable().default(null),
  /** True once the red-team review has requested a revision, which it may do only once. */
  sentBack: z.boolean().default(false),
  /** The phases that exhausted their token budget. */
  cutShort: z.array(z.enum(RESEARCH_PHASES)).default([]),
  /** Path of the generated README. */
  report: z.string().nullable().default(null),
  /** Document id of the report's files, as `{ [name]: text }`. */
  files: z.string().nullable().default(null),
  result: storedSourceSchema.nullable().default(null),
});
export type ResearchData = z.infer<typeof researchDataSchema>;

export function hasOwnSources({ references, sources }: ResearchData): boolean {
  return references.length + sources.length > 0;
}
