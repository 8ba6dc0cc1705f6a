import fc from "fast-check";
import { test } from "vitest";
import { createMutatedArbitrary, RUNS, SEED } from "./arbitraries.ts";
import { tryParse } from "./parser.ts";
import { PARSERS } from "./parsers.ts";

test.each(Object.entries(PARSERS))(
  "%s: mutated input gives a valid result or a one-line error",
  (_, parser) =>
    fc.assert(
      fc.asyncProperty(createMutatedArbitrary(parser.examples), (text) => tryParse(parser, text)),
      { seed: SEED, numRuns: Math.ceil(parser.isSlow ? RUNS / 4 : RUNS) },
    ),
  RUNS * 1000,
);
