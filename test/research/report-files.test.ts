import fc from "fast-check";
import { Marked, type Token } from "marked";
import { describe, expect, it } from "vitest";
import { collectNotes, readMarkdown } from "../../apps/web/markdown/read-markdown.ts";
import { redactLocations } from "../../src/research/report/report-directory.ts";
import { NOTICES } from "../../src/messages/report.ts";
import type { ReportDraft, ResearchFindings } from "../../src/research/findings/schema.ts";
import { countWords, formatDisplayQuote, MAX_SUMMARY_WORDS } from "../../src/research/report/markdown-text.ts";
import { parseReport } from "../../src/research/report/parse-report.ts";
import { renderReportFiles } from "../../src/research/report/render-report.ts";
import { parsePastedSource } from "../../src/sources/read-source.ts";

const day = "2027-01-02";
const createSource = (
  id: string,
  title: string,
  url: string | null,
  grade: "A" | "E",
): ResearchFindings["sources"][number] => ({
  id,
  title,
  url,
  origin: url ?? `${id}.md`,
  author: null,
  date: null,
  lang: "en",
  readOn: day,
  document: id,
  rating: { grade, reason: `Why ${title}` },
});
const createFinding = (id: string, from: string, quote: string): ResearchFindings["findings"][number] => ({
  id,
  source: from,
  quote,
  claim: quote,
  subtopic: "Opening",
  confidence: 1,
  readOn: day,
  alsoIn: [],
});
const createQueryNode = (
  id: string,
  query: string,
  state: ResearchFindings["lines"][number]["state"],
  parents: string[] = [],
) => ({ id, query, state, parents, subtopic: "Opening", role: "general", round: 0, score: 1 }) as const;

const research: ResearchFindings = {
  version: 1,
  question: "When did the bridge open?",
  lang: "en",
  subtopics: ["Opening", "Tolls"],
  lines: [
    createQueryNode("a", "bridge", "deepened"),
    createQueryNode("b", "tolls", "pruned"),
    createQueryNode("c", "opening day", "failed", ["a", "b"]),
  ],
  sources: [createSource("s1", "Gossip", null, "E"), createSource("s2", "Archive", "https://example.org/a_(b)", "A")],
  findings: [
    { ...createFinding("f1", "s2", "It opened in 1932."), alsoIn: [{ source: "s2", quote: "Opened: 1932" }] },
    createFinding("f2", "s1", "It opened in 1934."),
  ],
  failures: ["https://example.org/gone was not found."],
  entities: [],
  conflicts: [{ about: "The year", findings: ["f1", "f2"] }],
};
const draft: ReportDraft = {
  summary: [{ text: "The bridge opened in 1932.", findings: ["f1"] }],
  sections: [
    { title: "Opening", paragraphs: [[{ text: "One page disagrees (it says 1934.) It is weak", findings: ["f2"] }]] },
  ],
  unverified: [{ text: "It was painted red.", reason: "no support" }],
  openQuestions: ["Who paid?"],
};

const PIECES = [
  ...Array.from('\\`*_[]()<>#|~!&;:-+=."\n\t \r\u001b\u00a0\u202e'),
  ..."<b>|<script>|<!--|[1]|[^a]|[x](https://e.example)|![x](y)|https://e.example|www.e.example|a@e.example".split("|"),
  ..."&amp;|&#10;|1. |\n\n|\n## |---|```|    |word|Word. |語。".split("|"),
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => pieces.join(""));

function listTokenTypes(markdown: string): string[] {
  const types: string[] = [];
  const marked = new Marked();
  void marked.walkTokens(marked.lexer(markdown), (token: Token) => void types.push(token.type));
  return types.filter((type) => !["text", "escape", "space"].includes(type));
}

