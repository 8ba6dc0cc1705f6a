import { constants } from "node:fs";
import { access, mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { z } from "zod";
import { privacyMessages } from "../../messages/settings.ts";
import { writeFileAtomic } from "../../output/atomic-write.ts";
import { computeHash } from "../../store/documents.ts";
import type { Store } from "../../store/store.ts";
import { countOccurrences } from "../../text/counts.ts";
import { type ResolvedPath, resolveToolPath } from "../policy/resolve-path.ts";
import { findPlaceholders, loadRedactor, restoreSecrets } from "../secrets/redactor.ts";
import { defineTool, type Tool, type ToolContext } from "../tool.ts";
import { formatUnifiedDiff } from "./changes.ts";
import { BYTE_ORDER_MARK, MAX_FILE_MEGABYTES, readText, splitLines, stripByteOrderMark } from "./read-text.ts";

const MAX_REPORTED_MATCHES = 10;

interface WriteToolDefinition<Input> extends Pick<Tool<Input>, "name" | "description" | "input"> {
  /** Computes the new text from `before`, which is null for a new file. In both, secrets are placeholders. */
  change(input: Input, before: string | null): string;
  /** The placeholders that `input` explicitly deletes. Default: none. */
  getDeletedPlaceholders?(input: Input): string[];
}

/** A file's text before and after a change, as it is on disk and as the model sees it. */
type PlannedChange = ResolvedPath & { before: string | null; after: string; redacted: [string | null, string] };

/** Creates a tool that changes one file atomically, with a diff preview and undo, from the version that was read. */
export function createWriteTool<Input extends { path: string }>(
  store: Store,
  definition: WriteToolDefinition<Input>,
): Tool<Input> {
  async function planChange(
    input: Input,
    { task, folder }: Pick<ToolContext, "task" | "folder">,
  ): Promise<PlannedChange> {
    const resolved = await resolveToolPath(input.path, folder, true);
    const { path, name } = resolved;
    const before = await readText(resolved);
    if (before !== null) {
      const readHash = await store.fileChanges.findReadHash(task, path);
      if (readHash === undefined)
        throw new Error(`${name} exists and has not been read. Read it with read_file first.`);
      if (readHash !== computeHash(before))
        throw new Error(`${name} has changed since it was read. Read it again first.`);
      // An atomic rename would bypass the file's read-only permission.
      await access(path, constants.W_OK).catch(() => Promise.reject(new Error(`${name} is read-only.`)));
    }
    const secrets = new Map<string, string>();
    const redactor = await loadRedactor(store);
    const redactedBefore = before && redactor.redact(before, secrets);
    const redactedAfter = definition.change(input, redactedBefore);
    const after = restoreSecrets(redactedAfter, secrets);
    const reread = secrets.size > 0 ? redactor.redact(after) : after;
    const deleted = definition.getDeletedPlaceholders?.(input) ?? [];
    assertSecretsPreserved(name, { before: redactedBefore ?? "", after: redactedAfter, reread }, deleted);
    const bytes = Buffer.from(after);
    if (bytes.length > MAX_FILE_MEGABYTES * 1e6 || bytes.includes(0))
      throw new Error(`Only text of up to ${MAX_FILE_MEGABYTES} MB can be written.`);
    return { ...resolved, before, after: bytes.toString(), redacted: [redactedBefore, redactedAfter] };
  }
  return defineTool({
    name: definition.name,
    description: definition.description,
    input: definition.input,
    effect: "write",
    restoresSecrets: true,
    subjects: (input) => ({
      paths: [input.path],
      alwaysAsk: definition.getDeletedPlaceholders?.(input).length ? privacyMessages.deletesSecret : undefined,
    }),
    async preview(input, context) {
      const { name, redacted } = await planChange(input, context);
      return formatUnifiedDiff(name, ...redacted);
    },
    async run(input, context) {
      const { task, signal } = context;
      const { path, name, before, after } = await planChange(input, context);
      if (before === after) return `${name} already has this text.`;
      const previous = await store.fileChanges.get(task, path);
      const change = previous
        ? { ...previous, mixed: previous.mixed || previous.after !== before }
        : { path, name, before, after: before, mixed: false };
      signal.throwIfAborted();
      // Both texts are stored before the file is written, so a crash loses neither the undo nor the write.
      await store.fileChanges.set(task, { ...change, writing: after });
      await mkdir(dirname(path), { recursive: true });
      await writeFileAtomic(path, after);
      await store.fileChanges.set(task, { ...change, after });
      await store.fileChanges.recordRead(task, path, computeHash(after));
      return `${before === null ? "Created" : "Changed"} ${name}.`;
    },
  });
}

/**
 * Throws if the change would lose or reveal a secret, or write an unknown placeholder. All `texts` are
 * redacted: `after` is the model's version, and `reread` is what `read_file` would return once it is written.
 */
function assertSecretsPreserved(
  name: string,
  texts: Record<"before" | "after" | "reread", string>,
  deleted: string[],
): void {
  const beforeCounts = countPlaceholders(texts.before);
  const rereadCounts = countPlaceholders(texts.reread);
  for (const [placeholder, count] of countPlaceholders(texts.after)) {
    if (!beforeCounts.has(placeholder))
      throw new Error(
        `${placeholder} is not in ${name}, and a secret cannot be copied between files. Leave it where it is, and ask the user to move it.`,
      );
    if ((rereadCounts.get(placeholder) ?? 0) < count)
      throw new Error(
        `After this change, the value of ${placeholder} in ${name} would be altered or no longer redacted. Keep it as the whole value of a name that ends in secret, token, password or api_key, or leave its line unchanged.`,
      );
  }
  for (const [placeholder, count] of beforeCounts) {
    if ((rereadCounts.get(placeholder) ?? 0) < count && !deleted.includes(placeholder))
      throw new Error(
        `This would destroy the secret that ${placeholder} stands for in ${name}. Keep the placeholder exactly as it is: the real value is written back. To delete the secret on purpose, use edit_file with the whole placeholder in old_text.`,
      );
  }
}

function countPlaceholders(text: string): Map<string, number> {
  return countOccurrences(findPlaceholders(text));
}

/** Converts the line endings of `text` to the style that is most common in `file`. */
export function matchLineEndings(file: string, text: string): string {
  const [newlineCount, crlfCount] = [file.split("\n").length - 1, file.split("\r\n").length - 1];
  return newlineCount === 0 ? text : text.replace(/\r?\n/g, crlfCount * 2 > newlineCount ? "\r\n" : "\n");
}

export function createEditFileTool(store: Store): Tool {
  return createWriteTool(store, {
    name: "edit_file",
    description: "Replace an exact stretch of a file that was read. It must occur once, unless replace_all is set.",
    input: z.object({
      path: z.string().min(1).describe("From the working folder"),
      old_text: z.string().min(1).describe("Exactly as in the file, with enough around it to be unique"),
      new_text: z.string(),
      replace_all: z.boolean().nullish(),
    }),
    getDeletedPlaceholders: ({ old_text: oldText, new_text: newText }) =>
      findPlaceholders(oldText).filter((placeholder) => !newText.includes(placeholder)),
    change({ path, old_text: oldText, new_text: newText, replace_all: replaceAll }, before) {
      if (before === null) throw new Error(`${path} does not exist. Use write_file to create it.`);
      if (oldText === newText) throw new Error("old_text and new_text are the same.");
      // The model sees every line ending as \n, so matching does too. The rest of the file keeps its line endings.
      const normalized = before.replaceAll("\r\n", "\n");
      const expected = oldText.replaceAll("\r\n", "\n");
      const starts = findMatchOffsets(normalized, expected, Boolean(replaceAll));
      if (starts.length === 0)
        throw new Error(`old_text is not in ${path}. ${describeNearestMatch(normalized, expected)}`);
      if (starts.length > 1 && !replaceAll) {
        const lines = starts.map((start) => normalized.slice(0, start).split("\n").length).join(", ");
        throw new Error(
          `old_text occurs more than once in ${path}, at lines ${lines}. Include more of the text around it, or set replace_all.`,
        );
      }
      const toFileOffset = createOffsetMapper(before);
      const retainedParts = [...starts, normalized.length].map((start, index) => {
        const previous = starts[index - 1];
        return before.slice(toFileOffset(previous === undefined ? 0 : previous + expected.length), toFileOffset(start));
      });
      return retainedParts.join(matchLineEndings(before, newText));
    },
  });
}

/** With `isExhaustive`, all matches that do not overlap. Otherwise the first few, overlapping ones included. */
function findMatchOffsets(text: string, expected: string, isExhaustive: boolean): number[] {
  const starts: number[] = [];
  let offset = text.indexOf(expected);
  while (offset >= 0 && (isExhaustive || starts.length < MAX_REPORTED_MATCHES)) {
    starts.push(offset);
    offset = text.indexOf(expected, offset + (isExhaustive ? expected.length : 1));
  }
  return starts;
}

/** Maps ascending offsets in the LF-normalized text to offsets in `text`. */
function createOffsetMapper(text: string): (position: number) => number {
  let [normalized, fileOffset] = [0, 0];
  return (position) => {
    for (; normalized < position; normalized++) fileOffset += text.startsWith("\r\n", fileOffset) ? 2 : 1;
    return fileOffset;
  };
}

/** Most mismatches are in whitespace, so the file's text at the likeliest match is shown. */
function describeNearestMatch(text: string, expected: string): string {
  const removeWhitespace = (line: string): string => line.replace(/\s+/g, "");
  const [lines, expectedLines] = [splitLines(text), splitLines(expected.trim())];
  const first = removeWhitespace(expectedLines[0] ?? "");
  const index = lines.findIndex((line) => removeWhitespace(line).includes(first));
  if (index < 0 || first === "") return "Read the file again and copy the text exactly.";
  return `It must match exactly, spaces included. From line ${index + 1} the file has:\n${lines.slice(index, index + expectedLines.length).join("\n")}`;
}

export function createWriteFileTool(store: Store): Tool {
  return createWriteTool(store, {
    name: "write_file",
    description: "Create a text file, or replace the whole of one that was read. For part of a file, use edit_file.",
    input: z.object({ path: z.string().min(1).describe("From the working folder"), content: z.string() }),
    change({ content }, before) {
      if (before === null) return content;
      const mark = before.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
      return mark + matchLineEndings(before, stripByteOrderMark(content));
    },
  });
}
