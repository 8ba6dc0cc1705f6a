import { readBoundedBody } from "../../src/access/http-response.ts";
import { CallsheetError } from "../../src/messages/callsheet-error.ts";
import { sourceMessages } from "../../src/messages/sources.ts";
import { scriptFormat } from "../../src/mulmo/script-format.ts";
import { MAX_MEGABYTES } from "../../src/sources/load-document.ts";
import { readPipedSource } from "../../src/sources/read-source.ts";
import { writeMessages } from "./terminal.ts";

const STDIN_SOURCE_NAME = "stdin";

/** Reads standard input (the source `-`) as normalized Markdown, and writes its notes to stderr. */
export async function readStdinSource(encoding?: string): Promise<{ text: string }> {
  const bytes = await readBoundedBody({ body: process.stdin }, MAX_MEGABYTES);
  if (!bytes) throw new CallsheetError("source", sourceMessages.tooLarge(STDIN_SOURCE_NAME, MAX_MEGABYTES));
  const { text, notes = [] } = await readPipedSource(bytes, STDIN_SOURCE_NAME, { encoding, formats: [scriptFormat] });
  writeMessages(...notes);
  return { text };
}
