import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { reportWritingMessages } from "../../src/messages/findings.ts";
import { findRepeatedPrompts } from "../support/agent.ts";
import { fault, type ModelRequest } from "../support/model-server.ts";
import { parseFindings } from "../support/research-model/writing.ts";
import { setUpBridgeResearch, PAGES, readReport } from "./bridge-web.ts";

const { reasons } = reportWritingMessages;
const AUDITED = "The audit puts the Varn bridge's construction cost at 48 million euros.";
const filterBySchema = (requests: ModelRequest[], name: string) =>
  requests.filter(({ schemaName }) => schemaName === name);
const isCost = ({ schemaName, prompt }: ModelRequest) => schemaName === "report_section" && prompt.includes('"Cost"');
const buildClaim = ({ prompt }: ModelRequest, words: string, text: string) => ({
  text,
  findings: parseFindings(prompt).flatMap(({ id, quote }) => (quote.includes(words) ? id : [])),
});
const buildSection = (...sentences: object[]) => ({ paragraphs: [{ sentences }] });
const getSection = (readme: string, heading: string) => readme.split(`\n## ${heading}`)[1]?.split("\n## ")[0] ?? "";
const readReportFile = (report: string, name: string) => readFileSync(join(dirname(report), name), "utf8");
const readAllReportFiles = (report: string) =>
  readdirSync(dirname(report))
    .map((name) => readReportFile(report, name))
    .join("\n");
const STEEL = { question: "What was the steel's share?", query: "annex construction steel", section: 1 };

test("a section sees only its own findings, with their ratings and their disagreement, and can cite no other", async () => {
  const { start, model } = await setUpBridgeResearch();
  await start();
  const { prompt, schema } = model.requests.find(isCost)!;
  const promptFindings = parseFindings(prompt);
  expect(promptFindings.map(({ quote }) => quote).join()).toMatch(/48 million.*73 million|73 million.*48 million/);
  expect(prompt).not.toContain("9,000");
  expect(prompt).toContain("These disagree: f1, f2");
  const { findings } = schema.properties.paragraphs.items.properties.sentences.items.properties;
  expect(findings.items.enum).toEqual(promptFindings.map(({ id }) => id));

  const traffic = filterBySchema(model.requests, "report_section").find((each) => each.prompt.includes('"Traffic"'))!;
  expect(traffic.prompt.indexOf("9,000")).toBeLessThan(traffic.prompt.indexOf("cousin"));
  expect(filterBySchema(model.requests, "verdicts")).toEqual([]);
});

test("what fails is listed with its reason, and an invention is only counted", async () => {
  const { start, loadReport } = await setUpBridgeResearch({
    reply(request) {
      if (request.schemaName === "verdicts") return { unsupported: [2] };
      if (!isCost(request)) return undefined;
      return buildSection(
        buildClaim(request, "48", `${AUDITED} [f1]`),
        buildClaim(request, "48", "The construction cost of the bridge was a scandal."),
        buildClaim(request, "48", "The construction cost of the Varn bridge was not 48 million euros."),
        buildClaim(request, "48", "Commuters adore painting sunsets nearby."),
        buildClaim(request, "million", "The bridge cost 60.5 million euros."),
        { text: "Bridges are expensive.", findings: [] },
        { text: "Repairs took 73 weeks.", findings: [] },
      );
    },
  });
  const { research } = await start();
  const { readme } = loadReport();
  expect(getSection(readme, "Cost").trim()).toMatch(new RegExp(`^${AUDITED}\\[\\d\\]$`));
  expect(getSection(readme, "Statements that were not verified").match(/^- .*/gm)).toEqual([
    `- The construction cost of the bridge was a scandal. (${reasons.unsupported.en})`,
    `- The construction cost of the Varn bridge was not 48 million euros. (${reasons.negated.en})`,
    `- Commuters adore painting sunsets nearby. (${reasons.unrelated.en})`,
    `- Bridges are expensive. (${reasons.uncited.en})`,
    expect.stringContaining("2"),
  ]);
  expect(readAllReportFiles(research!.report!)).not.toMatch(/60\.5|73 weeks/);
  expect(readReportFile(research!.report!, "open_questions.md")).toMatch(
    new RegExp(`“Audit of the Varn bridge” .* alone\\? .*${AUDITED}`),
  );
});

