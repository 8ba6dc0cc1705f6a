import type { Scene } from "../../src/scenes/scene.ts";

/** A scene of each type but `picture`, whose free text is made from `text`. */
export function createScenes(text: string): Scene[] {
  const title = text;
  const items = [1, 2, 3].map((number) => `${text} ${number}`);
  const series = [{ name: text, values: [4, 0, 7] }];
  return [
    { type: "title", title, subtitle: text },
    { type: "section", title, subtitle: text, number: 2 },
    { type: "points", title, points: items, icons: ["anchor", "wind", "waves"] },
    { type: "steps", title, steps: items },
    {
      type: "comparison",
      title,
      columns: [
        { label: "Before", icon: "book", points: items },
        { label: "After", icon: "radio", points: items },
      ],
    },
    { type: "timeline", title, events: items.map((item, index) => ({ label: `${1990 + index}`, text: item })) },
    { type: "number", title, value: "38%", label: text },
    { type: "quote", title, quote: text, by: text },
    { type: "table", title, header: [text, "Level"], rows: items.map((item, index) => [item, `${index}`]) },
    { type: "code", title, code: `function read() {\n  // ${text}\n\n  return 1;\n}` },
    { type: "chart", title, kind: "bar", labels: items, series, unit: text },
    {
      type: "diagram",
      title,
      nodes: [
        { id: "a", label: "Gauge", icon: "gauge" },
        { id: "b", label: text },
        { id: "c", label: "Radio" },
        { id: "d", label: "Archive" },
      ],
      edges: [
        { from: "a", to: "b", label: "level" },
        { from: "b", to: "c" },
        { from: "b", to: "d", dashed: true },
      ],
    },
    { type: "formula", title, tex: String.raw`h(t) = \sum_i A_i \cos(\omega_i t)` },
    { type: "closing", title, points: items, sources: [text] },
  ];
}