describe("a report's files", () => {
  const { files, prose } = renderReportFiles(research, draft, [NOTICES.budget]);

  it("cite each sentence, quote both sides of a conflict with their grades, and say what is missing", () => {
    const readme = files["README.md"];
    expect(readme).toContain("The bridge opened in 1932.[1, 2]");
    expect(readme).toContain("One page disagrees (it says 1934.)[3] It is weak.[3]");
    expect(readme).toContain(`- Gossip (s1.md), grade E, read ${day} [3]\n  > It opened in 1934.`);
    expect(readme).toContain(
      `1. [Archive](https://example.org/a_%28b%29), grade A, read ${day}\n   > It opened in 1932.`,
    );
    for (const text of ["The token budget ran out", "It was painted red. (no support)", "gone was not found"])
      expect(readme).toContain(text);
    expect([...collectNotes(readMarkdown(readme) ?? []).keys()]).toEqual(["1", "2", "3"]);
    expect(files["sources.md"]).toMatch(/\| A \| .*Why Archive.* 1, 2 \|\n\| E \| Gossip/);
    expect(files["open_questions.md"]).toMatch(/Who paid\?[^]*The year[^]*Tolls/);
    expect(files["inquiry.md"]).toContain('n3["opening day<br/>failed, 1 new"]:::failed\n  n1 --> n3\n  n2 --> n3');
  });

  it("give a script only the prose to read aloud", () => {
    const expectedProse = ["The bridge opened in 1932.", "One page disagrees (it says 1934.) It is weak."];
    const japanese = renderReportFiles({ ...research, lang: "ja" }, draft, [NOTICES.brief]).files["README.md"];
    for (const markdown of [files["README.md"], japanese, prose])
      expect(parsePastedSource(markdown).passages.map(({ text }) => text)).toEqual(expectedProse);
    expect(parsePastedSource("区間[0, 1]で考える。[1, 2]").passages[0]?.text).toBe("区間[0, 1]で考える。");
  });

  it("keep the executive summary within 150 words, including a summary of the maximum length", () => {
    const createClaims = (count: number) =>
      Array.from({ length: count }, () => ({ text: "The bridge opened in that year.", findings: ["f2"] }));
    const renderSummary = (count: number, lang: string) =>
      renderReportFiles({ ...research, lang }, { ...draft, summary: createClaims(count) }, []).files[
        "executive_summary.md"
      ];
    for (const lang of ["en", "ja"]) {
      expect(renderSummary(MAX_SUMMARY_WORDS / 6, lang).match(/\[1\]/g)).toHaveLength(MAX_SUMMARY_WORDS / 6);
      expect(countWords(renderSummary(100, lang))).toBeLessThanOrEqual(150);
    }
  });

  it("escape untrusted text, and parse back to each displayed quotation", () => {
    const renderFiles = (text: string, quote: string) => {
      const word = `a${text}z`;
      const rendered = renderReportFiles(
        {
          ...research,
          question: `${text}z`,
          lines: [createQueryNode("a", text, "pruned")],
          sources: [createSource("s1", `${text}z`, null, "E"), createSource("s2", word, "https://example.org/", "A")],
          findings: [createFinding("f1", "s2", quote), createFinding("f2", "s1", `${quote}!`)],
          failures: [`${text}z`],
          conflicts: [{ about: word, findings: ["f1", "f2"] }],
        },
        {
          summary: [{ text: `${text}z`, findings: ["f1"] }],
          sections: [{ title: word, paragraphs: [[{ text: word, findings: ["f2"] }]] }],
          unverified: [{ text, reason: text }],
          openQuestions: [`${text}z`],
        },
        [],
      );
      return rendered.files;
    };
    const plain = renderFiles("text", "quote");
    const listBlockTypes = (markdown: string) => listTokenTypes(markdown).filter((type) => type !== "paragraph");
    fc.assert(
      fc.property(hostile, hostile, hostile, (text, before, after) => {
        const quote = `${before}q${after}`;
        const rendered = renderFiles(text, quote);
        for (const name of ["README.md", "executive_summary.md", "sources.md", "open_questions.md"] as const)
          expect(listBlockTypes(rendered[name])).toEqual(listBlockTypes(plain[name]));
        expect(rendered["inquiry.md"]).toMatch(/\n {2}n1\["[^"<>`[\]\n%]+<br\/>pruned, 1 new"\]/);
        const { references, sides, sentences } = parseReport(rendered["README.md"]);
        for (const quoted of [references, sides])
          expect(quoted.map((each) => each.quote)).toEqual([quote, `${quote}!`].map(formatDisplayQuote));
        expect(sentences.filter(({ marks }) => marks.length !== 1)).toEqual([]);
      }),
      { seed: 7, numRuns: 100 },
    );
  });

  it("contain no directory or key in their failures", () => {
    const failure =
      "/home/ann/My Papers/a.pdf, /srv/x/b.md and C:\\Users\\ann\\c.md; https://u:p@e.example/x/y?api_key=1&q=2.";
    expect(redactLocations(failure, ["/home/ann/My Papers"])).toBe(
      "My Papers/a.pdf, b.md and c.md; https://e.example/x/y?q=2.",
    );
  });
});
