import { CallsheetError, getLocalizedMessage } from "../../src/messages/callsheet-error.ts";
import { describeSystemError } from "../../src/messages/system-errors.ts";
import { isOutage } from "../../src/store/outage.ts";
import type { Language, Localized } from "../../src/text/localized.ts";
import type { Failure } from "./api.ts";

/** Any other code is a 409: the request conflicts with the current state of the task or its files. */
const STATUS_BY_CODE: Partial<Record<(HttpError | CallsheetError)["code"], number>> = {
  invalid: 400,
  usage: 400,
  token: 401,
  foreign: 403,
  access: 403,
  unknown: 404,
  too_large: 413,
  idempotency: 422,
  busy: 429,
  store: 500,
};

/** A request that is rejected before it reaches the application service. */
export class HttpError extends Error {
  readonly code: "invalid" | "token" | "foreign" | "too_large";
  readonly localizedMessage: Localized;

  constructor(code: HttpError["code"], message: Localized) {
    super(message.en);
    this.code = code;
    this.localizedMessage = message;
  }
}

export function buildErrorResponse(error: unknown, language: Language): { status: number; body: Failure } {
  const knownError = error instanceof HttpError || error instanceof CallsheetError ? error : null;
  const message = (knownError?.localizedMessage ?? getLocalizedMessage(error))[language];
  if (isOutage(error)) return { status: 503, body: { error: { code: "store", message } } };
  // A full or read-only disk is a server error, whichever operation encountered it.
  const isDiskError = describeSystemError(knownError ? knownError.cause : error);
  const code = knownError?.code ?? (isDiskError ? "output" : "internal");
  const status = knownError && !isDiskError ? (STATUS_BY_CODE[knownError.code] ?? 409) : 500;
  return { status, body: { error: { code, message } } };
}
