import { isAbsolute, relative } from "node:path";
import { styleText } from "node:util";
import { CallsheetError, getLocalizedMessage } from "../../src/messages/callsheet-error.ts";
import { type Localized, resolveMessageLanguage } from "../../src/text/localized.ts";

export const SIGINT_EXIT_CODE = 130;

const { LC_ALL, LC_MESSAGES, LANG } = process.env;
// Windows sets none of these variables. On other platforms, querying Intl would only slow startup.
export const language = resolveMessageLanguage(
  LC_ALL ||
    LC_MESSAGES ||
    LANG ||
    (process.platform === "win32" ? new Intl.DateTimeFormat().resolvedOptions().locale : ""),
);

export function localize(message: Localized): string {
  return message[language];
}

/** Text from sources and models must not move the cursor or change the window title. */
export function stripControlCharacters(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "");
}

/** Writes a line to stdout, which is reserved for results. */
export function writeStdout(text: string): void {
  process.stdout.write(`${stripControlCharacters(text)}\n`);
}

/** Writes a line to stderr, which takes all output other than results. */
export function writeStderr(text: string): void {
  process.stderr.write(`${stripControlCharacters(text)}\n`);
}

export function colorize(format: Parameters<typeof styleText>[0], text: string): string {
  return styleText(format, stripControlCharacters(text), { stream: process.stdout });
}

export function writeJson(value: unknown): void {
  writeStdout(JSON.stringify(value));
}

/** Writes each of `messages` to stderr, in the terminal's language. */
export function writeMessages(...messages: Localized[]): void {
  for (const message of messages) writeStderr(localize(message));
}

export interface Failure {
  code: string | null;
  message: string;
  stack?: string;
}

export function describeError(error: unknown): Failure {
  return {
    code: error instanceof CallsheetError ? error.code : null,
    message: localize(getLocalizedMessage(error)),
    stack: error instanceof Error ? error.stack : undefined,
  };
}

export function reportFailure({ message, code, stack }: Failure): void {
  writeStderr(`callsheet: ${message.replace(/\s*\n\s*/g, " ")}`);
  if (stack && process.argv.includes("--debug")) writeStderr(stack);
  process.exitCode = code === "usage" ? 2 : 1;
}

/** Returns a relative path if `path` is inside the working directory, else `path` unchanged. */
export function formatDisplayPath(path: string): string {
  const relativePath = relative(process.cwd(), path);
  return relativePath.startsWith("..") || isAbsolute(relativePath) ? path : relativePath;
}

/** Quotes `path`, if necessary, so that it can be pasted into a shell. */
export function quoteShellArgument(path: string): string {
  return /^[\p{L}\p{N}_./:\\][\p{L}\p{N}_./:\\-]*$/u.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}
