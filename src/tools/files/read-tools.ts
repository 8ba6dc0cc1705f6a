import { z } from "zod";
import { computeHash } from "../../store/documents.ts";
import type { Store } from "../../store/store.ts";
import { PAGE_CHARACTERS } from "../call-output.ts";
import { resolveToolPath } from "../policy/resolve-path.ts";
import { loadRedactor } from "../secrets/redactor.ts";
import { type BuiltInToolContext, defineTool, type Tool } from "../tool.ts";
import { readText, splitLines, tryReadTextSync } from "./read-text.ts";
import { runWithMatchTimeout, walkFiles, yieldToEventLoop } from "./walk-files.ts";

const SEARCH_TIMEOUT_SECONDS = 20;
const EXCERPT_CHARACTERS = 240;
/** Each match timeout starts a thread, so small files are batched. */
const BATCH_CHARACTERS = 100_000;

const fileFilterSchema = z.object({
  path: z.string().nullish().describe("Where to look. Default: the working folder"),
  glob: z.string().max(200).nullish().describe("Only files such as *.ts or src/**/*.md"),
});

export const listFilesTool: Tool = defineTool({
  name: "list_files",
  description: "List the files under a folder, at every depth. Skips what git ignores.",
  effect: "read",
  timeoutSeconds: 30,
  input: fileFilterSchema,
  subjects: ({ path }) => ({ paths: [path || "."] }),
  async run(filter, context) {
    const names: string[] = [];
    let availableCharacters = PAGE_CHARACTERS;
    for await (const { name } of walkFiles(filter, context)) {
      if ((availableCharacters -= name.length + 1) < 0) break;
      names.push(name);
    }
    const hint =
      availableCharacters < 0 ? "\n[There are more files, as deep or deeper. Narrow the path or the glob.]" : "";
    return names.length === 0 ? "No files." : names.sort().join("\n") + hint;
  },
});

export function createReadFileTool(store: Store): Tool {
  return defineTool({
    name: "read_file",
    description:
      "Read a text file, a page at a time. A file must be read before it is changed. [REDACTED-id] hides a real secret: keep it as is.",
    effect: "read",
    input: z.object({
      path: z.string().min(1).describe("From the working folder"),
      offset: z.int().min(0).nullish().describe("The first line, from 1"),
      limit: z.int().min(1).nullish().describe("The most lines to read"),
    }),
    subjects: ({ path }) => ({ paths: [path] }),
    async run({ path, offset, limit }, { task, folder }) {
      const resolved = await resolveToolPath(path, folder);
      const text = await readText(resolved);
      if (text === null) throw new Error(`${resolved.name} does not exist. Use list_files to see what does.`);
      // The whole file is scanned, since a page may begin inside a private key.
      const lines = splitLines((await loadRedactor(store)).redact(text));
      const first = offset || 1;
      if (first > Math.max(lines.length, 1)) throw new Error(`${resolved.name} has only ${lines.length} lines.`);
      await store.fileChanges.recordRead(task, resolved.path, computeHash(text));
      if (lines.length === 0) return "[The file is empty.]";

      const page: string[] = [];
      let availableCharacters = PAGE_CHARACTERS;
      for (const line of lines.slice(first - 1, limit ? first - 1 + limit : undefined)) {
        availableCharacters -= line.length + 1;
        // A line longer than a page is returned alone, and the scheduler gives it an output handle.
        if (availableCharacters < 0 && page.length > 0) break;
        page.push(line);
      }
      if (page.length === lines.length) return page.join("\n") + (text.endsWith("\n") ? "\n" : "");
      const last = first + page.length - 1;
      const hint = last < lines.length ? ` Read on with offset ${last + 1}.` : "";
      return `${page.join("\n")}\n[Lines ${first} to ${last} of ${lines.length}.${hint}]`;
    },
  });
}

type FileLines = { name: string; lines: string[] };

export const searchFilesTool: Tool = defineTool({
  name: "search_files",
  description: "Find the lines of text files that match a regular expression. Skips what git ignores.",
  effect: "read",
  timeoutSeconds: SEARCH_TIMEOUT_SECONDS + 10,
  input: z.object({
    pattern: z.string().min(1).max(1000).describe("A JavaScript regular expression"),
    ...fileFilterSchema.shape,
    ignore_case: z.boolean().nullish(),
  }),
  subjects: ({ path }) => ({ paths: [path || "."] }),
  async run({ pattern, ignore_case: ignoreCase, ...filter }, context: BuiltInToolContext) {
    const expression = new RegExp(pattern, ignoreCase ? "i" : "");
    const deadline = Date.now() + SEARCH_TIMEOUT_SECONDS * 1000;
    let output = "";
    for await (const batch of readTextBatches(walkFiles(filter, context))) {
      context.signal.throwIfAborted();
      if (Date.now() > deadline)
        return `${output}[Stopped after ${SEARCH_TIMEOUT_SECONDS} seconds. Narrow the path or the glob.]`;
      // Matching again after redaction keeps a pattern from probing a secret, and only files that match are scanned.
      const candidates = runWithMatchTimeout(() =>
        batch.filter(({ lines }) => lines.some((line) => expression.test(line))),
      ).map(({ name, lines }) => ({ name, lines: context.redact?.(lines.join("\n")).split("\n") ?? lines }));
      if (candidates.length === 0) continue;
      const matches = runWithMatchTimeout(() =>
        candidates.map(({ name, lines }) => ({ name, lines, columns: lines.map((line) => line.search(expression)) })),
      );
      for (const { name, lines, columns } of matches) {
        for (const [index, column] of columns.entries()) {
          if (column < 0) continue;
          const entry = `${name}:${index + 1}: ${formatExcerpt(lines[index] ?? "", column)}\n`;
          if (output.length + entry.length > PAGE_CHARACTERS)
            return `${output}[There are more matches. Narrow the search.]`;
          output += entry;
        }
      }
    }
    return output || "No matches.";
  },
});

async function* readTextBatches(files: AsyncIterable<{ path: string; name: string }>): AsyncGenerator<FileLines[]> {
  const batch: FileLines[] = [];
  let size = 0;
  for await (const { path, name } of files) {
    await yieldToEventLoop();
    const text = tryReadTextSync(path);
    batch.push({ name, lines: splitLines(text ?? "") });
    // A non-text file may have been slow to read, and the deadline is checked only between batches.
    size += text?.length ?? BATCH_CHARACTERS;
    if (size < BATCH_CHARACTERS) continue;
    size = 0;
    yield batch.splice(0);
  }
  yield batch;
}

function formatExcerpt(line: string, column: number): string {
  if (line.length <= EXCERPT_CHARACTERS) return line;
  const start = Math.max(0, column - EXCERPT_CHARACTERS / 3);
  const end = start + EXCERPT_CHARACTERS;
  return `${start > 0 ? "…" : ""}${line.slice(start, end)}${end < line.length ? "…" : ""}`;
}
