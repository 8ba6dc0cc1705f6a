import { mkdir } from "node:fs/promises";
import { dirname, join, parse, sep } from "node:path";
import { resolveGrantedPath } from "../access/grant.ts";
import { CallsheetError } from "../messages/callsheet-error.ts";
import { scriptMessages } from "../messages/script.ts";
import type { CompiledProject } from "../mulmo/compile-project.ts";
import { recoverFileSet } from "../output/file-set.ts";
import { writeUnderUniqueName } from "../output/ownership.ts";
import { assertWritable, buildFileStem, isDirectoryTarget, wrapFileErrors } from "../output/paths.ts";
import {
  getScriptPaths,
  listParts,
  readScriptContents,
  runWithScriptLock,
  type ScriptContents,
  writeAssets,
} from "../output/script-files.ts";
import type { TaskContext } from "./task-context.ts";
import { RESULT_KEY } from "./writing-data.ts";

type SaveContext = TaskContext<"store" | "workspace">;

/** The absolute path of `output`, checked before any paid call. A directory's path ends in a separator. */
export async function checkOutput(context: SaveContext, output: string, force: boolean): Promise<string> {
  const path = await resolveGrantedPath(output, context.workspace.grant);
  const isDirectory = await isDirectoryTarget(output, path);
  await wrapFileErrors(output, async () => {
    await assertWritable(isDirectory ? path : dirname(path));
    if (isDirectory) return;
    const paths = getScriptPaths(path);
    await recoverFileSet(listParts(paths));
    const foreignPart = await findForeignPart(context, path, await readScriptContents(paths));
    if (foreignPart && !force)
      throw new CallsheetError("output", scriptMessages.exists(getScriptPaths(output)[foreignPart]));
  });
  return isDirectory ? join(path, sep) : path;
}

/** Writes a script with its citations and assets, and returns its path. It is safe to repeat after a crash. */
export async function saveScript(
  context: SaveContext,
  { script, citations, assets }: CompiledProject,
): Promise<string> {
  const { store, task, workspace } = context;
  const { output } = task.data;
  const serializeJson = (value: object): Buffer => Buffer.from(`${JSON.stringify(value, null, 2)}\n`);
  const after = { script: serializeJson(script), citations: serializeJson(citations) };

  return wrapFileErrors(output?.path ?? workspace.outputFolder, async () => {
    const path = output ? await resolveGrantedPath(output.path, workspace.grant) : workspace.outputFolder;
    const isDirectory = !output || (await isDirectoryTarget(output.path, path));
    const directory = isDirectory ? path : dirname(path);
    await mkdir(directory, { recursive: true });
    await writeAssets(directory, assets);

    // The task has a result that this state does not record, so the file at `path` belongs to another branch.
    const isFork = !task.data.script && Boolean(await store.getResponseCache(task.id).get(RESULT_KEY));
    if (isDirectory || isFork) {
      const { name: stem, ext } = isDirectory
        ? { name: buildFileStem(script.title ?? "", "script"), ext: ".json" }
        : parse(path);
      return writeUnderUniqueName(store.files, { stem, owner: task.id, contents: listParts(after) }, (name) =>
        listParts(getScriptPaths(join(directory, name + ext))),
      );
    }

    const paths = getScriptPaths(path);
    await runWithScriptLock(store, paths, async (writeRevision) => {
      const before = await readScriptContents(paths);
      const foreignPart = await findForeignPart(context, path, before, after);
      if (foreignPart && !output?.force) throw new CallsheetError("output", scriptMessages.exists(paths[foreignPart]));
      await writeRevision({ task: task.id, before, after, isGenerated: true });
    });
    return path;
  });
}

/** The file of the script at `path` whose `current` content neither is from Callsheet nor equals its `replacement`. */
async function findForeignPart(
  { store }: SaveContext,
  path: string,
  current: ScriptContents,
  replacement?: ScriptContents,
): Promise<keyof ScriptContents | undefined> {
  for (const part of ["script", "citations"] as const) {
    const content = current[part];
    if (!content || replacement?.[part]?.equals(content)) continue;
    if (!(await store.files.findAuthor(getScriptPaths(path)[part], content))) return part;
  }
  return undefined;
}
