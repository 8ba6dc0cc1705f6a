import { expect, test } from "vitest";
import { runWithHeapCap } from "./heap-cap.ts";
import { SHAPES } from "./shapes.ts";

const SIZE = 1e6;
/** For four times the input: linear work takes at most 4 times as long, and quadratic work up to 16. */
const MAX_GROWTH = 7;

test.each(Object.entries(SHAPES))(
  "%s is read in proportion to its size, or refused by a limit",
  async (name, shape) => {
    const size = /\.(?:html|csv|pdf|pptx)$/.test(name) ? SIZE / 10 : SIZE;
    const read = (characters: number) =>
      runWithHeapCap({ args: ["extract", name], files: { [name]: shape(characters) } });
    const whole = await read(size);
    expect(whole.stderr).toMatch(whole.code === 0 ? /^$/ : /^callsheet: .* limit of .*\n$/);
    expect(whole.stdout.length).toBeLessThan(size * 5);
    if (whole.seconds > 1) expect(whole.seconds / (await read(size / 4)).seconds).toBeLessThan(MAX_GROWTH);
  },
);
