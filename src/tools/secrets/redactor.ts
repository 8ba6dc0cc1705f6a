import { createHmac } from "node:crypto";
import type { Store } from "../../store/store.ts";

const PLACEHOLDER = /\[REDACTED-[\da-f]{10}\]/g;
const SALT_NAME = "redaction salt";
/** A longer line of streamed output is scanned in parts. */
const MAX_PENDING_CHARACTERS = 64_000;
/** A full sink receives at least this many of the latest characters, once per `TAIL_INTERVAL_MS` and at the end. */
const TAIL_CHARACTERS = 16_000;
const TAIL_INTERVAL_MS = 100;

interface StreamSink {
  write(text: string): void;
  /** Whether the sink retains only the end of further text. */
  isFull(): boolean;
  /** Counts text that was discarded without being scanned. */
  skip(byteCount: number): void;
}

interface Redactor {
  /** Replaces each secret by a placeholder that is the same in every call and process, and adds the pair to `secrets`. */
  redact(text: string, secrets?: Map<string, string>): string;
  /** Forwards redacted text to `sink` in whole lines, so that no secret is split between two scans. */
  openStream(sink: StreamSink): { add(text: string): void; flush(): void };
}

const redactors = new WeakMap<Store, Promise<Redactor>>();

/** Loads the rule set at first use. */
export function loadRedactor(store: Store): Promise<Redactor> {
  const redactor = redactors.get(store) ?? createRedactor(store);
  if (!redactors.has(store)) redactor.catch(() => redactors.delete(store));
  redactors.set(store, redactor);
  return redactor;
}

export function findPlaceholders(text: string): string[] {
  return text.match(PLACEHOLDER) ?? [];
}

/** The inverse of `redact`. */
export function restoreSecrets(text: string, secrets: Map<string, string>): string {
  return text.replace(PLACEHOLDER, (placeholder) => secrets.get(placeholder) ?? placeholder);
}

async function createRedactor({ keyValues: facts }: Store): Promise<Redactor> {
  const { findSecrets, findUnterminatedKey } = await import("./find-secrets.ts");
  // An unsalted hash would let the model's provider confirm a guessed password.
  if (!(await facts.get(SALT_NAME))) await facts.set(SALT_NAME, crypto.randomUUID());
  const salt = (await facts.get(SALT_NAME)) ?? "";

  function redact(text: string, secrets?: Map<string, string>): string {
    if (text === "") return text;
    let redacted = "";
    let position = 0;
    for (const [start, end] of findSecrets(text)) {
      const secret = text.slice(Math.max(start, position), end);
      if (secret === "" || findPlaceholders(secret).length > 0) continue;
      const placeholder = `[REDACTED-${createHmac("sha256", salt).update(secret).digest("hex").slice(0, 10)}]`;
      secrets?.set(placeholder, secret);
      redacted += text.slice(position, start) + placeholder;
      position = end;
    }
    return redacted + text.slice(position);
  }

  function openStream(sink: StreamSink): ReturnType<Redactor["openStream"]> {
    let pending = "";
    // Segments are discarded whole, so a retained one is scanned with the same context as if none were discarded.
    const tailSegments: string[] = [];
    let tailLength = 0;
    let timer: NodeJS.Timeout | undefined;
    const writeTail = (): void => {
      clearTimeout(timer);
      [timer, tailLength] = [undefined, 0];
      for (const segment of tailSegments.splice(0)) sink.write(redact(segment));
    };
    const writeSegment = (segment: string): void => {
      if (!sink.isFull()) return sink.write(redact(segment));
      tailSegments.push(segment);
      tailLength += segment.length;
      while (tailLength - tailSegments[0]!.length >= TAIL_CHARACTERS) {
        const discarded = tailSegments.shift()!;
        tailLength -= discarded.length;
        sink.skip(Buffer.byteLength(discarded));
      }
      timer ??= setTimeout(writeTail, TAIL_INTERVAL_MS);
    };
    const writeUpTo = (end: number): void => {
      if (end > 0) writeSegment(pending.slice(0, end));
      pending = pending.slice(end);
    };
    const findEnd = (delimiter: string): number => pending.lastIndexOf(delimiter) + 1;
    return {
      add(text) {
        pending += text;
        const isOverLimit = pending.length > MAX_PENDING_CHARACTERS;
        if (!isOverLimit && !/[\r\n]/.test(text)) return;
        const keyStart = findUnterminatedKey(pending);
        const newlineEnd = findEnd("\n");
        const lineEnd = pending.includes("\r", newlineEnd) ? findEnd("\r") : newlineEnd;
        if (keyStart >= 0) writeUpTo(keyStart);
        else writeUpTo(lineEnd || (isOverLimit ? findEnd(",") || findEnd(" ") || pending.length : 0));
      },
      flush() {
        writeUpTo(pending.length);
        writeTail();
      },
    };
  }
  return { redact, openStream };
}
