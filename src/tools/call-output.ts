import { closeSync, mkdirSync, openSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { computeHash } from "../store/documents.ts";
import { getToolOutputDirectory } from "../store/tool-calls.ts";
import type { ToolResult } from "./tool.ts";

/** Output up to this length is sent to the model untruncated. */
export const INLINE_CHARACTERS = 12_000;
/** The page size of paginating tools, which reserves space for a continuation hint. */
export const PAGE_CHARACTERS = INLINE_CHARACTERS - 500;
const END_CHARACTERS = 4000;
const MAX_STORED_MEGABYTES = 20;

type OutputHandle = Record<"home" | "task" | "call", string>;
type CallOutput = Pick<ToolResult, "text" | "isTruncated">;

interface OutputCollector {
  add(text: string): void;
  /** Whether the output file accepts no more text, so that only the end of further output is retained. */
  isFull(): boolean;
  /** Adds discarded output to the reported size. */
  skip(byteCount: number): void;
  close(last: string): CallOutput;
}

export function getOutputFilePath({ home, task, call }: OutputHandle): string {
  return join(getToolOutputDirectory(home, task), `${computeHash(call)}.txt`);
}

/** Collects a call's output in bounded memory. `close` appends `last` and returns the text for the model. */
export function openOutput(handle: OutputHandle): OutputCollector {
  let head = "";
  let tail = "";
  let bytes = 0;
  let availableBytes = MAX_STORED_MEGABYTES * 1e6;
  let file: number | undefined;
  let closed = false;

  function writeToFile(text: string): void {
    if (availableBytes <= 0) return;
    try {
      const path = getOutputFilePath(handle);
      if (file === undefined) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      file ??= openSync(path, "w", 0o600);
      availableBytes -= writeSync(file, text.slice(0, availableBytes));
    } catch {
      // A full disk loses the middle of the output, not the call's result.
      availableBytes = 0;
    }
  }
  function appendText(text: string): void {
    if (closed || text === "") return;
    bytes += Buffer.byteLength(text);
    if (tail === "") {
      head += text;
      if (head.length <= INLINE_CHARACTERS) return;
      [text, head] = [head, head.slice(0, END_CHARACTERS)];
    }
    writeToFile(text);
    tail = (tail + text.slice(-END_CHARACTERS)).slice(-END_CHARACTERS);
  }
  return {
    add: appendText,
    isFull: () => availableBytes <= 0,
    skip: (byteCount) => void (bytes += byteCount),
    close(last) {
      appendText(last && bytes > 0 && !(tail || head).endsWith("\n") ? `\n${last}` : last);
      if (file !== undefined && !closed) closeSync(file);
      closed = true;
      if (tail === "") return { text: head };
      const next = JSON.stringify({ handle: handle.call, offset: Buffer.byteLength(head) });
      const limitNote = availableBytes <= 0 ? ` At most the first ${MAX_STORED_MEGABYTES} MB were kept.` : "";
      const text = `${head}\n[… Left out: the middle of ${bytes} bytes. Read on with read_output ${next}.${limitNote} …]\n${tail}`;
      // Truncation may have split a surrogate pair, and some servers reject lone surrogates.
      return { text: Buffer.from(text).toString(), isTruncated: true };
    },
  };
}
