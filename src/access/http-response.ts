/**
 * Reads `body`, or returns null as soon as it exceeds `maxMegabytes`, so that an endless stream cannot exhaust memory.
 */
export async function readBoundedBody(
  { body }: { body: AsyncIterable<Uint8Array> | null },
  maxMegabytes: number,
): Promise<Buffer | null> {
  const chunks: Uint8Array[] = [];
  let byteCount = 0;
  for await (const chunk of body ?? []) {
    if ((byteCount += chunk.length) > maxMegabytes * 1e6) return null;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The `cause` of an error for an HTTP error status. */
export interface HttpFailure {
  status: number;
  /** The delay from the `Retry-After` header. */
  waitMs?: number;
}

export function getHttpFailure(error: unknown): HttpFailure | null {
  const cause = error instanceof Error ? error.cause : null;
  if (!(cause instanceof Object && "status" in cause)) return null;
  const waitMs = "waitMs" in cause && typeof cause.waitMs === "number" ? cause.waitMs : undefined;
  return { status: Number(cause.status), waitMs };
}

/** Parses the `Retry-After` header, which holds seconds or a date. */
export function parseRetryAfterMs(headers: Pick<Headers, "get"> | undefined): number | undefined {
  const value = headers?.get("retry-after");
  if (!value) return undefined;
  const waitMs = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs);
}
