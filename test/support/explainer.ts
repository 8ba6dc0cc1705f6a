import type { CueAction } from "../../src/scenes/cue.ts";
import type { Scene } from "../../src/scenes/scene.ts";

/** `{action parts}` in a narration is a cue at the three words that follow. */
const CUE_MARKER = /\{(\w+) ([^}]+)\}(?=((?:[^ {]+ ){0,2}[^ {]+))/g;

const FIGURE_SVG = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1600 900"><rect width="1600" height="900" fill="#0f2436"/>${Array.from(
  { length: 400 },
  (_, index) =>
    `<rect x="${40 + (index % 25) * 61}" y="${40 + Math.floor(index / 25) * 52}" width="55" height="46" rx="6" fill="hsl(${200 - ((index * index) % 170)} 70% 55%)"/>`,
).join("")}</svg>`;

function createBeat(markedText: string, scene: Scene) {
  const cues = [...markedText.matchAll(CUE_MARKER)].map(([, action, parts, words]) => ({
    words: words!,
    action: action as CueAction,
    parts: parts!.split(" "),
  }));
  return { text: markedText.replace(CUE_MARKER, ""), slide: cues.length > 0 ? { ...scene, cues } : scene };
}

/** A three-minute explainer with every scene type. */
export function buildExplainerBeats() {
  const nodes = [
    { id: "browser", label: "Browser" },
    { id: "edge", label: "Edge cache" },
    { id: "origin", label: "Origin" },
    { id: "database", label: "Database" },
  ];
  const edges = [
    { from: "browser", to: "edge", label: "request" },
    { from: "edge", to: "origin", label: "miss" },
    { from: "origin", to: "database", label: "query" },
  ];
  return [
    createBeat(
      "This is the story of how Acme made its web site five times faster, without buying a single new server.",
      {
        type: "title",
        title: "How Acme got faster",
        subtitle: "Caching, from the browser to the database",
      },
    ),
    createBeat(
      "Acme had four problems. {show 1}Pages took two seconds to load. {show 2}The database was always busy. {show 3}Every sale brought an outage, {show 4}and the hosting bill had doubled in a year.",
      {
        type: "points",
        title: "Four problems at Acme",
        points: [
          "Pages took two seconds to load",
          "The database was always busy",
          "Every sale brought an outage",
          "The hosting bill had doubled",
        ],
      },
    ),
    createBeat(
      "Then somebody at Acme counted the requests, and found that {show value}ninety four percent of them asked for a page that had not changed.",
      {
        type: "number",
        title: "What Acme measured",
        value: "94%",
        label: "of requests were for an unchanged page",
      },
    ),
    createBeat(
      "Follow one request to Acme. {show browser}The browser asks for a page. {show edge}An edge cache looks for a copy. {show origin}On a miss, the origin renders it, {show database}with rows from the database.",
      { type: "diagram", title: "A request to Acme", nodes, edges },
    ),
    createBeat(
      "On a hit, {highlight edge}the edge answers at once. {dim origin}The origin sees nothing, {cross_out database}and the query never runs, so Acme pays for neither.",
      { type: "diagram", title: "A request to Acme", nodes, edges, continues: true },
    ),
    createBeat("So how did the engineers at Acme build it?", {
      type: "section",
      title: "Building the cache",
      subtitle: "What Acme changed",
    }),
    createBeat(
      "The code at Acme is short. {highlight 1}One function does it. {highlight 2}It looks the key up, {highlight 3}and returns a fresh entry. {highlight 4}Otherwise it renders the page, {highlight 5}stores it for a minute, {highlight 6}then hands it back.",
      {
        type: "code",
        title: "The handler at Acme",
        language: "javascript",
        code: [
          "async function getPage(key) {",
          "  const entry = await cache.get(key);",
          "  if (entry?.expires > Date.now()) return entry.page;",
          "  const page = await renderPage(key);",
          "  await cache.set(key, { page, expires: Date.now() + 60_000 });",
          "  return page;",
          "}",
        ].join("\n"),
      },
    ),
    createBeat(
      "When a price changes at Acme, {show 1}the shop writes the new row, {show 2}publishes an event, {show 3}purges the tagged pages, {show 4}and warms the popular ones again.",
      {
        type: "steps",
        title: "Invalidation at Acme",
        steps: ["Write the new row", "Publish an event", "Purge the tagged pages", "Warm the popular ones"],
      },
    ),
    createBeat(
      "Acme weighed two designs. {show 1 1.1}Expiry is simple, {show 1.2}but serves stale pages for a while. {show 2 2.1}Purging is always fresh, {show 2.2}but needs a message queue that somebody must run.",
      {
        type: "comparison",
        title: "Two designs for Acme",
        columns: [
          { label: "Expiry", points: ["Simple to build", "Serves stale pages"] },
          { label: "Purging", points: ["Always fresh", "Needs a message queue"] },
        ],
      },
    ),
    createBeat(
      "In the end Acme used both. {highlight 1}Images stay for a year. {highlight 2}Articles last an hour, {highlight 3}products only a minute, {highlight 4}and the basket is never cached at all.",
      {
        type: "table",
        title: "Lifetimes at Acme",
        header: ["Content", "Lifetime", "Hit rate"],
        rows: [
          ["Images", "1 year", "99%"],
          ["Articles", "1 hour", "97%"],
          ["Products", "1 minute", "88%"],
          ["Basket", "None", "0%"],
        ],
      },
    ),
    createBeat(
      "The mean latency at Acme depends on {highlight 1}the hit rate, {highlight 2}the time of a hit, {highlight 3}and above all the cost of a miss.",
      {
        type: "formula",
        title: "Mean latency at Acme",
        tex: "T = h \\cdot t_{hit} + (1 - h) \\cdot t_{miss}",
        terms: [
          { tex: "h", label: "Hit rate" },
          { tex: "t_{hit}", label: "Time of a hit" },
          { tex: "t_{miss}", label: "Cost of a miss" },
        ],
      },
    ),
    createBeat(
      "Acme rolled it out slowly. {show 1}January brought the first measurements, {show 2}March the cache for images, {show 3}June the cache for pages, {show 4}and September the purge queue.",
      {
        type: "timeline",
        title: "The rollout at Acme",
        events: [
          { label: "January", text: "First measurements" },
          { label: "March", text: "Images cached" },
          { label: "June", text: "Pages cached" },
          { label: "September", text: "Purge queue" },
        ],
      },
    ),
    createBeat(
      "Load times at Acme fell with each step, {highlight 1}from two seconds at first, {highlight 2}to one and a half, {highlight 3}then to six tenths, {highlight 4}and finally to four tenths of a second.",
      {
        type: "chart",
        title: "Load time at Acme",
        kind: "bar",
        labels: ["January", "March", "June", "September"],
        series: [{ name: "Median", values: [2000, 1500, 600, 400] }],
        unit: "ms",
      },
    ),
    createBeat(
      "Traffic to Acme kept growing, yet queries {highlight 1}started level with requests, {highlight 2}peaked in the spring, {highlight 4}dropped sharply in summer, {highlight 6}and stayed low through the winter sale.",
      {
        type: "chart",
        title: "Requests and queries at Acme",
        kind: "line",
        labels: ["Jan", "Mar", "May", "Jul", "Sep", "Nov"],
        series: [
          { name: "Requests", values: [410, 450, 480, 530, 610, 790] },
          { name: "Queries", values: [400, 430, 390, 120, 60, 70] },
        ],
        unit: "per second",
      },
    ),
    createBeat(
      "Today most requests never reach the origin. {highlight 1}The browser answers a third of them itself, {highlight 2}the edge takes well over half, {highlight 3}and only one request in twenty is left for the servers.",
      {
        type: "chart",
        title: "Who answers a request",
        kind: "share",
        labels: ["Browser", "Edge cache", "Origin"],
        series: [{ name: "Requests", values: [33, 62, 5] }],
        unit: "%",
      },
    ),
    createBeat(
      "The cache also brought troubles of its own. {show 1}When a popular page expires, thousands of requests reach the origin together. {show 2}A forgotten header once showed one customer the name of another. {show 3}And after every restart, the cache is cold for several minutes.",
      {
        type: "points",
        title: "What went wrong",
        points: [
          "A stampede when a popular page expires",
          "A private page in the shared cache",
          "A cold start after every restart",
        ],
      },
    ),
    createBeat(
      "This map shows every cache server that Acme rents. {highlight 1}The busiest are in the top left corner, close to most customers.",
      {
        type: "picture",
        title: "The servers of Acme",
        source: "notes",
        address: `data:image/svg+xml;base64,${btoa(FIGURE_SVG)}`,
        caption: "Load by server",
        credit: "Acme",
        regions: [{ label: "The busiest", x: 0, y: 0, width: 0.4, height: 0.4 }],
      },
    ),
    createBeat(
      "As one engineer at Acme put it, {highlight 1}the fastest query is the one {highlight 2}that you never send.",
      {
        type: "quote",
        title: "A lesson from Acme",
        quote: "The fastest query is the one that you never send.",
        by: "An engineer",
        terms: ["fastest query", "never send"],
      },
    ),
    createBeat(
      "Three things to take from Acme. {show 1}Measure before you build. {show 2}Cache close to the reader, {show 3}and plan for invalidation from the first day. Thank you for watching.",
      {
        type: "closing",
        title: "What Acme learned",
        points: ["Measure before you build", "Cache close to the reader", "Plan for invalidation"],
        sources: ["Engineering notes"],
      },
    ),
  ];
}
