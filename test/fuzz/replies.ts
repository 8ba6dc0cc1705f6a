import assert from "node:assert/strict";
import { readMarkdown } from "../../apps/web/markdown/read-markdown.ts";
import { removeReasoning } from "../../src/models/reasoning-filter.ts";
import { findJsonCandidates } from "../../src/models/validate-reply.ts";
import { escapeMarkdown } from "../../src/research/report/markdown-text.ts";
import { parseReport } from "../../src/research/report/parse-report.ts";
import { parseToolHits } from "../../src/retrieval/web/search-services.ts";
import { calculateTool } from "../../src/tools/calculate-tool.ts";
import { parseSimpleCommands } from "../../src/tools/command/command-tool.ts";
import { maskVolatileText } from "../../src/tools/loop/detect-loop.ts";
import { MARKDOWN } from "./documents.ts";
import type { Parser } from "./parser.ts";

const REPORT =
  '# Tides\n\nThey turn twice.[1] Boats wait [1, 2].\n\n## References\n\n1. [Tides](http://a.example) (B)\n   > "They turn twice."\n';

/** What models, tools and servers send. */
export const REPLY_PARSERS: Record<string, Parser> = {
  "JSON in a reply": {
    examples: ['<think>a {b}</think>Here [1]:\n```json\n{"a": ["}", "\\"", {"b": 2}]}\n```'],
    parse(text) {
      const answer = removeReasoning(text);
      assert(findJsonCandidates(answer).every((found) => answer.includes(found)));
    },
  },
  "the calculator": {
    examples: ["round(2 * (3.5e2 - -1) ^ 2 % 7, 2) + max(pi, 1, 2)"],
    async parse(expression) {
      if (!calculateTool.input.safeParse({ expression }).success) return;
      // A tool's plain error is what the model is told.
      const output = await calculateTool.run({ expression }, null!).then(String, String);
      assert(Number.isFinite(Number(output)) || /^Error: (?:Unexpected|.*no finite value)/s.test(output), output);
    },
  },
  "shell commands": {
    examples: ["npm test -- 'a b' && git diff \"c\" | wc -l; ls *.ts"],
    parse(text) {
      for (const command of parseSimpleCommands(text) ?? []) {
        assert.doesNotMatch(command.replace(/'[^']*'|"[^"$`]*"/g, ""), /[$`<>(){}&|;\n\\]/);
        assert.deepEqual(parseSimpleCommands(command), [command]);
      }
    },
  },
  "a command's output": {
    examples: ["\u001B[31mFAIL\u001B[0m a.ts 12ms\r\n at 2024-03-01T12:00:00Z /tmp/a1"],
    parse: maskVolatileText,
  },
  "MCP search hits": {
    examples: [
      '{"results":[{"url":"https://a.example/a","title":"Tides","content":"They turn."}]}',
      "Title: Tides\nURL: https://a.example/a\nThey turn.\n\n1. [Boats](https://b.example) wait",
    ],
    parse: (text) => assert(parseToolHits(text).every((hit) => typeof hit.title === "string")),
  },
  "a report": { examples: [REPORT, ...MARKDOWN], parse: (text) => [parseReport(text), escapeMarkdown(text)] },
  "the page's Markdown": { examples: [REPORT, ...MARKDOWN], parse: readMarkdown },
};
