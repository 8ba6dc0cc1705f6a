import fc from "fast-check";

export const RUNS = Number(process.env.FUZZ_RUNS ?? 40);
export const SEED = Number(process.env.FUZZ_SEED ?? 1);

/** A member of each class of character, and the marks of every grammar that Callsheet reads. */
const PIECES = [
  ..." \t\n\r\u3000\u00A0\u200D\u0301\u001BaA1１一あア漢😀é".match(/./gsu)!,
  ..."!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~。、「」（）《》｜［］※・“”’".match(/./gsu)!,
  ..."\n\n¦\n  ¦- ¦> ¦1. ¦# ¦```¦**¦![¦](¦[^¦[1]¦<!--¦-->¦---\n¦| a ¦<a ¦<div>¦<tr>¦<td>¦<img ¦&#¦［＃¦http://¦a ¦A ¦A.¦a. ¦1,¦1 ¦one ¦and ¦万".split(
    "¦",
  ),
  ..."-1 0 1e999 99999999999 NaN null [] {} __proto__ constructor toString U+FFFFF U+001B &#27; \\u001b \uFDD0 \uD800".split(
    " ",
  ),
];

const piece = fc.constantFrom(...PIECES);
const offset = fc.nat(100_000);
const edit = fc.record({
  kind: fc.constantFrom("insert", "cut", "copy", "value", "repeat"),
  position: offset,
  other: offset,
  piece,
});

/** An example after a few edits, or pieces in any order. */
export function createMutatedArbitrary(examples: string[]) {
  const mutated = fc.tuple(fc.constantFrom(...examples), fc.array(edit, { maxLength: 6 })).map(([example, edits]) =>
    edits.reduce((text, { kind, position, other, piece: added }) => {
      if (kind === "value") {
        const { 0: old, index } = findValue(text, position);
        const value = old.startsWith('"') && other % 4 > 0 ? JSON.stringify(added) : added;
        return text.slice(0, index) + value + text.slice(index + old.length);
      }
      const start = position % (text.length + 1);
      const copied = text.slice(other % (text.length + 1)).slice(0, position % 40);
      const middle = { insert: added, cut: "", copy: copied, repeat: added.repeat(other % 60) }[kind];
      return text.slice(0, start) + middle + text.slice(start + (kind === "cut" ? other % 20 : 0));
    }, example),
  );
  const generated = fc.array(piece, { maxLength: 40, size: "max" }).map((pieces) => pieces.join(""));
  return fc.oneof({ arbitrary: mutated, weight: 4 }, { arbitrary: generated, weight: 1 });
}

export interface Repetition {
  before: string;
  unit: string;
  /** The innermost text of a nesting, and the text that closes each level. */
  inside?: string;
  closer?: string;
  after: string;
}

/** An offset in an example, and what to repeat there: a piece or two, or the example's own next characters. */
export function createRunArbitrary(examples: string[]) {
  const pair = fc.tuple(piece, piece).map((pieces) => pieces.join(""));
  const unit = fc.oneof(piece, piece, pair, fc.integer({ min: 1, max: 30 }));
  return fc
    .tuple(fc.constantFrom(...examples), offset, unit, fc.boolean())
    .map(([example, position, repeated, keepsSuffix]): Repetition => {
      const start = position % example.length;
      return {
        before: example.slice(0, start),
        unit: typeof repeated === "string" ? repeated : example.slice(start, start + repeated),
        after: keepsSuffix ? example.slice(start) : "x",
      };
    });
}

const BRACKETS = ["[ ]", '{"a": }', "( )", "{ }", "「 」", "* *", "[ ](a)", "<b> </b>", "<p><r> </r></p>"].map((pair) =>
  pair.split(" "),
);

/** A value in an example, and the brackets to wrap it in again and again. */
export function createNestingArbitrary(examples: string[]) {
  return fc
    .tuple(fc.constantFrom(...examples), offset, fc.constantFrom(...BRACKETS))
    .map(([example, position, [unit = "", closer]]): Repetition => {
      const { 0: inside, index } = findValue(example, position);
      return { before: example.slice(0, index), unit, inside, closer, after: example.slice(index + inside.length) };
    });
}

export function expandRepetition({ before, unit, inside = "", closer = "", after }: Repetition, characters: number) {
  const count = Math.ceil(characters / (unit + closer).length);
  return before + unit.repeat(count) + inside + closer.repeat(count) + after;
}

function findValue(text: string, position: number) {
  const values = [...text.matchAll(/"[^"]*"|-?\d+|(?<=>)[^<>]+/g)];
  return values[position % values.length] ?? { 0: "", index: 0 };
}
