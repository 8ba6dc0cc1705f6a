import type { Localized } from "../text/localized.ts";
import { describeSystemError } from "./system-errors.ts";

/** `usage` is an invalid invocation (exit code 2); every other code is a runtime failure (exit code 1). */
export type ErrorCode =
  | "usage"
  | "settings"
  | "access"
  | "source"
  | "model"
  | "budget"
  | "style"
  | "script"
  | "output"
  | "store"
  | "task"
  | "unknown"
  | "state"
  | "busy"
  | "conflict"
  | "idempotency";

/** An error that the user can fix. Its message is one line: what happened, to what, and what to do next. */
export class CallsheetError extends Error {
  override readonly name = "CallsheetError";
  readonly code: ErrorCode;
  readonly localizedMessage: Localized;

  constructor(code: ErrorCode, messages: Localized, options?: ErrorOptions) {
    // A name or value interpolated into the message may contain line breaks.
    const [en, ja] = [messages.en.replace(/[\r\n]+/g, " "), messages.ja.replace(/[\r\n]+/g, " ")];
    super(en, options);
    this.code = code;
    this.localizedMessage = { en, ja };
  }

  /** The CLI entry point and its actions are bundled separately, and each bundle has a copy of this class. */
  static override [Symbol.hasInstance](value: unknown): value is CallsheetError {
    return value instanceof Error && value.name === "CallsheetError" && "localizedMessage" in value;
  }
}

/** The message of anything thrown. */
export function getLocalizedMessage(error: unknown): Localized {
  if (error instanceof CallsheetError) return error.localizedMessage;
  const message = error instanceof Error ? error.message : String(error);
  return describeSystemError(error) ?? { en: message, ja: message };
}
