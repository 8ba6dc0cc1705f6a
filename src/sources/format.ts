import { CallsheetError } from "../messages/callsheet-error.ts";
import { sourceMessages } from "../messages/sources.ts";
import type { Localized } from "../text/localized.ts";

/** About twenty long books. */
export const MAX_TEXT_MEGABYTES = 20;
export const MAX_UNPACKED_BYTES = 60e6;

/** The unparsed bytes of a file or download. */
export interface LoadedDocument {
  bytes: Uint8Array;
  /** The name that the user gave, for messages. */
  name: string;
  /** The last segment of its path. */
  fileName: string;
  /** Without credentials; null for a file. */
  url: string | null;
  /** A file's absolute directory, or a download's URL. */
  base: string | null;
  mediaType?: string;
  /** As declared by the server. */
  charset?: string;
}

/** The result of parsing a document. `buildSource` cleans the Markdown. */
export interface ExtractedDocument {
  markdown: string;
  title?: string;
  author?: string;
  date?: string;
  /** As in `Source`, by the address that the Markdown uses. */
  pictures?: Record<string, string>;
  /** As written, from a format whose Markdown does not preserve them all. */
  links?: { url: string; label: string }[];
  /** Notes for the user about parsing. `buildSource` prefixes each with the origin. */
  notes?: Localized[];
  /** Set when the format states it, as a workbook does by storing numbers. */
  decimalMark?: "." | ",";
}

/** A document format. `read` imports its libraries lazily. */
export interface Format {
  extensions: string[];
  mediaTypes: string[];
  /** Whether the bytes are certainly of this format, regardless of the file name. */
  matchesSignature?: (bytes: Buffer) => boolean;
  /** Default: `MAX_TEXT_MEGABYTES`. */
  maxMegabytes?: number;
  read: (loaded: LoadedDocument, encoding?: string, signal?: AbortSignal) => Promise<ExtractedDocument>;
}

/** The limits of one document, which can hold far more than its size suggests, and the error for each. */
const LIMITS = {
  // Enough for the largest text file plus its Markdown syntax.
  characters: [25e6, sourceMessages.tooMuchText],
  pages: [5000, sourceMessages.tooManyPages],
  // Including the empty cells inside its tables.
  cells: [500_000, sourceMessages.tooManyCells],
  tableCharacters: [MAX_TEXT_MEGABYTES * 1e6, sourceMessages.unpacksTooLarge],
  unpackedBytes: [MAX_UNPACKED_BYTES, sourceMessages.unpacksTooLarge],
  // Empty elements compress well, and each uses far more memory than its bytes.
  xmlTags: [4e6, sourceMessages.tooManyTags],
} as const;

/** Throws if the document `name` has a `count` above the limit of its `kind`. */
export function checkLimit(name: string, kind: keyof typeof LIMITS, count: number): void {
  const [limit, describe] = LIMITS[kind];
  if (count > limit) throw new CallsheetError("source", describe(name, limit));
}

/** Rethrows `cause`, as a user error if a match of millions of characters overflowed the regular expression stack. */
export function rethrowStackOverflow(cause: unknown, name: string): never {
  const isOverflow = cause instanceof RangeError && cause.message.includes("call stack");
  throw isOverflow ? new CallsheetError("source", sourceMessages.blockTooLong(name), { cause }) : cause;
}

/** Counts cells and their characters, and throws when either exceeds its limit. */
export type TableBudget = (cellCount: number, characterCount?: number) => void;

/** For all the tables of one document. Padded rows and merged cells make a table far larger than its markup. */
export function createTableBudget(name: string): TableBudget {
  let [totalCellCount, totalCharacterCount] = [0, 0];
  return (cellCount, characterCount = 0) => {
    checkLimit(name, "cells", (totalCellCount += cellCount));
    checkLimit(name, "tableCharacters", (totalCharacterCount += characterCount));
  };
}
