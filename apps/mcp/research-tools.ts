import { z } from "zod";
import { researchSchema, type ResearchTask } from "../../contracts/research.ts";
import type { Command } from "../../graphs/service/commands.ts";
import * as views from "../../graphs/service/research-views.ts";
import type { Outcome } from "../../graphs/service/run-command.ts";
import { listTasks } from "../../graphs/service/tasks.ts";
import { getShownQuestion, loadThreadState, pauseAndWait, setShownQuestion } from "../../graphs/service/threads.ts";
import { resolveGrantedPath } from "../../src/access/grant.ts";
import type { PendingQuestion } from "../../src/kernel/index.ts";
import { CallsheetError } from "../../src/messages/callsheet-error.ts";
import { mcpServerMessages, researchApiMessages as messages } from "../../src/messages/server.ts";
import { privacyMessages } from "../../src/messages/settings.ts";
import { type CallContext, defineMcpTool, getTextPage, offsetSchema, pageSchema } from "./mcp-tool.ts";
import { createThreadId, findTask, runWithProgress, THREAD_PREFIX, throwFailure } from "./task-tools.ts";

const RESEARCH_STATES = ["plan_review", "asking", "running", "paused", "suspended", "completed"] as const;
const ACTIONS = ["approve", "edit_plan", "answer", "instruct", "pause", "resume"] as const;
const ALLOWED_ACTIONS: Record<Exclude<ResearchRunState, "completed">, (typeof ACTIONS)[number][]> = {
  plan_review: ["approve", "edit_plan"],
  asking: ["answer"],
  running: ["instruct", "pause"],
  paused: ["instruct", "resume"],
  suspended: ["resume"],
};

type ResearchRunState = (typeof RESEARCH_STATES)[number];

const researchStatusSchema = z.object({
  task: z.string(),
  state: z.enum(RESEARCH_STATES),
  asked: z.string().nullable().describe("In plan_review, the plan and its cost; in asking, the question"),
  reason: z.string().nullable().describe("Why it is suspended, or was left paused"),
  progress: views.researchProgressSchema,
  report: pageSchema
    .extend({ path: z.string().nullable().describe("Of the README"), file: z.string(), files: z.array(z.string()) })
    .nullable(),
});
type ResearchStatus = z.infer<typeof researchStatusSchema>;

interface ResearchLookup {
  task: ResearchTask;
  thread: string;
  state: ResearchRunState;
  question: PendingQuestion | null;
}

/** Research started outside MCP may quote files outside the grant, so it is accessible only if its report is inside. */
async function findResearchTask(call: CallContext, id: string): Promise<ResearchLookup> {
  const { thread, ...record } = await findTask(call, id);
  const task = views.requireResearchTask(record.task);
  const { report } = task.data;
  if (
    !thread.startsWith(THREAD_PREFIX) &&
    !(report && (await resolveGrantedPath(report, call.grant).catch(() => null)))
  )
    throw new CallsheetError("task", mcpServerMessages.startedElsewhere(task.id));

  const { state, question } = await loadThreadState(call, thread);
  const lookup = { task, thread, question: null };
  if (task.status !== "active") return { ...lookup, state: task.status === "completed" ? "completed" : "suspended" };
  if (state === "paused") return { ...lookup, state };
  if (!question) return { ...lookup, state: "running" };
  return { ...lookup, question, state: question.review ? "plan_review" : "asking" };
}

async function loadResearchStatus(
  call: CallContext,
  id: string,
  file?: string,
  offset?: number,
): Promise<ResearchStatus> {
  const { task, state, question } = await findResearchTask(call, id);
  const pages = await views.loadReportFiles(call, task);
  const files = pages.map(({ name }) => name);
  const page = pages.find(({ name }) => name === (file ?? name));
  if (files.length > 0 && !page) throw new CallsheetError("usage", messages.noFile(file ?? "", files));
  if (question) await setShownQuestion(call, task.id, question.text);
  const progress = await views.loadResearchProgress(call, task);
  const report = page ? { ...getTextPage(page.text, offset), path: task.data.report, file: page.name, files } : null;
  return { task: task.id, state, asked: question?.text ?? null, reason: task.reason, progress, report };
}

const { sources, depth, yes, web, lang, maxTokens, output, force } = researchSchema.shape;
const task = z.string().min(1).describe("An id such as research-001");
const file = z.string().min(1).optional().describe("One of the report's `files`. Default: README.md");
const wait = z.boolean().default(true).describe("False returns once the work has begun; follow it with read_research");

