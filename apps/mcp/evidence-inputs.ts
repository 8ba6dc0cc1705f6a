import { z } from "zod";
import { CallsheetError, getLocalizedMessage } from "../../src/messages/callsheet-error.ts";
import { findingMessages } from "../../src/messages/findings.ts";
import { createModelClient } from "../../src/models/create-model-client.ts";
import { createTokenBudget } from "../../src/models/token-budget.ts";
import type { BudgetedModel } from "../../src/research/findings/budgeted-model.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { parsePastedSource, readSource } from "../../src/sources/read-source.ts";
import type { Source } from "../../src/sources/source.ts";
import { localize } from "../cli/terminal.ts";
import type { CallContext, McpTool } from "./mcp-tool.ts";

const MAX_ITEM_COUNT = 50;
const MAX_SOURCE_CHARACTERS = 1_000_000;
const MAX_CALL_CHARACTERS = 3_000_000;
const MAX_CALL_TOKENS = 100_000;

const metadata = z.string().max(2000).optional();
export const sourceItemSchema = z
  .union([z.string(), z.strictObject({ text: z.string(), url: metadata, author: metadata, date: metadata })])
  .describe("A file, a public URL, or { text } with the url, author and date of where it came from, if known");
type SourceItem = z.infer<typeof sourceItemSchema>;

export function allowOneOrMany<Item extends z.ZodType>(item: Item): z.ZodUnion<[Item, z.ZodArray<Item>]> {
  const error = localize(findingMessages.badItems(MAX_ITEM_COUNT));
  return z.union([item, z.array(item).min(1).max(MAX_ITEM_COUNT)], { error });
}

export const itemFailureSchema = z.object({ error: z.string().describe("Why this item alone failed") });

interface EvidenceContext {
  /** Null if no model is configured. Its calls resolve to null after a failure, or once the token budget is spent. */
  budgetedModel: BudgetedModel | null;
  /** Reads the source of each of `items` and passes it to `analyze`. An item that fails yields its error message. */
  mapSources: <Result>(
    items: SourceItem | SourceItem[],
    analyze: (source: Source, index: number) => Result | Promise<Result>,
  ) => Promise<(Result | z.infer<typeof itemFailureSchema>)[]>;
}

/** Defines a read-only tool that analyses sources. Its output also names the model, and says why it was not used. */
export function defineEvidenceTool<Input extends z.ZodObject, Output extends z.ZodObject>(
  tool: Omit<McpTool<Input, Output>, "annotations" | "run"> & {
    run(input: z.output<Input>, context: EvidenceContext): Promise<z.input<Output>>;
  },
): McpTool {
  async function run(input: z.output<Input>, call: CallContext): Promise<Record<string, unknown>> {
    const { signal } = call;
    const models = createModelClient({ settings: loadSettings() });
    await models?.prepare(signal);
    const tokenBudget = createTokenBudget({ limit: MAX_CALL_TOKENS });
    const notes = new Set<string>();
    let model: string | null = null;
    const budgetedModel: BudgetedModel | null = models && {
      contextTokens: models.contextTokens,
      async generateObject(request) {
        try {
          const reply = await models.generateObject({ ...request, tokenBudget, signal });
          model = models.name;
          call.reportProgress(request.step);
          return reply;
        } catch (error) {
          if (!(error instanceof CallsheetError)) throw error;
          notes.add(
            localize(error.code === "budget" ? findingMessages.tokensSpent(MAX_CALL_TOKENS) : error.localizedMessage),
          );
          return null;
        }
      },
    };
    const readItem = createSourceReader(call);
    const mapSources: EvidenceContext["mapSources"] = (items, analyze) =>
      Promise.all(
        [items].flat().map((item, index) =>
          readItem(item)
            .then((source) => analyze(source, index))
            .catch((error: unknown) => (signal.throwIfAborted(), { error: localize(getLocalizedMessage(error)) })),
        ),
      );
    const output = await tool.run(input, { budgetedModel, mapSources });
    return { ...output, model, notes: [...notes] };
  }

  const output = tool.output.extend({
    model: z.string().nullable().describe("Null when the rules decided alone"),
    notes: z.array(z.string()).describe("Why the model was not used for some of the work"),
  });
  return { ...tool, output, annotations: { readOnlyHint: true, openWorldHint: true }, run };
}

/** Creates a reader that reads each source of `call` once, sequentially, within the grant and the size limits. */
function createSourceReader(call: CallContext): (item: SourceItem) => Promise<Source> {
  const { grant, signal } = call;
  const sourceCache = new Map<string, Promise<Source>>();
  let previous: Promise<unknown> = Promise.resolve();
  let characterCount = 0;

  const readItem = async (item: SourceItem): Promise<Source> => {
    const name = typeof item === "string" ? item : "{text}";
    const assertWithinLimits = (length: number): void => {
      if (length > MAX_SOURCE_CHARACTERS)
        throw new CallsheetError("source", findingMessages.tooLong(name, MAX_SOURCE_CHARACTERS));
      if (characterCount + length > MAX_CALL_CHARACTERS)
        throw new CallsheetError("source", findingMessages.callFull(name, MAX_CALL_CHARACTERS));
    };
    call.reportProgress(name);
    assertWithinLimits(typeof item === "string" ? 0 : item.text.length);
    const source = typeof item === "string" ? await readSource(item, { grant, signal }) : buildInlineSource(item);
    // Inline text is measured as it was passed, since parsing may add a title.
    const { length } = typeof item === "string" ? source.text : item.text;
    assertWithinLimits(length);
    characterCount += length;
    return source;
  };
  return (item) => {
    const key = JSON.stringify(item);
    const pendingSource = sourceCache.get(key) ?? previous.then(() => readItem(item));
    sourceCache.set(key, pendingSource);
    previous = Promise.allSettled([previous, pendingSource]);
    return pendingSource;
  };
}

function buildInlineSource({ text, url, author, date }: Exclude<SourceItem, string>): Source {
  const source = parsePastedSource(text);
  return { ...source, origin: url ?? source.origin, author: author ?? source.author, date: date ?? source.date };
}
