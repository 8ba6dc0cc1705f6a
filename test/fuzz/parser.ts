import { CallsheetError } from "../../src/messages/callsheet-error.ts";

export interface Parser {
  /** Valid input, which the fuzzer mutates. */
  examples: string[];
  /** Parses, and asserts what must hold of any result. */
  parse: (text: string) => unknown;
  /** It takes milliseconds however short its input, and so gets fewer runs. */
  isSlow?: boolean;
}

/** Resolves if `parse` returns a valid result or throws a one-line CallsheetError. */
export async function tryParse({ parse }: Parser, text: string) {
  try {
    await parse(text);
  } catch (error) {
    // A catch-all may have wrapped a programming error.
    const isProgrammingError =
      error instanceof Error && (error.cause instanceof RangeError || isNullTypeError(error.cause));
    if (!(error instanceof CallsheetError) || error.message.includes("\n") || isProgrammingError) throw error;
  }
}

const isNullTypeError = (cause: unknown) => cause instanceof TypeError && /undefined|null/.test(cause.message);
