import { extractTerms } from "../../../src/text/terms.ts";
import { callTools, type ModelRequest } from "../model-server.ts";
import { parseField } from "../prompt-parsers.ts";

/** The line of inquiry that a request is about, if it is a researcher's. */
export function getSubtopic(request: ModelRequest) {
  return parseField(request, "subtopic");
}

/** The numbered sentences that a researcher has been shown. */
export function parseSentences({ prompt }: ModelRequest) {
  return [...prompt.matchAll(/^\[(\d+)\] (.*)$/gm)].map(([, number, text]) => ({
    number: Number(number),
    text: text!,
  }));
}

/** The sentences that share most words with the line, and a follow-up on the other words of each of the best two. */
export function createFindingsReply(request: ModelRequest) {
  const subtopicTerms = new Set(extractTerms(getSubtopic(request) ?? ""));
  const best = parseSentences(request)
    .map((sentence) => ({
      ...sentence,
      shared: new Set(extractTerms(sentence.text).filter((term) => subtopicTerms.has(term))).size,
    }))
    .filter(({ shared }) => shared >= Math.min(2, subtopicTerms.size))
    .sort((one, other) => other.shared - one.shared)
    .slice(0, 4);
  const listOtherWords = (text: string) =>
    text.split(/[^\p{L}]+/u).filter((word) => extractTerms(word).some((term) => !subtopicTerms.has(term)));
  return {
    findings: best.map(({ number, text }) => ({ first: number, last: number, claim: text, confidence: 0.9 })),
    followUps: best.slice(0, 2).map(({ text }) => listOtherWords(text).slice(0, 4).join(" ")),
  };
}

/** Researchers that finish in one step, and a steerer that knows "drop X" and takes all else as a new subtopic. */
export function createGatherReply(request: ModelRequest) {
  if (request.schemaName === "line_findings") return createFindingsReply(request);
  if (request.body.tools && getSubtopic(request)) return callTools(["complete_task", createFindingsReply(request)]);
  if (request.schemaName !== "steering") return undefined;
  const instruction = parseField(request, "instruction")!;
  const dropped = /^drop (.*)$/i.exec(instruction)?.[1];
  return dropped
    ? { drop: [dropped], lines: [] }
    : { drop: [], lines: [{ subtopic: instruction, query: instruction }] };
}
