import { lstat, mkdir, readdir, readFile, stat } from "node:fs/promises";
import { basename, dirname, isAbsolute, join } from "node:path";
import { resolveGrantedPath } from "../../access/grant.ts";
import { redactUrl } from "../../access/redact-url.ts";
import { CallsheetError } from "../../messages/callsheet-error.ts";
import { NOTICES, reportMessages as messages } from "../../messages/report.ts";
import { scriptMessages } from "../../messages/script.ts";
import { STAGING_DIRECTORY_NAME } from "../../output/atomic-write.ts";
import { recoverFileSet, runWithFileSet } from "../../output/file-set.ts";
import { isReplaceable, writeOwnedFiles, writeUnderUniqueName } from "../../output/ownership.ts";
import { assertWritable, buildFileStem, wrapFileErrors } from "../../output/paths.ts";
import { computeHash } from "../../store/documents.ts";
import type { ResearchContext } from "../context.ts";
import type { ReportDraft, ResearchFindings } from "../findings/schema.ts";
import { type RenderedReport, renderReportFiles } from "./render-report.ts";
import { getReportPaths, REPORT_FILES, type ReportFiles } from "./report-files.ts";

const REPLACEABLE_HASHES_KEY = "adopted";
/** Cache key: some branch of the task has saved its report. */
const SAVED_KEY = "report saved";
const URL_PATTERN = /\bhttps?:\/\/[^\s<>"“”「」、。]*[^\s<>"“”「」、。.,:;)]/gi;
const DIRECTORY_PREFIX = /(?<![\w:/\\.-])(?:file:\/\/|~|[A-Z]:)?[\\/](?:[^\s\\/]+[\\/])+/g;

/** Renders and saves the report. Returns it with the path of its README and the notes for the user. */
export async function publishReport(
  context: ResearchContext,
  research: ResearchFindings,
  draft: ReportDraft,
): Promise<RenderedReport & { report: string; notes: string[] }> {
  const { task, workspace, models, localize } = context;
  const { references, cutShort, lang } = task.data;
  const localPaths = [...references, task.opening.folder, workspace.home];
  const failures = research.failures.map((failure) => redactLocations(failure, localPaths));
  const notices = [...(models ? [] : [NOTICES.brief]), ...(cutShort.length > 0 ? [NOTICES.budget] : [])];
  const rendered = renderReportFiles({ ...research, lang, failures }, draft, notices);
  const notes = [...notices, ...(draft.removed ? [messages.removed(draft.removed)] : [])].map(localize);
  return { ...rendered, report: await saveReport(context, rendered.files), notes };
}

/** Reduces paths in `message` to base names and removes keys from URLs. `knownPaths` may contain spaces. */
export function redactLocations(message: string, knownPaths: string[]): string {
  return knownPaths
    .filter((path) => isAbsolute(path) && basename(path))
    .toSorted((one, other) => other.length - one.length)
    .reduce((text, path) => text.replaceAll(path, () => basename(path)), message)
    .replace(URL_PATTERN, (url) => redactUrl(url))
    .replace(DIRECTORY_PREFIX, "");
}

/** Resolves `output` to an absolute path if a report can be written there. Runs before any paid call. */
export async function validateReportDirectory(
  context: ResearchContext,
  output: string,
  force: boolean,
): Promise<{ path: string; force: boolean }> {
  const directory = await resolveGrantedPath(output, context.workspace.grant);
  await wrapFileErrors(output, async () => {
    if ((await stat(directory).catch(() => null))?.isDirectory() === false)
      throw new CallsheetError("output", messages.notADirectory(output));
    await recoverFileSet(getReportPaths(directory));
    const unmanagedFile = await findUnmanagedFile(context, directory);
    if (unmanagedFile && !force) throw new CallsheetError("output", scriptMessages.exists(join(output, unmanagedFile)));
    await assertWritable(directory);
  });
  return { path: directory, force };
}

/** Returns the name of the first report file in `directory` that the task may not replace. */
export async function findUnmanagedFile(
  { store, responseCache }: ResearchContext,
  directory: string,
): Promise<string | undefined> {
  const replaceableHashes = (await responseCache.get<string[]>(REPLACEABLE_HASHES_KEY)) ?? [];
  for (const name of REPORT_FILES) {
    const path = join(directory, name);
    if (!(await isReplaceable(store.files, path)) && !replaceableHashes.includes(computeHash(await readFile(path))))
      return name;
  }
  return undefined;
}

/** Allows the task to replace a file with this `content`, because it has read it. */
export async function markReplaceable({ responseCache }: ResearchContext, content: Uint8Array): Promise<void> {
  const hashes = (await responseCache.get<string[]>(REPLACEABLE_HASHES_KEY)) ?? [];
  await responseCache.set(REPLACEABLE_HASHES_KEY, [...hashes, computeHash(content)]);
}

/** Writes all of a report's files or none, and returns the path of its README. It is safe to repeat after a crash. */
async function saveReport(context: ResearchContext, files: ReportFiles): Promise<string> {
  const { store, responseCache, task, workspace } = context;
  const { output, question } = task.data;
  const contents = REPORT_FILES.map((name) => Buffer.from(files[name]));
  const writeToNewDirectory = (parent: string, stem: string): Promise<string> =>
    writeUnderUniqueName(store.files, { stem, owner: task.id, contents }, async (name) =>
      (await canHoldReport(join(parent, name))) ? getReportPaths(join(parent, name)) : null,
    );

  async function writeReport(): Promise<string> {
    if (!output) {
      // The output directory is the program's own choice; a link inside it must not lead elsewhere.
      const grant = workspace.grant === "anywhere" ? workspace.grant : { folder: workspace.outputFolder };
      const parent = await resolveGrantedPath(join(workspace.outputFolder, "RESEARCH"), grant);
      return writeToNewDirectory(parent, buildFileStem(question, "report"));
    }
    const directory = await resolveGrantedPath(output.path, workspace.grant);
    // The task has saved a report that this state does not record, so `directory` belongs to another branch.
    if (!task.data.report && (await responseCache.get(SAVED_KEY))) {
      // If `directory` is itself the granted one, the new name has to be inside it.
      const parent = await resolveGrantedPath(dirname(directory), workspace.grant).catch(() => directory);
      return writeToNewDirectory(parent, basename(directory));
    }

    await mkdir(directory, { recursive: true });
    await runWithFileSet(getReportPaths(directory), async (fileSet) => {
      await validateReportDirectory(context, directory, output.force);
      const ownedContents = contents.map((content) => ({ content, owner: task.id }));
      await writeOwnedFiles(store.files, fileSet, ownedContents);
    });
    return join(directory, "README.md");
  }

  const readmePath = await wrapFileErrors(output?.path ?? workspace.outputFolder, writeReport);
  await responseCache.set(SAVED_KEY, true);
  return readmePath;
}

/** Whether `path` is absent, or a directory that is empty or holds a report. A symbolic link is neither. */
async function canHoldReport(path: string): Promise<boolean> {
  const stats = await lstat(path).catch(() => null);
  if (!stats?.isDirectory()) return !stats;
  const names = await readdir(path).catch(() => null);
  if (!names) return false;
  return names.every((name) => name === STAGING_DIRECTORY_NAME) || REPORT_FILES.some((name) => names.includes(name));
}
