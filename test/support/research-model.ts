import type { ModelRequest } from "./model-server.ts";
import { parseField, parseMinSubtopicCount } from "./prompt-parsers.ts";
import { parsePassages } from "./script-model.ts";
import { createGatherReply } from "./research-model/gather.ts";
import { createProcessReply } from "./research-model/process.ts";
import { createWritingReply } from "./research-model/writing.ts";

const ROLES = ["general", "scholarly", "cross-checking"];

/** As many lines as are asked for at least: the question itself, then what the scouted results are called. */
function createPlanReply(request: ModelRequest) {
  const question = parseField(request, "question") ?? "";
  const titles = [...new Set(parsePassages(request.prompt).flatMap(({ heading }) => heading ?? []))];
  const lines = Array.from({ length: parseMinSubtopicCount(request) }, (_, index) => {
    const title = index === 0 ? undefined : titles[index - 1];
    return { subtopic: title ?? question, query: title ? `${question} ${title}` : question, role: ROLES[index % 3] };
  });
  return { lines };
}

/** A faithful stand-in for a model that does research. It knows only what its prompt shows. */
export function researchModel(request: ModelRequest): string | object {
  if (request.schemaName === "refined") return { question: request.prompt.split("\n")[0], ask: null };
  if (request.schemaName === "research_plan") return createPlanReply(request);
  if (request.schemaName === "verdicts") return { unsupported: [] };
  return (
    createGatherReply(request) ??
    createProcessReply(request) ??
    createWritingReply(request) ??
    "A reply from the model."
  );
}
