// @module-tag slow
import { join } from "node:path";
import { expect, test } from "vitest";
import { startMockModel } from "../support/agent.ts";
import { createCli } from "../support/cli.ts";
import { fault } from "../support/model-server.ts";
import { createProcessReply } from "../support/research-model/process.ts";
import { createTempDirectory } from "../support/temp-directory.ts";
import { connect } from "./connect.ts";

const FILES = {
  "a.md": "# Harlow Bridge\n\nThe Harlow Bridge opened in **1932**. Dr. Ann Lee designed it. Walkers like the view.",
  "b.md": "# Crossings\n\nThe Harlow Bridge opened in 1934.",
};
const OPENED = "The Harlow Bridge opened in **1932**.";
const matchFailure = (name: string) => ({ error: expect.stringContaining(name) });

test("with no model the five tools take one item or many, and a bad item fails alone", async () => {
  const { call } = await connect(createCli(FILES));
  const outside = join(createTempDirectory({ "other.md": "Kept elsewhere." }), "other.md");

  expect(await call("extract_facts", { sources: ["gone.md", "a.md", outside], limit: 1 })).toEqual({
    results: [
      matchFailure("gone.md"),
      { origin: "a.md", facts: [{ claim: "The Harlow Bridge opened in 1932.", quote: OPENED, confidence: 0.9 }] },
      matchFailure("other.md"),
    ],
    model: null,
    notes: [],
  });
  expect((await call("extract_entities", { sources: "a.md" })).results[0].entities).toEqual([
    { name: "Harlow Bridge", type: "place", mentions: 1, quotes: [OPENED] },
    { name: "Ann Lee", type: "person", mentions: 1, quotes: ["Dr. Ann Lee designed it."] },
  ]);

  const post = { text: "It fell down.", url: "https://site.example/forum/1" };
  expect((await call("rate_sources", { sources: [{ text: "x".repeat(1_000_001) }, post, "a.md"] })).results).toEqual([
    matchFailure("1,000,000 characters"),
    { origin: post.url, grade: "E", reason: "A forum or other user-generated page. Names no author. Undated." },
    { origin: "a.md", grade: "C", reason: "Supplied by the user." },
  ]);
  expect((await call("rate_sources", { sources: Array(51).fill("a.md") })).error).toContain("50");

  expect(await call("detect_conflicts", { sources: ["a.md", "gone.md", "b.md"] })).toMatchObject({
    conflicts: [{ sides: [{ item: 0, origin: "a.md", quote: OPENED }, { item: 2 }] }],
    failed: [{ item: 1 }],
  });
  const text = "Tea stains teeth.\n\nTea does not stain teeth.";
  expect((await call("detect_conflicts", { sources: { text } })).found).toBe(1);

  const quote = "The Harlow Bridge opened in 1932.";
  const citations = [
    { claim: "Harlow Bridge has been open since 1932.", quote, source: "a.md" },
    { claim: "Harlow Bridge has been open since 1923.", quote: OPENED, source: "a.md" },
    { claim: quote, quote, source: "b.md" },
    { claim: quote, quote: " ", source: "a.md" },
    { claim: quote, quote, source: "gone.md" },
  ];
  expect((await call("validate_citations", { citations })).results).toMatchObject([
    { quoted: true, supported: true, judged: false, faults: [] },
    { quoted: true, supported: false, faults: [{ kind: "number", text: "1923" }] },
    { quoted: false, supported: false, faults: [{ kind: "misquoted" }] },
    { quoted: false, supported: false },
    matchFailure("gone.md"),
  ]);
});

test("a model picks facts and judges claims, and when it fails the rules answer and say so", async () => {
  const { url } = await startMockModel({
    reply(request) {
      if (request.schemaName === "verdicts") return { unsupported: [1] };
      if (request.schemaName === "relations") return fault.status(401);
      if (request.schemaName !== "facts") return createProcessReply(request)!;
      const found = { first: 1, last: 1, claim: "The bridge opened in 1923.", confidence: 0.8 };
      return { facts: [found, { ...found, first: 40, last: 40 }] };
    },
  });
  const { call } = await connect(createCli(FILES, { OPENAI_BASE_URL: url, CALLSHEET_MODEL: "mock-model" }));

  expect(await call("extract_facts", { sources: "a.md" })).toMatchObject({
    results: [{ facts: [{ claim: "The Harlow Bridge opened in 1932.", quote: OPENED, confidence: 0.8 }] }],
    model: "mock-model",
  });
  const citations = { claim: "The Harlow Bridge closed in 1932.", quote: OPENED, source: "a.md" };
  expect((await call("validate_citations", { citations })).results).toMatchObject([
    { quoted: true, supported: false, judged: true, faults: [{ kind: "unsupported" }] },
  ]);
  expect(await call("detect_conflicts", { sources: ["a.md", "b.md"] })).toMatchObject({
    found: 1,
    model: null,
    notes: [expect.any(String)],
  });
});
