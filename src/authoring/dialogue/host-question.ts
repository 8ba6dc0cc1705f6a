/** A question that one sentence answers. */
export interface HostQuestion {
  /** `pointed` asks when, why, how many or what; `subject` only names what the sentence is about; `open` not even that. */
  kind: "definition" | "pointed" | "subject" | "open";
  /** Alternative phrasings. If empty, a generic question is chosen from the context. */
  wordings: string[];
}

export const createSpecificQuestion = (...wordings: string[]): HostQuestion => ({ kind: "pointed", wordings });

/** Longer sentences are not parsed, which also bounds the time that a pattern can take. */
export const MAX_SENTENCE_LENGTH = 320;
