import { CallsheetError, getLocalizedMessage } from "../../messages/callsheet-error.ts";
import { postgresMessages } from "../../messages/store.ts";

/**
 * Connection failure; server stopping, starting, at its connection limit, rejecting connections or read-only; deadlock
 * or serialization failure; idle transaction timeout.
 */
const TRANSIENT_SQL_STATES = /^(?:08...|57P0[1235]|53300|55000|25006|25P03|40001|40P01)$/;
/** Driver errors that have no code. */
const TRANSIENT_MESSAGES = /^Connection terminated|not queryable|^Query read timeout|^timeout e/;

export function getErrorCode(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}

/** Whether the failed operation may succeed on retry. */
export function isTransientError(error: unknown): boolean {
  if (error instanceof AggregateError) return error.errors.some(isTransientError);
  if (!(error instanceof Error) || error instanceof CallsheetError) return false;
  return "syscall" in error || TRANSIENT_SQL_STATES.test(getErrorCode(error)) || TRANSIENT_MESSAGES.test(error.message);
}

/** Converts a connection or setup failure at `address` into a `store` error that states the remedy. */
export function toStoreError(error: unknown, address: string): CallsheetError {
  if (error instanceof CallsheetError) return error;
  const code = getErrorCode(error);
  const cause = getLocalizedMessage(error).en || code;
  const isAuthenticationError = code.startsWith("28") || cause.startsWith("SASL");
  const formatMessage =
    { "3D000": postgresMessages.missingDatabase, "42501": postgresMessages.permissionDenied }[code] ??
    (isAuthenticationError ? postgresMessages.loginRejected : postgresMessages.unreachable);
  return new CallsheetError("store", formatMessage(address, cause), { cause: error });
}

/** The host, port and database name of `url`, for messages. Never includes the password. */
export function formatDatabaseAddress(url: string): string {
  const parsed = /^postgres(?:ql)?:\/\//.test(url) ? URL.parse(url.replace("@/", "@localhost/")) : null;
  // An `@` after the host means that a `/`, `?` or `#` in the password ended the authority, and the rest would leak.
  if (!parsed || parsed.hash || parsed.pathname.includes("@") || (parsed.search.includes("@") && !parsed.pathname))
    throw new CallsheetError("settings", postgresMessages.invalidUrl);
  return `${parsed.searchParams.get("host") ?? parsed.host}${parsed.pathname}`;
}
