import { z } from "zod";
import { findingMessages } from "../../src/messages/findings.ts";
import { estimateTokens } from "../../src/models/tokens.ts";
import { type BudgetedModel, getEvidenceTokenLimit } from "../../src/research/findings/budgeted-model.ts";
import { findConflicts, generateRelations } from "../../src/research/findings/conflicts.ts";
import { extractFacts, extractStatements } from "../../src/research/findings/extract-facts.ts";
import { findEntities } from "../../src/research/findings/find-entities.ts";
import { quoteToPlainText } from "../../src/research/findings/quotes.ts";
import { buildSourceProfile, rateSources } from "../../src/research/findings/rate-sources.ts";
import { entitySchema, ratingSchema } from "../../src/research/findings/schema.ts";
import type { Source } from "../../src/sources/source.ts";
import { resolveMessageLanguage, LANGUAGES } from "../../src/text/localized.ts";
import { judgeClaims } from "../../src/verification/judge.ts";
import { isVerbatim, verifyCitation } from "../../src/verification/verify-claims.ts";
import { allowOneOrMany, defineEvidenceTool, itemFailureSchema, sourceItemSchema } from "./evidence-inputs.ts";

const MAX_QUOTES_PER_ENTITY = 3;
const MAX_CONFLICT_COUNT = 100;
const MAX_SIDES_PER_CONFLICT = 10;

const sources = allowOneOrMany(sourceItemSchema);
const limit = z.int().min(1).max(200).default(30).describe("For each source");
const lang = z.enum(LANGUAGES).default("en").describe("Of the explanations");
const origin = z.string();
const quote = z.string().describe("An exact substring of the text that `extract` gives");
const focus = z.string().max(1000).optional().describe("A question or topic that the facts should bear on");
const facts = z.array(z.object({ claim: z.string(), quote, confidence: z.number() }));

const factsTool = defineEvidenceTool({
  name: "extract_facts",
  description: "List the facts of one source or up to 50, each with an exact quotation and a confidence.",
  input: z.strictObject({ sources, focus, limit }),
  output: z.object({ results: z.object({ origin, facts }).or(itemFailureSchema).array() }),
  run: async ({ sources: items, ...options }, { mapSources, budgetedModel }) => ({
    results: await mapSources(items, async (source) => ({
      origin: source.origin,
      facts: await extractFacts(source, { ...options, budgetedModel }),
    })),
  }),
});

const entity = entitySchema.omit({ findings: true }).extend({ mentions: z.number(), quotes: z.array(quote) });

const entitiesTool = defineEvidenceTool({
  name: "extract_entities",
  description: "List the people, organisations, places and works of one source or up to 50, the most mentioned first.",
  input: z.strictObject({ sources, limit }),
  output: z.object({ results: z.object({ origin, entities: entity.array() }).or(itemFailureSchema).array() }),
  run: async (input, { mapSources, budgetedModel }) => ({
    results: await mapSources(input.sources, async (source) => {
      const statements = assignIds(extractStatements(source.passages));
      const allEntities = await findEntities(statements, budgetedModel);
      const entities = allEntities.slice(0, input.limit).map(({ name, type, findings }) => {
        const quotes = findings.slice(0, MAX_QUOTES_PER_ENTITY).flatMap((id) => statements[Number(id)]?.quote ?? []);
        return { name, type, mentions: findings.length, quotes };
      });
      return { origin: source.origin, entities };
    }),
  }),
});

/** Each item's id is its index. */
function assignIds<Item>(items: Item[]): (Item & { id: string })[] {
  return items.map((item, index) => ({ ...item, id: String(index) }));
}

const ratingResultSchema = ratingSchema.omit({ remark: true }).extend({ origin }).or(itemFailureSchema);

const ratingTool = defineEvidenceTool({
  name: "rate_sources",
  description:
    "Grade one source or up to 50 from A (primary or peer-reviewed) to E (anonymous or suspect), with the reason.",
  input: z.strictObject({ sources, lang }),
  output: z.object({ results: z.array(ratingResultSchema) }),
  async run(input, { mapSources, budgetedModel }) {
    const outcomes = await mapSources(input.sources, (source) => buildSourceProfile(source));
    const profiles = outcomes.filter((outcome) => "card" in outcome);
    const rated = await rateSources(profiles, { budgetedModel, lang: input.lang });
    const language = resolveMessageLanguage(input.lang);
    const ratings = rated.map(({ rating }) => ({
      grade: rating.grade,
      reason: findingMessages.ratingReason(rating)[language],
    }));
    const results = outcomes.flatMap<z.infer<typeof ratingResultSchema>>((outcome) =>
      "error" in outcome ? outcome : ratings.splice(0, 1).map((rating) => ({ origin: outcome.origin, ...rating })),
    );
    return { results };
  },
});

