import { z } from "zod";
import { hasNoWebRequest } from "../intents/research.ts";
import { CallsheetError } from "../messages/callsheet-error.ts";
import { webMessages as messages } from "../messages/retrieval.ts";
import { privacyMessages } from "../messages/settings.ts";
import { openLocalCorpus } from "../retrieval/corpus/local-corpus.ts";
import type { FetchedSource, Searcher } from "../retrieval/searcher.ts";
import { isUrl } from "../sources/load-document.ts";
import { evaluateRules, type PolicyAction } from "../tools/policy/evaluate-rules.ts";
import { loadRedactor } from "../tools/secrets/redactor.ts";
import type { Tool } from "../tools/tool.ts";
import type { ResearchContext } from "./context.ts";

const QUERY_NAME = /^(?:q|(?:search_?)?(?:query|terms?)|keywords?)$/i;
const COUNT_NAME = /^(?:count|limit|num|(?:max|num)_?results)$/i;

const parametersSchema = z.object({
  properties: z.record(z.string(), z.object({ type: z.unknown().optional() }).catch({})).default({}),
  required: z.array(z.string()).default([]),
});

/** The searchers available to a task. Failures are `CallsheetError`s. */
export interface SearchScope {
  /** The user's documents first, then the search services. */
  searchers: Searcher[];
  /** Reads a public page that a search or a read page linked to. */
  follow: (url: string) => Promise<FetchedSource>;
  /** The reason for each user reference that was not read. */
  skipped: string[];
}

/** False after `--no-web`, or an instruction to the same effect. */
export function isWebAllowed({ task }: ResearchContext): boolean {
  return task.data.web && !task.instructions.some(({ text }) => hasNoWebRequest(text));
}

/** A plan that names only files has not asked for the web. */
export function canFollowLinks(context: ResearchContext): boolean {
  return isWebAllowed(context) && (context.web.names.length > 0 || context.task.data.references.some(isUrl));
}

/** With `isOffline`, no request is made, not even for the URLs that the user named. */
export async function openSearchScope(context: ResearchContext, { isOffline = false } = {}): Promise<SearchScope> {
  const { task, store, workspace, web, signal, localize, reportProgress } = context;
  const { references, sources, lang, encoding } = task.data;
  const caller = { task: task.id, grant: workspace.grant, signal };
  const { searchers, follow, readNamed } = await web.openSession({
    ...caller,
    language: lang,
    assertAllowed(tool, { hostname }, input) {
      const host = hostname.replace(/\.$/, "");
      assertNotDenied(context, host, { tool, effect: "network", host, input });
    },
    callTool: (...call) => callSearchTool(context, ...call),
  });
  const corpus = await openLocalCorpus(
    { sources, references: references.filter((reference) => !isOffline || !isUrl(reference)) },
    { ...caller, store, encoding: encoding ?? undefined, readUrl: readNamed, reportProgress },
  );
  const usesWeb = !isOffline && isWebAllowed(context);
  return {
    searchers: [corpus.searcher ?? [], usesWeb ? searchers : []].flat(),
    follow: usesWeb ? follow : () => Promise.reject(new CallsheetError("access", privacyMessages.webIsOff)),
    skipped: corpus.skipped.map(localize),
  };
}

/** Throws if the policy denies `action`. Plan approval satisfies an "ask" decision, but never overrides a denial. */
function assertNotDenied({ toolbox }: ResearchContext, name: string, action: PolicyAction): void {
  const { decision, rule } = evaluateRules(action, toolbox.policy);
  if (decision === "deny")
    throw new CallsheetError("access", messages.denied(name, JSON.stringify(rule)), { cause: rule });
}

/** Calls the configured MCP search tool `name`. The setting counts as approval, but deny rules still apply. */
async function callSearchTool(context: ResearchContext, name: string, query: string, limit: number): Promise<string> {
  const { toolbox, task, workspace, signal } = context;
  const { tools, problems } = await toolbox.listMcpTools(signal);
  const tool = tools.find((each) => each.name === name);
  if (!tool) {
    const toolNames = tools.map((each) => each.name);
    const problem = problems.find(({ en }) => en.includes(name.split("__")[0] ?? name));
    throw new CallsheetError("settings", problem ?? messages.noSuchTool(name, toolNames));
  }
  const input = buildSearchInput(tool, query, limit);
  for (const effect of [tool.effect, "network"] as const) assertNotDenied(context, name, { tool: name, effect, input });
  const toolContext = { task: task.id, call: "search", folder: workspace.home, signal, stream: async () => {} };
  return (await loadRedactor(context.store)).redact(await tool.run(input, toolContext));
}

/** Builds the tool input from `query`, with `limit` if the tool's schema accepts it. */
function buildSearchInput({ name, input }: Tool, query: string, limit: number): unknown {
  const { properties, required } = parametersSchema.parse(z.toJSONSchema(input, { io: "input" }));
  const names = Object.keys(properties);
  const queryName =
    names.find((each) => QUERY_NAME.test(each)) ?? required.find((each) => properties[each]?.type === "string");
  const countName = names.find((each) => COUNT_NAME.test(each));
  const queryInput = queryName && { [queryName]: query };
  const inputWithCount = queryInput && countName && { ...queryInput, [countName]: limit };
  const validInput = [inputWithCount, queryInput].find((each) => each && input.safeParse(each).success);
  if (!validInput) throw new CallsheetError("settings", messages.notASearchTool(name));
  return validInput;
}
