import { createInterface } from "node:readline";
import { parseYesNo } from "../../src/intents/utterance.ts";
import { CallsheetError } from "../../src/messages/callsheet-error.ts";
import { cliMessages } from "../../src/messages/cli.ts";
import { stripControlCharacters } from "./terminal.ts";

/** Writes `question` to stderr and reads a line from stdin. Returns undefined at end of input. */
export async function promptYesOrNo(question: string, signal?: AbortSignal): Promise<string | undefined> {
  process.stderr.write(`${stripControlCharacters(question)} [y/N] `);
  const lines = createInterface({ input: process.stdin, signal });
  const { value } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (!process.stdin.isTTY) process.stderr.write("\n");
  return value;
}

/** Returns true for a yes answer. At end of input, throws a usage error that suggests `--yes`. */
export async function confirmAction(question: string): Promise<boolean> {
  const answer = await promptYesOrNo(question);
  if (answer === undefined) throw new CallsheetError("usage", cliMessages.needsYes);
  return parseYesNo(answer) === true;
}
