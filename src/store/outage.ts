import { CallsheetError } from "../messages/callsheet-error.ts";

/** Whether the store is unreachable or full, so that the failed operation can be retried later. */
export function isOutage(error: unknown): boolean {
  if (error instanceof CallsheetError) return error.code === "store" && error.cause !== undefined;
  return /^SQLITE_(?:FULL|IOERR|BUSY|CANTOPEN)/.test(String(Reflect.get(Object(error), "code")));
}
