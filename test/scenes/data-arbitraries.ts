import fc from "fast-check";
import type { Cue } from "../../src/scenes/cue.ts";
import type { ChartScene } from "../../src/scenes/types/chart.ts";
import type { PictureScene } from "../../src/scenes/types/picture.ts";
import type { TableScene } from "../../src/scenes/types/table.ts";

const cuesArbitrary: fc.Arbitrary<Cue[]> = fc.array(
  fc.record({
    words: fc.constant("words"),
    action: fc.constantFrom("highlight", "highlight", "show"),
    parts: fc.array(fc.constantFrom("1", "2", "3", "7", "series-1", "series-2", "0", "x"), {
      minLength: 1,
      maxLength: 3,
    }),
  }),
  { maxLength: 3 },
);

const valueArbitraries = [
  fc.integer({ min: 0, max: 30 }),
  fc.integer({ min: -5000, max: 90_000_000 }),
  fc.integer({ min: -300, max: 3000 }).map((value) => value / 100),
  fc.double({ noNaN: true, noDefaultInfinity: true }),
];

export function createChartArbitrary(text: fc.Arbitrary<string>): fc.Arbitrary<ChartScene> {
  const counts = fc.tuple(fc.constantFrom(1, 2, 3, 5, 6, 9, 17, 45, 130), fc.constantFrom(1, 1, 1, 2, 3, 6, 7));
  return fc.tuple(counts, fc.constantFrom(...valueArbitraries)).chain(([[labelCount, seriesCount], value]) => {
    const length = { minLength: labelCount, maxLength: labelCount };
    const series = fc.record({ name: text, values: fc.array(fc.option(value, { freq: 12 }), length) });
    return fc.record({
      type: fc.constant("chart" as const),
      title: text,
      kind: fc.constantFrom("bar", "line", "scatter", "share"),
      labels: fc.oneof(
        fc.array(text, length),
        fc
          .constantFrom("", "年", "-01-01", " A")
          .map((suffix) => Array.from({ length: labelCount }, (_, index) => `${1900 + index}${suffix}`)),
      ),
      series: fc.array(series, { minLength: seriesCount, maxLength: seriesCount }),
      unit: fc.oneof(fc.constantFrom(null, "%", "$", "km"), text),
      cues: cuesArbitrary,
    });
  });
}

export function createTableArbitrary(text: fc.Arbitrary<string>): fc.Arbitrary<TableScene> {
  const number = fc.constantFrom("7", "1,204.5", "−0.125", "12%", "", "$98,765,432,100");
  return fc.array(fc.constantFrom(text, number), { minLength: 1, maxLength: 7 }).chain((columns) =>
    fc.record({
      type: fc.constant("table" as const),
      title: text,
      header: fc.oneof(fc.constant([""]), fc.tuple(...columns.map(() => text))),
      rows: fc.array(fc.tuple(...columns), { minLength: 1, maxLength: 14 }),
      cues: cuesArbitrary,
    }),
  );
}

export function createPictureArbitrary(text: fc.Arbitrary<string>): fc.Arbitrary<PictureScene> {
  const [side, fraction] = [
    fc.integer({ min: 1, max: 5000 }),
    fc.integer({ min: -2, max: 12 }).map((value) => value / 10),
  ];
  return fc.record({
    type: fc.constant("picture" as const),
    title: text,
    source: fc.constant("S1"),
    address: fc.constantFrom("a.png", "a.jpeg", "a.svg"),
    caption: text,
    credit: text,
    size: fc.option(fc.record({ width: side, height: side }), { nil: undefined }),
    regions: fc.array(fc.record({ label: text, x: fraction, y: fraction, width: fraction, height: fraction }), {
      maxLength: 3,
    }),
    cues: cuesArbitrary,
  });
}