test("a section or summary that fails as a whole becomes its best quotations", async () => {
  const { start, loadReport } = await setUpBridgeResearch({
    reply(request) {
      const wrong = buildClaim(request, "48", "The bridge cost 48 billion euros.");
      return isCost(request)
        ? buildSection(wrong)
        : request.schemaName === "report_summary"
          ? { sentences: [wrong] }
          : undefined;
    },
  });
  const { research } = await start();
  expect(getSection(loadReport().readme, "Cost")).toMatch(/(?=[^]*48 million euros\.\[)(?=[^]*73 million euros\.\[)/);
  expect(research?.summary).toMatch(/The construction cost of the Varn bridge was \d\d million euros\.\[/);
});

test("the red team requests one more round, and an unchanged section is not paid for again", async () => {
  const gaps = [
    { ...STEEL, query: "painted girders barge" },
    { question: "Did it cost 91 million?", query: "", section: 1 },
  ];
  const { start, loadReport, model } = await setUpBridgeResearch({
    pages: { ...PAGES, "/girders": "# Girders\n\nPainted girders were imported by barge." },
    reply: ({ schemaName }) => (schemaName === "red_team" ? { contradicted: [], gaps, sendBack: true } : undefined),
  });
  const { research } = await start();
  const { readme, lines } = loadReport();
  expect(lines.filter(({ query }) => query === "painted girders barge")).toMatchObject([
    { role: "cross-checking", score: 1 },
  ]);
  expect(getSection(readme, "Cost")).toContain("Painted girders");
  expect(filterBySchema(model.requests, "red_team")).toHaveLength(2);
  expect(model.requests.filter(isCost)).toHaveLength(2);
  expect(filterBySchema(model.requests, "report_section")).toHaveLength(3);
  expect(readReportFile(research!.report!, "open_questions.md")).toContain(STEEL.question);
  expect(readAllReportFiles(research!.report!)).not.toContain("91 million");
});

test("counter-evidence is printed as a conflict", async () => {
  const { start, loadReport } = await setUpBridgeResearch({
    reply(request) {
      if (request.schemaName !== "red_team") return undefined;
      const claim = /^\[(c\d+)\] My cousin/m.exec(request.prompt)![1];
      return {
        contradicted: [{ claim, finding: buildClaim(request, "9,000", "").findings[0] }],
        gaps: [],
        sendBack: false,
      };
    },
  });
  await start();
  expect(loadReport().readme).toMatch(/### Evidence against: My cousin[^#]*> Ferry operators lost custom/);
});

test("writing again drops an altered quotation and an altered claim, and requests no further round", async () => {
  let isRegenerating = false;
  const { start, invoke, web } = await setUpBridgeResearch({
    reply: ({ schemaName }) =>
      isRegenerating && schemaName === "red_team" ? { contradicted: [], gaps: [STEEL], sendBack: true } : undefined,
  });
  const report = (await start()).research!.report!;
  const edited = readReportFile(report, "findings.json")
    .replaceAll("73 million", "37 million")
    .replace(/("claim": ".*9,000) vehicles/, "$1 tons");
  writeFileSync(join(dirname(report), "findings.json"), edited);
  const searches = web.searches.length;
  isRegenerating = true;

  const regenerated = (await invoke({ research: { findings: dirname(report) } })).research!.report!;
  expect(readAllReportFiles(regenerated)).not.toMatch(/37 million|9,000 tons/);
  expect(readReport(regenerated).readme).toContain("48 million");
  expect(web.searches).toHaveLength(searches);
});

test.each([300, 6000])(
  "within %i tokens, no claim passes unjudged, and the report says that it is short",
  async (maxTokens) => {
    const claims = Array.from({ length: 60 }, (_, index) =>
      AUDITED.replace("audit", `${"very ".repeat(index % 8)}${"old ".repeat(index / 8)}audit`),
    );
    let isRegenerating = false;
    const { start, invoke, model } = await setUpBridgeResearch({
      reply: (request) =>
        isRegenerating && isCost(request)
          ? buildSection(...claims.map((text) => buildClaim(request, "48", text)))
          : undefined,
    });
    const findings = dirname((await start()).research!.report!);
    isRegenerating = true;
    const { report, usage, notes } = (await invoke({ research: { findings, maxTokens } })).research!;
    const { readme } = readReport(report!);

    const judged = claims.filter((claim) =>
      filterBySchema(model.requests, "verdicts").some(({ prompt }) => prompt.includes(claim)),
    );
    expect(claims.filter((claim) => getSection(readme, "Cost").includes(claim))).toEqual(judged);
    expect(judged.length).toBeLessThan(claims.length);
    expect(readme.includes(reasons.unjudged.en)).toBe(maxTokens > 300);
    expect(getSection(readme, "Cost")).toContain("48 million");
    expect(usage.inputTokens + usage.outputTokens).toBeLessThanOrEqual(maxTokens);
    expect(notes.join()).toContain("budget");
  },
);

test("after a section fails, resuming pays only for that section", async () => {
  let isDown = true;
  const { start, send, model, loadReport } = await setUpBridgeResearch({
    reply: (request) => (isDown && isCost(request) ? fault.status(401, "bad key") : undefined),
  });
  await start().catch(() => {});
  const count = model.requests.length;
  isDown = false;
  await send("resume");
  expect(findRepeatedPrompts(model.requests, count)).toEqual([model.requests.find(isCost)!.prompt]);
  expect(getSection(loadReport().readme, "Cost")).toContain("48 million");
});

test("every part is written with the user's instructions", async () => {
  const { start, send, model } = await setUpBridgeResearch();
  await start({ yes: false });
  await send("Make it simpler, for children");
  await send("approve");
  const loadReport = model.requests.filter(({ schemaName }) => schemaName?.startsWith("report_"));
  expect(loadReport.map(({ prompt }) => prompt.includes("for children"))).toEqual([true, true, true]);
});

test("with most of the budget gone, the red team's gap is only an open question", async () => {
  const { start, model, loadReport } = await setUpBridgeResearch({
    reply({ schemaName }) {
      // Thinking aloud is paid for, and leaves no phase short.
      const reply = JSON.stringify({ contradicted: [], gaps: [STEEL], sendBack: true });
      return schemaName === "red_team" ? fault.reasoning("Hmm. ".repeat(1800), reply) : undefined;
    },
  });
  const { report, notes } = (await start({ maxTokens: 14_000 })).research!;
  expect(notes).toEqual([]);
  expect(filterBySchema(model.requests, "red_team")).toHaveLength(1);
  expect(loadReport().lines.map(({ query }) => query)).not.toContain(STEEL.query);
  expect(readReportFile(report!, "open_questions.md")).toContain(STEEL.question);
});
