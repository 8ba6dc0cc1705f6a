import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSimpleCommands } from "../../src/tools/command/command-tool.ts";

test.each([
  ["npm  test", ["npm test"]],
  ["npm test&&rm -rf x;ls *.md | wc -l || true", ["npm test", "rm -rf x", "ls *.md", "wc -l", "true"]],
  [`grep -e 'a; $(b)' --label="c | d" 資料.md`, [`grep -e 'a; $(b)' --label="c | d" 資料.md`]],
])("every command of %s is listed", (line, commands) => {
  expect(parseSimpleCommands(line)).toEqual(commands);
});

test.each([
  ...[
    "$(b)",
    '"$(b)"',
    '"`b`"',
    "$B",
    "> b",
    "2>&1",
    "<<B",
    "<(b)",
    "& b",
    "\nb",
    "\\; b",
    "# b",
    "{b,c}",
    "'b",
    "|& b",
    ";;",
    "&&",
    "'\u001b[2K'",
  ].map((rest) => `a ${rest}`),
  "A=1 a",
  "(a)",
  "./*",
  "'a' b",
  "! a",
  "if a; then b; fi",
  "eval 'a; b'",
  "export PATH=.; a",
  "~/a",
  "",
])("%j is not taken for plain commands", (line) => {
  expect(parseSimpleCommands(line)).toBeNull();
});

test("nothing chained to a command hides within it", () => {
  const tail = fc.string({ unit: fc.constantFrom(..."ab '\"\\$`();&|\n#".split("")) });
  fc.assert(
    fc.property(fc.constantFrom(";", "&&", "||", "|", "&", "\n"), tail, (operator, rest) => {
      const commands = parseSimpleCommands(`npm test${operator}b${rest}`);
      return commands === null || (commands[0] === "npm test" && commands.length > 1);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