const item = z.number().describe("An index into `sources`, from 0");

const conflictsTool = defineEvidenceTool({
  name: "detect_conflicts",
  description:
    "Find statements that cannot all be true, between up to 50 sources or claims, or between the passages of one.",
  input: z.strictObject({ sources, lang }),
  output: z.object({
    conflicts: z.array(z.object({ about: z.string(), sides: z.array(z.object({ item, origin, quote })) })),
    found: z.number().describe(`How many there are; the first ${MAX_CONFLICT_COUNT} are listed`),
    failed: z.array(itemFailureSchema.extend({ item })),
  }),
  async run(input, { mapSources, budgetedModel }) {
    const comparesPassages = [input.sources].flat().length === 1;
    const outcomes = await mapSources(input.sources, (source, index) =>
      source.passages.flatMap((passage, passageIndex) => {
        const location = {
          item: index,
          origin: source.origin,
          source: `s${1 + (comparesPassages ? passageIndex : index)}`,
        };
        return extractStatements([passage]).map((statement) => ({ ...statement, ...location }));
      }),
    );
    const statements = assignIds(outcomes.flatMap((outcome) => ("error" in outcome ? [] : outcome)));
    const relations = budgetedModel && (await generateRelations(statements, budgetedModel, input.lang));
    const allConflicts = findConflicts(statements, input.lang, relations?.conflicts);
    const conflicts = allConflicts.slice(0, MAX_CONFLICT_COUNT).map(({ about, findings }) => ({
      about,
      sides: findings.slice(0, MAX_SIDES_PER_CONFLICT).flatMap((id) => statements[Number(id)] ?? []),
    }));
    const failed = outcomes.flatMap((outcome, index) => ("error" in outcome ? { ...outcome, item: index } : []));
    return { conflicts, found: allConflicts.length, failed };
  },
});

const citation = z.strictObject({ claim: z.string().max(2000), quote: z.string().max(4000), source: sourceItemSchema });
const verdict = z.object({
  quoted: z.boolean().describe("The quotation is in the source"),
  supported: z.boolean().describe("It is in the source, and no check found that it fails to support the claim"),
  judged: z.boolean().describe("A model checked it too; rules alone cannot verify a paraphrase"),
  faults: z.array(z.object({ kind: z.string(), text: z.string() })),
});

const citationsTool = defineEvidenceTool({
  name: "validate_citations",
  description: "Check one citation or up to 50: is the quotation in its source, and does it support the claim?",
  input: z.strictObject({ citations: allowOneOrMany(citation) }),
  output: z.object({ results: verdict.or(itemFailureSchema).array() }),
  async run(input, { mapSources, budgetedModel }) {
    const citations = [input.citations].flat();
    const items = citations.map(({ source }) => source);
    const texts = new Map<Source, string>();
    const results = await mapSources(items, async (source, index) => {
      // A client may quote either the Markdown source or the rendered text.
      const text = texts.get(source) ?? source.text.split("\n\n").map(normalizeQuote).join(" ");
      texts.set(source, text);
      const [claim, excerpt] = [citations[index]?.claim ?? "", normalizeQuote(citations[index]?.quote ?? "")];
      const quotes = excerpt && claim.trim() ? [{ quote: excerpt, text, title: source.title }] : [];
      const issues = verifyCitation({ claim, quotes }).map((issue) => ({
        kind: "kind" in issue ? issue.kind : issue.code,
        text: "text" in issue ? issue.text : claim,
      }));
      const needsModel = budgetedModel && issues.length === 0 && !isVerbatim(claim, excerpt);
      const passes = needsModel ? await judgeCitation(budgetedModel, claim, `${source.title}\n${excerpt}`) : null;
      const faults = passes === false ? [{ kind: "unsupported", text: claim }] : issues;
      return {
        quoted: excerpt !== "" && text.includes(excerpt),
        supported: faults.length === 0,
        judged: passes !== null,
        faults,
      };
    });
    return { results };
  },
});

function normalizeQuote(markdown: string): string {
  return quoteToPlainText(markdown).replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
}

/** Returns null when the model could not be called. */
async function judgeCitation(model: BudgetedModel, claim: string, passage: string): Promise<boolean | null> {
  if (estimateTokens(claim + passage) > getEvidenceTokenLimit(model)) return null;
  const unavailableError = new Error("declined");
  const rejected = await judgeClaims(
    async (call) => (await model.generateObject(call)) ?? Promise.reject(unavailableError),
    { passages: [passage], sentences: [claim] },
  ).catch((error: unknown) => (error === unavailableError ? null : Promise.reject(error)));
  return rejected && rejected.length === 0;
}

export const evidenceTools = [factsTool, entitiesTool, ratingTool, conflictsTool, citationsTool];