const startTool = defineMcpTool({
  name: "start_research",
  description:
    "Research a question, for a report whose every citation is a quotation from something that was read. Gives the plan and its cost to approve with steer_research or, with yes, the report.",
  input: z.strictObject({
    question: researchSchema.shape.question.unwrap(),
    sources: sources.describe(
      "Files, directories, public URLs, or { text } to search. Needed when no search service is set up",
    ),
    depth: depth.describe("Default: standard"),
    yes: yes.describe("Take the plan as approved, and ask nothing"),
    web: web.describe("False uses no search service and follows no link: only sources are read"),
    lang: lang.describe("Of the report, such as en or ja. Default: the question's"),
    maxTokens: maxTokens.describe("A hard budget for the model. Default: 500000"),
    output: output.describe("The report's directory, in the first granted one. Default: RESEARCH/<topic>"),
    force: force.describe("Replace files that Callsheet did not write, or that were edited"),
    wait,
  }),
  output: researchStatusSchema,
  annotations: { openWorldHint: true },
  async run({ wait: shouldWait, ...research }, call) {
    if (research.output) await resolveGrantedPath(research.output, { folder: call.grant.folder });
    return runResearchCommand(call, createThreadId(), { type: "start", request: { research } }, shouldWait);
  },
});

const readTool = defineMcpTool({
  name: "read_research",
  description:
    "The state and progress of a research task and, once it is completed, its report, 40,000 characters at a time.",
  input: z.strictObject({ task, file, offset: offsetSchema }),
  output: researchStatusSchema,
  annotations: { readOnlyHint: true, openWorldHint: false },
  run: (input, call) => loadResearchStatus(call, input.task, input.file, input.offset),
});

const steerTool = defineMcpTool({
  name: "steer_research",
  description: "Approve or edit a research task's plan, answer its question, instruct it, pause it or resume it.",
  input: z.strictObject({
    task,
    action: z.enum(ACTIONS),
    text: z.string().trim().min(1).max(4000).optional().describe("For edit_plan, answer and instruct"),
    wait,
  }),
  output: researchStatusSchema,
  annotations: { openWorldHint: true },
  async run({ task: requestedId, action, text, wait: shouldWait }, call) {
    const lookup = await findResearchTask(call, requestedId);
    const { thread, state, question } = lookup;
    const { id } = lookup.task;
    if (state === "completed") throw new CallsheetError("task", messages.ended(id));
    if (!ALLOWED_ACTIONS[state].includes(action))
      throw new CallsheetError("task", messages.notNow(id, state, ALLOWED_ACTIONS[state]));
    if (action === "pause") {
      await pauseAndWait(call, thread, call.signal);
      return loadResearchStatus(call, id);
    }
    if (action === "resume") return runResearchCommand(call, thread, { type: "resume", task: id }, shouldWait);

    const userText = action === "approve" ? question?.choices[0] : text;
    if (!userText) throw new CallsheetError("usage", messages.needsText(action));
    if (question && (await getShownQuestion(call, id)) !== question.text)
      throw new CallsheetError("task", privacyMessages.researchQuestionNotShown(id));
    const command: Command = question
      ? { type: "answer", question: question.id, answer: userText }
      : { type: "instruct", text: userText, task: id };
    return runResearchCommand(call, thread, command, shouldWait);
  },
});

export const researchTools = [startTool, readTool, steerTool];

/** If `shouldWait` is false, returns after the first step, and `command` runs on until the client disconnects. */
async function runResearchCommand(
  call: CallContext,
  thread: string,
  command: Command,
  shouldWait: boolean,
): Promise<ResearchStatus> {
  const outcome = await new Promise<Outcome | null>((resolve, reject) => {
    const detached = { ...call, signal: call.disconnectSignal, reportProgress: () => resolve(null) };
    call.delayShutdown(runWithProgress(shouldWait ? call : detached, command, thread).then(resolve, reject));
  });
  if (outcome?.type === "failed") throwFailure(call, outcome, messages.useSteer);

  const [record] = await listTasks(call, { thread });
  if (!record) throw new Error(outcome?.text);
  const status = await loadResearchStatus(call, record.task.id);
  // An instruction that could not be applied leaves the task paused, and the reply gives the reason.
  return status.state === "paused" && outcome?.text ? { ...status, reason: outcome.text } : status;
}
