import { researchMessages as messages } from "../../src/messages/research.ts";
import type { ReportDraft, ResearchFindings, ResearchTree } from "../../src/research/findings/schema.ts";
import type { ResearchData, ResearchPhase } from "../../src/research/task-data.ts";
import { storeResultAsSource } from "../../src/sources/source-input.ts";
import { markTaskCompleted } from "../../src/tasks/life-cycle.ts";
import { definePhaseNode, type PhaseContext, updateTask } from "./context.ts";

export const gatherNode = definePhaseNode("gather", async (context) => {
  const { applyInstructionOptions, applyInstructions } = await import("../../src/research/plan.ts");
  const { runRound } = await import("../../src/research/gather/run-round.ts");
  const { documents } = context.store;
  const { id, data, instructions } = context.task;
  // A task that regenerates a report from saved findings may have only `dossier`, which contains the research tree.
  const storedTree = await documents.get<ResearchTree>(data.inquiry ?? data.dossier ?? "");
  const task = updateTask(context.task, { ...applyInstructionOptions(context), followed: instructions.length });
  const round = await runRound({ ...context, task }, await applyInstructions(context, storedTree));
  const cutShort = updateCutShort(data, "gather", round.isCutShort || data.cutShort.includes("gather"));
  const change = { inquiry: await documents.put(id, round.tree), cutShort };
  return { task: updateTask(task, change, round.hasFollowUps ? "gather" : "process") };
});

export const processNode = definePhaseNode("process", async (context) => {
  const { processFindings } = await import("../../src/research/findings/compile-findings.ts");
  const { store, task } = context;
  const tree = await store.documents.get<ResearchTree>(task.data.inquiry ?? "");
  const { research, isCutShort } = await processFindings(context, tree);
  const cutShort = updateCutShort(task.data, "process", isCutShort || task.data.cutShort.includes("process"));
  return { task: updateTask(task, { dossier: await store.documents.put(task.id, research), cutShort }, "synthesise") };
});

export const synthesiseNode = definePhaseNode("synthesise", async (context) => {
  const { writeDraft } = await import("../../src/research/writing/write-draft.ts");
  const { store, task } = context;
  const { draft, isCutShort } = await writeDraft(context, await loadFindings(context));
  const cutShort = updateCutShort(task.data, "synthesise", isCutShort);
  return { task: updateTask(task, { draft: await store.documents.put(task.id, draft), cutShort }, "validate") };
});

export const validateNode = definePhaseNode("validate", async (context) => {
  const { verifyDraft } = await import("../../src/research/writing/verify-draft.ts");
  const { store, task } = context;
  const saveDocument = (value: unknown): Promise<string> => store.documents.put(task.id, value);
  const result = await verifyDraft(context, await loadFindings(context), await loadDraft(context));
  if (result.reopenedTree)
    return { task: updateTask(task, { inquiry: await saveDocument(result.reopenedTree), sentBack: true }, "gather") };
  const cutShort = updateCutShort(task.data, "validate", result.isCutShort);
  const change = { dossier: await saveDocument(result.research), draft: await saveDocument(result.draft), cutShort };
  return { task: updateTask(task, change, "output") };
});

export const outputNode = definePhaseNode("output", async (context) => {
  const { publishReport } = await import("../../src/research/report/report-directory.ts");
  const { store, task, tokenBudget, localize } = context;
  const published = await publishReport(context, await loadFindings(context), await loadDraft(context));
  const { report, summary, notes } = published;
  const files = await store.documents.put(task.id, published.files);
  const result = await storeResultAsSource(store.documents, task.id, published.prose);
  const research = { task: task.id, report, summary, usage: tokenBudget.usage, notes };
  context.deliver("research", research);
  const text = [summary, [...notes, localize(messages.wrote(report))].join("\n")].filter(Boolean).join("\n\n");
  return { task: markTaskCompleted(updateTask(task, { report, files, result })), response: { text, research } };
});

function loadFindings({ store, task }: PhaseContext): Promise<ResearchFindings> {
  return store.documents.get(task.data.dossier ?? "");
}

function loadDraft({ store, task }: PhaseContext): Promise<ReportDraft> {
  return store.documents.get(task.data.draft ?? "");
}

function updateCutShort({ cutShort }: ResearchData, phase: ResearchPhase, isCutShort: boolean): ResearchPhase[] {
  return [...cutShort.filter((each) => each !== phase), ...(isCutShort ? [phase] : [])];
}
