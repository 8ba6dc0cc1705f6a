import fc from "fast-check";
import { expect, test } from "vitest";
import { findReferencedBeats, resolveBeatNames } from "../../src/authoring/revise/find-beats.ts";
import { importProject } from "../../src/mulmo/import-project.ts";
import { patchJson } from "../../src/mulmo/patch-json.ts";

test("beats that an edit does not concern keep their bytes, however the file is laid out", () => {
  const lineArbitrary = fc.record({ text: fc.string({ unit: "grapheme" }), indent: fc.constantFrom("", "\t", "   ") });
  const layout = fc.tuple(fc.constantFrom("", "\uFEFF"), fc.constantFrom("", "\n", "\r\n"));
  const property = fc.property(
    fc.array(lineArbitrary, { minLength: 3 }),
    layout,
    fc.nat(),
    (all, [mark, end], pick) => {
      const texts = all.map(({ text, indent }, index) =>
        JSON.stringify({ text, id: `b${index}` }, null, indent)
          .replaceAll("\n", end)
          .replace('"b', '"\\u0062'),
      );
      const head = `${mark}{ "n" : 1.50,${end}"beats":[${end}`;
      const text = `${head}${texts.join(` ,${end}`)}]}${end}`;
      const before = JSON.parse(text.slice(mark.length));
      const index = pick % (all.length - 1);
      const edited = before.beats.with(index, { ...before.beats[index], text: "New" });
      const beats = [edited.at(-1), ...edited.slice(0, -1)];
      const patched = patchJson(text, before, { ...before, beats });
      const expected = texts.with(index, texts[index]!.replace(/("text": ?)"(?:[^"\\]|\\.)*"/s, '$1"New"'));
      expect(patched).toBe(`${head}${[expected.at(-1), ...expected.slice(0, -1)].join(` ,${end}`)}]}${end}`);
    },
  );
  fc.assert(property, { seed: 3 });
});

test("a patched text means the new value, whatever the two values are", () => {
  const json = fc.jsonValue().map((value) => JSON.stringify(value));
  const property = fc.property(json, json, (one, other) => {
    const patched = patchJson(JSON.stringify(JSON.parse(one), null, 2), JSON.parse(one), JSON.parse(other));
    expect(JSON.parse(patched)).toEqual(JSON.parse(other));
  });
  fc.assert(property, { seed: 3 });
});

const beats = Array.from({ length: 12 }, (_, index) => ({
  id: `tide-${index + 1}`,
  description: index < 10 ? "Tides" : "The Costs",
}));

const project = importProject({ script: { $mulmocast: { version: "1.1" }, beats }, citations: null });

test.each([
  ["make beat 3 shorter", [2]],
  ["scenes 4 to 6", [3, 4, 5]],
  ["slides 2 and 5", [1, 4]],
  ["tighten tide-12", [11]],
  ["a livelier start for the opening", [0]],
  ["the last one", [11]],
  ["the second beat", [1]],
  ["cut the last sentence of beat 2", [1]],
  ["shorten the costs section", [10, 11]],
  ["３番目のビートを短く", [2]],
  ["十一枚目", [10]],
  ["最初をもっと楽しく", [0]],
  ["say 30 turbines", []],
])("%s names its beats", (text, indexes) => {
  expect(findReferencedBeats(project, text).indexes).toEqual(indexes);
});

test("an unknown id is refused with the near ones", () => {
  expect(() => resolveBeatNames(project.beats, ["tied-3"])).toThrow(/tide-3/);
});
