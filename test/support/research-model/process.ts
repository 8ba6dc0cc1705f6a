import type { ModelRequest } from "../model-server.ts";
import { parseSourceSignals } from "../prompt-parsers.ts";
import { parseSentences } from "./gather.ts";

/** A model that adds little to the rules: it grades by the signs that it is shown, and names no entity or conflict. */
export function createProcessReply(request: ModelRequest): object | undefined {
  const { schemaName } = request;
  if (schemaName === "relations") return { conflicts: [], same: [] };
  if (schemaName === "entities") return { entities: [] };
  if (schemaName === "facts") {
    const sentences = parseSentences(request).filter(({ text }) => /\d/.test(text));
    return {
      facts: sentences.map(({ number, text }) => ({ first: number, last: number, claim: text, confidence: 0.9 })),
    };
  }
  if (schemaName !== "ratings") return undefined;
  const ratings = parseSourceSignals(request).map(({ source, signals }) => {
    const grade = /forum|wording/.test(signals) ? "E" : /scholarly|official|DOI/.test(signals) ? "A" : "C";
    return { source, grade, reason: "" };
  });
  return { ratings };
}
